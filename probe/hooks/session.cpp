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
    std::mutex turns;
    DenseMap<MLIRContext *, std::unique_ptr<World>> worlds;
    std::unique_ptr<Run> run;
    SmallVector<uint32_t> retired;

    std::mutex obituaries;
    SmallVector<MLIRContext *> deadContexts;

    void endRun() {
        if (run)
            run->unload(!run->failed);
        run.reset();
    }

    void buryContexts() {
        std::scoped_lock lock(obituaries);
        for (MLIRContext *context : std::exchange(deadContexts, {})) {
            if (run && run->world.context == context)
                endRun();
            worlds.erase(context);
            rules.forgetAddresses();
        }
    }
};

thread_local bool hasTurn __attribute__((tls_model("initial-exec"))) = false;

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
struct Obituary {
    void operator()(MLIRContext *context) const {
        Session &all = session();
        if (!all.listening)
            return;
        {
            std::scoped_lock lock(all.obituaries);
            all.deadContexts.push_back(context);
        }
        if (hasTurn)
            return;
        if (std::unique_lock turn(all.turns, std::try_to_lock); turn)
            all.buryContexts();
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

Turn::Turn(MLIRContext *context) {
    Session &all = session();
    if (!all.listening || (!hasTurn && !watched && !all.turns.try_lock()))
        return;
    isOutermost = !hasTurn && !watched;
    hasTurn |= isOutermost;
    all.buryContexts();
    std::unique_ptr<World> &known = all.worlds[context];
    if (!known) {
        known = std::make_unique<World>(all.channel, context);
        context->getDiagEngine().registerHandler(
            [notice = std::unique_ptr<MLIRContext, Obituary>(context)](Diagnostic &) {
                return failure();
            });
    }
    world = known.get();
    /* Steps need one order. */
    wasThreaded = context->isMultithreadingEnabled();
    if (wasThreaded)
        context->disableMultithreading();
}

Turn::~Turn() {
    if (wasThreaded)
        world->context->enableMultithreading();
    if (!isOutermost)
        return;
    hasTurn = false;
    session().turns.unlock();
}

bool isRecordedRoot(Operation *op) {
    const Run *run = session().run.get();
    return run && run->world.context == op->getContext() && run->root()->real == op &&
           run->root()->location == op->getLoc().getAsOpaquePointer() &&
           nameOf(run->root()) == op->getName();
}

void recordRejectedInput(World &world, Operation *invalid, StringRef file,
                         ArrayRef<Bytes> diagnostics) {
    Session &all = session();
    all.endRun();
    if (invalid) {
        Run run(all.channel, all.rules, world, all.retired);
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
    if (!turn.world->sourceNames.wasJustParsed(top) && isRecordedRoot(top)) {
        watched = run = all.run.get();
        run->resume();
    } else {
        all.endRun();
        all.run = std::make_unique<Run>(all.channel, all.rules, *turn.world, all.retired);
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
    bool seen = !watched->opaque && !watched->driver && &watched->world == turn.world &&
                watched->root()->real && (kind == passManager || watched->frame().passMatches);
    if (!seen) {
        hiddenIn = watched;
        hiddenIn->opaque++;
        if (hiddenIn->driver)
            hiddenIn->driver->excuse(op);
        return;
    }
    run = watched;
    run->catchUp(run->shadow.find(op));
    OpNode *known = run->shadow.find(op);
    isAuxiliary = !known || !known->mirrored;
    if (isAuxiliary) {
        run->load(topOf(op));
    } else if (!holds(run->root(), known)) {
        hiddenIn = std::exchange(run, nullptr);
        hiddenIn->opaque++;
    }
}

Entry::Entry(Operation *op, Kind kind) : turn(op->getContext()) {
    if (turn.isOutermost)
        enterOutermost(op);
    else if (turn.world && watched)
        enterNested(op, kind);
    else if (!turn.world && session().listening)
        __atomic_add_fetch(&sessionChannel().control().unseen_calls, 1, __ATOMIC_RELAXED);
    if (!run)
        return;
    node = run->shadow.find(op);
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
    if (isAuxiliary || turn.isOutermost) {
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
    if (turn.isOutermost) {
        run->failed = !succeeded;
        watched = nullptr;
    }
}

} // namespace irstep
