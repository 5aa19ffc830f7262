#include "app/attach/probes.h"

#include "app/attach/embedded.h"
#include "app/attach/mlir_build.h"
#include "app/attach/packaged.h"

#include <xxhash.h>

/* The start of a library holds its build id, if it has one, and the address of each symbol. */
enum { IDENTIFYING_BYTES = 1 << 20 };

static char *find_near_program(const char *name, const char *const *places) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(program ? program : ".");
    for (size_t i = 0; places[i]; i++) {
        g_autofree char *place = g_canonicalize_filename(places[i], directory);
        g_autofree char *path = g_build_filename(place, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

char *probes_own_file(const char *name) {
    return find_near_program(
        name, (const char *const[]){".", "../libexec/irstep", IRSTEP_LIBEXEC_DIRECTORY, NULL});
}

char *probes_source_directory(GError **error) {
    g_autofree char *unit =
        find_near_program("probe/probe.cpp", (const char *const[]){"..", ".", "../share/irstep",
                                                                   IRSTEP_DATA_DIRECTORY, NULL});
    if (unit)
        return g_canonicalize_filename("../..", unit);
    error_fail(error, "the probe's source is not in %s: install irstep again",
               IRSTEP_DATA_DIRECTORY);
    return NULL;
}

static char *hexadecimal(guint64 hash) {
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
}

char *probes_identity(const char *library, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(library, FALSE, error);
    if (!file)
        return NULL;
    size_t size = g_mapped_file_get_length(file);
    return hexadecimal(XXH3_64bits_withSeed(g_mapped_file_get_contents(file),
                                            MIN(size, (size_t)IDENTIFYING_BYTES), size));
}

bool probes_is_linked_into(const char *path) {
    return elf_has_text(path, WIRE_SOCKET_VARIABLE);
}

/* A sum, so that the order of a directory's entries does not count. */
static guint64 hash_sources(const char *directory, const char *name) {
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    g_autofree char *text = NULL;
    size_t size = 0;
    guint64 sum = 0;
    for (const char *entry; listing && (entry = g_dir_read_name(listing));)
        sum += hash_sources(path, entry);
    if (g_regex_match_simple("\\.(c|cpp|h|def|inc)$", name, 0, 0) &&
        g_file_get_contents(path, &text, &size, NULL))
        sum += XXH3_64bits_withSeed(text, size, g_str_hash(name));
    return sum;
}

static char *cache_of_this_source(GError **error) {
    g_autofree char *source = probes_source_directory(error);
    if (!source)
        return NULL;
    g_autofree char *hash =
        hexadecimal(hash_sources(source, "probe") + hash_sources(source, "ir/wire.h"));
    return g_build_filename(g_get_user_cache_dir(), "irstep", "probes", hash, NULL);
}

char *probes_cache_directory(const char *key, GError **error) {
    g_autofree char *cache = cache_of_this_source(error);
    g_autofree char *name = hexadecimal(XXH3_64bits(key, strlen(key)));
    return cache ? g_build_filename(cache, name, NULL) : NULL;
}

char *probes_describe_inputs(const char *core, char *const *names) {
    g_autofree char *directory = g_path_get_dirname(core);
    g_auto(GStrv) parts = mlir_shared_parts(core);
    GString *text = g_string_new("");
    /* A library that is built later may bring hooks. */
    g_string_append_printf(text, "%u\n", g_strv_length(parts));
    for (; *names; names++) {
        g_autofree char *path = g_build_filename(directory, *names, NULL);
        g_autofree char *identity = probes_identity(path, NULL);
        g_string_append_printf(text, "%s %s\n", identity ? identity : "none", *names);
    }
    return g_string_free(text, FALSE);
}

static bool entry_fits(const char *entry, const char *core) {
    g_autofree char *path = g_build_filename(entry, PROBES_INPUTS_FILE, NULL);
    g_autofree char *then = NULL;
    if (!g_file_get_contents(path, &then, NULL, NULL))
        return false;
    g_auto(GStrv) lines = g_strsplit(then, "\n", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **line = lines; *line; line++)
        if (strchr(*line, ' '))
            g_strv_builder_add(builder, strchr(*line, ' ') + 1);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *now = probes_describe_inputs(core, names);
    return g_strcmp0(*names, strrchr(core, '/') + 1) == 0 && g_str_equal(now, then);
}

static char *find_own(const char *library) {
    g_autofree char *identity = probes_identity(library, NULL);
    g_autofree char *label = probes_own_file("irstep-probe.id");
    g_autofree char *own_identity = NULL;
    return label && g_file_get_contents(label, &own_identity, NULL, NULL) &&
                   g_strcmp0(g_strstrip(own_identity), identity) == 0
               ? probes_own_file(PROBES_PROBE_FILE)
               : NULL;
}

/* Every entry is tried, since a copy of an MLIR may lie elsewhere, without its headers. */
static char *find_cached(const char *library, GError **error) {
    g_autofree char *cache = cache_of_this_source(error);
    g_autoptr(GDir) entries = cache ? g_dir_open(cache, 0, NULL) : NULL;
    g_autofree char *log = NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *entry = g_build_filename(cache, name, NULL);
        g_autofree char *probe = g_build_filename(entry, PROBES_PROBE_FILE, NULL);
        g_autofree char *failure = g_build_filename(entry, PROBES_FAILURE_FILE, NULL);
        if (!entry_fits(entry, library))
            continue;
        if (g_file_test(probe, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&probe);
        if (!log && g_file_test(failure, G_FILE_TEST_EXISTS))
            log = g_steal_pointer(&failure);
    }
    g_autofree char *quoted = launch_quote((char *[]){(char *)library, NULL});
    if (log)
        error_fail(error,
                   "the probe did not compile for %s: see %s\n"
                   "To try again, perhaps with another $CXX: irstep probe build %s",
                   library, log, quoted);
    return NULL;
}

char *probes_find(const char *library, GError **error) {
    if (!mlir_is_shared_core(library))
        return NULL;
    char *own = find_own(library);
    return own ? own : find_cached(library, error);
}

static char *find_preload(void) {
    return probes_own_file("irstep-preload.so");
}

static GStrv builder_for(const char *library) {
    char *command[] = {"/proc/self/exe", "probe", "build", (char *)library, NULL};
    return mlir_is_shared_core(library) ? g_strdupv(command) : NULL;
}

static GBytes *patch_for(const char *file) {
    WireSymbol symbols[WIRE_MAX_SYMBOLS];
    g_autofree char *probe = probes_own_file(EMBEDDED_PROBE_FILE);
    if (!probe || !embedded_find(file, symbols))
        return NULL;
    GString *answer = g_string_new_len(probe, (gssize)strlen(probe) + 1);
    return g_string_free_to_bytes(
        g_string_append_len(answer, (const char *)symbols, sizeof symbols));
}

static bool has_mlir(const char *program) {
    return elf_has_text(program, "libMLIR") || elf_has_text(program, EMBEDDED_VERIFIER_TEXT);
}

const LaunchProbes probes_for_launch = {
    find_preload, probes_find, builder_for, patch_for, packaged_explain_silence, has_mlir};
