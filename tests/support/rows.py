"""Read a generated CSV the way CANN's test kit does."""

import csv
import io
import re
from types import SimpleNamespace

CSV = "generated/cases/ttk_kernel_scale_st.csv"
BARE_COLUMNS = ("testcase_name", "op_name", "remark")


def evaluated(cell):
    """The kit first rewrites a negative zero and a bare inf or nan, without regard to strings."""
    cell = re.sub(r"-0+(\.0*)?(?![\d.])", "-float(0)", cell)
    cell = re.sub(r"\b(inf|nan)\b(?!'\))", r'float("\1")', cell)
    return eval(cell or "None", {"__builtins__": {"float": float, "complex": complex}})


def read_rows(text):
    return [
        SimpleNamespace(**{key: cell if key in BARE_COLUMNS else evaluated(cell) for key, cell in row.items()})
        for row in csv.DictReader(io.StringIO(text, newline=""))
    ]


def rendered(ws, changes, *, warnings=()):
    ws.spec(changes)
    findings = [finding for finding in ws.findings("render") if finding["rule"] == "cases-incomplete"]
    assert len(findings) == len(warnings), findings
    for finding, words in zip(findings, warnings, strict=True):
        assert words in finding["message"]
    return read_rows(ws.read(CSV))
