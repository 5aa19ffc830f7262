#include "history/compare/causes.h"

#include "history/ask/words.h"

/* What one rule did to the ops of one name on one line: those that it made, less those that it was
 * applied to. */
typedef struct {
    const char *rule; /* interned */
    bool follows; /* a fold or the removal of a dead op mostly follows from what a pattern did */
    int64_t counts[2], steps[2];
} Tally;

/* A difference in the ops of one name on a line, which a pass ended by rewriting those ops. */
typedef struct {
    uint64_t key; /* the numbers of the pass and of the line */
    uint32_t ops;
    const ComparePass *since;
} Ended;

struct CompareCauses {
    const ComparePipelines *pipelines;
    GHashTable *ended;     /* Ended * as a set; NULL until it is needed */
    GHashTable *makers[2]; /* the ComparePass * that made each op, of the passes that were read */
    GHashTable *by_pass; /* for each ComparePass *: a GArray of Tally for each vocabulary_ops_on */
};

typedef struct {
    Vocabulary *vocabulary;
    IrTerms *terms;
    GHashTable *tallies, *makers;
    const ComparePass *pass;
    int side;
    const HistoryStep *step;
    const char *rule; /* NULL in a step that has no root op */
} Reader;

CompareCauses *compare_causes_new(const ComparePipelines *pipelines) {
    CompareCauses *causes = g_new(CompareCauses, 1);
    *causes = (CompareCauses){
        pipelines,
        NULL,
        {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
    return causes;
}

void compare_causes_free(CompareCauses *causes) {
    g_hash_table_unref(causes->by_pass);
    g_hash_table_unref(causes->makers[0]);
    g_hash_table_unref(causes->makers[1]);
    g_clear_pointer(&causes->ended, g_hash_table_unref);
    g_free(causes);
}

/* `otherwise` is the line of a root op that has no location. */
static uint32_t root_ops(Vocabulary *vocabulary, int side, const HistoryStep *step,
                         uint32_t otherwise) {
    uint32_t line = vocabulary_line_at(vocabulary, side, step->location);
    return vocabulary_ops_on(vocabulary, line ? line : otherwise,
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
    if (edit->kind == WIRE_EDIT_OP_INSERT)
        g_hash_table_insert(reader->makers, GUINT_TO_POINTER(edit->node), (void *)reader->pass);
    if (!form || !reader->rule)
        return true;
    Vocabulary *vocabulary = reader->vocabulary;
    uint32_t line = vocabulary_line_at(vocabulary, reader->side,
                                       history_op_location(reader->terms, edit->location));
    count(reader,
          vocabulary_ops_on(vocabulary, line, vocabulary_op(vocabulary, reader->side, form)->name),
          edit->kind == WIRE_EDIT_OP_INSERT);
    return true;
}

static void read_side(CompareCauses *causes, const ComparePass *both, int side,
                      GHashTable *tallies) {
    const ComparePipelines *pipelines = causes->pipelines;
    const HistoryPass *pass = both->sides[side];
    History *history = pipelines->histories[side];
    HistoryStep step;
    HistoryFrame frame;
    Reader reader = {pipelines->vocabulary,
                     history_terms(history),
                     tallies,
                     causes->makers[side],
                     both,
                     side,
                     &step,
                     NULL};
    for (guint i = 0; pass && i < pass->changing_frames->len; i++) {
        if (!history_frame(history, g_array_index(pass->changing_frames, uint32_t, i), &frame))
            return;
        for (int64_t number = frame.first_step;
             (frame.end_step == HISTORY_NONE || number < frame.end_step) &&
             history_step(history, number, &step);
             number++) {
            if (step.frame.auxiliary || step.result != HISTORY_APPLIED)
                continue;
            /* The op that a rule is for tells it from others better than its name, which a
             * release may change. */
            g_autofree char *rule =
                g_strjoin(" ", history_kind_word(step.rule.kind),
                          vocabulary_name(reader.vocabulary, side, step.rule.op_name), NULL);
            reader.rule =
                history_step_kind(step.rule.kind)->has_root ? g_intern_string(rule) : NULL;
            if (reader.rule)
                count(&reader, root_ops(reader.vocabulary, side, &step, 0), -1);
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
        read_side(causes, pass, 0, by_ops);
        read_side(causes, pass, 1, by_ops);
    }
    const GArray *tallies = g_hash_table_lookup(by_ops, GUINT_TO_POINTER(ops));
    Vocabulary *vocabulary = causes->pipelines->vocabulary;
    /* An op with no location is on its parent's line, which its edit does not tell. */
    if (!tallies)
        tallies =
            g_hash_table_lookup(by_ops, GUINT_TO_POINTER(vocabulary_ops_on(
                                            vocabulary, 0, vocabulary_ops_name(vocabulary, ops))));
    const Tally *best = NULL;
    for (guint i = 0; tallies && i < tallies->len; i++)
        if (!best || rank(&g_array_index(tallies, Tally, i)) >= rank(best))
            best = &g_array_index(tallies, Tally, i);
    uint32_t line = vocabulary_part(vocabulary, ops).line;
    if (!best)
        return (CompareCause){pass, .step = HISTORY_NONE, .line = line,
                              .is_guess = pass->sides[0] && pass->sides[1] &&
                                          compare_since(pass->run, line, LEVEL_DETAILS, pass)};
    int side = best->steps[0] == HISTORY_NONE ||
               (best->steps[1] != HISTORY_NONE && ABS(best->counts[1]) >= ABS(best->counts[0]));
    return (CompareCause){pass, side, best->steps[side], false, line};
}

CompareCause compare_last_cause(CompareCauses *causes, const CompareDifference *difference,
                                const ComparePass *pass) {
    if (difference->is_syntax || !difference->shares->len)
        return (CompareCause){.step = HISTORY_NONE};
    uint32_t ops =
        vocabulary_ops_on(causes->pipelines->vocabulary,
                          g_array_index(difference->shares, CompareShare, 0).line, difference->op);
    pass = pass ? pass : difference->since;
    pass = pass ? pass
                : compare_since(difference->run, ops,
                                difference->part ? LEVEL_DETAILS : LEVEL_NAMES, NULL);
    return pass ? find_cause(causes, pass, ops) : (CompareCause){.step = HISTORY_NONE};
}

static uint64_t ended_key(const ComparePass *pass, uint32_t line) {
    return ((uint64_t)pass->number << (CHAR_BIT * sizeof line)) | line;
}

/* Of several on one line, the one that began last is kept. */
static void note_ended(GHashTable *all, uint32_t ops, uint32_t line, const CompareSpan *span) {
    for (; span; span = span->earlier) {
        if (!span->until)
            continue;
        Ended new = {ended_key(span->until, line), ops, span->since};
        const Ended *old = g_hash_table_lookup(all, &new);
        if (!old || old->since->number < new.since->number ||
            (old->since == new.since && ops < old->ops))
            g_hash_table_add(all, g_memdup2(&new, sizeof new));
    }
}

static const Ended *find_ended(CompareCauses *causes, CompareCause cause) {
    const ComparePipelines *pipelines = causes->pipelines;
    bool is_read = causes->ended != NULL;
    if (!is_read)
        causes->ended = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; !is_read && i < pipelines->runs->len; i++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, ((const CompareRun *)pipelines->runs->pdata[i])->lines);
        for (void *key, *line; g_hash_table_iter_next(&each, &key, &line);) {
            VocabularyPart part = vocabulary_part(pipelines->vocabulary, GPOINTER_TO_UINT(key));
            if (part.kind == PART_OPS)
                note_ended(causes->ended, GPOINTER_TO_UINT(key), part.line,
                           ((const CompareLine *)line)->spans[LEVEL_DETAILS]);
        }
    }
    return g_hash_table_lookup(causes->ended, &(uint64_t){ended_key(cause.pass, cause.line)});
}

static bool ever_applies(History *history, const HistoryRule *wanted) {
    HistoryRule rule;
    for (uint32_t id = 0; id <= history_rule_count(history); id++)
        if (history_rule(history, id, &rule) && rule.applied && rule.kind == wanted->kind &&
            g_str_equal(rule.name, wanted->name) && g_str_equal(rule.op_name, wanted->op_name))
            return true;
    return false;
}

/* What made the input of `cause` differ. Its `pass` is NULL if nothing did. */
static CompareCause cause_before(CompareCauses *causes, CompareCause cause) {
    const ComparePipelines *pipelines = causes->pipelines;
    History *history = pipelines->histories[cause.side];
    const ComparePass *pass = cause.pass;
    bool is_shared = pass->sides[0] && pass->sides[1];
    HistoryStep step;
    const ComparePass *earlier = NULL;
    uint32_t ops = 0;
    bool is_guess = true;
    bool root_tells_nothing = true; /* there is none, the pass itself made it, or it was dead */
    if (history_step(history, cause.step, &step)) {
        /* A conversion legalizes what a pattern made within the same pass. */
        while (history_step(history, step.parent, &(HistoryStep){0}))
            history_step(history, step.parent, &step);
        /* A pass that only one side runs is the cause, unless it is another's under a new name. */
        is_shared = is_shared || ever_applies(pipelines->histories[!cause.side], &step.rule);
        ops = root_ops(pipelines->vocabulary, cause.side, &step, cause.line);
        root_tells_nothing =
            step.rule.kind == WIRE_STEP_DCE ||
            g_hash_table_lookup(causes->makers[cause.side], GUINT_TO_POINTER(step.op)) == pass;
        earlier = compare_since(pass->run, ops, LEVEL_NAMES, pass);
        is_guess = !earlier && pass->change != COMPARE_SAME && pass->change != COMPARE_EFFECT;
        earlier = earlier ? earlier : compare_since(pass->run, ops, LEVEL_DETAILS, pass);
    }
    const Ended *ended = earlier || !root_tells_nothing ? NULL : find_ended(causes, cause);
    if (!is_shared || (!earlier && !ended))
        return (CompareCause){0};
    CompareCause before =
        ended ? find_cause(causes, ended->since, ended->ops) : find_cause(causes, earlier, ops);
    before.is_guess |= cause.is_guess || is_guess || ended;
    return before;
}

CompareCause compare_first_cause(CompareCauses *causes, CompareCause cause) {
    for (CompareCause before; cause.pass && (before = cause_before(causes, cause)).pass;)
        cause = before;
    return cause;
}
