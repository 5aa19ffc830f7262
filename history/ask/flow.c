#include "history/ask/flow.h"

#include "history/ask/words.h"
#include "ir/analysis/dominance.h"
#include "ir/print/print.h"

/* Edges that find no lane are only named, and a deeper tree is drawn no further to the right. */
enum { MAX_LANES = 12, MAX_TREE_DEPTH = 24, LANE_COLUMNS = 2 };

static const IrRegion *own_region(const IrOp *op, bool branching) {
    for (uint32_t i = 0; i < op->form->region_count; i++) {
        const IrRegion *region = &op->regions[i];
        if (region->first && (!branching || region->first != region->last))
            return region;
    }
    return NULL;
}

const IrRegion *history_flow_region(const IrOp *op) {
    const IrRegion *region = own_region(op, true);
    for (const IrOp *inner = op; !region && inner->block; inner = ir_op_parent(inner))
        if (inner->block->region->first != inner->block->region->last)
            region = inner->block->region;
    region = region ? region : own_region(op, false);
    return region || !op->block ? region : op->block->region;
}

static uint32_t first_op(const IrBlock *block) {
    return (block->first ? block->first : block->region->op)->node.id;
}

static HistoryReport *start_report(const char *what, int64_t step, const IrRegion *region) {
    HistoryReport *report = history_report_new();
    const IrOp *op = region->op;
    history_report_add(report, step, op->node.id, "%s of region #%td of %s%s%s", what,
                       region - op->regions, op->form->name, *op->form->symbol ? " @" : "",
                       op->form->symbol);
    return report;
}

static char *block_names(const GPtrArray *nodes) {
    GString *names = g_string_new("");
    for (guint i = 0; i < nodes->len; i++)
        g_string_append_printf(names, "%s^%s", i ? ", " : "",
                               ((const IrFlowNode *)nodes->pdata[i])->block->name);
    return g_string_free(names, FALSE);
}

/* Block i has two rows: 2i for its label, where edges arrive, and 2i + 1 for its last op. All the
 * edges into one block share a lane. */
typedef struct {
    const IrFlowNode *target;
    size_t top, bottom;
} Bundle;

typedef struct {
    char *cells;
    size_t rows;
    int lanes; /* in use; lane 0 is nearest the text */
} Gutter;

enum { GUTTER_COLUMNS = (MAX_LANES * LANE_COLUMNS) + 1 };

static char *lane_cell(const Gutter *gutter, size_t row, int lane) {
    return gutter->cells + (row * GUTTER_COLUMNS) +
           ((ptrdiff_t)(MAX_LANES - 1 - lane) * LANE_COLUMNS);
}

static int compare_lengths(const void *left, const void *right) {
    const Bundle *a = left;
    const Bundle *b = right;
    return (a->bottom - a->top > b->bottom - b->top) - (a->bottom - a->top < b->bottom - b->top);
}

static bool is_lane_free(const Gutter *gutter, const Bundle *bundle, int lane) {
    for (size_t row = bundle->top; row <= bundle->bottom; row++)
        if (!strchr(" -", *lane_cell(gutter, row, lane)))
            return false;
    return true;
}

static void draw_joint(Gutter *gutter, const Bundle *bundle, int lane, size_t row) {
    char *cell = lane_cell(gutter, row, lane);
    char *end = gutter->cells + ((row + 1) * GUTTER_COLUMNS);
    *cell = row == bundle->top ? '.' : '+';
    if (row == bundle->bottom)
        *cell = '\'';
    while (++cell < end)
        if (*cell == ' ')
            *cell = '-';
    if (row % 2 == 0)
        end[-1] = '>';
}

static void draw_bundle(Gutter *gutter, const Bundle *bundle) {
    int lane = 0;
    while (lane < MAX_LANES && !is_lane_free(gutter, bundle, lane))
        lane++;
    if (lane == MAX_LANES)
        return;
    gutter->lanes = MAX(gutter->lanes, lane + 1);
    for (size_t row = bundle->top; row <= bundle->bottom; row++)
        *lane_cell(gutter, row, lane) = '|';
    draw_joint(gutter, bundle, lane, 2 * (size_t)bundle->target->index);
    const GPtrArray *sources = bundle->target->predecessors;
    for (guint i = 0; i < sources->len; i++)
        draw_joint(gutter, bundle, lane,
                   (2 * (size_t)((const IrFlowNode *)sources->pdata[i])->index) + 1);
}

