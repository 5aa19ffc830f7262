#include "history/profile/hot.h"

enum {
    LEAST_SAMPLES = 8,
    /* A function is hot if it is in so many of them, and in that share. */
    LEAST_HITS = 3,
    LEAST_PERCENT = 10,
    /* A function only leads to another if that has so many of its samples. */
    LEADING_PERCENT = 85,
    MOST_FUNCTIONS = 12,
};

typedef struct {
    ProfileFunction row;
    int64_t last_sample;
    GHashTable *callees; /* how many samples had each right inside its innermost call */
} Function;

struct HotCounter {
    int64_t samples;
    GHashTable *functions; /* Function *, by number */
};

static void free_function(void *function) {
    g_hash_table_unref(((Function *)function)->callees);
    g_free(function);
}

HotCounter *hot_counter_new(void) {
    HotCounter *counter = g_new(HotCounter, 1);
    *counter = (HotCounter){0, g_hash_table_new_full(NULL, NULL, NULL, free_function)};
    return counter;
}

void hot_counter_free(HotCounter *counter) {
    g_hash_table_unref(counter->functions);
    g_free(counter);
}

void hot_counter_add(HotCounter *counter, const GArray *functions) {
    counter->samples++;
    void *callee = NULL;
    for (guint i = 0; i < functions->len; i++) {
        uint32_t number = g_array_index(functions, uint32_t, i);
        void *key = GUINT_TO_POINTER(number);
        Function *function = g_hash_table_lookup(counter->functions, key);
        if (!function) {
            function = g_new(Function, 1);
            *function = (Function){.row.function = number, .callees = g_hash_table_new(NULL, NULL)};
            g_hash_table_insert(counter->functions, key, function);
        }
        if (function->last_sample != counter->samples) {
            function->last_sample = counter->samples;
            function->row.samples++;
            function->row.own_samples += i == 0;
            guint calls = GPOINTER_TO_UINT(g_hash_table_lookup(function->callees, callee));
            g_hash_table_insert(function->callees, callee, GUINT_TO_POINTER(calls + (i > 0)));
        }
        callee = key;
    }
}

static gboolean has_most(G_GNUC_UNUSED void *callee, void *calls, void *caller) {
    return GPOINTER_TO_UINT(calls) * INT64_C(100) >=
           ((const Function *)caller)->row.samples * LEADING_PERCENT;
}

static int compare_functions(const void *left, const void *right) {
    const ProfileFunction *a = left;
    const ProfileFunction *b = right;
    if (a->samples != b->samples)
        return a->samples > b->samples ? -1 : 1;
    return (a->function < b->function) - (a->function > b->function);
}

void hot_counter_report(const HotCounter *counter, ProfilePass *pass) {
    pass->samples = counter->samples;
    if (counter->samples < LEAST_SAMPLES)
        return;
    pass->functions = g_array_new(FALSE, FALSE, sizeof(ProfileFunction));
    GHashTableIter each;
    g_hash_table_iter_init(&each, counter->functions);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        Function *function = value;
        if (function->row.samples >= LEAST_HITS &&
            function->row.samples * 100 >= counter->samples * LEAST_PERCENT &&
            !g_hash_table_find(function->callees, has_most, function))
            g_array_append_val(pass->functions, function->row);
    }
    g_array_sort(pass->functions, compare_functions);
    g_array_set_size(pass->functions, MIN(pass->functions->len, MOST_FUNCTIONS));
}
