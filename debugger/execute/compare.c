#include "debugger/execute/compare.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_QUOTED_BYTES = 300,
    NOWHERE = -1,
    MAX_CALL_PAIRS = 1 << 20, /* that are held against each other, where they have no order */
    /* In units of the last place. An approximation of a narrow type is made in f32. */
    REORDER_ERROR = 4,
    APPROXIMATION_ERROR = 32,
    NARROW_APPROXIMATION_ERROR = 2,
    NARROW_BITS = 16,
    /* With no arguments to vary, how much a cancellation is taken to magnify an error. */
    BLIND_MAGNIFICATION = 16,
};

/* How far a number may be from the standard's. */
typedef struct {
    bool any_zero, is_free;
    double relative; /* times its own size */
    double absolute;
    double spread;        /* times how far it moves among the nearby outcomes */
    bool is_blind;        /* no float argument can be varied */
    bool overflows_early; /* a partial sum may be out of range */
} Leeway;

/* The terms of the longest sum that are not zero, roughly. */
static double term_count(const Standard *standard) {
    double longest = (double)standard->function->longest_sum;
    double density = 0;
    for (guint i = 0; i < standard->arguments->len; i++) {
        const Value *value = standard->arguments->pdata[i];
        unsigned count = value_stored_count(value);
        unsigned nonzero = 0;
        for (unsigned at = 0; at < count; at++)
            nonzero += value_bits(value, at) != 0;
        density = MAX(density, value->type->rank && count ? (double)nonzero / count : 0);
        for (unsigned k = 0; k < value->type->rank; k++)
            longest = MAX(longest, (double)value->slot.dimensions[k]);
    }
    return longest * (density > 0 ? density : 1);
}

static double largest_size(const Value *value) {
    double largest = 1;
    for (unsigned i = 0; i < value_stored_count(value); i++)
        largest =
            isfinite(value_float(value, i)) ? MAX(largest, fabs(value_float(value, i))) : largest;
    return largest;
}

/* Whether a sum or a product of the arguments could leave the range of a type as narrow as f16. */
static bool may_overflow(const Standard *standard, double terms) {
    const FloatFormat *format = standard->function->narrowest;
    double largest = 1;
    for (guint i = 0; i < standard->arguments->len; i++) {
        const Value *value = standard->arguments->pdata[i];
        largest = value->type->format ? MAX(largest, largest_size(value)) : largest;
    }
    terms = MAX(terms, 2);
    return format->exponent_bits < CHAR_BIT && terms * pow(largest, terms) > ldexp(1, format->bias);
}

static Leeway leeway_of(const Standard *standard) {
    const Function *function = standard->function;
    Leeway leeway = {.any_zero = function->traits & OP_ANY_ZERO,
                     .is_free = function->narrowest && (function->traits & OP_ROUNDS_FREELY),
                     .is_blind = true};
    if (!leeway.is_free)
        return leeway;
    double epsilon = float_epsilon(function->narrowest);
    double terms = function->traits & OP_REORDERS ? term_count(standard) : 0;
    double approximation = 0;
    if (function->traits & OP_APPROXIMATES)
        approximation = function->narrowest->bits > NARROW_BITS ? APPROXIMATION_ERROR
                                                                : NARROW_APPROXIMATION_ERROR;
    leeway.relative = epsilon * (REORDER_ERROR + (terms / 2) + approximation);
    leeway.absolute = float_from_bits(function->narrowest, 1) / epsilon * REORDER_ERROR;
    if (function->traits & OP_CANCELS)
        leeway.absolute += epsilon * approximation / 2;
    leeway.spread = REORDER_ERROR + (sqrt(terms) / 2) + approximation;
    for (guint i = 0; i < standard->arguments->len; i++)
        leeway.is_blind &= !((const Value *)standard->arguments->pdata[i])->type->format;
    leeway.overflows_early = may_overflow(standard, terms);
    return leeway;
}

/* `size` is that of the numbers among which rounding errors arose. */
static bool floats_agree(const Leeway *leeway, double before, double after, double size,
                         double moved) {
    if (isnan(before) && isnan(after))
        return true;
    if (before == after)
        return leeway->any_zero || !signbit(before) == !signbit(after);
    if (!leeway->is_free)
        return false;
    if (!isfinite(before) || !isfinite(after))
        return leeway->overflows_early || isinf(moved);
    return fabs(before - after) <=
           (leeway->relative * size) + leeway->absolute + (leeway->spread * moved);
}

