/* What the commands that read a recording share. */
#ifndef APP_SHELL_READING_H
#define APP_SHELL_READING_H

#include "debugger/questions/answer.h"
#include "history/store/calls.h"

#include <jansson.h>

/* Says on stderr if the command did work that the probe could not see. */
void reading_warn_of_unseen(History *history);

/* history_open, with a word on stderr if the recording is not whole. */
History *reading_open(const char *path, GError **error);

/* The same for a second recording that a question reads. */
History *reading_open_other(const QuestionCall *call, const char *path, GError **error);

/* Raw text as a JSON string. Bytes that are not UTF-8 become U+FFFD. */
json_t *reading_json_text(const char *text);
/* A number, or null for HISTORY_NONE. */
json_t *reading_json_step(int64_t step);
/* {file, line, column}, or null. */
json_t *reading_json_location(HistoryLocation location);
json_t *reading_json_passes(History *history, uint32_t frame);
/* A rule's `name`: an unnamed pattern has the best identity there is. */
json_t *reading_json_name(const HistoryRule *rule);

/* {file, line, function} */
json_t *reading_json_cxx_line(const HistoryCxxLine *line);
/* That of the C++ from which `step` changed `op`, or with 0 any op; or null. */
json_t *reading_json_cxx(History *history, int64_t step, uint32_t op);

/* {op, location, silenceable_failure} of the transform op around `frame`, or null. */
json_t *reading_json_transform(History *history, uint32_t frame);

/* Writes `object` on one line, as ASCII, and frees it. The second writes to standard output. */
void reading_write_json(FILE *out, json_t *object);
void reading_print_json(json_t *object);

#endif
