// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DefineInBranch})'
// The replacement is created in one arm of a diamond and used at the join.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DefineInBranchFixed})'
func.func @main(%x: i32, %flag: i1) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  cf.cond_br %flag, ^left, ^right
^left:
  faulty.use {side = "left"} : () -> ()
  cf.br ^join
^right:
  faulty.use {side = "right"} : () -> ()
  cf.br ^join
^join:
  return %made : i32
}
