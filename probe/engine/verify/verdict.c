#include "probe/engine/verify/verdict.h"

#include "probe/engine/base/guard.h"
#include "probe/engine/verify/edges.h"

enum {
    MOST_FAULTS = 50,
    FIRST_VERIFYING_BUDGET = 100000,
    FIRST_LISTING_BUDGET = 30000,
    VERDICT_BUDGET_PER_STEP = 16,
};

Verdict *verdict_new(Node *root, Diagnostics *diagnostics, Verdict *outer) {
    Verdict *verdict = NEW(Verdict);
    verdict->outer = outer;
    verdict->root = root;
    verdict->mirror = diagnostics->mirror;
    verdict->diagnostics = diagnostics;
    verdict->verifying_budget = FIRST_VERIFYING_BUDGET;
    verdict->listing_budget = FIRST_LISTING_BUDGET;
    incremental_start(&verdict->incremental, verdict->mirror);
    return verdict;
}

Verdict *verdict_free(Verdict *verdict) {
    Verdict *outer = verdict->outer;
    incremental_free(&verdict->incremental);
    bytes_free(&verdict->faults);
    bytes_free(&verdict->observations);
    LIST_FREE(verdict->culprits);
    LIST_FREE(verdict->dangling);
    free(verdict);
    return outer;
}

void verdict_note(Verdict *verdict, const Changes *changes) {
    incremental_note(&verdict->incremental, changes);
    LIST_EACH (op, changes->dangling) {
        if (!op->is_listed_as_dangling)
            LIST_ADD(verdict->dangling, op);
        op->is_listed_as_dangling = true;
    }
    if (!verdict->culprits.count)
        return;
    LIST_EACH (op, changes->touched)
        verdict->has_culprit_changed |= op->is_culprit;
    LIST_EACH (use, changes->redirected)
        verdict->has_culprit_changed |= use->user->is_culprit;
}

static void forget_faults(Verdict *verdict, Node *scope) {
    verdict->fault_scope = scope;
    verdict->fault_count = 0;
    LIST_EACH (op, verdict->culprits)
        op->is_culprit = false;
    verdict->faults.count = verdict->observations.count = verdict->culprits.count = 0;
    verdict->has_culprit_changed = false;
}

static void add_culprit(Verdict *verdict, Node *op) {
    if (!op || op->is_culprit)
        return;
    op->is_culprit = true;
    LIST_ADD(verdict->culprits, op);
}

static void add_fault(Verdict *verdict, const Node *op, Text message) {
    diagnostics_encode_error(verdict->diagnostics, op, message, &verdict->faults);
    verdict->fault_count++;
}

RARE static void blame_dangling_ref(Verdict *verdict, const Node *op, uint32_t index) {
    const ValueNode *value = op->refs[index].value;
    char start[sizeof "successor #4294967295 refers to "];
    snprintf(start, sizeof start, "%s #%u refers to ", value->type ? "operand" : "successor",
             value->type ? index : index - op_operand_count(op->op));
    AUTO_BYTES(bytes);
    bytes_append(&bytes, text_of(start));
    bytes_append(&bytes, text_of(value->name ? value->name : "a value"));
    bytes_append(&bytes, text_of(", which was destroyed"));
    add_fault(verdict, op, bytes_text(&bytes));
    bytes.count = 0;
    BYTES_PUT(&bytes, WIRE_SAW_DANGLING_USE, op->id, index, value->id);
    if (value->type)
        bytes_put_name(&verdict->observations, bytes_text(&bytes));
}

/* Returns whether any op dangles. MLIR's verifier would then read freed memory. */
static bool blame_dangling(Verdict *verdict) {
    size_t kept = 0;
    LIST_EACH (op, verdict->dangling)
        if ((op->is_listed_as_dangling = node_is_live(op) && op->dangles))
            verdict->dangling.items[kept++] = op;
    verdict->dangling.count = kept;
    if (kept)
        forget_faults(verdict, verdict->root);
    LIST_EACH (op, verdict->dangling)
        for (uint32_t i = 0; i < op->ref_count && verdict->fault_count < MOST_FAULTS; i++)
            if (op->refs[i].value && op->refs[i].value->is_destroyed)
                blame_dangling_ref(verdict, op, i);
    return kept > 0;
}

static void collect_fault(void *listener, Diagnostic *diagnostic) {
    Verdict *verdict = (Verdict *)listener;
    if (diagnostic_severity(diagnostic) != WIRE_ERROR)
        return;
    verdict->fault_count++;
    add_culprit(verdict, diagnostics_encode(verdict->diagnostics, diagnostic,
                                            verdict->fault_scope->op, &verdict->faults));
}

