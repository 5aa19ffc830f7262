/* The answers about what drivers tried: `whynot`, `attempts` and `stats`. */
#include "views/answers/renderers.h"

#include "views/listing/names.h"

enum { MAX_APPLIED_SHOWN = 20 };

/* Namespaces would push the op, and what tells two templates apart, off the screen. */
static char *rule_title(const ViewText *text, const char *title) {
    return text->is_at_prompt ? view_short_name(title) : g_strdup(title);
}

static void put_driver(ViewText *text, const json_t *try) {
    g_autofree char *passes = view_passes(try);
    view_put_plain(text, "%s", "");
    view_put(text, data_number(try, "after_step"), data_id(try, "op_id"),
             "%s: %s, after step " VIEW_NUMBER, *passes ? passes : "outside any pass",
             data_get(try, "driver") ? data_text(try, "driver") : "no driver",
             data_number(try, "after_step"));
}

static void put_applied(ViewText *text, const json_t *try, const char *name) {
    int64_t step = data_number(try, "step");
    const json_t *obstacle = data_get(try, "obstacle");
    if (data_get(try, "undone_by"))
        view_put(text, step, data_id(try, "op_id"),
                 "  rolled back  %s: applied at step " VIEW_NUMBER ", undone at " VIEW_NUMBER, name,
                 step, data_number(try, "undone_by"));
    else
        view_put(text, step, data_id(try, "op_id"), "  %-12s %s, at step " VIEW_NUMBER,
                 data_text(try, "result"), name, step);
    if (obstacle)
        view_put(text, data_number(obstacle, "step"), data_id(obstacle, "op_id"),
                 "               it led to %s (op %u), which could not be legalized",
                 data_text(obstacle, "op"), data_id(obstacle, "op_id"));
}

static char *try_name(const json_t *try) {
    if (data_is(try, "kind", "dce"))
        return g_strdup("removal as dead code");
    return history_plain_name(data_text(try, *data_text(try, "name") ? "name" : "kind"));
}

static void put_try(ViewText *text, const json_t *try) {
    int64_t after = data_number(try, "after_step");
    uint32_t op = data_id(try, "op_id");
    if (!data_get(try, "kind")) {
        view_put(text, after, op, "  no pattern   the conversion has none for %s",
                 data_text(try, "op"));
        return;
    }
    g_autofree char *name = try_name(try);
    if (data_get(try, "step")) {
        put_applied(text, try, name);
        return;
    }
    const char *reason = data_given(try, "reason");
    g_autofree char *times = g_strdup_printf(", " VIEW_NUMBER " times", data_number(try, "count"));
    view_put(text, after, op, "  declined     %s%s%s", name,
             data_number(try, "count") > 1 ? times : "",
             reason || !data_is(try, "kind", "pattern") ? "" : " (no reason given)");
    if (reason)
        view_put_lines(text, after, op, "                 ", reason);
}

static void put_silence(ViewText *text) {
    view_put_plain(text, "%s", "");
    if (data_flag(text->about, "imported")) {
        view_put_plain(text, "This recording was imported from a log, which holds no attempts.");
        return;
    }
    view_put_plain(text, "No pattern was tried on it.");
    view_put_plain(text, "Either no driver that reached it has a pattern for %s,",
                   data_text(text->about, "op"));
    view_put_plain(text, "or it was already legal, or --pass or --symbol left it out.");
}

void view_render_whynot(ViewText *text) {
    g_autofree char *place = view_op_place(text->about);
    view_put(text, data_number(text->about, "step"), data_id(text->about, "op_id"), "%s  (%s)",
             data_text(text->about, "text"), place);
    unsigned applied = 0;
    unsigned hidden = 0;
    DATA_EACH (try, text->rows) {
        uint32_t frame = data_id(try, "frame");
        if (!try_at || frame != data_id(json_array_get(text->rows, try_at - 1), "frame")) {
            put_driver(text, try);
            applied = hidden = 0;
        }
        if (applied >= MAX_APPLIED_SHOWN)
            hidden++;
        else
            put_try(text, try);
        applied += data_get(try, "step") != NULL;
        if (hidden && frame != data_id(json_array_get(text->rows, try_at + 1), "frame"))
            view_put_plain(text, "  ...          %u more", hidden);
    }
    if (!text->row_count)
        put_silence(text);
}

static const char *attempts_heading(const json_t *row) {
    if (data_is(row, "when", "same-op"))
        return "Declined on this step's op:";
    return data_is(row, "when", "after") ? "Declined after this step:"
                                         : "Declined on other ops since the step before:";
}

void view_render_attempts(ViewText *text) {
    const char *when = "";
    DATA_EACH (row, text->rows) {
        if (!data_is(row, "when", when))
            view_put_plain(text, "%s", attempts_heading(row));
        when = data_text(row, "when");
        g_autofree char *title = rule_title(text, data_text(row, "title"));
        g_autofree char *times = g_strdup_printf(" (%u times)", data_id(row, "count"));
        view_put(text, HISTORY_NONE, data_id(row, "op_id"), "  %s%s%s: %s",
                 data_is(row, "kind", "fold") ? "fold " : "", title,
                 data_id(row, "count") > 1 ? times : "",
                 data_get(row, "reason") ? data_text(row, "reason") : "no reason given");
    }
    if (!text->row_count)
        view_put_plain(text, "nothing declined since the step before");
}

void view_render_stats(ViewText *text) {
    static const char *const KEYS[] = {"attempts", "applied", "rolled_back", "nanoseconds"};
    if (!text->row_count) {
        view_put_plain(text, "This recording holds no pattern or fold.");
        return;
    }
    view_put_plain(text, "%9s %8s %7s %9s  %s", "attempts", "applied", "undone", "time (ms)",
                   "pattern");
    double totals[G_N_ELEMENTS(KEYS)] = {0};
    for (size_t at = 0; at <= text->row_count; at++) {
        const json_t *row = json_array_get(text->rows, at);
        double own[G_N_ELEMENTS(KEYS)];
        for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
            totals[i] += own[i] = json_number_value(data_get(row, KEYS[i]));
        const double *counts = row ? own : totals;
        g_autofree char *full = view_step_title(row, "kind");
        g_autofree char *title = rule_title(text, row ? full : "in all");
        if (data_is(row, "kind", "pass"))
            view_put(text, data_number(row, "first_step"), 0,
                     "%26s %9.3f  %s, outside patterns and folds", "", counts[3] / 1e6, title);
        else
            view_put(text, data_number(row, "first_step"), 0, "%9.0f %8.0f %7.0f %9.3f  %s",
                     counts[0], counts[1], counts[2], counts[3] / 1e6, title);
    }
}
