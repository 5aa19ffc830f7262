/* Conditions on a step, for breakpoints and for the step list's filter. */
#ifndef VIEWS_MATCH_H
#define VIEWS_MATCH_H

#include "history/store/steps.h"

typedef enum {
    VIEW_BY_PATTERN,
    VIEW_BY_OP,
    VIEW_BY_PASS,
    VIEW_BY_SYMBOL,
    VIEW_BY_LINE,
    VIEW_BY_KIND,
    VIEW_BY_COUNT,
} ViewMatchKind;

typedef struct {
    ViewMatchKind kind;
    char *text;  /* as the user would say it: "pattern Fold*" */
    GStrv globs; /* for a line, those of its file */
    uint32_t line;
} ViewMatch;

const char *view_match_word(ViewMatchKind kind);

/* Reads "KIND ARGUMENT". The kind may be left out where the argument shows it: @symbol,
 * FILE:LINE, dialect.op, or else a pattern. */
ViewMatch *view_match_parse(const char *text, GError **error);
void view_match_free(void *match);

/* With `entry`, a pass matches at its first step only. */
bool view_match_step(const ViewMatch *match, History *history, const HistoryStep *step, bool entry);

/* The globs for a pattern's name with and without namespaces and template arguments. */
GStrv view_pattern_globs(const char *glob);

/* Whether the recording knows a pattern that `glob` names, even one that never applied. */
bool view_pattern_is_known(History *history, const char *glob);

/* A C++ name without its namespaces, but a method with its class. The caller frees it. */
char *view_short_name(const char *name);

#endif
