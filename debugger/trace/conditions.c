/* Finds the condition at which a function gave up. Optimized code merges its returns, so this looks
 * for the last choice that is no part of cleaning up, and not for the last line. */
#include "debugger/trace/decision.h"

#include <sys/stat.h>

enum { MOST_HELPERS = 8 };

/* One function's part of a path. */
typedef struct {
    History *history, *recorded;
    GHashTable *statements; /* by the address of a frame */
    GPtrArray *points;      /* const PathPoint * */
    guint level;
} Scope;

static void free_statement(void *statement) {
    statement_clear(statement);
    g_free(statement);
}

static const PathPoint *point_at(const Scope *scope, guint index) {
    return scope->points->pdata[index];
}

static bool is_newer(const BacktraceFrame *frame) {
    struct stat source;
    struct stat binary;
    return stat(frame->file, &source) == 0 && stat(frame->binary, &binary) == 0 &&
           source.st_mtime > binary.st_mtime;
}

/* The recording's own copy, if the file on disk is gone or was edited after the build. */
static const HistorySourceFile *kept_source(const Scope *scope, const BacktraceFrame *frame) {
    const HistorySourceFile *file = history_source_file(scope->recorded, frame->file);
    return file->origin == HISTORY_SOURCE_KEPT &&
                   (is_newer(frame) || !history_source_file(scope->history, frame->file)->text)
               ? file
               : NULL;
}

static const Statement *statement_of(const Scope *scope, const PathPoint *point) {
    const BacktraceFrame *frame = path_frame(point, scope->level);
    Statement *known = g_hash_table_lookup(scope->statements, frame);
    if (!known) {
        known = g_new(Statement, 1);
        const HistorySourceFile *kept = kept_source(scope, frame);
        *known = statement_at(kept ? kept : history_source_file(scope->history, frame->file),
                              frame->line);
        g_hash_table_insert(scope->statements, (void *)frame, known);
    }
    return known;
}

/* The function that the point is in or calls, from this scope; or NULL. */
static const BacktraceFrame *callee_of(const Scope *scope, const PathPoint *point) {
    return path_frame(point, scope->level + 1);
}

static bool is_giving_up(const BacktraceFrame *callee) {
    return callee && path_is_named(callee, " failure success notifyMatchFailure emitError"
                                           " emitOpError emitOptionalError ");
}

/* It only converts or inspects another's result. */
static bool is_trivial(const BacktraceFrame *callee) {
    return is_giving_up(callee) || strstr(callee->function, "operator bool") ||
           path_is_named(callee, " failed succeeded has_value operator! operator== operator!= bool"
                                 " operator* LogicalResult FailureOr optional OpFoldResult ");
}

static bool is_clean_up(const Scope *scope, const PathPoint *point) {
    for (guint level = scope->level + 1; path_frame(point, level); level++)
        if (path_is_clean_up(path_frame(point, level)))
            return true;
    if (!path_frame(point, scope->level)->line || is_giving_up(callee_of(scope, point)))
        return true;
    StatementKind kind = statement_of(scope, point)->kind;
    return kind == STATEMENT_SCOPE_END || kind == STATEMENT_PLAIN_RETURN;
}

/* Unoptimized code really calls failure(), and all that follows is cleaning up. An inlined one
 * proves nothing, since it may have been moved before the test. */
static guint find_end(const Scope *scope) {
    for (guint i = scope->points->len; i-- > 0;) {
        const PathPoint *point = point_at(scope, i);
        const char *text = statement_of(scope, point)->text;
        if (point->is_call && point->frames->len == scope->level + 2 &&
            is_giving_up(callee_of(scope, point)) && (!*text || strstr(text, "return")))
            return i;
    }
    return scope->points->len;
}

/* The index of the point that decided, or of the last that did any work, or of the return. */
static guint find_decision(const Scope *scope) {
    guint end = find_end(scope);
    guint fallback = G_MAXUINT;
    for (guint i = end; i-- > 0;) {
        const PathPoint *point = point_at(scope, i);
        if (is_clean_up(scope, point))
            continue;
        bool is_here = point->real_frame <= scope->level;
        bool is_returned = statement_of(scope, point)->kind == STATEMENT_RETURN;
        if ((point->is_choice && (is_here || end == scope->points->len)) ||
            (is_returned && (point->is_call || !is_here)))
            return i;
        if (fallback == G_MAXUINT && callee_of(scope, point))
            fallback = i;
    }
    return fallback != G_MAXUINT ? fallback : (end < scope->points->len ? end : 0);
}

