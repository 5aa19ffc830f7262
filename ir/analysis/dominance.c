#include "ir/analysis/dominance.h"

struct IrDominance {
    const Ir *ir;
    GHashTable *nodes;     /* IrBlock -> IrFlowNode */
    GHashTable *positions; /* IrOp -> its position + 1 */
};

static void free_node(void *pointer) {
    IrFlowNode *node = pointer;
    g_ptr_array_unref(node->successors);
    g_ptr_array_unref(node->predecessors);
    g_ptr_array_unref(node->dominated);
    g_free(node);
}

IrDominance *ir_dominance_new(const Ir *ir) {
    IrDominance *dominance = g_new(IrDominance, 1);
    *dominance = (IrDominance){ir, g_hash_table_new_full(NULL, NULL, NULL, free_node),
                               g_hash_table_new(NULL, NULL)};
    return dominance;
}

void ir_dominance_free(IrDominance *dominance) {
    if (!dominance)
        return;
    g_hash_table_unref(dominance->nodes);
    g_hash_table_unref(dominance->positions);
    g_free(dominance);
}

static void add_edges(IrDominance *dominance, IrFlowNode *node) {
    const IrOp *last = node->block->last;
    for (uint32_t i = 0; last && i < last->form->successor_count; i++) {
        const IrBlock *target = ir_block(dominance->ir, ir_op_successor(last, i));
        if (!target || target->region != node->block->region)
            continue;
        IrFlowNode *successor = g_hash_table_lookup(dominance->nodes, target);
        g_ptr_array_add(node->successors, successor);
        g_ptr_array_add(successor->predecessors, node);
    }
}

typedef struct {
    IrFlowNode *node;
    guint next;
} Visit;

/* A depth-first walk along edges, or down the tree. It sets `enter` and `leave`, and returns the
 * nodes in post-order. */
