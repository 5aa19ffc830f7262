/* The answers about what drivers tried: `attempts` and `stats`. */
#include "views/answers/renderers.h"

#include "views/listing/names.h"

/* Namespaces would push the op, and what tells two templates apart, off the screen. */
static char *rule_title(const ViewText *text, const char *title) {
    return text->is_at_prompt ? view_short_name(title) : g_strdup(title);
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