static bool is_in_helper(const Scope *scope, const PathPoint *point) {
    const BacktraceFrame *callee = callee_of(scope, point);
    bool is_skipped = point->is_call && !point->is_entered && !path_frame(point, scope->level + 2);
    return callee && path_is_own(callee) && !is_skipped;
}

/* The last call that the decision rests on: in its own statement, or in one that sets a variable
 * which it names. NULL for none. */
static const PathPoint *find_cause(const Scope *scope, guint decision) {
    const Statement *test = statement_of(scope, point_at(scope, decision));
    bool has_left = false;
    for (guint i = decision + 1; i-- > 0;) {
        const PathPoint *point = point_at(scope, i);
        const BacktraceFrame *callee = callee_of(scope, point);
        if (!callee || is_clean_up(scope, point) || is_trivial(callee))
            continue;
        const Statement *own = statement_of(scope, point);
        has_left |= own->first_line != test->first_line;
        if (!has_left || (is_in_helper(scope, point) && statement_feeds(own, test)))
            return point;
    }
    return NULL;
}

/* Keeps the points, up to `last`, that lie in the same call as it at the scope's level. */
static void narrow(Scope *scope, const PathPoint *last) {
    guint kept = 0;
    guint level = scope->level;
    for (guint i = 0; i < scope->points->len; i++) {
        const PathPoint *point = point_at(scope, i);
        const BacktraceFrame *frame = path_frame(point, level);
        if (point > last || !frame || (point->is_call && point->frames->len == level + 1) ||
            !g_str_equal(frame->function, path_frame(last, level)->function) ||
            (level && path_frame(point, level - 1)->line != path_frame(last, level - 1)->line))
            continue;
        scope->points->pdata[kept++] = (void *)point;
    }
    g_ptr_array_set_size(scope->points, (gint)kept);
}

static void clear_line(void *line) {
    history_cxx_line_clear(&((DecisionLine *)line)->at);
    statement_clear(&((DecisionLine *)line)->statement);
}

static void add_line(GArray *lines, const Scope *scope, const PathPoint *point, bool has_helper) {
    const BacktraceFrame *frame = path_frame(point, scope->level);
    DecisionLine line = {{g_strdup(frame->file), g_strdup(frame->function), frame->line},
                         *statement_of(scope, point),
                         is_newer(frame) && !kept_source(scope, frame),
                         false};
    line.statement.text = g_strdup(line.statement.text);
    line.passes_on = has_helper && line.statement.kind == STATEMENT_RETURN;
    g_array_append_val(lines, line);
}

GArray *decision_lines(const Path *path, History *history, History *recorded,
                       const PathPoint **last_call) {
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(DecisionLine));
    g_array_set_clear_func(lines, clear_line);
    g_autoptr(GHashTable) statements = g_hash_table_new_full(NULL, NULL, NULL, free_statement);
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    Scope scope = {history, recorded, statements, points, 0};
    const PathPoint *last = NULL;
    for (guint i = 0; i < path->points->len; i++) {
        const PathPoint *point = &g_array_index(path->points, PathPoint, i);
        g_ptr_array_add(points, (void *)point);
        last = path_own_level(point) + point->is_call < point->frames->len ? point : last;
    }
    *last_call = NULL;
    for (scope.level = last ? path_own_level(last) : 0; last; scope.level++) {
        narrow(&scope, last);
        if (!points->len)
            break;
        guint decision = find_decision(&scope);
        const PathPoint *cause = find_cause(&scope, decision);
        last = cause && is_in_helper(&scope, cause) && lines->len < MOST_HELPERS ? cause : NULL;
        add_line(lines, &scope, point_at(&scope, decision), last != NULL);
        if (cause && cause->is_call && cause->frames->len == scope.level + 2 && !last)
            *last_call = cause;
    }
    return lines;
}
