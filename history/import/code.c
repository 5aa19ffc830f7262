#include "history/import/code.h"

#include "history/import/pattern.h"

enum { INDENT = 2, TAB_WIDTH = 8, NARROWEST_SCREEN = 60 };

static ImportPattern op_pattern = {
    .source = "^(?:%[^=]*= )?(?:module(?: [@a{]|$)|\"[^\"]+\"\\(|[a-z_]\\w*(?:\\.[\\w$]+)+(?:[ "
              "(<{[]|$))"};
/* A region may leave out the name of its ops' dialect, and an op may go on with "case 1 {". */
static ImportPattern bare_code_pattern = {
    .source = "^(?:[%\"^(){}\\]@:]|//|->|[a-z_]\\w*(?:$|\\(| [%@^{(<\"=:]|.*\\{$))"};
static ImportPattern alias_pattern = {.source = "^[#!][\\w$-]+ = "};
static ImportPattern dialect_pattern = {.source = "^\\S+: \\{$"};
static ImportPattern unfinished_pattern = {.source = "(?: [:=]|->|,|\\.\\.\\.|\u2026)$"};

/* What a text leaves open. */
typedef struct {
    uint64_t brackets, angles;
    bool string;
} Nesting;

typedef struct {
    ImportSection *section;
    ImportDump *dump;
    ImportOutput *output;
    ImportFlaws *flaws;
    bool is_flat;                /* the log has lost its indentation */
    GArray *regions;             /* Nesting: what each open region's op had open */
    Nesting open;                /* in the current op */
    const ImportLogLine *last;   /* of those that were IR */
    const ImportLogLine *opener; /* the line since which something has been open */
} Reader;

static const char *peek(const Reader *reader) {
    return import_section_peek(reader->section, 0);
}

static const ImportLogLine *take(Reader *reader) {
    const ImportLogLine *line = import_section_line(reader->section, 0);
    reader->section->next++;
    return line;
}

static const char *unindented(const char *line) {
    return line + strspn(line, " \t");
}

static bool is_open(const Nesting *open) {
    return open->brackets || open->angles || open->string;
}

/* The log's last line is cut because the log is, which is no fault of the line. */
static void note_broken(Reader *reader, const ImportLogLine *line) {
    const ImportSection *section = reader->section;
    bool is_last = line->number == section->line_count && section->ends_inside_line;
    import_flaw_add(is_last ? &reader->flaws->cut_end : &reader->flaws->broken, line);
}

/* A line that was wrapped or cut is as wide as any, but for a space that was its last. */
static bool fills_screen(const Reader *reader, const ImportLogLine *line) {
    return line && line->width >= NARROWEST_SCREEN && line->width + 1 >= reader->section->widest;
}

static bool is_whole_string(const char *quote, const char *end) {
    const char *escapes = end - 1;
    while (escapes > quote && escapes[-1] == '\\')
        escapes--;
    return end - quote > 1 && end[-1] == '"' && (end - 1 - escapes) % 2 == 0;
}

/* Returns where the code ends, and a comment may start. "<" and ">" also compare, and end "->". */
static const char *scan(const char *start, Nesting *open) {
    const char *at = start;
    while (*(at += strcspn(at, "\"/()[]{}<>")) && !(at[0] == '/' && at[1] == '/')) {
        const char *next = *at == '"' ? import_skip_string(at) : at + 1;
        int before = at > start ? at[-1] : ' ';
        if (*at == '"')
            open->string |= !is_whole_string(at, next);
        else if (strchr("([{", *at))
            open->brackets++;
        else if (strchr(")]}", *at))
            open->brackets -= open->brackets > 0;
        else if (*at == '<')
            open->angles += (before != ' ' || *next == '{') && *next != '=';
        else if (*at == '>' && before != '-' && !(before == ' ' && *next == '='))
            open->angles -= open->angles > 0;
        at = next;
    }
    while (at > start && at[-1] == ' ')
        at--;
    return at;
}

