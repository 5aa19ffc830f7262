#include "views/term/line.h"

#include "ir/escape.h"

ViewLine *view_line_new(void) {
    ViewLine *line = g_new(ViewLine, 1);
    *line = (ViewLine){g_string_new(""), g_string_new(""), g_string_new("")};
    return line;
}

void view_line_free(ViewLine *line) {
    if (!line)
        return;
    g_string_free(line->text, TRUE);
    g_string_free(line->roles, TRUE);
    g_string_free(line->accents, TRUE);
    g_free(line);
}

static void fill(GString *bytes, size_t start, size_t end, ViewRole role) {
    end = MIN(end, bytes->len);
    if (start < end)
        memset(bytes->str + start, (int)role, end - start);
}

/* Gives the role to what was just added to the text, or follows a cut. */
static void match_text(ViewLine *line, ViewRole role) {
    size_t start = line->roles->len;
    fill(g_string_set_size(line->roles, line->text->len), start, SIZE_MAX, role);
    fill(g_string_set_size(line->accents, line->text->len), start, SIZE_MAX, VIEW_PLAIN);
}

void view_line_add_slice(ViewLine *line, ViewRole role, IrSlice text) {
    ir_escape_append(line->text, text);
    match_text(line, role);
}

void view_line_add(ViewLine *line, ViewRole role, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    view_line_add_slice(line, role, ir_slice(text));
}

void view_line_repeat(ViewLine *line, ViewRole role, const char *glyph, int count) {
    for (; count > 0; count--)
        g_string_append(line->text, glyph);
    match_text(line, role);
}

void view_line_copy(ViewLine *line, const ViewLine *from, size_t start, size_t end) {
    end = MIN(end, from->text->len);
    if (start >= end)
        return;
    gssize size = (gssize)(end - start);
    g_string_append_len(line->text, from->text->str + start, size);
    g_string_append_len(line->roles, from->roles->str + start, size);
    g_string_append_len(line->accents, from->accents->str + start, size);
}

void view_line_paint(ViewLine *line, size_t start, size_t end, ViewRole role) {
    fill(line->roles, start, end, role);
}

void view_line_accent(ViewLine *line, size_t start, size_t end, ViewRole accent) {
    fill(line->accents, start, end, accent);
}

void view_line_accent_matches(ViewLine *line, const GRegex *pattern) {
    if (!pattern)
        return;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern, line->text->str, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start;
        int end;
        if (g_match_info_fetch_pos(match, 0, &start, &end))
            view_line_accent(line, (size_t)start, (size_t)end, VIEW_MATCH);
    }
}

static int character_width(const char *at) {
    if ((unsigned char)*at < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int view_line_columns(const ViewLine *line, size_t start, size_t end) {
    const char *stop = line->text->str + MIN(end, line->text->len);
    int columns = 0;
    for (const char *at = line->text->str + start; at < stop; at = g_utf8_next_char(at))
        columns += character_width(at);
    return columns;
}

int view_line_width(const ViewLine *line) {
    return view_line_columns(line, 0, SIZE_MAX);
}

size_t view_line_advance(const ViewLine *line, size_t start, int columns) {
    const char *at = line->text->str + start;
    while (*at && (columns -= character_width(at)) >= 0)
        at = g_utf8_next_char(at);
    return (size_t)(at - line->text->str);
}

size_t view_line_break(const ViewLine *line, size_t start, int columns) {
    size_t end = view_line_advance(line, start, MAX(columns, 2));
    if (end == line->text->len)
        return end;
    for (size_t at = end; at > start + ((end - start) / 2); at--)
        if (line->text->str[at - 1] == ' ')
            return at;
    return end;
}

void view_line_fit(ViewLine *line, int columns) {
    const char *rest = line->text->str + view_line_advance(line, 0, columns);
    if (*rest && !rest[strspn(rest, " ")]) {
        g_string_truncate(line->text, (size_t)(rest - line->text->str));
        match_text(line, VIEW_PLAIN);
    } else if (*rest) {
        g_string_truncate(line->text, view_line_advance(line, 0, columns - 1));
        match_text(line, VIEW_PLAIN);
        view_line_repeat(line, VIEW_DIM, "…", columns > 0);
    }
    view_line_repeat(line, VIEW_PLAIN, " ", columns - view_line_width(line));
}

static char ascii_twin(const char *at) {
    enum { FIRST_BOX_CHARACTER = 0x2500, LAST_BOX_CHARACTER = 0x257F };
    static const char glyphs[] = "│─✗▾▸▌…›╰↩×•→←↑↓";
    static const char twins[] = "|-xv>|~>`<x*><^v";
    gunichar character = g_utf8_get_char(at);
    const char *known = g_utf8_strchr(glyphs, -1, character);
    if (known)
        return twins[g_utf8_pointer_to_offset(glyphs, known)];
    return character >= FIRST_BOX_CHARACTER && character <= LAST_BOX_CHARACTER ? '+' : '?';
}

void view_text_spell(GString *out, IrSlice text, bool ascii) {
    for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char(at)) {
        if (!ascii || (unsigned char)*at < 0x80)
            g_string_append_len(out, at, g_utf8_next_char(at) - at);
        else
            for (int left = character_width(at); left > 0; left--)
                g_string_append_c(out, ascii_twin(at));
    }
}

static void free_line(void *line) {
    view_line_free(line);
}

GPtrArray *view_lines_new(void) {
    return g_ptr_array_new_with_free_func(free_line);
}

ViewLine *view_lines_add(GPtrArray *lines) {
    ViewLine *line = view_line_new();
    g_ptr_array_add(lines, line);
    return line;
}

void view_canvas_put(GPtrArray *canvas, ViewRect rect, int row, ViewLine *line) {
    if (row < 0 || row >= rect.height)
        return;
    while ((int)canvas->len <= rect.y + row)
        view_lines_add(canvas);
    ViewLine *target = canvas->pdata[rect.y + row];
    view_line_fit(target, rect.x);
    view_line_fit(line, rect.width);
    view_line_copy(target, line, 0, SIZE_MAX);
}

void view_wrap(GPtrArray *lines, ViewRole role, const char *text, int columns) {
    g_auto(GStrv) parts = g_strsplit(text, "\n", -1);
    for (char **part = parts; *part; part++) {
        g_autoptr(ViewLine) whole = view_line_new();
        view_line_add_slice(whole, role, ir_slice(*part));
        for (size_t start = 0, end; start < whole->text->len; start = end) {
            end = view_line_break(whole, start, columns);
            view_line_copy(view_lines_add(lines), whole, start, end);
        }
    }
}
