#include "views/commands/config.h"

#include "history/import/plain.h"
#include "views/commands/complete.h"
#include "views/commands/execute.h"
#include "views/commands/table.h"

#include <stddef.h>

/* The colours are the terminal's own, on its own background, so they suit light and dark alike. */
static const char DEFAULTS[] = "set wrap on\n"
                               "set steps on\n"
                               "set mouse on\n"
                               "set source auto\n"
                               "set term-limit 140\n"
                               "set alias-limit 48\n"
                               "set debugger gdb -q\n"

                               "color op bold\n"
                               "color value cyan\n"
                               "color block magenta bold\n"
                               "color type magenta\n"
                               "color attribute yellow\n"
                               "color symbol cyan bold\n"
                               "color dim faint\n"
                               "color inserted green\n"
                               "color erased red\n"
                               "color moved magenta\n"
                               "color marked yellow\n"
                               "color error red bold\n"
                               "color warning magenta bold\n"
                               "color note cyan\n"
                               "color heading bold\n"
                               "color dialect1 cyan reverse\n"
                               "color dialect2 yellow reverse\n"
                               "color dialect3 magenta reverse\n"
                               "color dialect4 green reverse\n"
                               "color dialect5 blue reverse\n"
                               "color dialect6 red reverse\n"
                               "color bar default reverse\n"
                               "color changed reverse\n"
                               "color lit bold underline\n"
                               "color match black on yellow underline\n"
                               "color cursor bold reverse underline\n"
                               "color selected reverse\n"

                               "bind s step\n"
                               "bind b back\n"
                               "bind S back\n"
                               "bind o next\n"
                               "bind O reverse-next\n"
                               "bind f finish\n"
                               "bind F reverse-finish\n"
                               "bind c continue\n"
                               "bind C reverse-continue\n"
                               "bind < goto 0\n"
                               "bind > goto last\n"
                               "bind } grep\n"
                               "bind { reverse-grep\n"
                               "bind \\ prompt grep\n"
                               "bind W watch\n"
                               "bind P passes\n"
                               "bind ) beside-next\n"
                               "bind ( beside-previous\n"
                               "bind D became\n"
                               "bind w why\n"
                               "bind x findings\n"
                               "bind v verify\n"
                               "bind B blame\n"
                               "bind y whynot\n"
                               "bind a attempts\n"
                               "bind E stderr\n"
                               "bind i details\n"
                               "bind L code\n"
                               "bind t outline\n"
                               "bind j down\n"
                               "bind <Down> down\n"
                               "bind k up\n"
                               "bind <Up> up\n"
                               "bind l right\n"
                               "bind <Right> right\n"
                               "bind h left\n"
                               "bind <Left> left\n"
                               "bind <Space> page-down\n"
                               "bind <PgDn> page-down\n"
                               "bind <C-f> page-down\n"
                               "bind - page-up\n"
                               "bind <PgUp> page-up\n"
                               "bind <C-b> page-up\n"
                               "bind <C-d> half-down\n"
                               "bind <C-u> half-up\n"
                               "bind g top\n"
                               "bind <Home> top\n"
                               "bind G bottom\n"
                               "bind <End> bottom\n"
                               "bind <Enter> open\n"
                               "bind / prompt search\n"
                               "bind * search-word\n"
                               "bind n search-next\n"
                               "bind N search-previous\n"
                               "bind d definition\n"
                               "bind % brace\n"
                               "bind u use-next\n"
                               "bind U use-previous\n"
                               "bind ] change-next\n"
                               "bind [ change-previous\n"
                               "bind <C-o> jump-back\n"
                               "bind <C-n> jump-forward\n"
                               "bind z fold\n"
                               "bind Z fold all\n"
                               "bind e expand\n"
                               "bind <Tab> focus\n"
                               "bind q close\n"
                               "bind Q quit\n"
                               "bind | toggle split\n"
                               "bind r toggle wrap\n"
                               "bind # toggle generic\n"
                               "bind A toggle gutter\n"
                               "bind m toggle zoom\n"
                               "bind V toggle source\n"
                               "bind : prompt\n"
                               "bind ? help\n";

typedef enum { SWITCH, SHOWING, NUMBER, TEXT } OptionKind;

