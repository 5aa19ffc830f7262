#include "debugger/reduce/regression.h"

#include "debugger/bisect/bisect.h"
#include "debugger/bisect/miscompile.h"
#include "debugger/reduce/lit_checks.h"
#include "debugger/reduce/lit_write.h"
#include "debugger/trials/library.h"

enum {
    MISCOMPILE_NOTES = 2,
    HANG_SECONDS = 5,
    REPEATED_RUNS = 25, /* the most that a test of nondeterminism makes */
    FAILING_RUNS = 5,   /* a test must fail this many times in a row, */
    REPEAT_SECONDS = 2, /* or for this long */
    CHECK_FINDS = 1,    /* the status of `irstep check` */
    TIMED_OUT = 124,    /* that of timeout(1) */
    CANNOT_START = 125  /* from here to 127, those of a wrapper that could not run its command */
};

/* How much the RUN line does to make a fault of memory show every time. */
typedef enum { MEMORY_AS_IT_COMES, MEMORY_POISONED, MEMORY_AT_FIXED_ADDRESSES } Memory;

typedef struct {
    const Goal *goal;
    const Candidate *test;
    const HistoryFinding *finding; /* the test's own, if it was run; or NULL */
    const char *irstep;
    Progress progress;
    ReproResult *result;
    Memory memory;
    char *file_check;              /* its path, or NULL */
    const LibraryProgram *program; /* if it has a command, that stands for the test's */
} Writer;

static double hang_seconds(const Goal *goal) {
    return goal->options->seconds > 0 ? goal->options->seconds : HANG_SECONDS;
}

static bool varies(const Writer *writer) {
    return writer->finding && writer->finding->kind == HISTORY_FINDING_NONDETERMINISM;
}

static void add_check(const Writer *writer, ReproSymptom symptom, GStrvBuilder *words) {
    const Goal *goal = writer->goal;
    g_strv_builder_add_many(words, writer->irstep, "check", NULL);
    if (goal->tool.launch.check != WIRE_CHECK_AUTO)
        g_strv_builder_add_many(words, "--check", launch_check_word(goal->tool.launch.check), NULL);
    if (symptom == REPRO_EXECUTION_FAILS) {
        g_autofree char *lowering = bisect_stored_lowering(goal->history);
        g_strv_builder_add_many(words, "--execute", lowering ? "--lower" : NULL, lowering, NULL);
        g_autofree char *executor = bisect_stored_executor(goal->history);
        g_strv_builder_add_many(words, executor ? "--executor" : NULL, executor, NULL);
    } else if (varies(writer)) {
        /* A smallest test has two ops in a map, which keep their order in every other run. */
        g_strv_builder_add(words, "--repeat=12");
    } else if (!writer->finding->is_error) {
        g_strv_builder_add(words, "--strict");
    }
    g_strv_builder_add(words, "--");
}

static GStrv make_command(const Writer *writer, ReproSymptom symptom) {
    if (writer->goal->test)
        return g_strdupv(writer->goal->test);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(seconds, sizeof seconds, "%g", hang_seconds(writer->goal));
    if (symptom == REPRO_COMPILER_HANGS)
        g_strv_builder_add_many(words, "timeout", seconds, NULL);
    else if (symptom == REPRO_CHECK_FAILS || symptom == REPRO_EXECUTION_FAILS)
        add_check(writer, symptom, words);
    char *const *compile =
        writer->program->command ? writer->program->command : writer->test->command;
    if (writer->memory == MEMORY_AT_FIXED_ADDRESSES)
        g_strv_builder_add_many(words, "setarch", "-R", NULL);
    if (writer->memory != MEMORY_AS_IT_COMES) {
        g_strv_builder_add_many(words, "env", TRIAL_POISON, NULL);
        compile += g_str_equal(compile[0], "env") && *compile[1] != '-';
    }
    g_strv_builder_addv(words, (const char **)compile);
    if (writer->goal->output_test && miscompile_test_is_generic(writer->goal->finding))
        g_strv_builder_add(words, "--mlir-print-op-generic");
    if (goal_needs_whole_compile(writer->goal))
        g_strv_builder_add_many(words, "-o", TOOL_OUTPUT, NULL);
    return g_strv_builder_end(words);
}