/* Where an outcome has a value. */
typedef struct {
    enum { IN_VALUES, IN_GLOBALS, IN_CALL } list;
    guint call, position;
} Place;

static const OutcomeCall *call_at(const Outcome *outcome, guint position) {
    return position < outcome->calls->len ? &g_array_index(outcome->calls, OutcomeCall, position)
                                          : NULL;
}

static const Value *value_at(const Outcome *outcome, Place place) {
    const GPtrArray *list = place.list == IN_VALUES ? outcome->values : outcome->globals;
    if (place.list == IN_CALL)
        list = call_at(outcome, place.call) ? call_at(outcome, place.call)->arguments : NULL;
    return list && place.position < list->len ? list->pdata[place.position] : NULL;
}

static bool same_shape(const Value *one, const Value *other) {
    return one->type->rank == other->type->rank && one->elements->len == other->elements->len &&
           memcmp(one->slot.dimensions, other->slot.dimensions,
                  one->type->rank * sizeof(int64_t)) == 0;
}

/* How far a number moves among the nearby outcomes. An integer that moves may be anything. */
static double movement(const Standard *standard, Place place, unsigned position) {
    const Value *own = value_at(standard->outcome, place);
    double most = 0;
    for (guint i = 0; standard->nearby && i < standard->nearby->len; i++) {
        const Value *other = value_at(standard->nearby->pdata[i], place);
        if (!other || !same_shape(own, other) ||
            value_bits(own, position) == value_bits(other, position))
            continue;
        double distance = own->type->format
                              ? fabs(value_float(own, position) - value_float(other, position))
                              : INFINITY;
        most = isnan(distance) ? INFINITY : MAX(most, distance);
    }
    return most;
}

static bool is_garbage(const Value *value, unsigned position, guint8 garbage) {
    unsigned bytes = value_part_bytes(value->type);
    for (unsigned i = 0; i < bytes; i++)
        if (value->elements->data[((size_t)position * bytes) + i] != garbage)
            return false;
    return true;
}

static bool is_unset(const Standard *standard, const Value *before, const Value *after,
                     unsigned position) {
    return standard->outcome->leaves_garbage && before->type->shape &&
           is_garbage(before, position, RUNTIME_GARBAGE) &&
           (!standard->is_for_repeat || is_garbage(after, position, RUNTIME_OTHER_GARBAGE));
}

/* Whether a byte that differs is part of a float that does not. */
static bool agree_as_floats(const Standard *standard, const Leeway *leeway, Value before,
                            Value after, unsigned position) {
    const FloatFormat *format = standard->function->narrowest;
    if (!(standard->function->traits & OP_VIEWS_FLOATS) || before.type->shape != VALUE_MEMREF ||
        before.type->bits != CHAR_BIT)
        return false;
    const ValueType type = {.bits = format->bits, .format = format};
    before.type = after.type = &type;
    position /= value_part_bytes(&type);
    if (position >= value_stored_count(&before))
        return false;
    double one = value_float(&before, position);
    return floats_agree(leeway, one, value_float(&after, position), BLIND_MAGNIFICATION * fabs(one),
                        0);
}

/* The position of an element. */
static int64_t first_difference(const Standard *standard, const Leeway *leeway, Place place,
                                const Value *after) {
    const Value *before = value_at(standard->outcome, place);
    const ValueType *type = before->type;
    if (!before->elements->len ||
        memcmp(before->elements->data, after->elements->data, before->elements->len) == 0)
        return NOWHERE;
    double least_size = type->format && leeway->is_free && leeway->is_blind
                            ? BLIND_MAGNIFICATION * largest_size(before)
                            : 0;
    for (unsigned i = 0; i < value_stored_count(before); i++) {
        if (value_bits(before, i) == value_bits(after, i) || is_unset(standard, before, after, i))
            continue;
        double moved = leeway->is_free ? movement(standard, place, i) : 0;
        if (!type->format &&
            (isinf(moved) || agree_as_floats(standard, leeway, *before, *after, i)))
            continue;
        if (!type->format)
            return i >> type->is_complex;
        double one = value_float(before, i);
        double size = fmax(fabs(one), fabs(value_float(before, i ^ type->is_complex)));
        /* The last rounding, to a narrower type, may go the other way. */
        Leeway own = *leeway;
        own.relative += float_epsilon(type->format);
        if (!floats_agree(&own, one, value_float(after, i), fmax(size, least_size), moved))
            return i >> type->is_complex;
    }
    return NOWHERE;
}

