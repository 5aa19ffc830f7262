#include "history/compare/outcome.h"

#include <math.h>

/* With AS_ONE_LINE, ops are paired whatever their lines. */
enum { ALL_LINES = UINT32_MAX, AS_ONE_LINE = ALL_LINES - 1 };

typedef struct {
    uint32_t place, line;
    const VocabularyOp *op;
    const IrForm *form;
} Entry;

/* One side's ops of one name on one line. */
typedef struct {
    Entry *entries;
    guint count;
} Group;

typedef struct {
    const ComparePipelines *pipelines;
    const CompareRun *run;
    GPtrArray *differences;
    GHashTable *known; /* CompareDifference * by a text of its op, its part and its cause */
} Search;

static CompareDifference *new_difference(const CompareRun *run, const char *op, const char *part) {
    CompareDifference *difference = g_new(CompareDifference, 1);
    *difference = (CompareDifference){.run = run,
                                      .op = op,
                                      .first_op = op,
                                      .part = part,
                                      .shares = g_array_new(FALSE, FALSE, sizeof(CompareShare))};
    return difference;
}

static void free_difference(void *element) {
    g_array_unref(((CompareDifference *)element)->shares);
    g_free(element);
}

static int compare_places(const Entry *a, const Entry *b) {
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return a->op->name == b->op->name ? 0 : strcmp(a->op->name, b->op->name);
}

static int compare_entries(const void *left, const void *right) {
    return compare_places(left, right);
}

static void add_entries(Vocabulary *vocabulary, int side, const IrOp *top, uint32_t only_line,
                        GArray *entries) {
    for (const IrOp *op = top; op; op = ir_op_walk(top, op)) {
        uint32_t line = vocabulary_line(vocabulary, side, op);
        Entry entry = {only_line == AS_ONE_LINE ? 0 : line, line,
                       vocabulary_op(vocabulary, side, op->form), op->form};
        if (only_line >= AS_ONE_LINE || line == only_line)
            g_array_append_val(entries, entry);
    }
}

/* The IR after `step`, with all that was translated before. */
static GArray *read_entries(const ComparePipelines *pipelines, const CompareRun *run, int side,
                            int64_t step, uint32_t only_line) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    const Ir *ir;
    for (guint i = 0; i < run->translated[side]->len; i++) {
        const CompareTranslated *translated =
            &g_array_index(run->translated[side], CompareTranslated, i);
        if (translated->step < step)
            add_entries(pipelines->vocabulary, side,
                        compare_translated_op(pipelines, side, translated, &ir), only_line,
                        entries);
    }
    add_entries(pipelines->vocabulary, side, compare_root(pipelines, side, step, &ir), only_line,
                entries);
    g_array_sort(entries, compare_entries);
    return entries;
}

/* Changes of one part that began in different passes are kept apart. */
static CompareDifference *difference_of(Search *search, const Entry *entry, const char *part,
                                        bool is_syntax) {
    uint32_t ops = vocabulary_ops_on(search->pipelines->vocabulary, entry->line, entry->op->name);
    const ComparePass *since =
        part && !is_syntax ? compare_since(search->run, ops, LEVEL_DETAILS, NULL) : NULL;
    g_autofree char *key =
        g_strdup_printf("%s %s %u", entry->op->name, part ? part : "", since ? since->number : 0);
    CompareDifference *difference = g_hash_table_lookup(search->known, key);
    if (!difference) {
        difference = new_difference(search->run, entry->op->name, part);
        g_ptr_array_add(search->differences, difference);
        g_hash_table_insert(search->known, g_steal_pointer(&key), difference);
    }
    return difference;
}

static void add_share(CompareDifference *difference, uint32_t line, int64_t ops) {
    GArray *shares = difference->shares;
    if (!shares->len || g_array_index(shares, CompareShare, shares->len - 1).line != line)
        g_array_append_vals(shares, &(CompareShare){.line = line}, 1);
    g_array_index(shares, CompareShare, shares->len - 1).ops += ops;
}

