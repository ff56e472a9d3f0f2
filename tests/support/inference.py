"""Compile generated inference with sanitizers against opgen's stand-in, and call it through opgen's driver.

An op is given as the mapping that its YAML holds. The layout of a call is taken from that mapping and not from
opgen's model, so that a wrong index in the model cannot cancel out.
"""

import itertools
from dataclasses import dataclass, replace

import yaml

import opgen
from opgen.model.terms import INFER_WORDS
from opgen.native import toolchain
from opgen.native.answers import Accepted, Crashed
from opgen.native.session import Session
from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Interface, Type
from support.compiler import INCLUDE, cached, gcc

STAND_IN = INCLUDE / "inference"  # CANN's names for the stand-in's headers
HEADER = "opgen_shapes.h"
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wpedantic", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

_ATTRIBUTE_TYPES = {"int": Type.INT, "dtype": Type.INT, "bool": Type.BOOL, "float": Type.FLOAT, "string": Type.STRING}
_ATTRIBUTE_TYPES |= {"list_int": Type.INTS, "list_bool": Type.BOOLS, "list_float": Type.FLOATS}
_ATTRIBUTE_TYPES |= {"list_list_int": Type.SHAPES}
_MISSING = "the missing part"  # the last attribute, which is for watcher.cpp


@dataclass(frozen=True)
class Answer:
    # For each output a shape, a dtype or `[min, max]`, or a list of them. None if the call was rejected.
    outputs: dict | None
    log: str
    allocations: int
    data_dependencies: list[str]
    is_registered: bool


@dataclass(frozen=True)
class Request:
    spec: dict
    call: object  # a Call
    function: str = "shape"  # or "dtype" or "range"
    dtypes: dict | None = None  # of the inputs; otherwise a tensor's own, int64 if it has integers, or float32
    missing: str = "nothing"  # the part of the context to make null: see `Remove` in watcher.cpp
    largest: object = None  # for "range": a Call with the largest shapes, where `call` has the smallest

    def bounds(self):
        """The smallest and the largest call, as the driver gets them."""
        inputs = {
            name: tuple(
                replace(tensor, dtype=(self.dtypes or {}).get(name, tensor.dtype))
                for tensor in self.call.tensors_of(name)
            )
            for name in self.call.inputs
        }
        attrs = {name: _as_tuples(self.call.attrs[name]) for name in self.spec.get("attrs", {})}
        call = replace(self.call, inputs=inputs, attrs=attrs | {_MISSING: self.missing})
        return call, self.largest or call


def generate(folder, spec):
    """Write the spec, its inference and the header into the folder, and return the path of the inference."""
    # With a project file, the C++ names its spec by a relative path, and so is the same in every folder.
    (folder / "opgen.yaml").write_text("version: 1\nspecs: ['*.yml']\n")
    spec_path = folder / f"{spec['op']}.yml"
    spec_path.write_text(yaml.safe_dump(spec, sort_keys=False), encoding="utf-8")
    outputs = opgen.render(opgen.load(spec_path))
    [code] = [text for name, text in outputs.items() if name.endswith("_infershape.cpp")]
    (folder / HEADER).write_text(outputs[f"generated/op_host/{HEADER}"], encoding="utf-8")
    path = spec_path.with_suffix(".cpp")
    path.write_text(code, encoding="utf-8")
    return path


def precompiled(folder, flags):
    """The flags, and those for a precompiled stand-in. It saves time when many files are compiled one by one."""
    header = folder / "precompiled.h"
    header.write_text('#include "register/op_impl_registry.h"\n')
    gcc(*flags, "-x", "c++-header", header, "-o", f"{header}.gch")
    return [*flags, "-include", header]


class Program:
    def __init__(self, path):
        self.path = path

    def run(self, requests):
        """The answer to each request. A crash or a sanitizer's report fails the test."""
        with Session(self.path, self.path, timeout=60) as session:
            batches = itertools.groupby(requests, lambda request: (request.spec, request.function))
            return [answer for key, batch in batches for answer in _answers(session, *key, list(batch))]

    def answer(self, request):
        return self.run([request])[0]


def _answers(session, spec, function, requests):
    registration = session.registrations[spec["op"]]
    dependencies = [list(spec["inputs"])[index] for index in sorted(registration.value_inputs)]
    if INFER_WORDS[function] not in registration.functions:
        return [Answer(None, "", 0, dependencies, is_registered=False)] * len(requests)

    bounds = [request.bounds() for request in requests]
    if function == "range":
        replies = session.infer_ranges(spec["op"], _interface(spec), bounds)
    else:
        infer = session.infer_shapes if function == "shape" else session.infer_dtypes
        replies = infer(spec["op"], _interface(spec), [call for call, _ in bounds])

    answers = []
    for request, reply in zip(requests, replies, strict=True):
        assert not isinstance(reply, Crashed), f"{request}\n{reply.reason}\n{reply.printed}"
        *log, allocations = reply.messages
        outputs = _outputs(spec, reply.outputs) if isinstance(reply, Accepted) else None
        answers.append(Answer(outputs, "\n".join(log), int(allocations), dependencies, is_registered=True))
    return answers


def _interface(spec):
    def tensors(side):  # the driver takes the number of tensors from the call
        return tuple(DeclaredTensor(name, index, Arity.DYNAMIC) for index, name in enumerate(spec[side]))

    types = {name: given if isinstance(given, str) else given["type"] for name, given in spec.get("attrs", {}).items()}
    types[_MISSING] = "string"
    attributes = tuple(Attribute(name, index, _ATTRIBUTE_TYPES[types[name]]) for index, name in enumerate(types))
    return Interface(tensors("inputs"), tensors("outputs"), attributes)


def _outputs(spec, results):
    outputs = {}
    for name, declared in spec["outputs"].items():
        if isinstance(declared, dict) and declared.get("param_type") == "dynamic":
            outputs[name] = _as_lists(results[name])
        elif results[name]:
            outputs[name] = _as_lists(results[name][0])
    return outputs


def _as_tuples(value):
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value


def _as_lists(value):
    return list(map(_as_lists, value)) if isinstance(value, tuple) else value


def build(cache, folder, specs):
    """One program with the inference of all the specs. It is built again only when its sources change."""
    paths = [generate(folder, spec) for spec in specs]
    runtime_files = [
        path for each in (toolchain.STAND_IN, toolchain.DRIVER, STAND_IN) for path in sorted(each.rglob("*.*"))
    ]

    def build_runtime(target):
        # One translation unit, so that the standard library is parsed once.
        includes = "".join(f'#include "{path}"\n' for path in runtime_files if path.suffix == ".cpp")
        (folder / "runtime.cpp").write_text(includes, encoding="utf-8")
        gcc(
            "-std=c++17",
            "-fsanitize=address",
            "-iquote",
            toolchain.STAND_IN,
            "-c",
            folder / "runtime.cpp",
            "-o",
            target,
        )

    def build_program(target):
        runtime = cached(cache / "inference.o", runtime_files, SANITIZERS, build_runtime)
        (folder / "main.cpp").write_text("".join(f'#include "{path}"\n' for path in paths), encoding="utf-8")
        gcc("-std=c++11", *WARNINGS, *SANITIZERS, f"-I{STAND_IN}", folder / "main.cpp", runtime, "-o", target)

    sources = [*runtime_files, folder / HEADER, *paths]
    return Program(cached(cache / f"inference-{specs[0]['op']}", sources, WARNINGS + SANITIZERS, build_program))
