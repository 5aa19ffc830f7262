#include "debugger/execute/bounds.h"

enum { MAX_RESHAPED_RANK = 64 };

void bounds_guard_position(GuardedOp *guarded) {
    bool is_insert = g_str_has_suffix(guarded->name, "insert");
    g_auto(GStrv) positions = guarded_read_array(guarded, "static_position");
    g_auto(GStrv) sizes = g_strsplit(
        guarded_find(guarded, is_insert ? "-> vector<(.*)>" : "^\\(vector<(.*?)>", guarded->types),
        "x", -1);
    char **index = guarded->operands + 1 + is_insert;
    guarded->shape = NULL;
    for (guint i = 0; positions[i] && sizes[i]; i++) {
        if (g_str_equal(positions[i], "-1"))
            guarded_require(guarded, guarded_define(guarded, "arith.constant false"), "poison");
        else if (*positions[i] == '-' && *index)
            guarded_require_below(guarded, *index++, guarded_constant(guarded, sizes[i], "index"),
                                  "a position outside a vector");
    }
}

/* The sizes in a property, as values. `dynamic` are the operands for those that are. */
static GPtrArray *read_sizes(GuardedOp *guarded, const char *name, char *const *dynamic) {
    g_auto(GStrv) sizes = guarded_read_array(guarded, name);
    GPtrArray *basis = g_ptr_array_new();
    guarded->shape = NULL;
    for (char **size = sizes; *size && (**size != '-' || *dynamic); size++)
        g_ptr_array_add(basis, **size == '-' ? *dynamic++
                                             : (char *)guarded_constant(guarded, *size, "index"));
    return basis;
}

void bounds_guard_linearize(GuardedOp *guarded) {
    guint count = (guint)g_ascii_strtoull(
        guarded_find(guarded, "array<i32: (\\d+)", guarded->attributes), NULL, 10);
    count = MIN(count, g_strv_length(guarded->operands));
    g_autoptr(GPtrArray) basis = read_sizes(guarded, "static_basis", guarded->operands + count);
    for (guint i = 1; i <= MIN(count, basis->len); i++)
        guarded_require_below(guarded, guarded->operands[count - i], basis->pdata[basis->len - i],
                              "an index outside its basis");
}

/* With an element for each result, the basis bounds the whole index. */
void bounds_guard_delinearize(GuardedOp *guarded) {
    g_autoptr(GPtrArray) basis = read_sizes(guarded, "static_basis", guarded->operands + 1);
    g_auto(GStrv) results = g_strsplit(guarded_find(guarded, "-> (.*)$", guarded->types), ", ", -1);
    const char *bound = guarded_constant(guarded, "1", "index");
    for (guint i = 0; i < basis->len; i++)
        bound = GUARDED_EMIT(guarded, "arith.muli %s, %s : index", bound, (char *)basis->pdata[i]);
    if (basis->len == g_strv_length(results))
        guarded_require_below(guarded, guarded->operands[0], bound, "an index outside its basis");
}

static GStrv sizes_of(GuardedOp *guarded, const char *type) {
    return g_strsplit(guarded_find(guarded, "^\\w+<([\\d?]+(?:x[\\d?]+)*)x", type), "x", -1);
}

static const char *dimension(GuardedOp *guarded, unsigned position, const char *type,
                             guint number) {
    return GUARDED_EMIT(
        guarded, "%.*s.dim %s, %s : %s", (int)strcspn(type, "<"), type, guarded->operands[position],
        guarded_constant(guarded, guarded_text(guarded, "%u", number), "index"), type);
}

/* The packed tensor must have just enough tiles, and whole ones unless it is padded. */
void bounds_guard_tiles(GuardedOp *guarded) {
    unsigned packed = g_str_equal(guarded->name, "linalg.pack");
    const char *types[] = {guarded_find(guarded, "^\\((tensor<\\S*>), ", guarded->types),
                           guarded_find(guarded, "^\\S* (tensor<\\S*>)[,)]", guarded->types)};
    if (!*types[0] || !*types[1] || !strchr(guarded->types, '?'))
        return;
    g_auto(GStrv) tiled = guarded_read_array(guarded, "inner_dims_pos");
    g_auto(GStrv) order = guarded_read_array(guarded, "outer_dims_perm");
    g_auto(GStrv) sizes = sizes_of(guarded, types[!packed]);
    guint rank = g_strv_length(sizes);
    bool is_padded = !packed || strstr(guarded->attributes, "array<i32: 1, 1, 1");
    guarded->shape = NULL;
    for (guint outer = 0; outer < rank; outer++) {
        guint own =
            outer < g_strv_length(order) ? (guint)g_ascii_strtoull(order[outer], NULL, 10) : outer;
        const char *tile = guarded_constant(guarded, "1", "index");
        for (guint i = 0; tiled[i]; i++)
            if (g_ascii_strtoull(tiled[i], NULL, 10) == own)
                tile = dimension(guarded, packed, types[packed], rank + i);
        const char *room = GUARDED_EMIT(guarded, "arith.muli %s, %s : index",
                                        dimension(guarded, packed, types[packed], outer), tile);
        const char *spare = GUARDED_EMIT(guarded, "arith.subi %s, %s : index", room,
                                         dimension(guarded, !packed, types[!packed], own));
        guarded_require_below(guarded, spare,
                              is_padded ? tile : guarded_constant(guarded, "1", "index"),
                              "tiles that do not fit");
    }
}

