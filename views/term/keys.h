/* Which command each key runs. A key goes by its name: "s", "<Enter>", "<C-o>". */
#ifndef VIEWS_TERM_KEYS_H
#define VIEWS_TERM_KEYS_H

#include "history/report.h"

typedef struct ViewKeys ViewKeys;

ViewKeys *view_keys_new(void);
void view_keys_free(ViewKeys *keys);

/* `name` may be in any case inside its brackets. A NULL command frees the key. */
bool view_keys_bind(ViewKeys *keys, const char *name, const char *command, GError **error);

/* NULL if the key is free. */
const char *view_keys_command(const ViewKeys *keys, const char *name);

/* The first key that runs just `command`, without brackets, or NULL. */
const char *view_keys_first(const ViewKeys *keys, const char *command);
/* All of them, with spaces between. The caller frees it. */
char *view_keys_of(const ViewKeys *keys, const char *command);

/* Adds a line for each key whose command has arguments. */
void view_keys_report_with_arguments(const ViewKeys *keys, HistoryReport *report);

#endif
