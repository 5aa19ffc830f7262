/* Keeps irstep's mirror equal to the compiler's IR.
 *
 * While the compiler works, hooks and listeners only note which ops and blocks may have changed:
 * an op is often incomplete at that time. mirror_sync then looks at those, and writes the edits. */
#ifndef PROBE_ENGINE_MIRROR_MIRROR_H
#define PROBE_ENGINE_MIRROR_MIRROR_H

#include "probe/engine/mirror/edits.h"
#include "probe/engine/mirror/names.h"
#include "probe/engine/mirror/nodes.h"

/* Of a wide op: one operand may have changed or, with no `use`, a rewriter announced a change. */
typedef struct {
    Node *op;
    Use *use;
} WideChange;

typedef struct {
    ValueNode *value;
    size_t count; /* of the next `replacing_ids` */
} Replacement;

typedef LIST(ValueNode *) ValueNodeList;

struct Mirror {
    Edits edits;
    Changes changes;
    size_t op_count, ref_count;
    size_t compared;    /* ops looked at so far, as a measure of work */
    bool is_converting; /* ops may fail their verifiers by design */
    bool is_committing;
    bool is_verified;           /* MLIR has passed the IR that is being loaded */
    NodeList unannounced_casts; /* made while either is set */
    /* With no listener to say so, a value that is erased was replaced by what its users use now. */
    bool infers_replacements;
    /* A pass may redirect all uses first, and erase the ops later. While this is set, a comparison
     * leaves such users for the step that erases the op. */
    bool postpones_uses;
    bool lacks_operands; /* a user that it left has a null operand */
    bool has_seen_branches;

    /* The rest is for the files of the mirror. */
    WireControl *control;
    Forms *forms;
    Names names;
    Arena arena;
    Map pages;            /* of slots, which hold the nodes by their real addresses */
    Map destroyed_values; /* destroyed while still in use */
    Walk through_nodes, through_ops;
    uint32_t round, stamps;
    bool is_blind;
    NodeList displaced_ops, displaced_blocks, reshuffled_blocks, suspects, reprints, scopes;
    LIST(WideChange) wide_changes;
    ValueNodeList lost_values;  /* their users must have changed */
    ValueNodeList stray_values; /* used, and perhaps not in the mirror */
    LIST(Replacement) replacements;
    NumberList replacing_ids;
    NodeList stack;
    ValueNodeList targets;
    LIST(OperandFacts) operands;
    Map scratch;
};

void mirror_start(Mirror *mirror, Forms *forms, SourceNames *source);
void mirror_free(Mirror *mirror);

/* ---- Nodes, and what happens to the IR (events.c) ---- */

/* The slots are in the order of the compiler's memory, so a walk of the IR walks them too. A hash
 * table would miss the cache for each op. */
enum { MIRROR_SLOT_BYTES = 64, MIRROR_PAGE_SLOTS = 256 };

static inline uint64_t mirror_page_key(const void *real) {
    return (uintptr_t)real | ((MIRROR_SLOT_BYTES * MIRROR_PAGE_SLOTS) - 1);
}

static inline Node **mirror_slot(void *page, const void *real) {
    return (Node **)page + ((uintptr_t)real / MIRROR_SLOT_BYTES % MIRROR_PAGE_SLOTS);
}

/* These give NULL for what the mirror has never met, and take NULL too. */
static inline Node *mirror_find_real(const Mirror *mirror, const void *real, bool is_block) {
    void *page = map_get(&mirror->pages, mirror_page_key(real));
    Node *node = page ? *mirror_slot(page, real) : NULL;
    while (node && (node->real != real || node->is_block != is_block))
        node = node->same_slot;
    return node;
}

static inline Node *mirror_find(const Mirror *mirror, const Operation *op) {
    return mirror_find_real(mirror, op, false);
}

static inline Node *mirror_find_block(const Mirror *mirror, const Block *block) {
    return mirror_find_real(mirror, block, true);
}

/* Ops and their nodes mostly lie in memory as they stand in the IR, and are visited in that order.
 */
static inline void mirror_read_ahead(Mirror *mirror, const Node *op) {
    walk_read_ahead(&mirror->through_nodes, op);
    walk_read_ahead(&mirror->through_ops, op->real);
}

/* The value may have been freed. */
const ValueNode *mirror_find_value(const Mirror *mirror, ValueRef value);

/* NULL unless irstep has the op. */
static inline Node *mirror_find_sent(const Mirror *mirror, const Operation *op) {
    Node *node = mirror_find(mirror, op);
    return node && node->is_mirrored ? node : NULL;
}

/* The same for the nearest op, from `op` outwards, that irstep has. */
Node *mirror_find_around(const Mirror *mirror, Operation *op);

