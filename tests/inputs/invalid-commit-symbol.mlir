// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=EraseCallee,BToLegal})'
// One pattern erases a function that is still called, and a later one replaces the call's operand.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=EraseCalleeFixed,BToLegal})'
func.func private @helper(i32)
func.func private @spare(i32)

func.func @main() {
  faulty.a : () -> ()
  %made = faulty.b : () -> i32
  call @helper(%made) : (i32) -> ()
  return
}
