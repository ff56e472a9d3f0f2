"""Measure how many README tables `import --region` takes over, and check that no README loses a claim.

python tests/bench/readmes.py REPO

REPO is a git checkout in Huawei's layout. It is changed, so use a scratch clone. Pages are read with markdown-it and
not with opgen's reader, so that a mistake in that reader cannot hide a loss.
"""

# ruff: noqa: RUF001

import json
import re
import subprocess
import sys
import time
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

from markdown_it import MarkdownIt

REGION = re.compile(r"<!-- opgen:begin \w+ -->.*?<!-- opgen:end -->", re.DOTALL)
MARKER = re.compile(r"<!-- opgen:begin \w+ -->\r?\n|\r?\n<!-- opgen:end -->")
SYNONYMS = {"FLOAT32": "FLOAT", "FP32": "FLOAT", "FP16": "FLOAT16", "BF16": "BFLOAT16", "FLOAT64": "DOUBLE"}
SYNONYMS |= {"INT": "INT64", "LIST_INT": "LISTINT", "X": "×", "NO": "×", "YES": "√"}


class Page(HTMLParser):
    """What a reader sees, without blanks: the rows of all tables, and the pieces of text outside them."""

    def __init__(self, text):
        super().__init__()
        self.rows = []
        self.prose = []
        self.in_cell = False
        self.feed(MarkdownIt("commonmark").enable("table").render(text.removeprefix("\ufeff")))

    def handle_starttag(self, tag, attrs):
        if tag == "tr" or (tag == "td" and not self.rows):
            self.rows.append([])
        if tag in ("td", "th"):
            self.in_cell = True
        if tag == "td":
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        if tag in ("td", "th", "table"):
            self.in_cell = False

    def handle_data(self, data):
        text = "".join(data.split())
        if not self.in_cell:
            self.prose.append(text)
        elif self.rows and self.rows[-1]:
            self.rows[-1][-1] += text


def words(cell):
    found = (word.removeprefix("DT_") for word in re.findall(r"\w+|[√×]", cell.upper()))
    return {SYNONYMS.get(word, word) for word in found}


def keeps(old, new):
    """Whether the new row says all that the old one does."""
    if old == new:
        return True
    if len(old) != len(new) or len(old) not in (2, 5) or old[0] != new[0]:
        return False
    if len(old) == 2:
        return words(old[1]) == words(new[1])
    has_description = old[2] in ("", "-") or old[2] == new[2]
    return old[1] in new[1] and has_description and words(old[3]) <= words(new[3]) and words(old[4]) <= words(new[4])


def losses(original, marked, rendered):
    if MARKER.sub("", marked) != original or REGION.sub("", marked) != REGION.sub("", rendered):
        yield "bytes outside the tables changed"
    before, after = Page(original), Page(rendered)
    for old in before.rows:
        if old and not any(keeps(old, new) for new in after.rows):
            yield f"the row {old}"
    for text in Counter(before.prose) - Counter(after.prose):
        if text:
            yield f"the text {text!r}"


def opgen(repo, *arguments):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "opgen", *arguments], cwd=repo, capture_output=True, text=True)
    print(f"opgen {arguments[0]}: exit status {done.returncode} after {time.perf_counter() - start:.1f} s")
    return done


def read(paths):
    return {path: path.read_bytes().decode(errors="surrogateescape") for path in paths}


def print_reasons(findings):
    reasons = Counter()
    for finding in findings:
        for table, reason in re.findall(r"(\w+) table is left unchanged, because ([^;]*)", finding["message"]):
            reasons[table, " ".join(re.sub("'.*?'", "_", reason).split()[:4])] += 1
    for (table, reason), number in reasons.most_common():
        print(f"{number:5} {table}: {reason} ...")


def measure(repo):
    opgen(repo, "init")
    defs = [*repo.glob("*/*/op_*/*_def.cpp"), *repo.glob("experimental/*/*/op_*/*_def.cpp")]
    pages = {path.parents[1] / "README.md" for path in defs if path.relative_to(repo).parts[0] != "examples"}
    original = read(sorted(page for page in pages if page.exists()))
    imported = opgen(repo, "import", "--region", "--format", "json", ".")
    marked = read(original)
    opgen(repo, "render", "--force").check_returncode()
    rendered = read(original)

    for tree, is_experimental in (("main tree", False), ("experimental/", True)):
        paths = [path for path in original if path.is_relative_to(repo / "experimental") == is_experimental]
        for name, heading in (("products", "是否支持"), ("parameters", "参数名")):
            if present := [path for path in paths if heading in original[path]]:
                taken = sum(f"opgen:begin {name} -->" in marked[path] for path in present)
                print(f"{tree}, {name}: {taken} of {len(present)} tables taken over ({taken / len(present):.0%})")
    changed = [path for path in original if original[path] != rendered[path]]
    print_reasons(json.loads(imported.stdout))

    lost = [f"{path}: {loss}" for path in changed for loss in losses(original[path], marked[path], rendered[path])]
    print(*lost, f"{len(lost)} claims lost in {len(changed)} changed READMEs", sep="\n")
    return bool(changed) and not lost


if __name__ == "__main__":
    sys.exit(0 if measure(Path(sys.argv[1]).resolve()) else 1)
