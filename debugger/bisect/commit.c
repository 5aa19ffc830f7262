#include "debugger/bisect/commit.h"

#include "debugger/execute/wrapper.h"
#include "history/store/cursor.h"
#include "ir/builder/rewrite.h"

enum { MAX_REPLACEMENTS = 64 }; /* one after another */

/* An argument of a block that has been given another signature. No mark says what replaces it, but
 * the block's ops have moved to the new one. */
typedef struct {
    uint32_t last_op;
    uint32_t position, count;                 /* among the old arguments */
    uint32_t lowered_position, lowered_count; /* if each memref is taken apart */
    ValueType type;
    uint32_t values[RUNTIME_FIELD_COUNT(RUNTIME_MAX_RANK)]; /* 0 until they are known */
    bool is_taken_apart;
} Argument;

static void see_before(Argument *argument, const Ir *ir, const IrValue *value) {
    const IrBlock *block = ir_value_block(value);
    bool is_seen = argument->last_op != 0;
    argument->last_op = block->last ? block->last->node.id : 0;
    for (uint32_t i = 0; !is_seen && i < block->argument_count; i++) {
        ValueType type = op_term_type(ir, block->arguments[i]->type);
        if (i == 0)
            argument->lowered_count = 0;
        if (i == value->index)
            argument->type = type, argument->lowered_position = argument->lowered_count;
        argument->lowered_count += type.shape == VALUE_MEMREF ? RUNTIME_FIELD_COUNT(type.rank) : 1;
    }
    argument->position = value->index;
    argument->count = block->argument_count;
}

static void see_after(Argument *argument, const Ir *ir) {
    const IrOp *last = ir_op(ir, argument->last_op);
    const IrBlock *block = last ? last->block : NULL;
    argument->last_op = 0;
    if (block && block->argument_count == argument->count) {
        argument->values[0] = block->arguments[argument->position]->node.id;
    } else if (block && block->argument_count == argument->lowered_count) {
        argument->is_taken_apart = argument->type.shape == VALUE_MEMREF;
        for (unsigned i = 0;
             i < (argument->is_taken_apart ? RUNTIME_FIELD_COUNT(argument->type.rank) : 1); i++)
            argument->values[i] = block->arguments[argument->lowered_position + i]->node.id;
    }
}

static void follow_arguments(History *history, const HistoryStep *step, GHashTable *arguments) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    const Ir *ir;
    for (int64_t number = MAX(step->frame.first_step - 1, 0);
         number <= step->number && (ir = history_seek(cursor, number)); number++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, arguments);
        for (void *node, *argument; g_hash_table_iter_next(&each, &node, &argument);) {
            const IrValue *value = ir_value(ir, GPOINTER_TO_UINT(node));
            if (value && !ir_value_op(value))
                see_before(argument, ir, value);
            else if (((Argument *)argument)->last_op)
                see_after(argument, ir);
        }
    }
}

static bool is_marked(const IrOp *op) {
    return op->flags & (WIRE_OP_REPLACED | WIRE_OP_ERASED);
}

static uint32_t last_replacement(const Ir *ir, uint32_t node) {
    const IrValue *value;
    for (int i = 0; i < MAX_REPLACEMENTS && (value = ir_value(ir, node)) && value->replacement; i++)
        node = value->replacement;
    return node;
}

static void replace_operand(Emitter *emitter, GHashTable *arguments, const IrOp *op,
                            uint32_t position) {
    uint32_t value = last_replacement(emitter->ir, op->refs[position]);
    const Argument *argument = g_hash_table_lookup(arguments, GUINT_TO_POINTER(value));
    emit_before(emitter, op);
    if (argument && argument->values[0])
        value = argument->is_taken_apart ? wrapper_pack(emitter, &argument->type, argument->values)
                                         : argument->values[0];
    if (value == op->refs[position] || !ir_value(emitter->ir, value))
        return;
    const char *type =
        emit_keep(emitter, op_term_text(emitter->ir, op->form->operand_types[position]));
    ir_rewrite_set_use(emitter->builder, op->node.id, position, emit_cast(emitter, value, type));
}

