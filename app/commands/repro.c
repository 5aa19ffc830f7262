#include "debugger/trials/repro.h"
#include "app/attach/probes.h"
#include "app/commands/questions.h"
#include "app/lit/write.h"
#include "history/ask/words.h"
#include "history/explain/explainer.h"
#include "history/store/evidence.h"
#include "ir/escape.h"

enum { EXIT_NOT_CONFIRMED = 1, MAX_COMPLAINT_BYTES = 2000, MAX_SECONDS = 1000000 };

/* What the test is to show, in a phrase. */
static char *describe(const Repro *repro) {
    const HistoryFinding *finding = repro->finding;
    HistoryStep step;
    g_autofree char *title =
        history_step(repro->history, finding ? finding->step : repro->step, &step)
            ? history_words_step(&step)
            : NULL;
    if (!finding)
        return g_steal_pointer(&title);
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

/* The commands come from the recording, which may come from anyone. */
static bool may_run(const QuestionCall *call, const Repro *repro) {
    bool agreed = question_has(call, "yes");
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "confirming the test %s this command, taken from the recording:",
                    agreed ? "with" : "needs");
    append_command(text, repro->test.command);
    g_auto(GStrv) recorded = tool_recorded_command(repro->tool);
    if (recorded && repro->test.extract->pipeline)
        append_command(g_string_append(text, "\nand, if that pass alone is not enough:"), recorded);
    if (!agreed)
        return call->front.confirm(call->front.context, g_string_append(text, "\nRun it?")->str);
    answer_say(call, "%s", text->str);
    return true;
}

static bool pulse(void *context) {
    const QuestionCall *call = context;
    return call->front.pulse(call->front.context, "running the test");
}

static bool confirm(QuestionCall *call, Repro *repro, double seconds) {
    g_autoptr(Trial) last = NULL;
    ReproOutcome outcome = repro_confirm(repro, seconds, (TrialPulse){pulse, call}, &last);
    g_autofree char *description = describe(repro);
    if (outcome != REPRO_CONFIRMED) {
        g_autofree char *cause =
            last ? describe_mismatch(repro, last, seconds) : g_strdup("interrupted");
        answer_say(call, "could not confirm %s: %s", description, cause);
        if (repro_is_outside_passes(repro) && !repro->tool->has_input)
            answer_say(call, "it failed outside any pass, so no pipeline can repeat that");
        else if (!repro->tool->reads_mlir)
            answer_say(call, "if that compiler reads no MLIR, name its *-opt tool with --compiler");
        return false;
    }
    g_autofree char *size = describe_size(repro->test.extract);
    answer_say(call, "confirmed, with %s: %s", size, description);
    if (last->timed_out)
        answer_say(call, "the test hangs: it was still there after %g s", seconds);
    return true;
}

static bool read_timeout(const char *word, double *seconds, GError **error) {
    char *end = NULL;
    if (!word)
        return true;
    *seconds = g_ascii_strtod(word, &end);
    return (!*end && *seconds > 0 && *seconds <= MAX_SECONDS) ||
           error_set(error, ERROR_USAGE, "--timeout takes a number of seconds, not '%s'", word);
}

static bool answer(QuestionCall *call, GError **error) {
    const char *step = call->operands[0];
    g_auto(Tool) tool = {0};
    tool_init(&tool, call->history, question_value(call, "compiler"), &probes_for_launch);
    g_auto(Repro) repro = {0};
    if (!answer_choose_step(call, step, error) ||
        !repro_init(&repro, call->history, &tool, step ? call->step : HISTORY_NONE,
                    question_has(call, "generic"), error))
        return false;
    double seconds = repro_default_seconds(&repro);
    if (!read_timeout(question_value(call, "timeout"), &seconds, error))
        return false;
    if (question_has(call, "no-run") || !may_run(call, &repro)) {
        g_autofree char *size = describe_size(repro.test.extract);
        answer_say(call, "the test keeps %s, and is not confirmed; --yes would rerun it", size);
    } else if (!confirm(call, &repro, seconds)) {
        call->status = EXIT_NOT_CONFIRMED;
    }
    g_autofree char *description = describe(&repro);
    const char *comments[] = {description, repro.finding ? repro.finding->message : NULL, NULL};
    g_autoptr(GString) test = lit_write_test(&tool, repro.test.command, comments,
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
                {"compiler", 0, "TOOL", "Use this *-opt tool, not the recorded one"},
                {"timeout", 0, "SECONDS", "Give up a rerun after this long"}},
    .flags = QUESTION_WIDE};
