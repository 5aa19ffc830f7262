// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=UseBeforeDef,HoistDefinition})'
// The replacement is created after its user, and a later pattern moves it back.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=UseBeforeDefFixed,HoistDefinition})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  %user = faulty.use %made : (i32) -> i32
  return %user : i32
}
