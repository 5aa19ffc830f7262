#include "history/import/dump.h"

static void clear_diagnostic(void *element) {
    g_free(((ImportDiagnostic *)element)->message);
    g_free(((ImportDiagnostic *)element)->file);
}

void import_output_init(ImportOutput *output) {
    output->diagnostics = g_array_new(FALSE, FALSE, sizeof(ImportDiagnostic));
    g_array_set_clear_func(output->diagnostics, clear_diagnostic);
    output->text = g_string_new("");
}

void import_output_clear(ImportOutput *output) {
    g_array_unref(output->diagnostics);
    g_string_free(output->text, TRUE);
}

void import_output_move(ImportOutput *to, ImportOutput *from) {
    gsize count;
    g_autofree void *moved = g_array_steal(from->diagnostics, &count);
    g_array_append_vals(to->diagnostics, moved, (guint)count);
    g_string_append_len(to->text, from->text->str, (gssize)from->text->len);
    g_string_truncate(from->text, 0);
}

ImportDump *import_dump_new(ImportMoment moment) {
    ImportDump *dump = g_new0(ImportDump, 1);
    dump->moment = moment;
    dump->lines = g_array_new(FALSE, FALSE, sizeof(ImportLine));
    dump->aliases = g_array_new(FALSE, FALSE, sizeof(ImportAlias));
    dump->resources = g_array_new(FALSE, FALSE, sizeof(ImportResource));
    import_output_init(&dump->output);
    return dump;
}

void import_dump_free(ImportDump *dump) {
    g_array_unref(dump->lines);
    g_array_unref(dump->aliases);
    g_array_unref(dump->resources);
    import_output_clear(&dump->output);
    ir_arena_release(&dump->arena, (IrArena){0});
    g_free(dump);
}

const char *import_skip_string(const char *quote) {
    const char *at = quote + 1;
    while (*(at += strcspn(at, "\"\\")) == '\\')
        at += at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}
