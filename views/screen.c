#include "views/screen.h"

#include "views/commands/complete.h"
#include "views/commands/execute.h"
#include "views/panes/compose.h"
#include "views/term/prompt.h"

#include <poll.h>

enum { WHEEL_LINES = 3, MAX_COUNT = 100000000, LARGE_IR_OPS = 100000 };

typedef struct {
    ViewContext *context;
    ViewTerminal *terminal;
    ViewPrompt *prompt;
    const char *question; /* one that is waiting for its answer */
    const char *working;  /* the command that is running */
    int count;            /* the digits typed so far */
} Screen;

static void measure(Screen *screen) {
    ViewContext *context = screen->context;
    view_terminal_size(screen->terminal, context->signals->resized, &context->layout->width,
                       &context->layout->height);
    context->signals->resized = false;
}

static void draw(void *data) {
    Screen *screen = data;
    ViewContext *context = screen->context;
    if (history_failure(debugger_history(context->debugger)))
        return;
    measure(screen);
    g_autoptr(GPtrArray) footer = view_lines_new();
    int cursor = -1;
    if (screen->question) {
        view_wrap(footer, VIEW_HEADING, screen->question, context->layout->width - 1);
        cursor = view_line_width(footer->pdata[footer->len - 1]);
    } else if (view_prompt_is_open(screen->prompt)) {
        cursor = view_prompt_draw(screen->prompt, context->layout->width, footer);
    } else if (screen->working) {
        view_line_add(view_lines_add(footer), VIEW_HEADING, "%s…", screen->working);
    } else if (screen->count) {
        view_line_add(view_lines_add(footer), VIEW_PLAIN, "%d", screen->count);
    }
    g_autoptr(GPtrArray) canvas = footer->len ? view_compose_with_footer(context->layout, footer)
                                              : view_compose(context->layout, context->progress,
                                                             context->console, context->keys);
    view_terminal_paint(screen->terminal, canvas, context->theme, cursor);
}

