#include "views/answers/text.h"

void view_text_clear(ViewText *text) {
    json_decref(text->rows);
    history_report_free(text->report);
    g_free(text->heading);
}

static void flush(ViewText *text) {
    if (!text->file)
        return;
    history_report_print(text->report, text->file);
    g_array_set_size(text->report->lines, 0);
}

void view_put_verbatim(ViewText *text, const char *lines) {
    flush(text);
    if (text->file)
        fputs(lines, text->file);
    else if (*lines)
        view_put_lines(text, HISTORY_NONE, 0, "", lines);
}

static void put_json(ViewText *text, const json_t *row) {
    g_autofree char *line = data_line(row);
    view_put_verbatim(text, line);
    if (text->file)
        fputc('\n', text->file);
}

static void take_row(void *context, json_t *row) {
    ViewText *text = context;
    text->row_count++;
    if (text->json) {
        put_json(text, row);
        return;
    }
    json_array_append(text->rows, row);
    if (text->question->render_row) {
        text->question->render_row(text);
        flush(text);
    }
}

static void pass_on(void *context, const char *remark) {
    view_put_remark(context, "%s", remark);
}

void view_put_remark(const ViewText *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *remark = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    text->say(text->context, remark);
}

bool view_text_ask(ViewText *text, const ViewQuestion *question, const QuestionScope *scope,
                   const json_t *arguments, Answer *answer, GError **error) {
    text->question = question;
    text->arguments = arguments;
    text->rows = json_array();
    text->report = history_report_new();
    *answer = answer_new(take_row, pass_on, text);
    text->about = answer->about;
    bool answered = question_ask(question->question, scope, arguments, answer, error);
    if (answered && !text->json)
        question->render(text);
    flush(text);
    return answered;
}

void view_text_render(ViewText *text, ViewRenderer *render, json_t *rows, const json_t *about) {
    text->rows = json_incref(rows);
    text->row_count = json_array_size(rows);
    text->about = about;
    text->report = history_report_new();
    if (text->json)
        DATA_EACH (row, rows)
            put_json(text, row);
    else
        render(text);
    flush(text);
}

void view_text_list_candidates(GError *error, const json_t *about) {
    const json_t *candidates = data_get(about, "candidates");
    if (!error || !candidates)
        return;
    GString *message = g_string_new(error->message);
    DATA_EACH (op, candidates) {
        g_string_append_printf(message, "\n%7u  %s", data_id(op, "op_id"), data_text(op, "text"));
        if (*data_text(op, "symbol"))
            g_string_append_printf(message, "  in @%s", data_text(op, "symbol"));
        if (data_get(op, "location"))
            g_string_append_printf(message, "  line %u", data_id(data_get(op, "location"), "line"));
        if (data_number(op, "step") != data_number(about, "step"))
            g_string_append_printf(message, "  from step " VIEW_NUMBER, data_number(op, "step"));
    }
    int64_t more = data_number(about, "candidate_count") - (int64_t)json_array_size(candidates);
    if (more > 0)
        g_string_append_printf(message, "\n  and " VIEW_NUMBER " more", more);
    g_free(error->message);
    error->message = g_string_free(message, FALSE);
}

void view_put_source(ViewText *text, int64_t step, uint32_t op, int indent, const json_t *holder) {
    const json_t *at = data_get(holder, "location");
    const json_t *source = data_get(holder, "source");
    if (!at)
        return;
    view_put(text, step, op, "%*s%s:%u:%u%s", indent, "", data_text(at, "file"),
             data_id(at, "line"), data_id(at, "column"),
             data_flag(source, "newer") ? " (the file is newer than the recording)" : "");
    if (!source)
        return;
    g_autofree char *before =
        g_utf8_substring(data_text(source, "text"), 0, data_number(source, "caret"));
    view_put(text, step, op, "%*s| %s", indent, "", data_text(source, "text"));
    view_put(text, step, op, "%*s| %*s^", indent, "", history_report_columns(before), "");
}

void view_put_causes(ViewText *text, int64_t step, uint32_t op, const char *indent,
                     const json_t *holder) {
    const json_t *cxx = data_get(holder, "cxx");
    if (cxx)
        view_put(text, step, op, "%sat %s:%u%s%s", indent, data_text(cxx, "file"),
                 data_id(cxx, "line"), *data_text(cxx, "function") ? ", in " : "",
                 data_text(cxx, "function"));
    DATA_EACH (reason, data_get(holder, "reasons"))
        view_put(text, step, op, "%sbecause %s", indent, json_string_value(reason));
}

const HistoryStepKind *view_step_kind(const json_t *holder, const char *key) {
    const HistoryStepKind *kind;
    for (WireStepKind each = 0; (kind = history_step_kind(each)); each++)
        if (data_is(holder, key, kind->word))
            break;
    return kind;
}

char *view_step_title(const json_t *holder, const char *key) {
    const HistoryStepKind *kind = view_step_kind(holder, key);
    return g_strconcat(kind ? kind->lead : "", data_text(holder, "title"), NULL);
}

char *view_passes(const json_t *holder) {
    return data_join(data_get(holder, "passes"), " > ");
}

char *view_op_place(const json_t *op) {
    const char *symbol = data_text(op, "symbol");
    return g_strdup_printf("op %u%s%s", data_id(op, "op_id"), *symbol ? " in @" : "", symbol);
}
