// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=SilentFarChange})'
// The pattern sets an attribute on the unrelated %far without the rewriter.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=SilentFarChangeFixed})'
func.func @main(%x: i32, %y: i32) -> (i32, i32) {
  %made = faulty.a %x : (i32) -> i32
  %near = faulty.use %made : (i32) -> i32
  %first = faulty.use %y : (i32) -> i32
  %second = faulty.use %first : (i32) -> i32
  %third = faulty.use %second : (i32) -> i32
  %far = faulty.use %third : (i32) -> i32
  return %near, %far : i32, i32
}
