#include "history/ask/lineage.h"

#include "ir/print/place.h"
#include "ir/print/print.h"

/* An op that one step inserts, and what its edits say of where it comes from. */
typedef struct {
    uint32_t op, original;
    IrLocation location;
    const IrForm *form;
    bool replaces_heir, replaces_other;
    bool has_known_place; /* an earlier op had its location */
} Birth;

/* A value that takes the place of another in one step. */
typedef struct {
    uint32_t old, new;
    uint32_t old_op; /* 0 for a block argument */
    const IrForm *old_form;
} Replacement;

typedef struct {
    History *history;
    HistoryCursor *cursor;
    const HistoryLocation *place;
    HistoryLineage *lineage;
    GHashTable *heirs;  /* HistoryHeir * by op; the dead ones stay */
    GArray *living;     /* uint32_t: heirs, of which at least the last is in the IR */
    GHashTable *places; /* by place_key: for each location met, the heirs (GArray) that have it */
    bool run_has_heirs;

    /* Of the step in hand. */
    GArray *births, *replacements;
    GHashTable *birth_index; /* 1 + the index in `births`, by op */
    bool erases;
} Follower;

static gint64 place_key(IrLocation location) {
    enum { FILE_SHIFT = 42, LINE_SHIFT = 16 };
    return (gint64)(((uint64_t)location.file << FILE_SHIFT) ^
                    ((uint64_t)location.line << LINE_SHIFT) ^ location.column);
}

static void free_ops(void *ops) {
    if (ops)
        g_array_unref(ops);
}

static void meet_place(Follower *follower, IrLocation location) {
    gint64 key = place_key(location);
    if (location.file && !g_hash_table_contains(follower->places, &key))
        g_hash_table_insert(follower->places, g_memdup2(&key, sizeof key), NULL);
}

static void adopt(Follower *follower, uint32_t op, IrLocation location, HistoryKinship kinship,
                  int64_t step) {
    g_array_append_val(follower->living, op);
    follower->run_has_heirs = true;
    if (ir_set_has(follower->heirs, op))
        return;
    g_hash_table_insert(follower->heirs, GUINT_TO_POINTER(op),
                        g_memdup2(&(HistoryHeir){op, kinship, step}, sizeof(HistoryHeir)));
    if (!location.file)
        return;
    gint64 key = place_key(location);
    GArray *ops = g_hash_table_lookup(follower->places, &key);
    if (!ops) {
        ops = g_array_new(FALSE, FALSE, sizeof op);
        g_hash_table_insert(follower->places, g_memdup2(&key, sizeof key), ops);
    }
    g_array_append_val(ops, op);
}

/* Drops the dead from the end of `ops`, and returns the last, or NULL. */
static const IrOp *last_living(const Ir *ir, GArray *ops) {
    for (; ops && ops->len; g_array_set_size(ops, ops->len - 1))
        if (ir_op(ir, g_array_index(ops, uint32_t, ops->len - 1)))
            return ir_op(ir, g_array_index(ops, uint32_t, ops->len - 1));
    return NULL;
}

static Birth *find_birth(const Follower *follower, uint32_t op) {
    guint index =
        GPOINTER_TO_UINT(g_hash_table_lookup(follower->birth_index, GUINT_TO_POINTER(op)));
    return index ? &g_array_index(follower->births, Birth, index - 1) : NULL;
}

static bool note_edit(void *context, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    Follower *follower = context;
    Birth *birth = find_birth(follower, edit->node);
    follower->erases |= edit->kind == WIRE_EDIT_OP_ERASE || edit->kind == WIRE_EDIT_BLOCK_ERASE;
    if (edit->kind == WIRE_EDIT_OP_INSERT) {
        gint64 key = place_key(edit->location);
        Birth born = {.op = edit->node,
                      .location = edit->location,
                      .form = ir_form(history_terms(follower->history), edit->form),
                      .has_known_place = g_hash_table_contains(follower->places, &key)};
        g_array_append_val(follower->births, born);
        g_hash_table_insert(follower->birth_index, GUINT_TO_POINTER(edit->node),
                            GUINT_TO_POINTER(follower->births->len));
    } else if (edit->kind == WIRE_EDIT_CLONE && birth && edit->operand_count) {
        birth->original = edit->refs[0];
    } else if (edit->kind == WIRE_EDIT_REPLACE) {
        for (uint32_t i = 0; i < edit->operand_count; i++)
            g_array_append_vals(follower->replacements,
                                &(Replacement){.old = edit->node, .new = edit->refs[i]}, 1);
    }
    return true;
}

static const IrOp *op_of_value(const Ir *ir, uint32_t id) {
    const IrValue *value = ir_value(ir, id);
    return value ? ir_value_op(value) : NULL;
}

