/* legalization: the tree of what a conversion tried on the op that it could not legalize. */
#include "history/explain/explain.h"
#include "history/store/visits.h"
#include "ir/escape.h"

enum { MAX_DEPTH = 16, MAX_LINES = 200, MAX_EARLIER_DECLINES = 12 };

typedef struct {
    const Scene *scene;
    uint32_t frame;
    GString *text;
    size_t lines;
    size_t declined, rolled_back; /* patterns, on the op at the top */
    const char *reason;           /* the last that one of those gave */
    json_t *declines;             /* their facts, or NULL if those are not wanted */
    int64_t last_rolled_back;
    uint32_t dead_end; /* the innermost op that could not be legalized, under last_rolled_back */
    int64_t dead_end_step;
} Tree;

/* The work of a conversion on one op: under which step, and during which steps. */
typedef struct {
    uint32_t op;
    int64_t parent, first, last;
    int depth;
} Legalization;

static void add_line(Tree *tree, int depth, const char *text) {
    if (++tree->lines > MAX_LINES + 1)
        return;
    g_string_append_printf(tree->text, "\n%*s", 2 * depth, "");
    ir_escape_append(tree->text, ir_slice(tree->lines > MAX_LINES ? "..." : text));
}

static const char *op_name_at(const Scene *scene, int64_t step, uint32_t id) {
    const Ir *ir = explain_peek(scene, step);
    const IrOp *op = ir ? ir_op(ir, id) : NULL;
    return op ? op->form->name : "an op";
}

static const char *decline_line(const Scene *scene, const HistoryRule *rule, const char *reason) {
    g_autofree char *title = history_rule_label(rule);
    return explain_text(scene, "%s declined%s%s", title, *reason ? ": " : ", and gave no reason",
                        reason);
}

static json_t *decline_facts(const HistoryRule *rule, const char *reason) {
    g_autofree char *title = history_rule_title(rule);
    return json_pack("{s:o, s:o}", "pattern", history_json_text(title), "reason",
                     history_json_text(*reason ? reason : NULL));
}

/* A pattern may be in the set twice, and a driver may come back to an op. `said` holds the lines
 * that this op has had. */
static size_t add_declined(Tree *tree, const Legalization *work, const HistoryVisit *visit,
                           GHashTable *said) {
    size_t count = 0;
    for (guint i = 0; i < visit->attempts->len; i++) {
        const HistoryAttempt *attempt = &g_array_index(visit->attempts, HistoryAttempt, i);
        HistoryRule rule;
        if (!history_rule(tree->scene->history, attempt->rule, &rule) ||
            rule.kind != WIRE_STEP_PATTERN)
            continue;
        const char *line = decline_line(tree->scene, &rule, attempt->reason);
        if (!g_hash_table_add(said, (char *)line))
            continue;
        add_line(tree, work->depth, line);
        count++;
        if (work->depth == 0) {
            tree->declined++;
            tree->reason = attempt->reason;
            json_array_append_new(tree->declines, decline_facts(&rule, attempt->reason));
        }
    }
    return count;
}

/* The last op under `parent` for which no pattern was left. */
static Legalization failed_legalization(History *history, uint32_t frame, int64_t parent,
                                        int64_t first, int64_t last, int depth) {
    g_autoptr(GArray) visits = history_visits(history, first, last, 0);
    for (guint i = visits->len; i-- > 0;) {
        const HistoryVisit *visit = &g_array_index(visits, HistoryVisit, i);
        if (visit->exhausted && visit->frame == frame && visit->parent == parent)
            return (Legalization){visit->op, parent, first, MIN(visit->after_step, last), depth};
    }
    return (Legalization){0};
}

