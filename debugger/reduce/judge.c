#include "debugger/reduce/judge.h"

#include "debugger/bisect/miscompile.h"
#include "debugger/glob.h"
#include "debugger/repeat/repeat.h"
#include "history/ask/compare.h"
#include "history/explain/explainer.h"

enum {
    CANNOT_TELL = 125,
    /* What a compile that irstep stops gets to be sampled and to end, before it is killed. */
    STOPPING_SECONDS = 10,
    /* A candidate may have this much memory, and this many times what the first test had. */
    LEAST_BYTES = 1 << 30,
    MEMORY_GROWTH = 3,
    RERUNS = 5, /* of a candidate that is to vary */
};

struct Judge {
    const Tool *tool;
    Launch launch; /* it borrows from the tool's */
    double seconds;
    Signature *signature;
    Miscompile *miscompile; /* for a miscompile, which only running the program shows */
    char *const *test;
    bool is_error, is_healthy, is_poisoned;
    bool repeats; /* for nondeterminism, which only reruns show */

    /* Set by judge_narrow. */
    bool is_narrow, is_first_error, has_valid_input, needs_rule, needs_syntax;
    guint64 most_bytes;
    gint ending;   /* JudgeEnding */
    gint is_alone; /* the best test so far has no JudgeEvidence.other */
};

static Judge *new_judge(const Tool *tool, double seconds) {
    Judge *judge = g_new(Judge, 1);
    *judge = (Judge){.tool = tool, .launch = tool->launch, .seconds = seconds};
    return judge;
}

bool judge_compares_values(const Judge *judge) {
    return judge->miscompile != NULL;
}

Judge *judge_new(History *history, const HistoryFinding *finding, int64_t step, const Tool *tool,
                 double seconds) {
    Judge *judge = new_judge(tool, seconds);
    judge->signature = signature_new(history, finding, step);
    if (finding && finding->kind == HISTORY_FINDING_MISCOMPILE)
        judge->miscompile = miscompile_new(history, finding, tool);
    judge->is_error = finding && finding->is_error;
    judge->repeats = finding && finding->kind == HISTORY_FINDING_NONDETERMINISM;
    judge->is_healthy = !finding;
    judge->is_poisoned = finding != NULL;
    /* What had to be stopped once may never end. */
    if (history_state(history) != HISTORY_FINISHED && !finding)
        judge->launch.max_steps = history_step_count(history);
    g_autofree char *timeout = history_meta(history, "timed_out_after");
    if (timeout && finding && finding->kind == HISTORY_FINDING_LOOP)
        judge->launch.timeout = MIN(seconds, g_ascii_strtod(timeout, NULL));
    return judge;
}

Judge *judge_new_for_test(char *const *test, const Tool *tool, double seconds) {
    Judge *judge = new_judge(tool, seconds);
    judge->test = test;
    return judge;
}

void judge_free(Judge *judge) {
    if (!judge)
        return;
    signature_free(judge->signature);
    miscompile_free(judge->miscompile);
    g_free(judge);
}

JudgeEnding judge_ending(const Trial *trial) {
    if (trial->timed_out || (trial->history && history_state(trial->history) == HISTORY_STOPPED))
        return JUDGE_HANGS;
    return trial->status >= HISTORY_SIGNAL_STATUS ? JUDGE_CRASHES
           : trial->status                        ? JUDGE_FAILS
                                                  : JUDGE_SUCCEEDS;
}

/* judge_accepts has stored it. */
static const HistoryFinding *find_miscompile(const GPtrArray *findings) {
    for (guint i = 0; i < findings->len; i++)
        if (((const HistoryFinding *)findings->pdata[i])->kind == HISTORY_FINDING_MISCOMPILE)
            return findings->pdata[i];
    return NULL;
}

static const HistoryFinding *find_other(const Judge *judge, History *history,
                                        const JudgeEvidence *evidence) {
    HistoryStep culprit;
    HistoryStep step;
    if (!history_step(history, evidence->step, &culprit))
        return NULL;
    for (guint i = 0; i < evidence->findings->len; i++) {
        const HistoryFinding *finding = evidence->findings->pdata[i];
        if ((finding->is_error || !judge->is_error) && finding != evidence->finding &&
            history_step(history, finding->step, &step) &&
            !g_str_equal(step.rule.name, culprit.rule.name))
            return finding;
    }
    return NULL;
}

