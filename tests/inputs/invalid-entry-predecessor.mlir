// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=BranchToEntry simplify-regions=false})'
// A branch is pointed at the entry block.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-greedy{patterns=BranchToEntryFixed simplify-regions=false})'
func.func @main() {
  cf.br ^middle
^middle:
  faulty.a : () -> ()
  cf.br ^exit
^exit:
  return
}
