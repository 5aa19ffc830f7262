#include "ir/builder/rewrite.h"

#include "ir/analysis/uses.h"
#include "ir/builder/term_list.h"
#include "ir/print/print.h"

static GArray *array_of(const void *elements, uint32_t count, guint size) {
    return g_array_append_vals(g_array_new(FALSE, FALSE, size), elements, count);
}

static GArray *numbers_of(const uint32_t *numbers, uint32_t count) {
    return array_of(numbers, count, sizeof *numbers);
}

static const void *elements_of(const GArray *array) {
    return array->data;
}

/* Ends a change of several edits: all of them stay, or none. */
static bool keep_if(IrBuilder *builder, IrBuilderMark mark, bool done) {
    if (!done)
        ir_builder_undo(builder, mark);
    return done;
}

static bool reshape(IrBuilder *builder, const IrOp *op, const IrForm *shape, const uint32_t *refs) {
    return !ir_op_has(op, WIRE_TRAIT_TEXT_ONLY) &&
           ir_builder_update_op(builder, op->node.id, ir_builder_form(builder, shape, NULL), refs);
}

/* `refs` ends with the op's successors. An operand that is not in the IR must be an old one. */
static bool set_refs(IrBuilder *builder, const IrOp *op, const GArray *refs) {
    IrForm shape = *op->form;
    shape.operand_count = refs->len - shape.successor_count;
    g_autofree uint32_t *types = g_new(uint32_t, shape.operand_count + 1);
    bool same = shape.operand_count == op->form->operand_count;
    for (uint32_t i = 0; i < shape.operand_count; i++) {
        uint32_t node = g_array_index(refs, uint32_t, i);
        const IrValue *value = ir_value(ir_builder_ir(builder), node);
        if (!value && (i >= op->form->operand_count || op->refs[i] != node))
            return false;
        types[i] = value ? value->type : op->form->operand_types[i];
        same = same && types[i] == op->form->operand_types[i];
    }
    shape.operand_types = types;
    return same ? ir_builder_update_op(builder, op->node.id, op->form, elements_of(refs))
                : reshape(builder, op, &shape, elements_of(refs));
}

bool ir_rewrite_set_operands(IrBuilder *builder, uint32_t op, const uint32_t *values,
                             uint32_t count) {
    const IrOp *user = ir_op(ir_builder_ir(builder), op);
    if (!user)
        return false;
    g_autoptr(GArray) refs = numbers_of(values, count);
    for (uint32_t i = 0; i < user->form->successor_count; i++)
        g_array_append_vals(refs, &(uint32_t){ir_op_successor(user, i)}, 1);
    return set_refs(builder, user, refs);
}

static bool shorten_segment(IrBuilder *builder, const IrOp *op, uint32_t index) {
    static const char NAME[] = "operandSegmentSizes";
    static const char OPEN[] = "array<i32: ";
    g_autofree char *old = ir_attribute_text(ir_terms(ir_builder_ir(builder)), op, NAME);
    if (!old || !g_str_has_prefix(old, OPEN))
        return true;
    g_autoptr(GPtrArray) sizes = ir_list_split(old + strlen(OPEN), NULL);
    guint64 end = 0;
    for (guint i = 0; i < sizes->len; i++) {
        guint64 size = g_ascii_strtoull(sizes->pdata[i], NULL, 10);
        end += size;
        if (index < end) {
            g_free(sizes->pdata[i]);
            sizes->pdata[i] = g_strdup_printf("%" G_GUINT64_FORMAT, size - 1);
            break;
        }
    }
    g_autofree char *text = ir_list_join(OPEN, sizes, ">");
    return ir_rewrite_set_attribute(builder, op->node.id, NAME, text);
}

bool ir_rewrite_erase_operand(IrBuilder *builder, uint32_t op, uint32_t index) {
    const IrOp *user = ir_op(ir_builder_ir(builder), op);
    if (!user || index >= user->form->operand_count)
        return false;
    IrBuilderMark mark = ir_builder_mark(builder);
    IrForm shape = *user->form;
    g_autoptr(GArray) refs = numbers_of(user->refs, shape.operand_count + shape.successor_count);
    g_autoptr(GArray) types = numbers_of(shape.operand_types, shape.operand_count--);
    shape.operand_types = elements_of(g_array_remove_index(types, index));
    return keep_if(builder, mark,
                   reshape(builder, user, &shape, elements_of(g_array_remove_index(refs, index))) &&
                       shorten_segment(builder, user, index));
}

bool ir_rewrite_add_operand(IrBuilder *builder, uint32_t op, uint32_t value) {
    const IrOp *user = ir_op(ir_builder_ir(builder), op);
    if (!user)
        return false;
    g_autoptr(GArray) values = numbers_of(user->refs, user->form->operand_count);
    g_array_append_val(values, value);
    return ir_rewrite_set_operands(builder, op, elements_of(values), values->len);
}

