#include "app/mcp/compile.h"

#include "debugger/live/live.h"
#include "debugger/questions/answer.h"
#include "history/store/file.h"
#include "history/store/kept.h"
#include "ir/temporary.h"

#include <gio/gio.h>
#include <signal.h>
#include <sys/stat.h>

enum {
    TICK_MILLISECONDS = 100,
    TICKS_PER_LOOK = 5,
    TICKS_TO_END = 50, /* from SIGTERM to SIGKILL */
    MOST_STDERR_BYTES = 1500,
};

static void add_options(const Question *tool, const json_t *arguments, GStrvBuilder *words) {
    for (const QuestionParameter *each = tool->parameters; each->name; each++) {
        const json_t *value = data_get(arguments, each->name);
        if (each->use || !value || json_is_false(value))
            continue;
        g_autofree char *option = g_strconcat("--", each->name, NULL);
        g_autofree char *number = json_dumps(value, JSON_ENCODE_ANY);
        if (!json_is_array(value))
            g_strv_builder_add(words, option);
        if (!json_is_array(value) && !json_is_true(value))
            g_strv_builder_add(words, json_is_string(value) ? json_string_value(value) : number);
        DATA_EACH (item, value)
            g_strv_builder_add_many(words, option, json_string_value(item), NULL);
    }
}

static GStrv command_line(const Question *tool, const json_t *arguments, const char *recording) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/proc/self/exe", tool->name, "-o", recording, NULL);
    if (tool == &mcp_check)
        g_strv_builder_add(words, "--json");
    add_options(tool, arguments, words);
    const char *file = data_given(arguments, "file");
    g_autofree char *input = g_strconcat(file && *file == '-' ? "./" : "", file, NULL);
    g_strv_builder_add(words, file ? input : "--");
    DATA_EACH (word, data_get(arguments, file ? "flags" : "command"))
        g_strv_builder_add(words, json_string_value(word));
    return g_strv_builder_end(words);
}

static bool check_arguments(const json_t *arguments, GError **error) {
    bool has_file = data_get(arguments, "file");
    if (has_file == (data_get(arguments, "command") != NULL) ||
        (!has_file && data_get(arguments, "flags")))
        return error_set(error, ERROR_USAGE, "give either 'command', or 'file' with any 'flags'");
    if (data_get(arguments, "run") && !data_flag(arguments, "yes"))
        return error_fail(error,
                          "'run' runs a command that the file holds. Read that RUN line, and "
                          "call again with 'yes' to agree");
    const char *directory = data_given(arguments, "directory");
    return !directory || g_file_test(directory, G_FILE_TEST_IS_DIR) ||
           error_fail(error, "%s is no folder", directory);
}

static bool report_steps(Progress progress, const char *recording) {
    g_autoptr(History) history = history_open(recording, NULL);
    if (history && history_state(history) == HISTORY_GROWING)
        return progress_report(progress, "recorded %" G_GINT64_FORMAT " steps",
                               history_step_count(history));
    return progress_report(progress, "running");
}

static void note_end(G_GNUC_UNUSED GObject *process, G_GNUC_UNUSED GAsyncResult *result,
                     void *has_ended) {
    *(bool *)has_ended = true;
}

static gboolean count_tick(void *ticks) {
    ++*(int *)ticks;
    return G_SOURCE_CONTINUE;
}

/* False if it was interrupted. SIGTERM lets irstep stop the compiler and finish the recording. */
static bool wait_for(GSubprocess *process, Progress progress, const char *recording) {
    const char *identifier = g_subprocess_get_identifier(process);
    GPid group = identifier ? (GPid)g_ascii_strtoll(identifier, NULL, 10) : 0;
    bool has_ended = false;
    int ticks = 0;
    int deadline = 0;
    guint timer = g_timeout_add(TICK_MILLISECONDS, count_tick, &ticks);
    g_subprocess_wait_async(process, NULL, note_end, &has_ended);
    while (!has_ended) { // NOLINT(bugprone-infinite-loop): the main loop calls note_end
        g_main_context_iteration(NULL, TRUE);
        if (!deadline && !has_ended &&
            !(ticks % TICKS_PER_LOOK ? progress_goes_on(progress)
                                     : report_steps(progress, recording))) {
            deadline = ticks + TICKS_TO_END;
            g_subprocess_send_signal(process, SIGTERM);
        }
        if (deadline && group && (has_ended || ticks > deadline))
            kill(-group, SIGKILL);
    }
    g_source_remove(timer);
    return !deadline;
}

static IrSlice text_of(GMappedFile *file) {
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    return size ? (IrSlice){g_mapped_file_get_contents(file), size} : ir_slice("");
}

static void give_findings(const char *path, Answer *answer) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    json_error_t stop;
    for (IrSlice rest = text_of(file); rest.size;) {
        json_t *row = json_loadb(rest.data, rest.size, JSON_DISABLE_EOF_CHECK, &stop);
        if (!row)
            return;
        if (!data_get(row, "error"))
            answer->row(answer->context, row);
        json_decref(row);
        rest = (IrSlice){rest.data + stop.position, rest.size - (size_t)stop.position};
    }
}

static char *last_words(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    IrSlice text = text_of(file);
    size_t skipped = text.size - MIN(text.size, MOST_STDERR_BYTES);
    g_autofree char *tail = g_utf8_make_valid(text.data + skipped, (gssize)(text.size - skipped));
    return g_strconcat(skipped ? "..." : "", g_strchomp(tail), NULL);
}

