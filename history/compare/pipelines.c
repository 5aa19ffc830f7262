#include "history/compare/pipelines.h"

#include "history/ask/compare.h"
#include "history/change.h"
#include "history/compare/runs.h"

/* What one side's passes did in one run: LineSums by the index of the ComparePass. */
typedef GPtrArray Effects;

/* One pass on one op. */
typedef struct {
    uint32_t frame;
    GArray *effect;
} Call;

/* What both sides did to one line in the pass at hand, and when each last changed it. */
typedef struct {
    uint64_t sums[2][LEVEL_COUNT];
    int64_t steps[2];
    bool is_touched;
} Turn;

const IrOp *compare_root(const ComparePipelines *pipelines, int side, int64_t step, const Ir **ir) {
    *ir = step == HISTORY_NONE ? NULL : history_seek(pipelines->cursors[side], step);
    return *ir ? history_root(pipelines->histories[side], *ir, step) : NULL;
}

const IrOp *compare_translated_op(const ComparePipelines *pipelines, int side,
                                  const CompareTranslated *translated, const Ir **ir) {
    return compare_root(pipelines, side, translated->step, ir) ? ir_op(*ir, translated->op) : NULL;
}

static int compare_calls(const void *left, const void *right) {
    uint32_t a = ((const Call *)left)->frame;
    uint32_t b = ((const Call *)right)->frame;
    return (a > b) - (a < b);
}

static void add_state(const ComparePipelines *pipelines, LineSums *sums, int side, int64_t step,
                      uint32_t op, int sign) {
    const Ir *ir;
    const IrOp *root = compare_root(pipelines, side, step, &ir);
    if (root)
        line_sums_add(sums, side, ir, op && ir_op(ir, op) ? ir_op(ir, op) : root, sign);
}

/* Adds those from index `next` on that were translated before step `end`, and returns the index of
 * the first that was not. */
static guint add_translated(const ComparePipelines *pipelines, const CompareRun *run,
                            LineSums *sums, int side, guint next, int64_t end, int sign) {
    for (; next < run->translated[side]->len; next++) {
        const CompareTranslated *translated =
            &g_array_index(run->translated[side], CompareTranslated, next);
        if (translated->step >= end)
            break;
        const Ir *ir;
        const IrOp *op = compare_translated_op(pipelines, side, translated, &ir);
        line_sums_add(sums, side, ir, op, sign);
    }
    return next;
}

/* The last effect is all of the final IR, and not what changed. */
static Effects *read_effects(const ComparePipelines *pipelines, const CompareRun *run, int side,
                             LineSums *sums) {
    History *history = pipelines->histories[side];
    Effects *effects = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Call));
    for (guint i = 0; i < run->passes->len; i++) {
        const HistoryPass *pass = ((const ComparePass *)run->passes->pdata[i])->sides[side];
        g_ptr_array_add(effects, g_array_new(FALSE, FALSE, sizeof(LineSum)));
        for (guint k = 0; pass && k < pass->changing_frames->len; k++)
            g_array_append_vals(
                calls,
                &(Call){g_array_index(pass->changing_frames, uint32_t, k), effects->pdata[i]}, 1);
    }
    g_array_sort(calls, compare_calls);
    add_state(pipelines, sums, side, run->first_steps[side], 0, 1);
    line_sums_take(sums, run->first_steps[side], effects->pdata[0]);
    HistoryFrame frame;
    for (guint i = 0, translated = 0; i < calls->len; i++) {
        Call call = g_array_index(calls, Call, i);
        if (!history_frame(history, call.frame, &frame))
            break;
        int64_t last = frame.end_step == HISTORY_NONE ? run->last_steps[side] : frame.end_step - 1;
        add_state(pipelines, sums, side, frame.first_step - 1, frame.op, -1);
        translated = add_translated(pipelines, run, sums, side, translated, last, 1);
        add_state(pipelines, sums, side, last, frame.op, 1);
        line_sums_take(sums, last, call.effect);
    }
    add_translated(pipelines, run, sums, side, 0, G_MAXINT64, 1);
    add_state(pipelines, sums, side, run->last_steps[side], 0, 1);
    line_sums_take(sums, run->last_steps[side], effects->pdata[effects->len - 1]);
    return effects;
}

