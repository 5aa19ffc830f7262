/* Finds, for the ops of a dump, what they were in the dump before. Names say nothing, since each
 * dump numbers its values anew; so it goes by text, by def-use edges and by order.
 *
 * Any matching gives true snapshots. A better one gives a shorter diff. */
#include "history/import/tree.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    WINDOW = 12, /* the candidates, or the rivals, that are looked at for one op */
    MAX_COMPARED_OPERANDS = 16,
    USE_DEPTHS = 3,

    POINTS_OPERAND = 4,
    POINTS_LIKELY_OPERAND = 3,
    POINTS_LOCATION = 4,
    POINTS_SHAPE = 3,
    POINTS_PARENT = 1,
    POINTS_USES = 1, /* for each depth */
    MAX_DISTANCE_PENALTY = 4,
};

/* Ways to find an op, from the most telling. */
typedef enum { BY_OPERANDS, BY_SHAPE, BY_NAME, KEY_KINDS } KeyKind;

typedef struct {
    uint64_t key;
    uint32_t position;
} Entry;

/* One dump's ops in a scope. */
typedef struct {
    GPtrArray *ops;
    Entry *index[KEY_KINDS];      /* sorted */
    uint64_t (*uses)[USE_DEPTHS]; /* hashes of an op's users, of theirs, and so on */
} Side;

typedef struct {
    Side old, now;
    uint32_t cursor; /* in old.ops: where the next op is expected */
} Matcher;

static uint64_t mix(uint64_t hash, uint64_t more) {
    return XXH3_64bits_withSeed(&more, sizeof more, hash);
}

/* Ops can be twins if this is equal: an edit can turn one into the other, and its names still fit.
 */
static uint64_t outline(const ImportOp *op) {
    uint64_t hash = XXH3_64bits_withSeed(op->symbol, strlen(op->symbol),
                                         ((uint64_t)op->region_count * 2) + import_is_module(op));
    for (uint32_t i = 0; i < op->result_count; i++)
        hash = mix(hash + op->results[i].parts, op->results[i].stem);
    return hash;
}

