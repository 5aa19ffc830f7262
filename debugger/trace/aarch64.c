/* Tracing on AArch64. */
#include "debugger/trace/processor.h"

#include <string.h>

enum { X0 = 0, X1 = 1, X30 = 30, SP = 31, PC = 32, PAGE_BYTES = 4096 };

static uint32_t word_at(const uint8_t *code) {
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word;
}

static Instruction decode(const uint8_t *code) {
    static const struct {
        uint32_t mask, bits;
        Instruction instruction;
    } CLASSES[] = {
        {0xfc000000, 0x14000000, {INSTRUCTION_JUMP, false}},   /* b */
        {0xfc000000, 0x94000000, {INSTRUCTION_CALL, false}},   /* bl */
        {0xfee00000, 0xd6000000, {INSTRUCTION_JUMP, true}},    /* br */
        {0xfee00000, 0xd6200000, {INSTRUCTION_CALL, true}},    /* blr */
        {0xffe00000, 0xd6400000, {INSTRUCTION_RETURN, false}}, /* ret, retaa */
        {0xff000000, 0x54000000, {INSTRUCTION_CHOICE, false}}, /* b.cond */
        {0x7c000000, 0x34000000, {INSTRUCTION_CHOICE, false}}, /* cbz, tbz */
        {0x1fe00000, 0x1a800000, {INSTRUCTION_CHOICE, false}}, /* csel, cset */
        {0x1fe00000, 0x1a400000, {INSTRUCTION_CHOICE, false}}, /* ccmp */
        {0xff200c00, 0x1e200c00, {INSTRUCTION_CHOICE, false}}, /* fcsel */
    };
    for (size_t i = 0; i < sizeof CLASSES / sizeof *CLASSES; i++)
        if ((word_at(code) & CLASSES[i].mask) == CLASSES[i].bits)
            return CLASSES[i].instruction;
    return (Instruction){INSTRUCTION_PLAIN, false};
}

/* What an `add` or the `ldr` of a pointer adds to its base; -1 for any other instruction. */
static int offset_of(uint32_t word) {
    int number = (int)((word >> 10) & 0xfff);
    if (word >> 22 == 0x91000000 >> 22)
        return number;
    return word >> 22 == 0xf9400000 >> 22 ? number * 8 : -1;
}

static uint32_t base_of(uint32_t word) {
    return (word >> 5) & 0x1f;
}

/* An `adrp` names a page, and a later instruction the place in it. If that overwrites the page's
 * register, it is found by looking ahead from the `adrp`. */
static uint64_t global(const uint8_t *code, uint64_t address, const uint64_t *registers) {
    (void)address;
    uint32_t word = word_at(code);
    uint32_t target = word & 0x1f;
    if ((word & 0x9f000000) == 0x10000000) /* adr */
        return registers[target];
    bool is_adrp = (word & 0x9f000000) == 0x90000000;
    for (size_t at = sizeof word; is_adrp && at < PROCESSOR_CODE_BYTES; at += sizeof word) {
        uint32_t next = word_at(code + at);
        if (offset_of(next) >= 0 && base_of(next) == target && (next & 0x1f) == target)
            return registers[target] + (uint64_t)offset_of(next);
    }
    if (offset_of(word) < 0 || base_of(word) == target || registers[base_of(word)] % PAGE_BYTES)
        return 0;
    return registers[base_of(word)] + (uint64_t)offset_of(word);
}

static ResultTest result_test(const uint8_t *code, const uint64_t *registers) {
    uint32_t word = word_at(code);
    uint32_t tested = UINT32_MAX;
    if ((word & 0xfef80000) == 0x36000000) /* tbz or tbnz, of bit 0 */
        tested = word & 0x1f;
    else if ((word & 0xfffffc1f) == 0x7200001f ||
             (word & 0xfffffc1f) == 0x72001c1f) /* tst, with 1 or 0xff */
        tested = base_of(word);
    if (tested > X1)
        return (ResultTest){0};
    return (ResultTest){tested == X0 ? RESULT_FLAG : RESULT_OPTIONAL, (uint8_t)registers[tested],
                        0};
}

const Processor processor_aarch64 = {.program_counter = PC,
                                     .stack_pointer = SP,
                                     .result = X0,
                                     .second_result = X1,
                                     .second_argument_name = "x1",
                                     .second_argument = X1,
                                     .return_address = X30,
                                     .trap = 0xd4200000, /* brk 0 */
                                     .trap_mask = UINT32_MAX,
                                     .trap_advance = 0,
                                     .decode = decode,
                                     .global = global,
                                     .result_test = result_test};
