"""A licence notice that is nearly the project's takes at most one line of a spec."""

from collections import Counter
from datetime import date

import pytest
import yaml
from support.workspace import BODY, cpp_def

from opgen.adopt.licence import usual_licence

NOTICE = 'Copyright (c) 2025 Example Co., Ltd.\nLicensed under the Example Licence 2.0 (the "Licence").'
PROTOTYPE = """\
#include "graph/operator_reg.h"
namespace ge {
REG_OP(Scale)
    .INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT}))
    .OUTPUT(y, TensorType({DT_FLOAT16, DT_FLOAT}))
    .OP_END_FACTORY_REG(Scale)
}
"""
DEF, PROTO, SPEC = "op_host/scale_def.cpp", "op_graph/scale_proto.h", "op_host/scale.yaml"


def of(years):
    return NOTICE.replace("2025", years)


def comment(notice, indent=" "):
    return "/**\n" + "".join(f"{indent}* {line}\n" for line in notice.split("\n")) + " */\n" if notice else ""


def project(ws, header=NOTICE):
    ws.write("opgen.yaml", yaml.safe_dump({"header": header, "specs": SPEC, "files": {"def": DEF, "proto": PROTO}}))


def migrated(ws, in_def, in_prototype, header=NOTICE, indent=" "):
    """The two `header` keys of the spec, with ... for one that is absent."""
    project(ws, header)
    ws.write(DEF, comment(in_def, indent) + cpp_def(BODY))
    ws.write(PROTO, comment(in_prototype, indent) + PROTOTYPE)
    ws.run("import", DEF)
    ws.run("render", "--force")
    spec = yaml.safe_load(ws.read(SPEC))
    return spec.get("header", ...), spec.get("prototype", {}).get("header", ...)


@pytest.mark.parametrize(
    ("in_def", "in_prototype", "keys"),
    [
        ("2025", "2025", (..., ...)),
        ("2026", "2026", ({"years": 2026}, ...)),
        ("2025-2026", "2025", ({"years": "2025-2026"}, None)),
        ("2025", "2019, 2021-24", (..., {"years": "2019, 2021-24"})),
        ("2024-2026", "2024, 2026", ({"years": "2024-2026"}, {"years": "2024, 2026"})),
    ],
)
@pytest.mark.parametrize("stop", [".", ""])
def test_each_file_keeps_its_years(ws, in_def, in_prototype, keys, stop):
    assert migrated(ws, of(in_def)[:-1] + stop, of(in_prototype)[:-1] + stop) == keys
    assert comment(of(in_def)) in ws.read(DEF)
    assert comment(of(in_prototype)) in ws.read(PROTO)


@pytest.mark.parametrize(("old", "new"), [("Example Co", "Other Co"), ("2.0", "20"), ("2.0", "2.0+"), (" 2025", "")])
def test_any_other_difference_keeps_the_whole_notice(ws, old, new):
    notice = NOTICE.replace(old, new)
    assert migrated(ws, notice, notice) == (notice + "\n", ...)
    assert comment(notice) in ws.read(DEF)


@pytest.mark.parametrize("like", [[], ["--like", "cast"]])
@pytest.mark.parametrize(("years", "expected"), [("2020", str(date.today().year)), ("2020-present", "2020-present")])
def test_a_new_op_has_the_current_year(ws, like, years, expected):
    project(ws, of(years))
    ws.run("new", "Scale", "-o", "op_host", *like)
    ws.run("render")
    assert comment(of(expected)) in ws.read(DEF)


def test_a_copy_of_a_library_spec_keeps_its_credit(ws):
    project(ws)
    ws.run("new", "Scale", "-o", "op_host", "--like", "broadcast_to")
    assert "BroadcastTo" in yaml.safe_load(ws.read(SPEC))["header"]


def test_years_in_several_places(ws):
    header = NOTICE + "\nCopyright 2020 Others."
    notice = header.replace("2020", "2020-2022")
    assert migrated(ws, notice, notice, header) == ({"years": [2025, "2020-2022"]}, ...)
    assert comment(notice) in ws.read(PROTO)


def test_a_def_without_a_notice_gets_none(ws):
    assert migrated(ws, "", NOTICE) == ("", None)
    assert "Copyright" not in ws.read(DEF)
    assert comment(NOTICE) in ws.read(PROTO)


def test_no_break_spaces_before_the_stars(ws):
    assert migrated(ws, NOTICE, NOTICE, indent="\xa0 ") == (..., ...)


@pytest.mark.parametrize(
    ("header", "years", "message"),
    [
        (NOTICE, "26", "'26' is not a year"),
        (NOTICE, "[2025, 2026]", "has years in 1 place"),
        ("Public domain.", "2026", "no copyright year to replace"),
    ],
)
def test_years_that_cannot_be_used_are_an_error(ws, header, years, message):
    project(ws, header)
    assert message in ws.run("lint", ws.spec(f"header: {{years: {years}}}"), status=1).output


def test_the_usual_licence_counts_all_years_together():
    assert usual_licence(Counter({"": 4, of("2025"): 2, of("2026"): 3})) == of("2026")
