"""Count the mutants of the library that `opgen test --strict` catches. It needs PyTorch.

python tests/bench/mutants.py [--opgen PROGRAM] [--seeds N] [--library-seeds N] [--list]

The cases lose their expected outputs, so a mutant must be caught by the rule, the reference and PyTorch alone.
equivalent_mutants.yaml lists the mutants that change nothing. Every other mutant that loads must be caught.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import yaml
from mutation import mutants_of

import opgen

LIBRARY = Path(__file__).parents[2] / "specs"
LABELS = Path(__file__).with_name("equivalent_mutants.yaml")
ONE_IN = 6


class SpecLoader(yaml.SafeLoader):
    """Reads 1e-5 as a number, as opgen does."""


SpecLoader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^\d+e-?\d+$"), list("0123456789"))


def without_outputs(path):
    spec = yaml.load(path.read_text(encoding="utf-8"), SpecLoader)
    for case in spec["cases"].values():
        case.pop("outputs", None)
    return spec


def is_sampled(mutant):
    """By the hash of its name, so that an edit to the library leaves the rest of the sample as it is."""
    return int.from_bytes(hashlib.sha256(mutant.name.encode()).digest(), "big") % ONE_IN == 1


def write(folder, name, spec):
    folder.mkdir(exist_ok=True)
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(spec, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return path


def loads(path):
    try:
        opgen.load(path)
    except opgen.OpgenError:
        return False
    return True


def failures(program, paths, seed, folder):
    """The rule ids of the findings of each spec that has any. With --strict, a warning fails a spec too."""
    command = [program, "test", "--strict", "--torch", "--format", "json", *paths]
    if seed is not None:
        command += ["--seed", str(seed)]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if not re.search(rf"of {len(paths):,} specs? passed", result.stderr):
        sys.exit(f"opgen test did not finish:\n{result.stderr[-2000:]}")
    found = defaultdict(set)
    for finding in json.loads(result.stdout):
        found[(folder / finding["file"]).resolve()].add(finding["rule"])
    return found


def share(mutants, caught):
    number = sum(mutant in caught for mutant in mutants)
    return f"{number} of {len(mutants)} ({number / len(mutants):.1%})"


def measure_mutants(options, folder):
    specs = {path.stem: without_outputs(path) for path in sorted(options.specs.glob("*.yaml"))}
    labels = yaml.safe_load(LABELS.read_text(encoding="utf-8"))
    every = [mutant for name, spec in specs.items() for mutant in mutants_of(name, spec)]
    sample = list(filter(is_sampled, every))
    paths = {
        mutant: write(folder / str(number), mutant.spec, {**specs[mutant.spec], mutant.key: mutant.text})
        for number, mutant in enumerate(sample)
    }
    loading = [mutant for mutant in sample if loads(paths[mutant])]
    wrong = [mutant for mutant in loading if mutant.name not in labels]
    print(f"{len(sample)} of {len(every)} mutants are sampled. {len(sample) - len(loading)} do not load,", end=" ")
    print(f"{len(loading) - len(wrong)} are equivalent, and {len(wrong)} must be caught. The target is 95%.")
    for name in sorted(labels.keys() - {mutant.name for mutant in loading}):
        print(f"  unused label: {name}")
    if options.list:
        print(*(mutant.name for mutant in wrong), sep="\n")
        return

    originals = [write(folder / "originals", name, spec) for name, spec in specs.items()]
    for seed in range(1, options.seeds + 1) or [None]:
        found = failures(options.opgen, [*originals, *(paths[mutant] for mutant in wrong)], seed, folder)
        # If a spec fails without a change, the failure of its mutants shows nothing.
        failing = {path.stem for path in originals if path in found}
        caught = {mutant for mutant in wrong if paths[mutant] in found and mutant.spec not in failing}
        warned = sum(found[paths[mutant]] == {"not-tested"} for mutant in caught)
        print(f"Seed {seed}: {share(wrong, caught)} are caught, {warned} of them only as not-tested.")
        print(f"  in computations: {share([mutant for mutant in wrong if not mutant.in_check], caught)}")
        print(f"  in checks: {share([mutant for mutant in wrong if mutant.in_check], caught)}")
        for name in sorted(failing):
            print(f"  fails without a change: {name}")
        for mutant in wrong:
            if mutant not in caught:
                print(f"  survives ({mutant.kind}): {mutant.name}", flush=True)


def measure_library(options):
    paths = sorted(options.specs.glob("*.yaml"))
    for seed in range(1, options.library_seeds + 1):
        start = time.perf_counter()
        found = failures(options.opgen, paths, seed, options.specs)
        verdict = ", ".join(f"{path.stem} fails" for path in found) or "no spec fails"
        print(f"The library with seed {seed}: {verdict}, in {time.perf_counter() - start:.1f} s.", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--opgen", default=Path(sys.executable).with_name("opgen"), help="the program to measure")
    parser.add_argument("--specs", type=lambda text: Path(text).resolve(), default=LIBRARY, help="the library's folder")
    parser.add_argument("--seeds", type=int, default=3, help="for the mutants; 0 runs them once, without --seed")
    parser.add_argument("--library-seeds", type=int, default=20, help="for the unchanged library")
    parser.add_argument("--list", action="store_true", help="only print the mutants that must be caught")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure_mutants(options, Path(folder).resolve())
    if not options.list:
        measure_library(options)


if __name__ == "__main__":
    main()
