/* Some mutants that one command compiles, and what came of each. Starting a compile costs more than
 * a small mutant does, so they go in as the parts of one file. */
#ifndef DEBUGGER_FUZZ_BATCH_H
#define DEBUGGER_FUZZ_BATCH_H

#include "debugger/fuzz/corpus/corpus.h"
#include "debugger/fuzz/oracles.h"
#include "debugger/reduce/draft.h"

/* Hashes that are the same in every campaign. */
typedef struct {
    guint64 id;
    guint64 culprit; /* of what would be blamed for it */
} RuleKey;

typedef struct {
    guint64 id;
    bool is_pair; /* of rules that applied one after the other; else a rule, or a reason to decline
                   */
} Feature;

typedef enum {
    MUTANT_INVALID, /* or not reached */
    MUTANT_REFUSED,
    MUTANT_COMPILED,
    MUTANT_FATAL, /* it ended the process */
    MUTANT_ENDLESS,
} MutantFate;

typedef struct {
    Seed *seed;
    Draft *draft;
    GString *text;

    MutantFate fate;
    GArray *features;
    GArray *rules;       /* RuleKey: those that changed it */
    bool is_affected;    /* by more than the folding that most passes do */
    GPtrArray *culprits; /* char * */
    bool was_compared;   /* by ORACLE_EXECUTE */
} Mutant;

/* It takes `draft`. */
Mutant *mutant_new(Seed *seed, Draft *draft);
void mutant_free(void *data);

/* The function, if that is all its module holds; else NULL. */
const IrOp *mutant_function(const Mutant *mutant);

typedef struct {
    guint64 id;
    char *op;
} PatternSeen;

typedef struct {
    FuzzCommand *command;
    GPtrArray *mutants;
    /* With ORACLE_EXECUTE, several mutants must each have a mutant_function. They become one
     * module, and get only their culprits. */
    unsigned oracles;
    bool lists_patterns; /* those that were never tried are wanted too */
    double most_seconds; /* after which it is cut short; 0 for no limit */

    double seconds;
    GArray *patterns; /* PatternSeen: on each op that it is for */
    GStrv anchors;    /* of the first pass that ran; NULL if none did */
    bool has_started; /* the compiler took the command */
    guint starts, ran;
    int64_t steps;
    GError *error; /* why it could not be recorded */
} Batch;

Batch *batch_new(FuzzCommand *command, unsigned oracles);
void batch_free(Batch *batch);

/* It touches nothing but the batch, so any thread may call it. */
void batch_run(Batch *batch, const LaunchProbes *probes, Progress progress);

/* Appends a module as a part of a split file, marked with a number from 1; and reads the number
 * from the first step of its run. That gives 0 for any other step. */
void batch_append_part(GString *file, const char *module, guint number);
guint batch_part_number(const HistoryStep *step);

guint64 batch_hash(const char *text);

#endif
