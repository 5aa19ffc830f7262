/* The terms of one context's types and attributes, cut from what MLIR prints. */
#ifndef PROBE_PATCHED_PRINT_SPELLING_H
#define PROBE_PATCHED_PRINT_SPELLING_H

#include "probe/patched/library/layout.h"

#include <glib.h>

typedef struct {
    char *text;
    uint32_t term;
} LongValue;

typedef struct {
    size_t entry_count;
    Bytes entries;               /* as a form has them */
    NumberList references;       /* terms of the symbol references in it */
    NumberList symbol_names;     /* and of each of their parts */
    LIST(LongValue) long_values; /* what an op's syntax should not repeat */
    char *symbol;                /* its sym_name, or NULL */
} Dictionary;

/* The printer must be given a scope to name values in. A module of the probe's own serves. */
Operation *spelling_module(const Terms *terms);
/* NULL stands for the empty one. */
const Dictionary *spelling_dictionary(Terms *terms, Uniqued uniqued);
/* Puts holes in an op's syntax for weights, and for the definitions of the aliases that have been
 * met. */
void spelling_abbreviate(const Terms *terms, GString *syntax);

void put_hole(GString *out, WireHole kind, uint32_t first);
void put_hole_of_two(GString *out, WireHole kind, uint32_t first, uint32_t second);
/* Replaces `text` by a hole for the attribute `term`. */
void replace_by_hole(GString *syntax, const char *text, uint32_t term);

#endif
