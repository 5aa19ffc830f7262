// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=GrowWithConstants})'
// Each turn adds a faulty.b and a new constant, and the bound is ignored.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=GrowWithConstantsFixed})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x {bound = 3, n = 0} : (i32) -> i32
  return %made : i32
}
