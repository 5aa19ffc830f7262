#include "app/attach/packaged.h"

#include "app/attach/embedded.h"
#include "app/attach/probes.h"

#define BY_LOG "With no rebuild, and a step for each pass only:"

typedef struct {
    const char *library;        /* a glob for its file's name */
    const char *cache;          /* the setting with which it compiles anew, or NULL */
    const char *heading;        /* of the advice for a stripped one */
    const char *before, *after; /* what that puts around the command */
    const char *log;            /* where that leaves a log, or NULL */
} Package;

static const Package PACKAGES[] = {
    {"libtriton*", "TRITON_ALWAYS_COMPILE=1", BY_LOG,
     "TRITON_ALWAYS_COMPILE=1 MLIR_ENABLE_DUMP=1 MLIR_DUMP_PATH=passes.log ", "", "passes.log"},
    {"*jax*", "JAX_ENABLE_COMPILATION_CACHE=false", BY_LOG,
     "JAX_ENABLE_COMPILATION_CACHE=false XLA_FLAGS='--xla_dump_to=dump --xla_dump_emitter_re=.*' ",
     "", "dump"},
    {"_cutlass_ir*", NULL,
     "CuTe DSL prints no IR between its passes, so there is no log to import. This saves the IR\n"
     "that they start from in the folder ir, as it is and after canonicalize and cse:",
     "CUTE_DSL_NO_CACHE=1 CUTE_DSL_KEEP=ir-debug,ir CUTE_DSL_DUMP_DIR=ir ", "", NULL},
    {"*", NULL, BY_LOG, "", " --mlir-print-ir-after-all 2>passes.log", "passes.log"},
};

/* A script takes none of MLIR's flags. */
static const Package SCRIPT = {
    .heading =
        "With no rebuild, and a step for each pass only, add these lines before the Python code\n"
        "runs its PassManager:\n"
        "  context.enable_multithreading(False)\n"
        "  pass_manager.enable_ir_printing()\n"
        "If it starts a compiler instead, have it pass --mlir-print-ir-after-all. Then:",
    .before = "",
    .after = " 2>passes.log",
    .log = "passes.log"};

static const Package *package_of(const char *library) {
    g_autofree char *name = g_path_get_basename(library);
    const Package *package = PACKAGES;
    while (!g_pattern_match_simple(package->library, name))
        package++;
    return package;
}

void packaged_advise_log(GString *out, const char *library, const char *command) {
    const Package *package = package_of(library);
    if (g_str_equal(package->library, "*") &&
        g_regex_match_simple("(^|[ /])(python[\\d.]*|pytest|\\S+\\.py)'?( |$)", command,
                             G_REGEX_RAW, 0))
        package = &SCRIPT;
    g_string_append_printf(out, "%s\n  %s%s%s\n", package->heading, package->before, command,
                           package->after);
    if (package->log)
        g_string_append_printf(out, "  irstep import -o log.irstep %s\n", package->log);
}

bool packaged_is_installed(const char *library) {
    return strstr(library, "/site-packages/") || strstr(library, "/dist-packages/");
}

void packaged_explain_idleness(GString *out, const char *library, const char *command) {
    if (package_of(library)->cache)
        g_string_append_printf(out, "If the result came from its cache, run:\n  %s irstep -- %s\n",
                               package_of(library)->cache, command);
}

static void explain(GString *out, const char *library, EmbeddedState state, const char *command) {
    g_autofree char *probe = probes_own_file(EMBEDDED_PROBE_FILE);
    if (state == EMBEDDED_STRIPPED || !probe) {
        g_string_append_printf(out, "MLIR is linked into %s, %s.\n", library,
                               probe ? "which is stripped of the symbols that irstep needs"
                                     : "but irstep's " EMBEDDED_PROBE_FILE " is missing");
        packaged_advise_log(out, library, command);
        return;
    }
    g_string_append_printf(out, "MLIR is linked into %s, but no pass ran.\n", library);
    packaged_explain_idleness(out, library, command);
}

char *packaged_explain_silence(char *const *files, const char *command) {
    g_autoptr(GString) out = g_string_new("");
    for (; *files; files++) {
        EmbeddedState state = embedded_state(*files);
        if (state != EMBEDDED_NONE)
            explain(out, *files, state, command);
    }
    return out->len ? g_strndup(out->str, out->len - 1) : NULL;
}
