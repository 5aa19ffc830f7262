#include "debugger/execute/program.h"

#include "debugger/execute/scalable.h"
#include "debugger/execute/unknown.h"
#include "ir/analysis/symbols.h"
#include "ir/builder/rewrite.h"

enum { MAX_HIDDEN_LANES = 1024, MAX_BOUND_ELEMENTS = 256 };

static const IrOp *op_named(const Program *program, const char *name) {
    return g_hash_table_lookup(program->ops, name);
}

const char *program_name(const Program *program, const char *name) {
    const char *renamed = g_hash_table_lookup(program->names, name);
    return renamed ? renamed : name;
}

static void add_module(Program *program, const IrOp *scope) {
    Emitter *emitter = &program->emitter;
    /* A module's data layout says how wide an index is. */
    const char *layout = "dlti.dl_spec";
    g_autofree char *text = op_attribute(emitter->ir, scope, layout);
    const IrOp *module = emit_symbol(emitter, "builtin.module",
                                     text ? emit_text(emitter, "%s = %s", layout, text) : "", "");
    emitter->module = module;
}

static void collect(Program *program, const IrOp *function, const Function *described) {
    g_autoptr(GPtrArray) symbols = function_closure(program->emitter.ir, function);
    for (const IrOp *op = function->block->first; described->globals->len && op; op = op->next)
        if (op_is(op, "memref.global llvm.mlir.global") &&
            g_hash_table_contains(described->symbols, op->form->symbol))
            g_ptr_array_add(symbols, (void *)op);
    for (guint i = 0; i < symbols->len; i++)
        g_hash_table_insert(program->ops, (char *)((IrOp *)symbols->pdata[i])->form->symbol,
                            symbols->pdata[i]);
}

/* The attribute that is just that reference, or NULL. */
static const char *attribute_with(const Ir *ir, const IrOp *op, uint32_t reference) {
    const IrNamedTerm *each;
    for (uint32_t i = 0; (each = op_attribute_at(op, i)); i++) {
        g_autofree char *text = op_term_text(ir, each->value);
        if (g_str_equal(text, ir_term_start(ir_terms(ir), reference)))
            return ir_term_start(ir_terms(ir), each->name);
    }
    return NULL;
}

/* Without `renames` it only takes out the names that it could not change everywhere. */
static void visit_references(Program *program, bool renames) {
    Emitter *emitter = &program->emitter;
    g_autoptr(GString) name = g_string_new("");
    for (const IrOp *op = emitter->module; op; op = ir_op_walk(emitter->module, op)) {
        const IrForm *form = op->form;
        for (uint32_t i = 0; i < form->reference_count; i++) {
            const char *rest = ir_term_start(ir_terms(emitter->ir), form->references[i]);
            if (!ir_symbol_next_name(&rest, name) ||
                !g_hash_table_contains(program->names, name->str))
                continue;
            const char *attribute = attribute_with(emitter->ir, op, form->references[i]);
            const char *quoted = emit_quoted(emitter, program_name(program, name->str));
            if (!attribute && !renames)
                g_hash_table_remove(program->names, name->str);
            else if (attribute && renames)
                ir_rewrite_set_attribute(emitter->builder, op->node.id, attribute,
                                         emit_text(emitter, "@%s", quoted));
        }
    }
}

static void plan_name(Program *program, const char *name) {
    if (op_named(program, name))
        g_hash_table_insert(program->names, (char *)op_named(program, name)->form->symbol,
                            (char *)emit_text(&program->emitter, RUNTIME_PREFIX "%s", name));
}

static void rename_symbols(Program *program, Job *const *jobs, guint count) {
    Emitter *emitter = &program->emitter;
    for (const IrOp *op = op_body(emitter->module)->first; op; op = op->next)
        if (op_is_function(op) && op_body(op))
            plan_name(program, op->form->symbol);
    for (guint i = 0; i < count; i++)
        for (guint k = 0; k < jobs[i]->function->externals->len; k++)
            plan_name(program, ((Function *)jobs[i]->function->externals->pdata[k])->name);
    visit_references(program, false);
    visit_references(program, true);
    for (const IrOp *op = op_body(emitter->module)->first; op; op = op->next) {
        const char *name = g_hash_table_lookup(program->names, op->form->symbol);
        if (!name)
            continue;
        ir_rewrite_set_attribute(emitter->builder, op->node.id, "sym_name",
                                 emit_quoted(emitter, name));
        if (op_is(op, "func.func"))
            ir_rewrite_set_attribute(emitter->builder, op->node.id, "llvm.emit_c_interface", NULL);
        /* Some lowerings drop a private function that nothing calls. */
        if (op_body(op))
            ir_rewrite_set_attribute(emitter->builder, op->node.id, "sym_visibility", NULL);
    }
}

