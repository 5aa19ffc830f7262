#include "debugger/trials/signature.h"

#include "history/ask/words.h"
#include "history/explain/explainer.h"
#include "history/store/evidence.h"

struct Signature {
    char *kind; /* NULL for a step with no finding */
    bool is_error;
    char *rule;    /* the pattern, fold or pass to blame, on its op; NULL if no one step is */
    char *culprit; /* the same without the op */
    char *pass;    /* the innermost, or "" */
    char *op_name; /* NULL if another op would do */
    json_t *facts; /* those that tell faults apart; NULL if the finding has none */
    bool is_hang, is_crash;
    bool is_whole_pass; /* it was recorded as one step, which may be many in a trial */
    bool is_imported;
    bool was_undone; /* its step was rolled back */
};

/* The other facts are particulars, which change as the input shrinks. */
static const char *const EXACT_FACTS[] = {
    "stage",   "target",  "exit_status", "in_verifier", "misuse", "stopped_by", "rules",
    "outcome", "pattern", "illegal_op",  "user",        "keeper", "difference"};
static const char *const WORDED_FACTS[] = {"diagnostic", "exception"};
static const char *const ASSERTED_FACTS[] = {"assertion", "unreachable"};

char *signature_generalize(const char *message) {
    static const char *const replacements[][2] = {
        {"loc(\\((?:[^()]++|(?1))*\\))", "LOC"},
        {"\\S+:\\d+:\\d+", "LOC"},
        {"(?<=\\w)(<(?:->|[^<>]|(?1))*+>)", ""},
        {"([%^@])(\"[^\"]*\"|[\\w$.#-]+)", "\\1"},
        {"(?<![\\w.])-?(0x[[:xdigit:]]+|\\d[\\d,]*(?<!,)(\\.\\d+)?(e[-+]?\\d+)?)", "N"},
        {"\\b[su]?i\\d+\\b", "iN"},
        {"\\bb?f\\d+\\b", "fN"},
        {"(\\bN( \\w+)?? \\w+?)s\\b", "\\1"},
    };
    char *text = g_strdup(message);
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++) {
        g_autoptr(GRegex) regex = g_regex_new(replacements[i][0], G_REGEX_RAW, 0, NULL);
        char *shorter = g_regex_replace(regex, text, -1, 0, replacements[i][1], 0, NULL);
        if (shorter) {
            g_free(text);
            text = shorter;
        }
    }
    return text;
}

/* Of its first line. */
static json_t *generalized(const char *words) {
    g_autofree char *line = g_strndup(words, strcspn(words, "\n"));
    g_autofree char *general = signature_generalize(line);
    return history_json_text(general);
}

/* A pattern that declines for another reason would still do so once the bug is fixed. */
static json_t *reasons_of(const json_t *declined) {
    json_t *reasons = json_object();
    for (size_t i = 0; i < json_array_size(declined); i++) {
        const json_t *each = json_array_get(declined, i);
        const char *pattern = json_string_value(json_object_get(each, "pattern"));
        const char *reason = json_string_value(json_object_get(each, "reason"));
        if (pattern && reason)
            json_object_set_new(reasons, pattern, generalized(reason));
    }
    return reasons;
}

/* Someone ended a compile that did not end by itself. */
static bool was_stopped(const HistoryFinding *finding) {
    static const char *const signals[] = {"SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", NULL};
    const char *signal = history_finding_text(finding, "signal");
    return signal && g_strv_contains(signals, signal);
}

