"""Time `opgen check` as whole processes, each against a process that does the least that it could.

python tests/bench/speed.py [FOLDER]

With a folder, its first 1,000 specs take the place of the made-up ones.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

OPGEN = [sys.executable, "-m", "opgen"]
IMPORT = [sys.executable, "-c", "import click, jinja2, jsonschema, yaml"]
LOAD = [
    sys.executable,
    "-c",
    "import glob, yaml\nfor path in glob.glob('specs/*.yaml'): yaml.load(open(path, 'rb'), yaml.CSafeLoader)",
]

DTYPES = ["float16", "float32", "bfloat16", "int8", "int32", "int64", "uint8", "bool"]
NAMES = ["x", "weight", "bias", "scale", "mask", "grad", "indices", "offset", "mean", "rstd", "gamma", "beta"]
ATTRS = [
    "axis: {type: int, default: %d}",
    "eps: {type: float, default: 1e-%d}",
    "pads: {type: list_int, default: [%d]}",
]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process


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


def cost(command, folder):
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[-1]} failed")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte)


def measure(texts, baseline, runs):
    """The medians of `check` and of the baseline, which take turns."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "specs").mkdir()
        for number, text in enumerate(texts):
            Path(folder, f"specs/op{number}.yaml").write_text(text, encoding="utf-8")
        cost([*OPGEN, "render"], folder)
        pairs = [(cost([*OPGEN, "check"], folder), cost(baseline, folder)) for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*pairs, strict=True)]


def main(folder=None):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    rng = random.Random(0)
    texts = [made_up_spec(rng, number) for number in range(1000)]
    if folder:
        paths = [path for path in sorted(Path(folder).rglob("*.yaml")) if path.name != "opgen.yaml"]
        texts = [path.read_text(encoding="utf-8") for path in paths[:1000]]
    many = texts * 10 if folder else [made_up_spec(rng, number) for number in range(10_000)]
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores")
    print(f"{'specs':>6}  {'check':>8}  {'baseline':>8}  {'ratio':>5}  {'of CPU':>6}  {'memory':>6}  baseline process")
    for its, baseline, runs in ((texts[:1], IMPORT, 21), (texts, LOAD, 7), (many, LOAD, 3)):
        ours, base = measure(its, baseline, runs)
        print(
            f"{len(its):6,}  {ours.seconds:7.3f}s  {base.seconds:7.3f}s  {ours.seconds / base.seconds:5.2f}  "
            f"{ours.cpu_seconds / base.cpu_seconds:6.2f}  {ours.megabytes:4.0f}MB  "
            + ("imports the four libraries" if baseline is IMPORT else "loads the YAML with libyaml")
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
