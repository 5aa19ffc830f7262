/* Walks the IR's text without printing it, so that a screen costs what it shows.
 *
 * An op that prints k regions is k + 1 places: the text up to and with its first "{", the text
 * between two regions, and the rest. A block is one place, its label. A place may print as no row
 * (an entry block, an implicit terminator) or as several. */
#ifndef IR_PRINT_PLACE_H
#define IR_PRINT_PLACE_H

#include "ir/model.h"

#define IR_NULL_NAME "%null.operand"

/* How to show the IR. A zeroed style gives MLIR text that parses. The sets hold op numbers
 * (GUINT_TO_POINTER), may be NULL, and belong to the caller. */
typedef struct {
    bool generic;
    bool names_null;      /* a null operand prints as IR_NULL_NAME, of type none */
    size_t term_limit;    /* a longer type or attribute is shortened; 0 for no limit */
    size_t alias_limit;   /* as for ir_aliases_apply, if there is a term_limit; 0 for none */
    GHashTable *expanded; /* ops exempt from term_limit, with their aliases written out */
    GHashTable *folded;   /* ops whose regions print as "{...}" */
    GHashTable *revealed; /* see ir_style_reveal */
} IrStyle;

typedef struct {
    const IrOp *op;       /* NULL at a block */
    const IrBlock *block; /* NULL at an op */
    uint32_t piece;
    uint32_t depth; /* the ops around it */
} IrPlace;

/* Adds to style->revealed, which must exist, what it takes to show `op` although custom syntax
 * would hide it: an implicit terminator is printed, and an op that hides a body goes generic. */
void ir_style_reveal(const IrStyle *style, const IrOp *op);

bool ir_style_is_generic(const IrStyle *style, const IrOp *op);
bool ir_style_is_folded(const IrStyle *style, const IrOp *op);

/* The regions that the op's text has, whether folded or not. */
uint32_t ir_style_region_count(const IrStyle *style, const IrOp *op);
/* The region that follows `piece`, and its WireRegionFlag bits if `flags` is not NULL. */
const IrRegion *ir_style_region(const IrStyle *style, const IrOp *op, uint32_t piece,
                                uint32_t *flags);
/* The piece that `region` follows, or -1 if its op's syntax hides it. */
int64_t ir_style_region_piece(const IrStyle *style, const IrRegion *region);

/* The first place of `op`, or of the outermost op around it that is folded or hides it. */
IrPlace ir_place_of_op(const IrStyle *style, const IrOp *op);
IrPlace ir_place_of_block(const IrStyle *style, const IrBlock *block);
/* The last piece of the op at `place`. */
IrPlace ir_place_op_end(const IrStyle *style, IrPlace place);

/* False, with `place` unchanged, at the end and the start of a root. */
bool ir_place_next(const IrStyle *style, IrPlace *place);
bool ir_place_previous(const IrStyle *style, IrPlace *place);

static inline bool ir_set_has(GHashTable *set, uint32_t id) {
    return set && g_hash_table_contains(set, GUINT_TO_POINTER(id));
}

#endif
