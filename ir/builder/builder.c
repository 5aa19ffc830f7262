#include "ir/builder/builder.h"

#include "ir/apply.h"
#include "ir/keyframe.h"

/* A longer term of the copied IR is not searched for, as that would read each large constant. */
enum { MAX_SHARED_TERM_BYTES = 4096 };

struct IrBuilder {
    IrTerms *terms;
    GHashTable *term_numbers; /* by their bytes; made on first use */
    Ir *ir;
    uint32_t last_node, step;
    /* New names are a letter, this many underscores and the node: more than any old name has. */
    size_t underscores;

    GString *edits, *scratch;
    IrEditBase base;
    size_t edit_count;
};

static IrBuilder *new_builder(IrTerms *terms) {
    IrBuilder *builder = g_new(IrBuilder, 1);
    *builder = (IrBuilder){.terms = terms,
                           .ir = ir_new(terms),
                           .edits = g_string_new(""),
                           .scratch = g_string_new("")};
    return builder;
}

IrBuilder *ir_builder_new(void) {
    return new_builder(ir_terms_new(NULL, NULL));
}

static void reserve_name(IrBuilder *builder, IrSlice name) {
    size_t end = 1;
    while (end < name.size && name.data[end] == '_')
        end++;
    if (end < name.size && g_ascii_isdigit(name.data[end]))
        builder->underscores = MAX(builder->underscores, end);
}

static void reserve_nodes(IrBuilder *builder, const IrEdit *edit) {
    builder->last_node = MAX(builder->last_node, edit->node);
    const IrEditKind *kind = ir_edit_kind(edit->kind);
    if (kind->has_results)
        builder->last_node = MAX(builder->last_node, edit->node + edit->value_count);
    for (uint32_t i = 0; kind->has_arguments && i < edit->value_count; i++)
        builder->last_node = MAX(builder->last_node, edit->values[i].node);
}

IrBuilder *ir_builder_copy(const Ir *ir) {
    IrBuilder *builder = new_builder(ir_terms_extend(ir_terms(ir)));
    g_autoptr(GString) keyframe = g_string_new("");
    ir_keyframe_write(ir, keyframe);
    ir_apply(builder->ir, ir_string_slice(keyframe), 0, false, NULL);
    g_auto(IrEditReader) reader;
    ir_edit_reader_init(&reader);
    ir_edit_reader_start(&reader, ir_string_slice(keyframe));
    for (IrEdit edit = {0}; ir_edit_next(&reader, &edit); edit = (IrEdit){0}) {
        reserve_nodes(builder, &edit);
        reserve_name(builder, edit.name);
        for (uint32_t i = 0; i < edit.value_count; i++)
            reserve_name(builder, edit.values[i].name);
    }
    return builder;
}

void ir_builder_free(IrBuilder *builder) {
    if (!builder)
        return;
    g_clear_pointer(&builder->term_numbers, g_hash_table_unref);
    ir_free(builder->ir);
    ir_terms_free(builder->terms);
    g_string_free(builder->edits, TRUE);
    g_string_free(builder->scratch, TRUE);
    g_free(builder);
}

const Ir *ir_builder_ir(const IrBuilder *builder) {
    return builder->ir;
}

IrSlice ir_builder_edits(const IrBuilder *builder) {
    return ir_string_slice(builder->edits);
}

void ir_builder_next_step(IrBuilder *builder) {
    g_string_truncate(builder->edits, 0);
    builder->base = (IrEditBase){0};
    builder->edit_count = 0;
    builder->step++;
}

IrBuilderMark ir_builder_mark(const IrBuilder *builder) {
    return (IrBuilderMark){builder->edit_count, builder->edits->len, builder->base};
}

bool ir_builder_undo(IrBuilder *builder, IrBuilderMark mark) {
    if (builder->edit_count - mark.edit_count > ir_undo_depth(builder->ir))
        return false;
    for (; builder->edit_count > mark.edit_count; builder->edit_count--)
        ir_undo(builder->ir);
    g_string_truncate(builder->edits, mark.edit_bytes);
    builder->base = mark.base;
    return true;
}

static void index_term(IrBuilder *builder, uint32_t term) {
    IrSlice bytes = ir_term(builder->terms, term);
    g_hash_table_insert(builder->term_numbers, g_bytes_new_static(bytes.data, bytes.size),
                        GUINT_TO_POINTER(term));
}

static uint32_t intern(IrBuilder *builder, IrSlice bytes) {
    if (bytes.size == 0)
        return 0;
    if (!builder->term_numbers) {
        builder->term_numbers =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, ir_bytes_unref, NULL);
        for (uint32_t term = ir_terms_count(builder->terms); term > 0; term--)
            if (ir_term_size(builder->terms, term) <= MAX_SHARED_TERM_BYTES)
                index_term(builder, term);
    }
    g_autoptr(GBytes) key = g_bytes_new_static(bytes.data, bytes.size);
    uint32_t term = GPOINTER_TO_UINT(g_hash_table_lookup(builder->term_numbers, key));
    if (!term) {
        term = ir_terms_add(builder->terms, bytes, bytes.size);
        index_term(builder, term);
    }
    return term;
}

uint32_t ir_builder_term(IrBuilder *builder, const char *text) {
    return intern(builder, ir_slice(text));
}

static uint32_t intern_name(void *builder, const char *name) {
    return ir_builder_term(builder, name);
}

