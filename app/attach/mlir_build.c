#include "app/attach/mlir_build.h"

#include <glob.h>

static const char *const CORE_PATTERNS[] = {"lib*/libMLIR.so*", "lib*/libMLIRIR.so*", NULL};
/* cmake/irstepConfig.cmake links the same. */
static const char *const HOOKED_ARCHIVES[] = {MLIR_CORE_ARCHIVE,
                                              "libMLIRAsmParser.a",
                                              "libMLIRControlFlowInterfaces.a",
                                              "libMLIRPass.a",
                                              "libMLIRRewrite.a",
                                              "libMLIRSideEffectInterfaces.a",
                                              "libMLIRTransformUtils.a",
                                              NULL};
static const char *const NEEDED_HEADERS[] = {"mlir/IR/Operation.h", "mlir/IR/BuiltinOps.h.inc",
                                             "llvm/ADT/StringRef.h", "llvm/Config/llvm-config.h",
                                             NULL};

void mlir_build_clear(MlirBuild *mlir) {
    g_free(mlir->library);
    hooks_clear(&mlir->hooks);
    g_strfreev(mlir->compiler);
    g_strfreev(mlir->flags);
}

/* The paths under `directory` that match, sorted. */
static GStrv matching(const char *directory, const char *pattern) {
    g_autoptr(GString) whole = g_string_new("");
    for (; *directory; directory++)
        g_string_append_printf(whole, "%s%c", strchr("\\*?[", *directory) ? "\\" : "", *directory);
    g_string_append_printf(whole, "/%s", pattern);
    glob_t found;
    GStrv paths =
        glob(whole->str, 0, NULL, &found) == 0 ? g_strdupv(found.gl_pathv) : g_new0(char *, 1);
    globfree(&found);
    return paths;
}

static bool has_stem(const char *library, const char *stem) {
    g_autofree char *name = g_path_get_basename(library);
    return g_str_has_prefix(name, stem);
}

bool mlir_is_shared_core(const char *library) {
    return has_stem(library, "libMLIR.so") || has_stem(library, "libMLIRIR.so");
}

char *mlir_shared_core(const char *place, GError **error) {
    if (g_file_test(place, G_FILE_TEST_IS_REGULAR) && mlir_is_shared_core(place))
        return realpath(place, NULL);
    for (const char *const *pattern = CORE_PATTERNS; *pattern; pattern++) {
        g_auto(GStrv) paths = matching(place, *pattern);
        for (char **path = paths; *path; path++)
            if (elf_is_object(*path))
                return realpath(*path, NULL);
    }
    error_fail(error,
               "%s has no shared MLIR library (lib/libMLIR.so or lib/libMLIRIR.so). A statically "
               "linked compiler takes the probe at its link: run 'irstep doctor -- TOOL'",
               place);
    return NULL;
}

GStrv mlir_siblings(const char *library, const char *suffix) {
    g_autofree char *directory = g_path_get_dirname(library);
    g_autofree char *pattern = g_strconcat("libMLIR?*", suffix, NULL);
    g_auto(GStrv) paths = matching(directory, pattern);
    g_autoptr(GStrvBuilder) siblings = g_strv_builder_new();
    for (char **path = paths; *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_IS_SYMLINK))
            g_strv_builder_add(siblings, *path);
    return g_strv_builder_end(siblings);
}

GStrv mlir_shared_parts(const char *core) {
    return has_stem(core, "libMLIRIR.so") ? mlir_siblings(core, strstr(strrchr(core, '/'), ".so"))
                                          : g_new0(char *, 1);
}

GStrv mlir_hooked_archives(const char *core) {
    g_autofree char *directory = g_path_get_dirname(core);
    g_autoptr(GStrvBuilder) archives = g_strv_builder_new();
    for (const char *const *name = HOOKED_ARCHIVES; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            g_strv_builder_add(archives, path);
    }
    return g_strv_builder_end(archives);
}

