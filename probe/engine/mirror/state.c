/* Reads one op's or block's own state, and names its values. */
#include "probe/engine/mirror/mirror.h"

/* With more operands than this, equal ones are found through a table. */
enum { MOST_SEARCHED_OPERANDS = 16 };

static Uniqued operand_type(const Node *node, uint32_t index) {
    const ValueNode *known = node->refs[index].value;
    if (!known)
        return NULL;
    return known->is_destroyed ? known->type : value_type(op_operand(node->op, index));
}

/* The node's refs must match the op's. */
static uint64_t content_of(const Node *node) {
    Operation *op = node->op;
    uint32_t count = op_operand_count(op);
    uint64_t hash = key_of((uintptr_t)op_kind(op), (uintptr_t)op_attributes(op));
    hash = key_of(hash, ((uint64_t)count << 32) + op_successor_count(op));
    if (op_property_count(op))
        hash = key_of(hash, op_hash_properties(op));
    for (uint32_t i = 0; i < count; i++)
        hash = key_of(hash, (uintptr_t)operand_type(node, i));
    for (uint32_t i = 0; i < node->value_count; i++)
        hash = key_of(hash, (uintptr_t)value_type(op_result(op, i)));
    return hash;
}

/* It follows no operand, so it is several times as quick as content_of. A value that gets another
 * type, or is destroyed, makes suspects of its users by itself. */
static uint64_t fingerprint_of(const Node *node) {
    return op_fingerprint((uintptr_t)op_location(node->op), node->op,
                          node->form->has_flat_properties) |
           1;
}

bool mirror_is_plainly_unchanged(const Mirror *mirror, const Node *op) {
    return !op->is_suspected && !op->dangles && !mirror->is_blind &&
           op->fingerprint == fingerprint_of(op);
}

static bool refs_match(const Node *node) {
    Operation *op = node->op;
    uint32_t count = op_operand_count(op);
    if (node->ref_count != count + op_successor_count(op))
        return false;
    for (uint32_t i = 0; i < node->ref_count; i++) {
        const void *identity = i < count ? op_operand(op, i) : op_successor(op, i - count);
        const ValueNode *known = node->refs[i].value;
        if (known ? known->identity != identity || known->is_destroyed : identity != NULL)
            return false;
    }
    return true;
}

bool mirror_differs(const Mirror *mirror, const Node *op) {
    return !mirror_is_plainly_unchanged(mirror, op) &&
           (!refs_match(op) || content_of(op) != op->content ||
            op->location != op_location(op->op));
}

bool mirror_is_only_redirected(Mirror *mirror, const Node *op) {
    if (op->dangles || op_successor_count(op->op) || op->ref_count != op_operand_count(op->op) ||
        refs_match(op))
        return false;
    for (uint32_t i = 0; i < op->ref_count; i++)
        if (!op->refs[i].value || op->refs[i].value->is_destroyed)
            return false;
    bool has_null = op_lacks_operand(op->op);
    mirror->lacks_operands |= has_null;
    return has_null || content_of(op) == op->content;
}

static ValueNode *label_of(Mirror *mirror, Block *successor) {
    mirror->has_seen_branches = true;
    if (!successor)
        return NULL;
    void *destroyed = map_get(&mirror->destroyed_values, (uintptr_t)successor);
    if (destroyed && !mirror_find_block(mirror, successor))
        return (ValueNode *)destroyed;
    Node *block = mirror_block(mirror, successor);
    mirror_id(mirror, block);
    return node_values(block);
}

static void infer_replacement(Mirror *mirror, ValueNode *value, const ValueNode *by) {
    if (!value->is_destroyed || !value->type || value->is_replaced)
        return;
    value->is_replaced = true;
    mirror_add_replacement(mirror, value, by->id);
}

