#include "app/attach/hooks.h"

#include "app/attach/prototype.h"

typedef enum {
#define FEATURE(name, base, loss) FEATURE_##name,
#include "probe/hooks.def"
    FEATURE_COUNT
} Feature;

static const struct {
    Feature base;
    const char *loss;
} FEATURES[] = {
#define FEATURE(name, base, loss) {FEATURE_##base, loss},
#include "probe/hooks.def"
};

static const struct {
    const char *name;
    Feature feature;
    enum { NEEDED, OR_NEXT, OPTIONAL, LIBRARY } need;
    const char *function;
} HOOKS[] = {
#define HOOK(name, feature, need, function, ...) {#name, FEATURE_##feature, need, function},
#include "probe/hooks.def"
};

static const struct {
    int first, last;
    const char *symbol;
} RELEASED[] = {
#define RELEASED(name, first, last, symbol) {first, last, symbol},
#include "probe/released.def"
#undef RELEASED
};

static const char WRAP_PREFIX[] = "__wrap_";

void hooks_clear(Hooks *hooks) {
    for (Hook hook = 0; hook < HOOK_COUNT; hook++) {
        g_free(hooks->symbols[hook]);
        g_free(hooks->files[hook]);
        g_free(hooks->misfits[hook]);
    }
}

/* Whether the symbol's first two names are the function's. Few are, and demangling is slow. */
static bool may_be(const char *symbol, const char *function) {
    for (int i = 0; i < 2; i++) {
        while (g_ascii_isdigit(*symbol))
            symbol++;
        for (; g_ascii_isalnum(*function) || *function == '_'; function++)
            if (*symbol++ != *function)
                return false;
        function += *function == ':' ? strlen("::") : 0;
    }
    return true;
}

/* Sets the empty ones among `misfits`, if given, of the hooks that have only the symbol's name. */
static Hook identify(const char *symbol, char **misfits) {
    if (!g_str_has_prefix(symbol, "_ZN"))
        return HOOK_COUNT;
    const char *names = symbol + strlen("_ZN") + (symbol[strlen("_ZN")] == 'K');
    g_autofree char *demangled = NULL;
    PrototypeLikeness likeness[HOOK_COUNT] = {PROTOTYPE_OTHER};
    for (Hook hook = 0; hook < HOOK_COUNT; hook++) {
        if (!may_be(names, HOOKS[hook].function))
            continue;
        if (!demangled && !(demangled = prototype_demangle(symbol)))
            return HOOK_COUNT;
        likeness[hook] = prototype_compare(HOOKS[hook].function, demangled);
        /* Of the variants of a destructor, callers use the one for a complete object. */
        if (likeness[hook] == PROTOTYPE_SAME)
            return !strchr(demangled, '~') || g_str_has_suffix(symbol, "D1Ev") ? hook : HOOK_COUNT;
    }
    for (Hook hook = 0; demangled && misfits && hook < HOOK_COUNT; hook++)
        if (likeness[hook] == PROTOTYPE_SAME_NAME && !misfits[hook])
            misfits[hook] = g_strdup(demangled);
    return HOOK_COUNT;
}

typedef struct {
    Hooks *hooks;
    const char *file, *prefix;
} Search;

static void consider(const ElfSymbol *symbol, void *context) {
    const Search *search = context;
    if (!symbol->is_defined || !symbol->is_function ||
        !g_str_has_prefix(symbol->name, search->prefix))
        return;
    const char *name = symbol->name + strlen(search->prefix);
    Hook hook = identify(name, search->hooks->misfits);
    if (hook == HOOK_COUNT || search->hooks->symbols[hook])
        return;
    search->hooks->symbols[hook] = g_strdup(name);
    search->hooks->files[hook] = g_strdup(search->file);
}

