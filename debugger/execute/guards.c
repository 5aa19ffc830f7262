#include "debugger/execute/guards.h"

#include "debugger/execute/bounds.h"

enum { INDEX_BITS = 64 };

static const char *integer(GuardedOp *guarded, int number) {
    return guarded_constant(guarded, guarded_text(guarded, "%d", number),
                            guarded_integers(guarded, guarded->bits));
}

/* An operand of the first one's type, with an index as an integer. */
static const char *operand(GuardedOp *guarded, unsigned position) {
    const char *name = guarded->operands[position];
    return g_str_equal(guarded->element, "index")
               ? GUARDED_EMIT(guarded, "arith.index_cast %s : %s to %s", name,
                              guarded_shaped(guarded, "index"),
                              guarded_integers(guarded, INDEX_BITS))
               : name;
}

static const char *binary(GuardedOp *guarded, const char *op, const char *left, const char *right,
                          unsigned bits) {
    return GUARDED_EMIT(guarded, "arith.%s %s, %s : %s", op, left, right,
                        guarded_integers(guarded, bits));
}

static const char *compare(GuardedOp *guarded, const char *predicate, const char *left,
                           const char *right) {
    return binary(guarded, guarded_text(guarded, "cmpi %s,", predicate), left, right,
                  guarded->bits);
}

static const char *cast(GuardedOp *guarded, const char *op, const char *value, unsigned from,
                        unsigned to) {
    return GUARDED_EMIT(guarded, "arith.%s %s : %s to %s", op, value,
                        guarded_integers(guarded, from), guarded_integers(guarded, to));
}

static void guard_poison(GuardedOp *guarded) {
    guarded->shape = NULL;
    guarded_require(guarded, guarded_define(guarded, "arith.constant false"), "poison");
}

static void guard_division(GuardedOp *guarded) {
    guarded_require(guarded, compare(guarded, "ne", operand(guarded, 1), integer(guarded, 0)),
                    "division by zero");
}

static void guard_signed_division(GuardedOp *guarded) {
    const char *least = binary(guarded, "shli", integer(guarded, 1),
                               integer(guarded, (int)guarded->bits - 1), guarded->bits);
    guarded_require(guarded,
                    binary(guarded, "ori", compare(guarded, "ne", operand(guarded, 0), least),
                           compare(guarded, "ne", operand(guarded, 1), integer(guarded, -1)), 1),
                    "a division that overflows");
}

static void guard_shift(GuardedOp *guarded) {
    guarded_require(
        guarded, compare(guarded, "ult", operand(guarded, 1), integer(guarded, (int)guarded->bits)),
        "a shift too far");
}

static void guard_exact(GuardedOp *guarded) {
    const char *result = binary(guarded, strchr(guarded->name, '.') + 1, operand(guarded, 0),
                                operand(guarded, 1), guarded->bits);
    const char *back = binary(guarded, strstr(guarded->name, "div") ? "muli" : "shli", result,
                              operand(guarded, 1), guarded->bits);
    guarded_require(guarded, compare(guarded, "eq", back, operand(guarded, 0)),
                    "an `exact` op that is not");
}

/* `wide` has `from` bits, and must survive a round trip through `to`. */
static void require_fit(GuardedOp *guarded, const char *extend, const char *wide, unsigned from,
                        unsigned to) {
    const char *back = cast(guarded, extend, cast(guarded, "trunci", wide, from, to), to, from);
    guarded_require(guarded, binary(guarded, "cmpi eq,", back, wide, from),
                    "an overflow that is ruled out");
}

static const char *widen(GuardedOp *guarded, const char *extend, unsigned position) {
    return cast(guarded, extend, operand(guarded, position), guarded->bits, 2 * guarded->bits);
}

static void require_no_overflow(GuardedOp *guarded, const char *extend) {
    unsigned wide = 2 * guarded->bits;
    const char *op = strchr(guarded->name, '.') + 1;
    require_fit(guarded, extend,
                binary(guarded, op, widen(guarded, extend, 0), widen(guarded, extend, 1), wide),
                wide, guarded->bits);
}

static unsigned result_bits(GuardedOp *guarded) {
    return (unsigned)g_ascii_strtoull(guarded_find(guarded, "i(\\d+)>?$", guarded->types), NULL,
                                      10);
}

static void guard_overflow(GuardedOp *guarded) {
    static const char *const flags[][2] = {{"nsw", "extsi"}, {"nuw", "extui"}};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (!strstr(guarded->attributes, flags[i][0]))
            continue;
        if (guarded->operands[1])
            require_no_overflow(guarded, flags[i][1]);
        else
            require_fit(guarded, flags[i][1], guarded->operands[0], guarded->bits,
                        result_bits(guarded));
    }
}

