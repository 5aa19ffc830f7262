// Programs that embed MLIR in ways that a debugger could disturb. Usage: embedder MODE [ARGUMENT]
// Each prints its module, and is healthy unless its comment says otherwise.
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Threading.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/ToolOutputFile.h"

#include <csignal>
#include <fcntl.h>
#include <future>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace mlir;

namespace {

using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;
using Work = std::function<LogicalResult(ModuleOp)>;

constexpr llvm::StringLiteral source(R"(
module @left { "e.todo"() : () -> () "e.todo"() : () -> () }
module @right { "e.todo"() : () -> () })");

// Its verifier crashes on `fragile.crash`, and runs out of memory on `fragile.huge`.
struct FragileDialect : Dialect {
    explicit FragileDialect(MLIRContext *context)
        : Dialect(getDialectNamespace(), context, TypeID::get<FragileDialect>()) {}
    static StringRef getDialectNamespace() { return "fragile"; }
    LogicalResult verifyOperationAttribute(Operation *, NamedAttribute entry) override {
        if (entry.getName() == "fragile.huge") {
            void *volatile kept = llvm::safe_malloc(size_t{1} << 60);
            return success(kept != nullptr);
        }
        return success(raise(SIGSEGV) == 0);
    }
};

struct Todo : RewritePattern {
    Todo(MLIRContext *context, Rewrite rewrite)
        : RewritePattern("e.todo", 1, context), rewrite(std::move(rewrite)) {
        setDebugName("Todo");
    }
    LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
        return rewrite(op, rewriter);
    }
    Rewrite rewrite;
};

struct WorkPass : PassWrapper<WorkPass, OperationPass<ModuleOp>> {
    explicit WorkPass(Work work) : work(std::move(work)) {}
    StringRef getArgument() const override { return "work"; }
    void runOnOperation() override {
        if (failed(work(getOperation())))
            signalPassFailure();
    }
    Work work;
};

LogicalResult finish(Operation *op, PatternRewriter &rewriter) {
    rewriter.create(op->getLoc(), rewriter.getStringAttr("e.done"), {});
    rewriter.eraseOp(op);
    return success();
}

FrozenRewritePatternSet patternsOf(Operation *op, const Rewrite &rewrite = finish) {
    RewritePatternSet set(op->getContext());
    set.add<Todo>(op->getContext(), rewrite);
    return set;
}

LogicalResult finishAll(ModuleOp module) {
    return applyPatternsGreedily(module, patternsOf(module));
}

LogicalResult inPass(ModuleOp module, const Work &work, const char *reproducer = nullptr) {
    PassManager manager(module.getContext());
    manager.addPass(std::make_unique<WorkPass>(work));
    if (reproducer)
        manager.enableCrashReproducerGeneration(reproducer);
    return manager.run(module);
}

LogicalResult inPattern(ModuleOp module, const Rewrite &rewrite, const char *reproducer = nullptr) {
    return inPass(
        module,
        [&](ModuleOp) { return applyPatternsGreedily(module, patternsOf(module, rewrite)); },
        reproducer);
}

LogicalResult usePool(ModuleOp module, char ** /*arguments*/) {
    MLIRContext &context = *module.getContext();
    llvm::ThreadPoolInterface &pool = context.getThreadPool();
    LogicalResult result = inPass(module, [&](ModuleOp) {
        context.getThreadPool().async([] { llvm::outs() << "asked\n"; }).wait();
        pool.async([] { llvm::outs() << "held\n"; }).wait();
        return finishAll(module);
    });
    return success(succeeded(result) && &context.getThreadPool() == &pool);
}

LogicalResult driveInParallel(ModuleOp module, char ** /*arguments*/) {
    return failableParallelForEach(module.getContext(), llvm::to_vector(module.getOps<ModuleOp>()),
                                   finishAll);
}

// The second thread starts its pass manager while the first is inside a pass.
LogicalResult overlap(ModuleOp module, char ** /*arguments*/) {
    OwningOpRef<ModuleOp> other = parseSourceString<ModuleOp>(source, module.getContext());
    std::future<LogicalResult> second;
    LogicalResult first = inPass(module, [&](ModuleOp) {
        second = std::async(std::launch::async, [&] { return inPass(*other, finishAll); });
        return finishAll(module);
    });
    return success(succeeded(second.get()) && succeeded(first));
}

LogicalResult joinWorker(ModuleOp module, char ** /*arguments*/) {
    return inPass(module, [&](ModuleOp) {
        std::thread([&] { (void)finishAll(*module.getOps<ModuleOp>().begin()); }).join();
        return finishAll(module);
    });
}

LogicalResult awaitChild(ModuleOp module, char **arguments) {
    return inPass(module, [&](ModuleOp) {
        return success(llvm::sys::ExecuteAndWait(arguments[0], {arguments[0], "plain"}) == 0);
    });
}