const ComparePass *compare_since(const CompareRun *run, uint32_t line, LineLevel level,
                                 const ComparePass *pass) {
    const CompareLine *known = g_hash_table_lookup(run->lines, GUINT_TO_POINTER(line));
    const CompareSpan *span = known ? known->spans[level] : NULL;
    while (span && pass && span->since->number >= pass->number)
        span = span->earlier;
    return span && (!span->until || (pass && span->until->number >= pass->number)) ? span->since
                                                                                   : NULL;
}

bool compare_began(const ComparePass *pass, uint32_t line) {
    const CompareLine *known = g_hash_table_lookup(pass->run->lines, GUINT_TO_POINTER(line));
    for (int level = 0; known && level < LEVEL_COUNT; level++)
        for (const CompareSpan *span = known->spans[level]; span; span = span->earlier)
            if (span->since == pass)
                return true;
    return false;
}

CompareEnding compare_ending(const History *history) {
    if (history_state(history) != HISTORY_FINISHED)
        return COMPARE_CUT_SHORT;
    return history_exit_status(history) > 0 ? COMPARE_FAILED : COMPARE_ENDED_WELL;
}

static bool ends_differ(const CompareRun *run, VocabularyPart tie) {
    return compare_since(run, tie.line, LEVEL_NAMES, NULL) ||
           compare_since(run, tie.other, LEVEL_NAMES, NULL);
}

static void close_span(CompareSpan *span, const ComparePass *pass, bool is_of_passes) {
    span->until = pass;
    if (is_of_passes)
        span->since->undone_by = pass;
    for (const GSList *other = span->others; other; other = other->next)
        ((ComparePass *)other->data)->undone_by = pass;
}

static void note_example(ComparePass *pass, uint32_t line, int closeness, const int64_t steps[2]) {
    pass->has_example = true;
    pass->line = line;
    pass->closeness = closeness;
    memcpy(pass->line_steps, steps, sizeof pass->line_steps);
}

/* Returns whether the pass has an effect of its own, and not just one that follows from IR that
 * differed before it. The ops of one name on a line count only if it changed them in place, as a
 * pass does that chooses a tile size. They are followed for causes too. */
static bool apply_turn(CompareRun *run, ComparePass *pass, uint32_t number, VocabularyPart part,
                       const Turn *turn) {
    bool is_own = false;
    bool is_noted = part.kind != PART_LINE;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        uint64_t shift = turn->sums[1][level] - turn->sums[0][level];
        if (!shift)
            continue;
        CompareLine *line = g_hash_table_lookup(run->lines, GUINT_TO_POINTER(number));
        if (!line)
            g_hash_table_insert(run->lines, GUINT_TO_POINTER(number),
                                line = g_new0(CompareLine, 1));
        CompareSpan *span = line->spans[level];
        bool was_alike = line->differences[level] == 0;
        line->differences[level] += shift;
        if (was_alike) {
            CompareSpan new = {.since = pass,
                               .steps = {turn->steps[0], turn->steps[1]},
                               .is_inherited = part.kind == PART_TIE && ends_differ(run, part),
                               .earlier = span};
            line->spans[level] = g_memdup2(&new, sizeof new);
            bool is_in_place = !turn->sums[0][LEVEL_NAMES] && !turn->sums[1][LEVEL_NAMES];
            is_own |= part.kind == PART_OPS ? is_in_place : !new.is_inherited;
            if (part.kind == PART_OPS && is_in_place && !pass->has_example)
                note_example(pass, part.line, LEVEL_DETAILS, new.steps);
        } else if (line->differences[level] == 0) {
            close_span(span, pass, part.kind != PART_OPS && !span->is_inherited);
        } else if (!is_noted) {
            span->others = g_slist_prepend(span->others, pass);
            is_own |= level == LEVEL_NAMES && (!turn->sums[0][level] || !turn->sums[1][level]);
        }
        is_noted = true;
    }
    return is_own;
}

