/* Where steps come from: a live compiler, another irstep's writing, or a finished file. */
#ifndef VIEWS_DRIVE_H
#define VIEWS_DRIVE_H

#include "views/session.h"

/* Opens a recording, and waits for its first step if it is still being written. */
bool view_drive_open(ViewSession *session, const char *path, GError **error);

/* Starts the compiler with the session's choices, and shows step 0 of the new recording. After a
 * failure the old one is still on show. */
bool view_drive_start(ViewSession *session, GError **error);

/* The same, and then goes to `step` or as near as the new run comes. It does not ask. */
bool view_drive_rerun(ViewSession *session, int64_t step, GError **error);

/* Shows the stored command and asks, unless the user gave it to this irstep. */
bool view_drive_confirm(ViewSession *session, GError **error);

/* Waits until step `needed` exists. A live compiler may go on up to step `allowed`, but with
 * `pause_on_invalid` no further than one that breaks the IR. False if the run ends first, or if
 * the user interrupts. */
bool view_drive_reach(ViewSession *session, int64_t needed, int64_t allowed, bool pause_on_invalid);

/* Pauses a live compiler after the step that it is in. */
void view_drive_pause(ViewSession *session);

/* Whether the recording may grow with no command given. */
bool view_drive_is_moving(ViewSession *session);

/* Takes in what is new. If nothing is, it waits a moment, or until `wake_file` can be read. */
bool view_drive_poll(ViewSession *session, int wake_file);

/* "running NAME on OP" if a live compiler is inside a pattern or fold, else NULL. Raw. */
char *view_drive_activity(ViewSession *session);

#endif
