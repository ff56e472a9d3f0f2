"""Compile generated inference with sanitizers against the stand-in in tests/include/infershape, and call it.

An op is given as the mapping that its YAML holds. The layout of a call is taken from that mapping and not from
opgen's model, so that a wrong index in the model cannot cancel out.
"""

import fcntl
import hashlib
import json
import struct
import subprocess
from dataclasses import dataclass

import yaml

import opgen
from opgen.model.vocabulary import DTYPE_NAMES, DTYPES
from opgen.shapes.call import TensorCase
from support.compiler import INCLUDE, gcc

STAND_IN = INCLUDE / "infershape"
HEADER = "opgen_shapes.h"
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wpedantic", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

# The codes of the `struct` module.
_ATTRIBUTE_CODES = {"int": "q", "dtype": "q", "bool": "?", "float": "f"}
_DTYPE_CODES = {"int8": "b", "int16": "h", "int32": "i", "int64": "q"}
_DTYPE_CODES |= {f"u{name}": code.upper() for name, code in _DTYPE_CODES.items()}


@dataclass(frozen=True)
class Answer:
    outputs: dict | None  # a shape or a dtype for each output, or a list of them; None if the call was rejected
    log: str
    allocations: int
    data_dependencies: list[str]
    is_registered: bool


@dataclass(frozen=True)
class Request:
    spec: dict
    call: object  # a Call
    function: str = "shape"  # or "dtype"
    dtypes: dict | None = None  # of the inputs; otherwise int64 where a tensor has integers, and float32 elsewhere
    missing: str = "nothing"  # the part of the context to make null: see `Remove` in stand_in.cpp

    def line(self):
        inputs = [_list(self._tensors(name)) for name in self.spec["inputs"]]
        counts = [self._output_count(name) for name in self.spec["outputs"]]
        attributes = []
        for name, declared in self.spec.get("attrs", {}).items():
            attribute_type = declared if isinstance(declared, str) else declared["type"]
            attributes.append(_attribute(attribute_type, self.call.attrs[name]))
        return f"{self.function} {self.spec['op']} {self.missing} {_list(inputs)} {_list(counts)} {_list(attributes)}\n"

    def answer(self, printed, log):
        outputs = None
        if printed["is_registered"] and printed["status"] == 0:
            is_shape = self.function == "shape"
            outputs = self._by_output(printed["shapes"] if is_shape else [DTYPE_NAMES[n] for n in printed["dtypes"]])
        dependencies = [list(self.spec["inputs"])[index] for index in printed["data_dependencies"]]
        return Answer(outputs, log, printed["allocations"], dependencies, printed["is_registered"])

    def _tensors(self, name):
        given = self.call.inputs.get(name, [])
        encoded = []
        for tensor in [given] if isinstance(given, TensorCase) else given:
            is_constant = tensor.value is not None
            has_integers = is_constant and all(isinstance(each, int) for each in tensor.value)
            dtype = (self.dtypes or {}).get(name, "int64" if has_integers else "float32")
            data = _bytes(_DTYPE_CODES.get(dtype, "f"), tensor.value or [])
            encoded.append(f"{DTYPES[dtype]} {tensor.format or 'ND'} {_list(tensor.shape)} {int(is_constant)} {data}")
        return encoded

    def _output_count(self, name):
        return self.call.output_counts.get(name, 1)

    def _by_output(self, results):
        outputs = {}
        for name, declared in self.spec["outputs"].items():
            count = self._output_count(name)
            own, results = results[:count], results[count:]
            if isinstance(declared, dict) and declared.get("param_type") == "dynamic":
                outputs[name] = own
            elif own:
                outputs[name] = own[0]
        return outputs


def _list(items):
    return " ".join(map(str, [len(items), *items]))


def _bytes(code, values):
    return _list(struct.pack(f"{len(values)}{code}", *values))


def _attribute(attribute_type, value):
    if attribute_type == "string":
        return f"one 1 {_list([*value.encode(), 0])} 0"
    code = _ATTRIBUTE_CODES[attribute_type.rpartition("_")[2]]
    depth = attribute_type.count("list_")
    kind, rows = [("one", [[value]]), ("list", [value]), ("lists", value)][depth]
    return f"{kind} {_list([_bytes(code, row) for row in rows])} {struct.calcsize(code)}"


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


class Program:
    def __init__(self, path):
        self.path = path

    def run(self, requests):
        """The answer to each request. A crash or a sanitizer's report fails the test."""
        text = "".join(request.line() for request in requests)
        process = subprocess.run([self.path], input=text.encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        answers, log = [], ""
        for line in process.stdout.decode(errors="replace").splitlines():
            if line.startswith("ANSWER "):
                answers.append(requests[len(answers)].answer(json.loads(line.removeprefix("ANSWER ")), log.strip()))
                log = ""
            else:
                log += line + "\n"
        assert process.returncode == 0, f"{requests[len(answers) :][:1]}\n{log[:3000]}"
        assert len(answers) == len(requests)
        return answers

    def answer(self, request):
        return self.run([request])[0]


def build(cache, folder, specs):
    """One program with the inference of all the specs. It is built again only when its sources change."""
    paths = [generate(folder, spec) for spec in specs]
    stand_in_files = [*sorted(STAND_IN.rglob("*.*")), INCLUDE / "graph/types.h"]

    def build_stand_in(target):
        sources = sorted(STAND_IN.glob("*.cpp"))
        # One translation unit, so that the standard library is parsed once.
        (folder / "stand_in.cpp").write_text("".join(f'#include "{source}"\n' for source in sources))
        gcc("-std=c++17", "-fsanitize=address", f"-I{STAND_IN}", "-c", folder / "stand_in.cpp", "-o", target)

    def build_program(target):
        stand_in = _cached(cache / "inference.o", stand_in_files, build_stand_in)
        (folder / "main.cpp").write_text("".join(f'#include "{path}"\n' for path in paths), encoding="utf-8")
        gcc("-std=c++11", *WARNINGS, *SANITIZERS, f"-I{STAND_IN}", folder / "main.cpp", stand_in, "-o", target)

    sources = [*stand_in_files, folder / HEADER, *paths]
    return Program(_cached(cache / f"inference-{specs[0]['op']}", sources, build_program))


def _cached(target, sources, make):
    digest = hashlib.sha256(subprocess.check_output(["g++", "--version"]) + repr(WARNINGS + SANITIZERS).encode())
    for source in sources:
        digest.update(source.read_bytes())
    stamp = target.with_name(f"{target.name}.digest")
    with target.with_name(f"{target.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != digest.hexdigest():
            stamp.unlink(missing_ok=True)
            make(target)
            stamp.write_text(digest.hexdigest())
    return target
