#include "app/commands/questions.h"
#include "app/shell/reading.h"
#include "debugger/condition.h"
#include "history/ask/grep.h"
#include "history/ask/passes.h"
#include "history/ask/words.h"
#include "history/store/evidence.h"
#include "history/store/findings.h"
#include "history/store/transforms.h"

enum { MAX_MATCHES_SHOWN = 4 };

typedef struct {
    QuestionCall *call;
    const Condition *where; /* or NULL, like the next */
    const GRegex *grep;
    const GPtrArray *findings;
    guint next_finding;
    char *heading;
    int64_t idle_from, idle_count; /* the passes that changed nothing, and are not yet printed */
} Log;

static json_t *json_matches(const GArray *matches) {
    json_t *list = json_array();
    for (guint i = 0; i < matches->len; i++) {
        const HistoryGrepMatch *match = &g_array_index(matches, HistoryGrepMatch, i);
        json_array_append_new(
            list, json_pack("{s:s, s:I, s:o}", "change", history_grep_word(match->change), "op_id",
                            (json_int_t)match->op, "text", reading_json_text(match->text)));
    }
    return list;
}

static json_t *json_reasons(History *history, int64_t step) {
    g_autoptr(GArray) reasons = history_reasons(history, step);
    json_t *list = json_array();
    for (guint i = 0; i < reasons->len; i++)
        json_array_append_new(list,
                              reading_json_text(g_array_index(reasons, HistoryReason, i).message));
    return list;
}

static void print_json(QuestionCall *call, const HistoryStep *step, const GArray *matches) {
    History *history = call->history;
    json_t *row = json_object();
    json_object_set_new(row, "step", json_integer(step->number));
    json_object_set_new(row, "kind", json_string(history_kind_word(step->rule.kind)));
    json_object_set_new(row, "name", reading_json_name(&step->rule));
    json_object_set_new(row, "op", reading_json_text(step->rule.op_name));
    json_object_set_new(row, "passes", reading_json_passes(history, step->frame.id));
    json_object_set_new(row, "result", json_string(history_result_word(step->result)));
    json_object_set_new(row, "verdict", json_string(history_verdict_word(step->verdict)));
    json_object_set_new(row, "run", json_integer(step->frame.run));
    json_object_set_new(row, "root", json_integer(step->frame.root));
    json_object_set_new(row, "parent", reading_json_step(step->parent));
    json_object_set_new(row, "undone_by", reading_json_step(step->undone_by));
    json_object_set_new(row, "auxiliary", json_boolean(step->frame.auxiliary));
    json_object_set_new(row, "op_id", json_integer(step->op));
    json_object_set_new(row, "symbol", reading_json_text(step->symbol));
    json_object_set_new(row, "location", reading_json_location(step->location));
    json_object_set_new(row, "action",
                        *step->rule.action ? reading_json_text(step->rule.action) : json_null());
    json_object_set_new(row, "transform", reading_json_transform(history, step->frame.id));
    json_object_set_new(row, "cxx", reading_json_cxx(history, step->number, 0));
    json_object_set_new(row, "reasons", json_reasons(history, step->number));
    if (matches)
        json_object_set_new(row, "matches", json_matches(matches));
    reading_write_json(call->out, row);
}

/* A line for the passes that the steps below it ran in. */
static void print_heading(QuestionCall *call, const HistoryStep *step, char **last) {
    History *history = call->history;
    g_autofree char *passes = history_words_passes(history, step->frame.id);
    if (*passes && g_strcmp0(passes, *last) != 0)
        answer_line(call, step->number, 0, "%s", passes);
    g_free(*last);
    *last = g_steal_pointer(&passes);
}

static void print_finding(QuestionCall *call, const HistoryFinding *finding) {
    answer_line(call, history_finding_anchor(finding), finding->op, "%16s^ %s: %s: %.*s", "",
                finding->is_error ? "error" : "warning", finding->word,
                (int)strcspn(finding->message, "\n"), finding->message);
}

static void print_text(QuestionCall *call, const HistoryStep *step) {
    History *history = call->history;
    int depth = 0;
    for (HistoryStep outer = *step; history_step(history, outer.parent, &outer);)
        depth++;
    g_autofree char *title = history_step_title(step);
    g_autoptr(GString) line = g_string_new("");
    g_string_printf(line, "%6" G_GINT64_FORMAT "  %-8s%*s%s", step->number,
                    history_kind_word(step->rule.kind), 2 * depth, "", title);
    if (*step->symbol)
        g_string_append_printf(line, "  in @%s", step->symbol);
    if (step->location.line && history_step_kind(step->rule.kind)->has_root)
        g_string_append_printf(line, "  line %u", step->location.line);
    if (step->result != HISTORY_APPLIED)
        g_string_append_printf(line, "  [%s", history_result_word(step->result));
    if (step->undone_by != HISTORY_NONE)
        g_string_append_printf(line, " at %" G_GINT64_FORMAT, step->undone_by);
    g_string_append(line, step->result != HISTORY_APPLIED ? "]" : "");
    if (step->verdict != WIRE_VALID && step->verdict != WIRE_PENDING)
        g_string_append_printf(line, "  [%s]", history_verdict_word(step->verdict));
    HistoryTransform transform = {.silenceable_failure = ""};
    if (step->rule.kind == WIRE_STEP_DRIVER && step->frame.kind == WIRE_FRAME_TRANSFORM &&
        history_transform(history, step->frame.id, &transform))
        g_string_append_printf(line, "  line %u", transform.location.line);
    answer_line(call, step->number, 0, "%s", line->str);
    if (*transform.silenceable_failure)
        answer_line(call, step->number, 0, "%16s^ silenceable failure: %s", "",
                    transform.silenceable_failure);
    g_autoptr(GArray) reasons = history_reasons(history, step->number);
    for (guint i = 0; i < reasons->len; i++)
        answer_line(call, step->number, g_array_index(reasons, HistoryReason, i).op, "%16s^ %s", "",
                    g_array_index(reasons, HistoryReason, i).message);
}

