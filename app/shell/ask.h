/* Asks a question from the shell. */
#ifndef APP_SHELL_ASK_H
#define APP_SHELL_ASK_H

#include "views/answers/table.h"

/* `words` follow its name. It returns the exit status, unless it sets `error`. `answer` starts
 * zeroed, and may then say more of the failure. */
int ask_in_shell(const ViewQuestion *question, char **words, Answer *answer, GError **error);

/* Prints `row` as --json does, and frees it. */
void ask_print_json(json_t *row);

#endif
