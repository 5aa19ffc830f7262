// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=UseBeforeDef})'
// The replacement is created after both of its users, and MLIR reports only the first.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=UseBeforeDefFixed})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  %first = faulty.use %made : (i32) -> i32
  %second = faulty.use %first, %made : (i32, i32) -> i32
  return %second : i32
}
