/* Adds ops to a builder's IR, one after another. Values and blocks are nodes, and types and
 * attributes are as MLIR prints them. */
#ifndef DEBUGGER_EXECUTE_EMIT_H
#define DEBUGGER_EXECUTE_EMIT_H

#include "debugger/execute/dialect.h"
#include "ir/builder/builder.h"

struct Emitter {
    IrBuilder *builder;
    const Ir *ir;
    const IrOp *module;    /* a root; NULL if each function is one */
    uint32_t block, after; /* where the next op goes */
    GStringChunk *texts;   /* it holds each string that a function below returns */
    GHashTable *symbols;   /* those that emit_is_new has been asked about */
};

/* It takes `builder`. */
void emit_init(Emitter *emitter, IrBuilder *builder);
void emit_clear(Emitter *emitter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Emitter, emit_clear)

const char *emit_text(Emitter *emitter, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* It takes `text`. */
const char *emit_keep(Emitter *emitter, char *text);
/* `list` with one more item, after a comma unless it is the first. */
const char *emit_listed(Emitter *emitter, const char *list, const char *item);
/* `name` as a string attribute. With "@" before it, that is a reference to the symbol. */
const char *emit_quoted(Emitter *emitter, const char *name);

const char *emit_type_text(Emitter *emitter, uint32_t value);
ValueType emit_type(const Emitter *emitter, uint32_t value);
/* The type of `value` with another element. */
const char *emit_type_like(Emitter *emitter, uint32_t value, const char *element);

void emit_before(Emitter *emitter, const IrOp *op);
void emit_after(Emitter *emitter, const IrOp *op);
void emit_at_start(Emitter *emitter, const IrBlock *block);

/* `results` and `attributes` are lists with commas, such as "predicate = 0 : i64", and `operands`
 * ends with 0. Returns the first result, which the others follow. */
uint32_t emit_op(Emitter *emitter, const char *name, const char *results, const char *attributes,
                 const uint32_t *operands);
#define EMIT(emitter, name, results, attributes, ...)                                              \
    emit_op((emitter), (name), (results), (attributes), (const uint32_t[]){__VA_ARGS__, 0})

/* The same with regions, which have no blocks yet. */
const IrOp *emit_op_with_regions(Emitter *emitter, const char *name, const char *results,
                                 const char *attributes, const uint32_t *operands,
                                 uint32_t regions);
/* Adds a block with arguments of those types, and the next op goes there. */
const IrBlock *emit_block(Emitter *emitter, const IrOp *op, uint32_t region, const char *arguments);

/* Erases `op`. `first` and the values that follow it take the place of its results. */
void emit_replace(Emitter *emitter, const IrOp *op, uint32_t first);

/* An op with one region, at the start of the module. Unless `arguments` is NULL, it has a block
 * with arguments of those types, and the next op goes there. */
const IrOp *emit_symbol(Emitter *emitter, const char *name, const char *attributes,
                        const char *arguments);
/* The same for a func.func, which is only declared unless `has_body`. */
const IrOp *emit_function(Emitter *emitter, const char *symbol, const char *arguments,
                          const char *results, bool has_body);
/* The arguments (uint32_t) of its first block, with a 0 after them. */
GArray *emit_arguments(const IrOp *function);

/* True the first time that it is asked about a symbol. */
bool emit_is_new(Emitter *emitter, const char *symbol);

/* A func.call. */
uint32_t emit_call(Emitter *emitter, const char *symbol, const char *results,
                   const uint32_t *operands);
/* The same of a function of irstep-runtime.so, which it declares. */
uint32_t emit_runtime_call(Emitter *emitter, const char *symbol, const char *results,
                           const uint32_t *operands);

/* An unrealized_conversion_cast, unless the value has that type. */
uint32_t emit_cast(Emitter *emitter, uint32_t value, const char *type);

#endif
