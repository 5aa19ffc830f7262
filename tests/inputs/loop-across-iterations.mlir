// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=ToggleNeighbour must-converge=true})'
// Each iteration flips the neighbour's state, until the cap is hit.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=ToggleNeighbourFixed must-converge=true})'
func.func @main(%x: i32) {
  faulty.use %x : (i32) -> ()
  faulty.a : () -> ()
  return
}
