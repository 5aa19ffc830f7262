#include "debugger/execute/guards.h"
#include "debugger/execute/sizes.h"

enum { LETTERS = 26 };

/* The packed tensor must have just enough tiles, and whole ones unless it is padded. */
static void guard_tiles(Guard *guard) {
    const IrOp *op = guard->op;
    bool is_pack = op_is(op, "linalg.pack");
    uint32_t packed = op->refs[is_pack];
    unsigned rank = op_operand_type(guard->ir, op, !is_pack).rank;
    g_autoptr(GArray) tiled = op_numbers(guard->ir, op, "inner_dims_pos");
    g_autoptr(GArray) order = op_numbers(guard->ir, op, "outer_dims_perm");
    uint32_t first_tile = is_pack ? op_segment_start(guard->ir, op, 3) : 2;
    g_autoptr(GArray) tiles = guard_sizes(guard, "static_inner_tiles", first_tile);
    for (unsigned outer = 0; outer < rank; outer++) {
        unsigned own = outer < order->len ? (unsigned)op_number(order, outer) : outer;
        uint32_t tile = guard_index(guard, 1);
        for (guint i = 0; i < MIN(tiled->len, tiles->len); i++) {
            if (op_number(tiled, i) != own)
                continue;
            tile = guard_size(guard, packed, rank + i);
            guard_require_that(guard, GUARD_EQ, tile, guard_value(tiles, i),
                               "tiles that do not fit");
        }
        uint32_t room = guard_binary(guard, "muli", guard_size(guard, packed, outer), tile);
        uint32_t spare =
            guard_binary(guard, "subi", room, guard_size(guard, op->refs[!is_pack], own));
        guard_require_that(guard, GUARD_ULT, spare,
                           is_pack && first_tile == 2 ? guard_index(guard, 1) : tile,
                           "tiles that do not fit");
    }
}

/* Such as a convolution, in which one size follows from a sum of others. */
static bool has_window(const Ir *ir, const IrOp *op) {
    g_autofree char *text = op_attribute(ir, op, "indexing_maps");
    g_autoptr(GPtrArray) maps = op_split_list(text);
    bool has_sum = strstr(op->form->name, "conv_") || strstr(op->form->name, "pooling_");
    for (guint i = 0; i < maps->len; i++) {
        g_autoptr(GPtrArray) results = op_map_results(maps->pdata[i]);
        for (guint k = 0; k < results->len; k++)
            has_sum |= strchr(results->pdata[k], ' ') != NULL;
    }
    return has_sum;
}

/* MLIR's runtime verification passes any op that has no iterations. */
static void guard_shapes(Guard *guard) {
    const IrOp *op = guard->op;
    g_autoptr(GArray) ties = sizes_of_operands(guard->ir, op);
    g_autofree uint32_t *firsts = g_new0(uint32_t, ties->len); /* by group */
    bool must_be_filled = has_window(guard->ir, op);
    bool is_dynamic = false;
    for (uint32_t i = 0; i < op->form->operand_count; i++) {
        ValueType type = op_operand_type(guard->ir, op, i);
        is_dynamic |= value_type_count(&type) == VALUE_DYNAMIC;
    }
    for (uint32_t i = 0; is_dynamic && i < op->form->operand_count; i++) {
        ValueType type = op_operand_type(guard->ir, op, i);
        for (unsigned k = 0; value_is_buffer(&type) && k < type.rank; k++) {
            uint32_t size = guard_size(guard, op->refs[i], k);
            uint32_t *first = &firsts[sizes_at(ties, i, k).group];
            if (*first)
                guard_require_that(guard, GUARD_EQ, size, *first, GUARD_WRONG_SHAPES);
            else if (must_be_filled)
                guard_require_that(guard, GUARD_NE, size, guard_index(guard, 0),
                                   "a window on an empty operand");
            *first = size;
        }
    }
}

