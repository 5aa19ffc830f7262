"""Stands in for the *-opt tool of a compiler that is a Python package, through its own library.

Usage: irstep-library-opt.py [--library=PATH]... FILE [--pass-pipeline=TEXT] [--print-program]

It parses FILE, runs the passes and prints the IR. PATH is a file of the package that has MLIR in it.
Of several, the first that can parse FILE and has the passes is used. With none, the package is mlir.
A PATH that is a program is the last resort, and is run as an *-opt tool.

--print-program runs no pass. It prints one line of Python that does the same for sys.argv[1] and
needs nothing of irstep, and on a second line the package's name and version.
"""
import argparse
import itertools
import json
import re
import sys
import types
from pathlib import Path

# What a package needs before it parses its dialects or names its passes. A line that fails, as in
# another release, is left out.
SETUP = {
    "jaxlib.mlir": ["from jaxlib.mlir.dialects import mhlo; mhlo.register_mhlo_passes()",
                    "from jaxlib.mlir.dialects import stablehlo; stablehlo.register_stablehlo_passes()"],
    "torch_mlir": ["from torch_mlir.dialects import torch; torch.register_dialect(context)"],
}


class Refusal(Exception):
    """Why a package cannot do the job."""


class Program:
    """Python that runs as it is written, so that what is printed is what was tried."""

    def __init__(self):
        self.lines, self.names = [], {}

    def do(self, line):
        exec(line, self.names)
        self.lines.append(line)

    def attempt(self, line):
        try:
            self.do(line)
        except Exception:
            return False
        return True


def literal(value):
    """A RUN line is in single quotes."""
    return json.dumps(value) if isinstance(value, str) else repr(value)


def passes_of(pipeline):
    """The name and the options of each pass, without the ops that it is nested in."""
    found, depth, start = [], 0, 0
    for at, letter in enumerate(pipeline + ","):
        depth += (letter == "{") - (letter == "}")
        if depth == 0 and letter in "(),":
            name, _, options = pipeline[start:at].strip().partition("{")
            if name and letter != "(":
                found.append((name, dict(re.findall(r"([\w-]+)=(\{.*?\}|\S*)", options[:-1]))))
            start = at + 1
    return found


class TritonPasses:
    """Triton parses no pipeline. It has a function for each pass, whose arguments have no names. So
    each is tried on a spare pass manager, which then tells the pass and its options."""

    def __init__(self, program):
        self.new_manager = lambda: program.names["lib"].ir.pass_manager(program.names["context"])
        self.functions = {}
        self.search(program.names["lib"], "lib")

    def search(self, module, path):
        for name, member in vars(module).items():
            if isinstance(member, types.ModuleType):
                self.search(member, f"{path}.{name}")
            elif callable(member) and ".passes." in f"{path}.":
                for rest in re.findall(r"\(\w+: [\w.]*pass_manager(.*)\) ->", member.__doc__ or ""):
                    kinds = [bool if "bool" in each else int if "int" in each.lower() else str
                             for each in re.findall(r"\w+: ([^,]+)", rest)]
                    for pass_name, _ in self.made_by(member, [kind() for kind in kinds]):
                        self.functions.setdefault(pass_name, []).append((f"{path}.{name}", member, kinds))

    def made_by(self, function, arguments):
        manager = self.new_manager()
        try:
            function(manager, *arguments)
        except (TypeError, RuntimeError):
            return []
        return passes_of(manager.get_pipeline_str())

    @staticmethod
    def values(options, kind):
        """The options that can be an argument of that type."""
        for name, text in options.items():
            if kind is str:
                yield name, text
            elif kind is bool and text in ("true", "false"):
                yield name, text == "true"
            elif kind is int and re.fullmatch(r"-?\d+", text):
                yield name, int(text)

    def call(self, name, options):
        if name not in self.functions:
            raise Refusal(f"it has no function that adds the pass {name}")
        for path, function, kinds in self.functions[name]:
            for choice in itertools.product(*(list(self.values(options, kind)) for kind in kinds)):
                arguments = list(dict(choice).values())
                made = self.made_by(function, arguments) if len(arguments) == len(kinds) else []
                if len(made) == 1 and options.items() <= made[0][1].items():
                    return f"{path}({', '.join(['passes', *map(literal, arguments)])})"
        raise Refusal(f"no arguments of {path} are known to give the pass {name} its options")


