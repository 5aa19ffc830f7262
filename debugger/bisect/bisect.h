/* Finds the steps that make a program compute the wrong answer. */
#ifndef DEBUGGER_BISECT_BISECT_H
#define DEBUGGER_BISECT_BISECT_H

#include "debugger/bisect/search.h"
#include "debugger/trials/tool.h"
#include "history/store/findings.h"
#include "ir/progress.h"

/* In the words of a test: a file with the IR, and one with a rerun's standard output. */
#define BISECT_IR "{}"
#define BISECT_STDOUT "{stdout}"

typedef struct {
    const Tool *tool;
    SearchRange limits; /* no step outside is tried */
    /* If not NULL, only the ends are tried, and the steps before and after each run of this pass.
     * With `enters_pass`, so are those inside it. */
    const char *pass;
    bool enters_pass;
    char *const *test;    /* NULL has irstep run the program */
    bool is_generic;      /* the form of the IR that `test` gets */
    const char *lowering; /* --lower, or NULL */
    const char *executor; /* the command of the user's own executor, or NULL */
    bool prefers_main;    /* if there is a @main, no other function is called */
    bool reruns;
    /* For a first look at many functions. There is no second account, so a rule that also lowers
     * the original goes unjudged. */
    bool is_hasty;
    /* After a function's first miscompile, it looks for more in the later steps. A baseline may
     * accept the first. */
    bool seeks_all;
    double seconds; /* for a test, a rerun, or a call of a function; 0 for the usual */
    Progress progress;
    /* Optional. It gets each finding of a run with no test once that is made, before it is stored.
     */
    void (*show)(void *context, const HistoryFinding *finding);
    void *context;
} BisectPlan;

typedef struct {
    GPtrArray *findings;    /* HistoryFinding *, not yet stored */
    GPtrArray *remarks;     /* char *: what could not be run or told, and why. Raw */
    GHashTable *unchanged;  /* the names of the functions that were compared, and differ nowhere */
    SearchRange unfinished; /* what was left to search at a failure; else both are 0 */
    unsigned tests;         /* runs of the user's test */
    unsigned functions, functions_compared;
    unsigned functions_alike; /* not among those compared, since they rest on an unchecked rule */
    unsigned functions_unjudged; /* the compile changed them, and irstep cannot tell if rightly */
    unsigned inputs_compared, inputs_discarded;
} BisectResult;

/* Whether running the program takes the recorded command, as for IREE. `executor` may be NULL. */
bool bisect_runs_compiler(const Tool *tool, const char *executor);

/* Appends a line for each thing that the plan would take from the recording and run. A recording
 * may come from anyone, and its program can do whatever a command can. False if the lowering does
 * not parse. */
bool bisect_list_untrusted(const BisectPlan *plan, GString *text, GError **error);

/* Clear `result` even after a failure, which includes an interruption. */
bool bisect_run(History *history, const BisectPlan *plan, BisectResult *result, GError **error);
void bisect_result_clear(BisectResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BisectResult, bisect_result_clear)

/* Lines that say what was run, and the remarks. Raw; the caller frees it. */
char *bisect_summary(const BisectPlan *plan, const BisectResult *result);

/* Stores the findings in place of earlier ones of their kind, with the lowering or the executor
 * that showed them. */
bool bisect_store(History *history, const BisectPlan *plan, const BisectResult *result,
                  GError **error);

/* Those, or NULL. They are as untrusted as the recorded command. The caller frees them. */
char *bisect_stored_lowering(History *history);
char *bisect_stored_executor(History *history);

#endif
