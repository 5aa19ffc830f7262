"""Parses IR with a package's own MLIR, and prints it with no locations or names.

Usage: reprint.py PACKAGE FILE
"""
import importlib
import sys
from pathlib import Path


def with_triton(path: str) -> str:
    from triton._C.libtriton import ir, nvidia
    context = ir.context()
    ir.load_dialects(context)
    nvidia.load_dialects(context)
    return ir.parse_mlir_module(path, context).str_nodebug()


def with_bindings(package: str, path: str) -> str:
    ir = importlib.import_module(f"{package}.ir")
    if package == "jaxlib.mlir":
        context = importlib.import_module("jax.interpreters.mlir").make_ir_context()
    else:
        context = ir.Context()
    if package == "circt":
        importlib.import_module(package).register_dialects(context)
    return str(ir.Module.parse(Path(path).read_text(), context))


package, path = sys.argv[1:]
print(with_triton(path) if package == "triton" else with_bindings(package, path))
