/* A finding as a bug report in Markdown. All that comes from the recording stands in code spans
 * and fenced blocks, so that none of it is markup, a link or a mention. */
#include "views/answers/renderers.h"

/* GitHub refuses a text of over 65,536 characters. */
enum { MAX_BLOCK_BYTES = 14000, MAX_SPAN_BYTES = 300, MAX_OTHERS = 10 };

/* More backticks than stand together anywhere in `code`. */
static char *fence_for(const char *code, size_t least) {
    for (const char *at = code; (at = strchr(at, '`')); at += strspn(at, "`"))
        least = MAX(least, strspn(at, "`") + 1);
    return g_strnfill(least, '`');
}

static char *span(const char *code) {
    size_t length = strcspn(code, "\n");
    g_autofree char *line = g_strdup_printf("%.*s%s", (int)MIN(length, MAX_SPAN_BYTES), code,
                                            length > MAX_SPAN_BYTES ? "..." : "");
    g_autofree char *fence = fence_for(line, 1);
    const char *space = fence[1] ? " " : "";
    return g_strconcat(fence, space, line, space, fence, NULL);
}

static void put_item(ViewText *text, const char *label, const char *code) {
    g_autofree char *shown = span(code);
    if (*code)
        view_put_plain(text, "- %s: %s", label, shown);
}

static void put_block(ViewText *text, const char *heading, const char *language, const char *code) {
    if (!*code)
        return;
    g_autofree char *kept = g_strndup(code, MAX_BLOCK_BYTES);
    bool is_cut = code[strlen(kept)];
    if (is_cut && strrchr(kept, '\n'))
        *strrchr(kept, '\n') = '\0';
    g_autofree char *fence = fence_for(kept, 3);
    view_put_plain(text, "%s", "");
    view_put_plain(text, "#### %s", heading);
    view_put_plain(text, "%s", "");
    view_put_plain(text, "%s%s", fence, language);
    view_put_lines(text, HISTORY_NONE, 0, "", g_strdelimit(kept, "\t", ' '));
    view_put_plain(text, "%s", fence);
    if (is_cut)
        view_put_plain(text, "This is the first %zu of %zu bytes.", strlen(kept), strlen(code));
}

static void put_place(ViewText *text, const char *label, const json_t *place) {
    g_autofree char *code =
        g_strdup_printf("%s:%u", data_text(place, "file"), data_id(place, "line"));
    put_item(text, label, place ? code : "");
}

static void put_summary(ViewText *text, const json_t *finding) {
    g_autofree char *kind = span(data_text(finding, "kind"));
    g_autofree char *message = span(data_text(finding, "message"));
    g_autofree char *passes = view_passes(finding);
    g_autofree char *step = view_finding_step(finding);
    view_put_plain(text, "### %s: %s", kind, message);
    view_put_plain(text, "%s", "");
    put_item(text, "Pass", passes);
    put_item(text, "Step", data_get(finding, "step") ? step : "");
    put_item(text, "Op", data_text(finding, "op"));
    put_place(text, "Source", data_get(finding, "location"));
    put_place(text, "C++", data_get(finding, "cxx"));
    put_item(text, "MLIR", data_text(text->about, "mlir_version"));
    put_item(text, "Found by irstep", data_text(text->about, "irstep_version"));
    if (data_get(text->about, "exit_status"))
        view_put_plain(text, "- Exit status: %u", data_id(text->about, "exit_status"));
}

static void put_explanation(ViewText *text, const json_t *finding) {
    g_auto(ViewText) plain = {.report = history_report_new()};
    view_put_finding(&plain, finding);
    g_autoptr(GString) lines = g_string_new("");
    for (guint i = 0; i < plain.report->lines->len; i++)
        g_string_append_printf(lines, "%s\n", history_report_line(plain.report, i)->text);
    put_block(text, "What happened", "text", lines->str);
}

void view_render_bug_report(ViewText *text) {
    const json_t *finding = json_array_get(text->rows, 0);
    put_summary(text, finding);
    put_block(text, "Command", "sh", data_text(text->about, "command"));
    put_explanation(text, finding);
    put_block(text, "What the step changed", "diff", data_text(finding, "diff"));
    put_block(text, "The pass", "text", data_text(finding, "pipeline"));
    put_block(text, "The IR that it was given, cut to the symbols concerned", "mlir",
              data_text(finding, "input"));
    if (text->row_count == 1)
        return;
    view_put_plain(text, "%s", "");
    view_put_plain(text, "#### Other findings");
    view_put_plain(text, "%s", "");
    for (size_t i = 1; i < MIN(text->row_count, MAX_OTHERS + 1); i++) {
        const json_t *other = json_array_get(text->rows, i);
        g_autofree char *line =
            g_strdup_printf("%s: %s", data_text(other, "kind"), data_text(other, "message"));
        put_item(text, data_text(other, "severity"), line);
    }
    if (text->row_count > MAX_OTHERS + 1)
        view_put_plain(text, "- and %zu more", text->row_count - MAX_OTHERS - 1);
}
