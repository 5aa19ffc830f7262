#include "debugger/questions/answer.h"

#include "history/change.h"
#include "history/explain/explainer.h"
#include "history/store/source_files.h"
#include "ir/escape.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_CANDIDATES = 12 };

void answer_row(Answer *answer, json_t *row) {
    if (!history_failure(answer->history))
        answer->row(answer->context, row);
    json_decref(row);
}

void answer_say(const Answer *answer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    answer->say(answer->context, text);
}

int64_t answer_step(const QuestionScope *scope, const json_t *arguments) {
    if (data_get(arguments, "step"))
        return data_number(arguments, "step");
    return scope->selection ? scope->selection->step : history_last_step(scope->history);
}

GPtrArray *answer_findings(const QuestionScope *scope) {
    return scope->findings ? g_ptr_array_ref((GPtrArray *)scope->findings)
                           : explainer_findings(scope->history);
}

static bool resolve(const QuestionScope *scope, const char *word, Answer *answer,
                    HistoryTarget *target, GError **error) {
    g_autoptr(GArray) found = history_resolve(scope->history, scope->cursor, word, target->step);
    if (found->len == 1) {
        *target = g_array_index(found, HistoryTarget, 0);
        return true;
    }
    if (found->len == 0)
        return error_set(error, ERROR_RANGE,
                         "no op is '%s' at any step: give %%name, @symbol, an op's name, FILE:LINE "
                         "or an op's number",
                         word);
    json_t *candidates = json_array();
    for (guint i = 0; i < MIN(found->len, MAX_CANDIDATES); i++) {
        HistoryTarget each = g_array_index(found, HistoryTarget, i);
        const Ir *ir = history_seek(scope->cursor, each.step);
        const IrOp *op = ir ? ir_op(ir, each.op) : NULL;
        if (op)
            json_array_append_new(candidates,
                                  DATA_ADD(data_of_op(ir, op), FIELD("step", each.step)));
    }
    DATA_ADD(answer->about, FIELD("candidates", candidates), FIELD("candidate_count", found->len),
             FIELD("step", target->step));
    return error_set(error, ERROR_RANGE,
                     "'%s' names %u ops: give the number of one, or put @SYMBOL/ before it", word,
                     found->len);
}

static bool find_target(const QuestionScope *scope, AnswerOp *found, GError **error) {
    HistoryTarget target = found->target;
    const QuestionSelection *shown = scope->selection;
    found->ir = shown && shown->target.step == target.step
                    ? shown->ir
                    : history_seek(scope->cursor, target.step);
    found->op = target.op && found->ir ? ir_op(found->ir, target.op)
                                       : history_root(scope->history, found->ir, target.step);
    return found->op ||
           error_set(error, ERROR_RANGE, "op %u is not in the IR after step %" G_GINT64_FORMAT,
                     target.op, target.step);
}

bool answer_find_op(const QuestionScope *scope, const char *word, int64_t step, Answer *answer,
                    AnswerOp *found, GError **error) {
    if (step == HISTORY_NONE && !history_parse_step(scope->history, "last", &step, error))
        return false;
    *found = (AnswerOp){.target.step = step};
    return (!word || resolve(scope, word, answer, &found->target, error)) &&
           find_target(scope, found, error);
}

bool answer_op(const QuestionScope *scope, const json_t *arguments, Answer *answer, AnswerOp *found,
               GError **error) {
    const char *word = data_given(arguments, "op");
    int64_t step = answer_step(scope, arguments);
    if (word || !scope->selection)
        return answer_find_op(scope, word, step, answer, found, error);
    *found = (AnswerOp){.target = scope->selection->target};
    if (step != scope->selection->step)
        found->target.step = step;
    return find_target(scope, found, error);
}

void answer_say_unseen(const Answer *answer, History *history) {
    g_autofree char *unseen = history_meta(history, "unseen");
    if (unseen)
        answer_say(answer, "part of the compile was not recorded: %s", unseen);
}

void answer_say_gaps(const Answer *answer, History *history) {
    HistoryState state = history_state(history);
    g_autofree char *name = ir_escape(history_path(history));
    g_autofree char *scrubbed = history_meta(history, HISTORY_SCRUBBED_KEY);
    if (scrubbed)
        answer_say(answer, "%s is scrubbed, so its larger constants are not the true ones", name);
    if (state == HISTORY_GROWING || state == HISTORY_UNFINISHED)
        answer_say(answer, "%s is unfinished%s: it holds the first %" G_GINT64_FORMAT " steps",
                   name, state == HISTORY_GROWING ? " and still growing" : "",
                   history_step_count(history));
    answer_say_unseen(answer, history);
}

History *answer_open(const Answer *answer, const char *path, GError **error) {
    History *history = history_open(path, error);
    if (history)
        answer_say_gaps(answer, history);
    return history;
}

bool answer_output(const QuestionScope *scope, const json_t *arguments, const char **path,
                   GError **error) {
    *path = data_is(arguments, "output", "-") ? NULL : data_given(arguments, "output");
    if (!*path)
        return true;
    g_autofree char *folder = g_path_get_dirname(*path);
    if (access(*path, W_OK) != 0 && access(folder, W_OK) != 0)
        return error_fail(error, "%s: %s", *path, g_strerror(errno));
    g_autoptr(GError) refusal = NULL;
    g_autoptr(History) recording = history_open(*path, &refusal);
    if (recording || error_is(refusal, ERROR_DAMAGED) || error_is(refusal, ERROR_RANGE))
        return error_fail(error, "%s is a recording, and -o would overwrite it", *path);
    g_autofree char *question = g_strdup_printf("Overwrite %s?", *path);
    return !scope->selection || data_flag(arguments, "yes") ||
           !g_file_test(*path, G_FILE_TEST_IS_REGULAR) ||
           scope->confirm(scope->context, question) ||
           error_fail(error, "%s was left as it is; --yes would overwrite it", *path);
}

/* g_file_set_contents would put a new file in the place of a link, a pipe or a device. */
bool answer_write(const char *path, const char *text, size_t size, GError **error) {
    FILE *file = fopen(path, "we");
    return (file && !((fwrite(text, 1, size, file) != size) | fclose(file))) ||
           error_fail(error, "cannot write %s: %s", path, g_strerror(errno));
}