JudgeEvidence judge_evidence(const Judge *judge, const Trial *trial) {
    History *history = trial->history;
    JudgeEvidence evidence = {.findings = explainer_findings(history), .step = HISTORY_NONE};
    if (!judge->signature)
        return evidence;
    evidence.finding = judge->miscompile
                           ? find_miscompile(evidence.findings)
                           : signature_find(judge->signature, history, evidence.findings);
    evidence.step = evidence.finding ? history_finding_anchor(evidence.finding)
                                     : signature_find_step(judge->signature, history);
    HistoryStep step;
    HistoryFrame run;
    if (history_step(history, evidence.step, &step) &&
        history_enclosing(history, step.frame.id, WIRE_FRAME_RUN, &run))
        evidence.load = run.first_step;
    if (evidence.finding && judge_ending(trial) == JUDGE_SUCCEEDS)
        evidence.other = find_other(judge, history, &evidence);
    return evidence;
}

void judge_evidence_clear(JudgeEvidence *evidence) {
    g_clear_pointer(&evidence->findings, g_ptr_array_unref);
}

static const HistoryFinding *first_error(const GPtrArray *findings) {
    for (guint i = 0; i < findings->len; i++)
        if (((const HistoryFinding *)findings->pdata[i])->is_error)
            return findings->pdata[i];
    return NULL;
}

static bool is_first_error(const JudgeEvidence *evidence) {
    return evidence->finding && evidence->finding == first_error(evidence->findings);
}

static bool has_valid_input(const Trial *trial, int64_t load) {
    HistoryStep step;
    return history_step(trial->history, load, &step) && step.verdict != WIRE_INVALID;
}

static TrialPlan plan_for(const Judge *judge, char *const *command) {
    return (TrialPlan){.command = command,
                       .is_poisoned = judge->is_poisoned,
                       .hides_frames = true,
                       .most.bytes = judge->most_bytes,
                       .placeholder = TOOL_INPUT,
                       .seconds = judge->launch.timeout > 0
                                      ? judge->launch.timeout + STOPPING_SECONDS
                                      : judge->seconds,
                       .recorded_as = &judge->launch};
}

/* With no pattern or fold like that of `lacking`, unless that is NULL. */
static Trial *record(const Judge *judge, char *const *command, IrSlice ir,
                     const HistoryStep *lacking, Progress progress) {
    TrialPlan plan = plan_for(judge, command);
    g_autoptr(GArray) skips = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_auto(GStrv) disabled = NULL;
    if (lacking) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        glob_add(builder, lacking->rule.name);
        disabled = g_strv_builder_end(builder);
        plan.disabled = disabled;
        plan.skips = g_array_append_val(skips, lacking->attempt);
    }
    return trial_run(&plan, ir, progress);
}

bool judge_is_poisoned(const Judge *judge) {
    return judge->is_poisoned;
}

void judge_stop_poisoning(Judge *judge) {
    judge->is_poisoned = false;
}

bool judge_adopts_crash(Judge *judge, char *const *command, IrSlice ir, const Trial *trial,
                        Progress progress) {
    if (!judge->is_poisoned || judge->miscompile || !trial->history ||
        judge_ending(trial) != JUDGE_CRASHES)
        return false;
    g_autoptr(GPtrArray) findings = explainer_findings(trial->history);
    const HistoryFinding *first = first_error(findings);
    g_autoptr(Signature) crash = first ? signature_new(trial->history, first, HISTORY_NONE) : NULL;
    if (!crash || !signature_is_near(judge->signature, crash))
        return false;
    /* A crash that needs no poison is another bug, which a cut has brought out. */
    judge->is_poisoned = false;
    g_autoptr(Trial) plain = record(judge, command, ir, NULL, progress);
    judge->is_poisoned = true;
    if (!plain || signature_is_in(crash, plain))
        return false;
    signature_free(judge->signature);
    judge->signature = g_steal_pointer(&crash);
    judge->is_error = true;
    return true;
}

bool judge_finds_rule_needless(const Judge *judge, char *const *command, IrSlice ir,
                               const Trial *trial, Progress progress) {
    HistoryStep step;
    if (!judge->is_healthy ||
        !history_step(trial->history, signature_find_step(judge->signature, trial->history),
                      &step) ||
        !history_step_kind(step.rule.kind)->is_attempt || step.attempt <= 0)
        return false;
    g_autoptr(Trial) lacking = record(judge, command, ir, &step, progress);
    return !lacking ||
           (lacking->history && judge_ending(lacking) == judge_ending(trial) &&
            history_compare(trial->history, lacking->history, (Progress){0}).same_ending);
}

void judge_narrow(Judge *judge, const Trial *trial, double seconds, bool needs_rule) {
    g_auto(JudgeEvidence) evidence = judge_evidence(judge, trial);
    judge->is_narrow = true;
    judge->needs_rule = needs_rule;
    judge->is_first_error = !judge->miscompile && !judge->repeats && is_first_error(&evidence);
    judge->has_valid_input = has_valid_input(trial, evidence.load);
    judge->seconds = seconds;
    judge->most_bytes = LEAST_BYTES + (MEMORY_GROWTH * trial->peak_bytes);
    judge->launch.timeout = MIN(judge->launch.timeout, seconds);
    judge_follow(judge, trial);
}

