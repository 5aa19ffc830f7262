#include "debugger/execute/outcome.h"

#include <math.h>

static const struct {
    const char *word, *sentence;
} ENDINGS[] = {
    [RUNTIME_NOT_CALLED] = {"", "there was no time to call it"},
    [RUNTIME_RETURNED] = {"returns", "it returns"},
    [RUNTIME_ABORTED] = {"aborts", "it aborts"},
    [RUNTIME_OVERRAN] = {"overruns", "it writes out of bounds"},
    [RUNTIME_TOO_LARGE] = {"", "it passes a limit on memory or output"},
    [RUNTIME_CRASHED] = {"crashes", "it crashes"},
    [RUNTIME_TIMED_OUT] = {"hangs", "it does not return in time"},
    [RUNTIME_UNSTABLE] =
        {"", "it reads uninitialized memory, has a race, or does not compute the same twice"},
    [RUNTIME_USED_FREED] = {"misuses-memory", "it uses a buffer that is freed, or off the stack"},
    [RUNTIME_FREED_WRONGLY] = {"misuses-memory",
                               "it frees a buffer twice, or one that is not on the heap"},
    [RUNTIME_NEGATIVE_SIZE] = {"crashes", "it makes a buffer of a negative size"},
    [RUNTIME_ASSERTED] = {"aborts", "it fails an assertion"},
};

static void clear_call(void *call) {
    g_ptr_array_unref(((OutcomeCall *)call)->arguments);
}

Outcome *outcome_new(void) {
    Outcome *outcome = g_new(Outcome, 1);
    *outcome = (Outcome){.printed = g_strdup(""),
                         .values = g_ptr_array_new_with_free_func(value_free),
                         .globals = g_ptr_array_new_with_free_func(value_free),
                         .calls = g_array_new(FALSE, FALSE, sizeof(OutcomeCall)),
                         .leaked_buffers = -1};
    g_array_set_clear_func(outcome->calls, clear_call);
    return outcome;
}

void outcome_free(void *data) {
    Outcome *outcome = data;
    if (!outcome)
        return;
    g_free(outcome->printed);
    g_ptr_array_unref(outcome->values);
    g_ptr_array_unref(outcome->globals);
    g_array_unref(outcome->calls);
    g_free(outcome);
}

GPtrArray *outcome_add_call(Outcome *outcome, const Function *callee) {
    OutcomeCall call = {callee, g_ptr_array_new_with_free_func(value_free)};
    g_array_append_val(outcome->calls, call);
    return call.arguments;
}

bool outcome_includes(const Function *function, guint position) {
    return position >= function->argument_count ||
           function_type(function, position)->shape == VALUE_MEMREF;
}

static bool is_finite(const Outcome *outcome) {
    for (guint i = 0; i < outcome->values->len; i++) {
        const Value *value = outcome->values->pdata[i];
        for (unsigned at = 0; value->type->format && at < value_stored_count(value); at++)
            if (!isfinite(value_float(value, at)))
                return false;
    }
    return !strstr(outcome->printed, "nan") && !strstr(outcome->printed, "inf");
}

/* A program can write anything over what the runtime reports. */
static RuntimeEnding known_ending(const Outcome *outcome) {
    return outcome->ending < G_N_ELEMENTS(ENDINGS) ? outcome->ending : RUNTIME_CRASHED;
}

const char *outcome_ending_word(const Outcome *outcome) {
    return ENDINGS[known_ending(outcome)].word;
}

char *outcome_describe_ending(const Outcome *outcome) {
    static const char mark[] = "\n" RUNTIME_CAUSE_MARK;
    const char *cause =
        outcome->ending == RUNTIME_ABORTED ? g_strrstr(outcome->printed, mark) : NULL;
    if (cause)
        return g_strdup_printf("it has undefined behaviour (%.*s)",
                               (int)strcspn(cause + strlen(mark), "\n"), cause + strlen(mark));
    return outcome->ending == RUNTIME_CRASHED && outcome->signal
               ? g_strdup_printf("it crashes (%s)", g_strsignal(outcome->signal))
               : g_strdup(ENDINGS[known_ending(outcome)].sentence);
}

char *outcome_flaw(const Function *function, const Outcome *outcome) {
    /* Another executor may drop assertions, and another rounding may satisfy one. */
    if (outcome->ending == RUNTIME_ASSERTED && function->has_runtime &&
        !(function->traits & (OP_ROUNDS_FREELY | OP_FINITE_ONLY)))
        return NULL;
    if (outcome->ending != RUNTIME_RETURNED)
        return outcome_describe_ending(outcome);
    return (function->traits & OP_FINITE_ONLY) && !is_finite(outcome)
               ? g_strdup("it computes an infinity or a NaN, which its flags or its ops rule out")
               : NULL;
}

bool outcome_is_telling(const Outcome *outcome) {
    return outcome->ending != RUNTIME_NOT_CALLED && outcome->ending != RUNTIME_TOO_LARGE &&
           outcome->ending != RUNTIME_UNSTABLE;
}
