/* The one MLIR that this copy of the probe watches: its functions, and hooks on them. */
#ifndef PROBE_PATCHED_LIBRARY_LIBRARY_H
#define PROBE_PATCHED_LIBRARY_LIBRARY_H

#include "probe/engine/engine.h"
#include "probe/patched/patch/patch.h"

typedef enum {
#define SYMBOL(name, function) SYMBOL_##name,
#include "probe/patched/library/symbols.def"
    SYMBOL_COUNT
} Symbol;

extern struct Library {
    /* NULL for what it lacks. For a hooked function, this leads past the hook. */
    void *addresses[SYMBOL_COUNT];
    bool is_hooked[SYMBOL_COUNT];
    Abilities abilities;
    bool has_heard_block; /* one was added to a region */
} library;

#define HAS(name) (library.addresses[SYMBOL_##name] != NULL)
#define IS_HOOKED(name) (library.is_hooked[SYMBOL_##name])
// NOLINTNEXTLINE(bugprone-macro-parentheses): `parameters` is part of a type
#define CALL(name, Result, parameters) ((Result(*) parameters)library.addresses[SYMBOL_##name])

typedef struct {
    void *function;
    void *context;
} FunctionRef;

void library_read(const char *path, uintptr_t bias, const WireSymbol *symbols);

/* Each is false if the library lacks the function, or if it cannot be patched safely. The linker
 * may have folded like functions into one, which only the `_even_if_shared` ones then patch. */
bool library_observe(Symbol symbol, Observer *observer);
bool library_observe_even_if_shared(Symbol symbol, Observer *observer);
bool library_replace(Symbol symbol, void *replacement);
bool library_replace_even_if_shared(Symbol symbol, void *replacement);
/* `wrapper` runs in the function's place, and forwards the call. */
bool library_wrap(Symbol symbol, Wrapper *wrapper);

/* Takes a Call, and returns is_true of its result. */
bool library_forward(void *call);

static inline Work forwarding(Call *call) {
    return (Work){library_forward, call};
}

/* Whether no other function has been folded into it. */
bool library_is_alone(Symbol symbol);
/* Whether the library has the function, and its calls go unheard. */
bool library_misses(Symbol symbol);
const char *library_name_of(Symbol symbol);
/* The index of the function in a table of virtual ones, or -1. */
int library_slot(void *const *table, Symbol symbol);

/* Of a LogicalResult or a bool, only the low byte counts. */
static inline bool is_true(uintptr_t result) {
    return (result & 0xff) != 0;
}

#endif
