/* A symbol reference that leads nowhere: what became of the symbol, and who still refers to it. */
#include "ir/analysis/symbols.h"
#include "history/explain/explain.h"

enum { MAX_REFERRERS = 50 };

/* What the reference meant in `table` after `step`, as a node; 0 for nothing. */
static uint32_t meaning_at(const Scene *scene, int64_t step, const IrOp *table,
                           uint32_t reference) {
    const Ir *ir = explain_peek(scene, step);
    const IrOp *symbol = ir ? ir_symbol_look_up(ir, ir_op(ir, table->node.id), reference) : NULL;
    return symbol ? symbol->node.id : 0;
}

/* The step that made the reference dangle, or HISTORY_NONE if the symbol was not seen to exist. */
static int64_t find_loss(const Scene *scene, const IrOp *table, uint32_t reference) {
    int64_t gone = scene->step;
    int64_t there = gone - 1;
    for (int64_t leap = 1; !meaning_at(scene, there, table, reference); leap *= 2) {
        if (there <= table->stamp.born)
            return HISTORY_NONE;
        gone = there;
        there = MAX(there - leap, (int64_t)table->stamp.born);
    }
    while (there + 1 < gone) {
        int64_t middle = there + ((gone - there) / 2);
        *(meaning_at(scene, middle, table, reference) ? &there : &gone) = middle;
    }
    return gone;
}

int64_t explain_symbol_loss(const Scene *scene, const IrOp *user, uint32_t reference) {
    const IrOp *table = ir_symbol_table_around(user);
    return table && !ir_symbol_look_up(scene->ir, table, reference)
               ? find_loss(scene, table, reference)
               : HISTORY_NONE;
}

static void note_loss(const Scene *scene, int64_t loss, const IrOp *table, uint32_t reference) {
    const char *name = explain_type(scene, reference);
    uint32_t id = meaning_at(scene, loss - 1, table, reference);
    const Ir *after = explain_peek(scene, loss);
    const IrOp *survivor = after ? ir_op(after, id) : NULL;
    const char *fate = "erased";
    const char *sequel = "";
    if (survivor) {
        bool is_renamed =
            !g_str_has_suffix(name, explain_text(scene, "@%s", survivor->form->symbol));
        fate = is_renamed ? "renamed" : "moved out of reach";
        sequel = is_renamed ? explain_text(scene, ", to @%s", survivor->form->symbol) : "";
    }
    Scene before = *scene;
    before.step = loss - 1;
    before.ir = explain_peek(scene, before.step);
    if (before.ir)
        explain_note(&before, ir_op(before.ir, id), "%s was %s by %s%s", name, fate,
                     explain_step(scene, loss), sequel);
}

static bool refers_to(const IrOp *op, uint32_t reference) {
    for (uint32_t i = 0; i < op->form->reference_count; i++)
        if (op->form->references[i] == reference)
            return true;
    return false;
}

static void note_referrers(const Scene *scene, const IrOp *table, uint32_t reference) {
    const char *name = explain_type(scene, reference);
    size_t count = 0;
    for (const IrOp *op = table; op; op = ir_op_walk(table, op)) {
        if (!refers_to(op, reference) || ir_symbol_table_around(op) != table ||
            ++count > MAX_REFERRERS)
            continue;
        const IrOp *holder = op;
        while (holder->block && !*holder->form->symbol)
            holder = ir_op_parent(holder);
        explain_note(scene, op, "%s in %s refers to %s%s", op->form->name,
                     explain_op(scene, holder->form->name, holder->form->symbol), name,
                     explain_origin(scene, "it", op));
    }
    if (count > MAX_REFERRERS)
        explain_note(scene, NULL, "%zu more ops refer to %s", count - MAX_REFERRERS, name);
}

static bool mentions(const Scene *scene, const char *message, uint32_t reference) {
    const char *rest = ir_term_start(ir_terms(scene->ir), reference);
    g_autoptr(GString) name = g_string_new("");
    while (ir_symbol_next_name(&rest, name))
        if (strstr(message, explain_text(scene, "@%s", name->str)) ||
            strstr(message, explain_text(scene, "'%s'", name->str)))
            return true;
    return false;
}

void explain_symbols(const Scene *scene, const IrOp *op, const char *message, GHashTable *seen) {
    const IrOp *table = ir_symbol_table_around(op);
    for (uint32_t i = 0; table && i < op->form->reference_count; i++) {
        uint32_t reference = op->form->references[i];
        if (ir_symbol_look_up(scene->ir, table, reference) ||
            !g_hash_table_add(seen, GUINT_TO_POINTER(reference)))
            continue;
        int64_t loss = find_loss(scene, table, reference);
        if (loss != HISTORY_NONE)
            note_loss(scene, loss, table, reference);
        else if (mentions(scene, message, reference))
            explain_note(scene, table, "%s has no symbol %s",
                         explain_op(scene, table->form->name, table->form->symbol),
                         explain_type(scene, reference));
        else
            continue;
        note_referrers(scene, table, reference);
    }
}
