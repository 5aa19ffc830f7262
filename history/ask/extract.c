#include "history/ask/extract.h"

#include "history/change.h"
#include "ir/print/text.h"

/* Symbols are followed by name, since a pass may replace a function by another op. Every string
 * here belongs to the history's terms. */
typedef struct {
    History *history;
    HistoryCursor *cursor;
    GHashTable *kept;
    bool anchored; /* something in question lies below the root */
} Cut;

static bool find_outermost_pass(History *history, uint32_t id, HistoryFrame *pass) {
    bool found = false;
    for (HistoryFrame frame; history_frame(history, id, &frame); id = frame.parent) {
        if (frame.kind == WIRE_FRAME_PASS) {
            *pass = frame;
            found = true;
        }
    }
    return found;
}

static void keep_around(Cut *cut, int64_t step, uint32_t id) {
    const Ir *ir = id && step >= 0 ? history_seek(cut->cursor, step) : NULL;
    const IrOp *op = ir ? ir_op(ir, id) : NULL;
    if (!op || !op->block)
        return;
    while (ir_op_parent(op)->block)
        op = ir_op_parent(op);
    g_hash_table_add(cut->kept, (void *)op->form->symbol);
    cut->anchored = true;
}

/* "@a::@b" and @"a" both give "a". */
static char *outer_name(const char *reference) {
    reference += *reference == '@';
    return *reference == '"' ? g_strndup(reference + 1, strcspn(reference + 1, "\""))
                             : g_strndup(reference, strcspn(reference, ":"));
}

static void link_symbols(GHashTable *links, const char *from, const char *to) {
    GPtrArray *list = g_hash_table_lookup(links, from);
    if (!list) {
        list = g_ptr_array_new();
        g_hash_table_insert(links, (void *)from, list);
    }
    g_ptr_array_add(list, (void *)to);
}

static void unref_list(void *list) {
    g_ptr_array_unref(list);
}

/* For each symbol of the root, those that it names, or with `reversed` those that name it. Ops that
 * are no symbols, and the root's own attributes, go by the name "". */
static GHashTable *find_links(IrTerms *terms, const IrOp *root, GHashTable *symbols,
                              bool reversed) {
    GHashTable *links = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, unref_list);
    const char *owner = "";
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        if (ir_op_parent(op) == root)
            owner = op->form->symbol;
        for (uint32_t i = 0; i < op->form->reference_count; i++) {
            g_autofree char *name = outer_name(ir_term_start(terms, op->form->references[i]));
            const char *target = g_hash_table_lookup(symbols, name);
            if (target)
                link_symbols(links, reversed ? target : owner, reversed ? owner : target);
        }
    }
    return links;
}

static void follow_links(Cut *cut, const IrOp *root, GHashTable *symbols, bool reversed) {
    g_autoptr(GHashTable) links = find_links(history_terms(cut->history), root, symbols, reversed);
    GQueue pending = G_QUEUE_INIT;
    g_autoptr(GList) names = g_hash_table_get_keys(cut->kept);
    for (const GList *name = names; name; name = name->next)
        g_queue_push_tail(&pending, name->data);
    for (const char *name; (name = g_queue_pop_head(&pending));) {
        const GPtrArray *list = g_hash_table_lookup(links, name);
        for (guint i = 0; list && i < list->len; i++)
            if (g_hash_table_add(cut->kept, list->pdata[i]))
                g_queue_push_tail(&pending, list->pdata[i]);
    }
}

static bool is_kept(const IrOp *op, void *kept) {
    return g_hash_table_contains(kept, op->form->symbol);
}

static void print_cut(Cut *cut, const Ir *ir, const IrOp *root, HistoryKeep keep,
                      HistoryExtract *extract) {
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
    for (const IrOp *op = ir_op_walk(root, root); op; op = ir_op_walk_over(root, op))
        if (*op->form->symbol)
            g_hash_table_add(symbols, (void *)op->form->symbol);
    if (keep == HISTORY_KEEP_USERS)
        follow_links(cut, root, symbols, true);
    g_hash_table_add(cut->kept, "");
    follow_links(cut, root, symbols, false);
    bool whole = keep == HISTORY_KEEP_ALL || !cut->anchored;
    g_autoptr(GList) names = g_hash_table_get_keys(symbols);
    for (const GList *name = names; name; name = name->next)
        extract->kept_symbols += whole || g_hash_table_contains(cut->kept, name->data);
    extract->symbols = g_hash_table_size(symbols);
    extract->text = ir_text(ir, root, extract->generic, whole ? NULL : is_kept, cut->kept);
}

static char *nest_pass(const IrOp *anchor, const HistoryFrame *pass) {
    g_autoptr(GRegex) padding = g_regex_new("^([^{]*{) +", G_REGEX_RAW, 0, NULL);
    g_autofree char *written =
        g_regex_replace(padding, *pass->detail ? pass->detail : pass->name, -1, 0, "\\1", 0, NULL);
    GString *pipeline = g_string_new(written);
    for (; anchor; anchor = ir_op_parent(anchor)) {
        g_string_prepend(g_string_prepend_c(pipeline, '('), anchor->form->name);
        g_string_append_c(pipeline, ')');
    }
    return g_string_free(pipeline, FALSE);
}

HistoryExtract *history_extract(History *history, int64_t number, const HistoryFinding *finding,
                                HistoryKeep keep, bool generic, GError **error) {
    HistoryStep step;
    HistoryFrame pass;
    if (!history_step(history, number, &step) ||
        !find_outermost_pass(history, step.frame.id, &pass)) {
        if (history_check(history, error))
            error_set(error, ERROR_RANGE,
                      "step %" G_GINT64_FORMAT " is in no pass, so no pipeline can repeat it; "
                      "'irstep show' prints its IR",
                      number);
        return NULL;
    }
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    Cut cut = {history, cursor, kept, false};
    for (guint i = 0; finding && i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        keep_around(&cut, note->step, note->op);
    }
    if (finding)
        keep_around(&cut, history_finding_anchor(finding), finding->op);
    keep_around(&cut, number - 1, step.op);
    int64_t before = pass.first_step - 1;
    keep_around(&cut, before, pass.op);

    const Ir *ir = history_seek(cursor, before);
    const IrOp *root = ir ? ir_op(ir, pass.root) : NULL;
    const IrOp *anchor = ir ? ir_op(ir, pass.op) : NULL;
    if (!root || !anchor) {
        if (history_check(history, error))
            error_set(error, ERROR_RANGE,
                      "the recording lacks the IR that the pass %s started from", pass.name);
        return NULL;
    }
    HistoryExtract *extract = g_new0(HistoryExtract, 1);
    extract->generic = generic;
    extract->pipeline = nest_pass(anchor, &pass);
    print_cut(&cut, ir, root, keep, extract);
    return extract;
}

void history_extract_free(HistoryExtract *extract) {
    if (!extract)
        return;
    g_string_free(extract->text, TRUE);
    g_free(extract->pipeline);
    g_free(extract);
}
