#include "app/mcp/tools.h"

#include "app/attach/probes.h"
#include "app/mcp/compile.h"
#include "app/mcp/pager.h"
#include "debugger/questions/answer.h"
#include "debugger/questions/shorten.h"
#include "views/answers/text.h"

/* For all of a result but its rows. */
enum { MOST_OTHER_BYTES = 6000 };

static const Question *const COMPILES[] = {&mcp_check, &mcp_record};

static const Question PAGING = {
    .parameters = {
        {"offset", QUESTION_NUMBER, "N",
         "The first row to give. An answer's 'next' has this for its next page.",
         .use = QUESTION_OPTION},
        {"byte", QUESTION_NUMBER, "N", "From 'next': where a row's long text goes on",
         .use = QUESTION_OPTION},
        {"limit", QUESTION_NUMBER, "N", "The most rows to give", .use = QUESTION_OPTION}}};

static const QuestionParameter RECORDING = {"recording", QUESTION_FILE, "REC",
                                            "The path of the recording", .use = QUESTION_REQUIRED};

static const QuestionParameter AS_TEXT =
    QUESTION_SWITCH_OPTION("text", "Give the answer as the shell words it, which is shorter");

static bool is_compile(const Question *tool) {
    return tool == &mcp_check || tool == &mcp_record;
}

const Question *mcp_tool_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(COMPILES); i++)
        if (g_str_equal(name, COMPILES[i]->name))
            return COMPILES[i];
    const ViewQuestion *found = view_question_named(name);
    return found ? found->question : NULL;
}

/* ---- Schemas ---- */

static json_t *schema_of_type(const QuestionParameter *parameter) {
    switch (parameter->type) {
    case QUESTION_SWITCH:
        return json_pack("{s:s}", "type", "boolean");
    case QUESTION_NUMBER:
        return json_pack("{s:s, s:i}", "type", "integer", "minimum", 0);
    case QUESTION_SECONDS:
        return json_pack("{s:s, s:i}", "type", "number", "exclusiveMinimum", 0);
    case QUESTION_STEP:
    case QUESTION_OP:
        return json_pack("{s:[{s:s}, {s:s}]}", "anyOf", "type", "integer", "type", "string");
    case QUESTION_FILES:
    case QUESTION_COMMAND:
        return json_pack("{s:s, s:{s:s}}", "type", "array", "items", "type", "string");
    case QUESTION_CHOICE: {
        g_auto(GStrv) words = g_strsplit(parameter->shown, "|", -1);
        json_t *choices = json_array();
        for (char **word = words; *word; word++)
            json_array_append_new(choices, json_string(*word));
        return json_pack("{s:s, s:o}", "type", "string", "enum", choices);
    }
    default:
        return json_pack("{s:s}", "type", "string");
    }
}

static void add_parameter(json_t *schema, const QuestionParameter *parameter) {
    /* The help may call the value by its name in the shell's usage, which a client never sees. */
    g_auto(GStrv) words = g_strsplit(parameter->help, " ", -1);
    GString *help = g_string_new("");
    for (char **word = words; *word; word++) {
        bool is_value = g_strcmp0(*word, parameter->shown) == 0;
        g_string_append_printf(help, is_value ? "%s'%s'" : "%s%s", word == words ? "" : " ",
                               is_value ? parameter->name : *word);
    }
    if (parameter->type == QUESTION_STEP && !strstr(help->str, "'last'"))
        g_string_append(help, " (a number, or 'last')");
    json_object_set_new(data_get(schema, "properties"), parameter->name,
                        DATA_ADD(schema_of_type(parameter),
                                 FIELD("description", data_take_text(g_string_free(help, FALSE)))));
    if (question_is_used(parameter, QUESTION_REQUIRED))
        json_array_append_new(data_get(schema, "required"), json_string(parameter->name));
}

