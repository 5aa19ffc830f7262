"""Canonicalizes two additions through MLIR's own Python bindings."""
from mlir.ir import Context, Module
from mlir.passmanager import PassManager

SUM = """
func.func @sum(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %once = arith.addi %x, %two : i32
  %twice = arith.addi %once, %two : i32
  return %twice : i32
}
"""

with Context():
    program = Module.parse(SUM)
    PassManager.parse("builtin.module(canonicalize)").run(program.operation)
    print(program)
