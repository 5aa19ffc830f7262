/* What the two halves of the choice of arguments share: arguments.c chooses the inputs and their
 * sizes, and numbers.c what is in them. For those two alone. */
#ifndef DEBUGGER_EXECUTE_MAKER_H
#define DEBUGGER_EXECUTE_MAKER_H

#include "debugger/execute/function.h"

enum {
    MAX_INPUT_ELEMENTS = 1 << 23,
    MAX_CHOSEN_SIZE = 4200,
    TINY = 3,
    QUARTERS = 4,
    RARITY = 8,
    GROUP_COUNT = 32,
    MAKER_TURNS = 256, /* the most inputs that are IN_TURN */
};

/* How the numbers of an input are chosen. */
typedef enum {
    COUNTING,
    ZEROS,
    COUNTING_DOWN,
    NATURAL,
    AROUND_ZERO,
    DISTINCT,    /* 0 to the count, shuffled */
    MOSTLY_ZERO, /* sums have few terms, and so little rounding */
    SMALL_MIX,
    MEDIUM_MIX,
    ROUGH, /* floats that use all their digits */
    CLOSE, /* floats a few last places apart */
    FAINT, /* floats far below 1 */
    SOME_EDGES,
    EDGES,
    MENTIONED, /* each of its own constants in turn, and what lies near them */
    WIDE,      /* any bits, in numbers of any length */
    IN_TURN,   /* the scalars are the digits of a counter, so that each combination comes up */
    TIES,      /* numbers just beside the middle between two floats of a narrower type */
    FEW_TERMS, /* zeros but for some corners, so that the longest sum is exact in any order */
} Mode;

typedef struct {
    double number;
    int places; /* how many units in the last place it is off */
} Near;

typedef struct {
    const Function *function;
    GRand *random;
    GArray *large_sizes; /* int64_t: those around its constants */
    guint large_turn, least_turn;
    int groups;
    GArray *integers, *floats; /* int64_t and Near: for MENTIONED */
    GPtrArray *inputs;
    GHashTable *seen; /* their contents */
    int64_t total;    /* of their elements */

    /* Of one input. */
    Mode mode;
    unsigned counter;
    int64_t sizes[GROUP_COUNT];
    bool heeds_ties, has_large_index, sets_globals;
    double corner;         /* where along a dimension FEW_TERMS has a number, besides at its end */
    const int *subscripts; /* the least and the greatest index, or NULL for any */
    GArray *fitting;       /* int64_t: if it has any, each index is one of them */
    bool has_parts;        /* a size that is expanded is the product of its parts */
    int64_t parts[VALUE_WORD_BITS + 1]; /* by argument, and last for any other */
} Maker;

static inline int between(Maker *maker, int least, int most) {
    return g_rand_int_range(maker->random, least, most + 1);
}

#define PICK(maker, table) ((table)[between((maker), 0, G_N_ELEMENTS(table) - 1)])

static inline int64_t pick_constant(Maker *maker, int64_t otherwise) {
    const GArray *constants = maker->function->constants;
    return constants->len ? op_number(constants, (guint)between(maker, 0, (int)constants->len - 1))
                          : otherwise;
}

static inline int64_t pick_fitting(Maker *maker) {
    return op_number(maker->fitting, (guint)between(maker, 0, (int)maker->fitting->len - 1));
}

/* Fills the two lists for MENTIONED. */
void numbers_list_mentioned(Maker *maker);
/* Gives a value that has its sizes its elements, by the maker's mode. */
void numbers_fill(Maker *maker, Value *value);
/* How many values an argument takes IN_TURN; 1 if it is not counted. */
unsigned numbers_radix(const Function *function, const ValueType *type);

#endif