/* A tensor is a value, but bufferization takes it that a function with no body writes to one. */
static void mark_as_reading(Emitter *emitter, const IrOp *op) {
    guint count = 0;
    g_autoptr(GPtrArray) types =
        op_is(op, "func.func") && !op_body(op) ? op_signature(emitter->ir, op, &count) : NULL;
    const char *list = "";
    for (guint i = 0; i < count; i++)
        list = emit_listed(emitter, list,
                           value_type_read(types->pdata[i]).shape == VALUE_TENSOR
                               ? "{bufferization.access = \"read\"}"
                               : "{}");
    if (strstr(list, "read") && !op_attribute_has(emitter->ir, op, "arg_attrs", ""))
        ir_rewrite_set_attribute(emitter->builder, op->node.id, "arg_attrs",
                                 emit_text(emitter, "[%s]", list));
}

static const char *join_types(Emitter *emitter, const GPtrArray *types, guint first, guint end) {
    const char *text = "";
    for (guint i = first; i < end; i++)
        text = emit_listed(emitter, text, types->pdata[i]);
    return text;
}

static void call_in_place_of(Program *program, const IrOp *op) {
    Emitter *emitter = &program->emitter;
    const char *name = emit_keep(emitter, unknown_callee(emitter->ir, op));
    g_autoptr(GPtrArray) types = unknown_signature(emitter->ir, op);
    guint count = op->form->operand_count;
    const char *results = join_types(emitter, types, count, types->len);
    if (!op_named(program, name))
        g_hash_table_insert(program->ops, (char *)name,
                            (void *)emit_function(emitter, name,
                                                  join_types(emitter, types, 0, count), results,
                                                  false));
    g_autoptr(GArray) operands = g_array_new(TRUE, TRUE, sizeof(uint32_t));
    g_array_append_vals(operands, op->refs, count);
    emit_before(emitter, op);
    emit_replace(emitter, op, emit_call(emitter, name, results, (const void *)operands->data));
}

/* Bufferization cannot tell what buffer a function with no body returns for a tensor. */
static void return_buffers(Emitter *emitter, const IrOp *function) {
    guint count = 0;
    g_autoptr(GPtrArray) types = op_is(function, "func.func") && !op_body(function)
                                     ? op_signature(emitter->ir, function, &count)
                                     : NULL;
    const char *callee = emit_text(emitter, "@%s", emit_quoted(emitter, function->form->symbol));
    for (guint i = count; types && i < types->len; i++) {
        ValueType type = value_type_read(types->pdata[i]);
        if (type.shape != VALUE_TENSOR)
            continue;
        const char *tensor = emit_keep(emitter, types->pdata[i]);
        type.shape = VALUE_MEMREF;
        types->pdata[i] = value_type_text(&type, type.element);
        ir_rewrite_set_attribute(emitter->builder, function->node.id, "function_type",
                                 emit_text(emitter, "(%s) -> (%s)",
                                           join_types(emitter, types, 0, count),
                                           join_types(emitter, types, count, types->len)));
        for (const IrOp *op = emitter->module; op; op = ir_op_walk(emitter->module, op)) {
            if (!op_is(op, "func.call") || !op_attribute_has(emitter->ir, op, "callee", callee))
                continue;
            uint32_t buffer = op->results[i - count].node.id;
            emit_after(emitter, op);
            uint32_t value =
                EMIT(emitter, "bufferization.to_tensor", tensor, "restrict, writable", 0);
            ir_rewrite_replace_uses(emitter->builder, buffer, value);
            ir_rewrite_set_type(emitter->builder, buffer,
                                ir_builder_term(emitter->builder, types->pdata[i]));
            ir_rewrite_set_operands(emitter->builder, emitter->after, &buffer, 1);
        }
    }
}

Program *program_new(const Ir *ir, const IrOp *root, Job *const *jobs, guint count) {
    Program *program = g_new(Program, 1);
    Emitter *emitter = &program->emitter;
    emit_init(emitter, ir_builder_copy(ir));
    program->ops = g_hash_table_new(g_str_hash, g_str_equal);
    program->names = g_hash_table_new(g_str_hash, g_str_equal);
    root = ir_op(emitter->ir, root->node.id);
    for (guint i = 0; i < count; i++)
        collect(program, function_find(jobs[i]->function, root), jobs[i]->function);
    const IrOp *scope = ir_op_parent(function_find(jobs[0]->function, root));
    add_module(program, scope);
    const IrBlock *body = op_body(emitter->module);
    for (const IrOp *op = op_body(scope)->first, *next; op; op = next) {
        next = op->next;
        if (op_named(program, op->form->symbol) == op)
            ir_builder_move_op(emitter->builder, op->node.id, body->node.id,
                               body->last ? body->last->node.id : 0);
    }
    rename_symbols(program, jobs, count);
    bool has_unknown_ops = false;
    for (guint i = 0; i < count; i++)
        has_unknown_ops |= jobs[i]->function->has_unknown_ops;
    for (const IrOp *op = emitter->module, *next; has_unknown_ops && op; op = next) {
        next = ir_op_walk(emitter->module, op);
        if (unknown_is_call(op))
            call_in_place_of(program, op);
    }
    scalable_fix(emitter);
    for (const IrOp *op = body->first; op; op = op->next) {
        mark_as_reading(emitter, op);
        return_buffers(emitter, op);
    }
    return program;
}

