#include "debugger/choices.h"

#include "debugger/glob.h"

#include <inttypes.h>

static const char SKIPS_KEY[] = "skipped_attempts";
static const char NAMES_KEY[] = "skipped_steps";
static const char MISSED_KEY[] = "missed_skips";
static const char DISABLED_KEY[] = "disabled_patterns";
static const char EDITED_KEY[] = "edited";

static void clear_skip(void *skip) {
    step_name_clear(&((Skip *)skip)->name);
}

void choices_init(Choices *choices) {
    *choices = (Choices){.skips = g_array_new(FALSE, FALSE, sizeof(Skip)),
                         .disabled = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(choices->skips, clear_skip);
}

void choices_clear(Choices *choices) {
    g_array_unref(choices->skips);
    g_ptr_array_unref(choices->disabled);
}

bool choices_alter_run(const Choices *choices) {
    return choices->skips->len || choices->disabled->len || choices->is_edited;
}

void choices_skip(Choices *choices, Skip skip) {
    GArray *skips = choices->skips;
    while (skips->len && g_array_index(skips, Skip, skips->len - 1).attempt >= skip.attempt)
        g_array_set_size(skips, skips->len - 1);
    g_array_append_val(skips, skip);
    choices->pending = true;
}

void choices_skip_none(Choices *choices) {
    choices->pending |= choices->skips->len > 0;
    g_array_set_size(choices->skips, 0);
}

bool choices_set_enabled(Choices *choices, const char *glob, bool enabled, GError **error) {
    guint index;
    bool disabled = g_ptr_array_find_with_equal_func(choices->disabled, glob, g_str_equal, &index);
    if (disabled != enabled)
        return error_fail(error, "pattern %s is %s disabled", glob, enabled ? "not" : "already");
    if (enabled)
        g_ptr_array_remove_index(choices->disabled, index);
    else
        g_ptr_array_add(choices->disabled, g_strdup(glob));
    choices_skip_none(choices);
    choices->pending = true;
    return true;
}

GStrv choices_disabled_globs(const Choices *choices) {
    g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
    for (guint i = 0; i < choices->disabled->len; i++)
        glob_add_pattern(globs, choices->disabled->pdata[i]);
    return g_strv_builder_end(globs);
}

static void store_lines(History *history, const char *key, const GString *lines) {
    g_autofree char *text = g_strndup(lines->str, MAX(lines->len, 1) - 1);
    if (*text)
        history_set_meta(history, key, text);
}

/* A title in a name is raw, so it is escaped. */
static void append_name(GString *lines, const StepName *name) {
    g_autofree char *stage = g_strescape(name->stage ? name->stage : "", NULL);
    g_autofree char *rule = g_strescape(name->rule ? name->rule : "", NULL);
    g_string_append_printf(lines, "%s\t%u\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%s\n", stage,
                           name->details, name->copy, name->offset, name->op, rule);
}

static StepName read_name(const char *line) {
    enum { STAGE, DETAILS, COPY, OFFSET, OP, RULE, FIELD_COUNT };
    g_auto(GStrv) fields = g_strsplit(line, "\t", FIELD_COUNT);
    if (g_strv_length(fields) != FIELD_COUNT || !*fields[STAGE])
        return (StepName){0};
    return (StepName){g_strcompress(fields[STAGE]),
                      (unsigned)g_ascii_strtoull(fields[DETAILS], NULL, 10),
                      g_ascii_strtoll(fields[COPY], NULL, 10),
                      (uint32_t)g_ascii_strtoull(fields[OFFSET], NULL, 10),
                      g_ascii_strtoll(fields[OP], NULL, 10),
                      g_strcompress(fields[RULE])};
}

void choices_store(const Choices *choices, History *history) {
    g_autoptr(GString) serials = g_string_new("");
    g_autoptr(GString) names = g_string_new("");
    g_autoptr(GString) globs = g_string_new("");
    for (guint i = 0; i < choices->skips->len; i++) {
        const Skip *skip = &g_array_index(choices->skips, Skip, i);
        g_string_append_printf(serials, "%" PRId64 "\n", skip->attempt);
        append_name(names, &skip->name);
    }
    for (guint i = 0; i < choices->disabled->len; i++)
        g_string_append_printf(globs, "%s\n", (char *)choices->disabled->pdata[i]);
    store_lines(history, SKIPS_KEY, serials);
    store_lines(history, NAMES_KEY, names);
    store_lines(history, DISABLED_KEY, globs);
    if (choices->is_edited)
        history_set_meta(history, EDITED_KEY, "yes");
}

static GStrv meta_lines(History *history, const char *key) {
    g_autofree char *text = history_meta(history, key);
    return g_strsplit(text ? text : "", "\n", -1);
}

void choices_load(Choices *choices, History *history) {
    g_autofree char *edited = history_meta(history, EDITED_KEY);
    choices->is_edited = edited != NULL;
    g_auto(GStrv) serials = meta_lines(history, SKIPS_KEY);
    g_auto(GStrv) names = meta_lines(history, NAMES_KEY);
    char **name = names;
    for (char **line = serials; *line; line++) {
        Skip skip = {g_ascii_strtoll(*line, NULL, 10), read_name(*name ? *name++ : "")};
        g_array_append_val(choices->skips, skip);
    }
    g_auto(GStrv) disabled = meta_lines(history, DISABLED_KEY);
    for (char **line = disabled; *line; line++)
        g_ptr_array_add(choices->disabled, g_strdup(*line));
}

void choices_store_missed(const GPtrArray *names, History *history) {
    g_autoptr(GString) lines = g_string_new("");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(lines, "%s\n", ((const StepName *)names->pdata[i])->rule);
    store_lines(history, MISSED_KEY, lines);
}

GStrv choices_missed(History *history) {
    return meta_lines(history, MISSED_KEY);
}
