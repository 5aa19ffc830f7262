/* The config file, read with no terminal and no recording. */
#include "history/import/plain.h"
#include "tests/unit/maker.h"
#include "views/commands/config.h"
#include "views/start.h"

#include <unistd.h>

typedef struct {
    Compiler compiler;
    ViewContext *context;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->context = view_context_new(&fixture->compiler, NULL);
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    view_context_free(fixture->context);
    g_free(fixture);
    return 0;
}

static ViewContext *read_config(void **state, IrSlice text) {
    ViewContext *context = ((Fixture *)*state)->context;
    view_clear_message(context->console);
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents(path, text.data, (gssize)text.size, NULL));
    g_autoptr(GError) error = NULL;
    g_autofree char *plain = import_plain_file(path, &error);
    unlink(path);
    if (plain)
        view_config_read(context, "config", plain);
    else
        view_say_error(context->console, error);
    return context;
}

static void expect_message(const ViewContext *context, const char *part) {
    if (!strstr(context->console->message->str, part))
        fail_msg("no '%s' in: %s", part, context->console->message->str);
}

/* A fault in the defaults would end them at that line, so this looks at the last of each kind. */
static void the_defaults_are_whole(void **state) {
    const ViewContext *context = read_config(state, ir_slice(""));
    assert_string_equal(context->console->message->str, "");
    assert_string_equal(context->options->debugger, "gdb -q");
    assert_int_equal(context->theme->looks[VIEW_SELECTED].attributes, VIEW_REVERSE);
    assert_string_equal(view_keys_command(context->keys, "?"), "help");
}

static void it_sets_options_keys_and_colours(void **state) {
    const ViewContext *context = read_config(state, ir_slice("set term-limit 7\n"
                                                             "set debugger lldb -x\n"
                                                             "toggle wrap\n"
                                                             "bind <f5> cont 2\n"
                                                             "bind # rs\n"
                                                             "bind Q none\n"
                                                             "color type 33 on red bold\n"));
    assert_string_equal(context->console->message->str, "");
    assert_int_equal(context->options->term_limit, 7);
    assert_string_equal(context->options->debugger, "lldb -x");
    assert_false(context->options->wrap);
    assert_string_equal(view_keys_command(context->keys, "<F5>"), "continue 2");
    assert_string_equal(view_keys_command(context->keys, "#"), "back");
    assert_null(view_keys_command(context->keys, "Q"));
    assert_string_equal(view_keys_command(context->keys, "q"), "close");
    ViewLook look = context->theme->looks[VIEW_TYPE];
    assert_int_equal(look.foreground, 33 + 1);
    assert_int_equal(look.background, 1 + 1);
    assert_int_equal(look.attributes, VIEW_BOLD);
}

static void each_bad_line_is_named_and_changes_nothing(void **state) {
    const ViewContext *context = read_config(state, ir_slice("set term-limit -1\n"
                                                             "# a comment\n"
                                                             "bind s fly\n"
                                                             "color op red plaid\n"
                                                             "set\n"
                                                             "set split on\n"));
    expect_message(context, "config:1: 'term-limit' takes a number");
    expect_message(context, "config:3: no command 'fly'");
    expect_message(context, "config:4: 'plaid' is no colour");
    expect_message(context, "config:5: usage: set");
    assert_int_equal(context->options->term_limit, 140);
    assert_string_equal(view_keys_command(context->keys, "s"), "step");
    assert_int_equal(context->theme->looks[VIEW_OP].foreground, 0);
    assert_true(context->options->split);
}

static void it_runs_no_command_but_those_that_configure(void **state) {
    const ViewContext *context = read_config(state, ir_slice("source other\nquit\nrerun --yes"));
    expect_message(context, "config:1: 'source' cannot stand in the config file");
    expect_message(context, "config:2: 'quit' cannot stand");
    expect_message(context, "config:3: 'rerun' cannot stand");
    assert_false(context->signals->quitting);
}

static void expect_clean_result(void **state, IrSlice text) {
    read_config(state, ir_slice("set split off\nset debugger gdb"));
    const ViewContext *context = read_config(state, text);
    assert_string_equal(context->console->message->str, "");
    assert_true(context->options->split);
    assert_string_equal(context->options->debugger, "débogueur");
}

static void it_reads_the_same_however_it_was_saved(void **state) {
    static const char *const texts[] = {
        "\uFEFFset split on\r\n\r\nset debugger débogueur\r\n",
        "set split on\rset debugger débogueur\r",
        "  set\tsplit   on \n\tset debugger débogueur",
        "\u00A0set\u00A0split on\u00A0\nset debugger débogueur\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        expect_clean_result(state, ir_slice(texts[i]));
    for (const char *const *name = (const char *const[]){"UTF-16LE", "UTF-16BE", NULL}; *name;
         name++) {
        size_t size;
        g_autofree char *wide = g_convert(texts[0], -1, *name, "UTF-8", NULL, &size, NULL);
        expect_clean_result(state, (IrSlice){wide, size});
    }
}

static void a_null_byte_does_not_hide_the_rest(void **state) {
    static const char text[] = "set wrap off\n\0set split on\n";
    const ViewContext *context = read_config(state, (IrSlice){text, sizeof text - 1});
    assert_true(context->options->split || context->console->message_is_error);
}

#define WITH_DEFAULTS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_DEFAULTS(the_defaults_are_whole),
        WITH_DEFAULTS(it_sets_options_keys_and_colours),
        WITH_DEFAULTS(each_bad_line_is_named_and_changes_nothing),
        WITH_DEFAULTS(it_runs_no_command_but_those_that_configure),
        WITH_DEFAULTS(it_reads_the_same_however_it_was_saved),
        WITH_DEFAULTS(a_null_byte_does_not_hide_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