void judge_follow(Judge *judge, const Trial *trial) {
    g_atomic_int_set(&judge->ending, (gint)judge_ending(trial));
    g_auto(JudgeEvidence) evidence = judge_evidence(judge, trial);
    g_atomic_int_set(&judge->is_alone, evidence.finding && !evidence.other);
}

static bool is_as_narrow(const Judge *judge, const Trial *trial) {
    JudgeEnding ending = judge_ending(trial);
    if ((gint)ending != g_atomic_int_get(&judge->ending) &&
        (judge->is_error || ending != JUDGE_SUCCEEDS))
        return false;
    g_auto(JudgeEvidence) evidence = judge_evidence(judge, trial);
    return (!judge->is_first_error || is_first_error(&evidence)) &&
           (!evidence.other || !g_atomic_int_get(&judge->is_alone)) &&
           (!judge->has_valid_input || has_valid_input(trial, evidence.load));
}

Trial *judge_load_unverified(const Judge *judge, IrSlice ir, Progress progress) {
    g_auto(GStrv) loader = tool_pipeline_command(judge->tool, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)loader);
    g_strv_builder_add_many(words, "--mlir-very-unsafe-disable-verifier-on-parsing",
                            "--verify-each=false", "--mlir-print-op-generic", NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autoptr(Trial) trial = record(judge, command, ir, NULL, progress);
    return trial && trial->history ? g_steal_pointer(&trial) : NULL;
}

bool judge_reads_back(const Judge *judge, IrSlice ir, Progress progress) {
    g_auto(GStrv) loader = tool_pipeline_command(judge->tool, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/bin/sh", "-c",
                            "\"$@\" >printed && mv printed \"$0\" && \"$@\"", TOOL_INPUT, NULL);
    g_strv_builder_addv(words, (const char **)loader);
    g_auto(GStrv) command = g_strv_builder_end(words);
    TrialPlan plan = {.command = command, .placeholder = TOOL_INPUT, .seconds = judge->seconds};
    g_autoptr(Trial) trial = trial_run(&plan, ir, progress);
    return trial && !trial->error && judge_ending(trial) == JUDGE_SUCCEEDS;
}

void judge_require_syntax(Judge *judge) {
    judge->needs_syntax = true;
}

static bool fails_test(const Judge *judge, IrSlice ir, Progress progress, GError **error) {
    TrialPlan plan = {.command = judge->test,
                      .placeholder = TOOL_INPUT,
                      .directory = ".",
                      .seconds = judge->seconds};
    g_autoptr(Trial) trial = trial_run(&plan, ir, progress);
    if (!trial || trial->timed_out)
        return false;
    if (trial->error)
        return error_fail(error, "cannot run the test: %s", trial->error->message);
    if (trial->status >= HISTORY_SIGNAL_STATUS)
        return error_fail(error, "the test ended with status %d, and one above 127 aborts",
                          trial->status);
    return trial->status != 0 && trial->status != CANNOT_TELL;
}

/* All that can be told with no further run. */
static bool is_promising(const Judge *judge, const Trial *trial) {
    if (judge->test)
        return judge_ending(trial) == JUDGE_SUCCEEDS;
    return (judge->miscompile || judge->repeats || signature_is_in(judge->signature, trial)) &&
           (!judge->is_narrow || is_as_narrow(judge, trial));
}

static bool varies(const Judge *judge, char *const *command, IrSlice ir, const Trial *trial,
                   Progress progress) {
    TrialPlan plan = plan_for(judge, command);
    g_auto(RepeatResult) result = {0};
    return repeat_trial(trial->history, &plan, ir, RERUNS, progress, &result, NULL) &&
           result.finding && history_store_finding(trial->history, result.finding) &&
           signature_is_in(judge->signature, trial);
}

bool judge_accepts(const Judge *judge, char *const *command, IrSlice ir, Progress progress,
                   Trial **trial, GError **error) {
    *trial = record(judge, command, ir, NULL, progress);
    if (!*trial || !(*trial)->history || !is_promising(judge, *trial) ||
        (judge->needs_syntax && !judge_reads_back(judge, ir, progress)))
        return false;
    if (judge->test)
        return fails_test(judge, ir, progress, error);
    if (judge->repeats)
        return varies(judge, command, ir, *trial, progress);
    if (!judge->miscompile)
        return !(judge->needs_rule &&
                 judge_finds_rule_needless(judge, command, ir, *trial, progress));
    g_autoptr(HistoryFinding) finding =
        miscompile_find(judge->miscompile, (*trial)->history, progress);
    return finding && history_store_finding((*trial)->history, finding);
}
