#include "app/shell/asking.h"
#include "app/shell/command.h"
#include "history/ask/words.h"
#include "history/store/findings.h"
#include "ir/escape.h"

#include <stdio.h>

static void print_json(History *history, const HistoryStep *step) {
    json_t *row = json_object();
    json_object_set_new(row, "step", json_integer(step->number));
    json_object_set_new(row, "kind", json_string(history_kind_word(step->rule.kind)));
    json_object_set_new(row, "name", asking_json_name(&step->rule));
    json_object_set_new(row, "op", reading_json_text(step->rule.op_name));
    json_object_set_new(row, "passes", reading_json_passes(history, step->frame.id));
    json_object_set_new(row, "result", json_string(history_result_word(step->result)));
    json_object_set_new(row, "verdict", json_string(history_verdict_word(step->verdict)));
    json_object_set_new(row, "run", json_integer(step->frame.run));
    json_object_set_new(row, "root", json_integer(step->frame.root));
    json_object_set_new(row, "parent", reading_json_step(step->parent));
    json_object_set_new(row, "undone_by", reading_json_step(step->undone_by));
    json_object_set_new(row, "auxiliary", json_boolean(step->frame.auxiliary));
    json_object_set_new(row, "op_id", json_integer(step->op));
    json_object_set_new(row, "symbol", reading_json_text(step->symbol));
    json_object_set_new(row, "location", reading_json_location(step->location));
    reading_print_json(row);
}

/* A line for the passes that the steps below it ran in. */
static void print_heading(History *history, const HistoryStep *step, char **last) {
    g_autofree char *passes = history_words_passes(history, step->frame.id);
    if (*passes && g_strcmp0(passes, *last) != 0) {
        g_autofree char *safe = ir_escape(passes);
        puts(safe);
    }
    g_free(*last);
    *last = g_steal_pointer(&passes);
}

static void print_finding(const HistoryFinding *finding) {
    g_autofree char *line =
        g_strdup_printf("%16s^ %s: %s: %.*s", "", finding->is_error ? "error" : "warning",
                        finding->word, (int)strcspn(finding->message, "\n"), finding->message);
    g_autofree char *safe = ir_escape(line);
    puts(safe);
}

static void print_text(History *history, const HistoryStep *step) {
    int depth = 0;
    for (HistoryStep outer = *step; history_step(history, outer.parent, &outer);)
        depth++;
    g_autofree char *title = history_step_title(step);
    g_autoptr(GString) line = g_string_new("");
    g_string_printf(line, "%6" G_GINT64_FORMAT "  %-8s%*s%s", step->number,
                    history_kind_word(step->rule.kind), 2 * depth, "", title);
    if (*step->symbol)
        g_string_append_printf(line, "  in @%s", step->symbol);
    if (step->location.line && history_step_kind(step->rule.kind)->has_root)
        g_string_append_printf(line, "  line %u", step->location.line);
    if (step->result != HISTORY_APPLIED)
        g_string_append_printf(line, "  [%s", history_result_word(step->result));
    if (step->undone_by != HISTORY_NONE)
        g_string_append_printf(line, " at %" G_GINT64_FORMAT, step->undone_by);
    g_string_append(line, step->result != HISTORY_APPLIED ? "]" : "");
    if (step->verdict != WIRE_VALID && step->verdict != WIRE_PENDING)
        g_string_append_printf(line, "  [%s]", history_verdict_word(step->verdict));
    g_autofree char *safe = ir_escape(line->str);
    puts(safe);
}

static int run(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    gboolean all = FALSE;
    const GOptionEntry entries[] = {
        ASKING_JSON_OPTION(&json),
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Include the steps on auxiliary IR", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 1, 1, error);
    g_autoptr(History) history = operands ? reading_open(operands[0], error) : NULL;
    if (!history)
        return 0;
    g_autofree char *heading = NULL;
    g_autoptr(GPtrArray) findings = history_findings(history);
    guint next = 0;
    HistoryStep step;
    for (int64_t number = 0; history_step(history, number, &step); number++) {
        if (step.frame.auxiliary && !all)
            continue;
        if (json) {
            print_json(history, &step);
            continue;
        }
        print_heading(history, &step, &heading);
        print_text(history, &step);
        for (; next < findings->len && history_finding_anchor(findings->pdata[next]) <= number;
             next++)
            print_finding(findings->pdata[next]);
    }
    history_check(history, error);
    return 0;
}

const Command command_log = {"log", "[--json] [--all] REC", "List the steps.", run,
                             APP_EXIT_TROUBLE};
