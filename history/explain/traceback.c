/* The exception that ended a compiler written in Python, from the traceback that it printed. */
#include "history/explain/explain.h"

enum { MAX_EXCEPTION_LINES = 20 };

static const char HEADING[] = "Traceback (most recent call last):\n";

/* The user's own code is what lies outside the installed packages. */
static void read_frame(const Scene *scene, const char *line, ExplainException *exception) {
    g_autoptr(GRegex) regex =
        g_regex_new("^  File \"([^<].*)\", line (\\d+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, line, 0, &match) || strstr(line, "/lib/python"))
        return;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    exception->location = (HistoryLocation){explain_text(scene, "%s", parts[1]),
                                            (uint32_t)g_ascii_strtoull(parts[2], NULL, 10), 0};
}

/* JAX prints a note on tracebacks after a rule of dashes. */
static bool ends_exception(const char *line) {
    return !line || (*line && !line[strspn(line, "-")]);
}

ExplainException explain_exception(const Scene *scene, const char *printed) {
    ExplainException exception = {0};
    const char *heading = g_strrstr(printed, HEADING);
    if (!heading)
        return exception;
    g_auto(GStrv) lines = g_strsplit(heading + strlen(HEADING), "\n", -1);
    char **first = lines;
    for (; *first && **first == ' '; first++)
        read_frame(scene, *first, &exception);
    if (!*first || !**first)
        return exception;
    g_autoptr(GString) text = g_string_new("");
    char *last = *first;
    for (char **line = first; !ends_exception(*line); line++) {
        if (line - first <= MAX_EXCEPTION_LINES)
            g_string_append_printf(text, "\n%s",
                                   line - first < MAX_EXCEPTION_LINES ? *line : "...");
        /* A line that ends in a colon leads to the next that starts at the margin and is no note.
         */
        if (g_str_has_suffix(*first, ":") && (guchar)(*line)[0] > ' ' && !strstr(*line, "note: "))
            last = *line;
    }
    exception.text = explain_text(scene, "%s", g_strchomp(text->str));
    exception.summary = explain_text(scene, "%s%s%s", *first, last == *first ? "" : " ",
                                     last == *first ? "" : last);
    return exception;
}

void explain_note_exception(const Scene *scene, const ExplainException *exception) {
    history_finding_set_text(scene->finding, "exception", exception->summary);
    history_finding_add_note(
        scene->finding,
        (HistoryNote){.message = g_strconcat("Python raised:", exception->text, NULL),
                      .step = HISTORY_NONE,
                      .location = exception->location});
}
