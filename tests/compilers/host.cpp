// A compiler that is no mlir-opt, as a library for tests/compilers/loader.c: it has two contexts,
// runs several pass managers on one module, and calls a driver outside any pass.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

static OwningOpRef<ModuleOp> parse(MLIRContext &context, const char *path) {
    context.loadDialect<arith::ArithDialect, func::FuncDialect>();
    return parseSourceFile<ModuleOp>(path, &context);
}

static bool runPassManagers(const char *path) {
    MLIRContext context;
    OwningOpRef<ModuleOp> module = parse(context, path);
    PassManager first(&context);
    first.addPass(createCSEPass());
    if (!module || failed(first.run(*module)))
        return false;

    // No hook is listening here.
    module->getBody()->back().erase();
    cast<func::FuncOp>(module->getBody()->front()).setSymName("renamed");

    PassManager second(&context);
    second.addNestedPass<func::FuncOp>(createCanonicalizerPass());
    if (failed(second.run(*module)) || failed(first.run(*module)))
        return false;
    module->print(llvm::outs());
    return context.isMultithreadingEnabled();
}

static bool runDriver(const char *path) {
    MLIRContext context;
    OwningOpRef<ModuleOp> module = parse(context, path);
    if (!module || failed(applyPatternsGreedily(*module, RewritePatternSet(&context))))
        return false;
    module->print(llvm::outs());
    return true;
}

extern "C" int host_main(const char *path) {
    bool succeeded = runPassManagers(path) && runDriver(path);
    llvm::outs().flush();
    return succeeded ? 0 : 1;
}
