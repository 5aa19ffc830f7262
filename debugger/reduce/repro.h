/* Writes a small lit test that meets a finding or a step again, by cutting whole symbols and
 * passes. reduce.h goes on from there, and shares these types. */
#ifndef DEBUGGER_REDUCE_REPRO_H
#define DEBUGGER_REDUCE_REPRO_H

#include "debugger/live/launch.h"
#include "history/store/findings.h"
#include "ir/progress.h"

/* What is about to be run. It comes from the recording, so it is untrusted and raw. */
typedef struct {
    char *const *command;
    char *const *fallback; /* run too if `command` is not enough; or NULL */
    bool runs_program;     /* the compiled program is run as well */
    const char *lowering;  /* the passes that make it runnable, or NULL for irstep's own */
    const char *executor;  /* the command that runs it, or NULL for irstep's own */
    char *const *test;     /* run on what the compiler makes, or NULL */
} ReproCommands;

typedef struct {
    int64_t step;     /* HISTORY_NONE for the first error, or else the first warning */
    int64_t finding;  /* the id of one at that step; 0 for the first */
    const char *tool; /* replaces the recorded compiler, or NULL */
    double seconds;   /* the limit of each run; 0 for one that suits the recording */
    const LaunchProbes *probes;
    /* Asked once, before anything runs. NULL stands for "no". */
    bool (*may_run)(void *context, const ReproCommands *commands);
    void *context;
    Progress progress;
} ReproOptions;

typedef enum {
    REPRO_CONFIRMED,   /* the RUN line was run on the test, and did what `symptom` says */
    REPRO_NOT_RUN,     /* nothing was allowed to run */
    REPRO_INTERRUPTED, /* before any test was accepted */
    REPRO_NOT_FOUND,   /* no rerun showed the finding or the step */
    REPRO_RUN_DIFFERS, /* a rerun under the probe showed it, but the RUN line does not */
} ReproStatus;

/* How the RUN line shows it. */
typedef enum {
    REPRO_COMPILER_FAILS,
    REPRO_COMPILER_CRASHES,
    REPRO_COMPILER_HANGS,    /* until `timeout` ends it */
    REPRO_OUTPUT_UNPARSABLE, /* the compiler fails on its own output */
    REPRO_CHECK_FAILS,       /* only `irstep check` notices */
    REPRO_EXECUTION_FAILS,   /* only `irstep check --execute` notices */
    REPRO_USER_TEST_FAILS,
    /* For a step with no finding, whose test passes. */
    REPRO_COMPILER_SUCCEEDS,
    REPRO_OUTPUT_MATCHES,
} ReproSymptom;

/* Its texts are raw, but for `text` and `run`. */
typedef struct {
    GString *text; /* the lit test */
    char *run;     /* what follows its "RUN: " */
    ReproSymptom symptom;
    ReproStatus status;
    char *reason; /* why it is not confirmed; NULL if it is, or if nothing ran */

    HistoryFinding *finding; /* the recording's; NULL for a step with none, or the user's test */
    int64_t step;        /* the recording's; HISTORY_NONE if the compiler died before its first */
    char *subject;       /* those in a phrase: "crash by MyPattern on my.op" */
    char *other_finding; /* a phrase for another that the RUN line fails on too, or NULL */

    unsigned symbols, kept_symbols; /* at the top level, before any cut within one */
    bool keeps_source;              /* the IR is the whole input, as the user wrote it */
    bool keeps_flags;               /* it starts from the recorded flags, not from one pass */
    unsigned trials;                /* how many tests were tried */
} ReproResult;

void repro_result_clear(ReproResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReproResult, repro_result_clear)

/* Words for JSON. */
const char *repro_status_word(ReproStatus status);
const char *repro_symptom_word(ReproSymptom symptom);

/* With `generic`, the IR is in the generic form. A test that is not confirmed is no error. Clear
 * `result` even after a failure. */
bool repro_run(History *history, const ReproOptions *options, bool generic, ReproResult *result,
               GError **error);

#endif
