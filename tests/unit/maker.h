/* Makes IR for the unit tests, with a builder: ops of one type, and random edits. */
#ifndef TESTS_UNIT_MAKER_H
#define TESTS_UNIT_MAKER_H

#include "ir/apply.h"
#include "ir/builder/builder.h"

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
// clang-format on

enum { MAKER_ROOT = 1, MAKER_ROOT_BLOCK = 2 };

typedef struct {
    IrBuilder *builder;
    const Ir *ir; /* the builder's, like the terms */
    IrTerms *terms;
    GRand *random;
    uint32_t type;
} Maker;

/* Its first step starts with a root that has one empty block. */
Maker *maker_new(uint32_t seed);
void maker_free(Maker *maker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Maker, maker_free)

void maker_next_step(Maker *maker);

uint32_t maker_term(Maker *maker, const char *text);
/* With no `syntax` it is generic. In `syntax`, "{o0}" is a hole, and so on. */
uint32_t maker_form(Maker *maker, const char *name, uint32_t operands, uint32_t results,
                    uint32_t regions, const char *syntax);

void maker_edit(Maker *maker, IrEdit edit);
/* Both return the new node. Its results or arguments follow it, and are named after their nodes. */
uint32_t maker_op(Maker *maker, uint32_t block, uint32_t after, uint32_t form,
                  const uint32_t *operands);
uint32_t maker_block(Maker *maker, uint32_t op, uint32_t after, uint32_t arguments);

/* One edit of any kind, that fits the IR. Values may come to be used after they are erased. */
void maker_random_edit(Maker *maker);

/* All that a mirror holds, with its nodes, stamps and locations. The caller frees it. */
char *maker_describe(const Ir *ir);

#endif
