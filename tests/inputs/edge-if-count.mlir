// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DropUse simplify-regions=false})'
// A region of scf.if passes on one value too few.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DropUseFixed simplify-regions=false})'
func.func @main(%x: i32, %flag: i1) -> i32 {
  %chosen = scf.if %flag -> i32 {
    %made = faulty.a %x : (i32) -> i32
    scf.yield %made : i32
  } else {
    scf.yield %x : i32
  }
  return %chosen : i32
}
