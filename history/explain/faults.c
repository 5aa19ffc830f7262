/* Joins the real verifier's diagnostics with the violations that the mirror shows. */
#include "history/explain/explain.h"

enum { MAX_IN_FULL = 20, MAX_LISTED = 1000 };

static bool covers(const IrOp *scope, bool nested, const IrOp *op) {
    return nested ? ir_op_contains(scope, op) : op == scope;
}

static GArray *find_violations(const Scene *scene, IrDominance *dominance, const IrOp *scope,
                               bool nested) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(IrViolation));
    for (const IrOp *op = scope; op; op = nested ? ir_op_walk(scope, op) : NULL)
        ir_find_violations(scene->ir, dominance, op, found);
    return found;
}

static bool has_kind(const GArray *violations, IrViolationKind kind) {
    for (guint i = 0; i < violations->len; i++)
        if (g_array_index(violations, IrViolation, i).kind == kind)
            return true;
    return false;
}

static void note_diagnostics(const Scene *scene, const IrOp *scope, bool nested, int64_t since,
                             bool has_undominated) {
    g_autoptr(GArray) faults = history_diagnostics(scene->history, scene->step, scene->step);
    g_autoptr(GHashTable) references = g_hash_table_new(NULL, NULL);
    size_t count = 0;
    for (guint i = 0; i < faults->len; i++) {
        const HistoryDiagnostic *fault = &g_array_index(faults, HistoryDiagnostic, i);
        const IrOp *op = ir_op(scene->ir, fault->op);
        if (fault->parent || !fault->from_verifier || fault->step < since ||
            !(op ? covers(scope, nested, op) : nested && !scope->block) ||
            (has_undominated && g_str_has_suffix(fault->message, "does not dominate this use")) ||
            ++count > MAX_LISTED)
            continue;
        explain_note_diagnostic(scene, fault);
        for (guint j = 1; i + j < faults->len && fault[j].parent; j++)
            explain_note_diagnostic(scene, &fault[j]);
        if (op && count <= MAX_IN_FULL) {
            explain_edges(scene, op, fault->step);
            explain_symbols(scene, op, fault->message, references);
        }
    }
    if (count > MAX_LISTED)
        explain_note(scene, NULL, "and %zu more errors of the verifier", count - MAX_LISTED);
}

void explain_faults(const Scene *scene, const IrOp *scope, bool nested, int64_t since) {
    g_autoptr(IrDominance) dominance = ir_dominance_new(scene->ir);
    g_autoptr(GArray) violations = find_violations(scene, dominance, scope, nested);
    note_diagnostics(scene, scope, nested, since, has_kind(violations, IR_UNDOMINATED_OPERAND));
    for (guint i = 0; i < MIN(violations->len, MAX_LISTED); i++) {
        const IrViolation *violation = &g_array_index(violations, IrViolation, i);
        if (violation->kind == IR_UNDOMINATED_OPERAND)
            explain_undominated(scene, dominance, violation, i < MAX_IN_FULL);
        else
            explain_structure(scene, dominance, violation);
    }
    if (violations->len > MAX_LISTED)
        explain_note(scene, NULL, "and %u more violations", violations->len - MAX_LISTED);
}
