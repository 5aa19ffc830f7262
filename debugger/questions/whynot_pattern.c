/* `whynot` for a pattern: whether a driver had it, and whether it ever met its op. */
#include "debugger/glob.h"
#include "debugger/questions/coverage.h"
#include "debugger/questions/whynot.h"
#include "debugger/spelling.h"
#include "history/store/visits.h"

/* Each reads through the recording. */
enum { MOST_SEARCHES = 50 };

static GPtrArray *matching(const Coverage *coverage, const char *glob) {
    GPtrArray *patterns = coverage_patterns(coverage);
    for (guint i = patterns->len; i-- > 0;)
        if (!glob_matches_pattern(glob, &((CoveragePattern *)patterns->pdata[i])->totals))
            g_ptr_array_remove_index(patterns, i);
    return patterns;
}

bool whynot_names_pattern(History *history, const char *word) {
    if (g_regex_match_simple("^(\\w+::)*\\*?[A-Z][\\w*]*$", word, G_REGEX_RAW, 0))
        return true;
    g_autoptr(Coverage) coverage = coverage_new();
    coverage_add(coverage, history);
    g_autoptr(GPtrArray) patterns = matching(coverage, word);
    return patterns->len > 0;
}

static GArray *frames_with(History *history, const GArray *all, const CoveragePattern *wanted) {
    g_autoptr(GByteArray) is_wanted = g_byte_array_new();
    for (guint i = 0; i < all->len; i++) {
        const HistoryPattern *each = &g_array_index(all, HistoryPattern, i);
        guint8 is_it = g_str_equal(each->name, wanted->pattern.name) &&
                       g_str_equal(each->cxx_symbol, wanted->pattern.cxx_symbol) &&
                       each->benefit == wanted->pattern.benefit &&
                       g_str_equal(history_pattern_root(each), wanted->totals.op_name);
        g_byte_array_append(is_wanted, &is_it, 1);
    }
    return history_frames_given(history, is_wanted);
}

static json_t *passes_of(History *history, const GArray *frames) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    HistoryFrame pass;
    for (guint i = 0; i < frames->len; i++)
        if (history_enclosing(history, g_array_index(frames, uint32_t, i), WIRE_FRAME_PASS,
                              &pass) &&
            !g_ptr_array_find_with_equal_func(names, pass.name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)pass.name);
    return data_of_texts(names);
}

static HistoryTarget first_decline(History *history, const GArray *frames,
                                   const HistoryPattern *pattern) {
    HistoryFrame frame;
    HistoryRule rule;
    for (guint i = 0; i < frames->len; i++) {
        if (!history_frame(history, g_array_index(frames, uint32_t, i), &frame))
            continue;
        g_autoptr(GArray) visits =
            history_visits(history, frame.first_step - 1,
                           frame.end_step == HISTORY_NONE ? G_MAXINT64 : frame.end_step - 1, 0);
        for (guint at = 0; at < visits->len; at++) {
            const HistoryVisit *visit = &g_array_index(visits, HistoryVisit, at);
            for (guint n = 0; n < visit->attempts->len; n++)
                if (history_rule(history, g_array_index(visit->attempts, HistoryAttempt, n).rule,
                                 &rule) &&
                    history_pattern_has_rule(pattern, &rule))
                    return (HistoryTarget){.op = visit->op, .step = visit->after_step};
        }
    }
    return (HistoryTarget){0};
}

typedef struct {
    IrTerms *terms;
    const HistoryPattern *pattern;
    HistoryTarget found;
} RootSearch;

static bool look_for_root(void *context, int64_t step, const IrEdit *edit) {
    RootSearch *search = context;
    const IrForm *form =
        edit->kind == WIRE_EDIT_OP_INSERT ? ir_form(search->terms, edit->form) : NULL;
    if (form && history_pattern_takes(search->pattern, form->name))
        search->found = (HistoryTarget){.op = edit->node, .step = step};
    return !search->found.op;
}

static json_t *add_example(const QuestionScope *scope, json_t *row, const CoveragePattern *pattern,
                           const GArray *frames) {
    History *history = scope->history;
    bool was_tried = pattern->totals.attempts > 0;
    RootSearch search = {history_terms(history), &pattern->pattern, {0}};
    if (!was_tried)
        history_scan_edits(scope->cursor, 0, history_step_count(history) - 1, look_for_root,
                           &search);
    else if (pattern->totals.attempts > pattern->totals.applied)
        search.found = first_decline(history, frames, &pattern->pattern);
    const Ir *ir = search.found.op ? history_seek(scope->cursor, search.found.step) : NULL;
    const IrOp *op = ir ? ir_op(ir, search.found.op) : NULL;
    bool has_occurred = was_tried || search.found.op;
    return DATA_ADD(
        row,
        FIELD("root_occurred",
              has_occurred || *pattern->pattern.ops ? json_boolean(has_occurred) : NULL),
        FIELD("example",
              op ? DATA_ADD(data_of_op(ir, op), FIELD("step", search.found.step)) : NULL));
}

static json_t *nearest_name(const Coverage *coverage, const char *word) {
    g_autoptr(GPtrArray) patterns = coverage_patterns(coverage);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < patterns->len; i++) {
        char *name = history_rule_label(&((CoveragePattern *)patterns->pdata[i])->totals);
        name[strcspn(name, "<")] = 0;
        const char *colon = strrchr(name, ':');
        g_ptr_array_add(names, g_strdup(colon && !strchr(word, ':') ? colon + 1 : name));
        g_free(name);
    }
    return data_of_name(spelling_nearest(word, names));
}

json_t *whynot_patterns(const QuestionScope *scope, const char *glob) {
    g_autoptr(Coverage) coverage = coverage_new();
    coverage_add(coverage, scope->history);
    g_autoptr(GPtrArray) patterns = matching(coverage, glob);
    g_autoptr(GArray) all = history_patterns(scope->history);
    json_t *rows = json_array();
    for (guint i = 0; i < patterns->len; i++) {
        g_autoptr(GArray) frames = frames_with(scope->history, all, patterns->pdata[i]);
        json_t *row = DATA_ADD(data_of_coverage(coverage, patterns->pdata[i]),
                               FIELD("passes", passes_of(scope->history, frames)),
                               FIELD("root_occurred", json_null()), FIELD("example", json_null()));
        json_array_append_new(
            rows, i < MOST_SEARCHES ? add_example(scope, row, patterns->pdata[i], frames) : row);
    }
    if (!patterns->len)
        json_array_append_new(
            rows, DATA(FIELD("kind", "pattern"), FIELD("name", glob),
                       FIELD("nearest", nearest_name(coverage, glob)),
                       FIELD("state",
                             history_lists_patterns(scope->history) ? "never-given" : "unknown")));
    return rows;
}
