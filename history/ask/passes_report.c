/* The table of history/ask/passes.h. */
#include "history/ask/passes.h"

#include "ir/escape.h"

#include <inttypes.h>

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

static bool is_shown(const HistoryPass *pass) {
    return pass->first_change != HISTORY_NONE || pass->failed || pass->is_slow ||
           pass->errors + pass->warnings > 0;
}

static char choose_letter(const char *dialect, const char *taken) {
    const char choices[] = {*dialect, g_ascii_toupper(*dialect), '\0'};
    g_autofree char *all = g_strconcat(choices, dialect, G_CSET_a_2_z G_CSET_A_2_Z, NULL);
    for (const char *letter = all; *letter; letter++)
        if (g_ascii_isalpha(*letter) && !strchr(taken, *letter))
            return *letter;
    return '*';
}

static Legend make_legend(const GPtrArray *passes, bool is_narrow) {
    Legend legend = {.letters = g_string_new(""), .most_ops = 1, .name_columns = NAME_COLUMNS};
    g_autoptr(GHashTable) peaks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < passes->len; i++) {
        const HistoryPass *pass = passes->pdata[i];
        legend.name_columns =
            MAX(legend.name_columns,
                is_narrow ? 0 : strlen(pass->name) + (pass->only_on ? strlen(BRANCH_INDENT) : 0));
        legend.most_ops = MAX(legend.most_ops, pass->ops_after);
        GHashTableIter each;
        g_hash_table_iter_init(&each, pass->dialects);
        for (void *dialect, *count; g_hash_table_iter_next(&each, &dialect, &count);)
            if (GPOINTER_TO_INT(count) > history_dialect_count(peaks, dialect))
                g_hash_table_insert(peaks, dialect, count);
    }
    legend.dialects = history_dialects_by_count(peaks);
    for (guint i = 0; i < legend.dialects->len; i++)
        g_string_append_c(legend.letters,
                          choose_letter(legend.dialects->pdata[i], legend.letters->str));
    return legend;
}

/* Lowering multiplies ops, so the shortest bar keeps room to show its mix. */
static void append_bar(const Legend *legend, const HistoryPass *pass, GString *line, char *used) {
    enum { LEAST_COLUMNS = BAR_COLUMNS / 4 };
    int64_t total = MAX(pass->ops_after, 1);
    int64_t width = LEAST_COLUMNS + ((BAR_COLUMNS - LEAST_COLUMNS) * total / legend->most_ops);
    int64_t ops = 0;
    int64_t drawn = 0;
    for (guint i = 0; i < legend->dialects->len; i++) {
        ops += history_dialect_count(pass->dialects, legend->dialects->pdata[i]);
        for (; drawn < MIN(((ops * width) + (total / 2)) / total, width); drawn++) {
            g_string_append_c(line, legend->letters->str[i]);
            used[i] = true;
        }
    }
}

/* ASCII, so that bytes are columns. */
static void append_name(const HistoryPass *pass, size_t columns, GString *line) {
    g_autofree char *safe = ir_escape(pass->name);
    g_autofree char *plain = g_str_to_ascii(safe, "C");
    size_t length = strlen(plain);
    if (length <= columns)
        g_string_append_printf(line, "%-*s", (int)columns, plain);
    else
        g_string_append_printf(line, "%.*s~%s", (int)((columns - 1) / 2), plain,
                               plain + length - (columns / 2));
}

static void add_row(HistoryReport *report, const Legend *legend, const HistoryPass *pass,
                    char *used) {
    g_autoptr(GString) line = g_string_new("");
    g_string_append(line, pass->only_on ? BRANCH_INDENT : "");
    append_name(pass, legend->name_columns - line->len, line);
    g_string_append_printf(line, " %6" PRId64 " %6" PRId64 " %5" PRId64, pass->ops_before,
                           pass->ops_after, pass->steps);
    double milliseconds = (double)pass->nanoseconds / NANOSECONDS_A_MILLISECOND;
    g_autofree char *time = g_strdup_printf("%s%.*f", pass->is_partly_timed ? ">" : "",
                                            milliseconds < 100, milliseconds);
    g_string_append_printf(line, " %6s ", pass->nanoseconds ? time : "-");
    int64_t findings = pass->errors + pass->warnings;
    const char *sign = pass->errors || pass->failed ? "✗" : "!";
    if (findings)
        g_string_append_printf(line, "%s%-2" PRId64, sign, findings);
    else
        g_string_append_printf(line, "%s  ", pass->failed ? sign : " ");
    append_bar(legend, pass, line, used);
    int64_t step = pass->first_change != HISTORY_NONE ? pass->first_change : pass->first_step;
    history_report_add(report, MIN(step, pass->last_step), 0, "%s", line->str);
}

static void add_branch_heading(HistoryReport *report, const HistoryPass *pass) {
    const char *first = pass->only_on->pdata[0];
    guint others = pass->only_on->len - 1;
    g_autofree char *more = others ? g_strdup_printf(" and %u more", others) : g_strdup("");
    history_report_add(report, HISTORY_NONE, 0, "only on %s%s%s:", *first ? "@" : "one op", first,
                       more);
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

HistoryReport *history_pipeline_report(const GPtrArray *passes, bool all, bool is_narrow,
                                       int64_t step, guint *focus) {
    HistoryReport *report = history_report_new();
    Legend legend = make_legend(passes, is_narrow);
    g_autofree char *used = g_new0(char, legend.dialects->len + 1);
    history_report_add(report, HISTORY_NONE, 0, "%-*s %6s %6s %5s %6s    %s",
                       (int)legend.name_columns, "pass", "before", "after", "steps", "ms",
                       "ops by dialect");
    *focus = 1;
    guint hidden = 0;
    uint32_t run = 0;
    const GPtrArray *branch = NULL;
    int64_t focus_step = HISTORY_NONE;
    for (guint i = 0; i < passes->len; i++) {
        const HistoryPass *pass = passes->pdata[i];
        if (!all && !is_shown(pass)) {
            hidden++;
            continue;
        }
        if (pass->run != run)
            history_report_add(report, HISTORY_NONE, 0, "run %u%s%s", pass->run,
                               *pass->run_symbol ? "  @" : "", pass->run_symbol);
        run = pass->run;
        if (pass->only_on && pass->only_on != branch)
            add_branch_heading(report, pass);
        branch = pass->only_on;
        bool is_met = pass->first_step <= step && pass->first_step >= focus_step;
        focus_step = is_met ? pass->first_step : focus_step;
        if (is_met || (step == 0 && *focus == 1 && (pass->errors || pass->failed)))
            *focus = report->lines->len;
        add_row(report, &legend, pass, used);
    }
    if (hidden)
        history_report_add(report, HISTORY_NONE, 0,
                           "%u of %u pass%s changed nothing; --all lists them", hidden, passes->len,
                           passes->len == 1 ? "" : "es");
    *focus += prepend_legend(report, &legend, used);
    g_ptr_array_unref(legend.dialects);
    g_string_free(legend.letters, TRUE);
    return report;
}
