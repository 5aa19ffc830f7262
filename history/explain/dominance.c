/* Why a definition does not dominate a use. */
#include "history/explain/explain.h"

enum { PATH_END_BLOCKS = 8 };

/* The words of MLIR's own note, which people know and search for. */
static const char *mlir_note(const Scene *scene, IrDominance *dominance, const IrValue *value,
                             const IrOp *user) {
    const IrBlock *home = ir_value_block(value);
    const char *relation = NULL;
    if (home == user->block)
        relation = "in the same block";
    else if (home && home->region == user->block->region)
        relation = "in the same region";
    else if (home && ir_op_in_region(home->region, user))
        relation = "in a parent region";
    else if (home && ir_op_in_region(user->block->region, home->region->op))
        relation = "in a child region";
    const char *unrelated = "neither in a parent nor in a child region";
    if (ir_value_op(value))
        return explain_text(scene, "operand defined here (op %s%s)", relation ? "" : "is ",
                            relation ? relation : unrelated);
    return explain_text(scene, "operand defined as a block argument (block #%u %s)",
                        ir_flow_node(dominance, home)->index, relation ? relation : unrelated);
}

static const char *block_name(const Scene *scene, const IrBlock *block) {
    return block->previous ? explain_name(scene, block->node.id) : "the entry block";
}

static const char *in_one_block(const Scene *scene, IrDominance *dominance, const IrOp *definition,
                                const IrOp *holder, const IrOp *user) {
    if (definition == holder)
        return holder == user ? "is a result of the very op that uses it"
                              : explain_text(scene, "is a result of the %s that holds the use",
                                             holder->form->name);
    uint32_t distance = ir_op_position(dominance, definition) - ir_op_position(dominance, holder);
    return explain_text(scene, "is defined %s after %s", explain_count(scene, distance, "op"),
                        holder == user
                            ? "its use"
                            : explain_text(scene, "the %s that holds its use", holder->form->name));
}

static const char *across_blocks(const Scene *scene, IrDominance *dominance, const IrBlock *home,
                                 const IrBlock *used_in) {
    const IrBlock *common = ir_common_dominator(dominance, home, used_in);
    if (!common)
        return explain_text(scene, "is defined in %s, which no path from the entry block reaches",
                            block_name(scene, home));
    g_autoptr(GPtrArray) blocks = ir_path_avoiding(dominance, used_in, home);
    g_autoptr(GString) path = g_string_new("entry");
    for (guint i = 1; i < blocks->len; i++) {
        if (i < PATH_END_BLOCKS || i + PATH_END_BLOCKS >= blocks->len)
            g_string_append_printf(path, " -> %s", block_name(scene, blocks->pdata[i]));
        else if (i == PATH_END_BLOCKS)
            g_string_append(path, " -> ...");
    }
    return explain_text(scene,
                        "is defined in %s, and used in %s\n"
                        "this path reaches the use without passing the definition: %s\n"
                        "the nearest block that dominates both is %s",
                        block_name(scene, home), block_name(scene, used_in), path->str,
                        block_name(scene, common));
}

static const char *reason(const Scene *scene, IrDominance *dominance, const IrValue *value,
                          const IrOp *user) {
    const IrBlock *home = ir_value_block(value);
    if (!home)
        return "is a result of a top-level op";
    const IrOp *holder = ir_op_in_region(home->region, user);
    if (!holder) {
        const IrOp *owner = home->region->op;
        return explain_text(scene, "is defined in region #%td of %s, and cannot be seen outside it",
                            home->region - owner->regions,
                            explain_op(scene, owner->form->name, owner->form->symbol));
    }
    return holder->block == home ? in_one_block(scene, dominance, ir_value_op(value), holder, user)
                                 : across_blocks(scene, dominance, home, holder->block);
}

typedef struct {
    uint32_t block;
    int64_t step;
} BlockSearch;

static bool find_block_edit(void *context, int64_t step, const IrEdit *edit) {
    BlockSearch *search = context;
    if (edit->node == search->block && edit->kind != WIRE_EDIT_RENAME)
        search->step = step;
    return true;
}

/* A block carries no stamp, so this reads the edits of the run. */
static const char *block_origin(const Scene *scene, const IrBlock *block) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(scene->history);
    BlockSearch search = {block->node.id, HISTORY_NONE};
    HistoryStep step;
    HistoryFrame run;
    if (history_step(scene->history, scene->step, &step) &&
        history_enclosing(scene->history, step.frame.id, WIRE_FRAME_RUN, &run))
        history_scan_edits(cursor, run.first_step + 1, scene->step, find_block_edit, &search);
    return search.step == HISTORY_NONE
               ? "comes from the input"
               : explain_text(scene, "was put there by %s", explain_step(scene, search.step));
}

void explain_undominated(const Scene *scene, IrDominance *dominance, const IrViolation *violation,
                         bool in_full) {
    const IrOp *user = violation->op;
    const IrValue *value = ir_value(scene->ir, user->refs[violation->index]);
    const IrOp *definition = ir_value_op(value);
    const char *name = explain_name(scene, value->node.id);
    const char *note = mlir_note(scene, dominance, value, user);
    if (!in_full) {
        explain_note(scene, user, "operand #%u does not dominate this use\n%s: %s",
                     violation->index, name, note);
        return;
    }
    explain_note(scene, user, "operand #%u does not dominate this use\n%s %s%s", violation->index,
                 name, reason(scene, dominance, value, user),
                 explain_origin(scene, "the user", user));
    if (definition)
        explain_note(scene, definition, "%s%s", note,
                     explain_origin(scene, "the definition", definition));
    else
        explain_note(scene, ir_value_block(value)->region->op, "%s\nthe block %s", note,
                     block_origin(scene, ir_value_block(value)));
}
