// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy)'
// The folder returns an i64 for an i32 result.
func.func @main(%wide: i64) -> i32 {
  %narrow = faulty.fold %wide {fault = "wrong-type"} : (i64) -> i32
  %checked = faulty.checked %narrow : (i32) -> i32
  return %checked : i32
}