/* It takes the last three. */
static Difference *new_difference(const char *part, unsigned position, char *summary, char *before,
                                  char *after) {
    Difference *difference = g_new(Difference, 1);
    *difference = (Difference){part, position, "returns", summary, before, after};
    return difference;
}

void difference_free(Difference *difference) {
    if (!difference)
        return;
    g_free(difference->summary);
    g_free(difference->before);
    g_free(difference->after);
    g_free(difference);
}

static char *describe(const Value *value) {
    return value_count(value) && !value->elements->len ? g_strdup("(freed)") : value_text(value);
}

/* Its summary says only where, and lacks the start of the sentence. */
static Difference *compare_at(const Standard *standard, const Leeway *leeway, Place place,
                              const Value *after) {
    const Value *before = value_at(standard->outcome, place);
    if (!before || !after)
        return NULL;
    bool is_alike = same_shape(before, after);
    int64_t at = is_alike ? first_difference(standard, leeway, place, after) : NOWHERE;
    if (is_alike && at == NOWHERE)
        return NULL;
    GString *text = g_string_new(" differs");
    if (is_alike && before->type->rank) {
        value_print_position(before, (unsigned)at, g_string_append(text, ", first at "));
        value_print_element(before, (unsigned)at, g_string_append(text, ": "));
        value_print_element(after, (unsigned)at, g_string_append(text, " became "));
    }
    return new_difference("", 0, g_string_free(text, FALSE), describe(before), describe(after));
}

/* It takes `subject`. */
static Difference *name(Difference *difference, const char *part, unsigned position,
                        char *subject) {
    g_autofree char *rest = difference->summary;
    difference->summary = g_strconcat(subject, rest, NULL);
    difference->part = part;
    difference->position = position;
    g_free(subject);
    return difference;
}

/* Its caller may write to a new buffer, or free it. */
static bool is_newly_shared(const Standard *standard, const Outcome *after, guint position) {
    const Function *function = standard->function;
    return function_type(function, position)->shape == VALUE_MEMREF && position < VALUE_WORD_BITS &&
           !(function->traits & OP_MAY_SHARE) &&
           ((after->shared_results & ~standard->outcome->shared_results) >> position & 1);
}

static Difference *compare_values(const Standard *standard, const Leeway *leeway,
                                  const Outcome *after) {
    const Function *function = standard->function;
    const Leeway exact = {.any_zero = leeway->any_zero};
    Difference *found = NULL;
    for (guint at = 0, i = 0; at < function->types->len; at++) {
        if (!outcome_includes(function, at))
            continue;
        Place place = {IN_VALUES, 0, i++};
        found = compare_at(standard, g_array_index(function->is_exact, bool, at) ? &exact : leeway,
                           place, value_at(after, place));
        if (!found && is_newly_shared(standard, after, at))
            found = new_difference("", 0, g_strdup(" differs"), g_strdup("a new buffer"),
                                   g_strdup("a buffer that something else has too"));
        if (!found)
            continue;
        if (at < function->argument_count)
            return name(found, "argument", at,
                        g_strdup_printf("what it leaves in argument %u", at));
        at -= function->argument_count;
        return name(found, "result", at, g_strdup_printf("result %u", at));
    }
    for (Place place = {.list = IN_GLOBALS}; place.position < function->globals->len;
         place.position++)
        if ((found = compare_at(standard, leeway, place, value_at(after, place))))
            return name(found, "global", place.position,
                        g_strdup_printf("what it leaves in @%s",
                                        function_global(function, place.position)->name));
    return NULL;
}

static char *describe_call(const OutcomeCall *call) {
    return call ? g_strdup_printf("a call of %s", call->callee->title) : g_strdup("(nothing)");
}

static bool is_compared(const Standard *standard, const OutcomeCall *call, guint argument) {
    return !standard->outcome->passes_garbage ||
           !value_is_buffer(((const Value *)call->arguments->pdata[argument])->type);
}

