/* By Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm". A block's `rank` is its
 * place in postorder, from 1, so it is higher for a block's dominator. */
#include "probe/engine/verify/dominance.h"

typedef struct {
    Node *block;
    const Node *last; /* its terminator */
    uint32_t next_ref;
} BlockVisit;

static Node *next_successor(BlockVisit *visit) {
    while (visit->last && visit->next_ref < visit->last->ref_count) {
        ValueNode *label = visit->last->refs[visit->next_ref++].value;
        Node *block = label && !label->type ? (Node *)label - 1 : NULL;
        if (block && block->chain == visit->block->chain && !block->dominator)
            return block;
    }
    return NULL;
}

/* It leaves each block's parent in the walk as a first guess at its dominator. */
static void list_in_postorder(Node *entry, NodeList *order) {
    LIST(BlockVisit) open = {};
    entry->dominator = entry;
    for (Node *block = entry; block || open.count;) {
        if (block) {
            BlockVisit visit = {block, node_chains(block)->first, 0};
            while (visit.last && visit.last->next)
                visit.last = visit.last->next;
            LIST_ADD(open, visit);
        }
        BlockVisit *top = &open.items[open.count - 1];
        if ((block = next_successor(top))) {
            block->dominator = top->block;
            continue;
        }
        LIST_ADD(*order, top->block);
        top->block->rank = (uint32_t)order->count;
        open.count--;
    }
    LIST_FREE(open);
}

/* `next_start` marks the blocks that are known to lie under the result, so that each of many
 * predecessors does not climb the same path. */
static Node *common_dominator(const Node *block, uint32_t mark) {
    Node *common = block->dominator;
    for (const Use *edge = node_values(block)->uses; edge; edge = edge->next) {
        Node *from = node_owner(edge->user);
        if (!from || from->chain != block->chain || !from->rank)
            continue;
        while (from != common && from->next_start != mark) {
            Node **lower = from->rank < common->rank ? &from : &common;
            (*lower)->next_start = mark;
            *lower = (*lower)->dominator;
        }
    }
    return common;
}

size_t dominance_compute(const Chain *region) {
    size_t count = 0;
    for (Node *block = region->first; block; block = block->next, count++) {
        block->dominator = NULL;
        block->rank = block->next_start = block->subtree_start = 0;
        block->subtree_size = 1;
    }
    NodeList order = {};
    if (region->first)
        list_in_postorder(region->first, &order);
    size_t below_entry = order.count - (order.count > 0);
    uint32_t marks = 0;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = below_entry; i-- > 0;) {
            Node *common = common_dominator(order.items[i], ++marks);
            has_changed |= common != order.items[i]->dominator;
            order.items[i]->dominator = common;
        }
    }
    for (size_t i = 0; i < below_entry; i++)
        order.items[i]->dominator->subtree_size += order.items[i]->subtree_size;
    for (size_t i = order.count; i-- > 0;) {
        Node *block = order.items[i];
        if (i < below_entry) {
            block->subtree_start = block->dominator->next_start;
            block->dominator->next_start += block->subtree_size;
        }
        block->next_start = block->subtree_start + 1;
    }
    LIST_FREE(order);
    return count;
}
