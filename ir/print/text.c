#include "ir/print/text.h"

#include "ir/arena.h"
#include "ir/print/print.h"
#include "ir/print/stand_ins.h"
#include "ir/print/stencils.h"

enum { USUAL_LINE_BYTES = 100 };

/* The aliases and resources that the printed text refers to, by their second term. A definition
 * holds only earlier terms, so the order of the numbers is also an order to define them in. */
static int compare_terms(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)left;
    uintptr_t b = (uintptr_t)right;
    return (a > b) - (a < b);
}

typedef struct {
    IrTerms *terms;
    GTree *aliases;   /* definition -> name */
    GTree *resources; /* entry -> dialect */
    GString *out;
    uint32_t dialect;
} Needs;

static void collect(Needs *needs, GArray *holes) {
    for (guint i = 0; i < holes->len; i++) {
        IrToken hole = g_array_index(holes, IrToken, i);
        GTree *tree = hole.kind == WIRE_HOLE_ALIAS ? needs->aliases : needs->resources;
        if (g_tree_lookup_extended(tree, GUINT_TO_POINTER(hole.second), NULL, NULL))
            continue;
        g_tree_insert(tree, GUINT_TO_POINTER(hole.second), GUINT_TO_POINTER(hole.first));
        if (hole.kind != WIRE_HOLE_ALIAS)
            continue;
        IrSlice rest = ir_term(needs->terms, hole.second);
        for (IrToken token; ir_token_next(&rest, &token);)
            if (token.kind)
                g_array_append_val(holes, token);
    }
}

static void put_term(Needs *needs, const char *before, const void *term, const char *after) {
    g_string_append(needs->out, before);
    ir_print_term(needs->terms, GPOINTER_TO_UINT(term), 0, false, needs->out, NULL);
    g_string_append(needs->out, after);
}

static gboolean put_alias(void *definition, void *name, void *needs) {
    put_term(needs, "", name, " = ");
    put_term(needs, "", definition, "\n");
    return FALSE;
}

static gboolean put_resource(void *entry, void *dialect, void *context) {
    Needs *needs = context;
    if (needs->dialect == GPOINTER_TO_UINT(dialect))
        g_string_append(needs->out, ",\n");
    else
        put_term(needs, needs->dialect ? "\n    },\n    " : "    ", dialect, ": {\n");
    needs->dialect = GPOINTER_TO_UINT(dialect);
    put_term(needs, "      ", entry, "");
    return FALSE;
}

GString *ir_text(const Ir *ir, const IrOp *root, bool generic, IrTextFilter filter, void *context) {
    g_autoptr(GTree) aliases = g_tree_new(compare_terms);
    g_autoptr(GTree) resources = g_tree_new(compare_terms);
    g_autoptr(IrRows) rows = ir_rows_new();
    g_autoptr(IrStandIns) stand_ins = ir_stand_ins_new(ir);
    GString *body = g_string_sized_new(filter ? 0 : ir_op_count(ir) * USUAL_LINE_BYTES);
    ir_prefer_huge_pages(body->str, body->allocated_len);
    Needs needs = {.terms = ir_terms(ir), .aliases = aliases, .resources = resources};
    IrStyle style = {.generic = generic, .names_null = true};
    g_autoptr(IrStencils) stencils = ir_stencils_new(ir, &style);
    IrPlace place = {.op = root};
    do {
        if (filter && place.op && place.depth == 1 && !place.piece && !filter(place.op, context)) {
            place = ir_place_op_end(&style, place);
            continue;
        }
        ir_stand_ins_print(stand_ins, &style, place, body, rows->needs);
        /* What a stencil's text needs was collected when it was learnt. */
        if (!rows->needs->len && ir_stencils_print(stencils, place, body))
            continue;
        ir_print_place(ir, &style, place, rows);
        ir_stencils_learn(stencils, place, rows);
        for (guint i = 0; i < rows->rows->len; i++)
            ir_row_append_line(rows, ir_row(rows, i), body);
        collect(&needs, rows->needs);
        ir_rows_clear(rows);
    } while ((place.op != root || place.piece < ir_place_op_end(&style, place).piece) &&
             ir_place_next(&style, &place));

    g_autoptr(GString) head = g_string_new("");
    needs.out = head;
    g_tree_foreach(aliases, put_alias, &needs);
    g_string_prepend_len(body, head->str, (gssize)head->len);
    if (g_tree_nnodes(resources)) {
        needs.out = body;
        g_string_append(body, "\n{-#\n  dialect_resources: {\n");
        g_tree_foreach(resources, put_resource, &needs);
        g_string_append(body, "\n    }\n  }\n#-}\n");
    }
    return body;
}
