#include "probe/hooks/session.h"

#include "probe/capture.h"
#include "probe/guard.h"
#include "probe/hooks/culprit.h"
#include "probe/hooks/driver.h"
#include "probe/hooks/round_trip.h"
#include "probe/real.h"

#include "llvm/Config/llvm-config.h"

#include "llvm/Support/Signals.h"

#include <dlfcn.h>
#include <exception>
#include <mutex>
#include <pthread.h>

namespace irstep {

/* Hooks have no other way to reach their state. It is never destroyed, since contexts may be. */
struct Session {
    Channel channel;
    Rules rules{channel};
    DenseMap<MLIRContext *, std::unique_ptr<ContextState>> contexts;
    std::unique_ptr<Run> run;
    std::atomic<bool> hasWorkerThreads = false;

    std::mutex deadContextsMutex;
    SmallVector<MLIRContext *> deadContexts;

    void endRun() {
        ring_end_run(&channel.ring);
        run.reset();
    }

    /* Catches up with all that happened while this process did not have the lock. */
    void locked() {
        if (!run || run->root()->id != channel.control().open_root)
            endRun();
        forgetDeadContexts();
    }

    void unlock() const { ring_unlock(&channel.ring, run || !contexts.empty()); }

    void forgetDeadContexts() {
        std::scoped_lock guard(deadContextsMutex);
        for (MLIRContext *context : std::exchange(deadContexts, {})) {
            if (run && run->state.context == context)
                endRun();
            contexts.erase(context);
            rules.forgetContext();
        }
    }
};

namespace {

std::mutex sessionMutex;
bool takesSamples;
bool reproducerAsks; /* for the thread that has the lock */
std::atomic<Session *> currentSession;
std::atomic<Operation *> watchedRoot; /* of the run that some thread is in now */

/* --wrap sees nothing inside a shared MLIR. There the preloaded probe does the work. */
bool hooksReachMlir() {
#ifdef IRSTEP_LOADABLE_PROBE
    return true;
#else
    Dl_info ours{};
    Dl_info theirs{};
    dladdr(reinterpret_cast<void *>(&hooksReachMlir), &ours);
    dladdr(reinterpret_cast<void *>(&registerAsmPrinterCLOptions), &theirs);
    return ours.dli_fbase == theirs.dli_fbase;
#endif
}

void findCulpritInRun(const SampleScene *scene) {
    const Session *session = lockedSession;
    findCulprit(*scene, session->run.get());
}

void onSampleSignal(int /*number*/, siginfo_t * /*info*/, void *machine) {
    const Session *session = lockedSession;
    if (!session)
        return;
    if (session->channel.control().must_exit) {
        llvm::sys::RunInterruptHandlers();
        _exit(1);
    }
    sample_answer(&session->channel.ring, machine, findCulpritInRun);
}

void noteDeath(int status, bool isOutOfMemory, const void *machine) {
    if (const Session *session = currentSession)
        sample_death(&session->channel.ring, status, isOutOfMemory, machine,
                     lockedSession ? findCulpritInRun : nullptr);
}

/* The next compile of this process starts afresh. */
void abandonSession(WireLeaving why) {
    Session *session = currentSession.exchange(nullptr);
    watchedRoot = nullptr;
    if (session && ring_is_attached(&session->channel.ring))
        ring_detach(&session->channel.ring, why);
}

void watchProcess() {
    constexpr int signalStatus = 128;
    listenToFatalSignals([](int number, bool isOutOfMemory, void *machine) {
        noteDeath(signalStatus + number, isOutOfMemory, machine);
    });
    on_exit([](int status, void *) { noteDeath(status & 0xff, false, nullptr); }, nullptr);
    takesSamples = sample_listen(onSampleSignal);
    pthread_atfork([] { sessionMutex.lock(); }, [] { sessionMutex.unlock(); },
                   [] {
                       sessionMutex.unlock();
                       abandonSession(WIRE_STAYS);
                   });
}

Session &session() {
    if (Session *known = lockedSession ? lockedSession : currentSession.load())
        return *known;
    std::scoped_lock guard(sessionMutex);
    if (!currentSession) {
        auto *fresh = new Session;
        if (hooksReachMlir())
            reportLosses();
        if (hooksReachMlir() && ring_attach(&fresh->channel.ring, LLVM_VERSION_STRING)) {
            static std::once_flag once;
            std::call_once(once, watchProcess);
        }
        currentSession = fresh;
    }
    return *currentSession;
}

/* A context destroys its diagnostic handlers, which is how the probe hears of its end. */
struct ContextEndListener {
    Session *session;

