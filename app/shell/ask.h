/* Asks a question from the shell. */
#ifndef APP_SHELL_ASK_H
#define APP_SHELL_ASK_H

#include "debugger/questions/question.h"

/* `words` follow its name. It returns the exit status, unless it sets `error`. */
int ask_in_shell(const Question *question, char **words, GError **error);

/* The shell's front, for a command that is no question. Closing it ends irstep if a signal has
 * interrupted its pulse. */
QuestionFront ask_open_front(void);
void ask_close_front(QuestionFront front);

#endif
