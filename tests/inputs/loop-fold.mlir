// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy)'
// The folder reports a change in place for ever.
func.func @main(%x: i32) -> i32 {
  %made = faulty.fold %x {fault = "spin"} : (i32) -> i32
  return %made : i32
}
