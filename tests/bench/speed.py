"""Time opgen against its speed targets. The work and its baseline are whole processes that take turns.

python tests/bench/speed.py [--ops-nn CHECKOUT] [FOLDER]
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from measure import OPGEN, cost, summarised, write_files
from projects import full_project, plain_project, project_of

SPECS = 1000

IMPORT = "import click, jinja2, jsonschema, yaml"
LOAD = "import glob, yaml\nfor path in glob.glob('specs/*.yaml'): yaml.load(open(path, 'rb'), yaml.CSafeLoader)"
# It is given the paths, so the search for them is not part of the baseline.
PARSE = """\
import json, sys, tree_sitter, tree_sitter_cpp
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
for path in open(sys.argv[1], encoding='utf-8').read().splitlines():
    parse = json.loads if path.endswith('.json') else parser.parse
    parse(open(path, 'rb').read())
"""
PARSED_FILES = ("*_def.cpp", "op_graph/*_proto*.h", "op_host/config/*/*_binary.json")


class Target(NamedTuple):
    work: str
    baseline: str
    limit: float  # for the ratio of CPU times
    aim: float | None = None


PLAIN = Target("check, 1,000 specs with def and reference", "loading their YAML", 7, aim=5)
FULL = Target("check, 1,000 specs with rules, cases and every output", "loading their YAML", 15)
SINGLE = Target("check, one spec", "importing the four libraries", 1.2, aim=1)
LINT = Target("lint on ops-nn, with each op's other files", "parsing the defs, prototypes and kernel lists", 6)


def compare(work, baseline, folder, rounds):
    """The medians of both. They take turns, so that a slow moment affects them alike."""
    pairs = [(cost([*OPGEN, *work], folder), cost([sys.executable, "-c", *baseline], folder)) for _ in range(rounds)]
    return [summarised(costs, statistics.median) for costs in zip(*pairs, strict=True)]


def time_check(project, baseline, rounds):
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), project)
        cost([*OPGEN, "render"], folder)
        return compare(["check"], [baseline], folder, rounds)


def time_lint(checkout, rounds):
    paths = [path.relative_to(checkout) for pattern in PARSED_FILES for path in checkout.rglob(pattern)]
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "paths.txt")
        listing.write_text("".join(f"{path}\n" for path in paths), encoding="utf-8")
        return compare(["lint", "."], [PARSE, listing], checkout, rounds)


def verdict(name, bound, ratio):
    return f"{name} {bound} {'met' if ratio <= bound else 'MISSED'}"


def print_row(target, work, baseline):
    ratio = work.cpu_seconds / baseline.cpu_seconds
    verdicts = [verdict("target", target.limit, ratio)]
    if target.aim:
        verdicts.append(verdict("aim", target.aim, ratio))
    print(f"\n{target.work}: {ratio:.2f} times the CPU time; {', '.join(verdicts)}")
    for label, spent in (("opgen", work), (target.baseline, baseline)):
        print(f"  {spent.cpu_seconds:7.3f} s CPU  {spent.seconds:7.3f} s wall  {spent.megabytes:4.0f} MB  {label}")


def specs_in(folder):
    paths = [path for path in sorted(folder.rglob("*.yaml")) if path.name != "opgen.yaml"]
    return [path.read_text(encoding="utf-8") for path in paths]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, help="its specs replace the made-up ones in rows 1 and 3")
    parser.add_argument("--ops-nn", type=Path, metavar="CHECKOUT", help="a checkout of ops-nn, for the lint row")
    arguments = parser.parse_args()
    if arguments.ops_nn and not arguments.ops_nn.is_dir():
        parser.error(f"{arguments.ops_nn} is not a folder")

    plain, single = plain_project(SPECS), plain_project(1)
    if arguments.folder:
        specs = specs_in(arguments.folder)
        if len(specs) < SPECS:
            parser.error(f"{arguments.folder} has {len(specs):,} specs, and {SPECS:,} are needed")
        plain, single = project_of(specs[:SPECS]), project_of(specs[:1])

    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores. Medians; memory is that of the largest process.")
    print_row(PLAIN, *time_check(plain, LOAD, rounds=5))
    print_row(FULL, *time_check(full_project(SPECS), LOAD, rounds=3))
    print_row(SINGLE, *time_check(single, IMPORT, rounds=21))
    if arguments.ops_nn:
        print_row(LINT, *time_lint(arguments.ops_nn, rounds=3))
    else:
        print(f"\n{LINT.work}: NOT RUN. It needs a checkout: make bench OPS_NN=path")


if __name__ == "__main__":
    main()
