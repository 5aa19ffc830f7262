#include "debugger/bisect/source.h"

#include "debugger/bisect/commit.h"
#include "history/change.h"

struct Source {
    History *history;
    Rerun *rerun;
    HistoryCursor *cursor; /* on `history`, or on the last rerun */
    IrBuilder *committed;  /* of the last fetch, if its step is pending */
};

Source *source_new(History *history, Rerun *rerun) {
    Source *source = g_new(Source, 1);
    *source = (Source){history, rerun, rerun ? NULL : history_cursor_new(history), NULL};
    return source;
}

void source_free(Source *source) {
    ir_builder_free(source->committed);
    g_clear_pointer(&source->cursor, history_cursor_free);
    g_free(source);
}

static bool is_suspect(const Source *source, const HistoryStep *step) {
    return !step->frame.auxiliary && step->result == HISTORY_APPLIED &&
           (!source->rerun || rerun_can_switch_off(source->rerun, step));
}

static bool is_testable(const Source *source, const HistoryStep *step) {
    if (source->rerun)
        return rerun_can_end_at(source->rerun, step);
    return is_suspect(source, step) &&
           (step->verdict == WIRE_VALID || step->verdict == WIRE_UNCHECKED);
}

static void unref_steps(void *steps) {
    g_array_unref(steps);
}

GPtrArray *source_programs(Source *source, SearchRange limits, bool with_pending) {
    GPtrArray *programs = g_ptr_array_new_with_free_func(unref_steps);
    GArray *steps = NULL;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(int64_t));
    uint32_t run = 0;
    HistoryStep step;
    for (int64_t number = limits.good;
         number <= limits.bad && history_step(source->history, number, &step); number++) {
        if (with_pending && !source->rerun && is_suspect(source, &step) &&
            step.verdict == WIRE_PENDING)
            g_array_append_val(pending, number);
        if (!is_testable(source, &step) && !(source->rerun && number == limits.good))
            continue;
        if (!steps || (!source->rerun && step.frame.run != run)) {
            steps = g_array_new(FALSE, FALSE, sizeof(int64_t));
            g_ptr_array_add(programs, steps);
        } else {
            g_array_append_vals(steps, pending->data, pending->len);
        }
        g_array_set_size(pending, 0);
        run = step.frame.run;
        g_array_append_val(steps, number);
    }
    return programs;
}

GArray *source_suspects(Source *source, SearchRange range) {
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(int64_t));
    HistoryStep step;
    for (int64_t number = range.good + 1;
         number <= range.bad && history_step(source->history, number, &step); number++)
        if (is_suspect(source, &step))
            g_array_append_val(suspects, number);
    return suspects;
}

SearchVerdict source_fetch(Source *source, int64_t step, SourceResult *result, GError **error) {
    History *history = source->history;
    g_clear_pointer(&source->committed, ir_builder_free);
    if (source->rerun) {
        g_clear_pointer(&source->cursor, history_cursor_free);
        SearchVerdict verdict = rerun_until(source->rerun, step, error);
        if (verdict != SEARCH_GOOD)
            return verdict;
        history = rerun_history(source->rerun);
        source->cursor = history_cursor_new(history);
        step = history_last_step(history);
    }
    const Ir *ir = step == HISTORY_NONE ? NULL : history_seek(source->cursor, step);
    *result = (SourceResult){ir, ir ? history_root(history, ir, step) : NULL,
                             source->rerun ? rerun_output(source->rerun) : NULL, false};
    HistoryStep row;
    if (result->root && !source->rerun && history_step(history, step, &row) &&
        row.verdict == WIRE_PENDING) {
        source->committed = commit_pending(history, &row, ir, result->root);
        ir = ir_builder_ir(source->committed);
        *result = (SourceResult){ir, ir_op(ir, result->root->node.id), NULL, true};
    }
    if (result->root)
        return SEARCH_GOOD;
    if (history_check(history, error))
        error_fail(error, "the rerun made no IR");
    return SEARCH_STOP;
}
