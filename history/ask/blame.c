#include "history/ask/blame.h"

#include "history/ask/snapshot.h"
#include "history/ask/words.h"
#include "ir/print/place.h"
#include "ir/print/print.h"

enum {
    WHOLE_OP = -1,
    NO_OPERAND = -2, /* this ancestor has no counterpart of the operand, so only births matter */
    ALL_OPERANDS = -3,
    MAX_SENDERS = 8,
    MARKS = WIRE_OP_REPLACED | WIRE_OP_ERASED,
    /* Each earlier block argument costs a pass over the recording. */
    MAX_ARGUMENT_ANCESTORS = 64,
};

typedef struct {
    History *history;
    HistoryCursor *cursor;
    IrTerms *terms;
    GArray *events;
    bool has_guessed; /* on the way back to the op in hand */
} Blamer;

static void clear_event(void *element) {
    g_free(((HistoryBlameEvent *)element)->text);
    g_free(((HistoryBlameEvent *)element)->detail);
}

static GArray *new_events(void) {
    GArray *events = g_array_new(FALSE, FALSE, sizeof(HistoryBlameEvent));
    g_array_set_clear_func(events, clear_event);
    return events;
}

/* It takes `detail`. */
static HistoryBlameEvent *add_event(Blamer *blamer, HistoryBlameKind kind, int64_t step,
                                    const HistorySnapshot *op, char *detail) {
    HistoryBlameEvent event = {.kind = kind,
                               .step = step,
                               .cause = HISTORY_NONE,
                               .is_guess = blamer->has_guessed,
                               .op = op->id,
                               .op_name = op->form->name,
                               .text = g_strdup(op->text),
                               .location = history_op_location(blamer->terms, op->location)};
    event.detail = detail ? detail : g_strdup("");
    g_array_append_val(blamer->events, event);
    return &g_array_index(blamer->events, HistoryBlameEvent, blamer->events->len - 1);
}

static HistorySnapshot *snapshot_at(Blamer *blamer, int64_t step, uint32_t op) {
    return history_snapshot(history_seek(blamer->cursor, step), op);
}

/* What one step's edits say of the nodes in [first, last]. */
typedef struct {
    uint32_t first, last;
    GArray *replaced;     /* uint32_t: the values whose place they took */
    GArray *replacements; /* uint32_t: the values that took theirs */
    GHashTable *erased;   /* every op that the step erased by name */
    int64_t replaced_at;
    uint32_t original; /* what op `first` is a clone of */
} Traces;

static void clear_traces(Traces *traces) {
    g_array_unref(traces->replaced);
    g_array_unref(traces->replacements);
    g_hash_table_unref(traces->erased);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traces, clear_traces)

static bool trace_edit(void *context, int64_t step, const IrEdit *edit) {
    Traces *traces = context;
    if (edit->kind == WIRE_EDIT_OP_ERASE)
        g_hash_table_add(traces->erased, GUINT_TO_POINTER(edit->node));
    if (edit->kind == WIRE_EDIT_CLONE && edit->node == traces->first && edit->operand_count)
        traces->original = edit->refs[0];
    if (edit->kind != WIRE_EDIT_REPLACE)
        return true;
    if (edit->node >= traces->first && edit->node <= traces->last && edit->operand_count) {
        g_array_append_vals(traces->replacements, edit->refs, edit->operand_count);
        traces->replaced_at = step;
    }
    for (uint32_t i = 0; i < edit->operand_count; i++)
        if (edit->refs[i] >= traces->first && edit->refs[i] <= traces->last)
            g_array_append_val(traces->replaced, edit->node);
    return true;
}

static Traces find_traces(Blamer *blamer, int64_t from, int64_t to, uint32_t first, uint32_t last) {
    Traces traces = {first,
                     last,
                     g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     g_hash_table_new(NULL, NULL),
                     HISTORY_NONE,
                     0};
    history_scan_edits(blamer->cursor, MAX(from, 0), to, trace_edit, &traces);
    return traces;
}

