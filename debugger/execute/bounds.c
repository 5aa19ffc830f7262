#include "debugger/execute/bounds.h"

enum { MAX_RESHAPED_RANK = 64 };

void bounds_guard_position(Site *site) {
    bool is_insert = g_str_has_suffix(site->name, "insert");
    g_auto(GStrv) positions = site_read_array(site, "static_position");
    g_auto(GStrv) sizes = g_strsplit(
        site_find(site, is_insert ? "-> vector<(.*)>" : "^\\(vector<(.*?)>", site->types), "x", -1);
    char **index = site->operands + 1 + is_insert;
    site->shape = NULL;
    for (guint i = 0; positions[i] && sizes[i]; i++) {
        if (g_str_equal(positions[i], "-1"))
            site_require(site, site_define(site, "arith.constant false"), "poison");
        else if (*positions[i] == '-' && *index)
            site_require_below(site, *index++, site_constant(site, sizes[i], "index"),
                               "a position outside a vector");
    }
}

/* The sizes in a property, as values. `dynamic` are the operands for those that are. */
static GPtrArray *read_sizes(Site *site, const char *name, char *const *dynamic) {
    g_auto(GStrv) sizes = site_read_array(site, name);
    GPtrArray *basis = g_ptr_array_new();
    site->shape = NULL;
    for (char **size = sizes; *size && (**size != '-' || *dynamic); size++)
        g_ptr_array_add(basis,
                        **size == '-' ? *dynamic++ : (char *)site_constant(site, *size, "index"));
    return basis;
}

void bounds_guard_linearize(Site *site) {
    guint count =
        (guint)g_ascii_strtoull(site_find(site, "array<i32: (\\d+)", site->attributes), NULL, 10);
    count = MIN(count, g_strv_length(site->operands));
    g_autoptr(GPtrArray) basis = read_sizes(site, "static_basis", site->operands + count);
    for (guint i = 1; i <= MIN(count, basis->len); i++)
        site_require_below(site, site->operands[count - i], basis->pdata[basis->len - i],
                           "an index outside its basis");
}

/* With an element for each result, the basis bounds the whole index. */
void bounds_guard_delinearize(Site *site) {
    g_autoptr(GPtrArray) basis = read_sizes(site, "static_basis", site->operands + 1);
    g_auto(GStrv) results = g_strsplit(site_find(site, "-> (.*)$", site->types), ", ", -1);
    const char *bound = site_constant(site, "1", "index");
    for (guint i = 0; i < basis->len; i++)
        bound = SITE_EMIT(site, "arith.muli %s, %s : index", bound, (char *)basis->pdata[i]);
    if (basis->len == g_strv_length(results))
        site_require_below(site, site->operands[0], bound, "an index outside its basis");
}

static GStrv sizes_of(Site *site, const char *type) {
    return g_strsplit(site_find(site, "^\\w+<([\\d?]+(?:x[\\d?]+)*)x", type), "x", -1);
}

static const char *dimension(Site *site, unsigned position, const char *type, guint number) {
    return SITE_EMIT(site, "%.*s.dim %s, %s : %s", (int)strcspn(type, "<"), type,
                     site->operands[position],
                     site_constant(site, site_text(site, "%u", number), "index"), type);
}

/* The packed tensor must have just enough tiles, and whole ones unless it is padded. */
void bounds_guard_tiles(Site *site) {
    unsigned packed = g_str_equal(site->name, "linalg.pack");
    const char *types[] = {site_find(site, "^\\((tensor<\\S*>), ", site->types),
                           site_find(site, "^\\S* (tensor<\\S*>)[,)]", site->types)};
    if (!*types[0] || !*types[1] || !strchr(site->types, '?'))
        return;
    g_auto(GStrv) tiled = site_read_array(site, "inner_dims_pos");
    g_auto(GStrv) order = site_read_array(site, "outer_dims_perm");
    g_auto(GStrv) sizes = sizes_of(site, types[!packed]);
    guint rank = g_strv_length(sizes);
    bool is_padded = !packed || strstr(site->attributes, "array<i32: 1, 1, 1");
    site->shape = NULL;
    for (guint outer = 0; outer < rank; outer++) {
        guint own =
            outer < g_strv_length(order) ? (guint)g_ascii_strtoull(order[outer], NULL, 10) : outer;
        const char *tile = site_constant(site, "1", "index");
        for (guint i = 0; tiled[i]; i++)
            if (g_ascii_strtoull(tiled[i], NULL, 10) == own)
                tile = dimension(site, packed, types[packed], rank + i);
        const char *room = SITE_EMIT(site, "arith.muli %s, %s : index",
                                     dimension(site, packed, types[packed], outer), tile);
        const char *spare = SITE_EMIT(site, "arith.subi %s, %s : index", room,
                                      dimension(site, !packed, types[!packed], own));
        site_require_below(site, spare, is_padded ? tile : site_constant(site, "1", "index"),
                           "tiles that do not fit");
    }
}

