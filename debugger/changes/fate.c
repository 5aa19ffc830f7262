#include "debugger/changes/fate.h"

#include "debugger/trials/signature.h"

static const HistoryFinding *find_same(const FateRun *run, const HistoryFinding *finding,
                                       const FateRun *other) {
    g_autoptr(Signature) signature = signature_new(run->history, finding, HISTORY_NONE);
    return signature_find(signature, other->history, other->findings);
}

static bool is_failure(const HistoryFinding *finding) {
    return finding->is_error && finding->kind != HISTORY_FINDING_MISCOMPILE &&
           finding->kind != HISTORY_FINDING_NONDETERMINISM;
}

/* Whether the new run fails where the old one did, and the old one met `finding` on its way there.
 * With no failure of its own it is true as well. */
static bool fails_no_sooner(const FateRun *before, const HistoryFinding *finding,
                            const FateRun *after) {
    bool fails = history_exit_status(after->history) != 0;
    bool fails_later = false;
    for (guint i = 0; i < after->findings->len; i++) {
        const HistoryFinding *failure = after->findings->pdata[i];
        const HistoryFinding *old = is_failure(failure) ? find_same(after, failure, before) : NULL;
        if (is_failure(failure) && !old)
            return false;
        fails |= old != NULL;
        fails_later |= old && old->last_step > finding->last_step;
    }
    return !fails || fails_later;
}

static unsigned count_inputs(History *history) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(history, id, &frame); id++)
        if (!frame.parent)
            g_hash_table_add(names, (void *)frame.name);
    return g_hash_table_size(names);
}

/* How often a pass like `model` has ended well, in the frames before `end`, on the input of that
 * name or with NULL on any. */
static unsigned count_successes(const FateRun *run, const HistoryFrame *model, const char *input,
                                uint32_t end) {
    unsigned count = 0;
    bool is_input = false;
    HistoryFrame frame;
    for (uint32_t id = 1; id < end && history_frame(run->history, id, &frame); id++) {
        is_input = frame.parent ? is_input : !input || g_str_equal(frame.name, input);
        count += is_input && frame.first_step >= run->first_step && frame.kind == model->kind &&
                 frame.outcome == WIRE_OUTCOME_SUCCESS && g_str_equal(frame.name, model->name) &&
                 g_str_equal(frame.symbol, model->symbol);
    }
    return count;
}

/* An earlier run of the pass, or one on another input, must not stand in for the one in question.
 */
static bool gets_through_pass(const FateRun *before, const HistoryFinding *finding,
                              const FateRun *after) {
    HistoryFrame pass;
    HistoryFrame run;
    if (!history_enclosing(before->history, finding->frame, WIRE_FRAME_PASS, &pass) ||
        !history_enclosing(before->history, pass.id, WIRE_FRAME_RUN, &run))
        return false;
    const char *input = before->first_step || count_inputs(before->history) == 1 ? NULL : run.name;
    return count_successes(after, &pass, input, G_MAXUINT32) >
           count_successes(before, &pass, input, pass.id);
}

static FateKind fate_of_miscompile(const HistoryFinding *finding, const FateRun *after) {
    const char *function = history_finding_text(finding, "function");
    if (!after->unchanged)
        return FATE_NOT_RUN;
    return function && g_hash_table_contains(after->unchanged, function) ? FATE_GONE
                                                                         : FATE_NOT_COMPARED;
}

/* For a finding that the new run lacks. */
static FateKind fate_of(const FateRun *before, const HistoryFinding *finding,
                        const FateRun *after) {
    bool is_miscompile = finding->kind == HISTORY_FINDING_MISCOMPILE;
    if (history_finding_text(finding, "test"))
        return FATE_NEEDS_TEST;
    if (finding->kind == HISTORY_FINDING_NONDETERMINISM)
        return FATE_NOT_REPEATED;
    if (history_state(after->history) != HISTORY_FINISHED)
        return FATE_NOT_ENDED;
    /* A build tool or a cache may leave out a compile, and still succeed. */
    bool is_whole = count_inputs(after->history) >= count_inputs(before->history) &&
                    fails_no_sooner(before, finding, after);
    /* Only the end of a compile shows that a miscompile is gone. */
    if (!is_whole && (is_miscompile || !gets_through_pass(before, finding, after)))
        return FATE_NOT_REACHED;
    return is_miscompile ? fate_of_miscompile(finding, after) : FATE_GONE;
}

GArray *fate_list(const FateRun *before, const FateRun *after) {
    GArray *fates = g_array_new(FALSE, FALSE, sizeof(Fate));
    for (guint i = 0; i < before->findings->len; i++) {
        const HistoryFinding *finding = before->findings->pdata[i];
        if (finding->step != HISTORY_NONE && finding->step < before->first_step)
            continue;
        const HistoryFinding *same = find_same(before, finding, after);
        Fate fate = {same ? FATE_STILL_THERE : fate_of(before, finding, after), finding,
                     same ? history_finding_anchor(same) : HISTORY_NONE};
        g_array_append_val(fates, fate);
    }
    for (guint i = 0; i < after->findings->len; i++) {
        const HistoryFinding *finding = after->findings->pdata[i];
        Fate fate = {FATE_NEW, finding, history_finding_anchor(finding)};
        if (!find_same(after, finding, before))
            g_array_append_val(fates, fate);
    }
    return fates;
}
