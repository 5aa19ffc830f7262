/* The recording's tables. docs/format.md describes them, and is a promise. */
#ifndef HISTORY_STORE_SCHEMA_H
#define HISTORY_STORE_SCHEMA_H

#include "history/store/history.h"

enum {
    HISTORY_APPLICATION_ID = 0x69727374, /* "irst" */
    HISTORY_FORMAT_VERSION = 3,
    /* A longer term has a row of its own, read only when it is printed whole. */
    HISTORY_LARGE_TERM = 1 << 14,
    HISTORY_LARGE_TERM_START = 1 << 9,
    HISTORY_MAX_TERMS = 1 << 27,
};

bool history_schema_create(History *history);

/* The tables alone, which are all that irstep reads, in a fraction of the time. No transaction may
 * be open. */
bool history_schema_copy_tables(History *history);

#endif
