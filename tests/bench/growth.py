"""Check that CPU time and memory grow linearly: each kind of input at one size, and at ten times that size.

python tests/bench/growth.py [--rounds N] [WORD]

The start of opgen is not measured. The cost at size 1, which is that of the rest of the input, is subtracted.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import grown
from measure import OPGEN, cost, summarised, warm_costs, write_files
from projects import full_project, plain_project

FACTOR = 10
LIMIT = 12  # linear is 10, and the rest allows for noise
LEAST_SECONDS = 0.03  # a smaller rise is lost in the noise
LEAST_MEGABYTES = 4  # a smaller rise is lost in how memory is allocated, so it counts as this much


class Growth(NamedTuple):
    name: str
    size: int  # ten times this must be within docs/commands.md
    files: Callable  # from a size to a mapping of paths to texts
    command: str
    expected: str  # in the command's output
    prepare: Callable | None = None  # it gets the folder


def ops(count, files_of_op):
    """Several ops that all have the size, where one alone is too quick to measure."""
    return lambda size: {name: text for number in range(count) for name, text in files_of_op(number, size).items()}


def render(folder):
    cost([*OPGEN, "render"], folder)


def write_baseline(folder):
    cost([*OPGEN, "lint", ".", "--write-baseline"], folder)


def with_new_attribute(spec):
    return spec.replace("\naicore:", "\n  added: {type: int, default: 0}\naicore:")


def old_and_new(size):
    old = plain_project(size)
    return {f"old/{name}": text for name, text in old.items()} | {
        f"new/{name}": with_new_attribute(text) for name, text in old.items()
    }


def commit_and_change(folder):
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=Add the specs"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True)
    for path in folder.glob("specs/*.yaml"):
        path.write_text(with_new_attribute(path.read_text(encoding="utf-8")), encoding="utf-8")


def defs(size):
    return ops(size, grown.def_tensors)(4)


CHECK = {"command": "check", "expected": "up to date", "prepare": render}
# Worker processes start at 64 files and take time themselves, so a row that crosses that number reads a little high.
GROWTHS = [
    Growth("specs with def and reference", 64, plain_project, **CHECK),
    Growth("specs with every output", 22, full_project, **CHECK),
    Growth("statements in a shape rule", 70, ops(10, grown.rule_statements), **CHECK),
    Growth("cases in a spec", 100, ops(8, grown.cases), **CHECK),
    Growth("signatures", 400, ops(4, grown.signatures), **CHECK),
    Growth("tensors in a spec", 100, ops(4, grown.tensors), **CHECK),
    Growth("attributes in a spec", 100, ops(8, grown.attributes), **CHECK),
    Growth("sentences of prose", 300, ops(4, grown.prose), **CHECK),
    Growth("functions around a region", 1500, ops(20, grown.code_around_region), **CHECK),
    Growth("regions in one file", 64, ops(1, grown.regions_in_one_file), **CHECK),
    Growth("README sections around a region", 1000, ops(10, grown.text_around_readme_region), **CHECK),
    Growth("tensors in a def", 80, ops(4, grown.def_tensors), "lint .", "4 files checked"),
    Growth("README sections", 1000, ops(10, grown.readme_text), "lint .", "readme-dtypes"),
    Growth("README table rows", 80, ops(4, grown.readme_rows), "lint .", "readme-dtypes"),
    Growth("test CSV rows", 5000, ops(1, grown.csv_rows), "lint .", "csv-signature"),
    Growth("kernel list entries", 4000, ops(2, grown.kernel_list_entries), "lint .", "kernel list has int8"),
    Growth("tensors in a prototype", 80, ops(4, grown.prototype_tensors), "lint .", "proto-dtypes"),
    Growth("prototypes in a header", 400, ops(6, grown.prototypes_in_header), "lint .", "proto-dtypes"),
    Growth("CMakeLists commands", 1500, ops(5, grown.cmake_commands), "lint .", "cmake-chip"),
    Growth("baseline entries", 100, ops(4, grown.findings), "lint . --strict", "in the baseline", write_baseline),
    Growth("unused baseline entries", 2000, ops(1, grown.unused_baseline_entries), "lint .", "unused-baseline-entry"),
    Growth("specs in two folders", 20, old_and_new, "diff old new", "added"),
    Growth("specs since a revision", 20, plain_project, "diff --against HEAD", "added", commit_and_change),
    Growth("defs", 15, defs, "import . -o specs --force", "written, 0 refused"),
    Growth("cases to run", 100, ops(4, grown.cases), "test --no-torch", "4 of 4 specs passed"),
]


def measure(growth, rounds):
    """The costs at size 1, at the size, and at ten times the size. The least of several is the least disturbed."""
    with tempfile.TemporaryDirectory() as root:
        sizes = {"warm_up": 1, "start": 1, "usual": growth.size, "large": FACTOR * growth.size}
        for name, size in sizes.items():
            write_files(Path(root, name), growth.files(size))
            if growth.prepare:
                growth.prepare(Path(root, name))
        warm_up, *folders = (Path(root, name) for name in sizes)
        costs = warm_costs(growth.command, warm_up, folders * rounds)
        for folder in folders[1:]:
            output = Path(f"{folder}.log").read_text(encoding="utf-8")
            if growth.expected not in output:
                sys.exit(f"{output[-2000:]}\n{growth.name}: opgen did not print '{growth.expected}'")
    return [summarised(costs[index :: len(folders)], min) for index in range(len(folders))]


def row(growth, start, usual, large):
    seconds = [each.cpu_seconds - start.cpu_seconds for each in (usual, large)]
    megabytes = [max(each.megabytes - start.megabytes, LEAST_MEGABYTES) for each in (usual, large)]
    time_ratio, memory_ratio = seconds[1] / max(seconds[0], LEAST_SECONDS), megabytes[1] / megabytes[0]
    if max(time_ratio, memory_ratio) > LIMIT:
        verdict = f"OVER {LIMIT}"
    elif seconds[0] < LEAST_SECONDS:
        verdict = "too quick to judge"
    else:
        verdict = "linear"
    return (
        f"{growth.command.split()[0] + ': ' + growth.name:<40}{growth.size:6,}  "
        f"{start.cpu_seconds:6.2f}{usual.cpu_seconds:6.2f}{large.cpu_seconds:6.2f}{time_ratio:7.1f}  "
        f"{start.megabytes:6.0f}{usual.megabytes:6.0f}{large.megabytes:6.0f}{memory_ratio:7.1f}  {verdict}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("word", nargs="?", default="", help="run only the rows that have this in their name")
    parser.add_argument("--rounds", type=int, default=2, help="how often to run each size; more gives less noise")
    arguments = parser.parse_args()

    print(f"\nGrowth from size n to 10n, after subtracting the cost at size 1. Linear is {FACTOR} times.")
    print(f"{'':48}{'CPU seconds':^25}  {'peak MB':^25}")
    sizes = f"{'1':>6}{'n':>6}{'10n':>6}{'times':>7}"
    print(f"{'':40}{'n':>6}  {sizes}  {sizes}")
    for growth in GROWTHS:
        if arguments.word in growth.name:
            print(row(growth, *measure(growth, arguments.rounds)), flush=True)
    print("A busy machine can push a row over. To confirm one: python tests/bench/growth.py --rounds 9 WORD\n")


if __name__ == "__main__":
    main()
