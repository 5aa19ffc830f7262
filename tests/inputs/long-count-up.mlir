// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=CountUp})'
// Nothing goes wrong: the IR grows for 2000 steps, up to the bound.
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x {bound = 2000, n = 0} : (i32) -> i32
  return %made : i32
}
