// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert)'
// A conversion folds the op for as long as its folder reports a change in place.
func.func @main(%x: i32) -> i32 {
  %made = faulty.fold %x {fault = "spin"} : (i32) -> i32
  return %made : i32
}
