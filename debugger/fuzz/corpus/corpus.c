#include "debugger/fuzz/corpus/corpus.h"

#include "debugger/fuzz/corpus/copy.h"
#include "ir/analysis/symbols.h"

enum {
    MAX_SEED_OPS = 300,
    /* About 300 MB. */
    MAX_CORPUS_OPS = 600000,
    /* Past this, a mutant's ops are no more examples, so that the tests' own are not drowned. */
    ENOUGH_EXAMPLES = 200,
};

static void free_file(void *data) {
    SeedFile *file = data;
    g_free(file->path);
    g_ptr_array_unref(file->commands);
    g_ptr_array_unref(file->seeds);
    g_ptr_array_unref(file->kinds);
    g_free(file);
}

static void free_kind(void *data) {
    OpKind *kind = data;
    g_ptr_array_unref(kind->examples);
    g_ptr_array_unref(kind->seeds);
    g_free(kind);
}

static void unref_array(void *array) {
    g_ptr_array_unref(array);
}

Corpus *corpus_new(void) {
    Corpus *corpus = g_new(Corpus, 1);
    *corpus =
        (Corpus){.builder = ir_builder_new(),
                 .files = g_ptr_array_new_with_free_func(free_file),
                 .seeds = g_ptr_array_new_with_free_func(g_free),
                 .kinds = g_ptr_array_new_with_free_func(free_kind),
                 .constants = g_ptr_array_new(),
                 .kinds_named = g_hash_table_new(g_str_hash, g_str_equal),
                 .bodies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                 .dialects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_array)};
    corpus->ir = ir_builder_ir(corpus->builder);
    return corpus;
}

void corpus_free(Corpus *corpus) {
    g_ptr_array_unref(corpus->files);
    g_ptr_array_unref(corpus->seeds);
    g_ptr_array_unref(corpus->kinds);
    g_ptr_array_unref(corpus->constants);
    g_hash_table_unref(corpus->kinds_named);
    g_hash_table_unref(corpus->dialects);
    g_hash_table_unref(corpus->bodies);
    ir_builder_free(corpus->builder);
    g_free(corpus);
}

SeedFile *corpus_add_file(Corpus *corpus, const char *path, FuzzCompiler *compiler) {
    SeedFile *file = g_new(SeedFile, 1);
    *file = (SeedFile){g_strdup(path),    compiler,          g_ptr_array_new(),
                       g_ptr_array_new(), g_ptr_array_new(), false};
    g_ptr_array_add(corpus->files, file);
    return file;
}

const GPtrArray *corpus_dialect(const Corpus *corpus, const char *name) {
    g_autofree char *dialect = g_strndup(name, strcspn(name, "."));
    return g_hash_table_lookup(corpus->dialects, dialect);
}

