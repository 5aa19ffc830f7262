/* Two compiles compared to their ends: their runs paired, their passes aligned, and for each source
 * line the pass since which its ops differ. A side is 0 for the first and 1 for the second. */
#ifndef HISTORY_COMPARE_PIPELINES_H
#define HISTORY_COMPARE_PIPELINES_H

#include "history/ask/passes.h"
#include "history/compare/line_sums.h"

typedef enum {
    COMPARE_SAME,
    COMPARE_ADDED,
    COMPARE_REMOVED,
    COMPARE_OPTIONS,
    COMPARE_EFFECT,    /* it made ops differ that were alike, or changed a line on one side only */
    COMPARE_UNREACHED, /* one side ended early, and may have been about to run it */
} CompareChange;

typedef enum {
    COMPARE_GONE,    /* it made no difference, or a later pass undid that */
    COMPARE_UNKNOWN, /* it changed only lines that differed already, and still do at the end */
    COMPARE_LASTS,
} CompareFate;

typedef enum { COMPARE_ENDED_WELL, COMPARE_FAILED, COMPARE_CUT_SHORT } CompareEnding;

typedef struct CompareRun CompareRun;

/* A pass of either side or of both. A run also has one for its input, and one for all that was
 * changed outside its passes; those have no `sides`. */
typedef struct ComparePass {
    const char *name;
    const CompareRun *run;
    guint number; /* among those of both recordings */
    const HistoryPass *sides[2];
    int64_t steps[2]; /* each side's last so far, or HISTORY_NONE if it lacks the run */
    CompareChange change;
    CompareFate fate;
    const struct ComparePass *undone_by; /* with COMPARE_GONE: the last that undid part of it */
    guint lasting_lines;
    /* With COMPARE_LASTS, or if it set a type or an attribute otherwise: one such line, how it
     * differs, and the steps that show it. */
    bool has_example;
    uint32_t line;
    int closeness; /* its LineLevel, or LEVEL_COUNT for a tie */
    int64_t line_steps[2];
} ComparePass;

/* A stretch of passes over which a line, or a part of one, differed at one level. */
typedef struct CompareSpan {
    ComparePass *since;
    const ComparePass *until; /* NULL while it lasts */
    int64_t steps[2];         /* that showed it first */
    GSList *others;           /* the passes that had different effects on the line meanwhile */
    bool is_inherited;        /* of a tie: the ops at one of its ends differed when it began */
    struct CompareSpan *earlier;
} CompareSpan;

typedef struct {
    uint64_t differences[LEVEL_COUNT]; /* 0 for none */
    CompareSpan *spans[LEVEL_COUNT];   /* the latest, or NULL */
} CompareLine;

/* An op that was translated out of MLIR after `step`, and is gone by the end of its run, as a
 * kernel is once it is a binary. It counts as part of the final IR. */
typedef struct {
    uint32_t op;
    int64_t step;
} CompareTranslated;

struct CompareRun {
    int64_t numbers[2];     /* HISTORY_NONE if that side lacks it */
    int64_t first_steps[2]; /* the IR before its first pass */
    int64_t last_steps[2];
    GArray *translated[2]; /* CompareTranslated, in order */
    const char *symbol;    /* its first, or "" */
    bool ends_alike;       /* but for names and locations */
    GPtrArray *passes;     /* ComparePass *, of which the first is the input */
    GHashTable *lines;     /* CompareLine * for each line or part of one that ever differed */
};

typedef struct {
    History *histories[2];
    HistoryCursor *cursors[2];
    Vocabulary *vocabulary;
    GPtrArray *tables[2]; /* of history_pipeline */
    GPtrArray *runs;      /* CompareRun * */
    GPtrArray *passes;    /* ComparePass * of all runs, by number */
} ComparePipelines;

/* NULL if `progress` interrupts, or a recording is damaged. */
ComparePipelines *compare_pipelines(History *first, History *second, Progress progress);
void compare_pipelines_free(ComparePipelines *pipelines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ComparePipelines, compare_pipelines_free)

/* NULL if no pass has that number. */
const ComparePass *compare_find_pass(const ComparePipelines *pipelines, int64_t number);

/* Whether it changed the IR on either side. */
bool compare_pass_has_changes(const ComparePass *pass);

/* The pass since which that line or part differed when `pass` began, or with NULL at the end. NULL
 * if it did not differ then. */
const ComparePass *compare_since(const CompareRun *run, uint32_t line, LineLevel level,
                                 const ComparePass *pass);

/* Whether `pass` made that line or part differ. */
bool compare_began(const ComparePass *pass, uint32_t line);

/* An imported log is taken to have ended well. */
CompareEnding compare_ending(const History *history);

/* Whether every run has a partner, and ends in the same IR. */
bool compare_ends_alike(const ComparePipelines *pipelines);

/* Whether both translate parts of their IR out of MLIR on the way, and those are the same. */
bool compare_translations_alike(const ComparePipelines *pipelines);

/* The top of the IR after `step` on that side, and the IR; NULL for HISTORY_NONE or a failure. */
const IrOp *compare_root(const ComparePipelines *pipelines, int side, int64_t step, const Ir **ir);

/* The same for one that was translated. */
const IrOp *compare_translated_op(const ComparePipelines *pipelines, int side,
                                  const CompareTranslated *translated, const Ir **ir);

const char *compare_change_word(CompareChange change);

#endif
