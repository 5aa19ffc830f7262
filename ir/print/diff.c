#include "ir/print/diff.h"

#include "ir/print/print.h"

static uint32_t block_id(const IrOp *op) {
    return op->block ? op->block->node.id : 0;
}

static bool same_place(const IrOp *a, const IrOp *b) {
    return a && b && block_id(a) == block_id(b) && a->stamp.reorders == b->stamp.reorders;
}

bool ir_diff_has_stayed(const IrDiff *diff, const IrOp *op) {
    return same_place(ir_op(diff->before, op->node.id), op);
}

static bool same_state(const IrOp *a, const IrOp *b) {
    size_t refs = (size_t)a->form->operand_count + a->form->successor_count;
    return a->form->term == b->form->term && a->flags == b->flags &&
           (refs == 0 || memcmp(a->refs, b->refs, refs * sizeof *a->refs) == 0);
}

static bool same_region(const IrBlock *a, const IrBlock *b) {
    return a && b && a->region->op->node.id == b->region->op->node.id &&
           a->region - a->region->op->regions == b->region - b->region->op->regions;
}

static void mark_rows(IrRows *rows, guint from, guint to, IrChange change) {
    for (guint i = from; i < to; i++)
        ir_row(rows, i)->change = change;
}

static bool survives(const IrDiff *diff, IrPlace place) {
    return place.op ? ir_op(diff->after, place.op->node.id) != NULL
                    : ir_block(diff->after, place.block->node.id) != NULL;
}

static bool is_past_limit(const IrDiff *diff, const IrRows *rows, guint first_row) {
    return diff->max_erased_rows && rows->rows->len - first_row >= diff->max_erased_rows;
}

/* Prints an erased op of `before`, without what was moved out of it. */
static void print_erased_op(const IrDiff *diff, const IrStyle *style, IrPlace top, guint first_row,
                            IrRows *rows) {
    IrPlace end = ir_place_op_end(style, top);
    for (IrPlace place = top; !is_past_limit(diff, rows, first_row); ir_place_next(style, &place)) {
        if (!survives(diff, place))
            ir_print_place(diff->before, style, place, rows);
        else if (place.op)
            place = ir_place_op_end(style, place);
        else if (place.block->last)
            place =
                ir_place_op_end(style, (IrPlace){.op = place.block->last, .depth = place.depth});
        if (place.op == end.op && place.piece == end.piece)
            break;
    }
}

/* Prints the erased ops from `op` up to the next one that stayed in its place. */
static void print_erased_run(const IrDiff *diff, const IrStyle *style, const IrOp *op,
                             uint32_t depth, guint first_row, IrRows *rows) {
    for (; op && !is_past_limit(diff, rows, first_row); op = op->next) {
        const IrOp *now = ir_op(diff->after, op->node.id);
        if (same_place(op, now))
            break;
        if (!now)
            print_erased_op(diff, style, (IrPlace){.op = op, .depth = depth}, first_row, rows);
    }
}

static void finish_erased_rows(const IrDiff *diff, IrRows *rows, guint first_row) {
    if (is_past_limit(diff, rows, first_row)) {
        IrRow more = *ir_row(rows, rows->rows->len - 1);
        more.start = rows->text->len;
        g_string_append(rows->text, "... and more");
        more.end = rows->text->len;
        more.first_span = more.end_span;
        g_array_append_val(rows->rows, more);
    }
    mark_rows(rows, first_row, rows->rows->len, IR_ERASED);
}

