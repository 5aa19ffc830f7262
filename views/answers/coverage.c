/* The answer to `coverage`. */
#include "views/answers/renderers.h"

static const struct {
    const char *state, *heading;
} GROUPS[] = {{"never-tried", "Never tried"},
              {"never-applied", "Tried, and never applied"},
              {"applied", "Applied"}};

static void put_pattern(ViewText *text, const json_t *row) {
    g_autofree char *counts =
        data_number(row, "attempts")
            ? g_strdup_printf(": applied in " VIEW_NUMBER " of " VIEW_NUMBER " attempts",
                              data_number(row, "applied"), data_number(row, "attempts"))
            : g_strdup("");
    g_autofree char *undone =
        g_strdup_printf(", and rolled back in " VIEW_NUMBER, data_number(row, "rolled_back"));
    view_put_plain(text, "  %s%s%s", data_text(row, "title"), counts,
                   data_number(row, "rolled_back") ? undone : "");
    const json_t *cxx = data_get(row, "cxx");
    if (cxx)
        view_put_plain(text, "      %s:%u", data_text(cxx, "file"), data_id(cxx, "line"));
}

void view_render_coverage(ViewText *text) {
    size_t counts[G_N_ELEMENTS(GROUPS)] = {0};
    for (size_t group = 0; group < G_N_ELEMENTS(GROUPS); group++) {
        DATA_EACH (row, text->rows) {
            if (!data_is(row, "state", GROUPS[group].state))
                continue;
            if (!counts[group]++)
                view_put_plain(text, "%s:", GROUPS[group].heading);
            put_pattern(text, row);
        }
        if (counts[group])
            view_put_plain(text, "%s", "");
    }
    view_put_plain(text, "%zu pattern%s: %zu never tried, %zu tried and never applied, %zu applied",
                   text->row_count, text->row_count == 1 ? "" : "s", counts[0], counts[1],
                   counts[2]);
}
