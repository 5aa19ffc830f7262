/* Both ends of the test that our dominance analysis agrees with MLIR's verifier.
 *
 *   random-cfg generate SEED COUNT   prints COUNT inputs for --split-input-file
 *   random-cfg judge REC             prints "CASE KIND" for each violation that we find in them
 *
 * An input is a random nest of control-flow graphs with one use of one value, so the verifier's
 * first error is its whole verdict. The use's location is "case":CASE:1. */
#include "history/store/cursor.h"
#include "history/store/steps.h"
#include "ir/analysis/violations.h"

#include <stdio.h>

enum { MAX_DEPTH = 3, MAX_BLOCKS = 7, MAX_OPS = 3, MAX_SUCCESSORS = 3 };

typedef struct {
    GRand *random;
    GString *text;
    GArray *scope_ends; /* by value: where in `text` the parser forgets its name */
    GArray *holes;      /* the places in `text` where an op may go */
} Generator;

static int below(const Generator *generator, int limit) {
    return g_rand_int_range(generator->random, 0, limit);
}

static guint new_value(Generator *generator) {
    return g_array_set_size(generator->scope_ends, generator->scope_ends->len + 1)->len - 1;
}

static void add_region(Generator *generator, int depth, int blocks);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void add_op(Generator *generator, int depth) {
    GString *text = generator->text;
    int kind = depth < MAX_DEPTH ? below(generator, 10) : 9;
    if (kind == 0) {
        g_string_append(text, "\"builtin.module\"() (");
        add_region(generator, depth + 1, 1);
        g_string_append(text, ") : () -> ()\n");
        return;
    }
    /* The regions of an unregistered op are graphs if they have one block. */
    g_string_append_printf(text, "%%v%u = \"%s\"() ", new_value(generator),
                           kind == 1 ? "scf.execute_region" : "random.op");
    int regions = kind <= 3 ? MAX(kind - 1, 1) : 0;
    for (int i = 0; i < regions; i++) {
        g_string_append(text, i ? ", " : "(");
        add_region(generator, depth + 1, 1 + (below(generator, 2) * below(generator, 4)));
    }
    g_string_append(text, regions ? ") : () -> i32\n" : ": () -> i32\n");
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void add_region(Generator *generator, int depth, int blocks) {
    GString *text = generator->text;
    guint first_value = generator->scope_ends->len;
    g_string_append(text, "{\n");
    for (int block = 0; block < blocks; block++) {
        if (block)
            g_string_append_printf(text, "^b%d(%%v%u: i32):\n", block, new_value(generator));
        for (int left = below(generator, MAX_OPS); left >= 0; left--) {
            g_array_append_val(generator->holes, text->len);
            if (left)
                add_op(generator, depth);
        }
        int successors = blocks > 1 ? below(generator, MAX_SUCCESSORS) + (block == 0) : 0;
        g_string_append(text, "\"random.branch\"()");
        for (int i = 0; i < successors; i++)
            g_string_append_printf(text, "%s^b%d", i ? ", " : "[",
                                   1 + below(generator, blocks - 1));
        g_string_append(text, successors ? "] : () -> ()\n" : " : () -> ()\n");
    }
    for (guint value = first_value; value < generator->scope_ends->len; value++)
        if (!g_array_index(generator->scope_ends, gsize, value))
            g_array_index(generator->scope_ends, gsize, value) = text->len;
    g_string_append(text, "}");
}

/* False if the use that it drew cannot be written as text. */
static bool print_case(GRand *random, int number) {
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GArray) scope_ends = g_array_new(FALSE, TRUE, sizeof(gsize));
    g_autoptr(GArray) holes = g_array_new(FALSE, FALSE, sizeof(gsize));
    Generator generator = {random, text, scope_ends, holes};
    add_region(&generator, 0, 1 + below(&generator, MAX_BLOCKS));
    if (scope_ends->len == 0)
        return false;
    int value = below(&generator, (int)scope_ends->len);
    gsize hole = g_array_index(holes, gsize, below(&generator, (int)holes->len));
    if (hole >= g_array_index(scope_ends, gsize, value))
        return false;
    printf("%sfunc.func @f() %.*s\"random.use\"(%%v%d) : (i32) -> () loc(\"case\":%d:1)\n%s\n",
           number > 1 ? "// -----\n" : "", (int)hole, text->str, value, number, text->str + hole);
    return true;
}

static int generate(guint32 seed, int count) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int number = 1; number <= count;)
        number += print_case(random, number);
    return 0;
}

static void print_violations(const Ir *ir, const IrOp *root) {
    g_autoptr(IrDominance) dominance = ir_dominance_new(ir);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(IrViolation));
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        ir_find_violations(ir, dominance, op, found);
    for (guint i = 0; i < found->len; i++) {
        const IrViolation *violation = &g_array_index(found, IrViolation, i);
        printf("%u %s\n", violation->op->location.line,
               violation->kind == IR_UNDOMINATED_OPERAND ? "dominance" : "other");
    }
}

static int judge(const char *path) {
    g_autoptr(History) history = history_open(path, NULL);
    if (!history)
        return 1;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    HistoryStep step;
    for (int64_t number = 0; history_step(history, number, &step); number++) {
        const Ir *ir = step.rule.kind == WIRE_STEP_LOAD ? history_seek(cursor, number) : NULL;
        if (ir)
            print_violations(ir, ir_op(ir, step.frame.root));
    }
    return history_failure(history) != NULL;
}

int main(int argc, char **argv) {
    if (argc == 4 && g_str_equal(argv[1], "generate"))
        return generate((guint32)g_ascii_strtoull(argv[2], NULL, 10),
                        (int)g_ascii_strtoll(argv[3], NULL, 10));
    return argc == 3 && g_str_equal(argv[1], "judge") ? judge(argv[2]) : 2;
}
