#include "debugger/execute/outcome.h"

#include "debugger/execute/guarded_op.h"

#include <math.h>

enum { MAX_QUOTED_BYTES = 300, NOWHERE = -1 };

Outcome *outcome_new(void) {
    Outcome *outcome = g_new(Outcome, 1);
    *outcome =
        (Outcome){.printed = g_strdup(""), .values = g_ptr_array_new_with_free_func(value_free)};
    return outcome;
}

void outcome_free(void *data) {
    Outcome *outcome = data;
    if (!outcome)
        return;
    g_free(outcome->printed);
    g_ptr_array_unref(outcome->values);
    g_free(outcome);
}

bool outcome_includes(const Function *function, guint position) {
    return position >= function->argument_count ||
           function_type(function, position)->shape == VALUE_MEMREF;
}

static double float_at(const Value *value, unsigned position) {
    return value_float_from_bits(value->type, value_bits(value, position));
}

static bool is_finite(const Outcome *outcome) {
    for (guint i = 0; i < outcome->values->len; i++) {
        const Value *value = outcome->values->pdata[i];
        for (unsigned at = 0; value->type->exponent_bits && at < value_stored_count(value); at++)
            if (!isfinite(float_at(value, at)))
                return false;
    }
    return !g_regex_match_simple("\\b(nan|inf)\\b", outcome->printed, G_REGEX_RAW, 0);
}

static char *describe_ending(const Outcome *outcome) {
    static const char mark[] = "\n" GUARDED_CAUSE_MARK;
    const char *cause = outcome->printed ? g_strrstr(outcome->printed, mark) : NULL;
    switch (outcome->ending) {
    case RUNTIME_ABORTED:
        cause = cause ? cause + strlen(mark) : NULL;
        return cause ? g_strdup_printf("it has undefined behaviour (%.*s)",
                                       (int)strcspn(cause, "\n"), cause)
                     : g_strdup("it aborts");
    case RUNTIME_OVERRAN:
        return g_strdup("it writes out of bounds");
    case RUNTIME_CRASHED:
        return g_strdup_printf("it crashes (%s)",
                               outcome->signal ? g_strsignal(outcome->signal) : "a negative size");
    case RUNTIME_TIMED_OUT:
        return g_strdup("it does not return in time");
    case RUNTIME_TOO_LARGE:
        return g_strdup("it passes a limit on memory or output");
    case RUNTIME_UNSTABLE:
        return g_strdup("it reads uninitialized memory, or does not compute the same twice");
    default:
        return g_strdup("there was no time to call it");
    }
}

char *outcome_flaw(const Function *function, const Outcome *outcome) {
    if (outcome->ending != RUNTIME_RETURNED)
        return describe_ending(outcome);
    return function->is_fast_math && !is_finite(outcome)
               ? g_strdup("it computes an infinity or a NaN under fast-math flags")
               : NULL;
}

bool outcome_is_out_of_bounds(const Outcome *outcome) {
    return outcome->ending == RUNTIME_OVERRAN ||
           (outcome->ending == RUNTIME_ABORTED &&
            (strstr(outcome->printed, "Runtime op verification failed") ||
             strstr(outcome->printed, GUARDED_CAUSE_MARK "out-of-bounds")));
}

bool outcome_is_telling(const Outcome *outcome) {
    return outcome->ending != RUNTIME_NOT_CALLED && outcome->ending != RUNTIME_TOO_LARGE;
}

/* `scale` is the size of the numbers among which rounding errors arose. */
static bool floats_agree(const Function *function, double before, double after, double scale) {
    if (isnan(before) || isnan(after))
        return isnan(before) && isnan(after);
    if (before == after)
        return function->ignores_zero_sign || !signbit(before) == !signbit(after);
    return isfinite(before) && isfinite(after) &&
           fabs(before - after) <= function->tolerance * MAX(scale, fabs(before));
}

static int64_t first_difference(const Function *function, const Value *before, const Value *after) {
    unsigned count = MIN(value_stored_count(before), value_stored_count(after));
    bool is_float = before->type->exponent_bits != 0;
    if (count == 0 || memcmp(before->elements->data, after->elements->data,
                             (size_t)count * value_element_bytes(before->type)) == 0)
        return NOWHERE;
    double scale = 1;
    for (unsigned i = 0; is_float && i < count; i++) {
        double size = fabs(float_at(before, i));
        scale = isfinite(size) ? MAX(scale, size) : scale;
    }
    for (unsigned i = 0; i < count; i++)
        if (value_bits(before, i) != value_bits(after, i) &&
            !(is_float && floats_agree(function, float_at(before, i), float_at(after, i), scale)))
            return i;
    return NOWHERE;
}

