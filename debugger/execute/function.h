/* The functions of a snapshot: which can be called, with what, and the text that each needs. */
#ifndef DEBUGGER_EXECUTE_FUNCTION_H
#define DEBUGGER_EXECUTE_FUNCTION_H

#include "debugger/execute/value.h"
#include "ir/model.h"

/* The traits are those of the function with all that it calls. */
typedef struct {
    char *name;
    char *obstacle; /* why it cannot be called, or NULL; the rest holds only then */
    GArray *types;  /* ValueType: the arguments, then the results */
    guint argument_count;
    GArray *constants; /* int64_t: integers that it mentions */
    double tolerance;  /* relative; that of its narrowest float */
    bool is_fast_math; /* infinities and NaNs may be poison */
    bool ignores_zero_sign;
    bool has_memory;
    bool is_straight;   /* it has no loop and no memory, so an index may be any number */
    bool needs_natural; /* a negative index would be undefined behaviour that no guard sees */
} Function;

void function_free(void *data);

static inline const ValueType *function_type(const Function *function, guint position) {
    return &g_array_index(function->types, ValueType, position);
}

/* Each function with a body (Function *), or with `only` that one. `any_dialect` says that the
 * lowering is the user's, which may know more ops. */
GPtrArray *function_list(const Ir *ir, const IrOp *root, const char *only, bool any_dialect);

/* Why a later snapshot's function cannot take the calls made for `function`, or NULL. */
const char *function_mismatch(const Function *function, const Ir *ir, const IrOp *root);

/* A module in the generic form, with those symbols and all that they name. */
GString *function_text(const Ir *ir, const IrOp *root, const char *const *names);

#endif
