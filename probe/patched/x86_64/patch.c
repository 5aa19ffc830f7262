#include "probe/patched/library/patch.h"

#include <Zydis/Zydis.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// NOLINTBEGIN(clang-analyzer-security.MmapWriteExec): other threads run the code beside a patch.

enum {
    PAGE_BYTES = 4096,
    AREA_BYTES = 16 * PAGE_BYTES,
    SEARCH_STEP = 1 << 22,
    REACH = 1 << 30, /* half of a jump's, so that what the function refers to is in reach too */
    JUMP_BYTES = 5,
    STUB_BYTES = 128,
};

enum { JUMP = 0xe9, PUSH = 0x68, TWO_BYTE_OPCODE = 0x0f, FAR_BRANCH = 0x80 };

/* What a patched function jumps to. */
typedef struct {
    uint8_t entry[16];
    void *destination; /* of `entry` */
    void *self;
    Observer *observer;
    uint8_t moved[STUB_BYTES - 40]; /* the function's first instructions, and a jump to the rest */
} Stub;

typedef struct {
    void *arguments[6];
    uintptr_t r10, r11, rax;
    void *next; /* the stub on entry; then where to go on */
} SavedRegisters;

void patch_enter_observer(void);
void patch_return(void);
void patch_call_observer(SavedRegisters *saved);

__asm__(".pushsection .text\n"
        ".hidden patch_enter_observer, patch_return\n"
        "patch_enter_observer:\n"
        ".cfi_startproc\n"
        ".cfi_def_cfa_offset 16\n"
        ".irp saved, rax, r11, r10, r9, r8, rcx, rdx, rsi, rdi, rbp\n"
        "push %\\saved\n"
        ".cfi_adjust_cfa_offset 8\n"
        ".endr\n"
        ".cfi_rel_offset %rbp, 0\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "and $-16, %rsp\n"
        "sub $256, %rsp\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "movaps %xmm\\n, 16*\\n(%rsp)\n"
        ".endr\n"
        "lea 8(%rbp), %rdi\n"
        "call patch_call_observer\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "movaps 16*\\n(%rsp), %xmm\\n\n"
        ".endr\n"
        "mov %rbp, %rsp\n"
        ".cfi_def_cfa_register %rsp\n"
        ".irp saved, rbp, rdi, rsi, rdx, rcx, r8, r9, r10, r11, rax\n"
        "pop %\\saved\n"
        ".cfi_adjust_cfa_offset -8\n"
        ".endr\n"
        "patch_return:\n"
        "ret\n"
        ".cfi_endproc\n"
        ".popsection\n");

__attribute__((used)) void patch_call_observer(SavedRegisters *saved) {
    Stub *stub = saved->next;
    saved->next = stub->moved;
    if (!stub->observer(saved->arguments))
        return;
    saved->rax = 0;
    saved->next = (void *)patch_return;
}

static uint8_t *map_near(const uint8_t *function) {
    uintptr_t start = (uintptr_t)function & -(uintptr_t)PAGE_BYTES;
    for (intptr_t distance = SEARCH_STEP; distance < REACH; distance += SEARCH_STEP) {
        for (intptr_t sign = -1; sign <= 1; sign += 2) {
            void *area = mmap((void *)(start + (uintptr_t)(sign * distance)), AREA_BYTES,
                              PROT_READ | PROT_WRITE | PROT_EXEC,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
            if (area != MAP_FAILED)
                return area;
        }
    }
    return NULL;
}

static Stub *stub_near(const uint8_t *function) {
    static uint8_t *area;
    static size_t used;
    if (!area || used == AREA_BYTES || labs(area - function) > REACH) {
        area = map_near(function);
        used = 0;
    }
    used += sizeof(Stub);
    return area ? (Stub *)(area + used) - 1 : NULL;
}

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

static bool branches_into_start(const uint8_t *function, size_t size) {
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

bool patch_function(void **function, size_t size, PatchTarget target) {
    uint8_t *start = *function;
    Stub *stub = !start || branches_into_start(start, size) ? NULL : stub_near(start);
    if (!stub || !move_start(stub->moved, start, size))
        return false;
    stub->self = stub;
    stub->observer = target.observer;
    stub->destination = target.observer ? (void *)patch_enter_observer : target.replacement;
    uint8_t *out = stub->entry;
    if (target.observer)
        out = put_distance(put(out, "\xff\x35", 2), (void *)&stub->self); /* push ...(%rip) */
    put_distance(put(out, "\xff\x25", 2), (void *)&stub->destination);    /* jmp *...(%rip) */

    uint8_t *page = (uint8_t *)((uintptr_t)start & -(uintptr_t)PAGE_BYTES);
    size_t length = (size_t)(start + JUMP_BYTES - page);
    if (mprotect(page, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    *function = stub->moved;
    put_jump(start, stub->entry);
    mprotect(page, length, PROT_READ | PROT_EXEC);
    return true;
}

// NOLINTEND(clang-analyzer-security.MmapWriteExec)
