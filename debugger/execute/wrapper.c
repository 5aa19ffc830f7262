#include "debugger/execute/wrapper.h"

#include <inttypes.h>

/* Values are numbers: %v0 is the slots. Strings last as long as `texts`. */
typedef struct {
    GString *out;
    GStringChunk *texts;
    unsigned last;
    GString *operands, *operand_types;
} Writer;

static G_GNUC_PRINTF(2, 3) unsigned emit(Writer *writer, const char *format, ...) {
    g_string_append_printf(writer->out, "%%v%u = ", ++writer->last);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(writer->out, format, arguments);
    va_end(arguments);
    g_string_append_c(writer->out, '\n');
    return writer->last;
}

static const char *keep(Writer *writer, char *text) {
    const char *kept = g_string_chunk_insert(writer->texts, text);
    g_free(text);
    return kept;
}

static int64_t row_length(const ValueType *type) {
    return type->rank ? type->sizes[type->rank - 1] : 1;
}

static int64_t row_count(const ValueType *type) {
    int64_t count = 1;
    for (unsigned i = 0; i + 1 < type->rank; i++)
        count *= type->sizes[i];
    return count;
}

static unsigned stored_bits(const ValueType *type) {
    return value_element_bytes(type) * CHAR_BIT;
}

/* A scalar, or the last dimension of a vector, with integers of `bits`. */
static const char *row_type(Writer *writer, const ValueType *type, unsigned bits) {
    const char *element =
        type->exponent_bits ? type->element : keep(writer, g_strdup_printf("i%u", bits));
    return type->shape == VALUE_SCALAR
               ? element
               : keep(writer, g_strdup_printf("vector<%" PRId64 "x%s>", row_length(type), element));
}

static const char *lowered_type(Writer *writer, const ValueType *type) {
    if (value_is_buffer(type))
        return type->rank
                   ? keep(writer,
                          g_strdup_printf(
                              "!llvm.struct<(ptr, ptr, i64, array<%u x i64>, array<%u x i64>)>",
                              type->rank, type->rank))
                   : "!llvm.struct<(ptr, ptr, i64)>";
    const char *text = row_type(writer, type, type->bits);
    for (unsigned i = MAX(type->rank, 1) - 1; i-- > 0;)
        text = keep(writer, g_strdup_printf("!llvm.array<%" PRId64 " x %s>", type->sizes[i], text));
    return text;
}

static const char *row_position(Writer *writer, const ValueType *type, int64_t row) {
    const char *text = "";
    for (unsigned i = type->rank - 1; i-- > 0; row /= type->sizes[i])
        text = keep(writer, g_strdup_printf("%" PRId64 "%s%s", row % type->sizes[i],
                                            *text ? ", " : "", text));
    return text;
}

static unsigned address(Writer *writer, unsigned base, int64_t bytes) {
    return emit(writer, "llvm.getelementptr %%v%u[%" PRId64 "] : (!llvm.ptr) -> !llvm.ptr, i8",
                base, bytes);
}

static unsigned load(Writer *writer, unsigned base, int64_t bytes, const char *type) {
    unsigned from = address(writer, base, bytes);
    return emit(writer, "llvm.load %%v%u {alignment = 1 : i64} : !llvm.ptr -> %s", from, type);
}

static void store(Writer *writer, unsigned value, unsigned base, int64_t bytes, const char *type) {
    unsigned to = address(writer, base, bytes);
    g_string_append_printf(writer->out,
                           "llvm.store %%v%u, %%v%u {alignment = 1 : i64} : %s, !llvm.ptr\n", value,
                           to, type);
}

static void pass(Writer *writer, unsigned value, const char *type) {
    const char *separator = writer->operands->len ? ", " : "";
    g_string_append_printf(writer->operands, "%s%%v%u", separator, value);
    g_string_append_printf(writer->operand_types, "%s%s", separator, type);
}

/* A descriptor is passed field by field. */
static void pass_buffer(Writer *writer, const ValueType *type, unsigned slot) {
    for (unsigned i = 0; i < 3 + (2 * type->rank); i++) {
        const char *field = i < 2 ? "!llvm.ptr" : "i64";
        pass(writer, load(writer, slot, (int64_t)(i * sizeof(int64_t)), field), field);
    }
}

