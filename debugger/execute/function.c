#include "debugger/execute/function.h"

#include "debugger/execute/mentions.h"
#include "debugger/execute/sizes.h"
#include "debugger/execute/unknown.h"
#include "ir/analysis/symbols.h"
#include "ir/analysis/uses.h"
#include "ir/print/text.h"

/* A lowering calls these itself, so no call can be told from the program's own. */
#define RESERVED_EXTERNALS "abort aligned_alloc free malloc memrefCopy puts"

static Function *new_function(const IrOp *op) {
    Function *function = g_new(Function, 1);
    *function = (Function){.name = g_strdup(op->form->symbol),
                           .title = g_strconcat("@", op->form->symbol, NULL),
                           .scope = op->block ? ir_op_parent(op)->node.id : 0,
                           .symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .types = g_array_new(FALSE, FALSE, sizeof(ValueType)),
                           .externals = g_ptr_array_new_with_free_func(function_free),
                           .globals = g_ptr_array_new_with_free_func(function_free),
                           .is_exact = g_array_new(FALSE, TRUE, sizeof(bool)),
                           .constants = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                           .floats = g_array_new(FALSE, FALSE, sizeof(double))};
    return function;
}

void function_free(void *data) {
    Function *function = data;
    g_free(function->name);
    g_free(function->title);
    g_free(function->obstacle);
    g_hash_table_unref(function->symbols);
    g_array_unref(function->types);
    g_ptr_array_unref(function->externals);
    g_ptr_array_unref(function->globals);
    g_array_unref(function->is_exact);
    g_array_unref(function->constants);
    g_array_unref(function->floats);
    g_clear_pointer(&function->sizes, g_array_unref);
    g_free(function);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Function, function_free)

static const IrOp *next_outside_functions(const IrOp *root, const IrOp *op) {
    return op_is_any_function(op) ? ir_op_walk_over(root, op) : ir_op_walk(root, op);
}

static const IrOp *symbol_beside(const IrOp *op, const char *name) {
    const IrOp *each = op->block->first;
    while (each && !g_str_equal(each->form->symbol, name))
        each = each->next;
    return each;
}

const Function *function_external(const Function *function, const char *name) {
    for (guint i = 0; i < function->externals->len; i++)
        if (g_str_equal(((Function *)function->externals->pdata[i])->name, name))
            return function->externals->pdata[i];
    return NULL;
}

/* A pass may move it to a new module. */
const IrOp *function_find(const Function *function, const IrOp *root) {
    const IrOp *elsewhere = NULL;
    unsigned count = 0;
    bool has_scope = false;
    for (const IrOp *op = root; op; op = next_outside_functions(root, op)) {
        has_scope |= op->node.id == function->scope;
        if (!op->block || !op_body(op) || !g_str_equal(op->form->symbol, function->name) ||
            ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE))
            continue;
        if (ir_op_parent(op)->node.id == function->scope)
            return op;
        elsewhere = op, count++;
    }
    return count == 1 && !has_scope ? elsewhere : NULL;
}

GPtrArray *function_closure(const Ir *ir, const IrOp *first) {
    const IrOp *scope = ir_op_parent(first);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *symbols = g_ptr_array_new();
    g_hash_table_add(seen, (void *)first);
    g_ptr_array_add(symbols, (void *)first);
    for (guint next = 0; scope && next < symbols->len; next++) {
        const IrOp *symbol = symbols->pdata[next];
        for (const IrOp *op = symbol; op; op = ir_op_walk(symbol, op)) {
            for (uint32_t i = 0; i < op->form->reference_count; i++) {
                const IrOp *named = ir_symbol_look_up(ir, scope, op->form->references[i]);
                while (named && ir_op_parent(named) != scope)
                    named = ir_op_parent(named);
                if (named && g_hash_table_add(seen, (void *)named))
                    g_ptr_array_add(symbols, (void *)named);
            }
        }
    }
    return symbols;
}

static bool is_among(const IrOp *op, void *symbols) {
    return g_ptr_array_find(symbols, op, NULL);
}

GString *function_text(const Function *function, const Ir *ir, const IrOp *root) {
    const IrOp *op = function_find(function, root);
    if (!op)
        return g_string_new("");
    g_autoptr(GPtrArray) symbols = function_closure(ir, op);
    return ir_text(ir, ir_op_parent(op), true, is_among, symbols);
}

/* These two return the obstacle, or NULL. */
static char *add_type(Function *function, const char *text) {
    ValueType type;
    if (!value_type_parse(text, &type))
        return g_strdup_printf("irstep has no values of the type %s", text);
    g_array_append_val(function->types, type);
    return NULL;
}

