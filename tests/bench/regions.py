"""Measure `import --region` on git checkouts. The checkouts are changed, so use scratch clones.

python tests/bench/regions.py REPO... [-- FLAG...]

Each FLAG, such as -DNAME, goes to `import` and `diff`, which run in the root of each repo.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

REGION = re.compile(rb"// opgen:begin .*?// opgen:end\r?\n", re.DOTALL)
MARKER = re.compile(rb"// opgen:(begin \w+|end)\r?\n")


def opgen(repo, *arguments):
    return subprocess.run([sys.executable, "-m", "opgen", *arguments], cwd=repo, capture_output=True, text=True)


def measure(repo, flags):
    defs = {path: path.read_bytes() for path in repo.rglob("*.cpp") if re.search(rb"OP_ADD *\(", path.read_bytes())}
    (repo / "opgen.yaml").write_text("specs: ['opgen_specs/**/*.yaml']\nfiles: {def: '{spec_dir}/{name}_def.cpp'}\n")
    imported = opgen(repo, "import", "--region", ".", "-o", "opgen_specs", "--format", "json", *flags)
    findings = json.loads(imported.stdout)
    marked = {path: path.read_bytes() for path in defs if path.read_bytes() != defs[path]}
    for finding in findings:
        if finding["severity"] == "error" and repo / finding["file"] not in marked:
            print(f"  {finding['file']}:{finding['line']}: {finding['rule']}: {finding['message']}")

    # One repo may hold several versions of an op, which is an error only when they are rendered together.
    tally = Counter(files=len(defs), adopted=len(marked))
    opgen(repo, "render")
    for spec in (repo / "opgen_specs").rglob("*.yaml"):
        target = (spec.parent / re.search(r'def: "?([^"}\n]+)', spec.read_text())[1]).resolve()
        if target.read_bytes() == marked[target]:
            opgen(repo, "render", spec)
    for path, text in marked.items():
        rendered = path.read_bytes()
        tally["rendered"] += rendered != text
        tally["changed by more than markers"] += MARKER.sub(b"", text) != defs[path]
        tally["changed outside a region"] += REGION.sub(b"", rendered) != REGION.sub(b"", text)
    print(repo.name, dict(tally))
    diff = opgen(repo, "diff", "--against", "HEAD", *flags)
    print(f"  diff exits with {diff.returncode}: {(diff.stdout + diff.stderr).strip()[-600:]}")


def main(arguments):
    split = arguments.index("--") if "--" in arguments else len(arguments)
    for repo in arguments[:split]:
        measure(Path(repo).resolve(), arguments[split + 1 :])


if __name__ == "__main__":
    main(sys.argv[1:])