static Gutter draw_edges(IrDominance *dominance, const IrRegion *region) {
    g_autoptr(GArray) bundles = g_array_new(FALSE, FALSE, sizeof(Bundle));
    Gutter gutter = {0};
    for (const IrBlock *block = region->first; block; block = block->next, gutter.rows += 2) {
        const IrFlowNode *node = ir_flow_node(dominance, block);
        Bundle bundle = {node, gutter.rows, gutter.rows};
        for (guint i = 0; i < node->predecessors->len; i++) {
            size_t row =
                (2 * (size_t)((const IrFlowNode *)node->predecessors->pdata[i])->index) + 1;
            bundle.top = MIN(bundle.top, row);
            bundle.bottom = MAX(bundle.bottom, row);
        }
        if (node->predecessors->len)
            g_array_append_val(bundles, bundle);
    }
    gutter.cells = g_strnfill(gutter.rows * GUTTER_COLUMNS, ' ');
    g_array_sort(bundles, compare_lengths);
    for (guint i = 0; i < bundles->len; i++)
        draw_bundle(&gutter, &g_array_index(bundles, Bundle, i));
    return gutter;
}

HistoryReport *history_cfg_report(const Ir *ir, int64_t step, const IrRegion *region) {
    HistoryReport *report = start_report("Control flow", step, region);
    g_autoptr(IrDominance) dominance = ir_dominance_new(ir);
    Gutter gutter = draw_edges(dominance, region);
    int width = (gutter.lanes * LANE_COLUMNS) + 1;
    size_t row = 0;
    for (const IrBlock *block = region->first; block; block = block->next, row += 2) {
        const IrFlowNode *node = ir_flow_node(dominance, block);
        const char *lanes = gutter.cells + ((row + 1) * GUTTER_COLUMNS) - width;
        int64_t count = block->last ? (int64_t)ir_op_position(dominance, block->last) + 1 : 0;
        g_autofree char *sources = block_names(node->predecessors);
        history_report_add(report, step, first_op(block),
                           "%.*s ^%s: %" G_GINT64_FORMAT " op%s%s%s%s", width, lanes, block->name,
                           count, history_plural(count), *sources ? ", from " : "", sources,
                           node->reachable ? "" : ", unreachable");
        g_autofree char *last = block->last ? ir_print_op_summary(ir, block->last) : NULL;
        history_report_add(report, step, block->last ? block->last->node.id : first_op(block),
                           "%.*s   %s", width, lanes + GUTTER_COLUMNS, last ? last : "(empty)");
    }
    g_free(gutter.cells);
    return report;
}

typedef struct {
    const IrFlowNode *node;
    size_t depth;
    bool is_last;
} Branch;

static void add_tree(HistoryReport *report, int64_t step, const IrFlowNode *entry) {
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Branch));
    g_autoptr(GString) trunks = g_string_new("");
    g_array_append_vals(stack, &(Branch){entry, 0, true}, 1);
    while (stack->len) {
        Branch branch = g_array_index(stack, Branch, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        const IrFlowNode *node = branch.node;
        g_string_truncate(trunks, 2 * MIN(branch.depth, MAX_TREE_DEPTH));
        g_autofree char *under =
            branch.depth > MAX_TREE_DEPTH
                ? g_strdup_printf("  (under ^%s)", node->dominator->block->name)
                : g_strdup("");
        const char *twig = branch.is_last ? "`-" : "|-";
        history_report_add(report, step, first_op(node->block), "%s%s^%s%s", trunks->str,
                           branch.depth ? twig : "  ", node->block->name, under);
        g_string_append(trunks, branch.is_last ? "  " : "| ");
        for (guint i = node->dominated->len; i-- > 0;) {
            Branch child = {node->dominated->pdata[i], branch.depth + 1,
                            i + 1 == node->dominated->len};
            g_array_append_val(stack, child);
        }
    }
}

HistoryReport *history_dominators_report(const Ir *ir, int64_t step, const IrRegion *region) {
    HistoryReport *report = start_report("Dominator tree", step, region);
    g_autoptr(IrDominance) dominance = ir_dominance_new(ir);
    if (region->first)
        add_tree(report, step, ir_flow_node(dominance, region->first));
    for (const IrBlock *block = region->first; block; block = block->next)
        if (!ir_flow_node(dominance, block)->reachable)
            history_report_add(report, step, first_op(block), "  ^%s is unreachable", block->name);
    return report;
}
