#include "probe/patched/print/terms.h"

/* A mark is the attribute's address between these. A printer escapes them in any string. */
enum { MARK_START = 3, MARK_END = 4 };
enum { MUST_ELIDE_TYPE = 2, ALIGNMENT_DIGITS = 8 };

static void print_attribute(void *printer, Uniqued attribute, int elision);

static Text bytes_of(Uniqued dense) {
    return CALL(rawDataOf, Text, (Uniqued *))(&dense);
}

static bool is_weight(Uniqued attribute) {
    if (!HAS(isDense) || !HAS(elementTypeOf) || !HAS(isNumberType) || !HAS(rawDataOf) ||
        !HAS(shapedTypeOf) || !HAS(printAnyType) || !attribute ||
        !CALL(isDense, bool, (Uniqued))(attribute))
        return false;
    Uniqued element = CALL(elementTypeOf, Uniqued, (Uniqued *))(&attribute);
    return CALL(isNumberType, bool, (Uniqued *))(&element) &&
           bytes_of(attribute).size >= WIRE_LEAST_WEIGHT_BYTES;
}

/* The printer's first member is its stream. A dialect's printer has one of its own. */
static void write_for(void *printer, const char *text) {
    CALL(write, void *, (void *, const char *, size_t))(*(void **)printer, text, strlen(text));
}

/* MLIR numbers these from 0 each time that it prints, which would make equals of them. */
static void print_distinct(void *printer, Uniqued distinct) {
    static Map numbers;
    MapEntry *known = map_put(&numbers, (uintptr_t)distinct);
    known->number = known->number ? known->number : numbers.count;
    char start[sizeof "distinct[4294967295]<"];
    snprintf(start, sizeof start, "distinct[%u]<", (uint32_t)known->number - 1);
    write_for(printer, start);
    Uniqued referenced = ((const Uniqued *)distinct)[1];
    if (!attribute_is(referenced, "builtin.unit"))
        print_attribute(printer, referenced, 0);
    write_for(printer, ">");
}

static void print_attribute(void *printer, Uniqued attribute, int elision) {
    if (text_marks_weights() && attribute_is(attribute, "builtin.distinct")) {
        print_distinct(printer, attribute);
        return;
    }
    if (!text_marks_weights() || !is_weight(attribute)) {
        CALL(printAnyAttribute, void, (void *, Uniqued, int))(printer, attribute, elision);
        return;
    }
    char mark[sizeof "dense<[ffffffffffffffff]> : "];
    snprintf(mark, sizeof mark, "dense<%c%zx%c>%s", MARK_START, (size_t)attribute, MARK_END,
             elision == MUST_ELIDE_TYPE ? "" : " : ");
    write_for(printer, mark);
    if (elision != MUST_ELIDE_TYPE)
        CALL(printAnyType, void,
             (void *, Uniqued))(printer, CALL(shapedTypeOf, Uniqued, (Uniqued *))(&attribute));
}

void weights_hook(void) {
    if (HAS(write))
        library_replace(SYMBOL_printAnyAttribute, (void *)print_attribute);
}

bool weights_are_in(const char *text) {
    return strchr(text, MARK_START) != NULL;
}

static Text read_mark(const char *mark, char **after) {
    Uniqued dense = GSIZE_TO_POINTER(strtoull(mark + 1, after, 16));
    ++*after;
    return bytes_of(dense);
}

void weights_make_holes(Channel *channel, GString *text) {
    for (char *mark = text->str, *after; (mark = strchr(mark, MARK_START));) {
        g_autoptr(GString) hole = g_string_new("");
        Text bytes = read_mark(mark, &after);
        put_hole(hole, WIRE_HOLE_ATTRIBUTE,
                 channel_weight(channel, text_of("\"0x"), bytes, text_of("\"")), -1);
        gssize at = mark - text->str;
        mark = g_string_insert(g_string_erase(text, at, after - mark), at, hole->str)->str + at;
    }
}

uint32_t weights_term(Channel *channel, GString *text) {
    const char *mark = strchr(text->str, MARK_START);
    if (!mark || weights_are_in(mark + 1) || !g_str_has_prefix(text->str, "dense<")) {
        weights_make_holes(channel, text);
        return channel_term(channel, text_at(text->str, text->len));
    }
    char *rest;
    Text bytes = read_mark(mark, &rest);
    g_autofree char *after = g_strconcat("\"", rest, NULL);
    return channel_weight(channel, text_of("dense<\"0x"), bytes, text_of(after));
}

uint32_t weights_resource(Channel *channel, Text entry) {
    const char *hex = memmem(entry.data, entry.size, ": \"0x", strlen(": \"0x"));
    size_t start = hex ? (size_t)(hex - entry.data) + strlen(": \"0x") + ALIGNMENT_DIGITS : 0;
    size_t size = hex && start < entry.size ? (entry.size - 1 - start) / 2 : 0;
    if (size < WIRE_LEAST_WEIGHT_BYTES)
        return channel_term(channel, entry);
    g_autofree uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = text_hex_byte(entry.data + start + (2 * i));
    return channel_weight(channel, text_start(entry, start), text_at(bytes, size), text_of("\""));
}
