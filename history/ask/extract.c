#include "history/ask/extract.h"

#include "history/change.h"
#include "history/store/evidence.h"
#include "ir/print/text.h"

/* Symbols are followed by name, since a pass may replace a function by another op. Every string
 * here belongs to the history's terms. */
typedef struct {
    History *history;
    HistoryCursor *cursor;
    GHashTable *kept;
    bool anchored; /* something in question lies below the root */
} Cut;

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

/* No op names a script: the pass that interprets its dialect looks for it. */
static void keep_scripts(Cut *cut, const IrOp *root, const char *pass) {
    static const char *const dialects[] = {"transform", "pdl"};
    const char *owner = "";
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        if (ir_op_parent(op) == root)
            owner = op->form->symbol;
        for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++)
            if (g_str_has_prefix(op->form->name, dialects[i]) && strstr(pass, dialects[i]))
                g_hash_table_add(cut->kept, (void *)owner);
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

static HistoryExtract *extract_source(History *history, const char *name, GError **error) {
    GBytes *source = history_source(history, name);
    if (!source) {
        if (history_check(history, error))
            error_set(error, ERROR_RANGE, "the recording lacks the text of the input");
        return NULL;
    }
    gsize size;
    const char *text = g_bytes_get_data(source, &size);
    HistoryExtract *extract = g_new(HistoryExtract, 1);
    *extract = (HistoryExtract){.start = HISTORY_FROM_SOURCE,
                                .text = g_string_new_len(text, (gssize)size)};
    return extract;
}

static void keep_subjects(Cut *cut, const HistoryStep *step, const HistoryFinding *finding) {
    for (guint i = 0; finding && i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        keep_around(cut, note->step, note->op);
    }
    if (finding)
        keep_around(cut, history_finding_anchor(finding), finding->op);
    keep_around(cut, step->number - 1, step->op);
}

HistoryExtract *history_extract(History *history, int64_t number, const HistoryFinding *finding,
                                HistoryStart start, HistoryKeep keep, bool generic,
                                GError **error) {
    HistoryStep step = {0};
    HistoryFrame run = {0};
    HistoryFrame pass = {.name = ""};
    history_step(history, number, &step);
    bool has_run = history_outermost(history, step.frame.id, WIRE_FRAME_RUN, &run);
    bool has_pass = start == HISTORY_FROM_INNER_PASS
                        ? history_enclosing(history, step.frame.id, WIRE_FRAME_PASS, &pass)
                        : history_outermost(history, step.frame.id, WIRE_FRAME_PASS, &pass);
    if (start == HISTORY_FROM_SOURCE)
        return extract_source(history, has_run && *run.name ? run.name : NULL, error);
    bool from_pass = start != HISTORY_FROM_LOAD;
    if (!(from_pass ? has_pass : has_run)) {
        if (history_check(history, error) && number == HISTORY_NONE)
            error_set(error, ERROR_RANGE, "the recording holds no IR to make a test from");
        error_set(error, ERROR_RANGE,
                  "step %" G_GINT64_FORMAT " is in no pass, so no pipeline can repeat it; "
                  "'irstep show' prints its IR",
                  number);
        return NULL;
    }
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    Cut cut = {history, cursor, kept, false};
    keep_subjects(&cut, &step, finding);
    keep_around(&cut, pass.first_step - 1, pass.op);

    int64_t first = from_pass ? pass.first_step - 1 : run.first_step;
    const Ir *ir = history_seek(cursor, first);
    const IrOp *root = ir ? ir_op(ir, from_pass ? pass.root : run.root) : NULL;
    const IrOp *anchor = from_pass && ir ? ir_op(ir, pass.op) : root;
    if (!root || !anchor) {
        if (history_check(history, error))
            error_set(error, ERROR_RANGE, "the recording lacks the IR that %s%s started from",
                      from_pass ? "the pass " : "the run", from_pass ? pass.name : "");
        return NULL;
    }
    keep_scripts(&cut, root, pass.name);
    HistoryExtract *extract = g_new(HistoryExtract, 1);
    *extract = (HistoryExtract){.start = start,
                                .pipeline = from_pass ? nest_pass(anchor, &pass) : NULL,
                                .generic = generic};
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
