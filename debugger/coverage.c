#include "debugger/coverage.h"

#include "debugger/native/patterns.h"

typedef struct Entry {
    CoveragePattern shown;
    struct Entry *namesake; /* another with the same name, on other ops */
    int64_t last_recording;
    CoverageState reported;
} Entry;

struct Coverage {
    GPtrArray *entries;
    GHashTable *by_name; /* the first of the namesakes */
    GStringChunk *texts;
    GHashTable *binaries;
    int64_t recordings;
};

enum { TEXT_BYTES = 1 << 14 };

Coverage *coverage_new(void) {
    Coverage *coverage = g_new(Coverage, 1);
    *coverage = (Coverage){.entries = g_ptr_array_new_with_free_func(g_free),
                           .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                           .texts = g_string_chunk_new(TEXT_BYTES),
                           .binaries = native_binaries_new()};
    return coverage;
}

void coverage_free(Coverage *coverage) {
    if (!coverage)
        return;
    g_hash_table_unref(coverage->by_name);
    g_ptr_array_unref(coverage->entries);
    g_string_chunk_free(coverage->texts);
    g_hash_table_unref(coverage->binaries);
    g_free(coverage);
}

static const char *keep(Coverage *coverage, const char *text) {
    return g_string_chunk_insert_const(coverage->texts, text);
}

static const char *name_of(const HistoryPattern *pattern) {
    return *pattern->name ? pattern->name : pattern->cxx_symbol;
}

/* The ops that have an interface depend on the dialects that a run has loaded. */
static Entry *entry_of(Coverage *coverage, const HistoryPattern *pattern) {
    const char *root = history_pattern_root(pattern);
    Entry *first = g_hash_table_lookup(coverage->by_name, name_of(pattern));
    Entry *entry = first;
    while (entry && (entry->shown.totals.benefit != pattern->benefit ||
                     !g_str_equal(entry->shown.totals.op_name, root)))
        entry = entry->namesake;
    if (entry)
        return entry;
    entry = g_new0(Entry, 1);
    entry->namesake = first;
    entry->shown.pattern = (HistoryPattern){keep(coverage, pattern->name),
                                            keep(coverage, pattern->cxx_symbol),
                                            keep(coverage, pattern->ops),
                                            pattern->benefit,
                                            "",
                                            "",
                                            ir_slice("")};
    entry->shown.totals = history_pattern_rule(&entry->shown.pattern, keep(coverage, root));
    g_ptr_array_add(coverage->entries, entry);
    g_hash_table_insert(coverage->by_name, (void *)name_of(&entry->shown.pattern), entry);
    return entry;
}

static Entry *add_pattern(Coverage *coverage, const HistoryPattern *pattern) {
    Entry *entry = entry_of(coverage, pattern);
    HistoryPattern *own = &entry->shown.pattern;
    entry->shown.recordings += entry->last_recording != coverage->recordings;
    entry->last_recording = coverage->recordings;
    if (*pattern->build && !g_str_equal(own->build, pattern->build)) {
        own->binary = keep(coverage, pattern->binary);
        own->build = keep(coverage, pattern->build);
        own->code = (IrSlice){g_string_chunk_insert_len(coverage->texts, pattern->code.data,
                                                        (gssize)pattern->code.size),
                              pattern->code.size};
    }
    return entry;
}

/* A recording may lack the list, and then has only the patterns that were tried. */
static HistoryPattern pattern_of(const GArray *patterns, const HistoryRule *rule) {
    HistoryPattern found = {rule->name, rule->cxx_symbol, rule->op_name, rule->benefit, "",
                            "",         ir_slice("")};
    for (guint i = 0; i < patterns->len; i++) {
        const HistoryPattern *pattern = &g_array_index(patterns, HistoryPattern, i);
        if (!history_pattern_has_rule(pattern, rule))
            continue;
        found = *pattern;
        if (*history_pattern_root(pattern))
            break;
    }
    return found;
}

static int64_t sum(int64_t total, int64_t more) {
    return total + CLAMP(more, 0, INT64_MAX - total);
}

unsigned coverage_add(Coverage *coverage, History *history) {
    coverage->recordings++;
    g_autoptr(GArray) patterns = history_patterns(history);
    for (guint i = 0; i < patterns->len; i++)
        add_pattern(coverage, &g_array_index(patterns, HistoryPattern, i));
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(history, id, &rule); id++) {
        if (rule.kind != WIRE_STEP_PATTERN || rule.attempts <= 0)
            continue;
        HistoryPattern pattern = pattern_of(patterns, &rule);
        HistoryRule *totals = &add_pattern(coverage, &pattern)->shown.totals;
        totals->attempts = sum(totals->attempts, rule.attempts);
        totals->applied = sum(totals->applied, rule.applied);
        totals->rolled_back = sum(totals->rolled_back, rule.rolled_back);
    }
    unsigned advanced = 0;
    for (guint i = 0; i < coverage->entries->len; i++) {
        Entry *entry = coverage->entries->pdata[i];
        advanced += coverage_state(&entry->shown) > entry->reported;
        entry->reported = coverage_state(&entry->shown);
    }
    return advanced;
}

CoverageState coverage_state(const CoveragePattern *pattern) {
    if (pattern->totals.applied > pattern->totals.rolled_back)
        return COVERAGE_APPLIED;
    return pattern->totals.attempts ? COVERAGE_NEVER_APPLIED : COVERAGE_NEVER_TRIED;
}

static int compare_patterns(const void *left, const void *right) {
    const CoveragePattern *a = *(CoveragePattern *const *)left;
    const CoveragePattern *b = *(CoveragePattern *const *)right;
    int order = (int)coverage_state(a) - (int)coverage_state(b);
    order = order ? order : strcmp(a->totals.op_name, b->totals.op_name);
    order = order ? order : strcmp(name_of(&a->pattern), name_of(&b->pattern));
    return order ? order : (int)b->totals.benefit - (int)a->totals.benefit;
}

GPtrArray *coverage_patterns(const Coverage *coverage) {
    GPtrArray *patterns = g_ptr_array_new();
    g_ptr_array_extend(patterns, coverage->entries, NULL, NULL);
    g_ptr_array_sort(patterns, compare_patterns);
    return patterns;
}

bool coverage_line(Coverage *coverage, const CoveragePattern *pattern, HistoryCxxLine *line) {
    return native_pattern_line(coverage->binaries, &pattern->pattern, line);
}
