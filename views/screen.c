#include "views/screen.h"

#include "views/commands/commands.h"
#include "views/drive.h"
#include "views/term/keys.h"
#include "views/panes/report.h"
#include "views/term/prompt.h"

#include <poll.h>

enum { WHEEL_LINES = 3, MAX_COUNT = 100000000, LARGE_IR_OPS = 100000 };

typedef struct {
    ViewSession *session;
    ViewTerminal *terminal;
    ViewPrompt *prompt;
    const char *question; /* one that is waiting for its answer */
    const char *working;  /* the command that is running */
    int count;            /* the digits typed so far */
} Screen;

static void measure(Screen *screen) {
    ViewSession *session = screen->session;
    view_terminal_size(screen->terminal, session->resized, &session->width, &session->height);
    session->resized = false;
}

static void draw(void *context) {
    Screen *screen = context;
    ViewSession *session = screen->session;
    if (history_failure(session->history))
        return;
    measure(screen);
    g_autoptr(GPtrArray) footer = view_lines_new();
    int cursor = -1;
    if (screen->question) {
        view_wrap(footer, VIEW_HEADING, screen->question, session->width - 1);
        cursor = view_line_width(footer->pdata[footer->len - 1]);
    } else if (view_prompt_is_open(screen->prompt)) {
        cursor = view_prompt_draw(screen->prompt, footer);
    } else if (screen->working) {
        view_line_add(view_lines_add(footer), VIEW_HEADING, "%s…", screen->working);
    } else if (screen->count) {
        view_line_add(view_lines_add(footer), VIEW_PLAIN, "%d", screen->count);
    }
    g_autoptr(GPtrArray) canvas = view_compose(session, footer->len ? footer : NULL);
    view_terminal_paint(screen->terminal, canvas, session->theme, cursor);
}

