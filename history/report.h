/* An answer as lines of text, for a command to print or a pane to show. */
#ifndef HISTORY_REPORT_H
#define HISTORY_REPORT_H

#include "history/store/steps.h"

#include <stdio.h>

typedef struct {
    char *text;   /* safe for a terminal: valid UTF-8 with no control byte */
    int64_t step; /* where choosing the line leads, or HISTORY_NONE */
    uint32_t op;  /* the op to select there, or 0 */
    /* NULL, or for each byte of `text`: the number of a chart's colour, from 1, or 0. */
    uint8_t *colours;
} HistoryLine;

typedef struct {
    GArray *lines;  /* HistoryLine */
    guint headings; /* how many of the first explain the rest, and so stay in view */
} HistoryReport;

HistoryReport *history_report_new(void);
void history_report_free(HistoryReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryReport, history_report_free)

/* Adds one line. The arguments may be raw: the whole line is escaped, new lines too. */
void history_report_add(HistoryReport *report, int64_t step, uint32_t op, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds each line of raw `text`, the first after `lead` and the others aligned under it. */
void history_report_add_lines(HistoryReport *report, int64_t step, uint32_t op, const char *lead,
                              const char *text);

/* How wide raw text is once it is escaped. */
int history_report_columns(const char *text);

static inline const HistoryLine *history_report_line(const HistoryReport *report, guint index) {
    return &g_array_index(report->lines, HistoryLine, index);
}

void history_report_print(const HistoryReport *report, FILE *out);

#endif