static GPtrArray *walk(IrFlowNode *entry, bool down_tree) {
    GPtrArray *order = g_ptr_array_new();
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_array_append_vals(stack, &(Visit){entry, 0}, 1);
    entry->reachable = true;
    for (uint32_t clock = 0; stack->len; clock++) {
        Visit *top = &g_array_index(stack, Visit, stack->len - 1);
        const GPtrArray *next = down_tree ? top->node->dominated : top->node->successors;
        if (top->next == next->len) {
            top->node->leave = clock;
            g_ptr_array_add(order, top->node);
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        IrFlowNode *node = next->pdata[top->next++];
        if (down_tree || !node->reachable) {
            node->reachable = true;
            node->enter = clock + 1;
            g_array_append_vals(stack, &(Visit){node, 0}, 1);
        }
    }
    return order;
}

/* A dominator is left after all that it dominates. */
static const IrFlowNode *meet(const IrFlowNode *one, const IrFlowNode *other) {
    while (one != other) {
        if (one->leave < other->leave)
            one = one->dominator;
        else
            other = other->dominator;
    }
    return one;
}

/* A block in the algorithm of Lengauer and Tarjan. Its place in an array is its number. */
typedef struct Vertex {
    IrFlowNode *node;
    struct Vertex *parent, *ancestor, *best, *semi, *dominator;
    struct Vertex *bucket, *next_in_bucket;
} Vertex;

/* The vertex with the least semidominator on the way up from `vertex`, which it shortens. */
static Vertex *evaluate(Vertex *vertex, GPtrArray *path) {
    for (Vertex *at = vertex; at->ancestor && at->ancestor->ancestor; at = at->ancestor)
        g_ptr_array_add(path, at);
    while (path->len) {
        Vertex *at = g_ptr_array_steal_index_fast(path, path->len - 1);
        if (at->ancestor->best->semi < at->best->semi)
            at->best = at->ancestor->best;
        at->ancestor = at->ancestor->ancestor;
    }
    return vertex->best;
}

static int compare_entries(const void *left, const void *right) {
    return (*(IrFlowNode *const *)left)->enter < (*(IrFlowNode *const *)right)->enter ? -1 : 1;
}

/* In pre-order, with their parents in the walk. `by_index` finds the vertex of a block. */
static Vertex *number_vertices(GPtrArray *reached, Vertex **by_index) {
    g_ptr_array_sort(reached, compare_entries);
    Vertex *vertices = g_new(Vertex, reached->len);
    for (guint i = 0; i < reached->len; i++) {
        IrFlowNode *node = reached->pdata[i];
        Vertex *parent = i ? &vertices[i - 1] : NULL;
        while (parent && parent->node->leave < node->leave)
            parent = parent->parent;
        vertices[i] =
            (Vertex){.node = node, .parent = parent, .best = &vertices[i], .semi = &vertices[i]};
        by_index[node->index] = &vertices[i];
    }
    return vertices;
}

static void find_dominators(IrFlowNode *entry, guint block_count) {
    g_autoptr(GPtrArray) reached = walk(entry, false);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_autofree Vertex **by_index = g_new0(Vertex *, block_count);
    g_autofree Vertex *vertices = number_vertices(reached, by_index);
    for (Vertex *vertex = vertices + reached->len - 1; vertex > vertices; vertex--) {
        for (guint i = 0; i < vertex->node->predecessors->len; i++) {
            Vertex *from = by_index[((IrFlowNode *)vertex->node->predecessors->pdata[i])->index];
            Vertex *semi = from ? evaluate(from, path)->semi : vertex;
            vertex->semi = MIN(vertex->semi, semi);
        }
        vertex->next_in_bucket = vertex->semi->bucket;
        vertex->semi->bucket = vertex;
        Vertex *parent = vertex->ancestor = vertex->parent;
        g_assert(parent);
        for (Vertex *each = g_steal_pointer(&parent->bucket); each; each = each->next_in_bucket) {
            Vertex *best = evaluate(each, path);
            each->dominator = best->semi < each->semi ? best : parent;
        }
    }
    for (Vertex *vertex = vertices + 1; vertex < vertices + reached->len; vertex++) {
        g_assert(vertex->dominator);
        if (vertex->dominator != vertex->semi)
            vertex->dominator = vertex->dominator->dominator;
        vertex->node->dominator = vertex->dominator->node;
    }
}

static void analyse(IrDominance *dominance, const IrRegion *region) {
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (const IrBlock *block = region->first; block; block = block->next) {
        IrFlowNode *node = g_new(IrFlowNode, 1);
        *node = (IrFlowNode){.block = block,
                             .index = nodes->len,
                             .successors = g_ptr_array_new(),
                             .predecessors = g_ptr_array_new(),
                             .dominated = g_ptr_array_new()};
        g_hash_table_insert(dominance->nodes, (void *)block, node);
        g_ptr_array_add(nodes, node);
    }
    for (guint i = 0; i < nodes->len; i++)
        add_edges(dominance, nodes->pdata[i]);
    find_dominators(nodes->pdata[0], nodes->len);
    for (guint i = 0; i < nodes->len; i++) {
        IrFlowNode *node = nodes->pdata[i];
        if (node->dominator)
            g_ptr_array_add(node->dominator->dominated, node);
    }
    g_ptr_array_unref(walk(nodes->pdata[0], true));
}

const IrFlowNode *ir_flow_node(IrDominance *dominance, const IrBlock *block) {
    if (!g_hash_table_contains(dominance->nodes, block))
        analyse(dominance, block->region);
    return g_hash_table_lookup(dominance->nodes, block);
}

bool ir_block_dominates(IrDominance *dominance, const IrBlock *upper, const IrBlock *lower) {
    if (upper == lower)
        return true;
    const IrFlowNode *above = ir_flow_node(dominance, upper);
    const IrFlowNode *below = ir_flow_node(dominance, lower);
    return !below->reachable ||
           (above->reachable && above->enter <= below->enter && below->leave <= above->leave);
}

const IrBlock *ir_common_dominator(IrDominance *dominance, const IrBlock *one,
                                   const IrBlock *other) {
    const IrFlowNode *first = ir_flow_node(dominance, one);
    const IrFlowNode *second = ir_flow_node(dominance, other);
    return first->reachable && second->reachable ? meet(first, second)->block : NULL;
}

GPtrArray *ir_path_avoiding(IrDominance *dominance, const IrBlock *target, const IrBlock *avoided) {
    /* Searching backwards leaves each node with the way on, so the path reads off in order. */
    g_autoptr(GHashTable) onward = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    if (target != avoided) {
        g_ptr_array_add(queue, (void *)ir_flow_node(dominance, target));
        g_hash_table_insert(onward, (void *)target, NULL);
    }
    for (guint i = 0; i < queue->len; i++) {
        const IrFlowNode *node = queue->pdata[i];
        for (guint j = 0; j < node->predecessors->len; j++) {
            IrFlowNode *from = node->predecessors->pdata[j];
            if (from->block == avoided || g_hash_table_contains(onward, from->block))
                continue;
            g_hash_table_insert(onward, (void *)from->block, (void *)node->block);
            g_ptr_array_add(queue, from);
        }
    }
    GPtrArray *path = g_ptr_array_new();
    for (void *block = target->region->first; g_hash_table_contains(onward, block);
         block = g_hash_table_lookup(onward, block))
        g_ptr_array_add(path, block);
    return path;
}

uint32_t ir_op_position(IrDominance *dominance, const IrOp *op) {
    if (!op->block)
        return 0;
    if (!g_hash_table_contains(dominance->positions, op)) {
        uint32_t count = 0;
        for (IrOp *each = op->block->first; each; each = each->next)
            g_hash_table_insert(dominance->positions, each, GUINT_TO_POINTER(++count));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(dominance->positions, op)) - 1;
}

bool ir_region_is_graph(const IrRegion *region) {
    const IrOp *op = region->op;
    return region->first == region->last && (ir_op_has(op, WIRE_TRAIT_UNREGISTERED) ||
                                             op->form->region_is_graph[region - op->regions]);
}

const IrOp *ir_op_in_region(const IrRegion *region, const IrOp *op) {
    while (op->block && op->block->region != region)
        op = ir_op_parent(op);
    return op->block ? op : NULL;
}

bool ir_value_dominates(IrDominance *dominance, const IrValue *value, const IrOp *user) {
    const IrBlock *home = ir_value_block(value);
    const IrOp *holder = home ? ir_op_in_region(home->region, user) : NULL;
    if (!holder)
        return false;
    if (holder->block != home)
        return ir_block_dominates(dominance, home, holder->block);
    const IrOp *definition = ir_value_op(value);
    return !definition || ir_region_is_graph(home->region) ||
           ir_op_position(dominance, definition) < ir_op_position(dominance, holder);
}

bool ir_use_is_dominated(IrDominance *dominance, const IrValue *value, const IrOp *user) {
    const IrBlock *block = user->block;
    return !block || (block->previous && !ir_flow_node(dominance, block)->reachable) ||
           ir_value_dominates(dominance, value, user);
}
