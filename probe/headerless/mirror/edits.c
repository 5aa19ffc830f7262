/* Reads the state of the ops that a sync has queued, and writes all that changed as edits. */
#include "probe/headerless/library/channel.h"
#include "probe/headerless/mirror/mirror.h"

/* A printer may fold a body of so many ops into its holder's line. */
enum { SHORT_BODY = 3 };

static uint64_t stir(uint64_t hash, const void *word) {
    return stacks_extend(hash, (uintptr_t)word) >> 1;
}

static uint64_t stir_operands(uint64_t hash, const Operation *op) {
    Operands operands = op_operands(op);
    for (uint32_t i = 0; i < operands.count; i++)
        hash = stir(hash, operands.uses[i].target);
    return stir(stir(hash, op->name), op->attributes);
}

/* All of a region that its op's own syntax may show. */
static uint64_t stir_region(uint64_t hash, const Region *region) {
    const Block *entry = region_entry(region);
    if (!entry)
        return stir(hash, NULL);
    hash = stir(hash + (entry->link.next == &region->blocks), entry);
    for (uint32_t i = 0; i < block_argument_count(entry); i++)
        hash = stir(hash, value_type(block_body(entry)->arguments[i]));
    uint64_t body = hash;
    const Link *at = block_body(entry)->ops.next;
    for (int i = 0; i < SHORT_BODY && at != &block_body(entry)->ops; i++, at = at->next)
        body = stir_operands(body, (const Operation *)at);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it carries a flag if assertions are on */
    const Operation *last = (const Operation *)(block_body(entry)->ops.previous & ~(uintptr_t)7);
    return at == &block_body(entry)->ops ? body : stir_operands(hash, last);
}

uint64_t mirror_fingerprint(const Operation *op) {
    uint64_t hash = stir_operands((uintptr_t)op->location, op);
    for (uint32_t i = 0; i < op->property_words; i++)
        hash = stacks_extend(hash, op_properties(op)[i]) >> 1;
    for (uint32_t i = 0; i < op->result_count; i++)
        hash = stir(hash, value_type(op_result(op, i)));
    for (uint32_t i = 0; i < op->successor_count; i++)
        hash = stir(hash, op_successors(op)[i].target);
    for (uint32_t i = 0; i < op->region_count; i++)
        hash = stir_region(hash, op_region(op, i));
    return hash;
}

static void refer(Reference *reference, Target *target) {
    if (reference->target) {
        *reference->back = reference->next;
        if (reference->next)
            reference->next->back = reference->back;
    }
    *reference = (Reference){target, reference->user, target ? target->first_user : NULL,
                             target ? &target->first_user : NULL};
    if (reference->next)
        reference->next->back = &reference->next;
    if (target)
        target->first_user = reference;
}

void mirror_release_references(Node *op) {
    for (uint32_t i = 0; i < op->reference_count; i++)
        refer(&op->references[i], NULL);
}

static void write_edit(Mirror *mirror, const IrEdit *edit) {
    ir_edit_write(mirror->edits, &mirror->base, edit);
}

static void write_replacement(Mirror *mirror, Target *old, Target *by) {
    if (!by || old->replacement == by)
        return;
    old->replacement = by;
    write_edit(
        mirror,
        &(IrEdit){.kind = WIRE_EDIT_REPLACE, .node = old->id, .operand_count = 1, .refs = &by->id});
}

static Target *add_orphan(Mirror *mirror, const void *real, bool is_value) {
    Target *orphan = mirror_new_target(mirror, real, NULL, ++channel_control()->nodes);
    orphan->type = is_value ? value_type(real) : NULL;
    orphan->name = is_value ? mirror_number(mirror, "", &mirror->result_names)
                            : mirror_number(mirror, "bb", &mirror->block_names);
    write_edit(
        mirror,
        &(IrEdit){.kind = WIRE_EDIT_ORPHAN,
                  .node = orphan->id,
                  .name = ir_slice(orphan->name),
                  .type = is_value ? spelling_type(mirror->forms->spelling, orphan->type) : 0});
    return orphan;
}

static Target *resolve(Mirror *mirror, const void *real, Target *before, bool is_value) {
    Target *target = g_hash_table_lookup(mirror->targets, real);
    if (!real || (target && (target->type != NULL) == is_value))
        return target;
    return before && before->real == real ? before : add_orphan(mirror, real, is_value);
}

/* Returns whether any has changed. */
static bool read_references(Mirror *mirror, Node *node) {
    const Operation *op = node->real;
    Operands operands = op_operands(op);
    uint32_t count = operands.count + op->successor_count;
    bool has_changed = count != node->reference_count;
    if (has_changed) {
        mirror_release_references(node);
        node->references = ir_arena_alloc(&mirror->arena, count * sizeof(Reference));
        node->reference_count = count;
    }
    node->operand_count = operands.count;
    for (uint32_t i = 0; i < count; i++) {
        Reference *reference = &node->references[i];
        bool is_value = i < operands.count;
        Target *before = reference->target;
        Target *now = resolve(
            mirror, (is_value ? operands.uses[i] : op_successors(op)[i - operands.count]).target,
            before, is_value);
        if (now == before)
            continue;
        if (before && is_value && !before->is_in_ir && !before->replacement)
            write_replacement(mirror, before, now);
        reference->user = node;
        refer(reference, now);
        has_changed = true;
    }
    return has_changed;
}