LogicalResult forkWorker(ModuleOp module, char ** /*arguments*/) {
    OwningOpRef<ModuleOp> other = parseSourceString<ModuleOp>(source, module.getContext());
    module.getContext()->disableMultithreading();
    LogicalResult result = inPass(module, finishAll);
    pid_t child = fork();
    if (child == 0)
        _exit(failed(inPass(*other, finishAll)));
    int status = 1;
    return success(waitpid(child, &status, 0) == child && status == 0 && succeeded(result));
}

LogicalResult checkListener(ModuleOp module, char ** /*arguments*/) {
    RewriterBase::Listener mine;
    Rewrite tag = [&](Operation *op, PatternRewriter &rewriter) {
        rewriter.modifyOpInPlace(op, [&] {
            op->setAttr("mine", rewriter.getBoolAttr(rewriter.getListener() == &mine));
        });
        rewriter.create(op->getLoc(), rewriter.getStringAttr("e.done"), {});
        return success();
    };
    return inPass(module, [&](ModuleOp) {
        walkAndApplyPatterns(module, patternsOf(module, tag), &mine);
        return success();
    });
}

// It fails, with @left converted.
LogicalResult failWithNoRollback(ModuleOp module, char ** /*arguments*/) {
    ConversionTarget target(*module.getContext());
    target.markUnknownOpDynamicallyLegal(
        [](Operation *op) { return op->getName().getStringRef() != "e.todo"; });
    ConversionConfig config;
    config.allowPatternRollback = false;
    Rewrite leftOnly = [](Operation *op, PatternRewriter &rewriter) {
        return op->getParentOfType<ModuleOp>().getName() == "left" ? finish(op, rewriter)
                                                                   : failure();
    };
    return inPass(module, [&](ModuleOp) {
        return applyFullConversion(module, target, patternsOf(module, leftOnly), config);
    });
}

// Between two patterns the IR has the attribute, which the compiler's own verifier never sees.
LogicalResult passThrough(ModuleOp module, StringRef attribute, const char *reproducer) {
    return inPattern(
        module,
        [&](Operation *op, PatternRewriter &rewriter) {
            if (op->hasAttr(attribute))
                return finish(op, rewriter);
            rewriter.modifyOpInPlace(op, [&] { op->setAttr(attribute, rewriter.getUnitAttr()); });
            return success();
        },
        reproducer);
}

// As Flang does: the front end opens its output first, and only the driver removes it.
LogicalResult driveFrontEnd(ModuleOp module, char **arguments) {
    int status = 0;
    if (pid_t frontEnd = fork(); frontEnd == 0) {
        close(creat(arguments[2], S_IRUSR));
        _exit(failed(inPattern(module, finish)) ? 1 : 0);
    }
    if (wait(&status) < 0 || status != 0)
        unlink(arguments[2]);
    return success(status == 0);
}

// All ops get one location, and the last of @left is warned of, in two ways.
LogicalResult warnAmongTwins(ModuleOp module, char ** /*arguments*/) {
    Location shared = FileLineColLoc::get(module.getContext(), "twins", 1, 1);
    module.walk([&](Operation *op) { op->setLoc(shared); });
    return inPass(module, [&](ModuleOp) {
        (*module.getOps<ModuleOp>().begin()).getBody()->back().emitWarning("by op");
        emitWarning(shared, "by location");
        return success();
    });
}

LogicalResult writeOutput(ModuleOp module, char **arguments) {
    std::error_code trouble;
    llvm::ToolOutputFile output(arguments[2], trouble, llvm::sys::fs::OF_None);
    LogicalResult result = inPass(module, finishAll);
    module->print(output.os());
    output.keep();
    return result;
}

LogicalResult compileAnother(MLIRContext *context, const Work &work = finishAll) {
    return inPass(*parseSourceString<ModuleOp>(source, context), work);
}

void touch(const char *path) {
    close(creat(path, S_IRUSR | S_IWUSR));
}