/* Returns when a key or a signal has come, or the recording has grown. */
static void wait_for_news(Screen *screen) {
    ViewSession *session = screen->session;
    struct pollfd files[] = {{.fd = view_terminal_file(screen->terminal), .events = POLLIN},
                             {.fd = session->signals, .events = POLLIN}};
    bool moving = view_drive_is_moving(session);
    if (moving)
        view_drive_poll(session, files[0].fd);
    poll(files, G_N_ELEMENTS(files), moving ? 0 : -1);
    view_take_signals(session);
    if (files[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        session->quitting = session->interrupted = true;
}

/* What is too tall to be read whole cannot be agreed to. */
static bool confirm(void *context, const char *question) {
    Screen *screen = context;
    ViewSession *session = screen->session;
    g_autofree char *text = g_strconcat(question, " [y/N] ", NULL);
    g_autoptr(GPtrArray) lines = view_lines_new();
    view_wrap(lines, VIEW_PLAIN, text, session->width - 1);
    if ((int)lines->len > session->height) {
        HistoryReport *report = history_report_new();
        history_report_add_lines(report, HISTORY_NONE, 0, "", question);
        view_report_show(session, "Read this, then give the command again with --yes", report, 0);
        return false;
    }
    screen->question = text;
    ViewEvent event = {0};
    while (!session->interrupted && !event.key[0]) {
        draw(screen);
        if (!view_terminal_event(screen->terminal, false, &event))
            wait_for_news(screen);
    }
    screen->question = NULL;
    return g_ascii_strcasecmp(event.key, "y") == 0;
}

static void lend_terminal(void *context, bool lent) {
    Screen *screen = context;
    view_terminal_lend(screen->terminal, lent);
    screen->session->resized = true;
}

static void open_prompt(void *context, const char *text) {
    view_prompt_open(((Screen *)context)->prompt, text);
}

/* Loading a large IR, or a report on one, has no pulse, so the screen says beforehand what it is
 * at. */
static void announce(Screen *screen, const char *line) {
    g_autofree char *name = view_take_word(&(const char *){line});
    const ViewCommand *command = view_command_find(name, NULL);
    if (!command || (command->flags & VIEW_COUNTS) ||
        ir_op_count(screen->session->change->diff.after) < LARGE_IR_OPS)
        return;
    screen->working = command->name;
    draw(screen);
    screen->working = NULL;
}

static bool execute(Screen *screen, const char *line) {
    announce(screen, line);
    g_autoptr(GError) error = NULL;
    if (!view_execute(screen->session, line, 0, &error) && error)
        view_say_error(screen->session, error);
    bool whole = !error && !screen->session->interrupted;
    screen->session->interrupted = screen->session->quitting;
    return whole;
}

static void press(Screen *screen, const char *key) {
    ViewSession *session = screen->session;
    int count = screen->count;
    screen->count = 0;
    view_hush(session);
    const char *bound = view_keys_command(session->keys, key);
    if (bound) {
        const ViewCommand *command = view_command_find(bound, NULL);
        bool counts = count && command && strstr(command->usage, "[N]");
        g_autofree char *line = counts ? g_strdup_printf("%s %d", bound, count) : g_strdup(bound);
        execute(screen, line);
    } else if (g_ascii_isdigit(*key)) {
        screen->count = count < MAX_COUNT ? (count * 10) + (*key - '0') : count;
    } else if (g_str_equal(key, "<C-l>")) {
        view_terminal_forget(screen->terminal);
    } else if (g_str_equal(key, "<Esc>")) {
        view_report_close(session);
    } else {
        view_say(session, "no command on the key %s; ':help' lists them", key);
    }
}

static void point(Screen *screen, const ViewEvent *event) {
    ViewSession *session = screen->session;
    view_arrange(session);
    view_rest(session);
    for (ViewPaneId id = 0; id < VIEW_PANE_COUNT; id++) {
        ViewRect rect = session->rects[id];
        if (event->x < rect.x || event->x >= rect.x + rect.width || event->y < rect.y ||
            event->y >= rect.y + rect.height)
            continue;
        view_hush(session);
        if (event->wheel)
            view_pane(id)->scroll(session, event->wheel * WHEEL_LINES);
        else if (event->y > rect.y)
            view_pane(id)->click(session, event->x - rect.x, event->y - rect.y - 1);
        if (event->click)
            session->focus = id;
        return;
    }
}

/* False if nothing has come. */
static bool take_input(Screen *screen) {
    if (view_prompt_is_open(screen->prompt)) {
        g_autofree char *line = NULL;
        bool came = view_prompt_feed(screen->prompt, &line);
        if (line)
            execute(screen, line);
        return came;
    }
    ViewEvent event;
    if (!view_terminal_event(screen->terminal, screen->session->options.mouse, &event))
        return false;
    if (event.key[0])
        press(screen, event.key);
    else if (event.wheel || event.click)
        point(screen, &event);
    return true;
}

static void take_interrupt(Screen *screen) {
    ViewSession *session = screen->session;
    if (!session->interrupted || session->quitting)
        return;
    session->interrupted = false;
    screen->count = 0;
    if (!view_prompt_is_open(screen->prompt) && session->message->len == 0)
        view_say(session, "nothing to interrupt; ':quit' leaves");
    view_prompt_cancel(screen->prompt);
}

bool view_screen_run(ViewSession *session, char *const *commands, GError **error) {
    Screen screen = {.session = session, .terminal = view_terminal_open(error)};
    if (!screen.terminal)
        return false;
    screen.prompt = view_prompt_new(session, screen.terminal);
    const ViewFront front = {&screen, draw, confirm, lend_terminal, open_prompt};
    session->front = &front;
    session->resized = true;
    measure(&screen);
    while (*commands && !session->quitting && execute(&screen, *commands))
        commands++;
    while (!session->quitting && !history_failure(session->history)) {
        take_interrupt(&screen);
        if (take_input(&screen))
            continue;
        draw(&screen);
        if (!history_failure(session->history) && !take_input(&screen))
            wait_for_news(&screen);
    }
    session->front = NULL;
    view_prompt_free(screen.prompt);
    view_terminal_close(screen.terminal);
    return history_check(session->history, error);
}
