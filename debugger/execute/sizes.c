#include "debugger/execute/sizes.h"

#include "debugger/execute/emit.h"

static ValueType type_of(const Sizes *sizes, uint32_t node) {
    const IrValue *value = ir_value(sizes->ir, node);
    return op_term_type(sizes->ir, value ? value->type : 0);
}

static void *root_of(Sizes *sizes, uint32_t node, unsigned dimension) {
    void *key = GSIZE_TO_POINTER(((gsize)node * (SIZES_NUMBER + 1)) + dimension);
    void *root = key;
    for (void *parent; (parent = g_hash_table_lookup(sizes->parents, root));)
        root = parent;
    if (root != key)
        g_hash_table_insert(sizes->parents, key, root);
    ValueType type = type_of(sizes, node);
    if (dimension < type.rank && type.sizes[dimension] > 0)
        g_hash_table_insert(sizes->fixed, root, GSIZE_TO_POINTER(type.sizes[dimension]));
    return root;
}

void sizes_tie(Sizes *sizes, uint32_t one, unsigned dimension, uint32_t other,
               unsigned other_dimension) {
    void *root = root_of(sizes, one, dimension);
    void *child = root_of(sizes, other, other_dimension);
    if (root == child)
        return;
    g_hash_table_insert(sizes->parents, child, root);
    void *fixed = g_hash_table_lookup(sizes->fixed, child);
    if (fixed)
        g_hash_table_insert(sizes->fixed, root, fixed);
}

void sizes_tie_all(Sizes *sizes, uint32_t one, uint32_t other) {
    unsigned rank = type_of(sizes, one).rank;
    for (unsigned i = rank == type_of(sizes, other).rank ? 0 : rank; i < rank; i++)
        sizes_tie(sizes, one, i, other, i);
}

void sizes_tie_letters(Sizes *sizes, const IrOp *op, const char *letters) {
    struct {
        uint32_t value;
        unsigned dimension;
    } first[UCHAR_MAX + 1] = {0};
    unsigned dimension = 0;
    for (uint32_t operand = 0; *letters && operand < op->form->operand_count; letters++) {
        unsigned char letter = (unsigned char)*letters;
        if (letter == ' ') {
            operand++, dimension = 0;
            continue;
        }
        if (letter != '_' && dimension < RUNTIME_MAX_RANK && first[letter].value)
            sizes_tie(sizes, first[letter].value, first[letter].dimension, op->refs[operand],
                      dimension);
        else if (dimension < RUNTIME_MAX_RANK)
            first[letter].value = op->refs[operand], first[letter].dimension = dimension;
        dimension++;
    }
}

void sizes_tie_dim(Sizes *sizes, const IrOp *op) {
    const IrValue *which = ir_value(sizes->ir, op->refs[1]);
    const IrOp *constant = which ? ir_value_op(which) : NULL;
    g_autofree char *text = constant ? op_attribute(sizes->ir, constant, "value") : NULL;
    guint64 dimension = text ? g_ascii_strtoull(text, NULL, 10) : RUNTIME_MAX_RANK;
    if (dimension < RUNTIME_MAX_RANK)
        sizes_tie(sizes, op->refs[0], (unsigned)dimension, op->results[0].node.id, SIZES_NUMBER);
}

void sizes_tie_allocation(Sizes *sizes, const IrOp *op) {
    ValueType type = op_result_type(sizes->ir, op, 0);
    for (unsigned i = 0, operand = 0; i < type.rank && operand < op->form->operand_count; i++)
        if (type.sizes[i] == VALUE_DYNAMIC)
            sizes_tie(sizes, op->results[0].node.id, i, op->refs[operand++], SIZES_NUMBER);
}

void sizes_tie_expansion(Sizes *sizes, const IrOp *op) {
    g_ptr_array_add(sizes->expansions, (void *)op);
}

/* A loop's counter stands for its bound. */
void sizes_tie_subscripts(Sizes *sizes, const IrOp *op) {
    uint32_t base = op_operand_type(sizes->ir, op, 0).shape < VALUE_TENSOR;
    unsigned rank = op_operand_type(sizes->ir, op, base).rank;
    for (unsigned i = 0; op->form->operand_count == base + 1 + rank && i < rank; i++) {
        const IrValue *index = ir_value(sizes->ir, op->refs[base + 1 + i]);
        if (index && !ir_value_op(index) && !op_is_function(ir_value_owner(index)))
            sizes_tie(sizes, op->refs[base], i, index->node.id, SIZES_NUMBER);
    }
}

void sizes_tie_destinations(Sizes *sizes, const IrOp *op) {
    for (uint32_t i = 1; i <= MIN(op->form->result_count, op->form->operand_count); i++)
        sizes_tie_all(sizes, op->refs[op->form->operand_count - i],
                      op->results[op->form->result_count - i].node.id);
}

