/* What irstep-journal.so and experiment.c agree on.
 *
 * The library is loaded into every process of an altered run. Before a process first changes what
 * stands at a path, the library saves that in the journal, which is a folder. An entry's name
 * starts with the depth of its path, so that a folder sorts before what it holds:
 *
 *   ENTRY.path      a symbolic link to the path
 *   ENTRY.old       a copy of what was there, with its mode and time; missing if nothing was
 *   ENTRY.replaced  exists if that was removed or replaced, and not just written to */
#ifndef DEBUGGER_LIVE_JOURNAL_H
#define DEBUGGER_LIVE_JOURNAL_H

/* The journal's real path. Nothing in the folder above it is saved. */
#define JOURNAL_VARIABLE "IRSTEP_JOURNAL"
/* Lines of NAME=VALUE to set, or NAME to unset, in each process, whatever its parent passes on. */
#define JOURNAL_SETTINGS_VARIABLE "IRSTEP_SETTINGS"

#endif
