// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=OpAfterTerminator simplify-regions=false})'
// The replacement is created after the terminator.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=OpAfterTerminatorFixed simplify-regions=false})'
func.func @main(%x: i32) {
  faulty.use %x : (i32) -> ()
  faulty.a : () -> ()
  return
}
