#include "app/commands/repro.h"

#include "app/attach/probes.h"
#include "app/commands/questions.h"
#include "ir/escape.h"

enum { MAX_SECONDS = 1000000 };

static void append_command(GString *text, char *const *command) {
    g_autofree char *quoted = launch_quote(command);
    ir_escape_append(g_string_append(text, "\n  "), ir_slice(quoted));
}

static bool may_run(void *context, const ReproCommands *commands) {
    const QuestionCall *call = context;
    bool agreed = question_has(call, "yes");
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s %s this command, taken from the recording:", call->question->name,
                    agreed ? "runs" : "needs");
    append_command(text, commands->command);
    if (commands->fallback)
        append_command(g_string_append(text, "\nand, if that pass alone is not enough:"),
                       commands->fallback);
    if (commands->runs_program)
        g_string_append(text, "\nand then the program itself");
    if (commands->lowering)
        ir_escape_append(g_string_append(text, ", lowered with:\n  "),
                         ir_slice(commands->lowering));
    if (!agreed)
        return call->front.confirm(call->front.context, g_string_append(text, "\nRun it?")->str);
    answer_say(call, "%s", text->str);
    return true;
}

bool repro_read_options(QuestionCall *call, ReproOptions *options, GError **error) {
    if (!answer_check_output(call, error) || !answer_choose_step(call, call->operands[0], error))
        return false;
    const char *word = question_value(call, "timeout");
    char *end = NULL;
    *options = (ReproOptions){.step = call->operands[0] ? call->step : HISTORY_NONE,
                              .tool = question_value(call, "tool"),
                              .seconds = word ? g_ascii_strtod(word, &end) : 0,
                              .probes = &probes_for_launch,
                              .may_run = may_run,
                              .context = call,
                              .progress = {call->front.pulse, call->front.context}};
    return !word || (!*end && options->seconds > 0 && options->seconds <= MAX_SECONDS) ||
           error_set(error, ERROR_USAGE, "--timeout takes a number of seconds, not '%s'", word);
}

void repro_show(QuestionCall *call, const ReproResult *result, const char *size) {
    static const char *const symptoms[] = {
        [REPRO_COMPILER_FAILS] = "the plain compiler fails on it",
        [REPRO_COMPILER_CRASHES] = "the plain compiler crashes on it",
        [REPRO_COMPILER_HANGS] = "the plain compiler hangs on it",
        [REPRO_CHECK_FAILS] = "the plain compiler does not notice, so the test runs 'irstep check'",
        [REPRO_EXECUTION_FAILS] = "'irstep check --execute' fails on it",
        [REPRO_USER_TEST_FAILS] = "it is the RUN line",
        [REPRO_COMPILER_SUCCEEDS] = "the plain compiler passes it",
        [REPRO_OUTPUT_MATCHES] = "FileCheck passes"};
    if (result->status == REPRO_CONFIRMED)
        answer_say(call, "confirmed%s%s%s %s: %s", size ? ", with " : "", size ? size : "",
                   size ? ":" : "", result->subject, symptoms[result->symptom]);
    else if (result->status == REPRO_NOT_RUN)
        answer_say(call, "the test keeps %s, and is not confirmed; --yes would rerun it", size);
    else
        answer_say(call, "could not confirm %s%s: %s", result->subject,
                   result->status == REPRO_RUN_DIFFERS ? " by its RUN line" : "", result->reason);
    if (result->other_finding)
        answer_say(call, "the test also shows %s, and fails until both are fixed",
                   result->other_finding);
    g_autoptr(GError) refusal = NULL;
    if (!answer_save(call, result->text, &refusal))
        answer_say(call, "%s; the test is printed instead", refusal->message);
    if (refusal || result->reason)
        call->status = REPRO_EXIT_NOT_CONFIRMED;
}

static bool answer(QuestionCall *call, GError **error) {
    ReproOptions options;
    if (!repro_read_options(call, &options, error))
        return false;
    if (question_has(call, "no-run"))
        options.may_run = NULL;
    g_auto(ReproResult) result = {0};
    if (!repro_run(call->history, &options, question_has(call, "generic"), &result, error))
        return false;
    g_autofree char *size =
        result.keeps_source
            ? g_strdup("the whole input and the recorded flags")
            : g_strdup_printf("%u of %u symbols%s", result.kept_symbols, result.symbols,
                              result.keeps_flags ? " and the recorded flags" : "");
    repro_show(call, &result, size);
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
                REPRO_TIMEOUT_OPTION},
    .flags = QUESTION_WIDE};
