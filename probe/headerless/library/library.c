#include "probe/headerless/library/library.h"

#include "probe/headerless/library/patch.h"
#include "probe/link/greeting.h"
#include "probe/signals.h"

#include <dlfcn.h>
#include <glib.h>

/* No class that is searched has more virtual functions. What follows a table is readable too. */
enum { MOST_SLOTS = 24 };

static const char *const NAMES[] = {
#define SYMBOL(name, function) function,
#include "probe/headerless/library/symbols.def"
};

G_STATIC_ASSERT((int)SYMBOL_COUNT <= (int)WIRE_MAX_SYMBOLS);

void *library_addresses[SYMBOL_COUNT];

static struct {
    WireSymbol symbols[SYMBOL_COUNT];
    bool is_hooked[SYMBOL_COUNT];
    uintptr_t (*wrappers[SYMBOL_COUNT])(const Call *);
} library;

void library_read(const char *path, uintptr_t bias, const WireSymbol *symbols) {
    memcpy(library.symbols, symbols, sizeof library.symbols);
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    for (Symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        if (symbols[symbol].address) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            library_addresses[symbol] = (void *)(bias + symbols[symbol].address);
        else if (!strchr(NAMES[symbol], '('))
            library_addresses[symbol] = dlsym(handle ? handle : RTLD_DEFAULT, NAMES[symbol]);
    }
    dlerror();
}

bool library_is_alone(Symbol symbol) {
    return !library.symbols[symbol].is_shared;
}

static bool hook(Symbol symbol, PatchTarget target) {
    return library.is_hooked[symbol] =
               library_addresses[symbol] &&
               patch_function(&library_addresses[symbol], library.symbols[symbol].size, target);
}

bool library_observe(Symbol symbol, Observer *observer) {
    return library_is_alone(symbol) && library_observe_even_if_shared(symbol, observer);
}

bool library_observe_even_if_shared(Symbol symbol, Observer *observer) {
    return hook(symbol, (PatchTarget){.observer = observer});
}

bool library_replace(Symbol symbol, void *replacement) {
    return library_is_alone(symbol) && hook(symbol, (PatchTarget){.replacement = replacement});
}

#define SYMBOL(name, function)                                                                     \
    static uintptr_t wrap_##name(void *first, void *second, void *third, void *fourth,             \
                                 void *fifth, void *sixth, StackArguments stack) {                 \
        return library.wrappers[SYMBOL_##name](                                                    \
            &(Call){SYMBOL_##name, {first, second, third, fourth, fifth, sixth}, &stack});         \
    }
#include "probe/headerless/library/symbols.def"

typedef uintptr_t AnyFunction(void *, void *, void *, void *, void *, void *, StackArguments);

bool library_wrap(Symbol symbol, uintptr_t (*wrapper)(const Call *)) {
    static AnyFunction *const ENTRIES[] = {
#define SYMBOL(name, function) wrap_##name,
#include "probe/headerless/library/symbols.def"
    };
    library.wrappers[symbol] = wrapper;
    return library_replace(symbol, (void *)ENTRIES[symbol]);
}

uintptr_t library_forward(const Call *call) {
    void *const *with = call->registers;
    return ((AnyFunction *)library_addresses[call->symbol])(with[0], with[1], with[2], with[3],
                                                            with[4], with[5], *call->stack);
}

bool library_is_hooked(Symbol symbol) {
    return library.is_hooked[symbol];
}

const char *library_name_of(Symbol symbol) {
    return NAMES[symbol];
}

int library_slot(const void *object, Symbol symbol) {
    void *const *table = *(void *const *const *)object;
    for (int slot = 0; library_addresses[symbol] && slot < MOST_SLOTS; slot++)
        if (table[slot] == library_addresses[symbol])
            return slot;
    return -1;
}

void library_lose(const char *what) {
    int link = probe_greet("loses", what);
    if (link >= 0)
        close(link);
}

bool survives(void (*work)(void *), void *context) {
    return guard_survives(work, context);
}

void crash_if_guarded(void) {
    guard_crash();
}

void cover_fatal_signals(void (*listener)(int, bool, void *)) {
    guard_state.listener = listener;
    guard_state.bad_alloc_reporter = (uintptr_t)library_addresses[SYMBOL_reportBadAlloc];
    guard_install();
}
