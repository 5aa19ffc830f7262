/* Puts ops and blocks in their places in the mirror, parents first, and erases last.
 *
 * Nodes that are not displaced are in the right order among themselves. So a displaced one is
 * right once it follows its real predecessor, and that costs nothing for the rest of its block. */
#include "probe/engine/mirror/mirror.h"

enum {
    LONGEST_SHORT_BODY = 4,    /* an op's syntax may show or depend on a body this short */
    LONGEST_LISTED_MOVE = 256, /* a longer run is checked with its whole region */
};

static void unlink_run(const Node *first, const Node *last) {
    *(first->previous ? &first->previous->next : &first->chain->first) = last->next;
    if (last->next)
        last->next->previous = first->previous;
}

static void link_run(Node *first, Node *last, Chain *chain, Node *after) {
    Node **before = after ? &after->next : &chain->first;
    first->previous = after;
    last->next = *before;
    *before = first;
    if (last->next)
        last->next->previous = last;
}

/* Numbers `count` ops from `first` on. Where the gap is too tight it takes in the ops that follow,
 * which keeps the cost logarithmic on average. */
static void order_run(Node *first, const Node *last, uint64_t count) {
    const uint64_t stride = (uint64_t)1 << 28;
    uint64_t low = first->previous ? first->previous->order : (uint64_t)1 << 62;
    if (!first->previous && last->next)
        low = last->next->order - ((count + 1) * stride);
    for (; last->next && (last->next->order - low) / (count + 1) <= count; count++)
        last = last->next;
    uint64_t step = last->next ? least_of(stride, (last->next->order - low) / (count + 1)) : stride;
    for (Node *node = first; node != last->next; node = node->next)
        node->order = low += step;
}

void mirror_note_if_silent(Mirror *mirror, WireObservation kind, Node *op) {
    if (mirror->is_converting || op->announced == mirror->round)
        return;
    for (const Node *outer = node_parent(op); outer; outer = node_parent(outer))
        if (outer->announced == mirror->round || outer->born == mirror->round)
            return;
    SilentChange change = {kind, op};
    LIST_ADD(mirror->changes.silent, change);
}

/* The op came, goes or changed: what does that mean for its block and its parent? */
void mirror_note_edge(Mirror *mirror, Node *op) {
    Node *block = node_owner(op);
    if (op->form->symbol)
        LIST_ADD(mirror->changes.symbols, op->form->symbol);
    if (!block || node_owner(block)->born == mirror->round)
        return;
    Node *parent = node_owner(block);
    bool ends = !op->next || node_has(op, WIRE_TRAIT_TERMINATOR);
    if (ends)
        LIST_ADD(mirror->changes.blocks, block);
    const ValueNode *last = op->ref_count ? op->refs[op->ref_count - 1].value : NULL;
    if (last && !last->type)
        LIST_ADD(mirror->changes.rewired, parent);
    if (parent->form->is_sound && node_has(parent, WIRE_TRAIT_ISOLATED | WIRE_TRAIT_SYMBOL_TABLE))
        return;
    const Node *beyond = node_chains(block)->first;
    for (unsigned i = 0; beyond && i < LONGEST_SHORT_BODY; i++)
        beyond = beyond->next;
    if (ends || !beyond || !parent->form->is_sound)
        LIST_ADD(mirror->reprints, parent);
}

void mirror_note_block_change(Mirror *mirror, Node *block) {
    Node *parent = node_owner(block);
    if (parent->born == mirror->round)
        return;
    LIST_ADD(mirror->changes.blocks, block);
    LIST_ADD(mirror->changes.rewired, parent);
    if (!block->previous || !node_has(parent, WIRE_TRAIT_ISOLATED) || !parent->form->is_sound)
        LIST_ADD(mirror->reprints, parent);
}

static void note_if_block_is_silent(Mirror *mirror, const Node *block) {
    if (block->announced != mirror->round && node_owner(block)->born != mirror->round)
        mirror_note_if_silent(mirror, WIRE_SAW_SILENT_CHANGE, node_owner(block));
}

static void note_what_follows(Mirror *mirror, Node *after) {
    if (after && node_has(after, WIRE_TRAIT_TERMINATOR))
        LIST_ADD(mirror->changes.touched, after);
}