bool ir_rewrite_set_use(IrBuilder *builder, uint32_t op, uint32_t index, uint32_t node) {
    const Ir *ir = ir_builder_ir(builder);
    const IrOp *user = ir_op(ir, op);
    uint32_t count = user ? user->form->operand_count + user->form->successor_count : 0;
    if (index >= count || (index >= user->form->operand_count && !ir_block(ir, node)))
        return false;
    g_autoptr(GArray) refs = numbers_of(user->refs, count);
    g_array_index(refs, uint32_t, index) = node;
    return set_refs(builder, user, refs);
}

bool ir_rewrite_replace_uses(IrBuilder *builder, uint32_t node, uint32_t replacement) {
    IrBuilderMark mark = ir_builder_mark(builder);
    g_autoptr(GArray) uses = ir_find_uses_of(ir_builder_ir(builder), node);
    bool done = true;
    for (guint i = 0; done && i < uses->len; i++) {
        IrUse use = g_array_index(uses, IrUse, i);
        done = ir_rewrite_set_use(builder, use.user->node.id, use.index, replacement);
    }
    return keep_if(builder, mark, done);
}

static GArray *arguments_of(const IrBlock *block) {
    GArray *arguments = g_array_new(FALSE, FALSE, sizeof(IrEditValue));
    for (uint32_t i = 0; i < block->argument_count; i++) {
        const IrValue *each = block->arguments[i];
        IrEditValue value = {each->node.id, each->type, ir_slice(each->name)};
        g_array_append_val(arguments, value);
    }
    return arguments;
}

/* An op's custom syntax may spell out the arguments of its entry blocks. */
static bool set_arguments(IrBuilder *builder, const IrBlock *block, const GArray *arguments) {
    IrBuilderMark mark = ir_builder_mark(builder);
    const IrOp *op = block->region->op;
    return keep_if(builder, mark,
                   (block->previous || reshape(builder, op, op->form, op->refs)) &&
                       ir_builder_set_arguments(builder, block->node.id, elements_of(arguments),
                                                arguments->len));
}

static bool retype_definition(IrBuilder *builder, const IrValue *value, uint32_t type) {
    const IrOp *op = ir_value_op(value);
    if (!op) {
        g_autoptr(GArray) arguments = arguments_of(ir_value_block(value));
        g_array_index(arguments, IrEditValue, value->index).type = type;
        return set_arguments(builder, ir_value_block(value), arguments);
    }
    IrForm shape = *op->form;
    g_autoptr(GArray) types = numbers_of(shape.result_types, shape.result_count);
    g_array_index(types, uint32_t, value->index) = type;
    shape.result_types = elements_of(types);
    return reshape(builder, op, &shape, op->refs);
}

bool ir_rewrite_set_type(IrBuilder *builder, uint32_t value, uint32_t type) {
    IrBuilderMark mark = ir_builder_mark(builder);
    const IrValue *old = ir_value(ir_builder_ir(builder), value);
    return keep_if(builder, mark,
                   old && retype_definition(builder, old, type) &&
                       ir_rewrite_replace_uses(builder, value, value));
}

/* Its index, or the list's length. */
static guint find_named(IrTerms *terms, const GArray *list, const char *name) {
    guint at = 0;
    while (at < list->len &&
           !g_str_equal(ir_term_start(terms, g_array_index(list, IrNamedTerm, at).name), name))
        at++;
    return at;
}

static void append_values(IrTerms *terms, const GArray *list, GString *text) {
    for (guint i = 0; i < list->len; i++) {
        ir_print_term(terms, g_array_index(list, IrNamedTerm, i).value, 0, true, text, NULL);
        g_string_append_c(text, ' ');
    }
}

static bool mentions(const char *text, const char *reference) {
    for (const char *at = text; *reference && (at = strstr(at, reference)); at++)
        if (strchr(" ,)]}>", at[strlen(reference)]))
            return true;
    return false;
}

/* The old references that the attributes still hold. */
static GArray *kept_references(IrTerms *terms, const IrForm *old, const GArray *properties,
                               const GArray *attributes) {
    GArray *kept = numbers_of(NULL, 0);
    if (old->reference_count == 0)
        return kept;
    g_autoptr(GString) text = g_string_new("");
    append_values(terms, properties, text);
    append_values(terms, attributes, text);
    ir_print_term(terms, old->opaque_properties, 0, true, text, NULL);
    for (uint32_t i = 0; i < old->reference_count; i++)
        if (mentions(text->str, ir_term_start(terms, old->references[i])))
            g_array_append_val(kept, old->references[i]);
    return kept;
}

