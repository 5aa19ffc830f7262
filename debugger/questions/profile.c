#include "history/profile/profile.h"
#include "debugger/questions/answer.h"
#include "history/ask/words.h"
#include "history/store/samples.h"

static json_t *describe_outside(const HistoryOutside *outside) {
    bool is_llvm = outside->work == HISTORY_WORK_LLVM;
    return DATA(FIELD("by", "outside"), FIELD("name", is_llvm ? "LLVM" : outside->program),
                FIELD("nanoseconds", outside->nanoseconds), FIELD("ops_added", 0),
                FIELD("program", outside->program),
                FIELD("work", history_work_word(outside->work)));
}

static json_t *describe_functions(History *history, const GArray *functions) {
    json_t *list = json_array();
    for (guint i = 0; functions && i < functions->len; i++) {
        ProfileFunction one = g_array_index(functions, ProfileFunction, i);
        json_array_append_new(
            list, DATA(FIELD("name", data_take_text(history_function_name(history, one.function))),
                       FIELD("samples", one.samples), FIELD("own_samples", one.own_samples)));
    }
    return list;
}

static json_t *describe_pass(History *history, const ProfilePass *pass) {
    return DATA(FIELD("by", "pass"), FIELD("name", pass->name),
                FIELD("nanoseconds", MAX(pass->nanoseconds, pass->own_nanoseconds)),
                FIELD("own_nanoseconds", MAX(pass->own_nanoseconds, 0)),
                FIELD("ops_added", json_integer(pass->growth.ops)),
                FIELD("step", pass->growth.step), FIELD("times", pass->times),
                FIELD("partly_timed", pass->is_partly_timed), FIELD("samples", pass->samples),
                FIELD("functions", describe_functions(history, pass->functions)));
}

static json_t *describe_rule(const ProfileRule *counted) {
    const HistoryRule *rule = &counted->rule;
    return DATA_ADD(data_of_rule(rule), FIELD("by", "rule"),
                    FIELD("nanoseconds", rule->nanoseconds),
                    FIELD("ops_added", json_integer(counted->growth.ops)),
                    FIELD("step", counted->growth.step), FIELD("attempts", rule->attempts),
                    FIELD("applied", rule->applied), FIELD("rolled_back", rule->rolled_back));
}

static json_t *describe_causes(History *history, const ProfileLine *line) {
    json_t *list = json_array();
    HistoryStep step;
    for (const ProfileCause *cause = line->causes; cause < line->causes + line->cause_count;
         cause++)
        if (history_step(history, cause->first_step, &step))
            json_array_append_new(
                list, DATA_ADD(data_of_rule(&cause->rule->rule), FIELD("ops_added", cause->ops),
                               FIELD("step", step.number),
                               FIELD("passes", data_of_passes(history, step.frame.id))));
    return list;
}

static json_t *describe_line(History *history, const ProfileLine *line) {
    HistoryLocation at = line->location;
    return DATA(FIELD("by", "line"),
                FIELD("name", data_take_text(g_strdup_printf("%s:%u", at.file, at.line))),
                FIELD("nanoseconds", line->nanoseconds), FIELD("ops_added", line->most_ops),
                FIELD("ops_left", line->ops), FIELD("step", line->step),
                FIELD("location", data_of_location(at)),
                FIELD("source", data_of_source(history, at)), FIELD("ops_loaded", line->loaded_ops),
                FIELD("causes", describe_causes(history, line)));
}

/* What a row is ranked by. */
typedef struct {
    const void *subject;
    int64_t nanoseconds, ops;
} Entry;

static int by_time(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

static int by_ops(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    return (a->ops < b->ops) - (a->ops > b->ops);
}

/* Keeps the `top` slowest and the `top` that added most, the slowest first. */
static void rank(GArray *entries, guint top) {
    g_array_sort(entries, by_ops);
    g_autoptr(GHashTable) largest = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < MIN(top, entries->len) && g_array_index(entries, Entry, i).ops > 0; i++)
        g_hash_table_add(largest, (void *)g_array_index(entries, Entry, i).subject);
    g_array_sort(entries, by_time);
    guint kept = 0;
    for (guint i = 0; i < entries->len; i++) {
        Entry entry = g_array_index(entries, Entry, i);
        if (i < top || g_hash_table_contains(largest, entry.subject))
            g_array_index(entries, Entry, kept++) = entry;
    }
    g_array_set_size(entries, kept);
}

