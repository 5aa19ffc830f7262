/* When the probe is listening, on which thread, and to which run. */
#ifndef PROBE_HOOKS_SESSION_H
#define PROBE_HOOKS_SESSION_H

#include "probe/hooks/run.h"

#include "llvm/Support/SaveAndRestore.h"

namespace irstep {

/* The run that this thread's hooks report to. There is none outside a pass manager or a driver. */
inline thread_local Run *watched __attribute__((tls_model("initial-exec"))) = nullptr;

struct Session;

/* The session whose lock this thread holds, if any. */
inline thread_local Session *lockedSession __attribute__((tls_model("initial-exec"))) = nullptr;
/* For the thread that has the lock: MLIR may hand work to others. */
inline bool allowsThreads = false;
/* For that thread too: the op of a pass manager that has yet to begin its first pass. */
inline Operation *awaitsFirstPass = nullptr;

/* One thread of one process is watched at a time, and the others wait here. */
class SessionLock {
  public:
    explicit SessionLock(MLIRContext *context);
    SessionLock(const SessionLock &) = delete;
    SessionLock &operator=(const SessionLock &) = delete;
    ~SessionLock();

    ContextState *state = nullptr; /* none if this thread is not seen */
    bool isOutermost = false;

  private:
    Session *held = nullptr;
};

/* A thread that is not watched changes `op`, or what it holds. */
void noteUnwatchedChange(Operation *op);

/* A call of a pass manager or a driver. It begins or resumes a run, or an auxiliary one. */
class Entry {
  public:
    enum Kind : uint8_t { passManager, driver };
    Entry(Operation *op, Kind kind);
    Entry(const Entry &) = delete;
    Entry &operator=(const Entry &) = delete;
    ~Entry();

    Run *run = nullptr; /* none if the call is not seen, or only as part of a step */
    OpNode *node = nullptr;
    bool succeeded = true;

  private:
    void enterOutermost(Operation *op);
    void enterNested(Operation *op);

    SessionLock lock;
    Kind kind;
    Run *hiddenIn = nullptr;
    Driver *suspended = nullptr;
    const void *outerStackLimit = nullptr;
    bool isAuxiliary = false;
    size_t depth = 0;
    std::optional<ScopedDiagnosticHandler> handler;
};

/* Records a run that ends where it begins: with IR that is invalid, or with none. Each of
 * `diagnostics` is a WIRE_DIAGNOSTIC payload. The caller holds the outermost SessionLock. */
void recordRejectedInput(ContextState &state, Operation *invalid, StringRef file,
                         ArrayRef<Bytes> diagnostics);

/* These two are for the holder of the lock. */
bool isRecordedRoot(Operation *op);
Channel &sessionChannel();

} // namespace irstep

#endif