/* Adds one side's effect to the turns, and lists the lines that it is the first to touch. */
static void gather(GArray *turns, GArray *touched, int side, const GArray *effect) {
    for (guint i = 0; i < effect->len; i++) {
        const LineSum *sum = &g_array_index(effect, LineSum, i);
        Turn *turn = &g_array_index(turns, Turn, sum->line);
        if (!turn->is_touched)
            g_array_append_val(touched, sum->line);
        turn->is_touched = true;
        turn->steps[side] = sum->step;
        for (int level = 0; level < LEVEL_COUNT; level++)
            turn->sums[side][level] += sum->sums[level];
    }
}

/* The last turn has whole sums, so the differences that the passes explain are taken off. */
static void leave_unexplained(const CompareRun *run, GArray *turns, GArray *touched) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, run->lines);
    for (void *key, *levels; g_hash_table_iter_next(&each, &key, &levels);) {
        uint32_t line = GPOINTER_TO_UINT(key);
        Turn *turn = &g_array_index(turns, Turn, line);
        if (!turn->is_touched)
            g_array_append_val(touched, line);
        for (int level = 0; level < LEVEL_COUNT; level++)
            turn->sums[1][level] -= ((CompareLine *)levels)->differences[level];
    }
}

static void take_turn(CompareRun *run, ComparePass *pass, uint32_t line, VocabularyPart part,
                      Turn *turn) {
    for (int side = 0; side < 2; side++)
        if (turn->steps[side] < run->first_steps[side] || turn->steps[side] > run->last_steps[side])
            turn->steps[side] = run->first_steps[side];
    if (apply_turn(run, pass, line, part, turn) && pass->change == COMPARE_SAME)
        pass->change = COMPARE_EFFECT;
    *turn = (Turn){.steps = {turn->steps[0], turn->steps[1]}};
}

static void follow_lines(const Vocabulary *vocabulary, CompareRun *run, Effects *const effects[2],
                         GArray *turns) {
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < run->passes->len; i++) {
        g_array_set_size(touched, 0);
        gather(turns, touched, 0, effects[0]->pdata[i]);
        gather(turns, touched, 1, effects[1]->pdata[i]);
        if (i + 1 == run->passes->len)
            leave_unexplained(run, turns, touched);
        /* Ties come second, since they are judged by the lines at their ends. */
        for (guint k = 0; k < 2 * touched->len; k++) {
            uint32_t line = g_array_index(touched, uint32_t, k % touched->len);
            VocabularyPart part = vocabulary_part(vocabulary, line);
            if ((part.kind == PART_TIE) == (k >= touched->len))
                take_turn(run, run->passes->pdata[i], line, part,
                          &g_array_index(turns, Turn, line));
        }
    }
}

static void note_lasting(const CompareSpan *span, uint32_t line, int closeness) {
    ComparePass *pass = span->since;
    bool is_better = pass->fate != COMPARE_LASTS || closeness < pass->closeness ||
                     (closeness == pass->closeness && line < pass->line);
    pass->fate = COMPARE_LASTS;
    pass->lasting_lines += closeness < LEVEL_COUNT;
    if (is_better)
        note_example(pass, line, closeness, span->steps);
}

static void settle_line(const CompareRun *run, VocabularyPart part, const CompareLine *line) {
    const ComparePass *noted = NULL;
    for (int level = 0; part.kind != PART_OPS && level < LEVEL_COUNT; level++) {
        const CompareSpan *span = line->spans[level];
        if (!span || span->until || span->is_inherited)
            continue;
        if (part.kind == PART_TIE && ends_differ(run, part))
            span->since->fate = MAX(span->since->fate, COMPARE_UNKNOWN);
        else if (span->since != noted)
            note_lasting(span, part.line, part.kind == PART_TIE ? LEVEL_COUNT : level);
        noted = span->since;
        for (const GSList *other = span->others; other; other = other->next)
            ((ComparePass *)other->data)->fate =
                MAX(((ComparePass *)other->data)->fate, COMPARE_UNKNOWN);
    }
}

static void settle_fates(const Vocabulary *vocabulary, CompareRun *run) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, run->lines);
    for (void *key, *line; !run->ends_alike && g_hash_table_iter_next(&each, &key, &line);)
        settle_line(run, vocabulary_part(vocabulary, GPOINTER_TO_UINT(key)), line);
    for (guint i = 0; i < run->passes->len; i++) {
        ComparePass *pass = run->passes->pdata[i];
        pass->fate = pass->change == COMPARE_SAME ? COMPARE_GONE : pass->fate;
        if (pass->change == COMPARE_SAME || pass->fate != COMPARE_GONE)
            pass->undone_by = NULL;
    }
}

