"""Compiles flash attention for an NVIDIA H100, which need not be there, and prints its GPU IR."""
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def attention(queries, keys, values, result, scale, length, TILE: tl.constexpr, WIDTH: tl.constexpr):
    head = tl.program_id(1) * length * WIDTH
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    features = tl.arange(0, WIDTH)[None, :]
    own = head + rows[:, None] * WIDTH + features
    query = tl.load(queries + own, mask=rows[:, None] < length, other=0.0)
    peak = tl.full((TILE,), -1.0e30, tl.float32)
    total = tl.zeros((TILE,), tl.float32)
    mixed = tl.zeros((TILE, WIDTH), tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        columns = first + tl.arange(0, TILE)
        others = head + columns[:, None] * WIDTH + features
        key = tl.load(keys + others, mask=columns[:, None] < length, other=0.0)
        value = tl.load(values + others, mask=columns[:, None] < length, other=0.0)
        scores = tl.where(columns[None, :] <= rows[:, None], scale * tl.dot(query, tl.trans(key)), -1.0e30)
        higher = tl.maximum(peak, tl.max(scores, axis=1))
        weights = tl.exp2(scores - higher[:, None])
        fading = tl.exp2(peak - higher)
        total = fading * total + tl.sum(weights, axis=1)
        mixed = tl.dot(weights.to(tl.float16), value, fading[:, None] * mixed)
        peak = higher
    tl.store(result + own, (mixed / total[:, None]).to(tl.float16), mask=rows[:, None] < length)


TYPES = {**dict.fromkeys(("queries", "keys", "values", "result"), "*fp16"),
         "scale": "fp32", "length": "i32", "TILE": "constexpr", "WIDTH": "constexpr"}
ALIGNED = {(index,): [["tt.divisibility", 16]] for index in range(4)}
source = ASTSource(attention, TYPES, {"TILE": 128, "WIDTH": 128}, ALIGNED)
print(triton.compile(source, GPUTarget("cuda", 90, 32), {"num_warps": 8, "num_stages": 3}).asm["ttgir"])
