// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=ControlBytes})'
// Of two patterns with control bytes in their names, one declines with more of them and one breaks dominance.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=ControlBytesFixed})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  %user = faulty.use %made : (i32) -> i32
  return %user : i32
}
