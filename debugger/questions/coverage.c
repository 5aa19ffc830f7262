#include "debugger/questions/coverage.h"

#include "debugger/glob.h"
#include "debugger/questions/answer.h"
#include "history/ask/words.h"

#include <fnmatch.h>

json_t *data_of_coverage(Coverage *coverage, const CoveragePattern *pattern) {
    static const char *const STATES[] = {[COVERAGE_NEVER_TRIED] = "never-tried",
                                         [COVERAGE_NEVER_APPLIED] = "never-applied",
                                         [COVERAGE_APPLIED] = "applied"};
    HistoryRule rule = pattern->totals;
    rule.op_name = *rule.op_name ? rule.op_name : "many ops";
    g_auto(HistoryCxxLine) line = {0};
    bool has_line = coverage_line(coverage, pattern, &line);
    return DATA_ADD(data_of_rule(&rule), FIELD("op", data_of_name(pattern->totals.op_name)),
                    FIELD("state", STATES[coverage_state(pattern)]), FIELD("benefit", rule.benefit),
                    FIELD("attempts", rule.attempts), FIELD("applied", rule.applied),
                    FIELD("rolled_back", rule.rolled_back),
                    FIELD("recordings", pattern->recordings),
                    FIELD("cxx", has_line ? data_of_cxx_line(&line) : NULL));
}

static bool add_recording(Coverage *coverage, History *history, const Answer *answer,
                          GError **error) {
    const char *path = history_path(history);
    if (history_is_imported(history))
        return error_fail(error, "%s is an imported log, which holds no patterns", path);
    g_autofree char *passes = history_meta(history, "only_passes");
    g_autofree char *symbols = history_meta(history, "only_symbols");
    if (passes || symbols)
        answer_say(answer, "%s lacks the attempts that --pass or --symbol left out", path);
    if (!history_lists_patterns(history))
        answer_say(answer, "%s does not list what its drivers were given, only what they tried",
                   path);
    coverage_add(coverage, history);
    return history_check(history, error);
}

static bool answer_coverage(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                            GError **error) {
    g_autoptr(Coverage) coverage = coverage_new();
    if (!add_recording(coverage, scope->history, answer, error))
        return false;
    DATA_EACH (path, data_get(arguments, "others")) {
        g_autoptr(History) other = answer_open(answer, json_string_value(path), error);
        if (!other || !add_recording(coverage, other, answer, error) ||
            !progress_goes_on(scope->progress))
            return false;
    }
    const char *name = data_given(arguments, "pattern");
    const char *op = data_given(arguments, "op");
    g_autoptr(GPtrArray) patterns = coverage_patterns(coverage);
    for (guint i = 0; i < patterns->len && progress_goes_on(scope->progress); i++) {
        const CoveragePattern *pattern = patterns->pdata[i];
        if ((!name || glob_matches_pattern(name, &pattern->totals)) &&
            (!op || fnmatch(op, pattern->totals.op_name, 0) == 0))
            answer_row(answer, data_of_coverage(coverage, pattern));
    }
    return true;
}

const Question question_coverage = {
    "coverage", "List the patterns that were never tried, never applied, or applied",
    answer_coverage,
    .parameters = {
        {"others", QUESTION_FILES, "REC...", "More recordings to count", .use = QUESTION_OPERAND},
        {"pattern", QUESTION_TEXT, "GLOB", "Only the patterns whose name matches GLOB",
         .use = QUESTION_OPTION},
        {"op", QUESTION_TEXT, "GLOB", "Only the patterns whose root op matches GLOB",
         .use = QUESTION_OPTION}}};
