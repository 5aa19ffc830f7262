#include "debugger/live/live.h"

#include "debugger/live/child.h"
#include "debugger/live/deaths.h"
#include "debugger/live/link.h"
#include "debugger/live/processes.h"
#include "debugger/live/round_trip.h"
#include "debugger/live/timing.h"
#include "debugger/live/unseen.h"
#include "debugger/native/native.h"
#include "history/credentials.h"
#include "history/explain/loop_watch.h"
#include "history/record/recorder.h"
#include "history/store/file.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    COMMIT_MICROSECONDS = 100000,
    /* The probe rings only when the ring fills or it waits, and an exit makes no sound at all. */
    POLL_MILLISECONDS = 10,
    EXIT_POLL_MILLISECONDS = 1,
    /* A process closes its socket a moment before it can be reaped. */
    REAP_MILLISECONDS = 1000,
    /* What a compiler gets to remove its half-written files, before it is killed. */
    CLEAN_UP_MILLISECONDS = 2000,
    DRIVER_MILLISECONDS = 1000,
    /* What a command leaves running is watched this much longer: most of it is about to end. */
    SURVIVOR_MILLISECONDS = 500,
    SURVIVOR_STDERR_BYTES = 1 << 20,
    SAMPLE_COUNT = 12,
    SAMPLE_GAP_MILLISECONDS = 5,
    SAMPLE_MILLISECONDS = 5000,
    STDERR_READ_BYTES = 1 << 16,
    MAX_DRAIN_ROUNDS = 17, /* they empty a pipe of 1 MB, the most that a user may ask for */
};

struct Live {
    const Launch *launch;
    LiveStreams streams;
    HistoryRecorder *recorder;
    Explainer *explainer;
    LoopWatch *loop_watch;
    Native *native;
    RoundTripSearch *round_trip;
    Timing *timing;  /* NULL in an experiment */
    gint64 deadline; /* of --timeout; 0 for none */
    Link link;
    Child child;
    LiveState state;
    bool uncommitted;
    bool must_stop;
    GError *shortage; /* why the recording could not be whole */
    GString *stderr_text;
    Unseen unseen;
    Deaths deaths;
    bool is_experiment;        /* it may leave no process behind */
    bool was_interrupted;      /* the user has signalled the command */
    gint64 survivors_deadline; /* 0 until the command has ended */
    size_t survivors_stderr_bytes;
    LiveGuide guide;
};

History *live_history(Live *live) {
    return history_recorder_history(live->recorder);
}

LiveState live_state(const Live *live) {
    return live->state;
}

static bool copy_globs(char *field, char *const *globs, GError **error) {
    g_autofree char *lines = globs ? g_strjoinv("\n", (char **)globs) : g_strdup("");
    if (strlen(lines) < WIRE_GLOB_BYTES) {
        g_strlcpy(field, lines, WIRE_GLOB_BYTES);
        return true;
    }
    error_fail(error, "the globs pass the limit of %d bytes", WIRE_GLOB_BYTES - 1);
    return false;
}

static void describe_filter(Live *live, const char *key, const char *globs) {
    if (*globs)
        history_set_meta(live_history(live), key, globs);
}

static void describe_launch(Live *live) {
    const Launch *launch = live->launch;
    credentials_remember(launch->command);
    g_auto(GStrv) words = credentials_hide(launch->command);
    g_autofree char *command = launch_quote(words);
    g_autofree char *here = g_get_current_dir();
    history_begin(live_history(live));
    history_set_meta(live_history(live), "origin", "probe");
    history_set_meta(live_history(live), "command", command);
    history_set_meta(live_history(live), "directory", launch->directory ? launch->directory : here);
    history_set_meta(live_history(live), "check", launch_check_word(launch->check));
    describe_filter(live, "only_passes", live->link.control->only_passes);
    describe_filter(live, "only_symbols", live->link.control->only_symbols);
    history_recorder_commit(live->recorder);
}

static void watch_step(void *context, const HistoryNewStep *step) {
    Live *live = context;
    ExplainerLoop loop = loop_watch_step(live->loop_watch, step);
    if (!loop.period)
        return;
    explainer_add_loop(live->explainer, loop);
    live->must_stop = !live->launch->keep_loops;
}

