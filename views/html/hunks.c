#include "views/html/hunks.h"

#include "history/ask/words.h"

/* Hunks that lie further into one block keep the order in which they were changed. */
enum { MOST_COUNTED_SIBLINGS = 4096 };

typedef struct {
    ViewDocument *document;
    HtmlHunkLimits limits;
    GHashTable *taken; /* ViewParagraph * */
    GArray *hunks;
    guint rows;
    bool is_cut;
} Cutter;

static const ViewParagraph *paragraph_at(const Cutter *cutter, IrPlace place) {
    return view_document_paragraph(cutter->document, view_position_of(place));
}

static bool is_notable(const ViewParagraph *paragraph) {
    for (guint i = 0; i < paragraph->rows->len; i++) {
        const ViewRow *row = paragraph->rows->pdata[i];
        if (row->sign || row->change != IR_SAME)
            return true;
    }
    return false;
}

static GArray *position_of(IrPlace place) {
    GArray *position = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_vals(position, &(guint){2 * place.piece}, 1);
    const IrOp *op = place.op;
    for (const IrBlock *block = op ? op->block : place.block; block; block = op->block) {
        guint indices[] = {(2 * (guint)(block->region - block->region->op->regions)) + 1, 0, 0};
        for (const IrBlock *at = block; at && indices[1] < MOST_COUNTED_SIBLINGS; at = at->previous)
            indices[1]++;
        for (; op && indices[2] < MOST_COUNTED_SIBLINGS; op = op->previous)
            indices[2]++;
        g_array_prepend_vals(position, indices, G_N_ELEMENTS(indices));
        op = block->region->op;
    }
    return position;
}

static int compare_hunks(const void *left, const void *right) {
    const GArray *a = ((const HtmlHunk *)left)->position;
    const GArray *b = ((const HtmlHunk *)right)->position;
    for (guint i = 0; i < MIN(a->len, b->len); i++)
        if (g_array_index(a, guint, i) != g_array_index(b, guint, i))
            return g_array_index(a, guint, i) < g_array_index(b, guint, i) ? -1 : 1;
    return 0;
}

/* Goes back over the context of `place`, and over further changes in it, but never so far that the
 * place itself would not fit. */
static IrPlace start_of_hunk(const Cutter *cutter, IrPlace place, bool *is_first) {
    guint room = (cutter->limits.most_rows - cutter->rows) / 2;
    IrPlace start = place;
    for (guint plain = 0, rows = 0; plain < cutter->limits.context; start = place) {
        *is_first = !ir_place_previous(cutter->document->display.style, &place);
        const ViewParagraph *paragraph = paragraph_at(cutter, place);
        rows += paragraph->rows->len;
        if (*is_first || rows > room || g_hash_table_contains(cutter->taken, paragraph))
            break;
        plain = is_notable(paragraph) ? 0 : plain + paragraph->rows->len;
    }
    return start;
}

static void add_hunk(Cutter *cutter, IrPlace seed) {
    const ViewParagraph *wanted = paragraph_at(cutter, seed);
    if (g_hash_table_contains(cutter->taken, wanted))
        return;
    cutter->is_cut |= cutter->rows >= cutter->limits.most_rows;
    if (cutter->is_cut || (!seed.op && !seed.block))
        return;
    HtmlHunk hunk = {.symbol = history_symbol_around(seed.op ? seed.op : seed.block->region->op),
                     .rows = g_ptr_array_new()};
    IrPlace place = start_of_hunk(cutter, seed, &hunk.is_first);
    hunk.position = position_of(place);
    hunk.start = paragraph_at(cutter, place);
    guint plain = 0;
    for (bool is_past = false; !hunk.is_last && (!is_past || plain < cutter->limits.context);) {
        const ViewParagraph *paragraph = paragraph_at(cutter, place);
        if (cutter->rows >= cutter->limits.most_rows) {
            cutter->is_cut |= is_notable(paragraph);
            break;
        }
        if (!g_hash_table_add(cutter->taken, (void *)paragraph))
            break;
        for (guint i = 0; i < paragraph->rows->len; i++)
            g_ptr_array_add(hunk.rows, paragraph->rows->pdata[i]);
        cutter->rows += paragraph->rows->len;
        plain = paragraph == wanted || is_notable(paragraph) ? 0 : plain + paragraph->rows->len;
        is_past |= paragraph == wanted;
        hunk.is_last = !ir_place_next(cutter->document->display.style, &place);
    }
    hunk.next = hunk.is_last ? NULL : paragraph_at(cutter, place);
    g_array_append_val(cutter->hunks, hunk);
}

