/* A conversion's edits take effect at its commit. This finds the patterns that asked for them. */
#include "history/explain/explain.h"
#include "ir/analysis/symbols.h"
#include "ir/analysis/uses.h"

enum { MAX_MATERIALIZED_OPS = 16 };

typedef struct {
    History *history;
    GHashTable *authors;
    int64_t step;
    bool counts;
    uint32_t new_block; /* the last that was inserted */
} Scan;

static void set_author(const Scan *scan, uint32_t node) {
    g_hash_table_insert(scan->authors, GUINT_TO_POINTER(node), GSIZE_TO_POINTER(scan->step + 1));
}

static bool note_edit(void *context, int64_t step, const IrEdit *edit) {
    Scan *scan = context;
    if (step != scan->step) {
        HistoryStep row;
        scan->step = step;
        scan->counts = history_step(scan->history, step, &row) && row.result == HISTORY_APPLIED &&
                       history_step_kind(row.rule.kind)->is_attempt;
    }
    if (edit->kind == WIRE_EDIT_BLOCK_INSERT)
        scan->new_block = edit->node;
    /* To convert a block's signature, MLIR moves all its ops into a new block. */
    if (!scan->counts || edit->kind == WIRE_EDIT_RENAME ||
        (edit->kind == WIRE_EDIT_OP_MOVE && edit->parent == scan->new_block))
        return true;
    set_author(scan, edit->node);
    if (ir_edit_kind(edit->kind)->has_arguments)
        for (uint32_t i = 0; i < edit->value_count; i++)
            set_author(scan, edit->values[i].node);
    return true;
}

GHashTable *explain_authors(const Scene *scene, const HistoryFrame *frame) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(scene->history);
    Scan scan = {scene->history, g_hash_table_new(NULL, NULL), HISTORY_NONE, false, 0};
    history_scan_edits(cursor, frame->first_step, explain_frame_last(scene->history, frame),
                       note_edit, &scan);
    return scan.authors;
}

int64_t explain_author(GHashTable *authors, uint32_t node) {
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(authors, GUINT_TO_POINTER(node))) - 1;
}

int64_t explain_value_author(GHashTable *authors, const IrValue *value) {
    int64_t author =
        MAX(explain_author(authors, value->node.id), explain_author(authors, value->owner->id));
    if (author != HISTORY_NONE || ir_value_op(value))
        return author;
    return explain_author(authors, ir_value_block(value)->region->op->node.id);
}

/* An op that the verifier rejects at a commit, and the IR from just before the commit. */
typedef struct {
    const Scene *scene;
    GHashTable *authors;
    const IrOp *op;
    const char *message;
    const Ir *before;
    const IrOp *former; /* the op in `before`, or NULL */
} Fault;

static int64_t later(int64_t one, int64_t other) {
    return MAX(one, other);
}

static int64_t nearest_author(const Fault *fault, const IrOp *op) {
    while (op && explain_author(fault->authors, op->node.id) == HISTORY_NONE)
        op = ir_op_parent(op);
    return op ? explain_author(fault->authors, op->node.id) : HISTORY_NONE;
}

/* The pattern that replaced what the operand was before the commit, or that made what it is. */
static int64_t operand_author(const Fault *fault, uint32_t index) {
    const IrOp *former = fault->former;
    const IrValue *old = former && index < former->form->operand_count
                             ? ir_value(fault->before, former->refs[index])
                             : NULL;
    const IrValue *value = ir_value(fault->scene->ir, fault->op->refs[index]);
    int64_t author = HISTORY_NONE;
    if (old && old->node.id != fault->op->refs[index])
        author = explain_value_author(fault->authors, old);
    return author == HISTORY_NONE && value ? explain_value_author(fault->authors, value) : author;
}

/* Of a definition and a use that are out of order, the one that was placed later is to blame. */
static int64_t by_dominance(const Fault *fault) {
    g_autoptr(IrDominance) dominance = ir_dominance_new(fault->scene->ir);
    for (uint32_t i = 0; i < fault->op->form->operand_count; i++) {
        const IrValue *value = ir_value(fault->scene->ir, fault->op->refs[i]);
        if (!value || !ir_use_is_dominated(dominance, value, fault->op))
            return later(operand_author(fault, i),
                         explain_author(fault->authors, fault->op->node.id));
    }
    return HISTORY_NONE;
}

static int64_t by_lost_symbol(const Fault *fault) {
    const IrForm *form = fault->op->form;
    for (uint32_t i = 0; i < form->reference_count; i++) {
        int64_t loss = explain_symbol_loss(fault->scene, fault->op, form->references[i]);
        const Ir *before = explain_peek(fault->scene, fault->scene->step - 1);
        const IrOp *former = before ? ir_op(before, fault->op->node.id) : NULL;
        if (loss == fault->scene->step && former)
            return nearest_author(fault, ir_symbol_resolve(before, former, form->references[i]));
        if (loss != HISTORY_NONE)
            return loss;
    }
    return HISTORY_NONE;
}

