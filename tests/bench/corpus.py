"""Measure `import` and `lint` on checkouts of CANN's op repos.

python tests/bench/corpus.py RECORDED REPO...

RECORDED holds <repo>.jsonl.gz, with what CANN's runtime registered for each def of that repo.
"""

import gzip
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from support.meaning import json_lines, meaning

from opgen.cpp.lexer import without_comments


def opgen(*arguments, folder=None):
    return subprocess.run(
        [sys.executable, "-m", "opgen", *arguments], cwd=folder, capture_output=True, text=True
    ).stdout


def lines(text):
    return sum(bool(line.strip()) for line in text.split("\n"))


def main(recorded, *repos):
    repos = [Path(repo).resolve() for repo in repos]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "opgen.yaml").write_text("specs: ['*/**/*.yaml']\nfiles: {def: '{spec_dir}/{name}_def.cpp'}")
        start = time.perf_counter()
        for repo in repos:
            opgen("import", repo, "-o", repo.name, folder=folder)
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"import: {time.perf_counter() - start:.1f} s, {megabytes:.0f} MB in the largest process")
        opgen("render", folder=folder)
        rendered = json_lines(opgen("show", "--json", *folder.rglob("*_def.cpp"), folder=folder))
        by_file = {registration["file"]: meaning(registration) for registration in rendered}
        tally = defaultdict(int)
        for repo in repos:
            for expected in json_lines(gzip.decompress(Path(recorded, f"{repo.name}.jsonl.gz").read_bytes()).decode()):
                stem = folder / repo.name / re.sub(r"(_def)?\.cpp$", "", expected["file"])
                found = by_file.get(f"{stem}_def.cpp")
                tally["refused" if found is None else "right" if found == meaning(expected) else "wrong"] += 1
                if found:
                    tally["lines of C++"] += lines(
                        without_comments((repo / expected["file"]).read_text(errors="replace"))
                    )
                    tally["lines of YAML"] += lines(
                        re.sub(r"header: \|\n(  .*\n|\n)*", "", Path(f"{stem}.yaml").read_text())
                    )
    print(dict(tally))
    files = defaultdict(set)
    for finding in json.loads(opgen("lint", *repos, "--format", "json")):
        place = finding["related"] or finding
        files[f"{finding['severity']}[{finding['rule']}]"].add(place["file"])
        for prefix in ("proto-", "kernel-list-"):
            if finding["rule"].startswith(prefix):
                files[f"{prefix}*"].add(place["file"])
    for rule, its in sorted(files.items()):
        print(f"{len(its):5} files: {rule}")


if __name__ == "__main__":
    main(*sys.argv[1:])