/* The standard's call at `position` with `other`. Either may be missing. */
static Difference *compare_call(const Standard *standard, const Leeway *leeway, guint position,
                                const OutcomeCall *other) {
    const OutcomeCall *one = call_at(standard->outcome, position);
    if (!one || !other || !g_str_equal(one->callee->name, other->callee->name))
        return new_difference(
            COMPARE_CALL, position + 1,
            g_strdup_printf("call %u of a function with no body differs", position + 1),
            describe_call(one), describe_call(other));
    for (guint k = 0; k < MIN(one->arguments->len, other->arguments->len); k++) {
        Difference *found = is_compared(standard, one, k)
                                ? compare_at(standard, leeway, (Place){IN_CALL, position, k},
                                             other->arguments->pdata[k])
                                : NULL;
        if (found && k >= one->callee->argument_count)
            return name(
                found, COMPARE_CALL, position + 1,
                g_strdup_printf(
                    "what %s holds at its call of %s",
                    function_global(standard->function, k - one->callee->argument_count)->title,
                    one->callee->title));
        if (found)
            return name(found, COMPARE_CALL, position + 1,
                        g_strdup_printf("argument %u of its call of %s", k, one->callee->title));
    }
    return NULL;
}

/* With those of its arguments that are compared. */
static char *call_text(const Standard *standard, const OutcomeCall *call) {
    g_autofree char *start = describe_call(call);
    GString *text = g_string_new(start);
    for (guint i = 0; i < call->arguments->len; i++)
        if (is_compared(standard, call, i))
            value_print(call->arguments->pdata[i], g_string_append(text, i ? ", " : " with "));
    return g_string_free(text, FALSE);
}

static GBytes *call_bytes(const Standard *standard, const OutcomeCall *call) {
    GString *bytes = g_string_append_c(g_string_new(call->callee->name), '\0');
    for (guint i = 0; i < call->arguments->len; i++) {
        const Value *value = call->arguments->pdata[i];
        if (!is_compared(standard, call, i))
            continue;
        g_string_append_len(bytes, (const char *)value->slot.dimensions,
                            (gssize)(value->type->rank * sizeof(int64_t)));
        g_string_append_len(bytes, (const char *)value->elements->data, value->elements->len);
    }
    return g_string_free_to_bytes(bytes);
}

/* A call of `one` that `other` never makes, or NULL. One of them is the standard's. */
static const OutcomeCall *lone_call(const Standard *standard, const Leeway *leeway,
                                    const Outcome *one, const Outcome *other) {
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, ir_bytes_unref, NULL);
    for (guint k = 0; k < other->calls->len; k++)
        g_hash_table_add(known, call_bytes(standard, call_at(other, k)));
    for (guint i = 0, pairs = 0; i < one->calls->len && pairs < MAX_CALL_PAIRS; i++) {
        bool is_lone = g_hash_table_add(known, call_bytes(standard, call_at(one, i)));
        for (guint k = 0; is_lone && k < other->calls->len; k++, pairs++) {
            g_autoptr(Difference) difference =
                one == standard->outcome ? compare_call(standard, leeway, i, call_at(other, k))
                                         : compare_call(standard, leeway, k, call_at(one, i));
            is_lone = difference != NULL;
        }
        if (is_lone)
            return call_at(one, i);
    }
    return NULL;
}

static Difference *compare_sets_of_calls(const Standard *standard, const Leeway *leeway,
                                         const Outcome *after) {
    const Outcome *before = standard->outcome;
    const OutcomeCall *lost =
        after->lacks_calls ? NULL : lone_call(standard, leeway, before, after);
    const OutcomeCall *added =
        lost || before->lacks_calls ? NULL : lone_call(standard, leeway, after, before);
    if (!lost && !added)
        return NULL;
    return new_difference(
        COMPARE_CALL, (unsigned)(lost ? lost - call_at(before, 0) : added - call_at(after, 0)) + 1,
        g_strdup("its calls of functions with no body differ, in whatever order"),
        lost ? call_text(standard, lost) : describe_call(NULL),
        added ? call_text(standard, added) : describe_call(NULL));
}