static void insert_op(Mirror *mirror, Node *node, Chain *chain, Node *after) {
    node->chain = chain;
    node->is_mirrored = true;
    node->born = mirror->round;
    mirror->op_count++;
    mirror->ref_count += node->ref_count;
    if (chain) {
        link_run(node, node, chain, after);
        order_run(node, node, 1);
    }
    mirror_write_insertion(mirror, node, chain ? chain->owner->id : 0, after ? after->id : 0);
    LIST_ADD(mirror->changes.touched, node);
    if (node->form->symbol)
        LIST_ADD(mirror->changes.definitions, node);
    note_what_follows(mirror, after);
    mirror_note_edge(mirror, node);
    mirror_note_if_silent(mirror, WIRE_SAW_SILENT_INSERT, node);
    if ((mirror->is_converting || mirror->is_committing) && node->announced != mirror->round &&
        text_equals(kind_name(node->kind), text_of("builtin.unrealized_conversion_cast")))
        LIST_ADD(mirror->unannounced_casts, node);
}

static void start_block_edit(Mirror *mirror, WireEdit kind, const Node *block) {
    const Node *owner = node_owner(block);
    edits_start(&mirror->edits, kind, block->id);
    edits_place(&mirror->edits, owner->id, block->previous ? block->previous->id : 0);
    edits_number(&mirror->edits, (uint64_t)(block->chain - node_chains(owner)));
}

static void insert_block(Mirror *mirror, Node *node, Chain *chain, Node *after) {
    ValueNode *label = node_values(node);
    node->chain = chain;
    node->born = mirror->round;
    node->scope = mirror_scope_within(chain->owner);
    link_run(node, node, chain, after);
    mirror_id(mirror, node);
    mirror_read_arguments(mirror, node);
    node->is_mirrored = label->is_mirrored = true;
    mirror_name(mirror, label, NULL, node->scope, NAME_BLOCK);
    start_block_edit(mirror, WIRE_EDIT_BLOCK_INSERT, node);
    edits_name(&mirror->edits, label->name);
    mirror_write_arguments(mirror, node);
    mirror_note_block_change(mirror, node);
    note_if_block_is_silent(mirror, node);
}

static void note_in_place(const Mirror *mirror, Node *node) {
    node->settled = mirror->round;
    node->is_displaced = false;
}

static void move_ops(Mirror *mirror, Node *first, Node *last, Chain *chain, Node *after) {
    Changes *changes = &mirror->changes;
    bool changes_function = node_owner(first)->scope != chain->owner->scope;
    bool changes_block = first->chain != chain;
    mirror_note_edge(mirror, last);
    unlink_run(first, last);
    link_run(first, last, chain, after);
    edits_start(&mirror->edits, WIRE_EDIT_OP_MOVE, first->id);
    edits_place(&mirror->edits, chain->owner->id, after ? after->id : 0);
    edits_ref(&mirror->edits, last->id);
    size_t count = 0;
    for (Node *node = first; node != last->next; node = node->next) {
        node->chain = chain;
        note_in_place(mirror, node);
        if (count++ < LONGEST_LISTED_MOVE)
            LIST_ADD(changes->moved, node);
        if (node->form->symbol && changes_block)
            LIST_ADD(changes->definitions, node);
        if (changes_function)
            mirror_rescope(mirror, node);
    }
    order_run(first, last, count);
    if (count > LONGEST_LISTED_MOVE)
        LIST_ADD(changes->rewired, node_parent(first));
    note_what_follows(mirror, after);
    mirror_note_edge(mirror, last);
    if (chain->owner->announced != mirror->round)
        mirror_note_if_silent(mirror, WIRE_SAW_SILENT_CHANGE, first);
}

static void move_blocks(Mirror *mirror, Node *first, const Node *last, Chain *chain, Node *after) {
    for (Node *node = first, *next = NULL; after != last; after = node, node = next) {
        next = node->next;
        mirror_note_block_change(mirror, node);
        unlink_run(node, node);
        link_run(node, node, chain, after);
        node->chain = chain;
        note_in_place(mirror, node);
        start_block_edit(mirror, WIRE_EDIT_BLOCK_MOVE, node);
        mirror_rescope(mirror, node);
        mirror_note_block_change(mirror, node);
        LIST_ADD(mirror->changes.rewired, chain->owner);
        const Node *op = node_chains(node)->first;
        mirror->changes.has_lost_symbol |= op && op->form->symbol;
        note_if_block_is_silent(mirror, node);
    }
}

