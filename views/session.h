/* One user's view of one recording: the step on show, and the state of each pane. */
#ifndef VIEWS_SESSION_H
#define VIEWS_SESSION_H

#include "history/change.h"
#include "history/store/findings.h"
#include "views/compiler.h"
#include "views/term/line.h"

#include <inttypes.h>
#include <signal.h>

typedef enum { VIEW_PANE_STEPS, VIEW_PANE_IR, VIEW_PANE_REPORT, VIEW_PANE_COUNT } ViewPaneId;

typedef struct {
    bool wrap, split, generic, gutter, steps, zoom, auxiliary, mouse;
    int term_limit;
    char *debugger;
} ViewOptions;

/* What only a screen can do. */
typedef struct {
    void *context;
    void (*draw)(void *context);
    bool (*confirm)(void *context, const char *question);
    void (*lend_terminal)(void *context, bool lent);
    void (*open_prompt)(void *context, const char *text);
} ViewFront;

typedef struct {
    History *history; /* NULL until one is open */
    HistoryChange *change;
    HistoryCursor *spare; /* for questions: its mirror is never on show */
    HistoryStep step;     /* the one on show */
    int64_t base;         /* the step that it is compared with, if the user chose one */
    GPtrArray *findings;  /* HistoryFinding * */
    GArray *bookmarks;    /* HistoryBookmark */
    bool imported;
    bool partial; /* the recording lacks some of what the command did */

    const ViewCompiler *compiler;
    ViewRun *run; /* NULL for a recording that was opened from a file */
    ViewChoices choices;
    bool choices_pending; /* the recording was made with other choices */

    const ViewFront *front; /* NULL in batch mode */
    ViewOptions options;
    struct ViewKeys *keys;
    struct ViewTheme *theme;
    struct ViewBreakpoints *breakpoints;
    struct ViewBrowser *browser;
    struct ViewSteps *steps;
    struct ViewReport *report;
    ViewPaneId focus;
    int width, height;
    int message_rows;                /* those past the first, which the panes give up */
    ViewRect rects[VIEW_PANE_COUNT]; /* each with its title row; empty for a hidden pane */
    GRegex *search;

    GString *message; /* raw lines */
    bool message_is_error;
    char *progress; /* raw; NULL unless long work is going on */
    bool progress_printed;
    gint64 next_pulse;
    unsigned script_depth;

    int signals; /* readable when view_take_signals has work */
    sigset_t old_signal_mask;
    bool interrupted, resized, quitting;
    bool nudged;      /* SIGUSR1: a native debugger is ready */
    int fatal_signal; /* the one that ends the session, or 0 */
} ViewSession;

/* Until the session is freed, it takes the signals that would end the process. */
ViewSession *view_session_new(const ViewCompiler *compiler);
void view_session_free(ViewSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ViewSession, view_session_free)

/* Shows step 0 of a recording that has one, in place of any other. The session owns `run`, or
 * `history` if `run` is NULL. */
void view_session_adopt(ViewSession *session, History *history, ViewRun *run);

/* Reads the findings and bookmarks again, after the recording has grown. */
void view_session_reload(ViewSession *session);

/* Shows a step that exists, against `base` or (HISTORY_NONE) the step before. After false the
 * recording is damaged, history_failure has the cause, and no pane may be used again. */
bool view_show(ViewSession *session, int64_t step, int64_t base);

/* Adds a line to the message, which lasts until the next command. */
void view_say(ViewSession *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
void view_say_error(ViewSession *session, const GError *error);
void view_hush(ViewSession *session);

void view_take_signals(ViewSession *session);

/* Long work calls this often. It shows progress now and then, and is false once the user has
 * interrupted the command. */
bool view_pulse(ViewSession *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Between these, work on `spare` shows progress and can be interrupted. The second is false if it
 * was: the work's result is then incomplete, and `error` says so in place of any other. */
void view_begin_question(ViewSession *session);
bool view_end_question(ViewSession *session, GError **error);

/* Call it when long work has ended, before anything is printed. */
void view_rest(ViewSession *session);

/* Asks the user. With no screen it fails, and says that --yes would answer. */
bool view_confirm(ViewSession *session, const char *question, GError **error);

#endif
