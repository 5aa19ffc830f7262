#include "views/term/console.h"

void view_say(ViewConsole *console, const char *format, ...) {
    if (console->message->len)
        g_string_append_c(console->message, '\n');
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(console->message, format, arguments);
    va_end(arguments);
}

void view_say_error(ViewConsole *console, const GError *error) {
    view_say(console, "error: %s", error->message);
    console->message_is_error = true;
}

void view_clear_message(ViewConsole *console) {
    g_string_truncate(console->message, 0);
    console->message_is_error = false;
}

bool view_confirm(ViewConsole *console, const char *question, GError **error) {
    if (!console->screen)
        return error_fail(error, "%s\nWith no screen to ask on, add --yes to the command",
                          question);
    return console->screen->confirm(console->screen->context, question) ||
           error_fail(error, "not confirmed, so nothing was done");
}
