#include "debugger/trials/signature.h"

#include "history/ask/words.h"
#include "history/explain/explainer.h"
#include "history/store/evidence.h"

struct Signature {
    char *kind; /* NULL for a step with no finding */
    bool is_error;
    char *rule; /* the pattern, fold or pass to blame, on its op; NULL if no one step is */
    char *pass; /* the innermost, or "" */
    char *op_name;
    char *message;
    bool is_whole_pass; /* it was recorded as one step, which may be many in a trial */
    bool is_imported;
    bool was_undone; /* its step was rolled back */
};

static const char UNKNOWN_CULPRIT[] = "a pattern or a folder ";

char *signature_generalize(const char *message) {
    static const char *const replacements[][2] = {
        {"loc(\\((?:[^()]++|(?1))*\\))", "LOC"},
        {"\\S+:\\d+:\\d+", "LOC"},
        {"(?<=\\w)(<(?:->|[^<>]|(?1))*+>)", ""},
        {"([%^@])(\"[^\"]*\"|[\\w$.#-]+)", "\\1"},
        {"stopped by SIG\\w+", "stopped"},
        {" and (at least )?\\d+ other ops?", ""},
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

static int compare_words(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* A cycle is the same wherever it is entered. */
static char *sort_words(const char *message) {
    g_auto(GStrv) words = g_strsplit_set(message, " ,", -1);
    qsort((void *)words, g_strv_length(words), sizeof *words, compare_words);
    return g_strjoinv(" ", words);
}

static bool is_cycle(const HistoryFinding *finding) {
    return strstr(finding->message, ": it repeats ") || strstr(finding->message, " in a cycle of ");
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

Signature *signature_new(History *history, const HistoryFinding *finding, int64_t step) {
    Signature *signature = g_new0(Signature, 1);
    HistoryStep culprit = {0};
    bool has_culprit = history_step(history, finding ? finding->step : step, &culprit);
    signature->is_imported = history_is_imported(history);
    signature->is_whole_pass = has_culprit && culprit.rule.kind == WIRE_STEP_PASS;
    signature->was_undone = has_culprit && culprit.result == HISTORY_ROLLED_BACK;
    signature->rule = has_culprit ? rule_key(&culprit.rule) : NULL;
    signature->pass = innermost_pass(history, finding ? finding->frame : culprit.frame.id);
    if (!finding)
        return signature;
    g_autofree char *message = signature_generalize(finding->message);
    signature->kind = g_strdup(finding->word);
    signature->is_error = finding->is_error;
    signature->op_name = g_strdup(is_cycle(finding) ? "" : finding->op_name);
    signature->message = is_cycle(finding) ? sort_words(message) : g_steal_pointer(&message);
    return signature;
}

void signature_free(Signature *signature) {
    if (!signature)
        return;
    g_free(signature->kind);
    g_free(signature->rule);
    g_free(signature->pass);
    g_free(signature->op_name);
    g_free(signature->message);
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
        g_str_equal(wanted->kind, "crash") != g_str_equal(finding->word, "crash"))
        return false;
    const char *quoted = strstr(wanted->message, ": ");
    g_autoptr(GString) text = history_stderr(history, HISTORY_NONE, G_MAXINT64);
    g_autofree char *said = signature_generalize(text->str);
    return !quoted || strstr(said, quoted + strlen(": "));
}

/* A smaller input is checked more closely, so a trial may find the step that was in doubt. */
static bool is_same(const Signature *wanted, const Signature *found) {
    if (!g_str_equal(wanted->kind, found->kind) || !g_str_equal(wanted->pass, found->pass) ||
        (wanted->rule && g_strcmp0(wanted->rule, found->rule) != 0))
        return false;
    if (g_str_has_prefix(wanted->message, UNKNOWN_CULPRIT))
        return g_str_has_suffix(found->message, wanted->message + strlen(UNKNOWN_CULPRIT));
    return g_str_equal(wanted->op_name, found->op_name) &&
           g_str_equal(wanted->message, found->message);
}

static bool is_hang(const Signature *signature) {
    return signature->kind && (g_str_equal(signature->kind, "loop") ||
                               g_str_has_prefix(signature->message, "the compiler was stopped"));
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
    if (!history || (trial->timed_out && (signature->is_imported || !is_hang(signature))))
        return false;
    if (!signature->kind)
        return signature_find_step(signature, history) != HISTORY_NONE;
    g_autoptr(GPtrArray) findings = explainer_findings(history);
    return signature_find(signature, history, findings) != NULL;
}
