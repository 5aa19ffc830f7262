/* The outermost passes are followed first, each part of the IR by itself, so that a difference that
 * is undone in one function does not hide a later one in another. The parts that then differ
 * longest are followed into the frames of that pass, and at last into their steps. */
#include "debugger/repeat/parting.h"

/* One round of the search hashes about this many ops. It takes larger strides where it must. */
enum { OPS_A_ROUND = 2000000, LEAST_LOOKS = 4 };

/* A moment, and the frames that end there, or 0. */
typedef struct {
    Moment at;
    uint32_t frames[2];
} Mark;

typedef struct {
    const Hasher *hashers;
    uint32_t ops[2];   /* those that the outermost pass ran on */
    GHashTable *parts; /* the keys of those that are followed */
} Search;

static Mark *mark_at(const GArray *marks, guint index) {
    return &g_array_index(marks, Mark, index);
}

/* Moves `frame` to the next that lies right inside `parent`. */
static bool next_child(History *history, uint32_t parent, int64_t last_step, HistoryFrame *frame) {
    while (history_frame(history, frame->id + 1, frame) && frame->parent >= parent &&
           frame->first_step <= last_step)
        if (frame->parent == parent)
            return true;
    return false;
}

/* `from`, then the start and the end of each frame inside `to`'s for as long as the sides have the
 * same, and then the moment of `to`. */
static GArray *list_marks(const Hasher *hashers, Moment from, Mark to) {
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    g_array_append_vals(marks, &(Mark){.at = from}, 1);
    HistoryFrame frames[2] = {{.id = to.frames[0]}, {.id = to.frames[1]}};
    while (next_child(hashers[0].history, to.frames[0], to.at.steps[0], &frames[0]) &&
           next_child(hashers[1].history, to.frames[1], to.at.steps[1], &frames[1]) &&
           g_str_equal(frames[0].name, frames[1].name)) {
        Mark ends[2] = {0};
        for (int side = 0; side < 2; side++) {
            const HistoryFrame *frame = &frames[side];
            ends[0].at.steps[side] = frame->first_step - 1;
            ends[1].at.steps[side] =
                frame->end_step == HISTORY_NONE ? to.at.steps[side] : frame->end_step - 1;
            ends[1].frames[side] = frame->id;
        }
        g_array_append_vals(marks, ends, 2);
    }
    return g_array_append_vals(marks, &(Mark){.at = to.at}, 1);
}

static GArray *list_steps(Moment from, Moment to) {
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    for (Moment at = from; at.steps[0] <= to.steps[0] && at.steps[1] <= to.steps[1];
         at.steps[0]++, at.steps[1]++)
        g_array_append_vals(marks, &(Mark){.at = at}, 1);
    return g_array_append_vals(marks, &(Mark){.at = to}, 1);
}

static bool is_alike(const Search *search, Moment at) {
    g_autoptr(GHashTable) one = hashes_of_parts(&search->hashers[0], at.steps[0], search->ops[0]);
    g_autoptr(GHashTable) other = hashes_of_parts(&search->hashers[1], at.steps[1], search->ops[1]);
    GHashTableIter each;
    g_hash_table_iter_init(&each, search->parts);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);)
        if (g_hash_table_lookup(one, key) != g_hash_table_lookup(other, key))
            return false;
    return true;
}

/* The sides are alike at the first mark, and differ at the last. */
static guint find_last_alike(const Search *search, const GArray *marks) {
    guint low = 0;
    guint high = marks->len - 1;
    const Ir *ir = history_seek(search->hashers[0].cursor, mark_at(marks, high)->at.steps[0]);
    guint looks = MAX(ir ? OPS_A_ROUND / (ir_op_count(ir) + 1) : 0, LEAST_LOOKS);
    while (high - low > 1) {
        guint stride = (high - low + looks - 1) / looks;
        for (guint at = low + stride; at < high; at += stride)
            low = is_alike(search, mark_at(marks, at)->at) ? at : low;
        high = MIN(low + stride, high);
    }
    return low;
}