/* The first tensor or memref among the operands' types. */
static const char *buffer_type(GuardedOp *guarded) {
    return guarded_find(guarded, "((?:tensor|memref)<(?:[^<>]|<[^<>]*>)*>)", guarded->types);
}

static void require_equal(GuardedOp *guarded, const char *one, const char *other,
                          const char *cause) {
    guarded_require(guarded, GUARDED_EMIT(guarded, "arith.cmpi eq, %s, %s : index", one, other),
                    cause);
}

void bounds_guard_expansion(GuardedOp *guarded) {
    g_autoptr(GPtrArray) sizes = read_sizes(guarded, "static_output_shape", guarded->operands + 1);
    g_auto(GStrv) groups =
        g_strsplit(guarded_find(guarded, "reassociation = \\[\\[(.*?)\\]\\]", guarded->attributes),
                   "], [", -1);
    const char *type = buffer_type(guarded);
    for (guint i = 0, next = 0; *type && groups[i] && strchr(guarded->types, '?'); i++) {
        g_auto(GStrv) members = g_strsplit(groups[i], ", ", -1);
        const char *product = guarded_constant(guarded, "1", "index");
        for (guint k = 0; members[k] && next < sizes->len; k++)
            product = GUARDED_EMIT(guarded, "arith.muli %s, %s : index", product,
                                   (char *)sizes->pdata[next++]);
        require_equal(guarded, product, dimension(guarded, 0, type, i),
                      "sizes that do not multiply to the source's");
    }
}

void bounds_guard_reshape(GuardedOp *guarded) {
    const char *type = buffer_type(guarded);
    const char *list = guarded_find(guarded, ", (\\w+<\\d+x\\w+>)\\) ->", guarded->types);
    const char *element = guarded_find(guarded, "\\dx(\\w+)>", list);
    if (!*list || strchr(type, '*'))
        return;
    g_auto(GStrv) sizes = sizes_of(guarded, type);
    guarded->shape = NULL;
    const char *before = guarded_constant(guarded, "1", "index");
    const char *after = before;
    for (guint i = 0; sizes[i]; i++)
        before = GUARDED_EMIT(guarded, "arith.muli %s, %s : index", before,
                              dimension(guarded, 0, type, i));
    guint64 rank = g_ascii_strtoull(strchr(list, '<') + 1, NULL, 10);
    for (guint i = 0; i < MIN(rank, MAX_RESHAPED_RANK); i++) {
        const char *size =
            GUARDED_EMIT(guarded, "%s %s[%s] : %s", *list == 't' ? "tensor.extract" : "memref.load",
                         guarded->operands[1],
                         guarded_constant(guarded, guarded_text(guarded, "%u", i), "index"), list);
        if (!g_str_equal(element, "index"))
            size = GUARDED_EMIT(guarded, "arith.index_cast %s : %s to index", size, element);
        after = GUARDED_EMIT(guarded, "arith.muli %s, %s : index", after, size);
    }
    require_equal(guarded, before, after, "sizes that do not multiply to the source's");
}

/* Its types follow its body. */
void bounds_guard_padding(GuardedOp *guarded) {
    char *const *end = guarded->rest;
    while (*end && !*guarded_find(guarded, "^\\s*(\\}\\)).* : \\(tensor<", *end))
        end++;
    guarded->types = *end ? *end : "";
    guint lows = (guint)g_ascii_strtoull(
        guarded_find(guarded, "array<i32: 1, (\\d+)", guarded->attributes), NULL, 10);
    g_autoptr(GPtrArray) low = read_sizes(guarded, "static_low", guarded->operands + 1);
    g_autoptr(GPtrArray) high =
        read_sizes(guarded, "static_high",
                   guarded->operands + MIN(1 + lows, g_strv_length(guarded->operands)));
    g_auto(GStrv) sizes =
        sizes_of(guarded, guarded_find(guarded, "-> (tensor<.*)", guarded->types));
    for (guint i = 0; sizes[i] && i < MIN(low->len, high->len); i++) {
        if (*sizes[i] == '?')
            continue;
        const char *padding = GUARDED_EMIT(guarded, "arith.addi %s, %s : index",
                                           (char *)low->pdata[i], (char *)high->pdata[i]);
        const char *size = GUARDED_EMIT(guarded, "arith.addi %s, %s : index", padding,
                                        dimension(guarded, 0, buffer_type(guarded), i));
        require_equal(guarded, size, guarded_constant(guarded, sizes[i], "index"),
                      "padding that does not give the result's size");
    }
}