static bool has_namesake(const Ir *ir, const GArray *ops, const IrForm *form) {
    for (guint i = 0; ops && form && i < ops->len; i++) {
        const IrOp *op = ir_op(ir, g_array_index(ops, uint32_t, i));
        if (op && g_str_equal(op->form->name, form->name))
            return true;
    }
    return false;
}

/* The kinship that the IR before the step suggests, in blame's order, or -1. */
static int guess_kinship(Follower *follower, const Ir *before, const HistoryStep *step,
                         const Birth *birth) {
    gint64 key = place_key(birth->location);
    GArray *neighbours = g_hash_table_lookup(follower->places, &key);
    if (step->rule.kind == WIRE_STEP_LOAD)
        return has_namesake(before, neighbours, birth->form) ? HISTORY_HEIR_LOCATION : -1;
    const IrOp *root =
        history_step_kind(step->rule.kind)->has_root ? ir_op(before, step->op) : NULL;
    if (root && (!birth->has_known_place || place_key(root->location) == key))
        return ir_set_has(follower->heirs, step->op) ? HISTORY_HEIR_MADE_FROM : -1;
    return last_living(before, neighbours) ? HISTORY_HEIR_LOCATION : -1;
}

/* What the step's edits say comes before any guess. */
static int choose_kinship(const Follower *follower, const HistoryStep *step, const Birth *birth,
                          int guess) {
    if (ir_set_has(follower->heirs, birth->original))
        return HISTORY_HEIR_CLONE;
    if (birth->replaces_heir)
        return HISTORY_HEIR_REPLACES;
    bool is_asked = follower->place && history_is_at(history_terms(follower->history),
                                                     birth->location, *follower->place);
    if (is_asked && step->rule.kind == WIRE_STEP_LOAD)
        return HISTORY_HEIR_ITSELF;
    /* The body that a named linalg op hides has no location, and is that op's own. */
    if (guess >= 0 && (!birth->original || !birth->location.file) && !birth->replaces_other)
        return guess;
    return is_asked || ir_set_has(follower->heirs, birth->op) ? HISTORY_HEIR_LOCATION : -1;
}

/* An older op that takes an heir's uses is no heir, unless it is the same computation. */
static void follow_replacements(Follower *follower, const Ir *after, int64_t step) {
    for (guint i = 0; i < follower->replacements->len; i++) {
        const Replacement *change = &g_array_index(follower->replacements, Replacement, i);
        const IrOp *op = change->old_op ? op_of_value(after, change->new) : NULL;
        Birth *birth = op ? find_birth(follower, op->node.id) : NULL;
        bool was_heir = ir_set_has(follower->heirs, change->old_op);
        if (birth)
            *(was_heir ? &birth->replaces_heir : &birth->replaces_other) = true;
        else if (op && was_heir && op->form == change->old_form)
            adopt(follower, op->node.id, op->location, HISTORY_HEIR_MERGED, step);
    }
}

static bool has_same_operands(const IrOp *one, const IrOp *other) {
    return one && other && one->form == other->form &&
           (one->form->operand_count == 0 ||
            memcmp(one->refs, other->refs, one->form->operand_count * sizeof *one->refs) == 0);
}

static void read_replaced(Follower *follower, const Ir *before) {
    for (guint i = 0; i < follower->replacements->len; i++) {
        Replacement *change = &g_array_index(follower->replacements, Replacement, i);
        const IrOp *old = op_of_value(before, change->old);
        change->old_op = old ? old->node.id : 0;
        if (has_same_operands(old, op_of_value(before, change->new)))
            change->old_form = old->form;
    }
}

/* It is called where a run ends, since the next load takes that IR away. */
static void collect(Follower *follower, const Ir *ir, int64_t step) {
    if (!follower->run_has_heirs)
        return;
    follower->run_has_heirs = false;
    follower->lineage->step = step;
    g_array_set_size(follower->lineage->heirs, 0);
    for (const IrOp *root = ir_first_root(ir); root; root = root->next)
        for (const IrOp *op = root; op; op = ir_op_walk(root, op))
            if (ir_set_has(follower->heirs, op->node.id))
                g_array_append_vals(
                    follower->lineage->heirs,
                    g_hash_table_lookup(follower->heirs, GUINT_TO_POINTER(op->node.id)), 1);
}

static bool note_end(Follower *follower, uint32_t id, int64_t step) {
    const Ir *before = history_seek(follower->cursor, step - 1);
    const IrOp *op = before ? ir_op(before, id) : NULL;
    if (!op)
        return before != NULL;
    HistoryLineage *lineage = follower->lineage;
    g_free(lineage->last_text);
    g_free(lineage->replacements);
    lineage->last_op = id;
    lineage->last_text = ir_print_op_summary(before, op);
    lineage->ended_at = step;
    const Ir *after = history_seek(follower->cursor, step);
    GString *names = g_string_new("");
    for (guint i = 0; after && i < follower->replacements->len; i++) {
        const Replacement *change = &g_array_index(follower->replacements, Replacement, i);
        g_autofree char *name = change->old_op == id ? ir_print_name(after, change->new) : NULL;
        if (name)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    }
    lineage->replacements = g_string_free(names, FALSE);
    return after != NULL;
}

