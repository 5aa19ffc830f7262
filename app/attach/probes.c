#include "app/attach/probes.h"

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

bool probes_is_mlir_library(const char *library) {
    g_autofree char *name = g_path_get_basename(library);
    return g_str_has_prefix(name, "libMLIR.so") || g_str_has_prefix(name, "libMLIRIR.so");
}

char *probes_identity(const char *library, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(library, FALSE, error);
    if (!file)
        return NULL;
    size_t size = g_mapped_file_get_length(file);
    guint64 hash = XXH3_64bits_withSeed(g_mapped_file_get_contents(file),
                                        MIN(size, (size_t)IDENTIFYING_BYTES), size);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
}

char *probes_cache_directory(const char *identity) {
    return g_build_filename(g_get_user_cache_dir(), "irstep", "probes-" PACKAGE_VERSION, identity,
                            NULL);
}

char *probes_find(const char *library, GError **error) {
    if (!probes_is_mlir_library(library)) {
        error_fail(error,
                   "%s has MLIR linked into it statically, and no probe.\n"
                   "For the way to attach, run: irstep doctor -- %s",
                   library, library);
        return NULL;
    }
    g_autofree char *identity = probes_identity(library, error);
    if (!identity)
        return NULL;
    g_autofree char *label = probes_own_file("irstep-probe.id");
    g_autofree char *own_identity = NULL;
    if (label && g_file_get_contents(label, &own_identity, NULL, NULL) &&
        g_str_equal(g_strstrip(own_identity), identity)) {
        char *own = probes_own_file("irstep-probe.so");
        if (own)
            return own;
    }
    g_autofree char *directory = probes_cache_directory(identity);
    g_autofree char *cached = g_build_filename(directory, "irstep-probe.so", NULL);
    if (g_file_test(cached, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&cached);
    g_autofree char *prefix = g_canonicalize_filename("../..", library);
    error_fail(error,
               "the compiler uses %s, and irstep has no probe for that build of MLIR.\n"
               "Build one with: irstep probe build %s",
               library, prefix);
    return NULL;
}

static char *find_preload(void) {
    return probes_own_file("irstep-preload.so");
}

const LaunchProbes probes_for_launch = {find_preload, probes_find};
