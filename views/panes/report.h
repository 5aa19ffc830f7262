/* The pane that shows an answer: lines of text, which may lead to a step and an op. */
#ifndef VIEWS_PANES_REPORT_H
#define VIEWS_PANES_REPORT_H

#include "history/report.h"
#include "views/panes/pane.h"

typedef struct ViewReport ViewReport;

typedef enum {
    VIEW_REPORT_ASIDE = 1, /* it leaves the focus where it is */
    VIEW_REPORT_WIDE = 2,  /* a table or a drawing: it scrolls sideways, and never wraps */
    VIEW_REPORT_EAGER = 4, /* it is made again for every drawing */
} ViewReportFlag;

ViewPane *view_report_new(void);

/* It takes `report`. `title` is raw. */
void view_report_set(ViewReport *pane, const char *title, HistoryReport *report, unsigned flags);
void view_report_clear(ViewReport *pane);
bool view_report_is_open(const ViewReport *pane);

/* Has view_report_update make the open report again, for another step or op than these. */
typedef HistoryReport *ViewReportMaker(void *context);
void view_report_set_maker(ViewReport *pane, ViewReportMaker *make, void *context, int64_t step,
                           uint32_t op);
/* NULL if it has none. */
ViewReportMaker *view_report_maker(const ViewReport *pane);
void view_report_update(ViewReport *pane, int64_t step, uint32_t op);

/* Selects that line. */
void view_report_select(ViewReport *pane, guint line);

/* The screen lines that it would fill. */
int view_report_height(ViewReport *pane, int width);

/* The report that was opened since the last call, or NULL. */
const HistoryReport *view_report_take_new(ViewReport *pane);

#endif
