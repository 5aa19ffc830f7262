// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=PeelDown})'
// Nothing goes wrong: the IR grows in each step while a counter falls to zero.
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x {n = 3000} : (i32) -> i32
  return %made : i32
}
