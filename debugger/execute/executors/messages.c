#include "debugger/execute/executors/messages.h"

#include "history/store/findings.h"

#include <inttypes.h>
#include <math.h>

/* JSON has no number for an infinity or a NaN, and many of its readers have none past 63 bits. */
static json_t *write_number(const Value *value, unsigned position) {
    const ValueType *type = value->type;
    if (type->format) {
        double number = value_float(value, position);
        return isfinite(number) ? json_real(number)
                                : json_sprintf("%f", isnan(number) ? NAN : number);
    }
    uint64_t bits = value_bits(value, position);
    unsigned spare = VALUE_WORD_BITS - type->bits;
    if (*type->element != 'u' && type->bits > 1)
        return json_integer((int64_t)(bits << spare) >> spare);
    return bits > INT64_MAX ? json_sprintf("%" PRIu64, bits) : json_integer((int64_t)bits);
}

static json_t *write_type(const ValueType *type, const int64_t *sizes) {
    static const char *const kinds[] = {[VALUE_SCALAR] = "scalar",
                                        [VALUE_VECTOR] = "vector",
                                        [VALUE_TENSOR] = "tensor",
                                        [VALUE_MEMREF] = "memref"};
    json_t *shape = json_array();
    for (unsigned i = 0; i < type->rank; i++)
        json_array_append_new(shape, json_integer(sizes[i]));
    return json_pack("{s:s, s:s, s:o}", "kind", kinds[type->shape], "element", type->element,
                     "shape", shape);
}

static json_t *write_value(const Value *value) {
    json_t *numbers = json_array();
    for (int64_t i = 0; i < value_count(value) << value->type->is_complex; i++)
        json_array_append_new(numbers,
                              write_number(value, (unsigned)(i % value_stored_count(value))));
    json_t *object = write_type(value->type, value->slot.dimensions);
    json_object_set_new(object, "values", numbers);
    return object;
}

void messages_write_call(const Function *function, const JobCall *call, GString *out) {
    json_t *arguments = json_array();
    json_t *results = json_array();
    for (guint i = 0; i < function->argument_count; i++)
        json_array_append_new(arguments, write_value(call->arguments->pdata[i]));
    for (guint i = function->argument_count; i < function->types->len; i++)
        json_array_append_new(
            results, write_type(function_type(function, i), function_type(function, i)->sizes));
    json_auto_t *message =
        json_pack("{s:o, s:o, s:o}", "function", history_json_text(function->name), "arguments",
                  arguments, "results", results);
    g_autofree char *line = json_dumps(message, 0);
    g_string_append_printf(out, "%s\n", line);
}

/* A float is often printed with just the digits that tell it from its neighbours. */
static uint64_t nearest_bits(const FloatFormat *format, double number) {
    uint64_t bits = float_to_bits(format, number);
    return format->bits > CHAR_BIT && fabs(float_from_bits(format, bits + 1) - number) <
                                          fabs(float_from_bits(format, bits) - number)
               ? bits + 1
               : bits;
}

static bool read_number(const json_t *number, Value *value) {
    const FloatFormat *format = value->type->format;
    const char *text = json_string_value(number);
    char *end = NULL;
    if (format && (text || json_is_number(number)))
        value_append(value, nearest_bits(format, text ? g_ascii_strtod(text, &end)
                                                      : json_number_value(number)));
    else if (!format && text)
        value_append(value, g_ascii_strtoull(text, &end, 10));
    else if (!format && (json_is_integer(number) || json_is_boolean(number)))
        value_append(value, (uint64_t)json_integer_value(number) + json_is_true(number));
    else
        return false;
    return !text || (*text && !*end);
}

static bool read_shape(const json_t *shape, Value *value) {
    const ValueType *type = value->type;
    memcpy(value->slot.dimensions, type->sizes, type->rank * sizeof *type->sizes);
    if (!shape)
        return value_type_count(type) != VALUE_DYNAMIC;
    bool is_valid = json_is_array(shape) && json_array_size(shape) == type->rank;
    for (unsigned i = 0; is_valid && i < type->rank; i++) {
        value->slot.dimensions[i] = json_integer_value(json_array_get(shape, i));
        is_valid = json_is_integer(json_array_get(shape, i)) && value->slot.dimensions[i] >= 0;
    }
    return is_valid;
}

static bool read_value(const json_t *object, Value *value, GError **error) {
    const json_t *numbers = json_object_get(object, "values");
    if (!json_is_array(numbers))
        return error_fail(error, "it has no \"values\"");
    if (!read_shape(json_object_get(object, "shape"), value))
        return error_fail(error, "it needs a \"shape\" of rank %u", value->type->rank);
    if ((uint64_t)value_count(value) << value->type->is_complex != json_array_size(numbers))
        return error_fail(error, "it has %zu values for %" PRId64 " elements",
                          json_array_size(numbers), value_count(value));
    for (size_t i = 0; i < json_array_size(numbers); i++)
        if (!read_number(json_array_get(numbers, i), value))
            return error_fail(error, "its value %zu is no %s", i, value->type->element);
    return true;
}

bool messages_read_answer(const Function *function, const char *line, Outcome *outcome,
                          GError **error) {
    json_error_t cause;
    json_auto_t *answer = json_loads(line, 0, &cause);
    if (!answer)
        return error_fail(error, "it is no JSON: %s", cause.text);
    const char *undefined = json_string_value(json_object_get(answer, "undefined"));
    if (undefined) {
        outcome->ending = RUNTIME_ABORTED;
        g_free(outcome->printed);
        outcome->printed = g_strconcat("\n" RUNTIME_CAUSE_MARK, undefined, NULL);
        return true;
    }
    for (guint i = 0; i < function->types->len; i++) {
        if (!outcome_includes(function, i))
            continue;
        bool is_result = i >= function->argument_count;
        guint position = is_result ? i - function->argument_count : i;
        const json_t *list = json_object_get(answer, is_result ? "results" : "arguments");
        Value *value = value_new(function_type(function, i));
        g_ptr_array_add(outcome->values, value);
        if (!read_value(json_array_get(list, position), value, error)) {
            g_prefix_error(error, "%s %u: ", is_result ? "result" : "argument", position);
            return false;
        }
    }
    outcome->ending = RUNTIME_RETURNED;
    return true;
}