static const Form *read_form(Mirror *mirror, Node *node) {
    OpSituation situation = mirror->is_converting ? SITUATION_CONVERTING : SITUATION_PLAIN;
    bool is_stranded = false;
    g_autofree Uniqued *types = g_new(Uniqued, node->reference_count + 1);
    for (uint32_t i = 0; i < node->reference_count; i++) {
        const Target *target = node->references[i].target;
        types[i] = target ? target->type : NULL;
        is_stranded |= !target || !target->is_in_ir;
        situation = !target || target->is_destroyed ? SITUATION_DANGLING : situation;
    }
    if (is_stranded)
        g_ptr_array_add(mirror->stranded, node);
    return forms_of(mirror->forms, node->real, types, situation);
}

static const char *name_group(Mirror *mirror, const char *wanted) {
    if (!wanted)
        return mirror_number(mirror, "", &mirror->result_names);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(mirror->names, wanted));
    g_hash_table_insert(mirror->names, (void *)wanted, GUINT_TO_POINTER(count + 1));
    g_autofree char *name = count ? g_strdup_printf("%s_%u", wanted, count) : g_strdup(wanted);
    return ir_arena_string(&mirror->arena, ir_slice(name));
}

static void name_results(Mirror *mirror, const Node *node) {
    const char *group = name_group(mirror, node->form->result_name);
    node->values[0]->name = group;
    for (uint32_t i = 0; node->value_count > 1 && i < node->value_count; i++) {
        g_autofree char *name = g_strdup_printf("%s#%u", group, i);
        node->values[i]->name = ir_arena_string(&mirror->arena, ir_slice(name));
    }
}

/* Returns whether irstep must hear of it. */
static bool read_state(Mirror *mirror, Node *node) {
    const Operation *op = node->real;
    bool has_changed = read_references(mirror, node);
    const Form *form = read_form(mirror, node);
    uint32_t flags = node->mark | (form->is_sound || mirror->is_converting ? 0 : WIRE_OP_INVALID);
    IrLocation location = spelling_location(mirror->forms->spelling, op->location);
    has_changed |= !node->form || form->term != node->form->term || flags != node->flags ||
                   memcmp(&location, &node->location, sizeof location) != 0;
    mirror->has_lost_symbol |= node->form && node->form->symbol != form->symbol;
    node->form = form;
    node->flags = flags;
    node->location = location;
    node->fingerprint = mirror_fingerprint(op);
    if (node->value_count && !node->values[0]->name)
        name_results(mirror, node);
    return has_changed;
}

static void write_about(Mirror *mirror, IrEdit edit, const Node *node) {
    const IrEditKind *kind = ir_edit_kind(edit.kind);
    g_autofree uint32_t *refs = kind->has_state ? g_new(uint32_t, node->reference_count) : NULL;
    for (uint32_t i = 0; kind->has_state && i < node->reference_count; i++)
        refs[i] = node->references[i].target ? node->references[i].target->id : 0;
    edit.refs = refs;
    if (kind->has_state) {
        edit.form = node->form->term;
        edit.flags = node->flags;
        edit.location = node->location;
        edit.operand_count = node->operand_count;
        edit.successor_count = node->reference_count - node->operand_count;
    }
    edit.value_count = kind->has_results || kind->has_arguments ? node->value_count : 0;
    g_autofree IrEditValue *values = g_new(IrEditValue, edit.value_count);
    for (uint32_t i = 0; i < edit.value_count; i++)
        values[i] = (IrEditValue){
            node->values[i]->id,
            node->is_block ? spelling_type(mirror->forms->spelling, node->values[i]->type) : 0,
            ir_slice(node->values[i]->name)};
    edit.values = values;
    edit.name = ir_slice(node->self ? node->self->name : "");
    write_edit(mirror, &edit);
}

/* A replacement must come before the erasure of what it replaces. */
void mirror_write_edits(Mirror *mirror) {
    for (guint i = 0; i < mirror->replacements->len; i++) {
        const Replacement *noted = &g_array_index(mirror->replacements, Replacement, i);
        write_replacement(mirror, noted->old, g_hash_table_lookup(mirror->targets, noted->by));
    }
    guint updated = 0;
    for (guint i = 0; i < mirror->queue->len; i++) {
        Node *node = mirror->queue->pdata[i];
        if (read_state(mirror, node) && !node->is_new)
            mirror->queue->pdata[updated++] = node;
        node->is_queued = false;
    }
    for (guint i = 0; i < mirror->placings->len; i++) {
        const IrEdit *placing = &g_array_index(mirror->placings, IrEdit, i);
        Node *node = (Node *)placing->refs;
        write_about(mirror, *placing, node);
        node->is_new = node->has_moved = false;
    }
    for (guint i = 0; i < updated; i++) {
        Node *node = mirror->queue->pdata[i];
        write_about(mirror, (IrEdit){.kind = WIRE_EDIT_OP_UPDATE, .node = node->id}, node);
        g_ptr_array_add(mirror->touched, node);
    }
    g_array_set_size(mirror->replacements, 0);
    g_array_set_size(mirror->placings, 0);
    g_ptr_array_set_size(mirror->queue, 0);
}
