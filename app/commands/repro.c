#include "app/commands/repro.h"

#include "app/attach/probes.h"
#include "app/commands/questions.h"
#include "app/lit/write.h"
#include "debugger/execute/bisect.h"
#include "history/ask/words.h"
#include "history/explain/explainer.h"
#include "history/store/evidence.h"
#include "ir/escape.h"

enum { MAX_COMPLAINT_BYTES = 2000, MAX_SECONDS = 1000000 };

char *repro_describe(const Repro *repro) {
    const HistoryFinding *finding = repro->finding;
    HistoryStep step;
    g_autofree char *title =
        history_step(repro->history, finding ? finding->step : repro->step, &step)
            ? history_words_step(&step)
            : NULL;
    if (!finding)
        return g_steal_pointer(&title);
    if (title && step.rule.kind == WIRE_STEP_LOAD)
        return g_strdup_printf("%s in the input", finding->word);
    if (title && step.frame.kind == WIRE_FRAME_TRANSFORM && step.rule.kind == WIRE_STEP_DRIVER)
        return g_strdup_printf("%s by %s", finding->word, step.rule.name);
    if (title)
        return g_strdup_printf("%s by %s", finding->word, title);
    return g_strdup_printf("%s%s%s", finding->word, *finding->op_name ? " on " : "",
                           finding->op_name);
}

static char *describe_size(const HistoryExtract *extract) {
    if (extract->start == HISTORY_FROM_SOURCE)
        return g_strdup("the whole input and the recorded flags");
    return g_strdup_printf("%u of %u symbols%s", extract->kept_symbols, extract->symbols,
                           extract->pipeline ? "" : " and the recorded flags");
}

static char *describe_mismatch(const Repro *repro, const Trial *trial, double seconds) {
    if (trial->error)
        return g_strdup(trial->error->message);
    if (trial->timed_out)
        return g_strdup_printf("the rerun had not ended after %g s; --timeout allows it more",
                               seconds);
    g_autoptr(GPtrArray) findings = explainer_findings(trial->history);
    const HistoryFinding *other = repro_first_finding(findings);
    if (other)
        return g_strdup_printf("the rerun found %s: %s", other->word, other->message);
    if (trial->status == 0 && repro_is_miscompile(repro))
        return g_strdup(
            "running the program does not show it; 'reduce -- TEST {}' takes a test of yours");
    if (trial->status == 0)
        return g_strdup(repro->finding ? "the rerun found nothing wrong"
                                       : "the rerun had no such step");
    g_autoptr(GString) complaint = history_stderr(trial->history, HISTORY_NONE, G_MAXINT64);
    g_string_truncate(complaint, MAX_COMPLAINT_BYTES);
    return g_strdup_printf("the rerun failed\n%s", g_strchomp(complaint->str));
}

static void append_command(GString *text, char *const *command) {
    g_autofree char *quoted = launch_quote(command);
    ir_escape_append(g_string_append(text, "\n  "), ir_slice(quoted));
}

bool repro_may_run(const QuestionCall *call, const char *purpose, char *const *command,
                   const Repro *repro) {
    bool agreed = question_has(call, "yes");
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s %s this command, taken from the recording:", purpose,
                    agreed ? "with" : "needs");
    append_command(text, command);
    g_auto(GStrv) fallback =
        repro && repro->test.extract->pipeline ? tool_recorded_command(repro->tool) : NULL;
    if (fallback)
        append_command(g_string_append(text, "\nand, if that pass alone is not enough:"), fallback);
    if (repro && repro_is_miscompile(repro)) {
        g_autofree char *lowering = bisect_stored_lowering(repro->history);
        g_string_append(text, "\nand then the program itself");
        if (lowering)
            ir_escape_append(g_string_append(text, ", lowered with:\n  "), ir_slice(lowering));
    }
    if (!agreed)
        return call->front.confirm(call->front.context, g_string_append(text, "\nRun it?")->str);
    answer_say(call, "%s", text->str);
    return true;
}

