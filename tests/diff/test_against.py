"""`diff --against`: finding both versions of every op in a git repository."""

import shutil
import subprocess

import pytest
from support.changes import changes
from support.git import commit
from support.workspace import BODY, cpp_def, spec

HALF = "signatures: {T: [float16]}"
LIKE_THE_DEF = "defaults: {unknown_shape_format: null, format: null}"
LOST = ["!ascend910b: float32 removed for x, y"]
DEF = cpp_def(BODY)
HALF_DEF = DEF.replace(", ge::DT_FLOAT}", "}")
BESIDE = "specs: ['**/op_host/*.yaml']\nfiles: {def: '{spec_dir}/{name}_def.cpp'}"


def since_head(ws):
    return changes(ws, "--against", "HEAD")


def not_compared(ws):
    """The warning, after checking that the command fails and claims nothing."""
    result = ws.run("diff", "--against", "HEAD", status=1)
    assert result.stdout.endswith("No change in what was compared. 1 path left out.\n")
    assert "warning[not-compared]" in result.stderr
    return result.stderr


def test_against_a_revision_sees_sets_moves_and_removals(ws):
    ws.write("opgen.yaml", "sets: {chips: [ascend910b]}")
    ws.spec("aicore: [{socs: chips}]")
    ws.spec("op: Gone", name="gone")
    ws.spec("op: Moved", name="moved")
    commit(ws.root.parent)  # the project is not at the top of its repository
    assert changes(ws, "--against", "HEAD") == []
    ws.write("opgen.yaml", "sets: {chips: [ascend910b, ascend950]}")
    (ws.root / "specs/gone.yaml").unlink()
    (ws.root / "specs/moved.yaml").rename("specs/elsewhere.yaml")
    ws.spec("op: New", name="new")
    assert changes(ws, "--against", "HEAD") == ["!op removed", "op added", "ascend950: chip added"]
    assert "cannot read 'nope'" in ws.run("diff", "--against", "nope", status=2).stderr


def test_an_adopted_op_is_set_against_its_hand_written_def(ws):
    ws.write("op_host/chip.h", 'const char* CHIP = "ascend910b";')
    ws.write("op_host/scale_def.cpp", cpp_def(BODY.replace('"ascend910b"', "CHIP"), before='#include "chip.h"'))
    commit(ws.root)
    ws.write("opgen.yaml", "specs: ['**/*.yaml']\nfiles: {def: '{spec_dir}/{name}_def.cpp'}")
    ws.run("import", "op_host")
    (ws.root / "op_host/chip.h").unlink()
    assert changes(ws, "--against", "HEAD") == []
    ws.write("op_host/scale.yaml", ws.read("op_host/scale.yaml").replace("ascend910b", "ascend950"))
    assert changes(ws, "--against", "HEAD") == ["!ascend910b: chip removed", "ascend950: chip added"]


def test_fixing_a_spec_that_was_broken_does_not_fail(ws):
    ws.write("specs/scale.yaml", spec("inputs: {x: flaot}"))
    commit(ws.root)
    ws.spec()
    assert "not compared because at HEAD unknown dtype" in ws.run("diff", "--against", "HEAD").stderr


@pytest.mark.parametrize(
    "links",
    [
        {"specs": "real"},
        {"specs/scale.yaml": "../real/scale.yaml"},
        {"specs": "step", "step": "real/../real"},
        {"specs/a": "../real", "specs/b": "../real", "specs/dead.txt": "dead.txt"},
    ],
)
def test_links_are_followed(ws, links):
    ws.write("real/scale.yaml", spec())
    for name, target in links.items():
        (ws.root / name).parent.mkdir(exist_ok=True)
        (ws.root / name).symlink_to(target)
    commit(ws.root)
    assert since_head(ws) == []
    ws.write("real/scale.yaml", spec(HALF))
    assert since_head(ws) == LOST


def test_a_link_is_followed_to_its_target_of_that_time(ws):
    ws.write("v1/scale.yaml", spec())
    ws.write("v2/scale.yaml", spec(HALF))
    (ws.root / "specs").symlink_to("v1")
    commit(ws.root)
    (ws.root / "specs").unlink()
    (ws.root / "specs").symlink_to("v2")
    assert since_head(ws) == LOST


