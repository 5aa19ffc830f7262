#include "debugger/execute/guards.h"

#include <stdbool.h>

enum { INDEX_BITS = 64 };

/* The op to be guarded. Every string lasts as long as `texts`. */
typedef struct {
    GString *out;
    GStringChunk *texts;
    unsigned serial;
    const char *name, *attributes, *types;
    char *const *rest; /* the lines after its own */
    bool is_replaced;
    GStrv operands;
    const char *shape;   /* of the first operand: "4x2x", "" for rank 0, NULL for a scalar */
    const char *element; /* of the first operand */
    unsigned bits;
} Site;

static G_GNUC_PRINTF(2, 3) const char *text(Site *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(site->texts, made);
}

static const char *define(Site *site, const char *op) {
    const char *name = text(site, "%%irstep.%u", site->serial++);
    g_string_append_printf(site->out, "%s = %s\n", name, op);
    return name;
}

#define EMIT(site, ...) define((site), text((site), __VA_ARGS__))

/* The first capture of `pattern`, or "". */
static const char *find(Site *site, const char *pattern, const char *subject) {
    g_auto(GStrv) parts = g_regex_split_simple(pattern, subject, G_REGEX_RAW, 0);
    return text(site, "%s", parts[0] && parts[1] ? parts[1] : "");
}

static GStrv read_array(Site *site, const char *name) {
    return g_strsplit(find(site, text(site, "%s = array<i64: ([^>]*)>", name), site->attributes),
                      ", ", -1);
}

static const char *shaped(Site *site, const char *element) {
    return site->shape ? text(site, "vector<%s%s>", site->shape, element) : element;
}

static const char *integers(Site *site, unsigned bits) {
    return shaped(site, text(site, "i%u", bits));
}

static const char *constant(Site *site, const char *number, const char *type) {
    return EMIT(site, site->shape ? "arith.constant dense<%s> : %s" : "arith.constant %s : %s",
                number, type);
}

static const char *integer(Site *site, int number) {
    return constant(site, text(site, "%d", number), integers(site, site->bits));
}

/* An operand of the first one's type, with an index as an integer. */
static const char *operand(Site *site, unsigned position) {
    const char *name = site->operands[position];
    return g_str_equal(site->element, "index")
               ? EMIT(site, "arith.index_cast %s : %s to %s", name, shaped(site, "index"),
                      integers(site, INDEX_BITS))
               : name;
}

static const char *binary(Site *site, const char *op, const char *left, const char *right,
                          unsigned bits) {
    return EMIT(site, "arith.%s %s, %s : %s", op, left, right, integers(site, bits));
}

static const char *compare(Site *site, const char *predicate, const char *left, const char *right) {
    return binary(site, text(site, "cmpi %s,", predicate), left, right, site->bits);
}

static const char *cast(Site *site, const char *op, const char *value, unsigned from, unsigned to) {
    return EMIT(site, "arith.%s %s : %s to %s", op, value, integers(site, from),
                integers(site, to));
}

static void require(Site *site, const char *condition, const char *cause) {
    if (site->shape) {
        guint64 count = 1;
        for (const char *size = site->shape; *size; size = strchr(size, 'x') + 1)
            count *= g_ascii_strtoull(size, NULL, 10);
        const char *flat = text(site, "vector<%" G_GUINT64_FORMAT "xi1>", count);
        condition =
            EMIT(site, "vector.shape_cast %s : %s to %s", condition, integers(site, 1), flat);
        condition = EMIT(site, "vector.reduction <and>, %s : %s into i1", condition, flat);
    }
    g_string_append_printf(site->out, "cf.assert %s, \"\\0A" GUARDS_CAUSE_MARK "%s\"\n", condition,
                           cause);
}

static void require_below(Site *site, const char *index, const char *bound, const char *cause) {
    require(site, EMIT(site, "arith.cmpi ult, %s, %s : index", index, bound), cause);
}

static void guard_poison(Site *site) {
    site->shape = NULL;
    require(site, define(site, "arith.constant false"), "poison");
}

static void guard_division(Site *site) {
    require(site, compare(site, "ne", operand(site, 1), integer(site, 0)), "division by zero");
}

static void guard_signed_division(Site *site) {
    const char *least =
        binary(site, "shli", integer(site, 1), integer(site, (int)site->bits - 1), site->bits);
    require(site,
            binary(site, "ori", compare(site, "ne", operand(site, 0), least),
                   compare(site, "ne", operand(site, 1), integer(site, -1)), 1),
            "a division that overflows");
}

