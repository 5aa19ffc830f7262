/* The findings of all tests, once for each culprit. */
#include "app/suite/suite.h"

#include "debugger/questions/data.h"

typedef struct {
    const SuiteFinding *shown; /* the first error, or else the first warning */
    json_t *tests;             /* with that of `shown` first */
} Culprit;

static int compare_gravest_first(const void *left, const void *right) {
    const Culprit *one = *(Culprit *const *)left;
    const Culprit *other = *(Culprit *const *)right;
    size_t ours = json_array_size(one->tests);
    size_t theirs = json_array_size(other->tests);
    if (one->shown->is_error != other->shown->is_error)
        return one->shown->is_error ? -1 : 1;
    return (ours < theirs) - (ours > theirs);
}

json_t *suite_findings(const Suite *suite) {
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) culprits = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < suite->results->len; i++) {
        const SuiteResult *result = &g_array_index(suite->results, SuiteResult, i);
        for (guint j = 0; j < result->findings->len; j++) {
            const SuiteFinding *finding = &g_array_index(result->findings, SuiteFinding, j);
            Culprit *culprit = g_hash_table_lookup(by_key, finding->culprit);
            if (!culprit) {
                culprit = g_memdup2(&(Culprit){finding, json_array()}, sizeof *culprit);
                g_hash_table_insert(by_key, finding->culprit, culprit);
                g_ptr_array_add(culprits, culprit);
            }
            bool is_graver = finding->is_error && !culprit->shown->is_error;
            culprit->shown = is_graver ? finding : culprit->shown;
            json_array_insert_new(culprit->tests, is_graver ? 0 : json_array_size(culprit->tests),
                                  history_json_text(result->test->path));
        }
    }
    g_ptr_array_sort(culprits, compare_gravest_first);
    json_t *rows = json_array();
    for (guint i = 0; i < culprits->len; i++) {
        const Culprit *culprit = culprits->pdata[i];
        json_array_append_new(rows, DATA_ADD(json_copy(culprit->shown->row),
                                             FIELD("tests", culprit->tests),
                                             FIELD("run_line", culprit->shown->line->label)));
    }
    return rows;
}
