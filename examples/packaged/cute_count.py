"""Compiles a CuTe DSL kernel for an NVIDIA GPU, which need not be there. Set CUTE_DSL_ARCH=sm_80."""
import cutlass
from cutlass import cute


@cute.kernel
def count(limit: cutlass.Int32):
    for step in cutlass.range(limit):
        cute.printf("%d", step * step)


@cute.jit
def start(limit: cutlass.Int32):
    count(limit).launch(grid=(1, 1, 1), block=(1, 1, 1))


cute.compile(start, cutlass.Int32(4))