Live *live_start(const Launch *launch, LiveStreams streams, GError **error) {
    g_autoptr(Live) live = g_new0(Live, 1);
    live->launch = launch;
    live->streams = streams;
    live->is_experiment = launch->environment != NULL;
    live->child = (Child){.stderr_pipe = -1, .preload = -1};
    live->stderr_text = g_string_new("");
    if (!child_check(launch, error) || !link_open(&live->link, launch->probes, error))
        return NULL;
    WireControl *control = live->link.control;
    control->check = launch->check;
    control->checks_round_trip = launch->checks_round_trip;
    control->step_limit = 1;
    if (!copy_globs(control->only_passes, launch->only_passes, error) ||
        !copy_globs(control->only_symbols, launch->only_symbols, error))
        return NULL;
    live->recorder = history_recorder_create(launch->recording, launch_is_bulky(launch), error);
    if (!live->recorder)
        return NULL;
    live->explainer = explainer_new(live_history(live));
    live->loop_watch = loop_watch_new();
    live->native = native_new(control, live->recorder);
    live->deaths = (Deaths){control, live->recorder, live->native, &live->unseen, .cut = CUT_NONE};
    live->round_trip = round_trip_search_new(control, live->recorder, live->explainer);
    if (!live->is_experiment)
        live->timing = timing_new(&live->link, live->native, live->recorder);
    history_recorder_watch(live->recorder, watch_step, live);
    if (!child_start(&live->child, launch, live->link.name, streams == LIVE_PASS_THROUGH, error))
        return NULL;
    if (live->child.forker)
        offers_inherit(live->link.offers, forker_offers(live->child.forker));
    describe_launch(live);
    return g_steal_pointer(&live);
}

/* A fork has the command line of the process that it was copied from. */
static void follow_round_trip(Live *live, IrSlice payload) {
    g_auto(GStrv) command = live->child.forker ? g_strdupv(live->launch->command)
                                               : process_command(live_position(live).pid);
    if (!round_trip_is_needless(command) && !round_trip_search_feed(live->round_trip, payload))
        link_add_loss(&live->link, "whether the IR parses back");
}

/* False if the ring was empty. */
static bool record_messages(Live *live) {
    live->uncommitted |= timing_collect(live->timing);
    bool has_news = link_fill(&live->link);
    timing_catch_up(live->timing);
    if (!has_news)
        return false;
    int64_t limit = live->launch->max_steps;
    WireMessage kind;
    IrSlice payload;
    while (!live->must_stop && link_next(&live->link, &kind, &payload)) {
        if (kind == WIRE_STEP && limit && history_recorder_step_count(live->recorder) > limit)
            live->must_stop = true;
        else if (kind == WIRE_ROUND_TRIP)
            follow_round_trip(live, payload);
        else if (!native_feed(live->native, kind, payload) &&
                 !history_recorder_feed(live->recorder, kind, payload))
            break;
        timing_catch_up(live->timing);
    }
    live->uncommitted = true;
    deaths_note_progress(&live->deaths);
    return true;
}

static void read_stderr(Live *live) {
    char buffer[STDERR_READ_BYTES];
    ssize_t count =
        live->child.stderr_pipe < 0 ? -1 : read(live->child.stderr_pipe, buffer, sizeof buffer);
    if (count > 0)
        g_string_append_len(live->stderr_text, buffer, count);
    if (count == 0) {
        close(live->child.stderr_pipe);
        live->child.stderr_pipe = -1;
    }
}

static void record_stderr(Live *live) {
    GString *text = live->stderr_text;
    if (text->len == 0)
        return;
    if (live->streams == LIVE_PASS_THROUGH)
        fwrite(text->str, 1, text->len, stderr);
    g_autoptr(GString) hidden = credentials_hide_output(ir_string_slice(text));
    live->survivors_stderr_bytes += live->survivors_deadline ? text->len : 0;
    history_recorder_stderr(live->recorder, ir_string_slice(hidden ? hidden : text));
    g_string_truncate(text, 0);
    live->uncommitted = true;
}

/* Text that is read before the ring belongs to the step after the ring's last: having printed, the
 * probe waits for irstep before it sends that step. One read empties a pipe of the usual size. */
static bool record_all(Live *live) {
    uint32_t *holds_stderr = &live->link.control->holds_stderr;
    __atomic_store_n(holds_stderr, true, __ATOMIC_SEQ_CST);
    read_stderr(live);
    __atomic_store_n(holds_stderr, live->stderr_text->len > 0, __ATOMIC_SEQ_CST);
    bool busy = record_messages(live) || live->stderr_text->len;
    record_stderr(live);
    __atomic_store_n(holds_stderr, false, __ATOMIC_SEQ_CST);
    return busy;
}

