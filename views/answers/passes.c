/* The table of `passes`, with a bar of each pass's dialects. */
#include "views/answers/renderers.h"

#include "history/ask/passes.h"
#include "ir/escape.h"

enum {
    NAME_COLUMNS = 28,
    BAR_COLUMNS = 20,
    LINE_COLUMNS = 78,
    NANOSECONDS_A_MILLISECOND = 1000000
};

static const char BRANCH_INDENT[] = "| ";

/* A dialect keeps one letter in every bar, so that the mix reads with no colour. */
typedef struct {
    GPtrArray *dialects; /* by their peak count */
    GString *letters;    /* one for each */
    int64_t most_ops;
    size_t name_columns;
} Legend;

static bool is_shown(const ViewText *text, const json_t *pass) {
    return data_flag(text->arguments, "all") || data_flag(pass, "changed") ||
           data_flag(pass, "failed") || data_flag(pass, "slow") || data_id(pass, "findings");
}

static char choose_letter(const char *dialect, const char *taken) {
    const char choices[] = {*dialect, g_ascii_toupper(*dialect), '\0'};
    g_autofree char *all = g_strconcat(choices, dialect, G_CSET_a_2_z G_CSET_A_2_Z, NULL);
    for (const char *letter = all; *letter; letter++)
        if (g_ascii_isalpha(*letter) && !strchr(taken, *letter))
            return *letter;
    return '*';
}

/* At the prompt, names are cut to fit 80 columns. */
static Legend make_legend(const ViewText *text) {
    Legend legend = {.letters = g_string_new(""), .most_ops = 1, .name_columns = NAME_COLUMNS};
    g_autoptr(GHashTable) peaks = g_hash_table_new(g_str_hash, g_str_equal);
    DATA_EACH (pass, text->rows) {
        size_t indent = data_get(pass, "only_on") ? strlen(BRANCH_INDENT) : 0;
        if (!text->is_at_prompt)
            legend.name_columns =
                MAX(legend.name_columns, indent + strlen(data_text(pass, "name")));
        legend.most_ops = MAX(legend.most_ops, data_number(pass, "ops_after"));
        const char *dialect;
        json_t *count;
        json_object_foreach (data_get(pass, "dialects"), dialect, count)
            history_dialect_add(
                peaks, dialect,
                MAX(0, (int)json_integer_value(count) - history_dialect_count(peaks, dialect)));
    }
    legend.dialects = history_dialects_by_count(peaks);
    for (guint i = 0; i < legend.dialects->len; i++)
        g_string_append_c(legend.letters,
                          choose_letter(legend.dialects->pdata[i], legend.letters->str));
    return legend;
}

/* Lowering multiplies ops, so the shortest bar keeps room to show its mix. */
static void append_bar(const Legend *legend, const json_t *pass, GString *line, char *used) {
    enum { LEAST_COLUMNS = BAR_COLUMNS / 4 };
    int64_t total = MAX(data_number(pass, "ops_after"), 1);
    int64_t width = LEAST_COLUMNS + ((BAR_COLUMNS - LEAST_COLUMNS) * total / legend->most_ops);
    int64_t ops = 0;
    int64_t drawn = 0;
    for (guint i = 0; i < legend->dialects->len; i++) {
        ops += data_id(data_get(pass, "dialects"), legend->dialects->pdata[i]);
        for (; drawn < MIN(((ops * width) + (total / 2)) / total, width); drawn++) {
            g_string_append_c(line, legend->letters->str[i]);
            used[i] = true;
        }
    }
}

/* ASCII, so that bytes are columns. */
static void append_name(const json_t *pass, size_t columns, GString *line) {
    g_autofree char *safe = ir_escape(data_text(pass, "name"));
    g_autofree char *plain = g_str_to_ascii(safe, "C");
    size_t length = strlen(plain);
    if (length <= columns)
        g_string_append_printf(line, "%-*s", (int)columns, plain);
    else
        g_string_append_printf(line, "%.*s~%s", (int)((columns - 1) / 2), plain,
                               plain + length - (columns / 2));
}

static bool has_error(const json_t *pass) {
    return data_id(pass, "errors") || data_flag(pass, "failed");
}

