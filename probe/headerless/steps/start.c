/* The probe that needs no headers. probe/link/preload.c loads one copy for each MLIR. */
#include "probe/headerless/library/text.h"
#include "probe/headerless/mirror/syntax.h"
#include "probe/headerless/steps/hooks.h"
#include "probe/headerless/steps/session.h"

/* Returns why the compile is left alone, or NULL. */
__attribute__((visibility("default"))) const char *irstep_patch(const char *path, uintptr_t bias,
                                                                const WireSymbol *symbols);

const char *irstep_patch(const char *path, uintptr_t bias, const WireSymbol *symbols) {
    library_read(path, bias, symbols);
    text_open();
    const char *lacking;
    bool can_read_ir = text_can_print_ir(&lacking) && hook_diagnostics();
    if (!hook_passes())
        return "its pass manager cannot be patched";
    session_start(can_read_ir);
    hook_assertions();
    if (!can_read_ir) {
        g_autofree char *why = g_strconcat(
            "it lacks ", lacking ? lacking : library_name_of(SYMBOL_reportDiagnostic), NULL);
        session_distrust(why);
        return NULL;
    }
    syntax_hook();
    hook_structure();
    hook_translations();
    if (!hook_patterns())
        return NULL;
    hook_greedy_driver();
    hook_conversions();
    return NULL;
}
