#include "probe/patched/library/library.h"

#include <dlfcn.h>
#include <glib.h>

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
    if (!library_misses(symbol))
        return false;
    const char *refusal =
        patch_function(&library.addresses[symbol], file.symbols[symbol].size, target);
    if (refusal) {
        g_autofree char *loss =
            g_strdup_printf("calls of %.*s, as %s", (int)strcspn(NAMES[symbol] + 1, "(") + 1,
                            NAMES[symbol], refusal);
        report_loss(loss);
    }
    return library.is_hooked[symbol] = !refusal;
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

bool library_wrap(Symbol symbol, Wrapper *wrapper) {
    return library_is_alone(symbol) &&
           hook(symbol, (PatchTarget){.wrapper = wrapper, .symbol = (int)symbol});
}

bool library_forward(void *context) {
    Call *call = context;
    call->result = patch_forward(call, library.addresses[call->symbol]);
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
