/* Pass managers, their threads, and the translation to LLVM IR. */
#include "probe/headers/engine.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

#include <mutex>

namespace irstep {
namespace {

/* MLIR runs a pass as an action, which a handler may decline. While this is set, the thread is told
 * that there is a handler, and the context stays as the host made it. */
PER_THREAD bool omitsPass = false;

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
        CLOCK_PAUSED(run->control);
        Node *node = pass_prepare(run, op, pass->getName().ends_with("OpToOpPassAdaptor"));
        haveFrames.push_back(node != nullptr);
        if (!node)
            return;
        std::string &pipeline = pipelines[pass];
        if (pipeline.empty() || run->frame->pass_rule) {
            pipeline.clear();
            llvm::raw_string_ostream out(pipeline);
            /* An option may crash when it is printed, as one of MLIR 20's does. */
            if (!survives([&] { pass->printAsTextualPipeline(out); }))
                pipeline = pass->getArgument();
        }
        StringRef name = pass->getArgument().empty() ? pass->getName() : pass->getArgument();
        omitsPass = pass_begin(run, node, textOf(name), textOf(pipeline));
    }

    void runAfterPass(Pass * /*pass*/, Operation * /*op*/) override { finish(true); }
    void runAfterPassFailed(Pass * /*pass*/, Operation * /*op*/) override { finish(false); }

    void watch(Run *to) {
        run = to;
        pipelines.clear();
        haveFrames.clear();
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
        if (run && run == watched && haveFrames.pop_back_val())
            pass_end(run, succeeded);
    }

    PassManager *manager;
    Run *run = nullptr;
    SmallVector<bool> haveFrames; /* the passes that are running */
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
    auto work = [&] {
        if (!watched || watched->opaque)
            return real::runPassManager(manager, op);
        PassWatcher &watcher = PassWatcher::of(*manager);
        watcher.watch(watched);
        LogicalResult result = real::runPassManager(manager, op);
        watcher.watch(nullptr);
        return result;
    };
    return success(pass_manager_run(op, workOf(work)));
}

bool hook::isMultithreadingEnabled(MLIRContext *context) {
    return !session_denies_threads() && real::isMultithreadingEnabled(context);
}

Operation *hook::cloneAlone(Operation *op, Operation::CloneOptions options) {
    Operation *clone = real::cloneAlone(op, options);
    session_note_clone(op);
    return clone;
}

Operation *hook::cloneAloneWith(Operation *op, const Operation::CloneOptions &options) {
    Operation *clone = real::cloneAloneWith(op, options);
    session_note_clone(op);
    return clone;
}

/* It asserts that threading is on. */
llvm::ThreadPoolInterface &hook::getThreadPool(MLIRContext *context) {
    llvm::SaveAndRestore<Session *> truthful(locked_session, nullptr);
    return real::getThreadPool(context);
}

AnyOwner hook::translateToLlvm(Operation *module, void *context, StringRef name,
                               bool skipsVerification, void *first, void *second, void *third) {
    AnyOwner result{};
    auto work = [&] {
        result =
            real::translateToLlvm(module, context, name, skipsVerification, first, second, third);
        return result.object != nullptr;
    };
    translation_run(module, "translation to LLVM IR", "LLVM IR", workOf(work));
    return result;
}

} // namespace irstep
