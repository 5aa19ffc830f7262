#include "views/listing/document.h"

enum { MAX_CACHED_PARAGRAPHS = 2048 };

static guint hash_position(const void *key) {
    const ViewPosition *position = key;
    return position->node + (position->piece << 24);
}

static gboolean same_paragraph(const void *left, const void *right) {
    const ViewPosition *a = left;
    const ViewPosition *b = right;
    return a->node == b->node && a->piece == b->piece;
}

void view_document_init(ViewDocument *document) {
    *document = (ViewDocument){.paragraphs = g_hash_table_new_full(hash_position, same_paragraph,
                                                                   g_free, view_paragraph_free)};
}

void view_document_clear(ViewDocument *document) {
    g_hash_table_unref(document->paragraphs);
}

void view_document_forget(ViewDocument *document) {
    g_hash_table_remove_all(document->paragraphs);
}

void view_document_trim(ViewDocument *document) {
    if (g_hash_table_size(document->paragraphs) > MAX_CACHED_PARAGRAPHS)
        view_document_forget(document);
}

ViewPosition view_position_of(IrPlace place) {
    g_assert(place.op || place.block);
    return (ViewPosition){place.op ? place.op->node.id : place.block->node.id, place.piece, 0};
}

bool view_position_equal(ViewPosition a, ViewPosition b) {
    return same_paragraph(&a, &b) && a.line == b.line;
}

bool view_document_has(const ViewDocument *document, uint32_t node) {
    const Ir *ir = document->display.diff.after;
    const IrBlock *block = ir_block(ir, node);
    return ir_op_contains(document->root, block ? block->region->op : ir_op(ir, node));
}

IrPlace view_document_place(const ViewDocument *document, ViewPosition position) {
    const IrStyle *style = document->display.style;
    const IrOp *op = ir_op(document->display.diff.after, position.node);
    if (!op)
        return ir_place_of_block(style, ir_block(document->display.diff.after, position.node));
    IrPlace place = ir_place_of_op(style, op);
    if (place.op == op)
        place.piece = MIN(position.piece, ir_place_op_end(style, place).piece);
    return place;
}

const ViewParagraph *view_document_paragraph(ViewDocument *document, ViewPosition position) {
    ViewParagraph *paragraph = g_hash_table_lookup(document->paragraphs, &position);
    if (!paragraph) {
        paragraph = view_paragraph_new(&document->display, view_document_place(document, position));
        g_hash_table_insert(document->paragraphs, g_memdup2(&position, sizeof position), paragraph);
    }
    return paragraph;
}

const ViewScreenLine *view_document_line(ViewDocument *document, ViewPosition position) {
    return view_paragraph_line(view_document_paragraph(document, position), position.line);
}

static guint line_count(ViewDocument *document, ViewPosition position) {
    return view_document_paragraph(document, position)->lines->len;
}

/* To the near end of the next paragraph that has a line. */
static bool leave_paragraph(ViewDocument *document, ViewPosition *position, int direction) {
    IrPlace place = view_document_place(document, *position);
    while ((direction > 0 ? ir_place_next : ir_place_previous)(document->display.style, &place)) {
        guint count = line_count(document, view_position_of(place));
        if (count) {
            *position = view_position_of(place);
            position->line = direction > 0 ? 0 : count - 1;
            return true;
        }
    }
    return false;
}

ViewPosition view_document_nearest(ViewDocument *document, ViewPosition position) {
    if (!view_document_has(document, position.node))
        position = view_position_of((IrPlace){.op = document->root});
    ViewPosition nearest = view_position_of(view_document_place(document, position));
    guint count = line_count(document, nearest);
    if (count == 0)
        leave_paragraph(document, &nearest, 1);
    else if (same_paragraph(&nearest, &position))
        nearest.line = MIN(position.line, count - 1);
    return nearest;
}

int view_document_move(ViewDocument *document, ViewPosition *position, int count) {
    int direction = count > 0 ? 1 : -1;
    int gone = 0;
    for (; gone < ABS(count); gone++) {
        if (direction > 0 ? position->line + 1 < line_count(document, *position)
                          : position->line > 0)
            position->line += (guint)direction;
        else if (!leave_paragraph(document, position, direction))
            break;
    }
    return gone;
}