static void compare_forms(Search *search, const Entry *const pair[2]) {
    g_autoptr(GArray) parts =
        compare_parts(search->pipelines, (const IrForm *[]){pair[0]->form, pair[1]->form});
    for (guint i = 0; i < parts->len; i++) {
        const ComparePart *part = &g_array_index(parts, ComparePart, i);
        CompareDifference *difference = difference_of(search, pair[0], part->name, part->is_syntax);
        if (!difference->weight++)
            difference->example = *part;
        difference->is_syntax = part->is_syntax;
        add_share(difference, pair[0]->line, 1);
    }
}

/* Drops from `own` as many ops as `counts` has of each one's hash. */
static void drop_equal(Group *own, GHashTable *counts) {
    guint kept = 0;
    for (guint i = 0; i < own->count; i++) {
        const void *hash = &own->entries[i].op->full_hash;
        guint left = GPOINTER_TO_UINT(g_hash_table_lookup(counts, hash));
        if (left)
            g_hash_table_insert(counts, (void *)hash, GUINT_TO_POINTER(left - 1));
        else
            own->entries[kept++] = own->entries[i];
    }
    own->count = kept;
}

static GHashTable *count_hashes(const Group *group) {
    GHashTable *counts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < group->count; i++) {
        void *hash = (void *)&group->entries[i].op->full_hash;
        g_hash_table_insert(
            counts, hash,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, hash)) + 1));
    }
    return counts;
}

/* Where the counts differ too, there is no telling which op is which. */
static void compare_groups(Search *search, Group groups[2]) {
    const Entry *any = groups[groups[0].count == 0].entries;
    CompareDifference *count = g_hash_table_lookup(search->known, any->op->name);
    if (!count) {
        count = difference_of(search, any, NULL, false);
        g_hash_table_insert(search->known, g_strdup(any->op->name), count);
    }
    uint64_t sum = 0;
    for (int side = 0; side < 2; side++) {
        count->counts[side] += groups[side].count;
        for (guint i = 0; i < groups[side].count; i++)
            sum += side ? groups[side].entries[i].op->full_hash
                        : -groups[side].entries[i].op->full_hash;
    }
    if (groups[0].count)
        count->first_op = groups[0].entries->form->name;
    if (groups[0].count != groups[1].count)
        add_share(count, any->line, (int64_t)groups[1].count - groups[0].count);
    if (groups[0].count != groups[1].count || sum == 0)
        return;
    g_autoptr(GHashTable) first = count_hashes(&groups[0]);
    g_autoptr(GHashTable) second = count_hashes(&groups[1]);
    drop_equal(&groups[0], second);
    drop_equal(&groups[1], first);
    for (guint i = 0; i < MIN(groups[0].count, groups[1].count); i++)
        compare_forms(search, (const Entry *[]){&groups[0].entries[i], &groups[1].entries[i]});
}

static int compare_shares(const void *left, const void *right, void *direction) {
    int64_t a = ((const CompareShare *)left)->ops * *(int64_t *)direction;
    int64_t b = ((const CompareShare *)right)->ops * *(int64_t *)direction;
    return (a < b) - (a > b);
}

/* The change in a count, times the logarithm of its factor. So 0 -> 6 outranks 288 -> 224. */
static double rank_of(int64_t before, int64_t after) {
    const double least = 0.01;
    return (double)(after - before) * log(((double)after + least) / ((double)before + least));
}

/* `count` is that of the same op. Returns whether it is a difference at all. */
static bool weigh(CompareDifference *difference, const CompareDifference *count) {
    int64_t more = difference->counts[1] - difference->counts[0];
    int64_t direction = more < 0 ? -1 : 1;
    g_array_sort_with_data(difference->shares, compare_shares, &direction);
    difference->rank =
        rank_of(count->counts[0],
                difference->part ? count->counts[0] - difference->weight : count->counts[1]);
    if (difference->part)
        return true;
    difference->weight = more * direction;
    difference->is_syntax = more == 0;
    return more || !g_str_equal(difference->op, difference->first_op);
}