typedef enum { BY_PASS, BY_OUTSIDE, BY_RULE, BY_LINE } Grouping;
static const char GROUPINGS[] = "pass|outside|rule|line";

static Entry entry_of(Grouping grouping, const void *subject) {
    const ProfilePass *pass = subject;
    const ProfileRule *rule = subject;
    const ProfileLine *line = subject;
    switch (grouping) {
    case BY_PASS:
        return (Entry){subject, pass->own_nanoseconds, pass->growth.ops};
    case BY_RULE:
        return (Entry){subject, rule->rule.nanoseconds, rule->growth.ops};
    case BY_LINE:
        return (Entry){subject, line->nanoseconds, line->most_ops};
    default:
        return (Entry){subject, ((const HistoryOutside *)subject)->nanoseconds, 0};
    }
}

static json_t *describe(History *history, Grouping grouping, const void *subject) {
    switch (grouping) {
    case BY_PASS:
        return describe_pass(history, subject);
    case BY_RULE:
        return describe_rule(subject);
    case BY_LINE:
        return describe_line(history, subject);
    default:
        return describe_outside(subject);
    }
}

static double total_time(Grouping grouping, const GPtrArray *subjects) {
    double total = 0;
    for (guint i = 0; i < subjects->len; i++)
        total += (double)MAX(entry_of(grouping, subjects->pdata[i]).nanoseconds, 0);
    return total;
}

static bool answer_profile(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                           G_GNUC_UNUSED GError **error) {
    History *history = scope->history;
    g_autoptr(Profile) profile = profile_new(history, scope->cursor);
    if (!profile)
        return false;
    g_autoptr(GArray) spent = history_outside(history);
    g_autoptr(GPtrArray) outside = g_ptr_array_new();
    for (guint i = 0; i < spent->len; i++)
        g_ptr_array_add(outside, &g_array_index(spent, HistoryOutside, i));
    const GPtrArray *subjects[] = {[BY_PASS] = profile->passes,
                                   [BY_OUTSIDE] = outside,
                                   [BY_RULE] = profile->rules,
                                   [BY_LINE] = profile->lines};
    DATA_ADD(answer->about, FIELD("top", data_number(arguments, "top")),
             FIELD("imported", history_is_imported(history)),
             FIELD("growing", json_boolean(history_state(history) == HISTORY_GROWING)),
             FIELD("seconds_in_passes", json_real(total_time(BY_PASS, profile->passes) / 1e9)),
             FIELD("seconds_outside", json_real(total_time(BY_OUTSIDE, outside) / 1e9)));
    int64_t top = data_get(arguments, "top") ? data_number(arguments, "top") : G_MAXUINT;
    g_auto(GStrv) words = g_strsplit(GROUPINGS, "|", -1);
    for (Grouping grouping = 0; grouping < G_N_ELEMENTS(subjects); grouping++) {
        if (data_get(arguments, "by") && !data_is(arguments, "by", words[grouping]))
            continue;
        g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
        for (guint i = 0; i < subjects[grouping]->len; i++) {
            Entry entry = entry_of(grouping, subjects[grouping]->pdata[i]);
            g_array_append_val(entries, entry);
        }
        rank(entries, (guint)MIN(top, G_MAXUINT));
        for (guint i = 0; i < entries->len && progress_goes_on(scope->progress); i++)
            answer_row(answer,
                       describe(history, grouping, g_array_index(entries, Entry, i).subject));
    }
    return true;
}

const Question question_profile = {
    "profile", "Rank where the time went and where the ops came from", answer_profile,
    .parameters = {{"by", QUESTION_CHOICE, GROUPINGS, "Rank only these, and more of them",
                    .use = QUESTION_ALSO_OPTION},
                   {"top", QUESTION_NUMBER, "N",
                    "Of each kind, give the N slowest and the N that added most ops",
                    .use = QUESTION_OPTION}}};
