"""Compile generated bindings as one unit against the installed PyTorch, and run their device kernels on the CPU."""

import shutil
from pathlib import Path

import torch

import opgen
from opgen.conventions import aclnn
from support.compiler import cached, gcc
from support.workspace import ROOT

NAMESPACE = "my_ops"
MACRO = ROOT / "tests/binding/recording_macro.h"
PROJECT = f"""\
version: 1
specs: ["*.yaml"]
files:
  binding: "{{name}}_binding.cpp"
  binding_helpers: opgen_torch.h
binding: {{namespace: {NAMESPACE}, include: [{MACRO.name}], macro: RECORD_CALL}}
"""

_TORCH = Path(torch.__file__).parent
_FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-fPIC", "-shared", f"-isystem{_TORCH}/include"]
_LIBRARIES = [f"-L{_TORCH}/lib", "-lc10", "-ltorch_cpu"]


class Extension:
    def __init__(self, cache, folder, paths):
        """Render the specs in `folder`, and load their bindings."""
        (folder / "opgen.yaml").write_text(PROJECT)
        specs = [opgen.load(shutil.copy(path, folder)) for path in paths]
        self.definitions = {}  # of the ops that are bound, by the stem of their files
        files = {}
        for spec in specs:
            rendered = opgen.render(spec)
            files |= rendered
            if f"{spec.path.stem}_binding.cpp" in rendered:
                self.definitions[spec.path.stem] = spec._definition

        files["main.cpp"] = (
            f'#include "{MACRO.name}"\n'
            + "".join(_declaration(aclnn.functions(each.op)[-1]) for each in self.definitions.values())
            + "".join(f'#include "{name}_binding.cpp"\n' for name in self.definitions)
        )
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")

        load_library(cache, "bindings", folder / "main.cpp", [MACRO, *(folder / name for name in sorted(files))])
        self._library = torch.library.Library(NAMESPACE, "IMPL")

    def run_on_cpu(self, op, kernel):
        """Send CPU tensors to the op's device kernel. `kernel` stands for the NPU, and gets what the macro got."""

        def run(*arguments, **keywords):
            result = run_device_kernel(op, *arguments, **keywords)
            kernel(*last_call()[1])
            return result

        self._library.impl(op, run, "CPU")


def load_library(cache, name, main, sources):
    """Compile `main`, which includes `sources`, and load it. Only one process compiles, and only after a change."""

    def build(target):
        gcc(*_FLAGS, f"-I{MACRO.parent}", main, *_LIBRARIES, "-o", target)

    torch.ops.load_library(cached(cache / f"{name}.so", [main, *sources], [*_FLAGS, torch.__version__], build))


def run_device_kernel(op, /, *arguments, **keywords):
    return op.redispatch(torch._C.DispatchKeySet(torch._C.DispatchKey.PrivateUse1), *arguments, **keywords)


def last_call():
    """The name of the aclnn function that was called last, and its arguments."""
    return torch.ops.recording.last_call()


def _declaration(function):
    types = ", ".join(argument.type.value for argument in function.arguments)
    return f"using {function.api} = recording::Function<{types}>;\n"
