/* The file of a recording that is being written.
 *
 * While it grows it has a write-ahead log, so that no reader can hold up a commit. Sealing makes it
 * one file again, which opens from a read-only folder. */
#ifndef HISTORY_STORE_FILE_H
#define HISTORY_STORE_FILE_H

#include "history/store/history.h"

/* Replaces a recording or an empty file at `path`, and refuses to replace anything else. A
 * recording that has steps stays until the new one has committed a step of its own.
 * `is_bulky` gives it large pages: weights go in several times faster, and an empty one takes 2 MB.
 * With no `path` it has no name, so nothing else can open it, and it is gone once it is closed. */
History *history_create(const char *path, bool is_bulky, GError **error);

/* Whether it has yet to replace the old recording. If it never does, history_close removes it. */
bool history_is_draft(const History *history);

/* Starts a transaction unless one is open. These two return false after any failure. */
bool history_begin(History *history);
/* What it stores becomes readable, through `history` too. */
bool history_commit(History *history);

/* For the next commit to store. `exit_status` is for HISTORY_FINISHED. */
void history_put_ending(History *history, HistoryState state, int exit_status);

/* Drops what was not committed, and ends the writing: other processes may then add notes. */
void history_seal(History *history);

/* For a writer that gives up without sealing. */
void history_mark_unfinished(History *history);

/* Removes a recording with the files that a killed writer left beside it. It sets errno. */
bool history_remove_file(const char *path);

#endif
