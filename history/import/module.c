#include "history/import/module.h"

static bool is_outer(const ImportOp *op) {
    return op->block &&
           (import_is_scope(op) || (op->region_count && import_is_module(import_parent(op))) ||
            op->last_dump);
}

static char *outer_key(const ImportOp *op) {
    return g_strconcat(op->name, " ", op->symbol, NULL);
}

static void unref_set(void *set) {
    g_hash_table_unref(set);
}

static void index_ops(ImportModule *module, ImportOp *top, bool present) {
    for (ImportOp *op = top; op; op = import_walk(top, op, true)) {
        if (!is_outer(op))
            continue;
        g_autofree char *key = outer_key(op);
        GHashTable *set = g_hash_table_lookup(module->outer_ops, key);
        if (!set) {
            set = g_hash_table_new(NULL, NULL);
            g_hash_table_insert(module->outer_ops, g_steal_pointer(&key), set);
        }
        if (present)
            g_hash_table_add(set, op);
        else
            g_hash_table_remove(set, op);
    }
}

void import_module_init(ImportModule *module, ImportSink *sink) {
    static const ImportLine lines[] = {{.text = {"module {", 8}, .opens = true},
                                       {.text = {"}", 1}, .closes = true}};
    ImportDump *dump = import_dump_new(IMPORT_BEFORE);
    g_array_append_vals(dump->lines, lines, G_N_ELEMENTS(lines));
    g_autoptr(ImportText) text = import_text_new(sink, dump);
    *module = (ImportModule){.sink = sink,
                             .root = import_parse(text, dump, 0, 1),
                             .is_placeholder = true,
                             .outer_ops =
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_set)};
    import_record(sink, NULL, module->root);
    import_dump_free(dump);
}

void import_module_clear(ImportModule *module) {
    import_tree_free(module->root);
    g_hash_table_unref(module->outer_ops);
}

/* A tree of dumps names each folder after its op and its symbol, with "_" for any "." in the op. */
static bool fits_folder(const ImportOp *op, const char *folder) {
    if (op->folder)
        return g_str_equal(op->folder, folder);
    g_auto(GStrv) names = g_strsplit(folder, "/", -1);
    for (guint i = g_strv_length(names); i-- > 1; op = import_parent(op)) {
        if (!op->block)
            return false;
        if (!g_str_has_suffix(names[i], *op->symbol ? op->symbol : "no-symbol-name"))
            return false;
    }
    return true;
}

/* Two nested modules may each have a function of one name. Of those that are as like the dump,
 * the pass manager comes first to the one that has waited longest. */
static ImportOp *closest(const GPtrArray *candidates, ImportOp *tree) {
    ImportOp *best = NULL;
    double best_similarity = 0;
    for (guint i = 0; i < candidates->len; i++) {
        ImportOp *op = candidates->pdata[i];
        double similarity = candidates->len > 1 ? import_similarity(op, tree) : 0;
        if (!best || similarity > best_similarity ||
            (similarity == best_similarity &&
             (op->last_dump != best->last_dump ? op->last_dump < best->last_dump
                                               : op->id < best->id))) {
            best = op;
            best_similarity = similarity;
        }
    }
    return best;
}

/* Before any dump of the module, nothing tells whether two functions share a name. But a pass on
 * a function does not change both its signature and nearly all of its body. */
static bool is_another_op(const ImportModule *module, ImportOp *op, ImportOp *tree) {
    static const double least_similarity = 0.2;
    return module->is_placeholder && op->shape != tree->shape && op->is_quoted == tree->is_quoted &&
           import_similarity(op, tree) < least_similarity;
}

ImportOp *import_module_find(ImportModule *module, const ImportDump *dump, ImportOp *tree) {
    bool fits_root = import_is_module(tree) && tree->region_count == 1 && !tree->result_count;
    if (fits_root && dump->is_top_level) {
        module->marks_top_level = true;
        return module->root;
    }
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_autofree char *key = outer_key(tree);
    GHashTable *set = g_hash_table_lookup(module->outer_ops, key);
    g_autoptr(GList) same_named = set ? g_hash_table_get_keys(set) : NULL;
    for (const GList *link = same_named; link; link = link->next)
        if (dump->folder ? fits_folder(link->data, dump->folder)
                         : !is_another_op(module, link->data, tree))
            g_ptr_array_add(candidates, link->data);
    if (fits_root && !dump->folder && g_str_equal(tree->symbol, module->root->symbol) &&
        !(module->marks_top_level && candidates->len))
        g_ptr_array_add(candidates, module->root);
    return closest(candidates, tree);
}

static void take_place(ImportModule *module, const ImportOp *old, ImportOp *tree) {
    if (old == module->root) {
        module->root = tree;
        module->is_placeholder = false;
        return;
    }
    ImportBlock *block = tree->block = old ? old->block : module->root->first_block;
    tree->previous = old ? old->previous : block->last;
    tree->next = old ? old->next : NULL;
    *(tree->previous ? &tree->previous->next : &block->first) = tree;
    *(tree->next ? &tree->next->previous : &block->last) = tree;
}

bool import_module_replace(ImportModule *module, ImportOp *old, ImportOp *tree) {
    take_place(module, old, tree);
    if (old) {
        index_ops(module, old, false);
        import_match(old, tree);
    }
    bool changed = import_record(module->sink, old, tree);
    tree->last_dump = ++module->dump_count;
    index_ops(module, tree, true);
    import_tree_free(old);
    return changed;
}
