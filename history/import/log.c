#include "history/import/log.h"

#include <stdlib.h>

enum { LOOKAHEAD = 3 };

struct ImportLog {
    FILE *file;
    char *buffer;
    size_t capacity;
    GString *lines[LOOKAHEAD]; /* the first `ready` of them are read */
    unsigned ready;
    bool ends_inside_line;
    char *margin; /* what a CI system or a test runner puts before each line */
    GRegex *heading, *diagnostic, *location, *op, *alias, *resource;
};

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

ImportLog *import_log_new(FILE *file) {
    ImportLog *log = g_new0(ImportLog, 1);
    log->file = file;
    for (unsigned i = 0; i < LOOKAHEAD; i++)
        log->lines[i] = g_string_new("");
    log->heading = compile("(?:// -----//|(?:// )?\\*\\*\\*) IR Dump (?<moment>Before|After)"
                           " (?<name>.*?)(?<failed> Failed)?"
                           "(?: \\((?<flag>[^ ()']*)\\)|: (?<pipeline>[\\w.-]*)(?:\\{.*\\})?)?"
                           "(?: \\*\\*\\*)?"
                           "(?: \\('(?<op>[^']*)' operation(?:: @(?<symbol>.*))?\\))?"
                           "(?: //----- //|(?<=\\*\\*\\*|\\)))$");
    log->diagnostic = compile("^(?:(?<place>\\S.*?): )?(?<severity>error|warning|note|remark): ");
    log->location = compile("^(?:loc\\(\")?(?<file>.*?)\"?:(?<line>\\d+):(?<column>\\d+)\\)?$");
    log->op = compile("^(?:%[^=]*= )?(?:module(?: [@a{]|$)|\"[^\"]+\"\\(|"
                      "[a-z_]\\w*(?:\\.[\\w$]+)+(?:[ (]|$))");
    log->alias = compile("^[#!][\\w$-]+ = ");
    log->resource = compile("^ {4}(?:(?<dialect>\\S+): \\{$|  \\S)");
    return log;
}

void import_log_free(ImportLog *log) {
    if (!log)
        return;
    for (unsigned i = 0; i < LOOKAHEAD; i++)
        g_string_free(log->lines[i], TRUE);
    GRegex *const patterns[] = {log->heading, log->diagnostic, log->location,
                                log->op,      log->alias,      log->resource};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        g_regex_unref(patterns[i]);
    g_free(log->margin);
    free(log->buffer);
    g_free(log);
}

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

void import_dump_free(ImportDump *dump) {
    g_array_unref(dump->lines);
    g_array_unref(dump->aliases);
    g_array_unref(dump->resources);
    import_output_clear(&dump->output);
    ir_arena_release(&dump->arena, (IrArena){0});
    g_free(dump);
}

/* Drops colour codes and the line's end. Bytes that would end a string or open a hole in a term
 * are written as MLIR writes them. */
static void clean(const char *at, const char *end, GString *line) {
    g_string_truncate(line, 0);
    while (at < end) {
        size_t plain = strcspn(at, "\1\2\33");
        g_string_append_len(line, at, (gssize)plain);
        at += plain;
        if (at[0] == '\33' && at[1] == '[') {
            at += 2 + strspn(at + 2, "0123456789;?");
            at += g_ascii_isalpha(*at);
        } else if (at < end) {
            g_string_append_printf(line, "\\%02X", (unsigned char)*at++);
        }
    }
    while (line->len && g_ascii_isspace(line->str[line->len - 1]))
        g_string_truncate(line, line->len - 1);
}

/* Digits may differ, as in a time stamp. A blank line has lost the margin's last spaces. */
static const char *after_margin(const char *margin, const char *line) {
    const char *at = line;
    for (; *margin && (*at == *margin || (g_ascii_isdigit(*at) && g_ascii_isdigit(*margin))); at++)
        margin++;
    return !*margin || (!*at && !margin[strspn(margin, " \t")]) ? at : line;
}

/* A line to come, or NULL past the end. It lasts until it is dropped. */
static const char *peek(ImportLog *log, unsigned index) {
    for (; log->ready <= index; log->ready++) {
        ssize_t size = getline(&log->buffer, &log->capacity, log->file);
        if (size <= 0)
            return NULL;
        log->ends_inside_line = log->buffer[size - 1] != '\n';
        clean(log->buffer, log->buffer + size, log->lines[log->ready]);
    }
    const char *line = log->lines[index]->str;
    return log->margin ? after_margin(log->margin, line) : line;
}

