/* Runs MLIR's verifiers for the probe, unseen by the compiler's own diagnostic handlers. */
#ifndef PROBE_CAPTURE_H
#define PROBE_CAPTURE_H

#include "probe/guard.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/SaveAndRestore.h"

#include <pthread.h>

namespace irstep {
using namespace mlir;

inline thread_local bool isCapturing __attribute__((tls_model("initial-exec"))) = false;

/* While it lives, this thread's diagnostics go to `sink` or, without one, nowhere. */
class Capture {
  public:
    explicit Capture(MLIRContext *context, function_ref<void(Diagnostic &)> sink = nullptr)
        : capturing(isCapturing, true),
          handler(context, [sink, thread = pthread_self()](Diagnostic &diagnostic) {
              if (!pthread_equal(thread, pthread_self()))
                  return failure();
              if (sink)
                  sink(diagnostic);
              return success();
          }) {}
    Capture(const Capture &) = delete;
    Capture &operator=(const Capture &) = delete;

  private:
    llvm::SaveAndRestore<bool> capturing;
    ScopedDiagnosticHandler handler;
};

/* A check that crashes has failed. */
inline bool passes(function_ref<LogicalResult()> check) {
    bool passed = false;
    return survives([&] { passed = succeeded(check()); }) && passed;
}

} // namespace irstep

#endif