static void describe_unseen(Live *live) {
    g_autofree char *text = unseen_describe(&live->unseen, &live->link);
    if (text)
        history_set_meta(live_history(live), "unseen", text);
}

static void describe_patched(Live *live) {
    g_auto(GStrv) files = offers_files(live->link.offers, true);
    g_autofree char *lines = g_strjoinv("\n", files);
    if (!*files)
        return;
    history_set_meta(live_history(live), "patched", lines);
    history_set_meta(live_history(live), "never_seen", WIRE_HEADERLESS_LIMITS);
}

/* Waits until the child has ended, and with `peers` all that have a probe. */
static void await_end(Live *live, bool peers, int milliseconds) {
    gint64 deadline = g_get_monotonic_time() + (milliseconds * G_TIME_SPAN_MILLISECOND);
    while ((!child_has_ended(&live->child) || (peers && link_has_peers(&live->link))) &&
           g_get_monotonic_time() < deadline) {
        link_poll(&live->link, NULL, 0, EXIT_POLL_MILLISECONDS);
        read_stderr(live);
    }
}

/* A process has died or left while it had the lock. The command may have more to compile. */
static void recover_from_death(Live *live, pid_t pid) {
    WireControl *control = live->link.control;
    if (control->out_of_memory) {
        error_fail(&live->shortage, "the compiler ran out of memory, of which it needs more while "
                                    "irstep watches it. The recording is unfinished");
        return;
    }
    int status = control->death_status ? (int)control->death_status - 1 : HISTORY_UNKNOWN_STATUS;
    if (!control->death_status && !control->leaving && pid == live->child.started_pid) {
        await_end(live, false, REAP_MILLISECONDS);
        status = live->child.pid ? HISTORY_UNKNOWN_STATUS : live->child.status;
    }
    record_stderr(live);
    deaths_add(&live->deaths, status);
    live->uncommitted = true;
    history_recorder_commit(live->recorder);
    History *history = live_history(live);
    control->terms = ir_terms_count(history_terms(history));
    control->rules = history_rule_count(history);
    control->steps = (uint32_t)history_step_count(history);
    link_free_lock(&live->link);
}

/* A compiler that is killed leaves its output behind, which make would take for built. Where a
 * driver runs it, removing that is the driver's job, so the driver must see it fail. A signal
 * would make it write a crash report. */
static void ask_to_end(Live *live) {
    live->link.control->must_exit = true;
    if (link_holder_is_front_end(&live->link) && link_signal_holder(&live->link))
        await_end(live, true, DRIVER_MILLISECONDS);
    child_signal(&live->child, SIGTERM);
    if (!live->child.own_group)
        link_signal_peers(&live->link, SIGTERM);
    child_signal(&live->child, SIGCONT);
    await_end(live, true, CLEAN_UP_MILLISECONDS);
    g_string_truncate(live->stderr_text, 0);
}

static void end(Live *live, HistoryState state) {
    if (live->link.control->has_let_go)
        child_pass_on_stderr(&live->child);
    else if (state != HISTORY_FINISHED)
        ask_to_end(live);
    link_cut(&live->link);
    child_clear(&live->child);
    if (state == HISTORY_FINISHED)
        deaths_finish(&live->deaths, &live->child);
    if (live->link.mlir_version)
        history_set_meta(live_history(live), "mlir_version", live->link.mlir_version);
    if (live->link.control->failed_processes)
        explainer_note_failed_process(live->explainer);
    describe_unseen(live);
    describe_patched(live);
    timing_finish(live->timing);
    /* A recording says that it has ended only once its findings are final. */
    history_recorder_finish(live->recorder, HISTORY_UNFINISHED, 0);
    explainer_finish(live->explainer, state, live->child.status);
    history_recorder_finish(live->recorder, state, live->child.status);
    live->uncommitted = false;
    live->state = LIVE_ENDED;
    if (live->guide.ended)
        live->guide.ended(live->guide.context);
}

void live_set_guide(Live *live, LiveGuide guide) {
    live->guide = guide;
}

void live_stop(Live *live) {
    if (live->recorder && live->state != LIVE_ENDED) {
        record_all(live);
        end(live, HISTORY_UNFINISHED);
    }
}

