"""Time opgen beside its last release. Both run as whole processes, and take turns.

python tests/bench/speed.py RELEASE [--ops-nn CHECKOUT] [--rounds N]
"""

import argparse
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from measure import OPGEN, cost, summarised, write_files
from projects import EVERY_OUTPUT, complete_library_specs, full_project, library_spec, plain_project, project_of

SPECS = 1000


class Row(NamedTuple):
    title: str
    command: str
    measure: str  # the field of `Cost` that the target is about
    target: float  # the most that it may be, as a share of the release's


PLAIN = Row("check, 1,000 specs with def and reference", "check", "cpu_seconds", 0.75)
FULL = Row("check, 1,000 specs with rules, cases and every output", "check", "cpu_seconds", 0.75)
SINGLE = Row("check, one spec", "check", "cpu_seconds", 1)
CHECK = Row("check on ops-nn", "check", "seconds", 0.5)
LINT = Row("lint . on ops-nn", "lint .", "seconds", 0.7)
DIFF = Row("diff on ops-nn, before the move is committed", "diff --against HEAD", "seconds", 0.5)
SMALL_DIFF = Row("diff on ops-nn, with one spec changed after the move", "diff --against HEAD", "seconds", 0.5)


class Side(NamedTuple):
    """Each version works in a folder that it rendered itself, since their outputs differ."""

    name: str
    program: list
    folder: Path

    def run(self, command):
        # A real repo has findings, which give exit status 1.
        return cost([*self.program, *command.split()], self.folder, may_find_problems=self.is_repo)

    @property
    def is_repo(self):
        return (self.folder / ".git").exists()


def sides(release, folder):
    return [Side("this version", OPGEN, Path(folder, "new")), Side("the release", [release], Path(folder, "old"))]


def print_row(row, both, rounds):
    turns = [[side.run(row.command) for side in both] for _ in range(rounds)]
    new, old = (summarised(costs, statistics.median) for costs in zip(*turns, strict=True))
    # A machine's speed drifts, so each run is compared with the one next to it.
    shares = [getattr(ours, row.measure) / getattr(theirs, row.measure) for ours, theirs in turns]
    share = statistics.median(shares)
    time = "elapsed time" if row.measure == "seconds" else "CPU time"
    verdict = "met" if share <= row.target else "MISSED"
    print(f"\n{row.title}: {share:.0%} of the release's {time}; target {row.target:.0%} {verdict}")
    print(f"  {min(shares):.0%} to {max(shares):.0%} in {rounds} turns")
    for side, spent in zip(both, (new, old), strict=True):
        times = f"{spent.cpu_seconds:7.3f} s CPU  {spent.seconds:7.3f} s elapsed"
        print(f"  {times}  {spent.megabytes:4.0f} MB  {side.name}", flush=True)


def accepted_project(release):
    """Specs with every output. Those that use something newer than the release are left out."""
    count = len(complete_library_specs())
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), full_project(count))
        done = subprocess.run([release, "lint", "--format", "json"], cwd=folder, capture_output=True, check=False)
    refused = {Path(finding["file"]).stem for finding in json.loads(done.stdout) if finding["severity"] == "error"}
    numbers = (number for number in itertools.count() if f"op{number % count}" not in refused)
    return {"opgen.yaml": EVERY_OUTPUT} | project_of(map(library_spec, itertools.islice(numbers, SPECS)))


def time_made_up(row, texts, release, rounds):
    with tempfile.TemporaryDirectory() as folder:
        both = sides(release, folder)
        for side in both:
            write_files(side.folder, texts)
            side.run("render")
        print_row(row, both, rounds)


def move_to_opgen(checkout, side):
    """In a clone. The change is staged, as the commit hook sees it."""
    subprocess.run(["git", "clone", "--quiet", "--shared", checkout, side.folder], check=True)
    for command in ("init", "import .", "render --force"):
        side.run(command)
    subprocess.run(["git", "add", "--all"], cwd=side.folder, check=True)


def change_one_spec(side):
    """Commit the move, and then take a chip away from the first spec that has several."""
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", *author, "commit", "--quiet", "--message", "Move to opgen"], cwd=side.folder, check=True)
    chips = re.compile(r"(?<=socs: \[)\w+, ")
    spec = next(path for path in sorted(side.folder.glob("*/*/op_host/*.yaml")) if chips.search(path.read_text()))
    spec.write_text(chips.sub("", spec.read_text(), count=1))
    side.run("render")


def time_ops_nn(checkout, release, rounds):
    with tempfile.TemporaryDirectory() as folder:
        both = sides(release, folder)
        for side in both:
            move_to_opgen(checkout, side)
        for row in (CHECK, LINT, DIFF):
            print_row(row, both, rounds)
        for side in both:
            change_one_spec(side)
        print_row(SMALL_DIFF, both, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("release", help="the `opgen` program of the last release")
    parser.add_argument("--ops-nn", type=Path, metavar="CHECKOUT", help="a git checkout of ops-nn; it is not changed")
    parser.add_argument("--rounds", type=int, default=7, help="how often each command runs")
    arguments = parser.parse_args()
    if not (program := shutil.which(arguments.release)):
        parser.error(f"{arguments.release} is not a program")
    if arguments.ops_nn and not arguments.ops_nn.is_dir():
        parser.error(f"{arguments.ops_nn} is not a folder")
    release, rounds = str(Path(program).absolute()), arguments.rounds

    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores. Medians; memory is that of the largest process.")
    time_made_up(PLAIN, plain_project(SPECS), release, rounds)
    time_made_up(FULL, accepted_project(release), release, rounds)
    time_made_up(SINGLE, plain_project(1), release, 7 * rounds)
    if arguments.ops_nn:
        time_ops_nn(arguments.ops_nn, release, rounds)
    else:
        print("\nThe rows for ops-nn: NOT RUN. They need a checkout: make bench OPS_NN=path")


if __name__ == "__main__":
    main()