/* A conversion changes the users of a value only when it commits, long after the pattern asked. */
static int64_t find_cause(Blamer *blamer, const HistoryStep *step, uint32_t old_value) {
    if (step->rule.kind != WIRE_STEP_DRIVER || step->frame.kind != WIRE_FRAME_CONVERSION)
        return HISTORY_NONE;
    g_auto(Traces) traces =
        find_traces(blamer, step->frame.first_step, step->number - 1, old_value, old_value);
    return traces.replaced_at;
}

static bool is_same_place(IrLocation one, IrLocation other) {
    return one.file == other.file && one.line == other.line && one.column == other.column;
}

typedef struct {
    HistoryKinship kinship;
    guint rivals; /* other ops with that location that fit as well */
} Descent;

static const IrOp *find_by_location(const IrOp *root, const HistorySnapshot *born,
                                    GHashTable *erased, guint *rivals) {
    const IrOp *best = NULL;
    int best_rank = -1;
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        if (!is_same_place(op->location, born->location))
            continue;
        int rank = history_likeness(op, born->form, born->refs, erased);
        *rivals += rank == best_rank;
        if (rank > best_rank) {
            best = op;
            best_rank = rank;
            *rivals = 0;
        }
    }
    return best;
}

/* The op of the IR before `step` that `born` stands for. */
static HistorySnapshot *find_ancestor(Blamer *blamer, const HistoryStep *step,
                                      const HistorySnapshot *born, Descent *descent) {
    g_auto(Traces) traces = find_traces(blamer, step->number, step->number, born->id,
                                        born->id + born->form->result_count);
    const Ir *ir = history_seek(blamer->cursor, step->number - 1);
    if (!ir)
        return NULL;
    *descent = (Descent){HISTORY_HEIR_CLONE, 0};
    if (ir_op(ir, traces.original))
        return history_snapshot(ir, traces.original);
    const IrOp *root = history_step_kind(step->rule.kind)->has_root ? ir_op(ir, step->op) : NULL;
    const IrOp *found = NULL;
    for (guint i = 0; i < traces.replaced->len; i++) {
        const IrValue *value = ir_value(ir, g_array_index(traces.replaced, uint32_t, i));
        const IrOp *owner = value ? ir_value_op(value) : NULL;
        if (owner && (!found || owner == root))
            found = owner;
    }
    descent->kinship = HISTORY_HEIR_REPLACES;
    if (!found && born->location.file && !(root && is_same_place(root->location, born->location))) {
        found =
            find_by_location(ir_op(ir, step->frame.root), born, traces.erased, &descent->rivals);
        descent->kinship = HISTORY_HEIR_LOCATION;
    }
    if (!found) {
        found = root;
        descent->kinship = HISTORY_HEIR_MADE_FROM;
    }
    blamer->has_guessed |= found && history_kinship_is_guess(descent->kinship, step);
    return found ? history_snapshot(ir, found->node.id) : NULL;
}

/* The operand of `before` that became operand `index` of `after`. */
static int32_t former_operand(const HistorySnapshot *before, const HistorySnapshot *after,
                              int32_t index) {
    if (index < 0)
        return index;
    bool same_count = before->form->operand_count == after->form->operand_count;
    if (same_count && before->id == after->id)
        return index;
    int32_t found = history_snapshot_find(before, after->refs[index], index);
    if (found >= 0)
        return found;
    return same_count ? index : NO_OPERAND;
}

static char *operand_change(const HistorySnapshot *before, int32_t old,
                            const HistorySnapshot *after, int32_t new) {
    const char *name = after->names->pdata[new];
    if (old < 0)
        return g_strdup_printf("operand #%d is new: %s", new, name);
    if (before->refs[old] != after->refs[new])
        return g_strdup_printf("operand #%d: %s -> %s", new, (char *)before->names->pdata[old],
                               name);
    return old == new ? NULL : g_strdup_printf("operand #%d was operand #%d", new, old);
}

