/* irstep list and irstep prune. */
#include "history/store/kept.h"
#include "app/shell/ask.h"
#include "app/shell/command.h"
#include "ir/escape.h"

#include <stdio.h>

enum { DAY_SECONDS = 24 * 60 * 60, NOT_GIVEN = G_MININT };

static const char *state_word(const KeptRecording *recording) {
    static const char *const words[] = {[HISTORY_GROWING] = "growing",
                                        [HISTORY_UNFINISHED] = "unfinished",
                                        [HISTORY_FINISHED] = "finished",
                                        [HISTORY_STOPPED] = "stopped"};
    return recording->is_readable ? words[recording->state] : "unreadable";
}

static void print_json(const KeptRecording *recording) {
    ask_print_json(DATA(FIELD("path", recording->path), FIELD("bytes", recording->bytes),
                        FIELD("changed", recording->changed), FIELD("state", state_word(recording)),
                        FIELD("steps", recording->steps), FIELD("command", recording->command)));
}

static void print_text(const KeptRecording *recording) {
    g_autofree char *path = ir_escape(recording->path);
    g_autofree char *command = ir_escape(recording->command);
    g_autofree char *size = g_format_size((guint64)recording->bytes);
    printf("%s\n  %s, %" G_GINT64_FORMAT " step%s, %s%s%s\n", path, state_word(recording),
           recording->steps, recording->steps == 1 ? "" : "s", size, *command ? ": " : "", command);
}

static int list(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object a line", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 0, 0, error);
    g_autoptr(GArray) kept = operands ? kept_recordings(error) : NULL;
    for (guint i = 0; kept && i < kept->len; i++)
        (json ? print_json : print_text)(&g_array_index(kept, KeptRecording, i));
    return 0;
}

static bool check_limits(int *keep, int *days, GError **error) {
    bool given = *keep != NOT_GIVEN || *days != NOT_GIVEN;
    *keep = *keep == NOT_GIVEN ? 0 : *keep;
    *days = *days == NOT_GIVEN ? 0 : *days;
    if (given && *keep >= 0 && *days >= 0)
        return true;
    error_set(error, ERROR_USAGE, "%s",
              given ? "--keep and --older-than cannot be negative"
                    : "say what to remove; --keep 0 removes all");
    return false;
}

static int prune(const Command *command, char **words, GError **error) {
    int keep = NOT_GIVEN;
    int days = NOT_GIVEN;
    gboolean dry_run = FALSE;
    const GOptionEntry entries[] = {
        {"keep", 0, 0, G_OPTION_ARG_INT, &keep, "Spare the newest N", "N"},
        {"older-than", 0, 0, G_OPTION_ARG_INT, &days, "Spare those changed in the last DAYS",
         "DAYS"},
        {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &dry_run, "Only say what would be removed", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 0, 0, error);
    g_autoptr(GArray) kept =
        operands && check_limits(&keep, &days, error) ? kept_recordings(error) : NULL;
    int64_t latest = (g_get_real_time() / G_USEC_PER_SEC) - ((int64_t)days * DAY_SECONDS);
    for (guint i = 0; kept && i + (guint)keep < kept->len; i++) {
        const KeptRecording *recording = &g_array_index(kept, KeptRecording, i);
        if ((days && recording->changed > latest) ||
            (recording->is_readable && recording->state == HISTORY_GROWING))
            continue;
        if (!dry_run && !kept_remove(recording, error))
            break;
        g_autofree char *path = ir_escape(recording->path);
        printf("%s %s\n", dry_run ? "would remove" : "removed", path);
    }
    return 0;
}

const Command command_list = {"list", "[--json]",
                              "List the recordings that irstep has kept by itself.", list,
                              APP_EXIT_TROUBLE};

const Command command_prune = {"prune", "[--keep N] [--older-than DAYS] [--dry-run]",
                               "Remove kept recordings, but none that is still growing.", prune,
                               APP_EXIT_TROUBLE};
