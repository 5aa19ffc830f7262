// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=ViaReplaceOp})'
// Nothing goes wrong: the op is marked by replaceOp.
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  %user = faulty.use %made : (i32) -> i32
  return %user : i32
}
