/* Counts the ops of each source line from step to step, at the cost of what each step changed. */
#ifndef HISTORY_PROFILE_LINES_H
#define HISTORY_PROFILE_LINES_H

#include "history/profile/profile.h"

typedef struct LineCounter LineCounter;

/* It adds a ProfileLine * to `lines` for each line that it meets. */
LineCounter *line_counter_new(History *history, HistoryCursor *cursor, GPtrArray *lines);
/* Sets each line's causes, and frees the counter. */
void line_counter_finish(LineCounter *counter);

/* Give it every step in order. `rule` is NULL for a load. Sets `*added` to the ops that the step
 * added to the IR, or to 0 if they did not stay. False if a seek gave up. */
bool line_counter_follow(LineCounter *counter, const HistoryStep *step, const ProfileRule *rule,
                         int64_t *added);

#endif
