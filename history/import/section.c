#include "history/import/section.h"

#include "history/import/heading.h"
#include "history/import/pattern.h"
#include "history/import/plain.h"

enum { MAX_MARGIN_BYTES = 400 };

static ImportPattern diagnostic_pattern = {
    .source = "^(?:(?<place>\\S.*?): )?(?<severity>error|warning|note|remark): "};
static ImportPattern location_pattern = {
    .source = "^(?:loc\\(\")?(?<file>.*?)\"?:(?<line>\\d+):(?<column>\\d+)\\)?$"};

void import_section_init(ImportSection *section, ImportStream *stream) {
    *section = (ImportSection){.stream = stream,
                               .lines = g_array_new(FALSE, FALSE, sizeof(ImportLogLine)),
                               .raw = g_string_new(""),
                               .plain = g_string_new("")};
}

void import_section_clear(ImportSection *section) {
    g_array_unref(section->lines);
    ir_arena_release(&section->arena, (IrArena){0});
    g_string_free(section->raw, TRUE);
    g_string_free(section->plain, TRUE);
}

static bool read_line(ImportSection *section) {
    if (!import_stream_line(section->stream, section->raw))
        return false;
    section->line_count++;
    section->ends_inside_line = section->raw->str[section->raw->len - 1] != '\n';
    import_plain_line(ir_string_slice(section->raw), section->plain);
    section->widest = MAX(section->widest, section->plain->len);
    return true;
}

static ImportLogLine *line_at(const ImportSection *section, guint index) {
    return &g_array_index(section->lines, ImportLogLine, index);
}

/* The most of what stands before the heading that the dump's first line has too. The rest is other
 * output that had no line end. */
static char *find_margin(const ImportSection *section, guint heading) {
    const char *text = line_at(section, heading)->text;
    size_t size = (size_t)(import_heading_find(text) - text);
    guint first = heading + 1;
    while (first < section->lines->len && !*line_at(section, first)->text)
        first++;
    if (first == section->lines->len)
        return NULL;
    for (size_t length = MIN(size, MAX_MARGIN_BYTES); length > 0; length--) {
        if (length < size && !g_ascii_isspace(text[length - 1]))
            continue;
        g_autofree char *margin = g_strndup(text, length);
        if (import_skip_margin(margin, line_at(section, first)->text))
            return g_steal_pointer(&margin);
    }
    return NULL;
}

static void drop_margin(ImportSection *section, guint heading) {
    g_autofree char *margin = find_margin(section, heading);
    for (guint i = 0; margin && i < section->lines->len; i++) {
        ImportLogLine *line = line_at(section, i);
        const char *rest = import_skip_margin(margin, line->text);
        if (rest && (i != heading || import_heading_find(rest)))
            line->text = rest;
    }
}

/* A line end that was converted twice leaves a blank line after each, a heading too. */
static void drop_double_spacing(ImportSection *section, guint heading) {
    guint count = section->lines->len;
    for (guint i = (heading + 1) % 2; i < count; i += 2)
        if (*line_at(section, i)->text)
            return;
    guint kept = 0;
    for (guint i = heading % 2; i < count; i += 2)
        *line_at(section, kept++) = *line_at(section, i);
    g_array_set_size(section->lines, kept);
}

bool import_section_read(ImportSection *section) {
    g_array_set_size(section->lines, 0);
    section->next = 0;
    ir_arena_release(&section->arena, (IrArena){0});
    guint heading = G_MAXUINT;
    while (section->has_next_heading || read_line(section)) {
        bool is_heading = import_heading_find(section->plain->str);
        section->has_next_heading = is_heading && heading != G_MAXUINT;
        if (section->has_next_heading)
            break;
        if (is_heading)
            heading = section->lines->len;
        ImportLogLine line = {ir_arena_string(&section->arena, ir_string_slice(section->plain)),
                              section->line_count, section->plain->len, is_heading};
        g_array_append_val(section->lines, line);
    }
    if (heading != G_MAXUINT) {
        drop_margin(section, heading);
        drop_double_spacing(section, heading);
    }
    return section->lines->len > 0;
}

const ImportLogLine *import_section_line(const ImportSection *section, guint ahead) {
    guint index = section->next + ahead;
    return index < section->lines->len ? line_at(section, index) : NULL;
}

const char *import_section_peek(const ImportSection *section, guint ahead) {
    const ImportLogLine *line = import_section_line(section, ahead);
    return line && !line->is_heading ? line->text : NULL;
}

bool import_section_is_cut_short(const ImportSection *section) {
    return !import_section_line(section, 0) && !section->has_next_heading &&
           section->ends_inside_line;
}

static void take_text(ImportSection *section, ImportOutput *output) {
    const char *line = line_at(section, section->next++)->text;
    if (*line || output->text->len)
        g_string_append_c(g_string_append(output->text, line), '\n');
}

bool import_is_diagnostic(const char *line) {
    return strstr(line, ": ") && import_pattern_match(&diagnostic_pattern, line, NULL);
}

static uint32_t group_number(const GMatchInfo *match, const char *name) {
    g_autofree char *digits = import_pattern_group(match, name);
    return (uint32_t)g_ascii_strtoull(digits, NULL, 10);
}

static bool is_caret(const char *line) {
    return line && strchr(line, '^') && !line[strspn(line, " \t~^")];
}

static bool take_diagnostic(ImportSection *section, ImportOutput *output) {
    const char *line = import_section_peek(section, 0);
    g_autoptr(GMatchInfo) match = NULL;
    if (!strstr(line, ": ") || !import_pattern_match(&diagnostic_pattern, line, &match))
        return false;
    g_autofree char *severity = import_pattern_group(match, "severity");
    g_autofree char *place = import_pattern_group(match, "place");
    int end;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    static const char initials[] = {
        [WIRE_NOTE] = 'n', [WIRE_WARNING] = 'w', [WIRE_ERROR] = 'e', [WIRE_REMARK] = 'r', 0};
    ImportDiagnostic found = {.severity = (WireSeverity)(strchr(initials, *severity) - initials)};
    /* An op with regions starts on a line of its own. */
    bool continues =
        g_str_has_suffix(line, "see current operation:") && import_section_peek(section, 1);
    found.message =
        g_strjoin(" ", line + end, continues ? import_section_peek(section, 1) : NULL, NULL);
    g_autoptr(GMatchInfo) location = NULL;
    if (place && import_pattern_match(&location_pattern, place, &location)) {
        found.file = import_pattern_group(location, "file");
        found.line = group_number(location, "line");
        found.column = group_number(location, "column");
    }
    g_array_append_val(output->diagnostics, found);
    unsigned count = import_section_peek(section, 1) && is_caret(import_section_peek(section, 2))
                         ? 3
                         : 1 + continues;
    while (count-- > 0)
        take_text(section, output);
    return true;
}

void import_section_take_output(ImportSection *section, ImportOutput *output) {
    if (!take_diagnostic(section, output))
        take_text(section, output);
}
