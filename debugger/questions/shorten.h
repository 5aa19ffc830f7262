/* Makes a row of an answer fit where room is short. */
#ifndef DEBUGGER_QUESTIONS_SHORTEN_H
#define DEBUGGER_QUESTIONS_SHORTEN_H

#include "debugger/questions/data.h"

/* The size of `value` as compact JSON. */
size_t data_bytes(const json_t *value);

/* Returns `row`, or a copy that is within `most_bytes`, which are at least 1,000. The copy has its
 * longest texts and lists cut, and `shortened` set to true. It takes `row`, an object. */
json_t *data_shorten(json_t *row, size_t most_bytes);

#endif
