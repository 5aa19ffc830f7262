"""Compiles and runs a layer norm and its gradient on the CPU."""
import jax
import jax.numpy as jnp


def norm(rows: jax.Array) -> jax.Array:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return jnp.sin(centred / jnp.sqrt(centred.var(axis=1, keepdims=True) + 1e-5)).sum()


print(jax.jit(jax.value_and_grad(norm))(jnp.linspace(0, 1, 96).reshape(6, 16) ** 2)[0])