static void add_birth(Blamer *blamer, const HistoryStep *step, const HistorySnapshot *born,
                      HistorySnapshot **ancestor, int32_t *operand) {
    static const char *const RELATIONS[] = {[HISTORY_HEIR_CLONE] = "is a clone of",
                                            [HISTORY_HEIR_REPLACES] = "replaces",
                                            [HISTORY_HEIR_MADE_FROM] = "made from",
                                            [HISTORY_HEIR_LOCATION] = "has the location of"};
    Descent descent = {0};
    *ancestor = find_ancestor(blamer, step, born, &descent);
    GString *detail = g_string_new("");
    if (*ancestor) {
        g_string_printf(detail, "%s %s", RELATIONS[descent.kinship], (*ancestor)->text);
        if (history_kinship_is_guess(descent.kinship, step))
            g_string_append(detail, "\nthat it comes from this op is a guess");
        if (descent.rivals)
            g_string_append_printf(detail, ", among %u that fit equally well", descent.rivals + 1);
        int32_t old = former_operand(*ancestor, born, *operand);
        g_autofree char *change =
            *operand >= 0 ? operand_change(*ancestor, old, born, *operand) : NULL;
        if (change)
            g_string_append_printf(detail, "\n%s", change);
        *operand = old;
    }
    HistoryBlameEvent *event =
        add_event(blamer, HISTORY_BLAME_CREATED, step->number, born, g_string_free(detail, FALSE));
    event->ancestor = *ancestor ? (*ancestor)->id : 0;
    event->kinship = descent.kinship;
}

static void add_mark(Blamer *blamer, int64_t step, const HistorySnapshot *after) {
    if (after->flags & WIRE_OP_ERASED)
        add_event(blamer, HISTORY_BLAME_ERASED, step, after, g_strdup("marked, until the commit"));
    else if (after->flags & WIRE_OP_REPLACED)
        add_event(blamer, HISTORY_BLAME_REPLACED, step, after,
                  g_strdup_printf("marked, until the commit%s%s",
                                  *after->replacements ? ": by " : "", after->replacements));
    else
        add_event(blamer, HISTORY_BLAME_CHANGED, step, after, g_strdup("its mark is taken back"));
}

static void add_op_change(Blamer *blamer, const HistoryStep *step, const HistorySnapshot *before,
                          const HistorySnapshot *after) {
    guint count = blamer->events->len;
    if ((before->flags ^ after->flags) & MARKS)
        add_mark(blamer, step->number, after);
    g_autofree char *changes = history_snapshot_changes(blamer->terms, before, after);
    if (*changes) {
        uint32_t same = 0;
        uint32_t operands = MIN(before->form->operand_count, after->form->operand_count);
        while (same < operands && before->refs[same] == after->refs[same])
            same++;
        int64_t cause =
            same < operands ? find_cause(blamer, step, before->refs[same]) : HISTORY_NONE;
        add_event(blamer, HISTORY_BLAME_CHANGED, step->number, after, g_steal_pointer(&changes))
            ->cause = cause;
    }
    if (before->block != after->block)
        add_event(blamer, HISTORY_BLAME_MOVED, step->number, after,
                  g_strdup_printf("from a block of %s to one of %s", before->parent_name,
                                  after->parent_name));
    else if (before->stamp.reorders != after->stamp.reorders)
        add_event(blamer, HISTORY_BLAME_MOVED, step->number, after, g_strdup("within its block"));
    if (blamer->events->len == count && !g_str_equal(before->text, after->text))
        add_event(blamer, HISTORY_BLAME_CHANGED, step->number, after,
                  g_strconcat("was ", before->text, NULL));
}

static void add_operand_change(Blamer *blamer, const HistoryStep *step,
                               const HistorySnapshot *before, const HistorySnapshot *after,
                               int32_t *operand) {
    int32_t old = former_operand(before, after, *operand);
    char *change = operand_change(before, old, after, *operand);
    int64_t cause = change && old >= 0 ? find_cause(blamer, step, before->refs[old]) : HISTORY_NONE;
    if (change)
        add_event(blamer, HISTORY_BLAME_CHANGED, step->number, after, change)->cause = cause;
    *operand = old;
}

