"""Time generated InferShape functions against plain hand-written ones, at -O2.

python tests/bench/inference.py

Where valgrind is installed, it also counts instructions, which a busy machine does not change.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

import opgen

SOURCES = Path(__file__).with_suffix("")
RULES = {
    "Copy": "y = x",
    "Broadcast": "y = broadcast(x, w)",
    "Reduction": "y = reduce(x, axes, keep)",
    "Matmul": "x: [*batch, M, K]\nw: [K, N]\ny = [*batch, M, N]",
}
SPEC = {
    "inputs": {"x": "float32", "w": "float32"},
    "outputs": {"y": "float32"},
    "attrs": {"axes": "list_int", "keep": "bool"},
    "aicore": [{"socs": ["ascend950"]}],
}
TIMED_CALLS = 200_000
COUNTED_CALLS = 20_000
ROUNDS = 60


def build(folder):
    sources = sorted(SOURCES.glob("*.cpp"))
    for op, rule in RULES.items():
        spec = folder / f"{op}.yaml"
        spec.write_text(yaml.safe_dump({"op": op, **SPEC, "shapes": rule}, sort_keys=False), encoding="utf-8")
        for name, text in opgen.render(opgen.load(spec)).items():
            (folder / Path(name).name).write_text(text, encoding="utf-8")
    sources += sorted(folder.glob("*_infershape.cpp"))
    subprocess.run(["g++", "-std=c++17", "-O2", f"-I{SOURCES}", *sources, "-o", folder / "main"], check=True)
    return folder / "main"


def nanoseconds(program, ops):
    """The best time of each op. They take turns, so that a slow moment affects them alike."""
    times = {op: [] for op in ops}
    shapes = set()
    for _ in range(ROUNDS):
        for op in ops:
            time, *shape = subprocess.check_output([program, op, str(TIMED_CALLS)], text=True).split()
            times[op].append(float(time))
            shapes.add(tuple(shape))
    assert len(shapes) == 1, f"{ops} give different shapes: {shapes}"
    return [min(times[op]) for op in ops]


def instructions(program, op):
    """For one call. The difference between two runs leaves out the program's start."""
    totals = []
    for calls in (COUNTED_CALLS, 2 * COUNTED_CALLS):
        command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={program}.out", program, op, str(calls)]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        totals.append(int(re.search(r"Collected : (\d+)", report)[1]))
    return (totals[1] - totals[0]) / COUNTED_CALLS


def main():
    print("Generated InferShape against hand-written. The limit is 2 times, and the aim is 1.2.")
    with tempfile.TemporaryDirectory() as folder:
        program = build(Path(folder))
        for op in RULES:
            ops = [op, f"{op}ByHand"]
            generated, by_hand = nanoseconds(program, ops)
            line = f"{op:<10} {generated:5.1f} ns against {by_hand:5.1f}: {generated / by_hand:.2f} times"
            if shutil.which("valgrind"):
                generated, by_hand = (instructions(program, each) for each in ops)
                line += f"   {generated:3.0f} instructions against {by_hand:3.0f}: {generated / by_hand:.2f} times"
            print(line)


if __name__ == "__main__":
    main()
