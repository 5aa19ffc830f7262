/* The IR on show as a sequence of screen lines. Lines have no numbers: a position names its node,
 * so that each operation costs what it passes over, whatever the size of the IR. */
#ifndef VIEWS_LISTING_DOCUMENT_H
#define VIEWS_LISTING_DOCUMENT_H

#include "views/listing/paragraph.h"

typedef struct {
    uint32_t node, piece;
    guint line; /* among the lines of that place's paragraph */
} ViewPosition;

typedef struct {
    ViewDisplay display;
    const IrOp *root;
    GHashTable *paragraphs; /* a cache, by node and piece */
} ViewDocument;

void view_document_init(ViewDocument *document);
void view_document_clear(ViewDocument *document);

/* Call it after any change to the page, its mirrors or its style. It frees all paragraphs. */
void view_document_forget(ViewDocument *document);
/* The same if many have gathered. */
void view_document_trim(ViewDocument *document);

ViewPosition view_position_of(IrPlace place);
bool view_position_equal(ViewPosition a, ViewPosition b);

/* Whether the node is an op or a block under the root. */
bool view_document_has(const ViewDocument *document, uint32_t node);

/* The nearest position that has a line: its node may be gone, folded away or unprinted. The
 * functions below take only such positions. */
ViewPosition view_document_nearest(ViewDocument *document, ViewPosition position);

IrPlace view_document_place(const ViewDocument *document, ViewPosition position);
const ViewParagraph *view_document_paragraph(ViewDocument *document, ViewPosition position);
const ViewScreenLine *view_document_line(ViewDocument *document, ViewPosition position);

/* Moves by a signed count of lines, up to either end. Returns how many it went. */
int view_document_move(ViewDocument *document, ViewPosition *position, int count);

#endif
