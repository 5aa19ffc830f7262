#include "debugger/execute/guards.h"

#include "debugger/execute/bounds.h"

enum { INDEX_BITS = 64 };

static const char *integer(Site *site, int number) {
    return site_constant(site, site_text(site, "%d", number), site_integers(site, site->bits));
}

/* An operand of the first one's type, with an index as an integer. */
static const char *operand(Site *site, unsigned position) {
    const char *name = site->operands[position];
    return g_str_equal(site->element, "index")
               ? SITE_EMIT(site, "arith.index_cast %s : %s to %s", name, site_shaped(site, "index"),
                           site_integers(site, INDEX_BITS))
               : name;
}

static const char *binary(Site *site, const char *op, const char *left, const char *right,
                          unsigned bits) {
    return SITE_EMIT(site, "arith.%s %s, %s : %s", op, left, right, site_integers(site, bits));
}

static const char *compare(Site *site, const char *predicate, const char *left, const char *right) {
    return binary(site, site_text(site, "cmpi %s,", predicate), left, right, site->bits);
}

static const char *cast(Site *site, const char *op, const char *value, unsigned from, unsigned to) {
    return SITE_EMIT(site, "arith.%s %s : %s to %s", op, value, site_integers(site, from),
                     site_integers(site, to));
}

static void guard_poison(Site *site) {
    site->shape = NULL;
    site_require(site, site_define(site, "arith.constant false"), "poison");
}

static void guard_division(Site *site) {
    site_require(site, compare(site, "ne", operand(site, 1), integer(site, 0)), "division by zero");
}

static void guard_signed_division(Site *site) {
    const char *least =
        binary(site, "shli", integer(site, 1), integer(site, (int)site->bits - 1), site->bits);
    site_require(site,
                 binary(site, "ori", compare(site, "ne", operand(site, 0), least),
                        compare(site, "ne", operand(site, 1), integer(site, -1)), 1),
                 "a division that overflows");
}

static void guard_shift(Site *site) {
    site_require(site, compare(site, "ult", operand(site, 1), integer(site, (int)site->bits)),
                 "a shift too far");
}

static void guard_exact(Site *site) {
    const char *result =
        binary(site, strchr(site->name, '.') + 1, operand(site, 0), operand(site, 1), site->bits);
    const char *back = binary(site, strstr(site->name, "div") ? "muli" : "shli", result,
                              operand(site, 1), site->bits);
    site_require(site, compare(site, "eq", back, operand(site, 0)), "an `exact` op that is not");
}

/* `wide` has `from` bits, and must survive a round trip through `to`. */
static void require_fit(Site *site, const char *extend, const char *wide, unsigned from,
                        unsigned to) {
    const char *back = cast(site, extend, cast(site, "trunci", wide, from, to), to, from);
    site_require(site, binary(site, "cmpi eq,", back, wide, from), "an overflow that is ruled out");
}

static const char *widen(Site *site, const char *extend, unsigned position) {
    return cast(site, extend, operand(site, position), site->bits, 2 * site->bits);
}

static void require_no_overflow(Site *site, const char *extend) {
    unsigned wide = 2 * site->bits;
    const char *op = strchr(site->name, '.') + 1;
    require_fit(site, extend,
                binary(site, op, widen(site, extend, 0), widen(site, extend, 1), wide), wide,
                site->bits);
}

static unsigned result_bits(Site *site) {
    return (unsigned)g_ascii_strtoull(site_find(site, "i(\\d+)>?$", site->types), NULL, 10);
}

static void guard_overflow(Site *site) {
    static const char *const flags[][2] = {{"nsw", "extsi"}, {"nuw", "extui"}};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (!strstr(site->attributes, flags[i][0]))
            continue;
        if (site->operands[1])
            require_no_overflow(site, flags[i][1]);
        else
            require_fit(site, flags[i][1], site->operands[0], site->bits, result_bits(site));
    }
}

static void guard_float_to_integer(Site *site) {
    const char *wide = site_shaped(site, "f64");
    const char *value = site->bits < INDEX_BITS
                            ? SITE_EMIT(site, "arith.extf %s : %s to %s", site->operands[0],
                                        site_shaped(site, site->element), wide)
                            : site->operands[0];
    bool is_signed = g_str_has_suffix(site->name, "si");
    double limit = 1;
    for (unsigned i = is_signed; i < MIN(result_bits(site), 2U * INDEX_BITS); i++)
        limit *= 2;
    const char *bounds[][2] = {{"olt", site_text(site, "%.0f.0", limit)},
                               {"ogt", site_text(site, "%.0f.0", is_signed ? -limit - 1 : -1)}};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds) && site->bits <= INDEX_BITS; i++)
        site_require(site,
                     SITE_EMIT(site, "arith.cmpf %s, %s, %s : %s", bounds[i][0], value,
                               site_constant(site, bounds[i][1], wide), wide),
                     "a float that the integer type cannot hold");
}

