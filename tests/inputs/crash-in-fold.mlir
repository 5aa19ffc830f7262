// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy)'
// The folder dereferences the defining op of a block argument.
func.func @main(%x: i32) -> i32 {
  %made = faulty.fold %x {fault = "crash"} : (i32) -> i32
  return %made : i32
}
