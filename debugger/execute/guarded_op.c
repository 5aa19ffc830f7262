#include "debugger/execute/guarded_op.h"

const char *guarded_text(GuardedOp *guarded, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(guarded->texts, made);
}

const char *guarded_define(GuardedOp *guarded, const char *op) {
    const char *name = guarded_text(guarded, "%%irstep.%u", guarded->serial++);
    g_string_append_printf(guarded->out, "%s = %s\n", name, op);
    return name;
}

const char *guarded_find(GuardedOp *guarded, const char *pattern, const char *subject) {
    g_auto(GStrv) parts = g_regex_split_simple(pattern, subject, G_REGEX_RAW, 0);
    return guarded_text(guarded, "%s", parts[0] && parts[1] ? parts[1] : "");
}

GStrv guarded_read_array(GuardedOp *guarded, const char *name) {
    return g_strsplit(guarded_find(guarded, guarded_text(guarded, "%s = array<i64: ([^>]*)>", name),
                                   guarded->attributes),
                      ", ", -1);
}

const char *guarded_shaped(GuardedOp *guarded, const char *element) {
    return guarded->shape ? guarded_text(guarded, "vector<%s%s>", guarded->shape, element)
                          : element;
}

const char *guarded_integers(GuardedOp *guarded, unsigned bits) {
    return guarded_shaped(guarded, guarded_text(guarded, "i%u", bits));
}

const char *guarded_constant(GuardedOp *guarded, const char *number, const char *type) {
    return GUARDED_EMIT(guarded,
                        guarded->shape ? "arith.constant dense<%s> : %s" : "arith.constant %s : %s",
                        number, type);
}

void guarded_require(GuardedOp *guarded, const char *condition, const char *cause) {
    if (guarded->shape) {
        guint64 count = 1;
        for (const char *size = guarded->shape; *size; size = strchr(size, 'x') + 1)
            count *= g_ascii_strtoull(size, NULL, 10);
        const char *flat = guarded_text(guarded, "vector<%" G_GUINT64_FORMAT "xi1>", count);
        condition = GUARDED_EMIT(guarded, "vector.shape_cast %s : %s to %s", condition,
                                 guarded_integers(guarded, 1), flat);
        condition =
            GUARDED_EMIT(guarded, "vector.reduction <and>, %s : %s into i1", condition, flat);
    }
    g_string_append_printf(guarded->out, "cf.assert %s, \"\\0A" GUARDED_CAUSE_MARK "%s\"\n",
                           condition, cause);
}

void guarded_require_below(GuardedOp *guarded, const char *index, const char *bound,
                           const char *cause) {
    guarded_require(guarded, GUARDED_EMIT(guarded, "arith.cmpi ult, %s, %s : index", index, bound),
                    cause);
}

GStrv guarded_read_permutation(GuardedOp *guarded) {
    const char *map =
        guarded_find(guarded, "permutation_map = (#\\w+|affine_map<.*?\\)>)", guarded->attributes);
    if (*map == '#')
        map =
            guarded_find(guarded, guarded_text(guarded, "(?m)^%s = (.*)$", map), guarded->program);
    return g_strsplit(guarded_find(guarded, "-> \\((.*)\\)", map), ", ", -1);
}
