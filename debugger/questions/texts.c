/* `stderr` and `notes`: the texts that the compiler and the user attached to steps. */
#include "debugger/questions/answer.h"
#include "history/store/bookmarks.h"
#include "history/store/evidence.h"

static bool answer_stderr(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          G_GNUC_UNUSED GError **error) {
    DATA_ADD(answer->about, FIELD("step", answer_step(scope, arguments)));
    g_autoptr(GArray) steps = history_stderr_steps(scope->history);
    for (guint i = 0; i < steps->len; i++) {
        int64_t step = g_array_index(steps, int64_t, i);
        g_autoptr(GString) text = history_stderr(scope->history, step, step);
        answer_row(answer, DATA(FIELD("step", step), FIELD("text", text->str)));
    }
    return true;
}

const Question question_stderr = {"stderr", "Show what the compiler wrote, by step",
                                  .answer = answer_stderr};

static bool answer_notes(const QuestionScope *scope, G_GNUC_UNUSED const json_t *arguments,
                         Answer *answer, G_GNUC_UNUSED GError **error) {
    g_autoptr(GArray) notes = history_bookmarks(scope->history);
    for (guint i = 0; i < notes->len; i++) {
        const HistoryBookmark *note = &g_array_index(notes, HistoryBookmark, i);
        answer_row(answer, DATA(FIELD("step", note->step), FIELD("text", note->text)));
    }
    return true;
}

const Question question_notes = {"notes", "List the notes on steps", .answer = answer_notes};
