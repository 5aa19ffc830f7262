#include "app/attach/embedded.h"

#include "app/attach/elf_file.h"
#include "app/attach/mlir_build.h"
#include "app/attach/prototype.h"

#include <sys/stat.h>

typedef enum {
#define SYMBOL(name, function) SYMBOL_##name,
#include "probe/patched/library/symbols.def"
    SYMBOL_COUNT
} Symbol;

static const char *const FUNCTIONS[] = {
#define SYMBOL(name, function) function,
#include "probe/patched/library/symbols.def"
};

static const char THUNK[] = "non-virtual thunk to ";

/* A library has half a million symbols, and demangling is slow. So a symbol is compared only with
 * the rows that start with the same two names, and whose other names it has too. */
typedef struct {
    Symbol symbol;
    GStrv names; /* as they are mangled */
} Row;

typedef struct {
    GHashTable *rows;      /* by their first two names: an array of Row */
    GHashTable *addresses; /* of what was found: its Symbol + 1 */
    WireSymbol *symbols;
    bool has_probe;
} Search;

static GStrv mangled_names(const char *function) {
    g_autoptr(GString) text =
        g_string_new(function + (g_str_has_prefix(function, THUNK) ? strlen(THUNK) : 0));
    g_string_replace(text, "(anonymous namespace)", "_GLOBAL__N_1", 0);
    g_string_replace(text, ", void>", "", 0);
    g_string_truncate(text, strcspn(text->str, "("));
    g_auto(GStrv) words = g_strsplit_set(text->str, ":<>.~", -1);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **word = words; *word; word++) {
        g_autofree char *name = g_strdup_printf("%zu%s", strlen(*word), *word);
        if (**word)
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

/* A hash of the first two names of a nested one, or 0. */
static guint key_of(const char *symbol) {
    if (symbol[0] != '_' || symbol[1] != 'Z')
        return 0;
    const char *at = symbol + 2;
    at += at[0] == 'T' && (at[1] == 'h' || at[1] == 'V') ? strcspn(at, "N") : *at == 'Z';
    if (*at++ != 'N')
        return 0;
    at += *at == 'K';
    guint hash = 1;
    for (int i = 0; i < 2; i++) {
        size_t length = 0;
        for (; g_ascii_isdigit(*at); at++)
            length = (length * 10) + (size_t)(*at - '0');
        for (; length > 0 && *at; length--)
            hash = (hash * 33) + (guchar)*at++;
    }
    return hash;
}

static void clear_row(void *row) {
    g_strfreev(((Row *)row)->names);
}

static void unref_rows(void *rows) {
    g_array_unref(rows);
}

static GHashTable *index_rows(void) {
    GHashTable *index = g_hash_table_new_full(NULL, NULL, NULL, unref_rows);
    for (Symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        const char *function = FUNCTIONS[symbol];
        Row row = {symbol, strchr(function, '(') ? mangled_names(function) : NULL};
        g_autofree char *start =
            row.names ? g_strconcat("_ZN", row.names[0], row.names[1], NULL) : g_strdup(function);
        void *key = GUINT_TO_POINTER(key_of(start));
        if (!g_hash_table_contains(index, key)) {
            g_hash_table_insert(index, key, g_array_new(FALSE, FALSE, sizeof row));
            g_array_set_clear_func(g_hash_table_lookup(index, key), clear_row);
        }
        g_array_append_val(g_hash_table_lookup(index, key), row);
    }
    return index;
}

/* After a dot, a compiler says how it has derived a symbol. Only these keep the function whole. */
static char *without_suffix(const char *symbol) {
    const char *dot = strchr(symbol, '.');
    if (dot && !g_str_has_prefix(dot, ".llvm.") && !g_str_equal(dot, ".localalias") &&
        !g_str_has_prefix(dot, ".lto_priv."))
        return NULL;
    return g_strndup(symbol, strcspn(symbol, "."));
}

static bool is_row(const Row *row, const char *symbol) {
    for (char **name = row->names ? row->names + 2 : NULL; name && *name; name++)
        if (!strstr(symbol, *name))
            return false;
    g_autofree char *whole = without_suffix(symbol);
    if (!whole || !row->names)
        return whole && g_str_equal(whole, FUNCTIONS[row->symbol]);
    g_autofree char *demangled = prototype_demangle(whole);
    /* The third kind of destructor frees the object too. */
    return demangled && !g_str_has_suffix(whole, "D0Ev") &&
           prototype_compare(FUNCTIONS[row->symbol], demangled) == PROTOTYPE_SAME;
}

static void consider(const ElfSymbol *symbol, void *context) {
    Search *search = context;
    guint key = symbol->is_defined ? key_of(symbol->name) : 0;
    const GArray *rows = key ? g_hash_table_lookup(search->rows, GUINT_TO_POINTER(key)) : NULL;
    search->has_probe |= !key && g_str_has_prefix(symbol->name, "__wrap__ZN4mlir");
    for (guint i = 0; rows && i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        if (search->symbols[row->symbol].address || !is_row(row, symbol->name))
            continue;
        search->symbols[row->symbol] = (WireSymbol){symbol->address, (uint32_t)symbol->size, false};
        if (symbol->is_function)
            g_hash_table_insert(search->addresses, GSIZE_TO_POINTER(symbol->address),
                                GUINT_TO_POINTER(row->symbol + 1));
    }
}

static void find_folded(const ElfSymbol *symbol, void *context) {
    const Search *search = context;
    guint found = symbol->is_function ? GPOINTER_TO_UINT(g_hash_table_lookup(
                                            search->addresses, GSIZE_TO_POINTER(symbol->address)))
                                      : 0;
    if (!found)
        return;
    g_autofree char *whole = without_suffix(symbol->name);
    g_autofree char *demangled = whole ? prototype_demangle(whole) : NULL;
    if (demangled && strchr(FUNCTIONS[found - 1], '(') &&
        prototype_compare(FUNCTIONS[found - 1], demangled) != PROTOTYPE_SAME)
        for (Symbol each = 0; each < SYMBOL_COUNT; each++)
            search->symbols[each].is_shared |= search->symbols[each].address == symbol->address;
}

static bool search_symbols(const char *path, WireSymbol symbols[WIRE_MAX_SYMBOLS]) {
    memset(symbols, 0, WIRE_MAX_SYMBOLS * sizeof *symbols);
    if (mlir_is_shared_core(path))
        return false;
    g_autoptr(GHashTable) rows = index_rows();
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    Search search = {rows, addresses, symbols, false};
    ElfTable table = ELF_ALL;
    elf_visit_symbols(path, table, consider, &search, NULL);
    /* A stripped program may export its MLIR for plugins, as Debian's mlir-translate does. */
    if (!search.has_probe && !symbols[SYMBOL_runPassManager].address && elf_is_program(path)) {
        elf_visit_symbols(path, table = ELF_EXPORTS, consider, &search, NULL);
        search.has_probe |=
            symbols[SYMBOL_runPassManager].address && elf_has_text(path, WIRE_SOCKET_VARIABLE);
    }
    if (search.has_probe || !symbols[SYMBOL_runPassManager].address ||
        !symbols[SYMBOL_verify].address)
        return false;
    elf_visit_symbols(path, table, find_folded, &search, NULL);
    return true;
}

/* It changes when the file is written or replaced. */
typedef struct {
    guint64 device, inode, size, seconds, nanoseconds;
} FileState;

static FileState state_of(const char *path) {
    struct stat file = {0};
    stat(path, &file);
    return (FileState){file.st_dev, file.st_ino, (guint64)file.st_size,
                       (guint64)file.st_ctim.tv_sec, (guint64)file.st_ctim.tv_nsec};
}

/* The search takes longer than a small compile does, so the cache keeps what it has found. */
bool embedded_find(const char *path, WireSymbol symbols[WIRE_MAX_SYMBOLS]) {
    struct {
        FileState files[2];
        WireSymbol symbols[WIRE_MAX_SYMBOLS];
    } entry = {.files = {state_of(path), state_of("/proc/self/exe")}};
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "irstep", "symbols", NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, path, -1);
    g_autofree char *file = g_build_filename(folder, name, NULL);
    g_autofree char *kept = NULL;
    size_t size = 0;
    if (g_file_get_contents(file, &kept, &size, NULL) && size == sizeof entry &&
        memcmp(kept, entry.files, sizeof entry.files) == 0) {
        memcpy(symbols, kept + sizeof entry.files, sizeof entry.symbols);
        return true;
    }
    if (!search_symbols(path, symbols))
        return false;
    memcpy(entry.symbols, symbols, sizeof entry.symbols);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        g_file_set_contents(file, (const char *)&entry, sizeof entry, NULL);
    return true;
}