    void operator()(MLIRContext *context) const {
        if (!ring_is_attached(&session->channel.ring))
            return;
        {
            std::scoped_lock guard(session->deadContextsMutex);
            session->deadContexts.push_back(context);
        }
        if (!ring_relock(&session->channel.ring))
            return;
        session->locked();
        session->unlock();
    }
};

/* All of the IR around `op` that is safe to read. Threads that work side by side each own an
 * isolated op, and no more. */
Operation *rootFor(Operation *op) {
    bool isShared = session().hasWorkerThreads && real::isMultithreadingEnabled(op->getContext());
    while (op->getParentOp() && !(isShared && op->hasTrait<OpTrait::IsIsolatedFromAbove>()))
        op = op->getParentOp();
    return op;
}

} // namespace

Channel &sessionChannel() {
    return session().channel;
}

SessionLock::SessionLock(MLIRContext *context) {
    Session &all = session();
    if (!lockedSession) {
        if (!ring_is_attached(&all.channel.ring))
            return;
        if (gettid() != getpid())
            all.hasWorkerThreads = true;
        if (!ring_lock(&all.channel.ring))
            return;
        isOutermost = true;
        lockedSession = held = &all;
        all.channel.control().takes_samples = takesSamples;
        all.locked();
        stacks_list_binaries(&all.channel.stacks, &all.channel.ring);
        installGuard();
    }
    all.forgetDeadContexts();
    std::unique_ptr<ContextState> &known = all.contexts[context];
    if (!known) {
        known = std::make_unique<ContextState>(all.channel, context);
        context->getDiagEngine().registerHandler(
            [notice = std::unique_ptr<MLIRContext, ContextEndListener>(context, {&all})](
                Diagnostic &) { return failure(); });
    }
    state = known.get();
}

SessionLock::~SessionLock() {
    if (!held || held != lockedSession)
        return;
    if (ring_is_attached(&held->channel.ring))
        ring_wait_for_stderr(&held->channel.ring);
    awaitsFirstPass = nullptr;
    lockedSession = nullptr;
    held->unlock();
}

/* Steps need one order, so the watched thread hands no work to others. The context, its locks and
 * its pool stay as they are. */
bool hook::isMultithreadingEnabled(MLIRContext *context) {
    return (!lockedSession || std::exchange(reproducerAsks, false) || allowsThreads) &&
           real::isMultithreadingEnabled(context);
}

/* The crash reproducer clones the op before the first pass, and then notes whether threading is on.
 * That one answer must be true. */
static Operation *noteClone(Operation *op, Operation *clone) {
    if (lockedSession && op == awaitsFirstPass)
        reproducerAsks = true;
    return clone;
}

Operation *hook::cloneAlone(Operation *op, Operation::CloneOptions options) {
    return noteClone(op, real::cloneAlone(op, options));
}

Operation *hook::cloneAloneWith(Operation *op, const Operation::CloneOptions &options) {
    return noteClone(op, real::cloneAloneWith(op, options));
}

/* It asserts that threading is on. */
llvm::ThreadPoolInterface &hook::getThreadPool(MLIRContext *context) {
    llvm::SaveAndRestore<Session *> truthful(lockedSession, nullptr);
    return real::getThreadPool(context);
}

/* The probe's own diagnostics need no printed op or trace. It may not set the context to leave them
 * out: other threads read those settings, and MLIR asserts that no pass manager is running. */
bool hook::printsOpOnDiagnostic(MLIRContext *context) {
    return !isCapturing && real::printsOpOnDiagnostic(context);
}

bool hook::printsTraceOnDiagnostic(MLIRContext *context) {
    return !isCapturing && real::printsTraceOnDiagnostic(context);
}

void noteUnwatchedChange(Operation *op) {
    Operation *root = watchedRoot.load(std::memory_order_relaxed);
    if (root && op && !lockedSession && root->isAncestor(op))
        Run::changedElsewhere = true;
}

bool isRecordedRoot(Operation *op) {
    const Run *run = session().run.get();
    return run && run->state.context == op->getContext() && run->root()->real == op &&
           run->root()->location == op->getLoc().getAsOpaquePointer() &&
           nameOf(run->root()) == op->getName();
}

void recordRejectedInput(ContextState &state, Operation *invalid, StringRef file,
                         ArrayRef<Bytes> diagnostics) {
    Session &all = session();
    all.endRun();
    if (invalid) {
        Run run(all.channel, all.rules, state);
        llvm::SaveAndRestore<Run *> watching(watched, &run);
        run.load(invalid);
        all.channel.control().open_run_failed = true;
        all.endRun();
        return;
    }
    all.channel.send(WIRE_FRAME_BEGIN,
                     Bytes().put(WIRE_FRAME_RUN, all.channel.term(file), 0, 0, 0, 0).text());
    for (const Bytes &diagnostic : diagnostics)
        all.channel.send(WIRE_DIAGNOSTIC, diagnostic.text());
    all.channel.send(WIRE_FRAME_END, Bytes().put(WIRE_OUTCOME_FAILURE).text());
}

void Entry::enterOutermost(Operation *op) {
    Session &all = session();
    CLOCK_PAUSED(&all.channel.control());
    Operation *top = rootFor(op);
    if (!lock.state->sourceNames.wasJustParsed(top) && isRecordedRoot(top)) {
        watched = run = all.run.get();
        run->resume();
    } else {
        all.endRun();
        all.run = std::make_unique<Run>(all.channel, all.rules, *lock.state);
        watched = run = all.run.get();
        run->load(top);
    }
    watchedRoot = top;
    handler.emplace(op->getContext(), [this](Diagnostic &diagnostic) {
        if (watched == run)
            run->report(diagnostic);
        return failure();
    });
}

void Entry::enterNested(Operation *op) {
    CLOCK_PAUSED(&watched->channel.control());
    bool fits = &watched->state == lock.state && watched->root()->real && !watched->isWorking &&
                !op->isProperAncestor(watched->root()->real) &&
                (kind == passManager || watched->frame().passMatches);
    if (Driver *driver = watched->driver; fits && driver && driver->suspend())
        suspended = driver;
    if (!fits || watched->opaque || watched->driver) {
        hiddenIn = watched;
        hiddenIn->opaque++;
        if (hiddenIn->driver)
            hiddenIn->driver->excuse(op);
        return;
    }
    run = watched;
    if (!suspended)
        run->catchUp(run->mirror.find(op));
    OpNode *known = run->mirror.find(op);
    isAuxiliary = !known || !known->mirrored;
    if (isAuxiliary) {
        run->load(rootFor(op));
    } else if (!holds(run->root(), known)) {
        hiddenIn = std::exchange(run, nullptr);
        hiddenIn->opaque++;
    }
}

Entry::Entry(Operation *op, Kind kind) : lock(op->getContext()), kind(kind) {
    if (lock.isOutermost)
        enterOutermost(op);
    else if (lock.state && watched)
        enterNested(op);
    else if (!lock.state && ring_is_attached(&sessionChannel().ring))
        __atomic_add_fetch(&sessionChannel().control().unseen_calls, 1, __ATOMIC_RELAXED);
    if (!run)
        return;
    outerStackLimit = std::exchange(run->channel.stacks.limit, this);
    node = run->mirror.find(op);
    depth = run->depth();
}

Entry::~Entry() {
    if (hiddenIn)
        hiddenIn->opaque--;
    if (run && (run != watched || run->depth() != depth)) {
        /* An exception has come through, or the compiler has recovered from a crash. The frames
         * stay open to say where that was. */
        if (watched == run) {
            abandonSession(std::uncaught_exceptions() ? WIRE_LEFT_BY_EXCEPTION
                                                      : WIRE_LEFT_AFTER_CRASH);
            watched = nullptr;
            lockedSession = nullptr;
        }
        return;
    }
    if (isAuxiliary || lock.isOutermost) {
        CLOCK_PAUSED(&run->channel.control());
        Frame &frame = run->frame();
        if (frame.mayHaveChanged) {
            Cause cause{run->rules.of(WIRE_STEP_DRIVER, "unannounced changes", nameOf(frame.op)),
                        frame.op};
            cause.suspectFrom = frame.comparedAt + 1;
            run->compare(frame.op);
            run->recordIfChanged(cause);
        }
        run->verifyAsBackstop();
    }
    if (lock.isOutermost && kind == passManager && succeeded &&
        run->channel.control().checks_round_trip && run->isValidModule())
        checkRoundTrip(run->channel, run->root()->real);
    if (isAuxiliary)
        run->unload(succeeded);
    if (run)
        run->channel.stacks.limit = outerStackLimit;
    if (suspended)
        suspended->resume();
    if (lock.isOutermost) {
        run->channel.control().open_run_failed = !succeeded;
        watchedRoot = nullptr;
        watched = nullptr;
    }
}

} // namespace irstep
