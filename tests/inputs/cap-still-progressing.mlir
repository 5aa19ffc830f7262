// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=SpreadUpward max-iterations=4 must-converge=true})'
// The mark climbs one op in each iteration, and the cap of 4 is hit before it has passed all 6.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=SpreadUpward max-iterations=10 must-converge=true})'
func.func @main() {
  faulty.a : () -> ()
  faulty.a : () -> ()
  faulty.a : () -> ()
  faulty.a : () -> ()
  faulty.a : () -> ()
  faulty.a : () -> ()
  faulty.use {seen} : () -> ()
  return
}