static void pass_rows(Writer *writer, const ValueType *type, unsigned slot) {
    const char *whole = lowered_type(writer, type);
    const char *stored = row_type(writer, type, stored_bits(type));
    unsigned data = load(writer, slot, 0, "!llvm.ptr");
    unsigned value = type->rank > 1 ? emit(writer, "llvm.mlir.poison : %s", whole) : 0;
    for (int64_t i = 0; i < row_count(type); i++) {
        unsigned row = load(writer, data, i * row_length(type) * value_element_bytes(type), stored);
        if (type->bits < stored_bits(type))
            row = emit(writer, "llvm.trunc %%v%u : %s to %s", row, stored,
                       row_type(writer, type, type->bits));
        value = type->rank > 1 ? emit(writer, "llvm.insertvalue %%v%u, %%v%u[%s] : %s", row, value,
                                      row_position(writer, type, i), whole)
                               : row;
    }
    pass(writer, value, whole);
}

static void store_rows(Writer *writer, const ValueType *type, unsigned value, unsigned slot) {
    const char *stored = row_type(writer, type, stored_bits(type));
    unsigned data = load(writer, slot, 0, "!llvm.ptr");
    for (int64_t i = 0; i < row_count(type); i++) {
        unsigned row = type->rank > 1
                           ? emit(writer, "llvm.extractvalue %%v%u[%s] : %s", value,
                                  row_position(writer, type, i), lowered_type(writer, type))
                           : value;
        if (type->bits < stored_bits(type))
            row = emit(writer, "llvm.zext %%v%u : %s to %s", row,
                       row_type(writer, type, type->bits), stored);
        store(writer, row, data, i * row_length(type) * value_element_bytes(type), stored);
    }
}

/* Several results come back as one struct. */
static const char *returned_type(Writer *writer, const Function *function) {
    guint count = function->types->len - function->argument_count;
    GString *text = g_string_new(count > 1 ? "!llvm.struct<(" : "");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(
            text, "%s%s", i ? ", " : "",
            lowered_type(writer, function_type(function, function->argument_count + i)));
    g_string_append(text, count > 1 ? ")>" : "");
    return keep(writer, g_string_free(text, FALSE));
}

static const char *symbol_reference(Writer *writer, const char *name) {
    GString *text = g_string_new("@\"");
    for (; *name; name++)
        g_string_append_printf(text, g_ascii_isalnum(*name) ? "%c" : "\\%02X",
                               (unsigned char)*name);
    return keep(writer, g_string_free(g_string_append_c(text, '"'), FALSE));
}

static unsigned slot_at(Writer *writer, guint position) {
    return address(writer, 0, (int64_t)(position * sizeof(RuntimeSlot)));
}

void wrapper_write(GString *out, const char *name, const Function *function) {
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1);
    g_autoptr(GString) operands = g_string_new("");
    g_autoptr(GString) operand_types = g_string_new("");
    Writer writer = {out, texts, 0, operands, operand_types};
    g_string_append_printf(out, "llvm.func @%s(%%v0: !llvm.ptr) {\n", name);
    for (guint i = 0; i < function->argument_count; i++) {
        const ValueType *type = function_type(function, i);
        (value_is_buffer(type) ? pass_buffer : pass_rows)(&writer, type, slot_at(&writer, i));
    }
    guint count = function->types->len - function->argument_count;
    const char *returned = returned_type(&writer, function);
    unsigned all = ++writer.last;
    if (count)
        g_string_append_printf(out, "%%v%u = ", all);
    g_string_append_printf(out, "llvm.call %s(%s) : (%s) -> (%s)\n",
                           symbol_reference(&writer, function->name), operands->str,
                           operand_types->str, returned);
    for (guint i = 0; i < count; i++) {
        const ValueType *type = function_type(function, function->argument_count + i);
        unsigned value =
            count > 1 ? emit(&writer, "llvm.extractvalue %%v%u[%u] : %s", all, i, returned) : all;
        unsigned slot = slot_at(&writer, function->argument_count + i);
        if (value_is_buffer(type))
            store(&writer, value, slot, 0, lowered_type(&writer, type));
        else
            store_rows(&writer, type, value, slot);
    }
    g_string_append(out, "llvm.return\n}\n");
}
