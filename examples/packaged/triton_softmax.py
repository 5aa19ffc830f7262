"""Compiles a softmax for an NVIDIA GPU, which need not be there, and prints its GPU IR."""
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def softmax(source: tl.tensor, result: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    places = tl.program_id(0) * width + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < width
    row = tl.load(source + places, mask=inside, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(result + places, weights / tl.sum(weights, axis=0), mask=inside)


TYPES = {"source": "*fp32", "result": "*fp32", "width": "i32", "BLOCK": "constexpr"}
kernel = triton.compile(ASTSource(softmax, TYPES, {"BLOCK": 256}), target=GPUTarget("cuda", 80, 32))
print(kernel.asm["ttgir"])
