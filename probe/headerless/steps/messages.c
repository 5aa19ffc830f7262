/* What the compiler says: diagnostics and failed assertions. What the probe's own calls make it say
 * never reaches a handler, or stderr. */
#include "probe/headerless/library/text.h"
#include "probe/headerless/steps/hooks.h"
#include "probe/headerless/steps/round_trip.h"
#include "probe/headerless/steps/session.h"

typedef struct {
    void *engine; /* NULL once it is reported or abandoned */
    Diagnostic diagnostic;
} InFlight;

/* Of the watched thread. */
static struct {
    const Operation *emitter;
    const Diagnostic *reported; /* it is about to be emitted too */
} last;

typedef struct {
    Run *run;
    const Diagnostic *diagnostic;
} Report;

static void send_diagnostic(void *context) {
    const Report *report = context;
    const Mirror *mirror = report->run->mirror;
    if (!diagnostic_fits(report->diagnostic, mirror->forms->context) ||
        (report->run->verifying && report->diagnostic->severity == WIRE_ERROR))
        return;
    g_autoptr(GString) bytes = g_string_new("");
    const Node *op =
        diagnostic_encode(bytes, mirror, report->diagnostic, g_steal_pointer(&last.emitter));
    if (report->diagnostic->severity == WIRE_ERROR && !report->run->frame->first_error)
        report->run->frame->first_error = (Node *)op;
    channel_send(WIRE_DIAGNOSTIC, NULL, 0, bytes);
}

/* Returns whether it is the probe's own. */
static bool take(Run *run, const Diagnostic *diagnostic) {
    if (!run->mirror->forms)
        return false;
    if (run->is_in_copy) {
        round_trip_hear(diagnostic);
        return true;
    }
    if (!run->is_working) {
        run->is_working = true;
        survives(send_diagnostic, &(Report){run, diagnostic});
        run->is_working = false;
        return false;
    }
    if (!diagnostic_fits(diagnostic, run->mirror->forms->context))
        crash_if_guarded();
    verdict_collect(&run->verdict, diagnostic, g_steal_pointer(&last.emitter));
    return true;
}

static bool on_report(void *const *arguments) {
    Run *run = run_watched();
    InFlight *flight = arguments[0];
    if (!run || !flight->engine)
        return false;
    if (take(run, &flight->diagnostic))
        flight->engine = NULL;
    else
        last.reported = &flight->diagnostic;
    return false;
}

static bool on_emit(void *const *arguments) {
    Run *run = run_watched();
    return run && g_steal_pointer(&last.reported) != arguments[1] && take(run, arguments[1]);
}

/* The first argument is where the result goes. */
static bool on_op_emitting(void *const *arguments) {
    if (run_watched())
        last.emitter = arguments[1];
    return false;
}

static bool on_state_emitting(void *const *arguments) {
    if (run_watched())
        last.emitter = *(const Operation *const *)arguments[1];
    return false;
}

static bool deny_printing_op(void *const *arguments) {
    const Run *run = run_watched();
    return run && run->is_working && run->mirror->forms &&
           run->mirror->forms->context == arguments[0];
}

/* Its errors are the faults of a step, and are not sent a second time. */
static uintptr_t verify(const Call *call) {
    Run *run = run_watched();
    /* The printer verifies first, if the linker has dropped the way to tell it not to. */
    if (run && text_is_printing())
        return true;
    const Node *op = run && !run->is_working && !run->is_blind && !run->opaque
                         ? mirror_find(run->mirror, call->registers[0])
                         : NULL;
    if (!op || op != run->frame->op)
        return library_forward(call);
    /* The verifier may crash, and the pass would then never have its step. */
    if (run->mirror->has_lost_used_value && !run->driver) {
        mirror_suspect_wholly(run->mirror, run->frame->op);
        run_catch_up(run, NULL);
    }
    run->verifying++;
    uintptr_t result = library_forward(call);
    run->verifying--;
    run->last_verified =
        is_true(result) && is_true((uintptr_t)call->registers[1]) ? op->real : NULL;
    run->last_verified_hints = run->mirror->hints;
    return result;
}

bool hook_diagnostics(void) {
    if (!library_observe(SYMBOL_reportDiagnostic, on_report))
        return false;
    library_observe(SYMBOL_emitDiagnostic, on_emit);
    library_observe_even_if_shared(SYMBOL_printsOpOnDiagnostic, deny_printing_op);
    library_wrap(SYMBOL_verify, verify);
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

static bool note_assertion(WireObservation kind, void *const *arguments, const char *function) {
    crash_if_guarded();
    if (run_watched())
        channel_send(WIRE_OBSERVATION,
                     NUMBERS(kind, 0, channel_word(arguments[0]), channel_word(arguments[1]),
                             GPOINTER_TO_UINT(arguments[2]), channel_word(function)),
                     NULL);
    return false;
}

static bool on_assertion(void *const *arguments) {
    return note_assertion(WIRE_SAW_ASSERTION, arguments, arguments[3]);
}

static bool on_unreachable(void *const *arguments) {
    return note_assertion(WIRE_SAW_UNREACHABLE, arguments, NULL);
}

void hook_assertions(void) {
    library_observe(SYMBOL_failAssertion, on_assertion);
    library_observe(SYMBOL_reachUnreachable, on_unreachable);
}