const IrForm *ir_builder_form(IrBuilder *builder, const IrForm *shape, const char *syntax) {
    IrForm form = *shape;
    form.traits &= ~(uint32_t)WIRE_TRAIT_CUSTOM_SYNTAX;
    form.traits |= syntax ? WIRE_TRAIT_CUSTOM_SYNTAX : 0;
    g_autoptr(GString) bytes = g_string_new("");
    ir_form_write(bytes, &form, ir_slice(syntax ? syntax : ""), intern_name, builder);
    return ir_form(builder->terms, intern(builder, ir_string_slice(bytes)));
}

bool ir_builder_apply(IrBuilder *builder, const IrEdit *edit) {
    GString *alone = g_string_truncate(builder->scratch, 0);
    ir_edit_write(alone, &(IrEditBase){0}, edit);
    if (!ir_apply(builder->ir, ir_string_slice(alone), builder->step, true, NULL)) {
        ir_undo(builder->ir);
        return false;
    }
    ir_edit_write(builder->edits, &builder->base, edit);
    builder->edit_count++;
    reserve_nodes(builder, edit);
    return true;
}

uint32_t ir_builder_last_node(const IrBuilder *builder) {
    return builder->last_node;
}

static IrSlice new_name(const IrBuilder *builder, GPtrArray *names, char letter, uint32_t node) {
    g_autofree char *underscores = g_strnfill(builder->underscores, '_');
    char *name = g_strdup_printf("%c%s%u", letter, underscores, node);
    g_ptr_array_add(names, name);
    return ir_slice(name);
}

/* Numbers and names the values that have no node, and applies the edit. Returns its node, or 0. */
static uint32_t apply_with_values(IrBuilder *builder, IrEdit edit, IrEditValue *values) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    uint32_t node = MAX(builder->last_node, edit.node);
    for (uint32_t i = 0; i < edit.value_count; i++) {
        if (values[i].node)
            continue;
        values[i].node = ++node;
        values[i].name = new_name(builder, names, 'v', node);
    }
    if (edit.kind == WIRE_EDIT_BLOCK_INSERT)
        edit.name = new_name(builder, names, 'b', edit.node);
    edit.values = values;
    return ir_builder_apply(builder, &edit) ? edit.node : 0;
}

static IrEdit with_state(IrEdit edit, const IrForm *form, const uint32_t *refs) {
    edit.form = form->term;
    edit.operand_count = form->operand_count;
    edit.successor_count = form->successor_count;
    edit.refs = refs;
    return edit;
}

uint32_t ir_builder_insert_op(IrBuilder *builder, uint32_t block, uint32_t after,
                              const IrForm *form, const uint32_t *refs, IrLocation location) {
    g_autofree IrEditValue *results = g_new0(IrEditValue, form->result_count + 1);
    IrEdit edit = {.kind = WIRE_EDIT_OP_INSERT,
                   .node = builder->last_node + 1,
                   .parent = block,
                   .after = after,
                   .location = location,
                   .value_count = form->result_count};
    return apply_with_values(builder, with_state(edit, form, refs), results);
}

uint32_t ir_builder_insert_block(IrBuilder *builder, uint32_t op, uint32_t region, uint32_t after,
                                 const uint32_t *argument_types, uint32_t argument_count) {
    g_autofree IrEditValue *arguments = g_new0(IrEditValue, argument_count + 1);
    for (uint32_t i = 0; i < argument_count; i++)
        arguments[i].type = argument_types[i];
    IrEdit edit = {.kind = WIRE_EDIT_BLOCK_INSERT,
                   .node = builder->last_node + 1,
                   .parent = op,
                   .region = region,
                   .after = after,
                   .value_count = argument_count};
    return apply_with_values(builder, edit, arguments);
}

bool ir_builder_update_op(IrBuilder *builder, uint32_t op, const IrForm *form,
                          const uint32_t *refs) {
    const IrOp *old = ir_op(builder->ir, op);
    if (!old)
        return false;
    IrEdit edit = {
        .kind = WIRE_EDIT_OP_UPDATE, .node = op, .flags = old->flags, .location = old->location};
    edit = with_state(edit, form, refs);
    return ir_builder_apply(builder, &edit);
}

bool ir_builder_set_arguments(IrBuilder *builder, uint32_t block, const IrEditValue *arguments,
                              uint32_t count) {
    g_autofree IrEditValue *values = g_memdup2(arguments, count * sizeof *arguments);
    IrEdit edit = {.kind = WIRE_EDIT_BLOCK_ARGUMENTS, .node = block, .value_count = count};
    return apply_with_values(builder, edit, values) != 0;
}

bool ir_builder_move_op(IrBuilder *builder, uint32_t op, uint32_t block, uint32_t after) {
    IrEdit edit = {
        .kind = WIRE_EDIT_OP_MOVE, .node = op, .last = op, .parent = block, .after = after};
    return ir_builder_apply(builder, &edit);
}

bool ir_builder_move_block(IrBuilder *builder, uint32_t block, uint32_t op, uint32_t region,
                           uint32_t after) {
    IrEdit edit = {.kind = WIRE_EDIT_BLOCK_MOVE,
                   .node = block,
                   .parent = op,
                   .region = region,
                   .after = after};
    return ir_builder_apply(builder, &edit);
}

bool ir_builder_erase_op(IrBuilder *builder, uint32_t op) {
    return ir_builder_apply(builder, &(IrEdit){.kind = WIRE_EDIT_OP_ERASE, .node = op});
}

bool ir_builder_erase_block(IrBuilder *builder, uint32_t block) {
    return ir_builder_apply(builder, &(IrEdit){.kind = WIRE_EDIT_BLOCK_ERASE, .node = block});
}