def test_a_spec_outside_the_repository_is_not_compared(ws, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "scale.yaml").write_text(spec())
    (ws.root / "specs").symlink_to(outside)
    commit(ws.root)
    assert "outside the git repository" in not_compared(ws)


def test_an_ignored_spec_is_not_compared(ws):
    ws.write(".gitignore", "specs")
    ws.spec()
    commit(ws.root)
    assert "git ignores this file" in not_compared(ws)


@pytest.mark.parametrize(("name", "old", "new"), [("scale.yaml", spec(), spec(HALF)), ("scale.cpp", DEF, HALF_DEF)])
def test_a_submodule_is_read_at_its_commit_of_that_time(ws, name, old, new):
    ws.write(f"specs/{name}", old)
    commit(ws.root / "specs")
    commit(ws.root)
    assert since_head(ws) == []
    ws.write(f"specs/{name}", new)
    assert since_head(ws) == LOST
    commit(ws.root / "specs")
    assert since_head(ws) == LOST

    shutil.rmtree(ws.root / "specs/.git")
    commit(ws.root / "specs")  # like a shallow clone, it lacks the old commit
    assert "submodule" in not_compared(ws)


def test_an_unchanged_submodule_need_not_be_checked_out(ws):
    ws.spec()
    ws.write("third_party/readme.txt", "")
    commit(ws.root / "third_party")
    commit(ws.root)
    shutil.rmtree(ws.root / "third_party")
    (ws.root / "third_party").mkdir()
    assert since_head(ws) == []


@pytest.mark.parametrize("keep_def", [True, False])
@pytest.mark.parametrize("path", ["op_host/scale.cpp", "op_host/all_ops.cc", "src/ops/host.cpp"])
def test_a_replaced_def_is_found_by_any_name(ws, path, keep_def):
    ws.write("opgen.yaml", BESIDE)
    ws.write(path, DEF)
    commit(ws.root)
    if not keep_def:
        (ws.root / path).unlink()
    ws.write("op_host/scale.yaml", spec(f"{HALF}\n{LIKE_THE_DEF}"))
    assert since_head(ws) == LOST


def test_an_op_may_go_back_to_a_hand_written_def(ws):
    ws.spec(LIKE_THE_DEF)
    ws.run("render")
    commit(ws.root)
    (ws.root / "specs/scale.yaml").unlink()
    assert since_head(ws) == ["!op removed"]
    ws.write("generated/op_host/scale_def.cpp", HALF_DEF)
    assert since_head(ws) == LOST


def test_a_spec_and_its_def_may_be_committed_together_before_rendering(ws):
    ws.write("opgen.yaml", BESIDE)
    ws.write("op_host/scale_def.cpp", DEF)
    ws.run("import", "op_host")
    commit(ws.root)
    (ws.root / "op_host/scale.yaml").rename("aside")
    assert since_head(ws) == []
    (ws.root / "aside").rename("op_host/scale.yaml")
    ws.run("render", "--force")
    assert since_head(ws) == []


def test_a_copy_in_another_ops_folder_is_another_op(ws):
    ws.write("opgen.yaml", BESIDE)
    ws.write("math/scale/op_host/scale_def.cpp", DEF)
    commit(ws.root)
    ws.write("experimental/scale/op_host/scale.yaml", spec(HALF))
    assert since_head(ws) == ["op added"]


def test_hand_written_defs_are_compared(ws):
    ws.write("a/scale_def.cpp", DEF)
    ws.write("a/gone_def.cpp", DEF.replace("Scale", "Gone"))
    ws.write("a/unreadable_def.cpp", cpp_def("Mystery();").replace("Scale", "Unreadable"))
    commit(ws.root)
    assert ws.run("diff", "--against", "HEAD").output == "No change in meaning.\n"
    shutil.move("a/scale_def.cpp", "moved.cpp")
    assert since_head(ws) == []
    ws.write("moved.cpp", "\ufeff" + HALF_DEF.replace("\n", "\r\n"))
    (ws.root / "a/gone_def.cpp").unlink()
    assert since_head(ws) == ["!op removed", *LOST]


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_def_is_found_with_any_line_ends(ws, line_end):
    path = ws.root / "scale_def.cpp"
    path.write_text(f"// The def.\n{DEF}", newline=line_end)
    commit(ws.root)
    path.write_text(f"// The def.\n{HALF_DEF}", newline=line_end)
    assert since_head(ws) == LOST
    assert "1 file checked" in ws.run("lint", ".").output