static void guard_shift(Site *site) {
    require(site, compare(site, "ult", operand(site, 1), integer(site, (int)site->bits)),
            "a shift too far");
}

static void guard_exact(Site *site) {
    const char *result =
        binary(site, strchr(site->name, '.') + 1, operand(site, 0), operand(site, 1), site->bits);
    const char *back = binary(site, strstr(site->name, "div") ? "muli" : "shli", result,
                              operand(site, 1), site->bits);
    require(site, compare(site, "eq", back, operand(site, 0)), "an `exact` op that is not");
}

/* `wide` has `from` bits, and must survive a round trip through `to`. */
static void require_fit(Site *site, const char *extend, const char *wide, unsigned from,
                        unsigned to) {
    const char *back = cast(site, extend, cast(site, "trunci", wide, from, to), to, from);
    require(site, binary(site, "cmpi eq,", back, wide, from), "an overflow that is ruled out");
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
    return (unsigned)g_ascii_strtoull(find(site, "i(\\d+)>?$", site->types), NULL, 10);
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
    const char *wide = shaped(site, "f64");
    const char *value = site->bits < INDEX_BITS
                            ? EMIT(site, "arith.extf %s : %s to %s", site->operands[0],
                                   shaped(site, site->element), wide)
                            : site->operands[0];
    bool is_signed = g_str_has_suffix(site->name, "si");
    double limit = 1;
    for (unsigned i = is_signed; i < MIN(result_bits(site), 2U * INDEX_BITS); i++)
        limit *= 2;
    const char *bounds[][2] = {{"olt", text(site, "%.0f.0", limit)},
                               {"ogt", text(site, "%.0f.0", is_signed ? -limit - 1 : -1)}};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds) && site->bits <= INDEX_BITS; i++)
        require(site,
                EMIT(site, "arith.cmpf %s, %s, %s : %s", bounds[i][0], value,
                     constant(site, bounds[i][1], wide), wide),
                "a float that the integer type cannot hold");
}

/* The sign and the payload of a NaN are not defined. */
static void guard_nan_bits(Site *site) {
    const char *last = site->operands[g_strv_length(site->operands) - 1];
    if (strchr(site->element, 'f'))
        require(site,
                EMIT(site, "arith.cmpf ord, %s, %s : %s", last, last, shaped(site, site->element)),
                "the bits of a NaN");
}

