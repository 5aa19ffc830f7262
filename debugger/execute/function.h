/* The functions of a snapshot: which can be called, with what, and what each needs. */
#ifndef DEBUGGER_EXECUTE_FUNCTION_H
#define DEBUGGER_EXECUTE_FUNCTION_H

#include "debugger/execute/dialect.h"
#include "debugger/execute/value.h"

typedef enum {
    FUNCTION_PUBLIC,
    FUNCTION_UNUSED, /* private, and nothing names it */
    FUNCTION_USED,   /* private. A pass may specialize it for its callers, so only they run it */
} FunctionVisibility;

/* It points into no IR. What it says of its ops goes for all that it calls, too. */
typedef struct {
    char *name;
    char *title;    /* for people: "@f", or the op that an external stands for, in quotes */
    uint32_t scope; /* the module that holds it */
    FunctionVisibility visibility;
    GHashTable *symbols; /* the names of all that it needs, with its own */
    char *obstacle;      /* why it cannot be called, or NULL; the rest holds only then */
    GArray *types;       /* ValueType: the arguments, then the results */
    guint argument_count;
    GPtrArray *externals;   /* Function *: those with no body, of which only name and types hold */
    GPtrArray *globals;     /* Function *: those that it may change, each with one type */
    bool has_private_state; /* a private global may keep something for its next call */
    /* Only irstep's runtime calls it, which can set globals, share buffers and tell assertions. */
    bool has_runtime;

    unsigned traits;              /* OpTrait */
    GArray *is_exact;             /* bool, by type: no op that rounds freely leads to that result */
    const FloatFormat *narrowest; /* of the ops that round freely, or else of all; or NULL */
    int64_t longest_sum;          /* the static size of a dimension that an op may reorder */
    bool has_memory, has_tensors;
    bool runs_long;          /* a call takes seconds, so its code is worth optimizing */
    bool is_one_op;          /* and its terminator */
    bool has_unknown_ops;    /* as in unknown.h; they are among its externals */
    bool calls_in_any_order; /* a call is in a loop whose iterations have no order */
    GArray *constants;       /* int64_t: integers that it mentions */
    GArray *floats;          /* double: the same */
    GArray *sizes;           /* of sizes_of_arguments */
} Function;

void function_free(void *data);

static inline const ValueType *function_type(const Function *function, guint position) {
    return &g_array_index(function->types, ValueType, position);
}

static inline bool function_is_main(const Function *function) {
    return g_str_equal(function->name, "main");
}

static inline const Function *function_global(const Function *function, guint position) {
    return function->globals->pdata[position];
}

/* How many of its globals are public. Those come first. */
guint function_public_globals(const Function *function);

/* What is to run the functions. */
typedef struct {
    bool any_dialect;  /* it may know ops that irstep does not */
    bool any_function; /* the same for the op of the function itself */
    unsigned traits;   /* OpTrait: how it may treat any op on floats */
} FunctionRunner;

/* Each function with a body (Function *), or with `only` that one. */
GPtrArray *function_list(const Ir *ir, const IrOp *root, const char *only, FunctionRunner runner);

/* NULL if it has none of that name. */
const Function *function_external(const Function *function, const char *name);

/* Its op in any snapshot, or NULL. */
const IrOp *function_find(const Function *function, const IrOp *root);

/* The symbols (IrOp *) beside `first` that it names, however indirectly, after itself. */
GPtrArray *function_closure(const Ir *ir, const IrOp *first);

/* The names of the globals that some op of a snapshot may read. */
GHashTable *function_globals_read(const Ir *ir, const IrOp *root);

/* Puts the constants that the compile's result has added before the others, and forgets each
 * private global that is not in `read`, which function_globals_read gives for that result. */
void function_learn_result(Function *function, const Ir *ir, const IrOp *root, GHashTable *read);

/* Why a snapshot's function cannot take the calls made for `function`, or NULL. The caller frees
 * it. */
char *function_mismatch(const Function *function, const Ir *ir, const IrOp *root);

/* Its module in the generic form, with only what it needs. Empty if it is gone. */
GString *function_text(const Function *function, const Ir *ir, const IrOp *root);

#endif
