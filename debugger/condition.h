/* Conditions on a step, for breakpoints, filters and `log --where`. */
#ifndef DEBUGGER_CONDITION_H
#define DEBUGGER_CONDITION_H

#include "history/store/cursor.h"
#include "history/store/steps.h"

typedef enum {
    CONDITION_PATTERN,
    CONDITION_OP,
    CONDITION_PASS,
    CONDITION_SYMBOL,
    CONDITION_LINE,
    CONDITION_STEP_KIND,
    CONDITION_TEXT,
    CONDITION_NOT,
    CONDITION_AND,
    CONDITION_OR,
} ConditionKind;

typedef struct {
    ConditionKind kind;
    char *text;  /* of a whole condition: its long form, which parses to the same */
    GStrv globs; /* for a line, those of its file */
    uint32_t line;
    bool is_cxx;         /* the line is in a file of C or C++, which may be the compiler's own */
    GHashTable *setters; /* then: whether it is the bare setter of a pattern, by that one's title */
    GRegex *regex;
    GPtrArray *parts; /* Condition *, for not, and, or; else NULL */
} Condition;

/* NULL past the last kind. */
const char *condition_word(ConditionKind kind);

/* Reads tests of the form "KIND ARGUMENT", joined by not, and, or and parentheses. The kind may be
 * left out where the argument shows it: @symbol, FILE:LINE, dialect.op, or else a pattern. */
Condition *condition_parse(const char *text, GError **error);
void condition_free(void *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)

/* An op or a line may also be that of a transform op around the step. With `entry`, such an op and
 * a pass hold at their first step only, unless an `and` or a `not` narrows them. A test of text
 * moves `cursor`. */
bool condition_holds(const Condition *condition, History *history, HistoryCursor *cursor,
                     const HistoryStep *step, bool entry);

/* The lines on either side of a condition's from which the IR was changed; 0 for none. */
typedef struct {
    uint32_t below, above;
} ConditionNearLines;

/* False unless the condition is a line of C++ from which the IR was never changed. */
bool condition_near_lines(const Condition *condition, History *history, ConditionNearLines *near);

/* Whether the recording knows a pattern that `glob` names, even one that never applied. */
bool condition_pattern_is_known(History *history, const char *glob);

#endif
