"""Prints a transformer of two layers as StableHLO, with 25 MB of weights as constants."""
import jax
import numpy as np
from jax import numpy as jnp

TOKENS, WIDTH, HEADS, LAYERS = 128, 512, 8, 2
jax.config.update("jax_embedded_constants_max_bytes", -1)
random = np.random.default_rng(1)


def dense(rows, width):
    return rows @ random.normal(0, 0.03, (rows.shape[-1], width)).astype(np.float32)


def normalize(rows):
    return jax.nn.standardize(rows) * random.normal(1, 0.1, WIDTH).astype(np.float32)


def attend(rows):
    query, key, value = (dense(rows, WIDTH).reshape(TOKENS, HEADS, -1) for _ in range(3))
    return dense(jax.nn.dot_product_attention(query, key, value, is_causal=True).reshape(rows.shape), WIDTH)


def transformer(rows):
    for _ in range(LAYERS):
        rows += attend(normalize(rows))
        rows += dense(jax.nn.gelu(dense(normalize(rows), 4 * WIDTH)), WIDTH)
    return rows


print(jax.jit(transformer).lower(jax.ShapeDtypeStruct((TOKENS, WIDTH), jnp.float32)).as_text(debug_info=True))
