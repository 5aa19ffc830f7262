#include "ir/print/stand_ins.h"

#include "ir/analysis/dominance.h"
#include "ir/escape.h"
#include "ir/print/print.h"

enum { MAX_GROUP = 1 << 16 };

struct IrStandIns {
    const Ir *ir;
    GHashTable *printed_blocks;
    GHashTable *homes; /* by a group's first value, or a block: the region of its stand-in */
    GHashTable *missing_blocks; /* by region: the blocks (uint32_t) to add at its end */
};

IrStandIns *ir_stand_ins_new(const Ir *ir) {
    IrStandIns *stand_ins = g_new(IrStandIns, 1);
    *stand_ins =
        (IrStandIns){ir, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return stand_ins;
}

void ir_stand_ins_free(IrStandIns *stand_ins) {
    g_hash_table_unref(stand_ins->printed_blocks);
    g_hash_table_unref(stand_ins->homes);
    g_hash_table_unref(stand_ins->missing_blocks);
    g_free(stand_ins);
}

/* The parser takes a use before its definition, but none after the definition's region. */
static bool is_in_reach(const IrStandIns *stand_ins, const IrValue *value, const IrOp *user) {
    if (value->node.erased)
        return false;
    const IrBlock *block = ir_value_block(value);
    return !block || block->region == user->block->region || ir_op_in_region(block->region, user) ||
           !g_hash_table_contains(stand_ins->printed_blocks, block);
}

/* False if the node has a stand-in within the user's reach already. */
static bool claim(IrStandIns *stand_ins, uint32_t node, const IrOp *user) {
    const IrRegion *home = g_hash_table_lookup(stand_ins->homes, GUINT_TO_POINTER(node));
    if (home && ir_op_in_region(home, user))
        return false;
    g_hash_table_insert(stand_ins->homes, GUINT_TO_POINTER(node), user->block->region);
    return true;
}

static void print_definition(GString *out, const char *types) {
    g_string_append_printf(out,
                           " = \"builtin.unrealized_conversion_cast\"() ({}) : () -> (%s)"
                           "  // stands in for a value that is not defined here\n",
                           types);
}

/* The results of a group, "r#0" and "r#1", are defined together. They are nodes in a row. */
static void print_value(IrStandIns *stand_ins, const IrValue *value, IrPlace place, GString *out,
                        GArray *needs) {
    size_t stem = strcspn(value->name, "#");
    uint32_t first =
        value->node.id - (value->name[stem]
                              ? (uint32_t)MIN(strtoul(value->name + stem + 1, NULL, 10), MAX_GROUP)
                              : 0);
    if (!claim(stand_ins, first, place.op))
        return;
    g_autoptr(GString) types = g_string_new("");
    uint32_t node = first;
    for (;; node++) {
        const IrValue *member = ir_referenced_value(stand_ins->ir, node);
        if (node > value->node.id &&
            !(member && value->name[stem] && strncmp(member->name, value->name, stem + 1) == 0))
            break;
        g_string_append(types, node > first ? ", " : "");
        if (member)
            ir_print_term(ir_terms(stand_ins->ir), member->type, 0, false, types, needs);
        else
            g_string_append(types, "none");
    }
    g_string_append_printf(out, "%*s%%", (int)place.depth * IR_INDENT, "");
    ir_escape_append(out, (IrSlice){value->name, stem});
    if (value->name[stem])
        g_string_append_printf(out, ":%u", node - first);
    print_definition(out, types->str);
}

static void note_successor(IrStandIns *stand_ins, uint32_t node, IrRegion *region) {
    const IrBlock *block = ir_block(stand_ins->ir, node);
    if ((block && block->region == region) || !ir_referenced_block(stand_ins->ir, node) ||
        g_hash_table_lookup(stand_ins->homes, GUINT_TO_POINTER(node)) == region)
        return;
    g_hash_table_insert(stand_ins->homes, GUINT_TO_POINTER(node), region);
    if (!g_hash_table_contains(stand_ins->missing_blocks, region))
        g_hash_table_insert(stand_ins->missing_blocks, region,
                            g_array_new(FALSE, FALSE, sizeof node));
    g_array_append_val(g_hash_table_lookup(stand_ins->missing_blocks, region), node);
}

static void print_blocks(const IrStandIns *stand_ins, const IrRegion *region, IrPlace place,
                         GString *out) {
    const GArray *blocks = g_hash_table_lookup(stand_ins->missing_blocks, region);
    for (guint i = 0; blocks && i < blocks->len; i++) {
        g_autofree char *name = ir_print_name(stand_ins->ir, g_array_index(blocks, uint32_t, i));
        g_string_append_printf(out, "%*s%s:  // stands in for a block that is not in this region\n",
                               (int)place.depth * IR_INDENT, "", name);
    }
}

void ir_stand_ins_print(IrStandIns *stand_ins, const IrStyle *style, IrPlace place, GString *out,
                        GArray *needs) {
    const IrOp *op = place.op;
    if (!op) {
        g_hash_table_add(stand_ins->printed_blocks, (void *)place.block);
    } else if (place.piece > 0) {
        print_blocks(stand_ins, ir_style_region(style, op, place.piece - 1, NULL), place, out);
    } else if (place.depth > 0 && !ir_op_has(op, WIRE_TRAIT_TEXT_ONLY)) {
        for (uint32_t i = 0; i < op->form->operand_count; i++) {
            const IrValue *value = ir_referenced_value(stand_ins->ir, op->refs[i]);
            if (!op->refs[i] && claim(stand_ins, 0, op)) {
                g_string_append_printf(out, "%*s%s", (int)place.depth * IR_INDENT, "",
                                       IR_NULL_NAME);
                print_definition(out, "none");
            }
            if (value && !is_in_reach(stand_ins, value, op))
                print_value(stand_ins, value, place, out, needs);
        }
        for (uint32_t i = 0; i < op->form->successor_count; i++)
            note_successor(stand_ins, ir_op_successor(op, i), op->block->region);
    }
}
