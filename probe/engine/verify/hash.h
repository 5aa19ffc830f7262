/* The parser verifies what it has read. This hash shows that the IR has not changed since, in
 * a fraction of the time that a second verification takes. */
#ifndef PROBE_ENGINE_VERIFY_HASH_H
#define PROBE_ENGINE_VERIFY_HASH_H

#include "probe/engine/mirror/forms.h"

static inline uint64_t hash_op(uint64_t hash, Operation *op, bool is_top) {
    read_ahead((const char *)op + READ_AHEAD_BYTES, 3);
    hash = op_fingerprint(stir(hash, is_top ? NULL : op), op, !op_property_count(op));
    EACH_BLOCK (block, op) {
        hash = stir(hash + block_is_entry(block), is_top && block_is_alone(block) ? NULL : block);
        for (uint32_t i = 0; i < block_argument_count(block); i++)
            hash = stir(stir(hash, block_argument(block, i)), value_type(block_argument(block, i)));
        EACH_OP (inner, block)
            hash = hash_op(hash, inner, false);
        hash = stir(hash, NULL);
    }
    return hash;
}

static inline bool op_is_module(Operation *op) {
    return text_equals(kind_name(op_kind(op)), text_of("builtin.module"));
}

/* The parser works inside a module of its own, which stays only if the source has none. */
static inline Operation *without_parser_module(Operation *op) {
    Block *body =
        op_is_module(op) && op_region_count(op) ? region_next(op_region(op, 0), NULL) : NULL;
    Operation *first = body ? block_next(body, NULL) : NULL;
    return first && !op_next(first) && op_is_module(first) ? first : op;
}

/* The parser may move the ops of `top` into another op that is just like it. */
static inline uint64_t hash_ir(Operation *top) {
    return hash_op(1, top, true) | 1;
}

#endif