static void tie_by_maps(Sizes *sizes, const IrOp *op) {
    static const char *const unmapped[][2] = {{"linalg.dot", "k k"},
                                              {"linalg.matvec", "ik k i"},
                                              {"linalg.vecmat", "k kj j"},
                                              {"linalg.batch_matvec", "bik bk bi"},
                                              {"linalg.batch_vecmat", "bk bkj bj"},
                                              {"linalg.mmt4d", "mkac nkbc mnab"}};
    g_autofree char *text = op_attribute(sizes->ir, op, "indexing_maps");
    g_autoptr(GPtrArray) maps = op_split_list(text);
    g_autoptr(GString) letters = g_string_new("");
    for (guint i = 0; i < maps->len; i++, g_string_append_c(letters, ' ')) {
        g_autoptr(GPtrArray) results = op_map_results(maps->pdata[i]);
        for (guint k = 0; k < results->len; k++) {
            int loop = op_map_dimension(results->pdata[k]);
            g_string_append_c(letters, loop >= 0 && loop < LETTERS ? (char)('a' + loop) : '_');
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(unmapped); i++)
        if (op_is(op, unmapped[i][0]))
            g_string_assign(letters, unmapped[i][1]);
    sizes_tie_letters(sizes, op, letters->str);
    sizes_tie_destinations(sizes, op);
}

static void tie_transpose(Sizes *sizes, const IrOp *op) {
    g_autoptr(GArray) order = op_numbers(sizes->ir, op, "permutation");
    for (guint i = 0; i < MIN(order->len, RUNTIME_MAX_RANK); i++)
        if (op_number(order, i) < RUNTIME_MAX_RANK)
            sizes_tie(sizes, op->refs[0], (unsigned)op_number(order, i), op->refs[1], i);
}

/* One operand has the dimensions of the other, but for those listed. */
static void tie_others(Sizes *sizes, const IrOp *op) {
    uint32_t last = op->form->operand_count - 1;
    uint32_t larger = op_is(op, "linalg.broadcast") ? last : 0;
    g_autoptr(GArray) listed = op_numbers(sizes->ir, op, "dimensions");
    for (unsigned i = 0, passed = 0; i < op_operand_type(sizes->ir, op, larger).rank; i++)
        if (passed < listed->len && op_number(listed, passed) == i)
            passed++;
        else
            sizes_tie(sizes, op->refs[larger], i, op->refs[last - larger], i - passed);
}

/* A named op shows it by reading what it writes to, which is the last argument of its body. */
static bool reduces(const Ir *ir, const IrOp *op) {
    const IrBlock *body = op_body(op);
    if (op_is(op, "linalg.generic"))
        return op_attribute_has(ir, op, "iterator_types", "reduction");
    if (!body || !body->argument_count || op_is(op, "linalg.map"))
        return false;
    for (const IrOp *inner = body->first; inner; inner = inner->next)
        for (uint32_t i = 0; i < inner->form->operand_count; i++)
            if (inner->refs[i] == body->arguments[body->argument_count - 1]->node.id)
                return true;
    return false;
}

/* The greatest or the least of some numbers is the same in any order. */
static bool reduces_with_rounding(const Ir *ir, const IrOp *op) {
    for (const IrOp *inner = reduces(ir, op) ? op_body(op)->first : NULL; inner;
         inner = inner->next)
        if (!op_is(inner, "arith.maximumf arith.minimumf arith.maxnumf arith.minnumf linalg.yield"))
            return true;
    return false;
}

static bool writes_by_each_parallel_loop(const Ir *ir, const IrOp *op, const GPtrArray *results) {
    g_autofree char *text = op_attribute(ir, op, "iterator_types");
    g_autoptr(GPtrArray) loops = op_split_list(text);
    for (guint loop = 0; loop < loops->len; loop++) {
        bool is_used = !strstr(loops->pdata[loop], "parallel");
        for (guint k = 0; k < results->len; k++)
            is_used |= op_map_dimension(results->pdata[k]) == (int)loop;
        if (!is_used)
            return false;
    }
    return true;
}

/* Whether no other operand is that buffer, or may be a view of it. */
static bool is_apart(const Ir *ir, const IrOp *op, uint32_t position) {
    const IrValue *value = ir_value(ir, op->refs[position]);
    for (uint32_t i = 0; i < position; i++)
        if (op->refs[i] == op->refs[position])
            return false;
    return value && op_is(ir_value_owner(value), "func.func memref.alloc memref.alloca");
}

/* The verifier takes an op's word that its loops are parallel. */
static bool may_race(const Ir *ir, const IrOp *op) {
    g_autofree char *text = op_attribute(ir, op, "indexing_maps");
    g_autoptr(GPtrArray) maps = op_split_list(text);
    for (guint i = op_segment_start(ir, op, 1); i < maps->len; i++) {
        g_autoptr(GPtrArray) results = op_map_results(maps->pdata[i]);
        if (!writes_by_each_parallel_loop(ir, op, results))
            return true;
    }
    for (const IrOp *inner = op_body(op) ? op : NULL; inner; inner = ir_op_walk(op, inner))
        for (uint32_t i = 0; i < inner->form->operand_count; i++)
            if (op_operand_type(ir, inner, i).shape == VALUE_MEMREF &&
                (inner != op || !is_apart(ir, op, i)))
                return true;
    return false;
}

static bool is_named_op(G_GNUC_UNUSED const Ir *ir, const IrOp *op) {
    return !op_is(op, "linalg.generic linalg.map linalg.reduce");
}

static const char LOWER_PACK[] =
    "%packs = transform.structured.match ops{[\"linalg.pack\"]} in %root\n"
    "  : (!transform.any_op) -> !transform.op<\"linalg.pack\">\n"
    "transform.structured.lower_pack %packs {lowerPadLikeWithInsertSlice = false}\n"
    "  : (!transform.op<\"linalg.pack\">) -> (!transform.op<\"tensor.pad\">,\n"
    "  !transform.op<\"tensor.expand_shape\">, !transform.op<\"linalg.transpose\">)\n";

static const char LOWER_UNPACK[] =
    "%unpacks = transform.structured.match ops{[\"linalg.unpack\"]} in %root\n"
    "  : (!transform.any_op) -> !transform.op<\"linalg.unpack\">\n"
    "transform.structured.lower_unpack %unpacks {lowerUnpadLikeWithExtractSlice = false}\n"
    "  : (!transform.op<\"linalg.unpack\">) -> (!transform.op<\"tensor.empty\">,\n"
    "  !transform.op<\"linalg.transpose\">, !transform.op<\"tensor.collapse_shape\">,\n"
    "  !transform.op<\"tensor.extract_slice\">)\n";

static const char LOWER_SOFTMAX[] =
    "%softmaxes = transform.structured.match ops{[\"linalg.softmax\"]} in %root\n"
    "  : (!transform.any_op) -> !transform.any_op\n"
    "transform.structured.decompose_interface %softmaxes\n"
    "  : (!transform.any_op) -> !transform.any_op\n";

const Dialect dialect_linalg = {
    "linalg", (const DialectRow[]){
                  /* An op's maps and body are its definition, and the loops only spell them out. */
                  {"*", .traits = OP_LOOPS | OP_IS_TRUSTED | OP_IS_UNORDERED, .guard = guard_shapes,
                   .tie = tie_by_maps, .stage = STAGE_LOOPS, .passes = "convert-linalg-to-loops",
                   .brings = "memref."},
                  {"*", .stage = STAGE_VERIFY_TENSORS, .passes = DIALECT_VERIFICATION},
                  {"*", reduces, .traits = OP_ANY_ZERO},
                  {"*", reduces_with_rounding, .traits = OP_REORDERS},
                  {"*", .traits = OP_NEEDS_DISTINCT},
                  {"*", may_race, .traits = OP_MAY_RACE},
                  {"*", is_named_op, .traits = OP_FIXES_BODY},
                  {"abs add ceil copy div div_unsigned erf exp floor log map max min mul negf powf "
                   "reciprocal round rsqrt select softmax sqrt square sub tanh",
                   .traits = OP_SAME_SHAPES},
                  {"transpose", .tie = tie_transpose},
                  {"broadcast reduce", .tie = tie_others},
                  {"pack", .guard = guard_tiles, .script = LOWER_PACK},
                  {"unpack", .guard = guard_tiles, .script = LOWER_UNPACK},
                  {"softmax", .traits = OP_ROUNDS_FREELY | OP_ANY_ZERO | OP_FINITE_ONLY,
                   .script = LOWER_SOFTMAX, .brings = "math."},
                  {0}}};
