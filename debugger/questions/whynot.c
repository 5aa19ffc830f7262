#include "debugger/questions/whynot.h"

#include "debugger/glob.h"
#include "debugger/native/patterns.h"
#include "debugger/questions/remarks.h"
#include "history/ask/untried.h"
#include "history/ask/words.h"

/* What the rows for one op are made from. */
typedef struct {
    const QuestionScope *scope;
    Answer *answer;
    const char *glob; /* of the patterns that are wanted; NULL for all, and folds */
    const char *op_name;
    uint32_t op;
    const GArray *tries, *patterns;
    const GArray *traces; /* NULL without --trace */
    GHashTable *binaries;
} Listing;

static json_t *describe_obstacle(const QuestionScope *scope, const HistoryStep *step) {
    HistoryTarget found = history_obstacle(scope->history, step);
    const Ir *ir = found.op ? history_seek(scope->cursor, found.step) : NULL;
    const IrOp *op = ir ? ir_op(ir, found.op) : NULL;
    return op ? DATA_ADD(data_of_op(ir, op), FIELD("step", found.step)) : json_null();
}

/* `rule` may be NULL. */
static json_t *new_row(const Listing *listing, const HistoryRule *rule, const char *result,
                       const HistoryTry *try) {
    History *history = listing->scope->history;
    HistoryFrame frame;
    const HistoryFrameKind *driver =
        history_frame(history, try->frame, &frame) ? history_frame_kind(frame.kind) : NULL;
    json_t *row =
        rule ? data_of_rule(rule) : DATA(FIELD("kind", json_null()), FIELD("name", json_null()));
    return DATA_ADD(
        row, FIELD("result", result), FIELD("reason", data_of_name(try->reason)),
        FIELD("count", try->count), FIELD("after_step", try->after_step), FIELD("step", try->step),
        FIELD("undone_by", json_null()), FIELD("obstacle", json_null()),
        FIELD("passes", data_of_passes(history, try->frame)), FIELD("frame", try->frame),
        FIELD("driver", driver && driver->is_driver ? driver->title : NULL),
        FIELD("op", listing->op_name), FIELD("op_id", listing->op));
}

static const Trace *trace_of(const Listing *listing, const HistoryTry *try) {
    for (guint i = 0; listing->traces && i < listing->traces->len; i++)
        if (g_array_index(listing->traces, Trace, i).try == try)
            return &g_array_index(listing->traces, Trace, i);
    return NULL;
}

static void add_try(const Listing *listing, const HistoryTry *try) {
    History *history = listing->scope->history;
    HistoryRule rule;
    HistoryStep step;
    bool has_rule = try->rule && history_rule(history, try->rule, &rule);
    if (!history_step(history, try->step, &step)) {
        json_t *row =
            new_row(listing, has_rule ? &rule : NULL, has_rule ? "declined" : "no-pattern", try);
        answer_row(listing->answer, whynot_add_trace(row, trace_of(listing, try)));
        return;
    }
    json_t *row = DATA_ADD(new_row(listing, &step.rule, history_result_word(step.result), try),
                           FIELD("cxx", data_of_cxx(history, step.number, 0)));
    if (step.undone_by != HISTORY_NONE)
        DATA_ADD(row, FIELD("undone_by", step.undone_by),
                 FIELD("obstacle", describe_obstacle(listing->scope, &step)));
    answer_row(listing->answer, row);
}

/* A recording holds no fold that failed, and no test of legality. */
static void add_trace(const Listing *listing, const Trace *trace) {
    static const char *const RESULTS[] = {
        [TRACE_FOLD] = "declined", [TRACE_LEGAL] = "legal", [TRACE_ILLEGAL] = "illegal"};
    HistoryRule fold = {0, WIRE_STEP_FOLD, "", listing->op_name, "", "", .benefit = 0};
    HistoryTry try = {trace->frame, 0, "", 1, trace->after_step, HISTORY_NONE, trace->after_step};
    json_t *row =
        new_row(listing, trace->kind == TRACE_FOLD ? &fold : NULL, RESULTS[trace->kind], &try);
    answer_row(listing->answer, whynot_add_trace(row, trace));
}

