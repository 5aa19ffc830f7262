/* What is true of each kind of step, frame and finding, and the words for stored numbers. A new
 * kind is its number and one row in kinds.c. Nothing may depend on the order of the numbers. */
#ifndef HISTORY_STORE_KINDS_H
#define HISTORY_STORE_KINDS_H

#include "ir/wire.h"

#include <stdbool.h>

typedef struct {
    const char *word; /* in JSON, in the views of a recording and in conditions */
    const char *lead; /* what stands before a step's title in a sentence: "fold of " */
    bool has_root;    /* it rewrote one op, so that op's location is the step's */
    bool is_attempt;  /* a driver tried it: it may decline or be rolled back, and stats count it */
} HistoryStepKind;

typedef struct {
    const char *word;  /* in the views of a recording */
    const char *title; /* for people */
    bool is_driver;
} HistoryFrameKind;

/* NULL if the number stands for no kind. Stored numbers have no gaps, so counting from 0 up to the
 * first NULL lists them all. A step or a frame that was read always has a kind. */
const HistoryStepKind *history_step_kind(WireStepKind kind);
const HistoryFrameKind *history_frame_kind(WireFrameKind kind);

typedef enum { HISTORY_APPLIED = 0, HISTORY_ROLLED_BACK = 1, HISTORY_CRASHED = 2 } HistoryResult;

/* The words of the JSON contract and of the views. NULL as above. They share one type, so that
 * a reader of stored numbers can be given any of them. */
const char *history_kind_word(unsigned kind);
const char *history_frame_word(unsigned kind);
const char *history_result_word(unsigned result);
const char *history_verdict_word(unsigned verdict);
const char *history_outcome_word(unsigned outcome);
const char *history_severity_word(unsigned severity);

/* A recording stores their words, not these numbers. */
typedef enum {
    HISTORY_FINDING_UNKNOWN, /* a later irstep stored it */
    HISTORY_FINDING_INVALID_IR,
    HISTORY_FINDING_API_MISUSE,
    HISTORY_FINDING_LEGALIZATION,
    HISTORY_FINDING_LIVE_USE,
    HISTORY_FINDING_LOOP,
    HISTORY_FINDING_NO_CONVERGENCE,
    HISTORY_FINDING_CRASH,
    HISTORY_FINDING_PASS_FAILURE,
    HISTORY_FINDING_MISCOMPILE,
    HISTORY_FINDING_UNPARSABLE,
    HISTORY_FINDING_NONDETERMINISM,
} HistoryFindingKind;

typedef struct {
    const char *word;
    bool is_tolerable; /* it becomes a warning if the compiler gets over it, or a test expects it */
    bool is_derived;   /* the recording alone is enough to work it out again */
    bool ends_run;     /* as an error, it makes a pass fail */
    bool ends_process;
} HistoryFindingTraits;

const HistoryFindingTraits *history_finding_traits(HistoryFindingKind kind);
HistoryFindingKind history_finding_kind_named(const char *word);

#endif
