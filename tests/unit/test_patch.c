/* The probe's patching, on real code of the processor that this is built for. */
#include "probe/link/machine.h"
#include "probe/patched/patch/patch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include <cmocka.h>

/* The samples are functions from a number to a number, which work in any copy that starts a page.
 * `sample NAME, NEAR, FAR` says whether one can be patched with free memory near it, and with none
 * in 256 MB. `done` ends it. */
__asm__(".macro sample name, near, far\n"
        ".pushsection .rodata.samples, \"a\"\n"
        ".long 98f - sample_code, 99f - 98f, \\near, \\far\n"
        "97: .asciz \"\\name\"\n"
        ".org 97b + 32\n"
        ".popsection\n"
        "98:\n"
        ".endm\n"
        ".macro done\n"
        "99:\n"
        ".endm\n"
        ".pushsection .rodata.samples, \"a\"\n"
        ".balign 4\n"
        "samples:\n"
        ".popsection\n"
        ".pushsection .text.samples, \"ax\"\n"
        ".balign 4096\n"
        "sample_code:\n"
#ifdef __aarch64__
#include "tests/unit/patch_aarch64.inc"
#else
#include "tests/unit/patch_x86_64.inc"
#endif
        "sample_code_end:\n"
        ".popsection\n"
        ".pushsection .rodata.samples, \"a\"\n"
        ".fill 48\n"
        ".popsection\n");

typedef struct {
    uint32_t offset, size, fits[2];
    char name[32];
} Sample;

#define LOCAL extern __attribute__((visibility("hidden"))) const
LOCAL Sample samples[];
LOCAL char sample_code[], sample_code_end[];

typedef intptr_t Function(intptr_t);

enum { NEAR, FAR };
enum { FAR_BYTES = 256 << 20, LARGEST_PAGE = 1 << 16 };

static struct {
    void *original;
    int calls;
    intptr_t argument;
} heard;

/* Its floating-point work changes registers that a caller may have counted on. */
static bool observe(void *const *arguments) {
    static volatile double sum;
    sum = (sum * 1.5) + (double)heard.calls++;
    heard.argument = (intptr_t)arguments[0];
    return false;
}

static void wrap(Call *call) {
    observe(call->registers);
    call->result = patch_forward(call, heard.original);
}

/* The original has no type that a sanitizer could check. */
__attribute__((no_sanitize("undefined"))) static intptr_t call_sample(const void *code,
                                                                      intptr_t number) {
    return ((Function *)code)(number);
}

static intptr_t replace(intptr_t number) {
    observe((void *const *)&number);
    return call_sample(heard.original, number);
}

static size_t sample_bytes(void) {
    return (uintptr_t)sample_code_end - (uintptr_t)sample_code;
}

static char *copy_samples(int distance) {
    size_t size = sample_bytes();
    size_t margin = distance == FAR ? FAR_BYTES : LARGEST_PAGE;
    char *area = mmap(NULL, (2 * margin) + size, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(area, MAP_FAILED);
    char *copy = area + margin - ((uintptr_t)area % LARGEST_PAGE);
    assert_int_equal(mprotect(copy, size, PROT_READ | PROT_WRITE), 0);
    memcpy(copy, sample_code, size);
    __builtin___clear_cache(copy, copy + size);
    assert_int_equal(mprotect(copy, size, PROT_READ | PROT_EXEC), 0);
    return copy;
}

static void try_sample(const Sample *sample, char *code, PatchTarget target, bool fits) {
    heard.original = code;
    const char *refusal = patch_function(&heard.original, sample->size, target);
    if (fits == (refusal != NULL))
        fail_msg("%s: %s", sample->name, refusal ? refusal : "it was patched");
    if (!fits) {
        assert_ptr_equal(heard.original, code);
        assert_memory_equal(code, sample_code + sample->offset, sample->size);
        return;
    }
    for (intptr_t number = -2; number <= 2; number++) {
        heard.calls = 0;
        intptr_t result = call_sample(code, number);
        if (result != call_sample(sample_code + sample->offset, number) || heard.calls != 1 ||
            heard.argument != number)
            fail_msg("%s of %td gave %td, and was heard %d times", sample->name, number, result,
                     heard.calls);
    }
}

static void try_samples(int distance) {
    const PatchTarget targets[] = {
        {.observer = observe}, {.wrapper = wrap}, {.replacement = (void *)replace}};
    assert_int_not_equal(samples->size, 0);
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        char *copy = copy_samples(distance);
        for (const Sample *sample = samples; sample->size; sample++)
            try_sample(sample, copy + sample->offset, targets[i], sample->fits[distance]);
    }
}

static void each_instruction_is_moved_or_refused(void **state) {
    (void)state;
    try_samples(NEAR);
}

