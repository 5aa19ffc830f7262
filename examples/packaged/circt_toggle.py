"""Lowers a flip-flop that toggles, and prints the result."""
import circt
from circt.ir import Context, Module
from circt.passmanager import PassManager

TOGGLE = """
hw.module @toggle(in %tick: !seq.clock, in %flip: i1, out state: i1) {
  %low = hw.constant false
  %next = comb.xor %state, %flip, %low : i1
  %state = seq.compreg %next, %tick : i1
  hw.output %state : i1
}
"""

with Context() as context:
    circt.register_dialects(context)
    design = Module.parse(TOGGLE)
    PassManager.parse("builtin.module(canonicalize,lower-seq-to-sv)").run(design.operation)
    print(design)