def prepare_triton(program, options):
    program.do("import sys, triton._C.libtriton as lib")
    program.do("context = lib.ir.context()")
    for name, part in sorted(vars(program.names["lib"]).items(), key=lambda each: each[0] != "ir"):
        if hasattr(part, "load_dialects"):
            program.attempt(f"lib.{name}.load_dialects(context)")
    if options.mlir_print_op_generic:
        raise Refusal("it cannot print the generic form")
    program.do("passes = lib.ir.pass_manager(context)")
    wanted = passes_of(options.pass_pipeline)
    known = TritonPasses(program) if wanted else None
    for name, its_options in wanted:
        program.do(known.call(name, its_options))
    program.do("module = lib.ir.parse_mlir_module(sys.argv[1], context)")
    takes_label = "str" in program.names["passes"].run.__doc__
    return ['passes.run(module, "")' if takes_label else "passes.run(module)", "print(module.str_nodebug())"]


def prepare_bindings(program, package, options):
    program.do(f"import sys; from {package} import ir, passmanager")
    is_jax = package == "jaxlib.mlir"
    program.do("from jax.interpreters.mlir import make_ir_context; context = make_ir_context()"
               if is_jax else "context = ir.Context()")
    for line in SETUP.get(package, [f"import {package}; {package}.register_dialects(context)"]):
        program.attempt(line)
    pipeline = options.pass_pipeline
    if not pipeline.startswith("builtin.module("):
        pipeline = f"builtin.module({pipeline})"
    try:
        program.do(f"passes = passmanager.PassManager.parse({literal(pipeline)}, context)")
    except ValueError as error:
        raise Refusal(re.sub(r"^.*?error: ", "", str(error)).partition("\n")[0]) from None
    parse = "module = ir.Module.parse(open(sys.argv[1]).read(), context)"
    if not program.attempt(parse):
        # JAX has dialects that Python cannot register, and its passes must know them.
        if not is_jax:
            program.do("context.allow_unregistered_dialects = True")
        program.do(parse)
    return ["passes.run(module.operation)",
            "module.operation.print(print_generic_op_form=True)" if options.mlir_print_op_generic else "print(module)"]


def prepare_program(program, path, options):
    program.do("import os, sys")
    flags = [f"--pass-pipeline={options.pass_pipeline}"] * bool(options.pass_pipeline)
    flags += ["--mlir-print-op-generic"] * options.mlir_print_op_generic
    return [f"os.execv({literal(str(path))}, [{', '.join([literal(path.name), 'sys.argv[1]', *map(literal, flags)])}])"]


def package_of(library):
    """The package that has the modules ir and passmanager, or triton, or None."""
    for root in sorted((Path(each).resolve() for each in sys.path if each), reverse=True):
        if root in library.parents:
            parts = library.relative_to(root).parts
            if "_mlir_libs" in parts:
                return ".".join(parts[:parts.index("_mlir_libs")])
            return {"triton": "triton", "jaxlib": "jaxlib.mlir"}.get(parts[0])
    # An editable install is on no path.
    return "triton" if library.name.startswith("libtriton") else None


def version_of(package):
    from importlib import metadata
    for distribution in metadata.distributions():
        if any(file.parts[:package.count(".") + 1] == tuple(package.split(".")) for file in distribution.files or ()):
            return f"{distribution.metadata['Name']} {distribution.version}"
    return package


def as_diagnostics(error, path):
    """As an *-opt tool prints them. The bindings call every input "-"."""
    text = re.sub(r"^Unable to parse module assembly:\n", "", str(error))
    return re.sub(r'(?m)^ ?(\w+): "-":(\d+:\d+):', lambda at: f"{path}:{at[2]}: {at[1]}:", text)


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("file")
    parser.add_argument("--library", action="append", type=Path, default=[])
    parser.add_argument("--pass-pipeline", default="")
    parser.add_argument("--print-program", action="store_true")
    parser.add_argument("--mlir-print-op-generic", action="store_true")
    options = parser.parse_args()
    sys.argv[1:] = [options.file]
    packages = [package_of(library) for library in options.library] or ["mlir"]
    complaints = [f"{library} is in no package through which {sys.executable} can run passes"
                  for library, package in zip(options.library, packages) if not package]
    for package in filter(None, dict.fromkeys(packages)):
        program = Program()
        try:
            ending = (prepare_triton(program, options) if package == "triton"
                      else prepare_bindings(program, package, options))
            break
        except (Refusal, ImportError) as error:
            complaints.insert(0, f"{package}: {error}")
        except Exception as error:
            complaints.insert(0, f"{as_diagnostics(error, options.file)}\n{package} cannot parse this IR")
    else:
        path = next((each for each in options.library if ".so" not in each.suffixes), None)
        if not path:
            sys.exit("\n".join(complaints))
        program, package = Program(), path.name
        ending = prepare_program(program, path, options)
    if options.print_program:
        print("; ".join(program.lines + ending), version_of(package), sep="\n")
        return
    try:
        program.do("; ".join(ending))
    except Exception as error:
        sys.exit(as_diagnostics(error, options.file))


main()
