#include "history/store/kinds.h"

#include <glib.h>

static const HistoryStepKind STEPS[] = {
    [WIRE_STEP_LOAD] = {.word = "load", .lead = "load "},
    [WIRE_STEP_PATTERN] = {"pattern", "", .has_root = true, .is_attempt = true},
    [WIRE_STEP_FOLD] = {"fold", "fold of ", .has_root = true, .is_attempt = true},
    [WIRE_STEP_DCE] = {"dce", "removal of a dead ", .has_root = true},
    [WIRE_STEP_DRIVER] = {.word = "driver", .lead = "driver: "},
    [WIRE_STEP_PASS] = {.word = "pass", .lead = "pass "},
    [WIRE_STEP_REWRITE] = {"rewrite", "", .has_root = true},
};

static const HistoryFrameKind FRAMES[] = {
    [WIRE_FRAME_RUN] = {.word = "run", .title = "run"},
    [WIRE_FRAME_AUXILIARY] = {.word = "auxiliary", .title = "auxiliary run"},
    [WIRE_FRAME_PASS] = {.word = "pass", .title = "pass"},
    [WIRE_FRAME_GREEDY] = {"greedy", "greedy driver", .is_driver = true},
    [WIRE_FRAME_CONVERSION] = {"conversion", "dialect conversion", .is_driver = true},
    [WIRE_FRAME_WALK] = {"walk", "walk driver", .is_driver = true},
    [WIRE_FRAME_TRANSFORM] = {.word = "transform", .title = "transform op"},
    [WIRE_FRAME_TRANSLATION] = {.word = "translation", .title = "translation"},
};

static const HistoryFindingTraits FINDINGS[] = {
    [HISTORY_FINDING_UNKNOWN] = {.word = "unknown"},
    [HISTORY_FINDING_INVALID_IR] = {"invalid-ir", .is_tolerable = true, .is_derived = true},
    [HISTORY_FINDING_API_MISUSE] = {"api-misuse", .is_tolerable = true, .is_derived = true},
    [HISTORY_FINDING_LEGALIZATION] = {"legalization", .is_tolerable = true, .is_derived = true,
                                      .ends_run = true},
    [HISTORY_FINDING_LIVE_USE] = {"live-use", .is_tolerable = true, .is_derived = true,
                                  .ends_run = true},
    [HISTORY_FINDING_LOOP] = {"loop", .ends_process = true},
    [HISTORY_FINDING_NO_CONVERGENCE] = {"no-convergence", .is_tolerable = true, .is_derived = true,
                                        .ends_run = true},
    [HISTORY_FINDING_CRASH] = {"crash", .is_derived = true, .ends_process = true},
    [HISTORY_FINDING_PASS_FAILURE] = {"pass-failure", .is_tolerable = true, .is_derived = true,
                                      .ends_run = true},
    [HISTORY_FINDING_UNPARSABLE] = {.word = "unparsable"},
    [HISTORY_FINDING_MISCOMPILE] = {.word = "miscompile"},
    [HISTORY_FINDING_NONDETERMINISM] = {.word = "nondeterminism"},
};

static const char *const RESULTS[] = {[HISTORY_APPLIED] = "applied",
                                      [HISTORY_ROLLED_BACK] = "rolled-back",
                                      [HISTORY_CRASHED] = "crashed"};

static const char *const VERDICTS[] = {[WIRE_VALID] = "valid",
                                       [WIRE_INVALID] = "invalid",
                                       [WIRE_PENDING] = "pending",
                                       [WIRE_UNCHECKED] = "unchecked"};

static const char *const OUTCOMES[] = {[WIRE_OUTCOME_OPEN] = "open",
                                       [WIRE_OUTCOME_SUCCESS] = "success",
                                       [WIRE_OUTCOME_FAILURE] = "failure"};

static const char *const SEVERITIES[] = {[WIRE_NOTE] = "note",
                                         [WIRE_WARNING] = "warning",
                                         [WIRE_ERROR] = "error",
                                         [WIRE_REMARK] = "remark"};

#define HAS_ROW(table, number) ((size_t)(number) < G_N_ELEMENTS(table))

const HistoryStepKind *history_step_kind(WireStepKind kind) {
    return HAS_ROW(STEPS, kind) ? &STEPS[kind] : NULL;
}

const HistoryFrameKind *history_frame_kind(WireFrameKind kind) {
    return HAS_ROW(FRAMES, kind) ? &FRAMES[kind] : NULL;
}

const char *history_kind_word(unsigned kind) {
    return HAS_ROW(STEPS, kind) ? STEPS[kind].word : NULL;
}

const char *history_frame_word(unsigned kind) {
    return HAS_ROW(FRAMES, kind) ? FRAMES[kind].word : NULL;
}

const char *history_result_word(unsigned result) {
    return HAS_ROW(RESULTS, result) ? RESULTS[result] : NULL;
}

const char *history_verdict_word(unsigned verdict) {
    return HAS_ROW(VERDICTS, verdict) ? VERDICTS[verdict] : NULL;
}

const char *history_outcome_word(unsigned outcome) {
    return HAS_ROW(OUTCOMES, outcome) ? OUTCOMES[outcome] : NULL;
}

const char *history_severity_word(unsigned severity) {
    return HAS_ROW(SEVERITIES, severity) ? SEVERITIES[severity] : NULL;
}

const HistoryFindingTraits *history_finding_traits(HistoryFindingKind kind) {
    return &FINDINGS[kind];
}

HistoryFindingKind history_finding_kind_named(const char *word) {
    for (HistoryFindingKind kind = 0; HAS_ROW(FINDINGS, kind); kind++)
        if (g_str_equal(FINDINGS[kind].word, word))
            return kind;
    return HISTORY_FINDING_UNKNOWN;
}
