/* `diff`, and the step at which two recordings part. */
#include "views/answers/renderers.h"

#include <unistd.h>

enum { MAX_COMPARED_LINES = 60 };

static void put_label(ViewText *text, const char *sign, const json_t *step) {
    g_autofree char *title = view_step_title(step, "kind");
    if (step)
        view_put_plain(text, "%s step " VIEW_NUMBER ": %s", sign, data_number(step, "step"), title);
    else
        view_put_plain(text, "%s nothing", sign);
}

static const char *line_colour(char sign) {
    switch (sign) {
    case '-':
        return "\033[31m";
    case '+':
        return "\033[32m";
    case '>':
        return "\033[33m";
    case '@':
        return "\033[36m";
    default:
        return NULL;
    }
}

static void put_hunks(ViewText *text, const char *hunks) {
    const char *refusal = g_getenv("NO_COLOR");
    bool coloured = text->file && isatty(fileno(text->file)) && !(refusal && *refusal) &&
                    g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    g_autoptr(GString) lines = g_string_new(*hunks ? "" : "(no change)\n");
    while (*hunks) {
        size_t length = strcspn(hunks, "\n");
        const char *colour = coloured ? line_colour(*hunks) : NULL;
        g_string_append(lines, colour ? colour : "");
        g_string_append_len(lines, hunks, (gssize)length);
        g_string_append(lines, colour ? "\033[m\n" : "\n");
        hunks += length + (hunks[length] != '\0');
    }
    view_put_verbatim(text, lines->str);
}

void view_render_diff(ViewText *text) {
    const json_t *diff = json_array_get(text->rows, 0);
    put_label(text, "---", data_get(diff, "from"));
    put_label(text, "+++", data_get(diff, "to"));
    put_hunks(text, data_text(diff, "diff"));
    DATA_EACH (fault, data_get(diff, "errors")) {
        const json_t *at = data_get(fault, "location");
        g_autofree char *place = g_strdup_printf("%s:%u:%u: ", data_text(at, "file"),
                                                 data_id(at, "line"), data_id(at, "column"));
        view_put_plain(text, "%s%s: %s", at ? place : "",
                       data_flag(fault, "mid_pass") ? "mid-pass" : data_text(fault, "severity"),
                       data_text(fault, "message"));
    }
}

static void put_compared_diff(ViewText *text, int64_t step, const char *diff) {
    g_auto(GStrv) lines = g_strsplit(diff, "\n", MAX_COMPARED_LINES + 1);
    for (size_t i = 0; lines[i] && *lines[i]; i++)
        view_put(text, step, 0, "    %s",
                 i < MAX_COMPARED_LINES ? lines[i] : "... 'irstep diff' shows the rest");
    if (!*diff)
        view_put(text, step, 0, "    (it changed nothing)");
}

static void put_side(ViewText *text, const char *recording, const json_t *step) {
    int64_t number = data_number(step, "step");
    g_autofree char *title = view_step_title(step, "kind");
    g_autofree char *passes = view_passes(step);
    g_autoptr(GString) line = g_string_new(title);
    if (*data_text(step, "symbol"))
        g_string_append_printf(line, "  in @%s", data_text(step, "symbol"));
    if (*passes && !data_is(step, "kind", "pass"))
        g_string_append_printf(line, "  (%s)", passes);
    if (!data_is(step, "result", "applied"))
        g_string_append_printf(line, "  [%s]", data_text(step, "result"));
    if (data_is(step, "verdict", "invalid"))
        g_string_append(line, data_flag(step, "mid_pass") ? "  [mid-pass]" : "  [invalid]");
    view_put(text, number, data_id(step, "op_id"), "%s, step " VIEW_NUMBER ": %s", recording,
             number, line->str);
    view_put_causes(text, number, data_id(step, "op_id"), "  ", step);
    const json_t *op = data_get(step, "first_difference");
    if (op)
        view_put(text, number, data_id(op, "op_id"), "  first difference: %s",
                 data_text(op, "text"));
    if (data_get(step, "diff"))
        put_compared_diff(text, number, data_text(step, "diff"));
    else
        view_put_source(text, number, data_id(op, "op_id"), 4, op);
}

static const char *parting_reason(const json_t *row) {
    if (data_is(row, "difference", "input"))
        return "they load different IR";
    if (data_is(row, "difference", "rewrite"))
        return "they do different things";
    return data_is(row, "difference", "effect") ? "the same step leaves different IR"
                                                : "one goes no further";
}

void view_put_parting(ViewText *text) {
    static const char *const SIDES[][2] = {{"a", "declined_in_a"}, {"b", "declined_in_b"}};
    const json_t *row = json_array_get(text->rows, 0);
    int64_t common = data_number(row, "common_steps");
    if (data_is(row, "difference", "none")) {
        view_put_plain(text,
                       "The recordings never part: they have the same " VIEW_NUMBER
                       " step%s, with the same IR after each.",
                       common, history_plural(common));
        return;
    }
    view_put_plain(text, "The recordings part after " VIEW_NUMBER " common step%s: %s.", common,
                   history_plural(common), parting_reason(row));
    for (size_t i = 0; i < G_N_ELEMENTS(SIDES); i++) {
        const char *recording = data_text(text->about, SIDES[i][0]);
        const json_t *decline = data_get(row, SIDES[i][1]);
        g_autofree char *name = history_plain_name(data_text(decline, "name"));
        view_put_plain(text, "%s", "");
        if (data_get(row, SIDES[i][0]))
            put_side(text, recording, data_get(row, SIDES[i][0]));
        else
            view_put_plain(text, "%s has no more steps.", recording);
        if (decline)
            view_put(text, data_number(decline, "after_step"), data_id(decline, "op_id"),
                     "  %s was tried here, and declined%s%s", name,
                     data_get(decline, "reason") ? ": " : "", data_text(decline, "reason"));
    }
}
