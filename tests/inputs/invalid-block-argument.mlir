// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=UseBranchArgument})'
// The op is replaced by an argument of a block that does not dominate the use.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=UseBranchArgumentFixed})'
func.func @main(%x: i32, %flag: i1) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  cf.cond_br %flag, ^left(%x : i32), ^join
^left(%passed: i32):
  faulty.use %passed : (i32) -> ()
  cf.br ^join
^join:
  return %made : i32
}