static const char *const SHOWING_WORDS[] = {
    [VIEW_OFF] = "off", [VIEW_ON] = "on", [VIEW_AUTO] = "auto"};

typedef struct {
    const char *name;
    OptionKind kind;
    size_t offset;
    const char *help;
} Option;

#define OPTION_AT(name) offsetof(ViewOptions, name)

static const Option OPTIONS[] = {
    {"wrap", SWITCH, OPTION_AT(wrap), "Wrap long lines; otherwise they scroll sideways"},
    {"split", SWITCH, OPTION_AT(split), "Show the old and the new IR side by side"},
    {"generic", SWITCH, OPTION_AT(generic), "Show every op in the generic form"},
    {"gutter", SWITCH, OPTION_AT(gutter), "Show the step that last changed each line"},
    {"steps", SWITCH, OPTION_AT(steps), "Show the step list"},
    {"source", SHOWING, OPTION_AT(source), "Show the source; auto: unless it is the MLIR input"},
    {"zoom", SWITCH, OPTION_AT(zoom), "Give the whole screen to the focused pane"},
    {"auxiliary", SWITCH, OPTION_AT(auxiliary), "Include the steps on auxiliary IR"},
    {"mouse", SWITCH, OPTION_AT(mouse), "Take the wheel and clicks"},
    {"term-limit", NUMBER, OPTION_AT(term_limit),
     "Shorten longer types and attributes; 0 for never"},
    {"alias-limit", NUMBER, OPTION_AT(alias_limit),
     "Make up an alias for longer ones of a dialect; 0 for never"},
    {"debugger", TEXT, OPTION_AT(debugger),
     "The command that 'gdb' runs: gdb or lldb, with options"},
};

static void *field(ViewContext *context, const Option *option) {
    return (char *)context->options + option->offset;
}

static const Option *take_option(const char **text, GError **error) {
    g_autofree char *name = view_take_word(text);
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++)
        if (g_str_equal(name, OPTIONS[i].name))
            return &OPTIONS[i];
    error_fail(error, "no option '%s'; 'set' lists them", name);
    return NULL;
}

static char *value_text(ViewContext *context, const Option *option) {
    const void *value = field(context, option);
    if (option->kind == SWITCH)
        return g_strdup(*(const bool *)value ? "on" : "off");
    if (option->kind == SHOWING)
        return g_strdup(SHOWING_WORDS[*(const ViewShowing *)value]);
    return option->kind == NUMBER ? g_strdup_printf("%d", *(const int *)value)
                                  : g_strdup(*(char *const *)value);
}

static HistoryReport *list_options(void *data) {
    ViewContext *context = data;
    HistoryReport *report = history_report_new();
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        g_autofree char *value = value_text(context, &OPTIONS[i]);
        history_report_add(report, HISTORY_NONE, 0, "%-11s %-7s %s", OPTIONS[i].name, value,
                           OPTIONS[i].help);
    }
    return report;
}

static bool parse_showing(const char *text, ViewShowing *showing) {
    for (ViewShowing each = 0; each < G_N_ELEMENTS(SHOWING_WORDS); each++) {
        if (g_str_equal(text, SHOWING_WORDS[each])) {
            *showing = each;
            return true;
        }
    }
    return false;
}

static bool assign(ViewContext *context, const Option *option, const char *text, GError **error) {
    void *value = field(context, option);
    gint64 number;
    if (option->kind == SWITCH && (g_str_equal(text, "on") || g_str_equal(text, "off"))) {
        *(bool *)value = g_str_equal(text, "on");
    } else if (option->kind == NUMBER &&
               g_ascii_string_to_signed(text, 10, 0, G_MAXINT, &number, NULL)) {
        *(int *)value = (int)number;
    } else if (option->kind == TEXT && *text) {
        g_free(*(char **)value);
        *(char **)value = g_strdup(text);
    } else if (option->kind != SHOWING || !parse_showing(text, value)) {
        static const char *const wanted[] = {[SWITCH] = "on or off",
                                             [SHOWING] = "on, off or auto",
                                             [NUMBER] = "a number",
                                             [TEXT] = "some text"};
        return error_fail(error, "'%s' takes %s", option->name, wanted[option->kind]);
    }
    if (debugger_history(context->debugger)) {
        view_layout_arrange(context->layout);
        view_browser_restyle(view_layout_browser(context->layout));
    }
    return true;
}

