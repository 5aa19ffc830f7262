#include "debugger/execute/executors/scratch.h"

#include "debugger/trials/tool.h"
#include "ir/temporary.h"

#include <glib/gstdio.h>
#include <glob.h>

enum { MAX_CAUSE_BYTES = 200 };

bool scratch_init(Scratch *scratch, Progress progress, GError **error) {
    *scratch = (Scratch){.progress = progress, .folder = temporary_folder(error)};
    return scratch->folder != NULL;
}

void scratch_clear(Scratch *scratch) {
    temporary_remove(scratch->folder);
}

void scratch_empty(const Scratch *scratch) {
    g_autoptr(GDir) listing = g_dir_open(scratch->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(scratch->folder, name, NULL);
        g_remove(path);
    }
}

bool scratch_write(const Scratch *scratch, const char *name, IrSlice contents, GError **error) {
    g_autofree char *path = g_build_filename(scratch->folder, name, NULL);
    /* GLib 2.74 would keep the end of a longer file. */
    g_remove(path);
    return g_file_set_contents_full(path, contents.data, (gssize)contents.size,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

bool scratch_read(const Scratch *scratch, const char *name, GString *text, GError **error) {
    g_autofree char *path = g_build_filename(scratch->folder, name, NULL);
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    g_string_append_len(g_string_truncate(text, 0), contents, (gssize)size);
    return true;
}

Trial *scratch_run(Scratch *scratch, TrialPlan plan, IrSlice ir) {
    plan.placeholder = TOOL_INPUT;
    plan.directory = plan.directory ? plan.directory : scratch->folder;
    plan.hides_frames = true;
    Trial *trial = trial_run(&plan, ir, scratch->progress);
    scratch->is_interrupted |= !trial;
    return trial;
}

/* The first error, without its place in a file that is gone. A script ends with its own. */
static char *complaint(const Trial *trial) {
    g_autofree char *all = g_strchomp(g_strdup(trial->errors->str));
    if (trial->timed_out)
        return g_strdup("it took too long");
    if (trial->status > HISTORY_SIGNAL_STATUS || !*all)
        return g_strdup_printf("the tool ended with status %d", trial->status);
    const char *text = strrchr(all, '\n') ? strrchr(all, '\n') + 1 : all;
    if (strstr(all, "error: "))
        text = strstr(all, "error: ") + strlen("error: ");
    return g_strndup(text, MIN(strcspn(text, "\n"), MAX_CAUSE_BYTES));
}

bool scratch_fail(const Trial *trial, const char *lead, GError **error) {
    if (!trial)
        return error_fail(error, "interrupted");
    g_autofree char *cause = trial->error ? g_strdup(trial->error->message) : complaint(trial);
    return error_fail(error, "%s: %s", lead, cause);
}

char *scratch_find_beside(const char *program, const char *pattern) {
    g_autofree char *found = program ? g_find_program_in_path(program) : NULL;
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    if (!real)
        return NULL;
    g_autoptr(GString) whole = g_string_new("");
    for (const char *at = real; at < strrchr(real, '/'); at++)
        g_string_append_printf(whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    g_string_append_printf(whole, "/%s", pattern);
    glob_t matches = {0};
    char *path = glob(whole->str, 0, NULL, &matches) == 0
                     ? g_canonicalize_filename(*matches.gl_pathv, NULL)
                     : NULL;
    globfree(&matches);
    return path;
}