/* Only the arguments and the results, its first notes, tell what is wrong with a miscompile. */
static GStrv make_comments(const Writer *writer) {
    const HistoryFinding *finding = writer->finding;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    if (!writer->goal->test)
        g_strv_builder_add(lines, writer->goal->subject);
    if (finding && goal_is_miscompile(writer->goal) && !writer->goal->output_test) {
        for (guint i = 0; i < MIN(finding->notes->len, MISCOMPILE_NOTES); i++) {
            g_auto(GStrv) note =
                g_strsplit(g_array_index(finding->notes, HistoryNote, i).message, "\n", -1);
            g_strv_builder_addv(lines, (const char **)note);
        }
    } else if (finding && !strstr(finding->message, TRIAL_FILE)) {
        g_strv_builder_add(lines, finding->message);
    }
    if (writer->program->command) {
        g_autofree char *flags = lit_spell_command(
            tool_flags_of(&writer->goal->tool, writer->test->command) + 1, (const char *[]){NULL});
        g_autofree char *line = g_strdup_printf("Seen with %s.%s%s", writer->program->package,
                                                *flags ? " An *-opt tool would take " : "", flags);
        g_strv_builder_add(lines, line);
    }
    return g_strv_builder_end(lines);
}

static const char *last_word(char *const *words) {
    return words[g_strv_length((char **)words) - 1];
}

/* The command that reads the compiler's output, or NULL. */
static GStrv make_reader(const Writer *writer, ReproSymptom symptom) {
    if (writer->goal->output_test)
        return g_strdupv(writer->goal->output_test);
    if (symptom == REPRO_OUTPUT_MATCHES)
        return g_strdupv((char *[]){writer->file_check, TOOL_INPUT, NULL});
    if (symptom != REPRO_OUTPUT_UNPARSABLE)
        return NULL;
    const Tool *tool = &writer->goal->tool;
    g_auto(GStrv) loader = tool_pipeline_command(tool, NULL);
    g_auto(LibraryProgram) program = {0};
    bool needs_file = library_runs(loader);
    if (writer->program->command)
        library_program_init(&program, loader, ir_string_slice(writer->test->ir),
                             writer->goal->seconds, writer->progress, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **word = program.command ? program.command : loader; *word; word++)
        if (!g_str_equal(*word, TOOL_INPUT))
            g_strv_builder_add(words, *word);
    if (needs_file)
        g_strv_builder_add(words, "/dev/stdin");
    return g_strv_builder_end(words);
}

static void append_arguments(GString *script, guint first, guint count) {
    for (guint i = first; i < first + count; i++)
        g_string_append_printf(script, "\"${%u}\" ", i);
}

/* One command for both. Their words stay arguments, so the shell reads none of them. */
static GStrv join_by_pipe(char *const *compile, char *const *reader) {
    guint count = g_strv_length((char **)compile);
    g_autoptr(GString) script = g_string_new("");
    append_arguments(script, 1, count);
    g_string_append_printf(script, ">\"$0\" || exit %d; <\"$0\" ", CANNOT_START);
    append_arguments(script, count + 1, g_strv_length((char **)reader));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/bin/sh", "-c", script->str, TOOL_OUTPUT, NULL);
    g_strv_builder_addv(words, (const char **)compile);
    g_strv_builder_addv(words, (const char **)reader);
    return g_strv_builder_end(words);
}

/* Puts the test into the result, and returns the command of its RUN line. */
static GStrv write_test(const Writer *writer, ReproSymptom symptom, const GString *body) {
    ReproResult *result = writer->result;
    const Tool *tool = &writer->goal->tool;
    const char *tools[] = {last_word(tool->compiler),
                           library_runs(tool->opt) ? library_python(tool->opt)
                                                   : last_word(tool->opt),
                           writer->irstep, writer->file_check, NULL};
    g_auto(GStrv) command = make_command(writer, symptom);
    g_auto(GStrv) reader = make_reader(writer, symptom);
    g_autofree char *first = lit_spell_command(command, tools);
    g_autofree char *second = reader ? lit_spell_command(reader, tools) : NULL;
    g_auto(GStrv) comments = make_comments(writer);
    g_free(result->run);
    if (result->text)
        g_string_free(result->text, TRUE);
    result->symptom = symptom;
    result->run = g_strjoin(writer->goal->output_test ? " > %t && " : " | ", first, second, NULL);
    result->text = lit_write_test(result->run, comments, ir_string_slice(body));
    return reader ? join_by_pipe(command, reader) : g_steal_pointer(&command);
}

/* On the text of the result. NULL if it could not be run. */
static Trial *run(const Writer *writer, char *const *command, GError **error) {
    const Goal *goal = writer->goal;
    TrialPlan plan = {.command = command,
                      .placeholder = TOOL_INPUT,
                      .directory = goal->test || goal->output_test ? "." : NULL,
                      .hides_frames = !goal->test,
                      .seconds = goal->seconds + hang_seconds(goal)};
    if (writer->result->symptom == REPRO_EXECUTION_FAILS)
        plan.seconds = G_MAXINT; /* it limits each of its own runs */
    if (varies(writer))
        plan.seconds *= REPEATED_RUNS;
    g_autoptr(Trial) trial =
        trial_run(&plan, ir_string_slice(writer->result->text), writer->progress);
    if (trial && !trial->error)
        return g_steal_pointer(&trial);
    error_fail(error, "%s", trial ? trial->error->message : "interrupted");
    return NULL;
}