/* How many elements from its index on the op takes to be inside dimension `own` of `rank`; NULL if
 * it takes none to be, because of a mask or of padding. */
static const char *reach(GuardedOp *guarded, guint own, guint rank) {
    g_auto(GStrv) lanes = sizes_of(guarded, guarded_find(guarded, "(vector<.*?>)", guarded->types));
    guint count = g_strv_length(lanes);
    if (!strstr(guarded->name, "transfer")) {
        bool is_plain =
            g_str_equal(guarded->name, "vector.load") || g_str_equal(guarded->name, "vector.store");
        if (own + (is_plain ? count : 1) < rank)
            return "1";
        return is_plain ? guarded_text(guarded, "%s", lanes[own + count - rank]) : NULL;
    }
    g_auto(GStrv) map = guarded_read_permutation(guarded);
    g_auto(GStrv) in_bounds =
        g_strsplit(guarded_find(guarded, "in_bounds = \\[(.*?)\\]", guarded->attributes), ", ", -1);
    bool has_mask =
        *guarded_find(guarded, "array<i32: 1, \\d+, \\d+, (1)>", guarded->attributes) != '\0';
    const char *along = guarded_text(guarded, "d%u", own);
    guint lane = 0;
    while (map[lane] && !g_str_equal(map[lane], along))
        lane++;
    if (map[lane] && lane < g_strv_length(in_bounds) && !g_str_equal(in_bounds[lane], "true"))
        return NULL;
    return map[lane] && lane < count && !has_mask ? guarded_text(guarded, "%s", lanes[lane]) : "1";
}

/* Each lane that the mask lets through must lie in the last dimension. `operands` start with the
 * index there. A gather and a scatter have their own offsets before the mask. */
static void require_lanes_inside(GuardedOp *guarded, char *const *operands, const char *size) {
    bool has_offsets = strstr(guarded->name, "gather") || strstr(guarded->name, "scatter");
    const char *given = guarded_find(guarded, "(vector<.*?>)", guarded->types);
    const char *shape = guarded_find(guarded, "^vector<((?:\\d+x)+)", given);
    if (!*shape || !operands[1] || !operands[2] || (!has_offsets && strchr(shape, 'x')[1]))
        return;
    guarded->shape = shape;
    const char *type = guarded_shaped(guarded, "index");
    const char *offsets =
        has_offsets ? operands[1] : GUARDED_EMIT(guarded, "vector.step : %s", type);
    if (has_offsets && !g_str_equal(given, type))
        offsets = GUARDED_EMIT(guarded, "arith.index_cast %s : %s to %s", offsets, given, type);
    const char *first =
        GUARDED_EMIT(guarded, "vector.broadcast %s : index to %s", operands[0], type);
    const char *places = GUARDED_EMIT(guarded, "arith.addi %s, %s : %s", first, offsets, type);
    const char *sizes = GUARDED_EMIT(guarded, "vector.broadcast %s : index to %s", size, type);
    const char *inside = GUARDED_EMIT(guarded, "arith.cmpi ult, %s, %s : %s", places, sizes, type);
    guarded_require(guarded,
                    GUARDED_EMIT(guarded, "arith.cmpi uge, %s, %s : %s", inside,
                                 operands[1 + has_offsets], guarded_integers(guarded, 1)),
                    "out-of-bounds access");
}

void bounds_guard_access(GuardedOp *guarded) {
    const char *type = buffer_type(guarded);
    g_auto(GStrv) sizes = sizes_of(guarded, type);
    guint rank = g_strv_length(sizes);
    guint base = g_str_has_prefix(guarded->types, "(vector<");
    guarded->shape = NULL;
    if (strstr(type, "vector<") || g_strv_length(guarded->operands) <= base + rank)
        return;
    for (guint i = 0; i < rank; i++) {
        const char *count = reach(guarded, i, rank);
        const char *size = dimension(guarded, base, type, i);
        if (!count && i + 1 == rank && !strstr(guarded->name, "transfer"))
            require_lanes_inside(guarded, guarded->operands + base + rank, size);
        if (!count)
            continue;
        const char *first = guarded->operands[base + 1 + i];
        const char *end = GUARDED_EMIT(guarded, "arith.addi %s, %s : index", first,
                                       guarded_constant(guarded, count, "index"));
        guarded_require_below(guarded, first, size, "out-of-bounds access");
        guarded_require(guarded, GUARDED_EMIT(guarded, "arith.cmpi ule, %s, %s : index", end, size),
                        "out-of-bounds access");
    }
}