bool hooks_search(Hooks *hooks, const char *file, ElfTable table, GError **error) {
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (!hooks->symbols[hook] && !strchr(HOOKS[hook].function, '('))
            hooks->symbols[hook] = g_strdup(HOOKS[hook].function);
    return elf_visit_symbols(file, table, consider, &(Search){hooks, file, ""}, error);
}

bool hooks_search_wrapped(Hooks *hooks, const char *file) {
    elf_visit_symbols(file, ELF_ALL, consider, &(Search){hooks, file, WRAP_PREFIX}, NULL);
    return hooks->symbols[HOOK_verify] != NULL;
}

static bool is_lacking(const Hooks *hooks, Hook hook) {
    if (HOOKS[hook].need != NEEDED)
        return false;
    while (!hooks->symbols[hook] && hook > 0 && HOOKS[hook - 1].need == OR_NEXT)
        hook--;
    return !hooks->symbols[hook];
}

static bool works(const Hooks *hooks, Feature feature) {
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (HOOKS[hook].feature == feature && is_lacking(hooks, hook))
            return false;
    return feature == FEATURE_CORE || works(hooks, FEATURES[feature].base);
}

bool hooks_in_use(const Hooks *hooks, Hook hook) {
    return hooks->symbols[hook] && works(hooks, HOOKS[hook].feature);
}

static void describe_lack(GString *out, const Hooks *hooks, Hook hook) {
    g_string_append_printf(out, "\n  it lacks %s", HOOKS[hook].function);
    if (hooks->misfits[hook])
        g_string_append_printf(out, "\n   and has %s", hooks->misfits[hook]);
}

bool hooks_check(const Hooks *hooks, const char *mlir, GError **error) {
    for (Hook hook = 0; hook < HOOK_COUNT; hook++) {
        if (HOOKS[hook].feature != FEATURE_CORE || !is_lacking(hooks, hook))
            continue;
        g_autoptr(GString) lack = g_string_new("");
        describe_lack(lack, hooks, hook);
        return error_fail(error, "the probe cannot work with %s:%s", mlir, lack->str);
    }
    return true;
}

char *hooks_describe_losses(const Hooks *hooks, bool with_functions) {
    GString *out = g_string_new("");
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (works(hooks, feature))
            continue;
        g_string_append_printf(out, "With this MLIR, irstep does not record %s.",
                               FEATURES[feature].loss);
        for (Hook hook = 0; hook < HOOK_COUNT; hook++)
            if (HOOKS[hook].feature == feature && is_lacking(hooks, hook) && with_functions)
                describe_lack(out, hooks, hook);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

char *hooks_list(const Hooks *hooks) {
    GString *out = g_string_new("");
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hooks_in_use(hooks, hook))
            g_string_append_printf(out, "%sFOUND(%s, \"%s\")", out->len ? "\n" : "",
                                   HOOKS[hook].name, hooks->symbols[hook]);
    return g_string_free(out, FALSE);
}

static void add_link_flag(GString *out, const char *symbol) {
    g_string_append_printf(out, "%s-Wl,--wrap=%s", out->len ? "\n" : "", symbol);
}

char *hooks_link_flags(const Hooks *hooks) {
    GString *out = g_string_new("");
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hooks_in_use(hooks, hook))
            add_link_flag(out, hooks->symbols[hook]);
    return g_string_free(out, FALSE);
}

char *hooks_released_link_flags(const char *version, GError **error) {
    gint64 major = 0;
    if (!g_ascii_string_to_signed(version, 10, RELEASED[0].first, RELEASED[0].last, &major, NULL)) {
        error_set(error, ERROR_USAGE,
                  "give MLIR's major version, from %d to %d, not '%s'. For any other MLIR, link "
                  "with 'irstep probe link'",
                  RELEASED[0].first, RELEASED[0].last, version);
        return NULL;
    }
    GString *out = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(RELEASED); i++)
        if (RELEASED[i].first <= major && major <= RELEASED[i].last)
            add_link_flag(out, RELEASED[i].symbol);
    return g_string_free(out, FALSE);
}