EmbeddedState embedded_state(const char *path) {
    WireSymbol symbols[WIRE_MAX_SYMBOLS];
    if (embedded_find(path, symbols))
        return EMBEDDED_READABLE;
    return !mlir_is_shared_core(path) && elf_has_text(path, EMBEDDED_VERIFIER_TEXT) &&
                   !elf_has_text(path, WIRE_SOCKET_VARIABLE)
               ? EMBEDDED_STRIPPED
               : EMBEDDED_NONE;
}

void embedded_describe(GString *out, const char *path) {
    static const struct {
        Symbol one, other; /* either will do */
        const char *what;
    } PARTS[] = {
        {SYMBOL_runPass, SYMBOL_runPass, "passes"},
        {SYMBOL_printOp, SYMBOL_printOp, "the IR after each step, with the verifier's verdict"},
        {SYMBOL_matchAndRewrite, SYMBOL_matchAndRewrite, "patterns, by name"},
        {SYMBOL_fold, SYMBOL_fold, "folds"},
        {SYMBOL_convertPartly, SYMBOL_convertFully, "dialect conversions, and why one fails"},
        {SYMBOL_greedyMatchFailure, SYMBOL_conversionMatchFailure,
         "the reasons that patterns give for declining"},
        {SYMBOL_reportDiagnostic, SYMBOL_reportDiagnostic, "diagnostics"},
    };
    WireSymbol symbols[WIRE_MAX_SYMBOLS];
    embedded_find(path, symbols);
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++)
        g_string_append_printf(
            out, "  %-4s%s\n",
            symbols[PARTS[i].one].address || symbols[PARTS[i].other].address ? "yes" : "no",
            PARTS[i].what);
    g_string_append(out, "  no  " WIRE_HEADERLESS_LIMITS "\n");
}