History *live_hand_over(Live *live) {
    if (!live)
        return NULL;
    live_stop(live);
    link_close(&live->link);
    g_clear_error(&live->shortage);
    explainer_free(live->explainer);
    loop_watch_free(live->loop_watch);
    timing_free(live->timing);
    native_free(live->native);
    round_trip_search_free(live->round_trip);
    History *history = history_recorder_hand_over(live->recorder);
    g_string_free(live->stderr_text, TRUE);
    g_free(live);
    return history;
}

void live_free(Live *live) {
    history_close(live_hand_over(live));
}

static void resume(Live *live) {
    if (live->state == LIVE_ENDED)
        return;
    if (live->state != LIVE_RUNNING)
        link_release(&live->link);
    live->state = LIVE_RUNNING;
}

void live_allow(Live *live, int64_t steps, bool pause_on_invalid) {
    WireControl *control = live->link.control;
    __atomic_store_n(&control->pause_on_invalid, pause_on_invalid, __ATOMIC_RELAXED);
    __atomic_store_n(&control->step_limit, (uint64_t)steps, __ATOMIC_RELAXED);
    if (steps > history_recorder_step_count(live->recorder))
        resume(live);
}

void live_allow_until_call(Live *live, int64_t call) {
    __atomic_store_n(&live->link.control->pause_at_call, (uint64_t)call, __ATOMIC_RELAXED);
    live_allow(live, G_MAXINT64, false);
}

bool live_choose(Live *live, const GArray *skips, char *const *disabled, GError **error) {
    WireControl *control = live->link.control;
    guint count = skips ? skips->len : 0;
    if (count > WIRE_MAX_SKIPS) {
        error_fail(error, "at most %d patterns can be skipped", WIRE_MAX_SKIPS);
        return false;
    }
    if (!copy_globs(control->disabled, disabled, error))
        return false;
    for (guint i = 0; i < count; i++)
        control->skips[i] = (uint64_t)g_array_index(skips, int64_t, i);
    control->skip_count = count;
    __atomic_add_fetch(&control->choices, 1, __ATOMIC_RELEASE);
    return true;
}

void live_set_questions(Live *live, LiveQuestions questions) {
    WireControl *control = live->link.control;
    control->ask_at_frames = questions.at_frames;
    control->ask_from_step = (uint64_t)questions.from_step;
    control->ask_op = questions.op;
    control->followed_op = questions.followed_op;
    g_strlcpy(control->ask_pass, questions.pass ? questions.pass : "", sizeof control->ask_pass);
}

void live_skip_attempt(Live *live) {
    WireControl *control = live->link.control;
    if (control->skip_count < WIRE_MAX_SKIPS)
        control->skips[control->skip_count++] = control->attempts;
    __atomic_add_fetch(&control->choices, 1, __ATOMIC_RELEASE);
}

void live_pause_at_attempt(Live *live) {
    live->state = LIVE_PAUSED_BEFORE_ATTEMPT;
}

static void ask_guide(Live *live, WireActivity activity) {
    WireControl *control = live->link.control;
    if (live->state != LIVE_RUNNING || !history_recorder_commit(live->recorder))
        return;
    if (activity == WIRE_ASKING_ABOUT_PASS)
        control->omits_pass = !live->guide.allows_pass(live->guide.context);
    else
        control->refuses_attempts = !live->guide.allows_attempts(live->guide.context);
    if (live->state == LIVE_RUNNING)
        link_release(&live->link);
}

static void follow_probe(Live *live, WireActivity activity) {
    const WireControl *control = live->link.control;
    if (activity == WIRE_ASKING_ABOUT_ATTEMPT || activity == WIRE_ASKING_ABOUT_PASS)
        ask_guide(live, activity);
    else if (activity == WIRE_PAUSED_BEFORE_ATTEMPT)
        live->state = LIVE_PAUSED_BEFORE_ATTEMPT;
    else if (activity == WIRE_PAUSED_AFTER_STEP && control->steps >= control->step_limit)
        live->state = LIVE_PAUSED;
    else if (activity != WIRE_RUNNING)
        link_release(&live->link);
}

