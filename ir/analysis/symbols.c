#include "ir/analysis/symbols.h"

bool ir_symbol_next_name(const char **rest, GString *name) {
    const char *at = strchr(*rest, '@');
    if (!at)
        return false;
    at++;
    g_string_truncate(name, 0);
    bool quoted = *at == '"';
    for (at += quoted; *at && *at != (quoted ? '"' : ':'); at++) {
        if (*at == '\\' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
            g_string_append_c(
                name, (char)((g_ascii_xdigit_value(at[1]) * 16) + g_ascii_xdigit_value(at[2])));
            at += 2;
        } else {
            at += *at == '\\' && at[1];
            g_string_append_c(name, *at);
        }
    }
    *rest = at;
    return true;
}

const IrOp *ir_symbol_table_around(const IrOp *user) {
    const IrOp *table = user->block ? ir_op_parent(user) : user;
    while (table && !ir_op_has(table, WIRE_TRAIT_SYMBOL_TABLE))
        table = ir_op_parent(table);
    return table;
}

const IrOp *ir_symbol_look_up(const Ir *ir, const IrOp *table, uint32_t reference) {
    const char *rest = ir_term_start(ir_terms(ir), reference);
    g_autoptr(GString) name = g_string_new("");
    while (table && ir_symbol_next_name(&rest, name)) {
        const IrBlock *body = table->form->region_count ? table->regions[0].first : NULL;
        table = body ? body->first : NULL;
        while (table && !g_str_equal(table->form->symbol, name->str))
            table = table->next;
    }
    return table;
}

const IrOp *ir_symbol_resolve(const Ir *ir, const IrOp *user, uint32_t reference) {
    return ir_symbol_look_up(ir, ir_symbol_table_around(user), reference);
}