void awaitFile(const char *path) {
    while (access(path, F_OK) != 0)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

// A pattern throws. With an argument the program gives up, and without it compiles on.
LogicalResult catchException(ModuleOp module, char **arguments) {
    try {
        return inPattern(module.clone(), [](Operation *, PatternRewriter &) -> LogicalResult {
            throw std::runtime_error("not this one");
        });
    } catch (const std::runtime_error &) {
        return arguments[2] ? failure() : inPass(module, finishAll);
    }
}

// In each pattern, files of its own take the place of all descriptors. No one else may touch them.
LogicalResult replaceDescriptors(ModuleOp module, char ** /*arguments*/) {
    constexpr int count = 16;
    std::vector<int> sockets;
    auto areUntouched = [&] {
        return llvm::all_of(sockets, [](int socket) {
            return poll(std::array{pollfd{socket, POLLIN, 0}}.data(), 1, 0) == 0;
        });
    };
    bool untouched = true;
    LogicalResult result = inPattern(module, [&](Operation *op, PatternRewriter &rewriter) {
        untouched &= areUntouched();
        closefrom(STDERR_FILENO + 1);
        sockets.resize(count);
        for (int i = 0; i < count; i += 2)
            socketpair(AF_UNIX, SOCK_STREAM, 0, &sockets[i]);
        llvm::errs() << "replaced\n";
        return finish(op, rewriter);
    });
    return success(succeeded(result) && succeeded(compileAnother(module.getContext())) &&
                   untouched && areUntouched());
}

// A child compiles, outlives the program, and compiles again once the file `go` exists. With an
// argument, it waits inside its first pass.
LogicalResult leaveServer(ModuleOp module, char **arguments) {
    module.getContext()->disableMultithreading();
    if (fork() != 0) {
        awaitFile("ready");
        return success();
    }
    auto linger = [] {
        touch("ready");
        awaitFile("go");
    };
    LogicalResult first = compileAnother(module.getContext(), [&](ModuleOp other) {
        if (arguments[2])
            linger();
        return finishAll(other);
    });
    linger();
    if (succeeded(first) && succeeded(compileAnother(module.getContext())))
        llvm::errs() << "served\n";
    _exit(0);
}

int descend(const volatile int *above) { // NOLINT(misc-no-recursion)
    volatile int depth = *above + 1;
    return depth < 0 ? 0 : descend(&depth) + 1;
}

// A worker is ended inside a pattern. With an argument it overflows its stack there instead.
LogicalResult endWorker(ModuleOp module, char **arguments) {
    module.getContext()->disableMultithreading();
    pid_t worker = fork();
    if (worker == 0)
        _exit(failed(inPattern(module, [&](Operation *, PatternRewriter &) {
            int depth = 0;
            touch("ready");
            return success(arguments[2] ? descend(&depth) : pause());
        })));
    awaitFile("ready");
    if (!arguments[2])
        kill(worker, SIGTERM);
    return success(waitpid(worker, nullptr, 0) == worker);
}

// A pass waits for another program, as for an assembler. With an argument, a thread compiles too.
LogicalResult awaitAssembler(ModuleOp module, char **arguments) {
    OwningOpRef<ModuleOp> other = parseSourceString<ModuleOp>(source, module.getContext());
    std::future<LogicalResult> second = std::async(std::launch::async, [&] {
        awaitFile("ready");
        return arguments[2] ? inPass(*other, finishAll) : success();
    });
    LogicalResult first = inPass(module, [&](ModuleOp) {
        llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", "touch ready; sleep 1.2"});
        usleep(60000); // It reads the assembler's output.
        return finishAll(module);
    });
    return success(succeeded(second.get()) && succeeded(first));
}

} // namespace

int main(int count, char **arguments) {
    using Mode = LogicalResult (*)(ModuleOp, char **);
    const llvm::StringMap<Mode> modes = {
        {"plain", [](ModuleOp module, char **) { return inPass(module, finishAll); }},
        {"pool", usePool},
        {"parallel", driveInParallel},
        {"overlap", overlap},
        {"join", joinWorker},
        {"child", awaitChild},
        {"fork", forkWorker},
        {"listener", checkListener},
        {"no-rollback", failWithNoRollback},
        {"twins", warnAmongTwins},
        {"output", writeOutput},
        {"driver", driveFrontEnd},
        {"throw", catchException},
        {"descriptors", replaceDescriptors},
        {"server", leaveServer},
        {"worker", endWorker},
        {"assembler", awaitAssembler},
        {"fail",
         [](ModuleOp module, char **words) {
             return inPass(module, [](ModuleOp) { return failure(); }, words[2]);
         }},
        {"reproducer",
         [](ModuleOp module, char **words) {
             return success(succeeded(passThrough(module.clone(), "fragile.crash", words[2])) &&
                            succeeded(passThrough(module, "fragile.crash", words[2])));
         }},
        {"memory",
         [](ModuleOp module, char **) { return passThrough(module, "fragile.huge", nullptr); }},
        // These two do not come back from their first pattern.
        {"exit",
         [](ModuleOp module, char **) {
             return inPattern(module,
                              [](Operation *, PatternRewriter &) -> LogicalResult { exit(0); });
         }},
        {"crash",
         [](ModuleOp module, char **words) {
             return inPattern(
                 module, [](Operation *, PatternRewriter &) { return success(raise(SIGSEGV)); },
                 words[2]);
         }},
    };
    MLIRContext context;
    context.allowUnregisteredDialects();
    context.loadDialect<FragileDialect>();
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, &context);
    Mode mode = count > 1 ? modes.lookup(arguments[1]) : nullptr;
    bool failure = !mode || failed(mode(*module, arguments));
    module->print(llvm::outs());
    return failure ? 1 : 0;
}