static void guard_float_to_integer(GuardedOp *guarded) {
    const char *wide = guarded_shaped(guarded, "f64");
    const char *value =
        guarded->bits < INDEX_BITS
            ? GUARDED_EMIT(guarded, "arith.extf %s : %s to %s", guarded->operands[0],
                           guarded_shaped(guarded, guarded->element), wide)
            : guarded->operands[0];
    bool is_signed = g_str_has_suffix(guarded->name, "si");
    double limit = 1;
    for (unsigned i = is_signed; i < MIN(result_bits(guarded), 2U * INDEX_BITS); i++)
        limit *= 2;
    const char *bounds[][2] = {
        {"olt", guarded_text(guarded, "%.0f.0", limit)},
        {"ogt", guarded_text(guarded, "%.0f.0", is_signed ? -limit - 1 : -1)}};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds) && guarded->bits <= INDEX_BITS; i++)
        guarded_require(guarded,
                        GUARDED_EMIT(guarded, "arith.cmpf %s, %s, %s : %s", bounds[i][0], value,
                                     guarded_constant(guarded, bounds[i][1], wide), wide),
                        "a float that the integer type cannot hold");
}

/* The sign and the payload of a NaN are not defined. */
static void guard_nan_bits(GuardedOp *guarded) {
    const char *last = guarded->operands[g_strv_length(guarded->operands) - 1];
    if (strchr(guarded->element, 'f'))
        guarded_require(guarded,
                        GUARDED_EMIT(guarded, "arith.cmpf ord, %s, %s : %s", last, last,
                                     guarded_shaped(guarded, guarded->element)),
                        "the bits of a NaN");
}

static bool set_element(GuardedOp *guarded, const char *element) {
    guarded->element = element;
    guarded->bits =
        g_str_equal(element, "index")
            ? INDEX_BITS
            : (unsigned)g_ascii_strtoull(element + strcspn(element, G_CSET_DIGITS), NULL, 10);
    return guarded->bits != 0;
}

/* Its types follow its body, but the counter has the same. No index gets near an overflow. */
static void guard_loop(GuardedOp *guarded) {
    guarded->shape = NULL;
    if (!set_element(guarded, guarded_find(guarded, "^\\s*\\^[^(]*\\([^:]*: (\\w+)",
                                           guarded->rest[0] ? guarded->rest[0] : "")))
        return;
    bool is_unsigned = strstr(guarded->attributes, "unsignedCmp") != NULL;
    guarded_require(
        guarded,
        compare(guarded, is_unsigned ? "ne" : "sgt", operand(guarded, 2), integer(guarded, 0)),
        "a loop's step that is not positive");
    if (g_str_equal(guarded->element, "index"))
        return;
    const char *extend = is_unsigned ? "extui" : "extsi";
    unsigned wide = 2 * guarded->bits;
    const char *first = widen(guarded, extend, 0);
    const char *step = widen(guarded, extend, 2);
    const char *bound = binary(guarded, "maxsi", first, widen(guarded, extend, 1), wide);
    const char *trips =
        binary(guarded, "ceildivui", binary(guarded, "subi", bound, first, wide), step, wide);
    require_fit(guarded, extend,
                binary(guarded, "addi", first, binary(guarded, "muli", trips, step, wide), wide),
                wide, guarded->bits);
}

static bool only_pads_reads(GuardedOp *guarded, const char *value) {
    for (char *const *line = guarded->rest; *line && !strstr(*line, "\"func.func\""); line++)
        for (const char *use = *line; (use = strstr(use, value)); use++)
            if (strchr(",)", use[strlen(value)]) && !strstr(*line, "\"vector.transfer_read\""))
                return false;
    return true;
}

/* Vectorization pads each read with poison, which is seldom reached. Garbage takes its place. */
static void guard_poison_value(GuardedOp *guarded) {
    const char *value = guarded_find(guarded, "^\\s*(%\\S+)", guarded->rest[-1]);
    const char *type = guarded_find(guarded, "-> (\\w+)$", guarded->types);
    if (!*type || !only_pads_reads(guarded, value)) {
        guard_poison(guarded);
        return;
    }
    const char *garbage = GUARDED_EMIT(guarded, "memref.alloc() : memref<%s>", type);
    g_string_append_printf(guarded->out, "%s = memref.load %s[] : memref<%s>\n", value, garbage,
                           type);
    guarded->is_replaced = true;
}

#define SIGNED_DIVISIONS "(ceil|floor)?divs|rems"