static void guard_position(Site *site) {
    bool is_insert = g_str_has_suffix(site->name, "insert");
    g_auto(GStrv) positions = read_array(site, "static_position");
    g_auto(GStrv) sizes = g_strsplit(
        find(site, is_insert ? "-> vector<(.*)>" : "^\\(vector<(.*?)>", site->types), "x", -1);
    char **index = site->operands + 1 + is_insert;
    site->shape = NULL;
    for (guint i = 0; positions[i] && sizes[i]; i++) {
        if (g_str_equal(positions[i], "-1"))
            guard_poison(site);
        else if (*positions[i] == '-' && *index)
            require_below(site, *index++, constant(site, sizes[i], "index"),
                          "a position outside a vector");
    }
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
    if (!set_element(
            site, find(site, "^\\s*\\^[^(]*\\([^:]*: (\\w+)", site->rest[0] ? site->rest[0] : "")))
        return;
    bool is_unsigned = strstr(site->attributes, "unsignedCmp") != NULL;
    require(site, compare(site, is_unsigned ? "ne" : "sgt", operand(site, 2), integer(site, 0)),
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
    const char *value = find(site, "^\\s*(%\\S+)", site->rest[-1]);
    const char *type = find(site, "-> (\\w+)$", site->types);
    if (!*type || !only_pads_reads(site, value)) {
        guard_poison(site);
        return;
    }
    const char *garbage = EMIT(site, "memref.alloc() : memref<%s>", type);
    g_string_append_printf(site->out, "%s = memref.load %s[] : memref<%s>\n", value, garbage, type);
    site->is_replaced = true;
}

/* The elements of an op's basis, as values. `dynamic` are the operands for those that are. */
static GPtrArray *read_basis(Site *site, char *const *dynamic) {
    g_auto(GStrv) sizes = read_array(site, "static_basis");
    GPtrArray *basis = g_ptr_array_new();
    site->shape = NULL;
    for (char **size = sizes; *size && (**size != '-' || *dynamic); size++)
        g_ptr_array_add(basis, **size == '-' ? *dynamic++ : (char *)constant(site, *size, "index"));
    return basis;
}

static void guard_linearize(Site *site) {
    guint count =
        (guint)g_ascii_strtoull(find(site, "array<i32: (\\d+)", site->attributes), NULL, 10);
    count = MIN(count, g_strv_length(site->operands));
    g_autoptr(GPtrArray) basis = read_basis(site, site->operands + count);
    for (guint i = 1; i <= MIN(count, basis->len); i++)
        require_below(site, site->operands[count - i], basis->pdata[basis->len - i],
                      "an index outside its basis");
}

/* With an element for each result, the basis bounds the whole index. */
static void guard_delinearize(Site *site) {
    g_autoptr(GPtrArray) basis = read_basis(site, site->operands + 1);
    g_auto(GStrv) results = g_strsplit(find(site, "-> (.*)$", site->types), ", ", -1);
    const char *bound = constant(site, "1", "index");
    for (guint i = 0; i < basis->len; i++)
        bound = EMIT(site, "arith.muli %s, %s : index", bound, (char *)basis->pdata[i]);
    if (basis->len == g_strv_length(results))
        require_below(site, site->operands[0], bound, "an index outside its basis");
}

static const char *dimension(Site *site, unsigned position, const char *type, guint number) {
    return EMIT(site, "tensor.dim %s, %s : %s", site->operands[position],
                constant(site, text(site, "%u", number), "index"), type);
}

/* The packed tensor must have just enough tiles, and whole ones unless it is padded. */
static void guard_tiles(Site *site) {
    unsigned packed = g_str_equal(site->name, "linalg.pack");
    const char *types[] = {find(site, "^\\((tensor<\\S*>), ", site->types),
                           find(site, "^\\S* (tensor<\\S*>)[,)]", site->types)};
    if (!*types[0] || !*types[1] || !strchr(site->types, '?'))
        return;
    g_auto(GStrv) tiled = read_array(site, "inner_dims_pos");
    g_auto(GStrv) order = read_array(site, "outer_dims_perm");
    g_auto(GStrv) sizes = g_strsplit(find(site, "<((?:[\\d?]+x)*)", types[!packed]), "x", -1);
    guint rank = MAX(g_strv_length(sizes), 1) - 1;
    bool is_padded = !packed || strstr(site->attributes, "array<i32: 1, 1, 1");
    site->shape = NULL;
    for (guint outer = 0; outer < rank; outer++) {
        guint own =
            outer < g_strv_length(order) ? (guint)g_ascii_strtoull(order[outer], NULL, 10) : outer;
        const char *tile = constant(site, "1", "index");
        for (guint i = 0; tiled[i]; i++)
            if (g_ascii_strtoull(tiled[i], NULL, 10) == own)
                tile = dimension(site, packed, types[packed], rank + i);
        const char *room = EMIT(site, "arith.muli %s, %s : index",
                                dimension(site, packed, types[packed], outer), tile);
        const char *spare = EMIT(site, "arith.subi %s, %s : index", room,
                                 dimension(site, !packed, types[!packed], own));
        require_below(site, spare, is_padded ? tile : constant(site, "1", "index"),
                      "tiles that do not fit");
    }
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
    {"vector\\.(extract|insert)", "array<i64:[^>]*-", 1, false, guard_position},
    {"vector\\.shuffle", "-1", 0, false, guard_poison},
    {"ub\\.poison", "", 0, false, guard_poison_value},
    {"affine\\.linearize_index", "disjoint", 1, false, guard_linearize},
    {"affine\\.delinearize_index", "", 1, false, guard_delinearize},
    {"linalg\\.(un)?pack", "", 2, false, guard_tiles},
    {"scf\\.for", "", 3, false, guard_loop},
};

static bool read_first_type(Site *site) {
    bool is_vector = g_str_has_prefix(site->types, "(vector<");
    site->shape = is_vector ? find(site, "^\\(vector<((?:\\d+x)*)", site->types) : NULL;
    return set_element(
        site,
        find(site, is_vector ? "^\\(vector<(?:\\d+x)*(\\w+)>" : "^\\((\\w+)[,)]", site->types));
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
    Site site = {.out = g_string_new(""), .texts = texts};
    for (char **line = lines; *line; line++) {
        enum { NAME = 1, OPERANDS, ATTRIBUTES, TYPES };
        g_auto(GStrv) parts = g_regex_split(op_line, *line, 0);
        bool is_op = g_strv_length(parts) > TYPES;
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
