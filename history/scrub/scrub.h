/* Copies a recording without its weights, source text, local paths and environment. */
#ifndef HISTORY_SCRUB_SCRUB_H
#define HISTORY_SCRUB_SCRUB_H

#include "history/store/history.h"

#include <jansson.h>

/* Returns what the copy still holds, as docs/sharing.md describes it, or NULL. */
json_t *scrub_recording(History *history, const char *path, GError **error);

#endif