/* The first rank that an unranked argument is cast to, or else 2. */
static void choose_rank(ValueType *type, const Ir *ir, const IrValue *argument) {
    g_autoptr(GArray) uses = ir_find_uses_of(ir, argument->node.id);
    type->rank = 2;
    type->sizes[0] = type->sizes[1] = VALUE_DYNAMIC;
    for (guint i = uses->len; i-- > 0;) {
        const IrOp *user = g_array_index(uses, IrUse, i).user;
        ValueType cast = op_result_type(ir, user, 0);
        if (!op_is(user, "tensor.cast memref.cast") || cast.is_unranked)
            continue;
        type->rank = cast.rank;
        memcpy(type->sizes, cast.sizes, sizeof cast.sizes);
    }
}

static char *read_signature(Function *function, const Ir *ir, const IrOp *op) {
    g_autoptr(GPtrArray) types = op_signature(ir, op, &function->argument_count);
    char *obstacle = types ? NULL : g_strdup("irstep cannot read its type");
    const IrBlock *body = op_is(op, "func.func") ? op_body(op) : NULL;
    for (guint i = 0; types && !obstacle && i < types->len; i++) {
        ValueType type = value_type_read(types->pdata[i]);
        if (!body || i >= body->argument_count || !type.is_unranked || type.rank || type.space) {
            obstacle = add_type(function, types->pdata[i]);
            continue;
        }
        choose_rank(&type, ir, body->arguments[i]);
        g_autofree char *ranked = value_type_text(&type, type.element);
        if (!(obstacle = add_type(function, ranked)))
            g_array_index(function->types, ValueType, i).is_unranked = true;
    }
    return obstacle;
}

static bool is_public(const Ir *ir, const IrOp *op) {
    return !op_attribute_has(ir, op, "sym_visibility", "private") &&
           !op_attribute_has(ir, op, "sym_visibility", "nested");
}

/* mlir-runner's libraries have these, and they touch nothing but their arguments and the output. */
static bool is_harmless(const char *name) {
    name += g_str_has_prefix(name, "_mlir_ciface_") ? strlen("_mlir_ciface_") : 0;
    return g_str_equal(name, "rtclock") ||
           (g_str_has_prefix(name, "print") && g_ascii_isupper(name[strlen("print")]));
}

static bool has_sparse_type(const Function *function) {
    for (guint i = 0; i < function->types->len; i++)
        if (function_type(function, i)->is_sparse)
            return true;
    return false;
}

static char *add_external(Function *function, const Ir *ir, const IrOp *op) {
    Function *external = new_function(op);
    g_ptr_array_add(function->externals, external);
    g_autofree char *obstacle = read_signature(external, ir, op);
    return obstacle || op_word_in(external->name, RESERVED_EXTERNALS) || has_sparse_type(external)
               ? g_strdup_printf("it calls @%s, which has no body, and for which irstep "
                                 "cannot stand in",
                                 external->name)
               : NULL;
}

/* The ops (IrOp *) that unknown_is_call holds for. */
static GPtrArray *unknown_ops(const GPtrArray *symbols) {
    GPtrArray *ops = g_ptr_array_new();
    for (guint i = 0; i < symbols->len; i++)
        for (const IrOp *op = symbols->pdata[i]; op; op = ir_op_walk(symbols->pdata[i], op))
            if (unknown_is_call(op))
                g_ptr_array_add(ops, (void *)op);
    return ops;
}

static char *add_unknown_op(Function *function, const Ir *ir, const IrOp *op) {
    g_autofree char *name = unknown_callee(ir, op);
    if (function_external(function, name))
        return NULL;
    Function *external = new_function(op);
    g_ptr_array_add(function->externals, external);
    function->has_unknown_ops = true;
    g_free(external->name);
    g_free(external->title);
    external->name = g_steal_pointer(&name);
    external->title = g_strdup_printf("\"%s\"", op->form->name);
    external->argument_count = op->form->operand_count;
    g_autoptr(GPtrArray) types = unknown_signature(ir, op);
    char *obstacle = NULL;
    for (guint i = 0; !obstacle && i < types->len; i++)
        obstacle = add_type(external, types->pdata[i]);
    return obstacle || !has_sparse_type(external)
               ? obstacle
               : g_strdup_printf("it has %s, which needs --lower", op->form->name);
}

