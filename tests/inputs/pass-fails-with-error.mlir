// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-pass{action=FailWithError})'
// The pass emits an error and signals failure.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-pass{action=FailWithErrorFixed})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  return %made : i32
}