/* Prints the erased blocks that followed `previous`, or started the region if that is NULL. */
static void print_erased_blocks(const IrDiff *diff, const IrStyle *style, const IrRegion *region,
                                const IrBlock *previous, uint32_t depth, IrRows *rows) {
    const IrOp *old_op = ir_op(diff->before, region->op->node.id);
    const IrBlock *old = previous ? ir_block(diff->before, previous->node.id) : NULL;
    size_t index = (size_t)(region - region->op->regions);
    if (previous ? !same_region(old, previous) : !old_op || index >= old_op->form->region_count)
        return;
    guint first_row = rows->rows->len;
    for (const IrBlock *block = old ? old->next : old_op->regions[index].first;
         block && !is_past_limit(diff, rows, first_row); block = block->next) {
        const IrBlock *now = ir_block(diff->after, block->node.id);
        if (same_region(block, now))
            break;
        if (now)
            continue;
        ir_print_place(diff->before, style, (IrPlace){.block = block, .depth = depth}, rows);
        print_erased_run(diff, style, block->first, depth, first_row, rows);
    }
    finish_erased_rows(diff, rows, first_row);
}

/* Prints the place as it was and as it is, and keeps the former only if they differ. */
static void print_both(const IrDiff *diff, const IrStyle *style, IrPlace old, IrPlace place,
                       bool changed, IrChange otherwise, IrRows *rows) {
    IrRowsMark start = ir_rows_mark(rows);
    ir_print_place(diff->before, style, old, rows);
    IrRowsMark middle = ir_rows_mark(rows);
    ir_print_place(diff->after, style, place, rows);
    size_t size = middle.text - start.text;
    if (changed || rows->text->len - middle.text != size ||
        memcmp(rows->text->str + start.text, rows->text->str + middle.text, size) != 0) {
        mark_rows(rows, start.rows, middle.rows, IR_FORMER);
        mark_rows(rows, middle.rows, rows->rows->len, IR_CHANGED);
        for (guint i = middle.rows; i < rows->rows->len; i++)
            ir_row(rows, i)->has_moved = otherwise == IR_MOVED;
    } else {
        ir_rows_cut(rows, middle);
        mark_rows(rows, start.rows, middle.rows, otherwise);
    }
}

static void print_alone(const IrDiff *diff, const IrStyle *style, IrPlace place, IrChange change,
                        IrRows *rows) {
    guint first_row = rows->rows->len;
    ir_print_place(diff->after, style, place, rows);
    mark_rows(rows, first_row, rows->rows->len, change);
}

static void print_erased_after(const IrDiff *diff, const IrStyle *style, const IrOp *first,
                               uint32_t depth, IrRows *rows) {
    guint first_row = rows->rows->len;
    print_erased_run(diff, style, first, depth, first_row, rows);
    finish_erased_rows(diff, rows, first_row);
}

static void diff_block(const IrDiff *diff, const IrStyle *style, IrPlace place, IrRows *rows) {
    const IrBlock *block = place.block;
    const IrBlock *old = ir_block(diff->before, block->node.id);
    print_erased_blocks(diff, style, block->region, block->previous, place.depth, rows);
    if (!old) {
        print_alone(diff, style, place, IR_INSERTED, rows);
        return;
    }
    print_both(diff, style, (IrPlace){.block = old, .depth = place.depth}, place, false,
               same_region(old, block) ? IR_SAME : IR_MOVED, rows);
    print_erased_after(diff, style, old->first, place.depth, rows);
}

static void diff_op(const IrDiff *diff, const IrStyle *style, IrPlace place, IrRows *rows) {
    const IrOp *op = place.op;
    IrPlace old = {ir_op(diff->before, op->node.id), NULL, place.piece, place.depth};
    if (!old.op) {
        print_alone(diff, style, place, IR_INSERTED, rows);
        return;
    }
    if (place.piece > 0) {
        const IrRegion *region = ir_style_region(style, op, place.piece - 1, NULL);
        print_erased_blocks(diff, style, region, region->last, place.depth + 1, rows);
    }
    bool stayed = same_place(old.op, op);
    /* A shortened constant can hide a change from the text. An op with regions has its
     * attributes in any of its pieces, so there only the text can tell which one changed. */
    bool changed = op->form->region_count == 0 && !same_state(old.op, op);
    if (place.piece <= ir_place_op_end(style, old).piece)
        print_both(diff, style, old, place, changed, stayed ? IR_SAME : IR_MOVED, rows);
    else
        print_alone(diff, style, place, IR_CHANGED, rows);
    if (stayed && op->block && place.piece == ir_place_op_end(style, place).piece)
        print_erased_after(diff, style, old.op->next, place.depth, rows);
}