static void add_untried(const Listing *listing, const HistoryTry *last) {
    g_autoptr(GArray) all = history_untried(listing->scope->history, listing->patterns,
                                            listing->tries, last->frame, listing->op_name);
    for (guint i = 0; i < all->len; i++) {
        const HistoryUntried *untried = &g_array_index(all, HistoryUntried, i);
        HistoryRule rule = history_pattern_rule(untried->pattern, listing->op_name);
        if (listing->glob && !glob_matches_pattern(listing->glob, &rule))
            continue;
        HistoryTry try = {last->frame,     0, untried->reason, 0, last->after_step, HISTORY_NONE,
                          last->after_step};
        g_auto(HistoryCxxLine) line = {0};
        bool has_line = native_pattern_line(listing->binaries, untried->pattern, &line);
        answer_row(listing->answer,
                   DATA_ADD(new_row(listing, &rule, "not-tried", &try),
                            FIELD("lost_to", untried->winner),
                            FIELD("cxx", has_line ? data_of_cxx_line(&line) : NULL)));
    }
}

static bool is_wanted(const Listing *listing, const HistoryTry *try) {
    HistoryRule rule;
    return !listing->glob || (history_rule(listing->scope->history, try->rule, &rule) &&
                              glob_matches_pattern(listing->glob, &rule));
}

static bool is_last_of_frame(const GArray *tries, guint index) {
    for (guint i = index + 1; i < tries->len; i++)
        if (g_array_index(tries, HistoryTry, i).frame ==
            g_array_index(tries, HistoryTry, index).frame)
            return false;
    return true;
}

/* Adds the folds and tests from `*next` on that came before `try`, or with NULL all of them. */
static void add_traces_before(const Listing *listing, const HistoryTry *try, guint *next) {
    for (; listing->traces && *next < listing->traces->len; ++*next) {
        const Trace *trace = &g_array_index(listing->traces, Trace, *next);
        if (trace->try)
            continue;
        if (try && (trace->frame > try->frame ||
                    (trace->frame == try->frame && trace->after_step > try->after_step)))
            return;
        add_trace(listing, trace);
    }
}

static void add_rows(const Listing *listing) {
    guint next = 0;
    for (guint i = 0; i < listing->tries->len; i++) {
        const HistoryTry *try = &g_array_index(listing->tries, HistoryTry, i);
        add_traces_before(listing, try, &next);
        if (is_wanted(listing, try))
            add_try(listing, try);
        if (is_last_of_frame(listing->tries, i))
            add_untried(listing, try);
    }
    add_traces_before(listing, NULL, &next);
}

/* Null if the recording does not list what its drivers had. */
static json_t *has_patterns(const Listing *listing) {
    for (guint i = 0; i < listing->patterns->len; i++) {
        const HistoryPattern *pattern = &g_array_index(listing->patterns, HistoryPattern, i);
        if (history_pattern_takes(pattern, listing->op_name))
            return json_true();
    }
    return history_lists_patterns(listing->scope->history) ? json_false() : json_null();
}

/* Whether a driver with a pattern for the op still ran when the op was made. */
static bool met_patterns(const Listing *listing, const IrOp *op) {
    g_autoptr(GByteArray) is_wanted = g_byte_array_new();
    for (guint i = 0; i < listing->patterns->len; i++) {
        guint8 takes = history_pattern_takes(&g_array_index(listing->patterns, HistoryPattern, i),
                                             listing->op_name);
        g_byte_array_append(is_wanted, &takes, 1);
    }
    g_autoptr(GArray) frames = history_frames_given(listing->scope->history, is_wanted);
    HistoryFrame last;
    return frames->len &&
           history_frame(listing->scope->history, g_array_index(frames, uint32_t, frames->len - 1),
                         &last) &&
           (last.end_step == HISTORY_NONE || last.end_step > op->stamp.born);
}

