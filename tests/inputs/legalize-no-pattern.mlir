// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=BToLegal})'
// No pattern matches faulty.a.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=AToLegal})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  return %made : i32
}