static uint64_t key_of(const ImportOp *op, KeyKind kind, bool is_old) {
    uint64_t key = outline(op);
    if (kind == BY_NAME)
        return *op->symbol ? key : XXH3_64bits_withSeed(op->name, strlen(op->name), key);
    key = mix(key, op->shape);
    for (uint32_t i = 0; kind == BY_OPERANDS && i < op->operand_count; i++)
        key = mix(key, (uintptr_t)(is_old ? op->refs[i] : op->refs[i]->twin));
    return key;
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

/* The op that defines `value`, if it is one of this side's. */
static ImportOp *definer(const Side *side, const ImportValue *value) {
    ImportOp *op = value->op;
    return op && op->position < side->ops->len && side->ops->pdata[op->position] == op ? op : NULL;
}

static void index_side(Side *side, bool is_old) {
    guint count = side->ops->len;
    for (KeyKind kind = is_old ? BY_OPERANDS : BY_SHAPE; kind < KEY_KINDS; kind++) {
        side->index[kind] = g_new(Entry, count + 1);
        for (guint i = 0; i < count; i++)
            side->index[kind][i] = (Entry){key_of(side->ops->pdata[i], kind, is_old), i};
        qsort(side->index[kind], count, sizeof(Entry), compare_entries);
    }
    side->uses = g_malloc0_n(count + 1, sizeof *side->uses);
    for (unsigned depth = 0; depth < USE_DEPTHS; depth++) {
        for (guint i = 0; i < count; i++) {
            const ImportOp *user = side->ops->pdata[i];
            uint64_t hash = mix(user->shape, depth ? side->uses[i][depth - 1] : 0);
            for (uint32_t operand = 0; operand < user->operand_count; operand++) {
                const ImportOp *op = definer(side, user->refs[operand]);
                if (op)
                    side->uses[op->position][depth] += mix(hash, operand);
            }
        }
    }
}

static void clear_side(Side *side) {
    g_ptr_array_unref(side->ops);
    for (KeyKind kind = BY_OPERANDS; kind < KEY_KINDS; kind++)
        g_free(side->index[kind]);
    g_free(side->uses);
}

/* Where in the index that entry is or would be. */
static int64_t find(const Side *side, KeyKind kind, Entry wanted) {
    guint low = 0;
    for (guint high = side->ops->len; low < high;) {
        guint middle = low + ((high - low) / 2);
        if (compare_entries(&side->index[kind][middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static ImportOp *op_at(const Side *side, KeyKind kind, uint64_t key, int64_t slot) {
    if (slot < 0 || slot >= side->ops->len || side->index[kind][slot].key != key)
        return NULL;
    return side->ops->pdata[side->index[kind][slot].position];
}

static void pair_values(ImportValue *old, ImportValue *now) {
    old->twin = now;
    now->twin = old;
}

static void pair_blocks(ImportBlock *old, ImportBlock *now) {
    pair_values(&old->label, &now->label);
    for (uint32_t i = 0; old->argument_count == now->argument_count && i < now->argument_count; i++)
        if (old->arguments[i]->stem == now->arguments[i]->stem)
            pair_values(old->arguments[i], now->arguments[i]);
}

static ImportBlock *next_region(ImportBlock *entry, uint32_t *block_count) {
    ImportBlock *block = entry;
    for (*block_count = 0; block && block->entry == entry; block = block->next)
        ++*block_count;
    return block;
}

/* Blocks pair up in order if a region has as many as before, and else through their ops. */
static void pair_ops(ImportOp *old, ImportOp *now) {
    old->twin = now;
    now->twin = old;
    for (uint32_t i = 0; i < now->result_count; i++)
        pair_values(&old->results[i], &now->results[i]);
    for (ImportBlock *before = old->first_block, *after = now->first_block; before && after;) {
        uint32_t old_count;
        uint32_t count;
        ImportBlock *old_end = next_region(before, &old_count);
        ImportBlock *end = next_region(after, &count);
        do {
            pair_blocks(before, after);
            before = before->next;
            after = after->next;
        } while (old_count == count && before && after && after != end);
        before = old_end;
        after = end;
    }
}

static void pair_enclosing_blocks(const ImportOp *old, const ImportOp *now) {
    if (!old->block->label.twin && !now->block->label.twin &&
        now->block->entry->label.twin == &old->block->entry->label)
        pair_blocks(old->block, now->block);
}

/* Twins likely have twin operands. Their ops must be alike in full unless `loosely`. */
static void pair_operands(const Matcher *matcher, const ImportOp *now, bool loosely) {
    const ImportOp *old = now->twin;
    for (uint32_t i = 0; i < MIN(old->operand_count, now->operand_count); i++) {
        ImportValue *before = old->refs[i];
        ImportValue *after = now->refs[i];
        if (before->twin || after->twin)
            continue;
        ImportOp *was = definer(&matcher->old, before);
        ImportOp *is = definer(&matcher->now, after);
        if (was && is && outline(was) == outline(is) && (loosely || was->shape == is->shape))
            pair_ops(was, is);
        else if (before->block && after->block && before->stem == after->stem &&
                 after->block->label.twin == &before->block->label)
            pair_values(before, after);
    }
}

/* Whether `now` may stand where `old` stood: both are unmatched and alike, or `old` folded to it.
 */
static bool is_likely(const ImportValue *old, const ImportValue *now) {
    if (old->twin || !old->op)
        return false;
    if (!now->twin)
        return now->op && now->op->shape == old->op->shape;
    for (uint32_t i = 0; i < MIN(old->op->operand_count, (uint32_t)MAX_COMPARED_OPERANDS); i++)
        if (old->op->refs[i] == now->twin)
            return true;
    return false;
}

/* 0 if nothing speaks for the pair. */
static int score(const Matcher *matcher, const ImportOp *old, const ImportOp *now) {
    int points = now->region_count || *now->symbol || !now->operand_count;
    uint32_t shared = MIN(old->operand_count, now->operand_count);
    for (uint32_t i = 0; i < MIN(shared, (uint32_t)MAX_COMPARED_OPERANDS); i++) {
        if (now->refs[i]->twin == old->refs[i])
            points += POINTS_OPERAND;
        else if (is_likely(old->refs[i], now->refs[i]))
            points += POINTS_LIKELY_OPERAND;
    }
    for (unsigned depth = 0; depth < USE_DEPTHS; depth++)
        if (matcher->old.uses[old->position][depth] == matcher->now.uses[now->position][depth])
            points += POINTS_USES;
    if (now->location.file && memcmp(&old->location, &now->location, sizeof now->location) == 0)
        points += POINTS_LOCATION;
    if (!points)
        return 0;
    return points + (old->shape == now->shape ? POINTS_SHAPE : 0) +
           (import_parent(now)->twin == import_parent(old) ? POINTS_PARENT : 0);
}

/* Whether an op soon after `now` has a better claim to `old`. */
static bool has_rival(const Matcher *matcher, const ImportOp *old, const ImportOp *now) {
    int claim = score(matcher, old, now);
    uint64_t key = key_of(old, BY_SHAPE, true);
    int64_t first = find(&matcher->now, BY_SHAPE, (Entry){key, now->position + 1});
    const ImportOp *rival;
    for (int rank = 0; rank < WINDOW && (rival = op_at(&matcher->now, BY_SHAPE, key, first + rank));
         rank++)
        if (!rival->twin && score(matcher, old, rival) - MIN(rank, MAX_DISTANCE_PENALTY) > claim)
            return true;
    return false;
}

static ImportOp *best_candidate(const Matcher *matcher, const ImportOp *now, KeyKind kind) {
    uint64_t key = key_of(now, kind, false);
    int64_t first = find(&matcher->old, kind, (Entry){key, matcher->cursor});
    ImportOp *best = NULL;
    int best_points = INT_MIN;
    for (int direction = 1; direction >= -1; direction -= 2) {
        int rank = direction < 0;
        int64_t slot = first - rank;
        ImportOp *old;
        for (int seen = 0; seen < WINDOW && (old = op_at(&matcher->old, kind, key, slot));
             seen++, slot += direction) {
            int points = old->twin ? 0 : score(matcher, old, now);
            int penalty = MIN(rank, MAX_DISTANCE_PENALTY);
            rank += !old->twin;
            if (points && points - penalty > best_points) {
                best = old;
                best_points = points - penalty;
            }
        }
    }
    return best && !has_rival(matcher, best, now) ? best : NULL;
}

static void match_op(Matcher *matcher, ImportOp *now) {
    for (KeyKind kind = BY_OPERANDS; kind < KEY_KINDS && !now->twin; kind++) {
        ImportOp *old = best_candidate(matcher, now, kind);
        if (old)
            pair_ops(old, now);
    }
    if (!now->twin)
        return;
    pair_enclosing_blocks(now->twin, now);
    pair_operands(matcher, now, false);
    /* Constants are hoisted from afar, and say nothing of what comes next. */
    if (now->operand_count || !now->result_count)
        matcher->cursor = now->twin->position + 1;
}

/* Only its users can tell such an op from the others of its shape. */
static bool is_lookalike(const Matcher *matcher, const ImportOp *now) {
    if (now->operand_count || now->region_count || !now->result_count)
        return false;
    uint64_t key = key_of(now, BY_SHAPE, false);
    const Side *old = &matcher->old;
    const Side *own = &matcher->now;
    const ImportOp *first = op_at(old, BY_SHAPE, key, find(old, BY_SHAPE, (Entry){key, 0}));
    return !first || op_at(old, BY_SHAPE, key, find(old, BY_SHAPE, (Entry){key, 0}) + 1) ||
           op_at(own, BY_SHAPE, key, find(own, BY_SHAPE, (Entry){key, 0}) + 1);
}

/* Most passes leave most functions alone, and then order says all. */
static bool pair_unchanged(const Matcher *matcher) {
    const GPtrArray *old = matcher->old.ops;
    const GPtrArray *now = matcher->now.ops;
    if (old->len != now->len)
        return false;
    for (guint i = 0; i < now->len; i++) {
        const ImportOp *was = old->pdata[i];
        const ImportOp *is = now->pdata[i];
        if (was->shape != is->shape || outline(was) != outline(is))
            return false;
        for (uint32_t operand = 0; operand < MIN(is->operand_count, was->operand_count);
             operand++) {
            const ImportOp *before = was->refs[operand]->op;
            const ImportOp *after = is->refs[operand]->op;
            if (before && after ? before->position != after->position : before != after)
                return false;
        }
    }
    for (guint i = 0; i < now->len; i++)
        pair_ops(old->pdata[i], now->pdata[i]);
    return true;
}

static void match_scope(ImportOp *scope) {
    Matcher matcher = {.old.ops = import_scope_ops(scope->twin),
                       .now.ops = import_scope_ops(scope)};
    const GPtrArray *ops = matcher.now.ops;
    if (!pair_unchanged(&matcher)) {
        index_side(&matcher.old, true);
        index_side(&matcher.now, false);
        for (guint i = 0; i < ops->len; i++)
            if (!is_lookalike(&matcher, ops->pdata[i]))
                match_op(&matcher, ops->pdata[i]);
        for (guint i = ops->len; i-- > 0;)
            if (((ImportOp *)ops->pdata[i])->twin)
                pair_operands(&matcher, ops->pdata[i], true);
        for (guint i = 0; i < ops->len; i++) {
            ImportOp *op = ops->pdata[i];
            ImportOp *old = op->twin ? NULL : best_candidate(&matcher, op, BY_OPERANDS);
            if (old)
                pair_ops(old, op);
            if (op->twin)
                matcher.cursor = op->twin->position + 1;
        }
    }
    clear_side(&matcher.old);
    clear_side(&matcher.now);
}

void import_match(ImportOp *old, ImportOp *now) {
    if (old->region_count != now->region_count || old->result_count != now->result_count)
        return;
    pair_ops(old, now);
    for (ImportOp *op = now; op; op = import_walk(now, op, true))
        if (op->twin && op->region_count && (op == now || import_is_scope(op)))
            match_scope(op);
}

double import_similarity(ImportOp *old, ImportOp *now) {
    g_autoptr(GHashTable) surplus = g_hash_table_new(g_int64_hash, g_int64_equal);
    double unshared = 0;
    double count = 0;
    ImportOp *const tops[] = {old, now};
    for (int side = 0; side < 2; side++) {
        for (ImportOp *op = tops[side]; op; op = import_walk(tops[side], op, true)) {
            int before = GPOINTER_TO_INT(g_hash_table_lookup(surplus, &op->shape));
            int after = before + (side ? -1 : 1);
            count++;
            unshared += abs(after) - abs(before);
            g_hash_table_insert(surplus, &op->shape, GINT_TO_POINTER(after));
        }
    }
    return 1 - (unshared / count);
}