static void add_legalization(Tree *tree, const Legalization *work);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void add_applied(Tree *tree, const Legalization *work, const HistoryStep *step) {
    const Scene *scene = tree->scene;
    g_autofree char *title = history_rule_label(&step->rule);
    int64_t last =
        step->undone_by != HISTORY_NONE ? MIN(step->undone_by - 1, work->last) : work->last;
    Legalization inner = failed_legalization(scene->history, tree->frame, step->number,
                                             step->number, last, work->depth + 1);
    const char *applied =
        explain_text(scene, "%s applied at step " EXPLAIN_STEP, title, step->number);
    const char *undone =
        step->undone_by != HISTORY_NONE
            ? explain_text(scene, "was rolled back at step " EXPLAIN_STEP, step->undone_by)
            : "was not rolled back";
    if (work->depth == 0) {
        tree->rolled_back++;
        tree->last_rolled_back = step->number;
        tree->dead_end = 0;
    }
    if (!inner.op) {
        add_line(tree, work->depth, explain_text(scene, "%s, and %s", applied, undone));
        return;
    }
    add_line(tree, work->depth,
             explain_text(scene, "%s and %s, as %s%s is illegal:", applied, undone,
                          inner.op == work->op ? "the changed " : "",
                          op_name_at(scene, inner.last, inner.op)));
    tree->dead_end = inner.op;
    tree->dead_end_step = inner.last;
    if (inner.depth < MAX_DEPTH)
        add_legalization(tree, &inner);
    else
        add_line(tree, inner.depth, "...");
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void add_legalization(Tree *tree, const Legalization *work) {
    History *history = tree->scene->history;
    g_autoptr(GArray) visits = history_visits(history, work->first, work->last, work->op);
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    size_t tried = 0;
    bool visited = false;
    guint next = 0;
    for (int64_t number = work->first; number <= work->last && tree->lines <= MAX_LINES; number++) {
        HistoryStep step;
        if (number > work->first && history_step(history, number, &step) && step.op == work->op &&
            step.parent == work->parent && step.rule.kind != WIRE_STEP_DRIVER) {
            add_applied(tree, work, &step);
            tried++;
        }
        for (; next < visits->len; next++) {
            const HistoryVisit *visit = &g_array_index(visits, HistoryVisit, next);
            if (visit->after_step > number)
                break;
            if (visit->frame != tree->frame || visit->parent != work->parent)
                continue;
            visited = true;
            tried += add_declined(tree, work, visit, said);
        }
    }
    if (tried)
        return;
    const char *op_name = op_name_at(tree->scene, work->last, work->op);

    add_line(tree, work->depth,
             explain_text(tree->scene,
                          visited ? "there is no pattern for %s"
                                  : "no pattern was tried on %s: the target takes it for legal",
                          op_name));
}

static const char *grow(Tree *tree, const HistoryFrame *frame, uint32_t op, int64_t last) {
    g_autoptr(GString) text = tree->text = g_string_new("");
    tree->frame = frame->id;
    add_legalization(tree, &(Legalization){op, HISTORY_NONE, frame->first_step - 1, last, 0});
    return explain_text(tree->scene, "%s", text->str);
}

const char *explain_attempts(const Scene *scene, const HistoryFrame *frame, uint32_t op) {
    return grow(&(Tree){.scene = scene}, frame, op, explain_frame_last(scene->history, frame));
}

/* The latest come first. A canonicalization is not what lowers an op, so those are left out. */
void explain_earlier_declines(const Scene *scene, const HistoryFrame *frame, const IrOp *op) {
    History *history = scene->history;
    g_autoptr(GArray) visits =
        history_visits(history, op->stamp.born, frame->first_step - 1, op->node.id);
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) lines = g_string_new("");
    json_auto_t *facts = json_array();
    for (guint i = visits->len; i-- > 0;) {
        const HistoryVisit *visit = &g_array_index(visits, HistoryVisit, i);
        HistoryFrame pass;
        if (visit->frame >= frame->id ||
            !history_enclosing(history, visit->frame, WIRE_FRAME_PASS, &pass) ||
            g_str_equal(pass.name, "canonicalize"))
            continue;
        for (guint j = 0; j < visit->attempts->len; j++) {
            const HistoryAttempt *attempt = &g_array_index(visit->attempts, HistoryAttempt, j);
            HistoryRule rule;
            if (!history_rule(history, attempt->rule, &rule) || rule.kind != WIRE_STEP_PATTERN ||
                !g_hash_table_add(said, GUINT_TO_POINTER(rule.id)) ||
                g_hash_table_size(said) > MAX_EARLIER_DECLINES)
                continue;
            g_string_append_printf(lines, "\nin %s, ", pass.name);
            ir_escape_append(lines, ir_slice(decline_line(scene, &rule, attempt->reason)));
            json_t *decline = decline_facts(&rule, attempt->reason);
            json_object_set_new(decline, "pass", history_json_text(pass.name));
            json_array_append_new(facts, decline);
        }
    }
    if (g_hash_table_size(said) > MAX_EARLIER_DECLINES)
        g_string_append_printf(lines, "\nand %u more, which 'whynot' lists",
                               g_hash_table_size(said) - MAX_EARLIER_DECLINES);
    if (!lines->len)
        return;
    explain_note(scene, NULL, "earlier patterns could have rewritten this %s:%s", op->form->name,
                 lines->str);
    if (!json_object_get(scene->finding->facts, "declined_earlier"))
        history_finding_set(scene->finding, "declined_earlier", json_incref(facts));
}

