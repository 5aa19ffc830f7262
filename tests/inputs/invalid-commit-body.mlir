// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=MissingTerminator})'
// A conversion pattern erases all of a block, which its function's verifier rejects.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=MissingTerminatorFixed})'
func.func @main() {
  faulty.a : () -> ()
  return
}
