#include "views/listing/document.h"

enum { MAX_CACHED_PASSAGES = 2048 };

static guint hash_spot(const void *key) {
    const ViewSpot *spot = key;
    return spot->node + (spot->piece << 24);
}

static gboolean same_passage(const void *left, const void *right) {
    const ViewSpot *a = left;
    const ViewSpot *b = right;
    return a->node == b->node && a->piece == b->piece;
}

void view_document_init(ViewDocument *document) {
    *document = (ViewDocument){
        .passages = g_hash_table_new_full(hash_spot, same_passage, g_free, view_passage_free)};
}

void view_document_clear(ViewDocument *document) {
    g_hash_table_unref(document->passages);
}

void view_document_forget(ViewDocument *document) {
    g_hash_table_remove_all(document->passages);
}

void view_document_trim(ViewDocument *document) {
    if (g_hash_table_size(document->passages) > MAX_CACHED_PASSAGES)
        view_document_forget(document);
}

ViewSpot view_spot_of(IrPlace place) {
    g_assert(place.op || place.block);
    return (ViewSpot){place.op ? place.op->node.id : place.block->node.id, place.piece, 0};
}

bool view_spot_equal(ViewSpot a, ViewSpot b) {
    return same_passage(&a, &b) && a.line == b.line;
}

bool view_document_has(const ViewDocument *document, uint32_t node) {
    const Ir *ir = document->page.diff.after;
    const IrBlock *block = ir_block(ir, node);
    return ir_op_contains(document->root, block ? block->region->op : ir_op(ir, node));
}

IrPlace view_document_place(const ViewDocument *document, ViewSpot spot) {
    const IrStyle *style = document->page.style;
    const IrOp *op = ir_op(document->page.diff.after, spot.node);
    if (!op)
        return ir_place_of_block(style, ir_block(document->page.diff.after, spot.node));
    IrPlace place = ir_place_of_op(style, op);
    if (place.op == op)
        place.piece = MIN(spot.piece, ir_place_op_end(style, place).piece);
    return place;
}

const ViewPassage *view_document_passage(ViewDocument *document, ViewSpot spot) {
    ViewPassage *passage = g_hash_table_lookup(document->passages, &spot);
    if (!passage) {
        passage = view_passage_new(&document->page, view_document_place(document, spot));
        g_hash_table_insert(document->passages, g_memdup2(&spot, sizeof spot), passage);
    }
    return passage;
}

const ViewStrip *view_document_strip(ViewDocument *document, ViewSpot spot) {
    return view_passage_strip(view_document_passage(document, spot), spot.line);
}

static guint line_count(ViewDocument *document, ViewSpot spot) {
    return view_document_passage(document, spot)->strips->len;
}

/* To the near end of the next passage that has a line. */
static bool leave_passage(ViewDocument *document, ViewSpot *spot, int direction) {
    IrPlace place = view_document_place(document, *spot);
    while ((direction > 0 ? ir_place_next : ir_place_previous)(document->page.style, &place)) {
        guint count = line_count(document, view_spot_of(place));
        if (count) {
            *spot = view_spot_of(place);
            spot->line = direction > 0 ? 0 : count - 1;
            return true;
        }
    }
    return false;
}

ViewSpot view_document_settle(ViewDocument *document, ViewSpot spot) {
    if (!view_document_has(document, spot.node))
        spot = view_spot_of((IrPlace){.op = document->root});
    ViewSpot settled = view_spot_of(view_document_place(document, spot));
    guint count = line_count(document, settled);
    if (count == 0)
        leave_passage(document, &settled, 1);
    else if (same_passage(&settled, &spot))
        settled.line = MIN(spot.line, count - 1);
    return settled;
}

int view_document_move(ViewDocument *document, ViewSpot *spot, int count) {
    int direction = count > 0 ? 1 : -1;
    int gone = 0;
    for (; gone < ABS(count); gone++) {
        if (direction > 0 ? spot->line + 1 < line_count(document, *spot) : spot->line > 0)
            spot->line += (guint)direction;
        else if (!leave_passage(document, spot, direction))
            break;
    }
    return gone;
}
