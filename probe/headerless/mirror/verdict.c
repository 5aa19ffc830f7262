#include "probe/headerless/mirror/verdict.h"

#include "probe/headerless/library/channel.h"

/* Symbols are verified with their whole table. These count the ops that may be verified for that;
 * past them, the end of the pass finds the fault and gives a range. */
enum { FIRST_SYMBOL_BUDGET = 200000, SYMBOL_BUDGET_PER_STEP = 16, MOST_FAULTS = 50 };

Verdict verdict_new(Mirror *mirror) {
    return (Verdict){.mirror = mirror,
                     .faults = g_string_new(""),
                     .stranded = g_hash_table_new(NULL, NULL),
                     .observation = g_string_new(""),
                     .symbol_budget = FIRST_SYMBOL_BUDGET};
}

void verdict_clear(Verdict *verdict) {
    g_string_free(verdict->faults, TRUE);
    g_string_free(verdict->observation, TRUE);
    g_hash_table_unref(verdict->stranded);
}

/* Whether every path to `block` in their region leads through `over`. */
static bool block_dominates(const Node *over, const Node *block) {
    if (!over->previous)
        return true;
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_ptr_array_add(open, (void *)block);
    while (open->len) {
        const Node *at = g_ptr_array_steal_index_fast(open, open->len - 1);
        if (!at->previous)
            return false;
        for (const Reference *edge = at->self->first_user; edge; edge = edge->next)
            if (edge->user->parent != over && g_hash_table_add(met, edge->user->parent))
                g_ptr_array_add(open, edge->user->parent);
    }
    return true;
}

static bool is_visible(const Target *value, const Node *user) {
    const Node *owner = value->owner;
    const Node *home = owner->is_block ? owner : owner->parent;
    while (home && user->parent &&
           (user->parent->parent != home->parent || user->parent->list != home->list)) {
        user = node_holder(user);
        if (user->form->traits & WIRE_TRAIT_ISOLATED)
            return false;
    }
    if (!home || !user->parent)
        return false;
    if (user->parent != home)
        return block_dominates(home, user->parent);
    return owner->is_block || owner->position < user->position || home->parent->form->has_graph;
}

static bool is_used_well(const Target *value, const Node *user) {
    return value && value->is_in_ir && is_visible(value, user);
}

static bool op_looks_valid(const Node *op) {
    if (op->reference_count > op->operand_count)
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (!is_used_well(op->references[i].target, op))
            return false;
    for (uint32_t i = 0; i < op->value_count; i++)
        for (const Reference *use = op->values[i]->first_user; use; use = use->next)
            if (!is_visible(op->values[i], use->user))
                return false;
    return op_passes_own_checks(op->real, op->form->traits);
}

/* What an op holds may have moved with it, out of the reach of its operands. */
static bool body_looks_valid(const Node *node) {
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (!is_used_well(node->references[i].target, node))
            return false;
    for (uint32_t i = 0; i < node->list_count; i++)
        for (const Node *child = node->firsts[i]; child; child = child->next)
            if (!body_looks_valid(child))
                return false;
    return true;
}

static bool block_looks_valid(const Node *block) {
    const Node *last = block->firsts[0];
    for (; last && last->next; last = last->next)
        if (last->form->traits & WIRE_TRAIT_TERMINATOR)
            return false;
    uint32_t traits = block->parent->form->traits;
    bool may_be_open = (traits & WIRE_TRAIT_NO_TERMINATOR) && !block->previous && !block->next;
    return (may_be_open || (last && (last->form->traits & WIRE_TRAIT_TERMINATOR))) &&
           op_passes_own_checks(block->parent->real, traits);
}

static bool looks_valid(const Node *node) {
    if (node->is_block)
        return block_looks_valid(node);
    bool is_isolated = node->form->traits & WIRE_TRAIT_ISOLATED;
    return op_looks_valid(node) && (is_isolated || body_looks_valid(node));
}

static Node *around_both(Node *one, Node *other) {
    while (one && other && !node_holds(one, other))
        one = node_holder(one);
    return one ? one : other;
}

/* A function's own operands are its holder's to verify. */
static Node *scope_of(Node *node) {
    return node_function(node->parent && node->operand_count ? node->parent : node);
}

