#include "debugger/live/unseen.h"

enum { MOST_NAMED = 5 };

/* With no probe attached at all, a refusal is irstep's failure and not a gap. */
static bool has_refused_some(const Link *link) {
    return link->refusal && link->mlir_version;
}

static bool has_unwatched_compiler(const Link *link) {
    for (guint i = 0; i < link->unwatched->len; i++)
        if (link->probes->has_mlir(link->unwatched->pdata[i]))
            return true;
    return false;
}

LiveCoverage unseen_coverage(const Unseen *unseen, const Link *link) {
    if (link->control->unseen_calls || unseen->survivors || unseen->has_other_survivors ||
        has_refused_some(link) || has_unwatched_compiler(link))
        return LIVE_MISSED_COMPILE;
    return unseen->thrown || unseen->killed || link->losses->len || link->unwatched->len
               ? LIVE_MISSED_PART
               : LIVE_MISSED_NOTHING;
}

static void add_count(GString *text, unsigned count, const char *what) {
    if (count)
        g_string_append_printf(text, "; %u %s", count, what);
}

char *unseen_describe(const Unseen *unseen, const Link *link) {
    g_autoptr(GString) text = g_string_new("");
    add_count(text, link->control->unseen_calls,
              "pass manager(s) or driver(s) ran in threads or processes that the watched one "
              "seemed to be waiting for");
    add_count(text, unseen->survivors,
              "process(es) with MLIR outlived the command, and went on unwatched");
    if (unseen->has_other_survivors && !unseen->survivors)
        g_string_append(text, "; the command did not wait for a process of its own, which went on "
                              "unwatched and may yet compile");
    add_count(text, unseen->thrown, "compile(s) ended in an exception, after their last step");
    add_count(text, unseen->killed, "compile(s) were cut short when their process was ended");
    for (guint i = 0; i < link->losses->len; i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "; with this MLIR, irstep does not see ",
                               (const char *)link->losses->pdata[i]);
    add_count(text, link->unwatched->len,
              "program(s) ran unwatched, for want of LD_PRELOAD and " WIRE_SOCKET_VARIABLE
              " in their environment");
    for (guint i = 0; i < MIN(link->unwatched->len, MOST_NAMED); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : ": ", basename(link->unwatched->pdata[i]));
    if (has_refused_some(link))
        g_string_append_printf(text, "; %s", link->refusal->message);
    return text->len ? g_strdup(text->str + strlen("; ")) : NULL;
}