static void tie_same_shapes(Sizes *sizes, const IrOp *op) {
    uint32_t first = 0;
    for (uint32_t i = 0; i < op->form->operand_count + op->form->result_count; i++) {
        uint32_t value = i < op->form->operand_count
                             ? op->refs[i]
                             : op->results[i - op->form->operand_count].node.id;
        if (first)
            sizes_tie_all(sizes, first, value);
        else if (type_of(sizes, value).shape >= VALUE_TENSOR)
            first = value;
    }
}

static void number_group(GHashTable *groups, void *root) {
    if (!g_hash_table_contains(groups, root))
        g_hash_table_insert(groups, root, GUINT_TO_POINTER(g_hash_table_size(groups) + 1));
}

static void find_factors(Sizes *sizes, const IrOp *op, const void *root, const uint32_t *values,
                         guint count, SizeTie *tie) {
    g_autoptr(GArray) parts = op_numbers(sizes->ir, op, "static_output_shape");
    g_autofree char *text = op_attribute(sizes->ir, op, "reassociation");
    g_autoptr(GPtrArray) groups = op_split_list(text);
    for (guint i = 0, next = 0, operand = 1; i < MIN(groups->len, RUNTIME_MAX_RANK) && !tie->factor;
         i++) {
        g_autoptr(GPtrArray) members = op_split_list(groups->pdata[i]);
        SizeTie found = {tie->group, tie->fixed, .factor = 1};
        for (guint k = 0; k < members->len && next < parts->len; k++) {
            int64_t part = op_number(parts, next++);
            if (part != OP_DYNAMIC || operand == op->form->operand_count) {
                found.factor = MIN(found.factor * CLAMP(part, 1, G_MAXINT32), G_MAXINT32);
                continue;
            }
            guint at = 0;
            while (at < count && values[at] != op->refs[operand])
                at++;
            bool is_argument = at < MIN(count, VALUE_WORD_BITS);
            found.arguments |= is_argument ? (uint64_t)1 << at : 0;
            found.has_others |= !is_argument;
            operand++;
        }
        if (root_of(sizes, op->refs[0], i) == root)
            *tie = found;
    }
}

/* SizeTie for each of `values`, as `ops` (IrOp *) tie them. */
static GArray *find_ties(const Ir *ir, const GPtrArray *ops, const uint32_t *values, guint count) {
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) fixed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) expansions = g_ptr_array_new();
    Sizes sizes = {ir, parents, fixed, expansions};
    for (guint i = 0; i < ops->len; i++) {
        for (const DialectRow *row = NULL; (row = dialect_next_row(ir, ops->pdata[i], row));) {
            if (row->traits & OP_SAME_SHAPES)
                tie_same_shapes(&sizes, ops->pdata[i]);
            if (row->tie)
                row->tie(&sizes, ops->pdata[i]);
        }
    }
    for (guint i = 0; i < count; i++)
        for (unsigned k = 0; k < type_of(&sizes, values[i]).rank; k++)
            number_group(groups, root_of(&sizes, values[i], k));
    GArray *ties = g_array_new(FALSE, FALSE, sizeof(SizeTie));
    for (guint i = 0; i < count; i++) {
        for (unsigned k = 0; k <= SIZES_NUMBER; k++) {
            void *root = root_of(&sizes, values[i], k);
            int64_t size = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(fixed, root));
            SizeTie tie = {GPOINTER_TO_INT(g_hash_table_lookup(groups, root)) - 1,
                           .fixed = size ? size : VALUE_DYNAMIC};
            for (guint n = 0; k < type_of(&sizes, values[i]).rank && n < expansions->len; n++)
                find_factors(&sizes, expansions->pdata[n], root, values, count, &tie);
            g_array_append_val(ties, tie);
        }
    }
    return ties;
}

GArray *sizes_of_arguments(const Ir *ir, const IrOp *function) {
    g_autoptr(GArray) arguments = emit_arguments(function);
    bool has_shapes = false;
    for (guint i = 0; i < arguments->len; i++)
        has_shapes |= op_term_type(ir, op_body(function)->arguments[i]->type).shape >= VALUE_TENSOR;
    g_autoptr(GPtrArray) ops = g_ptr_array_new();
    for (const IrOp *op = function; has_shapes && op; op = ir_op_walk(function, op))
        g_ptr_array_add(ops, (void *)op);
    return find_ties(ir, ops, (const void *)arguments->data, arguments->len);
}

GArray *sizes_of_operands(const Ir *ir, const IrOp *op) {
    g_autoptr(GPtrArray) ops = g_ptr_array_new();
    g_ptr_array_add(ops, (void *)op);
    return find_ties(ir, ops, op->refs, op->form->operand_count);
}
