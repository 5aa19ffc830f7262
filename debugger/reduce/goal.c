#include "debugger/reduce/goal.h"

#include "debugger/bisect/bisect.h"
#include "debugger/bisect/miscompile.h"
#include "history/ask/words.h"
#include "history/explain/explainer.h"

static int rank_finding(const HistoryFinding *finding, int64_t step) {
    if (step == HISTORY_NONE || history_finding_anchor(finding) == step)
        return 3 + finding->is_error;
    return finding->first_step <= step && step <= finding->last_step && finding->step < 0
               ? 1 + finding->is_error
               : 0;
}

static const HistoryFinding *choose_finding(const GPtrArray *findings, int64_t step) {
    const HistoryFinding *best = NULL;
    for (guint i = 0; i < findings->len; i++)
        if (rank_finding(findings->pdata[i], step) > (best ? rank_finding(best, step) : 0))
            best = findings->pdata[i];
    return best;
}

const HistoryFinding *goal_first_finding(const GPtrArray *findings) {
    return choose_finding(findings, HISTORY_NONE);
}

char *goal_describe_finding(History *history, const HistoryFinding *finding) {
    HistoryStep step;
    if (!history_step(history, finding->step, &step))
        return g_strdup_printf("%s%s%s", finding->word, *finding->op_name ? " on " : "",
                               finding->op_name);
    if (step.rule.kind == WIRE_STEP_LOAD)
        return g_strdup_printf("%s in the input", finding->word);
    if (step.frame.kind == WIRE_FRAME_RUN && step.rule.kind == WIRE_STEP_PASS)
        return g_strdup_printf("%s %s", finding->word, step.rule.name);
    if (step.frame.kind == WIRE_FRAME_TRANSFORM && step.rule.kind == WIRE_STEP_DRIVER)
        return g_strdup_printf("%s by %s", finding->word, step.rule.name);
    if (step.frame.kind == WIRE_FRAME_TRANSLATION)
        return g_strdup_printf("%s in the %s%s%s", finding->word, step.frame.name,
                               *finding->op_name ? " of " : "", finding->op_name);
    g_autofree char *title = history_words_step(&step);
    return g_strdup_printf("%s by %s", finding->word, title);
}

static void begin(Goal *goal, History *history, const ReproOptions *options) {
    *goal =
        (Goal){.history = history,
               .options = options,
               .step = options->step,
               .seconds = options->seconds > 0 ? options->seconds : trial_default_seconds(history)};
    tool_init(&goal->tool, history, options->tool, options->probes);
}

/* lit runs a test in another folder. `file` takes the place of the IR. */
static GStrv spell_for_lit(char *const *test, const char *file) {
    GStrv words = tool_anchor_command(test);
    for (char **word = words; *word; word++) {
        GString *text = g_string_new(*word);
        g_string_replace(text, BISECT_IR, file, 0);
        g_free(*word);
        *word = g_string_free(text, FALSE);
    }
    return words;
}

bool goal_init(Goal *goal, History *history, const ReproOptions *options, GError **error) {
    begin(goal, history, options);
    g_autoptr(GPtrArray) findings = explainer_findings(history);
    explainer_recover_facts(history, findings);
    guint index;
    for (guint i = findings->len; options->finding && i-- > 0;)
        if (((const HistoryFinding *)findings->pdata[i])->id != options->finding)
            g_ptr_array_remove_index(findings, i);
    if (g_ptr_array_find(findings, choose_finding(findings, goal->step), &index))
        goal->finding = g_ptr_array_steal_index(findings, index);
    if (goal->finding && goal->step == HISTORY_NONE)
        goal->step = history_finding_anchor(goal->finding);
    g_auto(GStrv) test = goal_is_miscompile(goal) ? miscompile_test(goal->finding) : NULL;
    goal->output_test = test ? spell_for_lit(test, TOOL_OUTPUT) : NULL;
    HistoryStep step;
    if (goal->finding)
        goal->subject = goal_describe_finding(history, goal->finding);
    else if (history_step(history, goal->step, &step))
        goal->subject = history_words_step(&step);
    return history_check(history, error) &&
           (goal->subject ||
            error_set(error, ERROR_USAGE, "%s has no finding at a step, so name the STEP to repeat",
                      history_path(history)));
}

bool goal_init_for_test(Goal *goal, History *history, const ReproOptions *options,
                        char *const *test, GError **error) {
    begin(goal, history, options);
    g_autofree char *line = launch_quote(test);
    if (!strstr(line, "{}"))
        return error_set(error, ERROR_USAGE, "the test needs {}, which stands for a file of IR");
    goal->test = spell_for_lit(test, TOOL_INPUT);
    goal->subject = g_strdup("the failure of your test");
    return true;
}

void goal_clear(Goal *goal) {
    tool_clear(&goal->tool);
    g_clear_pointer(&goal->finding, history_finding_free);
    g_strfreev(goal->test);
    g_strfreev(goal->output_test);
    g_free(goal->subject);
}

void goal_hand_over(Goal *goal, ReproResult *result) {
    result->finding = g_steal_pointer(&goal->finding);
    result->subject = g_steal_pointer(&goal->subject);
    result->step = goal->step;
}

bool goal_needs_whole_compile(const Goal *goal) {
    g_autofree char *executor = bisect_stored_executor(goal->history);
    return goal_is_miscompile(goal) && !goal->output_test &&
           bisect_runs_compiler(&goal->tool, executor);
}

bool goal_may_run(const Goal *goal, char *const *command, char *const *fallback) {
    const ReproOptions *options = goal->options;
    bool runs_program = goal_is_miscompile(goal) && !goal->output_test;
    g_autofree char *lowering = runs_program ? bisect_stored_lowering(goal->history) : NULL;
    g_autofree char *executor = runs_program ? bisect_stored_executor(goal->history) : NULL;
    return options->may_run &&
           options->may_run(options->context,
                            &(ReproCommands){command, fallback, runs_program, lowering, executor,
                                             goal->output_test});
}

static bool show_running(void *context, G_GNUC_UNUSED const char *text) {
    const ReproOptions *options = context;
    return progress_report(options->progress, "running the test");
}

Progress goal_progress(const Goal *goal) {
    return (Progress){show_running, (void *)goal->options};
}
