// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=ViaEraseOp})'
// Nothing goes wrong: the op is marked by eraseOp.
func.func @main(%x: i32) {
  faulty.use %x : (i32) -> ()
  faulty.a : () -> ()
  return
}
