#include "ir/builder/function.h"

#include "ir/analysis/symbols.h"
#include "ir/builder/rewrite.h"
#include "ir/builder/term_list.h"

static const char TYPE_NAME[] = "function_type";
static const char LLVM_OPEN[] = "!llvm.func<";

typedef enum { ARGUMENTS, RESULTS } Side;

typedef struct {
    GPtrArray *types[2]; /* by Side */
    bool is_llvm;        /* "!llvm.func<i1 (i32)>", not "(i32) -> i1" */
} FunctionType;

static void clear_type(FunctionType *type) {
    g_clear_pointer(&type->types[ARGUMENTS], g_ptr_array_unref);
    g_clear_pointer(&type->types[RESULTS], g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FunctionType, clear_type)

static bool read_type(const Ir *ir, const IrOp *op, FunctionType *type) {
    g_autofree char *text = op->form->region_count == 1 && *op->form->symbol
                                ? ir_attribute_text(ir_terms(ir), op, TYPE_NAME)
                                : NULL;
    if (!text)
        return false;
    type->is_llvm = g_str_has_prefix(text, LLVM_OPEN);
    const char *start = text + (type->is_llvm ? strlen(LLVM_OPEN) : 0);
    const char *open = ir_list_find(start, "(");
    if (!*open)
        return false;
    const char *close;
    type->types[ARGUMENTS] = ir_list_split(open + 1, &close);
    if (type->is_llvm) {
        g_autofree char *result = g_strndup(start, (size_t)(open - start));
        type->types[RESULTS] = ir_list_split(g_str_equal(result, "void ") ? "" : result, NULL);
    } else if (g_str_has_prefix(close, ") -> ")) {
        close += strlen(") -> ");
        type->types[RESULTS] = ir_list_split(close + (*close == '('), NULL);
    }
    return type->types[RESULTS] != NULL;
}

static bool write_type(IrBuilder *builder, const IrOp *op, const FunctionType *type) {
    const GPtrArray *results = type->types[RESULTS];
    g_autofree char *from = ir_list_join("(", type->types[ARGUMENTS], ")");
    g_autofree char *to = ir_list_join("(", results, ")");
    g_autofree char *text =
        type->is_llvm ? g_strconcat(LLVM_OPEN, results->len ? (char *)results->pdata[0] : "void",
                                    " ", from, ">", NULL)
                      : g_strconcat(from, " -> ", to, NULL);
    return (!type->is_llvm || results->len <= 1) &&
           ir_rewrite_set_attribute(builder, op->node.id, TYPE_NAME, text);
}

/* Appends `added`, or if that is NULL removes the item at `index`. It takes `added`. */
static bool edit_list(GPtrArray *items, uint32_t index, char *added) {
    if (added)
        g_ptr_array_add(items, added);
    else if (index < items->len)
        g_ptr_array_remove_index(items, index);
    else
        return false;
    return true;
}

/* Appends the term `added` to that side, or if that is 0 removes the type at `index`. */
static bool edit_type(IrBuilder *builder, const IrOp *op, Side side, uint32_t index,
                      uint32_t added) {
    const Ir *ir = ir_builder_ir(builder);
    g_auto(FunctionType) type = {0};
    if (!read_type(ir, op, &type) ||
        !edit_list(type.types[side], index, added ? ir_term_text(ir_terms(ir), added) : NULL) ||
        !write_type(builder, op, &type))
        return false;
    const char *name = side == ARGUMENTS ? "arg_attrs" : "res_attrs";
    g_autofree char *old = ir_attribute_text(ir_terms(ir), op, name);
    if (!old || *old != '[')
        return true;
    g_autoptr(GPtrArray) items = ir_list_split(old + 1, NULL);
    edit_list(items, index, added ? g_strdup("{}") : NULL);
    g_autofree char *text = items->len ? ir_list_join("[", items, "]") : NULL;
    return ir_rewrite_set_attribute(builder, op->node.id, name, text);
}

bool ir_function_counts(const Ir *ir, const IrOp *op, uint32_t *arguments, uint32_t *results) {
    g_auto(FunctionType) type = {0};
    if (!read_type(ir, op, &type))
        return false;
    *arguments = type.types[ARGUMENTS]->len;
    *results = type.types[RESULTS]->len;
    return true;
}

GPtrArray *ir_function_users(const Ir *ir, const IrOp *function) {
    const IrOp *root = function;
    while (root->block)
        root = ir_op_parent(root);
    GPtrArray *users = g_ptr_array_new();
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        for (uint32_t i = 0; i < op->form->reference_count; i++) {
            uint32_t reference = op->form->references[i];
            if (strstr(ir_term_start(ir_terms(ir), reference), function->form->symbol) &&
                ir_symbol_resolve(ir, op, reference) == function) {
                g_ptr_array_add(users, (void *)op);
                break;
            }
        }
    }
    return users;
}

GPtrArray *ir_function_returns(const IrOp *function) {
    GPtrArray *returns = g_ptr_array_new();
    for (const IrBlock *block = function->regions[0].first; block; block = block->next)
        if (block->last && ir_op_has(block->last, WIRE_TRAIT_TERMINATOR) &&
            block->last->form->successor_count == 0)
            g_ptr_array_add(returns, block->last);
    return returns;
}

uint32_t ir_function_add_argument(IrBuilder *builder, const IrOp *function, uint32_t type) {
    uint32_t arguments;
    uint32_t results;
    if (!ir_function_counts(ir_builder_ir(builder), function, &arguments, &results))
        return 0;
    const IrBlock *entry = function->regions[0].first;
    return entry && entry->argument_count == arguments &&
                   edit_type(builder, function, ARGUMENTS, 0, type)
               ? ir_rewrite_add_argument(builder, entry->node.id, type)
               : 0;
}

bool ir_function_erase_argument(IrBuilder *builder, const IrOp *function, uint32_t index) {
    if (!edit_type(builder, function, ARGUMENTS, index, 0))
        return false;
    const IrBlock *entry = function->regions[0].first;
    return !entry || (index < entry->argument_count &&
                      ir_rewrite_erase_argument(builder, entry->arguments[index]->node.id));
}

bool ir_function_add_result(IrBuilder *builder, const IrOp *function, uint32_t value) {
    const IrValue *result = ir_value(ir_builder_ir(builder), value);
    if (!result || !edit_type(builder, function, RESULTS, 0, result->type))
        return false;
    g_autoptr(GPtrArray) returns = ir_function_returns(function);
    return returns->len == 1 &&
           ir_rewrite_add_operand(builder, ((const IrOp *)returns->pdata[0])->node.id, value);
}

bool ir_function_erase_result(IrBuilder *builder, const IrOp *function, uint32_t index) {
    if (!edit_type(builder, function, RESULTS, index, 0))
        return false;
    g_autoptr(GPtrArray) returns = ir_function_returns(function);
    /* One that has no such operand does not return, like llvm.unreachable. */
    for (guint i = 0; i < returns->len; i++)
        ir_rewrite_erase_operand(builder, ((const IrOp *)returns->pdata[i])->node.id, index);
    return true;
}
