/* Which findings are bugs of the compiler, what makes two of them one, and how much each harms. */
#ifndef DEBUGGER_FUZZ_CULPRIT_H
#define DEBUGGER_FUZZ_CULPRIT_H

#include "debugger/fuzz/corpus/compilers.h"
#include "history/store/findings.h"
#include "history/store/steps.h"

/* The kind of finding and what is to blame: "crash FoldFill". NULL for a clean refusal, a fault of
 * the input, or a run that met one of irstep's limits. The caller frees it. */
char *culprit_of(History *history, const HistoryFinding *finding);

/* What is to blame for a step of the rule: a pattern without its template arguments, a pass, or the
 * op of a fold. The caller frees it. */
char *culprit_of_rule(const HistoryRule *rule);

/* A name for its files, with no extension. The caller frees it. */
char *culprit_file_name(const char *culprit);

/* It has an integer of no bits or of thousands, or a size or an attribute that no program has. */
bool culprit_is_absurd(const char *test);

/* Adds to the row of a finding what its rank depends on. `test` is the text of its reduced test. */
void culprit_weigh(json_t *row, const char *test, const FuzzCompiler *compiler);

/* For pointers to such rows: the most harmful comes first. */
int culprit_compare(const void *left, const void *right);

#endif
