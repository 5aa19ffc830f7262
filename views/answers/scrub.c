#include "views/answers/renderers.h"

static void put_list(ViewText *text, const char *lead, const json_t *items) {
    enum { MOST_SHOWN = 12 };
    g_autoptr(GString) line = g_string_new("");
    DATA_EACH (item, items)
        if (item_at < MOST_SHOWN)
            g_string_append_printf(line, "%s%s", item_at ? ", " : "", json_string_value(item));
    if (json_array_size(items) > MOST_SHOWN)
        g_string_append_printf(line, " and %zu more", json_array_size(items) - MOST_SHOWN);
    if (line->len)
        view_put_plain(text, "%s: %s", lead, line->str);
}

void view_render_scrub(ViewText *text) {
    const json_t *left = json_array_get(text->rows, 0);
    const json_t *bounds = data_get(left, "bounds");
    int64_t steps = data_number(left, "steps");
    int64_t findings = data_number(left, "findings");
    int64_t notes = data_number(left, "notes");
    view_put_plain(text,
                   "%s lacks the tensors, source text, stderr, folders and variables. It holds:",
                   data_text(left, "recording"));
    view_put_plain(text,
                   "  the IR of " VIEW_NUMBER
                   " step%s: ops, types, shapes, and the names of functions and values",
                   steps, history_plural(steps));
    view_put_plain(
        text, "  single numbers, constants of up to %u integers, and strings of up to %u bytes",
        data_id(bounds, "integers"), data_id(bounds, "string_bytes"));
    view_put_plain(text,
                   "  the passes with their options, the patterns, C++ functions and line numbers");
    view_put_plain(
        text, "  the diagnostics, " VIEW_NUMBER " finding%s, and " VIEW_NUMBER " note%s of yours",
        findings, history_plural(findings), notes, history_plural(notes));
    put_list(text, "  the names of files", data_get(left, "files"));
    if (data_get(left, "command"))
        view_put_plain(text, "  the command, as: %s", data_text(left, "command"));
    put_list(text, "Left out, because this irstep does not know them", data_get(left, "unknown"));
}
