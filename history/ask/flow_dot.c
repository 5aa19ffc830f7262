#include "history/ask/flow.h"
#include "history/ask/words.h"
#include "ir/analysis/dominance.h"
#include "ir/escape.h"
#include "ir/print/print.h"

/* Graphviz refuses very long strings and very wide nodes. */
enum { MAX_OPS = 60, MAX_LINE_CHARACTERS = 120 };

typedef struct {
    const Ir *ir;
    IrDominance *dominance;
    GString *out;
} Graph;

/* One line of a label, flush left. */
static void put_line(GString *out, const char *raw) {
    g_autofree char *safe = ir_escape(raw);
    const char *at = safe;
    for (int count = 0; *at && count < MAX_LINE_CHARACTERS; count++) {
        const char *next = g_utf8_next_char(at);
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        g_string_append_len(out, at, next - at);
        g_string_append(out, *at == '&' ? "amp;" : "");
        at = next;
    }
    g_string_append(out, *at ? "...\\l" : "\\l");
}

static void put_label(const Graph *graph, const IrBlock *block) {
    g_autoptr(GString) label = g_string_new("");
    g_string_printf(label, "^%s", block->name);
    for (uint32_t i = 0; i < block->argument_count; i++) {
        g_autofree char *type = history_words_term(ir_terms(graph->ir), block->arguments[i]->type);
        g_string_append_printf(label, "%s%%%s: %s", i ? ", " : "(", block->arguments[i]->name,
                               type);
    }
    g_string_append(label, block->argument_count ? "):" : ":");
    put_line(graph->out, label->str);
    size_t index = 0;
    for (const IrOp *op = block->first; op; op = op->next, index++) {
        if (index < MAX_OPS || !op->next) {
            g_autofree char *text = ir_print_op_summary(graph->ir, op);
            g_string_append(graph->out, "  ");
            put_line(graph->out, text);
        } else if (index == MAX_OPS) {
            g_string_append_printf(graph->out, "  ... %zu more\\l",
                                   ir_op_position(graph->dominance, block->last) - index);
        }
    }
}

static void put_region(const Graph *graph, const IrOp *op, uint32_t index) {
    g_autofree char *title =
        g_strdup_printf("%s%s%s, region #%u", op->form->name, *op->form->symbol ? " @" : "",
                        op->form->symbol, index);
    g_string_append_printf(graph->out, "  subgraph cluster_%u_%u {\n    label=\"", op->node.id,
                           index);
    put_line(graph->out, title);
    g_string_append(graph->out, "\";\n");
    for (const IrBlock *block = op->regions[index].first; block; block = block->next) {
        g_string_append_printf(graph->out, "    b%u [label=\"", block->node.id);
        put_label(graph, block);
        g_string_append(graph->out, ir_flow_node(graph->dominance, block)->reachable
                                        ? "\"];\n"
                                        : "\", style=dashed];\n");
    }
    g_string_append(graph->out, "  }\n");
}

static void put_edges(const Graph *graph, const IrOp *top, const IrOp *op) {
    for (uint32_t i = 0; op != top && i < op->form->successor_count; i++) {
        const IrBlock *target = ir_block(graph->ir, ir_op_successor(op, i));
        if (!target || !ir_op_contains(top, target->region->op))
            continue;
        g_string_append_printf(graph->out, "  b%u -> b%u", op->block->node.id, target->node.id);
        if (op->form->successor_count > 1)
            g_string_append_printf(graph->out, " [label=\"%u\"]", i);
        g_string_append(graph->out, ";\n");
    }
}

void history_flow_dot(const Ir *ir, const IrOp *top, GString *out) {
    g_autoptr(IrDominance) dominance = ir_dominance_new(ir);
    Graph graph = {ir, dominance, out};
    g_string_append(out, "digraph cfg {\n  fontname=monospace;\n"
                         "  node [shape=box, fontname=monospace];\n");
    for (const IrOp *op = top; op; op = ir_op_walk(top, op)) {
        if (ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE))
            continue;
        for (uint32_t i = 0; i < op->form->region_count; i++) {
            if (!op->regions[i].first)
                continue;
            put_region(&graph, op, i);
            if (op != top && !ir_op_has(ir_op_parent(op), WIRE_TRAIT_SYMBOL_TABLE))
                g_string_append_printf(out, "  b%u -> b%u [style=dotted, arrowhead=none];\n",
                                       op->block->node.id, op->regions[i].first->node.id);
        }
    }
    for (const IrOp *op = top; op; op = ir_op_walk(top, op))
        put_edges(&graph, top, op);
    g_string_append(out, "}\n");
}
