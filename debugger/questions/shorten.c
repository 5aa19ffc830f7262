#include "debugger/questions/shorten.h"

enum { BYTES_PER_ITEM = 32, LEAST_TEXT_BYTES = 16 };

size_t data_bytes(const json_t *value) {
    return json_dumpb(value, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY);
}

static json_t *cut(json_t *value, size_t most_text, size_t most_items) {
    if (json_string_length(value) > most_text) {
        const char *text = json_string_value(value);
        const char *end = g_utf8_prev_char(text + most_text + 1);
        return data_take_text(g_strdup_printf("%.*s...[%zu more bytes]", (int)(end - text), text,
                                              json_string_length(value) - (size_t)(end - text)));
    }
    if (json_is_array(value)) {
        json_t *items = json_array();
        for (size_t i = 0; i < MIN(json_array_size(value), most_items); i++)
            json_array_append_new(items, cut(json_array_get(value, i), most_text, most_items));
        return items;
    }
    if (!json_is_object(value))
        return json_incref(value);
    json_t *fields = json_object();
    for (void *at = json_object_iter(value); at && json_object_size(fields) < most_text;
         at = json_object_iter_next(value, at))
        if (strlen(json_object_iter_key(at)) <= most_text)
            json_object_set_new(fields, json_object_iter_key(at),
                                cut(json_object_iter_value(at), most_text, most_items));
    return fields;
}

json_t *data_shorten(json_t *row, size_t most_bytes) {
    if (data_bytes(row) <= most_bytes)
        return row;
    g_autoptr(json_t) whole = row;
    for (size_t text = most_bytes / 2; text >= LEAST_TEXT_BYTES; text /= 2) {
        json_t *copy =
            DATA_ADD(cut(whole, text, text / BYTES_PER_ITEM), FIELD("shortened", json_true()));
        if (data_bytes(copy) <= most_bytes)
            return copy;
        json_decref(copy);
    }
    return DATA(FIELD("shortened", json_true()));
}
