/* The ways to tell that a compile went wrong. A recording shows a crash, invalid IR, a misuse and a
 * loop by itself. The others cost more, so they are asked for. */
#ifndef DEBUGGER_FUZZ_ORACLES_H
#define DEBUGGER_FUZZ_ORACLES_H

#include "debugger/trials/trial.h"

typedef enum {
    ORACLE_ROUND_TRIP = 1,
    ORACLE_EXECUTE = 2,
    ORACLE_REPEAT = 4,
    ORACLE_POISON = 8, /* a read of freed memory crashes; see TRIAL_POISON */
    ORACLE_HASTY = 16, /* with ORACLE_EXECUTE; see BisectPlan */
} Oracle;

typedef struct {
    char *const *command; /* it has TOOL_INPUT */
    const LaunchProbes *probes;
    unsigned oracles; /* Oracle */
    /* It gives a hang the time to be sure of it. Without, a compile gets a moment, and is killed.
     */
    bool is_patient;
    Progress progress;
} OraclePlan;

/* Compiles `ir`. What the oracles find is among the recording's findings. If functions are run,
 * `unchanged` (or NULL) is set as in BisectResult. NULL if `progress` interrupts the compile. */
Trial *oracles_try(const OraclePlan *plan, IrSlice ir, GHashTable **unchanged);

/* Those that it takes to find a culprit again. */
unsigned oracles_for(const char *culprit);

#endif