static OpKind *kind_of(Corpus *corpus, const IrOp *op) {
    const char *name = op->form->name;
    OpKind *kind = g_hash_table_lookup(corpus->kinds_named, name);
    if (kind)
        return kind;
    kind = g_new(OpKind, 1);
    *kind = (OpKind){name, g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_add(corpus->kinds, kind);
    g_hash_table_insert(corpus->kinds_named, (void *)name, kind);
    if (ir_op_has(op, WIRE_TRAIT_CONSTANT))
        g_ptr_array_add(corpus->constants, kind);
    if (!corpus_dialect(corpus, name))
        g_hash_table_insert(corpus->dialects, g_strndup(name, strcspn(name, ".")),
                            g_ptr_array_new());
    g_ptr_array_add((GPtrArray *)corpus_dialect(corpus, name), kind);
    return kind;
}

static void index_ops(Corpus *corpus, Seed *seed, bool is_mutant) {
    for (const IrOp *op = seed->root; (op = ir_op_walk(seed->root, op));) {
        if (ir_op_has(op, WIRE_TRAIT_UNREGISTERED))
            continue;
        OpKind *kind = kind_of(corpus, op);
        if (!is_mutant || kind->examples->len < ENOUGH_EXAMPLES)
            g_ptr_array_add(kind->examples, (void *)op);
        if (!kind->seeds->len || kind->seeds->pdata[kind->seeds->len - 1] != seed)
            g_ptr_array_add(kind->seeds, seed);
        if (!is_mutant && !g_ptr_array_find(seed->file->kinds, kind, NULL))
            g_ptr_array_add(seed->file->kinds, kind);
    }
}

static guint count_ops(const IrOp *root, GHashTable *left_out) {
    guint count = 0;
    for (const IrOp *op = root; op && count <= MAX_SEED_OPS;) {
        bool is_out = left_out && g_hash_table_contains(left_out, op);
        count += !is_out;
        op = is_out ? ir_op_walk_over(root, op) : ir_op_walk(root, op);
    }
    return count;
}

static Seed *add_seed(Corpus *corpus, SeedFile *file, const Ir *ir, const IrOp *root,
                      GHashTable *left_out) {
    guint ops = count_ops(root, left_out);
    if (ops < 2 || ops > MAX_SEED_OPS || ir_op_count(corpus->ir) > MAX_CORPUS_OPS)
        return NULL;
    ir_builder_next_step(corpus->builder);
    IrBuilderMark mark = ir_builder_mark(corpus->builder);
    g_autoptr(Copy) copy = copy_new(ir, corpus->builder, NULL, NULL);
    uint32_t node = copy_op(copy, root, 0, 0, left_out);
    if (!node) {
        ir_builder_undo(corpus->builder, mark);
        return NULL;
    }
    Seed *seed = g_new(Seed, 1);
    *seed = (Seed){.root = ir_op(corpus->ir, node), .file = file, .ops = ops};
    g_ptr_array_add(corpus->seeds, seed);
    g_ptr_array_add(file->seeds, seed);
    return seed;
}

Seed *corpus_add_mutant(Corpus *corpus, SeedFile *file, const Ir *ir, const IrOp *root) {
    Seed *seed = add_seed(corpus, file, ir, root, NULL);
    if (seed)
        index_ops(corpus, seed, true);
    return seed;
}

static bool add_part(Corpus *corpus, SeedFile *file, const Ir *ir, const IrOp *root,
                     GHashTable *left_out) {
    Seed *seed = add_seed(corpus, file, ir, root, left_out);
    if (seed)
        index_ops(corpus, seed, false);
    return seed != NULL;
}

/* Takes `member`, and each op beside it that it needs, out of `left_out`. */
static void keep_needed(const Ir *ir, const IrOp *member, GHashTable *left_out, GPtrArray *kept) {
    if (!g_hash_table_remove(left_out, member))
        return;
    g_ptr_array_add(kept, (void *)member);
    for (const IrOp *op = member; op; op = ir_op_walk(member, op)) {
        for (uint32_t i = 0; i < op->form->reference_count + op->form->operand_count; i++) {
            const IrValue *value = i < op->form->operand_count ? ir_value(ir, op->refs[i]) : NULL;
            const IrOp *needed =
                i >= op->form->operand_count
                    ? ir_symbol_resolve(ir, op, op->form->references[i - op->form->operand_count])
                : value ? ir_value_owner(value)
                        : NULL;
            while (needed && needed->block != member->block)
                needed = ir_op_parent(needed);
            if (needed)
                keep_needed(ir, needed, left_out, kept);
        }
    }
}

/* An op with no name, or an attribute of the module, may concern all the rest, as a script does. */
static bool is_one_piece(const IrOp *root) {
    bool has_body = false;
    for (const IrOp *op = root->regions[0].first->first; op; op = op->next) {
        if (!*op->form->symbol)
            return true;
        has_body |= op->form->region_count && op->regions[0].first;
    }
    return root->form->attribute_count || !has_body;
}

/* A body with no arguments may be spelled out in a way of the op's own, as that of vector.mask is.
 */
static void note_bodies(Corpus *corpus, const IrOp *root) {
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        const IrBlock *body = op->form->region_count ? op->regions[0].first : NULL;
        if (body && body->argument_count && ir_op_has(op, WIRE_TRAIT_CUSTOM_SYNTAX) &&
            !g_hash_table_lookup(corpus->bodies, op->form->name))
            g_hash_table_insert(corpus->bodies, g_strdup(op->form->name),
                                GUINT_TO_POINTER(op->form->syntax_region_count));
    }
}

bool corpus_hides_body(const Corpus *corpus, const IrOp *op) {
    void *shown = NULL;
    return op->form->region_count &&
           g_hash_table_lookup_extended(corpus->bodies, op->form->name, NULL, &shown) && !shown;
}

void corpus_add_test(Corpus *corpus, SeedFile *file, const Ir *ir, const IrOp *root) {
    note_bodies(corpus, root);
    if (root->form->region_count != 1 || !root->regions[0].first ||
        (is_one_piece(root) && add_part(corpus, file, ir, root, NULL)))
        return;
    g_autoptr(GHashTable) left_out = g_hash_table_new(NULL, NULL);
    for (const IrOp *op = root->regions[0].first->first; op; op = op->next)
        g_hash_table_add(left_out, (void *)op);
    for (const IrOp *op = root->regions[0].first->first; op; op = op->next) {
        if (!op->form->region_count || !op->regions[0].first)
            continue;
        g_autoptr(GPtrArray) kept = g_ptr_array_new();
        keep_needed(ir, op, left_out, kept);
        add_part(corpus, file, ir, root, left_out);
        for (guint i = 0; i < kept->len; i++)
            g_hash_table_add(left_out, kept->pdata[i]);
    }
}