static json_t *describe_tool(const Question *tool) {
    json_t *schema = json_pack("{s:s, s:{}, s:[], s:b}", "type", "object", "properties", "required",
                               "additionalProperties", false);
    if (!is_compile(tool)) {
        add_parameter(schema, &RECORDING);
        add_parameter(schema, &AS_TEXT);
    }
    for (const QuestionParameter *each = tool->parameters; each->name; each++)
        add_parameter(schema, each);
    for (const QuestionParameter *each = PAGING.parameters; each->name; each++)
        add_parameter(schema, each);
    return DATA(FIELD("name", tool->name),
                FIELD("description", data_take_text(g_strconcat(tool->summary, ".", NULL))),
                FIELD("inputSchema", schema));
}

json_t *mcp_list_tools(void) {
    json_t *tools = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(COMPILES); i++)
        json_array_append_new(tools, describe_tool(COMPILES[i]));
    for (const ViewQuestion *each = view_questions; each->question; each++)
        json_array_append_new(tools, describe_tool(each->question));
    return DATA(FIELD("tools", tools));
}

/* ---- Calls ---- */

typedef struct {
    McpPager pager;
    json_t *all_rows; /* NULL unless the tool runs programs */
    json_t *remarks;
    FILE *text; /* NULL unless the answer is being worded */
    Progress progress;
} Call;

static void take_row(void *context, json_t *row) {
    Call *call = context;
    json_array_append(call->all_rows, row);
    mcp_pager_add(&call->pager, row);
}

static void take_remark(void *context, const char *text) {
    json_array_append_new(((Call *)context)->remarks, history_json_text(text));
}

/* Consent comes with the call, as the argument `yes`, or not at all. */
static bool refuse(void *context, const char *text) {
    g_autofree char *remark =
        g_strconcat(text, "\nIt was not done. To agree, call again with 'yes': true.", NULL);
    take_remark(context, remark);
    return false;
}

static bool has_enough(const Call *call) {
    return !call->all_rows &&
           (call->pager.next ||
            (call->text && ftell(call->text) > call->pager.byte + (2L * MCP_PAGE_BYTES)));
}

/* A full page stops the reading of a recording. */
static bool show_progress(void *context, const char *text) {
    const Call *call = context;
    return !has_enough(call) && call->progress.show(call->progress.context, text);
}

/* The answer is one row, which has the text. */
static bool ask_for_text(const Question *tool, const QuestionScope *scope, const json_t *arguments,
                         Call *call, Answer *answer, GError **error) {
    g_autofree char *words = NULL;
    size_t size;
    call->text = open_memstream(&words, &size);
    if (!call->text)
        return error_fail(error, "there is no memory for the text");
    g_auto(ViewText) text = {.file = call->text, .say = take_remark, .context = call};
    answer_clear(answer);
    bool answered =
        view_text_ask(&text, view_question_named(tool->name), scope, arguments, answer, error) ||
        has_enough(call);
    fclose(g_steal_pointer(&call->text));
    g_autoptr(json_t) row = DATA(FIELD("text", words));
    if (answered)
        take_row(call, row);
    return answered;
}

static bool ask(const Question *tool, json_t *arguments, Call *call, Answer *answer,
                GError **error) {
    QuestionScope scope = {.probes = &probes_for_launch,
                           .progress = {show_progress, call},
                           .confirm = refuse,
                           .context = call};
    if (is_compile(tool)) {
        g_autoptr(json_t) typed = question_read_arguments(tool, &scope, arguments, error);
        return typed && tool->answer(&scope, typed, answer, error);
    }
    const char *path = data_given(arguments, RECORDING.name);
    if (!path)
        return error_set(error, ERROR_USAGE, "%s needs 'recording', a path", tool->name);
    g_autoptr(History) history = scope.history = answer_open(answer, path, error);
    g_autoptr(HistoryCursor) cursor = scope.cursor = history ? history_cursor_new(history) : NULL;
    g_autoptr(json_t) own = json_copy(arguments);
    json_object_del(own, RECORDING.name);
    json_object_del(own, AS_TEXT.name);
    if (!history)
        return false;
    bool answered = data_flag(arguments, AS_TEXT.name) || data_flag(arguments, "markdown")
                        ? ask_for_text(tool, &scope, own, call, answer, error)
                        : question_ask(tool, &scope, own, answer, error) || has_enough(call);
    return answered && !history_failure(history);
}