void program_free(Program *program) {
    g_hash_table_unref(program->ops);
    g_hash_table_unref(program->names);
    emit_clear(&program->emitter);
    g_free(program);
}

bool program_has_state(const Program *program, const Function *function) {
    const Ir *ir = program->emitter.ir;
    g_autoptr(GPtrArray) symbols = function_closure(ir, op_named(program, function->name));
    bool has_state = function_is_main(function) || function->globals->len;
    for (guint i = 0; i < symbols->len; i++)
        has_state |= !op_is_function(symbols->pdata[i]) &&
                     !op_attribute_has(ir, symbols->pdata[i], "constant", "");
    return has_state;
}

static bool must_hide(const Ir *ir, const IrOp *op, uint32_t position, unsigned traits) {
    ValueType type = op_operand_type(ir, op, position);
    const IrValue *value = ir_value(ir, op->refs[position]);
    if (!value || !type.bits || type.shape == VALUE_MEMREF ||
        (type.shape == VALUE_TENSOR && !(traits & OP_HIDES_TENSORS)) ||
        (type.shape == VALUE_VECTOR && value_type_count(&type) > MAX_HIDDEN_LANES) ||
        (!(traits & OP_HIDES_CONSTANTS) && value_is_index(&type) && !type.shape))
        return false;
    const IrOp *source = ir_value_op(value);
    if (source && ir_op_has(source, WIRE_TRAIT_CONSTANT))
        return traits & OP_HIDES_CONSTANTS;
    for (uint32_t i = 0; i < position; i++)
        if (op->refs[i] == op->refs[position])
            return true;
    return source && !op_is(source, "func.call");
}

static void hide_operand(Emitter *emitter, const IrOp *op, uint32_t position) {
    const char *type = emit_type_text(emitter, op->refs[position]);
    const char *name = emit_text(emitter, "irstep.same.%u", op->form->operand_types[position]);
    if (emit_is_new(emitter, name)) {
        const IrOp *same = emit_function(emitter, name, type, type, true);
        EMIT(emitter, "func.return", "", "", op_body(same)->arguments[0]->node.id);
    }
    emit_before(emitter, op);
    ir_rewrite_set_use(emitter->builder, op->node.id, position,
                       emit_call(emitter, name, type, (const uint32_t[]){op->refs[position], 0}));
}

static void hide_in_function(Emitter *emitter, const IrOp *function) {
    const Ir *ir = emitter->ir;
    unsigned all_traits = 0;
    for (const IrOp *op = function; op; op = ir_op_walk(function, op))
        all_traits |= dialect_traits(ir, op);
    for (const IrOp *op = function; op;) {
        unsigned traits = dialect_traits(ir, op);
        ValueType result = op_result_type(ir, op, 0);
        bool may_be_symbol = (all_traits & OP_NEEDS_SYMBOLS) && !result.shape && !result.format &&
                             ir_op_parent(op) != function;
        for (uint32_t i = 0; (traits & OP_HIDES_OPERANDS) && i < op->form->operand_count; i++)
            if (!may_be_symbol && must_hide(ir, op, i, traits))
                hide_operand(emitter, op, i);
        op = traits & (OP_IS_SEALED | OP_FIXES_BODY) ? ir_op_walk_over(function, op)
                                                     : ir_op_walk(function, op);
    }
}

void program_hide_operands(Program *program) {
    for (const IrOp *op = op_body(program->emitter.module)->first; op; op = op->next)
        hide_in_function(&program->emitter, op);
}

/* Of an entry: the types (char *) that the runtime has values of, where the function has `own`. */
static GPtrArray *entry_types(Emitter *emitter, const Function *function, const GPtrArray *own) {
    GPtrArray *types = g_ptr_array_new();
    for (guint i = 0; i < own->len; i++) {
        ValueType now = value_type_read(own->pdata[i]);
        ValueType type = now.is_sparse ? now : *function_type(function, i);
        type.shape = now.is_unranked ? now.shape : type.shape;
        g_ptr_array_add(types,
                        now.is_sparse || now.is_unranked || value_type_is_split(&type, &now)
                            ? (char *)emit_keep(emitter, value_type_text(&type, type.element))
                            : own->pdata[i]);
    }
    return types;
}

