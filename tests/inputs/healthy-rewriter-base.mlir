// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=ViaRewriterBase})'
// Nothing goes wrong: one op is replaced and one erased through a RewriterBase reference.
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  faulty.a %made : (i32) -> ()
  return %made : i32
}