def test_a_def_changes_with_its_headers(ws):
    ws.write("common/chip.h", 'const char* CHIP = "ascend910b";')
    ws.write("common/all.h", '#include "chip.h"')
    ws.write("a/scale_def.cpp", cpp_def(BODY.replace('"ascend910b"', "CHIP"), before='#include "../common/all.h"'))
    commit(ws.root)
    ws.write("common/chip.h", 'const char* CHIP = "ascend950";')
    assert since_head(ws) == ["!ascend910b: chip removed", "ascend950: chip added"]


def test_a_def_changes_with_its_prototype(ws):
    prototype = "REG_OP(Scale).INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT%s})).OP_END_FACTORY_REG(Scale)"
    ws.write("op_host/scale_def.cpp", DEF)
    ws.write("op_graph/scale_proto.h", prototype % ", DT_INT8")
    commit(ws.root)
    ws.write("op_graph/scale_proto.h", prototype % "")
    assert since_head(ws) == ["!int8 removed for x in the prototype"]


def test_an_attribute_whose_default_cannot_be_read_may_become_required(ws):
    prototype = "REG_OP(Scale).INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT})).%s.OP_END_FACTORY_REG(Scale)"
    ws.write("op_host/scale_def.cpp", DEF)
    ws.write("op_graph/scale_proto.h", prototype % "ATTR(axis, Int, kAxis)")
    commit(ws.root)
    ws.write("op_graph/scale_proto.h", prototype % "REQUIRED_ATTR(axis, Int)")
    assert "[breaking]" in ws.run("diff", "--against", "HEAD", status=1).stdout


def test_a_def_that_became_unreadable_fails_once(ws):
    ws.write("scale_def.cpp", DEF)
    commit(ws.root)
    ws.write("scale_def.cpp", cpp_def(BODY + "Mystery();"))
    assert "Mystery" in not_compared(ws)
    commit(ws.root)
    ws.write("scale_def.cpp", cpp_def(BODY + "Mystery(1);"))
    assert "not compared because at HEAD" in ws.run("diff", "--against", "HEAD").stderr


def test_more_ops_need_no_more_git_processes(ws, monkeypatch):
    started = []

    class Counted(subprocess.Popen):
        def __init__(self, command, **options):
            started.append(command)
            super().__init__(command, **options)

    monkeypatch.setattr(subprocess, "Popen", Counted)
    counts = []
    for size in (1, 8):
        for number in range(size):
            ws.write(f"op{number}_def.cpp", DEF.replace("Scale", f"Op{number}"))
        commit(ws.root)
        for number in range(size):
            ws.write(f"op{number}_def.cpp", HALF_DEF.replace("Scale", f"Op{number}"))
        started.clear()
        assert len(since_head(ws)) == size
        counts.append(len(started))
    assert counts[0] == counts[1]


def test_a_def_changes_with_included_files_of_any_name(ws):
    ws.write("a/chip", 'const char* CHIP = "ascend910b";')
    ws.write("a/all.tpp", '#include "chip"')
    ws.write("a/scale_def.cpp", cpp_def(BODY.replace('"ascend910b"', "CHIP"), before='#include "all.tpp"'))
    commit(ws.root)
    ws.write("a/chip", 'const char* CHIP = "ascend950";')
    assert since_head(ws) == ["!ascend910b: chip removed", "ascend950: chip added"]