static void find_differences(const ComparePipelines *pipelines, const CompareRun *run,
                             const int64_t steps[2], uint32_t only_line, GPtrArray *out) {
    g_autoptr(GArray) first = read_entries(pipelines, run, 0, steps[0], only_line);
    g_autoptr(GArray) second = read_entries(pipelines, run, 1, steps[1], only_line);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(free_difference);
    Search search = {pipelines, run, found, known};
    const GArray *entries[] = {first, second};
    for (guint at[] = {0, 0}; at[0] < first->len || at[1] < second->len;) {
        int lead = at[0] == first->len ||
                   (at[1] < second->len && compare_places(&g_array_index(second, Entry, at[1]),
                                                          &g_array_index(first, Entry, at[0])) < 0);
        Entry place = g_array_index(entries[lead], Entry, at[lead]);
        Group groups[2] = {0};
        for (int side = 0; side < 2; side++) {
            for (; at[side] < entries[side]->len &&
                   compare_places(&g_array_index(entries[side], Entry, at[side]), &place) == 0;
                 at[side]++)
                if (groups[side].count++ == 0)
                    groups[side].entries = &g_array_index(entries[side], Entry, at[side]);
        }
        compare_groups(&search, groups);
    }
    for (guint i = 0; i < found->len; i++) {
        CompareDifference *each = found->pdata[i];
        g_ptr_array_add(weigh(each, g_hash_table_lookup(known, each->op)) ? out : dropped, each);
    }
}

static int compare_weights(const void *left, const void *right) {
    const CompareDifference *a = *(CompareDifference *const *)left;
    const CompareDifference *b = *(CompareDifference *const *)right;
    if (a->is_syntax != b->is_syntax)
        return a->is_syntax - b->is_syntax;
    return (a->rank < b->rank) - (a->rank > b->rank);
}

/* For a run whose ops are all alike: one line for each pass that ordered or connected them
 * otherwise. */
static void add_orders(const ComparePipelines *pipelines, const CompareRun *run, GPtrArray *out) {
    g_autoptr(GArray) entries = read_entries(pipelines, run, 1, run->last_steps[1], ALL_LINES);
    for (guint i = 0; i < run->passes->len; i++) {
        const ComparePass *pass = run->passes->pdata[i];
        guint at = pass->fate == COMPARE_LASTS && pass->closeness == LEVEL_COUNT ? 0 : entries->len;
        while (at < entries->len && g_array_index(entries, Entry, at).line != pass->line)
            at++;
        if (at == entries->len)
            continue;
        const char *op = g_array_index(entries, Entry, at).op->name;
        CompareDifference *difference = new_difference(run, op, COMPARE_ORDER);
        difference->weight = 1;
        difference->since = pass;
        add_share(difference, pass->line, 1);
        g_ptr_array_add(out, difference);
    }
}

GPtrArray *compare_outcome(const ComparePipelines *pipelines) {
    GPtrArray *differences = g_ptr_array_new_with_free_func(free_difference);
    for (guint i = 0; i < pipelines->runs->len; i++) {
        const CompareRun *run = pipelines->runs->pdata[i];
        guint before = differences->len;
        if (run->ends_alike)
            continue;
        find_differences(pipelines, run, run->last_steps, ALL_LINES, differences);
        if (differences->len == before)
            find_differences(pipelines, run, run->last_steps, AS_ONE_LINE, differences);
        if (differences->len == before)
            add_orders(pipelines, run, differences);
    }
    g_ptr_array_sort(differences, compare_weights);
    return differences;
}

GPtrArray *compare_example(const ComparePipelines *pipelines, const ComparePass *pass) {
    GPtrArray *differences = g_ptr_array_new_with_free_func(free_difference);
    find_differences(pipelines, pass->run, pass->line_steps, pass->line, differences);
    for (guint i = differences->len; i-- > 0;) {
        const CompareDifference *each = differences->pdata[i];
        if (!compare_began(pass, vocabulary_ops_on(pipelines->vocabulary, pass->line, each->op)))
            g_ptr_array_remove_index(differences, i);
    }
    g_ptr_array_sort(differences, compare_weights);
    return differences;
}
