/* What samples of a running compiler have in common. */
#include "debugger/native/native.h"
#include "probe/link/unwind_table.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A stack is a letter for each frame, innermost first. In `expected`, a capital is a frame that is
 * said to hold all the time. */
static void assert_backtrace(const char *stacks, const char *expected) {
    g_auto(GStrv) each = g_strsplit(stacks, " ", 0);
    g_autofree WireSample *samples = g_new0(WireSample, g_strv_length(each));
    for (size_t i = 0; each[i]; i++)
        for (const char *frame = each[i]; *frame; frame++)
            samples[i].frames[samples[i].frame_count++] = (uint8_t)*frame;
    Native *native = native_new(NULL, NULL);
    g_autoptr(Backtrace) backtrace = native_backtrace(native, samples, g_strv_length(each));
    native_free(native);
    g_autoptr(GString) found = g_string_new("");
    for (guint i = 0; i < backtrace->frames->len; i++) {
        const BacktraceFrame *frame = &g_array_index(backtrace->frames, BacktraceFrame, i);
        char letter = (char)frame->offset;
        g_string_append_c(found, frame->is_constant ? g_ascii_toupper(letter) : letter);
    }
    assert_string_equal(found->str, expected);
}

static void the_shortest_stack_is_shown_with_what_all_share(void **state) {
    (void)state;
    assert_backtrace("edcba xcba fycba", "xCBA");
    assert_backtrace("cba", "cba");
}

static void a_sample_that_could_not_be_unwound_hides_no_other(void **state) {
    (void)state;
    assert_backtrace("p dcba xba", "xBA");
    assert_backtrace("dcba p xba", "xBA");
    assert_backtrace("p cba q", "cba");
    assert_backtrace("p p", "p");
}

static void a_stack_with_another_base_is_not_shown_and_nothing_is_claimed(void **state) {
    (void)state;
    assert_backtrace("qp dcba xba", "xba");
}

typedef struct {
    UnwindTable table;
    UnwindRow rows[2];
    UnwindRule rules[5]; /* a CIE, three FDEs and the end */
    char code[2][16];
} Linked;

static void a_row_that_an_empty_function_took_is_given_to_the_real_one(void **state) {
    (void)state;
    Linked *linked = g_new0(Linked, 1);
    const char *base = (const char *)linked;
    const struct {
        int function;
        uint32_t bytes;
    } FUNCTIONS[] = {{1, 0}, {0, sizeof *linked->code}, {1, sizeof *linked->code}};
    linked->table = (UnwindTable){
        {1, 0x1b, 3, 0x3b}, (int32_t)((char *)linked->rules - (char *)&linked->table.rules), 2};
    linked->rules[0].length = sizeof(UnwindRule) - sizeof(uint32_t);
    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
        UnwindRule *rule = &linked->rules[i + 1];
        const char *code = linked->code[FUNCTIONS[i].function];
        *rule = (UnwindRule){linked->rules[0].length, 1, (int32_t)(code - (char *)&rule->function),
                             FUNCTIONS[i].bytes};
        if (i < G_N_ELEMENTS(linked->rows))
            linked->rows[FUNCTIONS[i].function] =
                (UnwindRow){(int32_t)(code - base), (int32_t)((char *)rule - base)};
    }
    assert_false(unwind_table_mend_row(&linked->table, (uintptr_t)&linked->code[0][5]));
    assert_true(unwind_table_mend_row(&linked->table, (uintptr_t)&linked->code[1][5]));
    assert_ptr_equal(base + linked->rows[1].rule, &linked->rules[3]);
    assert_false(unwind_table_mend_row(&linked->table, (uintptr_t)&linked->code[1][5]));
    g_free(linked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shortest_stack_is_shown_with_what_all_share),
        cmocka_unit_test(a_sample_that_could_not_be_unwound_hides_no_other),
        cmocka_unit_test(a_stack_with_another_base_is_not_shown_and_nothing_is_claimed),
        cmocka_unit_test(a_row_that_an_empty_function_took_is_given_to_the_real_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
