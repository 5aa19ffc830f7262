/* The IR on show as a sequence of screen lines. Lines have no numbers: a spot names its node, so
 * that each operation costs what it passes over, whatever the size of the IR. */
#ifndef VIEWS_LISTING_DOCUMENT_H
#define VIEWS_LISTING_DOCUMENT_H

#include "views/listing/passage.h"

typedef struct {
    uint32_t node, piece;
    guint line; /* among the strips of that place's passage */
} ViewSpot;

typedef struct {
    ViewPage page;
    const IrOp *root;
    GHashTable *passages; /* a cache, by node and piece */
} ViewDocument;

void view_document_init(ViewDocument *document);
void view_document_clear(ViewDocument *document);

/* Call it after any change to the page, its mirrors or its style. It frees all passages. */
void view_document_forget(ViewDocument *document);
/* The same if many have gathered. */
void view_document_trim(ViewDocument *document);

ViewSpot view_spot_of(IrPlace place);
bool view_spot_equal(ViewSpot a, ViewSpot b);

/* Whether the node is an op or a block under the root. */
bool view_document_has(const ViewDocument *document, uint32_t node);

/* The nearest spot that has a line: its node may be gone, folded away or unprinted. The functions
 * below take only settled spots. */
ViewSpot view_document_settle(ViewDocument *document, ViewSpot spot);

IrPlace view_document_place(const ViewDocument *document, ViewSpot spot);
const ViewPassage *view_document_passage(ViewDocument *document, ViewSpot spot);
const ViewStrip *view_document_strip(ViewDocument *document, ViewSpot spot);

/* Moves by a signed count of lines, up to either end. Returns how many it went. */
int view_document_move(ViewDocument *document, ViewSpot *spot, int count);

#endif