static bool complain(const char *who, const Trial *trial, GError **error) {
    static const char *const endings[] = {[JUDGE_SUCCEEDS] = "succeeds",
                                          [JUDGE_FAILS] = "fails",
                                          [JUDGE_CRASHES] = "crashes",
                                          [JUDGE_HANGS] = "hangs"};
    return error_fail(error, "%s %s on it%s%.*s", who, endings[judge_ending(trial)],
                      trial->errors->len ? ": " : "", (int)strcspn(trial->errors->str, "\n"),
                      trial->errors->str);
}

/* How the plain compiler ended, if that fails a test for the goal's reason. With no probe to stop
 * it, a loop may overflow the stack, and invalid IR may crash what comes after. */
static bool has_failed(const Writer *writer, const Trial *trial) {
    ReproSymptom *symptom = &writer->result->symptom;
    JudgeEnding ending = judge_ending(trial);
    if (*symptom == REPRO_COMPILER_HANGS && trial->status == TIMED_OUT)
        return true;
    if (ending == JUDGE_CRASHES)
        *symptom = REPRO_COMPILER_CRASHES;
    else if (ending == JUDGE_FAILS && *symptom != REPRO_COMPILER_CRASHES &&
             trial->status < CANNOT_START)
        *symptom = REPRO_COMPILER_FAILS;
    else
        return false;
    return true;
}

static bool shows_once(const Writer *writer, char *const *command, GError **error) {
    g_autoptr(Trial) trial = run(writer, command, error);
    if (!trial)
        return false;
    switch (writer->result->symptom) {
    case REPRO_USER_TEST_FAILS:
        return (judge_ending(trial) == JUDGE_FAILS && trial->status != CANNOT_START) ||
               complain("your test", trial, error);
    case REPRO_CHECK_FAILS:
    case REPRO_EXECUTION_FAILS:
        return trial->status == CHECK_FINDS || complain("'irstep check'", trial, error);
    case REPRO_OUTPUT_UNPARSABLE:
        return (trial->status && trial->status != CANNOT_START && !trial->timed_out) ||
               complain("the plain compiler", trial, error);
    case REPRO_OUTPUT_MATCHES:
        return trial->status == 0 || complain("FileCheck", trial, error);
    case REPRO_COMPILER_SUCCEEDS:
        return trial->status == 0 || complain("the plain compiler", trial, error);
    default:
        return has_failed(writer, trial) || complain("the plain compiler", trial, error);
    }
}

static bool confirm(const Writer *writer, ReproSymptom symptom, GError **error) {
    g_auto(GStrv) command = write_test(writer, symptom, writer->test->ir);
    for (char **word = command; *word; word++)
        if (strchr(*word, '\n'))
            return error_fail(error, "a RUN line cannot hold the line break in its command");
    bool may_vary = symptom == REPRO_COMPILER_FAILS || symptom == REPRO_COMPILER_CRASHES;
    gint64 deadline = g_get_monotonic_time() + ((gint64)REPEAT_SECONDS * G_USEC_PER_SEC);
    for (int runs = 1; shows_once(writer, command, error); runs++)
        if (!may_vary || runs == FAILING_RUNS || g_get_monotonic_time() > deadline)
            return true;
    return false;
}

static char *beside(const char *program, const char *name) {
    g_autofree char *found = g_find_program_in_path(program);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;
    return path ? g_find_program_in_path(path) : NULL;
}

static char *find_file_check(const Tool *tool) {
    char *path = beside(last_word(tool->compiler), "FileCheck");
    path = path ? path : g_find_program_in_path("FileCheck");
    return path ? path : beside(launch_default_compiler(), "FileCheck");
}

static bool confirm_output(const Writer *writer, GError **error) {
    g_auto(GStrv) compile = write_test(writer, REPRO_COMPILER_SUCCEEDS, writer->test->ir);
    if (!writer->file_check)
        return error_fail(error, "FileCheck is neither beside the compiler nor on the PATH");
    g_autoptr(Trial) plain = run(writer, compile, error);
    if (!plain || plain->status)
        return plain && complain("the plain compiler", plain, error);
    g_autoptr(GString) body = lit_check_lines(plain->output->str);
    if (body->len == 0)
        g_string_append(body, "// CHECK:       module {\n// CHECK-NEXT:  }\n");
    g_string_append(body, writer->test->ir->str);
    g_auto(GStrv) command = write_test(writer, REPRO_OUTPUT_MATCHES, body);
    return shows_once(writer, command, error);
}

/* For a test that was not run. A log does not say how its compile ended. */
static JudgeEnding recorded_ending(History *history) {
    int status = history_exit_status(history);
    if (history_state(history) == HISTORY_STOPPED)
        return JUDGE_HANGS;
    return status >= HISTORY_SIGNAL_STATUS ? JUDGE_CRASHES : status ? JUDGE_FAILS : JUDGE_SUCCEEDS;
}

