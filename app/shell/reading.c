#include "app/shell/reading.h"

#include "history/store/transforms.h"
#include "ir/escape.h"

#include <stdio.h>

static char *describe_unseen(History *history) {
    g_autofree char *unseen = history_meta(history, "unseen");
    return unseen ? g_strconcat("part of the compile was not recorded: ", unseen, NULL) : NULL;
}

static char *describe_unfinished(History *history, const char *path) {
    HistoryState state = history_state(history);
    if (state != HISTORY_GROWING && state != HISTORY_UNFINISHED)
        return NULL;
    g_autofree char *name = ir_escape(path);
    return g_strdup_printf("%s is %s: it holds the first %" G_GINT64_FORMAT " steps", name,
                           state == HISTORY_GROWING ? "unfinished and still growing" : "unfinished",
                           history_step_count(history));
}

/* It takes `text`, which may be NULL. With no `call`, it goes to stderr. */
static void warn(const QuestionCall *call, char *text) {
    if (text && call) {
        answer_say(call, "%s", text);
    } else if (text) {
        g_autoptr(GString) safe = g_string_new("irstep: ");
        ir_escape_append_lines(safe, ir_slice(text));
        fprintf(stderr, "%s\n", safe->str);
    }
    g_free(text);
}

void reading_warn_of_unseen(History *history) {
    warn(NULL, describe_unseen(history));
}

History *reading_open_other(const QuestionCall *call, const char *path, GError **error) {
    History *history = history_open(path, error);
    if (history) {
        warn(call, describe_unfinished(history, path));
        warn(call, describe_unseen(history));
    }
    return history;
}

History *reading_open(const char *path, GError **error) {
    return reading_open_other(NULL, path, error);
}

json_t *reading_json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *reading_json_step(int64_t step) {
    return step == HISTORY_NONE ? json_null() : json_integer(step);
}

json_t *reading_json_location(HistoryLocation location) {
    if (!location.file || !*location.file)
        return json_null();
    return json_pack("{s:o, s:I, s:I}", "file", reading_json_text(location.file), "line",
                     (json_int_t)location.line, "column", (json_int_t)location.column);
}

json_t *reading_json_passes(History *history, uint32_t frame) {
    g_autoptr(GPtrArray) passes = history_passes(history, frame);
    json_t *array = json_array();
    for (guint i = 0; i < passes->len; i++)
        json_array_append_new(array, reading_json_text(passes->pdata[i]));
    return array;
}

json_t *reading_json_name(const HistoryRule *rule) {
    g_autofree char *title = history_rule_title(rule);
    return reading_json_text(rule->kind == WIRE_STEP_PATTERN ? title : rule->name);
}

void reading_write_json(FILE *out, json_t *object) {
    char *line = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    fprintf(out, "%s\n", line);
    free(line);
    json_decref(object);
}

void reading_print_json(json_t *object) {
    reading_write_json(stdout, object);
}

json_t *reading_json_cxx_line(const HistoryCxxLine *line) {
    return json_pack("{s:o, s:I, s:o}", "file", reading_json_text(line->file), "line",
                     (json_int_t)line->line, "function", reading_json_text(line->function));
}

json_t *reading_json_cxx(History *history, int64_t step, uint32_t op) {
    g_auto(HistoryCxxLine) line = {0};
    return history_line_behind(history, step, op, &line) ? reading_json_cxx_line(&line)
                                                         : json_null();
}

json_t *reading_json_transform(History *history, uint32_t frame) {
    HistoryTransform transform;
    if (!history_transform(history, frame, &transform))
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "op", reading_json_text(transform.frame.name), "location",
                     reading_json_location(transform.location), "silenceable_failure",
                     *transform.silenceable_failure
                         ? reading_json_text(transform.silenceable_failure)
                         : json_null());
}
