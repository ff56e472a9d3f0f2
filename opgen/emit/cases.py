"""The CSV of test cases that CANN's test kit runs."""

import csv
import io

from opgen.base.words import snake_case
from opgen.emit.banner import Banner
from opgen.model.definition import Definition


def emit(definition: Definition, banner: Banner) -> str:
    # A spec without cases does not pay for these imports.
    from opgen.model.case_table.row import Row
    from opgen.model.case_table.table import case_table

    name = snake_case(definition.op.type)
    # The mark needs a row, so an empty table gets one that the kit skips.
    first, *others = case_table(definition).rows or [Row(f"{name}_no_cases", name, is_enabled="False")]
    # A spreadsheet may start a new cell at a semicolon. Paths in a mark are percent-encoded.
    mark = banner.mark.replace(";", "%3b")

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([Row._fields, first._replace(remark=mark), *others])
    return text.getvalue()
