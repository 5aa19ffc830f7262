#include "probe/patched/patch/code.h"

#include <stdlib.h>
#include <string.h>

typedef uint32_t Word; /* an instruction */

/* Instructions, with zeros for their operands. */
#define B 0x14000000U
#define BL 0x94000000U
#define BR 0xd61f0000U
#define ADR 0x10000000U
#define ADRP 0x90000000U
#define MOVZ 0xd2800000U
#define MOVK 0xf2800000U
#define LDR_LITERAL 0x58000000U
#define BTI 0xd503241fU
#define PACIASP 0xd503233fU
#define PACM 0xd50324ffU

enum {
    B_REACH = 1 << 27,
    ADRP_SHIFT = 12,
    KEY_B = 0x40,         /* makes pacibsp of paciasp */
    AUTHENTICATES = 0x80, /* makes autiasp of it */
    REGISTER = 0x1f,
    X16 = 16,
    X17 = 17,
    X30 = 30,
    ZERO_REGISTER = 31,
};

/* A `b`. In the middle of a library that is too large for that, an `adrp` and a `br`. */
const CodeJump CODE_JUMPS[] = {{B_REACH, _Alignof(Stub)}, {INT32_MAX, 1 << ADRP_SHIFT}, {0}};

static bool is(Word word, Word mask, Word bits) {
    return (word & mask) == bits;
}

/* The bits in which an instruction says how many words away its target or its literal is. */
typedef struct {
    unsigned shift, width;
} Field;

static bool is_direct(Word word) {
    return is(word, 0x7c000000, B);
}

static bool is_call(Word word) {
    return is(word, 0xfc000000, BL);
}

/* Its width is 0 if the instruction is no branch with a known target. */
static Field branch_field(Word word) {
    if (is_direct(word))
        return (Field){0, 26};
    if (is(word, 0xff000000, 0x54000000) || is(word, 0x7e000000, 0x34000000)) /* b.cond, cbz */
        return (Field){5, 19};
    if (is(word, 0x7e000000, 0x36000000)) /* tbz */
        return (Field){5, 14};
    return (Field){5, is(word, 0x7e000000, 0x74000000) ? 9 : 0}; /* cb<cc> */
}

static intptr_t read_field(Word word, Field field) {
    return (int32_t)(word << (32 - field.shift - field.width)) >> (32 - field.width);
}

static Word with_field(Word word, Field field, intptr_t value) {
    Word mask = ((1U << field.width) - 1) << field.shift;
    return (word & ~mask) | (((Word)value << field.shift) & mask);
}

static const Field LITERAL = {5, 19}, ADR_LOW = {29, 2};

/* `br` and `ret`, with or without a signed address. */
static bool is_indirect_jump(Word word) {
    return is(word, 0xfe200000, 0xd6000000);
}

/* Whether it is of a known class that does the same wherever it stands. An indirect call is not:
 * its callee would return to the stub, through which no exception can pass. */
static bool is_anywhere(Word word) {
    bool signs_with_pc =
        word == PACM || is(word, 0xffffdbff, 0xdac183fe) || is(word, 0xffc0001f, 0xf380001f);
    if (is(word, 0x1c000000,
           0x14000000)) /* of branches and the system: hints, barriers, mrs, brk */
        return !signs_with_pc && (is_indirect_jump(word) || is(word, 0xffc00000, 0xd5000000) ||
                                  is(word, 0xffe0001f, 0xd4200000));
    return !signs_with_pc && !is(word, 0x1e000000, 0) && !is(word, 0x1a000000, 0x02000000);
}

typedef struct {
    Word *out;
    Word scratch; /* a register that the function has not set so far */
} Writer;

static void put(Writer *writer, Word word) {
    *writer->out++ = word;
}

static void put_address(Writer *writer, Word target, uintptr_t address) {
    for (Word part = 0; part < 4; part++)
        put(writer, (part ? MOVK : MOVZ) | (part << 21) |
                        ((Word)(uint16_t)(address >> (16 * part)) << 5) | target);
}

static void put_jump(Writer *writer, const Word *target) {
    intptr_t distance = (intptr_t)target - (intptr_t)writer->out;
    if (labs(distance) < B_REACH) {
        put(writer, with_field(B, branch_field(B), distance / 4));
        return;
    }
    put_address(writer, writer->scratch, (uintptr_t)target);
    put(writer, BR | (writer->scratch << 5));
}

static void move_branch(Writer *writer, const Word *at) {
    Field field = branch_field(*at);
    const Word *target = at + read_field(*at, field);
    /* The callee returns into the function itself, where an unwinder finds its way. */
    if (is_call(*at))
        put_address(writer, X30, (uintptr_t)(at + 1));
    if (is_direct(*at)) {
        put_jump(writer, target);
        return;
    }
    put(writer, with_field(*at, field, 2));
    Word *not_taken = writer->out++;
    put_jump(writer, target);
    *not_taken = with_field(B, branch_field(B), writer->out - not_taken);
}

