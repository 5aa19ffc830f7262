/* The one MLIR that this copy of the probe watches: its functions, and hooks on them. */
#ifndef PROBE_HEADERLESS_LIBRARY_LIBRARY_H
#define PROBE_HEADERLESS_LIBRARY_LIBRARY_H

#include "ir/wire.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
#define SYMBOL(name, function) SYMBOL_##name,
#include "probe/headerless/library/symbols.def"
    SYMBOL_COUNT
} Symbol;

/* NULL for what the library lacks. For a hooked function, this leads past a replacement. */
extern void *library_addresses[SYMBOL_COUNT];

#define HAS(name) (library_addresses[SYMBOL_##name] != NULL)
// NOLINTNEXTLINE(bugprone-macro-parentheses): `parameters` is part of a type
#define CALL(name, Result, parameters) ((Result(*) parameters)library_addresses[SYMBOL_##name])

/* It is given the six registers that carry arguments, before the function runs. If it returns true,
 * the function does not run, and gives 0. */
typedef bool Observer(void *const *arguments);

/* Lets a replacement pass on arguments whose types it does not know: six registers, and these. */
typedef struct {
    uintptr_t words[32];
} StackArguments;

typedef struct {
    Symbol symbol;
    void *registers[6];
    const StackArguments *stack;
} Call;

typedef struct {
    void *function;
    void *context;
} FunctionRef;

void library_read(const char *path, uintptr_t bias, const WireSymbol *symbols);

/* Each is false if the library lacks the function, or if it cannot be patched safely. */
bool library_observe(Symbol symbol, Observer *observer);
/* The linker may have folded like functions into this one. For an observer that can tell. */
bool library_observe_even_if_shared(Symbol symbol, Observer *observer);
bool library_replace(Symbol symbol, void *replacement);
/* `wrapper` runs in the function's place, and calls library_forward. */
bool library_wrap(Symbol symbol, uintptr_t (*wrapper)(const Call *call));
uintptr_t library_forward(const Call *call);

/* Whether no other function has been folded into it. */
bool library_is_alone(Symbol symbol);
bool library_is_hooked(Symbol symbol);
const char *library_name_of(Symbol symbol);

/* The index of the function in the table of `object`'s class, or -1. */
int library_slot(const void *object, Symbol symbol);

/* Tells irstep of something that will not be recorded. */
void library_lose(const char *what);

/* Of a LogicalResult or a bool, only the low byte counts. */
static inline bool is_true(uintptr_t result) {
    return (result & 0xff) != 0;
}

/* Whether `work` ran without a crash: see probe/signals.h. */
bool survives(void (*work)(void *), void *context);
void crash_if_guarded(void);
void cover_fatal_signals(void (*listener)(int number, bool is_out_of_memory, void *machine));

#endif
