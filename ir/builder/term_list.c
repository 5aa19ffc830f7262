#include "ir/builder/term_list.h"

char *ir_term_text(IrTerms *terms, uint32_t term) {
    IrSlice text = ir_term(terms, term);
    return text.size ? g_strndup(text.data, text.size) : g_strdup("");
}

static char *find_value(IrTerms *terms, const IrNamedTerm *list, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (g_str_equal(ir_term_start(terms, list[i].name), name))
            return ir_term_text(terms, list[i].value);
    return NULL;
}

char *ir_attribute_text(IrTerms *terms, const IrOp *op, const char *name) {
    char *text = find_value(terms, op->form->properties, op->form->property_count, name);
    return text ? text : find_value(terms, op->form->attributes, op->form->attribute_count, name);
}

static const char *closing_quote(const char *at) {
    while (at[1]) {
        at++;
        if (*at == '"')
            break;
        at += *at == '\\' && at[1];
    }
    return at;
}

const char *ir_list_find(const char *text, const char *stops) {
    const char *at = text;
    for (int depth = 0; *at; at++) {
        if (g_str_has_prefix(at, "->") || g_str_has_prefix(at, ">=") || g_str_has_prefix(at, "<="))
            at++;
        else if (depth == 0 && strchr(stops, *at))
            break;
        else if (*at == '"')
            at = closing_quote(at);
        else if (strchr("([{<", *at) || *at == WIRE_HOLE_OPEN)
            depth++;
        else if (depth && (strchr(")]}>", *at) || *at == WIRE_HOLE_CLOSE))
            depth--;
    }
    return at;
}

GPtrArray *ir_list_split(const char *text, const char **end) {
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    const char *stop;
    do {
        text += strspn(text, " \n");
        stop = ir_list_find(text, ",)]}>");
        if (stop > text)
            g_ptr_array_add(items, g_strchomp(g_strndup(text, (size_t)(stop - text))));
        text = stop + 1;
    } while (*stop == ',');
    if (end)
        *end = stop;
    return items;
}

char *ir_list_join(const char *open, const GPtrArray *items, const char *close) {
    GString *text = g_string_new(open);
    for (guint i = 0; i < items->len; i++)
        g_string_append(g_string_append(text, i ? ", " : ""), items->pdata[i]);
    return g_string_free(g_string_append(text, close), FALSE);
}
