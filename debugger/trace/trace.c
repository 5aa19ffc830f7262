#include "debugger/trace/trace.h"

#include "debugger/glob.h"
#include "debugger/guide.h"
#include "debugger/live/child.h"
#include "history/store/search.h"
#include "ir/temporary.h"

#include <sys/stat.h>
#include <unistd.h>

/* A driver may come back to an op without end. */
enum { MOST_FOLDS_IN_FRAME = 4, STOPS_BETWEEN_LOOKS = 256, SPARE_SECONDS = 30, SPARE_STEPS = 16 };

typedef struct {
    const TracePlan *plan;
    TraceResult *result;
    GError **error;
    Live *live;
    HistoryCursor *cursor; /* on the rerun */

    GuideFollowed followed; /* by the first stage of its run */
    char *op_name;
    IrLocation location;
    bool is_checked;

    bool has_resumed;
    bool is_following;       /* a call, in which the compiler is not to pause */
    LivePosition conversion; /* where the op's legality is tested; its `address` is 0 if nowhere */
    uint32_t conversion_frame; /* of the rerun */
    uint32_t fold_frame, folds;
    int64_t fold_step;
} Tracer;

static void clear_trace(void *element) {
    Trace *trace = element;
    g_clear_pointer(&trace->lines, g_array_unref);
    g_clear_pointer(&trace->calls, g_array_unref);
    history_cxx_line_clear(&trace->entry);
}

void trace_result_clear(TraceResult *result) {
    g_clear_pointer(&result->traces, g_array_unref);
}

static bool serve(void *context, int wake_file) {
    Tracer *tracer = context;
    if (live_wait(tracer->live, wake_file) == LIVE_PAUSED_BEFORE_ATTEMPT && tracer->is_following)
        live_allow(tracer->live, G_MAXINT64, false);
    return live_state(tracer->live) == LIVE_RUNNING && progress_goes_on(tracer->plan->progress);
}

/* Where the rerun is, in the recording's numbers; its frame is 0 if the recording has no such one.
 * A pass that goes by addresses makes more steps in one run than in another, so they count from the
 * frame's start. */
static Trace place_of(const Tracer *tracer, TraceKind kind) {
    History *history = live_history(tracer->live);
    HistoryFrame own;
    HistoryFrame recorded;
    if (!history_frame(history, history_open_frame(history), &own) ||
        !history_frame(tracer->plan->history, (uint32_t)(own.id - tracer->followed.extra_frames),
                       &recorded) ||
        own.kind != recorded.kind || !g_str_equal(own.name, recorded.name))
        return (Trace){.kind = kind, .after_step = G_MAXINT64};
    return (Trace){.kind = kind,
                   .frame = recorded.id,
                   .after_step =
                       recorded.first_step + history_step_count(history) - 1 - own.first_step};
}

static bool follow(Tracer *tracer, Tracee *tracee, Path *path) {
    tracer->is_following = true;
    bool has_returned = path_follow(path, tracee, tracer->live);
    tracer->is_following = false;
    tracer->result->lost += !has_returned;
    return has_returned;
}

static HistoryCxxLine entry_of(const Path *path) {
    for (guint i = 0; i < path->points->len; i++) {
        const PathPoint *point = &g_array_index(path->points, PathPoint, i);
        const BacktraceFrame *own = path_frame(point, path_own_level(point));
        if (own && own->line && !point->is_call)
            return (HistoryCxxLine){g_strdup(own->file), g_strdup(own->function), own->line};
    }
    return (HistoryCxxLine){0};
}

/* A driver that comes back to the op leaves the last of its like traces. */
static void keep(Tracer *tracer, Trace trace, const Path *path) {
    GArray *traces = tracer->result->traces;
    const PathPoint *last_call;
    if (!trace.frame)
        return;
    if (path) {
        trace.entry = entry_of(path);
        trace.lacks_operand_type = decision_lacks_operand_type(path);
        trace.lines =
            decision_lines(path, live_history(tracer->live), tracer->plan->history, &last_call);
        /* A package may have line tables and no source, and a bare line number tells little. */
        bool has_source =
            trace.lines->len && *g_array_index(trace.lines, DecisionLine, 0).statement.text;
        trace.calls =
            has_source ? decision_call_alone(last_call) : decision_calls(path, tracer->live);
    }
    for (guint i = traces->len; !trace.try && i-- > 0;) {
        const Trace *old = &g_array_index(traces, Trace, i);
        if (old->kind == trace.kind && old->frame == trace.frame) {
            trace.after_step = old->after_step;
            g_array_remove_index(traces, i);
        }
    }
    g_array_append_val(traces, trace);
}