static Node *find_suspect(Verdict *verdict, Node *scope) {
    Mirror *mirror = verdict->mirror;
    bool names_symbols = mirror->has_lost_symbol;
    for (guint i = 0; i < mirror->touched->len && scope != mirror->root; i++) {
        Node *node = mirror->touched->pdata[i];
        if (!node->is_placed)
            continue;
        names_symbols |= !node->is_block && node->form->names_symbols;
        if (!node_holds(scope, node) && !looks_valid(node))
            scope = around_both(scope, scope_of(node));
    }
    verdict->symbol_budget += SYMBOL_BUDGET_PER_STEP;
    if (!names_symbols || verdict->symbol_budget <= 0)
        return scope;
    verdict->symbol_budget -= (int64_t)mirror->op_count;
    return mirror->root;
}

static void forget_faults(Verdict *verdict) {
    g_string_truncate(verdict->faults, 0);
    g_string_truncate(verdict->observation, 0);
    verdict->fault_count = 0;
    verdict->fault_scope = NULL;
}

/* Returns whether the op is stranded still. */
static bool blame_stranded(Verdict *verdict, const Node *op) {
    bool is_stranded = false;
    for (uint32_t i = 0; op->is_placed && i < op->reference_count; i++) {
        const Target *target = op->references[i].target;
        is_stranded |= !target || !target->is_in_ir;
        if (!target || !target->is_destroyed || verdict->fault_count == MOST_FAULTS)
            continue;
        bool is_operand = i < op->operand_count;
        g_autofree char *message = g_strdup_printf(
            "%s #%u refers to %c%s, which was destroyed", is_operand ? "operand" : "successor",
            is_operand ? i : i - op->operand_count, is_operand ? '%' : '^', target->name);
        diagnostic_encode_error(verdict->faults, op, message);
        verdict->fault_count++;
        if (is_operand && !verdict->observation->len)
            put_numbers(verdict->observation,
                        NUMBERS(WIRE_SAW_DANGLING_USE, op->id, i, target->id));
    }
    return is_stranded;
}

void verdict_skip(Verdict *verdict) {
    const GPtrArray *stranded = verdict->mirror->stranded;
    for (guint i = 0; i < stranded->len; i++)
        g_hash_table_add(verdict->stranded, stranded->pdata[i]);
}

void verdict_trust(Verdict *verdict, const Node *op) {
    Mirror *mirror = verdict->mirror;
    for (guint i = mirror->touched->len; i-- > 0;)
        if (mirror->touched->pdata[i] != op && node_holds(op, mirror->touched->pdata[i]))
            g_ptr_array_remove_index_fast(mirror->touched, i);
    mirror->has_lost_symbol &= op != mirror->root;
}

void verdict_collect(Verdict *verdict, const Diagnostic *diagnostic, const Operation *emitter) {
    if (!verdict->is_collecting || diagnostic->severity != WIRE_ERROR ||
        verdict->fault_count == MOST_FAULTS)
        return;
    diagnostic_encode(verdict->faults, verdict->mirror, diagnostic, emitter);
    verdict->fault_count++;
}

typedef struct {
    const Operation *op;
    bool passed;
} Verification;

static void verify(void *context) {
    Verification *verification = context;
    verification->passed =
        is_true(CALL(verify, uintptr_t, (const Operation *, bool))(verification->op, true));
}

static void examine(Verdict *verdict, Node *scope) {
    Verification verification = {mirror_reach(verdict->mirror, scope), false};
    if (!verification.op) {
        scope = verdict->mirror->root;
        g_assert(scope);
        verification.op = scope->real;
    }
    verdict->is_collecting = true;
    bool survived = survives(verify, &verification);
    verdict->is_collecting = false;
    if (verification.passed) {
        forget_faults(verdict);
        return;
    }
    verdict->fault_scope = scope;
    if (verdict->fault_count)
        return;
    diagnostic_encode_error(verdict->faults, scope,
                            survived ? "the verifier failed and gave no reason"
                                     : "the verifier crashed");
    verdict->fault_count++;
}

bool verdict_judge(Verdict *verdict, Node *wholly) {
    Node *root = verdict->mirror->root;
    Node *before =
        verdict->fault_scope && !verdict->fault_scope->is_placed ? root : verdict->fault_scope;
    Node *scope = around_both(before, wholly && wholly->is_placed ? wholly : NULL);
    forget_faults(verdict);
    verdict_skip(verdict);
    GHashTableIter each;
    g_hash_table_iter_init(&each, verdict->stranded);
    for (void *op; g_hash_table_iter_next(&each, &op, NULL);) {
        if (blame_stranded(verdict, op))
            scope = around_both(scope, scope_of(op));
        else
            g_hash_table_iter_remove(&each);
    }
    /* MLIR's verifier would read freed memory. */
    if (verdict->fault_count)
        verdict->fault_scope = root;
    else if ((scope = find_suspect(verdict, scope)))
        examine(verdict, scope);
    return !verdict->fault_scope;
}