/* The sign and the payload of a NaN are not defined. */
static void guard_nan_bits(Site *site) {
    const char *last = site->operands[g_strv_length(site->operands) - 1];
    if (strchr(site->element, 'f'))
        site_require(site,
                     SITE_EMIT(site, "arith.cmpf ord, %s, %s : %s", last, last,
                               site_shaped(site, site->element)),
                     "the bits of a NaN");
}

static bool set_element(Site *site, const char *element) {
    site->element = element;
    site->bits =
        g_str_equal(element, "index")
            ? INDEX_BITS
            : (unsigned)g_ascii_strtoull(element + strcspn(element, G_CSET_DIGITS), NULL, 10);
    return site->bits != 0;
}

/* Its types follow its body, but the counter has the same. No index gets near an overflow. */
static void guard_loop(Site *site) {
    site->shape = NULL;
    if (!set_element(site, site_find(site, "^\\s*\\^[^(]*\\([^:]*: (\\w+)",
                                     site->rest[0] ? site->rest[0] : "")))
        return;
    bool is_unsigned = strstr(site->attributes, "unsignedCmp") != NULL;
    site_require(site,
                 compare(site, is_unsigned ? "ne" : "sgt", operand(site, 2), integer(site, 0)),
                 "a loop's step that is not positive");
    if (g_str_equal(site->element, "index"))
        return;
    const char *extend = is_unsigned ? "extui" : "extsi";
    unsigned wide = 2 * site->bits;
    const char *first = widen(site, extend, 0);
    const char *step = widen(site, extend, 2);
    const char *bound = binary(site, "maxsi", first, widen(site, extend, 1), wide);
    const char *trips =
        binary(site, "ceildivui", binary(site, "subi", bound, first, wide), step, wide);
    require_fit(site, extend,
                binary(site, "addi", first, binary(site, "muli", trips, step, wide), wide), wide,
                site->bits);
}

static bool only_pads_reads(Site *site, const char *value) {
    for (char *const *line = site->rest; *line && !strstr(*line, "\"func.func\""); line++)
        for (const char *use = *line; (use = strstr(use, value)); use++)
            if (strchr(",)", use[strlen(value)]) && !strstr(*line, "\"vector.transfer_read\""))
                return false;
    return true;
}

/* Vectorization pads each read with poison, which is seldom reached. Garbage takes its place. */
static void guard_poison_value(Site *site) {
    const char *value = site_find(site, "^\\s*(%\\S+)", site->rest[-1]);
    const char *type = site_find(site, "-> (\\w+)$", site->types);
    if (!*type || !only_pads_reads(site, value)) {
        guard_poison(site);
        return;
    }
    const char *garbage = SITE_EMIT(site, "memref.alloc() : memref<%s>", type);
    g_string_append_printf(site->out, "%s = memref.load %s[] : memref<%s>\n", value, garbage, type);
    site->is_replaced = true;
}

#define SIGNED_DIVISIONS "(ceil|floor)?divs|rems"

/* Every row that matches applies, in this order. */
static const struct {
    const char *op, *attribute;
    unsigned operands; /* the least */
    bool is_elementwise;
    void (*guard)(Site *site);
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

static bool read_first_type(Site *site) {
    bool is_vector = g_str_has_prefix(site->types, "(vector<");
    site->shape = is_vector ? site_find(site, "^\\(vector<((?:\\d+x)*)", site->types) : NULL;
    return set_element(
        site, site_find(site, is_vector ? "^\\(vector<(?:\\d+x)*(\\w+)>" : "^\\((\\w+)[,)]",
                        site->types));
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
    Site site = {.out = g_string_new(""), .program = generic, .texts = texts};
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
            site.name = parts[NAME];
            site.attributes = parts[ATTRIBUTES];
            site.types = parts[TYPES];
            site.operands = operands;
            site.rest = line + 1;
            if (!GUARDS[i].is_elementwise || read_first_type(&site))
                GUARDS[i].guard(&site);
        }
        if (!site.is_replaced)
            g_string_append_printf(site.out, "%s\n", *line);
        site.is_replaced = false;
        g_string_chunk_clear(texts);
    }
    g_string_replace(site.out, " = \"memref.alloca\"(", " = \"memref.alloc\"(", 0);
    return site.out;
}
