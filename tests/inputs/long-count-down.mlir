// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=CountDown})'
// Nothing goes wrong: the attribute counts down in 20000 steps.
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x {n = 20000} : (i32) -> i32
  return %made : i32
}