static bool take_alias(Reader *reader) {
    if (!peek(reader) || !import_pattern_match(&alias_pattern, peek(reader), NULL))
        return false;
    const ImportLogLine *first = take(reader);
    g_autoptr(GString) text = g_string_new(first->text);
    Nesting open = {0};
    scan(first->text, &open);
    while (is_open(&open) && peek(reader) &&
           (g_str_has_prefix(peek(reader), "  ") || strspn(peek(reader), ">}])") > 0)) {
        const char *more = unindented(take(reader)->text);
        if (fills_screen(reader, first))
            note_broken(reader, first);
        scan(more, &open);
        g_string_append_printf(text, " %s", more);
    }
    if (is_open(&open))
        note_broken(reader, first);
    char *copy = ir_arena_string(&reader->dump->arena, ir_string_slice(text));
    char *gap = strchr(copy, ' ');
    *gap = '\0';
    ImportAlias alias = {copy, gap + strlen(" = ")};
    g_array_append_val(reader->dump->aliases, alias);
    reader->dump->is_top_level = true;
    return true;
}

static bool is_indented(const char *line) {
    return *line == '\t' || g_str_has_prefix(line, "  ");
}

static bool has_indentation(const ImportSection *section) {
    const char *line;
    for (guint i = 1; (line = import_section_peek(section, i)); i++) {
        if (is_indented(line))
            return true;
        if (*unindented(line) == '}')
            break;
    }
    return false;
}

static bool starts_op(const char *line) {
    return import_pattern_match(&op_pattern, unindented(line), NULL);
}

static bool last_ends_with(const Reader *reader, const char *signs) {
    const GArray *lines = reader->dump->lines;
    IrSlice text = g_array_index(lines, ImportLine, lines->len - 1).text;
    return strchr(signs, text.data[text.size - 1]);
}

/* MLIR indents all that lies inside a region, but for labels and closing brackets. Where the
 * indentation is lost, only its words tell IR from other output. */
static bool is_code(const Reader *reader, const char *line) {
    const char *text = unindented(line);
    if (!*text || strchr("^})]", *text) || !reader->regions->len)
        return true;
    if (!reader->is_flat)
        return is_indented(line);
    return starts_op(text) ||
           (!import_is_diagnostic(text) &&
            (is_open(&reader->open) || import_pattern_match(&bare_code_pattern, text, NULL)));
}

static void take_stray(Reader *reader) {
    const ImportLogLine *line = import_section_line(reader->section, 0);
    if (!import_is_diagnostic(line->text)) {
        if (reader->last == line - 1 && fills_screen(reader, reader->last))
            note_broken(reader, reader->last);
        import_flaw_add(&reader->flaws->stray, line);
    }
    import_section_take_output(reader->section, reader->output);
}

/* An op may go on over several lines, but it closes its brackets before the next one starts. */
static void check_last_line(Reader *reader, const char *line) {
    const char *text = unindented(line);
    bool is_full = fills_screen(reader, reader->last);
    if (!*text || (!is_open(&reader->open) && !is_full))
        return;
    bool is_next = *text == '}' || starts_op(text);
    if (is_open(&reader->open) && (is_next || reader->open.string)) {
        note_broken(reader, reader->opener);
        reader->open = (Nesting){0};
    } else if (is_full && is_next) {
        if (import_pattern_match(&unfinished_pattern, reader->last->text, NULL))
            note_broken(reader, reader->last);
    } else if (is_open(&reader->open) && !is_indented(line) &&
               (is_full || (!last_ends_with(reader, "([<,") && *text != ']'))) {
        note_broken(reader, reader->opener);
    }
}

static uint32_t first_column(const char *line) {
    uint32_t column = 0;
    for (; *line == ' ' || *line == '\t'; line++)
        column += *line == ' ' ? 1 : TAB_WIDTH - (column % TAB_WIDTH);
    return column;
}

static uint32_t indent_of(const Reader *reader, const char *line, bool continues) {
    if (!reader->is_flat)
        return first_column(line);
    const char *text = unindented(line);
    bool is_deeper =
        continues ? !strchr(")]", *text) : *text == ':' || (*text == '%' && !strstr(text, " = "));
    return INDENT * (reader->regions->len + is_deeper);
}