static void move_address(Writer *writer, const Word *at) {
    unsigned shift = is(*at, ADRP, ADRP) ? ADRP_SHIFT : 0;
    intptr_t distance = (read_field(*at, LITERAL) * 4) + (read_field(*at, ADR_LOW) & 3);
    put_address(writer, *at & REGISTER, (((uintptr_t)at >> shift) + (uintptr_t)distance) << shift);
}

static bool move_literal_load(Writer *writer, const Word *at) {
    /* The loads from a register's address: w, x, a signed word and a prefetch; s, d and q. */
    static const Word LOADS[2][4] = {{0xb9400000, 0xf9400000, 0xb9800000, 0xf9800000},
                                     {0xbd400000, 0xfd400000, 0x3dc00000, 0}};
    Word load = LOADS[(*at >> 26) & 1][*at >> 30];
    put_address(writer, writer->scratch, (uintptr_t)(at + read_field(*at, LITERAL)));
    put(writer, load | (writer->scratch << 5) | (*at & REGISTER));
    return load != 0;
}

/* What follows a jump may be another function, and a call must not return into the patch. */
static bool move(Writer *writer, const Word *at, bool is_last) {
    if (!is_last && (is_direct(*at) || is_indirect_jump(*at)))
        return false;
    if (is(*at, 0x3b000000, 0x18000000))
        return move_literal_load(writer, at);
    if (branch_field(*at).width)
        move_branch(writer, at);
    else if (is(*at, 0x1f000000, ADR))
        move_address(writer, at);
    else if (is_anywhere(*at))
        put(writer, *at);
    else
        return false;
    return true;
}

/* An instruction names what it sets in one of these places: a result, the second of a pair, or
 * what an atomic one compares with. Returns ZERO_REGISTER if both may be set. */
static Word choose_scratch(const Word *start, const Word *end) {
    uint32_t named = 0;
    for (const Word *at = start; at < end; at++) {
        named |= branch_field(*at).width ? 0 : 1U << (*at & REGISTER);
        if (is(*at, 0x3a000000, 0x28000000) || is(*at, 0x3f000000, 0x08000000))
            named |= (1U << ((*at >> 10) & REGISTER)) | (1U << ((*at >> 16) & REGISTER));
    }
    if (!(named & (1U << X17)))
        return X17;
    return named & (1U << X16) ? ZERO_REGISTER : X16;
}

static bool branches_into_start(const Word *function, size_t count, const Word *rest) {
    for (const Word *at = function; at < function + count; at++) {
        Field field = branch_field(*at);
        const Word *target = field.width ? at + read_field(*at, field) : rest;
        if (target >= function + is_call(*at) && target < rest)
            return true;
    }
    return false;
}

static Word load_from(const Writer *writer, Word target, void *const *literal) {
    return with_field(LDR_LITERAL | target, LITERAL, (const Word *)literal - writer->out);
}

/* An indirect call must land on a `bti` or a `paciasp`, so that stays. The latter has then signed
 * the return address, which the stub undoes for the hook, and does again for the function. */
bool code_divert(const uint8_t *function, size_t size, const CodeJump *jump, Stub *stub,
                 CodeChange *change) {
    const Word *first = (const Word *)function;
    bool signs = is(*first, ~(Word)KEY_B, PACIASP);
    bool is_far = jump != CODE_JUMPS;
    const Word *start = first + (signs || is(*first, 0xffffff3f, BTI));
    const Word *rest = start + 1 + is_far;
    if ((size && rest > first + (size / 4)) || branches_into_start(first, size / 4, rest))
        return false;

    Writer writer = {(Word *)stub->moved, choose_scratch(start, rest)};
    if (writer.scratch == ZERO_REGISTER)
        return false;
    if (signs)
        put(&writer, *first);
    for (const Word *at = start; at < rest; at++)
        if (!move(&writer, at, at + 1 == rest))
            return false;
    put_jump(&writer, rest);

    writer.out = (Word *)stub->entry;
    if (signs)
        put(&writer, *first | AUTHENTICATES);
    put(&writer, load_from(&writer, X16, &stub->self));
    put(&writer, load_from(&writer, X17, &stub->destination));
    put(&writer, BR | (X17 << 5));

    intptr_t pages = ((intptr_t)stub >> ADRP_SHIFT) - ((intptr_t)start >> ADRP_SHIFT);
    const Word far[] = {with_field(with_field(ADRP | X16, LITERAL, pages >> 2), ADR_LOW, pages),
                        BR | (X16 << 5)};
    Word near = with_field(B, branch_field(B), ((intptr_t)stub - (intptr_t)start) / 4);
    *change =
        (CodeChange){.offset = 4 * (size_t)(start - first), .size = 4 * (size_t)(rest - start)};
    memcpy(change->bytes, is_far ? far : &near, change->size);
    return true;
}
