/* Tracing on x86-64. It steps one instruction at a time, so it never needs to know a length. */
#include "debugger/trace/processor.h"

#include <string.h>

enum { RAX = 10, RDX = 12, RSI = 13, RIP = 16, RSP = 19, INT3 = 0xcc, MOST_PREFIXES = 8 };
enum { LARGEST_OPTIONAL_BYTES = 128 };

static bool is_prefix(uint8_t byte) {
    static const uint8_t LEGACY[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
                                     0x66, 0x67, 0xf0, 0xf2, 0xf3};
    return (byte & 0xf0) == 0x40 || memchr(LEGACY, byte, sizeof LEGACY);
}

static bool is_relative_to_rip(uint8_t mod_rm) {
    return (mod_rm & 0xc7) == 0x05;
}

static InstructionKind kind_of(const uint8_t *code) {
    unsigned row = code[1] >> 4;
    unsigned extension = (code[1] >> 3) & 7;
    if (code[0] >> 4 == 7 || (code[0] == 0x0f && (row == 4 || row == 8 || row == 9)))
        return INSTRUCTION_CHOICE;
    if (code[0] == 0xe8 || (code[0] == 0xff && extension == 2))
        return INSTRUCTION_CALL;
    if (code[0] == 0xe9 || code[0] == 0xeb || (code[0] == 0xff && extension == 4))
        return INSTRUCTION_JUMP;
    return code[0] == 0xc2 || code[0] == 0xc3 ? INSTRUCTION_RETURN : INSTRUCTION_PLAIN;
}

static Instruction decode(const uint8_t *code) {
    for (int left = MOST_PREFIXES; left && is_prefix(*code); left--)
        code++;
    InstructionKind kind = kind_of(code);
    return (Instruction){kind, kind != INSTRUCTION_PLAIN && code[0] == 0xff &&
                                   !is_relative_to_rip(code[1])};
}

/* Such an operand ends its instruction, unless a constant follows. */
static uint64_t global(const uint8_t *code, uint64_t address, const uint64_t *registers) {
    int32_t distance;
    uint64_t length = registers[RIP] - address;
    if (length <= sizeof distance + 1 || length > PROCESSOR_CODE_BYTES ||
        !is_relative_to_rip(code[length - sizeof distance - 1]))
        return 0;
    memcpy(&distance, code + length - sizeof distance, sizeof distance);
    return registers[RIP] + (uint64_t)(int64_t)distance;
}

/* `test` or `cmp` of the low byte of register `number`: with itself, with 0 or with 1. */
static bool tests_byte(const uint8_t *code, uint8_t number) {
    bool is_short = number == 0 && (code[0] == 0xa8 || code[0] == 0x3c);
    bool is_long = (code[0] == 0xf6 && code[1] == 0xc0 + number) ||
                   (code[0] == 0x80 && code[1] == 0xf8 + number);
    return (code[0] == 0x84 && code[1] == 0xc0 + (9 * number)) || (is_short && code[1] <= 1) ||
           (is_long && code[2] <= 1);
}

/* A large result lies on the caller's stack, and rax has its address. */
static ResultTest result_test(const uint8_t *code, const uint64_t *registers) {
    if (tests_byte(code, 0))
        return (ResultTest){RESULT_FLAG, (uint8_t)registers[RAX], 0};
    if (tests_byte(code, 2))
        return (ResultTest){RESULT_OPTIONAL, (uint8_t)registers[RDX], 0};
    bool is_near = memcmp(code, "\x80\x7c\x24", 3) == 0; /* cmpb $N, DISTANCE(%rsp) */
    uint32_t distance = 0;
    if (!is_near && memcmp(code, "\x80\xbc\x24", 3) != 0)
        return (ResultTest){0};
    memcpy(&distance, code + 3, is_near ? 1 : sizeof distance);
    uint64_t address = registers[RSP] + distance;
    return address - registers[RAX] - 1 < LARGEST_OPTIONAL_BYTES
               ? (ResultTest){RESULT_OPTIONAL, 0, address}
               : (ResultTest){0};
}

const Processor processor_x86_64 = {.program_counter = RIP,
                                    .stack_pointer = RSP,
                                    .result = RAX,
                                    .second_result = RDX,
                                    .second_argument_name = "rsi",
                                    .second_argument = RSI,
                                    .return_address = PROCESSOR_ON_STACK,
                                    .trap = INT3,
                                    .trap_mask = 0xff,
                                    .trap_advance = 1,
                                    .decode = decode,
                                    .global = global,
                                    .result_test = result_test};