/* Returns whether any ref changed. */
static bool relink(Mirror *mirror, Node *node) {
    Operation *op = node->op;
    uint32_t operands = op_operand_count(op);
    uint32_t count = operands + op_successor_count(op);
    LIST_RESERVE(mirror->targets, count);
    for (uint32_t i = 0; i < count; i++)
        mirror->targets.items[i] = i < operands ? mirror_value(mirror, op_operand(op, i))
                                                : label_of(mirror, op_successor(op, i - operands));
    bool has_changed = count != node->ref_count;
    if (has_changed) {
        for (uint32_t i = 0; i < node->ref_count; i++)
            use_set(&node->refs[i], NULL);
        if (count > node->ref_count)
            node->refs = (Use *)arena_take(&mirror->arena, count * sizeof(Use));
        mirror->ref_count += (size_t)count - node->ref_count;
        node->ref_count = count;
    }
    node->dangles = false;
    for (uint32_t i = 0; i < count; i++) {
        Use *use = &node->refs[i];
        ValueNode *target = mirror->targets.items[i];
        node->dangles |= target && target->is_destroyed;
        if (use->value == target)
            continue;
        has_changed = true;
        if (mirror->infers_replacements && target && use->value)
            infer_replacement(mirror, use->value, target);
        use->user = node;
        use_set(use, target);
    }
    return has_changed;
}

static void set_type(Mirror *mirror, ValueNode *value, Uniqued type) {
    if (value->type != type && value->uses) {
        value->was_retyped = true;
        LIST_ADD(mirror->lost_values, value);
    }
    value->type = type;
}

static uint32_t first_equal_ref(Mirror *mirror, const Node *node, uint32_t index) {
    const ValueNode *value = node->refs[index].value;
    if (node->ref_count > MOST_SEARCHED_OPERANDS) {
        MapEntry *first = map_put(&mirror->scratch, key_of((uintptr_t)value, 0));
        first->number = first->number ? first->number : index + 1;
        return (uint32_t)first->number - 1;
    }
    uint32_t first = 0;
    while (node->refs[first].value != value)
        first++;
    return first;
}

static void describe(Mirror *mirror, Node *node, uint64_t content) {
    Operation *op = node->op;
    LIST_RESERVE(mirror->operands, node->ref_count);
    for (uint32_t i = 0, count = op_operand_count(op); i < node->ref_count; i++) {
        mirror->operands.items[i].type = i < count ? operand_type(node, i) : NULL;
        mirror->operands.items[i].first_equal = first_equal_ref(mirror, node, i);
    }
    if (mirror->scratch.count)
        map_clear(&mirror->scratch);
    size_t checks = mirror->forms->checks;
    Standing standing = mirror->is_converting ? STANDING_CONVERTING : STANDING_ORDINARY;
    standing = mirror->is_verified ? STANDING_VERIFIED : standing;
    node->form = forms_of(mirror->forms, mirror, op, content, mirror->operands.items,
                          node->dangles ? STANDING_DANGLING : standing);
    node->content = content;
    node->checked = mirror->forms->checks != checks && node->form->is_sound ? mirror->round : 0;
    for (uint32_t i = 0; i < node->value_count; i++)
        set_type(mirror, &node_values(node)[i], value_type(op_result(op, i)));
}

static uint8_t flags_of(const Mirror *mirror, const Node *node) {
    return node->mark | (node->form->is_sound || mirror->is_converting ? 0 : WIRE_OP_INVALID);
}

static void write_refs(Mirror *mirror, const Node *node, uint32_t first, uint32_t end) {
    edits_number(&mirror->edits, end - first);
    for (uint32_t i = first; i < end; i++) {
        ValueNode *value = node->refs[i].value;
        edits_ref(&mirror->edits, value ? value->id : 0);
        if (value && !value->is_mirrored)
            LIST_ADD(mirror->stray_values, value);
    }
}

static void write_state(Mirror *mirror, Node *node) {
    node->location = op_location(node->op);
    node->sent_flags = flags_of(mirror, node);
    BYTES_PUT(&mirror->edits.bytes, node->form->term, (uint64_t)node->sent_flags);
    edits_position(&mirror->edits, terms_position(mirror->forms->terms, node->location));
    write_refs(mirror, node, 0, op_operand_count(node->op));
    write_refs(mirror, node, op_operand_count(node->op), node->ref_count);
    if (node->dangles)
        LIST_ADD(mirror->changes.dangling, node);
}