static void add_if_notable(Cutter *cutter, IrPlace place) {
    if (is_notable(paragraph_at(cutter, place)))
        add_hunk(cutter, place);
}

/* An op with regions has text after them too, and erased rows follow that. An entry block's
 * arguments may be printed by its op. */
static void add_node(Cutter *cutter, uint32_t node) {
    const ViewDocument *document = cutter->document;
    if (!view_document_has(document, node))
        return;
    IrPlace place = view_document_place(document, (ViewPosition){.node = node});
    add_if_notable(cutter, place);
    if (place.block)
        place = ir_place_of_op(document->display.style, place.block->region->op);
    for (uint32_t piece = 0; piece <= ir_place_op_end(document->display.style, place).piece;
         piece++)
        add_if_notable(cutter, (IrPlace){.op = place.op, .piece = piece, .depth = place.depth});
}

/* The node whose rows show a change to `node`, which may be erased or have moved away. */
static uint32_t focus_of(const ViewDocument *document, uint32_t node) {
    g_autoptr(GArray) one = g_array_new(FALSE, FALSE, sizeof node);
    g_array_append_val(one, node);
    return ir_diff_summarize(&document->display.diff, &(IrStyle){0}, one).focus;
}

static void clear_hunk(void *element) {
    g_ptr_array_unref(((HtmlHunk *)element)->rows);
    g_array_unref(((HtmlHunk *)element)->position);
}

static void join_neighbours(GArray *hunks) {
    for (guint i = hunks->len; i-- > 1;) {
        HtmlHunk *earlier = &g_array_index(hunks, HtmlHunk, i - 1);
        const HtmlHunk *later = earlier + 1;
        if (earlier->next != later->start)
            continue;
        g_ptr_array_extend(earlier->rows, later->rows, NULL, NULL);
        earlier->is_last = later->is_last;
        g_array_remove_index(hunks, i);
    }
}

GArray *html_hunks(ViewDocument *document, const GArray *nodes, uint32_t fallback,
                   HtmlHunkLimits limits, bool *is_cut) {
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    Cutter cutter = {document, limits, taken, .hunks = g_array_new(FALSE, FALSE, sizeof(HtmlHunk))};
    g_array_set_clear_func(cutter.hunks, clear_hunk);
    const ViewDiagnostics *diagnostics = document->display.diagnostics;
    add_node(&cutter, diagnostics->first_op);
    GHashTableIter noted;
    g_hash_table_iter_init(&noted, diagnostics->by_op);
    for (void *op; !cutter.is_cut && g_hash_table_iter_next(&noted, &op, NULL);)
        add_node(&cutter, GPOINTER_TO_UINT(op));
    for (guint i = 0; i < nodes->len && !cutter.is_cut; i++)
        add_node(&cutter, focus_of(document, g_array_index(nodes, uint32_t, i)));
    if (cutter.hunks->len == 0) {
        uint32_t op = view_document_has(document, fallback) ? fallback : document->root->node.id;
        add_hunk(&cutter, view_document_place(document, (ViewPosition){.node = op}));
    }
    g_array_sort(cutter.hunks, compare_hunks);
    join_neighbours(cutter.hunks);
    *is_cut = cutter.is_cut;
    return cutter.hunks;
}
