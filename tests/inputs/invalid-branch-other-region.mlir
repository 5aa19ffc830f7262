// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=BranchIntoOtherRegion simplify-regions=false})'
// A branch inside scf.execute_region is pointed at a block of the function.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=BranchIntoOtherRegionFixed simplify-regions=false})'
func.func @main() {
  scf.execute_region {
    faulty.use : () -> ()
    faulty.a : () -> ()
    cf.br ^inner
  ^inner:
    scf.yield
  }
  cf.br ^outer
^outer:
  return
}
