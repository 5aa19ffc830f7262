// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=AToB rollback=false})'
// faulty.a becomes faulty.b, which has no pattern, and rollback is off.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=AToB,BToLegal rollback=false})'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  return %made : i32
}
