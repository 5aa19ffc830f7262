// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=MissingTerminator simplify-regions=false})'
// The pattern erases the block's terminator.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=MissingTerminatorFixed simplify-regions=false})'
func.func @main(%x: i32) {
  faulty.use %x : (i32) -> ()
  faulty.a : () -> ()
  return
}