ComparePipelines *compare_pipelines(History *first, History *second, Progress progress) {
    g_autoptr(ComparePipelines) pipelines = g_new(ComparePipelines, 1);
    *pipelines = (ComparePipelines){.histories = {first, second}, .passes = g_ptr_array_new()};
    for (int side = 0; side < 2; side++) {
        pipelines->cursors[side] = history_cursor_new(pipelines->histories[side]);
        history_cursor_set_progress(pipelines->cursors[side], progress);
    }
    pipelines->vocabulary = vocabulary_new(pipelines->histories, pipelines->cursors);
    if (!compare_pair_runs(pipelines))
        return NULL;
    LineSums *sums = line_sums_new(pipelines->vocabulary);
    g_autoptr(GArray) turns = g_array_new(FALSE, TRUE, sizeof(Turn));
    for (guint i = 0; i < pipelines->runs->len; i++) {
        CompareRun *run = pipelines->runs->pdata[i];
        g_autoptr(GPtrArray) first_effects = read_effects(pipelines, run, 0, sums);
        g_autoptr(GPtrArray) second_effects = read_effects(pipelines, run, 1, sums);
        for (guint k = 0; k < run->passes->len; k++)
            ((ComparePass *)run->passes->pdata[k])->number = pipelines->passes->len + k;
        g_ptr_array_extend(pipelines->passes, run->passes, NULL, NULL);
        g_array_set_size(turns, vocabulary_count(pipelines->vocabulary));
        follow_lines(pipelines->vocabulary, run, (Effects *[]){first_effects, second_effects},
                     turns);
        run->ends_alike =
            run->last_steps[0] != HISTORY_NONE && run->last_steps[1] != HISTORY_NONE &&
            history_same_ir(pipelines->histories, pipelines->cursors, run->last_steps);
        settle_fates(pipelines->vocabulary, run);
    }
    line_sums_free(sums);
    bool is_whole =
        progress_goes_on(progress) && !history_failure(first) && !history_failure(second);
    return is_whole ? g_steal_pointer(&pipelines) : NULL;
}

void compare_pipelines_free(ComparePipelines *pipelines) {
    if (!pipelines)
        return;
    g_ptr_array_unref(pipelines->passes);
    g_clear_pointer(&pipelines->runs, g_ptr_array_unref);
    vocabulary_free(pipelines->vocabulary);
    for (int side = 0; side < 2; side++) {
        g_clear_pointer(&pipelines->tables[side], g_ptr_array_unref);
        history_cursor_free(pipelines->cursors[side]);
    }
    g_free(pipelines);
}

const ComparePass *compare_find_pass(const ComparePipelines *pipelines, int64_t number) {
    return number >= 0 && number < pipelines->passes->len ? pipelines->passes->pdata[number] : NULL;
}

bool compare_pass_has_changes(const ComparePass *pass) {
    return (pass->sides[0] && pass->sides[0]->changing_frames->len) ||
           (pass->sides[1] && pass->sides[1]->changing_frames->len);
}

bool compare_ends_alike(const ComparePipelines *pipelines) {
    for (guint i = 0; i < pipelines->runs->len; i++)
        if (!((const CompareRun *)pipelines->runs->pdata[i])->ends_alike)
            return false;
    return true;
}

bool compare_translations_alike(const ComparePipelines *pipelines) {
    LineSums *sums = line_sums_new(pipelines->vocabulary);
    g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(LineSum));
    guint count = 0;
    for (guint i = 0; i < pipelines->runs->len; i++) {
        count += add_translated(pipelines, pipelines->runs->pdata[i], sums, 0, 0, G_MAXINT64, -1);
        add_translated(pipelines, pipelines->runs->pdata[i], sums, 1, 0, G_MAXINT64, 1);
        line_sums_take(sums, HISTORY_NONE, left);
    }
    line_sums_free(sums);
    return count && !left->len;
}

const char *compare_change_word(CompareChange change) {
    static const char *const words[] = {"same",    "added",  "removed",
                                        "options", "effect", "unreached"};
    return words[change];
}
