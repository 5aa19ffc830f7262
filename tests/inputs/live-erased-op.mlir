// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=EraseWithUsers})'
// The conversion erases an op whose two results still have users.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=EraseWithUsersFixed})'
func.func @main(%x: i32) {
  %low, %high = faulty.a %x : (i32) -> (i32, i32)
  faulty.use %high : (i32) -> ()
  faulty.use %low, %high : (i32, i32) -> ()
  return
}