void ir_diff_place(const IrDiff *diff, const IrStyle *style, IrPlace place, IrRows *rows) {
    (place.op ? diff_op : diff_block)(diff, style, place, rows);
}

/* The node of `after` whose rows are followed by those of the erased `op`. */
static uint32_t erased_anchor(const IrDiff *diff, const IrOp *op) {
    for (; op->block; op = ir_op_parent(op)) {
        if (!ir_block(diff->after, op->block->node.id))
            continue;
        for (const IrOp *before = op->previous; before; before = before->previous)
            if (same_place(before, ir_op(diff->after, before->node.id)))
                return before->node.id;
        return op->block->node.id;
    }
    return 0;
}

static bool parent_in(const Ir *other, const IrOp *op) {
    return op->block && ir_op(other, ir_op_parent(op)->node.id);
}

typedef struct {
    IrDiffSummary summary;
    IrTally *erased, *others; /* NULL if they are not wanted */
} Counts;

static void summarize_op(const IrDiff *diff, const IrStyle *style, const IrOp *old, const IrOp *op,
                         Counts *counts) {
    IrDiffSummary *summary = &counts->summary;
    if (!op) {
        for (const IrOp *inner = old; inner;) {
            bool gone = !ir_op(diff->after, inner->node.id);
            summary->erased += gone;
            if (gone && counts->erased)
                ir_tally_add(counts->erased, inner);
            inner = gone ? ir_op_walk(old, inner) : ir_op_walk_over(old, inner);
        }
    } else if (!old) {
        summary->inserted++;
    } else if (!same_state(old, op)) {
        summary->changed++;
    } else if (!same_place(old, op)) {
        summary->moved++;
    } else {
        return;
    }
    if (op && counts->others)
        ir_tally_add(counts->others, op);
    if (style->revealed && (op ? parent_in(diff->before, op) : parent_in(diff->after, old)))
        ir_style_reveal(style, op ? op : old);
    if (!summary->focus)
        summary->focus = op ? op->node.id : erased_anchor(diff, old);
}

static IrDiffSummary summarize(const IrDiff *diff, const IrStyle *style, const GArray *nodes,
                               Counts counts) {
    uint32_t block_focus = 0;
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t id = g_array_index(nodes, uint32_t, i);
        const IrOp *old = ir_op(diff->before, id);
        const IrOp *op = ir_op(diff->after, id);
        const IrBlock *old_block = ir_block(diff->before, id);
        if (op || (old && old->block && ir_block(diff->after, old->block->node.id))) {
            summarize_op(diff, style, old, op, &counts);
        } else if (ir_block(diff->after, id)) {
            block_focus = block_focus ? block_focus : id;
        } else if (old_block && ir_op(diff->after, old_block->region->op->node.id)) {
            block_focus = block_focus ? block_focus : old_block->region->op->node.id;
            for (old = old_block->first; old; old = old->next)
                if (!ir_op(diff->after, old->node.id))
                    summarize_op(diff, style, old, NULL, &counts);
        }
    }
    if (!counts.summary.focus)
        counts.summary.focus = block_focus;
    return counts.summary;
}

IrDiffSummary ir_diff_summarize(const IrDiff *diff, const IrStyle *style, const GArray *nodes) {
    return summarize(diff, style, nodes, (Counts){0});
}

void ir_diff_tally(const IrDiff *diff, const GArray *nodes, IrTally *erased, IrTally *others) {
    summarize(diff, &(IrStyle){0}, nodes, (Counts){.erased = erased, .others = others});
}
