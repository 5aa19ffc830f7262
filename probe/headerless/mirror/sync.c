/* Walks from the root to where the hooks pointed, and makes the mirror's structure the IR's. */
#include "probe/headerless/library/channel.h"
#include "probe/headerless/mirror/mirror.h"

/* One list of the IR, beside its copy. */
typedef struct {
    Mirror *mirror;
    Node *parent;
    uint32_t index;
    const Link *end;
    Node *previous;   /* the last that is in its place */
    uint32_t listing; /* not 0 once the nodes that are still in the list carry this number */
    bool has_changed;
} List;

static const void *item_at(const List *list, const Link *link) {
    return list->parent->is_block ? (const void *)link : block_of_link(link);
}

static Node **next_place(const List *list) {
    return list->previous ? &list->previous->next : &list->parent->firsts[list->index];
}

static void unlink_node(Node *node) {
    Node **place = node->previous ? &node->previous->next : &node->parent->firsts[node->list];
    if (*place != node)
        return;
    *place = node->next;
    if (node->next)
        node->next->previous = node->previous;
    node->previous = node->next = NULL;
}

/* irstep's copy keeps it until it has turned up elsewhere, or the walk is over. */
static void depart(List *list, Node *node) {
    unlink_node(node);
    g_ptr_array_add(list->mirror->departed, node);
    list->has_changed = true;
}

static void set_in_ir(Mirror *mirror, Target *target, bool is_in_ir) {
    target->is_in_ir = is_in_ir;
    mirror_suspect_users(mirror, target, G_MAXUINT32);
}

static void add_placing(Mirror *mirror, const Node *node, WireEdit kind) {
    IrEdit edit = {.kind = kind,
                   .node = node->id,
                   .last = node->id,
                   .region = node->list,
                   .parent = node->parent ? node->parent->id : 0,
                   .after = node->previous ? node->previous->id : 0,
                   /* mirror_write_edits takes the rest from the node. */
                   .refs = (const void *)node};
    g_array_append_val(mirror->placings, edit);
}

static void announce(Mirror *mirror, Node *node) {
    g_ptr_array_add(mirror->touched, node);
    if (node->is_placed) {
        add_placing(mirror, node, node->is_block ? WIRE_EDIT_BLOCK_MOVE : WIRE_EDIT_OP_MOVE);
        node->has_moved = true;
        return;
    }
    add_placing(mirror, node, node->is_block ? WIRE_EDIT_BLOCK_INSERT : WIRE_EDIT_OP_INSERT);
    node->is_placed = node->is_new = node->is_suspect = node->is_on_path = true;
    mirror->op_count += !node->is_block;
    for (uint32_t i = 0; i < node->value_count; i++)
        set_in_ir(mirror, node->values[i], true);
    if (node->self)
        set_in_ir(mirror, node->self, true);
}

static void put_next(List *list, Node *node) {
    if (node->is_placed)
        unlink_node(node);
    Node **place = next_place(list);
    node->parent = list->parent;
    node->list = list->index;
    node->previous = list->previous;
    node->next = *place;
    if (node->next)
        node->next->previous = node;
    *place = node;
    list->has_changed = true;
    announce(list->mirror, node);
}

static void list_the_rest(List *list, const Link *at) {
    list->listing = ++list->mirror->listings;
    for (; at != list->end; at = at->next) {
        Node *node = mirror_find(list->mirror, item_at(list, at));
        if (node)
            node->listed_in = list->listing;
    }
}

/* `node` is next in the IR. Says whether `expected`, which was, has gone or moved down. */
static bool has_left(List *list, const Node *expected, const Node *node, const Link *at) {
    if (!expected->real)
        return true;
    if (!node->is_placed || node->parent != list->parent || node->list != list->index)
        return false;
    if (!list->listing)
        list_the_rest(list, at);
    return expected->listed_in != list->listing ||
           (!node->has_moved && (expected->has_moved || expected->next == node));
}

static Node *match(List *list, const Link *at) {
    const void *real = item_at(list, at);
    Node *expected = *next_place(list);
    if (expected && expected->real == real &&
        (expected->is_block || expected->name == ((const Operation *)real)->name))
        return expected;
    Node *node = mirror_node_for(list->mirror, real, !list->parent->is_block);
    for (; expected && expected != node && has_left(list, expected, node, at);
         expected = *next_place(list))
        depart(list, expected);
    if (expected != node)
        put_next(list, node);
    return node;
}

static void walk(Mirror *mirror, Node *node, bool wholly);

static void walk_list(Mirror *mirror, Node *parent, uint32_t index, const Link *end, bool wholly) {
    List list = {.mirror = mirror, .parent = parent, .index = index, .end = end};
    uint32_t position = 0;
    for (const Link *at = end->next; at != end; at = at->next) {
        Node *node = match(&list, at);
        list.previous = node;
        node->position = position++;
        node->met_in = mirror->syncs;
        if (wholly || node->is_on_path)
            walk(mirror, node, wholly);
    }
    while (*next_place(&list))
        depart(&list, *next_place(&list));
    if (list.has_changed)
        g_ptr_array_add(mirror->touched, parent);
}

static bool has_same_arguments(const Node *node, const Block *block) {
    for (uint32_t i = 0; i < node->value_count && i < block_argument_count(block); i++)
        if (node->values[i]->real != block_body(block)->arguments[i] ||
            node->values[i]->type != value_type(block_body(block)->arguments[i]))
            return false;
    return node->value_count == block_argument_count(block);
}

