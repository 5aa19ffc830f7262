/* The probe that needs no headers. probe/link/preload.c loads one copy for each MLIR. */
#include "probe/patched/hooks/hooks.h"
#include "probe/patched/print/terms.h"

/* Returns why the compile is left alone, or NULL. */
__attribute__((visibility("default"))) const char *irstep_patch(const char *path, uintptr_t bias,
                                                                const WireSymbol *symbols);

const char *irstep_patch(const char *path, uintptr_t bias, const WireSymbol *symbols) {
    library_read(path, bias, symbols);
    library.abilities.may_misread = true;
    text_open();
    const char *lacking;
    bool can_read_ir = text_can_print_ir(&lacking) && hook_diagnostics();
    if (!hook_passes())
        return "its pass manager cannot be patched";
    hook_process();
    if (!can_read_ir) {
        g_autofree char *why = g_strconcat(
            "it lacks ", lacking ? lacking : library_name_of(SYMBOL_reportDiagnostic), NULL);
        layout_distrust(why);
        return NULL;
    }
    syntax_hook();
    weights_hook();
    hook_input();
    hook_structure();
    hook_translations();
    hook_transforms();
    hook_drivers();
    return NULL;
}
