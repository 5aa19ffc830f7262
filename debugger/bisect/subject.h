/* A function whose calls are compared, and the run of a check that it is part of. For this folder
 * alone. */
#ifndef DEBUGGER_BISECT_SUBJECT_H
#define DEBUGGER_BISECT_SUBJECT_H

#include "debugger/bisect/bisection.h"
#include "debugger/execute/compare.h"
#include "debugger/execute/executor.h"

typedef struct Sampler Sampler;

/* The check of one program. */
typedef struct {
    Bisection *bisection;
    Executor *executor;
    const GArray *steps; /* int64_t */
    SearchRange ends;
    unsigned searches;
    unsigned earlier_faults;     /* of the one function that it checks, before its first step */
    Sampler *sampler;            /* NULL until it is needed */
    const SourceResult *samples; /* in a sampler's own: what is run in place of any step */
} Execution;

typedef enum { SUBJECT_OPEN, SUBJECT_SAME, SUBJECT_DIFFERS, SUBJECT_OMITTED } SubjectState;

typedef struct {
    Execution *execution;
    Function *function;
    SubjectState state;
    bool is_changed;   /* by the compile */
    bool is_undefined; /* on each input, so that no compile could be wrong */
    char *program;     /* tells it from another function of its name */
    GPtrArray *inputs;
    Job *original;      /* only the calls that were well defined */
    GHashTable *nearby; /* by a call's arguments: as in Standard */
    GPtrArray *doubts;  /* Job *: they own those */
    GHashTable *rules;  /* the compile's, as rules.h has them */
    guint inputs_compared;
    int64_t wrong_since; /* the step that was blamed, or 0 */
} Subject;

/* `function` must outlive it. */
Subject *subject_new(Execution *execution, Function *function);
void subject_free(void *data);

/* Runs jobs at a step. False if the bisection has ended. */
bool execution_run(Execution *execution, int64_t step, SearchRange range, ExecutorRole role,
                   const GPtrArray *jobs);
bool execution_run_fetched(const Execution *execution, int64_t step, const SourceResult *fetched,
                           ExecutorRole role, const GPtrArray *jobs);
bool execution_run_one(Execution *execution, int64_t step, SearchRange range, ExecutorRole role,
                       Job *job);

/* Chooses the arguments of each (Subject *), runs the original, and keeps the calls that were well
 * defined. */
void subjects_run_originals(Execution *execution, const GPtrArray *subjects);
/* Those whose state is SUBJECT_OPEN. */
GPtrArray *subjects_open(const GPtrArray *subjects);
/* A job (Job *) for each, that has made all its calls again: at the last step for
 * EXECUTOR_COMPILED, and else at the first, with its rules. */
GPtrArray *subjects_repeat(Execution *execution, const GPtrArray *subjects, ExecutorRole role);

/* A job with the original's calls [first, first + count). */
Job *subject_repeat(const Subject *subject, guint first, guint count);
Standard subject_standard(const Subject *subject, guint call);

/* Of one call of `other`, which repeats them all; NULL if there is none, or if it tells nothing. */
Difference *subject_difference(const Subject *subject, const Job *other, guint call);

/* The first call whose outcome in `other`, which repeats them all, is truly another, or -1. A leak
 * counts only if nothing else differs. It may run the original again. `compared` is how many told.
 */
int subject_find_difference(Subject *subject, const Job *other, guint *compared);

/* Says why it is not compared. `verb` is as for omissions_add. */
void subject_omit(Subject *subject, const char *verb, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* blame.c: finds and reports the first step that changes the subject, or omits that. `compiled` has
 * all its calls at the last step, and `call` is one that differs. */
void subject_blame(Subject *subject, const Job *compiled, guint call);
/* The same where the compile agrees with the usual lowering, but `account`, a run of the original
 * in that role, does not. `cleared` has the rules that only the first two have applied. */
void subject_blame_shared(Subject *subject, guint call, ExecutorRole role, const Job *account,
                          GHashTable *cleared);

/* accounts.c: of those (Subject *) that are open, judges the rules that both the compile and the
 * lowering of the original have applied. */
void subjects_judge_shared_rules(Execution *execution, const GPtrArray *subjects);

#endif