static void drop(ImportLog *log) {
    GString *first = log->lines[0];
    for (unsigned i = 1; i < LOOKAHEAD; i++)
        log->lines[i - 1] = log->lines[i];
    log->lines[LOOKAHEAD - 1] = first;
    log->ready--;
}

static void take_text(ImportLog *log, ImportOutput *output) {
    const char *line = peek(log, 0);
    if (*line || output->text->len)
        g_string_append_c(g_string_append(output->text, line), '\n');
    drop(log);
}

static bool matches(const GRegex *pattern, const char *line) {
    return g_regex_match(pattern, line, 0, NULL);
}

/* NULL if the group is empty or took no part. */
static char *group(const GMatchInfo *match, const char *name) {
    char *text = g_match_info_fetch_named(match, name);
    if (text && !*text)
        g_clear_pointer(&text, g_free);
    return text;
}

static const char *keep_group(ImportDump *dump, const GMatchInfo *match, const char *name) {
    g_autofree char *text = group(match, name);
    return text ? ir_arena_string(&dump->arena, ir_slice(text)) : NULL;
}

static uint32_t group_number(const GMatchInfo *match, const char *name) {
    g_autofree char *digits = group(match, name);
    return (uint32_t)g_ascii_strtoull(digits, NULL, 10);
}

static bool is_caret(const char *line) {
    return line && strchr(line, '^') && !line[strspn(line, " \t~^")];
}

static bool take_diagnostic(ImportLog *log, ImportOutput *output) {
    const char *line = peek(log, 0);
    g_autoptr(GMatchInfo) match = NULL;
    if (!strstr(line, ": ") || !g_regex_match(log->diagnostic, line, 0, &match))
        return false;
    g_autofree char *severity = group(match, "severity");
    g_autofree char *place = group(match, "place");
    int end;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    static const char initials[] = {
        [WIRE_NOTE] = 'n', [WIRE_WARNING] = 'w', [WIRE_ERROR] = 'e', [WIRE_REMARK] = 'r', 0};
    ImportDiagnostic found = {.severity = (WireSeverity)(strchr(initials, *severity) - initials)};
    /* An op with regions starts on a line of its own. */
    bool continues = g_str_has_suffix(line, "see current operation:") && peek(log, 1);
    found.message = g_strjoin(" ", line + end, continues ? peek(log, 1) : NULL, NULL);
    g_autoptr(GMatchInfo) location = NULL;
    if (place && g_regex_match(log->location, place, 0, &location)) {
        found.file = group(location, "file");
        found.line = group_number(location, "line");
        found.column = group_number(location, "column");
    }
    g_array_append_val(output->diagnostics, found);
    unsigned count = is_caret(peek(log, 2)) ? 3 : 1 + continues;
    while (count-- > 0)
        take_text(log, output);
    return true;
}

