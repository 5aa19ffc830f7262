// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DropUse simplify-regions=false})'
// A region of scf.while passes on one value too few.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DropUseFixed simplify-regions=false})'
func.func @main(%x: i32) -> i32 {
  %last = scf.while (%carried = %x) : (i32) -> i32 {
    %again = faulty.use %carried : (i32) -> i1
    %made = faulty.a %carried : (i32) -> i32
    scf.condition(%again) %made : i32
  } do {
^body(%passed: i32):
    scf.yield %passed : i32
  }
  return %last : i32
}
