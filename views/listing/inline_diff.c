#include "views/listing/inline_diff.h"

/* Past this, all that lies between the equal start and the equal end counts as changed. */
enum { MAX_TABLE_CELLS = 1 << 18 };

typedef struct {
    ViewLine *line;
    GArray *starts; /* size_t: where each word starts, and then the line's end */
    guint first, end;
} Words;

static bool is_word_byte(char byte) {
    return g_ascii_isalnum(byte) || (unsigned char)byte >= 0x80 || strchr("%@^#!_.$", byte);
}

static Words split(ViewLine *line) {
    Words words = {.line = line, .starts = g_array_new(FALSE, FALSE, sizeof(size_t))};
    const char *text = line->text->str;
    for (size_t at = 0; at <= line->text->len; at++)
        if (at == 0 || !text[at] || !is_word_byte(text[at]) || !is_word_byte(text[at - 1]))
            g_array_append_val(words.starts, at);
    words.end = words.starts->len - 1;
    return words;
}

static size_t start_of(const Words *words, guint index) {
    return g_array_index(words->starts, size_t, index);
}

static bool same(const Words *a, guint i, const Words *b, guint j) {
    size_t size = start_of(a, i + 1) - start_of(a, i);
    return size == start_of(b, j + 1) - start_of(b, j) &&
           memcmp(a->line->text->str + start_of(a, i), b->line->text->str + start_of(b, j), size) ==
               0;
}

static void mark(Words *words, guint end) {
    view_line_accent(words->line, start_of(words, words->first), start_of(words, end),
                     VIEW_CHANGED);
    words->first = end;
}

/* Marks the words outside a longest common subsequence, until one side runs out. */
static void align(Words *a, Words *b) {
    guint top = a->first;
    guint left = b->first;
    size_t width = b->end - left + 1;
    g_autofree uint16_t *lengths = g_new0(uint16_t, (a->end - top + 1) * width);
    for (guint i = a->end; i-- > top;) {
        for (guint j = b->end; j-- > left;) {
            uint16_t *cell = &lengths[((i - top) * width) + j - left];
            *cell = same(a, i, b, j) ? cell[width + 1] + 1 : MAX(cell[width], cell[1]);
        }
    }
    while (a->first < a->end && b->first < b->end) {
        const uint16_t *cell = &lengths[((a->first - top) * width) + b->first - left];
        if (same(a, a->first, b, b->first)) {
            a->first++;
            b->first++;
        } else if (cell[width] >= cell[1]) {
            mark(a, a->first + 1);
        } else {
            mark(b, b->first + 1);
        }
    }
}

void view_inline_diff(ViewLine *before, ViewLine *after) {
    Words a = split(before);
    Words b = split(after);
    for (; a.first < a.end && b.first < b.end && same(&a, a.first, &b, b.first); b.first++)
        a.first++;
    for (; a.first < a.end && b.first < b.end && same(&a, a.end - 1, &b, b.end - 1); b.end--)
        a.end--;
    if ((uint64_t)(a.end - a.first + 1) * (b.end - b.first + 1) <= MAX_TABLE_CELLS)
        align(&a, &b);
    mark(&a, a.end);
    mark(&b, b.end);
    g_array_unref(a.starts);
    g_array_unref(b.starts);
}