static void blame(const Scene *scene, const Tree *tree) {
    HistoryFinding *finding = scene->finding;
    history_finding_set(finding, "declined", tree->declines);
    const char *outcome = tree->declined ? "declined" : "no-pattern";
    history_finding_set_text(finding, "outcome", tree->rolled_back ? "rolled-back" : outcome);
    if (tree->rolled_back)
        finding->step = tree->last_rolled_back;
    else if (tree->declined == 1)
        json_object_set(finding->facts, "pattern",
                        json_object_get(json_array_get(tree->declines, 0), "pattern"));
    if (tree->dead_end)
        history_finding_set_text(finding, "illegal_op",
                                 op_name_at(scene, tree->dead_end_step, tree->dead_end));
}

static const char *conclusion(const Scene *scene, const Tree *tree) {
    HistoryStep step;
    if (tree->rolled_back && history_step(scene->history, tree->last_rolled_back, &step)) {
        g_autofree char *title = history_rule_label(&step.rule);
        if (!tree->dead_end)
            return explain_text(scene, "%s applied, but its result was illegal", title);
        return explain_text(scene, "%s applied, but led to %s, which is illegal", title,
                            op_name_at(scene, tree->dead_end_step, tree->dead_end));
    }
    if (tree->declined == 1)
        return explain_text(scene, "its one pattern declined%s%s", *tree->reason ? ": " : "",
                            tree->reason);
    return tree->declined ? explain_text(scene, "all %zu patterns declined", tree->declined)
                          : "there is no pattern for it";
}

/* A compiler that may not roll back aborts instead, with the op at the top still open. */
static Legalization open_legalization(History *history, int64_t last) {
    g_autoptr(GArray) visits = history_visits(history, last - 1, last, 0);
    const HistoryVisit *visit =
        visits->len ? &g_array_index(visits, HistoryVisit, visits->len - 1) : NULL;
    if (!visit || !visit->exhausted)
        return (Legalization){0};
    HistoryStep step = {.parent = visit->parent};
    while (history_step(history, step.parent, &step)) {
    }
    return (Legalization){.op = step.op, .last = visit->after_step};
}

HistoryFinding *explain_legalization(Explainer *explainer, const HistoryFrame *frame,
                                     const HistoryDiagnostic *error) {
    History *history = explainer->history;
    int64_t last = explain_frame_last(history, frame);
    Legalization work =
        frame->end_step == HISTORY_NONE
            ? open_legalization(history, last)
            : failed_legalization(history, frame->id, HISTORY_NONE, frame->first_step - 1, last, 0);
    if (!work.op)
        return NULL;
    Scene scene = explain_begin(explainer, HISTORY_FINDING_LEGALIZATION, true, frame->id,
                                frame->first_step, last);
    Tree tree = {.scene = &scene, .declines = json_array()};
    const char *lines = grow(&tree, frame, work.op, work.last);
    const char *outcome = conclusion(&scene, &tree);
    blame(&scene, &tree);
    if (!explain_seek(&scene, last))
        return scene.finding;
    /* An op that a pattern made is gone after the rollback. */
    if (!ir_op(scene.ir, work.op) && !explain_seek(&scene, work.last))
        return scene.finding;
    const IrOp *op = ir_op(scene.ir, work.op);
    const char *name = op ? op->form->name : "";
    explain_concern(&scene, work.op, name);
    explain_message(&scene, "failed to legalize '%s': %s", name, outcome);
    explain_note(&scene, op, "what was tried on %s:%s", name, lines);
    HistoryStep birth;
    if (op && history_step(history, op->stamp.born, &birth) && birth.rule.kind != WIRE_STEP_LOAD)
        explain_note_step(&scene, birth.number, "the op was created by %s",
                          explain_step(&scene, birth.number));
    if (error && strstr(error->message, "explicitly marked illegal"))
        explain_note(&scene, NULL, "the conversion target marks this op illegal");
    else if (error)
        explain_note(&scene, NULL,
                     "a full conversion leaves only ops that its target marks legal, and this one "
                     "is not");
    if (op && !tree.declined && !tree.rolled_back)
        explain_earlier_declines(&scene, frame, op);
    const IrOp *dead_end = tree.dead_end && explain_seek(&scene, tree.dead_end_step)
                               ? ir_op(scene.ir, tree.dead_end)
                               : NULL;
    if (dead_end && explain_adaptor_slip(&scene, dead_end->stamp.born, tree.dead_end))
        explain_message(&scene, "%s; it has an operand of the old op, not of the adaptor",
                        scene.finding->message);
    else if (tree.dead_end)
        explain_note(&scene, dead_end,
                     "the last pattern led to this op, which could not be legalized");
    explain_cxx_lines(&scene, scene.finding->step);
    return scene.finding;
}
