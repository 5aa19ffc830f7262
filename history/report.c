#include "history/report.h"

#include "ir/escape.h"

static void clear_line(void *line) {
    g_free(((HistoryLine *)line)->text);
    g_free(((HistoryLine *)line)->colours);
}

HistoryReport *history_report_new(void) {
    HistoryReport *report = g_new0(HistoryReport, 1);
    report->lines = g_array_new(FALSE, FALSE, sizeof(HistoryLine));
    g_array_set_clear_func(report->lines, clear_line);
    return report;
}

void history_report_free(HistoryReport *report) {
    if (!report)
        return;
    g_array_unref(report->lines);
    g_free(report);
}

void history_report_add(HistoryReport *report, int64_t step, uint32_t op, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    HistoryLine line = {ir_escape(raw), step, op, NULL};
    g_array_append_val(report->lines, line);
}

int history_report_columns(const char *text) {
    g_autofree char *escaped = ir_escape(text);
    int count = 0;
    for (const char *safe = escaped; *safe; safe = g_utf8_next_char(safe)) {
        gunichar character = g_utf8_get_char(safe);
        count += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return count;
}

void history_report_add_lines(HistoryReport *report, int64_t step, uint32_t op, const char *lead,
                              const char *text) {
    int columns = history_report_columns(lead);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    history_report_add(report, step, op, "%s%s", lead, lines[0] ? lines[0] : "");
    for (size_t i = 1; lines[0] && lines[i]; i++)
        if (*lines[i] || lines[i + 1])
            history_report_add(report, step, op, "%*s%s", columns, "", lines[i]);
}

void history_report_print(const HistoryReport *report, FILE *out) {
    for (guint i = 0; i < report->lines->len; i++)
        fprintf(out, "%s\n", history_report_line(report, i)->text);
}