static void so_it_is_with_no_free_memory_nearby(void **state) {
    (void)state;
    try_samples(FAR);
}

#ifdef PROT_BTI
static void an_indirect_call_still_finds_its_landing(void **state) {
    (void)state;
    char *copy = copy_samples(NEAR);
    for (const Sample *sample = samples; sample->size; sample++) {
        if (!strstr(sample->name, "landing"))
            continue;
        try_sample(sample, copy + sample->offset, (PatchTarget){.wrapper = wrap}, true);
        if (mprotect(copy, sample_bytes(), PROT_READ | PROT_EXEC | PROT_BTI) != 0)
            skip();
        assert_int_equal(call_sample(copy + sample->offset, 4),
                         call_sample(sample_code + sample->offset, 4));
    }
}
#endif

/* ---- The calling convention, on functions that the compiler makes. ---- */

typedef struct {
    intptr_t words[4];
} Large;

/* Each is called through a pointer that the compiler cannot see through. */
#define PATCHED(function, ...)                                                                     \
    __typeof__(function) *volatile patched = function;                                             \
    heard.calls = 0;                                                                               \
    heard.original = (void *)function;                                                             \
    assert_null(patch_function(&heard.original, 0, (PatchTarget){__VA_ARGS__}))

static Large count_from(intptr_t first) {
    return (Large){{first, first + 1, first + 2, first + 3}};
}

static void change_large_result(Call *call) {
    call->result = patch_forward(call, heard.original);
    Large *result = call->registers[MACHINE_RESULT_PLACE];
    result->words[0] = (intptr_t)call->registers[MACHINE_AFTER_RESULT] * call->symbol;
}

static void a_large_result_is_found(void **state) {
    (void)state;
    PATCHED(count_from, .wrapper = change_large_result, .symbol = 100);
    Large result = patched(7);
    assert_int_equal(result.words[0], 700);
    assert_int_equal(result.words[3], 10);
}

static intptr_t weigh(intptr_t a, Large large, intptr_t b, intptr_t c, intptr_t d, intptr_t e,
                      intptr_t f, intptr_t g, intptr_t h, intptr_t i) {
    return a + b + c + d + e + f + (g * 100) + (h * 1000) + (i * 10000) +
           (large.words[3] * 1000000);
}

static void read_large_argument(Call *call) {
    heard.argument = ((const Large *)MACHINE_LARGE_ARGUMENT(call, 1))->words[2];
    call->result = patch_forward(call, heard.original);
}

static void arguments_in_memory_are_found_and_passed_on(void **state) {
    (void)state;
    PATCHED(weigh, .wrapper = read_large_argument);
    assert_int_equal(patched(1, (Large){{10, 20, 30, 40}}, 2, 3, 4, 5, 6, 7, 8, 9), 40098721);
    assert_int_equal(heard.argument, 30);
}

static Large scale(double factor, double more, intptr_t number) {
    return (Large){{0, 0, 0, (intptr_t)(factor * more) + number}};
}

static void an_observer_leaves_the_registers(void **state) {
    (void)state;
    PATCHED(scale, .observer = observe);
    assert_int_equal(patched(2.5, 4, 3).words[3], 13);
    assert_int_equal(heard.calls, 1);
}

static intptr_t twice_and_one(intptr_t number) {
    return (2 * number) + 1 + heard.calls;
}

static bool deny_null(void *const *arguments) {
    return !arguments[0];
}

static void an_observer_may_answer_for_the_function(void **state) {
    (void)state;
    PATCHED(twice_and_one, .observer = deny_null);
    assert_int_equal(patched(0), 0);
    assert_int_equal(patched(2), 5);
}

static _Unwind_Reason_Code seek_frame(struct _Unwind_Context *frame, void *function) {
    heard.calls += _Unwind_GetRegionStart(frame) == (uintptr_t)function;
    return _URC_NO_REASON;
}

static intptr_t unwind(void *function) {
    _Unwind_Backtrace(seek_frame, function);
    return heard.calls;
}

static void an_unwinder_passes_a_wrapper(void **state) {
    (void)state;
    PATCHED(unwind, .wrapper = wrap);
    assert_int_equal(patched((void *)an_unwinder_passes_a_wrapper), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_is_moved_or_refused),
        cmocka_unit_test(so_it_is_with_no_free_memory_nearby),
#ifdef PROT_BTI
        cmocka_unit_test(an_indirect_call_still_finds_its_landing),
#endif
        cmocka_unit_test(a_large_result_is_found),
        cmocka_unit_test(arguments_in_memory_are_found_and_passed_on),
        cmocka_unit_test(an_observer_leaves_the_registers),
        cmocka_unit_test(an_observer_may_answer_for_the_function),
        cmocka_unit_test(an_unwinder_passes_a_wrapper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