static uint32_t convert(Emitter *emitter, uint32_t value, const char *text) {
    ValueType type = value_type_read(text);
    if (g_str_equal(emit_type_text(emitter, value), text) || !value_is_buffer(&type))
        return emit_cast(emitter, value, text);
    if (!type.is_unranked)
        return EMIT(emitter, "sparse_tensor.convert", text, "", value);
    return EMIT(emitter, type.shape == VALUE_TENSOR ? "tensor.cast" : "memref.cast", text, "",
                value);
}

/* Ends an entry with a call of the function. `values` are its arguments, and end with 0. */
static void call_and_return(Program *program, const Function *function, const GPtrArray *types,
                            GArray *values) {
    Emitter *emitter = &program->emitter;
    g_autoptr(GPtrArray) outer = entry_types(emitter, function, types);
    uint32_t result = emit_call(emitter, program_name(program, function->name),
                                join_types(emitter, types, function->argument_count, types->len),
                                (const void *)values->data);
    g_array_set_size(values, 0);
    for (guint i = function->argument_count; i < types->len; i++, result++)
        g_array_append_vals(values, &(uint32_t){convert(emitter, result, outer->pdata[i])}, 1);
    emit_op(emitter, "func.return", "", "", (const void *)values->data);
}

static const IrOp *start_entry(Emitter *emitter, const Function *function, const GPtrArray *types,
                               guint taken, const char **name) {
    g_autoptr(GPtrArray) outer = entry_types(emitter, function, types);
    *name = emit_text(emitter, "irstep.entry.%u", ir_builder_last_node(emitter->builder));
    return emit_function(emitter, *name, join_types(emitter, outer, 0, taken),
                         join_types(emitter, outer, function->argument_count, outer->len), true);
}

const char *program_add_entry(Program *program, const Function *function) {
    Emitter *emitter = &program->emitter;
    const IrOp *op = op_named(program, function->name);
    const char *name = program_name(program, function->name);
    if (!op_is(op, "func.func"))
        return name;
    guint count = 0;
    g_autoptr(GPtrArray) types = op_signature(emitter->ir, op, &count);
    g_autoptr(GPtrArray) outer = entry_types(emitter, function, types);
    if (!types->len ||
        memcmp((void *)types->pdata, (void *)outer->pdata, types->len * sizeof(char *)) == 0)
        return name;
    g_autoptr(GArray) values = emit_arguments(start_entry(emitter, function, types, count, &name));
    for (guint i = 0; i < count; i++) {
        uint32_t *value = &g_array_index(values, uint32_t, i);
        *value = convert(emitter, *value, types->pdata[i]);
    }
    call_and_return(program, function, types, values);
    return name;
}

static bool can_be_constant(const Value *value, const char *text) {
    ValueType type = value_type_read(text);
    int64_t count = value_type_count(&type);
    return type.shape != VALUE_MEMREF && !type.is_sparse && count > 0 &&
           count <= MAX_BOUND_ELEMENTS && type.shape == value->type->shape &&
           type.rank == value->type->rank && !type.is_unranked &&
           (type.format || *type.element == 'i');
}

const char *program_add_bound_entry(Program *program, const Function *function,
                                    const GPtrArray *arguments) {
    Emitter *emitter = &program->emitter;
    const IrOp *op = op_named(program, function->name);
    if (!op_is(op, "func.func") || function->externals->len || program_has_state(program, function))
        return NULL;
    guint count = 0;
    g_autoptr(GPtrArray) types = op_signature(emitter->ir, op, &count);
    for (guint i = 0; i < count; i++)
        if (!can_be_constant(arguments->pdata[i], types->pdata[i]))
            return NULL;
    /* So the inliner drops it. */
    ir_rewrite_set_attribute(emitter->builder, op->node.id, "sym_visibility", "\"private\"");
    const char *name = NULL;
    g_autoptr(GArray) values = emit_arguments(start_entry(emitter, function, types, 0, &name));
    for (guint i = 0; i < count; i++) {
        const ValueType *type = function_type(function, i);
        g_autofree char *attribute = value_attribute(arguments->pdata[i]);
        uint32_t value =
            EMIT(emitter, type->is_complex && !type->shape ? "complex.constant" : "arith.constant",
                 types->pdata[i], emit_text(emitter, "value = %s", attribute), 0);
        g_array_append_val(values, value);
    }
    call_and_return(program, function, types, values);
    return name;
}
