// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy)'
// One call of the folder never returns.
func.func @main(%x: i32) -> i32 {
  %made = faulty.fold %x {fault = "hang"} : (i32) -> i32
  return %made : i32
}
