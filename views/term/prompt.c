#include "views/term/prompt.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

enum {
    ESCAPE = 27,
    DELETE = 127,
    ESCAPE_MILLISECONDS = 25,
    SEQUENCE_MILLISECONDS = 500,
    HISTORY_LINES = 1000,
    MAX_LIST_ROWS = 8,
};

struct ViewPrompt {
    ViewPromptCompleter *complete;
    void *context;
    ViewTerminal *terminal;
    char *history_file;
    FILE *discard;
    bool is_open;
    char *finished;
    GString *choices; /* the completions on show */
    GPtrArray *words; /* those being offered to readline */
    guint next_word;
};

/* readline's hooks take no context, and its own state is the process's too. */
static ViewPrompt *the_prompt;

static int next_byte(FILE *unused) {
    (void)unused;
    int byte = view_terminal_byte(the_prompt->terminal, SEQUENCE_MILLISECONDS);
    return byte < 0 ? CTRL('g') : byte;
}

static int has_byte(void) {
    int byte = view_terminal_byte(the_prompt->terminal, ESCAPE_MILLISECONDS);
    if (byte >= 0)
        view_terminal_unread(the_prompt->terminal, byte);
    return byte >= 0;
}

/* readline would take the keys that were typed ahead, which may be meant for the panes. */
static int has_sequence_byte(void) {
    return RL_ISSTATE(RL_STATE_MULTIKEY | RL_STATE_ISEARCH | RL_STATE_METANEXT) && has_byte();
}

static void draw_nothing(void) {}

static char *next_word(const char *start, int state) {
    ViewPrompt *prompt = the_prompt;
    prompt->next_word = state ? prompt->next_word : 0;
    while (prompt->next_word < prompt->words->len) {
        const char *word = prompt->words->pdata[prompt->next_word++];
        if (g_str_has_prefix(word, start))
            return strdup(word);
    }
    return NULL;
}

static char **complete_word(const char *start, int from, int to) {
    (void)to;
    g_autofree char *before = g_strndup(rl_line_buffer, (size_t)from);
    g_autoptr(GPtrArray) words = the_prompt->complete(the_prompt->context, before);
    the_prompt->words = words;
    rl_attempted_completion_over = words != NULL;
    char **matches = words ? rl_completion_matches(start, next_word) : NULL;
    the_prompt->words = NULL;
    return matches;
}

static void list_completions(char **matches, int count, int longest) {
    (void)longest;
    for (int i = 1; i <= count; i++)
        g_string_append_printf(the_prompt->choices, "%s  ", matches[i]);
}

static void remember(const ViewPrompt *prompt, const char *line) {
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!*line || (last && g_str_equal(last->line, line)))
        return;
    add_history(line);
    append_history(1, prompt->history_file);
}

static void finish_line(char *line) {
    ViewPrompt *prompt = the_prompt;
    rl_callback_handler_remove();
    prompt->is_open = false;
    if (!line)
        return;
    remember(prompt, line);
    prompt->finished = g_strdup(line);
    free(line);
}

static void open_history(ViewPrompt *prompt) {
    g_autofree char *directory = g_build_filename(g_get_user_state_dir(), "irstep", NULL);
    prompt->history_file = g_build_filename(directory, "history", NULL);
    g_mkdir_with_parents(directory, 0700);
    int file = open(prompt->history_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0)
        close(file);
    history_truncate_file(prompt->history_file, HISTORY_LINES);
    read_history(prompt->history_file);
}

ViewPrompt *view_prompt_new(ViewTerminal *terminal, ViewPromptCompleter *complete, void *context) {
    ViewPrompt *prompt = the_prompt = g_new0(ViewPrompt, 1);
    prompt->complete = complete;
    prompt->context = context;
    prompt->terminal = terminal;
    prompt->choices = g_string_new("");
    prompt->discard = fopen("/dev/null", "r+e");
    rl_readline_name = "irstep";
    rl_instream = rl_outstream = prompt->discard;
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_prep_term_function = NULL;
    rl_deprep_term_function = NULL;
    rl_getc_function = next_byte;
    rl_input_available_hook = has_sequence_byte;
    rl_redisplay_function = draw_nothing;
    rl_attempted_completion_function = complete_word;
    rl_completion_display_matches_hook = list_completions;
    rl_completer_word_break_characters = " \t";
    /* Before the user's inputrc is read, so that it has the last word. */
    rl_variable_bind("show-all-if-ambiguous", "on");
    rl_bind_keyseq("\\e[1~", rl_beg_of_line);
    rl_bind_keyseq("\\e[4~", rl_end_of_line);
    rl_bind_keyseq("\\e[3~", rl_delete);
    open_history(prompt);
    return prompt;
}

void view_prompt_free(ViewPrompt *prompt) {
    view_prompt_cancel(prompt);
    fclose(prompt->discard);
    g_string_free(prompt->choices, TRUE);
    g_free(prompt->history_file);
    g_free(prompt);
    the_prompt = NULL;
}

void view_prompt_open(ViewPrompt *prompt, const char *text) {
    view_prompt_cancel(prompt);
    rl_callback_handler_install(":", finish_line);
    rl_insert_text(text);
    prompt->is_open = true;
}

bool view_prompt_is_open(const ViewPrompt *prompt) {
    return prompt->is_open;
}

void view_prompt_cancel(ViewPrompt *prompt) {
    g_string_truncate(prompt->choices, 0);
    if (!prompt->is_open)
        return;
    rl_callback_sigcleanup();
    rl_free_line_state();
    rl_callback_handler_remove();
    prompt->is_open = false;
}

/* In vi mode Escape belongs to readline, and Ctrl-C cancels. */
static bool cancels(int byte) {
    if (byte == ESCAPE)
        return g_str_equal(rl_variable_value("editing-mode"), "emacs") && !has_byte();
    return (byte == DELETE || byte == '\b') && rl_end == 0 && !RL_ISSTATE(RL_STATE_ISEARCH);
}

bool view_prompt_feed(ViewPrompt *prompt, char **line) {
    int byte = view_terminal_byte(prompt->terminal, 0);
    if (byte < 0)
        return false;
    g_string_truncate(prompt->choices, 0);
    if (cancels(byte)) {
        view_prompt_cancel(prompt);
        return true;
    }
    view_terminal_unread(prompt->terminal, byte);
    rl_callback_read_char();
    *line = g_steal_pointer(&prompt->finished);
    return true;
}

int view_prompt_draw(const ViewPrompt *prompt, int width, GPtrArray *lines) {
    view_wrap(lines, VIEW_NOTE, prompt->choices->str, width);
    if (lines->len > MAX_LIST_ROWS) {
        g_ptr_array_set_size(lines, MAX_LIST_ROWS - 1);
        view_line_add(view_lines_add(lines), VIEW_DIM, "… and more");
    }
    g_autoptr(ViewLine) whole = view_line_new();
    view_line_add(whole, VIEW_PLAIN, "%s%.*s", rl_display_prompt, rl_point, rl_line_buffer);
    int column = view_line_width(whole);
    view_line_add(whole, VIEW_PLAIN, "%.*s", rl_end - rl_point, rl_line_buffer + rl_point);
    size_t start = column < width - 2 ? 0 : view_line_advance(whole, 0, column - (width * 3 / 4));
    view_line_copy(view_lines_add(lines), whole, start, SIZE_MAX);
    return column - view_line_columns(whole, 0, start);
}
