/* The commands that start the compiler again: with what-if choices, or on a RUN line. */
#include "views/commands/rerun.h"

#include "history/ask/words.h"
#include "views/commands/complete.h"
#include "views/commands/edit.h"
#include "views/commands/outcome.h"
#include "views/commands/table.h"
#include "views/commands/wording.h"

#include <inttypes.h>

bool view_confirm_rerun(ViewContext *context, GError **error) {
    if (debugger_live(context->debugger))
        return true;
    g_autofree char *command = history_meta(debugger_history(context->debugger), "command");
    g_autofree char *directory = history_meta(debugger_history(context->debugger), "directory");
    if (!command)
        return error_fail(error, "this recording holds no command to run");
    /* A new line in the stored text must not pass for a line of the question. */
    g_autofree char *escaped_command = g_strescape(command, "\"\\");
    g_autofree char *escaped_directory = g_strescape(directory ? directory : ".", "\"\\");
    g_autofree char *question =
        g_strdup_printf("The recording holds this command:\n  %s\nRun it in %s?", escaped_command,
                        escaped_directory);
    return view_confirm(context->console, question, error);
}

bool view_find_rewrite(ViewContext *context, const char *word, HistoryStep *step, GError **error) {
    int64_t number;
    if (*word)
        return history_parse_step(debugger_history(context->debugger), word, &number, error) &&
               history_step(debugger_history(context->debugger), number, step) &&
               (step->attempt != HISTORY_NONE ||
                error_fail(error, "step %" PRId64 " is no pattern and no fold", number));
    return debugger_coming_rewrite(context->debugger, step) ||
           error_fail(error, "no pattern or fold comes after this step; name one by its step");
}

static bool do_skip(ViewContext *context, const ViewCall *call, GError **error) {
    Choices *choices = debugger_choices(context->debugger);
    if (g_str_equal(call->rest, "none")) {
        choices_skip_none(choices);
        view_say(context->console, "nothing is skipped; %s",
                 view_when_choices_apply(context->debugger));
        return true;
    }
    if (!debugger_apply_choices(context->debugger, error))
        return false;
    if (choices->pending)
        return error_fail(error, "'rerun' with the choices so far before you skip more");
    HistoryStep step;
    if (!view_find_rewrite(context, call->rest, &step, error))
        return false;
    choices_skip(choices,
                 (Skip){step.attempt, step_name_of(debugger_history(context->debugger), &step)});
    g_autofree char *title = history_step_title(&step);
    view_say(context->console, "will skip step %" PRId64 ", %s; %s", step.number, title,
             view_when_choices_apply(context->debugger));
    return step.number > debugger_step(context->debugger)->number ||
           debugger_seek(context->debugger, step.number - 1, HISTORY_NONE);
}

static char *describe_side(const HistorySide *side) {
    HistoryStep step;
    if (!history_step(side->history, side->step, &step))
        return g_strdup("no more steps");
    g_autofree char *title = history_words_step(&step);
    return g_strconcat(title, step.result == HISTORY_CRASHED ? ", which crashed" : "", NULL);
}

static void say_parting(ViewContext *context, const HistoryComparison *comparison) {
    const HistorySide *old = &comparison->sides[0];
    const HistorySide *new = &comparison->sides[1];
    const HistorySide *shorter = old->step == HISTORY_NONE ? old : new;
    g_autofree char *was = describe_side(old);
    g_autofree char *is = describe_side(new);
    int64_t step = new->step == HISTORY_NONE ? history_step_count(new->history) : new->step;
    if (comparison->parting == HISTORY_PART_NEVER ||
        (shorter->step == HISTORY_NONE && history_state(shorter->history) != HISTORY_FINISHED))
        view_say(context->console,
                 "the two runs are alike for the %" PRId64 " step%s that both have",
                 comparison->common_steps, history_plural(comparison->common_steps));
    else if (comparison->parting == HISTORY_PART_INPUT)
        view_say(context->console, "the runs part at step %" PRId64 ": they load different IR",
                 step);
    else if (comparison->parting == HISTORY_PART_EFFECT)
        view_say(context->console, "the runs part at step %" PRId64 ": %s leaves different IR",
                 step, is);
    else
        view_say(context->console, "the runs part at step %" PRId64 ": before, %s; now, %s", step,
                 was, is);
}

