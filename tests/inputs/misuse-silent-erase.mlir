// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=SilentErase})'
// The pattern erases the op before its root without the rewriter.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=SilentEraseFixed})'
func.func @main(%x: i32) {
  faulty.use %x : (i32) -> ()
  faulty.a : () -> ()
  return
}
