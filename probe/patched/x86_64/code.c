#include "probe/patched/patch/code.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum { JUMP_BYTES = 5 };
enum { JUMP = 0xe9, PUSH = 0x68, TWO_BYTE_OPCODE = 0x0f, FAR_BRANCH = 0x80 };

/* Half of a jump's reach, so that what the function refers to is in the stub's reach too. */
const CodeJump CODE_JUMPS[] = {{1 << 30, _Alignof(Stub)}, {0}};

static uint8_t *put(uint8_t *out, const void *bytes, size_t size) {
    return (uint8_t *)memcpy(out, bytes, size) + size;
}

/* For the last field of an instruction. */
static uint8_t *put_distance(uint8_t *out, const void *target) {
    int32_t distance = (int32_t)((const uint8_t *)target - (out + sizeof distance));
    return put(out, &distance, sizeof distance);
}

static uint8_t *put_jump(uint8_t *out, const void *target) {
    *out = JUMP;
    return put_distance(out + 1, target);
}

static bool decode(const uint8_t *at, ZydisDecodedInstruction *instruction) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, at,
                                                      ZYDIS_MAX_INSTRUCTION_LENGTH, instruction));
}

static const uint8_t *target_of(const uint8_t *at, const ZydisDecodedInstruction *instruction) {
    return instruction->raw.imm[0].is_relative
               ? at + instruction->length + instruction->raw.imm[0].value.s
               : NULL;
}

/* The callee returns into the function itself, where an unwinder finds its way. */
static uint8_t *move_call(uint8_t *out, const uint8_t *after, const uint8_t *target) {
    const uint32_t halves[] = {(uint32_t)(uintptr_t)after, (uint32_t)((uintptr_t)after >> 32)};
    *out = PUSH;
    out = put(out + 1, &halves[0], sizeof *halves);
    out = put(out, "\xc7\x44\x24\x04", 4); /* movl $..., 4(%rsp) */
    return put_jump(put(out, &halves[1], sizeof *halves), target);
}

/* NULL for an instruction that cannot stand elsewhere. */
static uint8_t *move(uint8_t *out, const uint8_t *at, const ZydisDecodedInstruction *instruction) {
    const uint8_t *target = target_of(at, instruction);
    if (instruction->mnemonic == ZYDIS_MNEMONIC_CALL)
        return target ? move_call(out, at + instruction->length, target) : NULL;
    if (target && instruction->mnemonic == ZYDIS_MNEMONIC_JMP)
        return put_jump(out, target);
    if (target) {
        uint8_t family = instruction->opcode & 0xf0;
        const uint8_t branch[] = {TWO_BYTE_OPCODE, FAR_BRANCH | (instruction->opcode & 0xf)};
        bool is_conditional = family == 0x70 || family == FAR_BRANCH;
        return is_conditional ? put_distance(put(out, branch, sizeof branch), target) : NULL;
    }
    uint8_t *end = put(out, at, instruction->length);
    if (!(instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE))
        return end;
    int64_t distance = instruction->raw.disp.value + (at - out);
    put(out + instruction->raw.disp.offset, &distance, sizeof(int32_t));
    return distance == (int32_t)distance ? end : NULL;
}

/* A function shorter than a jump may use the padding after it. */
static bool move_start(uint8_t *out, const uint8_t *function, size_t size) {
    const uint8_t *at = function;
    for (ZydisDecodedInstruction instruction; at < function + JUMP_BYTES;
         at += instruction.length) {
        if (!decode(at, &instruction) ||
            (size && at >= function + size && instruction.mnemonic != ZYDIS_MNEMONIC_NOP &&
             instruction.mnemonic != ZYDIS_MNEMONIC_INT3))
            return false;
        out = move(out, at, &instruction);
        if (!out)
            return false;
    }
    put_jump(out, at);
    return true;
}

/* Decoding is slow, and past this no bytes could be a distance back to the start. */
static size_t reach_of_start(const uint8_t *function, size_t size) {
    for (; size > JUMP_BYTES - INT8_MIN; size--) {
        int32_t distance;
        memcpy(&distance, function + size - sizeof distance, sizeof distance);
        if (size + (size_t)distance < JUMP_BYTES)
            break;
    }
    return size;
}

static bool branches_into_start(const uint8_t *function, size_t size) {
    size = reach_of_start(function, size);
    ZydisDecodedInstruction instruction;
    for (const uint8_t *at = function; at < function + size; at += instruction.length) {
        if (!decode(at, &instruction))
            return true;
        const uint8_t *target = target_of(at, &instruction);
        bool loops = target == function && instruction.mnemonic != ZYDIS_MNEMONIC_CALL;
        if (loops || (target > function && target < function + JUMP_BYTES))
            return true;
    }
    return false;
}

bool code_divert(const uint8_t *function, size_t size, const CodeJump *jump, Stub *stub,
                 CodeChange *change) {
    (void)jump;
    if (branches_into_start(function, size) || !move_start(stub->moved, function, size))
        return false;
    uint8_t *out = stub->entry;
    if (stub->target.observer)
        out = put_distance(put(out, "\xff\x35", 2), (void *)&stub->self); /* push ...(%rip) */
    if (stub->target.wrapper)
        out = put_distance(put(out, "\x4c\x8b\x1d", 3), (void *)&stub->self); /* mov ..., %r11 */
    put_distance(put(out, "\xff\x25", 2), (void *)&stub->destination);        /* jmp *...(%rip) */
    int32_t distance = (int32_t)(stub->entry - (function + JUMP_BYTES));
    *change = (CodeChange){.size = JUMP_BYTES, .bytes = {JUMP}};
    put(change->bytes + 1, &distance, sizeof distance);
    return true;
}
