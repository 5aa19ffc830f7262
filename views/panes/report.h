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

ViewReport *view_report_new(void);
void view_report_free(ViewReport *pane);

/* It takes `report`. `title` is raw. */
void view_report_show(ViewSession *session, const char *title, HistoryReport *report,
                      unsigned flags);

/* Shows a report aside, and makes it again when the step or the op under the cursor changes. If
 * that one is open already, it closes it instead. */
typedef HistoryReport *ViewReportMaker(ViewSession *session);
void view_report_follow(ViewSession *session, const char *title, ViewReportMaker *make,
                        unsigned flags);
void view_report_update(ViewSession *session);

void view_report_close(ViewSession *session);
bool view_report_is_open(const ViewSession *session);

/* The lines that it would fill. */
int view_report_height(ViewSession *session);

/* The report that was opened since the last call, or NULL. */
const HistoryReport *view_report_take_news(ViewSession *session);

#endif
