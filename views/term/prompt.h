/* The command line at the bottom of the screen, edited by readline. There can be only one. */
#ifndef VIEWS_TERM_PROMPT_H
#define VIEWS_TERM_PROMPT_H

#include "views/term/terminal.h"

typedef struct ViewPrompt ViewPrompt;

/* The words (char *, owned) that may follow `before`, or NULL if a file's name is wanted. */
typedef GPtrArray *ViewPromptCompleter(void *context, const char *before);

ViewPrompt *view_prompt_new(ViewTerminal *terminal, ViewPromptCompleter *complete, void *context);
void view_prompt_free(ViewPrompt *prompt);

void view_prompt_open(ViewPrompt *prompt, const char *text);
bool view_prompt_is_open(const ViewPrompt *prompt);
void view_prompt_cancel(ViewPrompt *prompt);

/* Takes one key. False if none has come. A finished line goes to `line`, which the caller frees,
 * and closes the prompt. */
bool view_prompt_feed(ViewPrompt *prompt, char **line);

/* Appends any list of completions and then the prompt's line. Returns the cursor's column. */
int view_prompt_draw(const ViewPrompt *prompt, int width, GPtrArray *lines);

#endif
