#include "debugger/execute/hunt.h"

#include "debugger/execute/culprit.h"

void hunt_remark(Hunt *hunt, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(hunt->result->remarks, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

SearchVerdict hunt_fetch(Hunt *hunt, int64_t step, SearchRange range, SourceResult *fetched,
                         char **cause) {
    g_string_printf(hunt->progress, "testing step %" PRId64 " of %" PRId64 " to %" PRId64, step,
                    range.good, range.bad);
    g_autoptr(GError) error = NULL;
    SearchVerdict verdict = source_fetch(hunt->source, step, fetched, &error);
    if (verdict == SEARCH_STOP)
        g_propagate_error(&hunt->error, g_steal_pointer(&error));
    else if (verdict == SEARCH_UNTOLD)
        *cause = g_strdup(error->message);
    return verdict;
}

SearchVerdict hunt_interrupt(Hunt *hunt) {
    error_fail(&hunt->error, "interrupted");
    return SEARCH_STOP;
}

bool hunt_search(Hunt *hunt, const GArray *steps, SearchJudge judge, void *context,
                 SearchRange *range) {
    if (search_steps(hunt->history, steps, judge, context, range))
        return true;
    hunt->result->unfinished = *range;
    return false;
}

void hunt_report(Hunt *hunt, SearchRange range, const char *effect, const char *const *evidence) {
    GPtrArray *findings = hunt->result->findings;
    for (guint i = 0; i < findings->len; i++)
        if (((HistoryFinding *)findings->pdata[i])->last_step == range.bad)
            return;
    g_autoptr(GArray) suspects = source_suspects(hunt->source, range);
    if (suspects->len)
        g_ptr_array_add(findings, culprit_finding(hunt->history, suspects, effect, evidence));
}