static ReproSymptom expect_symptom(const Writer *writer) {
    const Goal *goal = writer->goal;
    const Trial *trial = writer->test->trial;
    static const ReproSymptom symptoms[] = {[JUDGE_SUCCEEDS] = REPRO_CHECK_FAILS,
                                            [JUDGE_FAILS] = REPRO_COMPILER_FAILS,
                                            [JUDGE_CRASHES] = REPRO_COMPILER_CRASHES,
                                            [JUDGE_HANGS] = REPRO_COMPILER_HANGS};
    if (!writer->finding)
        return goal->test ? REPRO_USER_TEST_FAILS : REPRO_COMPILER_SUCCEEDS;
    if (goal_is_miscompile(goal))
        return goal->output_test ? REPRO_USER_TEST_FAILS : REPRO_EXECUTION_FAILS;
    if (!writer->finding->is_error || varies(writer))
        return REPRO_CHECK_FAILS;
    JudgeEnding ending = trial ? judge_ending(trial) : recorded_ending(goal->history);
    return ending == JUDGE_SUCCEEDS && writer->finding->kind == HISTORY_FINDING_UNPARSABLE
               ? REPRO_OUTPUT_UNPARSABLE
               : symptoms[ending];
}

/* A few runs cannot show that a crash has nothing to do with stray memory, unless it says why. */
static bool may_be_luck(const Writer *writer, ReproSymptom symptom) {
    const HistoryFinding *finding = writer->finding;
    return symptom == REPRO_COMPILER_CRASHES && !json_object_get(finding->facts, "assertion") &&
           !json_object_get(finding->facts, "unreachable") &&
           !(finding->kind == HISTORY_FINDING_CRASH &&
             json_object_get(finding->facts, "diagnostic"));
}

/* With the plainest RUN line that shows it. If none does, the plainest stays, with its reason. */
static bool confirm_plainest(Writer writer, ReproSymptom symptom, Memory most, GError **error) {
    Memory least = may_be_luck(&writer, symptom) ? MIN(MEMORY_POISONED, most) : MEMORY_AS_IT_COMES;
    g_autoptr(GError) cause = NULL;
    for (writer.memory = least; writer.memory <= most; writer.memory++)
        if (confirm(&writer, symptom, &cause))
            return true;
    writer.memory = least;
    g_strfreev(write_test(&writer, symptom, writer.test->ir));
    return error_fail(error, "%s", cause->message);
}

static bool confirm_finding(const Writer *writer, Memory most, GError **error) {
    ReproSymptom symptom = expect_symptom(writer);
    /* The probe stops some faults that the plain compiler gets over. But a crash that needs the
     * probe may be the probe's. */
    bool may_need_probe =
        (symptom == REPRO_COMPILER_FAILS || symptom == REPRO_COMPILER_HANGS ||
         symptom == REPRO_COMPILER_CRASHES || symptom == REPRO_OUTPUT_UNPARSABLE) &&
        writer->finding->kind != HISTORY_FINDING_CRASH;
    return confirm_plainest(*writer, symptom, most, may_need_probe ? NULL : error) ||
           (may_need_probe && confirm_plainest(*writer, REPRO_CHECK_FAILS, most, error));
}

void regression_write(const Goal *goal, const Judge *judge, const Candidate *test,
                      bool checks_output, Progress progress, ReproResult *result) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *file_check = find_file_check(&goal->tool);
    g_auto(LibraryProgram) program = {0};
    if (test->trial && !goal->test && library_runs(test->command))
        library_program_init(&program, test->command, ir_string_slice(test->ir), goal->seconds,
                             progress, NULL);
    Writer writer = {goal,     test,   goal->finding,      self ? self : "irstep",
                     progress, result, MEMORY_AS_IT_COMES, file_check,
                     &program};
    if (!test->trial) {
        g_strfreev(write_test(&writer, expect_symptom(&writer), test->ir));
        return;
    }
    g_auto(JudgeEvidence) evidence = judge_evidence(judge, test->trial);
    writer.finding = evidence.finding;
    if (evidence.other)
        result->other_finding = goal_describe_finding(test->trial->history, evidence.other);
    g_autoptr(GError) cause = NULL;
    Memory most = judge_is_poisoned(judge) ? MEMORY_AT_FIXED_ADDRESSES : MEMORY_AS_IT_COMES;
    bool is_confirmed = checks_output && !goal->finding && !goal->test
                            ? confirm_output(&writer, &cause)
                            : confirm_finding(&writer, most, &cause);
    result->status = is_confirmed ? REPRO_CONFIRMED : REPRO_RUN_DIFFERS;
    result->reason = cause ? g_strdup(cause->message) : NULL;
}