/* A function gets its new type before its returns do. */
static void cast_returned(Emitter *emitter, const IrOp *op) {
    guint first = 0;
    g_autoptr(GPtrArray) types = op_is(op, "func.return") && op_is(ir_op_parent(op), "func.func")
                                     ? op_signature(emitter->ir, ir_op_parent(op), &first)
                                     : NULL;
    if (!types || types->len - first != op->form->operand_count)
        return;
    emit_before(emitter, op);
    for (uint32_t i = 0; i < op->form->operand_count; i++)
        ir_rewrite_set_use(emitter->builder, op->node.id, i,
                           emit_cast(emitter, op->refs[i], types->pdata[first + i]));
}

/* The driver holds the fields of a memref argument in a cast, which it only carries out at its end.
 */
static void pack_fields(Emitter *emitter, const IrOp *op) {
    uint32_t count = op->form->operand_count;
    if (!op_is(op, "builtin.unrealized_conversion_cast") || op->form->result_count != 1 ||
        count < RUNTIME_FIELD_COUNT(0) || count > RUNTIME_FIELD_COUNT(RUNTIME_MAX_RANK))
        return;
    ValueType type = {.shape = VALUE_MEMREF, .rank = (count - RUNTIME_FIELD_COUNT(0)) / 2};
    const char *space = strchr(emit_type_text(emitter, op->refs[0]), '<');
    type.space = space ? (unsigned)g_ascii_strtoull(space + 1, NULL, 10) : 0;
    if (count != RUNTIME_FIELD_COUNT(type.rank) ||
        !g_str_has_prefix(emit_type_text(emitter, op->refs[0]), "!llvm.ptr"))
        return;
    emit_before(emitter, op);
    uint32_t whole = wrapper_pack(emitter, &type, op->refs);
    emit_replace(emitter, op,
                 emit_cast(emitter, whole, emit_type_text(emitter, op->results[0].node.id)));
}

IrBuilder *commit_pending(History *history, const HistoryStep *step, const Ir *ir,
                          const IrOp *root) {
    g_auto(Emitter) emitter;
    emit_init(&emitter, ir_builder_copy(ir));
    root = ir_op(emitter.ir, root->node.id);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(GPtrArray) marked = g_ptr_array_new();
    g_autoptr(GHashTable) arguments = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const IrOp *op = ir_op_walk(root, root); op;
         op = is_marked(op) ? ir_op_walk_over(root, op) : ir_op_walk(root, op)) {
        g_ptr_array_add(is_marked(op) ? marked : kept, (void *)op);
        for (uint32_t i = 0; !is_marked(op) && i < op->form->operand_count; i++) {
            uint32_t value = last_replacement(emitter.ir, op->refs[i]);
            if (!ir_value(emitter.ir, value))
                g_hash_table_insert(arguments, GUINT_TO_POINTER(value), g_new0(Argument, 1));
        }
    }
    if (g_hash_table_size(arguments))
        follow_arguments(history, step, arguments);
    for (guint i = 0; i < kept->len; i++)
        for (uint32_t k = 0; k < ((IrOp *)kept->pdata[i])->form->operand_count; k++)
            replace_operand(&emitter, arguments, kept->pdata[i], k);
    for (guint i = 0; i < kept->len; i++)
        cast_returned(&emitter, kept->pdata[i]);
    for (guint i = 0; i < kept->len; i++)
        pack_fields(&emitter, kept->pdata[i]);
    for (guint i = 0; i < marked->len; i++)
        ir_builder_erase_op(emitter.builder, ((IrOp *)marked->pdata[i])->node.id);
    return g_steal_pointer(&emitter.builder);
}
