/* Writes one step's edits (ir/wire.h). */
#ifndef PROBE_ENGINE_MIRROR_EDITS_H
#define PROBE_ENGINE_MIRROR_EDITS_H

#include "probe/engine/base/backend.h"

typedef struct {
    Bytes bytes;
    uint32_t node, parent, line;
} Edits;

static inline uint32_t edits_zigzag(uint32_t value) {
    return (value << 1) ^ (0U - (value >> 31));
}

static inline uint32_t edits_difference(uint32_t *base, uint32_t value) {
    uint32_t difference = value - *base;
    *base = value;
    return edits_zigzag(difference);
}

static inline void edits_number(Edits *edits, uint64_t number) {
    bytes_put_all(&edits->bytes, &number, 1);
}

static inline void edits_start(Edits *edits, WireEdit kind, uint32_t id) {
    BYTES_PUT(&edits->bytes, kind, edits_difference(&edits->node, id));
}

static inline void edits_ref(Edits *edits, uint32_t id) {
    edits_number(edits, id ? (uint64_t)edits_zigzag(edits->node - id) + 1 : 0);
}

static inline void edits_place(Edits *edits, uint32_t parent, uint32_t after) {
    edits_number(edits, edits_difference(&edits->parent, parent));
    edits_ref(edits, after);
}

static inline void edits_position(Edits *edits, Position at) {
    BYTES_PUT(&edits->bytes, at.file, edits_difference(&edits->line, at.line), at.column, at.text);
}

/* `name` includes its "%" or "^". */
static inline void edits_name(Edits *edits, const char *name) {
    bytes_put_name(&edits->bytes, text_of(name ? name + 1 : NULL));
}

static inline void edits_clear(Edits *edits) {
    LIST_CLEAR(edits->bytes);
    edits->node = edits->parent = edits->line = 0;
}

#endif
