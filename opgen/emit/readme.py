"""The op's Chinese README. opgen starts the page once, and from then on keeps only its two tables."""

# ruff: noqa: RUF001

from collections.abc import Iterator
from typing import NamedTuple

from opgen.base import markdown
from opgen.base.comments import CommentStyle
from opgen.base.regions import marker_lines
from opgen.emit.banner import Banner
from opgen.emit.layout import render
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Column
from opgen.model.products import LISTED_ONLY_IF_SUPPORTED, PRODUCTS, listed_chip
from opgen.model.resolve import Table
from opgen.model.terms import AttrType, Side

PRODUCT_REGION = "products"
PARAMETER_REGION = "parameters"
OPTIONAL = "可选"
NOTHING = "-"

_ROLES = {Side.INPUTS: "输入", Side.OUTPUTS: "输出"}
_ATTR_TYPES = {
    AttrType.BOOL: "BOOL",
    AttrType.INT: "INT64",
    AttrType.FLOAT: "FLOAT",
    AttrType.STRING: "STRING",
    AttrType.DTYPE: "INT64",
    AttrType.LIST_BOOL: "LISTBOOL",
    AttrType.LIST_INT: "LISTINT",
    AttrType.LIST_FLOAT: "LISTFLOAT",
    AttrType.LIST_LIST_INT: "LISTLISTINT",
}


class Parameter(NamedTuple):
    """A row of the parameter table, in the README's words."""

    where: Where
    role: str
    dtypes: Column
    formats: Column

    @property
    def name(self) -> str:
        return self.where[1]


def emit(definition: Definition, _banner: Banner) -> str:
    """The page with empty regions. It has no mark of its own, because it belongs to its authors."""
    extras = definition.extras
    formula = markdown.formula_block(extras.formula).split("\n") if extras.formula else []
    return render(
        "readme.md.j2",
        op=markdown.escape(definition.op.type),
        brief=markdown.paragraph(extras.brief_zh),
        formula=formula,
        products=marker_lines(PRODUCT_REGION, CommentStyle.MARKUP),
        parameters=marker_lines(PARAMETER_REGION, CommentStyle.MARKUP),
    )


def emit_regions(definition: Definition) -> dict[str, str]:
    return {PRODUCT_REGION: _product_table(definition), PARAMETER_REGION: _parameter_table(definition)}


def product_support(definition: Definition) -> dict[str, bool]:
    """The chip of each row of the product table, and whether the op runs on it."""
    supported = {listed_chip(soc) for soc in (*definition.op.socs, *definition.extras.also_on)}
    return {soc: soc in supported for soc in PRODUCTS if soc in supported or soc not in LISTED_ONLY_IF_SUPPORTED}


def parameters(definition: Definition) -> list[Parameter]:
    """The inputs, the attributes and then the outputs, as in the aclnn function."""
    attrs = [
        Parameter(("attrs", attr.name), _role("属性", optional=attr.optional), (_ATTR_TYPES[attr.type],), ())
        for attr in definition.op.attrs
    ]
    inputs = map(_tensor_parameter, definition.ports_of(Side.INPUTS))
    outputs = map(_tensor_parameter, definition.ports_of(Side.OUTPUTS))
    return [*inputs, *attrs, *outputs]


def dtype_word(dtype: str) -> str:
    return "FLOAT" if dtype == "float32" else dtype.upper()


def _tensor_parameter(port: Port) -> Parameter:
    role = _role(_ROLES[port.side], optional=port.optional)
    return Parameter(port.where, role, tuple(map(dtype_word, port.dtypes)), port.formats or ("ND",))


def _role(noun: str, *, optional: bool) -> str:
    return OPTIONAL + noun if optional else noun


def _product_table(definition: Definition) -> str:
    lines = ["| 产品 | 是否支持 |", "| :--- | :---: |"]
    for soc, is_supported in product_support(definition).items():
        lines.append(f"| {_product(soc)} | {'√' if is_supported else '×'} |")
    return "\n" + "\n".join(lines) + "\n\n"


def _product(soc: str) -> str:
    name = PRODUCTS.get(listed_chip(soc))
    return f"<term>{name}</term>" if name else markdown.escape(soc)


def _parameter_table(definition: Definition) -> str:
    rows = []
    for parameter in parameters(definition):
        doc = definition.extras.docs_zh.get(parameter.where, "")
        cells = [parameter.name, parameter.role, doc, "、".join(parameter.dtypes), "、".join(parameter.formats)]
        rows.append([markdown.html_cell(cell or NOTHING) for cell in cells])
    return render("readme_parameters.md.j2", rows=rows, exceptions=list(_exceptions(definition)))


def _exceptions(definition: Definition) -> Iterator[str]:
    """The table lists what any chip supports. These sentences say what some chips do not."""
    for socs, table in definition.shared_tables:
        names_by_lack: dict[str, dict[str, None]] = {}
        for port in definition.ports:
            if lack := _lack(port, table):
                names_by_lack.setdefault(lack, {})[markdown.escape(port.name)] = None
        if names_by_lack:
            products = "、".join(dict.fromkeys(map(_product, socs)))
            clauses = "；".join("、".join(names) + lack for lack, names in names_by_lack.items())
            yield f"{products}：{clauses}。"


def _lack(port: Port, table: Table) -> str:
    tensor = table.find(port.side, port.name)
    if tensor is None:
        return "不可用"
    missing = [dtype_word(dtype) for dtype in port.dtypes if tensor.dtype and dtype not in tensor.dtype]
    missing += [f"{format_}格式" for format_ in port.formats if tensor.format and format_ not in tensor.format]
    return "不支持" + markdown.escape("、".join(missing)) if missing else ""
