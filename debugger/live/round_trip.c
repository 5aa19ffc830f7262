#include "debugger/live/round_trip.h"

#include "history/explain/unparsable.h"
#include "history/store/cursor.h"
#include "history/store/steps.h"
#include "ir/print/text.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct RoundTripSearch {
    WireControl *control;
    HistoryRecorder *recorder;
    Explainer *explainer;
    int64_t reported_run; /* each is reported once */

    /* While it searches. */
    ExplainerUnparsable found;
    uint32_t root;
    GArray *steps; /* int64_t: those of the run that can be tried, and the last; else NULL */
    /* Indices of `steps`: the fault is not there before `low`, and is there at `high`. */
    guint low, high, tried;
    FILE *snapshot;
};

RoundTripSearch *round_trip_search_new(WireControl *control, HistoryRecorder *recorder,
                                       Explainer *explainer) {
    RoundTripSearch *search = g_new(RoundTripSearch, 1);
    *search = (RoundTripSearch){control, recorder, explainer, .reported_run = HISTORY_NONE};
    return search;
}

static void clear_search(RoundTripSearch *search) {
    g_clear_pointer(&search->found.message, g_free);
    g_clear_pointer(&search->found.line, g_free);
    g_clear_pointer(&search->steps, g_array_unref);
    g_clear_pointer(&search->snapshot, fclose);
}

void round_trip_search_free(RoundTripSearch *search) {
    if (search)
        clear_search(search);
    g_free(search);
}

static int64_t step_at(const RoundTripSearch *search, guint index) {
    return g_array_index(search->steps, int64_t, index);
}

/* In the generic form, which the probe parses and then prints as the compiler would. */
static bool ask(RoundTripSearch *search, guint index) {
    g_autoptr(HistoryCursor) cursor =
        history_cursor_new(history_recorder_history(search->recorder));
    const Ir *ir = history_seek(cursor, step_at(search, index));
    const IrOp *root = ir ? ir_op(ir, search->root) : NULL;
    g_clear_pointer(&search->snapshot, fclose);
    if (!root || !(search->snapshot = fdopen(memfd_create("snapshot", MFD_CLOEXEC), "w")))
        return false;
    g_autoptr(GString) text = ir_text(ir, root, true, NULL, NULL);
    if (fwrite(text->str, 1, text->len, search->snapshot) != text->len ||
        fflush(search->snapshot) != 0)
        return false;
    search->tried = index;
    g_snprintf(search->control->answer, sizeof search->control->answer, "/proc/%d/fd/%d", getpid(),
               fileno(search->snapshot));
    return true;
}

static void conclude(RoundTripSearch *search) {
    search->found.first_bad = step_at(search, search->high);
    explainer_add_unparsable(search->explainer, &search->found);
    clear_search(search);
}

/* The last step is tried first, to see that a snapshot shows the fault as the compiler's IR did. */
static void begin(RoundTripSearch *search, ExplainerUnparsable found) {
    History *history = history_recorder_history(search->recorder);
    HistoryStep step;
    HistoryFrame run;
    search->found = found;
    if (!history_recorder_commit(search->recorder) ||
        !history_step(history, history_last_step(history), &step) ||
        !history_enclosing(history, step.frame.id, WIRE_FRAME_RUN, &run) ||
        run.run == search->reported_run) {
        clear_search(search);
        return;
    }
    search->reported_run = run.run;
    search->root = run.root;
    search->found.last = step.number;
    search->found.last_good = HISTORY_NONE;
    search->steps = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (int64_t number = run.first_step;
         number < search->found.last && history_step(history, number, &step); number++)
        if (step.verdict == WIRE_VALID && !step.frame.auxiliary)
            g_array_append_val(search->steps, number);
    search->low = 0;
    search->high = search->steps->len;
    g_array_append_val(search->steps, search->found.last);
    if (!search->high || !ask(search, search->high))
        conclude(search);
}

/* The printer numbers values anew for each snapshot. */
static bool differ_only_in_digits(const char *one, const char *other) {
    for (;; one++, other++) {
        one += strspn(one, G_CSET_DIGITS);
        other += strspn(other, G_CSET_DIGITS);
        if (*one != *other || !*one)
            return *one == *other;
    }
}

/* The parser stops at the first error, so another fault may hide the one that is sought. A step
 * that has one is passed over, and does not count as good. */
static void narrow(RoundTripSearch *search, WireRoundTrip outcome, const char *message) {
    bool is_same =
        outcome == search->found.outcome && differ_only_in_digits(message, search->found.message);
    if (is_same) {
        search->high = search->tried;
    } else {
        search->low = search->tried + 1;
        if (outcome == WIRE_PARSES && search->tried < search->high)
            search->found.last_good = step_at(search, search->tried);
    }
    if (search->low >= search->high || !ask(search, (search->low + search->high) / 2))
        conclude(search);
}

bool round_trip_is_needless(char *const *command) {
    for (; *command; command++)
        if (g_regex_match_simple("^--?emit-(mlir-)?bytecode(=(?i:true|1))?$", *command, G_REGEX_RAW,
                                 0))
            return true;
    return false;
}

bool round_trip_search_feed(RoundTripSearch *search, IrSlice payload) {
    if (!payload.size)
        return true;
    IrReader reader = ir_reader(payload.data, payload.size);
    WireRoundTrip outcome = ir_read(&reader);
    bool is_snapshot = ir_read(&reader);
    IrSlice said = ir_read_name(&reader);
    IrSlice line = ir_read_rest(&reader);
    g_autofree char *message = g_strndup(said.size ? said.data : "", said.size);
    if (is_snapshot && search->steps) {
        narrow(search, outcome, message);
        return true;
    }
    if (search->steps)
        conclude(search);
    if (outcome != WIRE_NOT_TRIED)
        begin(search,
              (ExplainerUnparsable){.outcome = outcome,
                                    .message = g_steal_pointer(&message),
                                    .line = g_strndup(line.size ? line.data : "", line.size)});
    return outcome != WIRE_NOT_TRIED;
}
