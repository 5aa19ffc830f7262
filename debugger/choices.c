#include "debugger/choices.h"

#include "debugger/glob.h"

#include <inttypes.h>

static const char SKIPS_KEY[] = "skipped_attempts";
static const char DISABLED_KEY[] = "disabled_patterns";
static const char EDITED_KEY[] = "edited";

void choices_init(Choices *choices) {
    *choices = (Choices){.skips = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                         .disabled = g_ptr_array_new_with_free_func(g_free)};
}

void choices_clear(Choices *choices) {
    g_array_unref(choices->skips);
    g_ptr_array_unref(choices->disabled);
}

bool choices_alter_run(const Choices *choices) {
    return choices->skips->len || choices->disabled->len || choices->is_edited;
}

void choices_skip(Choices *choices, int64_t attempt) {
    GArray *skips = choices->skips;
    while (skips->len && g_array_index(skips, int64_t, skips->len - 1) >= attempt)
        g_array_set_size(skips, skips->len - 1);
    g_array_append_val(skips, attempt);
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

void choices_store(const Choices *choices, History *history) {
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < choices->skips->len; i++)
        g_string_append_printf(text, "%s%" PRId64, i ? "\n" : "",
                               g_array_index(choices->skips, int64_t, i));
    if (text->len)
        history_set_meta(history, SKIPS_KEY, text->str);
    g_string_truncate(text, 0);
    for (guint i = 0; i < choices->disabled->len; i++)
        g_string_append_printf(text, "%s%s", i ? "\n" : "", (char *)choices->disabled->pdata[i]);
    if (text->len)
        history_set_meta(history, DISABLED_KEY, text->str);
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
    g_auto(GStrv) skips = meta_lines(history, SKIPS_KEY);
    for (char **line = skips; *line; line++) {
        int64_t attempt = g_ascii_strtoll(*line, NULL, 10);
        g_array_append_val(choices->skips, attempt);
    }
    g_auto(GStrv) disabled = meta_lines(history, DISABLED_KEY);
    for (char **line = disabled; *line; line++)
        g_ptr_array_add(choices->disabled, g_strdup(*line));
}
