/* Makes nodes, and notes what may have changed. */
#include "probe/engine/mirror/mirror.h"

/* A splice of more ops than this is found by walking the two blocks. */
enum { LONGEST_NOTED_SPLICE = 64 };

#define EACH_LIST_OF_CHANGES(DO, changes)                                                          \
    DO((changes)->touched), DO((changes)->moved), DO((changes)->blocks), DO((changes)->rewired),   \
        DO((changes)->symbols), DO((changes)->definitions), DO((changes)->redirected),             \
        DO((changes)->dangling), DO((changes)->silent)

void changes_clear(Changes *changes) {
    EACH_LIST_OF_CHANGES(LIST_CLEAR, changes);
    changes->has_lost_symbol = false;
}

void changes_free(Changes *changes) {
    EACH_LIST_OF_CHANGES(LIST_FREE, changes);
}

void mirror_start(Mirror *mirror, Forms *forms, SourceNames *source) {
    mirror->control = forms->channel->ring.control;
    mirror->forms = forms;
    mirror->names.source = source;
    mirror->round = 1;
}

void mirror_free(Mirror *mirror) {
    bytes_free(&mirror->edits.bytes);
    changes_free(&mirror->changes);
    names_free(&mirror->names);
    arena_free(&mirror->arena);
    Map *maps[] = {&mirror->pages, &mirror->destroyed_values, &mirror->scratch};
    for (size_t i = 0; i < sizeof maps / sizeof(Map *); i++)
        map_free(maps[i]);
    void *lists[] = {mirror->unannounced_casts.items,
                     mirror->displaced_ops.items,
                     mirror->displaced_blocks.items,
                     mirror->reshuffled_blocks.items,
                     mirror->suspects.items,
                     mirror->reprints.items,
                     mirror->scopes.items,
                     mirror->wide_changes.items,
                     mirror->lost_values.items,
                     mirror->stray_values.items,
                     mirror->replacements.items,
                     mirror->replacing_ids.items,
                     mirror->stack.items,
                     mirror->targets.items,
                     mirror->operands.items};
    for (size_t i = 0; i < sizeof lists / sizeof(void *); i++)
        free(lists[i]);
}

static Node *new_node(Mirror *mirror, void *real, uint32_t value_count, uint32_t chain_count) {
    Node *node =
        (Node *)arena_take(&mirror->arena, sizeof(Node) + (value_count * sizeof(ValueNode)) +
                                               (chain_count * sizeof(Chain)));
    MapEntry *page = map_put(&mirror->pages, mirror_page_key(real));
    if (!page->pointer)
        page->pointer = arena_take(&mirror->arena, MIRROR_PAGE_SLOTS * sizeof(Node *));
    Node **slot = mirror_slot(page->pointer, real);
    node->same_slot = *slot;
    *slot = node;
    node->real = real;
    node->value_count = value_count;
    node->chain_count = chain_count;
    EACH_CHAIN (chain, node)
        chain->owner = node;
    return node;
}

Node *mirror_op(Mirror *mirror, Operation *op) {
    Node *known = mirror_find(mirror, op);
    if (known && known->kind == op_kind(op) && known->value_count == op_result_count(op) &&
        known->chain_count == op_region_count(op))
        return known;
    if (known)
        mirror_release(mirror, known);
    Node *node = new_node(mirror, op, op_result_count(op), op_region_count(op));
    node->kind = op_kind(op);
    for (uint32_t i = 0; i < node->value_count; i++) {
        node_values(node)[i].identity = op_result(op, i);
        node_values(node)[i].type = value_type(op_result(op, i));
    }
    return node;
}

Node *mirror_block(Mirror *mirror, Block *block) {
    Node *node = mirror_find_block(mirror, block);
    if (!node) {
        node = new_node(mirror, block, 1, 1);
        node->is_block = true;
        node_values(node)->identity = block;
    }
    return node;
}

Node *mirror_find_around(const Mirror *mirror, Operation *op) {
    while (op && !mirror_find_sent(mirror, op))
        op = op_parent(op);
    return mirror_find(mirror, op);
}

uint32_t mirror_id(Mirror *mirror, Node *node) {
    if (!node->id) {
        node->id = ++mirror->control->nodes;
        EACH_VALUE (value, node)
            value->id = node->is_block ? node->id : ++mirror->control->nodes;
    }
    return node->id;
}

