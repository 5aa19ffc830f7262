#include "debugger/condition.h"

#include "debugger/glob.h"
#include "debugger/native/pattern_line.h"
#include "history/ask/grep.h"
#include "history/store/calls.h"
#include "history/store/transforms.h"

void condition_free(void *condition) {
    Condition *own = condition;
    if (!own)
        return;
    g_free(own->text);
    g_strfreev(own->globs);
    g_clear_pointer(&own->setters, g_hash_table_unref);
    g_clear_pointer(&own->regex, g_regex_unref);
    g_clear_pointer(&own->parts, g_ptr_array_unref);
    g_free(own);
}

static bool names_pattern(char *const *globs, const HistoryRule *rule) {
    if (rule->kind != WIRE_STEP_PATTERN)
        return false;
    g_autofree char *title = history_rule_title(rule);
    return glob_matches_any(globs, title) || glob_matches_any(globs, rule->cxx_symbol);
}

bool condition_pattern_is_known(History *history, const char *glob) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    glob_add_pattern(builder, glob);
    g_auto(GStrv) globs = g_strv_builder_end(builder);
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(history, id, &rule); id++)
        if (names_pattern(globs, &rule))
            return true;
    return false;
}

static bool names_pass(char *const *globs, History *history, const HistoryStep *step, bool entry) {
    HistoryFrame frame = step->frame;
    do
        if (frame.kind == WIRE_FRAME_PASS && (!entry || frame.first_step == step->number) &&
            glob_matches_any(globs, frame.name))
            return true;
    while (frame.parent && history_frame(history, frame.parent, &frame));
    return false;
}

static bool is_at(const Condition *condition, HistoryLocation location) {
    return location.line == condition->line && glob_matches_any(condition->globs, location.file);
}

static bool is_setter_of(const Condition *condition, History *history, const HistoryRule *rule) {
    g_autofree char *title = history_rule_title(rule);
    if (!g_hash_table_contains(condition->setters, title)) {
        g_auto(HistoryCxxLine) line = {0};
        bool is_it = pattern_setter_line(history, rule, &line) &&
                     is_at(condition, (HistoryLocation){line.file, line.line, 0});
        g_hash_table_insert(condition->setters, g_strdup(title), GINT_TO_POINTER(is_it));
    }
    return g_hash_table_lookup(condition->setters, title) != NULL;
}

static bool was_made_at(const Condition *condition, History *history, const HistoryStep *step) {
    g_autoptr(GArray) calls = history_calls(history, step->number);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < calls->len; i++) {
        uint32_t number = g_array_index(calls, HistoryCall, i).line;
        g_auto(HistoryCxxLine) line = {0};
        if (g_hash_table_add(seen, GUINT_TO_POINTER(number)) &&
            history_cxx_line(history, number, &line) &&
            is_at(condition, (HistoryLocation){line.file, line.line, 0}))
            return true;
    }
    return pattern_was_silent(history, step) && is_setter_of(condition, history, &step->rule);
}

bool condition_near_lines(const Condition *condition, History *history, ConditionNearLines *near) {
    *near = (ConditionNearLines){0};
    if (!condition->is_cxx)
        return false;
    for (uint32_t number = 1;; number++) {
        g_auto(HistoryCxxLine) line = {0};
        if (!history_cxx_line(history, number, &line))
            return near->below != condition->line;
        if (!glob_matches_any(condition->globs, line.file))
            continue;
        if (line.line <= condition->line)
            near->below = MAX(near->below, line.line);
        else if (!near->above || line.line < near->above)
            near->above = line.line;
    }
}

static bool names_transform(const Condition *condition, History *history, const HistoryStep *step,
                            bool entry) {
    HistoryTransform transform = {.frame.parent = step->frame.id};
    while (history_transform(history, transform.frame.parent, &transform))
        if ((!entry || transform.frame.first_step == step->number) &&
            (condition->kind == CONDITION_LINE
                 ? is_at(condition, transform.location)
                 : glob_matches_any(condition->globs, transform.frame.name)))
            return true;
    return false;
}

static bool has_part(const Condition *condition, History *history, HistoryCursor *cursor,
                     const HistoryStep *step, bool entry, bool that_holds) {
    for (guint i = 0; i < condition->parts->len; i++)
        if (condition_holds(condition->parts->pdata[i], history, cursor, step, entry) == that_holds)
            return true;
    return false;
}

bool condition_holds(const Condition *condition, History *history, HistoryCursor *cursor,
                     const HistoryStep *step, bool entry) {
    char *const *globs = condition->globs;
    switch (condition->kind) {
    case CONDITION_PATTERN:
        return names_pattern(globs, &step->rule);
    case CONDITION_OP:
        return glob_matches_any(globs, step->rule.op_name) ||
               names_transform(condition, history, step, entry);
    case CONDITION_PASS:
        return names_pass(globs, history, step, entry);
    case CONDITION_SYMBOL:
        return glob_matches_any(globs, step->symbol);
    case CONDITION_LINE:
        return is_at(condition, step->location) ||
               names_transform(condition, history, step, entry) ||
               (condition->is_cxx && was_made_at(condition, history, step));
    case CONDITION_TEXT:
        return history_grep_hits(history, cursor, step->number, condition->regex);
    case CONDITION_NOT:
        return has_part(condition, history, cursor, step, false, false);
    case CONDITION_AND:
        return !has_part(condition, history, cursor, step, false, false);
    case CONDITION_OR:
        return has_part(condition, history, cursor, step, entry, true);
    default:
        return glob_matches_any(globs, history_kind_word(step->rule.kind));
    }
}
