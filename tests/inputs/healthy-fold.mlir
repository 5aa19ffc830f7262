// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy)'
// Nothing goes wrong: the folder removes the first op and declines the second.
func.func @main(%wide: i64) -> i32 {
  %same = faulty.fold %wide : (i64) -> i64
  %narrow = faulty.fold %same : (i64) -> i32
  return %narrow : i32
}