static void move_run(Mirror *mirror, Node *first, Node *last, Chain *chain, Node *after) {
    if (first->is_block)
        move_blocks(mirror, first, last, chain, after);
    else
        move_ops(mirror, first, last, chain, after);
}

static void place_node(Mirror *mirror, Node *node, Chain *chain, Node *after) {
    note_in_place(mirror, node);
    if (!node->is_mirrored) {
        (node->is_block ? insert_block : insert_op)(mirror, node, chain, after);
        return;
    }
    const Node *before = node->previous;
    while (node->chain == chain && before && before->is_displaced)
        before = before->previous;
    if (node->chain != chain || before != after)
        move_run(mirror, node, node, chain, after);
}

static void descend(Mirror *mirror, Node *node, bool is_deep);

/* False if the list is not what the node takes it for: an op that was built at a stale insertion
 * point lies in one block and names another. */
static bool find_previous(const Mirror *mirror, const Node *node, Node **previous) {
    if (node->is_block) {
        Block *before = region_previous(block_region(node->block), node->block);
        *previous = mirror_find_block(mirror, before);
        return !before || (*previous && block_region(before) == block_region(node->block));
    }
    Operation *before = op_previous(node->op);
    *previous = mirror_find(mirror, before);
    return !before || (*previous && op_block(before) == op_block(node->op));
}

static void settle_in(Mirror *mirror, Node *node, Chain *chain) {
    NodeList *run = &mirror->stack;
    size_t base = run->count;
    Node *after = node;
    while (after && (after->is_displaced || after->chain != chain)) {
        LIST_ADD(*run, after);
        if (!find_previous(mirror, after, &after)) {
            /* Only a walk from the top finds where it is. */
            run->count = base;
            descend(mirror, node_root(chain->owner), true);
            return;
        }
    }
    for (size_t left = run->count; left > base; after = run->items[left]) {
        Node *first = run->items[--left];
        if (!first->is_mirrored || first->chain == chain) {
            place_node(mirror, first, chain, after);
            continue;
        }
        while (left > base && run->items[left]->next == run->items[left - 1])
            left--;
        move_run(mirror, first, run->items[left], chain, after);
    }
    node->settled = mirror->round;
    while (run->count > base) {
        Node *placed = run->items[--run->count];
        if (placed->born == mirror->round)
            descend(mirror, placed, false);
    }
}

static Node *settle_block(Mirror *mirror, Block *block);

/* These return NULL for what is not inside a root. */
static Node *settle_node(Mirror *mirror, Node *node) {
    if (node->is_root || (node->settled == mirror->round && !node->is_displaced))
        return node;
    Node *block = op_block(node->op) ? settle_block(mirror, op_block(node->op)) : NULL;
    if (!block)
        return NULL;
    settle_in(mirror, node, node_chains(block));
    return node->settled == mirror->round ? node : NULL;
}

static Node *settle_op(Mirror *mirror, Operation *op) {
    return settle_node(mirror, mirror_op(mirror, op));
}

static Node *settle_block(Mirror *mirror, Block *block) {
    Node *node = mirror_block(mirror, block);
    if (node->settled != mirror->round || node->is_displaced) {
        Node *parent = block_owner(block) ? settle_op(mirror, block_owner(block)) : NULL;
        if (!parent)
            return NULL;
        uint32_t index = 0;
        while (index + 1 < parent->chain_count &&
               op_region(parent->op, index) != block_region(block))
            index++;
        settle_in(mirror, node, &node_chains(parent)[index]);
        if (node->settled != mirror->round)
            return NULL;
    }
    if (node->is_reshuffled)
        descend(mirror, node, false);
    return node;
}

static bool settle(Mirror *mirror, const Node *node) {
    return node->is_block ? settle_block(mirror, node->block) : settle_op(mirror, node->op);
}