static bool pulse(void *context) {
    const QuestionCall *call = context;
    return call->front.pulse(call->front.context, "running the test");
}

Trial *repro_find_test(QuestionCall *call, Repro *repro, const Judge *judge, double seconds) {
    g_autoptr(Trial) last = NULL;
    if (repro_confirm(repro, judge, (TrialPulse){pulse, call}, &last) == REPRO_CONFIRMED)
        return g_steal_pointer(&last);
    g_autofree char *description = repro_describe(repro);
    g_autofree char *cause =
        last ? describe_mismatch(repro, last, seconds) : g_strdup("interrupted");
    answer_say(call, "could not confirm %s: %s", description, cause);
    if (repro_is_outside_passes(repro) && !repro->tool->has_input)
        answer_say(call, "it failed outside any pass, so no pipeline can repeat that");
    else if (!repro->tool->reads_mlir)
        answer_say(call, "if that compiler reads no MLIR, name its *-opt tool with --tool");
    return NULL;
}

static bool confirm(QuestionCall *call, Repro *repro, double seconds) {
    g_autoptr(Judge) judge =
        judge_new(repro->history, repro->finding, repro->step, repro->tool, seconds);
    g_autoptr(Trial) trial = repro_find_test(call, repro, judge, seconds);
    if (!trial)
        return false;
    g_autofree char *description = repro_describe(repro);
    g_autofree char *size = describe_size(repro->test.extract);
    answer_say(call, "confirmed, with %s: %s", size, description);
    if (trial->timed_out)
        answer_say(call, "the test hangs: it was still there after %g s", seconds);
    return true;
}

bool repro_read_timeout(const QuestionCall *call, double *seconds, GError **error) {
    const char *word = question_value(call, "timeout");
    char *end = NULL;
    *seconds = word ? g_ascii_strtod(word, &end) : trial_default_seconds(call->history);
    return !word || (!*end && *seconds > 0 && *seconds <= MAX_SECONDS) ||
           error_set(error, ERROR_USAGE, "--timeout takes a number of seconds, not '%s'", word);
}

static bool answer(QuestionCall *call, GError **error) {
    const char *step = call->operands[0];
    g_auto(Tool) tool = {0};
    tool_init(&tool, call->history,
              question_value(call, question_has(call, "tool") ? "tool" : "compiler"),
              &probes_for_launch);
    g_auto(Repro) repro = {0};
    double seconds;
    if (!answer_choose_step(call, step, error) ||
        !repro_init(&repro, call->history, &tool, step ? call->step : HISTORY_NONE,
                    question_has(call, "generic"), error) ||
        !repro_read_timeout(call, &seconds, error))
        return false;
    if (question_has(call, "no-run") ||
        !repro_may_run(call, "confirming the test", repro.test.command, &repro)) {
        g_autofree char *size = describe_size(repro.test.extract);
        answer_say(call, "the test keeps %s, and is not confirmed; --yes would rerun it", size);
    } else if (!confirm(call, &repro, seconds)) {
        call->status = REPRO_EXIT_NOT_CONFIRMED;
    }
    g_autofree char *description = repro_describe(&repro);
    const char *comments[] = {description, repro.finding ? repro.finding->message : NULL, NULL};
    g_autoptr(GString) test = lit_write_test(&tool, repro.test.command, false, comments,
                                             ir_string_slice(repro.test.extract->text));
    if (!answer_redirect(call, error))
        return false;
    fwrite(test->str, 1, test->len, call->out);
    return true;
}

const Question question_repro = {
    .name = "repro",
    .operands = "[STEP]",
    .summary = "Write a small lit test for a finding or a step",
    .answer = answer,
    .options = {QUESTION_OUTPUT_OPTION,
                QUESTION_YES_OPTION,
                {"no-run", 0, NULL, "Write the test without confirming it"},
                QUESTION_GENERIC_OPTION,
                REPRO_TOOL_OPTION,
                {"compiler", 0, "TOOL", "The same as --tool"},
                REPRO_TIMEOUT_OPTION},
    .flags = QUESTION_WIDE};
