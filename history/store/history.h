/* A recording, open for reading. It may still be growing.
 *
 * The file is untrusted. A reader that meets damage returns false or nothing, and leaves the cause
 * in history_failure. Strings are raw bytes from the file: pass them through ir/escape.h before
 * they reach a terminal. Unless a function says otherwise, they last until history_close. */
#ifndef HISTORY_STORE_HISTORY_H
#define HISTORY_STORE_HISTORY_H

#include "ir/terms.h"

/* Stands for "no step". */
enum { HISTORY_NONE = -1 };

typedef struct History History;

History *history_open(const char *path, GError **error);
void history_close(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_close)

const char *history_path(const History *history);

/* The first thing that went wrong since it was opened, or NULL. */
const GError *history_failure(const History *history);
/* Sets it, unless it is set. For what history/ finds wrong with a recording. */
void history_fail(History *history, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Copies history_failure to `error`, and returns whether there was none. */
bool history_check(const History *history, GError **error);

/* Catches up with the writer. True if there is anything new. */
bool history_refresh(History *history);

int64_t history_step_count(const History *history);

typedef enum {
    HISTORY_GROWING,    /* irstep is writing it now */
    HISTORY_UNFINISHED, /* irstep was killed or quit, or could write no more: a true prefix */
    HISTORY_FINISHED,   /* the compiler ended by itself, in whatever way */
    HISTORY_STOPPED,    /* irstep stopped a loop, or the run met its step limit */
} HistoryState;

HistoryState history_state(const History *history);

enum { HISTORY_UNKNOWN_STATUS = -1, HISTORY_SIGNAL_STATUS = 128 };

/* The compiler's exit status, or 128 + N after signal N. It is unknown for an imported log, and
 * unless HISTORY_FINISHED. */
int history_exit_status(const History *history);

/* A value of the meta table (docs/format.md), or NULL. The caller frees it. */
char *history_meta(History *history, const char *key);
bool history_set_meta(History *history, const char *key, const char *value);

/* The command that was recorded, or NULL. The caller frees it. */
GStrv history_command(History *history);

/* Loaded on first use. */
IrTerms *history_terms(History *history);

#endif