bool mlir_read_shared(MlirBuild *mlir, const char *library, GError **error) {
    mlir->library = g_strdup(library);
    if (!hooks_search(&mlir->hooks, library, ELF_EXPORTS, error))
        return false;
    g_auto(GStrv) parts = mlir_shared_parts(library);
    for (char **part = parts; *part; part++)
        hooks_search(&mlir->hooks, *part, ELF_EXPORTS, NULL);
    /* A library that binds its own calls would change the IR unseen. */
    const char *witness = mlir->hooks.symbols[HOOK_deleteOp];
    if (witness && !elf_binds_at_load(library, witness))
        return error_fail(error,
                          "%s binds its own calls at link time (-Bsymbolic), so a probe could not "
                          "see them. Link the compiler with MLIR's static archives",
                          library);
    return hooks_check(&mlir->hooks, library, error);
}

bool mlir_read_archives(MlirBuild *mlir, const char *core, char *const *archives, GError **error) {
    mlir->library = g_strdup(core);
    for (char *const *archive = archives; *archive; archive++)
        if (!hooks_search(&mlir->hooks, *archive, ELF_EXPORTS, error))
            return false;
    return hooks_check(&mlir->hooks, mlir->library, error);
}

bool mlir_read(MlirBuild *mlir, const char *place, GError **error) {
    g_autofree char *archive = g_file_test(place, G_FILE_TEST_IS_DIR)
                                   ? g_build_filename(place, "lib", MLIR_CORE_ARCHIVE, NULL)
                                   : g_strdup(place);
    if (has_stem(archive, MLIR_CORE_ARCHIVE) && g_file_test(archive, G_FILE_TEST_EXISTS)) {
        g_autofree char *core = g_canonicalize_filename(archive, NULL);
        g_auto(GStrv) parts = mlir_hooked_archives(core);
        return mlir_read_archives(mlir, core, parts, error);
    }
    g_autofree char *core = mlir_shared_core(place, error);
    return core && mlir_read_shared(mlir, core, error);
}

