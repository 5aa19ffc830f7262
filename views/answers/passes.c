/* The table of `passes`, with a bar of each pass's dialects. */
#include "views/answers/renderers.h"

#include "history/ask/passes.h"
#include "ir/escape.h"
#include "views/listing/names.h"
#include "views/term/line.h"

enum {
    LEAST_NAME_COLUMNS = 28,
    NUMBER_COLUMNS = 31, /* between a name and its bar */
    BAR_COLUMNS = 20,    /* where the width is not known */
    LEAST_BAR_COLUMNS = 14,
    MOST_BAR_COLUMNS = 72,
    LINE_COLUMNS = 78,
    NANOSECONDS_A_MILLISECOND = 1000000
};

static const char BRANCH_INDENT[] = "| ";

/* A dialect keeps one colour and one letter in every bar. */
typedef struct {
    GPtrArray *dialects; /* by their peak count */
    GString *letters;    /* one for each */
    bool *needs_key;     /* for each: some bar has its letter, and not its name */
    bool has_colours;
    int64_t most_ops;
    size_t name_columns, bar_columns;
} Legend;

/* Text that is safe for a terminal, with a HistoryLine's colours. */
typedef struct {
    GString *text;
    GArray *colours;
} Painted;

static Painted painted_new(const char *text) {
    return (Painted){g_string_new(text), g_array_new(TRUE, TRUE, sizeof(uint8_t))};
}

/* Gives the text from `start` on a dialect's colour. */
static void paint(const Legend *legend, Painted line, size_t start, guint dialect) {
    g_array_set_size(line.colours, (guint)line.text->len);
    if (legend->has_colours)
        memset(line.colours->data + start, 1 + (int)(dialect % VIEW_DIALECT_COLOURS),
               line.text->len - start);
}

static HistoryLine painted_finish(Painted line, int64_t step) {
    g_array_set_size(line.colours, (guint)line.text->len);
    return (HistoryLine){g_string_free(line.text, FALSE), step, 0,
                         (uint8_t *)g_array_free(line.colours, FALSE)};
}

/* So that bytes are columns. */
static char *as_ascii(const char *raw) {
    g_autofree char *safe = ir_escape(raw);
    return g_str_to_ascii(safe, "C");
}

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

/* The names get the room that they need, and the bars the rest. */
static void share_columns(Legend *legend, int columns) {
    size_t room = (size_t)MAX(columns - NUMBER_COLUMNS, LEAST_NAME_COLUMNS + LEAST_BAR_COLUMNS);
    legend->name_columns = MIN(legend->name_columns, room - LEAST_BAR_COLUMNS);
    legend->bar_columns = MIN(room - legend->name_columns, MOST_BAR_COLUMNS);
}

static Legend make_legend(const ViewText *text) {
    Legend legend = {.letters = g_string_new(""),
                     .has_colours = text->has_colours,
                     .most_ops = 1,
                     .name_columns = text->columns ? strlen("pass") : LEAST_NAME_COLUMNS,
                     .bar_columns = BAR_COLUMNS};
    g_autoptr(GHashTable) peaks = g_hash_table_new(g_str_hash, g_str_equal);
    DATA_EACH (pass, text->rows) {
        size_t indent = data_get(pass, "only_on") ? strlen(BRANCH_INDENT) : 0;
        if (is_shown(text, pass))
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
    legend.needs_key = g_new0(bool, legend.dialects->len + 1);
    if (text->columns)
        share_columns(&legend, text->columns);
    return legend;
}

/* In colour, a part has its dialect's name if that fits, and else its letter. With no colour it is
 * filled with that letter. */
static void append_part(const Legend *legend, guint dialect, size_t columns, Painted line) {
    g_autofree char *name = as_ascii(legend->dialects->pdata[dialect]);
    char letter = legend->letters->str[dialect];
    bool is_named = legend->has_colours && strlen(name) < columns;
    size_t start = line.text->len;
    if (is_named)
        g_string_append(line.text, name);
    else
        g_string_append_c(line.text, letter);
    while (line.text->len < start + columns)
        g_string_append_c(line.text, legend->has_colours ? ' ' : letter);
    legend->needs_key[dialect] |= !is_named;
    paint(legend, line, start, dialect);
}

/* Lowering multiplies ops, so the shortest bar keeps room to show its mix. */
static void append_bar(const Legend *legend, const json_t *pass, Painted line) {
    int64_t most = (int64_t)legend->bar_columns;
    int64_t least = most / (legend->has_colours ? 2 : 4);
    int64_t total = MAX(data_number(pass, "ops_after"), 1);
    int64_t width = least + ((most - least) * total / legend->most_ops);
    int64_t ops = 0;
    int64_t drawn = 0;
    for (guint i = 0; i < legend->dialects->len; i++) {
        ops += data_id(data_get(pass, "dialects"), legend->dialects->pdata[i]);
        int64_t end = MIN(((ops * width) + (total / 2)) / total, width);
        if (end > drawn)
            append_part(legend, i, (size_t)(end - drawn), line);
        drawn = end;
    }
}

static void append_name(const json_t *pass, size_t columns, GString *line) {
    g_autofree char *name = as_ascii(data_text(pass, "name"));
    if (strlen(name) <= columns)
        g_string_append_printf(line, "%-*s", (int)columns, name);
    else
        g_string_append_printf(line, "~%-*s", (int)columns - 1, view_name_end(name, columns - 1));
}

static bool has_error(const json_t *pass) {
    return data_id(pass, "errors") || data_flag(pass, "failed");
}

static void put_pass(ViewText *text, const Legend *legend, const json_t *pass) {
    Painted painted = painted_new(data_get(pass, "only_on") ? BRANCH_INDENT : "");
    GString *line = painted.text;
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
    append_bar(legend, pass, painted);
    int64_t step = data_number(pass, data_flag(pass, "changed") ? "first_change" : "first_step");
    HistoryLine whole = painted_finish(painted, MIN(step, data_number(pass, "last_step")));
    g_array_append_val(text->report->lines, whole);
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
static guint prepend_legend(const ViewText *text, const Legend *legend) {
    size_t room = text->columns > 0 ? (size_t)text->columns : LINE_COLUMNS;
    guint count = 0;
    for (guint i = 0; i < legend->dialects->len;) {
        if (!legend->needs_key[i]) {
            i++;
            continue;
        }
        Painted line = painted_new("");
        for (; i < legend->dialects->len; i++) {
            g_autofree char *name = as_ascii(legend->dialects->pdata[i]);
            if (!legend->needs_key[i])
                continue;
            if (line.text->len && line.text->len + strlen("  x=") + strlen(name) > room)
                break;
            g_string_append_printf(line.text, "%s%c", line.text->len ? "  " : "",
                                   legend->letters->str[i]);
            paint(legend, line, line.text->len - 1, i);
            g_string_append_printf(line.text, "=%s", name);
        }
        HistoryLine whole = painted_finish(line, HISTORY_NONE);
        g_array_insert_val(text->report->lines, count++, whole);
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
        put_pass(text, &legend, pass);
    }
    if (hidden)
        view_put_plain(text, "%zu of %zu pass%s changed nothing; --all lists them", hidden,
                       text->row_count, text->row_count == 1 ? "" : "es");
    guint legend_lines = prepend_legend(text, &legend);
    text->focus += legend_lines;
    text->report->headings = legend_lines + 1;
    g_free(legend.needs_key);
    g_ptr_array_unref(legend.dialects);
    g_string_free(legend.letters, TRUE);
}
