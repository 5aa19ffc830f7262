#include "views/term/terminal.h"

#include "ir/error.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ESCAPE_MILLISECONDS = 25, ESCAPE = 27, DELETE = 127 };

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};

struct ViewTerminal {
    SCREEN *screen;
    FILE *input;
    bool colours, ascii, mouse;
    struct sigaction old_faults[G_N_ELEMENTS(FAULTS)];
    struct sigaction suspend; /* ncurses' own, while the terminal is lent */
};

bool view_terminal_check(GError **error) {
    if (isatty(STDOUT_FILENO))
        return true;
    return error_fail(error,
                      "standard output is not a terminal. Use --batch to run commands with no "
                      "screen, or 'irstep record' to make a recording");
}

/* Not safe in a signal handler, but the process is lost anyway, and the user's shell need not be.
 */
static void restore_and_die(int number) {
    endwin(); // NOLINT(bugprone-signal-handler)
    raise(number);
}

static void take_modes(ViewTerminal *terminal) {
    cbreak();
    noecho();
    nonl();
    set_escdelay(ESCAPE_MILLISECONDS);
    typeahead(-1);
    const char *no_color = g_getenv("NO_COLOR");
    terminal->colours = !(no_color && *no_color) && has_colors() && start_color() == OK &&
                        use_default_colors() == OK;
    terminal->ascii = !g_get_charset(NULL);
    mouseinterval(0);
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++)
        sigaction(FAULTS[i],
                  &(struct sigaction){.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND},
                  &terminal->old_faults[i]);
}

ViewTerminal *view_terminal_open(GError **error) {
    FILE *input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "r+e");
    if (!input) {
        error_fail(error, "there is no terminal to read keys from; use --batch");
        return NULL;
    }
    /* Given as they are, these would override the terminal's true size for good. */
    use_env(FALSE);
    use_tioctl(TRUE);
    SCREEN *screen = newterm(NULL, stdout, input);
    const char *move_cursor = screen ? tigetstr("cup") : NULL;
    if (!move_cursor) {
        if (screen) {
            endwin();
            delscreen(screen);
        }
        if (input != stdin)
            fclose(input);
        error_fail(error, "cannot draw on a terminal of type '%s'; set TERM, or use --batch",
                   g_getenv("TERM") ? g_getenv("TERM") : "");
        return NULL;
    }
    ViewTerminal *terminal = g_new0(ViewTerminal, 1);
    terminal->screen = screen;
    terminal->input = input;
    take_modes(terminal);
    return terminal;
}

void view_terminal_close(ViewTerminal *terminal) {
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++)
        sigaction(FAULTS[i], &terminal->old_faults[i], NULL);
    endwin();
    delscreen(terminal->screen);
    if (terminal->input != stdin)
        fclose(terminal->input);
    g_free(terminal);
}

void view_terminal_lend(ViewTerminal *terminal, bool lent) {
    if (lent) {
        endwin();
        sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &terminal->suspend);
    } else {
        sigaction(SIGTSTP, &terminal->suspend, NULL);
        refresh();
    }
}

bool view_terminal_has_colours(const ViewTerminal *terminal) {
    return terminal->colours;
}

int view_terminal_file(const ViewTerminal *terminal) {
    return fileno(terminal->input);
}

void view_terminal_size(ViewTerminal *terminal, bool resized, int *width, int *height) {
    (void)terminal;
    struct winsize size;
    if (resized && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
        resize_term(size.ws_row, size.ws_col);
        clearok(curscr, TRUE);
    }
    getmaxyx(stdscr, *height, *width);
}

void view_terminal_forget(ViewTerminal *terminal) {
    (void)terminal;
    clearok(curscr, TRUE);
}

static void use_look(const ViewTerminal *terminal, const ViewTheme *theme, ViewRole role,
                     ViewRole accent) {
    static const attr_t codes[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};
    ViewLook look = theme->looks[role];
    const ViewLook *over = &theme->looks[accent];
    /* A band across the screen would be patchy in the colours of its text. */
    bool is_band = (accent == VIEW_BAR || accent == VIEW_SELECTED) && role != VIEW_ERROR;
    if (is_band || over->foreground || over->background)
        look = (ViewLook){over->foreground, over->background, look.attributes};
    if (accent != VIEW_PLAIN)
        look.attributes = (look.attributes & ~(unsigned)VIEW_FAINT) | over->attributes;
    attr_t attributes = A_NORMAL;
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        attributes |= look.attributes & (1U << i) ? codes[i] : 0;
    int pair = terminal->colours && (look.foreground || look.background)
                   ? alloc_pair(look.foreground - 1, look.background - 1)
                   : 0;
    attr_set(attributes, (short)MAX(pair, 0), NULL);
}

