"""Measure how many prototypes `import` takes over, and check that none of them changes.

    python tests/bench/prototypes.py REPO... [--keep FOLDER]

The defs and prototypes of each repo are copied, imported and rendered. The check does not use opgen's reader: g++
compiles each old and new prototype against the recording header, and a regular expression finds their comments.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from opgen.model.vocabulary import DTYPE_GROUPS

INCLUDE = Path(__file__).parents[1] / "include"
PROJECT = """\
specs: ["**/op_host/*.yaml", "**/op_kernel_aicpu/*.yaml"]
files:
  def: "{spec_dir}/{name}_def.cpp"
  proto: "{spec_dir}/../op_graph/{name}_proto.h"
"""
# Comments that only label code, and Doxygen commands that only lay text out.
NOT_PROSE = re.compile(
    r"#\s*endif.*|//\s*(end )?(of )?namespace.*|//\s*ge\s*$|[\\@]file\s+\S+|[\\@](brief|li)\b|\\n", re.M
)
COPIED = ("op_host/*_def.cpp", "op_host/*.h", "op_kernel_aicpu/*_def.cpp", "op_graph/*_proto*.h", "common/**/*.h")


def copy(repo, folder):
    for pattern in COPIED:
        for path in repo.rglob(pattern):
            target = folder / path.relative_to(repo)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    (folder / "opgen.yaml").write_text(PROJECT)


def opgen(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", "opgen", *arguments], cwd=folder, capture_output=True, text=True)
    (folder / f"{arguments[0]}.log").write_text(done.stdout + done.stderr)
    return done.stdout + done.stderr


def prototypes(folder):
    return {path: path.read_text("utf-8-sig", "replace") for path in sorted(folder.rglob("op_graph/*_proto*.h"))}


def ops_in(text):
    return set(re.findall(r"^\s*REG_OP\((\w+)\)", text, re.M))


def has_def(path, text):
    defs = "".join(each.read_text("utf-8", "replace") for each in path.parents[1].glob("op_*/*_def.cpp"))
    return bool(ops_in(text) & set(re.findall(r"OP_ADD\(\s*(\w+)", defs)))


def recorded(texts, folder):
    """What each prototype declares, from one program."""
    code = '#include "graph/operator_reg.h"\n#include "graph/operator.h"\n'
    for number, text in enumerate(texts):
        code += f"namespace file{number} {{ namespace ge {{ using namespace ::ge; }}\n{text}\n}}\n"
        code += "".join(f"#undef {guard}\n" for guard in re.findall(r"#\s*define (\w+)", text))
    (folder / "main.cpp").write_text(code + "int main() {}\n")
    sources = [folder / "main.cpp", INCLUDE / "recorder.cpp"]
    subprocess.run(
        ["g++", "-std=c++17", "-DRECORDER_IS_LINKED", "-w", f"-I{INCLUDE}", *sources, "-o", folder / "main"], check=True
    )
    return [meaning(json.loads(line)) for line in subprocess.check_output([folder / "main"]).splitlines()]


def meaning(prototype):
    """Inputs, outputs and attributes each have an order. Dtypes and `DATATYPE` symbols have none."""
    parts = {"op": prototype["op"], "INPUT": [], "OUTPUT": [], "ATTR": [], "DATATYPE": []}
    for macro, name, *rest in prototype["items"]:
        part = macro.rpartition("_")[2]
        if part != "ATTR":
            rest = sorted({dtype for word in rest[0] for dtype in DTYPE_GROUPS.get(word, [word])})
        parts[part].append([macro, name, rest])
    parts["DATATYPE"].sort()
    return parts


def words(text):
    """Each Chinese character counts as a word."""
    comments = re.findall(r"/\*.*?\*/|//[^\n]*", NOT_PROSE.sub(" ", text), re.S)
    return Counter(re.findall(r"[A-Za-z0-9_]+|[^\x00-\x7f\s]", " ".join(comments)))


def measure(repo, folder):
    copy(repo, folder)
    before = prototypes(folder)
    with_def = [path for path, text in before.items() if has_def(path, text)]
    reasons = re.findall(r"the proto file is not taken over: (\w+ \w+ \w+)", opgen(folder, "import", "."))
    opgen(folder, "render", "--force")
    after = prototypes(folder)
    taken = [path for path in before if after[path] != before[path]]
    old, new = (recorded([texts[path] for path in taken], folder) for texts in (before, after))
    faults = [f"{path}: {was} became {now}" for path, was, now in zip(taken, old, new, strict=True) if was != now]
    for path in taken:
        if lost := words(before[path]) - words(after[path]):
            faults.append(f"{path}: lost the words {list(lost)}")
    for path in after.keys() - before.keys():
        if any(ops_in(after[path]) & ops_in(after[other]) for other in path.parent.glob("*_proto*.h") if other != path):
            faults.append(f"{path}: declares its op a second time")
    print(f"{repo.name}: {len(taken)} of {len(with_def)} prototypes that have a def taken over, {len(faults)} faults")
    for reason, number in Counter(reasons).most_common():
        print(f"  {number} skipped: {reason} ...")
    for fault in faults:
        print(f"  {fault}")
    return not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the results there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        results = [measure(repo, (arguments.keep or Path(temporary)) / repo.name) for repo in arguments.repos]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
