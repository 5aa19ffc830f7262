/* `irstep mcp`: JSON-RPC on standard input and output, one message a line.
 *
 * The main thread runs the calls of tools, one at a time. Another reads, so that it can answer all
 * else at once, and cancel a call that is running. */
#include "app/mcp/tools.h"
#include "app/shell/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    PROGRESS_MICROSECONDS = 250000,
    MOST_PROGRESS_CHARACTERS = 200,
};

/* The newest first. */
static const char *const VERSIONS[] = {"2025-11-25", "2025-06-18", "2024-11-05", NULL};

static const char INSTRUCTIONS[] =
    "irstep records an MLIR compile as steps, one for each pattern, fold or pass, and answers "
    "questions about the recording. Start with 'check', which lists the findings and names the "
    "recording. 'diff' shows what the step to blame did. 'blame' finds the steps that made an op, "
    "and 'whynot' says why no pattern changed one. 'reduce' writes a small lit test. An answer has "
    "one page of 'rows'; if it has 'next', add those arguments to the same call for more.";

typedef struct {
    FILE *in, *out;
    GMutex lock; /* for `out`, and for the rest */
    GCond has_news;
    GQueue calls; /* the first may be running */
    bool has_ended;
} Server;

typedef struct {
    Server *server;
    json_t *request;
    const Question *tool;
    int is_cancelled;
    gint64 progress_due, progress;
} Call;

/* It takes `message`. */
static void send_message(Server *server, json_t *message) {
    g_autofree char *line = json_dumps(DATA_ADD(message, FIELD("jsonrpc", "2.0")), JSON_COMPACT);
    json_decref(message);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    fprintf(server->out, "%s\n", line);
    fflush(server->out);
}

static void reply(Server *server, const json_t *request, const char *key, json_t *value) {
    send_message(server,
                 DATA(FIELD("id", json_deep_copy(data_get(request, "id"))), FIELD(key, value)));
}

static void refuse(Server *server, const json_t *request, int code, const char *message) {
    reply(server, request, "error",
          DATA(FIELD("code", json_integer(code)), FIELD("message", message)));
}

static json_t *greeting(const json_t *parameters) {
    const char *asked = data_text(parameters, "protocolVersion");
    return json_pack("{s:s, s:{s:{}}, s:{s:s, s:s}, s:s}", "protocolVersion",
                     g_strv_contains(VERSIONS, asked) ? asked : VERSIONS[0], "capabilities",
                     "tools", "serverInfo", "name", "irstep", "version", PACKAGE_VERSION,
                     "instructions", INSTRUCTIONS);
}

static void queue_call(Server *server, json_t *request) {
    const json_t *parameters = data_get(request, "params");
    const json_t *arguments = data_get(parameters, "arguments");
    Call call = {server, request, .tool = mcp_tool_named(data_text(parameters, "name"))};
    if (!call.tool || (arguments && !json_is_object(arguments))) {
        refuse(server, request, INVALID_PARAMS,
               call.tool ? "'arguments' must be an object" : "there is no tool of that name");
        return;
    }
    json_incref(request);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    g_queue_push_tail(&server->calls, g_memdup2(&call, sizeof call));
    g_cond_signal(&server->has_news);
}

static void cancel(Server *server, const json_t *id) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    for (const GList *link = server->calls.head; link; link = link->next) {
        Call *call = link->data;
        if (json_equal(id, data_get(call->request, "id")))
            g_atomic_int_set(&call->is_cancelled, true);
    }
}

static void take_message(Server *server, const char *line) {
    json_error_t problem;
    g_autoptr(json_t) message = json_loads(line, JSON_DECODE_ANY, &problem);
    const json_t *parameters = data_get(message, "params");
    const char *method = data_given(message, "method");
    if (!message)
        refuse(server, NULL, PARSE_ERROR, problem.text);
    else if (!method)
        refuse(server, message, INVALID_REQUEST, "a message must be an object with a 'method'");
    else if (g_str_equal(method, "notifications/cancelled"))
        cancel(server, data_get(parameters, "requestId"));
    else if (!data_get(message, "id"))
        return;
    else if (g_str_equal(method, "initialize"))
        reply(server, message, "result", greeting(parameters));
    else if (g_str_equal(method, "ping"))
        reply(server, message, "result", json_object());
    else if (g_str_equal(method, "tools/list"))
        reply(server, message, "result", mcp_list_tools());
    else if (g_str_equal(method, "tools/call"))
        queue_call(server, message);
    else
        refuse(server, message, METHOD_NOT_FOUND, "there is no such method");
}

