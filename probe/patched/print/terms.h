/* The terms of one context's types, attributes and locations, cut from what MLIR prints. */
#ifndef PROBE_PATCHED_PRINT_TERMS_H
#define PROBE_PATCHED_PRINT_TERMS_H

#include "probe/patched/print/text.h"

typedef struct {
    const char *hole;
    const char *plain; /* its definition with no alias in it; NULL if that is long */
} Alias;

struct Terms {
    Channel *channel;
    /* The printer must be given a scope to name values in. A module of the probe's own serves. */
    Operation *module;
    Arena arena;
    Map types, dictionaries, positions;
    LIST(const Alias *) aliases; /* each after those that it uses */
    Map definitions;             /* Alias, by the term of its definition */
    Map alias_names;
    const void *plain_kind; /* that of a location FILE:LINE:COLUMN, once one has been met */
    Uniqued last_file;
    uint32_t last_file_term;
};

/* ---- Types and attributes (spelling.c) ---- */

typedef struct {
    const char *text;
    uint32_t term;
} LongValue;

typedef struct {
    size_t entry_count;
    Bytes entries;               /* as a form has them */
    NumberList references;       /* terms of the symbol references in it */
    NumberList symbol_names;     /* and of each of their parts */
    LIST(LongValue) long_values; /* what an op's syntax should not repeat */
    Text symbol;                 /* its sym_name */
} Dictionary;

/* NULL stands for the empty one. */
const Dictionary *spelling_dictionary(Terms *terms, Uniqued uniqued);
/* Puts holes in an op's syntax for weights, and for the definitions of the aliases that have been
 * met. */
void spelling_abbreviate(const Terms *terms, GString *syntax);

/* As hole_text. */
void put_hole(GString *out, WireHole kind, uint32_t first, int64_t second);
/* Replaces `text` by a hole for the attribute `term`. */
void replace_by_hole(GString *syntax, const char *text, uint32_t term);

/* ---- An op's custom syntax, with holes for its values, regions and successors (syntax.c) ---- */

/* Hooks MLIR's printer, to hear which region or successor it prints where. */
void syntax_hook(void);
/* What follows the op's name. NULL if it has no custom syntax, or holes cannot express it. */
GString *syntax_of(Operation *op, Operation *module);

/* ---- Large constants, which travel as bytes (weights.c) ---- */

/* Hooks MLIR's printer, so that a mark stands for each in what it prints for the probe, and so that
 * a distinct attribute keeps one number. */
void weights_hook(void);
bool weights_are_in(const char *text);
/* Puts a hole for each mark. */
void weights_make_holes(Channel *channel, GString *text);
/* The term for an attribute's text, which it may change. */
uint32_t weights_term(Channel *channel, GString *text);
/* The term for a resource's entry, which MLIR has printed as KEY: "0xALIGNMENTBYTES". */
uint32_t weights_resource(Channel *channel, Text entry);

#endif