/* It takes the last three. */
static OutcomeDifference *new_difference(const char *part, unsigned position, char *summary,
                                         char *before, char *after) {
    OutcomeDifference *difference = g_new(OutcomeDifference, 1);
    *difference = (OutcomeDifference){part, position, "returns", summary, before, after};
    return difference;
}

void outcome_difference_free(OutcomeDifference *difference) {
    if (!difference)
        return;
    g_free(difference->summary);
    g_free(difference->before);
    g_free(difference->after);
    g_free(difference);
}

static OutcomeDifference *compare_values(const Function *function, guint position,
                                         const Value *before, const Value *after) {
    bool same_shape = memcmp(before->slot.dimensions, after->slot.dimensions,
                             sizeof before->slot.dimensions) == 0;
    int64_t at = same_shape ? first_difference(function, before, after) : NOWHERE;
    if (same_shape && at == NOWHERE)
        return NULL;
    GString *text = g_string_new("");
    bool is_argument = position < function->argument_count;
    position -= is_argument ? 0 : function->argument_count;
    g_string_printf(text, "%s %u differs", is_argument ? "what it leaves in argument" : "result",
                    position);
    if (same_shape && before->type->rank) {
        value_print_position(before, (unsigned)at, g_string_append(text, ", first at "));
        value_print_element(before, (unsigned)at, g_string_append(text, ": "));
        value_print_element(after, (unsigned)at, g_string_append(text, " became "));
    }
    return new_difference(is_argument ? "argument" : "result", position, g_string_free(text, FALSE),
                          value_text(before), value_text(after));
}

static bool read_float(const char *word, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(word, &end);
    return *word && !*end;
}

static bool words_agree(const Function *function, const char *before, const char *after) {
    double one;
    double other;
    return g_str_equal(before, after) ||
           (read_float(before, &one) && read_float(after, &other) &&
            (strpbrk(before, ".en") || strpbrk(after, ".en") || one == 0) &&
            floats_agree(function, one, other, 1));
}

static bool lines_agree(const Function *function, const char *before, const char *after) {
    static const char separators[] = " \t,()[]";
    if (g_str_equal(before, after))
        return true;
    g_auto(GStrv) one = g_strsplit_set(before, separators, -1);
    g_auto(GStrv) other = g_strsplit_set(after, separators, -1);
    guint i = 0;
    while (one[i] && other[i] && words_agree(function, one[i], other[i]))
        i++;
    return !one[i] && !other[i];
}

/* printMemref also shows where and how a buffer lies, which a compile may change. */
static GStrv printed_lines(const Outcome *outcome) {
    g_autoptr(GRegex) layout =
        g_regex_new(" (base@ = \\w+|offset = \\d+|strides = \\[[^]]*\\])", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(layout, outcome->printed, -1, 0, "", 0, NULL);
    return g_strsplit(text ? text : outcome->printed, "\n", -1);
}

static char *quote_line(const char *line) {
    return line && *line ? g_strndup(line, MAX_QUOTED_BYTES) : g_strdup("(nothing)");
}

static OutcomeDifference *compare_printed(const Function *function, const Outcome *before,
                                          const Outcome *after) {
    if (g_str_equal(before->printed, after->printed))
        return NULL;
    g_auto(GStrv) one = printed_lines(before);
    g_auto(GStrv) other = printed_lines(after);
    guint i = 0;
    while (one[i] && other[i] && lines_agree(function, one[i], other[i]))
        i++;
    if (!one[i] && !other[i])
        return NULL;
    return new_difference("output", i + 1,
                          g_strdup_printf("line %u of what it prints differs", i + 1),
                          quote_line(one[i]), quote_line(other[i]));
}

static const char *ending_word(RuntimeEnding ending) {
    switch (ending) {
    case RUNTIME_ABORTED:
        return "aborts";
    case RUNTIME_OVERRAN:
        return "overruns";
    case RUNTIME_TIMED_OUT:
        return "hangs";
    default:
        return "crashes";
    }
}

OutcomeDifference *outcome_difference(const Function *function, const Outcome *before,
                                      const Outcome *after) {
    OutcomeDifference *difference = NULL;
    if (after->ending != RUNTIME_RETURNED) {
        difference = new_difference("ending", 0, g_strdup("the call ends differently"),
                                    g_strdup("it returns"), describe_ending(after));
        difference->ending = ending_word(after->ending);
    }
    for (guint position = 0, i = 0; !difference && position < function->types->len; position++) {
        if (outcome_includes(function, position)) {
            difference = compare_values(function, position, before->values->pdata[i],
                                        after->values->pdata[i]);
            i++;
        }
    }
    return difference ? difference : compare_printed(function, before, after);
}
