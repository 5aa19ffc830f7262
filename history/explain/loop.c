/* loop: one cycle of a rewrite that never ends, or where a limit stopped the run. */
#include "history/explain/explain.h"
#include "history/store/search.h"

enum { MAX_CYCLE_STEPS = 16, MAX_RULES = 6, LIMIT_TAIL_STEPS = 4 };

const char *explain_rules(const Scene *scene, int64_t first, int64_t last) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) list = g_string_new("");
    HistoryStep step;
    for (int64_t at = first; at <= last && history_step(scene->history, at, &step); at++) {
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(step.rule.id)) ||
            g_hash_table_size(seen) > MAX_RULES)
            continue;
        g_autofree char *title = history_step_title(&step);
        g_string_append(list, list->len ? ", " : "");
        if (step.rule.kind == WIRE_STEP_FOLD || step.rule.kind == WIRE_STEP_DCE)
            g_string_append_printf(list, "%s of ", history_kind_word(step.rule.kind));
        g_string_append(list, title);
    }
    if (g_hash_table_size(seen) > MAX_RULES)
        g_string_append_printf(list, " and %u more", g_hash_table_size(seen) - MAX_RULES);
    return explain_text(scene, "%s", list->str);
}

static json_t *rule_facts(WireStepKind kind, const char *name, const char *op_name) {
    return json_pack("{s:s, s:o, s:o}", "kind", history_kind_word(kind), "name",
                     history_json_text(name), "op", history_json_text(op_name));
}

/* Sorted, since a cycle is the same wherever it is entered. */
void explain_cycle_facts(const Scene *scene, int64_t first, int64_t last) {
    g_autoptr(GTree) rules = g_tree_new((GCompareFunc)strcmp);
    HistoryStep step;
    for (int64_t at = first; at <= last && history_step(scene->history, at, &step); at++) {
        g_autofree char *name = step.rule.kind == WIRE_STEP_PATTERN ? history_rule_title(&step.rule)
                                                                    : g_strdup(step.rule.name);
        const char *kind = history_kind_word(step.rule.kind);
        const char *key = explain_text(scene, "%s %s %s", kind, name, step.rule.op_name);
        if (!g_tree_lookup(rules, key))
            g_tree_insert(rules, (char *)key, rule_facts(step.rule.kind, name, step.rule.op_name));
    }
    json_t *list = json_array();
    for (GTreeNode *node = g_tree_node_first(rules); node; node = g_tree_node_next(node))
        json_array_append_new(list, g_tree_node_value(node));
    history_finding_set(scene->finding, "rules", list);
    history_finding_set(scene->finding, "period", json_integer(last - first + 1));
}

void explain_cycle(Scene *scene, int64_t first, int64_t period) {
    for (int64_t at = first; at < first + MIN(period, MAX_CYCLE_STEPS); at++) {
        HistoryStep step;
        if (!history_step(scene->history, at, &step))
            return;
        g_auto(HistoryCxxLine) line = {0};
        g_autofree char *place =
            history_line_behind(scene->history, at, 0, &line) ? history_cxx_line_text(&line) : NULL;
        char *message =
            g_strdup_printf("%s:%s%s%s", explain_step(scene, at), explain_changes(scene, at),
                            place ? "\nat " : "", place ? place : "");
        history_finding_add_note(
            scene->finding,
            (HistoryNote){.message = message, .step = at, .location = step.location});
    }
    if (period > MAX_CYCLE_STEPS)
        explain_note_step(scene, first + MAX_CYCLE_STEPS, "and %s: %s",
                          explain_count(scene, period - MAX_CYCLE_STEPS, "more step"),
                          explain_rules(scene, first + MAX_CYCLE_STEPS, first + period - 1));
}

/* The first step from which the same rules, at the same source lines, repeat up to the loop's last.
 */
static int64_t find_start(History *history, const ExplainerLoop *loop, const HistoryFrame *frame) {
    int64_t start = loop->last_step - loop->period + 1;
    HistoryStep early;
    HistoryStep late;
    while (start > frame->first_step && history_step(history, start - 1, &early) &&
           history_step(history, start - 1 + loop->period, &late) &&
           early.rule.id == late.rule.id && early.location.line == late.location.line)
        start--;
    return start;
}