static json_t *telling_facts(const HistoryFinding *finding) {
    const json_t *all = finding->facts;
    if (json_object_size(all) == 0)
        return NULL;
    json_t *facts = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(EXACT_FACTS); i++)
        json_object_set_new(facts, EXACT_FACTS[i],
                            json_deep_copy(json_object_get(all, EXACT_FACTS[i])));
    for (size_t i = 0; i < G_N_ELEMENTS(WORDED_FACTS); i++) {
        const char *words = history_finding_text(finding, WORDED_FACTS[i]);
        json_object_set_new(facts, WORDED_FACTS[i], words ? generalized(words) : NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ASSERTED_FACTS); i++)
        json_object_set_new(
            facts, ASSERTED_FACTS[i],
            json_deep_copy(json_object_get(json_object_get(all, ASSERTED_FACTS[i]), "text")));
    /* What a Python host makes of a crash depends on the host, which a trial may do without. */
    if (json_object_get(all, "signal"))
        json_object_del(facts, "exception");
    if (!was_stopped(finding))
        json_object_set_new(facts, "signal", json_deep_copy(json_object_get(all, "signal")));
    json_object_set_new(facts, "declined", reasons_of(json_object_get(all, "declined")));
    return facts;
}

/* A guess from the stack may differ from run to run, and an assertion tells the fault without it.
 */
static bool is_known_by_assertion(const HistoryFinding *finding) {
    return json_object_get(finding->facts, "op_is_guessed") &&
           (json_object_get(finding->facts, "assertion") ||
            json_object_get(finding->facts, "unreachable"));
}

/* A cycle may be entered at any of its ops. And a smaller input is checked more closely, so a trial
 * may pin a misuse on a step, and on that step's op. Which cast MLIR fails on first differs from
 * run to run. */
static bool depends_on_op(const HistoryFinding *finding) {
    return !json_object_get(finding->facts, "rules") && !is_known_by_assertion(finding) &&
           !json_object_get(finding->facts, "materialization") &&
           (finding->kind != HISTORY_FINDING_API_MISUSE || finding->step != HISTORY_NONE);
}

static char *innermost_pass(History *history, uint32_t frame) {
    g_autoptr(GPtrArray) passes = history_passes(history, frame);
    return g_strdup(passes->len ? passes->pdata[passes->len - 1] : "");
}

/* A load is named after its file, which a trial does not share. */
static char *rule_key(const HistoryRule *rule) {
    g_autofree char *title = rule->kind == WIRE_STEP_LOAD ? g_strdup("") : history_rule_title(rule);
    return g_strjoin(" ", history_kind_word(rule->kind), title, rule->action, rule->op_name, NULL);
}

char *signature_culprit(History *history, const HistoryFinding *finding) {
    HistoryStep step;
    if (history_step(history, finding->step, &step) &&
        history_step_kind(step.rule.kind)->is_attempt) {
        g_autofree char *title = history_rule_title(&step.rule);
        const char *misuse = history_finding_text(finding, "misuse");
        /* The instances of a template share its code. */
        title[strcspn(title, "<")] = '\0';
        return g_strjoin("\n", finding->word, title, *step.rule.name ? "" : step.rule.op_name,
                         misuse, NULL);
    }
    json_auto_t *facts = telling_facts(finding);
    g_autofree char *told = json_dumps(facts, JSON_SORT_KEYS);
    g_autofree char *pass = innermost_pass(history, finding->frame);
    bool is_about_op = depends_on_op(finding) && finding->kind != HISTORY_FINDING_PASS_FAILURE &&
                       finding->kind != HISTORY_FINDING_MISCOMPILE;
    return g_strjoin("\n", finding->word, pass, is_about_op ? finding->op_name : "", told, NULL);
}

Signature *signature_new(History *history, const HistoryFinding *finding, int64_t step) {
    Signature *signature = g_new0(Signature, 1);
    HistoryStep culprit = {0};
    bool has_culprit = history_step(history, finding ? finding->step : step, &culprit);
    signature->is_imported = history_is_imported(history);
    signature->is_whole_pass = has_culprit && culprit.rule.kind == WIRE_STEP_PASS;
    signature->was_undone = has_culprit && culprit.result == HISTORY_ROLLED_BACK;
    signature->rule = has_culprit ? rule_key(&culprit.rule) : NULL;
    signature->culprit = has_culprit ? history_rule_title(&culprit.rule) : NULL;
    signature->pass = innermost_pass(history, finding ? finding->frame : culprit.frame.id);
    if (!finding)
        return signature;
    /* Which step of a pass that varies comes first varies too. */
    if (finding->kind == HISTORY_FINDING_NONDETERMINISM || is_known_by_assertion(finding))
        g_clear_pointer(&signature->rule, g_free);
    signature->kind = g_strdup(finding->word);
    signature->is_error = finding->is_error;
    signature->is_hang = finding->kind == HISTORY_FINDING_LOOP || was_stopped(finding);
    signature->is_crash = finding->kind == HISTORY_FINDING_CRASH;
    signature->op_name = depends_on_op(finding) ? g_strdup(finding->op_name) : NULL;
    signature->facts = telling_facts(finding);
    return signature;
}

