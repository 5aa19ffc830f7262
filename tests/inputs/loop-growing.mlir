// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=GrowForever})'
// Each turn wraps the operand in one more faulty.b.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=GrowForeverFixed})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  return %made : i32
}