/* A new recording takes the place of the old file. 0 if there is none. */
static ino_t file_identity(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static void describe_recording(const char *path, Answer *answer) {
    g_autoptr(History) history = history_open(path, NULL);
    if (!history)
        return;
    g_autoptr(GPtrArray) findings = history_findings(history);
    DATA_ADD(answer->about, FIELD("recording", path), FIELD("steps", history_step_count(history)),
             FIELD("findings", findings->len));
}

static bool run_tool(const Question *tool, const QuestionScope *scope, const json_t *arguments,
                     Answer *answer, GError **error) {
    g_autoptr(TemporaryPath) folder =
        check_arguments(arguments, error) ? temporary_folder(error) : NULL;
    if (!folder)
        return false;
    const char *named = data_given(arguments, "recording");
    const char *file = data_given(arguments, "file");
    g_autofree char *recording =
        named ? g_canonicalize_filename(named, NULL)
              : kept_new_path((char *[]){(char *)(file ? file : tool->name), NULL}, error);
    if (!recording)
        return false;
    g_autofree char *out = g_build_filename(folder, "stdout", NULL);
    g_autofree char *err = g_build_filename(folder, "stderr", NULL);
    /* With no flag for it, standard input is /dev/null. */
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_set_stdout_file_path(launcher, tool == &mcp_check ? out : "/dev/null");
    g_subprocess_launcher_set_stderr_file_path(launcher, err);
    g_subprocess_launcher_set_child_setup(launcher, temporary_child_setup, NULL, NULL);
    if (data_get(arguments, "directory"))
        g_subprocess_launcher_set_cwd(launcher, data_text(arguments, "directory"));
    ino_t before = file_identity(recording);
    g_auto(GStrv) words = command_line(tool, arguments, recording);
    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error);
    if (!process || !wait_for(process, scope->progress, recording))
        return error_fail(error, "interrupted");

    answer->status = g_subprocess_get_if_exited(process)
                         ? g_subprocess_get_exit_status(process)
                         : HISTORY_SIGNAL_STATUS + g_subprocess_get_term_sig(process);
    g_autofree char *said = last_words(err);
    if (file_identity(recording) != before)
        describe_recording(recording, answer);
    else if (!named)
        history_remove_file(recording);
    give_findings(out, answer);
    if (answer->status == LIVE_EXIT_OWN_FAILURE)
        return error_fail(error, "%s", said);
    DATA_ADD(answer->about, FIELD("stderr", data_of_name(said)));
    return true;
}

static bool answer_record(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    return run_tool(&mcp_record, scope, arguments, answer, error);
}

static bool answer_check(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                         GError **error) {
    return run_tool(&mcp_check, scope, arguments, answer, error);
}

/* The options become those of the command. The operands are used here. */
// clang-format off
#define COMPILE_PARAMETERS \
    {"command", QUESTION_COMMAND, NULL, "The compiler, or a program that hosts one, and its arguments. No shell reads them.", .use = QUESTION_OPERAND}, \
    {"file", QUESTION_FILE, "FILE", "In place of 'command': an input for mlir-opt", .use = QUESTION_OPERAND}, \
    {"flags", QUESTION_COMMAND, NULL, "With 'file': mlir-opt's flags, such as --canonicalize", .use = QUESTION_OPERAND}, \
    {"run", QUESTION_TEXT, "N", "With 'file': take the command from its Nth RUN line. It needs 'yes'.", .use = QUESTION_OPTION}, \
    {"yes", QUESTION_SWITCH, NULL, "Agree to run that RUN line", .use = QUESTION_OPERAND}, \
    {"subst", QUESTION_COMMAND, NULL, "For a RUN line: each is %NAME=VALUE or TOOL=PATH", .use = QUESTION_OPTION}, \
    {"part", QUESTION_NUMBER, "N", "Compile only the Nth part of a --split-input-file test", .use = QUESTION_OPTION}, \
    {"recording", QUESTION_FILE, "REC", "Where to write the recording; by default, a new file that 'about' names", .use = QUESTION_OPERAND}, \
    {"directory", QUESTION_FILE, "FOLDER", "Where to run the command", .use = QUESTION_OPERAND}, \
    {"timeout", QUESTION_SECONDS, "SECONDS", "Stop the compiler after this long, and say where it was", .use = QUESTION_OPTION}, \
    {"max-steps", QUESTION_NUMBER, "N", "Stop the compiler after this many steps", .use = QUESTION_OPTION}, \
    {"pass", QUESTION_COMMAND, NULL, "Step only inside passes that match one of these globs", .use = QUESTION_OPTION}, \
    {"symbol", QUESTION_COMMAND, NULL, "Step only inside functions that match one of these globs", .use = QUESTION_OPTION}

const Question mcp_record = {
    "record", "Record a compile, for the other tools to ask about. 'status' is the compiler's", answer_record,
    .parameters = {COMPILE_PARAMETERS}, .runs_programs = true};

const Question mcp_check = {
    "check", "Record a compile and list what went wrong, with the step to blame. Start here. 'status' is 1 if a finding is an error", answer_check,
    .parameters = {COMPILE_PARAMETERS,
        QUESTION_SWITCH_OPTION("strict", "Count a warning as an error"),
        QUESTION_SWITCH_OPTION("execute", "Also call each function before and after, to find a miscompile"),
        {"lower", QUESTION_TEXT, "PIPELINE", "For 'execute': lower to the LLVM dialect with these passes", .use = QUESTION_OPTION},
        {"repeat", QUESTION_NUMBER, "N", "Run it up to N times more, on other layouts of the heap, to find nondeterminism", .use = QUESTION_OPTION},
        {"baseline", QUESTION_FILE, "FILE", "Pass over the findings that this file lists", .use = QUESTION_OPTION}},
    .runs_programs = true};
// clang-format on
