/* Conditions. A text gives an error or a condition, whose long form parses to one that holds at
 * the same steps. */
#include "debugger/condition.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/sample.h"

static Sample *sample;

static void remove_sample(void) {
    sample_free(sample);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!sample) {
        sample = sample_new();
        g_assert(atexit(remove_sample) == 0);
    }
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Condition) condition = condition_parse(text, &error);
    g_assert(!condition != !error);
    if (!condition)
        return 0;
    g_autoptr(Condition) again = condition_parse(condition->text, NULL);
    g_assert(again && g_str_equal(again->text, condition->text));
    History *history = history_recorder_history(sample->sink.recorder);
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    HistoryStep step;
    for (int64_t number = 0; history_step(history, number, &step); number++) {
        bool holds = condition_holds(condition, history, cursor, &step, false);
        g_assert(holds == condition_holds(again, history, cursor, &step, false));
        g_assert(holds || !condition_holds(condition, history, cursor, &step, true));
    }
    return 0;
}