static Moment narrow(const Search *search, Moment from, Mark to) {
    while (to.frames[0]) {
        g_autoptr(GArray) marks = list_marks(search->hashers, from, to);
        guint last = find_last_alike(search, marks);
        from = mark_at(marks, last)->at;
        to = *mark_at(marks, last + 1);
    }
    g_autoptr(GArray) steps = list_steps(from, to.at);
    Moment found = mark_at(steps, find_last_alike(search, steps))->at;
    for (int side = 0; side < 2; side++)
        found.steps[side] = MIN(found.steps[side] + 1, to.at.steps[side]);
    return found;
}

/* What is known of each part, while the outermost frames are followed. */
typedef struct {
    const Hasher *hashers;
    const EndingRun *const *runs;
    GHashTable *hashes[2];
    GHashTable *since; /* for each that differs: the index of the mark since which it has */
} Parts;

static uint32_t op_of_mark(const Parts *parts, const Mark *mark, int side) {
    HistoryFrame frame;
    return history_frame(parts->hashers[side].history, mark->frames[side], &frame) &&
                   !frame.auxiliary
               ? frame.op
               : parts->runs[side]->frame.root;
}

static bool find_change(void *found, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    return !(*(bool *)found = ir_edit_is_change(edit->kind));
}

static bool has_changes(const Parts *parts, Moment from, Moment to) {
    bool found = false;
    for (int side = 0; !found && side < 2; side++)
        history_scan_edits(parts->hashers[side].cursor, from.steps[side] + 1, to.steps[side],
                           find_change, &found);
    return found;
}

static void copy_entry(void *key, void *value, void *table) {
    g_hash_table_insert(table, key, value);
}

/* A part that is removed while it differs may have been inlined. So it goes on differing until all
 * of the IR is alike. */
static void follow(const Parts *parts, const Mark *mark, guint index) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool is_all_alike = true;
    for (int side = 0; side < 2; side++) {
        uint32_t op = op_of_mark(parts, mark, side);
        g_autoptr(GHashTable) fresh =
            hashes_of_parts(&parts->hashers[side], mark->at.steps[side], op);
        g_hash_table_foreach(fresh, copy_entry, parts->hashes[side]);
        g_hash_table_foreach(fresh, copy_entry, seen);
        is_all_alike &= op == parts->runs[side]->frame.root;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, seen);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        bool differs = g_hash_table_lookup(parts->hashes[0], key) !=
                       g_hash_table_lookup(parts->hashes[1], key);
        if (!differs)
            g_hash_table_remove(parts->since, key);
        else if (!g_hash_table_contains(parts->since, key))
            g_hash_table_insert(parts->since, key, GUINT_TO_POINTER(index));
        is_all_alike &= !differs;
    }
    if (is_all_alike)
        g_hash_table_remove_all(parts->since);
}

static void lower_to(G_GNUC_UNUSED void *key, void *index, void *least) {
    *(guint *)least = MIN(*(guint *)least, GPOINTER_TO_UINT(index));
}

static gboolean is_later(G_GNUC_UNUSED void *key, void *index, void *first) {
    return GPOINTER_TO_UINT(index) > *(guint *)first;
}

Moment parting_find(const Hasher hashers[2], const EndingRun *const runs[2]) {
    Moment start = {{runs[0]->frame.first_step, runs[1]->frame.first_step}};
    Mark end = {{{runs[0]->last_step, runs[1]->last_step}}, {runs[0]->frame.id, runs[1]->frame.id}};
    g_autoptr(GArray) marks = list_marks(hashers, start, end);
    g_autoptr(GHashTable) one = hashes_of_parts(&hashers[0], start.steps[0], runs[0]->frame.root);
    g_autoptr(GHashTable) other = hashes_of_parts(&hashers[1], start.steps[1], runs[1]->frame.root);
    g_autoptr(GHashTable) since = g_hash_table_new(NULL, NULL);
    Parts parts = {hashers, runs, {one, other}, since};
    for (guint i = 1; i < marks->len; i++)
        if (has_changes(&parts, mark_at(marks, i - 1)->at, mark_at(marks, i)->at))
            follow(&parts, mark_at(marks, i), i);
    guint first = marks->len - 1;
    g_hash_table_foreach(since, lower_to, &first);
    g_hash_table_foreach_remove(since, is_later, &first);
    const Mark *mark = mark_at(marks, first);
    Search search = {hashers, {op_of_mark(&parts, mark, 0), op_of_mark(&parts, mark, 1)}, since};
    return narrow(&search, mark[-1].at, *mark);
}
