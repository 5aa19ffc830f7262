/* The functions that were not compared, grouped by the reason. */
#ifndef DEBUGGER_BISECT_OMISSIONS_H
#define DEBUGGER_BISECT_OMISSIONS_H

#include <glib.h>

typedef struct Omissions Omissions;

Omissions *omissions_new(void);
void omissions_free(Omissions *omissions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Omissions, omissions_free)

/* `verb` is what could not be done, as "run". */
void omissions_add(Omissions *omissions, const char *verb, const char *function,
                   const char *reason);

/* Appends a line (char *) for each reason, with the most common first. */
void omissions_list(const Omissions *omissions, GPtrArray *lines);

#endif
