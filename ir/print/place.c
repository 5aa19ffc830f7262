#include "ir/print/place.h"

enum {
    GENERIC_REGION = WIRE_REGION_ENTRY_ARGUMENTS | WIRE_REGION_TERMINATOR | WIRE_REGION_EMPTY_BLOCK
};

/* What style->revealed holds for an op. */
enum { REVEAL_OP = 1, REVEAL_BODY = 2 };

static unsigned revealed(const IrStyle *style, const IrOp *op) {
    if (!style->revealed)
        return 0;
    return GPOINTER_TO_UINT(g_hash_table_lookup(style->revealed, GUINT_TO_POINTER(op->node.id)));
}

static void reveal(const IrStyle *style, const IrOp *op, unsigned what) {
    g_hash_table_insert(style->revealed, GUINT_TO_POINTER(op->node.id),
                        GUINT_TO_POINTER(revealed(style, op) | what));
}

void ir_style_reveal(const IrStyle *style, const IrOp *op) {
    for (; op->block; op = ir_op_parent(op)) {
        if (!op->next)
            reveal(style, op, REVEAL_OP);
        if (ir_style_region_piece(style, op->block->region) < 0)
            reveal(style, ir_op_parent(op), REVEAL_BODY);
    }
}

/* The op's own verifier may let this pass, and custom syntax prints no label for an entry block,
 * so the text would read as a region without that block. */
static bool has_illegal_empty_entry(const IrOp *op) {
    for (uint32_t i = 0; i < op->form->region_count; i++) {
        const IrBlock *entry = op->regions[i].first;
        if (entry && !entry->first && (entry->next || !ir_op_has(op, WIRE_TRAIT_NO_TERMINATOR)))
            return true;
    }
    return false;
}

bool ir_style_is_generic(const IrStyle *style, const IrOp *op) {
    if (ir_op_has(op, WIRE_TRAIT_TEXT_ONLY))
        return !ir_op_has(op, WIRE_TRAIT_CUSTOM_SYNTAX);
    return style->generic || (op->flags & WIRE_OP_INVALID) ||
           !ir_op_has(op, WIRE_TRAIT_CUSTOM_SYNTAX) ||
           (op->form->region_count && (revealed(style, op) & REVEAL_BODY)) ||
           has_illegal_empty_entry(op);
}

bool ir_style_is_folded(const IrStyle *style, const IrOp *op) {
    return op->form->region_count && ir_set_has(style->folded, op->node.id);
}

uint32_t ir_style_region_count(const IrStyle *style, const IrOp *op) {
    return ir_style_is_generic(style, op) ? op->form->region_count : op->form->syntax_region_count;
}

static IrToken region_hole(const IrOp *op, uint32_t piece) {
    return op->form->syntax[op->form->syntax_regions[piece]];
}

const IrRegion *ir_style_region(const IrStyle *style, const IrOp *op, uint32_t piece,
                                uint32_t *flags) {
    IrToken hole = {.first = piece, .second = GENERIC_REGION};
    if (!ir_style_is_generic(style, op))
        hole = region_hole(op, piece);
    if (flags)
        *flags = hole.second;
    return &op->regions[hole.first];
}

int64_t ir_style_region_piece(const IrStyle *style, const IrRegion *region) {
    const IrOp *op = region->op;
    if (ir_style_is_generic(style, op))
        return region - op->regions;
    for (uint32_t piece = 0; piece < op->form->syntax_region_count; piece++)
        if (&op->regions[region_hole(op, piece).first] == region)
            return piece;
    return -1;
}

static IrPlace locate(const IrStyle *style, IrPlace place, const IrBlock *block) {
    for (; block; block = block->region->op->block) {
        const IrOp *parent = block->region->op;
        place.depth++;
        if (ir_style_is_folded(style, parent) || ir_style_region_piece(style, block->region) < 0)
            place = (IrPlace){.op = parent};
    }
    return place;
}

IrPlace ir_place_of_op(const IrStyle *style, const IrOp *op) {
    return locate(style, (IrPlace){.op = op}, op->block);
}

IrPlace ir_place_of_block(const IrStyle *style, const IrBlock *block) {
    return locate(style, (IrPlace){.block = block}, block);
}

IrPlace ir_place_op_end(const IrStyle *style, IrPlace place) {
    place.piece = ir_style_is_folded(style, place.op) ? 0 : ir_style_region_count(style, place.op);
    return place;
}

static IrPlace beside_region(const IrStyle *style, const IrRegion *region, uint32_t depth,
                             bool after) {
    return (IrPlace){.op = region->op,
                     .piece = (uint32_t)(ir_style_region_piece(style, region) + after),
                     .depth = depth - 1};
}

static IrPlace after_block(const IrStyle *style, const IrBlock *block, uint32_t depth) {
    return block->next ? (IrPlace){.block = block->next, .depth = depth}
                       : beside_region(style, block->region, depth, true);
}

bool ir_place_next(const IrStyle *style, IrPlace *place) {
    const IrOp *op = place->op;
    uint32_t depth = place->depth;
    if (!op) {
        const IrBlock *block = place->block;
        *place = block->first ? (IrPlace){.op = block->first, .depth = depth}
                              : after_block(style, block, depth);
    } else if (place->piece < ir_place_op_end(style, *place).piece) {
        const IrRegion *region = ir_style_region(style, op, place->piece, NULL);
        if (region->first)
            *place = (IrPlace){.block = region->first, .depth = depth + 1};
        else
            place->piece++;
    } else if (!op->block) {
        return false;
    } else {
        *place = op->next ? (IrPlace){.op = op->next, .depth = depth}
                          : after_block(style, op->block, depth);
    }
    return true;
}

static IrPlace block_end(const IrStyle *style, const IrBlock *block, uint32_t depth) {
    return block->last ? ir_place_op_end(style, (IrPlace){.op = block->last, .depth = depth})
                       : (IrPlace){.block = block, .depth = depth};
}

bool ir_place_previous(const IrStyle *style, IrPlace *place) {
    const IrOp *op = place->op;
    uint32_t depth = place->depth;
    if (!op) {
        const IrBlock *block = place->block;
        *place = block->previous ? block_end(style, block->previous, depth)
                                 : beside_region(style, block->region, depth, false);
    } else if (place->piece > 0) {
        const IrRegion *region = ir_style_region(style, op, place->piece - 1, NULL);
        if (region->last)
            *place = block_end(style, region->last, depth + 1);
        else
            place->piece--;
    } else if (!op->block) {
        return false;
    } else {
        *place = op->previous
                     ? ir_place_op_end(style, (IrPlace){.op = op->previous, .depth = depth})
                     : (IrPlace){.block = op->block, .depth = depth};
    }
    return true;
}
