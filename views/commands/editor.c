#include "views/commands/editor.h"

#include <unistd.h>

static void restore_signals(void *mask) {
    sigprocmask(SIG_SETMASK, mask, NULL);
}

static const char *editor_command(void) {
    const char *editor = g_getenv("VISUAL");
    editor = editor && *editor ? editor : g_getenv("EDITOR");
    return editor && *editor ? editor : "vi";
}

bool view_edit_file(ViewContext *context, const char *path, uint32_t line, GError **error) {
    /* An absolute name cannot pass for an option. */
    g_autofree char *file = g_canonicalize_filename(path, NULL);
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return error_fail(error, "%s:%u is not on this machine", path, line);
    g_autofree char *script = g_strconcat(editor_command(), " \"$@\"", NULL);
    g_autofree char *place = g_strdup_printf("+%u", line);
    char *command[] = {"/bin/sh",          "-c", script, "sh", line ? place : file,
                       line ? file : NULL, NULL};
    const ViewScreenOps *screen = context->console->screen;
    if (screen)
        screen->lend_terminal(screen->context, true);
    fflush(stdout);
    int status = 0;
    bool ran = g_spawn_sync(NULL, command, NULL, G_SPAWN_CHILD_INHERITS_STDIN, restore_signals,
                            &context->signals->old_mask, NULL, NULL, &status, error);
    if (screen)
        screen->lend_terminal(screen->context, false);
    view_signals_take(context->signals);
    view_signals_forget_interrupt(context->signals);
    return ran && (status == 0 ||
                   error_fail(error, "the editor '%s' failed; set $EDITOR", editor_command()));
}
