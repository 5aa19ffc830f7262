#include "history/compare/causes.h"

#include "history/ask/words.h"

/* What one rule did to the ops of one name on one line: those that it made, less those that it was
 * applied to. */
typedef struct {
    const char *rule; /* interned */
    bool follows; /* a fold or the removal of a dead op mostly follows from what a pattern did */
    int64_t counts[2], steps[2];
} Tally;

struct CompareCauses {
    const ComparePipelines *pipelines;
    GHashTable *by_pass; /* for each ComparePass *: a GArray of Tally for each vocabulary_ops_on */
};

typedef struct {
    Vocabulary *vocabulary;
    IrTerms *terms;
    GHashTable *tallies;
    int side;
    const HistoryStep *step;
    const char *rule;
} Reader;

CompareCauses *compare_causes_new(const ComparePipelines *pipelines) {
    CompareCauses *causes = g_new(CompareCauses, 1);
    *causes = (CompareCauses){
        pipelines, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
    return causes;
}

void compare_causes_free(CompareCauses *causes) {
    g_hash_table_unref(causes->by_pass);
    g_free(causes);
}

static uint32_t root_ops(Vocabulary *vocabulary, int side, const HistoryStep *step) {
    return vocabulary_ops_on(vocabulary, vocabulary_line_at(vocabulary, step->location),
                             vocabulary_name(vocabulary, side, step->rule.op_name));
}

static void count(const Reader *reader, uint32_t ops, int change) {
    GArray *tallies = g_hash_table_lookup(reader->tallies, GUINT_TO_POINTER(ops));
    if (!tallies)
        g_hash_table_insert(reader->tallies, GUINT_TO_POINTER(ops),
                            tallies = g_array_new(FALSE, FALSE, sizeof(Tally)));
    guint at = 0;
    while (at < tallies->len && g_array_index(tallies, Tally, at).rule != reader->rule)
        at++;
    WireStepKind kind = reader->step->rule.kind;
    Tally new = {reader->rule, kind == WIRE_STEP_DCE || kind == WIRE_STEP_FOLD,
                 .steps = {HISTORY_NONE, HISTORY_NONE}};
    if (at == tallies->len)
        g_array_append_val(tallies, new);
    Tally *tally = &g_array_index(tallies, Tally, at);
    tally->counts[reader->side] += change;
    if (tally->steps[reader->side] == HISTORY_NONE)
        tally->steps[reader->side] = reader->step->number;
}

static bool note_edit(void *context, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    const Reader *reader = context;
    const IrForm *form =
        ir_edit_kind(edit->kind)->has_state ? ir_form(reader->terms, edit->form) : NULL;
    if (!form)
        return true;
    Vocabulary *vocabulary = reader->vocabulary;
    uint32_t line =
        vocabulary_line_at(vocabulary, history_op_location(reader->terms, edit->location));
    count(reader,
          vocabulary_ops_on(vocabulary, line, vocabulary_op(vocabulary, reader->side, form)->name),
          edit->kind == WIRE_EDIT_OP_INSERT);
    return true;
}

static void read_side(const ComparePipelines *pipelines, const HistoryPass *pass, int side,
                      GHashTable *tallies) {
    History *history = pipelines->histories[side];
    HistoryStep step;
    HistoryFrame frame;
    Reader reader = {pipelines->vocabulary, history_terms(history), tallies, side, &step, NULL};
    for (guint i = 0; pass && i < pass->changing_frames->len; i++) {
        if (!history_frame(history, g_array_index(pass->changing_frames, uint32_t, i), &frame))
            return;
        for (int64_t number = frame.first_step;
             (frame.end_step == HISTORY_NONE || number < frame.end_step) &&
             history_step(history, number, &step);
             number++) {
            if (step.frame.auxiliary || step.result != HISTORY_APPLIED ||
                !history_step_kind(step.rule.kind)->has_root)
                continue;
            /* The op that a rule is for tells it from others better than its name, which a
             * release may change. */
            g_autofree char *rule =
                g_strjoin(" ", history_kind_word(step.rule.kind),
                          vocabulary_name(reader.vocabulary, side, step.rule.op_name), NULL);
            reader.rule = g_intern_string(rule);
            count(&reader, root_ops(reader.vocabulary, side, &step), -1);
            history_scan_edits(pipelines->cursors[side], number, number, note_edit, &reader);
        }
    }
}

/* The rule whose counts differ most comes first. Where none do, one that made such ops does. */
static int64_t rank(const Tally *tally) {
    int64_t more = ABS(tally->counts[1] - tally->counts[0]);
    if (more)
        return (tally->follows ? 2 : G_MAXINT32) + more;
    return tally->counts[0] > 0 ? 2 : tally->counts[0] < 0;
}

static CompareCause find_cause(CompareCauses *causes, const ComparePass *pass, uint32_t ops) {
    GHashTable *by_ops = g_hash_table_lookup(causes->by_pass, pass);
    if (!by_ops) {
        by_ops = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        g_hash_table_insert(causes->by_pass, (void *)pass, by_ops);
        read_side(causes->pipelines, pass->sides[0], 0, by_ops);
        read_side(causes->pipelines, pass->sides[1], 1, by_ops);
    }
    const GArray *tallies = g_hash_table_lookup(by_ops, GUINT_TO_POINTER(ops));
    const Tally *best = NULL;
    for (guint i = 0; tallies && i < tallies->len; i++)
        if (!best || rank(&g_array_index(tallies, Tally, i)) >= rank(best))
            best = &g_array_index(tallies, Tally, i);
    uint32_t line = vocabulary_part(causes->pipelines->vocabulary, ops).line;
    if (!best)
        return (CompareCause){pass, .step = HISTORY_NONE,
                              .is_guess = pass->sides[0] && pass->sides[1] &&
                                          compare_since(pass->run, line, LEVEL_DETAILS, pass)};
    int side = best->steps[0] == HISTORY_NONE ||
               (best->steps[1] != HISTORY_NONE && ABS(best->counts[1]) >= ABS(best->counts[0]));
    return (CompareCause){pass, side, best->steps[side], false};
}

CompareCause compare_last_cause(CompareCauses *causes, const CompareDifference *difference,
                                const ComparePass *pass) {
    if (difference->is_syntax || !difference->shares->len)
        return (CompareCause){.step = HISTORY_NONE};
    uint32_t ops =
        vocabulary_ops_on(causes->pipelines->vocabulary,
                          g_array_index(difference->shares, CompareShare, 0).line, difference->op);
    pass = pass ? pass
                : compare_since(difference->run, ops,
                                difference->part ? LEVEL_DETAILS : LEVEL_NAMES, NULL);
    return pass ? find_cause(causes, pass, ops) : (CompareCause){.step = HISTORY_NONE};
}

CompareCause compare_first_cause(CompareCauses *causes, CompareCause cause) {
    const ComparePipelines *pipelines = causes->pipelines;
    HistoryStep step;
    while (history_step(pipelines->histories[cause.side], cause.step, &step)) {
        /* A conversion legalizes what a pattern made within the same pass. */
        while (history_step(pipelines->histories[cause.side], step.parent, &(HistoryStep){0}))
            history_step(pipelines->histories[cause.side], step.parent, &step);
        uint32_t ops = root_ops(pipelines->vocabulary, cause.side, &step);
        const CompareRun *run = cause.pass->run;
        const ComparePass *earlier = compare_since(run, ops, LEVEL_NAMES, cause.pass);
        bool is_guess = !earlier && cause.pass->change == COMPARE_OPTIONS;
        earlier = earlier ? earlier : compare_since(run, ops, LEVEL_DETAILS, cause.pass);
        /* A pass that only one side runs is the cause, whatever it was given. */
        if (!earlier || !cause.pass->sides[!cause.side])
            break;
        is_guess |= cause.is_guess;
        cause = find_cause(causes, earlier, ops);
        cause.is_guess |= is_guess;
    }
    return cause;
}
