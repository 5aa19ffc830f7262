// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=ViaReplaceOpWithMultiple})'
// Nothing goes wrong: replaceOpWithMultiple splits a tuple into two values.
func.func @main(%x: i32) -> i32 {
  %pair = faulty.a %x : (i32) -> tuple<i32, f32>
  %sum = faulty.a %pair : (tuple<i32, f32>) -> i32
  return %sum : i32
}