static bool is_alive(const Mirror *mirror, ValueRef value) {
    if (value_op(value)) {
        const Node *owner = mirror_find(mirror, value_op(value));
        return owner && value_index(value) < owner->value_count;
    }
    Block *block = argument_block(value);
    return mirror_find_block(mirror, block) && value_index(value) < block_argument_count(block) &&
           block_argument(block, value_index(value)) == value;
}

const ValueNode *mirror_find_value(const Mirror *mirror, ValueRef value) {
    if (!value || !is_alive(mirror, value))
        return NULL;
    if (value_op(value))
        return &node_values(mirror_find(mirror, value_op(value)))[value_index(value)];
    const Node *block = mirror_find_block(mirror, argument_block(value));
    return value_index(value) < block->argument_count ? block->arguments[value_index(value)] : NULL;
}

static ValueNode *known_argument(const Node *block, ValueRef argument) {
    uint32_t index = value_index(argument);
    return index < block->argument_count && block->arguments[index]->identity == argument
               ? block->arguments[index]
               : NULL;
}

ValueNode *mirror_value(Mirror *mirror, ValueRef value) {
    if (!value)
        return NULL;
    ValueNode *destroyed = (ValueNode *)map_get(&mirror->destroyed_values, (uintptr_t)value);
    if (destroyed && !is_alive(mirror, value))
        return destroyed;
    if (value_op(value)) {
        Node *owner = mirror_op(mirror, value_op(value));
        mirror_id(mirror, owner);
        return &node_values(owner)[value_index(value)];
    }
    Node *block = mirror_block(mirror, argument_block(value));
    if (!known_argument(block, value))
        mirror_read_arguments(mirror, block);
    ValueNode *known = known_argument(block, value);
    return known ? known : (ValueNode *)map_get(&mirror->destroyed_values, (uintptr_t)value);
}

uint32_t mirror_value_id(Mirror *mirror, ValueRef value) {
    const ValueNode *node = mirror_value(mirror, value);
    return node ? node->id : 0;
}

void mirror_displace(Mirror *mirror, Node *node) {
    if (node->is_root || node->is_displaced)
        return;
    node->is_displaced = true;
    NodeList *list = node->is_block ? &mirror->displaced_blocks : &mirror->displaced_ops;
    LIST_ADD(*list, node);
}

static void reshuffle(Mirror *mirror, Block *block) {
    Node *node = mirror_block(mirror, block);
    if (!node->is_reshuffled)
        LIST_ADD(mirror->reshuffled_blocks, node);
    node->is_reshuffled = true;
}

void mirror_splice(Mirror *mirror, Block *from, Operation *first, const Operation *end,
                   Block *into) {
    size_t count = 0;
    for (Operation *op = first; op != end && count < LONGEST_NOTED_SPLICE;
         op = block_next(from, op))
        count++;
    if (count == LONGEST_NOTED_SPLICE) {
        reshuffle(mirror, into);
        reshuffle(mirror, from);
        return;
    }
    for (Operation *op = first; op != end; op = block_next(from, op))
        mirror_displace(mirror, mirror_op(mirror, op));
}

void mirror_clone(Mirror *mirror, const Operation *original, Operation *copy) {
    const Node *source = mirror_find(mirror, original);
    if (source)
        mirror_op(mirror, copy)->original = source->is_mirrored ? source->id : source->original;
}

void mirror_release_value(Mirror *mirror, ValueNode *value) {
    value->is_destroyed = true;
    if (!value->uses)
        return;
    LIST_ADD(mirror->lost_values, value);
    if (mirror->is_blind)
        map_put(&mirror->destroyed_values, (uintptr_t)value->identity)->pointer = value;
}

void mirror_release(Mirror *mirror, Node *node) {
    Node **link = mirror_slot(map_get(&mirror->pages, mirror_page_key(node->real)), node->real);
    while (*link != node)
        link = &(*link)->same_slot;
    *link = node->same_slot;
    node->real = NULL;
    EACH_VALUE (value, node)
        mirror_release_value(mirror, value);
    for (uint32_t i = 0; node->is_block && i < node->argument_count; i++)
        mirror_release_value(mirror, node->arguments[i]);
    if (node->is_mirrored)
        mirror_displace(mirror, node);
}