static HistoryFinding *report(Explainer *explainer, const HistoryStep *last,
                              const HistoryFrame *frame) {
    const ExplainerLoop *loop = &explainer->loop;
    int64_t start = find_start(explainer->history, loop, frame);
    int64_t cycles = (last->number - start + 1) / loop->period;
    /* The first cycle may still differ from the others. */
    int64_t cycle = start + (cycles > 1 ? loop->period : 0);
    Scene scene =
        explain_begin(explainer, HISTORY_FINDING_LOOP, true, frame->id, start, last->number);
    const char *rules = explain_rules(&scene, cycle, cycle + loop->period - 1);
    explain_concern(&scene, last->op, last->rule.op_name);
    if (loop->period == 1)
        scene.finding->step = last->number;
    explain_message(&scene, "the rewrite never ends: it repeats %s", rules);
    history_finding_set_text(scene.finding, "stopped_by", "cycle");
    explain_cycle_facts(&scene, cycle, cycle + loop->period - 1);
    history_finding_set(scene.finding, "growth", json_integer(loop->growth));
    const char *effect = loop->is_drifting ? "each cycle changes only types or attributes"
                                           : "each cycle leaves the IR as it found it";
    if (loop->growth)
        effect =
            explain_text(&scene, "each cycle adds %s, and uses up nothing that was there before",
                         explain_count(&scene, loop->growth, "op"));
    explain_note_step(&scene, start, "a cycle of %s has run %s since step " EXPLAIN_STEP "\n%s",
                      explain_count(&scene, loop->period, "step"),
                      explain_count(&scene, cycles, "time"), start, effect);
    explain_cycle(&scene, cycle, loop->period);
    if (!history_frame_kind(frame->kind)->is_driver)
        explain_note(&scene, NULL, "each call of the driver ends, but its caller keeps calling it");
    if (frame->kind == WIRE_FRAME_CONVERSION && last->parent != HISTORY_NONE)
        explain_note(&scene, NULL,
                     "each result is illegal in turn, so the conversion recurses until its stack "
                     "overflows");
    if (loop->growth || loop->is_drifting)
        explain_note(&scene, NULL, "%sif it does end, run it with --keep-loops",
                     loop->is_drifting ? "types or attributes differ from cycle to cycle, but no "
                                         "number in them nears zero or a bound\n"
                                       : "");
    return scene.finding;
}

void explain_loop(Explainer *explainer) {
    HistoryStep last;
    HistoryFrame frame;
    if (!explainer->loop.period ||
        !history_frame(explainer->history, explainer->loop.frame, &frame) ||
        !history_step(explainer->history, explainer->loop.last_step, &last))
        return;
    HistoryFinding *former = explainer->loop_finding;
    bool has_ended = frame.end_step != HISTORY_NONE;
    if (former && (has_ended || former->last_step != last.number))
        explain_withdraw(explainer, g_steal_pointer(&explainer->loop_finding));
    if (!has_ended && !explainer->loop_finding)
        explainer->loop_finding = report(explainer, &last, &frame);
}

/* `stored` is the op's number, a space and its name. */
static void explain_endless_fold(Explainer *explainer, const char *stored) {
    History *history = explainer->history;
    char *op_name;
    uint32_t id = (uint32_t)g_ascii_strtoull(stored, &op_name, 10);
    op_name += *op_name == ' ';
    int64_t last = history_step_count(history) - 1;
    Scene scene = explain_begin(explainer, HISTORY_FINDING_LOOP, true, history_open_frame(history),
                                last, last);
    const IrOp *op =
        last != HISTORY_NONE && explain_seek(&scene, last) ? ir_op(scene.ir, id) : NULL;
    explain_concern(&scene, id, op_name);
    explain_message(
        &scene, "the fold of %s never ends: its folder keeps reporting a change in place", op_name);
    history_finding_set_text(scene.finding, "stopped_by", "cycle");
    history_finding_set(scene.finding, "rules",
                        json_pack("[o]", rule_facts(WIRE_STEP_FOLD, "", op_name)));
    if (op)
        explain_note(&scene, op, "MLIR folds this op again after each such report");
    g_autoptr(Backtrace) backtrace = history_backtrace(history, last + 1);
    HistoryRule rule;
    if (backtrace && history_rule(history, backtrace->rule, &rule) &&
        rule.kind == WIRE_STEP_PATTERN) {
        g_autofree char *label = history_rule_label(&rule);
        explain_note(&scene, NULL, "%s on %s asked for the fold", label, rule.op_name);
    }
    explain_note(&scene, NULL,
                 "a folder that changes nothing must return failure\n"
                 "if this one does end, run it with --keep-loops");
    if (backtrace)
        explain_frames(&scene, backtrace);
}

void explain_stop(Explainer *explainer) {
    g_autofree char *fold = history_meta(explainer->history, "endless_fold");
    if (fold) {
        explain_endless_fold(explainer, fold);
        return;
    }
    g_autofree char *timeout = history_meta(explainer->history, "timed_out_after");
    if (timeout) {
        g_autoptr(Backtrace) backtrace =
            history_backtrace(explainer->history, history_step_count(explainer->history));
        if (!backtrace)
            backtrace = backtrace_new();
        g_autofree char *lead =
            g_strdup_printf("the compile had not ended after %s s, and was", timeout);
        history_finding_set_text(explain_hang(explainer, backtrace, lead), "stopped_by", "timeout");
        return;
    }
    HistoryStep last;
    if (!history_step(explainer->history, history_step_count(explainer->history) - 1, &last))
        return;
    int64_t first = last.frame.first_step;
    Scene scene =
        explain_begin(explainer, HISTORY_FINDING_LOOP, true, last.frame.id, first, last.number);
    explain_concern(&scene, last.op, last.rule.op_name);
    history_finding_set_text(scene.finding, "stopped_by", "max-steps");
    explain_message(&scene, "the run was stopped at its limit of %s",
                    explain_count(&scene, last.number, "step"));
    explain_note(&scene, NULL,
                 "no cycle was found by then, so it may just be long: raise --max-steps");
    first = MAX(first, last.number - LIMIT_TAIL_STEPS + 1);
    if (last.rule.kind != WIRE_STEP_LOAD)
        explain_cycle(&scene, first, last.number - first + 1);
}