/* MLIR stops at its first error, and the others are each op's own to tell. */
static bool collect_own_faults(void *context, Operation *op) {
    Verdict *verdict = (Verdict *)context;
    Node *node = mirror_op(verdict->mirror, op);
    verdict->listing_budget--;
    if (!node->is_culprit && !op_passes_own_checks(op) && verdict->fault_count == 0) {
        add_fault(verdict, node,
                  text_of("the op's verifier crashed, or failed and gave no reason"));
        add_culprit(verdict, node);
    }
    return verdict->fault_count < MOST_FAULTS;
}

static void find_bad_edges(Verdict *verdict) {
    CAPTURE(op_context(verdict->root->op), NULL, NULL);
    uint32_t seen = mirror_new_stamp(verdict->mirror);
    LIST_EACH (op, verdict->culprits) {
        Node *near[] = {op, node_parent(op)};
        for (size_t i = 0; i < 2; i++)
            if (near[i] && node_is_live(near[i]) && node_stamp(near[i], seen))
                op_find_bad_edges(near[i]->op, verdict->mirror, &verdict->observations);
    }
}

typedef struct {
    Operation *op;
    bool has_passed;
} Verification;

static void verify_wholly(void *context) {
    Verification *verification = (Verification *)context;
    verification->has_passed = op_verify(verification->op);
}

RARE static void examine(Verdict *verdict, Node *scope) {
    forget_faults(verdict, scope);
    CAPTURE(op_context(scope->op), collect_fault, verdict);
    Verification verification = {scope->op, false};
    bool has_survived = guard_survives(verify_wholly, &verification);
    if (verification.has_passed) {
        forget_faults(verdict, NULL);
        return;
    }
    op_walk(scope->op, collect_own_faults, verdict);
    if (scope == verdict->root)
        verdict->listing_budget -= (int64_t)verdict->mirror->op_count;
    if (verdict->fault_count == 0)
        add_fault(verdict, scope,
                  text_of(has_survived ? "the verifier failed and gave no reason"
                                       : "the verifier crashed"));
    find_bad_edges(verdict);
}

/* Whether the IR is sure to be invalid still, and a new list of faults is not needed or not due. */
static bool faults_stand(Verdict *verdict, bool has_new_suspect) {
    bool is_due = verdict->listing_budget > 0;
    if (!verdict->culprits.count || (is_due && (has_new_suspect || verdict->has_culprit_changed)))
        return false;
    LIST_EACH (op, verdict->culprits)
        if ((node_is_live(op) && incremental_looks_invalid(&verdict->incremental, op)) != is_due)
            return !is_due;
    return is_due;
}

/* False if nothing need be verified, since the faults stand. */
static bool find_scope(Verdict *verdict, Node *wholly, Node **scope) {
    Node *root = verdict->root;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a verdict always has its root.
    CAPTURE(op_context(root->op), NULL, NULL);
    bool is_unexplained = !verdict_is_valid(verdict) && !verdict->culprits.count;
    *scope = incremental_take_suspect(&verdict->incremental, is_unexplained ? root : wholly);
    if (verdict_is_valid(verdict))
        return true;
    bool has_new_suspect = *scope != NULL;
    *scope = common_ancestor(*scope, node_is_live(verdict->fault_scope) && !is_unexplained
                                         ? verdict->fault_scope
                                         : root);
    if (wholly == root || verdict->unverified || !faults_stand(verdict, has_new_suspect))
        return true;
    verdict->fault_scope = common_ancestor(*scope, wholly);
    return false;
}

static bool pay_for_op(void *context, Operation *op) {
    ((Verdict *)context)->verifying_budget--;
    return op != NULL;
}

void verdict_judge(Verdict *verdict, Node *wholly, bool may_put_off) {
    verdict->verifying_budget += VERDICT_BUDGET_PER_STEP;
    verdict->listing_budget += VERDICT_BUDGET_PER_STEP;
    if (verdict->unverified && !node_is_live(verdict->unverified))
        verdict->unverified = verdict->root;
    if (wholly && !node_is_live(wholly))
        wholly = NULL;
    Node *scope = NULL;
    if (blame_dangling(verdict) ||
        (!wholly && !verdict->unverified && verdict_is_valid(verdict) &&
         incremental_is_idle(&verdict->incremental)) ||
        !find_scope(verdict, wholly, &scope))
        return;
    if (verdict->is_trusted) {
        verdict->is_trusted = false;
        return;
    }
    verdict_put_off(verdict, common_ancestor(scope, wholly));
    scope = verdict->unverified;
    if (!scope || (may_put_off && verdict->verifying_budget <= 0))
        return;
    if (may_put_off)
        op_walk(scope->op, pay_for_op, verdict);
    verdict->unverified = NULL;
    examine(verdict, scope);
}