/* The first group of `expression` in the file, or NULL. */
static char *read_setting(const char *prefix, const char *file, const char *expression) {
    g_autofree char *path = g_build_filename(prefix, file, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GRegex) regex = g_regex_new(expression, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && g_regex_match(regex, text, 0, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

static void add_directories(GPtrArray *includes, const char *list) {
    g_auto(GStrv) directories = g_strsplit_set(list ? list : "", ";\n", -1);
    for (char **directory = directories; *directory; directory++)
        if (g_file_test(*directory, G_FILE_TEST_IS_DIR) &&
            !g_ptr_array_find_with_equal_func(includes, *directory, g_str_equal, NULL))
            g_ptr_array_add(includes, g_strdup(*directory));
}

static bool has_headers(const GPtrArray *includes) {
    for (const char *const *header = NEEDED_HEADERS; *header; header++) {
        bool found = false;
        for (guint i = 0; i < includes->len; i++) {
            g_autofree char *path = g_build_filename(includes->pdata[i], *header, NULL);
            found |= g_file_test(path, G_FILE_TEST_EXISTS);
        }
        if (!found)
            return false;
    }
    return true;
}

/* A build tree's headers lie in four places, which its CMake packages name. */
static bool add_headers_of(GPtrArray *includes, const char *prefix) {
    static const char directories[] = "^set\\((?:MLIR|LLVM)_INCLUDE_DIRS \"(/.*)\"\\)";
    static const char mlir_package[] = "lib/cmake/mlir/MLIRConfig.cmake";
    g_autofree char *own = g_build_filename(prefix, "include", NULL);
    g_autofree char *mlir = read_setting(prefix, mlir_package, directories);
    g_autofree char *hint = read_setting(prefix, mlir_package, "HINTS \"(/.*)/lib/cmake/llvm\"");
    const char *llvm_prefix = hint ? hint : prefix;
    g_autofree char *llvm =
        read_setting(llvm_prefix, "lib/cmake/llvm/LLVMConfig.cmake", directories);
    g_autofree char *installed_llvm = g_build_filename(llvm_prefix, "include", NULL);
    add_directories(includes, mlir);
    add_directories(includes, own);
    add_directories(includes, llvm ? llvm : installed_llvm);
    g_autofree char *config = g_build_filename(prefix, "bin", "llvm-config", NULL);
    g_autofree char *answer = NULL;
    if (!has_headers(includes) &&
        g_spawn_sync(NULL, (char *[]){config, "--includedir", NULL}, NULL,
                     G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &answer, NULL, NULL, NULL))
        add_directories(includes, answer);
    return has_headers(includes);
}

/* The prefix whose lib/ has the library. In a multiarch folder, that is one which links to it. */
static char *prefix_of(const char *library) {
    g_autofree char *name = g_path_get_basename(library);
    g_autofree char *pattern = g_strconcat("llvm*/lib*/", name, NULL);
    g_autofree char *above = g_canonicalize_filename("../..", library);
    g_autofree char *directory = g_path_get_dirname(library);
    for (int i = 0; i < 2; i++) {
        g_auto(GStrv) links = matching(i ? above : directory, pattern);
        for (char **link = links; *link; link++) {
            g_autofree char *target = realpath(*link, NULL);
            if (g_strcmp0(target, library) == 0)
                return g_canonicalize_filename("../..", *link);
        }
    }
    return g_steal_pointer(&above);
}

/* When LLVM is part of a larger CMake project, the packages lie at the top of that one's tree. */
static char *top_of_build_tree(const char *prefix) {
    for (g_autofree char *place = g_strdup(prefix); !g_str_equal(place, "/");) {
        g_autofree char *cache = g_build_filename(place, "CMakeCache.txt", NULL);
        if (g_file_test(cache, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&place);
        g_autofree char *below = place;
        place = g_path_get_dirname(below);
    }
    return NULL;
}

typedef struct {
    bool asserts, has_rtti, uses_libcxx, uses_cxx11_strings;
} Traits;

static void note_traits(const ElfSymbol *symbol, void *context) {
    Traits *traits = context;
    traits->asserts |= g_str_equal(symbol->name, "__assert_fail");
    traits->has_rtti |= g_str_equal(symbol->name, "_ZTIN4mlir7DialectE");
    if (!g_str_has_prefix(symbol->name, "_ZN4mlir"))
        return;
    traits->uses_libcxx |= strstr(symbol->name, "St3__1") != NULL;
    traits->uses_cxx11_strings |= strstr(symbol->name, "St7__cxx11") != NULL;
}

static GStrv choose_compiler(const char *build_tree, bool uses_libcxx) {
    g_autofree char *theirs =
        build_tree ? read_setting(build_tree, "CMakeCache.txt", "^CMAKE_CXX_COMPILER:\\w+=(.*)$")
                   : NULL;
    GStrv words = NULL;
    const char *chosen = g_getenv("CXX");
    if (chosen && g_shell_parse_argv(chosen, NULL, &words, NULL))
        return words;
    g_autofree char *program = theirs ? g_find_program_in_path(theirs) : NULL;
    char *usual = uses_libcxx ? "clang++" : "c++";
    return g_strdupv((char *[]){program ? program : usual, NULL});
}

static GStrv flags_for(const Traits *traits, const GPtrArray *includes) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_add_many(flags, "-std=c++17", "-fexceptions",
                            traits->has_rtti ? "-frtti" : "-fno-rtti",
                            traits->asserts ? "-UNDEBUG" : "-DNDEBUG", NULL);
    if (traits->uses_libcxx)
        g_strv_builder_add(flags, "-stdlib=libc++");
    else if (!traits->uses_cxx11_strings)
        g_strv_builder_add(flags, "-D_GLIBCXX_USE_CXX11_ABI=0");
    for (guint i = 0; i < includes->len; i++) {
        g_autofree char *flag = g_strconcat("-I", includes->pdata[i], NULL);
        g_strv_builder_add(flags, flag);
    }
    return g_strv_builder_end(flags);
}

bool mlir_find_headers(MlirBuild *mlir, const char *prefix, char *const *includes, GError **error) {
    g_autofree char *home =
        prefix ? g_canonicalize_filename(prefix, NULL) : prefix_of(mlir->library);
    g_autofree char *build_tree = top_of_build_tree(home);
    g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
    for (; includes && *includes; includes++)
        add_directories(directories, *includes);
    if (!has_headers(directories) && !add_headers_of(directories, home) &&
        !(build_tree && add_headers_of(directories, build_tree)))
        return error_fail(error,
                          "a probe for %s needs the headers of that MLIR, and %s has none.\n"
                          "Install them, or name their place with: irstep probe build PREFIX",
                          mlir->library, home);
    Traits traits = {0};
    if (!elf_visit_symbols(mlir->library, ELF_EXPORTS, note_traits, &traits, error))
        return false;
    mlir->compiler = choose_compiler(build_tree, traits.uses_libcxx);
    mlir->flags = flags_for(&traits, directories);
    return true;
}