/* These make the node if need be. */
Node *mirror_op(Mirror *mirror, Operation *op);
Node *mirror_block(Mirror *mirror, Block *block);
ValueNode *mirror_value(Mirror *mirror, ValueRef value);
uint32_t mirror_id(Mirror *mirror, Node *node);
uint32_t mirror_value_id(Mirror *mirror, ValueRef value);

/* No node has it yet. */
static inline uint32_t mirror_new_stamp(Mirror *mirror) {
    return ++mirror->stamps;
}

/* Whether the node is new to the set of those with that stamp. */
static inline bool node_stamp(Node *node, uint32_t stamp) {
    bool is_new = node->stamp != stamp;
    node->stamp = stamp;
    return is_new;
}

/* The op or the block comes, moves or goes. */
void mirror_displace(Mirror *mirror, Node *node);
/* The ops of `from`, from `first` up to `end`, are about to go into another place. */
void mirror_splice(Mirror *mirror, Block *from, Operation *first, const Operation *end,
                   Block *into);
void mirror_clone(Mirror *mirror, const Operation *original, Operation *copy);
void mirror_destroy_op(Mirror *mirror, Operation *op);
void mirror_destroy_block(Mirror *mirror, Block *block);

/* A rewriter says that it inserts, moves or erases this. */
static inline void mirror_announce(const Mirror *mirror, Node *node) {
    node->announced = mirror->round + 1;
}

Node *mirror_announce_change(Mirror *mirror, Operation *op);
/* Any of `to` may be NULL. */
void mirror_replace(Mirror *mirror, ValueRef from, const ValueRef *to, size_t count);
/* WIRE_OP_REPLACED, WIRE_OP_ERASED or 0. */
void mirror_mark(Mirror *mirror, Node *op, uint8_t mark);

/* These ask the next sync to look at the op, at all that it holds, or at some of its users. */
static inline void mirror_suspect(Mirror *mirror, Node *op) {
    if (!op->is_suspected)
        LIST_ADD(mirror->suspects, op);
    op->is_suspected = true;
}

void mirror_suspect_within(Mirror *mirror, Node *op);
void mirror_suspect_users(Mirror *mirror, const Node *op, size_t most);

/* Whether the next sync has anything to look at. */
static inline bool mirror_has_news(const Mirror *mirror) {
    return (mirror->displaced_ops.count | mirror->displaced_blocks.count |
            mirror->reshuffled_blocks.count | mirror->suspects.count | mirror->scopes.count |
            mirror->lost_values.count | mirror->wide_changes.count) != 0;
}

/* ---- Bringing the mirror up to date (sync.c) ---- */

/* The caller must then send and clear any edits. */
void mirror_sync(Mirror *mirror);
/* Hooks were not listening, so at the next sync any op in `scope` may be gone. */
void mirror_go_blindly(Mirror *mirror, Node *scope);
Node *mirror_add_root(Mirror *mirror, Operation *op);
/* Forgets the root and all that it holds, with no edit. */
void mirror_drop_root(Mirror *mirror, Node *root);

/* ---- One op's or block's own state (state.c) ---- */

/* Whether the op is not as the mirror has it. It does not look into regions. */
bool mirror_differs(const Mirror *mirror, const Node *op);
/* Whether it differs only in using other values of the same types, or none. */
bool mirror_is_only_redirected(Mirror *mirror, const Node *op);

/* ---- For the files of the mirror ---- */

void mirror_suspect_use(Mirror *mirror, Use *use);
void mirror_release(Mirror *mirror, Node *node);
void mirror_release_value(Mirror *mirror, ValueNode *value);
void mirror_add_replacement(Mirror *mirror, ValueNode *value, uint32_t by);
void mirror_note_edge(Mirror *mirror, Node *op);
void mirror_note_block_change(Mirror *mirror, Node *block);
void mirror_note_if_silent(Mirror *mirror, WireObservation kind, Node *op);
bool mirror_is_plainly_unchanged(const Mirror *mirror, const Node *op);
void mirror_write_insertion(Mirror *mirror, Node *op, uint32_t parent, uint32_t after);
/* With `reprints`, its form is made again even if the op itself is as it was. */
void mirror_refresh(Mirror *mirror, Node *op, bool reprints);
/* `changes` are all of one op, in the order of its operands. False if it must be read whole. */
bool mirror_redirect(Mirror *mirror, const WideChange *changes, size_t count);
void mirror_read_arguments(Mirror *mirror, Node *block);
void mirror_write_arguments(Mirror *mirror, Node *block);
/* Gives a value its name, or lets it keep the one that it has had. */
void mirror_name(Mirror *mirror, ValueNode *value, Uniqued location, uint32_t scope, NameKind kind);
uint32_t mirror_scope_within(const Node *op);
void mirror_rescope(Mirror *mirror, Node *node);

#endif
