/* Every lowering ends in this dialect. An original may have those of its ops that are guarded. */
#include "debugger/execute/floats.h"
#include "ir/analysis/uses.h"
#include "ir/builder/rewrite.h"

#define POINTER "!llvm.ptr"

#define GUARDED                                                                                    \
    "add alloca and ashr bitcast br call cond_br extractvalue fadd fcmp fdiv fmul fneg fpext "     \
    "fptosi fptoui fptrunc fsub func getelementptr icmp insertvalue load lshr mlir.constant "      \
    "mlir.poison mlir.undef mlir.zero mul or return sdiv select sext shl sitofp srem store sub "   \
    "switch trunc udiv uitofp unreachable urem xor zext"

/* A promise about a function or a value lets a compile do what irstep would take for a fault. */
static bool makes_promise(const Ir *ir, const IrOp *op) {
    static const char *const promises[] = {
        "memory_effects", "noreturn",  "passthrough", "invariant", "range",
        "returned",       "nofpclass", "alias",       "tbaa",      "dereferenceable"};
    const IrNamedTerm *each;
    for (uint32_t i = 0; (each = op_attribute_at(op, i)); i++) {
        const char *name = ir_term_start(ir_terms(ir), each->name);
        g_autofree char *text = op_word_in(name, "arg_attrs res_attrs")
                                    ? op_term_text(ir, each->value)
                                    : g_strdup(name);
        for (size_t k = 0; k < G_N_ELEMENTS(promises); k++)
            if (strstr(text, promises[k]))
                return true;
    }
    return false;
}

/* The fences around a buffer show only an access that is near it. */
static bool is_unguarded(const Ir *ir, const IrOp *op) {
    g_autofree char *result =
        op_is(op, "llvm.alloca") ? op_term_text(ir, op->form->result_types[0]) : NULL;
    return !op_word_in(op->form->name + strlen("llvm."), GUARDED) || makes_promise(ir, op) ||
           (op_is(op, "llvm.getelementptr") && op->form->operand_count > 1) ||
           (result && !g_str_equal(result, POINTER)) ||
           (op_attribute_has(ir, op, "CConv", "") && !op_attribute_has(ir, op, "CConv", "<ccc>"));
}

/* On the heap, the runtime fills it with garbage and puts fences around it. A program with other
 * ops is run at the user's word and keeps its stack, since its calls may be too many for that. */
static uint32_t allocate(Guard *guard, const char *type, uint32_t count) {
    Emitter *emitter = guard->emitter;
    uint32_t end = EMIT(
        emitter, "llvm.getelementptr", POINTER,
        emit_text(emitter, "elem_type = %s, rawConstantIndices = array<i32: %d>", type, G_MININT32),
        EMIT(emitter, "llvm.mlir.zero", POINTER, "", 0), count);
    uint32_t bytes = EMIT(emitter, "llvm.ptrtoint", "i64", "", end);
    return emit_runtime_call(emitter, "irstep_alloca", POINTER, (const uint32_t[]){bytes, 0});
}

static void move_to_heap(Guard *guard) {
    g_autofree char *type = op_attribute(guard->ir, guard->op, "elem_type");
    if (!guard->has_unguarded)
        ir_rewrite_replace_uses(guard->emitter->builder, guard->op->results[0].node.id,
                                allocate(guard, type, guard->op->refs[0]));
}

/* A struct or a vector is built from such a value. Garbage takes its place there. */
static void guard_undefined(Guard *guard) {
    Emitter *emitter = guard->emitter;
    uint32_t value = guard->op->results[0].node.id;
    if (guard->has_unguarded)
        return;
    g_autoptr(GArray) uses = ir_find_uses_of(guard->ir, value);
    for (guint i = 0; i < uses->len; i++) {
        IrUse use = g_array_index(uses, IrUse, i);
        if (!op_is(use.user, "llvm.shufflevector") &&
            (use.index || !op_is(use.user, "llvm.insertvalue llvm.insertelement"))) {
            guard_poison(guard);
            return;
        }
    }
    const char *type = emit_type_text(emitter, value);
    uint32_t one = EMIT(emitter, "llvm.mlir.constant", "i64", "value = 1 : i64", 0);
    guard_redirect(guard, uses, EMIT(emitter, "llvm.load", type, "", allocate(guard, type, one)));
}

static void guard_disjoint(Guard *guard) {
    const uint32_t *operands = guard->op->refs;
    if (op_attribute_has(guard->ir, guard->op, "isDisjoint", ""))
        guard_require_that(guard, GUARD_EQ, guard_binary(guard, "andi", operands[0], operands[1]),
                           guard_constant_like(guard, operands[0], "0"),
                           "a `disjoint` op that is not");
}

/* A scalable vector can only be shuffled to a splat of its first lane. */
static void scale_shuffle(Guard *guard) {
    ValueType type = op_result_type(guard->ir, guard->op, 0);
    if (!type.scalable)
        return;
    const char *list = "";
    for (int64_t i = 0; i < type.sizes[0]; i++)
        list = emit_listed(guard->emitter, list, "0");
    ir_rewrite_set_attribute(guard->emitter->builder, guard->op->node.id, "mask",
                             emit_text(guard->emitter, "array<i32: %s>", list));
}

static void scale_position(Guard *guard) {
    const IrOp *op = guard->op;
    ValueType part = op_is(op, "llvm.intr.vector.insert") ? op_operand_type(guard->ir, op, 1)
                                                          : op_result_type(guard->ir, op, 0);
    g_autofree char *position = op_attribute(guard->ir, op, "pos");
    if (part.scalable && position)
        ir_rewrite_set_attribute(guard->emitter->builder, op->node.id, "pos",
                                 emit_text(guard->emitter, "%" G_GINT64_FORMAT " : i64",
                                           g_ascii_strtoll(position, NULL, 10) * VALUE_VSCALE));
}

const Dialect dialect_llvm = {
    "llvm",
    (const DialectRow[]){{"*", .traits = OP_IS_TRUSTED | OP_LOOPS},
                         {"*", is_unguarded, .traits = OP_IS_UNGUARDED},
                         {"br cond_br switch", .traits = OP_MAY_NOT_END},
                         {"alloca", .guard = move_to_heap},
                         {"mlir.poison mlir.undef", .guard = guard_undefined},
                         {"unreachable", .guard = guard_poison},
                         {"fadd fsub", .traits = OP_CANCELS},
                         FLOATS_FINITE_ROW("fadd fcmp fdiv fmul fneg frem fsub"),
                         {"udiv urem", .guard = guard_division},
                         {"sdiv srem", .guard = guard_signed_division},
                         {"ashr lshr shl", .guard = guard_shift},
                         {"ashr lshr sdiv udiv", .guard = guard_exact},
                         {"add mul shl sub trunc", .guard = guard_overflow},
                         {"uitofp zext", .guard = guard_not_negative},
                         {"or", .guard = guard_disjoint},
                         {"fptosi", .guard = guard_float_to_signed},
                         {"fptoui", .guard = guard_float_to_unsigned},
                         {"bitcast", .guard = guard_nan_bits},
                         {"intr.vscale", .scale = guard_fix_vscale},
                         {"shufflevector", .scale = scale_shuffle},
                         {"intr.vector.extract intr.vector.insert", .scale = scale_position},
                         {0}}};
