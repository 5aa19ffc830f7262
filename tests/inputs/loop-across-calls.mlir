// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=ToggleNeighbour max-iterations=3 until-unchanged=true})'
// The pass calls the driver until nothing changes, and each call flips the neighbour's state.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=ToggleNeighbourFixed max-iterations=3 until-unchanged=true})'
func.func @main(%x: i32) {
  faulty.use %x : (i32) -> ()
  faulty.a : () -> ()
  return
}
