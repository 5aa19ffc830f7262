/* Guesses at the numbers in a series of edits, from the edits before them.
 *
 * A pattern makes the same edits on op after op, so a node is usually near the one that stood in
 * the same place last time. Written as differences from those, such steps have equal bytes, which
 * compress far better than the wire's. The writer and the reader each start from zeroed
 * guesses and see the same edits in the same order. All of this is part of the file format. */
#ifndef IR_GUESSES_H
#define IR_GUESSES_H

#include "ir/bytes.h"

enum { IR_GUESS_BITS = 10, IR_GUESSED_NODES = 1 << IR_GUESS_BITS, IR_GUESSED_COUNTERS = 64 };

typedef struct {
    uint32_t kind, form; /* the latest of each */
    uint32_t place;
    uint32_t nodes[IR_GUESSED_NODES];
    uint32_t counters[IR_GUESSED_COUNTERS];
} IrGuesses;

static inline void ir_guesses_move(IrGuesses *guesses, uint32_t kinds) {
    guesses->place = (((guesses->form << 8) + kinds) * 2654435761U) >> (32 - IR_GUESS_BITS);
}

static inline void ir_guesses_see_kind(IrGuesses *guesses, uint32_t kind) {
    ir_guesses_move(guesses, (guesses->kind << 4) + kind);
    guesses->kind = kind;
}

static inline void ir_guesses_see_form(IrGuesses *guesses, uint32_t form) {
    guesses->form = form;
    ir_guesses_move(guesses, guesses->kind);
}

/* The guess at the next node, which the caller replaces with the true one. */
static inline uint32_t *ir_guess_node(IrGuesses *guesses) {
    return &guesses->nodes[guesses->place++ % IR_GUESSED_NODES];
}

/* The same for the number that ends a name, such as "arg" and 12. */
static inline uint32_t *ir_guess_counter(IrGuesses *guesses, IrSlice stem) {
    size_t key = stem.size ? (uint8_t)stem.data[0] + (stem.size * 7) : 0;
    return &guesses->counters[key % IR_GUESSED_COUNTERS];
}

#endif
