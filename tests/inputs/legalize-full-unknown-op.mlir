// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=AToLegal full=true})'
// A full conversion meets faulty.checked, which is neither legal nor illegal.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=AToLegal})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  %checked = faulty.checked %made : (i32) -> i32
  return %checked : i32
}
