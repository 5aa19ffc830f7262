/* The user at the shell: what is said to them beside the output, their consent, and their Ctrl-C.
 */
#ifndef APP_SHELL_SHELL_H
#define APP_SHELL_SHELL_H

#include "ir/progress.h"

typedef struct Shell Shell;

/* With `holds_signals`, from the first progress on, a signal that would end irstep interrupts the
 * work instead, so that it can stop what it started and keep what it has found. Closing the shell
 * then ends irstep by that signal. */
Shell *shell_open(bool holds_signals);
void shell_close(Shell *shell);

Progress shell_progress(Shell *shell);

/* Takes the progress off the terminal, before other output. */
void shell_clear_progress(Shell *shell);

/* Both write raw text to stderr. The first also takes a NULL shell. The second asks the last line
 * of the text, and is false where there is no terminal. */
void shell_say(void *shell, const char *text);
bool shell_confirm(void *shell, const char *text);

#endif
