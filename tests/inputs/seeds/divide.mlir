// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-miscompile)'
// The pass is wrong only for a power of two.

func.func @third(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %0 = arith.divsi %x, %three : i32
  return %0 : i32
}
