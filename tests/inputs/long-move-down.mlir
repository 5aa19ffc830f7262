// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-pass{action=Pad},faulty-greedy{patterns=MoveDown})'
// Nothing goes wrong: the op moves past 3000 identical ops, one in each step.
func.func @main() {
  faulty.a {pad = 3000} : () -> ()
  return
}
