#include "debugger/execute/guards.h"
#include "debugger/execute/sizes.h"

#define OUTSIDE_BASIS "an index outside its basis"

static void guard_linearize(Guard *guard) {
    if (!op_attribute_has(guard->ir, guard->op, "disjoint", "") ||
        op_attribute_has(guard->ir, guard->op, "disjoint", "false"))
        return;
    uint32_t count = op_segment_start(guard->ir, guard->op, 1);
    g_autoptr(GArray) basis = guard_sizes(guard, "static_basis", count);
    for (guint i = 1; i <= MIN(count, basis->len); i++)
        guard_require_that(guard, GUARD_ULT, guard->op->refs[count - i],
                           guard_value(basis, basis->len - i), OUTSIDE_BASIS);
}

/* With an element for each result, the basis bounds the whole index. */
static void guard_delinearize(Guard *guard) {
    g_autoptr(GArray) basis = guard_sizes(guard, "static_basis", 1);
    if (basis->len != guard->op->form->result_count)
        return;
    uint32_t bound = guard_index(guard, 1);
    for (guint i = 0; i < basis->len; i++)
        bound = guard_binary(guard, "muli", bound, guard_value(basis, i));
    guard_require_that(guard, GUARD_ULT, guard->op->refs[0], bound, OUTSIDE_BASIS);
}

static bool divides_by_a_value(const Ir *ir, const IrOp *op) {
    const IrNamedTerm *each;
    for (uint32_t i = 0; (each = op_attribute_at(op, i)); i++) {
        g_autofree char *text = op_term_text(ir, each->value);
        for (const char *at = text; (at = strchr(at, ' ')); at++)
            if (at - text >= 3 &&
                (strncmp(at - 3, "mod", 3) == 0 || strncmp(at - 3, "div", 3) == 0) &&
                (at[1] < '1' || at[1] > '9'))
                return true;
    }
    return false;
}

/* The op's operands are the map's dimensions, and then its symbols. */
static void guard_divisors(Guard *guard) {
    g_autofree char *map = op_attribute(guard->ir, guard->op, "map");
    uint32_t dimensions = 0;
    for (const char *at = map ? strchr(map, '(') : NULL; at && *at && *at != ')'; at++)
        dimensions += *at == 'd';
    g_auto(GStrv) parts =
        g_regex_split_simple("(?:div|mod) s(\\d+)", map ? map : "", G_REGEX_RAW, 0);
    for (guint i = 1; i < g_strv_length(parts); i += 2) {
        uint64_t position = dimensions + g_ascii_strtoull(parts[i], NULL, 10);
        if (position < guard->op->form->operand_count)
            guard_require_that(guard, GUARD_SGT, guard->op->refs[position], guard_index(guard, 0),
                               "an affine divisor that is not positive");
    }
}

static void tie_for(Sizes *sizes, const IrOp *op) {
    uint32_t bound = op_segment_start(sizes->ir, op, 1);
    if (op_segment_start(sizes->ir, op, 2) == bound + 1 &&
        (op_attribute_has(sizes->ir, op, "upperBoundMap", "-> (s0)") ||
         op_attribute_has(sizes->ir, op, "upperBoundMap", "-> (d0)")))
        sizes_tie(sizes, op->refs[bound], SIZES_NUMBER, op_body(op)->arguments[0]->node.id,
                  SIZES_NUMBER);
}

#define EARLY .stage = STAGE_EARLY_AFFINE, .passes = "lower-affine", .brings = "scf."

const Dialect dialect_affine = {
    "affine",
    (const DialectRow[]){
        {"*", .traits = OP_NEEDS_SYMBOLS | OP_LOOPS | OP_NEEDS_DISTINCT, .stage = STAGE_AFFINE,
         .passes = "lower-affine"},
        {"apply for if load max min parallel store vector_load vector_store yield",
         .traits = OP_IS_TRUSTED},
        {"for", .tie = tie_for},
        /* affine-parallelize and the vectorizer take what a loop carries for a reduction. */
        {"for parallel", dialect_has_results, .traits = OP_REORDERS | OP_ANY_ZERO},
        {"load store", .tie = sizes_tie_subscripts},
        {"parallel", .traits = OP_IS_PARALLEL, EARLY},
        {"vector_load vector_store", EARLY},
        {"*", divides_by_a_value, .traits = OP_NEEDS_NATURAL, EARLY},
        {"apply max min", divides_by_a_value, .guard = guard_divisors},
        {"linearize_index", .traits = OP_NEEDS_NATURAL, .guard = guard_linearize, EARLY},
        {"delinearize_index", .traits = OP_NEEDS_NATURAL, .guard = guard_delinearize, EARLY},
        {0}}};
