"""The manual's examples run, and its lists agree with the code."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support.git import commit
from support.hand_written import infershape
from support.workspace import BODY, ROOT, SPEC, cpp_def, spec

import opgen
from opgen.base import limits
from opgen.base.catalog import ERRORS, WARNINGS
from opgen.spec.schema import spec_schema

PATHS = {path.name: path for path in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])}
PAGES = {name: path.read_text("utf-8") for name, path in PATHS.items()}
SECTIONS = dict(re.findall(r"^### (\S+)\n\n(.*?)(?=^##|\Z)", PAGES["rules.md"], re.MULTILINE | re.DOTALL))


def example_of(rule):
    """The language and the text of a rule's example. A short one is a line of the paragraph, and a long one a block."""
    section = SECTIONS[rule]
    if found := re.search(r"^Example: change `(.*)` to `(.*)`$", section, re.MULTILINE):
        return "diff", f"-{found[1]}\n+{found[2]}\n"
    if found := re.search(r"^Example: (run )?`(.*)`$", section, re.MULTILINE):
        return "sh" if found[1] else "yaml", found[2] + "\n"
    return re.search(r"```(\w+)\n(.*?)```", section, re.DOTALL).groups()


def rules_under(heading):
    return re.findall(r"^### (\S+)", PAGES["rules.md"].partition(f"\n## {heading}\n")[2].partition("\n## ")[0], re.M)


def blocks(page):
    """Each example's language, the file that its first line names if it does, and its text."""
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL):
        named = re.match(r"(?:#|//) (\S+\.\w+)\n", text)
        yield language, named and named[1], text[named.end() :] if named else text


def shell(command):
    identity = {f"GIT_{who}_{what}": "opgen" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    environment = os.environ | identity | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(["bash", "-c", command], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.stdout.decode()


def matches(expected, text):
    """A line of three dots matches any lines."""
    return re.fullmatch("(?s:.*)".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n", expected))), text)


def run_console(text, monkeypatch):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        if command.startswith("cd "):
            monkeypatch.chdir(command.removeprefix("cd "))
            continue
        printed = shell(command)
        assert matches(expected, printed), f"$ {command}\n{printed}"


# The examples in spec.md are parts of a spec, and have their own test.
@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in PAGES[page] and page != "spec.md"])
def test_examples_run_as_shown(ws, page, monkeypatch):
    if page == "adopting.md":
        for op in ("Scale", "Shift"):
            ws.write(f"math/{op.lower()}/op_host/{op.lower()}_def.cpp", cpp_def(BODY).replace("Scale", op))
        commit(ws.root)
    if page.startswith("tutorial"):
        ws.write("SwiGluCustom/op_host/CMakeLists.txt", "")
        ws.write("ops-nn/activation/scale/op_host/scale_def.cpp", cpp_def(BODY))
    for language, name, text in blocks(page):
        if name:
            ws.write(Path.cwd() / name, text)
        elif language == "python":
            exec(text, {})
        elif language == "console":
            run_console(text, monkeypatch)


def test_examples_of_the_spec_language_are_clean(ws, monkeypatch):
    _, path, first = next(blocks("spec.md"))
    for language, _, text in blocks("spec.md"):
        if language == "console":
            run_console(text, monkeypatch)
        else:
            assert ws.findings("render", "--force", ws.write(path, spec(text, base=first))) == []


def test_the_commands_page_lists_every_command(ws):
    page = PAGES["commands.md"]
    commands = re.findall(r"^  (\w+) ", ws.run("--help").stdout.partition("Commands:")[2], re.MULTILINE)
    assert sorted(re.findall(r"^\| `opgen (\w+)", page, re.MULTILINE)) == commands


def test_the_spec_page_names_every_key():
    def keys(node):
        if isinstance(node, dict):
            yield from (key for key in node.get("properties", ()) if "." not in key)
            yield from (key for value in node.values() for key in keys(value))

    assert set(keys(spec_schema())) <= set(re.findall(r"\w+", PAGES["spec.md"]))


def test_the_rules_page_lists_every_rule():
    severities = dict.fromkeys(ERRORS, "Error") | dict.fromkeys(WARNINGS, "Warning")
    assert {rule: section.partition(".")[0] for rule, section in SECTIONS.items()} == severities
    assert next(blocks("rules.md"))[2] == SPEC


@pytest.mark.parametrize("rule", SECTIONS)
def test_the_example_of_a_rule_triggers_it(ws, rule, request):
    language, example = example_of(rule)
    if rule in rules_under("Inference in C++"):
        request.getfixturevalue("shared_toolchain")
        code = ws.write("by_hand.cpp", infershape(example))
        assert rule in ws.rules("test", "--cpp", "--calls", "20", ws.spec("shapes: y = x"), code)
    elif rule in rules_under("Testing"):
        if rule.startswith("torch-"):
            pytest.importorskip("torch")
        assert rule in ws.rules("test", ws.spec(example))
    elif language == "yaml":
        assert rule in ws.rules("lint", ws.spec(example))
    elif language == "diff":
        files = {name: text for _, name, text in blocks("rules.md") if name}
        files["specs/scale.yaml"] += "attrs: {eps: {type: float, default: 1e-8}}"
        for old, new in (("", ""), [line[1:] for line in example.splitlines()]):
            for name, text in files.items():
                ws.write(name, text.replace(old, new))
            assert rule in ws.rules("lint") if old else ws.rules("lint") == []
    else:
        [code] = opgen.render(opgen.load(ws.spec())).values()
        ws.run("render")
        by_hand = code.replace("Generated", "Not")
        if language == "sh":
            ws.write("by_hand.cpp", by_hand)
            ws.write("torch.yaml", next(text for _, name, text in blocks("rules.md") if name == "torch.yaml"))
            printed = shell(example)
        else:
            path = ws.write("by_hand.cpp", by_hand.replace("    }\n};", example + "    }\n};"))
            printed = ws.run("import", path, status=None).stderr
        assert f"[{rule}]" in printed


def test_the_table_of_limits_has_every_limit():
    stated = re.findall(r"\| ([\d,]+) \|$", PAGES["commands.md"].partition("\n## Limits\n")[2], re.MULTILINE)
    assert stated == [f"{value:,}" for name, value in vars(limits).items() if name.isupper()]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"[\w`）]\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):  # noqa: RUF001
        target = PATHS[page].parent / (name or page)
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
