/* The recordings that irstep keeps by itself, when no -o names one. */
#ifndef HISTORY_STORE_KEPT_H
#define HISTORY_STORE_KEPT_H

#include "history/store/history.h"

char *kept_directory(void);

/* Reserves a new, empty file there, named after the time and the command's input. */
char *kept_new_path(char *const *command, GError **error);

typedef struct {
    char *path;
    int64_t bytes, changed; /* `changed` is in seconds since 1970 */
    bool is_readable;       /* if not, the rest is zero */
    HistoryState state;
    int64_t steps;
    char *command;
} KeptRecording;

/* All of them (KeptRecording), oldest first. Files there that are no recordings are left out. */
GArray *kept_recordings(GError **error);

bool kept_remove(const KeptRecording *recording, GError **error);

#endif