void mirror_name(Mirror *mirror, ValueNode *value, Uniqued location, uint32_t scope,
                 NameKind kind) {
    Names *names = &mirror->names;
    SourceName *wanted = value->name ? source_names_find(names->source, text_of(value->name))
                                     : source_names_take(names->source, value->identity, location);
    if (wanted)
        value->name = names_keep(names, wanted, scope, value->id);
    else if (!value->name)
        value->name = names_number(names, kind);
}

static void name_group(Mirror *mirror, ValueNode *first, const ValueNode *end) {
    Text group = end - first > 1 ? text_of(first->name) : NO_TEXT;
    for (ValueNode *value = first; group.size && value < end; value++)
        value->name = names_index(&mirror->names, group, (uint64_t)(value - first));
}

static void name_results(Mirror *mirror, Node *node, uint32_t scope) {
    Names *names = &mirror->names;
    bool were_named = true;
    EACH_VALUE (result, node)
        were_named &= result->name != NULL;
    if (were_named) {
        EACH_VALUE (result, node)
            if (!strchr(result->name, '#'))
                mirror_name(mirror, result, NULL, scope, NAME_RESULT);
        return;
    }
    ValueNode *group = node_values(node);
    bool is_from_source = false;
    EACH_VALUE (result, node) {
        SourceName *wanted =
            source_names_take(names->source, result->identity, op_location(node->op));
        if (!wanted || (result != group && !is_from_source))
            continue;
        is_from_source = true;
        name_group(mirror, group, result);
        group = result;
        group->name = names_keep(names, wanted, scope, result->id);
    }
    if (!is_from_source) {
        const char *hint = node->value_count == 1 && node->form->is_sound
                               ? forms_result_name(mirror->forms, node->form, node->op)
                               : "";
        group->name = *hint ? names_invent(names, '%', hint) : names_number(names, NAME_RESULT);
    }
    name_group(mirror, group, node_values(node) + node->value_count);
}

void mirror_write_insertion(Mirror *mirror, Node *op, uint32_t parent, uint32_t after) {
    Edits *edits = &mirror->edits;
    mirror_id(mirror, op);
    relink(mirror, op);
    describe(mirror, op, content_of(op));
    op->fingerprint = fingerprint_of(op);
    name_results(mirror, op, op->chain ? node_owner(op)->scope : 0);
    edits_start(edits, WIRE_EDIT_OP_INSERT, op->id);
    edits_place(edits, parent, after);
    write_state(mirror, op);
    edits_number(edits, op->value_count);
    EACH_VALUE (result, op) {
        edits_name(edits, result->name);
        result->is_mirrored = true;
    }
    if (op->original) {
        edits_start(edits, WIRE_EDIT_CLONE, op->id);
        edits_number(edits, 1);
        edits_ref(edits, op->original);
    }
}

/* Then the op's form changes through no fault of its own. */
static bool uses_retyped_value(const Node *node) {
    for (uint32_t i = 0, count = op_operand_count(node->op); i < count; i++) {
        const ValueNode *value = node->refs[i].value;
        if (value && (value->was_retyped || value->type != operand_type(node, i)))
            return true;
    }
    return false;
}

