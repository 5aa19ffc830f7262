/* What a command can act on. Only commands and the fronts that run them see it: no pane does. */
#ifndef VIEWS_COMMANDS_CONTEXT_H
#define VIEWS_COMMANDS_CONTEXT_H

#include "views/answers/table.h"
#include "views/commands/beside.h"
#include "views/panes/layout.h"
#include "views/term/console.h"
#include "views/term/keys.h"
#include "views/term/theme.h"

/* The input's RUN lines, which app/lit/ reads. */
typedef struct {
    /* As raw text, which the caller frees. NULL if the user named a pass, or there are none. */
    char *(*describe)(const Launch *launch);
    /* Takes the launch's command from one. `part` is from 1, or 0 for all. */
    bool (*pick)(Launch *launch, const char *label, int part, GError **error);
} ViewRunLines;

typedef struct ViewCommand ViewCommand;

typedef struct {
    Debugger *debugger;
    ViewLayout *layout;
    ViewOptions *options;
    ViewKeys *keys;
    ViewTheme *theme;
    ViewConsole *console;
    ViewProgress *progress;
    ViewSignals *signals;
    const ViewRunLines *run_lines;
    GPtrArray *commands;          /* const ViewCommand *, in the order of the help */
    const ViewQuestion *followed; /* the last whose report followed the cursor */
    ViewBeside *beside;           /* or NULL */
    unsigned script_depth;
} ViewContext;

/* Opens the report pane. It takes `report`. `title` is raw, and `flags` are ViewReportFlag. */
void view_show_report(ViewContext *context, const char *title, HistoryReport *report,
                      unsigned flags);

/* Shows a report aside, and makes it again when the step or the op under the cursor changes. If
 * that one is open already, it closes it instead. `make` is given the context. */
void view_follow_report(ViewContext *context, const char *title, ViewReportMaker *make,
                        unsigned flags);

/* Shows where a compiler that is at work has got to. False if none is. */
bool view_show_backtrace(ViewContext *context);

/* The op that `text` names as history_resolve reads it, or the cursor's for "". */
bool view_resolve_target(ViewContext *context, const char *text, ViewTarget *target,
                         GError **error);

/* Puts the cursor on a node, as view_browser_select does. If the IR on show lacks it, it goes to
 * `step` first. */
bool view_jump_to(ViewContext *context, int64_t step, uint32_t node, uint32_t name, GError **error);

/* The same for the op that `text` names. */
bool view_jump_to_named(ViewContext *context, const char *text, GError **error);

#endif