void signature_free(Signature *signature) {
    if (!signature)
        return;
    g_free(signature->kind);
    g_free(signature->rule);
    g_free(signature->culprit);
    g_free(signature->pass);
    g_free(signature->op_name);
    json_decref(signature->facts);
    g_free(signature);
}

static bool has_pass(History *history, uint32_t frame, const char *pass) {
    g_autoptr(GPtrArray) passes = history_passes(history, frame);
    return g_ptr_array_find_with_equal_func(passes, pass, g_str_equal, NULL);
}

int64_t signature_find_step(const Signature *signature, History *history) {
    HistoryStep step;
    for (int64_t number = 0; history_step(history, number, &step); number++) {
        g_autofree char *rule = rule_key(&step.rule);
        bool counts = step.result == HISTORY_APPLIED ||
                      (step.result == HISTORY_ROLLED_BACK && signature->was_undone);
        if (counts && (signature->is_whole_pass ? has_pass(history, step.frame.id, signature->pass)
                                                : g_strcmp0(rule, signature->rule) == 0))
            return number;
    }
    return HISTORY_NONE;
}

/* A log knows only that a pass crashed or failed, and what the compiler said of it. */
static bool explains_log(const Signature *wanted, History *history, const HistoryFinding *finding) {
    if (!has_pass(history, finding->frame, wanted->pass) ||
        wanted->is_crash != (finding->kind == HISTORY_FINDING_CRASH))
        return false;
    const char *quoted = json_string_value(json_object_get(wanted->facts, "diagnostic"));
    g_autoptr(GString) text = history_stderr(history, HISTORY_NONE, G_MAXINT64);
    g_autofree char *said = signature_generalize(text->str);
    return !quoted || strstr(said, quoted);
}

static bool is_same(const Signature *wanted, const Signature *found) {
    return g_str_equal(wanted->kind, found->kind) && g_str_equal(wanted->pass, found->pass) &&
           (!wanted->rule || g_strcmp0(wanted->rule, found->rule) == 0) &&
           (!wanted->op_name || !found->op_name || g_str_equal(wanted->op_name, found->op_name)) &&
           (!wanted->facts || !found->facts || json_equal(wanted->facts, found->facts));
}

bool signature_is_near(const Signature *signature, const Signature *other) {
    return g_str_equal(signature->pass, other->pass) && !signature->is_hang &&
           (signature->is_crash ||
            (other->culprit && g_strcmp0(signature->culprit, other->culprit) == 0));
}

const HistoryFinding *signature_find(const Signature *signature, History *history,
                                     const GPtrArray *findings) {
    for (guint i = 0; signature->kind && i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        if (signature->is_error && !finding->is_error)
            continue;
        g_autoptr(Signature) found = signature_new(history, finding, HISTORY_NONE);
        if (signature->is_imported ? explains_log(signature, history, finding)
                                   : is_same(signature, found))
            return finding;
    }
    return NULL;
}

bool signature_is_in(const Signature *signature, const Trial *trial) {
    History *history = trial->history;
    if (!history || (trial->timed_out && (signature->is_imported || !signature->is_hang)))
        return false;
    if (!signature->kind)
        return signature_find_step(signature, history) != HISTORY_NONE;
    g_autoptr(GPtrArray) findings = explainer_findings(history);
    return signature_find(signature, history, findings) != NULL;
}
