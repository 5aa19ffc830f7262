/* Explanations that the user asks for, and that no recording stores. */
#include "history/explain/explain.h"

const HistoryFinding *explainer_faults(Explainer *explainer, const Ir *ir, const HistoryStep *step,
                                       const IrOp *op, bool nested) {
    Scene scene =
        explain_begin(explainer, HISTORY_FINDING_INVALID_IR, true, 0, step->number, step->number);
    scene.ir = ir;
    if (step->verdict == WIRE_INVALID)
        explain_faults(&scene, op, nested, 0);
    return scene.finding;
}

const HistoryFinding *explainer_whereabouts(Explainer *explainer, const Backtrace *backtrace) {
    return explain_hang(explainer, backtrace, "the compiler is");
}
