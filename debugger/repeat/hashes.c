#include "debugger/repeat/hashes.h"

#include <xxhash.h>

typedef struct {
    const IrOp *op;
    uint64_t key;
} Part;

Hasher hasher_new(History *history, Progress progress) {
    Hasher hasher = {history, history_cursor_new(history),
                     history_canon_new(history_terms(history), false)};
    history_cursor_set_progress(hasher.cursor, progress);
    return hasher;
}

void hasher_clear(Hasher *hasher) {
    g_clear_pointer(&hasher->cursor, history_cursor_free);
    g_clear_pointer(&hasher->canon, history_canon_free);
}

static bool is_part(const IrOp *op) {
    return !op->block || (*op->form->symbol && ir_op_has(op, WIRE_TRAIT_ISOLATED));
}

static uint64_t key_of(const IrOp *part) {
    uint64_t key = 1;
    for (; part->block; part = ir_op_parent(part))
        if (is_part(part))
            key = XXH3_64bits_withSeed(part->form->symbol, strlen(part->form->symbol), key);
    return key;
}

/* It adds the parts inside to `waiting`. */
static uint64_t hash_part(const Hasher *hasher, const IrOp *part, GArray *waiting) {
    history_canon_restart(hasher->canon);
    uint64_t hash = 0;
    for (const IrOp *op = part; op;) {
        if (op != part && is_part(op)) {
            Part inner = {op, key_of(op)};
            g_array_append_val(waiting, inner);
            hash = XXH3_64bits_withSeed(&inner.key, sizeof inner.key, hash);
            op = ir_op_walk_over(part, op);
        } else {
            const GString *spelling = history_canon_op(hasher->canon, op);
            hash = XXH3_64bits_withSeed(spelling->str, spelling->len, hash);
            op = ir_op_walk(part, op);
        }
    }
    return hash;
}

GHashTable *hashes_of_parts(const Hasher *hasher, int64_t step, uint32_t op) {
    GHashTable *hashes = g_hash_table_new(NULL, NULL);
    const Ir *ir = history_seek(hasher->cursor, step);
    const IrOp *top = ir ? ir_op(ir, op) : NULL;
    while (top && !is_part(top))
        top = ir_op_parent(top);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    if (top)
        g_array_append_vals(parts, &(Part){top, key_of(top)}, 1);
    for (guint i = 0; i < parts->len; i++) {
        Part part = g_array_index(parts, Part, i);
        void *key = GSIZE_TO_POINTER(part.key);
        /* Parts in two modules with no name may have one key. */
        uint64_t others = GPOINTER_TO_SIZE(g_hash_table_lookup(hashes, key));
        g_hash_table_insert(hashes, key,
                            GSIZE_TO_POINTER((others * 3) + hash_part(hasher, part.op, parts)));
    }
    return hashes;
}

uint64_t hash_of_all(const Hasher *hasher, int64_t step, uint32_t op) {
    g_autoptr(GHashTable) hashes = hashes_of_parts(hasher, step, op);
    uint64_t sum = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, hashes);
    for (void *key, *hash; g_hash_table_iter_next(&each, &key, &hash);)
        sum += XXH3_64bits_withSeed((const void *)&hash, sizeof hash, GPOINTER_TO_SIZE(key));
    return sum;
}
