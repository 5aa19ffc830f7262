#include "probe/engine/verify/edges.h"

#include "probe/engine/base/guard.h"

typedef struct {
    Mirror *mirror;
    Operation *op, *source;
    Edge edge;
    Bytes *observations;
} EdgeSearch;

/* False for a range that goes past its op's values, into stray memory. */
static bool put_values(const Mirror *mirror, const ValueList *values, Bytes *out) {
    BYTES_PUT(out, values->count);
    LIST_EACH (value, *values) {
        const ValueNode *known = mirror_find_value(mirror, value);
        if (value && !known)
            return false;
        BYTES_PUT(out, known ? known->id : 0);
    }
    return true;
}

static void check_edge(const EdgeSearch *search) {
    Mirror *mirror = search->mirror;
    const Edge *edge = &search->edge;
    uint32_t region = op_region_count(search->op);
    while (region && op_region(search->op, region - 1) != edge->target)
        region--;
    AUTO_BYTES(out);
    BYTES_PUT(&out, WIRE_SAW_BAD_EDGE, mirror_id(mirror, mirror_op(mirror, search->op)),
              mirror_id(mirror, mirror_op(mirror, search->source)), region);
    if (!put_values(mirror, &edge->operands, &out) || !put_values(mirror, &edge->inputs, &out))
        return;
    AUTO_BYTES(misfits);
    size_t count = 0;
    for (size_t i = 0; i < least_of(edge->operands.count, edge->inputs.count); i++) {
        if (op_edge_types_fit(search->op, value_type(edge->operands.items[i]),
                              value_type(edge->inputs.items[i])))
            continue;
        BYTES_PUT(&misfits, i);
        count++;
    }
    BYTES_PUT(&out, count);
    bytes_append(&out, bytes_text(&misfits));
    if (count || edge->operands.count != edge->inputs.count)
        bytes_put_name(search->observations, bytes_text(&out));
}

static void check_edges(void *context) {
    EdgeSearch *search = (EdgeSearch *)context;
    for (size_t index = 0;; index++) {
        search->edge.operands.count = search->edge.inputs.count = 0;
        if (!op_read_edge(search->op, search->source, index, &search->edge))
            return;
        check_edge(search);
    }
}

void op_find_bad_edges(Operation *op, Mirror *mirror, Bytes *observations) {
    if (!op_has(op, WIRE_TRAIT_REGION_BRANCH))
        return;
    EdgeSearch search = {mirror, op, op, {}, observations};
    guard_survives(check_edges, &search);
    EACH_BLOCK (block, op)
        if ((search.source = block_previous(block, NULL)))
            guard_survives(check_edges, &search);
    LIST_FREE(search.edge.operands);
    LIST_FREE(search.edge.inputs);
}