static void add_incoming(Blamer *blamer, const HistoryStep *step, const HistorySnapshot *before,
                         const HistorySnapshot *after) {
    uint32_t count = after->form->operand_count;
    if (before->form->operand_count != count ||
        (count && memcmp(before->refs, after->refs, count * sizeof *after->refs) != 0))
        add_event(blamer, HISTORY_BLAME_INCOMING, step->number, after,
                  g_strconcat("was ", before->text, NULL));
}

/* A log of dumps from after each pass shows a function first when a pass has already run on it. */
static bool is_first_sight(Blamer *blamer, const HistoryStep *step, uint32_t id) {
    const Ir *ir = history_is_imported(blamer->history) && step->rule.kind != WIRE_STEP_LOAD
                       ? history_seek(blamer->cursor, step->number)
                       : NULL;
    const IrOp *top = ir ? ir_op(ir, id) : NULL;
    while (top && top->block && top->node.id != step->op && ir_op_parent(top)->block)
        top = ir_op_parent(top);
    if (!top || top->stamp.born != step->number)
        return false;
    HistoryStep earlier;
    for (int64_t number = step->number - 1;
         history_step(blamer->history, number, &earlier) && earlier.frame.run == step->frame.run;
         number--) {
        if (earlier.op != step->frame.root)
            continue;
        ir = history_seek(blamer->cursor, number);
        return ir && ir_op_count(ir) <= 1;
    }
    return true;
}

/* An op's stamp names the last step that touched it, so the walk visits no other. */
static void walk_back(Blamer *blamer, uint32_t op, int64_t from, int32_t operand) {
    g_autoptr(HistorySnapshot) after = snapshot_at(blamer, from, op);
    blamer->has_guessed = false;
    HistoryStep step;
    while (after && history_step(blamer->history, MIN(after->stamp.touched, from), &step)) {
        /* What is around the op may have changed since. */
        HistorySnapshot *then = snapshot_at(blamer, step.number, after->id);
        history_snapshot_free(after);
        if (!(after = then))
            return;
        bool is_unseen = is_first_sight(blamer, &step, after->id);
        if (step.rule.kind == WIRE_STEP_LOAD || is_unseen) {
            if (operand != ALL_OPERANDS)
                add_event(blamer, HISTORY_BLAME_LOADED, step.number, after,
                          is_unseen ? g_strdup("the log has no earlier dump of it, so it may come "
                                               "from the input or from any pass up to this one")
                                    : NULL);
            return;
        }
        from = step.number - 1;
        HistorySnapshot *before = snapshot_at(blamer, from, after->id);
        if (operand == ALL_OPERANDS) {
            before = before ? before : find_ancestor(blamer, &step, after, &(Descent){0});
            if (before)
                add_incoming(blamer, &step, before, after);
        } else if (!before) {
            add_birth(blamer, &step, after, &before, &operand);
        } else if (operand == WHOLE_OP) {
            add_op_change(blamer, &step, before, after);
        } else if (operand >= 0) {
            add_operand_change(blamer, &step, before, after, &operand);
        }
        history_snapshot_free(after);
        after = before;
    }
}

static void add_death(Blamer *blamer, int64_t step, uint32_t op) {
    g_autoptr(HistorySnapshot) last = snapshot_at(blamer, step - 1, op);
    if (!last)
        return;
    g_auto(Traces) traces = find_traces(blamer, step, step, op + 1, op + last->form->result_count);
    const Ir *ir = history_seek(blamer->cursor, step);
    GString *detail = g_string_new("");
    for (guint i = 0; ir && i < traces.replacements->len; i++) {
        g_autofree char *name = ir_print_name(ir, g_array_index(traces.replacements, uint32_t, i));
        g_string_append_printf(detail, "%s%s", i ? ", " : "by ", name);
    }
    bool replaced = detail->len > 0;
    if (!replaced && !ir_set_has(traces.erased, op))
        g_string_append(detail, "with the block or op around it");
    add_event(blamer, replaced ? HISTORY_BLAME_REPLACED : HISTORY_BLAME_ERASED, step, last,
              g_string_free(detail, FALSE));
}