@pytest.mark.parametrize("directive", ['#  include"../b/chip.h"  // or "other.h"', "#include <../b/chip.h>\r"])
def test_an_include_is_found_however_it_is_written(ws, directive):
    ws.write("b/chip.h", 'const char* CHIP = "ascend910b";')
    ws.write("a/scale_def.cpp", cpp_def(BODY.replace('"ascend910b"', "CHIP"), before=directive))
    commit(ws.root)
    ws.write("b/chip.h", 'const char* CHIP = "ascend950";')
    assert changes(ws, "--against", "HEAD", "-I", "a") == ["!ascend910b: chip removed", "ascend950: chip added"]


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_only_a_spec_whose_content_differs_is_read(ws, algorithm):
    """Even if git was told not to look at it. Reading the broken spec would be an error."""
    subprocess.run(["git", "init", "-q", f"--object-format={algorithm}"], cwd=ws.root, check=True)
    ws.spec("op: Broken\ninputs: {x: flaot}", name="broken")
    path = ws.spec()
    commit(ws.root)
    subprocess.run(["git", "update-index", "--assume-unchanged", path], cwd=ws.root, check=True)
    assert ws.run("diff", "--against", "HEAD").stdout == "No change in meaning.\n"
    ws.spec(HALF)
    assert "float32 removed" in ws.run("diff", "--against", "HEAD", status=1).stdout


def test_an_experimental_op_is_not_its_namesake(ws):
    ws.write("math/scale/op_host/scale_def.cpp", DEF)
    commit(ws.root)
    shutil.rmtree("math")
    ws.write("experimental/math/scale/op_host/scale_def.cpp", HALF_DEF)
    assert since_head(ws) == ["op added", "!op removed"]


def test_an_experimental_op_does_not_get_the_prototype_of_its_namesake(ws):
    prototype = "REG_OP(Scale).INPUT(other, TensorType({DT_INT8})).OP_END_FACTORY_REG(Scale)"
    ws.write("opgen.yaml", BESIDE.replace("'}", "', proto: '{spec_dir}/../op_graph/{name}_proto.h'}"))
    ws.write("math/scale/op_graph/scale_proto.h", prototype)
    for tree in ("math", "experimental/math"):
        ws.write(f"{tree}/scale/op_host/scale_def.cpp", DEF)
    commit(ws.root)
    ws.write("math/scale/op_host/scale.yaml", spec(f"{LIKE_THE_DEF}\nskip: [proto]"))
    ws.write("experimental/math/scale/op_host/scale.yaml", spec(LIKE_THE_DEF))
    assert since_head(ws) == ["prototype added"]


def test_three_dots_mean_the_merge_base(ws):
    ws.spec()
    start = commit(ws.root)
    ws.spec("op: Later", name="later")
    main = commit(ws.root)
    subprocess.run(["git", "checkout", "-q", start], check=True)
    ws.spec(HALF)
    assert changes(ws, "--against", main) == ["!op removed", *LOST]
    assert changes(ws, "--against", f"{main}...") == LOST

    subprocess.run(["git", "checkout", "-q", "--orphan", "unrelated"], check=True)
    commit(ws.root)
    assert "no commit in common" in ws.run("diff", "--against", f"{main}...", status=2).stderr


def test_a_hook_may_change_into_a_subfolder(ws, monkeypatch):
    ws.write("ops/opgen.yaml", "")
    ws.write("ops/specs/scale.yaml", spec())
    commit(ws.root)
    ws.write("ops/specs/scale.yaml", spec(HALF))
    monkeypatch.setenv("GIT_DIR", str(ws.root / ".git"))  # as in a linked worktree
    monkeypatch.chdir("ops")
    assert since_head(ws) == LOST


@pytest.mark.parametrize("use", ["signatures: {T: [int6]}", "attrs: {to: {type: dtype, default: int6}}"])
def test_each_version_has_the_dtypes_of_its_own_project_file(ws, use):
    ws.write("opgen.yaml", "extra_dtypes: {int6: 60}")
    ws.spec(use)
    ws.spec("op: Other", name="other")
    commit(ws.root)
    ws.write("opgen.yaml", "extra_dtypes: {int6: 61}")
    assert since_head(ws) == ["!the number of int6 changed from 60 to 61"]
