#include "history/ask/lineage.h"

#include "ir/print/place.h"
#include "ir/print/print.h"

#include <xxhash.h>

/* An op that one step inserts, and what its edits say of where it comes from. */
typedef struct {
    uint32_t op, original;
    IrLocation location;
    const IrForm *form;
    guint first_operand; /* in the follower's `operands` */
    bool replaces_heir, replaces_sure_heir, replaces_other;
    bool has_known_place; /* an earlier op had its location */
} Birth;

/* A value that takes the place of another in one step. */
typedef struct {
    uint32_t old, new;
    uint32_t old_op; /* 0 for a block argument */
    const IrForm *old_form;
} Replacement;

/* The ops (uint32_t) that have one location. Some may be dead. */
typedef struct {
    gint64 key;
    uint32_t first;      /* the only one, until `ops` is made: most locations never have two */
    GArray *ops, *heirs; /* `heirs` is NULL until there is one */
} Place;

typedef struct {
    History *history;
    HistoryCursor *cursor;
    const HistoryLocation *place;
    HistoryLineage *lineage;
    GHashTable *heirs;  /* HistoryHeir * by op; the dead ones stay */
    GArray *living;     /* uint32_t: heirs, of which at least the last is in the IR */
    GHashTable *places; /* a Place for each location met, found by its key */
    bool run_has_heirs;

    /* Of the step in hand. */
    GArray *births, *operands, *replacements;
    GHashTable *erased;
    GHashTable *birth_index; /* 1 + the index in `births`, by op */
    bool erases;
} Follower;

static gint64 place_key(IrLocation location) {
    enum { FILE_SHIFT = 42, LINE_SHIFT = 16 };
    return (gint64)(((uint64_t)location.file << FILE_SHIFT) ^
                    ((uint64_t)location.line << LINE_SHIFT) ^ location.column);
}

/* g_int64_hash may use only the low half, in which the lines of a long file collide. */
static guint hash_place(const void *key) {
    return (guint)XXH3_64bits(key, sizeof(gint64));
}

static void free_place(void *element) {
    Place *place = element;
    g_clear_pointer(&place->ops, g_array_unref);
    g_clear_pointer(&place->heirs, g_array_unref);
    g_free(place);
}

/* NULL if the location names no file. */
static Place *place_at(Follower *follower, IrLocation location) {
    gint64 key = place_key(location);
    Place *place = g_hash_table_lookup(follower->places, &key);
    if (!place && location.file) {
        place = g_new(Place, 1);
        *place = (Place){.key = key};
        g_hash_table_add(follower->places, place);
    }
    return place;
}

static GArray *ops_at(Place *place) {
    if (!place->ops)
        place->ops = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)), &place->first,
                                         place->first != 0);
    return place->ops;
}

static void meet_op(Follower *follower, uint32_t op, IrLocation location) {
    Place *place = place_at(follower, location);
    if (place && (place->first || place->ops))
        g_array_append_val(ops_at(place), op);
    else if (place)
        place->first = op;
}

static bool is_sure_heir(const Follower *follower, uint32_t op) {
    const HistoryHeir *heir = g_hash_table_lookup(follower->heirs, GUINT_TO_POINTER(op));
    return heir && !heir->is_guess;
}