static bool answer_for_op(const QuestionScope *scope, const json_t *arguments, const char *glob,
                          const AnswerOp *found, Answer *answer, GError **error) {
    History *history = scope->history;
    g_autoptr(GArray) tries = history_tries(history, found->op->node.id);
    g_autoptr(GArray) patterns = history_patterns(history);
    g_autoptr(GHashTable) binaries = native_binaries_new();
    Listing listing = {scope,    answer, glob,    found->op->form->name, found->op->node.id, tries,
                       patterns, NULL,   binaries};
    g_auto(TraceResult) traced = {0};
    TracePlan plan = {.op = listing.op, .step = found->target.step, .tries = tries, .glob = glob};
    if (data_flag(arguments, "trace") &&
        !whynot_trace(scope, arguments, plan, answer, &traced, error))
        return false;
    listing.traces = traced.traces;
    g_autofree char *passes = history_meta(history, "only_passes");
    g_autofree char *symbols = history_meta(history, "only_symbols");
    json_t *facts = whynot_facts(found->ir, found->op, traced.facts);
    json_object_update_new(answer->about, data_of_op(found->ir, found->op));
    DATA_ADD(answer->about, FIELD("step", found->target.step),
             FIELD("imported", history_is_imported(history)),
             FIELD("filtered", json_boolean(passes || symbols)),
             FIELD("has_patterns", has_patterns(&listing)), FIELD("pattern", glob),
             FIELD("made_too_late_at", tries->len || met_patterns(&listing, found->op)
                                           ? HISTORY_NONE
                                           : (int64_t)found->op->stamp.born),
             FIELD("facts", facts));
    g_autoptr(json_t) remarks = glob ? NULL : data_of_remarks_near(scope, found);
    add_rows(&listing);
    if ((traced.traces || !tries->len) && !glob && !history_is_imported(history))
        answer_row(answer, DATA(FIELD("kind", json_null()), FIELD("name", json_null()),
                                FIELD("result", "facts"), FIELD("op", listing.op_name),
                                FIELD("op_id", listing.op), FIELD("facts", json_incref(facts))));
    for (size_t i = 0; i < json_array_size(remarks); i++)
        answer_row(answer,
                   DATA_ADD(json_incref(json_array_get(remarks, i)), FIELD("result", "remark")));
    return true;
}

/* With --trace, it goes on to the first op that such a pattern declined. */
static bool answer_for_pattern(const QuestionScope *scope, const json_t *arguments,
                               const char *glob, Answer *answer, GError **error) {
    g_autoptr(json_t) rows = whynot_patterns(scope, glob);
    DATA_EACH (row, rows) {
        const json_t *example = data_get(row, "example");
        if (!data_flag(arguments, "trace") || !example || data_number(row, "attempts") <= 0)
            continue;
        g_autofree char *number = g_strdup_printf("%u", data_id(example, "op_id"));
        AnswerOp found;
        return answer_find_op(scope, number, data_number(example, "step"), answer, &found, error) &&
               answer_for_op(scope, arguments, glob, &found, answer, error);
    }
    DATA_ADD(answer->about, FIELD("pattern", glob));
    DATA_EACH (row, rows)
        answer_row(answer, json_incref((json_t *)row));
    return true;
}

static bool answer_whynot(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    const char *word = data_given(arguments, "op");
    g_autoptr(GError) cause = NULL;
    AnswerOp found;
    if (answer_op(scope, arguments, answer, &found, &cause))
        return answer_for_op(scope, arguments, data_given(arguments, "pattern"), &found, answer,
                             error);
    if (word && !data_get(answer->about, "candidates") && history_step_count(scope->history) &&
        whynot_names_pattern(scope->history, word))
        return answer_for_pattern(scope, arguments, word, answer, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

const Question question_whynot = {
    "whynot", "Say why patterns left an op as it is, or why a pattern did not fire", answer_whynot,
    .parameters =
        {{"op", QUESTION_OP, "OP",
          "%name, @symbol, an op's name, FILE:LINE or an op's number; or a pattern's name",
          .use = QUESTION_REQUIRED},
         QUESTION_STEP_OPTION,
         {"pattern", QUESTION_TEXT, "GLOB", "Only the patterns whose name matches GLOB",
          .use = QUESTION_OPTION},
         QUESTION_SWITCH_OPTION("trace", "Rerun the compile, and find where each pattern gives up"),
         QUESTION_YES_OPTION},
    .runs_programs_with = "trace"};
