/* Pass managers: a frame for each pass, and a step for what a pass changes by itself. */
#include "probe/hooks/session.h"
#include "probe/link/choices.h"
#include "probe/real.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

#include <mutex>

namespace irstep {
namespace {

/* MLIR runs a pass as an action, which a handler may decline. While this is set, the thread is told
 * that there is a handler, and the context stays as the host made it. */
thread_local bool omitsPass __attribute__((tls_model("initial-exec"))) = false;

/* A pass manager owns its instrumentation for good, and may run many times. */
class PassWatcher final : public PassInstrumentation {
  public:
    static PassWatcher &of(PassManager &manager) {
        std::scoped_lock lock(registry().mutex);
        PassWatcher *&known = registry().watchers[&manager];
        if (!known) {
            auto fresh = std::make_unique<PassWatcher>(&manager);
            known = fresh.get();
            manager.addInstrumentation(std::move(fresh));
        }
        return *known;
    }

    explicit PassWatcher(PassManager *manager) : manager(manager) {}
    PassWatcher(const PassWatcher &) = delete;
    PassWatcher &operator=(const PassWatcher &) = delete;
    ~PassWatcher() override {
        std::scoped_lock lock(registry().mutex);
        registry().watchers.erase(manager);
    }

    void runBeforePass(Pass *pass, Operation *op) override {
        if (!run || run != watched)
            return;
        awaitsFirstPass = nullptr;
        CLOCK_PAUSED(&run->channel.control());
        bool seen = !pass->getName().ends_with("OpToOpPassAdaptor") && !run->opaque && !run->driver;
        bool nested = run->frame().passRule != 0;
        if (seen && nested)
            run->catchUp(run->mirror.find(op));
        OpNode *node = seen ? run->mirror.find(op) : nullptr;
        open.push_back(node && node->mirrored ? clock_read_net(run->clock())
                                              : std::optional<uint64_t>());
        if (!open.back())
            return;
        StringRef name = pass->getArgument().empty() ? pass->getName() : pass->getArgument();
        std::string &pipeline = pipelines[pass];
        if (pipeline.empty() || nested) {
            pipeline.clear();
            llvm::raw_string_ostream out(pipeline);
            pass->printAsTextualPipeline(out);
        }
        run->expectChanges();
        run->begin(WIRE_FRAME_PASS, name, pipeline, node,
                   run->rules.named(WIRE_STEP_PASS, name, op->getName().getStringRef()));
        omitsPass = choices_omit_pass(&run->channel.ring, name.data(), name.size());
    }

    void runAfterPass(Pass * /*pass*/, Operation * /*op*/) override { finish(true); }
    void runAfterPassFailed(Pass * /*pass*/, Operation * /*op*/) override { finish(false); }

    void watch(Run *to) {
        run = to;
        pipelines.clear();
        open.clear();
    }

  private:
    struct Registry {
        std::mutex mutex;
        DenseMap<PassManager *, PassWatcher *> watchers;
    };
    static Registry &registry() {
        static auto *const only = new Registry;
        return *only;
    }

    void finish(bool succeeded) {
        omitsPass = false;
        std::optional<uint64_t> start = run && run == watched ? open.pop_back_val() : std::nullopt;
        if (!start)
            return;
        CLOCK_PAUSED(&run->channel.control());
        run->rewrites.finish();
        Frame &frame = run->frame();
        Cause cause{frame.rule, frame.op};
        bool alone = run->steps() == frame.firstStep;
        cause.nanoseconds = alone ? clock_read_net(run->clock()) - *start : 0;
        cause.suspectFrom = frame.unaudited;
        run->compare(frame.op);
        bool changed = run->sync(cause);
        if (frame.compilerVerified && !changed && !run->checksFully() && run->isValidSoFar())
            run->trustVerified();
        bool isUnverified = frame.hasRewrites && frame.verifiedAt < run->steps();
        cause.verifying = changed || isUnverified ? frame.op : nullptr;
        if (isUnverified && !changed && run->isValidSoFar())
            cause.suspectFrom = frame.verifiedAt + 1;
        if (changed || alone || frame.hasRewrites)
            run->send(cause);
        if (!alone)
            run->verifyAsBackstop();
        run->end(succeeded);
    }

    PassManager *manager;
    Run *run = nullptr;
    SmallVector<std::optional<uint64_t>> open; /* when each began, if it has a frame */
    DenseMap<Pass *, std::string> pipelines;
};

} // namespace

bool hook::hasActionHandler(MLIRContext *context) {
    return omitsPass || real::hasActionHandler(context);
}

void hook::executeAction(MLIRContext *context, function_ref<void()> work,
                         const tracing::Action &action) {
    if (!omitsPass)
        real::executeAction(context, work, action);
    else if (action.getTag() != "pass-execution")
        work();
}

LogicalResult hook::runPassManager(PassManager *manager, Operation *op) {
    Entry entry(op, Entry::passManager);
    if (!entry.run)
        return real::runPassManager(manager, op);
    PassWatcher &watcher = PassWatcher::of(*manager);
    watcher.watch(entry.run);
    awaitsFirstPass = op;
    LogicalResult result = real::runPassManager(manager, op);
    if (watched == entry.run)
        awaitsFirstPass = nullptr;
    watcher.watch(nullptr);
    entry.succeeded = succeeded(result);
    return result;
}

} // namespace irstep
