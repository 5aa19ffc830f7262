/* The C++ functions that the samples of a pass were mostly in. */
#ifndef HISTORY_PROFILE_HOT_H
#define HISTORY_PROFILE_HOT_H

#include "history/profile/profile.h"

typedef struct HotCounter HotCounter;

HotCounter *hot_counter_new(void);
void hot_counter_free(HotCounter *counter);

/* `functions` are as history_scan_samples gives them. */
void hot_counter_add(HotCounter *counter, const GArray *functions);

/* Sets the pass's `samples` and `functions`. A function that only leads to one other is left out.
 */
void hot_counter_report(const HotCounter *counter, ProfilePass *pass);

#endif
