/* The pairing of two lists, against a plain longest common subsequence. */
#include "history/compare/align.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { ROUNDS = 300, MOST_ITEMS = 24, NAMES = 4, LONG_LIST = 30000, GAP = 100 };

static GArray *random_list(GRand *random) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(AlignKey));
    for (int left = g_rand_int_range(random, 0, MOST_ITEMS); left; left--)
        g_array_append_vals(list, &(AlignKey){.name = g_rand_int(random) % NAMES}, 1);
    return list;
}

static uint64_t name_at(const GArray *list, int32_t at) {
    return g_array_index(list, AlignKey, at).name;
}

static int most_pairs(const GArray *first, const GArray *second) {
    int best[MOST_ITEMS + 1][MOST_ITEMS + 1] = {0};
    for (int i = 0; i < (int)first->len; i++)
        for (int k = 0; k < (int)second->len; k++)
            best[i + 1][k + 1] = MAX(MAX(best[i][k + 1], best[i + 1][k]),
                                     best[i][k] + (name_at(first, i) == name_at(second, k)));
    return best[first->len][second->len];
}

/* Also checks that every item comes once, in order. */
static int count_pairs(const GArray *first, const GArray *second) {
    g_autoptr(GArray) pairs = align_lists(first, second);
    int32_t next[2] = {0};
    int count = 0;
    for (guint i = 0; i < pairs->len; i++) {
        const int32_t *at = g_array_index(pairs, AlignPair, i).at;
        for (int side = 0; side < 2; side++)
            if (at[side] >= 0)
                assert_int_equal(at[side], next[side]++);
        if (at[0] < 0 || at[1] < 0)
            continue;
        assert_int_equal(name_at(first, at[0]), name_at(second, at[1]));
        count++;
    }
    assert_int_equal(next[0], first->len);
    assert_int_equal(next[1], second->len);
    return count;
}

static void as_many_items_pair_as_can(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GArray) first = random_list(random);
        g_autoptr(GArray) second = random_list(random);
        assert_int_equal(count_pairs(first, second), most_pairs(first, second));
    }
}

static void long_lists_pair_across_gaps(G_GNUC_UNUSED void **state) {
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(AlignKey));
    g_autoptr(GArray) second = g_array_new(FALSE, FALSE, sizeof(AlignKey));
    for (uint64_t name = 0; name < LONG_LIST; name++) {
        g_array_append_vals(first, &(AlignKey){.name = name}, 1);
        if (name % GAP)
            g_array_append_vals(second, &(AlignKey){.name = name}, 1);
    }
    assert_int_equal(count_pairs(first, second), second->len);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(as_many_items_pair_as_can),
        cmocka_unit_test(long_lists_pair_across_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
