/* mlir-opt with only the dialects and passes that the tests of findings use. */
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
    mlir::registerTransformsPasses();
    mlir::DialectRegistry registry;
    registry.insert<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect,
                    mlir::func::FuncDialect, mlir::scf::SCFDialect>();
    /* In mlir-opt the func dialect brings this one along, and the plugin's patterns rely on it. */
    registry.addExtension(+[](mlir::MLIRContext *context, mlir::func::FuncDialect *) {
        context->loadDialect<mlir::arith::ArithDialect>();
    });
    return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "small-opt\n", registry));
}