/* Returns when a key or a signal has come, or the recording has grown. */
static void wait_for_event(Screen *screen) {
    ViewContext *context = screen->context;
    struct pollfd files[] = {{.fd = view_terminal_file(screen->terminal), .events = POLLIN},
                             {.fd = context->signals->file, .events = POLLIN}};
    bool moving = debugger_is_running(context->debugger);
    if (moving)
        debugger_poll(context->debugger, files[0].fd);
    poll(files, G_N_ELEMENTS(files), moving ? 0 : -1);
    view_signals_take(context->signals);
    if (files[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        context->signals->quitting = context->signals->interrupted = true;
}

/* What is too tall to be read whole cannot be agreed to. */
static bool confirm(void *data, const char *question) {
    Screen *screen = data;
    ViewContext *context = screen->context;
    g_autofree char *text = g_strconcat(question, " [y/N] ", NULL);
    g_autoptr(GPtrArray) lines = view_lines_new();
    view_wrap(lines, VIEW_PLAIN, text, context->layout->width - 1);
    if ((int)lines->len > context->layout->height) {
        HistoryReport *report = history_report_new();
        history_report_add_lines(report, HISTORY_NONE, 0, "", question);
        view_show_report(context, "Read this, then give the command again with --yes", report, 0);
        return false;
    }
    screen->question = text;
    ViewEvent event = {0};
    while (!context->signals->interrupted && !event.key[0]) {
        draw(screen);
        if (!view_terminal_event(screen->terminal, false, &event))
            wait_for_event(screen);
    }
    screen->question = NULL;
    return g_ascii_strcasecmp(event.key, "y") == 0;
}

static void lend_terminal(void *data, bool lent) {
    Screen *screen = data;
    view_terminal_lend(screen->terminal, lent);
    screen->context->signals->resized = true;
}

static void open_prompt(void *data, const char *text) {
    view_prompt_open(((Screen *)data)->prompt, text);
}

static GPtrArray *complete(void *context, const char *before) {
    return view_complete(context, before);
}

/* Loading a large IR, or a report on one, shows no progress, so the screen says beforehand what it
 * is at. */
static void announce(Screen *screen, const char *line) {
    g_autofree char *name = view_take_word(&(const char *){line});
    const ViewCommand *command = view_command_find(screen->context->commands, name, NULL);
    if (!command || (command->flags & VIEW_COUNTS) ||
        ir_op_count(view_layout_browser(screen->context->layout)->change->diff.after) <
            LARGE_IR_OPS)
        return;
    screen->working = command->name;
    draw(screen);
    screen->working = NULL;
}

static bool execute(Screen *screen, const char *line) {
    announce(screen, line);
    g_autoptr(GError) error = NULL;
    if (!view_execute(screen->context, line, 0, &error) && error)
        view_say_error(screen->context->console, error);
    bool whole = !error && !screen->context->signals->interrupted;
    view_signals_forget_interrupt(screen->context->signals);
    return whole;
}

static void press(Screen *screen, const char *key) {
    ViewContext *context = screen->context;
    int count = screen->count;
    screen->count = 0;
    view_clear_message(context->console);
    const char *bound = view_keys_command(context->keys, key);
    if (bound) {
        const ViewCommand *command = view_command_find(context->commands, bound, NULL);
        bool counts = count && command && strstr(command->usage, "[N]");
        g_autofree char *line = counts ? g_strdup_printf("%s %d", bound, count) : g_strdup(bound);
        execute(screen, line);
    } else if (g_ascii_isdigit(*key)) {
        screen->count = count < MAX_COUNT ? (count * 10) + (*key - '0') : count;
    } else if (g_str_equal(key, "<C-l>")) {
        view_terminal_forget(screen->terminal);
    } else if (g_str_equal(key, "<Esc>")) {
        view_layout_close_report(context->layout);
    } else {
        view_say(context->console, "no command on the key %s; ':help' lists them", key);
    }
}

static void point(Screen *screen, const ViewEvent *event) {
    ViewContext *context = screen->context;
    view_layout_arrange(context->layout);
    view_progress_end(context->progress);
    for (ViewPaneId id = 0; id < VIEW_PANE_COUNT; id++) {
        ViewPane *pane = context->layout->panes[id];
        ViewRect rect = pane->rect;
        if (event->x < rect.x || event->x >= rect.x + rect.width || event->y < rect.y ||
            event->y >= rect.y + rect.height)
            continue;
        view_clear_message(context->console);
        if (event->wheel)
            pane->ops->scroll(pane, event->wheel * WHEEL_LINES);
        else if (event->y > rect.y)
            view_layout_go_to(context->layout,
                              pane->ops->click(pane, event->x - rect.x, event->y - rect.y - 1),
                              NULL);
        if (event->click)
            context->layout->focus = id;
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
    if (!view_terminal_event(screen->terminal, screen->context->options->mouse, &event))
        return false;
    if (event.key[0])
        press(screen, event.key);
    else if (event.wheel || event.click)
        point(screen, &event);
    return true;
}

static void take_interrupt(Screen *screen) {
    ViewContext *context = screen->context;
    if (!context->signals->interrupted || context->signals->quitting)
        return;
    context->signals->interrupted = false;
    screen->count = 0;
    if (!view_prompt_is_open(screen->prompt) && context->console->message->len == 0)
        view_say(context->console, "nothing to interrupt; ':quit' leaves");
    view_prompt_cancel(screen->prompt);
}

bool view_screen_run(ViewContext *context, char *const *commands, GError **error) {
    Screen screen = {.context = context, .terminal = view_terminal_open(error)};
    if (!screen.terminal)
        return false;
    screen.prompt = view_prompt_new(screen.terminal, complete, context);
    const ViewScreenOps ops = {&screen, confirm, lend_terminal, open_prompt,
                               view_terminal_has_colours(screen.terminal)};
    context->console->screen = &ops;
    context->progress->draw = draw;
    context->progress->context = &screen;
    context->signals->resized = true;
    measure(&screen);
    while (*commands && !context->signals->quitting && execute(&screen, *commands))
        commands++;
    while (!context->signals->quitting && !history_failure(debugger_history(context->debugger))) {
        take_interrupt(&screen);
        if (take_input(&screen))
            continue;
        draw(&screen);
        if (!history_failure(debugger_history(context->debugger)) && !take_input(&screen))
            wait_for_event(&screen);
    }
    context->console->screen = NULL;
    context->progress->draw = NULL;
    view_prompt_free(screen.prompt);
    view_terminal_close(screen.terminal);
    return history_check(debugger_history(context->debugger), error);
}
