#include "debugger/repeat/finding.h"

#include "debugger/repeat/parting.h"
#include "history/ask/words.h"
#include "ir/print/print.h"

static HistoryFinding *finding_at(History *history, int64_t number, const char *difference,
                                  const char *message) {
    HistoryFinding *finding =
        history_finding_new(HISTORY_FINDING_NONDETERMINISM, true, g_strdup(message));
    history_finding_set_text(finding, "difference", difference);
    HistoryStep step;
    if (!history_step(history, number, &step))
        return finding;
    finding->step = finding->first_step = finding->last_step = number;
    finding->frame = step.frame.id;
    history_finding_set_text(finding, "function", step.symbol);
    return finding;
}

static void add_plain_note(HistoryFinding *finding, char *message) {
    history_finding_add_note(finding, (HistoryNote){message, HISTORY_NONE, 0, {"", 0, 0}});
}

/* Shows the first op that is not the same on both sides at that moment. */
static void note_first_op(HistoryFinding *finding, const Hasher *hashers,
                          const EndingsDifference *difference, Moment at, const char *when) {
    const Ir *irs[2];
    const IrOp *roots[2];
    const IrOp *ops[2];
    for (int side = 0; side < 2; side++) {
        irs[side] = history_seek(hashers[side].cursor, at.steps[side]);
        ops[side] = roots[side] =
            irs[side] ? ir_op(irs[side], difference->runs[side]->frame.root) : NULL;
        history_canon_restart(hashers[side].canon);
    }
    while (ops[0] && ops[1] &&
           g_string_equal(history_canon_op(hashers[0].canon, ops[0]),
                          history_canon_op(hashers[1].canon, ops[1])))
        for (int side = 0; side < 2; side++)
            ops[side] = ir_op_walk(roots[side], ops[side]);
    if (!ops[0] || !ops[1])
        return;
    g_autofree char *other = ir_print_op_summary(irs[1], ops[1]);
    history_finding_add_note(
        finding,
        (HistoryNote){g_strdup_printf("%s, the rerun has\n  %s\nin place of this op", when, other),
                      at.steps[0], ops[0]->node.id,
                      history_op_location(ir_terms(irs[0]), ops[0]->location)});
}

static void note_other_step(HistoryFinding *finding, const Hasher *hashers, Moment at) {
    HistoryStep own;
    HistoryStep other;
    if (!history_step(hashers[0].history, at.steps[0], &own) ||
        !history_step(hashers[1].history, at.steps[1], &other))
        return;
    g_autofree char *own_title = history_words_step(&own);
    g_autofree char *title = history_words_step(&other);
    bool is_same = g_str_equal(own_title, title) && g_str_equal(own.symbol, other.symbol) &&
                   own.location.line == other.location.line &&
                   own.location.column == other.location.column;
    history_finding_set_text(finding, "other_step", title);
    if (is_same) {
        add_plain_note(finding, g_strdup("the rerun made the same step, and it left other IR"));
        return;
    }
    g_autofree char *line = g_strdup_printf(", line %u", other.location.line);
    add_plain_note(finding,
                   g_strdup_printf("in its place, the rerun made this step: %s%s%s%s\nLook for a "
                                   "loop over a map or a set whose keys are pointers.",
                                   title, *other.symbol ? " in @" : "", other.symbol,
                                   other.location.line ? line : ""));
}

static HistoryFinding *of_output(const Hasher *hashers, const EndingsDifference *difference) {
    const EndingRun *const *runs = difference->runs;
    Moment at = parting_find(hashers, runs);
    HistoryFinding *finding =
        finding_at(hashers[0].history, at.steps[0], "output",
                   "the IR that comes of this input varies from run to run, from this step on");
    note_other_step(finding, hashers, at);
    note_first_op(finding, hashers, difference, at, "after that step");
    Moment end = {{runs[0]->last_step, runs[1]->last_step}};
    if (end.steps[0] > at.steps[0] + 1)
        note_first_op(finding, hashers, difference, end, "in the end");
    return finding;
}

static HistoryFinding *of_input(const Hasher *hashers, const EndingsDifference *difference) {
    Moment at = {{difference->runs[0]->frame.first_step, difference->runs[1]->frame.first_step}};
    HistoryFinding *finding =
        finding_at(hashers[0].history, at.steps[0], "input",
                   "the IR varies from run to run before any pass has seen it");
    note_first_op(finding, hashers, difference, at, "at the start");
    return finding;
}

static HistoryFinding *of_status(const Hasher *hashers) {
    HistoryFinding *finding = finding_at(hashers[0].history, HISTORY_NONE, "status",
                                         "the exit status varies from run to run");
    finding->first_step = finding->last_step = history_step_count(hashers[0].history) - 1;
    return finding;
}

/* Reading memory that was freed or never set may crash on one layout of the heap alone. */
static void note_status(HistoryFinding *finding, const Hasher *hashers) {
    int own = history_exit_status(hashers[0].history);
    int other = history_exit_status(hashers[1].history);
    if (own == other)
        return;
    history_finding_set(finding, "other_status", json_integer(other));
    g_autoptr(GPtrArray) findings = history_findings(hashers[1].history);
    const HistoryFinding *first = findings->len ? findings->pdata[0] : NULL;
    add_plain_note(finding,
                   g_strdup_printf("this run ended with status %d, and the rerun with %d%s%s", own,
                                   other, first ? ": " : "", first ? first->message : ""));
}

HistoryFinding *repeat_finding(const Hasher hashers[2], const EndingsDifference *difference,
                               unsigned rerun) {
    HistoryFinding *finding = difference->verdict == ENDINGS_OUTPUT ? of_output(hashers, difference)
                              : difference->verdict == ENDINGS_INPUT ? of_input(hashers, difference)
                                                                     : of_status(hashers);
    note_status(finding, hashers);
    history_finding_set(finding, "rerun", json_integer(rerun));
    return finding;
}