static char *add_global(Function *function, const Ir *ir, const IrOp *op) {
    g_autofree char *type = op_attribute(ir, op, "type");
    if (!type || op_attribute_has(ir, op, "constant", ""))
        return NULL;
    g_autoptr(Function) global = new_function(op);
    g_autofree char *obstacle = add_type(global, type);
    if (is_public(ir, op)) {
        g_ptr_array_insert(function->globals, (int)function_public_globals(function),
                           g_steal_pointer(&global));
        return g_steal_pointer(&obstacle);
    }
    global->visibility = FUNCTION_USED;
    function->has_private_state = function->has_runtime && !function_is_main(function);
    if (function->has_private_state && !obstacle)
        g_ptr_array_add(function->globals, g_steal_pointer(&global));
    return NULL;
}

guint function_public_globals(const Function *function) {
    guint count = 0;
    while (count < function->globals->len &&
           function_global(function, count)->visibility == FUNCTION_PUBLIC)
        count++;
    return count;
}

/* @main is written to be run, so what it calls is real. */
static char *read_symbol(Function *function, const Ir *ir, const IrOp *op) {
    if (op_is(op, "memref.global"))
        return add_global(function, ir, op);
    return op_is_function(op) && !op_body(op) && !function_is_main(function) &&
                   !is_harmless(op->form->symbol)
               ? add_external(function, ir, op)
               : NULL;
}

static char *examine(Function *function, const Ir *ir, const IrOp *op, FunctionRunner runner) {
    g_autoptr(GPtrArray) symbols = function_closure(ir, op);
    for (guint i = 0; i < symbols->len; i++)
        g_hash_table_add(function->symbols, g_strdup(((IrOp *)symbols->pdata[i])->form->symbol));
    if (!op_is(op->block ? ir_op_parent(op) : NULL, "builtin.module spirv.module"))
        return g_strdup("it is not directly inside a module");
    if (!op_is_function(op) && !runner.any_function)
        return g_strdup_printf("it is a %s, which needs --executor", op->form->name);
    char *obstacle = read_signature(function, ir, op);
    for (guint i = 1; !obstacle && i < symbols->len; i++)
        obstacle = read_symbol(function, ir, symbols->pdata[i]);
    /* An executor of modules is given them as they are. */
    for (guint i = 0; !obstacle && runner.any_function && i < function->types->len; i++)
        if (function_type(function, i)->scalable || function_type(function, i)->is_unranked)
            obstacle = g_strdup("only mlir-runner is given scalable or unranked values");
    g_autoptr(GPtrArray) unknown = unknown_ops(symbols);
    for (guint i = 0; !obstacle && !runner.any_dialect && i < unknown->len; i++)
        obstacle = add_unknown_op(function, ir, unknown->pdata[i]);
    if (!obstacle)
        obstacle = mentions_read(function, ir, symbols, runner);
    if (!obstacle)
        function->sizes = sizes_of_arguments(ir, op);
    return obstacle;
}

/* The names that some op refers to. */
static GHashTable *used_names(const Ir *ir, const IrOp *root) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) name = g_string_new("");
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        for (uint32_t i = 0; i < op->form->reference_count; i++)
            for (const char *rest = ir_term_start(ir_terms(ir), op->form->references[i]);
                 ir_symbol_next_name(&rest, name);)
                g_hash_table_add(names, g_strdup(name->str));
    return names;
}

GPtrArray *function_list(const Ir *ir, const IrOp *root, const char *only, FunctionRunner runner) {
    GPtrArray *functions = g_ptr_array_new_with_free_func(function_free);
    g_autoptr(GHashTable) used = used_names(ir, root);
    for (const IrOp *op = root; op; op = next_outside_functions(root, op)) {
        if (!op_is_any_function(op) || !op_body(op) ||
            (only && !g_str_equal(only, op->form->symbol)))
            continue;
        Function *function = new_function(op);
        if (!is_public(ir, op))
            function->visibility =
                g_hash_table_contains(used, function->name) ? FUNCTION_USED : FUNCTION_UNUSED;
        function->has_runtime = !runner.any_function;
        function->obstacle = examine(function, ir, op, runner);
        g_ptr_array_add(functions, function);
    }
    return functions;
}

/* Each buffer is passed as the fields of its descriptor. */
static guint lowered_argument_count(const Function *function) {
    guint count = 0;
    for (guint i = 0; i < function->argument_count; i++) {
        const ValueType *type = function_type(function, i);
        count += value_is_buffer(type) ? RUNTIME_FIELD_COUNT(type->rank) : 1;
    }
    return count;
}