static void *read_messages(void *context) {
    Server *server = context;
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, server->in) >= 0;)
        if (*g_strstrip(line))
            take_message(server, line);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    server->has_ended = true;
    g_cond_signal(&server->has_news);
    return NULL;
}

/* A client that has only closed its output still gets its answers. */
static bool client_is_gone(const Server *server) {
    return poll(&(struct pollfd){.fd = fileno(server->out)}, 1, 0) > 0;
}

static bool show_progress(void *context, const char *text) {
    Call *call = context;
    gint64 now = g_get_monotonic_time();
    if (text && now >= call->progress_due && !g_atomic_int_get(&call->is_cancelled)) {
        call->progress_due = now + PROGRESS_MICROSECONDS;
        json_t *token =
            data_get(data_get(data_get(call->request, "params"), "_meta"), "progressToken");
        g_autofree char *start = g_strndup(text, MOST_PROGRESS_CHARACTERS);
        if (client_is_gone(call->server))
            g_atomic_int_set(&call->is_cancelled, true);
        else if (token)
            send_message(call->server,
                         DATA(FIELD("method", "notifications/progress"),
                              FIELD("params", DATA(FIELD("progressToken", json_deep_copy(token)),
                                                   FIELD("progress", ++call->progress),
                                                   FIELD("message", start)))));
    }
    return !g_atomic_int_get(&call->is_cancelled);
}

/* Frees `done`, unless that is NULL, and waits for the next. NULL when no more will come. */
static Call *next_call(Server *server, Call *done) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    if (done) {
        json_decref(done->request);
        g_free(g_queue_pop_head(&server->calls));
    }
    while (g_queue_is_empty(&server->calls) && !server->has_ended)
        g_cond_wait(&server->has_news, &server->lock);
    return g_queue_peek_head(&server->calls);
}

static void run_calls(Server *server) {
    McpLastRun last = {0};
    for (Call *call = NULL; (call = next_call(server, call));) {
        if (g_atomic_int_get(&call->is_cancelled))
            continue;
        call->progress_due = g_get_monotonic_time() + PROGRESS_MICROSECONDS;
        const json_t *arguments = data_get(data_get(call->request, "params"), "arguments");
        json_t *result =
            mcp_call_tool(call->tool, arguments, (Progress){show_progress, call}, &last);
        if (g_atomic_int_get(&call->is_cancelled))
            json_decref(result);
        else
            reply(server, call->request, "result", result);
    }
    mcp_last_run_clear(&last);
}

/* The protocol moves to descriptors that no child inherits. Whatever else reads standard input then
 * finds it empty, and whatever writes to standard output writes to stderr. */
static bool take_streams(Server *server, GError **error) {
    server->in = fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "r");
    server->out = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    if (server->in && server->out && freopen("/dev/null", "r", stdin) &&
        dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        return true;
    error_fail(error, "cannot use standard input and output: %s", g_strerror(errno));
    g_clear_pointer(&server->in, fclose);
    g_clear_pointer(&server->out, fclose);
    return false;
}

static int run(const Command *command, char **words, GError **error) {
    g_auto(GStrv) operands = command_parse(command, NULL, words, 0, 0, error);
    Server server = {0};
    if (!operands || !take_streams(&server, error))
        return 0;
    GThread *reader = g_thread_new("reader", read_messages, &server);
    run_calls(&server);
    g_thread_join(reader);
    fclose(server.in);
    fclose(server.out);
    return 0;
}

const Command command_mcp = {"mcp", "",
                             "Serve the questions, record and check to a coding agent, over MCP.",
                             run, APP_EXIT_TROUBLE};