void mirror_refresh(Mirror *mirror, Node *op, bool reprints) {
    bool dangled = op->dangles;
    bool is_relinked = (dangled || !refs_match(op)) && relink(mirror, op);
    uint64_t content = content_of(op);
    bool is_relocated = op->location != op_location(op->op);
    const Form *before = op->form;
    bool is_edited = content != op->content && !uses_retyped_value(op);
    if (is_relinked || content != op->content || reprints || dangled != op->dangles)
        describe(mirror, op, content);
    op->fingerprint = fingerprint_of(op);
    bool has_changed = is_relinked || is_relocated || op->form->term != before->term;
    if (!has_changed && flags_of(mirror, op) == op->sent_flags && dangled == op->dangles)
        return;
    edits_start(&mirror->edits, WIRE_EDIT_OP_UPDATE, op->id);
    write_state(mirror, op);
    LIST_ADD(mirror->changes.touched, op);
    if (!has_changed)
        return;
    if (before->symbol != op->form->symbol) {
        LIST_ADD(mirror->changes.symbols, before->symbol);
        LIST_ADD(mirror->changes.definitions, op);
    }
    mirror_note_edge(mirror, op);
    if (!op->dangles && (is_relinked || is_edited))
        mirror_note_if_silent(mirror, WIRE_SAW_SILENT_CHANGE, op);
}

/* What the operand has become, if that is a plain replacement or no change; else NULL. Replacing
 * keeps equal operands equal, so the form still fits. */
static ValueNode *redirected_to(Mirror *mirror, const Node *node, const Use *use) {
    size_t index = (size_t)(use - node->refs);
    ValueNode *before = index < op_operand_count(node->op) ? use->value : NULL;
    ValueNode *now = before ? mirror_value(mirror, op_operand(node->op, (uint32_t)index)) : NULL;
    if (!now || now->is_destroyed || !now->is_mirrored || before->was_retyped ||
        value_type(now->identity) != before->type)
        return NULL;
    MapEntry *first = map_put(&mirror->scratch, key_of((uintptr_t)before, 0));
    first->pointer = first->pointer ? first->pointer : now;
    bool is_replaced = now == before || before->is_replaced || mirror->infers_replacements;
    return first->pointer == now && is_replaced ? now : NULL;
}

/* A rewriter announces each operand that it gives a replacement. If those account for all that it
 * has announced, nothing else need be read. */
bool mirror_redirect(Mirror *mirror, const WideChange *changes, size_t count) {
    Node *node = changes->op;
    bool fits = !node->dangles && node->form->is_sound &&
                node->ref_count == op_operand_count(node->op) + op_successor_count(node->op);
    size_t announced = 0;
    size_t changed = 0;
    LIST_RESERVE(mirror->targets, count);
    for (size_t i = 0; fits && i < count; i++) {
        const Use *use = changes[i].use;
        announced += !use;
        mirror->targets.items[i] = NULL;
        if (!use || (i > 0 && use == changes[i - 1].use))
            continue;
        ValueNode *now = redirected_to(mirror, node, use);
        fits = now != NULL;
        if (fits && now != use->value) {
            mirror->targets.items[i] = now;
            changed++;
        }
    }
    map_clear(&mirror->scratch);
    if (!fits || announced > changed)
        return false;
    for (size_t i = 0; i < count; i++) {
        Use *use = changes[i].use;
        ValueNode *now = mirror->targets.items[i];
        if (!use || !now)
            continue;
        infer_replacement(mirror, use->value, now);
        use_set(use, now);
        node->fingerprint = 0;
        edits_start(&mirror->edits, WIRE_EDIT_OP_OPERAND, node->id);
        edits_number(&mirror->edits, (uint64_t)(use - node->refs));
        edits_ref(&mirror->edits, now->id);
        LIST_ADD(mirror->changes.redirected, use);
    }
    if (changed)
        mirror_note_if_silent(mirror, WIRE_SAW_SILENT_CHANGE, node);
    return true;
}

static bool arguments_match(const Node *node) {
    if (node->argument_count != block_argument_count(node->block))
        return false;
    for (uint32_t i = 0; i < node->argument_count; i++) {
        ValueRef argument = block_argument(node->block, i);
        if (node->arguments[i]->identity != argument ||
            node->arguments[i]->type != value_type(argument))
            return false;
    }
    return true;
}

