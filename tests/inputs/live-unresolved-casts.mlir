// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=LeaveCasts})'
// Three i16 results become i32, and two unconverted users keep the casts alive.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-convert{patterns=LeaveCastsFixed})'
func.func @main() {
  %red = faulty.a : () -> i16
  %green = faulty.a : () -> i16
  %blue = faulty.a : () -> i16
  faulty.use %red, %green : (i16, i16) -> ()
  faulty.use %blue : (i16) -> ()
  return
}
