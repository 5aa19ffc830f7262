/* What tracing reads in AArch64's instructions. qemu-user has no ptrace, so no test traces there.
 */
#include "debugger/trace/processor.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define CODE(...) ((const uint8_t *)(const uint32_t[PROCESSOR_CODE_BYTES / 4]){__VA_ARGS__})

static void each_kind_of_instruction_is_told(void **state) {
    (void)state;
    static const struct {
        uint32_t word;
        InstructionKind kind;
        bool is_virtual;
    } SAMPLES[] = {
        {0x14000002, INSTRUCTION_JUMP, false},   /* b */
        {0xd61f0220, INSTRUCTION_JUMP, true},    /* br */
        {0x94000002, INSTRUCTION_CALL, false},   /* bl */
        {0xd63f0100, INSTRUCTION_CALL, true},    /* blr */
        {0xd73f0909, INSTRUCTION_CALL, true},    /* blraa */
        {0xd65f03c0, INSTRUCTION_RETURN, false}, /* ret */
        {0xd65f0bff, INSTRUCTION_RETURN, false}, /* retaa */
        {0x54000041, INSTRUCTION_CHOICE, false}, /* b.ne */
        {0xb4000040, INSTRUCTION_CHOICE, false}, /* cbz */
        {0x37000040, INSTRUCTION_CHOICE, false}, /* tbnz */
        {0x9a820020, INSTRUCTION_CHOICE, false}, /* csel */
        {0x1a9f07e0, INSTRUCTION_CHOICE, false}, /* cset */
        {0xfa410800, INSTRUCTION_CHOICE, false}, /* ccmp */
        {0x1e62cc20, INSTRUCTION_CHOICE, false}, /* fcsel */
        {0xeb01001f, INSTRUCTION_PLAIN, false},  /* cmp */
        {0x9a020020, INSTRUCTION_PLAIN, false},  /* adc */
        {0xd503233f, INSTRUCTION_PLAIN, false},  /* paciasp */
    };
    for (size_t i = 0; i < sizeof SAMPLES / sizeof *SAMPLES; i++) {
        Instruction instruction = processor_aarch64.decode(CODE(SAMPLES[i].word));
        assert_int_equal(instruction.kind, SAMPLES[i].kind);
        assert_int_equal(instruction.is_virtual, SAMPLES[i].is_virtual);
    }
}

static uint64_t global(const uint8_t *code, uint64_t x1) {
    return processor_aarch64.global(code, 0, (uint64_t[PROCESSOR_REGISTERS]){0, x1});
}

static void a_global_is_put_together_from_its_page_and_its_place(void **state) {
    (void)state;
    const uint32_t adrp_x1 = 0x90000001;
    const uint32_t adr_x1 = 0x10000001;
    const uint32_t mov_x3 = 0xaa0403e3;
    const uint32_t add_x1_40 = 0x9100a021;
    const uint32_t ldr_x1_24 = 0xf9400c21;
    const uint32_t ldr_x2_24 = 0xf9400c22;
    assert_int_equal(global(CODE(adrp_x1, add_x1_40), 0x7000), 0x7000 + 40);
    assert_int_equal(global(CODE(adrp_x1, mov_x3, ldr_x1_24), 0x7000), 0x7000 + 24);
    assert_int_equal(global(CODE(ldr_x2_24), 0x7000), 0x7000 + 24);
    assert_int_equal(global(CODE(adr_x1), 0x7123), 0x7123);
    assert_int_equal(global(CODE(ldr_x2_24), 0x7010), 0);
    assert_int_equal(global(CODE(ldr_x1_24), 0x7000), 0);
}

static void the_test_after_a_call_tells_the_type_of_its_result(void **state) {
    (void)state;
    static const struct {
        const Processor *processor;
        uint32_t code;
        ResultKind kind;
    } SAMPLES[] = {
        {&processor_aarch64, 0x36000040, RESULT_FLAG},     /* tbz w0, #0 */
        {&processor_aarch64, 0x72001c1f, RESULT_FLAG},     /* tst w0, #0xff */
        {&processor_aarch64, 0x7200003f, RESULT_OPTIONAL}, /* tst w1, #1 */
        {&processor_aarch64, 0x36080040, RESULT_UNKNOWN},  /* tbz w0, #1 */
        {&processor_aarch64, 0x37000053, RESULT_UNKNOWN},  /* tbnz w19, #0 */
        {&processor_x86_64, 0xc084, RESULT_FLAG},          /* test al, al */
        {&processor_x86_64, 0x013c, RESULT_FLAG},          /* cmp al, 1 */
        {&processor_x86_64, 0x01fa80, RESULT_OPTIONAL},    /* cmp dl, 1 */
        {&processor_x86_64, 0x07a8, RESULT_UNKNOWN},       /* test al, 7 */
        {&processor_x86_64, 0x38247c80, RESULT_UNKNOWN},   /* cmpb, of no part of the result */
    };
    const uint64_t registers[PROCESSOR_REGISTERS] = {[10] = 0x7000};
    for (size_t i = 0; i < sizeof SAMPLES / sizeof *SAMPLES; i++)
        assert_int_equal(SAMPLES[i].processor->result_test(CODE(SAMPLES[i].code), registers).kind,
                         SAMPLES[i].kind);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_instruction_is_told),
        cmocka_unit_test(a_global_is_put_together_from_its_page_and_its_place),
        cmocka_unit_test(the_test_after_a_call_tells_the_type_of_its_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