/* While the op is still in the cache. */
static bool is_leaf_and_unchanged(Mirror *mirror, const Node *node) {
    bool is_so =
        !node->chain_count && (node->born == mirror->round ||
                               (node->form->is_sound && mirror_is_plainly_unchanged(mirror, node)));
    mirror->compared += is_so;
    return is_so;
}

static inline void *next_in(const Chain *chain, void *list, void *item) {
    return chain->owner->is_block ? (void *)block_next((Block *)list, (Operation *)item)
                                  : (void *)region_next((Region *)list, (Block *)item);
}

/* Walks the real list, a Block or a Region, beside the chain. It follows only that's pointers. */
static void arrange(Mirror *mirror, Chain *chain, void *list, bool is_deep) {
    NodeList *entered = &mirror->stack;
    size_t base = entered->count;
    Node *cursor = chain->first;
    Node *after = NULL;
    for (void *real = NULL; (real = next_in(chain, list, real));) {
        while (cursor && cursor->is_displaced && cursor->real != real)
            cursor = cursor->next;
        Node *node = cursor;
        if (!cursor || cursor->real != real || mirror->is_blind)
            node = chain->owner->is_block ? mirror_op(mirror, (Operation *)real)
                                          : mirror_block(mirror, (Block *)real);
        if (cursor && (node == cursor || (node->chain == chain && !node->is_displaced))) {
            for (; cursor && cursor != node; cursor = cursor->next)
                mirror_displace(mirror, cursor);
            cursor = node->next;
            note_in_place(mirror, node);
        } else if (node->is_mirrored && node->chain != chain && !mirror->is_blind) {
            Node *first = node;
            for (; node->next && node->next->real && node->next->real == next_in(chain, list, real);
                 node = node->next, real = node->real)
                if (is_deep)
                    LIST_ADD(*entered, node);
            move_run(mirror, first, node, chain, after);
        } else {
            bool is_new = !node->is_mirrored;
            place_node(mirror, node, chain, after);
            if (is_new && !is_deep)
                LIST_ADD(*entered, node);
        }
        if (is_deep && !is_leaf_and_unchanged(mirror, node))
            LIST_ADD(*entered, node);
        after = node;
    }
    for (; cursor; cursor = cursor->next)
        mirror_displace(mirror, cursor);
    for (size_t i = base; i < entered->count; i++)
        descend(mirror, entered->items[i], is_deep);
    entered->count = base;
}

/* All that a new op holds is compared: patterns often fill one behind the rewriter's back. */
static void descend(Mirror *mirror, Node *node, bool is_deep) {
    if (node->is_block) {
        node->is_reshuffled = false;
        mirror_read_arguments(mirror, node);
        arrange(mirror, node_chains(node), node->block, is_deep);
        return;
    }
    mirror->compared++;
    if (is_deep && node->born != mirror->round &&
        !(node->form->is_sound && mirror_is_plainly_unchanged(mirror, node)) &&
        !(mirror->postpones_uses && mirror_is_only_redirected(mirror, node)))
        mirror_refresh(mirror, node, !node->form->is_sound);
    for (uint32_t i = 0; i < node->chain_count; i++)
        arrange(mirror, &node_chains(node)[i], op_region(node->op, i), true);
}

static void settle_all(Mirror *mirror) {
    LIST_EACH (block, mirror->reshuffled_blocks) {
        if (block->real && !mirror->is_blind)
            settle(mirror, block);
        block->is_reshuffled = false;
    }
    mirror->reshuffled_blocks.count = 0;
    LIST_EACH (scope, mirror->scopes) {
        scope->is_scope = false;
        if (scope->real && settle(mirror, scope))
            descend(mirror, scope, true);
    }
    mirror->scopes.count = 0;
    const NodeList *blocks = &mirror->displaced_blocks;
    const NodeList *ops = &mirror->displaced_ops;
    for (size_t block = 0, op = 0; block < blocks->count || op < ops->count;) {
        nodes_read_ahead(ops, op);
        Node *node = block < blocks->count ? blocks->items[block++] : ops->items[op++];
        if (node->is_displaced && node->real && mirror->is_blind)
            mirror_release(mirror, node);
        else if (node->is_displaced && node->real)
            settle(mirror, node);
    }
}

