"""Lowers a dense layer from torch-mlir's dialect to linalg, and prints it. It needs no PyTorch."""
from torch_mlir.dialects import torch
from torch_mlir.ir import Context, Module
from torch_mlir.passmanager import PassManager

LAYER = """
!rows = !torch.vtensor<[4,8],f32>
!weights = !torch.vtensor<[8,8],f32>
func.func @layer(%x: !rows, %w: !weights) -> !rows {
  %product = torch.aten.mm %x, %w : !rows, !weights -> !rows
  %active = torch.aten.tanh %product : !rows -> !rows
  return %active : !rows
}
"""

with Context() as context:
    torch.register_dialect(context)
    program = Module.parse(LAYER)
    pass_manager = PassManager.parse("builtin.module(torch-backend-to-linalg-on-tensors-backend-pipeline)")
    pass_manager.run(program.operation)
    print(program)
