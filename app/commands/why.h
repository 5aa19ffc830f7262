/* Findings as JSON, which every command prints alike. */
#ifndef APP_COMMANDS_WHY_H
#define APP_COMMANDS_WHY_H

#include "history/store/findings.h"

#include <stdio.h>

/* One line for each of `findings` (HistoryFinding *). */
void why_print_json(FILE *out, History *history, const GPtrArray *findings);

#endif