/* All of the result but its rows. */
static json_t *run(const Question *tool, json_t *arguments, Call *call) {
    g_autoptr(json_t) remarks = call->remarks = json_array();
    g_auto(Answer) answer = answer_new(take_row, take_remark, call);
    g_autoptr(GError) error = NULL;
    json_t *result = json_object();
    if (!ask(tool, arguments, call, &answer, &error))
        DATA_ADD(result, FIELD("error", error ? error->message : "interrupted"));
    if (question_runs_programs(tool, arguments) && (!error || answer.status))
        DATA_ADD(result, FIELD("status", answer.status));
    if (json_object_size(answer.about))
        json_object_set(result, "about", answer.about);
    if (json_array_size(remarks))
        json_object_set(result, "remarks", remarks);
    return data_shorten(result, MOST_OTHER_BYTES);
}

void mcp_last_run_clear(McpLastRun *last) {
    json_decref(last->arguments);
    json_decref(last->rows);
    json_decref(last->result);
}

static json_t *run_once(const Question *tool, json_t *arguments, Call *call, McpLastRun *last) {
    if (!call->pager.offset && !call->pager.byte) {
        mcp_last_run_clear(last);
        call->all_rows = json_array();
        *last =
            (McpLastRun){tool, json_incref(arguments), call->all_rows, run(tool, arguments, call)};
        return json_copy(last->result);
    }
    if (last->tool != tool || !json_equal(last->arguments, arguments))
        return DATA(FIELD("error", "a later page runs nothing, and comes only from the last call "
                                   "that ran programs: repeat that call's arguments"));
    DATA_EACH (row, last->rows)
        mcp_pager_add(&call->pager, (json_t *)row);
    return json_copy(last->result);
}

/* Takes the arguments of paging out of `arguments`. */
static bool start_page(json_t *arguments, McpPager *pager, GError **error) {
    g_autoptr(json_t) given = json_object();
    for (const QuestionParameter *each = PAGING.parameters; each->name; each++) {
        json_object_set(given, each->name, data_get(arguments, each->name));
        json_object_del(arguments, each->name);
    }
    g_autoptr(json_t) typed = question_read_arguments(&PAGING, &(QuestionScope){0}, given, error);
    *pager = (McpPager){.offset = data_id(typed, "offset"),
                        .byte = data_id(typed, "byte"),
                        .limit = data_id(typed, "limit"),
                        .rows = json_array()};
    return typed != NULL;
}

json_t *mcp_call_tool(const Question *tool, const json_t *given, Progress progress,
                      McpLastRun *last) {
    g_autoptr(json_t) arguments = given ? json_copy((json_t *)given) : json_object();
    g_autoptr(GError) error = NULL;
    Call call = {.progress = progress};
    json_t *result;
    if (!start_page(arguments, &call.pager, &error))
        result = data_shorten(DATA(FIELD("error", error->message)), MOST_OTHER_BYTES);
    else
        result = question_runs_programs(tool, arguments) ? run_once(tool, arguments, &call, last)
                                                         : run(tool, arguments, &call);
    DATA_ADD(result, FIELD("rows", call.pager.rows));
    if (call.pager.next)
        DATA_ADD(result, FIELD("next", call.pager.next));
    g_autofree char *text = json_dumps(result, JSON_COMPACT);
    return json_pack("{s:[{s:s, s:s}], s:b, s:o}", "content", "type", "text", "text", text,
                     "isError", data_get(result, "error") != NULL, "structuredContent", result);
}