static bool is_in_place(Mirror *mirror, Node *op) {
    return mirror->is_blind ? op->real && op->settled == mirror->round
                            : node_is_live(op) && settle_node(mirror, op);
}

static int compare_wide_changes(const void *first, const void *second) {
    const WideChange *one = (const WideChange *)first;
    const WideChange *other = (const WideChange *)second;
    if (one->op != other->op)
        return one->op->id < other->op->id ? -1 : 1;
    return ((uintptr_t)one->use > (uintptr_t)other->use) -
           ((uintptr_t)one->use < (uintptr_t)other->use);
}

static void redirect_all(Mirror *mirror) {
    WideChange *changes = mirror->wide_changes.items;
    size_t count = mirror->wide_changes.count;
    if (count > 1)
        qsort(changes, count, sizeof *changes, compare_wide_changes);
    for (size_t first = 0, end = 0; first < count; first = end) {
        Node *op = changes[first].op;
        while (end < count && changes[end].op == op)
            end++;
        if (!op->is_suspected && is_in_place(mirror, op) &&
            !mirror_redirect(mirror, changes + first, end - first))
            mirror_suspect(mirror, op);
    }
    mirror->wide_changes.count = 0;
}

static void refresh_all(Mirror *mirror) {
    ValueNodeList *lost = &mirror->lost_values;
    while (lost->count || mirror->suspects.count || mirror->reprints.count ||
           mirror->wide_changes.count) {
        while (lost->count)
            for (Use *use = lost->items[--lost->count]->uses; use; use = use->next)
                mirror_suspect_use(mirror, use);
        redirect_all(mirror);
        EACH_NODE (op, mirror->suspects) {
            op->is_suspected = false;
            if (!is_in_place(mirror, op))
                continue;
            mirror_refresh(mirror, op, false);
            EACH_CHAIN (region, op)
                if (region->first && region->first->real && !region->first->is_displaced)
                    mirror_read_arguments(mirror, region->first);
        }
        mirror->suspects.count = 0;
        uint32_t reprinted = mirror_new_stamp(mirror);
        LIST_EACH (op, mirror->reprints) {
            if (node_stamp(op, reprinted) && is_in_place(mirror, op)) {
                mirror_refresh(mirror, op, true);
                LIST_ADD(mirror->changes.touched, op);
            }
        }
        mirror->reprints.count = 0;
    }
}

static void drop_op(Mirror *mirror, Node *node) {
    if (node->form->symbol) {
        LIST_ADD(mirror->changes.symbols, node->form->symbol);
        mirror->changes.has_lost_symbol = true;
    }
    mirror->op_count--;
    mirror->ref_count -= node->ref_count;
    for (uint32_t i = 0; i < node->ref_count; i++)
        use_set(&node->refs[i], NULL);
}

static void drop_node(Mirror *mirror, Node *node, bool forgets) {
    EACH_CHAIN (chain, node)
        while (chain->first)
            drop_node(mirror, chain->first, forgets);
    if (node->chain)
        unlink_run(node, node);
    node->chain = NULL;
    node->is_mirrored = false;
    if (!node->is_block)
        drop_op(mirror, node);
    for (uint32_t i = 0; node->is_block && i < node->argument_count; i++)
        node->arguments[i]->is_mirrored = false;
    /* A conversion redirects the branches to a block that it has retyped, and tells no one. */
    ValueNodeList *used = node->is_block ? &mirror->lost_values : &mirror->stray_values;
    EACH_VALUE (value, node) {
        value->is_mirrored = false;
        if (value->uses)
            LIST_ADD(*used, value);
    }
    if (forgets && node->real)
        mirror_release(mirror, node);
}

/* What is still displaced is not in the IR. */
static bool goes_by_itself(const Node *node) {
    if (!node->is_displaced || !node->is_mirrored)
        return false;
    for (const Node *owner = node_owner(node); owner; owner = node_owner(owner))
        if (owner->is_displaced)
            return false;
    return true;
}

