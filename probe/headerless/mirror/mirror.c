#include "probe/headerless/mirror/mirror.h"

#include "probe/headerless/library/channel.h"

Target *mirror_new_target(Mirror *mirror, const void *real, Node *owner, uint32_t id) {
    Target *target = ir_arena_alloc(&mirror->arena, sizeof *target);
    *target = (Target){.real = real, .owner = owner, .id = id};
    const Target *older = g_hash_table_lookup(mirror->targets, real);
    if (older)
        mirror_suspect_users(mirror, older, G_MAXUINT32);
    g_hash_table_insert(mirror->targets, (void *)real, target);
    return target;
}

const char *mirror_number(Mirror *mirror, const char *prefix, uint32_t *counter) {
    char name[sizeof "arg4294967295"];
    snprintf(name, sizeof name, "%s%u", prefix, (*counter)++);
    return ir_arena_string(&mirror->arena, ir_slice(name));
}

static bool fits(const Node *node, const void *real, bool is_block) {
    const Operation *op = real;
    return node->is_block == is_block &&
           (is_block || (node->name == op->name && node->value_count == op->result_count &&
                         node->list_count == op->region_count));
}

Node *mirror_node_for(Mirror *mirror, const void *real, bool is_block) {
    Node *node = g_hash_table_lookup(mirror->nodes, real);
    if (node && fits(node, real, is_block))
        return node;
    mirror_note_death(mirror, real);
    const Operation *op = real;
    node = ir_arena_alloc(&mirror->arena, sizeof *node);
    *node = (Node){.real = real,
                   .id = ++channel_control()->nodes,
                   .is_block = is_block,
                   .list_count = is_block ? 1 : op->region_count};
    node->firsts = (Node **)ir_arena_alloc(&mirror->arena, node->list_count * sizeof(Node *));
    g_hash_table_insert(mirror->nodes, (void *)real, node);
    if (is_block) {
        node->self = mirror_new_target(mirror, real, node, node->id);
        node->self->name = mirror_number(mirror, "bb", &mirror->block_names);
        return node;
    }
    node->name = op->name;
    node->value_count = op->result_count;
    node->values = (Target **)ir_arena_alloc(&mirror->arena, op->result_count * sizeof(Target *));
    for (uint32_t i = 0; i < op->result_count; i++)
        node->values[i] =
            mirror_new_target(mirror, op_result(op, i), node, ++channel_control()->nodes);
    return node;
}

Mirror *mirror_new(Forms *forms, const Operation *root) {
    Mirror *mirror = g_new(Mirror, 1);
    *mirror = (Mirror){.forms = forms,
                       .nodes = g_hash_table_new(NULL, NULL),
                       .targets = g_hash_table_new(NULL, NULL),
                       .names = g_hash_table_new(g_str_hash, g_str_equal),
                       .placings = g_array_new(FALSE, FALSE, sizeof(IrEdit)),
                       .queue = g_ptr_array_new(),
                       .departed = g_ptr_array_new(),
                       .replacements = g_array_new(FALSE, FALSE, sizeof(Replacement)),
                       .edits = g_string_new(""),
                       .touched = g_ptr_array_new(),
                       .stranded = g_ptr_array_new()};
    if (forms) {
        mirror->root = mirror_node_for(mirror, root, false);
        mirror->root->is_on_path = true;
        return mirror;
    }
    mirror->root = ir_arena_alloc(&mirror->arena, sizeof(Node));
    *mirror->root =
        (Node){.id = ++channel_control()->nodes, .form = forms_placeholder(), .is_placed = true};
    mirror->op_count = 1;
    ir_edit_write(mirror->edits, &mirror->base,
                  &(IrEdit){.kind = WIRE_EDIT_OP_INSERT,
                            .node = mirror->root->id,
                            .form = mirror->root->form->term});
    return mirror;
}