/* The first tensor or memref among the operands' types. */
static const char *buffer_type(Site *site) {
    return site_find(site, "((?:tensor|memref)<(?:[^<>]|<[^<>]*>)*>)", site->types);
}

static void require_equal(Site *site, const char *one, const char *other, const char *cause) {
    site_require(site, SITE_EMIT(site, "arith.cmpi eq, %s, %s : index", one, other), cause);
}

void bounds_guard_expansion(Site *site) {
    g_autoptr(GPtrArray) sizes = read_sizes(site, "static_output_shape", site->operands + 1);
    g_auto(GStrv) groups = g_strsplit(
        site_find(site, "reassociation = \\[\\[(.*?)\\]\\]", site->attributes), "], [", -1);
    const char *type = buffer_type(site);
    for (guint i = 0, next = 0; *type && groups[i] && strchr(site->types, '?'); i++) {
        g_auto(GStrv) members = g_strsplit(groups[i], ", ", -1);
        const char *product = site_constant(site, "1", "index");
        for (guint k = 0; members[k] && next < sizes->len; k++)
            product =
                SITE_EMIT(site, "arith.muli %s, %s : index", product, (char *)sizes->pdata[next++]);
        require_equal(site, product, dimension(site, 0, type, i),
                      "sizes that do not multiply to the source's");
    }
}

void bounds_guard_reshape(Site *site) {
    const char *type = buffer_type(site);
    const char *list = site_find(site, ", (\\w+<\\d+x\\w+>)\\) ->", site->types);
    const char *element = site_find(site, "\\dx(\\w+)>", list);
    if (!*list || strchr(type, '*'))
        return;
    g_auto(GStrv) sizes = sizes_of(site, type);
    site->shape = NULL;
    const char *before = site_constant(site, "1", "index");
    const char *after = before;
    for (guint i = 0; sizes[i]; i++)
        before = SITE_EMIT(site, "arith.muli %s, %s : index", before, dimension(site, 0, type, i));
    guint64 rank = g_ascii_strtoull(strchr(list, '<') + 1, NULL, 10);
    for (guint i = 0; i < MIN(rank, MAX_RESHAPED_RANK); i++) {
        const char *size = SITE_EMIT(
            site, "%s %s[%s] : %s", *list == 't' ? "tensor.extract" : "memref.load",
            site->operands[1], site_constant(site, site_text(site, "%u", i), "index"), list);
        if (!g_str_equal(element, "index"))
            size = SITE_EMIT(site, "arith.index_cast %s : %s to index", size, element);
        after = SITE_EMIT(site, "arith.muli %s, %s : index", after, size);
    }
    require_equal(site, before, after, "sizes that do not multiply to the source's");
}

/* Its types follow its body. */
void bounds_guard_padding(Site *site) {
    char *const *end = site->rest;
    while (*end && !*site_find(site, "^\\s*(\\}\\)).* : \\(tensor<", *end))
        end++;
    site->types = *end ? *end : "";
    guint lows = (guint)g_ascii_strtoull(site_find(site, "array<i32: 1, (\\d+)", site->attributes),
                                         NULL, 10);
    g_autoptr(GPtrArray) low = read_sizes(site, "static_low", site->operands + 1);
    g_autoptr(GPtrArray) high = read_sizes(
        site, "static_high", site->operands + MIN(1 + lows, g_strv_length(site->operands)));
    g_auto(GStrv) sizes = sizes_of(site, site_find(site, "-> (tensor<.*)", site->types));
    for (guint i = 0; sizes[i] && i < MIN(low->len, high->len); i++) {
        if (*sizes[i] == '?')
            continue;
        const char *padding = SITE_EMIT(site, "arith.addi %s, %s : index", (char *)low->pdata[i],
                                        (char *)high->pdata[i]);
        const char *size = SITE_EMIT(site, "arith.addi %s, %s : index", padding,
                                     dimension(site, 0, buffer_type(site), i));
        require_equal(site, size, site_constant(site, sizes[i], "index"),
                      "padding that does not give the result's size");
    }
}