static void take_line(Reader *reader) {
    const ImportLogLine *line = reader->last = take(reader);
    const char *start = unindented(line->text);
    GArray *regions = reader->regions;
    bool closes = *start == '}' && regions->len;
    if (closes) {
        reader->open = g_array_index(regions, Nesting, regions->len - 1);
        g_array_set_size(regions, regions->len - 1);
        /* Then a line before it has lost its "{". */
        if (!regions->len && is_indented(line->text))
            note_broken(reader, line);
    }
    bool continues = is_open(&reader->open) && !closes;
    if (!continues)
        reader->opener = line;
    const char *end = scan(start + closes, &reader->open);
    IrSlice text = {start, (size_t)(end - start)};
    /* MLIR prints no tab, so an editor has put it for spaces. */
    char *copy = g_strdelimit(ir_arena_string(&reader->dump->arena, text), "\t", ' ');
    ImportLine code = {.text = {copy, text.size},
                       .indent = indent_of(reader, line->text, continues),
                       .closes = closes,
                       .opens = text.size && end[-1] == '{'};
    if (code.opens) {
        reader->open.brackets -= reader->open.brackets > 0;
        g_array_append_val(regions, reader->open);
        reader->open = (Nesting){0};
    }
    if (text.size)
        g_array_append_val(reader->dump->lines, code);
}

static bool take_op(Reader *reader) {
    while (peek(reader) && !import_pattern_match(&op_pattern, peek(reader), NULL))
        if (!take_alias(reader))
            import_section_take_output(reader->section, reader->output);
    if (!peek(reader))
        return false;
    reader->is_flat = !has_indentation(reader->section);
    take_line(reader);
    while (reader->regions->len || is_open(&reader->open)) {
        const char *line = peek(reader);
        if (!line)
            return false;
        if (!*line && !reader->regions->len) {
            note_broken(reader, reader->opener);
            return true;
        }
        if (!is_code(reader, line)) {
            take_stray(reader);
            continue;
        }
        check_last_line(reader, line);
        if (reader->regions->len || is_open(&reader->open))
            take_line(reader);
    }
    if (peek(reader) && is_indented(peek(reader)) && starts_op(peek(reader)))
        note_broken(reader, reader->last);
    return last_ends_with(reader, "}") || !import_section_is_cut_short(reader->section);
}

/* A dialect's entries lie two braces deep. */
static void take_resources(Reader *reader) {
    IrArena *arena = &reader->dump->arena;
    const char *dialect = NULL;
    unsigned depth = 0;
    const ImportLogLine *line = import_section_line(reader->section, 0);
    while (peek(reader) && *peek(reader) && !import_is_diagnostic(peek(reader))) {
        line = take(reader);
        IrSlice entry = ir_slice(unindented(line->text));
        if (g_str_equal(entry.data, "#-}"))
            return;
        Nesting open = {0};
        scan(entry.data, &open);
        entry.size -= entry.data[entry.size - 1] == ',';
        if (open.string) {
            note_broken(reader, line);
        } else if (import_pattern_match(&dialect_pattern, entry.data, NULL)) {
            entry.size -= strlen(": {");
            dialect = ++depth == 2 ? ir_arena_string(arena, entry) : NULL;
        } else if (*entry.data == '}') {
            depth -= depth > 0;
        } else if (dialect && entry.size && entry.data[entry.size - 1] == '"') {
            ImportResource resource = {dialect, ir_arena_string(arena, entry)};
            g_array_append_val(reader->dump->resources, resource);
        }
    }
    import_flaw_add(&reader->flaws->cut_end, line);
}

/* After an op with no parent, MLIR prints locations, resources and one more blank line. */
static void take_trailer(Reader *reader) {
    while (take_alias(reader)) {
    }
    unsigned blanks = 0;
    for (; peek(reader) && !*peek(reader); take(reader))
        blanks++;
    bool has_resources = g_strcmp0(peek(reader), "{-#") == 0;
    if (has_resources)
        take_resources(reader);
    reader->dump->is_top_level |= blanks > 1 || has_resources;
}

bool import_code_take(ImportSection *section, ImportDump *dump, ImportOutput *output,
                      ImportFlaws *flaws) {
    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(Nesting));
    Reader reader = {
        .section = section, .dump = dump, .output = output, .flaws = flaws, .regions = regions};
    if (!take_op(&reader))
        return false;
    take_trailer(&reader);
    return true;
}

bool import_code_starts_module(const char *line) {
    return g_str_has_prefix(line, "\"builtin.module\"(") ||
           import_pattern_match(&alias_pattern, line, NULL) ||
           (g_str_has_prefix(line, "module ") && g_str_has_suffix(line, "{"));
}