static void put_pass(ViewText *text, const Legend *legend, const json_t *pass, char *used) {
    g_autoptr(GString) line = g_string_new(data_get(pass, "only_on") ? BRANCH_INDENT : "");
    append_name(pass, legend->name_columns - line->len, line);
    double milliseconds = (double)data_number(pass, "nanoseconds") / NANOSECONDS_A_MILLISECOND;
    g_autofree char *time = g_strdup_printf("%s%.*f", data_flag(pass, "partly_timed") ? ">" : "",
                                            milliseconds < 100, milliseconds);
    g_string_append_printf(line, " %6u %6u %5u %6s ", data_id(pass, "ops_before"),
                           data_id(pass, "ops_after"), data_id(pass, "steps"),
                           data_get(pass, "nanoseconds") ? time : "-");
    const char *sign = has_error(pass) ? "✗" : "!";
    if (data_id(pass, "findings"))
        g_string_append_printf(line, "%s%-2u", sign, data_id(pass, "findings"));
    else
        g_string_append_printf(line, "%s  ", has_error(pass) ? sign : " ");
    append_bar(legend, pass, line, used);
    int64_t step = data_number(pass, data_flag(pass, "changed") ? "first_change" : "first_step");
    view_put(text, MIN(step, data_number(pass, "last_step")), 0, "%s", line->str);
}

static void put_headings(ViewText *text, const json_t *pass, const json_t *before) {
    if (data_id(pass, "run") != data_id(before, "run"))
        view_put_plain(text, "run %u%s%s", data_id(pass, "run"),
                       data_get(pass, "run_symbol") ? "  @" : "", data_text(pass, "run_symbol"));
    const json_t *symbols = data_get(pass, "only_on");
    if (!symbols || json_equal(symbols, data_get(before, "only_on")))
        return;
    const char *first = json_string_value(json_array_get(symbols, 0));
    g_autofree char *more = g_strdup_printf(" and %zu more", json_array_size(symbols) - 1);
    view_put_plain(text, "only on %s%s%s:", *first ? "@" : "one op", first,
                   json_array_size(symbols) > 1 ? more : "");
}

/* Returns how many lines it put before the table. */
static guint prepend_legend(HistoryReport *report, const Legend *legend, const char *used) {
    g_autoptr(GString) line = g_string_new("");
    guint count = 0;
    for (guint i = 0; i <= legend->dialects->len; i++) {
        const char *dialect = i < legend->dialects->len ? legend->dialects->pdata[i] : NULL;
        if (line->len &&
            (!dialect || line->len + strlen("  x=") + strlen(dialect) > LINE_COLUMNS)) {
            g_array_insert_vals(report->lines, count++,
                                &(HistoryLine){ir_escape(line->str), HISTORY_NONE, 0}, 1);
            g_string_truncate(line, 0);
        }
        if (dialect && used[i])
            g_string_append_printf(line, "%s%c=%s", line->len ? "  " : "", legend->letters->str[i],
                                   dialect);
    }
    return count;
}

/* The focus is on the last pass that the step on show has met, or at step 0 on the first error. */
void view_render_passes(ViewText *text) {
    bool is_growing = data_flag(text->about, "growing");
    text->title = is_growing ? "Passes so far" : NULL;
    if (!text->row_count) {
        view_put_plain(text, "no pass has run%s", is_growing ? " so far" : "");
        return;
    }
    Legend legend = make_legend(text);
    g_autofree char *used = g_new0(char, legend.dialects->len + 1);
    view_put_plain(text, "%-*s %6s %6s %5s %6s    %s", (int)legend.name_columns, "pass", "before",
                   "after", "steps", "ms", "ops by dialect");
    text->focus = 1;
    size_t hidden = 0;
    const json_t *before = NULL;
    int64_t step = data_number(text->about, "step");
    int64_t focus_step = HISTORY_NONE;
    DATA_EACH (pass, text->rows) {
        hidden += !is_shown(text, pass);
        if (!is_shown(text, pass))
            continue;
        put_headings(text, pass, before);
        before = pass;
        int64_t first = data_number(pass, "first_step");
        bool is_met = first <= step && first >= focus_step;
        focus_step = is_met ? first : focus_step;
        if (is_met || (step == 0 && text->focus == 1 && has_error(pass)))
            text->focus = text->report->lines->len;
        put_pass(text, &legend, pass, used);
    }
    if (hidden)
        view_put_plain(text, "%zu of %zu pass%s changed nothing; --all lists them", hidden,
                       text->row_count, text->row_count == 1 ? "" : "es");
    text->focus += prepend_legend(text->report, &legend, used);
    g_ptr_array_unref(legend.dialects);
    g_string_free(legend.letters, TRUE);
}
