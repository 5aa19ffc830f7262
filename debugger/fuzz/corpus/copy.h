/* Copies ops from one IR into another that has other terms. Aliases are written out, so a type or
 * an attribute of the copy is plain text. */
#ifndef DEBUGGER_FUZZ_CORPUS_COPY_H
#define DEBUGGER_FUZZ_CORPUS_COPY_H

#include "ir/builder/builder.h"

typedef enum {
    COPY_VERBATIM,
    COPY_TYPE,
    COPY_ATTRIBUTE,
    COPY_CONSTANT, /* an attribute of a constant op */
    COPY_ROLES
} CopyRole;

/* Returns what the copy has for `text`, which the caller frees; or NULL for the same. */
typedef char *(*CopyRewriter)(void *context, const char *text, CopyRole role);

typedef struct Copy Copy;

/* `rewriter` may be NULL. */
Copy *copy_new(const Ir *from, IrBuilder *to, CopyRewriter rewriter, void *context);
void copy_free(Copy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Copy, copy_free)

uint32_t copy_term(Copy *copy, uint32_t term, CopyRole role);
const IrForm *copy_form(Copy *copy, const IrForm *form);

/* What stands for a value of the original, or 0; and that for one which is not copied. */
uint32_t copy_of(const Copy *copy, uint32_t node);
void copy_bind(Copy *copy, uint32_t value, uint32_t stand_in);

/* Inserts the op as ir_builder_insert_op does, with all that it holds but the ops (IrOp *) in
 * `left_out`, which may be NULL. 0 if it uses a value that has no stand-in, or has a term of
 * thousands of bytes; the caller then undoes what was inserted. */
uint32_t copy_op(Copy *copy, const IrOp *op, uint32_t block, uint32_t after, GHashTable *left_out);

#endif