static void erase_all(Mirror *mirror) {
    LIST_EACH (block, mirror->displaced_blocks) {
        if (!goes_by_itself(block))
            continue;
        edits_start(&mirror->edits, WIRE_EDIT_BLOCK_ERASE, block->id);
        mirror_note_block_change(mirror, block);
        note_if_block_is_silent(mirror, block);
        drop_node(mirror, block, mirror->is_blind);
    }
    EACH_NODE (op, mirror->displaced_ops) {
        if (!goes_by_itself(op))
            continue;
        edits_start(&mirror->edits, WIRE_EDIT_OP_ERASE, op->id);
        mirror_note_edge(mirror, op);
        mirror_note_if_silent(mirror, WIRE_SAW_SILENT_ERASE, op);
        drop_node(mirror, op, mirror->is_blind);
    }
    LIST_EACH (block, mirror->displaced_blocks)
        block->is_displaced = false;
    LIST_EACH (op, mirror->displaced_ops)
        op->is_displaced = false;
    mirror->displaced_blocks.count = mirror->displaced_ops.count = 0;
}

static void finish_edits(Mirror *mirror) {
    LIST_EACH (value, mirror->stray_values) {
        if (value->is_mirrored || !value->uses)
            continue;
        if (!value->name)
            value->name = names_number(&mirror->names, value->type ? NAME_RESULT : NAME_BLOCK);
        edits_start(&mirror->edits, WIRE_EDIT_ORPHAN, value->id);
        edits_number(&mirror->edits,
                     value->type ? terms_type(mirror->forms->terms, value->type) : 0);
        edits_name(&mirror->edits, value->name);
        for (const Use *use = mirror->is_converting ? NULL : value->uses; use; use = use->next)
            LIST_ADD(mirror->changes.touched, use->user);
    }
    mirror->stray_values.count = 0;
    if (!mirror->destroyed_values.count)
        return;
    Map used = {};
    MAP_EACH (entry, mirror->destroyed_values)
        if (((const ValueNode *)entry->pointer)->uses)
            *map_put(&used, entry->key) = *entry;
    map_free(&mirror->destroyed_values);
    mirror->destroyed_values = used;
}

/* A replacement must come before the erasure of what it replaces. */
static void write_replacements(Mirror *mirror) {
    bool has_edits = mirror->edits.bytes.count > 0;
    LIST_EACH (op, mirror->displaced_ops)
        has_edits |= op->is_displaced && op->is_mirrored;
    size_t first = 0;
    LIST_EACH (replacement, mirror->replacements) {
        if (has_edits && replacement.value->is_mirrored) {
            edits_start(&mirror->edits, WIRE_EDIT_REPLACE, replacement.value->id);
            edits_number(&mirror->edits, replacement.count);
            for (size_t i = 0; i < replacement.count; i++)
                edits_ref(&mirror->edits, mirror->replacing_ids.items[first + i]);
        }
        first += replacement.count;
    }
    mirror->replacements.count = mirror->replacing_ids.count = 0;
}

void mirror_sync(Mirror *mirror) {
    mirror->round++;
    changes_clear(&mirror->changes);
    settle_all(mirror);
    refresh_all(mirror);
    write_replacements(mirror);
    erase_all(mirror);
    refresh_all(mirror);
    finish_edits(mirror);
    mirror->is_blind = false;
}

void mirror_go_blindly(Mirror *mirror, Node *scope) {
    LIST_EACH (other, mirror->scopes)
        other->is_scope = false;
    mirror->scopes.count = 0;
    mirror->is_blind = true;
    scope->settled = mirror->round + 1;
    mirror_suspect_within(mirror, scope);
}

Node *mirror_add_root(Mirror *mirror, Operation *op) {
    Node *root = mirror_op(mirror, op);
    root->is_root = true;
    root->is_displaced = false;
    mirror->round++;
    mirror->stray_values.count = 0;
    changes_clear(&mirror->changes);
    insert_op(mirror, root, NULL, NULL);
    descend(mirror, root, false);
    finish_edits(mirror);
    return root;
}

void mirror_drop_root(Mirror *mirror, Node *root) {
    Operation *op = root->op;
    drop_node(mirror, root, true);
    mirror->stray_values.count = 0;
    if (op && op_block(op))
        mirror_displace(mirror, mirror_op(mirror, op));
}
