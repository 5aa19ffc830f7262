/* The recordings that irstep keeps by itself, when no -o names one. */
#ifndef APP_KEPT_H
#define APP_KEPT_H

#include <glib.h>

char *kept_directory(void);

/* Reserves a new, empty file there, named after the time and the command's input. */
char *kept_new_path(char *const *command, GError **error);

#endif