static bool do_set(ViewContext *context, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    if (!*rest && !debugger_history(context->debugger))
        return view_fail_usage(call, error);
    if (!*rest) {
        view_follow_report(context, "Options", list_options, VIEW_REPORT_EAGER);
        return true;
    }
    const Option *option = take_option(&rest, error);
    return option && assign(context, option, rest, error);
}

static bool do_toggle(ViewContext *context, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    const Option *option = take_option(&rest, error);
    if (!option)
        return false;
    if ((option->kind != SWITCH && option->kind != SHOWING) || *rest)
        return error_fail(error, "'toggle' takes one option that is on or off");
    bool is_on = option->kind == SHOWING ? view_layout_is_open(context->layout, VIEW_PANE_SOURCE)
                                         : *(bool *)field(context, option);
    return assign(context, option, is_on ? "off" : "on", error);
}

static bool do_bind(ViewContext *context, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    g_autofree char *key = view_take_word(&rest);
    if (!*rest)
        return view_fail_usage(call, error);
    if (g_str_equal(rest, "none"))
        return view_keys_bind(context->keys, key, NULL, error);
    g_autofree char *name = view_take_word(&rest);
    const ViewCommand *command = view_command_find(context->commands, name, error);
    g_autofree char *line =
        command ? g_strconcat(command->name, *rest ? " " : "", rest, NULL) : NULL;
    return command && view_keys_bind(context->keys, key, line, error);
}

static bool do_color(ViewContext *context, const ViewCall *call, GError **error) {
    return view_theme_set(context->theme, call->rest, error);
}

static void complete_option(ViewContext *context, char *const *before, GPtrArray *words) {
    (void)context;
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        if (!before[1]) {
            g_ptr_array_add(words, g_strdup(OPTIONS[i].name));
        } else if (g_str_equal(before[1], OPTIONS[i].name) &&
                   (OPTIONS[i].kind == SWITCH || OPTIONS[i].kind == SHOWING)) {
            for (ViewShowing each = 0; each <= (OPTIONS[i].kind == SWITCH ? VIEW_ON : VIEW_AUTO);
                 each++)
                g_ptr_array_add(words, g_strdup(SHOWING_WORDS[each]));
        }
    }
}

static void complete_color(ViewContext *context, char *const *before, GPtrArray *words) {
    (void)context;
    view_theme_words(!before[1], words);
}

void view_config_set_defaults(ViewContext *context) {
    view_execute_script(context, "defaults", DEFAULTS, VIEW_CONFIGURES, NULL);
}

void view_config_read(ViewContext *context, const char *name, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (guint i = 0; lines[i]; i++) {
        g_autoptr(GError) error = NULL;
        if (!view_execute(context, lines[i], VIEW_CONFIGURES, &error)) {
            g_prefix_error(&error, "%s:%u: ", name, i + 1);
            view_say_error(context->console, error);
        }
    }
}

void view_config_load(ViewContext *context) {
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "irstep", "config", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = import_plain_file(path, &error);
    if (text)
        view_config_read(context, path, text);
    else
        view_say_error(context->console, error);
}

// clang-format off
const ViewCommand view_config_commands[] = {
    {"set", "[OPTION VALUE]", "Set an option, or list them", do_set, .flags = VIEW_CONFIGURES, .complete = complete_option, .group = "Set up"},
    {"toggle", "OPTION", "Turn an option on or off", do_toggle, .flags = VIEW_CONFIGURES | VIEW_NEEDS_WORDS, .complete = complete_option},
    {"bind", "KEY COMMAND|none", "Make a key run a command", do_bind, .flags = VIEW_CONFIGURES | VIEW_NEEDS_WORDS, .complete = view_complete_command},
    {"color", "ROLE STYLE...", "Choose a colour and attributes", do_color, .flags = VIEW_CONFIGURES | VIEW_NEEDS_WORDS, .complete = complete_color},
    {0},
};
// clang-format on