static bool compare_with(ViewContext *context, const char *path, int64_t step, bool confirmed,
                         GError **error) {
    g_autoptr(Changes) changes =
        view_find_changes(context, (ChangesPlan){.before = path, .keeps_pace = true}, confirmed);
    if (!changes)
        return true;
    view_say_missed_skips(context->console, context->debugger);
    if (changes->is_compared)
        say_parting(context, &changes->comparison);
    bool carried = changes_carry_notes(changes, context->debugger, error);
    int64_t last = history_step_count(debugger_history(context->debugger)) - 1;
    return debugger_seek(context->debugger, MIN(step, last), HISTORY_NONE) && carried;
}

static bool do_rerun(ViewContext *context, const ViewCall *call, GError **error) {
    gboolean confirmed = FALSE;
    g_autofree char *check = NULL;
    const GOptionEntry entries[] = {
        VIEW_FLAG("yes", &confirmed),
        {"check", 0, 0, G_OPTION_ARG_STRING, (void *)&check, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    g_autofree char *rest = view_parse_options(call, entries, error);
    if (!rest || *rest || (check && !g_str_equal(check, launch_check_word(WIRE_CHECK_FULL))))
        return view_fail_usage(call, error);
    if (!confirmed && !view_confirm_rerun(context, error))
        return false;
    debugger_choices(context->debugger)->check_full |= check != NULL;
    g_autofree char *before = g_strdup(history_path(debugger_history(context->debugger)));
    int64_t step = debugger_step(context->debugger)->number;
    return debugger_rerun(context->debugger, step, error) &&
           compare_with(context, before, step, confirmed, error);
}

static bool do_run(ViewContext *context, const ViewCall *call, GError **error) {
    Launch *launch = &debugger_compiler(context->debugger)->launch;
    g_autofree char *offers = context->run_lines->describe(launch);
    if (!offers)
        return error_fail(error, "'run' needs an input with RUN lines, opened with no pass");
    const char *rest = call->rest;
    g_autofree char *label = view_take_word(&rest);
    gint64 part = 0;
    if (*rest && !g_ascii_string_to_signed(rest, 10, 1, G_MAXINT, &part, NULL))
        return view_fail_usage(call, error);
    if (!*label) {
        HistoryReport *report = history_report_new();
        history_report_add_lines(report, HISTORY_NONE, 0, "", offers);
        view_show_report(context, "RUN lines: ':run LINE [PART]' debugs one", report,
                         VIEW_REPORT_ASIDE);
        return true;
    }
    if (!context->run_lines->pick(launch, label, (int)part, error))
        return false;
    choices_skip_none(debugger_choices(context->debugger));
    debugger_choices(context->debugger)->is_edited = false;
    return debugger_rerun(context->debugger, 0, error);
}

// clang-format off
const ViewCommand view_rerun_commands[] = {
    {"skip", "[STEP|none]", "Do without the coming pattern, or that of STEP", do_skip, .flags = VIEW_NEEDS_PROBE | VIEW_TRAVELS, .complete = view_complete_usage, .group = "Run again"},
    {"rerun", "[--yes] [--check=full]", "Run the compiler anew, and say what changed", do_rerun, .flags = VIEW_NEEDS_PROBE | VIEW_TRAVELS, .complete = view_complete_usage},
    {"edit", "[--yes] [--discard] [TOOL]", "Edit the IR before this pass, and run the rest", view_do_edit, .flags = VIEW_NEEDS_PROBE | VIEW_TRAVELS, .complete = view_complete_usage},
    {"run", "[LINE [PART]]", "Debug one of the input's RUN lines, or list them", do_run, .flags = VIEW_NEEDS_PROBE | VIEW_TRAVELS},
    {0},
};
// clang-format on