void mirror_free(Mirror *mirror) {
    g_hash_table_unref(mirror->nodes);
    g_hash_table_unref(mirror->targets);
    g_hash_table_unref(mirror->names);
    g_array_unref(mirror->placings);
    g_array_unref(mirror->replacements);
    g_ptr_array_unref(mirror->queue);
    g_ptr_array_unref(mirror->departed);
    g_ptr_array_unref(mirror->touched);
    g_ptr_array_unref(mirror->stranded);
    g_string_free(mirror->edits, TRUE);
    ir_arena_release(&mirror->arena, (IrArena){0});
    g_free(mirror);
}

Node *mirror_find(const Mirror *mirror, const void *real) {
    Node *node = g_hash_table_lookup(mirror->nodes, real);
    return node && node->is_placed ? node : NULL;
}

Node *node_holder(const Node *node) {
    return node->parent && node->parent->is_block ? node->parent->parent : node->parent;
}

Node *node_function(Node *node) {
    while (node->parent && !(node->form && (node->form->traits & WIRE_TRAIT_ISOLATED)))
        node = node->parent;
    return node;
}

bool node_holds(const Node *outer, const Node *inner) {
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

uint32_t node_symbol(const Node *node) {
    while (node && !(node->form && node->form->symbol))
        node = node->parent;
    return node ? node->form->symbol : 0;
}

void mirror_visit(Mirror *mirror, Node *node) {
    mirror->hints++;
    for (; node && node->is_placed && !node->is_on_path; node = node->parent)
        node->is_on_path = true;
}

void mirror_suspect(Mirror *mirror, Node *op) {
    if (op)
        op->is_suspect = true;
    mirror_visit(mirror, op);
}

void mirror_suspect_wholly(Mirror *mirror, Node *node) {
    if (node)
        node->is_wholly_suspect = true;
    mirror_visit(mirror, node);
}

void mirror_suspect_users(Mirror *mirror, const Target *target, uint32_t most) {
    for (const Reference *use = target->first_user; use && most > 0; use = use->next, most--)
        if (!use->user->is_queued)
            mirror_suspect(mirror, use->user);
}

void mirror_note_move(Mirror *mirror, const void *real) {
    Node *node = mirror_find(mirror, real);
    if (!node)
        return;
    node->has_moved = true;
    mirror_visit(mirror, node->parent);
}

static void destroy_target(Mirror *mirror, Target *target) {
    target->is_destroyed = true;
    if (g_hash_table_lookup(mirror->targets, target->real) == target)
        g_hash_table_remove(mirror->targets, target->real);
}

void mirror_note_death(Mirror *mirror, const void *real) {
    Node *node = NULL;
    if (!g_hash_table_steal_extended(mirror->nodes, real, NULL, (void **)&node))
        return;
    node->real = NULL;
    for (uint32_t i = 0; i < node->value_count; i++) {
        mirror->has_lost_used_value |=
            !node->is_block && ((const Value *)node->values[i]->real)->first_use;
        destroy_target(mirror, node->values[i]);
    }
    if (node->self)
        destroy_target(mirror, node->self);
    mirror_visit(mirror, node->parent);
}

void mirror_note_replacement(Mirror *mirror, Node *op, uint32_t result, const void *by) {
    if (result < op->value_count)
        g_array_append_vals(mirror->replacements, &(Replacement){op->values[result], by}, 1);
}

void mirror_forget_changes(Mirror *mirror) {
    g_string_truncate(mirror->edits, 0);
    mirror->base = (IrEditBase){0};
    g_ptr_array_set_size(mirror->touched, 0);
    g_ptr_array_set_size(mirror->stranded, 0);
    mirror->has_lost_symbol = mirror->has_lost_used_value = false;
}

const Operation *mirror_reach(const Mirror *mirror, const Node *op) {
    if (!op->real || !op->is_placed || op == mirror->root)
        return op->is_placed ? op->real : NULL;
    const Operation *holder = mirror_reach(mirror, node_holder(op));
    if (!holder)
        return NULL;
    const Link *blocks = &op_region(holder, op->parent->list)->blocks;
    for (const Link *at = blocks->next; at != blocks; at = at->next) {
        const Block *block = block_of_link(at);
        for (const Link *each = block_body(block)->ops.next;
             block == op->parent->real && each != &block_body(block)->ops; each = each->next)
            if (each == op->real)
                return op->real;
    }
    return NULL;
}