/* Every row that matches applies, in this order. */
static const struct {
    const char *op, *attribute;
    unsigned operands; /* the least */
    bool is_elementwise;
    void (*guard)(GuardedOp *guarded);
} GUARDS[] = {
    {"(arith|index)\\.(" SIGNED_DIVISIONS "|(ceil)?divu|remu)i?", "", 2, true, guard_division},
    {"(arith|index)\\.(" SIGNED_DIVISIONS ")i?", "", 2, true, guard_signed_division},
    {"(arith|index)\\.sh(l|rs|ru)i?", "", 2, true, guard_shift},
    {"arith\\.(div|shr)[su]i", "isExact", 2, true, guard_exact},
    {"arith\\.(add|sub|mul|shl|trunc)i", "overflow<n[su]w", 1, true, guard_overflow},
    {"arith\\.fpto[su]i", "", 1, true, guard_float_to_integer},
    {"math\\.copysign|(arith|vector)\\.bitcast", "", 1, true, guard_nan_bits},
    {"vector\\.(extract|insert)", "array<i64:[^>]*-", 1, false, bounds_guard_position},
    {"vector\\.shuffle", "-1", 0, false, guard_poison},
    {"ub\\.poison", "", 0, false, guard_poison_value},
    {"affine\\.linearize_index", "disjoint", 1, false, bounds_guard_linearize},
    {"affine\\.delinearize_index", "", 1, false, bounds_guard_delinearize},
    {"linalg\\.(un)?pack", "", 2, false, bounds_guard_tiles},
    {"(tensor|memref)\\.expand_shape", "", 1, false, bounds_guard_expansion},
    {"vector\\.(transfer_\\w+|\\w*load|\\w*store|gather|scatter)", "", 1, false,
     bounds_guard_access},
    {"(tensor|memref)\\.reshape", "", 2, false, bounds_guard_reshape},
    {"tensor\\.pad", "", 1, false, bounds_guard_padding},
    {"scf\\.for", "", 3, false, guard_loop},
};

static bool read_first_type(GuardedOp *guarded) {
    bool is_vector = g_str_has_prefix(guarded->types, "(vector<");
    guarded->shape =
        is_vector ? guarded_find(guarded, "^\\(vector<((?:\\d+x)*)", guarded->types) : NULL;
    return set_element(guarded,
                       guarded_find(guarded,
                                    is_vector ? "^\\(vector<(?:\\d+x)*(\\w+)>" : "^\\((\\w+)[,)]",
                                    guarded->types));
}

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

GString *guards_insert(const char *generic) {
    g_autoptr(GRegex) op_line = compile(
        "^\\s*(?:%[^\"]* = )?\"([\\w.]+)\"\\(([^)]*)\\)(.*?)(?: : (\\([^()]*\\) -> .*))?$()");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(GUARDS); i++) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", GUARDS[i].op);
        g_ptr_array_add(names, compile(whole));
    }
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1);
    g_auto(GStrv) lines = g_strsplit(generic, "\n", -1);
    GuardedOp guarded = {.out = g_string_new(""), .program = generic, .texts = texts};
    for (char **line = lines; *line; line++) {
        enum { NAME = 1, OPERANDS, ATTRIBUTES, TYPES };
        g_auto(GStrv) parts = g_regex_split(op_line, *line, 0);
        /* A vector.mask holds one op, and no guard. */
        bool is_op =
            g_strv_length(parts) > TYPES && (line == lines || !strstr(line[-1], "\"vector.mask\""));
        g_auto(GStrv) operands = is_op ? g_strsplit(parts[OPERANDS], ", ", -1) : NULL;
        for (size_t i = 0; is_op && i < G_N_ELEMENTS(GUARDS); i++) {
            if (!g_regex_match(names->pdata[i], parts[NAME], 0, NULL) ||
                g_strv_length(operands) < GUARDS[i].operands ||
                !g_regex_match_simple(GUARDS[i].attribute, parts[ATTRIBUTES], G_REGEX_RAW, 0))
                continue;
            guarded.name = parts[NAME];
            guarded.attributes = parts[ATTRIBUTES];
            guarded.types = parts[TYPES];
            guarded.operands = operands;
            guarded.rest = line + 1;
            if (!GUARDS[i].is_elementwise || read_first_type(&guarded))
                GUARDS[i].guard(&guarded);
        }
        if (!guarded.is_replaced)
            g_string_append_printf(guarded.out, "%s\n", *line);
        guarded.is_replaced = false;
        g_string_chunk_clear(texts);
    }
    g_string_replace(guarded.out, " = \"memref.alloca\"(", " = \"memref.alloc\"(", 0);
    return guarded.out;
}
