"""Measure how many README tables `import --region` takes over, and check that no README loses a claim.

python tests/bench/readmes.py REPO

REPO is a git checkout in Huawei's layout. It is changed, so use a scratch clone. This script does not use opgen's
reader of READMEs, so that a mistake in that reader cannot hide a loss.
"""

# ruff: noqa: RUF001

import html
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

REGION = re.compile(r"<!-- opgen:begin (\w+) -->\r?\n(.*?)<!-- opgen:end -->(?:\r?\n)?", re.DOTALL)
MARKER = re.compile(r"<!-- opgen:begin \w+ -->\r?\n|\r?\n<!-- opgen:end -->")
SYNONYMS = {"FLOAT32": "FLOAT", "FP32": "FLOAT", "FP16": "FLOAT16", "BF16": "BFLOAT16", "FLOAT64": "DOUBLE"}
SYNONYMS |= {"INT": "INT64", "LIST_INT": "LISTINT", "X": "×"}


def opgen(repo, *arguments):
    return subprocess.run([sys.executable, "-m", "opgen", *arguments], cwd=repo, capture_output=True, text=True)


def rows(table):
    """The cells of each row below the header, without blanks and tags."""
    if "<table" in table:
        found = [re.findall(r"<t[dh]\b[^>]*>(.*?)</t[dh]>", row, re.DOTALL) for row in table.split("<tr")[2:]]
    else:
        found = [line.strip().strip("|").split("|") for line in table.splitlines() if "|" in line][2:]
    return [["".join(html.unescape(re.sub(r"</?(term|br) ?/?>", "", cell)).split()) for cell in row] for row in found]


def words(cell):
    found = (word.removeprefix("DT_") for word in re.findall(r"\w+|[√×]", cell.upper()))
    return {SYNONYMS.get(word, word) for word in found}


def keeps(old, new):
    if len(old) != len(new) or old[0] != new[0]:
        return False
    if len(old) == 2:
        return words(old[1]) == words(new[1])
    has_description = old[2] in ("", "-") or old[2] == new[2]
    return old[1] in new[1] and has_description and words(old[3]) <= words(new[3]) and words(old[4]) <= words(new[4])


def losses(original, marked, rendered):
    if MARKER.sub("", marked) != original or REGION.sub("", marked) != REGION.sub("", rendered):
        yield "text outside the tables changed"
    after = dict(REGION.findall(rendered))
    for name, table in REGION.findall(marked):
        if not rows(table):
            yield f"{name}: no rows found"
        for old in rows(table):
            if not any(keeps(old, new) for new in rows(after[name])):
                yield f"{name}: {old}"


def read(paths):
    return {path: path.read_bytes().decode(errors="surrogateescape") for path in paths}


def measure(repo):
    opgen(repo, "init")
    folders = {path.parents[1] for path in repo.glob("*/*/op_*/*_def.cpp")}
    original = read(sorted(folder / "README.md" for folder in folders if (folder / "README.md").exists()))
    imported = opgen(repo, "import", "--region", "--format", "json", *sorted(map(str, folders)))
    marked = read(original)
    print(opgen(repo, "render", "--force").stderr.splitlines()[-1])
    rendered = read(original)

    for name, heading in (("products", "是否支持"), ("parameters", "参数名")):
        present = [path for path, text in original.items() if heading in text]
        taken = sum(f"opgen:begin {name} -->" in marked[path] for path in present)
        print(f"{name}: {taken} of {len(present)} tables taken over ({taken / len(present):.0%})")
    print(f"{sum(marked[path] != rendered[path] for path in original)} READMEs rendered")
    reasons = Counter()
    for finding in json.loads(imported.stdout):
        for table, reason in re.findall(r"(\w+) table stays as it is, because ([^;]*)", finding["message"]):
            reasons[table, " ".join(re.sub("'.*?'", "_", reason).split()[:4])] += 1
    for (table, reason), number in reasons.most_common():
        print(f"{number:5} {table}: {reason} ...")

    lost = [f"{path}: {loss}" for path in original for loss in losses(original[path], marked[path], rendered[path])]
    print(*lost, f"{len(lost)} claims lost", sep="\n")
    return not lost


if __name__ == "__main__":
    sys.exit(0 if measure(Path(sys.argv[1]).resolve()) else 1)
