/* The tables of `profile`. */
#include "views/answers/renderers.h"

#include "views/listing/names.h"

enum { ROWS = 5, ROWS_OF_ONE_KIND = 30, FUNCTIONS = 6, LEAST_PERCENT_FOR_FUNCTIONS = 10 };

/* Unless more is asked for, a table ends with the rows that have this much of its first. */
static const double LEAST_PART = 0.02;

static double milliseconds(const json_t *row, const char *key) {
    return json_number_value(data_get(row, key)) / 1e6;
}

static int64_t ops_added(const json_t *row) {
    return json_integer_value(data_get(row, "ops_added"));
}

static double seconds_in_all(const ViewText *text) {
    return json_number_value(data_get(text->about, "seconds_in_passes")) +
           json_number_value(data_get(text->about, "seconds_outside"));
}

static double percent(const ViewText *text, const json_t *row, const char *key) {
    double seconds = seconds_in_all(text);
    return seconds > 0 ? milliseconds(row, key) / 10 / seconds : 0;
}

/* Ten columns. The caller frees it. */
static char *spell_time(const json_t *row, const char *key) {
    double length = milliseconds(row, key);
    g_autofree char *number =
        g_strdup_printf("%s%.*f", data_flag(row, "partly_timed") ? ">" : "", length < 100, length);
    return g_strdup_printf("%10s", length > 0 ? number : "-");
}

static char *shorten(const ViewText *text, const char *name) {
    return text->is_at_prompt ? view_short_name(name) : g_strdup(name);
}

static char *rule_title(const ViewText *text, const json_t *rule) {
    g_autofree char *title = view_step_title(rule, "kind");
    g_autofree char *whole =
        g_strconcat(title, data_is(rule, "kind", "pass") ? ", outside patterns" : "", NULL);
    return shorten(text, whole);
}

static void put_functions(ViewText *text, const json_t *pass) {
    bool shows_all = data_get(text->arguments, "by") != NULL;
    if (!shows_all && percent(text, pass, "own_nanoseconds") < LEAST_PERCENT_FOR_FUNCTIONS)
        return;
    DATA_EACH (function, data_get(pass, "functions")) {
        if (!shows_all && function_at == FUNCTIONS)
            return;
        g_autofree char *name = shorten(text, data_text(function, "name"));
        g_autofree char *of = g_strdup_printf(" of %u samples", data_id(pass, "samples"));
        view_put(text, data_number(pass, "step"), 0, "%27s%3.0f%%%s in %s", "",
                 100.0 * data_id(function, "samples") / MAX(data_id(pass, "samples"), 1),
                 function_at ? "" : of, name);
    }
}

static void put_pass(ViewText *text, const json_t *pass) {
    g_autofree char *time = spell_time(pass, "own_nanoseconds");
    g_autoptr(GString) line = g_string_new(data_text(pass, "name"));
    if (data_number(pass, "times") > 1)
        g_string_append_printf(line, ", " VIEW_NUMBER " times", data_number(pass, "times"));
    if (milliseconds(pass, "nanoseconds") - milliseconds(pass, "own_nanoseconds") >= 1)
        g_string_append_printf(line, "; %.0f ms with the passes that it ran",
                               milliseconds(pass, "nanoseconds"));
    view_put(text, data_number(pass, "step"), 0, "%s %4.0f%% %+8" G_GINT64_FORMAT "  %s", time,
             percent(text, pass, "own_nanoseconds"), ops_added(pass), line->str);
    put_functions(text, pass);
}

static void put_outside(ViewText *text, const json_t *row) {
    g_autofree char *time = spell_time(row, "nanoseconds");
    view_put_plain(text, "%s %4.0f%% %8s  %s%s%s", time, percent(text, row, "nanoseconds"), "",
                   data_is(row, "work", "llvm")   ? "LLVM, in "
                   : data_is(row, "work", "mlir") ? "MLIR between passes, in "
                                                  : "",
                   data_text(row, "program"),
                   data_is(row, "work", "start") ? ", before the first step" : "");
}

static void put_rule(ViewText *text, const json_t *rule) {
    g_autofree char *time = spell_time(rule, "nanoseconds");
    g_autofree char *title = rule_title(text, rule);
    g_autofree char *counts =
        g_strdup_printf(", applied " VIEW_NUMBER " of " VIEW_NUMBER " times",
                        data_number(rule, "applied"), data_number(rule, "attempts"));
    view_put(text, data_number(rule, "step"), 0, "%s %4.0f%% %+8" G_GINT64_FORMAT "  %s%s", time,
             percent(text, rule, "nanoseconds"), ops_added(rule), title,
             data_number(rule, "attempts") ? counts : "");
}

