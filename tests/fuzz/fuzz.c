#include "tests/fuzz/fuzz.h"

#include "history/ask/blame.h"
#include "history/ask/compare.h"
#include "history/ask/details.h"
#include "history/ask/extract.h"
#include "history/ask/flow.h"
#include "history/ask/grep.h"
#include "history/ask/lineage.h"
#include "history/ask/passes.h"
#include "history/ask/stats.h"
#include "history/ask/trace.h"
#include "history/ask/whynot.h"
#include "history/change.h"
#include "history/explain/explainer.h"
#include "history/explain/why.h"
#include "history/store/evidence.h"
#include "history/store/visits.h"
#include "ir/print/hunks.h"
#include "ir/print/text.h"

#include <unistd.h>

enum { MAX_STEPS = 64 };

char *fuzz_scratch_file(void) {
    char *path = NULL;
    close(g_file_open_tmp("irstep-fuzz-XXXXXX", &path, NULL));
    return path;
}

static void ask_about_op(History *history, const Ir *ir, int64_t step, const IrOp *op) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    g_autoptr(HistoryBlame) blame = history_blame(
        history, cursor, (HistoryTarget){op->node.id, 0, step}, (int32_t)(step % 2) - 1, NULL);
    if (blame)
        history_report_free(history_blame_report(history, blame));
    g_array_unref(history_grep(history, cursor, step, NULL, 1));
    history_lineage_free(
        history_lineage(history, cursor, NULL, (HistoryTarget){op->node.id, 0, step}));
    history_report_free(history_whynot_report(history, ir, step, op));
    history_report_free(history_details_report(history, ir, step, op));
    const IrRegion *region = history_flow_region(op);
    if (region) {
        history_report_free(history_cfg_report(ir, step, region));
        history_report_free(history_dominators_report(ir, step, region));
    }
}

static void read_step(HistoryChange *change, const HistoryStep *step) {
    History *history = change->history;
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle style = {.revealed = revealed, .term_limit = 40, .alias_limit = 8};
    g_free(history_step_title(step));
    g_free(history_source_line(history, step->location));
    g_array_unref(history_diagnostics(history, step->number, step->number));
    g_array_unref(history_visits(history, step->number, step->number, 0));
    if (!history_change_seek_step(change, step->number, &style))
        return;
    const Ir *ir = change->diff.after;
    g_autoptr(GString) text = ir_text(ir, change->root, step->number % 2, NULL, NULL);
    ir_hunks(&change->diff, &style, change->root, 1, text);
    history_flow_dot(ir, change->root, text);
    if (step->verdict == WIRE_INVALID) {
        g_autoptr(HistoryReport) report = history_report_new();
        why_report_validity(report, history, ir, step->number, change->root, true);
    }
    const IrOp *op = ir_op(ir, change->summary.focus);
    if (op && step->number % 3 == 1)
        ask_about_op(history, ir, step->number, op);
}

static void read_findings(History *history) {
    g_autoptr(GPtrArray) findings = explainer_findings(history);
    g_autoptr(HistoryReport) report = history_report_new();
    why_report_findings(report, history, findings);
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    g_autoptr(GPtrArray) passes = history_pipeline(history, cursor, findings);
    if (passes)
        history_report_free(history_pipeline_report(passes, true, true, 0, &(guint){0}));
    for (guint i = 0; i < findings->len; i++)
        history_extract_free(history_extract(history, history_finding_anchor(findings->pdata[i]),
                                             findings->pdata[i], HISTORY_FROM_PASS,
                                             HISTORY_KEEP_USERS, false, NULL));
}

static bool go_on(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *text) {
    return true;
}

bool fuzz_read_all(const char *path) {
    g_autoptr(History) history = history_open(path, NULL);
    if (!history)
        return false;
    g_autoptr(HistoryChange) change = history_change_new(history);
    HistoryStep step;
    for (int64_t i = 0; i < MAX_STEPS && history_step(history, i, &step); i++)
        read_step(change, &step);
    read_findings(history);
    g_strfreev(history_command(history));
    history_report_free(history_stats_report(history, HISTORY_BY_TIME));
    FILE *nowhere = fopen("/dev/null", "we");
    if (nowhere) {
        history_write_trace(history, nowhere);
        fclose(nowhere);
    }
    HistoryComparison comparison = history_compare(history, history, go_on, NULL);
    history_report_free(history_compare_report(&comparison));
    return history_check(history, NULL);
}
