/* The answers that go step by step: `log`, `stderr` and `notes`. */
#include "views/answers/renderers.h"

enum { MAX_MATCHES_SHOWN = 4, MAX_REMARKS_SHOWN = 4 };

/* A line for the passes that the steps below it ran in. */
static void put_heading(ViewText *text, const json_t *step) {
    g_autofree char *passes = view_passes(step);
    if (*passes && g_strcmp0(passes, text->heading) != 0)
        view_put(text, data_number(step, "step"), 0, "%s", passes);
    g_free(text->heading);
    text->heading = g_steal_pointer(&passes);
}

static void put_matches(ViewText *text, int64_t step, const json_t *matches) {
    size_t count = json_array_size(matches);
    for (size_t i = 0; i < MIN(count, MAX_MATCHES_SHOWN); i++) {
        const json_t *match = json_array_get(matches, i);
        const char *sign = data_is(match, "change", "made") ? "+" : "~";
        view_put(text, step, data_id(match, "op_id"), "%8s%s %s", "",
                 data_is(match, "change", "erased") ? "-" : sign, data_text(match, "text"));
    }
    if (count > MAX_MATCHES_SHOWN)
        view_put(text, step, 0, "%10sand %zu more", "", count - MAX_MATCHES_SHOWN);
}

static void put_remarks(ViewText *text, int64_t step, const json_t *remarks) {
    size_t count = json_array_size(remarks);
    for (size_t i = 0; i < MIN(count, MAX_REMARKS_SHOWN); i++) {
        const json_t *remark = json_array_get(remarks, i);
        const char *message = data_text(remark, "message");
        view_put(text, step, data_id(remark, "op_id"), "%16s^ %s: %.*s", "",
                 data_text(remark, "severity"), (int)strcspn(message, "\n"), message);
    }
    if (count > MAX_REMARKS_SHOWN)
        view_put(text, step, 0, "%16s^ and %zu more, which 'remarks' lists", "",
                 count - MAX_REMARKS_SHOWN);
}

static char *step_line(const json_t *step) {
    GString *line = g_string_new("");
    g_string_printf(line, "%6" G_GINT64_FORMAT "  %-8s%*s%s", data_number(step, "step"),
                    data_text(step, "kind"), 2 * (int)data_number(step, "depth"), "",
                    data_text(step, "title"));
    if (*data_text(step, "symbol"))
        g_string_append_printf(line, "  in @%s", data_text(step, "symbol"));
    uint32_t source_line = data_id(data_get(step, "location"), "line");
    if (source_line && view_step_kind(step, "kind")->has_root)
        g_string_append_printf(line, "  line %u", source_line);
    if (data_get(step, "undone_by"))
        g_string_append_printf(line, "  [%s at " VIEW_NUMBER "]", data_text(step, "result"),
                               data_number(step, "undone_by"));
    else if (!data_is(step, "result", "applied"))
        g_string_append_printf(line, "  [%s]", data_text(step, "result"));
    if (data_flag(step, "mid_pass"))
        g_string_append(line, "  [mid-pass]");
    else if (!data_is(step, "verdict", "valid") && !data_is(step, "verdict", "pending"))
        g_string_append_printf(line, "  [%s]", data_text(step, "verdict"));
    if (data_flag(step, "ends_transform"))
        g_string_append_printf(line, "  line %u",
                               data_id(data_get(data_get(step, "transform"), "location"), "line"));
    return g_string_free(line, FALSE);
}

static void put_step(ViewText *text, const json_t *step) {
    int64_t number = data_number(step, "step");
    put_heading(text, step);
    g_autofree char *line = step_line(step);
    view_put(text, number, 0, "%s", line);
    const char *failure = data_given(data_get(step, "transform"), "silenceable_failure");
    if (failure && data_flag(step, "ends_transform"))
        view_put(text, number, 0, "%16s^ silenceable failure: %s", "", failure);
    DATA_EACH (reason, data_get(step, "reasons"))
        view_put(text, number, 0, "%16s^ %s", "", json_string_value(reason));
    put_remarks(text, number, data_get(step, "remarks"));
    put_matches(text, number, data_get(step, "matches"));
    DATA_EACH (finding, data_get(step, "findings")) {
        const char *message = data_text(finding, "message");
        view_put(text, number, data_id(finding, "op_id"), "%16s^ %s: %s: %.*s", "",
                 data_text(finding, "severity"), data_text(finding, "kind"),
                 (int)strcspn(message, "\n"), message);
    }
}

/* The first `count` rows are passes that changed nothing. */
static void put_idle(ViewText *text, size_t count) {
    const json_t *first = json_array_get(text->rows, 0);
    if (count == 1)
        put_step(text, first);
    if (count <= 1)
        return;
    view_put(text, data_number(first, "step"), 0,
             "%6" G_GINT64_FORMAT "  %zu passes changed nothing", data_number(first, "step"),
             count);
    g_clear_pointer(&text->heading, g_free);
}

void view_render_log_row(ViewText *text) {
    size_t idle = json_array_size(text->rows) - 1;
    const json_t *step = json_array_get(text->rows, idle);
    if (data_flag(step, "idle") && !json_array_size(data_get(step, "findings")) &&
        !json_array_size(data_get(step, "remarks")) && !data_get(text->arguments, "where") &&
        !data_flag(text->arguments, "all"))
        return;
    put_idle(text, idle);
    put_step(text, step);
    json_array_clear(text->rows);
}

void view_render_log(ViewText *text) {
    put_idle(text, json_array_size(text->rows));
    if (!text->row_count &&
        (data_get(text->arguments, "where") || data_get(text->arguments, "grep")))
        view_put_remark(text, "no step matches");
}

void view_render_stderr(ViewText *text) {
    DATA_EACH (row, text->rows) {
        int64_t step = data_number(row, "step");
        g_autofree char *lines = g_strdup(data_text(row, "text"));
        if (step <= data_number(text->about, "step"))
            text->focus = text->report->lines->len;
        view_put(text, step, 0, "── step " VIEW_NUMBER, step);
        view_put_lines(text, step, 0, "", g_strdelimit(lines, "\t", ' '));
    }
    if (!text->row_count)
        view_put_plain(text, "the compiler has written nothing to stderr");
}

void view_render_notes(ViewText *text) {
    DATA_EACH (note, text->rows)
        view_put(text, data_number(note, "step"), 0, "step %-4" G_GINT64_FORMAT " %s",
                 data_number(note, "step"), data_text(note, "text"));
    if (!text->row_count)
        view_put_plain(text, "no notes; 'note TEXT'%s adds one",
                       text->is_at_prompt ? "" : " at the prompt");
}