static bool follow_step(Follower *follower, const HistoryStep *step) {
    GArray *births = g_array_set_size(follower->births, 0);
    g_array_set_size(follower->replacements, 0);
    g_hash_table_remove_all(follower->birth_index);
    follower->erases = false;
    if (!history_scan_edits(follower->cursor, step->number, step->number, note_edit, follower))
        return false;
    if (!follower->erases && births->len + follower->replacements->len == 0)
        return true;
    const Ir *ir = history_seek(follower->cursor, step->number - 1);
    if (!ir)
        return false;
    const IrOp *last = last_living(ir, follower->living);
    uint32_t witness = last ? last->node.id : 0;
    if (step->rule.kind == WIRE_STEP_LOAD)
        collect(follower, ir, step->number - 1);
    read_replaced(follower, ir);
    g_autofree int *guesses = g_new(int, births->len + 1);
    for (guint i = 0; i < births->len; i++)
        guesses[i] = guess_kinship(follower, ir, step, &g_array_index(births, Birth, i));
    if (!(ir = history_seek(follower->cursor, step->number)))
        return false;
    follow_replacements(follower, ir, step->number);
    for (guint i = 0; i < births->len; i++) {
        const Birth *birth = &g_array_index(births, Birth, i);
        int kinship = choose_kinship(follower, step, birth, guesses[i]);
        meet_place(follower, birth->location);
        if (kinship >= 0)
            adopt(follower, birth->op, birth->location, (HistoryKinship)kinship, step->number);
    }
    follower->run_has_heirs |= last_living(ir, follower->living) != NULL;
    return !witness || follower->living->len || step->rule.kind == WIRE_STEP_LOAD ||
           note_end(follower, witness, step->number);
}

static bool start_at_op(Follower *follower, HistoryTarget target) {
    const Ir *ir = history_seek(follower->cursor, target.step);
    for (const IrOp *root = ir ? ir_first_root(ir) : NULL; root; root = root->next)
        for (const IrOp *op = root; op; op = ir_op_walk(root, op))
            meet_place(follower, op->location);
    const IrOp *op = ir ? ir_op(ir, target.op) : NULL;
    if (op)
        adopt(follower, target.op, op->location, HISTORY_HEIR_ITSELF, op->stamp.born);
    return ir != NULL;
}

HistoryLineage *history_lineage(History *history, HistoryCursor *cursor,
                                const HistoryLocation *place, HistoryTarget target) {
    g_autoptr(HistoryLineage) lineage = g_new(HistoryLineage, 1);
    *lineage = (HistoryLineage){.heirs = g_array_new(FALSE, FALSE, sizeof(HistoryHeir)),
                                .step = HISTORY_NONE,
                                .ended_at = HISTORY_NONE};
    g_autoptr(GHashTable) heirs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) living = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free_ops);
    g_autoptr(GArray) births = g_array_new(FALSE, FALSE, sizeof(Birth));
    g_autoptr(GArray) replacements = g_array_new(FALSE, FALSE, sizeof(Replacement));
    g_autoptr(GHashTable) birth_index = g_hash_table_new(NULL, NULL);
    Follower follower = {history, cursor, place,  lineage,      heirs,       living,
                         places,  false,  births, replacements, birth_index, false};
    if (!place && !start_at_op(&follower, target))
        return NULL;
    int64_t last = place ? HISTORY_NONE : target.step;
    HistoryStep step;
    for (int64_t number = last + 1; history_step(history, number, &step); number++) {
        if (step.frame.auxiliary)
            continue;
        if (!follow_step(&follower, &step))
            return NULL;
        last = number;
    }
    const Ir *ir = history_seek(cursor, last);
    if (!ir)
        return NULL;
    collect(&follower, ir, last);
    return g_steal_pointer(&lineage);
}

void history_lineage_free(HistoryLineage *lineage) {
    if (!lineage)
        return;
    g_array_unref(lineage->heirs);
    g_free(lineage->last_text);
    g_free(lineage->replacements);
    g_free(lineage);
}

const char *history_kinship_word(HistoryKinship kinship) {
    static const char *const words[] = {
        [HISTORY_HEIR_ITSELF] = "itself",       [HISTORY_HEIR_CLONE] = "clone",
        [HISTORY_HEIR_REPLACES] = "replaces",   [HISTORY_HEIR_MERGED] = "merged",
        [HISTORY_HEIR_MADE_FROM] = "made-from", [HISTORY_HEIR_LOCATION] = "location",
    };
    return words[kinship];
}
