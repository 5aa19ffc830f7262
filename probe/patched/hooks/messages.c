/* Diagnostics. What the probe's own calls make the compiler say reaches no handler, or stderr. */
#include "probe/patched/hooks/hooks.h"

typedef struct {
    void *engine; /* NULL once it is reported or abandoned */
    Diagnostic diagnostic;
} InFlight;

uint64_t emitted_errors;
static const Diagnostic *reported; /* by the watched thread; it is about to be emitted too */

static void *listening_context(void) {
    if (capturing)
        return capturing->context;
    if (parsing && !watched)
        return parsing->lock.state->context;
    return watched && !watched->is_blind ? watched->state->context : NULL;
}

/* Returns whether it is the probe's own. */
static bool take(Diagnostic *diagnostic) {
    bool fits = diagnostic->severity <= WIRE_REMARK &&
                diagnostic->arguments.count <= diagnostic->arguments.capacity &&
                CALL(contextOf, void *, (Uniqued *))(&diagnostic->location) == listening_context();
    if (!fits && capturing)
        guard_crash();
    if (!fits || text_is_printing())
        return fits;
    emitted_errors += !capturing && diagnostic->severity == WIRE_ERROR;
    if (!capturing && !watched)
        input_hear_diagnostic(diagnostic);
    return diagnostic_hear(diagnostic);
}

static bool on_report(void *const *with) {
    InFlight *flight = with[0];
    if (!listening_context() || !flight->engine)
        return false;
    if (take(&flight->diagnostic))
        flight->engine = NULL;
    else
        reported = &flight->diagnostic;
    return false;
}

static bool on_emit(void *const *with) {
    return listening_context() && g_steal_pointer(&reported) != with[1] && take(with[1]);
}

static void demand_location(void *word) {
    if (CALL(contextOf, void *, (Uniqued *))(word) != listening_context())
        guard_crash();
}

/* A remark in flight has its engine and then the remark. That has its kind, a function's name, and
 * then its location. The name is a std::string of either C++ library, or in MLIR 22 a StringRef. */
static bool on_remark(void *const *with) {
    Uniqued *remark = ((Uniqued *const *)with[0])[1];
    const GString *printed =
        remark && watched && !watched->is_blind ? text_by(SYMBOL_printRemark, remark) : NULL;
    g_autofree char *text = printed ? g_strdup(printed->str) : NULL;
    for (int word = 5; text && word >= 3; word--) {
        if (guard_survives(demand_location, (void *)&remark[word])) {
            remark_hear(remark[word], text_of(text));
            break;
        }
    }
    return false;
}

static bool on_op_emitting(void *const *with) {
    structure_emit(with[MACHINE_AFTER_RESULT]);
    return false;
}

static bool on_state_emitting(void *const *with) {
    structure_emit(*(Operation *const *)with[MACHINE_AFTER_RESULT]);
    return false;
}

static bool deny_printing_op(void *const *with) {
    return capturing && capturing->context == with[0];
}

bool hook_diagnostics(void) {
    if (!library_observe(SYMBOL_reportDiagnostic, on_report))
        return false;
    library_observe(SYMBOL_emitDiagnostic, on_emit);
    library_observe(SYMBOL_finishRemark, on_remark);
    library_observe_even_if_shared(SYMBOL_printsOpOnDiagnostic, deny_printing_op);
    const Symbol of_ops[] = {SYMBOL_emitError, SYMBOL_emitOpError, SYMBOL_emitWarning,
                             SYMBOL_emitRemark};
    const Symbol of_states[] = {SYMBOL_emitStateError, SYMBOL_emitStateOpError,
                                SYMBOL_emitStateWarning, SYMBOL_emitStateRemark};
    for (size_t i = 0; i < G_N_ELEMENTS(of_ops); i++) {
        library_observe(of_ops[i], on_op_emitting);
        library_observe(of_states[i], on_state_emitting);
    }
    return true;
}
