#!/usr/bin/env python3
"""An executor for `irstep check --execute`: it turns the IR into C with EmitC, and calls that.

It passes scalars and memrefs of a static shape, and takes at most one result, a scalar.
"""
import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile

C_TYPES = {"i1": ctypes.c_bool, "i8": ctypes.c_int8, "i16": ctypes.c_int16, "i32": ctypes.c_int32,
           "i64": ctypes.c_int64, "index": ctypes.c_ssize_t, "f32": ctypes.c_float,
           "f64": ctypes.c_double}


def build(path, folder):
    """Any failure here ends the script with status 1, so irstep passes over that step."""
    opt = os.environ.get("IRSTEP_MLIR_OPT") or shutil.which("mlir-opt") or "mlir-opt-22"
    emitc = subprocess.check_output([opt, path, "--convert-to-emitc"])
    source = subprocess.check_output([opt.replace("mlir-opt", "mlir-translate"), "--mlir-to-cpp"],
                                     input=emitc)
    headers = b"#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", f"{folder}/program.so", "-x", "c", "-"],
                   input=headers + source, check=True)
    return ctypes.CDLL(f"{folder}/program.so")


def to_c(argument):
    element = C_TYPES[argument["element"]]
    read = float if argument["element"].startswith("f") else int
    numbers = [read(number) for number in argument["values"]]
    return element(*numbers) if argument["kind"] == "scalar" else (element * len(numbers))(*numbers)


def to_json(numbers):
    """JSON has no infinity and no NaN, so floats go as strings."""
    return {"values": [repr(each) if isinstance(each, float) else each for each in numbers]}


def answer(program, call):
    function = program[call["function"]]
    function.restype = C_TYPES[call["results"][0]["element"]] if call["results"] else None
    arguments = [to_c(each) for each in call["arguments"]]
    result = function(*arguments)
    return {"results": [to_json([result])] if call["results"] else [],
            "arguments": [to_json(each) if isinstance(each, ctypes.Array) else None
                          for each in arguments]}


with tempfile.TemporaryDirectory() as scratch:
    compiled = build(sys.argv[1], scratch)
for line in sys.stdin:
    print(json.dumps(answer(compiled, json.loads(line))), flush=True)
