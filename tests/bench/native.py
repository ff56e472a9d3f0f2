"""Measure `opgen test --cpp` on whole repos: files that compile, ops with an accepted call, CPU time and findings.

    python tests/bench/native.py REPO... [--sample N] [--seed N] [--keep FILE]

It runs the repos' C++. The ops run in a random order, and `--keep` writes one line of JSON for each.
"""

import argparse
import json
import os
import random
from collections import Counter
from pathlib import Path

from opgen.base.build_flags import NO_FLAGS
from opgen.native.runner import Options, run_targets
from opgen.native.targets import select_targets
from opgen.native.toolchain import toolchain
from opgen.project.layout import Project
from opgen.siblings.inference import Inference


def cpu_seconds():
    """Of this process and of all those that it has waited for."""
    return sum(os.times()[:4])


def share(part, whole):
    return f"{part:,} of {whole:,} ({part / whole:.1%})"


def record(target, result):
    findings = [
        {"rule": each.rule, "place": str(each.location), "message": each.message, "hint": each.hint}
        for each in result.findings
    ]
    return {"op": target.op, "path": str(target.path), "accepted": result.accepted, "findings": findings}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repos", nargs="+", type=Path)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=os.devnull)
    arguments = parser.parse_args()

    project = Project(Path.cwd())
    selected = select_targets(arguments.repos, project, NO_FLAGS)
    targets = [
        each for each in selected.targets if any(Inference.SHAPE in file for file in each.sources.files.values())
    ]
    print(f"{len(targets):,} ops have an InferShape, and {len(selected.targets) - len(targets):,} have none")
    print(f"{selected.left_out:,} more are left out, since no def or prototype of theirs could be read", flush=True)
    random.Random(arguments.seed).shuffle(targets)
    targets = targets[: arguments.sample]

    results = []
    with toolchain() as tools, arguments.keep.open("w", encoding="utf-8") as kept:
        for result, target in zip(
            run_targets(targets, project, tools, Options(seed=arguments.seed)), targets, strict=True
        ):
            results.append(result)
            print(json.dumps(record(target, result)), file=kept, flush=True)

    files = {path for target in targets for path in target.sources.files}
    broken = {
        path
        for target, result in zip(targets, results, strict=True)
        for path in target.sources.files
        if any(f"{path.name} does not compile" in finding.message for finding in result.findings)
    }
    print(f"files that compile: {share(len(files - broken), len(files))}")
    print(f"ops with an accepted call: {share(sum(result.accepted > 0 for result in results), len(results))}")
    print(f"ops with an error: {share(sum(result.failed for result in results), len(results))}")
    print(f"CPU for each op, all work included: {cpu_seconds() / len(results):.2f} s")
    for rule, number in Counter(finding.rule for result in results for finding in result.findings).most_common():
        print(f"{rule}: {number:,}")


if __name__ == "__main__":
    main()