/* Adds the op's end if it has one, and returns the last step that has the op. */
static int64_t walk_forward(Blamer *blamer, uint32_t op, int64_t from) {
    HistoryStep start;
    HistoryStep step;
    if (!history_step(blamer->history, from, &start))
        return from;
    for (; history_step(blamer->history, from + 1, &step); from++) {
        const Ir *ir = history_seek(blamer->cursor, step.number);
        if (ir && ir_op(ir, op))
            continue;
        if (step.frame.root == start.frame.root ||
            (!start.frame.auxiliary && step.frame.run == start.frame.run))
            add_death(blamer, step.number, op);
        break;
    }
    return from;
}

typedef struct {
    uint32_t value;
    uint32_t type;
    GArray *steps; /* int64_t: the one that made it, and those that changed its type */
} ArgumentSearch;

static bool trace_argument(void *context, int64_t step, const IrEdit *edit) {
    ArgumentSearch *search = context;
    if (!ir_edit_kind(edit->kind)->has_arguments)
        return true;
    for (uint32_t i = 0; i < edit->value_count; i++) {
        if (edit->values[i].node == search->value && edit->values[i].type != search->type) {
            search->type = edit->values[i].type;
            g_array_append_val(search->steps, step);
        }
    }
    return true;
}

static void add_argument_event(Blamer *blamer, uint32_t argument, int64_t number, bool is_birth) {
    const Ir *ir = history_seek(blamer->cursor, number);
    const IrValue *value = ir ? ir_value(ir, argument) : NULL;
    HistoryStep step;
    if (!value || !history_step(blamer->history, number, &step))
        return;
    const IrBlock *block = ir_value_block(value);
    g_autoptr(HistorySnapshot) owner = history_snapshot(ir, block->region->op->node.id);
    g_autofree char *type = history_words_term(blamer->terms, value->type);
    HistoryBlameKind birth =
        step.rule.kind == WIRE_STEP_LOAD ? HISTORY_BLAME_LOADED : HISTORY_BLAME_CREATED;
    add_event(blamer, is_birth ? birth : HISTORY_BLAME_CHANGED, number, owner,
              g_strdup_printf("%%%s: %s is argument #%u of ^%s", value->name, type, value->index,
                              block->name));
}

/* Adds an argument's events, and returns the value whose place it took at *step + 1, or 0. */
static uint32_t walk_argument(Blamer *blamer, uint32_t argument, int64_t *step) {
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(int64_t));
    ArgumentSearch search = {.value = argument, .steps = steps};
    history_scan_edits(blamer->cursor, 0, *step, trace_argument, &search);
    for (guint i = steps->len; i-- > 0;)
        add_argument_event(blamer, argument, g_array_index(steps, int64_t, i), i == 0);
    if (steps->len == 0)
        return 0;
    int64_t birth = g_array_index(steps, int64_t, 0);
    g_auto(Traces) traces = find_traces(blamer, birth, birth, argument, argument);
    *step = birth - 1;
    return traces.replaced->len ? g_array_index(traces.replaced, uint32_t, 0) : 0;
}

static bool sends_to(const IrOp *op, const IrBlock *block) {
    for (uint32_t i = 0; i < op->form->successor_count; i++)
        if (ir_op_successor(op, i) == block->node.id)
            return true;
    return !block->previous && !op->form->successor_count && ir_op_has(op, WIRE_TRAIT_TERMINATOR) &&
           ir_op_has(block->region->op, WIRE_TRAIT_REGION_BRANCH);
}

/* The ops that may pass values to a block. The mirror does not say which edges an op with regions
 * has, so for its entry blocks they are the op and all of its regions' exits. */
static GArray *find_senders(const IrBlock *block) {
    GArray *senders = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const IrOp *owner = block->region->op;
    if (!block->previous && ir_op_has(owner, WIRE_TRAIT_REGION_BRANCH))
        g_array_append_val(senders, owner->node.id);
    for (uint32_t i = 0; i < owner->form->region_count; i++)
        for (const IrBlock *other = owner->regions[i].first; other; other = other->next)
            if (other->last && senders->len < MAX_SENDERS && sends_to(other->last, block))
                g_array_append_val(senders, other->last->node.id);
    return senders;
}