static void adopt(Follower *follower, HistoryHeir heir, IrLocation location) {
    uint32_t op = heir.op;
    g_array_append_val(follower->living, op);
    follower->run_has_heirs = true;
    if (ir_set_has(follower->heirs, op))
        return;
    g_hash_table_insert(follower->heirs, GUINT_TO_POINTER(op), g_memdup2(&heir, sizeof heir));
    Place *place = place_at(follower, location);
    if (!place)
        return;
    place->heirs = place->heirs ? place->heirs : g_array_new(FALSE, FALSE, sizeof op);
    g_array_append_val(place->heirs, op);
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
    if (edit->kind == WIRE_EDIT_OP_ERASE) {
        g_hash_table_add(follower->erased, GUINT_TO_POINTER(edit->node));
    } else if (edit->kind == WIRE_EDIT_OP_INSERT) {
        gint64 key = place_key(edit->location);
        Birth born = {.op = edit->node,
                      .location = edit->location,
                      .form = ir_form(history_terms(follower->history), edit->form),
                      .first_operand = follower->operands->len,
                      .has_known_place = g_hash_table_contains(follower->places, &key)};
        if (born.form && born.form->operand_count != edit->operand_count)
            born.form = NULL;
        g_array_append_vals(follower->operands, edit->refs, edit->operand_count);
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

static bool shares_operand(const IrOp *old, const IrForm *new_form, const uint32_t *new_operands) {
    enum { MOST_COMPARED = 16 };
    for (uint32_t i = 0; i < MIN(old->form->operand_count, MOST_COMPARED); i++)
        for (uint32_t j = 0; j < MIN(new_form->operand_count, MOST_COMPARED); j++)
            if (old->refs[i] == new_operands[j])
                return true;
    return false;
}

/* What the step took away comes first. An op that stays and only has the same name is more often a
 * sibling, such as the cast of another operand, than one that reads the same value is. */
int history_likeness(const IrOp *old, const IrForm *new_form, const uint32_t *new_operands,
                     GHashTable *erased) {
    bool is_gone = false;
    for (const IrOp *op = old; op && !is_gone; op = ir_op_parent(op))
        is_gone = ir_set_has(erased, op->node.id);
    bool is_namesake = g_str_equal(old->form->name, new_form->name);
    bool shares = shares_operand(old, new_form, new_operands);
    const bool evidence[] = {is_gone, is_gone ? is_namesake : shares,
                             is_gone ? shares : is_namesake, old->form == new_form};
    int rank = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(evidence); i++)
        rank = (2 * rank) + evidence[i];
    return rank;
}

/* Among the newest living of `ops`; -1 if there is none. It drops the dead that it meets. */
static int best_likeness(const Follower *follower, const Ir *before, GArray *ops,
                         const Birth *birth) {
    enum { MOST_RANKED = 32 };
    const uint32_t *operands = &g_array_index(follower->operands, uint32_t, birth->first_operand);
    int best = -1;
    for (guint i = ops->len, first = i - MIN(i, MOST_RANKED); i-- > first;) {
        const IrOp *op = ir_op(before, g_array_index(ops, uint32_t, i));
        int rank = op ? history_likeness(op, birth->form, operands, follower->erased) : -1;
        best = MAX(best, rank);
        if (!op)
            g_array_remove_index(ops, i);
    }
    return best;
}

static bool is_asked(const Follower *follower, const Birth *birth) {
    return follower->place &&
           history_is_at(history_terms(follower->history), birth->location, *follower->place);
}

/* The kinship that the IR before the step suggests, in blame's order, or -1. */
static int guess_kinship(Follower *follower, const Ir *before, const HistoryStep *step,
                         const Birth *birth) {
    gint64 key = place_key(birth->location);
    Place *place = g_hash_table_lookup(follower->places, &key);
    GArray *neighbours = place ? place->heirs : NULL;
    if (step->rule.kind == WIRE_STEP_LOAD)
        return has_namesake(before, neighbours, birth->form) ? HISTORY_HEIR_LOCATION : -1;
    const IrOp *root =
        history_step_kind(step->rule.kind)->has_root ? ir_op(before, step->op) : NULL;
    if (root && (!birth->has_known_place || place_key(root->location) == key))
        return ir_set_has(follower->heirs, step->op) ? HISTORY_HEIR_MADE_FROM : -1;
    if (!birth->form || !last_living(before, neighbours))
        return -1;
    return is_asked(follower, birth) || best_likeness(follower, before, neighbours, birth) >=
                                            best_likeness(follower, before, ops_at(place), birth)
               ? HISTORY_HEIR_LOCATION
               : -1;
}

/* What the step's edits say comes before any guess. */
static int choose_kinship(const Follower *follower, const HistoryStep *step, const Birth *birth,
                          int guess) {
    if (ir_set_has(follower->heirs, birth->original))
        return HISTORY_HEIR_CLONE;
    if (birth->replaces_heir)
        return HISTORY_HEIR_REPLACES;
    if (is_asked(follower, birth) && step->rule.kind == WIRE_STEP_LOAD)
        return HISTORY_HEIR_ITSELF;
    /* The body that a named linalg op hides has no location, and is that op's own. */
    if (guess >= 0 && (!birth->original || !birth->location.file) && !birth->replaces_other)
        return guess;
    return is_asked(follower, birth) || ir_set_has(follower->heirs, birth->op)
               ? HISTORY_HEIR_LOCATION
               : -1;
}

/* An op at the line that was asked about needs no ancestor to be listed. */
static bool rests_on_guess(const Follower *follower, const HistoryStep *step, const Birth *birth,
                           HistoryKinship kinship) {
    if (is_asked(follower, birth))
        return false;
    if (kinship == HISTORY_HEIR_REPLACES)
        return !birth->replaces_sure_heir;
    return history_kinship_is_guess(kinship, step) ||
           !is_sure_heir(follower, kinship == HISTORY_HEIR_CLONE ? birth->original : step->op);
}

/* An older op that takes an heir's uses is no heir, unless it is the same computation. */
static void follow_replacements(Follower *follower, const Ir *after, int64_t step) {
    for (guint i = 0; i < follower->replacements->len; i++) {
        const Replacement *change = &g_array_index(follower->replacements, Replacement, i);
        const IrOp *op = change->old_op ? op_of_value(after, change->new) : NULL;
        Birth *birth = op ? find_birth(follower, op->node.id) : NULL;
        bool was_heir = ir_set_has(follower->heirs, change->old_op);
        bool is_sure = is_sure_heir(follower, change->old_op);
        if (birth) {
            *(was_heir ? &birth->replaces_heir : &birth->replaces_other) = true;
            birth->replaces_sure_heir |= is_sure;
        } else if (op && was_heir && op->form == change->old_form) {
            adopt(follower, (HistoryHeir){op->node.id, HISTORY_HEIR_MERGED, step, !is_sure},
                  op->location);
        }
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
    g_array_set_size(follower->operands, 0);
    g_hash_table_remove_all(follower->erased);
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
        meet_op(follower, birth->op, birth->location);
        if (kinship >= 0)
            adopt(follower,
                  (HistoryHeir){birth->op, kinship, step->number,
                                rests_on_guess(follower, step, birth, kinship)},
                  birth->location);
    }
    follower->run_has_heirs |= last_living(ir, follower->living) != NULL;
    return !witness || follower->living->len || step->rule.kind == WIRE_STEP_LOAD ||
           note_end(follower, witness, step->number);
}

static bool start_at_op(Follower *follower, HistoryTarget target) {
    const Ir *ir = history_seek(follower->cursor, target.step);
    for (const IrOp *root = ir ? ir_first_root(ir) : NULL; root; root = root->next)
        for (const IrOp *op = root; op; op = ir_op_walk(root, op))
            meet_op(follower, op->node.id, op->location);
    const IrOp *op = ir ? ir_op(ir, target.op) : NULL;
    if (op)
        adopt(follower, (HistoryHeir){target.op, HISTORY_HEIR_ITSELF, op->stamp.born, false},
              op->location);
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
        g_hash_table_new_full(hash_place, g_int64_equal, free_place, NULL);
    g_autoptr(GArray) births = g_array_new(FALSE, FALSE, sizeof(Birth));
    g_autoptr(GArray) replacements = g_array_new(FALSE, FALSE, sizeof(Replacement));
    g_autoptr(GHashTable) birth_index = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) operands = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    g_autoptr(GHashTable) erased = g_hash_table_new(NULL, NULL);
    Follower follower = {history, cursor, place,    lineage,      heirs,  living,      places,
                         false,   births, operands, replacements, erased, birth_index, false};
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

/* A driver says which op a pattern rewrites. Outside one, the probe has to infer that. */
bool history_kinship_is_guess(HistoryKinship kinship, const HistoryStep *step) {
    return kinship == HISTORY_HEIR_LOCATION ||
           (kinship == HISTORY_HEIR_MADE_FROM && step->rule.kind == WIRE_STEP_REWRITE);
}

const char *history_kinship_word(HistoryKinship kinship) {
    static const char *const words[] = {
        [HISTORY_HEIR_ITSELF] = "itself",       [HISTORY_HEIR_CLONE] = "clone",
        [HISTORY_HEIR_REPLACES] = "replaces",   [HISTORY_HEIR_MERGED] = "merged",
        [HISTORY_HEIR_MADE_FROM] = "made-from", [HISTORY_HEIR_LOCATION] = "location",
    };
    return words[kinship];
}
