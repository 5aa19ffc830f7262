#include "history/import/log.h"

#include "history/import/heading.h"
#include "history/import/plain.h"

static ImportDump *take_heading(ImportSection *section, ImportOutput *output, ImportFlaws *flaws) {
    const ImportLogLine *line = import_section_line(section, 0);
    section->next++;
    const char *heading = import_heading_find(line->text);
    ImportDump *dump = import_heading_read(heading);
    const char *kept = dump ? heading : strchr(heading, '\0');
    if (kept > line->text)
        g_string_append_printf(output->text, "%.*s\n", (int)(kept - line->text), line->text);
    if (dump)
        return dump;
    import_flaw_add(import_section_is_cut_short(section) ? &flaws->cut_short : &flaws->broken,
                    line);
    return NULL;
}

/* When a pass fails, Triton prints a crash reproducer. That is the pipeline's input, and no result.
 * Returns how many of the lines to come lie before the last reproducer's end. */
static guint reproducer_lines(const ImportSection *section) {
    guint count = 0;
    const char *line;
    for (guint i = 0; (line = import_section_peek(section, i)); i++)
        if (g_str_has_suffix(line, "mlir_reproducer: {"))
            count = i + 1;
    return count;
}

/* Whether more regions end before the first heading than begin, as in the tail of a log. */
static bool starts_inside_dump(const ImportSection *section) {
    guint depth = 0;
    bool is_inside = false;
    guint count = 0;
    for (const char *line; (line = import_section_peek(section, count)); count++) {
        bool closes = line[strspn(line, " \t")] == '}';
        is_inside |= closes && !depth;
        depth += g_str_has_suffix(line, "{") - (closes && depth);
    }
    return is_inside && import_section_line(section, count);
}

ImportDump *import_log_next(ImportSection *section, bool want_result, ImportOutput *output,
                            ImportFlaws *flaws) {
    guint first_result = want_result ? section->next + reproducer_lines(section) : G_MAXUINT;
    for (;;) {
        if (!import_section_line(section, 0) && !import_section_read(section))
            return NULL;
        const ImportLogLine *line = import_section_line(section, 0);
        if (line->number == 1 && starts_inside_dump(section))
            import_flaw_add(&flaws->headless, line);
        ImportDump *dump = NULL;
        if (line->is_heading) {
            dump = take_heading(section, output, flaws);
            first_result = G_MAXUINT;
        } else if (section->next >= first_result && import_code_starts_module(line->text)) {
            dump = import_dump_new(IMPORT_RESULT);
        } else {
            import_section_take_output(section, output);
        }
        if (dump && import_code_take(section, dump, output, flaws)) {
            import_output_move(&dump->output, output);
            return dump;
        }
        if (dump && dump->moment != IMPORT_RESULT)
            import_flaw_add(&flaws->cut_short, line);
        g_clear_pointer(&dump, import_dump_free);
    }
}

bool import_log_has_heading(ImportStream *stream) {
    g_autoptr(GString) raw = g_string_new("");
    g_autoptr(GString) plain = g_string_new("");
    while (import_stream_line(stream, raw)) {
        import_plain_line(ir_string_slice(raw), plain);
        if (import_heading_find(plain->str))
            return true;
    }
    return false;
}
