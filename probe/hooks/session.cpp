#include "probe/hooks/session.h"

#include "probe/guard.h"
#include "probe/hooks/driver.h"

#include <dlfcn.h>
#include <mutex>
#include <pthread.h>

namespace irstep {
namespace {

/* Hooks have no other way to reach their state. It is never destroyed, since contexts may be. */
struct Session {
    Channel channel;
    Rules rules{channel};
    bool listening = false;
    std::mutex mutex;
    DenseMap<MLIRContext *, std::unique_ptr<ContextState>> contexts;
    std::unique_ptr<Run> run;
    SmallVector<uint32_t> retired;

    std::mutex deadContextsMutex;
    SmallVector<MLIRContext *> deadContexts;

    void endRun() {
        if (run)
            run->unload(!run->failed);
        run.reset();
    }

    void forgetDeadContexts() {
        std::scoped_lock lock(deadContextsMutex);
        for (MLIRContext *context : std::exchange(deadContexts, {})) {
            if (run && run->state.context == context)
                endRun();
            contexts.erase(context);
            rules.forgetAddresses();
        }
    }
};

thread_local bool holdsLock __attribute__((tls_model("initial-exec"))) = false;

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

Session &session() {
    static Session *const only = [] {
        auto *fresh = new Session;
        fresh->listening = hooksReachMlir() && fresh->channel.attach();
        if (fresh->listening) {
            installGuard();
            pthread_atfork(nullptr, nullptr, [] {
                session().listening = false;
                watched = nullptr;
            });
        }
        return fresh;
    }();
    return *only;
}

/* A context destroys its diagnostic handlers, which is how the probe hears of its end. */
struct ContextEndListener {
    void operator()(MLIRContext *context) const {
        Session &all = session();
        if (!all.listening)
            return;
        {
            std::scoped_lock guard(all.deadContextsMutex);
            all.deadContexts.push_back(context);
        }
        if (holdsLock)
            return;
        if (std::unique_lock lock(all.mutex, std::try_to_lock); lock)
            all.forgetDeadContexts();
    }
};

Operation *topOf(Operation *op) {
    while (op->getParentOp())
        op = op->getParentOp();
    return op;
}

} // namespace

Channel &sessionChannel() {
    return session().channel;
}

SessionLock::SessionLock(MLIRContext *context) {
    Session &all = session();
    if (!all.listening || (!holdsLock && !watched && !all.mutex.try_lock()))
        return;
    isOutermost = !holdsLock && !watched;
    holdsLock |= isOutermost;
    all.forgetDeadContexts();
    std::unique_ptr<ContextState> &known = all.contexts[context];
    if (!known) {
        known = std::make_unique<ContextState>(all.channel, context);
        context->getDiagEngine().registerHandler(
            [notice = std::unique_ptr<MLIRContext, ContextEndListener>(context)](Diagnostic &) {
                return failure();
            });
    }
    state = known.get();
    /* Steps need one order. */
    wasThreaded = context->isMultithreadingEnabled();
    if (wasThreaded)
        context->disableMultithreading();
}

SessionLock::~SessionLock() {
    if (wasThreaded)
        state->context->enableMultithreading();
    if (!isOutermost)
        return;
    holdsLock = false;
    session().mutex.unlock();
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
        Run run(all.channel, all.rules, state, all.retired);
        llvm::SaveAndRestore<Run *> watching(watched, &run);
        run.load(invalid);
        run.unload(false);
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
    Operation *top = topOf(op);
    if (!lock.state->sourceNames.wasJustParsed(top) && isRecordedRoot(top)) {
        watched = run = all.run.get();
        run->resume();
    } else {
        all.endRun();
        all.run = std::make_unique<Run>(all.channel, all.rules, *lock.state, all.retired);
        watched = run = all.run.get();
        run->load(top);
    }
    handler.emplace(op->getContext(), [this](Diagnostic &diagnostic) {
        if (watched == run)
            run->report(diagnostic);
        return failure();
    });
}

void Entry::enterNested(Operation *op, Kind kind) {
    bool seen = !watched->opaque && !watched->driver && &watched->state == lock.state &&
                watched->root()->real && (kind == passManager || watched->frame().passMatches);
    if (!seen) {
        hiddenIn = watched;
        hiddenIn->opaque++;
        if (hiddenIn->driver)
            hiddenIn->driver->excuse(op);
        return;
    }
    run = watched;
    run->catchUp(run->mirror.find(op));
    OpNode *known = run->mirror.find(op);
    isAuxiliary = !known || !known->mirrored;
    if (isAuxiliary) {
        run->load(topOf(op));
    } else if (!holds(run->root(), known)) {
        hiddenIn = std::exchange(run, nullptr);
        hiddenIn->opaque++;
    }
}

Entry::Entry(Operation *op, Kind kind) : lock(op->getContext()) {
    if (lock.isOutermost)
        enterOutermost(op);
    else if (lock.state && watched)
        enterNested(op, kind);
    else if (!lock.state && session().listening)
        __atomic_add_fetch(&sessionChannel().control().unseen_calls, 1, __ATOMIC_RELAXED);
    if (!run)
        return;
    node = run->mirror.find(op);
    depth = run->depth();
}

Entry::~Entry() {
    if (hiddenIn)
        hiddenIn->opaque--;
    if (run && run->depth() != depth) {
        /* The compiler recovered from a crash. The frames stay open to say where that was. */
        session().listening = false;
        watched = nullptr;
        return;
    }
    if (isAuxiliary || lock.isOutermost) {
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
    if (isAuxiliary)
        run->unload(succeeded);
    if (lock.isOutermost) {
        run->failed = !succeeded;
        watched = nullptr;
    }
}

} // namespace irstep
