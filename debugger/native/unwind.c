#include "debugger/native/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

/* DWARF's numbers for the registers. */
#ifdef __x86_64__
enum { STACK_POINTER = 7, FRAME_POINTER = 6 };
#else
enum { STACK_POINTER = 31, FRAME_POINTER = 29 };
#endif

/* Arm may sign a return address in its top bits. */
static const uint64_t ADDRESS_MASK = (UINT64_C(1) << 48) - 1;

static UnwindSlot slot_of(Dwarf_Frame *frame, int number) {
    Dwarf_Op room[3];
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return (UnwindSlot){UNWIND_UNKNOWN, 0};
    if (count == 0)
        return (UnwindSlot){UNWIND_UNCHANGED, 0};
    if (ops[0].atom != DW_OP_call_frame_cfa || count > 2 ||
        (count == 2 && ops[1].atom != DW_OP_plus_uconst))
        return (UnwindSlot){UNWIND_UNKNOWN, 0};
    return (UnwindSlot){UNWIND_SAVED, count == 2 ? (int64_t)ops[1].number : 0};
}

UnwindRule unwind_rule(NativeBinary *binary, uint64_t address) {
    UnwindRule rule = {0};
    Dwarf_Frame *frame = native_binary_call_frame(binary, address);
    Dwarf_Op *base = NULL;
    size_t count = 0;
    if (frame && dwarf_frame_cfa(frame, &base, &count) == 0 && count == 1 &&
        base->atom == DW_OP_bregx &&
        (base->number == STACK_POINTER || base->number == FRAME_POINTER))
        rule = (UnwindRule){true, base->number == FRAME_POINTER, (int64_t)base->number2,
                            slot_of(frame, dwarf_frame_info(frame, NULL, NULL, NULL)),
                            slot_of(frame, FRAME_POINTER)};
    free(frame);
    return rule;
}

/* 0 if it is not known. */
static uint64_t restore(UnwindSlot slot, uint64_t base, uint64_t own, const WireStackCopy *copy) {
    uint64_t index = (base + (uint64_t)slot.offset - copy->registers.stack) / sizeof *copy->words;
    if (slot.place == UNWIND_SAVED && index < MIN(copy->word_count, G_N_ELEMENTS(copy->words)))
        return copy->words[index];
    /* An epilogue has popped what lies below the stack pointer. */
    bool is_popped = base + (uint64_t)slot.offset < copy->registers.stack;
    return slot.place == UNWIND_UNCHANGED || (slot.place == UNWIND_SAVED && is_popped) ? own : 0;
}

bool unwind_step(const UnwindRule *rule, const WireStackCopy *copy, WireRegisters *registers) {
    uint64_t base =
        (rule->is_by_frame_pointer ? registers->frame : registers->stack) + (uint64_t)rule->base;
    if (!rule->is_known || base < registers->stack)
        return false;
    *registers = (WireRegisters){
        .code = restore(rule->return_address, base, registers->link, copy) & ADDRESS_MASK,
        .stack = base,
        .frame = restore(rule->frame_pointer, base, registers->frame, copy)};
    return registers->code != 0;
}
