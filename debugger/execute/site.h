/* An op of a program in the generic form, and the means to write a guard before it. */
#ifndef DEBUGGER_EXECUTE_SITE_H
#define DEBUGGER_EXECUTE_SITE_H

#include <glib.h>
#include <stdbool.h>

/* What starts the line that gives the cause, here as in MLIR's runtime verification. */
#define SITE_CAUSE_MARK "^ "

/* Every string lasts as long as `texts`. */
typedef struct {
    GString *out;
    const char *program;
    GStringChunk *texts;
    unsigned serial;
    const char *name, *attributes, *types;
    char *const *rest; /* the lines after its own */
    bool is_replaced;
    GStrv operands;
    const char *shape;   /* of the first operand: "4x2x", "" for rank 0, NULL for a scalar */
    const char *element; /* of the first operand */
    unsigned bits;
} Site;

const char *site_text(Site *site, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The first capture of `pattern`, or "". */
const char *site_find(Site *site, const char *pattern, const char *subject);
/* The numbers of a property that is an array<i64>. The caller frees them. */
GStrv site_read_array(Site *site, const char *name);
/* What each dimension of a transfer's vector runs along: "d1", or "0" for a broadcast. The caller
 * frees them. */
GStrv site_read_permutation(Site *site);

/* Types of the site's shape. */
const char *site_shaped(Site *site, const char *element);
const char *site_integers(Site *site, unsigned bits);

/* These write an op, and return the name of its result. */
const char *site_define(Site *site, const char *op);
#define SITE_EMIT(site, ...) site_define((site), site_text((site), __VA_ARGS__))
const char *site_constant(Site *site, const char *number, const char *type);

/* Stops the program unless each element of `condition` is true. */
void site_require(Site *site, const char *condition, const char *cause);
/* The same unless 0 <= index < bound. The site's shape must be NULL. */
void site_require_below(Site *site, const char *index, const char *bound, const char *cause);

#endif
