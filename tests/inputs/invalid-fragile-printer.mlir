// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DropAttribute})'
// The pattern removes an attribute that its user's verifier requires and its printer reads.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DropAttributeFixed})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  %fragile = faulty.fragile 8 %made {hint} : (i32) -> i32
  return %fragile : i32
}
