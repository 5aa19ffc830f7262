#include "app/shell/reading.h"

#include "ir/escape.h"

#include <stdio.h>

void reading_warn_of_unseen(History *history) {
    g_autofree char *unseen = history_meta(history, "unseen");
    if (!unseen)
        return;
    g_autoptr(GString) text = g_string_new("irstep: part of the compile was not recorded: ");
    ir_escape_append_lines(text, ir_slice(unseen));
    fprintf(stderr, "%s\n", text->str);
}

History *reading_open(const char *path, GError **error) {
    History *history = history_open(path, error);
    HistoryState state = history ? history_state(history) : HISTORY_FINISHED;
    if (state == HISTORY_GROWING || state == HISTORY_UNFINISHED) {
        g_autofree char *name = ir_escape(path);
        fprintf(stderr, "irstep: %s is %s: it holds the first %" G_GINT64_FORMAT " steps\n", name,
                state == HISTORY_GROWING ? "unfinished and still growing" : "unfinished",
                history_step_count(history));
    }
    if (history)
        reading_warn_of_unseen(history);
    return history;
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

void reading_print_json(json_t *object) {
    char *line = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    puts(line);
    free(line);
    json_decref(object);
}
