/* `repro` and `reduce`, which each write a lit test. */
#include "debugger/questions/answer.h"
#include "debugger/reduce/reduce.h"
#include "ir/escape.h"

enum { EXIT_NOT_CONFIRMED = 1 };

typedef struct {
    const char *name;
    const QuestionScope *scope;
    const json_t *arguments;
    Answer *answer;
} Request;

static void append_command(GString *text, char *const *command) {
    g_autofree char *quoted = launch_quote(command);
    ir_escape_append(g_string_append(text, "\n  "), ir_slice(quoted));
}

static bool may_run(void *context, const ReproCommands *commands) {
    const Request *request = context;
    bool agreed = data_flag(request->arguments, "yes");
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s %s this command, taken from the recording:", request->name,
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
    if (commands->executor)
        ir_escape_append(g_string_append(text, ", with:\n  "), ir_slice(commands->executor));
    if (commands->test)
        append_command(g_string_append(text, "\nand then the test that found the miscompile:"),
                       commands->test);
    if (!agreed)
        return request->scope->confirm(request->scope->context,
                                       g_string_append(text, "\nRun it?")->str);
    answer_say(request->answer, "%s", text->str);
    return true;
}

static ReproOptions read_options(Request *request) {
    const json_t *arguments = request->arguments;
    return (ReproOptions){.step = data_number(arguments, "step"),
                          .tool = data_given(arguments, "tool"),
                          .seconds = json_real_value(data_get(arguments, "timeout")),
                          .probes = request->scope->probes,
                          .may_run = data_flag(arguments, "no-run") ? NULL : may_run,
                          .context = request,
                          .progress = request->scope->progress};
}

/* The row holds the test whether or not it could be written to `path`, so that it is never lost. */
static json_t *save_test(const Request *request, const ReproResult *result, const char *path) {
    g_autoptr(GError) refusal = NULL;
    bool is_saved = path && answer_write(path, result->text->str, result->text->len, &refusal);
    bool is_confirmed = result->status == REPRO_CONFIRMED;
    if (refusal || result->reason)
        request->answer->status = EXIT_NOT_CONFIRMED;
    json_t *finding =
        result->finding ? data_of_finding(request->scope->history, NULL, result->finding) : NULL;
    return DATA(
        FIELD("confirmed", is_confirmed), FIELD("status", repro_status_word(result->status)),
        FIELD("symptom", is_confirmed ? repro_symptom_word(result->symptom) : NULL),
        FIELD("reason", result->reason), FIELD("subject", result->subject),
        FIELD("other_finding", result->other_finding), FIELD("run", result->run),
        FIELD("text", result->text->str), FIELD("file", is_saved ? path : NULL),
        FIELD("write_error", refusal ? refusal->message : NULL), FIELD("step", result->step),
        FIELD("finding", finding), FIELD("trials", result->trials));
}

static bool answer_repro(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                         GError **error) {
    Request request = {question_repro.name, scope, arguments, answer};
    ReproOptions options = read_options(&request);
    const char *path;
    g_auto(ReproResult) result = {0};
    if (!answer_output(scope, arguments, &path, error) ||
        !repro_run(scope->history, &options, data_flag(arguments, "generic"), &result, error))
        return false;
    answer_row(answer,
               DATA_ADD(save_test(&request, &result, path), FIELD("symbols", result.symbols),
                        FIELD("kept_symbols", result.kept_symbols),
                        FIELD("keeps_source", result.keeps_source),
                        FIELD("keeps_flags", result.keeps_flags)));
    return true;
}

static bool answer_reduce(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    Request request = {question_reduce.name, scope, arguments, answer};
    g_auto(GStrv) test = data_words(data_get(arguments, "test"));
    ReduceOptions options = {
        .repro = read_options(&request), .jobs = data_id(arguments, "jobs"), .test = test};
    if (data_get(arguments, "jobs") && (options.jobs < 1 || options.jobs > REDUCE_MAX_JOBS))
        return error_set(error, ERROR_USAGE, "--jobs takes 1 to %d, not %u", REDUCE_MAX_JOBS,
                         options.jobs);
    const char *path;
    g_auto(ReduceResult) result = {0};
    if (!answer_output(scope, arguments, &path, error) ||
        !reduce_run(scope->history, &options, &result, error))
        return false;
    if (result.failure)
        answer->status = EXIT_NOT_CONFIRMED;
    answer_row(answer,
               DATA_ADD(save_test(&request, &result.repro, path),
                        FIELD("searched", result.has_searched),
                        FIELD("ops_before", result.first_ops), FIELD("ops_after", result.ops),
                        FIELD("interrupted", result.is_interrupted),
                        FIELD("failure", result.failure ? result.failure->message : NULL),
                        FIELD("rule_needless", result.is_rule_needless)));
    return true;
}

// clang-format off
#define TEST_PARAMETERS \
    {"step", QUESTION_STEP, "STEP", "The step to test; by default, the first finding", .use = QUESTION_OPERAND}, \
    QUESTION_OUTPUT_OPTION, QUESTION_YES_OPTION, \
    {"tool", QUESTION_FILE, "TOOL", "Use this *-opt tool, not the recorded compiler", .use = QUESTION_OPTION}, \
    {"timeout", QUESTION_SECONDS, "SECONDS", "Give up a run after this long", .use = QUESTION_OPTION}
// clang-format on

const Question question_repro = {
    "repro", "Write a small lit test for a finding or a step", answer_repro,
    .parameters = {TEST_PARAMETERS,
                   QUESTION_SWITCH_OPTION("no-run", "Write the test without confirming it"),
                   QUESTION_GENERIC_OPTION},
    .runs_programs = true};

const Question question_reduce = {
    "reduce", "Write the smallest lit test for a finding or a step", answer_reduce,
    .parameters = {TEST_PARAMETERS,
                   {"jobs", QUESTION_NUMBER, "N",
                    "Try N candidates at once; the default is one for each core", .letter = 'j'},
                   QUESTION_TEST_OPERAND},
    .runs_programs = true};
