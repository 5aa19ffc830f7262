#include "views/commands/ask.h"

#include "debugger/questions/answer.h"
#include "history/ask/words.h"
#include "views/listing/names.h"

typedef struct {
    ViewContext *context;
    bool cut_short; /* a seek gave up at Ctrl-C, so the answer is incomplete */
} Asker;

static void say(void *data, const char *text) {
    view_say(((Asker *)data)->context->console, "%s", text);
}

static bool confirm(void *data, const char *question) {
    ViewConsole *console = ((Asker *)data)->context->console;
    if (!console->screen)
        view_say(console, "%s", question);
    return view_confirm(console, question, NULL);
}

static bool pulse(void *data, const char *progress) {
    return view_progress_show(((Asker *)data)->context->progress, progress);
}

static bool pulse_of_cursor(void *data, const char *text) {
    Asker *asker = ((QuestionCall *)data)->front.context;
    asker->cut_short = asker->cut_short || !pulse(asker, text);
    return !asker->cut_short;
}

/* Tells the question where the screen stands. */
static void situate(QuestionCall *call, Asker *asker) {
    Debugger *debugger = asker->context->debugger;
    ViewTarget cursor = view_browser_target(view_layout_browser(asker->context->layout));
    const IrSpan *span = cursor.word ? &cursor.word->span : NULL;
    const IrValue *value =
        span && span->kind == IR_SPAN_DEFINITION ? ir_value(cursor.ir, span->id) : NULL;
    call->front = (QuestionFront){say, confirm, pulse, asker, view_short_name, NULL};
    call->debugger = debugger;
    call->history = debugger_history(debugger);
    call->cursor = debugger_scratch(debugger);
    call->step = debugger_step(debugger)->number;
    call->selected = (HistoryTarget){.op = cursor.op->node.id, .step = cursor.step};
    if (value && value->owner && !ir_value_op(value))
        call->selected.argument = span->id;
    const ViewLayout *layout = asker->context->layout;
    if (layout->focus == VIEW_PANE_SOURCE)
        call->selected_line =
            history_op_location(ir_terms(cursor.ir), view_layout_browser(layout)->source);
    call->selected_ir = cursor.ir;
    call->selected_operand = span ? span->operand : -1;
}

static char *title_of(const QuestionCall *call) {
    const char *given = call->title ? call->title : call->question->title;
    char *title = g_strdup(given ? given : call->question->name);
    *title = g_ascii_toupper(*title);
    return title;
}

/* The screen is being drawn, so this shows no progress. */
static HistoryReport *ask_again(void *data) {
    ViewContext *context = data;
    HistoryReport *report = history_report_new();
    g_auto(QuestionCall) call = {0};
    g_autoptr(GError) error = NULL;
    Asker asker = {.context = context};
    if (question_parse(&call, context->followed, (char *[]){NULL}, true, &error)) {
        situate(&call, &asker);
        answer_question(&call, report, &error);
    }
    if (error)
        history_report_add_lines(report, HISTORY_NONE, 0, "", error->message);
    return report;
}

static bool follow(ViewContext *context, const QuestionCall *call, GError **error) {
    const char *op = call->operands[0];
    if (op || context->followed != call->question)
        view_layout_close_report(context->layout);
    if (op && !view_jump_to_named(context, op, error))
        return false;
    g_autofree char *title = title_of(call);
    context->followed = call->question;
    view_follow_report(context, title, ask_again, 0);
    return true;
}

static bool ask_once(ViewContext *context, QuestionCall *call, GError **error) {
    Asker asker = {.context = context};
    g_autoptr(HistoryReport) report = history_report_new();
    situate(call, &asker);
    history_cursor_set_progress(call->cursor, (Progress){pulse_of_cursor, call});
    bool answered = answer_question(call, report, error);
    history_cursor_set_progress(call->cursor, (Progress){0});
    if (asker.cut_short) {
        g_clear_error(error);
        return error_fail(error, "interrupted");
    }
    if (!answered)
        return false;
    if (call->destination != HISTORY_NONE) {
        debugger_reload(context->debugger);
        debugger_seek(context->debugger, call->destination, HISTORY_NONE);
    }
    if (report->lines->len == 0 && context->console->message->len)
        return true;
    g_autofree char *title = title_of(call);
    view_show_report(context, title, g_steal_pointer(&report),
                     call->question->flags & QUESTION_WIDE ? VIEW_REPORT_WIDE : 0);
    if (call->focus)
        view_report_select(view_layout_report(context->layout), call->focus);
    return true;
}

static bool has_options(const QuestionCall *call) {
    for (int i = 0; i < QUESTION_MAX_OPTIONS; i++)
        if (call->values[i] || call->switches[i])
            return true;
    return false;
}

static bool do_ask(ViewContext *context, const ViewCall *typed, GError **error) {
    const Question *question = typed->command->question;
    g_auto(GStrv) words = view_split_words(typed->rest);
    g_auto(QuestionCall) call = {0};
    g_autoptr(GError) cause = NULL;
    if (question_parse(&call, question, words, true, &cause)) {
        if ((question->flags & QUESTION_FOLLOWS) && !has_options(&call))
            follow(context, &call, &cause);
        else
            ask_once(context, &call, &cause);
    }
    if (!cause)
        return true;
    g_autofree char *usage = question_usage(question, true, false);
    if (error_is(cause, ERROR_USAGE))
        return error_fail(error, "%s\nusage: %s%s%s", cause->message, typed->command->name,
                          *usage ? " " : "", usage);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

ViewCommand view_ask_command(const Question *question) {
    g_autofree char *usage = question_usage(question, true, false);
    return (ViewCommand){.name = question->alias ? question->alias : question->name,
                         .alias = question->alias ? question->name : NULL,
                         .usage = g_intern_string(usage),
                         .help = question->summary,
                         .run = do_ask,
                         .flags = question->flags & QUESTION_NEEDS_PROBE ? VIEW_NEEDS_PROBE : 0,
                         .question = question};
}

void view_ask_describe_options(const Question *question, HistoryReport *report) {
    for (int i = 0; i < QUESTION_MAX_OPTIONS && question->options[i].name; i++) {
        const QuestionOption *option = &question->options[i];
        g_autofree char *usage = g_strjoin(" ", option->name, option->value, NULL);
        history_report_add(report, HISTORY_NONE, 0, "%15s--%-17s  %s", "", usage, option->help);
    }
}
