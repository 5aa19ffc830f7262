/* The mutants that wait to be run, before and after their compile. That costs many times what the
 * compile does, so it goes to those whose rules have been run least, and that are like
 * others that could be run. */
#ifndef DEBUGGER_FUZZ_TO_EXECUTE_H
#define DEBUGGER_FUZZ_TO_EXECUTE_H

#include "debugger/fuzz/batch.h"

typedef struct ToExecute ToExecute;

ToExecute *to_execute_new(void);
void to_execute_free(ToExecute *waiting);

/* Takes those of a compiled batch that are worth it, and leaves NULL in their place. */
void to_execute_offer(ToExecute *waiting, Batch *batch);

/* The batch that is worth most, with ORACLE_EXECUTE; or NULL. */
Batch *to_execute_next(ToExecute *waiting);

/* Learns of such a batch that has run. */
void to_execute_learn(ToExecute *waiting, const Batch *batch);

/* No more mutants are run that this culprit of a miscompile has changed. */
void to_execute_avoid(ToExecute *waiting, const char *culprit);

#endif
