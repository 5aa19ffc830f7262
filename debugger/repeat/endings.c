#include "debugger/repeat/endings.h"

#include <xxhash.h>

static EndingRun *run_at(const Ending *ending, guint index) {
    return &g_array_index(ending->runs, EndingRun, index);
}

Ending ending_read(const Hasher *hasher) {
    History *history = hasher->history;
    Ending ending = {g_array_new(FALSE, FALSE, sizeof(EndingRun)), history_exit_status(history)};
    g_autoptr(GHashTable) passes = g_hash_table_new(g_str_hash, g_str_equal);
    EndingRun *run = NULL;
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(history, id, &frame); id++) {
        if (!frame.parent && run)
            run->last_step = frame.first_step - 1;
        if (!frame.parent) {
            EndingRun next = {frame, .last_step = history_step_count(history) - 1};
            run = run_at(&ending, g_array_append_val(ending.runs, next)->len - 1);
            g_hash_table_remove_all(passes);
        } else if (run && frame.parent == run->frame.id) {
            run->has_failed |= frame.outcome != WIRE_OUTCOME_SUCCESS;
            if (g_hash_table_add(passes, (void *)frame.name))
                run->passes += XXH3_64bits(frame.name, strlen(frame.name));
        }
    }
    for (guint i = 0; i < ending.runs->len; i++) {
        run = run_at(&ending, i);
        run->input =
            hash_of_all(hasher, MIN(run->frame.first_step, run->last_step), run->frame.root);
        run->output = hash_of_all(hasher, run->last_step, run->frame.root);
    }
    return ending;
}

void ending_clear(Ending *ending) {
    g_clear_pointer(&ending->runs, g_array_unref);
}

/* Where compiles take turns, one may be cut into runs at other places each time. So runs are paired
 * only if they had the same passes, or if a failure explains why not. */
static bool fits(EndingsVerdict verdict, const EndingRun *one, const EndingRun *other) {
    bool has_same_passes = one->passes == other->passes;
    if (verdict == ENDINGS_INPUT)
        return has_same_passes;
    if (one->input != other->input)
        return false;
    return verdict == ENDINGS_ALIKE ? one->output == other->output
                                    : has_same_passes || one->has_failed || other->has_failed;
}

typedef struct {
    const Ending *first, *second;
    bool *is_paired[2];
} Pairing;

/* Pairs all the runs that fit, and returns the first pair. */
static EndingsDifference pair(const Pairing *pairing, EndingsVerdict verdict) {
    EndingsDifference found = {ENDINGS_ALIKE, {NULL, NULL}};
    guint count = pairing->second->runs->len;
    for (guint i = 0; i < pairing->first->runs->len; i++) {
        for (guint k = 0; !pairing->is_paired[0][i] && k < count; k++) {
            guint place = (i + k) % count;
            const EndingRun *one = run_at(pairing->first, i);
            const EndingRun *other = run_at(pairing->second, place);
            if (pairing->is_paired[1][place] || !fits(verdict, one, other))
                continue;
            pairing->is_paired[0][i] = pairing->is_paired[1][place] = true;
            if (!found.verdict)
                found = (EndingsDifference){verdict, {one, other}};
        }
    }
    return found;
}

EndingsDifference endings_compare(const Ending *first, const Ending *second) {
    g_autofree bool *firsts = g_new0(bool, first->runs->len + 1);
    g_autofree bool *seconds = g_new0(bool, second->runs->len + 1);
    Pairing pairing = {first, second, {firsts, seconds}};
    pair(&pairing, ENDINGS_ALIKE);
    EndingsDifference found = pair(&pairing, ENDINGS_OUTPUT);
    if (!found.verdict && first->status != second->status)
        found.verdict = ENDINGS_STATUS;
    if (!found.verdict && first->runs->len == second->runs->len)
        found = pair(&pairing, ENDINGS_INPUT);
    for (guint i = 0; !found.verdict && i < first->runs->len; i++)
        found.verdict = firsts[i] ? ENDINGS_ALIKE : ENDINGS_UNPAIRED;
    return found;
}
