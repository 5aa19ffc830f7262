/* The cuts that take an argument, a result or an operand from an op that stays. */
#include "debugger/reduce/cut.h"

#include "ir/analysis/uses.h"
#include "ir/builder/function.h"
#include "ir/builder/rewrite.h"
#include "ir/builder/term_list.h"

static bool erase_result(Draft *draft, const IrOp *op, uint32_t index) {
    if (index >= op->form->result_count)
        return false;
    bool is_suspect = g_hash_table_contains(draft->suspects, GUINT_TO_POINTER(op->node.id));
    uint32_t value = op->results[index].node.id;
    uint32_t heir =
        draft_free_value(draft, value, op) ? ir_rewrite_erase_result(draft->builder, value) : 0;
    if (heir && is_suspect)
        g_hash_table_add(draft->suspects, GUINT_TO_POINTER(heir));
    return heir != 0;
}

static void list_function_results(const Draft *draft, const IrOp *op, GHashTable *table,
                                  GArray *places) {
    (void)table;
    uint32_t arguments;
    uint32_t results;
    if (ir_function_counts(draft->ir, op, &arguments, &results))
        for (uint32_t i = 0; i < results; i++)
            cut_add_place(places, op, i);
}

static bool erase_function_result(Draft *draft, const IrOp *function, uint32_t index) {
    g_autoptr(GPtrArray) calls = ir_function_users(draft->ir, function);
    bool done = ir_function_erase_result(draft->builder, function, index);
    for (guint i = 0; done && i < calls->len; i++)
        done = erase_result(draft, calls->pdata[i], index);
    return done;
}

static void list_function_arguments(const Draft *draft, const IrOp *op, GHashTable *table,
                                    GArray *places) {
    (void)table;
    uint32_t arguments;
    uint32_t results;
    if (!ir_function_counts(draft->ir, op, &arguments, &results))
        return;
    const IrBlock *entry = op->regions[0].first;
    g_autoptr(IrUses) uses = ir_uses_new(op, NULL, NULL);
    for (uint32_t i = 0; i < arguments; i++)
        if (!entry ||
            (i < entry->argument_count && !ir_uses_of(uses, entry->arguments[i]->node.id)->len))
            cut_add_place(places, op, i);
}

static bool erase_function_argument(Draft *draft, const IrOp *function, uint32_t index) {
    g_autoptr(GPtrArray) calls = ir_function_users(draft->ir, function);
    bool done = ir_function_erase_argument(draft->builder, function, index);
    for (guint i = 0; done && i < calls->len; i++)
        done = ir_rewrite_erase_operand(draft->builder, ((const IrOp *)calls->pdata[i])->node.id,
                                        index);
    return done;
}

/* The index is twice the result's, plus 1 if the result is taken to be carried round a loop. */
static void list_results(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)draft, (void)table;
    const IrForm *form = op->form;
    if (!op->block || (form->region_count == 0 && form->result_count < 2))
        return;
    const IrBlock *entry = form->region_count ? op->regions[0].first : NULL;
    for (uint32_t i = 0; i < form->result_count; i++) {
        uint32_t from_end = form->result_count - i;
        bool is_carried =
            entry && from_end <= entry->argument_count && from_end <= form->operand_count &&
            form->operand_types[form->operand_count - from_end] == form->result_types[i];
        cut_add_place(places, op, (2 * i) + is_carried);
    }
}

/* An array with an entry for each operand, such as indexing_maps, loses the operand's. */
static bool erase_operand(Draft *draft, const IrOp *op, uint32_t index) {
    const IrForm *form = op->form;
    for (uint32_t i = 0; i < form->property_count; i++) {
        if (*ir_term_start(draft->terms, form->properties[i].value) != '[')
            continue;
        g_autofree char *old = ir_term_text(draft->terms, form->properties[i].value);
        g_autoptr(GPtrArray) items = ir_list_split(old + 1, NULL);
        const char *name = ir_term_start(draft->terms, form->properties[i].name);
        if (items->len != form->operand_count || index >= items->len ||
            g_str_equal(name, "iterator_types"))
            continue;
        g_ptr_array_remove_index(items, index);
        g_autofree char *text = ir_list_join("[", items, "]");
        ir_rewrite_set_attribute(draft->builder, op->node.id, name, text);
    }
    return ir_rewrite_erase_operand(draft->builder, op->node.id, index);
}

/* Its users get `initial`, if that has the type. */
static bool erase_entry_argument(Draft *draft, const IrBlock *entry, uint32_t index,
                                 uint32_t initial) {
    const IrValue *argument = entry->arguments[index];
    const IrValue *other = ir_value(draft->ir, initial);
    uint32_t id = argument->node.id;
    return (other && other->type == argument->type
                ? ir_rewrite_replace_uses(draft->builder, id, initial)
                : draft_free_value(draft, id, entry->region->op)) &&
           ir_rewrite_erase_argument(draft->builder, id);
}

/* A result, what the regions yield for it, and a loop's initial value and argument are all at the
 * same distance from the ends of their lists. */
static bool erase_region_result(Draft *draft, const IrOp *op, uint32_t code) {
    uint32_t from_end = op->form->result_count - (code / 2);
    bool is_carried = code % 2;
    if (is_carried && from_end > op->form->operand_count)
        return false;
    uint32_t operand = op->form->operand_count - from_end;
    for (uint32_t i = 0; i < op->form->region_count; i++) {
        for (const IrBlock *block = op->regions[i].first; block; block = block->next) {
            const IrOp *last = block->last;
            if (last && !last->form->successor_count && from_end <= last->form->operand_count)
                ir_rewrite_erase_operand(draft->builder, last->node.id,
                                         last->form->operand_count - from_end);
        }
        const IrBlock *entry = op->regions[i].first;
        if (is_carried && entry && from_end <= entry->argument_count &&
            !erase_entry_argument(draft, entry, entry->argument_count - from_end,
                                  op->refs[operand]))
            return false;
    }
    return (!is_carried || erase_operand(draft, op, operand)) && erase_result(draft, op, code / 2);
}

/* Only an op that seems to take any number of operands is worth a try. */
static void list_operands(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)draft, (void)table;
    const IrForm *form = op->form;
    bool has_fixed_count = form->operand_count <= 2 && !form->region_count && form->result_count;
    if (has_fixed_count || form->reference_count || ir_op_has(op, WIRE_TRAIT_TERMINATOR))
        return;
    for (uint32_t i = 0; i < form->operand_count; i++)
        cut_add_place(places, op, i);
}

static bool erase_input(Draft *draft, const IrOp *op, uint32_t index) {
    const IrBlock *entry = op->form->region_count ? op->regions[0].first : NULL;
    if (entry && entry->argument_count == op->form->operand_count &&
        !erase_entry_argument(draft, entry, index, op->refs[index]))
        return false;
    return erase_operand(draft, op, index);
}

const Cut cut_function_results = {"returned values", list_function_results, erase_function_result,
                                  .flags = CUT_WEIGHTLESS};
const Cut cut_function_arguments = {"arguments", list_function_arguments, erase_function_argument,
                                    .flags = CUT_WEIGHTLESS};
const Cut cut_results = {.name = "results", .list = list_results, .apply = erase_region_result};
const Cut cut_operands = {"operands", list_operands, erase_input, .flags = CUT_ALONE};