static bool is_traced(const Tracer *tracer, const HistoryTry *try) {
    for (guint i = 0; i < tracer->result->traces->len; i++)
        if (g_array_index(tracer->result->traces, Trace, i).try == try)
            return true;
    return false;
}

static const HistoryTry *find_try(const Tracer *tracer, const Trace *place,
                                  const HistoryRule *rule) {
    const GArray *tries = tracer->plan->tries;
    HistoryRule recorded;
    if (tracer->plan->glob && !glob_matches_pattern(tracer->plan->glob, rule))
        return NULL;
    for (guint i = 0; i < tries->len; i++) {
        const HistoryTry *try = &g_array_index(tries, HistoryTry, i);
        if (try->frame == place->frame && try->last_after_step == place->after_step &&
            try->step == HISTORY_NONE &&
            history_rule(tracer->plan->history, try->rule, &recorded) &&
            g_str_equal(recorded.name, rule->name) && recorded.benefit == rule->benefit &&
            g_str_equal(recorded.cxx_symbol, rule->cxx_symbol) && !is_traced(tracer, try))
            return try;
    }
    return NULL;
}

static bool wants_fold(Tracer *tracer, const Trace *place) {
    bool is_again = tracer->fold_frame == place->frame;
    if (tracer->plan->glob || (is_again && tracer->fold_step == place->after_step))
        return false;
    tracer->folds = is_again ? tracer->folds + 1 : 1;
    tracer->fold_frame = place->frame;
    tracer->fold_step = place->after_step;
    return tracer->folds <= MOST_FOLDS_IN_FRAME;
}

static bool has_folder(const Path *path) {
    for (guint i = 0; i < path->points->len; i++) {
        const PathPoint *point = &g_array_index(path->points, PathPoint, i);
        for (guint level = 0; path_frame(point, level); level++)
            if (path_is_named(path_frame(point, level), " fold "))
                return true;
    }
    return false;
}

static bool attach(Tracer *tracer, Tracee *tracee, pid_t thread) {
    *tracee = (Tracee){.serve = serve, .context = tracer};
    if (!tracee_attach(tracee, thread, tracer->error))
        return false;
    live_allow(tracer->live, G_MAXINT64, false);
    tracer->has_resumed = true;
    return true;
}

static void trace_attempt(Tracer *tracer, LivePosition coming) {
    HistoryRule rule;
    if (!coming.address || !history_rule(live_history(tracer->live), coming.rule, &rule))
        return;
    Trace trace = place_of(tracer, rule.kind == WIRE_STEP_FOLD ? TRACE_FOLD : TRACE_PATTERN);
    if (trace.kind == TRACE_FOLD ? !wants_fold(tracer, &trace)
                                 : !(trace.try = find_try(tracer, &trace, &rule)))
        return;
    g_auto(Tracee) tracee = {0};
    g_auto(Path) path = {0};
    if (!attach(tracer, &tracee, coming.thread) || !tracee_run_to(&tracee, coming.address))
        return;
    /* If the driver has passed this attempt over, the code is now running for another. */
    LivePosition now = live_position(tracer->live);
    if (now.rule != coming.rule || now.op != coming.op || !follow(tracer, &tracee, &path))
        return;
    bool has_succeeded = (uint8_t)path.result != 0;
    tracer->result->has_changed |= has_succeeded && trace.try;
    if (!has_succeeded && (trace.try || has_folder(&path)))
        keep(tracer, trace, &path);
}

