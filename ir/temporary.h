/* Files, folders and processes that must not outlive irstep, even if it is killed.
 *
 * While any exists, a shell in a session of its own waits for irstep to end, and then removes what
 * is left. Any thread may call these. */
#ifndef IR_TEMPORARY_H
#define IR_TEMPORARY_H

#include "ir/error.h"

/* The absolute path of a temporary file or folder. */
typedef char TemporaryPath;

/* A new private folder in $TMPDIR. */
TemporaryPath *temporary_folder(GError **error);
/* Makes the file at `path` temporary. To keep its contents, rename it. */
TemporaryPath *temporary_file(const char *path);
/* Removes it with all that it holds, and frees `path`, which may be NULL. */
void temporary_remove(TemporaryPath *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TemporaryPath, temporary_remove)

/* A GSpawnChildSetupFunc. The child blocks no signal, has no terminal, and leads a process group.
 */
void temporary_leave_session(void *unused);
/* The same, and the child dies with the thread that started it. */
void temporary_child_setup(void *unused);
/* From now on, the whole group that `leader` leads dies with irstep. */
void temporary_group_add(GPid leader);
/* Undoes that, and kills nothing. Call it when the leader has ended. */
void temporary_group_forget(GPid leader);

/* From now on, this shell command runs if irstep dies: after the groups are killed, and before the
 * folders are removed. Add it before those groups. */
void temporary_command_add(const char *command);
void temporary_command_forget(const char *command);

#endif
