// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=UseBeforeDef})'
// A conversion pattern creates the replacement after its user, which shows at the commit.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=UseBeforeDefFixed})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  %user = faulty.use %made : (i32) -> i32
  return %user : i32
}
