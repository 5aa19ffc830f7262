#include "history/explain/unparsable.h"

#include "history/explain/explain.h"

/* The op's name in a printed line, which may lack its dialect. */
static char *name_in_line(const char *line) {
    const char *equals = *line == '%' ? strstr(line, " = ") : NULL;
    const char *name = equals ? equals + strlen(" = ") : line;
    name += *name == '"';
    return g_strndup(name, strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.$"));
}

static bool is_named(const IrOp *op, const char *printed_name, const char *message) {
    const char *name = op->form->name;
    const char *dot = strchr(name, '.');
    const char *quoted = strstr(message, name);
    return g_str_equal(name, printed_name) || (dot && g_str_equal(dot + 1, printed_name)) ||
           (quoted && quoted > message && quoted[-1] == '\'' && quoted[strlen(name)] == '\'');
}

static bool was_touched_since(const IrOp *top, int64_t step) {
    for (const IrOp *op = top; op; op = ir_op_walk(top, op))
        if (ir_op_stamp(op).touched >= step)
            return true;
    return false;
}

/* The parser gives a line of its own text. So of the ops that it names, one is meant that the steps
 * from `first` on have changed, or else the only one. `name` is set if any op has it. */
static const IrOp *find_op(const IrOp *root, const ExplainerUnparsable *found, int64_t first,
                           const char **name) {
    g_autofree char *printed_name = name_in_line(found->line);
    const IrOp *any = NULL;
    const IrOp *changed = NULL;
    guint count = 0;
    guint changed_count = 0;
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        if (!is_named(op, printed_name, found->message))
            continue;
        any = op;
        count++;
        if (changed_count < 2 && was_touched_since(op, first)) {
            changed = op;
            changed_count++;
        }
    }
    *name = any ? (changed ? changed : any)->form->name : "";
    return changed_count == 1 ? changed : (count == 1 ? any : NULL);
}

static void blame(const Scene *scene, const HistoryStep *step, int64_t first, const IrOp *op) {
    HistoryFinding *finding = scene->finding;
    const char *deed = NULL;
    if (first == step->number)
        finding->step = first;
    else if (op && step->frame.kind == WIRE_FRAME_CONVERSION && first >= step->frame.first_step)
        finding->step = explain_conversion_culprit(scene, &step->frame, op, &deed);
    if (step->rule.kind == WIRE_STEP_LOAD) {
        explain_note(scene, NULL, "no pass is at fault: the input does not parse back either");
    } else if (finding->step == HISTORY_NONE) {
        explain_note_step(scene, step->number,
                          "irstep cannot tell which of the steps from " EXPLAIN_STEP
                          " to " EXPLAIN_STEP " made it so",
                          first, step->number);
    } else {
        explain_note_step(scene, finding->step, "%s %s:%s", explain_step(scene, finding->step),
                          deed ? deed : "made it so", explain_changes(scene, finding->step));
        explain_cxx_lines(scene, finding->step);
    }
}

static const char *stage_of(WireRoundTrip outcome) {
    return outcome == WIRE_PRINTER_CRASHES ? "print" : "parse";
}

void explainer_add_unparsable(Explainer *explainer, const ExplainerUnparsable *found) {
    HistoryStep step;
    HistoryFrame run;
    if (!history_step(explainer->history, found->first_bad, &step) ||
        !history_enclosing(explainer->history, step.frame.id, WIRE_FRAME_RUN, &run))
        return;
    int64_t first = MAX(found->last_good + 1, run.first_step);
    if (step.suspect_from != HISTORY_NONE)
        first = MIN(first, step.suspect_from);
    Scene scene = explain_begin(explainer, HISTORY_FINDING_UNPARSABLE, true, step.frame.id, first,
                                step.number);
    const char *name = "";
    const IrOp *op = explain_seek(&scene, step.number)
                         ? find_op(ir_op(scene.ir, run.root), found, first, &name)
                         : NULL;
    explain_concern(&scene, op ? op->node.id : 0, name);
    history_finding_set_text(scene.finding, "stage", stage_of(found->outcome));
    history_finding_set_text(scene.finding, "diagnostic", found->message);
    history_finding_set_text(scene.finding, "printed", found->line);
    if (found->outcome == WIRE_DOES_NOT_PARSE)
        explain_message(&scene, "%s prints as text that does not parse back: %s",
                        *name ? name : "the IR", found->message);
    else
        explain_message(&scene, "the compiler's %s crashes on %s",
                        found->outcome == WIRE_PRINTER_CRASHES ? "printer" : "parser",
                        found->outcome == WIRE_PRINTER_CRASHES ? "this IR"
                                                               : "the text that this IR prints as");
    if (*found->line)
        explain_note(&scene, op, "after step " EXPLAIN_STEP " the compiler prints:\n%s",
                     found->last, found->line);
    blame(&scene, &step, first, op);
}