/* `whole` is the op or the block that goes, with all that it holds. */
static bool is_used_outside(UseRef first, const void *whole) {
    EACH_USE (use, first) {
        Operation *user = use_owner(use);
        while (user && user != whole && op_block(user) != whole)
            user = op_parent(user);
        if (!user)
            return true;
    }
    return false;
}

static void keep_if_used(Mirror *mirror, ValueRef value, const void *whole) {
    if (!is_used_outside(value_first_use(value), whole))
        return;
    ValueNode *node = mirror_value(mirror, value);
    map_put(&mirror->destroyed_values, (uintptr_t)value)->pointer = node;
}

static void note_destroyed_block(Mirror *mirror, Block *block, const void *whole);

static void note_destroyed_op(Mirror *mirror, Operation *op, const void *whole) {
    EACH_BLOCK (block, op)
        note_destroyed_block(mirror, block, whole);
    for (uint32_t i = 0; i < op_result_count(op); i++)
        keep_if_used(mirror, op_result(op, i), whole);
    Node *node = mirror_find(mirror, op);
    if (node)
        mirror_release(mirror, node);
}

static void note_destroyed_block(Mirror *mirror, Block *block, const void *whole) {
    EACH_OP (op, block)
        note_destroyed_op(mirror, op, whole);
    for (uint32_t i = 0; i < block_argument_count(block); i++)
        keep_if_used(mirror, block_argument(block, i), whole);
    if (is_used_outside(block_first_use(block), whole)) {
        Node *used = mirror_block(mirror, block);
        mirror_id(mirror, used);
        map_put(&mirror->destroyed_values, (uintptr_t)block)->pointer = node_values(used);
    }
    Node *node = mirror_find_block(mirror, block);
    if (node)
        mirror_release(mirror, node);
}

void mirror_destroy_op(Mirror *mirror, Operation *op) {
    note_destroyed_op(mirror, op, op);
}

void mirror_destroy_block(Mirror *mirror, Block *block) {
    note_destroyed_block(mirror, block, block);
}

static void add_wide_change(Mirror *mirror, Node *op, Use *use) {
    WideChange change = {op, use};
    LIST_ADD(mirror->wide_changes, change);
}

Node *mirror_announce_change(Mirror *mirror, Operation *op) {
    Node *node = mirror_op(mirror, op);
    mirror_announce(mirror, node);
    if (node_is_wide(node))
        add_wide_change(mirror, node, NULL);
    else
        mirror_suspect(mirror, node);
    return node;
}

void mirror_add_replacement(Mirror *mirror, ValueNode *value, uint32_t by) {
    Replacement replacement = {value, by != 0};
    LIST_ADD(mirror->replacements, replacement);
    if (by)
        LIST_ADD(mirror->replacing_ids, by);
}

void mirror_replace(Mirror *mirror, ValueRef from, const ValueRef *to, size_t count) {
    Replacement replacement = {NULL, 0};
    for (size_t i = 0; i < count; i++) {
        if (!to[i])
            continue;
        uint32_t id = mirror_value_id(mirror, to[i]);
        LIST_ADD(mirror->replacing_ids, id);
        replacement.count++;
    }
    replacement.value = mirror_value(mirror, from);
    replacement.value->is_replaced = replacement.count > 0;
    LIST_ADD(mirror->replacements, replacement);
}

void mirror_mark(Mirror *mirror, Node *op, uint8_t mark) {
    if (!mark && op->mark)
        EACH_VALUE (result, op)
            mirror_add_replacement(mirror, result, 0);
    op->mark = mark;
    mirror_announce(mirror, op);
    mirror_suspect(mirror, op);
}

void mirror_suspect_use(Mirror *mirror, Use *use) {
    if (node_is_wide(use->user))
        add_wide_change(mirror, use->user, use);
    else
        mirror_suspect(mirror, use->user);
}

void mirror_suspect_within(Mirror *mirror, Node *op) {
    if (!op->is_scope)
        LIST_ADD(mirror->scopes, op);
    op->is_scope = true;
}

void mirror_suspect_users(Mirror *mirror, const Node *op, size_t most) {
    EACH_VALUE (result, op)
        for (Use *use = result->uses; use && most; use = use->next, most--)
            mirror_suspect_use(mirror, use);
}