static int compare_newest_first(const void *left, const void *right) {
    int64_t a = ((const HistoryBlameEvent *)left)->step;
    int64_t b = ((const HistoryBlameEvent *)right)->step;
    return (a < b) - (a > b);
}

/* A block argument means what is passed to it, so a change to a sender is part of its history. */
static void walk_senders(Blamer *blamer, uint32_t id, int64_t step) {
    const Ir *ir = history_seek(blamer->cursor, step);
    const IrValue *value = ir ? ir_value(ir, id) : NULL;
    if (!value || ir_value_op(value))
        return;
    g_autoptr(GArray) senders = find_senders(ir_value_block(value));
    for (guint i = 0; i < senders->len; i++)
        walk_back(blamer, g_array_index(senders, uint32_t, i), step, ALL_OPERANDS);
    g_array_sort(blamer->events, compare_newest_first);
}

static void walk_value(Blamer *blamer, uint32_t id, int64_t step) {
    for (int i = 0; id && i < MAX_ARGUMENT_ANCESTORS; i++) {
        const Ir *ir = history_seek(blamer->cursor, step);
        const IrValue *value = ir ? ir_value(ir, id) : NULL;
        if (!value)
            return;
        if (ir_value_op(value)) {
            walk_back(blamer, ir_value_op(value)->node.id, step, WHOLE_OP);
            return;
        }
        id = walk_argument(blamer, id, &step);
    }
}

static bool check_target(const IrOp *op, HistoryTarget target, int32_t operand, GError **error) {
    if (!op)
        error_set(error, ERROR_RANGE, "op %u is not in the IR after step %" G_GINT64_FORMAT,
                  target.op, target.step);
    else if (operand >= 0 && (uint32_t)operand >= op->form->operand_count)
        error_set(error, ERROR_RANGE, "%s has no operand #%d: it has %u, counted from 0",
                  op->form->name, operand, op->form->operand_count);
    else
        return true;
    return false;
}

HistoryBlame *history_blame(History *history, HistoryCursor *cursor, HistoryTarget target,
                            int32_t operand, GError **error) {
    const Ir *ir = history_seek(cursor, target.step);
    const IrOp *op = ir ? ir_op(ir, target.op) : NULL;
    if (!history_check(history, error) || !check_target(op, target, operand, error))
        return NULL;
    uint32_t value = operand >= 0 ? op->refs[operand] : target.argument;
    g_autofree char *text = ir_print_op_summary(ir, op);
    g_autofree char *place = history_words_place(op);
    g_autoptr(HistoryBlame) blame = g_new(HistoryBlame, 1);
    *blame = (HistoryBlame){.op = target.op,
                            .operand = MAX(operand, WHOLE_OP),
                            .step = target.step,
                            .title = g_strdup_printf("%s  (%s)", text, place),
                            .events = new_events(),
                            .value = operand >= 0 || value ? ir_print_name(ir, value) : NULL,
                            .definition = new_events()};
    Blamer blamer = {history, cursor, history_terms(history), blame->events, false};
    if (operand >= 0)
        walk_back(&blamer, target.op, target.step, operand);
    else if (!value)
        walk_back(&blamer, target.op, walk_forward(&blamer, target.op, target.step), WHOLE_OP);
    blamer.events = blame->definition;
    blamer.has_guessed = false;
    walk_value(&blamer, value, target.step);
    walk_senders(&blamer, value, target.step);
    return history_check(history, error) ? g_steal_pointer(&blame) : NULL;
}

void history_blame_free(HistoryBlame *blame) {
    if (!blame)
        return;
    g_free(blame->title);
    g_free(blame->value);
    g_array_unref(blame->events);
    g_array_unref(blame->definition);
    g_free(blame);
}

const char *history_blame_word(HistoryBlameKind kind) {
    static const char *const words[] = {"loaded",   "created", "changed", "moved",
                                        "replaced", "erased",  "incoming"};
    return words[kind];
}