/* A machine that has no wide integers has no wide index either, which irstep could not mimic. */
static bool may_split(const Function *function, const IrOp *op) {
    for (guint i = 0; i < function->types->len; i++)
        if (value_is_index(function_type(function, i)))
            return false;
    return op_body(op) != NULL;
}

static bool has_signature(const Function *function, const Ir *ir, const IrOp *op) {
    g_autoptr(Function) now = new_function(op);
    g_autofree char *obstacle = read_signature(now, ir, op);
    /* Of a lowered one, mlir-runner's verifier checks the rest of a call. */
    if (op_is(op, "llvm.func"))
        return now->argument_count == lowered_argument_count(function);
    bool agrees = !obstacle && now->types->len == function->types->len &&
                  now->argument_count == function->argument_count;
    for (guint i = 0; agrees && i < now->types->len; i++) {
        const ValueType *old = function_type(function, i);
        ValueType type = *function_type(now, i);
        if (old->is_unranked && type.is_unranked) {
            type.rank = old->rank;
            memcpy(type.sizes, old->sizes, sizeof type.sizes);
        }
        agrees = value_types_agree(old, &type) ||
                 (i >= function->argument_count && value_types_agree(&type, old)) ||
                 (value_type_is_split(old, &type) && may_split(function, op));
    }
    return agrees;
}

static bool has_type(const Function *global, const Ir *ir, const IrOp *op) {
    g_autofree char *text = op_is(op, "memref.global") ? op_attribute(ir, op, "type") : NULL;
    ValueType type = value_type_read(text ? text : "");
    return text ? value_types_agree(function_type(global, 0), &type)
                : op_is(op, "llvm.mlir.global");
}

GHashTable *function_globals_read(const Ir *ir, const IrOp *root) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) name = g_string_new("");
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        for (uint32_t i = 0; i < op->form->operand_count; i++) {
            const IrValue *value = ir_value(ir, op->refs[i]);
            const IrOp *source = value ? ir_value_op(value) : NULL;
            if (!op_is(source, "memref.get_global llvm.mlir.addressof") ||
                !source->form->reference_count || op_is(op, "memref.store affine.store"))
                continue;
            const char *rest = ir_term_start(ir_terms(ir), source->form->references[0]);
            if (ir_symbol_next_name(&rest, name))
                g_hash_table_add(names, g_strdup(name->str));
        }
    }
    return names;
}

void function_learn_result(Function *function, const Ir *ir, const IrOp *root, GHashTable *read) {
    const IrOp *op = function_find(function, root);
    if (!op)
        return;
    g_autoptr(GPtrArray) symbols = function_closure(ir, op);
    mentions_add_constants(function, ir, symbols);
    for (guint i = function->globals->len; i-- > function_public_globals(function);) {
        const Function *global = function_global(function, i);
        if (!g_hash_table_contains(read, global->name) ||
            !has_type(global, ir, symbol_beside(op, global->name)))
            g_ptr_array_remove_index(function->globals, i);
    }
}

char *function_mismatch(const Function *function, const Ir *ir, const IrOp *root) {
    const IrOp *op = function_find(function, root);
    if (!op)
        return g_strdup("it is gone");
    if (!op_is_function(op))
        return g_strdup_printf("it has become a %s", op->form->name);
    if (!has_signature(function, ir, op))
        return g_strdup("its type has changed");
    for (guint i = 0; i < function->externals->len; i++) {
        const Function *external = function->externals->pdata[i];
        const IrOp *now = symbol_beside(op, external->name);
        if (now && (op_body(now) || !has_signature(external, ir, now)))
            return g_strdup_printf("@%s, which it calls, has changed", external->name);
    }
    g_autoptr(GPtrArray) symbols = function->has_unknown_ops ? function_closure(ir, op) : NULL;
    g_autoptr(GPtrArray) unknown = symbols ? unknown_ops(symbols) : NULL;
    for (guint i = 0; unknown && i < unknown->len; i++) {
        g_autofree char *name = unknown_callee(ir, unknown->pdata[i]);
        if (!function_external(function, name))
            return g_strdup_printf("it has a %s with other types or attributes",
                                   ((IrOp *)unknown->pdata[i])->form->name);
    }
    for (guint i = 0; i < function->globals->len; i++) {
        const Function *global = function->globals->pdata[i];
        if (!has_type(global, ir, symbol_beside(op, global->name)))
            return g_strdup_printf("the global @%s is gone, or has another type", global->name);
    }
    return NULL;
}