void mirror_read_arguments(Mirror *mirror, Node *block) {
    if (arguments_match(block))
        return;
    ValueNode **before = block->arguments;
    uint32_t count_before = block->argument_count;
    Map old = {};
    for (uint32_t i = 0; i < count_before; i++)
        map_put(&old, (uintptr_t)before[i]->identity)->pointer = before[i];
    block->argument_count = block_argument_count(block->block);
    block->arguments =
        (ValueNode **)arena_take(&mirror->arena, block->argument_count * sizeof(ValueNode *));
    for (uint32_t i = 0; i < block->argument_count; i++) {
        ValueRef argument = block_argument(block->block, i);
        ValueNode *known = (ValueNode *)map_get(&old, (uintptr_t)argument);
        map_remove(&old, (uintptr_t)argument);
        if (!known) {
            known = (ValueNode *)arena_take(&mirror->arena, sizeof *known);
            known->identity = argument;
            known->id = ++mirror->control->nodes;
        }
        set_type(mirror, known, value_type(argument));
        block->arguments[i] = known;
    }
    for (uint32_t i = 0; i < count_before; i++) {
        if (!map_find(&old, (uintptr_t)before[i]->identity))
            continue;
        before[i]->is_mirrored = false;
        map_put(&mirror->destroyed_values, (uintptr_t)before[i]->identity)->pointer = before[i];
        mirror_release_value(mirror, before[i]);
    }
    map_free(&old);
    if (!block->is_mirrored)
        return;
    edits_start(&mirror->edits, WIRE_EDIT_BLOCK_ARGUMENTS, block->id);
    mirror_write_arguments(mirror, block);
    mirror_note_block_change(mirror, block);
    if (node_owner(block)->born != mirror->round && block->announced != mirror->round)
        mirror_note_if_silent(mirror, WIRE_SAW_SILENT_CHANGE, node_owner(block));
}

void mirror_write_arguments(Mirror *mirror, Node *block) {
    edits_number(&mirror->edits, block->argument_count);
    for (uint32_t i = 0; i < block->argument_count; i++) {
        ValueNode *known = block->arguments[i];
        mirror_name(mirror, known, argument_location(known->identity), block->scope, NAME_ARGUMENT);
        known->is_mirrored = true;
        edits_ref(&mirror->edits, known->id);
        edits_number(&mirror->edits, terms_type(mirror->forms->terms, known->type));
        edits_name(&mirror->edits, known->name);
    }
}

uint32_t mirror_scope_within(const Node *op) {
    uint32_t outer = op->chain ? node_owner(op)->scope : 0;
    return outer || node_has(op, WIRE_TRAIT_SYMBOL_TABLE) ? outer : op->id;
}

/* The one case in which a name changes: it moves into a function that has the same one. */
static void rescope_values(Mirror *mirror, ValueNode *values, uint32_t count, uint32_t scope) {
    Names *names = &mirror->names;
    Text given = NO_TEXT;
    for (ValueNode *value = values; value < values + count; value++) {
        Text group = text_at(value->name, strcspn(value->name, "#"));
        bool is_indexed = group.data[group.size] == '#';
        uint64_t index = is_indexed ? strtoul(group.data + group.size + 1, NULL, 10) : 0;
        if (index == 0) {
            SourceName *wanted = source_names_find(names->source, group);
            given = wanted ? text_of(names_keep(names, wanted, scope, value->id)) : group;
        }
        if (text_equals(given, group))
            continue;
        value->name = is_indexed ? names_index(names, given, index) : given.data;
        edits_start(&mirror->edits, WIRE_EDIT_RENAME, value->id);
        edits_name(&mirror->edits, value->name);
    }
}

void mirror_rescope(Mirror *mirror, Node *node) {
    uint32_t scope =
        node->is_block ? mirror_scope_within(node_owner(node)) : node_owner(node)->scope;
    if (node->is_block && node->scope == scope)
        return;
    rescope_values(mirror, node_values(node), node->value_count, scope);
    if (node->is_block)
        node->scope = scope;
    for (uint32_t i = 0; node->is_block && i < node->argument_count; i++)
        if (node->arguments[i]->is_mirrored)
            rescope_values(mirror, node->arguments[i], 1, scope);
    EACH_CHILD (child, node)
        mirror_rescope(mirror, child);
}
