#include "history/report.h"

#include "history/store/calls.h"
#include "history/store/evidence.h"
#include "history/store/source_files.h"
#include "ir/escape.h"

/* A longer source line is cut down to the part around its caret. */
enum { SOURCE_BYTES_BEFORE = 100, SOURCE_BYTES_AFTER = 140 };

static void clear_line(void *line) {
    g_free(((HistoryLine *)line)->text);
}

HistoryReport *history_report_new(void) {
    HistoryReport *report = g_new(HistoryReport, 1);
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
    HistoryLine line = {ir_escape(raw), step, op};
    g_array_append_val(report->lines, line);
}

static int columns(const char *safe) {
    int count = 0;
    for (; *safe; safe = g_utf8_next_char(safe)) {
        gunichar character = g_utf8_get_char(safe);
        count += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return count;
}

void history_report_add_lines(HistoryReport *report, int64_t step, uint32_t op, const char *lead,
                              const char *text) {
    g_autofree char *safe_lead = ir_escape(lead);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    history_report_add(report, step, op, "%s%s", lead, lines[0] ? lines[0] : "");
    for (size_t i = 1; lines[0] && lines[i]; i++)
        if (*lines[i] || lines[i + 1])
            history_report_add(report, step, op, "%*s%s", columns(safe_lead), "", lines[i]);
}

static size_t character_start(const char *text, size_t at) {
    while (at > 0 && (text[at] & 0xC0) == 0x80)
        at--;
    return at;
}

void history_report_add_source(HistoryReport *report, int64_t step, uint32_t op, int indent,
                               History *history, HistoryLocation location) {
    if (!location.file || !*location.file)
        return;
    bool is_newer = history_source_file(history, location.file)->origin == HISTORY_SOURCE_NEWER;
    history_report_add(report, step, op, "%*s%s:%u:%u%s", indent, "", location.file, location.line,
                       location.column, is_newer ? " (the file is newer than the recording)" : "");
    g_autofree char *line = history_source_line(history, location);
    if (!line)
        return;
    g_strdelimit(line, "\t", ' ');
    size_t length = strlen(line);
    size_t caret = MIN(MAX(location.column, 1) - 1, length);
    size_t margin = MIN(strspn(line, " "), caret);
    bool cut = caret - margin > SOURCE_BYTES_BEFORE;
    size_t start = cut ? character_start(line, caret - SOURCE_BYTES_BEFORE) : margin;
    size_t end = MAX(character_start(line, MIN(length, caret + SOURCE_BYTES_AFTER)), caret);
    g_autoptr(GString) before = g_string_new(cut ? "..." : "");
    ir_escape_append(before, (IrSlice){line + start, caret - start});
    history_report_add(report, step, op, "%*s| %s%.*s%s", indent, "", before->str,
                       (int)(end - caret), line + caret, end < length ? "..." : "");
    history_report_add(report, step, op, "%*s| %*s^", indent, "", columns(before->str), "");
}

void history_report_add_causes(HistoryReport *report, History *history, int64_t step, uint32_t op,
                               const char *indent) {
    g_auto(HistoryCxxLine) line = {0};
    g_autofree char *place =
        history_line_behind(history, step, op, &line) ? history_cxx_line_text(&line) : NULL;
    if (place)
        history_report_add(report, step, op, "%sat %s", indent, place);
    g_autoptr(GArray) reasons = history_reasons(history, step);
    for (guint i = 0; i < reasons->len; i++)
        history_report_add(report, step, g_array_index(reasons, HistoryReason, i).op,
                           "%sbecause %s", indent,
                           g_array_index(reasons, HistoryReason, i).message);
}

void history_report_print(const HistoryReport *report, FILE *out) {
    for (guint i = 0; i < report->lines->len; i++)
        fprintf(out, "%s\n", history_report_line(report, i)->text);
}
