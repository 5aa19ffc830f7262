/* A recording's interned strings (names, types, attributes), and the forms among them. */
#ifndef IR_TERMS_H
#define IR_TERMS_H

#include "ir/bytes.h"
#include "ir/wire.h"

typedef struct IrTerms IrTerms;

/* Fetches a large term that was added with only its start. NULL if it cannot. */
typedef GBytes *(*IrTermLoader)(void *context, uint32_t term);

IrTerms *ir_terms_new(IrTermLoader loader, void *context);
/* Starts with the terms that `base` has now. `base` must outlive it, and never sees what is added.
 */
IrTerms *ir_terms_extend(IrTerms *base);
void ir_terms_free(IrTerms *terms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrTerms, ir_terms_free)

/* Copies the next term and returns its number. `start` is shorter than `size` for a large one. */
uint32_t ir_terms_add(IrTerms *terms, IrSlice start, size_t size);
uint32_t ir_terms_count(const IrTerms *terms);

/* Raw bytes, which may hold holes. They last as long as `terms`. An unknown term is empty. */
IrSlice ir_term(IrTerms *terms, uint32_t term);
size_t ir_term_size(const IrTerms *terms, uint32_t term);
/* Like ir_term, but never fetches. The result ends with a NUL, so it serves for names. */
const char *ir_term_start(const IrTerms *terms, uint32_t term);

/* A run of text (kind 0), or a hole. */
typedef struct {
    char kind; /* WireHole */
    uint32_t first, second;
    IrSlice text;
} IrToken;

/* Takes the next token from `rest`. A malformed hole is text. */
bool ir_token_next(IrSlice *rest, IrToken *token);

typedef struct {
    uint32_t name, value; /* terms; value 0 is a unit attribute */
} IrNamedTerm;

/* All of an op but its place, location, operands and successors. Equal forms are one object. */
typedef struct {
    uint32_t term;
    const char *name;            /* raw, like the next two: escape it before showing it */
    const char *default_dialect; /* "" for none */
    const char *symbol;          /* without "@"; "" for none */
    uint32_t traits;             /* WireTrait */
    uint32_t operand_count, result_count, successor_count, region_count;
    uint32_t property_count, attribute_count, reference_count;
    const uint32_t *operand_types, *result_types;
    const uint32_t *region_is_graph;
    uint32_t opaque_properties;
    const IrNamedTerm *properties, *attributes;
    const uint32_t *references; /* symbol references, such as "@a::@b" */
    IrSlice syntax_text;        /* the end of the term, from which the next four come */
    const IrToken *syntax;
    uint32_t syntax_length;
    const uint32_t *syntax_regions; /* where in `syntax` its region holes are */
    uint32_t syntax_region_count;
} IrForm;

/* NULL if the term is no well-made form. */
const IrForm *ir_form(IrTerms *terms, uint32_t term);

/* Gives the term of a name, or 0 for "". */
typedef uint32_t (*IrNameInterner)(void *context, const char *name);

/* Appends the bytes of a form's term. It ignores `term` and the fields of the syntax.
 * `default_dialect`, `symbol` and `region_is_graph` may be NULL. */
void ir_form_write(GString *out, const IrForm *form, IrSlice syntax, IrNameInterner intern,
                   void *context);

#endif
