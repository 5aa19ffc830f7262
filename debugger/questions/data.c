#include "debugger/questions/data.h"

json_t *data_add(json_t *object, const DataField *fields) {
    for (; fields->key; fields++)
        json_object_set_new_nocheck(object, fields->key, fields->value);
    return object;
}

json_t *data_of_bool(bool value) {
    return json_boolean(value);
}

json_t *data_of_json(json_t *value) {
    return value ? value : json_null();
}

json_t *data_of_number(int64_t number) {
    return number < 0 ? json_null() : json_integer(number);
}

json_t *data_of_id(uint32_t id) {
    return id ? json_integer(id) : json_null();
}

json_t *data_of_name(const char *text) {
    return history_json_text(text && *text ? text : NULL);
}

json_t *data_of_texts(const GPtrArray *texts) {
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(array, history_json_text(texts->pdata[i]));
    return array;
}

json_t *data_take_text(char *text) {
    json_t *value = history_json_text(text);
    g_free(text);
    return value;
}

json_t *data_get(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

const char *data_given(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

const char *data_text(const json_t *object, const char *key) {
    const char *text = data_given(object, key);
    return text ? text : "";
}

int64_t data_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : HISTORY_NONE;
}

uint32_t data_id(const json_t *object, const char *key) {
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

bool data_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

bool data_is(const json_t *object, const char *key, const char *text) {
    return g_str_equal(data_text(object, key), text);
}

char *data_join(const json_t *array, const char *separator) {
    GString *text = g_string_new("");
    DATA_EACH (item, array)
        g_string_append_printf(text, "%s%s", item_at ? separator : "", json_string_value(item));
    return g_string_free(text, FALSE);
}

GStrv data_words(const json_t *array) {
    if (!array)
        return NULL;
    GStrv words = g_new0(char *, json_array_size(array) + 1);
    DATA_EACH (word, array)
        words[word_at] = g_strdup(json_string_value(word));
    return words;
}

char *data_line(const json_t *value) {
    return json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII);
}
