/* All that tracing must know of a processor. Each has a file of its own. */
#ifndef DEBUGGER_TRACE_PROCESSOR_H
#define DEBUGGER_TRACE_PROCESSOR_H

#include <stdbool.h>
#include <stdint.h>

enum { PROCESSOR_REGISTERS = 34, PROCESSOR_CODE_BYTES = 16, PROCESSOR_ON_STACK = -1 };

typedef enum {
    INSTRUCTION_PLAIN,
    INSTRUCTION_CHOICE, /* a conditional branch, move or set */
    INSTRUCTION_JUMP,
    INSTRUCTION_CALL,
    INSTRUCTION_RETURN,
} InstructionKind;

typedef struct {
    InstructionKind kind;
    bool is_virtual; /* a jump or a call through a pointer, other than one that the linker set */
} Instruction;

/* What the instruction after a call tests. That shows the type of the result, which no symbol has.
 */
typedef enum {
    RESULT_UNKNOWN,
    RESULT_FLAG,     /* a bool or a LogicalResult */
    RESULT_OPTIONAL, /* whether an optional or a FailureOr has a value */
} ResultKind;

typedef struct {
    ResultKind kind;
    uint8_t byte;
    uint64_t address; /* of that byte, if it is in memory and still to be read; or 0 */
} ResultTest;

typedef struct {
    /* Places in the words of NT_PRSTATUS. The last is PROCESSOR_ON_STACK if a call pushes it. */
    int program_counter, stack_pointer, result, second_result, second_argument, return_address;
    const char *second_argument_name; /* as a debugger spells it */
    /* A breakpoint, its bits in a word, and how far beyond it the program counter then stands. */
    uint64_t trap, trap_mask, trap_advance;
    /* `code` has PROCESSOR_CODE_BYTES. */
    Instruction (*decode)(const uint8_t *code);
    /* The global that a plain instruction at `address` has just named, or the slot that holds its
     * address; or 0. It may be wrong. `registers` are those after the instruction. */
    uint64_t (*global)(const uint8_t *code, uint64_t address, const uint64_t *registers);
    /* `registers` are those with which the call has returned. */
    ResultTest (*result_test)(const uint8_t *code, const uint64_t *registers);
} Processor;

extern const Processor processor_aarch64, processor_x86_64;

static inline const Processor *processor_here(void) {
#ifdef __aarch64__
    return &processor_aarch64;
#else
    return &processor_x86_64;
#endif
}

#endif
