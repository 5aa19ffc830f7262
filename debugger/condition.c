#include "debugger/condition.h"

#include "debugger/glob.h"
#include "history/store/transforms.h"

const char *condition_word(ConditionKind kind) {
    static const char *const words[] = {
        [CONDITION_PATTERN] = "pattern", [CONDITION_OP] = "op",     [CONDITION_PASS] = "pass",
        [CONDITION_SYMBOL] = "symbol",   [CONDITION_LINE] = "line", [CONDITION_STEP_KIND] = "kind",
    };
    return words[kind];
}

/* Moves `text` past the kind's word, if it has one. */
static ConditionKind take_kind(const char **text) {
    size_t length = strcspn(*text, " \t");
    g_autofree char *word = g_strndup(*text, length);
    for (ConditionKind kind = 0; kind < CONDITION_KIND_COUNT; kind++) {
        if (g_str_equal(word, condition_word(kind)) ||
            (kind == CONDITION_SYMBOL && g_str_equal(word, "function"))) {
            *text += length + strspn(*text + length, " \t");
            return kind;
        }
    }
    if (*word == '@')
        return CONDITION_SYMBOL;
    if (g_regex_match_simple("(^|:)[0-9]+$", *text, G_REGEX_RAW, 0))
        return CONDITION_LINE;
    return strchr(word, '.') ? CONDITION_OP : CONDITION_PATTERN;
}

static bool parse_line(const char *argument, GStrvBuilder *globs, uint32_t *line, GError **error) {
    const char *colon = strrchr(argument, ':');
    guint64 number;
    if (!g_ascii_string_to_unsigned(colon ? colon + 1 : argument, 10, 1, UINT32_MAX, &number, NULL))
        return error_fail(error, "'%s' is no line: give LINE or FILE:LINE", argument);
    g_autofree char *file =
        colon && colon > argument ? g_strndup(argument, (size_t)(colon - argument)) : g_strdup("*");
    g_autofree char *in_folder = g_strconcat("*/", file, NULL);
    glob_add(globs, file);
    glob_add(globs, in_folder);
    *line = (uint32_t)number;
    return true;
}

static bool check_step_kind(const char *word, GError **error) {
    g_autoptr(GString) known = g_string_new("");
    for (WireStepKind kind = 0; history_step_kind(kind); kind++) {
        if (g_str_equal(word, history_kind_word(kind)))
            return true;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", history_kind_word(kind));
    }
    return error_fail(error, "no kind '%s': give one of %s", word, known->str);
}

static bool parse_argument(Condition *condition, const char *text, GStrvBuilder *globs,
                           GError **error) {
    /* A symbol may come with its sigil, and a pass as its flag. */
    const char *name = text + strspn(text, "@-");
    if (!*name)
        return error_fail(error, "say which %s", condition_word(condition->kind));
    if (condition->kind == CONDITION_LINE)
        return parse_line(text, globs, &condition->line, error);
    if (condition->kind == CONDITION_STEP_KIND && !check_step_kind(text, error))
        return false;
    if (condition->kind == CONDITION_PATTERN)
        glob_add_pattern(globs, text);
    else
        glob_add(globs, name);
    return true;
}

Condition *condition_parse(const char *text, GError **error) {
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    text = trimmed;
    Condition condition = {.kind = take_kind(&text)};
    g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
    if (!parse_argument(&condition, text, globs, error))
        return NULL;
    condition.globs = g_strv_builder_end(globs);
    condition.text = g_strdup_printf("%s %s", condition_word(condition.kind), text);
    return g_memdup2(&condition, sizeof condition);
}

void condition_free(void *condition) {
    Condition *own = condition;
    if (!own)
        return;
    g_free(own->text);
    g_strfreev(own->globs);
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

bool condition_holds(const Condition *condition, History *history, const HistoryStep *step,
                     bool entry) {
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
        return is_at(condition, step->location) || names_transform(condition, history, step, entry);
    default:
        return glob_matches_any(globs, history_kind_word(step->rule.kind));
    }
}
