#include "debugger/questions/answer.h"

#include "history/change.h"

#include <errno.h>
#include <unistd.h>

struct QuestionAnswer {
    HistoryReport *report; /* NULL while the answer goes to a file */
    FILE *stream;          /* what was written to call->out and is not yet in the report */
    char *text;
    size_t size;
    const char *path; /* of call->out, after answer_redirect */
};

static void take_text(struct QuestionAnswer *answer) {
    if (!answer->report || fflush(answer->stream) != 0 || answer->size == 0)
        return;
    g_autofree char *text = g_strndup(answer->text, answer->size);
    history_report_add_lines(answer->report, HISTORY_NONE, 0, "", text);
    (void)fseek(answer->stream, 0, SEEK_SET);
}

bool answer_question(QuestionCall *call, HistoryReport *report, GError **error) {
    struct QuestionAnswer answer = {.report = report};
    answer.stream = report ? open_memstream(&answer.text, &answer.size) : stdout;
    if (!answer.stream)
        return error_fail(error, "cannot keep the answer: %s", g_strerror(errno));
    call->answer = &answer;
    call->out = answer.stream;
    bool answered = answer_choose_step(call, question_value(call, "step"), error) &&
                    call->question->answer(call, error) && history_check(call->history, error);
    take_text(&answer);
    if (answer.path && (ferror(call->out) | fclose(call->out)))
        answered = error_fail(error, "cannot write %s: %s", answer.path, g_strerror(errno));
    else if (answer.path && answered && call->at_prompt)
        answer_say(call, "wrote %s", answer.path);
    if (report)
        fclose(answer.stream);
    free(answer.text);
    call->answer = NULL;
    call->out = NULL;
    return answered;
}

bool answer_choose_step(QuestionCall *call, const char *word, GError **error) {
    if (!word)
        return true;
    int64_t shown = call->step;
    if (!history_parse_step(call->history, word, &call->step, error))
        return false;
    if (call->step != shown) {
        call->selected.step = call->step;
        call->selected_ir = NULL;
    }
    return true;
}

bool answer_find_op(QuestionCall *call, const char *word, AnswerOp *found, GError **error) {
    History *history = call->history;
    if (call->step == HISTORY_NONE && !history_parse_step(history, "last", &call->step, error))
        return false;
    *found = (AnswerOp){.target = call->selected.op ? call->selected
                                                    : (HistoryTarget){.step = call->step}};
    HistoryTarget *target = &found->target;
    if (word && !history_resolve(history, call->cursor, word, call->step, target, error))
        return false;
    bool is_at_hand = !word && call->selected.op && call->selected_ir;
    found->ir = is_at_hand ? call->selected_ir : history_seek(call->cursor, target->step);
    found->op = target->op && found->ir ? ir_op(found->ir, target->op)
                                        : history_root(history, found->ir, target->step);
    return history_check(history, error) &&
           (found->op ||
            error_set(error, ERROR_RANGE, "op %u is not in the IR after step %" G_GINT64_FORMAT,
                      target->op, target->step));
}

void answer_report(QuestionCall *call, HistoryReport *report) {
    HistoryReport *whole = call->answer->report;
    take_text(call->answer);
    for (guint i = 0; whole && i < report->lines->len; i++) {
        HistoryLine line = *history_report_line(report, i);
        line.text = g_strdup(line.text);
        g_array_append_val(whole->lines, line);
    }
    if (!whole && !history_failure(call->history))
        history_report_print(report, call->out);
    history_report_free(report);
}

void answer_line(QuestionCall *call, int64_t step, uint32_t op, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    HistoryReport *report = history_report_new();
    history_report_add(report, step, op, "%s", text);
    answer_report(call, report);
}

static bool is_recording(const char *path, GError **error) {
    g_autoptr(GError) refusal = NULL;
    g_autoptr(History) recording = history_open(path, &refusal);
    return (recording || error_is(refusal, ERROR_DAMAGED) || error_is(refusal, ERROR_RANGE)) &&
           !error_fail(error, "%s is a recording, and -o would overwrite it", path);
}

bool answer_check_output(const QuestionCall *call, GError **error) {
    const char *path = question_value(call, "output");
    if (!path || g_str_equal(path, "-"))
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(path, W_OK) != 0 && access(folder, W_OK) != 0)
        return error_fail(error, "%s: %s", path, g_strerror(errno));
    return !is_recording(path, error);
}

static FILE *open_output(const QuestionCall *call, const char *path, GError **error) {
    if (!answer_check_output(call, error))
        return NULL;
    g_autofree char *question = g_strdup_printf("Overwrite %s?", path);
    FILE *file = NULL;
    if (call->at_prompt && !question_has(call, "yes") &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !call->front.confirm(call->front.context, question))
        error_fail(error, "%s was left as it is; --yes would overwrite it", path);
    else if (!(file = fopen(path, "we")))
        error_fail(error, "%s: %s", path, g_strerror(errno));
    return file;
}

bool answer_save(QuestionCall *call, const GString *text, GError **error) {
    const char *path = question_value(call, "output");
    bool has_path = path && !g_str_equal(path, "-");
    FILE *file = has_path ? open_output(call, path, error) : NULL;
    bool is_saved = file && !((fwrite(text->str, 1, text->len, file) != text->len) | fclose(file));
    if (file && !is_saved)
        error_fail(error, "cannot write %s: %s", path, g_strerror(errno));
    if (!is_saved)
        fwrite(text->str, 1, text->len, call->out);
    else if (call->at_prompt)
        answer_say(call, "wrote %s", path);
    return is_saved || !has_path;
}

bool answer_redirect(QuestionCall *call, GError **error) {
    const char *path = question_value(call, "output");
    if (!path || g_str_equal(path, "-"))
        return true;
    FILE *file = open_output(call, path, error);
    if (!file)
        return false;
    take_text(call->answer);
    call->answer->report = NULL;
    call->answer->path = path;
    call->out = file;
    return true;
}

void answer_say(const QuestionCall *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    call->front.say(call->front.context, text);
}

static bool show(void *call, const char *text) {
    const QuestionCall *asked = call;
    if (asked->at_prompt)
        return asked->front.pulse(asked->front.context, text);
    asked->front.show(asked->front.context, text);
    return true;
}

Progress answer_progress(QuestionCall *call) {
    return (Progress){show, call};
}

bool answer_number(const char *word, const char *what, int *number, GError **error) {
    gint64 value = *number;
    if (word && !g_ascii_string_to_signed(word, 10, 0, G_MAXINT, &value, NULL))
        return error_set(error, ERROR_USAGE, "%s needs a number from 0, not '%s'", what, word);
    *number = (int)value;
    return true;
}