static void print_matches(QuestionCall *call, int64_t step, const GArray *matches) {
    static const char signs[] = {
        [HISTORY_GREP_MADE] = '+', [HISTORY_GREP_CHANGED] = '~', [HISTORY_GREP_ERASED] = '-'};
    for (guint i = 0; i < MIN(matches->len, MAX_MATCHES_SHOWN); i++) {
        const HistoryGrepMatch *match = &g_array_index(matches, HistoryGrepMatch, i);
        answer_line(call, step, match->op, "%8s%c %s", "", signs[match->change], match->text);
    }
    if (matches->len > MAX_MATCHES_SHOWN)
        answer_line(call, step, 0, "%10sand %u more", "", matches->len - MAX_MATCHES_SHOWN);
}

/* Passes over the findings of the steps that were left out. */
static const HistoryFinding *finding_at(Log *log, int64_t step) {
    for (; log->next_finding < log->findings->len; log->next_finding++) {
        const HistoryFinding *finding = log->findings->pdata[log->next_finding];
        int64_t anchor = history_finding_anchor(finding);
        if (anchor >= step || !(log->where || log->grep))
            return anchor <= step ? finding : NULL;
    }
    return NULL;
}

static void print_idle(Log *log) {
    HistoryStep first;
    if (log->idle_count > 1) {
        answer_line(log->call, log->idle_from, 0,
                    "%6" G_GINT64_FORMAT "  %" G_GINT64_FORMAT " passes changed nothing",
                    log->idle_from, log->idle_count);
        g_clear_pointer(&log->heading, g_free);
    } else if (log->idle_count && history_step(log->call->history, log->idle_from, &first)) {
        print_heading(log->call, &first, &log->heading);
        print_text(log->call, &first);
    }
    log->idle_count = 0;
}

static void print_step(Log *log, const HistoryStep *step, const GArray *matches) {
    QuestionCall *call = log->call;
    if (!log->where && !question_has(call, "all") && !finding_at(log, step->number) &&
        history_step_is_idle(call->cursor, step)) {
        log->idle_from = log->idle_count++ ? log->idle_from : step->number;
        return;
    }
    print_idle(log);
    print_heading(call, step, &log->heading);
    print_text(call, step);
    if (matches)
        print_matches(call, step->number, matches);
    for (const HistoryFinding *finding; (finding = finding_at(log, step->number));
         log->next_finding++)
        print_finding(call, finding);
}

/* Returns whether the step is one that was asked for. */
static bool list_step(Log *log, const HistoryStep *step) {
    QuestionCall *call = log->call;
    if ((step->frame.auxiliary && !question_has(call, "all")) ||
        (log->where && !condition_holds(log->where, call->history, call->cursor, step, false)))
        return false;
    g_autoptr(GArray) matches =
        log->grep ? history_grep(call->history, call->cursor, step->number, log->grep, G_MAXUINT)
                  : NULL;
    if (matches && matches->len == 0)
        return false;
    if (question_has(call, "json"))
        print_json(call, step, matches);
    else
        print_step(log, step, matches);
    return true;
}

static bool answer(QuestionCall *call, GError **error) {
    const char *where = question_value(call, "where");
    const char *grep = question_value(call, "grep");
    g_autoptr(Condition) condition = NULL;
    g_autoptr(GRegex) regex = NULL;
    if ((where && !(condition = condition_parse(where, error))) ||
        (grep && !(regex = history_grep_regex(grep, error))))
        return false;
    g_autoptr(GPtrArray) findings = history_findings_by_step(call->history);
    Log log = {.call = call, .where = condition, .grep = regex, .findings = findings};
    bool goes_on = true;
    bool listed = false;
    HistoryStep step;
    for (int64_t number = 0; history_step(call->history, number, &step) &&
                             (goes_on = progress_at_step(answer_progress(call), number));
         number++)
        listed |= list_step(&log, &step);
    print_idle(&log);
    g_free(log.heading);
    if (goes_on && !listed && (where || grep) && !question_has(call, "json"))
        answer_say(call, "no step matches");
    return goes_on || error_fail(error, "interrupted");
}

const Question question_log = {
    .name = "log",
    .operands = "",
    .summary = "List the steps",
    .answer = answer,
    .options = {QUESTION_JSON_OPTION,
                {"all", 0, NULL, "Include auxiliary IR, and each pass that changed nothing"},
                {"grep", 0, "REGEX", "Only steps that made, changed or erased an op that matches"},
                {"where", 0, "CONDITION", "Only steps that meet it, such as 'not kind fold'"}},
    .flags = QUESTION_WIDE};
