/* MLIR's builtin types and literals, as text. Any other type is opaque. */
#ifndef DEBUGGER_FUZZ_MUTATIONS_TYPES_H
#define DEBUGGER_FUZZ_MUTATIONS_TYPES_H

#include "debugger/fuzz/corpus/copy.h"

/* "memref<4x?xf32, 1>" has the head "memref", two sizes, and the tail ", 1". A type that is not
 * shaped has no head, and is its own element. */
typedef struct {
    const char *head;
    GPtrArray *sizes; /* char *: "4", "?", "[4]" or "*" */
    char *element, *tail;
} TypeParts;

void type_split(TypeParts *parts, const char *type);
char *type_join(const TypeParts *parts);
void type_parts_clear(TypeParts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TypeParts, type_parts_clear)

bool type_is_integer(const char *type); /* or index */
bool type_is_float(const char *type);

/* Whether an op that takes the one is likely to take the other. */
bool types_are_alike(const char *one, const char *other);

/* A constant of that type, often one at an edge: "-1 : i8". NULL for a type that has none. */
char *type_make_literal(const char *type, GRand *chance);

enum { RETYPE_MAX_PAIRS = 8 };

/* Replacements of types and of sizes, which are made all at once. It starts zeroed but for
 * `chance`, and borrows its texts. */
typedef struct {
    GRand *chance;
    struct {
        const char *from, *to;
    } pairs[RETYPE_MAX_PAIRS];
    guint count;
    bool changes_numbers; /* a size is replaced in lists of numbers and in indices too */
} Retype;

/* The earlier of two that match wins. */
void retype_add(Retype *retype, const char *from, const char *to);

/* A CopyRewriter for a Retype. A constant whose type changes gets a new literal, if it has to. */
char *retype_text(void *context, const char *text, CopyRole role);

#endif
