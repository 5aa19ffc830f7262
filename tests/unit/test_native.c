/* What samples of a running compiler have in common. */
#include "debugger/native/native.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shortest_stack_is_shown_with_what_all_share),
        cmocka_unit_test(a_sample_that_could_not_be_unwound_hides_no_other),
        cmocka_unit_test(a_stack_with_another_base_is_not_shown_and_nothing_is_claimed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
