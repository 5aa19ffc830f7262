/* What irstep's mirror holds now, tied to the compiler's own ops, blocks and values. A node
 * outlives what it stands for, until its run ends. */
#ifndef PROBE_ENGINE_MIRROR_NODES_H
#define PROBE_ENGINE_MIRROR_NODES_H

#include "probe/engine/mirror/forms.h"

/* No step may do work for each operand of an op that has more. */
enum { WIDE_OPERANDS = 64 };

typedef struct Node Node;
typedef struct Use Use;

/* A value, or a block as a successor. */
typedef struct {
    const void *identity;
    Uniqued type; /* NULL for a block */
    Use *uses;
    const char *name;
    uint32_t id;
    bool is_mirrored, is_destroyed, is_replaced;
    bool was_retyped; /* at some time while it had users */
} ValueNode;

struct Use {
    ValueNode *value;
    Use *next, **link;
    Node *user;
};

/* The ops of a block, or the blocks of a region. */
typedef struct {
    Node *first, *owner;
} Chain;

/* An op or a block. Its values and then its chains follow it in memory: an op's results and
 * regions, or a block's label and ops. */
struct Node {
    union { /* NULL once it is destroyed */
        void *real;
        Operation *op;
        Block *block;
    };
    Chain *chain;
    Node *previous, *next;
    Node *same_slot; /* see mirror_find_real */
    uint32_t id;     /* given when it is first needed */
    /* The rounds of mirror_sync in which it was put in the mirror, known to be in its place, and
     * announced by a rewriter. */
    uint32_t born, settled, announced;
    uint32_t value_count, chain_count;
    uint32_t stamp; /* for a set: see mirror_new_stamp */
    bool is_block, is_root, is_mirrored;
    bool is_displaced; /* it may have left its place */
    union {
        struct {
            bool dangles; /* it uses something that was destroyed */
            bool is_suspected, is_scope, awaits_verdict, is_culprit, is_listed_as_dangling;
            uint8_t mark : 4, sent_flags : 4; /* WireOpFlag */
            bool has_dominators;              /* in each of its regions */
            uint32_t ref_count;
            uint32_t checked;  /* the round in which it last passed its own verifier */
            uint32_t original; /* the op that it is a clone of */
            Form *form;
            uint64_t fingerprint; /* of the op's own memory, when it was last read whole; else 0 */
            Uniqued kind, location;
            uint64_t content;
            uint64_t order; /* it grows along the block */
            Use *refs;      /* operands, then successors */
        };
        struct {
            bool is_reshuffled; /* too many ops came or went to note each */
            uint32_t scope;     /* for names */
            uint32_t argument_count;
            ValueNode **arguments;
            /* See dominance.c. */
            Node *dominator;
            uint32_t rank, subtree_start, subtree_size, next_start;
        };
    };
};

typedef LIST(Node *) NodeList;
typedef LIST(Use *) UseList;

static inline ValueNode *node_values(const Node *node) {
    return (ValueNode *)(node + 1);
}

static inline Chain *node_chains(const Node *node) {
    return (Chain *)(node_values(node) + node->value_count);
}

/* An op's block, or a block's op. */
static inline Node *node_owner(const Node *node) {
    return node->chain ? node->chain->owner : NULL;
}

/* The op around an op or a block. */
static inline Node *node_parent(const Node *node) {
    Node *owner = node_owner(node);
    return owner && owner->is_block ? node_owner(owner) : owner;
}

static inline Node *node_root(Node *node) {
    while (node_parent(node))
        node = node_parent(node);
    return node;
}

/* An op holds itself. `inner` may be NULL. */
static inline bool node_holds(const Node *outer, const Node *inner) {
    while (inner && inner != outer)
        inner = node_parent(inner);
    return inner != NULL;
}

static inline bool node_is_live(const Node *node) {
    return node->real && node->is_mirrored;
}

static inline bool node_is_wide(const Node *op) {
    return op->ref_count > WIDE_OPERANDS;
}

static inline bool node_has(const Node *op, uint32_t trait) {
    return (op->form->traits & trait) != 0;
}

static inline bool nodes_contain(const NodeList *list, const Node *wanted) {
    LIST_EACH (node, *list)
        if (node == wanted)
            return true;
    return false;
}

/* One step may list much of the IR. */
static inline void nodes_read_ahead(const NodeList *list, size_t index) {
    if (index + READ_AHEAD_ITEMS >= list->count)
        return;
    read_ahead(list->items[index + READ_AHEAD_ITEMS], 4);
    read_ahead(list->items[index + (READ_AHEAD_ITEMS / 2)]->real, 2);
}

// NOLINTBEGIN(bugprone-macro-parentheses): an argument is the name of the loop's variable.
#define EACH_NODE(node, list)                                                                      \
    LIST_EACH (node, list)                                                                         \
        if (nodes_read_ahead(&(list), node##_index), true)
#define EACH_VALUE(value, node)                                                                    \
    for (ValueNode *value = node_values(node); (value) < (ValueNode *)node_chains(node); (value)++)
#define EACH_CHAIN(chain, node)                                                                    \
    for (Chain *chain = node_chains(node); (chain) < node_chains(node) + (node)->chain_count;      \
         (chain)++)
#define EACH_CHILD(child, node)                                                                    \
    EACH_CHAIN (child##_chain, node)                                                               \
        for (Node *child = child##_chain->first; child; (child) = (child)->next)
// NOLINTEND(bugprone-macro-parentheses)

static inline void use_set(Use *use, ValueNode *to) {
    if (use->value) {
        *use->link = use->next;
        if (use->next)
            use->next->link = use->link;
    }
    use->value = to;
    if (!to)
        return;
    use->next = to->uses;
    use->link = &to->uses;
    to->uses = use;
    if (use->next)
        use->next->link = &use->next;
}

typedef struct {
    WireObservation kind;
    Node *op;
} SilentChange;

/* What one round of mirror_sync found. */
typedef struct {
    NodeList touched;     /* new or changed, or the parent of a changed boundary */
    NodeList moved;       /* with all that they hold */
    NodeList blocks;      /* their ends may have changed */
    NodeList rewired;     /* the blocks of these ops, or their branches, changed */
    NumberList symbols;   /* defined, erased or changed */
    NodeList definitions; /* symbols that are new, renamed or in a new place */
    bool has_lost_symbol;
    UseList redirected; /* of wide ops, which are not `touched` for that */
    NodeList dangling;
    LIST(SilentChange) silent; /* no rewriter announced these */
} Changes;

void changes_clear(Changes *changes);
void changes_free(Changes *changes);

#endif