static void take_output(ImportLog *log, ImportOutput *output) {
    if (!take_diagnostic(log, output))
        take_text(log, output);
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

static bool is_heading(const ImportLog *log, const char *line) {
    return strstr(line, " IR Dump ") && matches(log->heading, line);
}

static ImportDump *take_heading(ImportLog *log, ImportOutput *output) {
    g_clear_pointer(&log->margin, g_free);
    const char *line = peek(log, 0);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(log->heading, line, 0, &match);
    g_autofree char *moment = group(match, "moment");
    g_autofree char *failed = group(match, "failed");
    ImportDump *dump = import_dump_new(*moment == 'B' ? IMPORT_BEFORE : IMPORT_AFTER);
    if (failed)
        dump->moment = IMPORT_FAILED;
    const char *const choices[] = {"flag", "pipeline", "name"};
    for (size_t i = 0; i < G_N_ELEMENTS(choices) && !dump->pass; i++)
        dump->pass = keep_group(dump, match, choices[i]);
    dump->op_name = keep_group(dump, match, "op");
    dump->symbol = keep_group(dump, match, "symbol");
    dump->is_top_level = dump->op_name != NULL;

    int start;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    g_autofree char *before = g_strndup(line, (gsize)start);
    drop(log);
    const char *next = peek(log, 0);
    if (next && after_margin(before, next) != next)
        log->margin = g_steal_pointer(&before);
    else if (*before && !g_str_equal(before, "\uFEFF"))
        g_string_append_printf(output->text, "%s\n", before);
    return dump;
}

static bool take_alias(ImportLog *log, ImportDump *dump) {
    const char *line = peek(log, 0);
    if (!line || !matches(log->alias, line))
        return false;
    char *copy = ir_arena_string(&dump->arena, ir_slice(line));
    char *gap = strchr(copy, ' ');
    *gap = '\0';
    ImportAlias alias = {copy, gap + strlen(" = ")};
    g_array_append_val(dump->aliases, alias);
    dump->is_top_level = true;
    drop(log);
    return true;
}

const char *import_skip_string(const char *quote) {
    const char *at = quote + 1;
    while (*(at += strcspn(at, "\"\\")) == '\\')
        at += at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

/* Adds to `brackets` those that the line leaves open. */
static ImportLine read_code(ImportDump *dump, const char *line, int64_t *brackets) {
    size_t indent = strspn(line, " \t");
    const char *start = line + indent;
    const char *end = start;
    while (*(end += strcspn(end, "\"/()[]")) && !(end[0] == '/' && end[1] == '/')) {
        *brackets += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
        end = *end == '"' ? import_skip_string(end) : end + 1;
    }
    while (end > start && end[-1] == ' ')
        end--;
    IrSlice text = {start, (size_t)(end - start)};
    return (ImportLine){.text = {ir_arena_string(&dump->arena, text), text.size},
                        .indent = (uint32_t)indent,
                        .closes = *start == '}',
                        .opens = text.size && end[-1] == '{'};
}

/* False if the log ends, or the next dump starts, before the op does. */
static bool take_op(ImportLog *log, ImportDump *dump, ImportOutput *output) {
    uint32_t depth = 0;
    int64_t brackets = 0;
    for (const char *line; (line = peek(log, 0)) && !is_heading(log, line);) {
        if (!dump->lines->len && take_alias(log, dump))
            continue;
        if (dump->lines->len && !depth && !*line)
            return true;
        /* MLIR indents all that lies inside a region, but for labels and closing brackets. */
        if (dump->lines->len ? depth && !strchr(" \t^})]", *line) : !matches(log->op, line)) {
            take_output(log, output);
            continue;
        }
        int64_t opened = 0;
        ImportLine code = read_code(dump, line, &opened);
        drop(log);
        code.closes &= depth > 0;
        depth -= code.closes;
        brackets += depth ? 0 : opened;
        depth += code.opens;
        if (code.text.size)
            g_array_append_val(dump->lines, code);
        if (!depth && brackets <= 0)
            return code.closes || peek(log, 0) || !log->ends_inside_line;
    }
    return false;
}

static void take_resources(ImportLog *log, ImportDump *dump) {
    const char *dialect = NULL;
    for (const char *line; (line = peek(log, 0)) && *line && strchr("{ #", *line); drop(log)) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(log->resource, line, 0, &match))
            continue;
        const char *named = keep_group(dump, match, "dialect");
        IrSlice entry = ir_slice(line + strspn(line, " "));
        entry.size -= entry.data[entry.size - 1] == ',';
        if (named) {
            dialect = named;
        } else if (dialect && entry.data[entry.size - 1] == '"') {
            ImportResource resource = {dialect, ir_arena_string(&dump->arena, entry)};
            g_array_append_val(dump->resources, resource);
        }
    }
}

/* After an op with no parent, MLIR prints locations, resources and one more blank line. */
static void take_trailer(ImportLog *log, ImportDump *dump) {
    while (take_alias(log, dump)) {
    }
    unsigned blanks = 0;
    for (const char *line; (line = peek(log, 0)) && !*line; drop(log))
        blanks++;
    bool has_resources = g_strcmp0(peek(log, 0), "{-#") == 0;
    if (has_resources)
        take_resources(log, dump);
    dump->is_top_level |= blanks > 1 || has_resources;
}

static bool starts_result(const ImportLog *log, const char *line) {
    return g_str_has_prefix(line, "\"builtin.module\"(") || matches(log->alias, line) ||
           (g_str_has_prefix(line, "module ") && g_str_has_suffix(line, "{"));
}

ImportDump *import_log_next(ImportLog *log, bool want_result, ImportOutput *output,
                            unsigned *cut_short) {
    for (const char *line; (line = peek(log, 0));) {
        ImportDump *dump = NULL;
        if (is_heading(log, line))
            dump = take_heading(log, output);
        else if (want_result && starts_result(log, line))
            dump = import_dump_new(IMPORT_RESULT);
        if (!dump) {
            take_output(log, output);
        } else if (take_op(log, dump, output)) {
            take_trailer(log, dump);
            import_output_move(&dump->output, output);
            return dump;
        } else {
            *cut_short += dump->moment != IMPORT_RESULT;
            import_dump_free(dump);
        }
    }
    return NULL;
}
