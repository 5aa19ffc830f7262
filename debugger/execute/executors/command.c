/* A command of the user's runs a snapshot. It reads the calls, and prints what came of each. */
#include "debugger/execute/executor.h"
#include "debugger/execute/executors/messages.h"
#include "debugger/execute/executors/scratch.h"
#include "history/credentials.h"
#include "ir/print/text.h"

#define CALLS_FILE "calls"
#define ANSWERS_FILE "answers"
#define REDIRECT "exec <\"$0/" CALLS_FILE "\" >\"$0/" ANSWERS_FILE "\" \"$@\""

enum {
    MAX_CRASHES = 8,    /* of one job. Its other calls are then not made */
    SLOWDOWN = 10,      /* beside the slowest run so far */
    LEAST_SECONDS = 10, /* for a start, once one has been seen to be quicker */
};

typedef struct {
    Scratch scratch;
    GStrv command;
    double slowest; /* of the runs that ended well, in seconds; 0 before the first */
} Command;

static bool suits(const ExecutorPlan *plan) {
    return plan->command != NULL;
}

static void close_command(void *state) {
    Command *command = state;
    scratch_clear(&command->scratch);
    g_strfreev(command->command);
    g_free(command);
}

static void *open_command(const ExecutorPlan *plan, GError **error) {
    g_auto(GStrv) words = tool_parse_command(plan->command, error);
    if (!words) {
        g_prefix_error(error, "--executor: ");
        return NULL;
    }
    credentials_remember(words);
    g_autofree char *program = g_find_program_in_path(*words);
    if (!program) {
        error_fail(error, "cannot run the executor '%s': it is not found, or not executable",
                   *words);
        return NULL;
    }
    Command *command = g_new0(Command, 1);
    if (!scratch_init(&command->scratch, plan->progress, error)) {
        close_command(command);
        return NULL;
    }
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add_many(all, "/bin/sh", "-c", REDIRECT, command->scratch.folder, NULL);
    g_strv_builder_addv(all, (const char **)words);
    g_strv_builder_add(all, TOOL_INPUT);
    command->command = g_strv_builder_end(all);
    return command;
}

/* The calls [next, end) of a job. */
typedef struct {
    Job *job;
    guint next, end;
} Calls;

/* The last line of a command that was cut short may be half written. */
static bool read_answers(const Command *command, Calls *calls, bool is_whole, GError **error) {
    g_autoptr(GString) text = g_string_new("");
    if (!scratch_read(&command->scratch, ANSWERS_FILE, text, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; *line && (line[1] || (is_whole && **line)); line++) {
        if (calls->next == calls->end)
            return error_fail(error, "the executor prints more lines than there are calls");
        if (!messages_read_answer(calls->job->function, *line,
                                  job_call(calls->job, calls->next++)->outcome, error)) {
            g_prefix_error(error, "the executor's answer is wrong: ");
            return false;
        }
    }
    return !is_whole || calls->next == calls->end ||
           error_fail(error, "the executor prints fewer lines than there are calls");
}

/* Takes out of `calls` those that are answered. If the command crashes or hangs on the only one, so
 * does that call. */
static bool make_calls(Command *command, const GString *ir, Calls *calls, GError **error) {
    g_autoptr(GString) text = g_string_new("");
    for (guint i = calls->next; i < calls->end; i++)
        messages_write_call(calls->job->function, job_call(calls->job, i), text);
    if (!scratch_write(&command->scratch, CALLS_FILE, ir_string_slice(text), error))
        return false;
    Calls given = *calls;
    JobCall *first = job_call(given.job, given.next);
    TrialPlan plan = {.command = command->command, .directory = "."};
    plan.seconds =
        command->slowest > 0 ? LEAST_SECONDS + (SLOWDOWN * command->slowest) : SCRATCH_TOOL_SECONDS;
    plan.seconds += (double)first->microseconds / G_USEC_PER_SEC;
    gint64 began = g_get_monotonic_time();
    g_autoptr(Trial) trial = scratch_run(&command->scratch, plan, ir_string_slice(ir));
    gint64 taken = g_get_monotonic_time() - began;
    if (!trial || trial->error || (trial->status && trial->status <= HISTORY_SIGNAL_STATUS))
        return scratch_fail(trial, "the executor cannot run it", error);
    if (!read_answers(command, calls, !trial->status, error))
        return false;
    for (guint i = given.next; i < calls->next; i++)
        job_call(given.job, i)->outcome->microseconds = taken / (calls->next - given.next);
    if (!trial->status)
        command->slowest = MAX(command->slowest, (double)taken / G_USEC_PER_SEC);
    if (given.end - given.next == 1 && calls->next < calls->end) {
        first->outcome->ending = trial->timed_out ? RUNTIME_TIMED_OUT : RUNTIME_CRASHED;
        first->outcome->signal = trial->status - HISTORY_SIGNAL_STATUS;
        calls->next++;
    }
    return true;
}

/* A command that dies may lose answers that it has not flushed, so the first call with no answer is
 * made alone. */
static bool run_job(Command *command, const GString *ir, Job *job, GError **error) {
    Calls rest = {job, 0, job->calls->len};
    for (int crashes = 0; rest.next < rest.end && crashes < MAX_CRASHES; crashes++) {
        if (!make_calls(command, ir, &rest, error))
            return false;
        if (rest.next == rest.end)
            break;
        if (!make_calls(command, ir, &(Calls){job, rest.next, rest.next + 1}, error))
            return false;
        if (job_call(job, rest.next++)->outcome->ending == RUNTIME_TIMED_OUT)
            break;
    }
    return true;
}

static bool run(void *state, const ExecutorRequest *request, const GPtrArray *jobs) {
    Command *command = state;
    g_autoptr(GString) ir = ir_text(request->ir, request->root, true, NULL, NULL);
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        g_autoptr(GError) error = NULL;
        if (!run_job(command, ir, job, &error))
            job->failure = g_strdup(error->message);
    }
    return !command->scratch.is_interrupted;
}

const ExecutorKind executor_command = {.suits = suits,
                                       .open = open_command,
                                       .close = close_command,
                                       .run = run,
                                       .takes_modules = true};
