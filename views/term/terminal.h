/* The terminal, through ncurses. No other file draws or reads keys. */
#ifndef VIEWS_TERM_TERMINAL_H
#define VIEWS_TERM_TERMINAL_H

#include "views/term/theme.h"

typedef struct ViewTerminal ViewTerminal;

/* Fails unless there is a terminal to open. It changes nothing. */
bool view_terminal_check(GError **error);

/* Keys come from /dev/tty if standard input is no terminal. */
ViewTerminal *view_terminal_open(GError **error);
void view_terminal_close(ViewTerminal *terminal);

/* Gives the terminal back as it was, for another program, or takes it again. */
void view_terminal_lend(ViewTerminal *terminal, bool lent);

bool view_terminal_has_colours(const ViewTerminal *terminal);

/* Readable when a key is coming. */
int view_terminal_file(const ViewTerminal *terminal);

/* With `resized`, it asks the terminal first. */
void view_terminal_size(ViewTerminal *terminal, bool resized, int *width, int *height);

/* The cursor stands in the last row at `cursor_column`, or is hidden if that is negative. */
void view_terminal_paint(ViewTerminal *terminal, const GPtrArray *canvas, const ViewTheme *theme,
                         int cursor_column);
/* The next painting starts from a cleared screen. */
void view_terminal_forget(ViewTerminal *terminal);

typedef struct {
    char key[16]; /* its name, as in views/term/keys.h; "" for the mouse or an unknown key */
    int wheel;    /* -1 up, 1 down */
    bool click;
    int x, y;
} ViewEvent;

/* Never waits. False if nothing has come. */
bool view_terminal_event(ViewTerminal *terminal, bool mouse, ViewEvent *event);

/* For the prompt, which takes escape sequences as bytes. -1 if none comes in time. */
int view_terminal_byte(ViewTerminal *terminal, int milliseconds);
void view_terminal_unread(ViewTerminal *terminal, int byte);

#endif