bool ir_rewrite_set_name(IrBuilder *builder, uint32_t op, const char *name) {
    const IrOp *old = ir_op(ir_builder_ir(builder), op);
    if (!old)
        return false;
    IrForm shape = *old->form;
    shape.name = name;
    return reshape(builder, old, &shape, old->refs);
}

bool ir_rewrite_set_attribute(IrBuilder *builder, uint32_t op, const char *name,
                              const char *value) {
    IrTerms *terms = ir_terms(ir_builder_ir(builder));
    const IrOp *old = ir_op(ir_builder_ir(builder), op);
    if (!old)
        return false;
    IrForm shape = *old->form;
    g_autoptr(GArray) properties =
        array_of(shape.properties, shape.property_count, sizeof(IrNamedTerm));
    g_autoptr(GArray) attributes =
        array_of(shape.attributes, shape.attribute_count, sizeof(IrNamedTerm));
    GArray *list = find_named(terms, properties, name) < properties->len ? properties : attributes;
    guint at = find_named(terms, list, name);
    if (at < list->len)
        g_array_remove_index(list, at);
    g_autoptr(GArray) references = kept_references(terms, old->form, properties, attributes);
    if (value) {
        IrNamedTerm entry = {ir_builder_term(builder, name), ir_builder_term(builder, value)};
        g_array_insert_val(list, at, entry);
        if (*value == '@')
            g_array_append_val(references, entry.value);
    }
    g_autofree char *symbol =
        value && *value == '"' ? g_strndup(value + 1, strcspn(value + 1, "\"")) : g_strdup("");
    if (g_str_equal(name, "sym_name"))
        shape.symbol = symbol;
    shape.properties = elements_of(properties), shape.property_count = properties->len;
    shape.attributes = elements_of(attributes), shape.attribute_count = attributes->len;
    shape.references = elements_of(references), shape.reference_count = references->len;
    return reshape(builder, old, &shape, old->refs);
}

uint32_t ir_rewrite_add_argument(IrBuilder *builder, uint32_t block, uint32_t type) {
    const IrBlock *target = ir_block(ir_builder_ir(builder), block);
    if (!target)
        return 0;
    g_autoptr(GArray) arguments = arguments_of(target);
    g_array_append_vals(arguments, &(IrEditValue){.type = type}, 1);
    return set_arguments(builder, target, arguments) ? ir_builder_last_node(builder) : 0;
}

static const IrValue *unused_value(const Ir *ir, uint32_t node) {
    g_autoptr(GArray) uses = ir_find_uses_of(ir, node);
    return uses->len ? NULL : ir_value(ir, node);
}

bool ir_rewrite_erase_argument(IrBuilder *builder, uint32_t value) {
    const IrValue *argument = unused_value(ir_builder_ir(builder), value);
    if (!argument || ir_value_op(argument))
        return false;
    g_autoptr(GArray) arguments = arguments_of(ir_value_block(argument));
    return set_arguments(builder, ir_value_block(argument),
                         g_array_remove_index(arguments, argument->index));
}

static bool move_regions(IrBuilder *builder, const IrOp *from, uint32_t to) {
    for (uint32_t i = 0; i < from->form->region_count; i++)
        while (from->regions[i].last)
            if (!ir_builder_move_block(builder, from->regions[i].last->node.id, to, i, 0))
                return false;
    return true;
}

uint32_t ir_rewrite_erase_result(IrBuilder *builder, uint32_t value) {
    const IrValue *result = unused_value(ir_builder_ir(builder), value);
    const IrOp *old = result ? ir_value_op(result) : NULL;
    if (!old || !old->block || ir_op_has(old, WIRE_TRAIT_TEXT_ONLY))
        return 0;
    IrBuilderMark mark = ir_builder_mark(builder);
    IrForm shape = *old->form;
    g_autoptr(GArray) types = numbers_of(shape.result_types, shape.result_count--);
    shape.result_types = elements_of(g_array_remove_index(types, result->index));
    uint32_t op =
        ir_builder_insert_op(builder, old->block->node.id, old->node.id,
                             ir_builder_form(builder, &shape, NULL), old->refs, old->location);
    bool done = op && move_regions(builder, old, op);
    for (uint32_t i = 0; done && i < shape.result_count; i++)
        done = ir_rewrite_replace_uses(builder, old->results[i + (i >= result->index)].node.id,
                                       op + 1 + i);
    return keep_if(builder, mark, done && ir_builder_erase_op(builder, old->node.id)) ? op : 0;
}

bool ir_rewrite_move_before(IrBuilder *builder, uint32_t op, uint32_t other) {
    const IrOp *next = ir_op(ir_builder_ir(builder), other);
    if (!next || !next->block)
        return false;
    uint32_t after = next->previous ? next->previous->node.id : 0;
    return (op && after == op) || ir_builder_move_op(builder, op, next->block->node.id, after);
}
