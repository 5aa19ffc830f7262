#include "debugger/fuzz/culprit.h"

#include "debugger/questions/data.h"

enum { MAX_NAME_BYTES = 60, CHECKSUM_DIGITS = 6 };

/* From the most harmful to the least. */
static const char *const KINDS[] = {"miscompile",     "crash",      "invalid-ir", "loop",
                                    "nondeterminism", "unparsable", "api-misuse", NULL};
static const char *const PIPELINES[] = {"default", "suite", "other", "test-only", NULL};

/* Nearly every compiler runs these. */
static const char *const DEFAULT_PASSES[] = {
    "canonicalize", "cse", "inline", "sccp", "symbol-dce", "loop-invariant-code-motion", NULL};

static char *without_arguments(const char *name) {
    return g_strndup(name, strcspn(name, "<"));
}

char *culprit_of_rule(const HistoryRule *rule) {
    if (rule->kind == WIRE_STEP_LOAD || (!*rule->name && rule->kind != WIRE_STEP_PATTERN))
        return g_strdup(rule->op_name);
    g_autofree char *title = history_rule_title(rule);
    return without_arguments(title);
}

static bool has_valid_input(History *history, const HistoryFinding *finding) {
    HistoryFrame run;
    HistoryStep load;
    return history_enclosing(history, finding->frame, WIRE_FRAME_RUN, &run) &&
           history_step(history, run.first_step, &load) && load.verdict != WIRE_INVALID;
}

/* A run that irstep has killed may have hung, which only a longer one can tell. */
static const char *kind_of(const HistoryFinding *finding) {
    if (g_strcmp0(history_finding_text(finding, "signal"), "SIGKILL") == 0)
        return "loop";
    bool is_only_long = g_strcmp0(history_finding_text(finding, "stopped_by"), "max-steps") == 0 &&
                        !json_object_get(finding->facts, "rules");
    return !is_only_long && g_strv_contains(KINDS, finding->word) ? finding->word : NULL;
}

/* Its ops share their parsers, so one fault shows in dozens of them. */
static char *dialect_named_in(const char *op) {
    return *op ? g_strndup(op, strcspn(op, ".")) : g_strdup("IR");
}

char *culprit_of(History *history, const HistoryFinding *finding) {
    const char *kind = kind_of(finding);
    if (!kind || !has_valid_input(history, finding))
        return NULL;
    HistoryStep step;
    HistoryFrame pass;
    const char *pattern = history_finding_text(finding, "pattern");
    g_autofree char *name = NULL;
    /* What a driver does between its rewrites has the same name in every pass. */
    if (history_step(history, finding->step, &step) && step.rule.kind != WIRE_STEP_LOAD &&
        (step.rule.kind != WIRE_STEP_DRIVER || step.frame.kind == WIRE_FRAME_TRANSFORM))
        name = culprit_of_rule(&step.rule);
    else if (pattern)
        name = without_arguments(pattern);
    else if (history_enclosing(history, finding->frame, WIRE_FRAME_PASS, &pass))
        name = g_strdup(pass.name);
    else if (finding->kind == HISTORY_FINDING_UNPARSABLE)
        name = dialect_named_in(finding->op_name);
    else if (finding->kind != HISTORY_FINDING_INVALID_IR)
        name = g_strdup(finding->op_name);
    return name ? g_strconcat(kind, " ", name, NULL) : NULL;
}

char *culprit_file_name(const char *culprit) {
    g_autofree char *plain = history_plain_name(culprit);
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, culprit, -1);
    g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-');
    GString *name = g_string_new(plain);
    while (g_string_replace(name, "--", "-", 0)) {
    }
    g_string_truncate(name, MAX_NAME_BYTES);
    g_string_append_printf(name, "-%.*s", CHECKSUM_DIGITS, checksum);
    return g_string_free(name, FALSE);
}

bool culprit_is_absurd(const char *test) {
    const char *body = strstr(test, "\n\n");
    return g_regex_match_simple("(\\b|x)[su]?i(0|\\d{4,})\\b|\\d{10,}x|"
                                "^(?!.*constant).*(?<![\\w.])\\d{10,}\\b(?<!-9223372036854775808)",
                                body ? body : test, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* A reduced test is in the generic form only if the fault does not show in its ops' own syntax. */
static bool is_unwritable(const json_t *row, const char *test) {
    return !data_is(row, "kind", "unparsable") && strstr(test, "\n\"builtin.module\"()");
}

void culprit_weigh(json_t *row, const char *test, const FuzzCompiler *compiler) {
    const json_t *passes = data_get(row, "passes");
    const char *outermost = json_string_value(json_array_get(passes, 0));
    const FuzzPass *pass = g_hash_table_lookup(compiler->passes_named, outermost ? outermost : "");
    const char *pipeline = pass && pass->is_in_suite ? "suite" : "other";
    if (!outermost || g_strv_contains(DEFAULT_PASSES, outermost))
        pipeline = "default";
    else if (fuzz_pass_is_test_only(outermost))
        pipeline = "test-only";
    DATA_ADD(row, FIELD("pipeline", pipeline),
             FIELD("absurd", json_boolean(culprit_is_absurd(test) || is_unwritable(row, test))));
}

static int position(const char *const *words, const char *word) {
    int at = 0;
    while (words[at] && !g_str_equal(words[at], word))
        at++;
    return at;
}

enum { CRITERIA = 5 };

static void read_criteria(const json_t *row, int criteria[CRITERIA]) {
    const int read[CRITERIA] = {
        data_flag(row, "absurd") + data_is(row, "pipeline", "test-only"),
        !data_is(row, "kind", "miscompile"), !data_is(row, "severity", "error"),
        position(PIPELINES, data_text(row, "pipeline")), position(KINDS, data_text(row, "kind"))};
    memcpy(criteria, read, sizeof read);
}

int culprit_compare(const void *left, const void *right) {
    const json_t *rows[] = {*(json_t *const *)left, *(json_t *const *)right};
    int criteria[2][CRITERIA];
    read_criteria(rows[0], criteria[0]);
    read_criteria(rows[1], criteria[1]);
    for (int i = 0; i < CRITERIA; i++)
        if (criteria[0][i] != criteria[1][i])
            return criteria[0][i] - criteria[1][i];
    return strcmp(data_text(rows[0], "culprit"), data_text(rows[1], "culprit"));
}