static Difference *compare_calls(const Standard *standard, const Leeway *leeway,
                                 const Outcome *after) {
    if (standard->function->calls_in_any_order)
        return compare_sets_of_calls(standard, leeway, after);
    Difference *found = NULL;
    for (guint i = 0; !found && i < MAX(standard->outcome->calls->len, after->calls->len); i++)
        found = compare_call(standard, leeway, i, call_at(after, i));
    return found;
}

static bool read_float(const char *word, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(word, &end);
    return *word && !*end;
}

/* printMemref has six digits, of which the last may be rounded the other way. */
static bool words_agree(const Leeway *leeway, const char *before, const char *after) {
    const double last_digit = 1e-5;
    double one;
    double other;
    return g_str_equal(before, after) ||
           (read_float(before, &one) && read_float(after, &other) &&
            (strpbrk(before, ".en") || strpbrk(after, ".en") || one == 0) &&
            floats_agree(leeway, one, other, BLIND_MAGNIFICATION * fmax(fabs(one), 1),
                         fabs(one) * last_digit / REORDER_ERROR));
}

/* printMemref also shows where and how a buffer lies, which a compile may change. */
static GStrv words_of(const char *line) {
    const char *rank = strstr(line, "base@ = ") ? strstr(line, "rank = ") : NULL;
    const char *sizes = rank ? strstr(rank, "sizes = ") : NULL;
    g_autofree char *kept = sizes ? g_strndup(sizes, strcspn(sizes, "]")) : NULL;
    return g_strsplit_set(kept ? kept : line, " \t,()[]", -1);
}

static bool lines_agree(const Leeway *leeway, const char *before, const char *after) {
    if (g_str_equal(before, after))
        return true;
    g_auto(GStrv) one = words_of(before);
    g_auto(GStrv) other = words_of(after);
    guint i = 0;
    while (one[i] && other[i] && words_agree(leeway, one[i], other[i]))
        i++;
    return !one[i] && !other[i];
}

static char *quote_line(const char *line) {
    return line && *line ? g_strndup(line, MAX_QUOTED_BYTES) : g_strdup("(nothing)");
}

static Difference *compare_printed(const Standard *standard, const Leeway *leeway,
                                   const Outcome *after) {
    if (g_str_equal(standard->outcome->printed, after->printed))
        return NULL;
    g_auto(GStrv) one = g_strsplit(standard->outcome->printed, "\n", -1);
    g_auto(GStrv) other = g_strsplit(after->printed, "\n", -1);
    guint i = 0;
    while (one[i] && other[i] && lines_agree(leeway, one[i], other[i]))
        i++;
    if (!one[i] && !other[i])
        return NULL;
    return new_difference("output", i + 1,
                          g_strdup_printf("line %u of what it prints differs", i + 1),
                          quote_line(one[i]), quote_line(other[i]));
}

static Difference *first_of_all(const Standard *standard, const Outcome *after) {
    bool returns = standard->outcome->ending == RUNTIME_RETURNED;
    if (returns != (after->ending == RUNTIME_RETURNED)) {
        Difference *difference = new_difference("ending", 0, g_strdup("the call ends differently"),
                                                outcome_describe_ending(standard->outcome),
                                                outcome_describe_ending(after));
        difference->ending = outcome_ending_word(after);
        return difference;
    }
    if (!returns)
        return NULL;
    Leeway leeway = leeway_of(standard);
    Difference *found = compare_calls(standard, &leeway, after);
    found = found ? found : compare_values(standard, &leeway, after);
    found = found ? found : compare_printed(standard, &leeway, after);
    if (found || standard->function->has_tensors || standard->outcome->leaked_buffers != 0 ||
        after->leaked_buffers <= 0)
        return found;
    return new_difference(COMPARE_LEAK, 0, g_strdup("the buffers that it frees differ"),
                          g_strdup("it frees all that it allocates"),
                          g_strdup_printf("it leaks %" PRId64, after->leaked_buffers));
}

static void add_sentence(Difference *difference, const char *sentence) {
    g_autofree char *summary = difference->summary;
    difference->summary = g_strconcat(summary, ". ", sentence, NULL);
}

Difference *compare_outcomes(const Standard *standard, const Outcome *after) {
    Difference *difference = first_of_all(standard, after);
    if (difference && after->made_poison)
        add_sentence(difference, "An op now makes poison, for which irstep chose a wrong value");
    if (difference && after->was_reordered)
        add_sentence(difference, "A parallel loop was run out of order");
    return difference;
}
