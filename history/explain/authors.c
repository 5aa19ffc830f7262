/* A conversion's edits take effect at its commit. This finds the patterns that asked for them. */
#include "history/explain/explain.h"

typedef struct {
    History *history;
    GHashTable *authors;
    int64_t step;
    bool counts;
    uint32_t new_block; /* the last that was inserted */
} Scan;

static void credit(const Scan *scan, uint32_t node) {
    g_hash_table_insert(scan->authors, GUINT_TO_POINTER(node), GSIZE_TO_POINTER(scan->step + 1));
}

static bool credit_edit(void *context, int64_t step, const IrEdit *edit) {
    Scan *scan = context;
    if (step != scan->step) {
        HistoryStep row;
        scan->step = step;
        scan->counts = history_step(scan->history, step, &row) && row.result == HISTORY_APPLIED &&
                       (row.rule.kind == WIRE_STEP_PATTERN || row.rule.kind == WIRE_STEP_FOLD);
    }
    if (edit->kind == WIRE_EDIT_BLOCK_INSERT)
        scan->new_block = edit->node;
    /* To convert a block's signature, MLIR moves all its ops into a new block. */
    if (!scan->counts || edit->kind == WIRE_EDIT_RENAME ||
        (edit->kind == WIRE_EDIT_OP_MOVE && edit->parent == scan->new_block))
        return true;
    credit(scan, edit->node);
    if (edit->kind == WIRE_EDIT_BLOCK_INSERT || edit->kind == WIRE_EDIT_BLOCK_ARGUMENTS)
        for (uint32_t i = 0; i < edit->value_count; i++)
            credit(scan, edit->values[i].node);
    return true;
}

GHashTable *explain_authors(const Scene *scene, const HistoryFrame *frame) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(scene->history);
    Scan scan = {scene->history, g_hash_table_new(NULL, NULL), HISTORY_NONE, false, 0};
    history_scan_edits(cursor, frame->first_step, explain_frame_last(scene->history, frame),
                       credit_edit, &scan);
    return scan.authors;
}

int64_t explain_author(GHashTable *authors, uint32_t node) {
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(authors, GUINT_TO_POINTER(node))) - 1;
}

/* The pattern that replaced what the operand was before the commit, or that made what it is. */
static int64_t operand_author(const Scene *scene, GHashTable *authors, const IrOp *op,
                              uint32_t index) {
    const Ir *before = explain_peek(scene, scene->step - 1);
    const IrOp *former = before ? ir_op(before, op->node.id) : NULL;
    int64_t author = HISTORY_NONE;
    if (former && index < former->form->operand_count && former->refs[index] != op->refs[index])
        author = explain_author(authors, former->refs[index]);
    const IrValue *value = ir_value(scene->ir, op->refs[index]);
    if (author == HISTORY_NONE && value)
        author =
            MAX(explain_author(authors, value->node.id), explain_author(authors, value->owner->id));
    return author;
}

static int64_t operands_author(const Scene *scene, GHashTable *authors, const IrOp *op) {
    int64_t author = HISTORY_NONE;
    for (uint32_t i = 0; i < op->form->operand_count; i++) {
        int64_t candidate = operand_author(scene, authors, op, i);
        author = MAX(author, candidate);
    }
    return author;
}

/* Of a definition and a use that are out of order, the one that was placed later is to blame. */
static int64_t dominance_author(const Scene *scene, GHashTable *authors, const IrOp *op) {
    g_autoptr(IrDominance) dominance = ir_dominance_new(scene->ir);
    for (uint32_t i = 0; i < op->form->operand_count; i++) {
        const IrValue *value = ir_value(scene->ir, op->refs[i]);
        if (value && ir_use_is_dominated(dominance, value, op))
            continue;
        int64_t author = operand_author(scene, authors, op, i);
        return MAX(author, explain_author(authors, op->node.id));
    }
    return HISTORY_NONE;
}

/* An op's verifier also looks at its terminators, the symbols that it names, and its parent. */
static int64_t neighbours_author(const Scene *scene, GHashTable *authors, const IrOp *op) {
    int64_t author = HISTORY_NONE;
    for (uint32_t i = 0; i < op->form->region_count; i++) {
        for (const IrBlock *block = op->regions[i].first; block; block = block->next) {
            author = MAX(author, explain_author(authors, block->node.id));
            if (!block->last)
                continue;
            int64_t fed_by = operands_author(scene, authors, block->last);
            author = MAX(author, MAX(fed_by, explain_author(authors, block->last->node.id)));
        }
    }
    for (uint32_t i = 0; i < op->form->reference_count; i++) {
        const Ir *before = explain_peek(scene, scene->step - 1);
        const IrOp *former = before ? ir_op(before, op->node.id) : NULL;
        const IrOp *symbol = explain_resolve(scene->ir, op, op->form->references[i]);
        if (!symbol && former)
            symbol = explain_resolve(before, former, op->form->references[i]);
        if (symbol)
            author = MAX(author, explain_author(authors, symbol->node.id));
    }
    if (author == HISTORY_NONE && op->block)
        author = explain_author(authors, ir_op_parent(op)->node.id);
    return author;
}

int64_t explain_conversion_culprit(const Scene *scene, const HistoryFrame *frame, const IrOp *op) {
    g_autoptr(GHashTable) authors = explain_authors(scene, frame);
    int64_t author = dominance_author(scene, authors, op);
    if (author == HISTORY_NONE)
        author = explain_author(authors, op->node.id);
    if (author == HISTORY_NONE)
        author = operands_author(scene, authors, op);
    return author != HISTORY_NONE ? author : neighbours_author(scene, authors, op);
}
