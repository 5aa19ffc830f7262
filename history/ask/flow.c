#include "history/ask/flow.h"

static const IrRegion *own_region(const IrOp *op, bool branching) {
    for (uint32_t i = 0; i < op->form->region_count; i++) {
        const IrRegion *region = &op->regions[i];
        if (region->first && (!branching || region->first != region->last))
            return region;
    }
    return NULL;
}

const IrRegion *history_flow_region(const IrOp *op) {
    const IrRegion *region = own_region(op, true);
    for (const IrOp *inner = op; !region && inner->block; inner = ir_op_parent(inner))
        if (inner->block->region->first != inner->block->region->last)
            region = inner->block->region;
    region = region ? region : own_region(op, false);
    return region || !op->block ? region : op->block->region;
}
