// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=UseAcrossIsolated})'
// An op inside an isolated op is replaced by a value from outside.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=UseAcrossIsolatedFixed})'
func.func @main() {
  %outside = faulty.legal : () -> i32
  faulty.isolated {
    %inside = faulty.a : () -> i32
    faulty.use %inside : (i32) -> ()
  }
  return
}