static void read_arguments(Mirror *mirror, Node *node) {
    const Block *block = node->real;
    if (has_same_arguments(node, block))
        return;
    for (uint32_t i = 0; i < node->value_count; i++)
        set_in_ir(mirror, node->values[i], false);
    node->value_count = block_argument_count(block);
    node->values = (Target **)ir_arena_alloc(&mirror->arena, node->value_count * sizeof(Target *));
    for (uint32_t i = 0; i < node->value_count; i++) {
        Target *argument = g_hash_table_lookup(mirror->targets, block_body(block)->arguments[i]);
        if (!argument || argument->owner != node) {
            argument = mirror_new_target(mirror, block_body(block)->arguments[i], node,
                                         ++channel_control()->nodes);
            argument->name = mirror_number(mirror, "arg", &mirror->argument_names);
        }
        argument->type = value_type(block_body(block)->arguments[i]);
        argument->is_in_ir = true;
        node->values[i] = argument;
    }
    g_ptr_array_add(mirror->touched, node);
    if (!node->is_new)
        add_placing(mirror, node, WIRE_EDIT_BLOCK_ARGUMENTS);
}

static void queue(Mirror *mirror, Node *node) {
    node->is_queued = true;
    g_ptr_array_add(mirror->queue, node);
    for (uint32_t i = 0; i < node->value_count; i++) {
        Uniqued type = value_type(op_result(node->real, i));
        if (node->values[i]->type != type)
            mirror_suspect_users(mirror, node->values[i], G_MAXUINT32);
        node->values[i]->type = type;
    }
}

static void walk(Mirror *mirror, Node *node, bool wholly) {
    bool is_suspect = node->is_suspect;
    wholly |= node->is_wholly_suspect;
    node->is_on_path = node->is_suspect = node->is_wholly_suspect = false;
    if (node->is_block) {
        read_arguments(mirror, node);
        walk_list(mirror, node, 0, &block_body(node->real)->ops, wholly);
        return;
    }
    const Operation *op = node->real;
    /* It was destroyed unseen, and another op of its kind has its address. */
    if (op->result_count != node->value_count || op->region_count != node->list_count) {
        mirror_note_death(mirror, op);
        return;
    }
    mirror->compared++;
    if (!node->is_queued &&
        (is_suspect || (wholly && !node->form->is_sound && !mirror->is_converting) ||
         node->fingerprint != mirror_fingerprint(op)))
        queue(mirror, node);
    for (uint32_t i = 0; i < node->list_count; i++) {
        for (Node *block = node->firsts[i]; is_suspect && block; block = block->next)
            block->is_on_path = true;
        walk_list(mirror, node, i, &op_region(op, i)->blocks, wholly);
    }
}

static void walk_all(Mirror *mirror) {
    while (mirror->root->is_on_path && mirror->root->real)
        walk(mirror, mirror->root, false);
}

static bool has_unknown_operand(Mirror *mirror, const Node *node) {
    Operands operands = op_operands(node->real);
    for (uint32_t i = 0; i < operands.count; i++) {
        const Value *value = operands.uses[i].target;
        const Target *target = g_hash_table_lookup(mirror->targets, value);
        if (value && !target)
            return true;
        if (value && target->is_in_ir && target->type != value_type(value))
            mirror_suspect(mirror, target->owner);
    }
    return false;
}

/* A value from nowhere, or an op that has vanished, may mean that a hook has missed something. */
static void widen(Mirror *mirror) {
    for (guint i = 0; i < mirror->queue->len; i++)
        if (has_unknown_operand(mirror, mirror->queue->pdata[i]))
            mirror_suspect_wholly(mirror, node_function(mirror->queue->pdata[i]));
    for (guint i = 0; i < mirror->departed->len && !mirror->is_converting; i++) {
        Node *node = mirror->departed->pdata[i];
        if (node->real && node->met_in != mirror->syncs)
            mirror_suspect_wholly(mirror, node_function(node->parent));
    }
}

/* Its `parent` stays, for the step's symbol. */
static void take_out(Mirror *mirror, Node *node) {
    node->is_placed = node->is_on_path = node->has_moved = false;
    for (uint32_t i = 0; i < node->list_count; i++) {
        for (Node *child = node->firsts[i]; child; child = child->next)
            take_out(mirror, child);
        node->firsts[i] = NULL;
    }
    mirror->op_count -= !node->is_block;
    mirror->has_lost_symbol |= node->form && node->form->symbol;
    mirror_release_references(node);
    for (uint32_t i = 0; i < node->value_count; i++)
        set_in_ir(mirror, node->values[i], false);
    if (node->self)
        set_in_ir(mirror, node->self, false);
}

static void erase_departed(Mirror *mirror) {
    for (guint i = 0; i < mirror->departed->len; i++) {
        Node *node = mirror->departed->pdata[i];
        if (!node->is_placed || (node->real && node->met_in == mirror->syncs))
            continue;
        add_placing(mirror, node, node->is_block ? WIRE_EDIT_BLOCK_ERASE : WIRE_EDIT_OP_ERASE);
        take_out(mirror, node);
    }
    g_ptr_array_set_size(mirror->departed, 0);
}

bool mirror_sync(Mirror *mirror) {
    Node *root = mirror->root;
    if (!root->real || !root->is_on_path)
        return mirror->edits->len > 0;
    mirror->syncs++;
    if (!root->is_placed)
        announce(mirror, root);
    walk_all(mirror);
    widen(mirror);
    do {
        walk_all(mirror);
        erase_departed(mirror);
    } while (root->is_on_path && root->real);
    mirror_write_edits(mirror);
    return mirror->edits->len > 0;
}
