#include "views/commands/ask.h"

#include "debugger/questions/words.h"
#include "history/ask/words.h"
#include "views/answers/text.h"

static void say(void *context, const char *text) {
    view_say(((ViewContext *)context)->console, "%s", text);
}

static bool confirm(void *context, const char *text) {
    ViewConsole *console = ((ViewContext *)context)->console;
    if (!console->screen)
        view_say(console, "%s", text);
    return view_confirm(console, text, NULL);
}

static QuestionSelection read_selection(ViewContext *context) {
    ViewBrowser *browser = view_layout_browser(context->layout);
    ViewTarget cursor = view_browser_target(browser);
    const IrSpan *span = cursor.word ? &cursor.word->span : NULL;
    const IrValue *value =
        span && span->kind == IR_SPAN_DEFINITION ? ir_value(cursor.ir, span->id) : NULL;
    QuestionSelection selection = {.step = debugger_step(context->debugger)->number,
                                   .target = {.op = cursor.op->node.id, .step = cursor.step},
                                   .ir = cursor.ir,
                                   .operand = span ? span->operand : -1};
    if (value && value->owner && !ir_value_op(value))
        selection.target.argument = span->id;
    if (context->layout->focus == VIEW_PANE_SOURCE)
        selection.line = history_op_location(ir_terms(cursor.ir), browser->source);
    return selection;
}

static bool ask(ViewContext *context, const ViewQuestion *question, const json_t *arguments,
                Progress progress, ViewText *text, Answer *answer, GError **error) {
    Debugger *debugger = context->debugger;
    g_autoptr(GPtrArray) nearest = debugger_nearest_findings(debugger);
    QuestionSelection selection = read_selection(context);
    selection.findings = nearest;
    QuestionScope scope = {.history = debugger_history(debugger),
                           .cursor = debugger_scratch(debugger),
                           .findings = debugger_findings(debugger),
                           .selection = &selection,
                           .probes = debugger_compiler(debugger)->launch.probes,
                           .progress = progress,
                           .confirm = confirm,
                           .context = context};
    text->is_at_prompt = true;
    text->columns = context->layout->width - 1;
    text->say = say;
    text->context = context;
    text->has_colours = context->console->screen && context->console->screen->has_colours;
    if (view_text_ask(text, question, &scope, arguments, answer, error))
        return true;
    view_text_list_candidates(*error, answer->about);
    return false;
}

static char *title_of(const ViewQuestion *question, const char *chosen) {
    const char *given = chosen ? chosen : question->title;
    char *title = g_strdup(given ? given : question->question->name);
    *title = g_ascii_toupper(*title);
    return title;
}

/* The screen is being drawn, so this shows no progress. */
static HistoryReport *ask_again(void *data) {
    ViewContext *context = data;
    g_auto(ViewText) text = {0};
    g_auto(Answer) answer = {0};
    g_autoptr(GError) error = NULL;
    if (!ask(context, context->followed, NULL, (Progress){0}, &text, &answer, &error))
        view_put_lines(&text, HISTORY_NONE, 0, "", error->message);
    return g_steal_pointer(&text.report);
}

static bool follow(ViewContext *context, const ViewQuestion *question, const char *op,
                   GError **error) {
    if (op || context->followed != question)
        view_layout_close_report(context->layout);
    if (op && !view_jump_to_named(context, op, error))
        return false;
    g_autofree char *title = title_of(question, NULL);
    context->followed = question;
    view_follow_report(context, title, ask_again, 0);
    return true;
}

static bool ask_once(ViewContext *context, const ViewQuestion *question,
                     const QuestionWords *parsed, GError **error) {
    g_auto(ViewText) text = {.json = parsed->json};
    g_auto(Answer) answer = {0};
    if (!ask(context, question, parsed->arguments, view_as_progress(context->progress), &text,
             &answer, error))
        return false;
    if (answer.destination != HISTORY_NONE) {
        debugger_reload(context->debugger);
        debugger_seek(context->debugger, answer.destination, HISTORY_NONE);
    }
    if (text.report->lines->len == 0 && context->console->message->len)
        return true;
    g_autofree char *title = title_of(question, text.title);
    view_show_report(context, title, g_steal_pointer(&text.report),
                     question->flags & VIEW_ASK_WIDE ? VIEW_REPORT_WIDE : 0);
    if (text.focus)
        view_report_select(view_layout_report(context->layout), text.focus);
    return true;
}

static bool do_ask(ViewContext *context, const ViewCall *typed, GError **error) {
    const ViewQuestion *question = typed->command->question;
    g_auto(GStrv) words = view_split_words(typed->rest);
    g_auto(QuestionWords) parsed = {0};
    g_autoptr(GError) cause = NULL;
    if (question_parse(question->question, words, true, &parsed, &cause)) {
        const char *op = data_given(parsed.arguments, "op");
        bool has_options = parsed.json || json_object_size(parsed.arguments) > (op != NULL);
        if ((question->flags & VIEW_ASK_FOLLOWS) && !has_options)
            follow(context, question, op, &cause);
        else
            ask_once(context, question, &parsed, &cause);
    }
    if (!cause)
        return true;
    const char *usage = typed->command->usage;
    if (error_is(cause, ERROR_USAGE))
        return error_fail(error, "%s\nusage: %s%s%s", cause->message, typed->command->name,
                          *usage ? " " : "", usage);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

ViewCommand view_ask_command(const ViewQuestion *question) {
    const char *name = question->question->name;
    g_autofree char *usage = question_usage(question->question, true);
    return (ViewCommand){.name = question->alias ? question->alias : name,
                         .alias = question->alias ? name : NULL,
                         .usage = g_intern_string(usage),
                         .help = question->question->summary,
                         .run = do_ask,
                         .flags = question->flags & VIEW_ASK_NEEDS_PROBE ? VIEW_NEEDS_PROBE : 0,
                         .question = question};
}

void view_ask_describe_options(const ViewQuestion *question, HistoryReport *report) {
    g_autoptr(GPtrArray) options = question_options(question->question);
    for (guint i = 0; i < options->len; i++) {
        const QuestionParameter *option = options->pdata[i];
        g_autofree char *usage = g_strjoin(" ", option->name, option->shown, NULL);
        history_report_add(report, HISTORY_NONE, 0, "%15s--%-17s  %s", "", usage, option->help);
    }
}