static void put_line(ViewText *text, const json_t *line) {
    int64_t step = data_number(line, "step");
    const json_t *location = data_get(line, "location");
    g_autofree char *time = spell_time(line, "nanoseconds");
    g_autofree char *file = text->is_at_prompt ? g_path_get_basename(data_text(location, "file"))
                                               : g_strdup(data_text(location, "file"));
    view_put(text, step, 0, "%s %4.0f%% %8" G_GINT64_FORMAT "  %s:%u", time,
             percent(text, line, "nanoseconds"), ops_added(line), file, data_id(location, "line"));
    g_autofree char *source = g_strdup(data_text(data_get(line, "source"), "text"));
    if (*g_strstrip(source))
        view_put(text, step, 0, "%29s| %s", "", source);
}

static void put_grown_line(ViewText *text, const json_t *line) {
    put_line(text, line);
    if (data_number(line, "ops_loaded") > 1)
        view_put(text, data_number(line, "step"), 0, "%25" G_GINT64_FORMAT "    in the input",
                 data_number(line, "ops_loaded"));
    DATA_EACH (cause, data_get(line, "causes")) {
        g_autofree char *title = rule_title(text, cause);
        const json_t *passes = data_get(cause, "passes");
        const char *pass = json_string_value(json_array_get(passes, json_array_size(passes) - 1));
        bool names_pass = pass && !data_is(cause, "kind", "pass");
        view_put(text, data_number(cause, "step"), 0, "%+25" G_GINT64_FORMAT "    by %s%s%s",
                 ops_added(cause), title, names_pass ? ", in " : "", names_pass ? pass : "");
    }
}

static const struct Table {
    const char *by, *key, *heading;
    void (*put)(ViewText *text, const json_t *row);
} TABLES[] = {
    {"pass", "own_nanoseconds", "Slowest passes", put_pass},
    {"outside", "nanoseconds", "Outside passes", put_outside},
    {"rule", "nanoseconds", "Slowest rules, with the attempts that declined", put_rule},
    {"line", "nanoseconds", "Slowest lines to rewrite", put_line},
    {"line", "ops_added", "Lines that became most ops", put_grown_line},
    {"rule", "ops_added", "Rules that added most ops", put_rule},
};

static int compare_rows(const void *left, const void *right, void *key) {
    double a = json_number_value(data_get(*(json_t *const *)left, key));
    double b = json_number_value(data_get(*(json_t *const *)right, key));
    return (a < b) - (a > b);
}

static void put_table(ViewText *text, const struct Table *table, int64_t most_rows) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    DATA_EACH (row, text->rows)
        if (data_is(row, "by", table->by) && json_number_value(data_get(row, table->key)) > 0)
            g_ptr_array_add(rows, (void *)row);
    g_ptr_array_sort_with_data(rows, compare_rows, (void *)table->key);
    bool shows_all = data_get(text->arguments, "by") || data_get(text->arguments, "top");
    for (guint i = 0; i < MIN(rows->len, most_rows); i++) {
        if (!shows_all && json_number_value(data_get(rows->pdata[i], table->key)) <
                              LEAST_PART * json_number_value(data_get(rows->pdata[0], table->key)))
            return;
        if (i == 0) {
            view_put_plain(text, "%s", "");
            view_put_plain(text, "%10s %5s %8s  %s", "ms", "share",
                           table->put == put_outside ? "" : "ops", table->heading);
        }
        table->put(text, rows->pdata[i]);
    }
}

void view_render_profile(ViewText *text) {
    double outside = json_number_value(data_get(text->about, "seconds_outside"));
    double inside = seconds_in_all(text) - outside;
    if (data_flag(text->about, "imported"))
        view_put_plain(text, "This recording was imported from a log, which holds no times.");
    else if (outside > 0)
        view_put_plain(text, "%.3f s in passes, and %.3f s outside them", inside, outside);
    else
        view_put_plain(text, "%.3f s in passes%s; the time outside them is not known", inside,
                       data_flag(text->about, "growing") ? " so far" : "");
    int64_t most_rows = data_get(text->arguments, "by") ? ROWS_OF_ONE_KIND : ROWS;
    if (data_get(text->arguments, "top"))
        most_rows = data_number(text->about, "top");
    for (size_t i = 0; i < G_N_ELEMENTS(TABLES); i++)
        put_table(text, &TABLES[i], most_rows);
}