/* The driver builds a materialization at the commit, in place of a cast that a pattern asked for
 * or of a value that one replaced. Its user tells which. */
static int64_t by_materialization(const Fault *fault) {
    Fault user = *fault;
    for (int left = MAX_MATERIALIZED_OPS; left > 0 && !user.former && user.op->form->result_count;
         left--) {
        g_autoptr(GArray) uses = ir_find_uses_of(fault->scene->ir, user.op->results[0].node.id);
        if (uses->len == 0)
            break;
        IrUse use = g_array_index(uses, IrUse, 0);
        user.op = use.user;
        user.former = ir_op(fault->before, use.user->node.id);
        if (user.former)
            return operand_author(&user, use.index);
    }
    return HISTORY_NONE;
}

static int64_t by_op(const Fault *fault) {
    return explain_author(fault->authors, fault->op->node.id);
}

static int64_t by_operand_type(const Fault *fault) {
    const IrForm *now = fault->op->form;
    const IrForm *old = fault->former ? fault->former->form : now;
    for (uint32_t i = 0; i < MIN(old->operand_count, now->operand_count); i++)
        if (old->operand_types[i] != now->operand_types[i])
            return operand_author(fault, i);
    return HISTORY_NONE;
}

/* Before the commit, the body still holds the ops that patterns erased. */
static int64_t by_body(const Fault *fault) {
    const IrOp *op = fault->former ? fault->former : fault->op;
    int64_t author = HISTORY_NONE;
    for (uint32_t i = 0; i < op->form->region_count; i++) {
        for (const IrBlock *block = op->regions[i].first; block; block = block->next) {
            author = later(author, explain_author(fault->authors, block->node.id));
            for (const IrOp *inner = block->first; inner; inner = inner->next)
                author = later(author, explain_author(fault->authors, inner->node.id));
        }
    }
    return author;
}

static int64_t by_body_unless_operand(const Fault *fault) {
    return strstr(fault->message, "op operand") ? HISTORY_NONE : by_body(fault);
}

static int64_t by_symbol(const Fault *fault) {
    int64_t author = HISTORY_NONE;
    for (uint32_t i = 0; i < fault->op->form->reference_count; i++) {
        const IrOp *symbol =
            ir_symbol_resolve(fault->scene->ir, fault->op, fault->op->form->references[i]);
        author =
            later(author, symbol ? explain_author(fault->authors, symbol->node.id) : HISTORY_NONE);
    }
    return author;
}

static int64_t by_operands(const Fault *fault) {
    int64_t author = HISTORY_NONE;
    for (uint32_t i = 0; i < fault->op->form->operand_count; i++)
        author = later(author, operand_author(fault, i));
    return author;
}

static int64_t by_terminated_op(const Fault *fault) {
    return ir_op_has(fault->op, WIRE_TRAIT_TERMINATOR) && fault->op->block
               ? explain_author(fault->authors, ir_op_parent(fault->op)->node.id)
               : HISTORY_NONE;
}

static int64_t by_ancestors(const Fault *fault) {
    return nearest_author(fault, fault->op);
}

int64_t explain_conversion_culprit(const Scene *scene, const HistoryFrame *frame, const IrOp *op,
                                   const char **deed) {
    /* What an op's verifier looks at, from the surest sign to the least. */
    static const struct {
        int64_t (*find)(const Fault *fault);
        const char *deed;
    } SUSPICIONS[] = {
        {by_materialization, "asked for this materialization, which the type converter then built"},
        {by_lost_symbol, "removed the symbol that the op names"},
        {by_dominance, "placed the definition or the use"},
        {by_op, "made or last changed the op"},
        {by_operand_type, "changed the type of an operand"},
        {by_symbol, "changed the symbol that the op names"},
        {by_terminated_op, "changed the op that this one terminates"},
        {by_body_unless_operand, "last changed the op's body"},
        {by_operands, "last replaced one of the op's operands"},
        {by_ancestors, "changed an op around it"},
    };
    g_autoptr(GHashTable) authors = explain_authors(scene, frame);
    for (size_t i = 0; i < G_N_ELEMENTS(SUSPICIONS); i++) {
        const Ir *before = explain_peek(scene, scene->step - 1);
        if (!before)
            break;
        int64_t author = SUSPICIONS[i].find(&(Fault){scene, authors, op, scene->finding->message,
                                                     before, ir_op(before, op->node.id)});
        *deed = SUSPICIONS[i].deed;
        if (author >= frame->first_step)
            return author;
    }
    return HISTORY_NONE;
}
