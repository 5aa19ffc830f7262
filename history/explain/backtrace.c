/* Where a compiler was when it died or was stopped: the op in hand, and its C++ frames. */
#include "history/explain/explain.h"
#include "history/store/search.h"

enum { MAX_FRAMES = 32, MAX_OPS = 4 };

static const BacktraceOp *op_at(const Backtrace *backtrace, guint index) {
    return &g_array_index(backtrace->ops, BacktraceOp, index);
}

void explain_frames(const Scene *scene, const Backtrace *backtrace) {
    g_autoptr(GString) text = g_string_new("");
    bool was_constant = false;
    guint count = backtrace->frames->len;
    for (guint i = 0; i < MIN(count, MAX_FRAMES); i++) {
        const BacktraceFrame *frame = &g_array_index(backtrace->frames, BacktraceFrame, i);
        g_autofree char *binary = g_path_get_basename(frame->binary);
        g_string_append_printf(text, "\n#%u ", i);
        if (*frame->function)
            g_string_append(text, frame->function);
        else
            g_string_append_printf(text, "%s+%#" G_GINT64_MODIFIER "x", binary, frame->offset);
        if (*frame->file)
            g_string_append_printf(text, " at %s:%u", frame->file, frame->line);
        if (frame->is_constant && !was_constant)
            g_string_append(text, "  <- every sample was inside this call");
        was_constant = frame->is_constant;
    }
    if (count > MAX_FRAMES)
        g_string_append_printf(text, "\nand %u more", count - MAX_FRAMES);
    if (count)
        explain_note(scene, NULL, "its backtrace:%s", text->str);
}

/* Work that goes round several ops is on the op that holds them, short of a whole function. */
static const IrOp *common_op(const Ir *ir, const Backtrace *backtrace) {
    const IrOp *common = NULL;
    for (guint i = 0; ir && i < backtrace->ops->len; i++) {
        const IrOp *op = ir_op(ir, op_at(backtrace, i)->id);
        const IrOp *around = common ? common : op;
        while (op && around && !ir_op_contains(around, op))
            around = ir_op_parent(around);
        if (op && around && (!common || !ir_op_has(around, WIRE_TRAIT_ISOLATED)))
            common = around;
    }
    return common;
}

static void note_op(const Scene *scene, const BacktraceOp *suspect, const char *message) {
    const IrOp *op = scene->ir ? ir_op(scene->ir, suspect->id) : NULL;
    if (op)
        explain_note(scene, op, "%s", message);
    else
        history_finding_add_note(
            scene->finding,
            (HistoryNote){.message = g_strdup(message),
                          .step = HISTORY_NONE,
                          .location = {suspect->file, suspect->line, suspect->column}});
}

const char *explain_suspects(const Scene *scene, const Backtrace *backtrace) {
    if (backtrace->ops->len == 0)
        return NULL;
    const BacktraceOp *first = op_at(backtrace, 0);
    const IrOp *common = common_op(scene->ir, backtrace);
    if (!backtrace->is_certain)
        history_finding_set(scene->finding, "op_is_guessed", json_true());
    if (common && common->node.id != first->id && !backtrace->is_certain) {
        explain_concern(scene, common->node.id, common->form->name);
        explain_note(scene, common, "it was probably working inside this %s", common->form->name);
    } else {
        explain_concern(scene, first->id, first->name);
        if (backtrace->is_certain && !backtrace->is_verifying)
            note_op(scene, first, explain_text(scene, "it was translating this %s", first->name));
        else if (backtrace->is_certain)
            note_op(scene, first,
                    explain_text(scene, "the verifier of this %s does the same when it runs alone",
                                 first->name));
        else
            note_op(scene, first,
                    explain_text(scene, "it was probably working on this %s, whose address it held",
                                 first->name));
    }
    for (guint i = 0; backtrace->ops->len > 1 && i < MIN(backtrace->ops->len, MAX_OPS); i++)
        note_op(scene, op_at(backtrace, i),
                explain_text(scene, "%u of %u samples found it on %s", op_at(backtrace, i)->samples,
                             backtrace->samples, op_at(backtrace, i)->name));
    return scene->finding->op_name;
}

static const char *activity(const Scene *scene, const Backtrace *backtrace,
                            const HistoryFrame *frame) {
    HistoryRule rule;
    HistoryFrame pass;
    if (backtrace->is_verifying)
        return "in the verifier";
    if (backtrace->rule && history_rule(scene->history, backtrace->rule, &rule)) {
        g_autofree char *label = history_rule_label(&rule);
        g_autofree char *title = history_rule_title(&rule);
        if (rule.kind == WIRE_STEP_PATTERN)
            history_finding_set_text(scene->finding, "pattern", title);
        return explain_text(scene, "in %s on %s", label, rule.op_name);
    }
    if (frame->kind == WIRE_FRAME_TRANSFORM)
        return explain_text(scene, "in %s", frame->name);
    if (frame->kind == WIRE_FRAME_TRANSLATION)
        return explain_text(scene, "in the %s", frame->name);
    if (history_enclosing(scene->history, frame->id, WIRE_FRAME_PASS, &pass))
        return explain_text(scene, "in the pass %s", pass.name);
    return "outside any pass";
}

HistoryFinding *explain_hang(Explainer *explainer, const Backtrace *backtrace, const char *lead) {
    int64_t last = history_step_count(explainer->history) - 1;
    HistoryFrame frame = {0};
    history_frame(explainer->history, history_open_frame(explainer->history), &frame);
    Scene scene = explain_begin(explainer, HISTORY_FINDING_LOOP, true, frame.id, last, last);
    if (last != HISTORY_NONE)
        explain_seek(&scene, last);
    explain_message(&scene, "%s %s", lead, activity(&scene, backtrace, &frame));
    history_finding_set(scene.finding, "in_verifier", json_boolean(backtrace->is_verifying));
    explain_suspects(&scene, backtrace);
    if (!backtrace->new_steps && backtrace->ops->len > MAX_OPS)
        explain_note(&scene, NULL,
                     "the samples found it on %u different ops, so it may just be slow",
                     backtrace->ops->len);
    if (backtrace->new_steps)
        explain_note_step(&scene, last,
                          "it was still making steps, so it may just be slow; the last was %s",
                          explain_step(&scene, last));
    explain_frames(&scene, backtrace);
    return scene.finding;
}
