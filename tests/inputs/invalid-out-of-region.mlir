// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DefineInRegion})'
// The replacement is created inside an scf.if and used after it.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=DefineInRegionFixed})'
func.func @main(%x: i32, %flag: i1) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  scf.if %flag {
    faulty.use %x : (i32) -> ()
  }
  return %made : i32
}
