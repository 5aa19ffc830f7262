/* The findings that a project knows of, so that `check` fails only on others. */
#ifndef APP_COMMANDS_BASELINE_H
#define APP_COMMANDS_BASELINE_H

#include "history/store/history.h"

typedef struct {
    char *to_read, *to_write; /* --baseline and --write-baseline; NULL if not given */
    GHashTable *known;
} Baseline;

/* Call it before the compile, so that a bad file costs none. */
bool baseline_load(Baseline *baseline, GError **error);

/* Adds `findings` (HistoryFinding *) to the file to write. Then it takes the known ones out of the
 * array. */
bool baseline_filter(const Baseline *baseline, History *history, GPtrArray *findings,
                     GError **error);
/* The same, and it says on stderr how many they were. */
bool baseline_apply(const Baseline *baseline, History *history, GPtrArray *findings,
                    GError **error);

void baseline_clear(Baseline *baseline);

#endif
