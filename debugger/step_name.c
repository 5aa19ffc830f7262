#include "debugger/step_name.h"

#include "history/ask/canon.h"
#include "history/ask/words.h"

bool stage_around(History *history, uint32_t frame, HistoryFrame *stage) {
    if (!history_frame(history, frame, stage))
        return false;
    for (HistoryFrame outer; history_frame(history, stage->parent, &outer) && outer.parent;)
        *stage = outer;
    return true;
}

/* A run is called after its input. */
char *stage_title(const HistoryFrame *stage) {
    const char *name = *stage->name ? stage->name : history_frame_word(stage->kind);
    return g_strdup_printf("%s on %s%s%s", stage->parent ? name : "a run", stage->op_name,
                           *stage->symbol ? " @" : "", stage->symbol);
}

/* A run's first step loads its IR. */
static const IrOp *op_at_start(HistoryCursor *cursor, const HistoryFrame *stage) {
    const Ir *ir = history_seek(cursor, stage->first_step - (stage->parent != 0));
    return ir ? ir_op(ir, stage->op ? stage->op : stage->root) : NULL;
}

static const char *first_file(History *history, const IrOp *top) {
    const char *file = "";
    for (const IrOp *op = top; op && !*file; op = ir_op_walk(top, op))
        file = history_op_location(history_terms(history), op->location).file;
    return file;
}

char *stage_name(History *history, HistoryCursor *cursor, const HistoryFrame *stage,
                 unsigned details) {
    const IrOp *top = op_at_start(cursor, stage);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    HistoryCanon *canon = history_canon_new(history_terms(history), false);
    for (const IrOp *op = top; op; op = ir_op_walk(top, op)) {
        IrSlice text = details & STAGE_BY_ATTRIBUTES ? ir_string_slice(history_canon_op(canon, op))
                                                     : ir_slice(op->form->name);
        g_checksum_update(sum, (const guchar *)text.data, (gssize)text.size);
    }
    history_canon_free(canon);
    if (details & STAGE_BY_FILE)
        g_checksum_update(sum, (const guchar *)first_file(history, top), -1);
    g_autofree char *title = stage_title(stage);
    return g_strjoin(" ", title, g_checksum_get_string(sum), NULL);
}

/* How many stages before frame `end` have this name. `model` is one that has it. */
static int64_t count_copies(History *history, HistoryCursor *cursor, const HistoryFrame *model,
                            const char *name, unsigned details, uint32_t end) {
    int64_t count = 0;
    HistoryFrame frame;
    HistoryFrame stage;
    for (uint32_t id = 1; id < end && history_frame(history, id, &frame); id++) {
        if (frame.kind != model->kind || !g_str_equal(frame.symbol, model->symbol) ||
            (frame.parent && !g_str_equal(frame.name, model->name)) ||
            !stage_around(history, id, &stage) || stage.id != id)
            continue;
        g_autofree char *other = stage_name(history, cursor, &frame, details);
        count += g_str_equal(other, name);
    }
    return count;
}

static bool is_unique(History *history, HistoryCursor *cursor, const HistoryFrame *stage,
                      unsigned details) {
    g_autofree char *name = stage_name(history, cursor, stage, details);
    return count_copies(history, cursor, stage, name, details, G_MAXUINT32) == 1;
}

/* The recording may lack compiles that are yet to come, so a file counts if it is likely to last.
 */
static unsigned choose_details(History *history, HistoryCursor *cursor, const HistoryFrame *stage) {
    const char *file = first_file(history, op_at_start(cursor, stage));
    g_autofree char *base = g_path_get_basename(file);
    g_autofree char *command = history_meta(history, "command");
    bool lasts = !g_str_has_prefix(file, g_get_tmp_dir()) || (command && strstr(command, base));
    unsigned details = lasts ? STAGE_BY_FILE : 0;
    if (is_unique(history, cursor, stage, details))
        return details;
    details |= STAGE_BY_ATTRIBUTES;
    return lasts || is_unique(history, cursor, stage, details) ||
                   !is_unique(history, cursor, stage, details | STAGE_BY_FILE)
               ? details
               : details | STAGE_BY_FILE;
}

/* A pattern that calls a driver has made other steps before its own. */
static int64_t first_step_of_attempt(History *history, const HistoryStep *step) {
    int64_t first = step->number;
    for (HistoryStep earlier; history_step(history, first - 1, &earlier); first--)
        if (earlier.attempt != step->attempt &&
            (earlier.frame.id == step->frame.id ||
             !history_frame_holds(history, step->frame.id, earlier.frame.id)))
            break;
    return first;
}

static const IrOp *root_before(HistoryCursor *cursor, int64_t step, uint32_t root) {
    const Ir *ir = history_seek(cursor, step - 1);
    return ir ? ir_op(ir, root) : NULL;
}

static char *rule_name(const HistoryRule *rule) {
    g_autofree char *label = history_rule_label(rule);
    return g_strjoin(" ", history_kind_word(rule->kind), label, NULL);
}

StepName step_name_of_stage(History *history, HistoryCursor *cursor, const HistoryFrame *stage) {
    StepName name = {.details = choose_details(history, cursor, stage)};
    name.stage = stage_name(history, cursor, stage, name.details);
    name.copy = count_copies(history, cursor, stage, name.stage, name.details, stage->id);
    return name;
}

StepName step_name_of(History *history, const HistoryStep *step) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    HistoryFrame stage = step->frame;
    stage_around(history, step->frame.id, &stage);
    int64_t first = first_step_of_attempt(history, step);
    StepName name = step_name_of_stage(history, cursor, &stage);
    name.offset = first - stage.first_step;
    name.rule = rule_name(&step->rule);
    const IrOp *root = root_before(cursor, first, step->frame.root);
    const IrOp *op = root;
    for (; op && op->node.id != step->op; op = ir_op_walk(root, op))
        name.op++;
    name.op = op ? name.op : HISTORY_NONE;
    return name;
}

StepName step_name_copy(const StepName *name) {
    StepName copy = *name;
    copy.stage = g_strdup(name->stage);
    copy.rule = g_strdup(name->rule);
    return copy;
}

void step_name_clear(StepName *name) {
    g_clear_pointer(&name->stage, g_free);
    g_clear_pointer(&name->rule, g_free);
}

bool step_name_is_in(const StepName *name, History *history, HistoryCursor *cursor,
                     const HistoryFrame *stage) {
    g_autofree char *title = stage_title(stage);
    g_autofree char *own = g_str_has_prefix(name->stage, title)
                               ? stage_name(history, cursor, stage, name->details)
                               : NULL;
    return own && g_str_equal(own, name->stage) &&
           count_copies(history, cursor, stage, own, name->details, stage->id) == name->copy;
}

uint32_t step_name_find_op(const StepName *name, HistoryCursor *cursor, const HistoryFrame *stage,
                           uint32_t root) {
    const IrOp *top =
        name->op < 0 ? NULL : root_before(cursor, stage->first_step + name->offset, root);
    const IrOp *op = top;
    for (int64_t i = 0; op && i < name->op; i++)
        op = ir_op_walk(top, op);
    return op ? op->node.id : 0;
}

bool step_name_has_rule(const StepName *name, const HistoryRule *rule) {
    g_autofree char *own = rule_name(rule);
    return g_str_equal(own, name->rule);
}
