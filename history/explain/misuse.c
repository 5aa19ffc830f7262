/* api-misuse: one finding for each pattern and each rule of the rewriter's contract it breaks. */
#include "history/explain/explain.h"

enum { MAX_OPS = 5 };

typedef struct {
    const char *word;     /* its fact */
    const char *deed;     /* after the pattern's name */
    const char *fate;     /* of the op that was observed, or NULL if that is just the root */
    const char *contract; /* why it matters, and what to do */
} Misuse;

static const Misuse MISUSES[] = {
    [WIRE_SAW_SUCCESS_UNCHANGED] =
        {"success-without-change", "returned success, but did not change the IR", NULL,
         "a rewrite that changes nothing must return failure, or a greedy driver cannot converge"},
    [WIRE_SAW_FAILURE_CHANGED] = {"failure-after-change", "returned failure, but changed the IR",
                                  NULL,
                                  "a pattern must finish matching before it creates or changes "
                                  "anything, or else return success"},
    [WIRE_SAW_SILENT_CHANGE] = {"silent-change", "changed an op behind the rewriter's back",
                                "changed",
                                "the driver does not revisit or roll back what it is not told of: "
                                "use the rewriter's modifyOpInPlace, replaceAllUsesWith or "
                                "moveOpBefore"},
    [WIRE_SAW_SILENT_INSERT] = {"silent-insert", "created an op behind the rewriter's back",
                                "created",
                                "the driver does not visit an op that it is not told of: create it "
                                "with the rewriter, not with another builder"},
    [WIRE_SAW_SILENT_ERASE] = {"silent-erase", "erased an op behind the rewriter's back", "erased",
                               "the driver may still hold a pointer to it: use the rewriter's "
                               "eraseOp"},
    [WIRE_SAW_SCOPE_ERASED] = {"scope-erased", "erased the region that the driver was working on",
                               "erased",
                               "the driver goes on to use that region: run the driver on an op "
                               "further out"},
};

static const char FOLDER_CONTRACT[] =
    "a folder returns existing values or attributes, or changes its own op in place and returns "
    "success, or changes nothing and returns failure; anything more needs a pattern";

static void note_ops(Scene *scene, const HistoryStep *step, WireObservation kind) {
    bool is_gone = kind == WIRE_SAW_SILENT_ERASE || kind == WIRE_SAW_SCOPE_ERASED;
    if (!explain_seek(scene, step->number - is_gone))
        return;
    g_autoptr(GArray) seen = history_observations(scene->history, step->number, step->number);
    size_t count = 0;
    for (guint i = 0; i < seen->len; i++) {
        const HistoryObservation *each = &g_array_index(seen, HistoryObservation, i);
        const IrOp *op = each->kind == kind ? ir_op(scene->ir, each->op) : NULL;
        if (!op || ++count > MAX_OPS)
            continue;
        if (count == 1)
            explain_concern(scene, each->op, op->form->name);
        explain_note(scene, op, "%s was %s%s", op->form->name, MISUSES[kind].fate,
                     kind == WIRE_SAW_SCOPE_ERASED ? "" : " with no notification");
    }
    if (count > MAX_OPS)
        explain_note(scene, NULL, "so were %zu more ops", count - MAX_OPS);
}

static HistoryFinding *report(Explainer *explainer, const HistoryStep *step, WireObservation kind) {
    const Misuse *misuse = &MISUSES[kind];
    bool is_pinned = step->rule.kind != WIRE_STEP_DRIVER;
    int64_t first = is_pinned || step->suspect_from < 0 ? step->number : step->suspect_from;
    Scene scene = explain_begin(explainer, HISTORY_FINDING_API_MISUSE, false, step->frame.id, first,
                                step->number);
    g_autofree char *title = history_rule_label(&step->rule);
    const char *culprit = title;
    if (step->rule.kind == WIRE_STEP_FOLD)
        culprit = explain_text(&scene, "the folder of %s", step->rule.op_name);
    explain_message(&scene, "%s %s", is_pinned ? culprit : "a pattern or a folder", misuse->deed);
    explain_concern(&scene, step->op, step->rule.op_name);
    history_finding_set_text(scene.finding, "misuse", misuse->word);
    scene.finding->step = is_pinned ? step->number : HISTORY_NONE;
    if (misuse->fate)
        note_ops(&scene, step, kind);
    if (kind != WIRE_SAW_SUCCESS_UNCHANGED)
        explain_note_step(&scene, step->number, "%s:%s",
                          is_pinned ? "what it changed" : "what nobody announced",
                          explain_changes(&scene, step->number));
    if (is_pinned)
        explain_cxx_lines(&scene, step->number);
    else
        explain_note_step(&scene, first,
                          "only a comparison of the whole IR saw this, so the cause is an attempt "
                          "between steps " EXPLAIN_STEP " and " EXPLAIN_STEP "%s%s\n"
                          "to find it, run again with --check=full",
                          first - 1, step->number,
                          first < step->number ? "\nwhat applied there: " : "",
                          explain_rules(&scene, first, step->number - 1));
    explain_note(&scene, NULL, "%s",
                 step->rule.kind == WIRE_STEP_FOLD ? FOLDER_CONTRACT : misuse->contract);
    return scene.finding;
}

/* The driver has no use for news from outside its scope. And to erase an op in use nulls its
 * users' operands, which invalid-ir explains. */
static bool is_excused(Explainer *explainer, const HistoryStep *step, WireObservation kind,
                       uint32_t id) {
    Scene scene = {.explainer = explainer, .history = explainer->history};
    if ((kind != WIRE_SAW_SILENT_CHANGE && kind != WIRE_SAW_SILENT_INSERT) ||
        !explain_seek(&scene, step->number))
        return false;
    const IrOp *op = ir_op(scene.ir, id);
    const IrOp *scope = ir_op(scene.ir, step->frame.op);
    for (uint32_t i = 0; op && i < op->form->operand_count; i++)
        if (!op->refs[i])
            return true;
    return op && scope && !ir_op_contains(scope, op);
}

static void observe(Explainer *explainer, const HistoryStep *step, WireObservation kind,
                    uint32_t op) {
    /* A pattern for any op has a rule for each kind of op. A backstop has one for all passes. */
    HistoryFrame pass = {.name = ""};
    if (step->rule.kind == WIRE_STEP_DRIVER)
        history_enclosing(explainer->history, step->frame.id, WIRE_FRAME_PASS, &pass);
    g_autofree char *key = g_strdup_printf(
        "%u %u %s %s", kind, *step->rule.name ? 0 : step->rule.id, step->rule.name, pass.name);
    if (!explain_repeats(explainer, key, step->number) && !is_excused(explainer, step, kind, op))
        explain_first(explainer, key, report(explainer, step, kind));
}

void explain_misuse(Explainer *explainer) {
    History *history = explainer->history;
    g_autoptr(GArray) seen = history_new_observations(history, &explainer->last_observation);
    for (guint i = 0; i < seen->len; i++) {
        const HistoryObservation *each = &g_array_index(seen, HistoryObservation, i);
        HistoryStep step;
        if (each->kind < G_N_ELEMENTS(MISUSES) && MISUSES[each->kind].deed &&
            history_step(history, each->step, &step))
            observe(explainer, &step, each->kind, each->op);
    }
}