/* How many elements from its index on the op takes to be inside dimension `own` of `rank`; NULL if
 * it takes none to be, because of a mask or of padding. */
static const char *reach(Site *site, guint own, guint rank) {
    g_auto(GStrv) lanes = sizes_of(site, site_find(site, "(vector<.*?>)", site->types));
    guint count = g_strv_length(lanes);
    if (!strstr(site->name, "transfer")) {
        bool is_plain =
            g_str_equal(site->name, "vector.load") || g_str_equal(site->name, "vector.store");
        if (own + (is_plain ? count : 1) < rank)
            return "1";
        return is_plain ? site_text(site, "%s", lanes[own + count - rank]) : NULL;
    }
    g_auto(GStrv) map = site_read_permutation(site);
    g_auto(GStrv) in_bounds =
        g_strsplit(site_find(site, "in_bounds = \\[(.*?)\\]", site->attributes), ", ", -1);
    bool has_mask = *site_find(site, "array<i32: 1, \\d+, \\d+, (1)>", site->attributes) != '\0';
    const char *along = site_text(site, "d%u", own);
    guint lane = 0;
    while (map[lane] && !g_str_equal(map[lane], along))
        lane++;
    if (map[lane] && lane < g_strv_length(in_bounds) && !g_str_equal(in_bounds[lane], "true"))
        return NULL;
    return map[lane] && lane < count && !has_mask ? site_text(site, "%s", lanes[lane]) : "1";
}

/* Each lane that the mask lets through must lie in the last dimension. `operands` start with the
 * index there. A gather and a scatter have their own offsets before the mask. */
static void require_lanes_inside(Site *site, char *const *operands, const char *size) {
    bool has_offsets = strstr(site->name, "gather") || strstr(site->name, "scatter");
    const char *given = site_find(site, "(vector<.*?>)", site->types);
    const char *shape = site_find(site, "^vector<((?:\\d+x)+)", given);
    if (!*shape || !operands[1] || !operands[2] || (!has_offsets && strchr(shape, 'x')[1]))
        return;
    site->shape = shape;
    const char *type = site_shaped(site, "index");
    const char *offsets = has_offsets ? operands[1] : SITE_EMIT(site, "vector.step : %s", type);
    if (has_offsets && !g_str_equal(given, type))
        offsets = SITE_EMIT(site, "arith.index_cast %s : %s to %s", offsets, given, type);
    const char *first = SITE_EMIT(site, "vector.broadcast %s : index to %s", operands[0], type);
    const char *places = SITE_EMIT(site, "arith.addi %s, %s : %s", first, offsets, type);
    const char *sizes = SITE_EMIT(site, "vector.broadcast %s : index to %s", size, type);
    const char *inside = SITE_EMIT(site, "arith.cmpi ult, %s, %s : %s", places, sizes, type);
    site_require(site,
                 SITE_EMIT(site, "arith.cmpi uge, %s, %s : %s", inside, operands[1 + has_offsets],
                           site_integers(site, 1)),
                 "out-of-bounds access");
}

void bounds_guard_access(Site *site) {
    const char *type = buffer_type(site);
    g_auto(GStrv) sizes = sizes_of(site, type);
    guint rank = g_strv_length(sizes);
    guint base = g_str_has_prefix(site->types, "(vector<");
    site->shape = NULL;
    if (strstr(type, "vector<") || g_strv_length(site->operands) <= base + rank)
        return;
    for (guint i = 0; i < rank; i++) {
        const char *count = reach(site, i, rank);
        const char *size = dimension(site, base, type, i);
        if (!count && i + 1 == rank && !strstr(site->name, "transfer"))
            require_lanes_inside(site, site->operands + base + rank, size);
        if (!count)
            continue;
        const char *first = site->operands[base + 1 + i];
        const char *end = SITE_EMIT(site, "arith.addi %s, %s : index", first,
                                    site_constant(site, count, "index"));
        site_require_below(site, first, size, "out-of-bounds access");
        site_require(site, SITE_EMIT(site, "arith.cmpi ule, %s, %s : index", end, size),
                     "out-of-bounds access");
    }
}
