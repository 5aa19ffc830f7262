#include "debugger/live/timing.h"

#include "debugger/live/processes.h"
#include "debugger/native/sampler.h"

enum {
    LOOK_MICROSECONDS = 9000,
    /* A sample tells what its thread does for so long, which allows for a busy machine. */
    WORK_MICROSECONDS = 200000,
    NANOSECONDS_A_MICROSECOND = 1000,
};

struct Timing {
    Link *link;
    HistoryRecorder *recorder;
    NativeSampler *sampler;
    GPtrArray *copies; /* WireStackCopy * that are ready, the earliest last */
    GArray *outside;   /* HistoryOutside */
    gint64 looked_at;
    HistoryWork work; /* of the last sample outside passes */
    gint64 sampled_at;
};

Timing *timing_new(Link *link, const Native *native, HistoryRecorder *recorder) {
    Timing *timing = g_new(Timing, 1);
    *timing = (Timing){.link = link,
                       .recorder = recorder,
                       .sampler = native_sampler_new(native, recorder),
                       .copies = g_ptr_array_new(),
                       .outside = history_outside_new(),
                       .looked_at = g_get_monotonic_time()};
    link->control->wants_stacks = true;
    return timing;
}

void timing_free(Timing *timing) {
    if (!timing)
        return;
    native_sampler_free(timing->sampler);
    g_ptr_array_unref(timing->copies);
    g_array_unref(timing->outside);
    g_free(timing);
}

static int compare_latest_first(const void *left, const void *right) {
    uint64_t a = (*(WireStackCopy *const *)left)->written;
    uint64_t b = (*(WireStackCopy *const *)right)->written;
    return (a < b) - (a > b);
}

bool timing_collect(Timing *timing) {
    if (!timing)
        return false;
    WireControl *control = timing->link->control;
    g_ptr_array_set_size(timing->copies, 0);
    for (size_t i = 0; i < WIRE_STACK_COPIES; i++)
        if (__atomic_load_n(&control->copy_states[i], __ATOMIC_ACQUIRE) == WIRE_COPY_READY)
            g_ptr_array_add(timing->copies, wire_stack_copies(control) + i);
    g_ptr_array_sort(timing->copies, compare_latest_first);
    return timing->copies->len > 0;
}

void timing_catch_up(Timing *timing) {
    while (timing && timing->copies->len) {
        WireControl *control = timing->link->control;
        const WireStackCopy *copy = timing->copies->pdata[timing->copies->len - 1];
        if (copy->has_lock && copy->written > link_position(timing->link))
            return;
        if (copy->has_lock) {
            native_sampler_record(timing->sampler, copy);
        } else {
            timing->work = native_sampler_work(timing->sampler, copy);
            timing->sampled_at = g_get_monotonic_time();
        }
        __atomic_store_n(&control->copy_states[copy - wire_stack_copies(control)], WIRE_COPY_FREE,
                         __ATOMIC_RELEASE);
        g_ptr_array_set_size(timing->copies, (gint)timing->copies->len - 1);
    }
}

static bool is_at_work(GPid process) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", process);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *name = g_build_filename("task", thread, "stat", NULL);
        g_auto(GStrv) fields = process_fields(process, name);
        if (g_strcmp0(*fields, "R") == 0 || g_strcmp0(*fields, "D") == 0)
            return true;
    }
    return false;
}

/* The youngest generation comes first, since a parent mostly waits. If none works, the command. */
static GPid find_worker(GPid command) {
    g_autoptr(GArray) tree = processes_of_tree(command);
    guint last = tree->len - 1;
    while (last && !is_at_work(g_array_index(tree, GPid, last)))
        last--;
    return g_array_index(tree, GPid, last);
}

static void add_time(const Timing *timing, pid_t process, HistoryWork work, gint64 microseconds) {
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", process);
    g_autofree char *program = NULL;
    if (!g_file_get_contents(path, &program, NULL, NULL))
        return;
    g_strchomp(program);
    HistoryOutside *row = (void *)timing->outside->data;
    guint left = timing->outside->len;
    for (; left && (row->work != work || !g_str_equal(row->program, program)); left--)
        row++;
    int64_t nanoseconds = microseconds * NANOSECONDS_A_MICROSECOND;
    if (left)
        row->nanoseconds += nanoseconds;
    else
        g_array_append_vals(timing->outside,
                            &(HistoryOutside){g_steal_pointer(&program), work, nanoseconds}, 1);
}

static bool has_probe(const Link *link, pid_t process) {
    for (guint i = 0; i < link->peers->len; i++)
        if (g_array_index(link->peers, LinkPeer, i).pid == process)
            return true;
    return false;
}

/* All the time since the last look goes to the program that is at work now, but for any time in
 * which the lock was held or the compiler waited for its probe. */
void timing_look(Timing *timing, pid_t command) {
    gint64 now = g_get_monotonic_time();
    if (!timing || !command || now < timing->looked_at + LOOK_MICROSECONDS)
        return;
    const Link *link = timing->link;
    gint64 idle_since = (gint64)link->control->idle_since * G_TIME_SPAN_MILLISECOND;
    gint64 since = MAX(MAX(timing->looked_at, link->served_at), idle_since);
    timing->looked_at = now;
    if (link_holder(link) || offers_building(link->offers) || since >= now)
        return;
    pid_t worker = find_worker(command);
    bool is_sampled = timing->sampled_at > MAX(now - WORK_MICROSECONDS, idle_since);
    HistoryWork work = is_sampled && has_probe(link, worker) ? timing->work : HISTORY_WORK_OWN;
    add_time(timing, worker, idle_since ? work : HISTORY_WORK_START, now - since);
}

void timing_finish(Timing *timing) {
    for (guint i = 0; timing && i < timing->outside->len; i++)
        history_recorder_outside(timing->recorder,
                                 &g_array_index(timing->outside, HistoryOutside, i));
}
