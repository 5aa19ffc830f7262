#include "app/commands/questions.h"
#include "history/store/evidence.h"

static bool answer(QuestionCall *call, G_GNUC_UNUSED GError **error) {
    HistoryReport *report = history_report_new();
    g_autoptr(GArray) steps = history_stderr_steps(call->history);
    for (guint i = 0; i < steps->len; i++) {
        int64_t step = g_array_index(steps, int64_t, i);
        g_autoptr(GString) text = history_stderr(call->history, step, step);
        if (step <= call->step)
            call->focus = report->lines->len;
        history_report_add(report, step, 0, "── step %" G_GINT64_FORMAT, step);
        history_report_add_lines(report, step, 0, "", g_strdelimit(text->str, "\t", ' '));
    }
    if (steps->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "the compiler has written nothing to stderr");
    answer_report(call, report);
    return true;
}

const Question question_stderr = {.name = "stderr",
                                  .operands = "",
                                  .summary = "Show what the compiler wrote, by step",
                                  .answer = answer,
                                  .title = "The compiler's stderr"};
