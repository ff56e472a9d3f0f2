"""Projects of many ordinary specs, as mappings from paths to texts."""

import random
import re
from functools import cache
from pathlib import Path

import yaml

LIBRARY = Path(__file__).parents[2] / "specs"
EVERY_OUTPUT = """\
files:
  def: generated/op_host/{name}_def.cpp
  reference: generated/reference/{name}_ref.py
  proto: generated/op_graph/{name}_proto.h
  docs: generated/docs/{name}.md
  infershape: generated/op_host/{name}_infershape.cpp
  cases: generated/cases/ttk_kernel_{name}_st.csv
  readme: generated/readme/{name}/README.md
"""

DTYPES = ["float16", "float32", "bfloat16", "int8", "int32", "int64", "uint8", "bool"]
NAMES = ["x", "weight", "bias", "scale", "mask", "grad", "indices", "offset", "mean", "rstd", "gamma", "beta"]
ATTRS = [
    "axis: {type: int, default: %d}",
    "eps: {type: float, default: 1e-%d}",
    "pads: {type: list_int, default: [%d]}",
]


def made_up_spec(rng, number):
    """About the size of the median public op, and unlike the others in its names, dtypes and settings."""
    first, *others = rng.sample(NAMES, rng.randint(1, 5))
    shapes = ["T", "T", "Index", "float32", "{dtype: T, param_type: optional}"]
    inputs = [f"{first}: {{dtype: T, doc: The input of op {number}.}}", "axes: Index"]
    inputs += [f"{name}: {rng.choice(shapes)}" for name in others]
    attrs = [attr % rng.randint(1, 9) for attr in rng.sample(ATTRS, rng.randint(1, 3))]
    new_line = "\n  "
    return f"""\
op: Op{number}
brief: Computes op {number}.
signatures:
  T: [{", ".join(rng.sample(DTYPES, rng.randint(2, 6)))}]
  Index: [int32, int64]
defaults: {{auto_contiguous: true}}
inputs:
  {new_line.join(inputs)}
outputs:
  y: T
attrs:
  {new_line.join(attrs)}
aicore:
  - socs: [ascend950]
    config: {{dynamic_format: false, opFile.value: op{number}_apt}}
{"  - {socs: [ascend310p], signatures: {T: [float16]}}" * (number % 4 == 0)}
reference: |
  return {first}.astype(np.float64) * {number}
"""


def project_of(specs):
    return {f"specs/op{number}.yaml": text for number, text in enumerate(specs)}


def plain_project(count):
    """Each spec gives a def and a reference file."""
    rng = random.Random(0)
    return project_of(made_up_spec(rng, number) for number in range(count))


@cache
def complete_library_specs():
    """The text and the name of the first input, for each spec of the library that gives every output."""
    found = []
    for path in sorted(LIBRARY.glob("*.yaml")):
        text = path.read_text(encoding="utf-8")
        spec = yaml.safe_load(text)
        if spec.keys() >= {"inputs", "shapes", "reference", "cases"}:
            found.append((text, next(iter(spec["inputs"]))))
    return found


def library_spec(number):
    """A spec of the library with its op and first input renamed, so that no two have the same rule, code or cases."""
    library = complete_library_specs()
    text, first_input = library[number % len(library)]
    text = re.sub(r"^op: \w+", f"op: Op{number}", text, flags=re.MULTILINE)
    return re.sub(rf"(?<![\w.]){first_input}\b", f"{first_input}_{number}", text)


def full_project(count):
    """Each spec has a shape rule and cases, and gives every kind of output."""
    return {"opgen.yaml": EVERY_OUTPUT} | project_of(map(library_spec, range(count)))
