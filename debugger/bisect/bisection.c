#include "debugger/bisect/bisection.h"

#include "debugger/bisect/culprit.h"

void bisection_remark(Bisection *bisection, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(bisection->result->remarks, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

SearchVerdict bisection_fetch(Bisection *bisection, int64_t step, SearchRange range,
                              SourceResult *fetched, char **cause) {
    progress_report(bisection->plan->progress,
                    "testing step %" PRId64 " of %" PRId64 " to %" PRId64, step, range.good,
                    range.bad);
    g_autoptr(GError) error = NULL;
    SearchVerdict verdict = source_fetch(bisection->source, step, fetched, &error);
    if (verdict == SEARCH_STOP)
        g_propagate_error(&bisection->error, g_steal_pointer(&error));
    else if (verdict == SEARCH_UNTOLD)
        *cause = g_strdup(error->message);
    return verdict;
}

SearchVerdict bisection_interrupt(Bisection *bisection) {
    error_fail(&bisection->error, "interrupted");
    return SEARCH_STOP;
}

bool bisection_search(Bisection *bisection, const GArray *steps, SearchJudge judge, void *context,
                      SearchRange *range) {
    if (search_steps(bisection->history, steps, judge, context, range))
        return true;
    bisection->result->unfinished = *range;
    return false;
}

HistoryFinding *bisection_finding_at(const Bisection *bisection, SearchRange range) {
    const GPtrArray *findings = bisection->result->findings;
    for (guint i = 0; i < findings->len; i++)
        if (((HistoryFinding *)findings->pdata[i])->last_step == range.bad)
            return findings->pdata[i];
    return NULL;
}

HistoryFinding *bisection_report(Bisection *bisection, SearchRange range, const char *effect,
                                 const char *const *evidence) {
    g_autoptr(GArray) suspects = source_suspects(bisection->source, range);
    if (!suspects->len)
        return NULL;
    HistoryFinding *finding = culprit_finding(bisection->history, suspects, effect, evidence);
    g_ptr_array_add(bisection->result->findings, finding);
    return finding;
}