static bool is_converting(Tracer *tracer, const Tracee *tracee) {
    raise(SIGCHLD); /* so that the next wait only takes in what is new */
    HistoryFrame frame;
    return serve(tracer, tracee->wake_file) &&
           history_frame(live_history(tracer->live), tracer->conversion_frame, &frame) &&
           frame.end_step == HISTORY_NONE;
}

/* ConversionTarget::isLegal returns an optional whose second byte says that it has a value. */
static void trace_legality(Tracer *tracer, Tracee *tracee) {
    Trace trace = place_of(tracer, TRACE_LEGAL);
    g_auto(Path) path = {0};
    if (!follow(tracer, tracee, &path))
        return;
    trace.kind = (uint8_t)(path.result >> 8) ? TRACE_LEGAL : TRACE_ILLEGAL;
    if (path.has_virtual_call || trace.kind == TRACE_LEGAL)
        keep(tracer, trace, path.has_virtual_call ? &path : NULL);
}

/* Runs until the compiler pauses, or the conversion has ended. */
static void watch_legality(Tracer *tracer) {
    g_auto(Tracee) tracee = {0};
    LivePosition conversion = tracer->conversion;
    if (!attach(tracer, &tracee, conversion.thread))
        return;
    for (unsigned stops = 1; tracee_run_to(&tracee, conversion.address); stops++) {
        bool is_ours = TRACEE_REGISTER(&tracee, second_argument) == conversion.op_address;
        if ((is_ours || stops % STOPS_BETWEEN_LOOKS == 0) && !is_converting(tracer, &tracee))
            break;
        if (is_ours)
            trace_legality(tracer, &tracee);
    }
    if (live_state(tracer->live) != LIVE_PAUSED_BEFORE_ATTEMPT)
        tracer->conversion.address = 0;
}

/* Its location may have changed by `step`. */
static const IrOp *op_as_made(HistoryCursor *cursor, int64_t step, uint32_t id) {
    const Ir *ir = history_seek(cursor, step);
    const IrOp *op = ir ? ir_op(ir, id) : NULL;
    ir = op ? history_seek(cursor, op->stamp.born) : NULL;
    return ir ? ir_op(ir, id) : NULL;
}

static bool is_same_op(Tracer *tracer, uint32_t id) {
    History *history = live_history(tracer->live);
    const IrOp *op = op_as_made(tracer->cursor, history_step_count(history) - 1, id);
    return op && g_str_equal(op->form->name, tracer->op_name) &&
           op->location.line == tracer->location.line &&
           op->location.column == tracer->location.column;
}

/* Returns whether it has let the compiler run on to another pause. */
static bool heed_pause(Tracer *tracer) {
    LivePosition coming = live_position(tracer->live);
    tracer->has_resumed = false;
    if (!tracer->is_checked && !(tracer->is_checked = is_same_op(tracer, coming.op))) {
        error_fail(tracer->error, "the rerun made other ops than were recorded. Either the "
                                  "compiler has changed, or it is not deterministic");
    } else if (coming.rule) {
        trace_attempt(tracer, coming);
    } else if (coming.address && !tracer->plan->glob) {
        tracer->conversion = coming;
        tracer->conversion_frame = history_open_frame(live_history(tracer->live));
    } else if (coming.op_facts &&
               (!tracer->result->facts ||
                place_of(tracer, TRACE_LEGAL).after_step <= tracer->plan->step)) {
        tracer->result->facts = coming.op_facts;
    }
    return tracer->has_resumed && live_state(tracer->live) == LIVE_PAUSED_BEFORE_ATTEMPT;
}

/* The frames of a run are numbered in a row. */
static bool find_run(Tracer *tracer, HistoryFrame *run) {
    History *history = tracer->plan->history;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    const IrOp *op = op_as_made(cursor, tracer->plan->step, tracer->plan->op);
    HistoryStep step;
    if (!op || !history_step(history, tracer->plan->step, &step) ||
        !history_enclosing(history, step.frame.id, WIRE_FRAME_RUN, run))
        return false;
    tracer->op_name = g_strdup(op->form->name);
    tracer->location = op->location;
    for (uint32_t id = run->id + 1;
         history_frame(history, id, &tracer->followed.stage) && tracer->followed.stage.parent;
         id++) {
        if (tracer->followed.stage.parent == run->id &&
            tracer->followed.stage.kind != WIRE_FRAME_TRANSLATION) {
            tracer->followed.stage_name =
                step_name_of_stage(history, cursor, &tracer->followed.stage);
            return true;
        }
    }
    return false;
}

