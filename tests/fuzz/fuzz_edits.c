/* The decoder of terms and edits. An input is a list of parts, each a term or a step's edits. */
#include "ir/analysis/violations.h"
#include "ir/apply.h"
#include "ir/builder/builder.h"
#include "ir/keyframe.h"
#include "ir/print/hunks.h"
#include "ir/print/text.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_PARTS = 8 };

/* Terms 1 to 6, so that the first few edits tried already find forms. */
static void add_first_terms(IrTerms *terms) {
#define TERM(bytes) {bytes, sizeof(bytes) - 1}
    static const IrSlice first[] = {
        TERM("t.op"),
        TERM("\1\0\0\0\0\0\0\0\0\0\0\0"),
        TERM("\1\1\0\0\0\1\0\0\0\0\0\0\0 \1R0,0\2"),
        TERM("\1\1\0\1\0\2\0\0\1\1\1\1\0\0\0\0 \1o0\2\1a1,0\2\1R1,7\2\1i9\2"),
        TERM("\1\3\0\0\1\0\0\0\0\0\0\0 \1s0\2"),
        TERM("\1\1\0\0\0\0\1\1\1\1\0\0\0\0 \1o0\2\1t1\2"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        ir_terms_add(terms, first[i], first[i].size);
}

/* So that one edit can find something to change. */
static void add_first_ops(Ir *ir) {
    enum { LEAF = 2, ROOT, TWO_REGIONS, BRANCH, UNARY, TYPE = 1, ARGUMENT = 7 };
    g_autoptr(IrBuilder) builder = ir_builder_copy(ir);
    IrTerms *terms = ir_terms(ir);
    const IrLocation nowhere = {0};
    const uint32_t operand = ARGUMENT;
    uint32_t root = ir_builder_insert_op(builder, 0, 0, ir_form(terms, ROOT), NULL, nowhere);
    uint32_t body = ir_builder_insert_block(builder, root, 0, 0, NULL, 0);
    uint32_t op = ir_builder_insert_op(builder, body, 0, ir_form(terms, LEAF), NULL, nowhere);
    op = ir_builder_insert_op(builder, body, op, ir_form(terms, TWO_REGIONS), &operand, nowhere);
    uint32_t entry = ir_builder_insert_block(builder, op, 1, 0, &(uint32_t){TYPE}, 1);
    uint32_t target = ir_builder_insert_block(builder, op, 1, entry, NULL, 0);
    op = ir_builder_insert_op(builder, entry, 0, ir_form(terms, UNARY), &operand, nowhere);
    g_assert(ir_builder_insert_op(builder, entry, op, ir_form(terms, BRANCH), &target, nowhere));
    g_assert(ir_apply(ir, ir_builder_edits(builder), 0, false, NULL));
}

static GString *keyframe_of(const Ir *ir) {
    GString *keyframe = g_string_new("");
    ir_keyframe_write(ir, keyframe);
    return keyframe;
}

static void inspect(const Ir *before, const Ir *after) {
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) violations = g_array_new(FALSE, FALSE, sizeof(IrViolation));
    g_autoptr(IrDominance) dominance = ir_dominance_new(after);
    const Ir *const both[] = {before, after};
    for (size_t side = 0; side < G_N_ELEMENTS(both); side++) {
        for (const IrOp *root = ir_first_root(both[side]); root; root = root->next) {
            for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
                g_array_append_val(nodes, op->node.id);
                if (side)
                    ir_find_violations(after, dominance, op, violations);
            }
        }
    }
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle style = {.revealed = revealed, .term_limit = 20};
    IrDiff diff = {before, after, 5};
    ir_diff_summarize(&diff, &style, nodes);
    for (const IrOp *root = ir_first_root(after); root; root = root->next) {
        g_autoptr(GString) text = ir_text(after, root, false, NULL, NULL);
        ir_hunks(&diff, &style, root, 1, text);
    }
}

/* A mirror's table grows to 64 MB for the highest node, which is sound but slow. */
static bool has_far_node(IrSlice edits) {
    g_auto(IrEditReader) reader;
    ir_edit_reader_init(&reader);
    ir_edit_reader_start(&reader, edits);
    for (IrEdit edit; ir_edit_next(&reader, &edit);) {
        for (uint32_t i = 0; ir_edit_kind(edit.kind)->has_arguments && i < edit.value_count; i++)
            edit.node |= edit.values[i].node;
        if (edit.node > G_MAXUINT16)
            return true;
    }
    return false;
}

/* A step that applies can be printed, compared with the one before, and undone. */
static bool take_step(Ir *ir, IrSlice edits, uint32_t step) {
    g_autoptr(GString) keyframe = keyframe_of(ir);
    g_autoptr(Ir) before = ir_new(ir_terms(ir));
    g_assert(ir_apply(before, ir_string_slice(keyframe), step, false, NULL));
    if (!ir_apply(ir, edits, step, true, NULL))
        return false;
    inspect(before, ir);
    ir_undo(ir);
    g_autoptr(GString) undone = keyframe_of(ir);
    g_assert(g_string_equal(keyframe, undone));
    return ir_apply(ir, edits, step, false, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(IrTerms) terms = ir_terms_new(NULL, NULL);
    g_autoptr(Ir) ir = ir_new(terms);
    add_first_terms(terms);
    add_first_ops(ir);
    IrReader reader = ir_reader(data, size);
    for (uint32_t step = 0; step < MAX_PARTS && ir_reader_left(&reader); step++) {
        uint32_t head = ir_read(&reader);
        bool is_term = head % 4 == 1;
        IrSlice part = {(const char *)reader.at, MIN(head / 4, ir_reader_left(&reader))};
        reader.at += part.size;
        if (is_term)
            ir_terms_add(terms, part, part.size);
        else if (has_far_node(part) || !take_step(ir, part, step))
            break;
    }
    return 0;
}
