#include "debugger/execute/site.h"

const char *site_text(Site *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(site->texts, made);
}

const char *site_define(Site *site, const char *op) {
    const char *name = site_text(site, "%%irstep.%u", site->serial++);
    g_string_append_printf(site->out, "%s = %s\n", name, op);
    return name;
}

const char *site_find(Site *site, const char *pattern, const char *subject) {
    g_auto(GStrv) parts = g_regex_split_simple(pattern, subject, G_REGEX_RAW, 0);
    return site_text(site, "%s", parts[0] && parts[1] ? parts[1] : "");
}

GStrv site_read_array(Site *site, const char *name) {
    return g_strsplit(
        site_find(site, site_text(site, "%s = array<i64: ([^>]*)>", name), site->attributes), ", ",
        -1);
}

const char *site_shaped(Site *site, const char *element) {
    return site->shape ? site_text(site, "vector<%s%s>", site->shape, element) : element;
}

const char *site_integers(Site *site, unsigned bits) {
    return site_shaped(site, site_text(site, "i%u", bits));
}

const char *site_constant(Site *site, const char *number, const char *type) {
    return SITE_EMIT(site, site->shape ? "arith.constant dense<%s> : %s" : "arith.constant %s : %s",
                     number, type);
}

void site_require(Site *site, const char *condition, const char *cause) {
    if (site->shape) {
        guint64 count = 1;
        for (const char *size = site->shape; *size; size = strchr(size, 'x') + 1)
            count *= g_ascii_strtoull(size, NULL, 10);
        const char *flat = site_text(site, "vector<%" G_GUINT64_FORMAT "xi1>", count);
        condition = SITE_EMIT(site, "vector.shape_cast %s : %s to %s", condition,
                              site_integers(site, 1), flat);
        condition = SITE_EMIT(site, "vector.reduction <and>, %s : %s into i1", condition, flat);
    }
    g_string_append_printf(site->out, "cf.assert %s, \"\\0A" SITE_CAUSE_MARK "%s\"\n", condition,
                           cause);
}

void site_require_below(Site *site, const char *index, const char *bound, const char *cause) {
    site_require(site, SITE_EMIT(site, "arith.cmpi ult, %s, %s : index", index, bound), cause);
}

GStrv site_read_permutation(Site *site) {
    const char *map =
        site_find(site, "permutation_map = (#\\w+|affine_map<.*?\\)>)", site->attributes);
    if (*map == '#')
        map = site_find(site, site_text(site, "(?m)^%s = (.*)$", map), site->program);
    return g_strsplit(site_find(site, "-> \\((.*)\\)", map), ", ", -1);
}