static bool waits_for_survivors(Live *live) {
    gint64 now = g_get_monotonic_time();
    if (!live->survivors_deadline)
        live->survivors_deadline = now + (SURVIVOR_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    return now < live->survivors_deadline && live->survivors_stderr_bytes < SURVIVOR_STDERR_BYTES &&
           (link_has_peers(&live->link) || child_has_survivors(&live->child));
}

/* Whoever interrupts a script means its compiles too, but not a server that has left its group.
 * Returns whether a compile goes on. */
static bool part_from_survivors(Live *live) {
    Link *link = &live->link;
    if (live->is_experiment) {
        link_cut(link);
        child_kill_survivors(&live->child);
        return false;
    }
    if (live->was_interrupted)
        link_cut_group(link, live->child.own_group ? live->child.started_pid : getpgrp());
    const LinkPeer *holder = link_holder(link);
    bool is_compiling = holder && !holder->is_gone;
    live->unseen.survivors = link_let_go(link);
    return is_compiling;
}

static void advance(Live *live) {
    timing_look(live->timing, live->child.pid);
    bool ended = child_has_ended(&live->child);
    if (ended)
        link_poll(&live->link, NULL, 0, 0);
    ended = ended && !waits_for_survivors(live);
    WireActivity activity = link_activity(&live->link);
    const LinkPeer *holder = link_holder(&live->link);
    bool died = holder && holder->is_gone;
    pid_t dead = died ? holder->pid : 0;
    bool goes_on = ended && part_from_survivors(live);
    /* What a script leaves running may write for ever, so draining has a bound. */
    int rounds = ended || died || activity != WIRE_RUNNING ? MAX_DRAIN_ROUNDS : 1;
    while (record_all(live) && --rounds > 0 && !live->must_stop) {
    }
    if (died && !live->must_stop)
        recover_from_death(live, dead);
    live->unseen.has_other_survivors = ended && !live->is_experiment && !live->was_interrupted &&
                                       child_has_survivors(&live->child);
    if (history_failure(live_history(live)) || live->shortage)
        end(live, HISTORY_UNFINISHED);
    else if (live->must_stop)
        end(live, HISTORY_STOPPED);
    else if (ended)
        end(live, goes_on ? HISTORY_UNFINISHED : HISTORY_FINISHED);
    else if (died)
        live->state = LIVE_RUNNING;
    else
        follow_probe(live, activity);
}

static bool take_sample(Live *live, bool is_thorough) {
    WireControl *control = live->link.control;
    control->sample_is_thorough = is_thorough;
    uint32_t asked = __atomic_add_fetch(&control->samples_asked, 1, __ATOMIC_RELEASE);
    gint64 deadline = g_get_monotonic_time() + (SAMPLE_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    if (!link_signal_holder(&live->link))
        return false;
    while (__atomic_load_n(&control->samples_taken, __ATOMIC_ACQUIRE) != asked) {
        if (g_get_monotonic_time() > deadline || !link_holder(&live->link) ||
            link_holder(&live->link)->is_gone)
            return false;
        link_poll(&live->link, NULL, 0, EXIT_POLL_MILLISECONDS);
    }
    return true;
}

Backtrace *live_backtrace(Live *live) {
    const WireControl *control = live->link.control;
    g_autofree WireSample *samples = g_new(WireSample, SAMPLE_COUNT);
    uint32_t steps = control->steps;
    uint64_t attempts = control->attempts;
    size_t count = 0;
    while (live->state != LIVE_ENDED && count < SAMPLE_COUNT && take_sample(live, count == 0)) {
        samples[count++] = control->sample;
        g_usleep(SAMPLE_GAP_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    }
    if (count == 0)
        return NULL;
    Backtrace *backtrace = native_backtrace(live->native, samples, count);
    backtrace->new_steps = control->steps - steps;
    backtrace->rule = control->attempts == attempts ? control->running_rule : 0;
    return backtrace;
}

/* Stores where the compiler is, and in the meta table why it is stopped. */
static void stop_hang(Live *live, const char *key, const char *value) {
    g_autoptr(Backtrace) backtrace = live_backtrace(live);
    record_all(live);
    if (backtrace)
        history_recorder_hang(live->recorder, backtrace);
    history_recorder_commit(live->recorder);
    history_set_meta(live_history(live), key, value);
    end(live, HISTORY_STOPPED);
}

/* The time that the compiler waits for its probe to be built does not count. */
static void heed_timeout(Live *live) {
    double seconds = live->launch->timeout;
    if (seconds <= 0 || live->state != LIVE_RUNNING)
        return;
    if (!live->deadline || live_building(live))
        live->deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    if (g_get_monotonic_time() < live->deadline)
        return;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    stop_hang(live, "timed_out_after", g_ascii_formatd(text, sizeof text, "%g", seconds));
}

static void heed_endless_fold(Live *live) {
    const WireFold *fold = &live->link.control->fold;
    if (live->state != LIVE_RUNNING || live->launch->keep_loops ||
        !__atomic_load_n(&fold->is_endless, __ATOMIC_ACQUIRE))
        return;
    g_autofree char *op =
        g_strdup_printf("%u %.*s", fold->op, (int)sizeof fold->op_name, fold->op_name);
    stop_hang(live, "endless_fold", op);
}

/* False if the caller is wanted. */
static bool sleep_until_news(Live *live, int wake_file) {
    struct pollfd files[] = {{.fd = wake_file, .events = POLLIN},
                             {.fd = live->child.stderr_pipe, .events = POLLIN}};
    int timeout = live->child.stderr_pipe < 0 ? EXIT_POLL_MILLISECONDS : POLL_MILLISECONDS;
    return link_poll(&live->link, files, G_N_ELEMENTS(files), timeout) && !files[0].revents;
}

LiveState live_wait(Live *live, int wake_file) {
    if (live->state == LIVE_ENDED)
        return LIVE_ENDED;
    gint64 deadline = g_get_monotonic_time() + COMMIT_MICROSECONDS;
    bool undisturbed;
    do {
        undisturbed = live->state != LIVE_RUNNING || sleep_until_news(live, wake_file);
        advance(live);
        heed_endless_fold(live);
        heed_timeout(live);
    } while (undisturbed && live->state == LIVE_RUNNING && g_get_monotonic_time() < deadline);
    if (live->uncommitted && live->link.losses->len)
        describe_unseen(live);
    if (live->uncommitted)
        describe_patched(live);
    if (live->uncommitted && history_recorder_commit(live->recorder))
        explainer_update(live->explainer);
    if (live->uncommitted && history_failure(live_history(live)))
        end(live, HISTORY_UNFINISHED);
    live->uncommitted = false;
    return live->state;
}

LivePosition live_position(const Live *live) {
    const WireControl *control = live->link.control;
    if (live->state == LIVE_ENDED)
        return (LivePosition){0};
    const LinkPeer *holder = link_holder(&live->link);
    return (LivePosition){
        holder ? holder->pid : live->child.pid,
        __atomic_load_n(&control->running_rule, __ATOMIC_RELAXED),
        __atomic_load_n(&control->running_op, __ATOMIC_RELAXED),
        live->state == LIVE_PAUSED_BEFORE_ATTEMPT ? control->running_address : 0,
        (int)wire_holder_thread(__atomic_load_n(&control->holder, __ATOMIC_ACQUIRE)),
        control->followed_address,
        control->followed_facts};
}

NativeBinary *live_binary_at(const Live *live, uint64_t address, uint64_t *offset) {
    const LinkPeer *holder = link_holder(&live->link);
    return native_binary_at(live->native, holder ? holder->number : 0, address, offset);
}

const char *live_building(const Live *live) {
    return offers_building(live->link.offers);
}

void live_signal(Live *live, int signal_number) {
    live->was_interrupted = true;
    child_signal(&live->child, signal_number);
}

LiveCoverage live_coverage(const Live *live) {
    return unseen_coverage(&live->unseen, &live->link);
}

int live_exit_status(Live *live, GError **error) {
    History *history = live_history(live);
    if (!history_check(history, error))
        return LIVE_EXIT_OWN_FAILURE;
    if (live->shortage) {
        g_propagate_error(error, g_error_copy(live->shortage));
        return LIVE_EXIT_OWN_FAILURE;
    }
    if (history_state(history) == HISTORY_STOPPED)
        return LIVE_EXIT_STOPPED;
    if (live->link.mlir_version)
        return live->child.status;
    if (live->link.refusal) {
        g_propagate_error(error, g_error_copy(live->link.refusal));
        return LIVE_EXIT_OWN_FAILURE;
    }
    if (live->child.status != 0)
        return live->child.status;
    g_auto(GStrv) files = live_files(live);
    g_autofree char *command = launch_quote(live->launch->command);
    g_autofree char *reason = live->launch->probes->explain_silence(files, command);
    if (reason)
        error_fail(error, "nothing was recorded. %s", reason);
    else
        error_fail(error,
                   "nothing was recorded: %s loaded no MLIR that irstep could find.\nFor the way "
                   "to attach, run: irstep doctor -- %s",
                   live->launch->command[0], command);
    return LIVE_EXIT_OWN_FAILURE;
}

GStrv live_files(const Live *live) {
    return offers_files(live->link.offers, false);
}
