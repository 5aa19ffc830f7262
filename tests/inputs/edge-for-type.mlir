// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=WrongType})'
// A region of scf.for passes on an i64 where an i32 is expected.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=WrongTypeFixed})'
func.func @main(%x: i32, %from: index, %to: index, %by: index) -> i32 {
  %last = scf.for %i = %from to %to step %by iter_args(%carried = %x) -> i32 {
    %made = faulty.a %carried : (i32) -> i32
    scf.yield %made : i32
  }
  return %last : i32
}
