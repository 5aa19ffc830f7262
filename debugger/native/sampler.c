#include "debugger/native/sampler.h"

#include "debugger/native/names.h"
#include "debugger/native/unwind.h"

/* MLIR itself calls LLVM's containers and streams, but never so deeply. */
enum { MOST_FRAMES = 512, LEAST_FRAMES_OF_LLVM = 5 };

/* All that is known of one address in one binary. */
typedef struct {
    UnwindRule rule;
    const char *function; /* the sampler's copy; NULL if it has no name worth showing */
    bool is_probe;
} Site;

struct NativeSampler {
    const Native *native;
    HistoryRecorder *recorder;
    GHashTable *sites;     /* by binary: a table of Site *, by address */
    GStringChunk *names;   /* each once */
    GHashTable *functions; /* the numbers of the names that are stored */
};

static void unref_table(void *table) {
    g_hash_table_unref(table);
}

NativeSampler *native_sampler_new(const Native *native, HistoryRecorder *recorder) {
    enum { CHUNK_BYTES = 1 << 14 };
    NativeSampler *sampler = g_new(NativeSampler, 1);
    *sampler =
        (NativeSampler){native, recorder, g_hash_table_new_full(NULL, NULL, NULL, unref_table),
                        g_string_chunk_new(CHUNK_BYTES), g_hash_table_new(NULL, NULL)};
    return sampler;
}

void native_sampler_free(NativeSampler *sampler) {
    g_hash_table_unref(sampler->sites);
    g_hash_table_unref(sampler->functions);
    g_string_chunk_free(sampler->names);
    g_free(sampler);
}

/* These only call back into the code that called them, or belong to its containers. */
static bool is_plumbing(const char *function) {
    static const char *const PREFIXES[] = {"std::", "__gnu_cxx::", "llvm::function_ref",
                                           "llvm::detail::UniqueFunctionBase",
                                           "mlir::detail::walk"};
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++)
        if (g_str_has_prefix(function, PREFIXES[i]))
            return true;
    return false;
}

/* So that all the instances of a template count as one function. The caller frees it. */
static char *without_arguments(const char *function) {
    GString *name = g_string_new("");
    int depth = 0;
    for (const char *at = function; *at; at++) {
        if (depth == 0 && g_str_has_prefix(at, "operator")) {
            g_string_append_len(name, at, (gssize)strcspn(at, ":"));
            at += strcspn(at, ":") - 1;
            continue;
        }
        depth += *at == '<';
        if (depth == 0)
            g_string_append_c(name, *at);
        depth -= *at == '>' && depth > 0;
    }
    return g_string_free(name, FALSE);
}

static Site describe_site(const NativeSampler *sampler, NativeBinary *binary, uint64_t address) {
    const char *symbol = native_binary_symbol(binary, address);
    g_autofree char *readable = native_readable_name(symbol ? symbol : "");
    g_autofree char *name = without_arguments(readable);
    bool is_probe = native_is_probe(
        &(BacktraceFrame){.function = name, .binary = (char *)native_binary_path(binary)});
    bool is_shown = *name && !is_probe && !is_plumbing(name);
    return (Site){unwind_rule(binary, address),
                  is_shown ? g_string_chunk_insert_const(sampler->names, name) : NULL, is_probe};
}

/* NULL if no known binary holds it. */
static const Site *site_at(const NativeSampler *sampler, uint32_t process, uint64_t address) {
    NativeBinary *binary = native_binary_at(sampler->native, process, address, &address);
    if (!binary)
        return NULL;
    GHashTable *sites = g_hash_table_lookup(sampler->sites, binary);
    if (!sites) {
        sites = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(sampler->sites, binary, sites);
    }
    Site *site = g_hash_table_lookup(sites, GSIZE_TO_POINTER(address));
    if (!site) {
        site = g_new(Site, 1);
        *site = describe_site(sampler, binary, address);
        g_hash_table_insert(sites, GSIZE_TO_POINTER(address), site);
    }
    return site;
}

/* The names, innermost first, up to the pass manager. NULL if the time was the probe's. */
static GPtrArray *functions_on(const NativeSampler *sampler, const WireStackCopy *copy) {
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    WireRegisters registers = copy->registers;
    for (int depth = 0; depth < MOST_FRAMES; depth++) {
        /* A return address may belong to the function after the call. */
        const Site *site = site_at(sampler, copy->process, registers.code - (depth > 0));
        if (site && site->is_probe && depth == 0)
            return NULL;
        if (!site || g_strcmp0(site->function, "mlir::detail::OpToOpPassAdaptor::run") == 0)
            break;
        if (site->function)
            g_ptr_array_add(functions, (void *)site->function);
        if (!unwind_step(&site->rule, copy, &registers))
            break;
    }
    return g_steal_pointer(&functions);
}

void native_sampler_record(NativeSampler *sampler, const WireStackCopy *copy) {
    g_autoptr(GPtrArray) functions =
        history_recorder_is_in_pass(sampler->recorder) ? functions_on(sampler, copy) : NULL;
    if (!functions)
        return;
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < functions->len; i++) {
        void *name = functions->pdata[i];
        uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(sampler->functions, name));
        if (!number) {
            number = g_hash_table_size(sampler->functions) + 1;
            g_hash_table_insert(sampler->functions, name, GUINT_TO_POINTER(number));
            history_recorder_function(sampler->recorder, number, name);
        }
        g_array_append_val(numbers, number);
    }
    history_recorder_sample(sampler->recorder, numbers);
}

HistoryWork native_sampler_work(NativeSampler *sampler, const WireStackCopy *copy) {
    g_autoptr(GPtrArray) functions = functions_on(sampler, copy);
    guint frames_of_llvm = 0;
    for (guint i = 0; functions && i < functions->len; i++) {
        if (g_str_has_prefix(functions->pdata[i], "mlir::"))
            return frames_of_llvm < LEAST_FRAMES_OF_LLVM ? HISTORY_WORK_MLIR : HISTORY_WORK_LLVM;
        frames_of_llvm += g_str_has_prefix(functions->pdata[i], "llvm::");
    }
    return frames_of_llvm ? HISTORY_WORK_LLVM : HISTORY_WORK_OWN;
}
