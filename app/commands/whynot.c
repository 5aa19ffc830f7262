#include "history/ask/whynot.h"
#include "app/shell/asking.h"
#include "app/shell/command.h"

static void print_try(History *history, const IrOp *op, const HistoryTry *try) {
    HistoryRule rule;
    HistoryStep step;
    bool has_rule = try->rule && history_rule(history, try->rule, &rule);
    bool applied = history_step(history, try->step, &step);
    const char *failure = has_rule ? "declined" : "no-pattern";
    json_t *row = json_object();
    json_object_set_new(row, "result",
                        json_string(applied ? history_result_word(step.result) : failure));
    json_object_set_new(row, "kind",
                        has_rule ? json_string(history_kind_word(rule.kind)) : json_null());
    json_object_set_new(row, "name", has_rule ? asking_json_name(&rule) : json_null());
    json_object_set_new(row, "reason", *try->reason ? reading_json_text(try->reason) : json_null());
    json_object_set_new(row, "count", json_integer(try->count));
    json_object_set_new(row, "after_step", reading_json_step(try->after_step));
    json_object_set_new(row, "step", reading_json_step(try->step));
    json_object_set_new(row, "passes", reading_json_passes(history, try->frame));
    json_object_set_new(row, "op", reading_json_text(op->form->name));
    json_object_set_new(row, "op_id", json_integer(op->node.id));
    reading_print_json(row);
}

static int run(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    g_autofree char *step = NULL;
    const GOptionEntry entries[] = {ASKING_JSON_OPTION(&json), ASKING_STEP_OPTION(&step),
                                    G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 2, 2, error);
    g_auto(Asking) asking = {0};
    if (!operands || !asking_open(&asking, operands[0], step, operands[1], error))
        return 0;
    History *history = asking.history;
    if (!json) {
        asking_print(history,
                     history_whynot_report(history, asking.ir, asking.target.step, asking.op),
                     error);
        return 0;
    }
    g_autoptr(GArray) tries = history_tries(history, asking.target.op);
    for (guint i = 0; i < tries->len; i++)
        print_try(history, asking.op, &g_array_index(tries, HistoryTry, i));
    history_check(history, error);
    return 0;
}

const Command command_whynot = {"whynot", "[--json] [--step STEP] REC OP",
                                "List each pattern that was tried on an op, and why it declined.",
                                run, APP_EXIT_TROUBLE};
