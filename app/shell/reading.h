/* What the commands that read a recording share. */
#ifndef APP_SHELL_READING_H
#define APP_SHELL_READING_H

#include "history/store/steps.h"

#include <jansson.h>

/* Says on stderr if the command did work that the probe could not see. */
void reading_warn_of_unseen(History *history);

/* history_open, with a word on stderr if the recording is not whole. */
History *reading_open(const char *path, GError **error);

/* Raw text as a JSON string. Bytes that are not UTF-8 become U+FFFD. */
json_t *reading_json_text(const char *text);
/* A number, or null for HISTORY_NONE. */
json_t *reading_json_step(int64_t step);
/* {file, line, column}, or null. */
json_t *reading_json_location(HistoryLocation location);
json_t *reading_json_passes(History *history, uint32_t frame);

/* Prints `object` on one line, as ASCII, and frees it. */
void reading_print_json(json_t *object);

#endif
