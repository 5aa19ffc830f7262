#include "history/profile/profile.h"

#include "history/ask/stats.h"
#include "history/profile/hot.h"
#include "history/profile/lines.h"
#include "history/store/samples.h"

typedef struct {
    History *history;
    Profile *profile;
    GHashTable *passes;  /* ProfilePass *, by name */
    GHashTable *rules;   /* ProfileRule *, by rule_key */
    GHashTable *rule_of; /* the same, by the number of a pattern or a fold */
    GHashTable *hot;     /* HotCounter *, by ProfilePass * */
    GArray *calls;       /* Call, by frame */
} Builder;

/* The innermost pass at or around a frame. */
typedef struct {
    ProfilePass *pass; /* NULL for none */
    uint32_t frame, outer_frame;
    bool is_timed;
} Call;

static void free_pass(void *pass) {
    g_clear_pointer(&((ProfilePass *)pass)->functions, g_array_unref);
    g_free(pass);
}

static void free_hot(void *counter) {
    hot_counter_free(counter);
}

void profile_free(Profile *profile) {
    g_ptr_array_unref(profile->passes);
    g_ptr_array_unref(profile->rules);
    g_ptr_array_unref(profile->lines);
    g_free(profile);
}

/* A damaged recording may hold any number. */
static void add_time(int64_t *sum, int64_t nanoseconds) {
    if (__builtin_add_overflow(*sum, nanoseconds, sum))
        *sum = INT64_MAX;
}

static Call call_at(const Builder *builder, uint32_t frame) {
    return g_array_index(builder->calls, Call, frame < builder->calls->len ? frame : 0);
}

static ProfilePass *pass_named(const Builder *builder, const char *name) {
    ProfilePass *pass = g_hash_table_lookup(builder->passes, name);
    if (!pass) {
        pass = g_memdup2(&(ProfilePass){.name = name, .growth.step = HISTORY_NONE}, sizeof *pass);
        g_ptr_array_add(builder->profile->passes, pass);
        g_hash_table_insert(builder->passes, (void *)name, pass);
    }
    return pass;
}

static void add_call_time(const Builder *builder, Call call, int64_t nanoseconds) {
    add_time(&call.pass->own_nanoseconds, nanoseconds);
    Call outer = call_at(builder, call.outer_frame);
    if (outer.is_timed)
        add_time(&outer.pass->own_nanoseconds, -nanoseconds);
    while (outer.pass && outer.pass != call.pass)
        outer = call_at(builder, outer.outer_frame);
    if (!outer.pass)
        add_time(&call.pass->nanoseconds, nanoseconds);
}

static void add_frames(const Builder *builder) {
    g_array_set_size(builder->calls, 1);
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(builder->history, id, &frame); id++) {
        Call call = call_at(builder, frame.parent);
        if ((frame.kind == WIRE_FRAME_PASS || frame.kind == WIRE_FRAME_TRANSLATION) &&
            !frame.auxiliary) {
            call = (Call){pass_named(builder, frame.name), id, call.frame,
                          frame.nanoseconds != HISTORY_NONE};
            call.pass->times++;
            call.pass->is_partly_timed |= !call.is_timed;
            add_call_time(builder, call, MAX(frame.nanoseconds, 0));
        }
        g_array_append_val(builder->calls, call);
    }
}

static ProfileRule *rule_like(const Builder *builder, HistoryRule model) {
    bool is_pass = model.kind == WIRE_STEP_PASS;
    g_autofree char *key =
        g_strdup_printf("%u %u\n%s\n%s\n%s", model.kind, model.benefit, model.name,
                        is_pass ? "" : model.op_name, model.cxx_symbol);
    ProfileRule *rule = g_hash_table_lookup(builder->rules, key);
    if (!rule) {
        rule = g_memdup2(&(ProfileRule){model, {.step = HISTORY_NONE}}, sizeof *rule);
        g_ptr_array_add(builder->profile->rules, rule);
        g_hash_table_insert(builder->rules, g_steal_pointer(&key), rule);
    }
    return rule;
}

