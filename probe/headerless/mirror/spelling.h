/* The terms of one context's types, attributes and locations, cut from what MLIR prints. */
#ifndef PROBE_HEADERLESS_MIRROR_SPELLING_H
#define PROBE_HEADERLESS_MIRROR_SPELLING_H

#include "ir/edit.h"
#include "ir/terms.h"
#include "probe/headerless/library/layout.h"

typedef struct Spelling Spelling;

typedef struct {
    char *text;
    uint32_t term;
} LongValue;

typedef struct {
    GArray *entries;     /* IrNamedTerm */
    GArray *references;  /* terms of the symbols that it refers to */
    GArray *long_values; /* LongValue: what an op's syntax should not repeat */
    char *symbol;        /* its sym_name, or NULL */
} Dictionary;

/* `module` is from text_new_module. */
Spelling *spelling_new(Operation *module);
void spelling_free(Spelling *spelling);

uint32_t spelling_type(Spelling *spelling, Uniqued type);
/* NULL stands for the empty one. */
const Dictionary *spelling_dictionary(Spelling *spelling, Uniqued uniqued);
/* Of the files that a location names, the first that is no part of an installed package. */
IrLocation spelling_location(Spelling *spelling, Uniqued uniqued);

/* Puts holes in an op's syntax for the definitions of the aliases that have been met. */
void spelling_abbreviate(const Spelling *spelling, GString *syntax);

void put_hole(GString *out, WireHole kind, uint32_t first);
void put_hole_of_two(GString *out, WireHole kind, uint32_t first, uint32_t second);
/* Replaces `text` by a hole for the attribute `term`. */
void replace_by_hole(GString *syntax, const char *text, uint32_t term);

#endif