static void paint_line(const ViewTerminal *terminal, const ViewLine *line, const ViewTheme *theme) {
    const char *roles = line->roles->str;
    const char *accents = line->accents->str;
    g_autoptr(GString) text = g_string_new("");
    for (size_t start = 0, end = 0; start < line->text->len; start = end) {
        while (end < line->text->len && roles[end] == roles[start] &&
               accents[end] == accents[start])
            end = (size_t)(g_utf8_next_char(line->text->str + end) - line->text->str);
        view_text_spell(g_string_truncate(text, 0), (IrSlice){line->text->str + start, end - start},
                        terminal->ascii);
        use_look(terminal, theme, (ViewRole)roles[start], (ViewRole)accents[start]);
        addstr(text->str);
    }
}

void view_terminal_paint(ViewTerminal *terminal, const GPtrArray *canvas, const ViewTheme *theme,
                         int cursor_column) {
    erase();
    for (guint row = 0; row < canvas->len && move((int)row, 0) == OK; row++)
        paint_line(terminal, canvas->pdata[row], theme);
    move(LINES - 1, CLAMP(cursor_column, 0, COLS - 1));
    curs_set(cursor_column >= 0);
    refresh();
}

/* Outside keypad mode a mouse report would arrive as text. */
static void choose_input(ViewTerminal *terminal, bool keys, bool mouse, int milliseconds) {
    if (is_keypad(stdscr) != keys)
        keypad(stdscr, keys);
    if (terminal->mouse != mouse)
        mousemask(mouse ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
    terminal->mouse = mouse;
    timeout(milliseconds);
}

static void name_function_key(wint_t code, ViewEvent *event) {
    static const struct {
        wint_t code;
        const char *name;
    } names[] = {{KEY_UP, "Up"},       {KEY_DOWN, "Down"},  {KEY_LEFT, "Left"},
                 {KEY_RIGHT, "Right"}, {KEY_HOME, "Home"},  {KEY_END, "End"},
                 {KEY_PPAGE, "PgUp"},  {KEY_NPAGE, "PgDn"}, {KEY_ENTER, "Enter"},
                 {KEY_DC, "Delete"},   {KEY_IC, "Insert"},  {KEY_BACKSPACE, "Backspace"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].code == code)
            g_snprintf(event->key, sizeof event->key, "<%s>", names[i].name);
    if (code >= KEY_F(1) && code <= KEY_F(12))
        g_snprintf(event->key, sizeof event->key, "<F%u>", code - KEY_F0);
    MEVENT mouse;
    if (code == KEY_MOUSE && getmouse(&mouse) == OK)
        *event = (ViewEvent){.wheel = !!(mouse.bstate & BUTTON5_PRESSED) -
                                      !!(mouse.bstate & BUTTON4_PRESSED),
                             .click = (mouse.bstate & BUTTON1_PRESSED) != 0,
                             .x = mouse.x,
                             .y = mouse.y};
}

static void name_character(wint_t code, ViewEvent *event) {
    static const char *const names[DELETE + 1] = {
        ['\t'] = "Tab",   ['\n'] = "Enter",     ['\r'] = "Enter",      [' '] = "Space",
        [ESCAPE] = "Esc", ['\b'] = "Backspace", [DELETE] = "Backspace"};
    if (code <= DELETE && names[code])
        g_snprintf(event->key, sizeof event->key, "<%s>", names[code]);
    else if (code < ' ')
        g_snprintf(event->key, sizeof event->key, "<C-%c>", g_ascii_tolower((char)(code + '@')));
    else
        g_unichar_to_utf8(code, event->key);
}

bool view_terminal_event(ViewTerminal *terminal, bool mouse, ViewEvent *event) {
    choose_input(terminal, true, mouse, 0);
    *event = (ViewEvent){0};
    wint_t code;
    int result = get_wch(&code);
    if (result != ERR)
        (result == KEY_CODE_YES ? name_function_key : name_character)(code, event);
    return result != ERR;
}

int view_terminal_byte(ViewTerminal *terminal, int milliseconds) {
    choose_input(terminal, false, false, milliseconds);
    int byte;
    do
        byte = getch();
    while (byte > UCHAR_MAX);
    return byte;
}

void view_terminal_unread(ViewTerminal *terminal, int byte) {
    (void)terminal;
    ungetch(byte);
}