static void add_rules(const Builder *builder) {
    g_autoptr(GArray) stats = history_stats(builder->history, HISTORY_BY_TIME);
    for (guint i = 0; i < stats->len; i++)
        rule_like(builder, g_array_index(stats, HistoryStat, i).rule);
}

static ProfileRule *rule_of_step(const Builder *builder, const HistoryStep *step) {
    if (step->rule.kind == WIRE_STEP_LOAD)
        return NULL;
    if (!history_step_kind(step->rule.kind)->is_attempt) {
        const ProfilePass *pass = call_at(builder, step->frame.id).pass;
        return rule_like(builder, (HistoryRule){.kind = pass ? WIRE_STEP_PASS : WIRE_STEP_DRIVER,
                                                .name = pass ? pass->name : "outside any pass",
                                                .op_name = "",
                                                .cxx_symbol = "",
                                                .action = ""});
    }
    void *number = GUINT_TO_POINTER(step->rule.id);
    if (!g_hash_table_contains(builder->rule_of, number))
        g_hash_table_insert(builder->rule_of, number, rule_like(builder, step->rule));
    return g_hash_table_lookup(builder->rule_of, number);
}

static void grow(ProfileGrowth *growth, int64_t step, int64_t ops) {
    growth->ops += ops;
    if (growth->step == HISTORY_NONE || ops > growth->most_ops) {
        growth->step = step;
        growth->most_ops = MAX(ops, 0);
    }
}

static bool add_step(const Builder *builder, LineCounter *counter, const HistoryStep *step) {
    ProfileRule *rule = rule_of_step(builder, step);
    int64_t added = 0;
    if (!line_counter_follow(counter, step, rule, &added))
        return false;
    Call call = call_at(builder, step->frame.id);
    if (rule)
        grow(&rule->growth, step->number, added);
    if (call.pass)
        grow(&call.pass->growth, step->number, added);
    if (call.pass && !call.is_timed)
        add_call_time(builder, call, MAX(step->nanoseconds, 0));
    return true;
}

static bool add_steps(const Builder *builder, HistoryCursor *cursor) {
    LineCounter *counter = line_counter_new(builder->history, cursor, builder->profile->lines);
    bool is_whole = true;
    HistoryStep step;
    for (int64_t number = 0; is_whole && history_step(builder->history, number, &step); number++)
        is_whole = add_step(builder, counter, &step);
    line_counter_finish(counter);
    return is_whole;
}

static void add_sample(void *context, uint32_t frame, const GArray *functions) {
    const Builder *builder = context;
    ProfilePass *pass = call_at(builder, frame).pass;
    if (pass && !g_hash_table_contains(builder->hot, pass))
        g_hash_table_insert(builder->hot, pass, hot_counter_new());
    if (pass)
        hot_counter_add(g_hash_table_lookup(builder->hot, pass), functions);
}

static void report_hot(void *pass, void *counter, G_GNUC_UNUSED void *context) {
    hot_counter_report(counter, pass);
}

Profile *profile_new(History *history, HistoryCursor *cursor) {
    g_autoptr(Profile) profile = g_new(Profile, 1);
    *profile =
        (Profile){g_ptr_array_new_with_free_func(free_pass), g_ptr_array_new_with_free_func(g_free),
                  g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) passes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) rule_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) hot = g_hash_table_new_full(NULL, NULL, NULL, free_hot);
    g_autoptr(GArray) calls = g_array_new(FALSE, TRUE, sizeof(Call));
    Builder builder = {history, profile, passes, rules, rule_of, hot, calls};
    add_frames(&builder);
    add_rules(&builder);
    history_scan_samples(history, add_sample, &builder);
    g_hash_table_foreach(hot, report_hot, NULL);
    return add_steps(&builder, cursor) ? g_steal_pointer(&profile) : NULL;
}