/* The shell stays, so that the compiler is no child of irstep's. An input that is a file is opened
 * anew, and any other may be the user's terminal or a client's pipe. */
static GStrv wrap_command(char *const *command) {
    struct stat input;
    bool is_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", "\"$@\" <\"$0\"; exit",
                            is_file ? "/dev/stdin" : "/dev/null", NULL);
    g_strv_builder_addv(words, (const char **)command);
    return g_strv_builder_end(words);
}

static void run_until(Tracer *tracer, int64_t last_step) {
    Live *live = tracer->live;
    Progress progress = tracer->plan->progress;
    live_allow(live, G_MAXINT64, false);
    while (!*tracer->error && live_state(live) != LIVE_ENDED) {
        int64_t steps = history_step_count(live_history(live)) - tracer->followed.extra_steps;
        bool is_new_pause = false;
        if (!progress_report(progress, "tracing, at step %" G_GINT64_FORMAT " of the rerun", steps))
            error_fail(tracer->error, "interrupted");
        else if (tracer->followed.is_found && steps > last_step + (last_step / 8) + SPARE_STEPS)
            return;
        else if (live_state(live) == LIVE_PAUSED_BEFORE_ATTEMPT)
            is_new_pause = heed_pause(tracer);
        if (*tracer->error || live_state(live) == LIVE_ENDED || is_new_pause)
            continue;
        if (tracer->conversion.address) {
            watch_legality(tracer);
        } else {
            live_allow(live, G_MAXINT64, false);
            live_wait(live, -1);
        }
    }
}

static void rerun(Tracer *tracer, const HistoryFrame *run, const char *folder) {
    History *history = tracer->plan->history;
    g_auto(GStrv) command = wrap_command(tracer->plan->launch->command);
    g_autofree char *recording = g_canonicalize_filename("rerun.irstep", folder);
    g_autofree char *timed_out = history_meta(history, "timed_out_after");
    Launch launch = *tracer->plan->launch;
    launch.command = command;
    launch.recording = recording;
    launch.checks_round_trip = false;
    launch.timeout = timed_out ? g_ascii_strtod(timed_out, NULL) + SPARE_SECONDS : 0;
    Choices choices;
    choices_init(&choices);
    choices_load(&choices, history);
    Guide *guide = guide_start(&launch, &choices, &(GuideLimit){0}, tracer->error);
    choices_clear(&choices);
    if (!guide)
        return;
    guide_follow(guide, &tracer->followed);
    tracer->live = guide_live(guide);
    tracer->cursor = history_cursor_new(live_history(tracer->live));
    run_until(tracer, run->end_step != HISTORY_NONE ? run->end_step : history_step_count(history));
    if (!*tracer->error && !tracer->followed.is_found)
        error_fail(tracer->error,
                   "the rerun did not compile the IR that was recorded. If the input "
                   "has changed, or a cache holds the result, record it again");
    history_cursor_free(tracer->cursor);
    guide_end(guide, *tracer->error ? NULL : tracer->error);
}

bool trace_run(const TracePlan *plan, TraceResult *result, GError **error) {
    *result = (TraceResult){.traces = g_array_new(FALSE, FALSE, sizeof(Trace))};
    g_array_set_clear_func(result->traces, clear_trace);
    g_autoptr(TemporaryPath) folder =
        child_check(plan->launch, error) ? temporary_folder(error) : NULL;
    if (!folder)
        return false;
    GError *cause = NULL;
    Tracer tracer = {.plan = plan, .result = result, .error = &cause, .followed.op = plan->op};
    HistoryFrame run;
    if (find_run(&tracer, &run))
        rerun(&tracer, &run, folder);
    step_name_clear(&tracer.followed.stage_name);
    g_free(tracer.op_name);
    if (cause)
        g_propagate_error(error, cause);
    return cause == NULL;
}
