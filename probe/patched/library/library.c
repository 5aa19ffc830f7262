#include "probe/patched/library/library.h"

#include "probe/patched/library/patch.h"

#include <dlfcn.h>

/* No class that is searched has more virtual functions. What follows a table is readable too. */
enum { MOST_SLOTS = 24 };

static const char *const NAMES[] = {
#define SYMBOL(name, function) function,
#include "probe/patched/library/symbols.def"
};

_Static_assert((int)SYMBOL_COUNT <= (int)WIRE_MAX_SYMBOLS, "irstep sends a row for each");

struct Library library;

static struct {
    WireSymbol symbols[SYMBOL_COUNT];
    void *addresses[SYMBOL_COUNT]; /* as they were before any hook */
    void (*wrappers[SYMBOL_COUNT])(Call *);
} file;

void library_read(const char *path, uintptr_t bias, const WireSymbol *symbols) {
    memcpy(file.symbols, symbols, sizeof file.symbols);
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    for (Symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        if (symbols[symbol].address) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            file.addresses[symbol] = (void *)(bias + symbols[symbol].address);
        else if (!strchr(NAMES[symbol], '('))
            file.addresses[symbol] = dlsym(handle ? handle : RTLD_DEFAULT, NAMES[symbol]);
        library.addresses[symbol] = file.addresses[symbol];
    }
    dlerror();
}

bool library_is_alone(Symbol symbol) {
    return !file.symbols[symbol].is_shared;
}

bool library_misses(Symbol symbol) {
    for (Symbol other = 0; other < SYMBOL_COUNT; other++)
        if (library.is_hooked[other] && file.addresses[other] == file.addresses[symbol])
            return false;
    return file.addresses[symbol] != NULL;
}

static bool hook(Symbol symbol, PatchTarget target) {
    return library.is_hooked[symbol] =
               library_misses(symbol) &&
               patch_function(&library.addresses[symbol], file.symbols[symbol].size, target);
}

bool library_observe(Symbol symbol, Observer *observer) {
    return library_is_alone(symbol) && library_observe_even_if_shared(symbol, observer);
}

bool library_observe_even_if_shared(Symbol symbol, Observer *observer) {
    return hook(symbol, (PatchTarget){.observer = observer});
}

bool library_replace(Symbol symbol, void *replacement) {
    return library_is_alone(symbol) && library_replace_even_if_shared(symbol, replacement);
}

bool library_replace_even_if_shared(Symbol symbol, void *replacement) {
    return hook(symbol, (PatchTarget){.replacement = replacement});
}

#define SYMBOL(name, function)                                                                     \
    static uintptr_t wrap_##name(void *first, void *second, void *third, void *fourth,             \
                                 void *fifth, void *sixth, StackArguments stack) {                 \
        Call call = {SYMBOL_##name, {first, second, third, fourth, fifth, sixth}, &stack, 0};      \
        file.wrappers[SYMBOL_##name](&call);                                                       \
        return call.result;                                                                        \
    }
#include "probe/patched/library/symbols.def"

typedef uintptr_t AnyFunction(void *, void *, void *, void *, void *, void *, StackArguments);

bool library_wrap(Symbol symbol, void (*wrapper)(Call *)) {
    static AnyFunction *const ENTRIES[] = {
#define SYMBOL(name, function) wrap_##name,
#include "probe/patched/library/symbols.def"
    };
    file.wrappers[symbol] = wrapper;
    return library_replace(symbol, (void *)ENTRIES[symbol]);
}

bool library_forward(void *context) {
    Call *call = context;
    void *const *with = call->registers;
    call->result = ((AnyFunction *)library.addresses[call->symbol])(
        with[0], with[1], with[2], with[3], with[4], with[5], *call->stack);
    return is_true(call->result);
}

const char *library_name_of(Symbol symbol) {
    return NAMES[symbol];
}

int library_slot(void *const *table, Symbol symbol) {
    for (int slot = 0; file.addresses[symbol] && slot < MOST_SLOTS; slot++)
        if (table[slot] == file.addresses[symbol])
            return slot;
    return -1;
}
