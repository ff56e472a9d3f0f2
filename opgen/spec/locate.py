"""Where a spec defines each part of its op."""

from collections.abc import Mapping

from opgen.base.findings import Location
from opgen.model.definition import Where
from opgen.spec.chips import ChipSource
from opgen.spec.tensors import find_key
from opgen.yamldoc.node import Node


def locate(spec: Node, chips: Mapping[str, ChipSource], where: Where) -> Location:
    document = spec.document
    match where:
        case ():
            return spec["op"].locate()
        case ("inputs" | "outputs" as side, name, *key):
            return find_key(spec, None, side, name, *key).locate()
        case ("socs", soc):
            return chips[soc].name.locate()
        case ("socs", soc, "inputs" | "outputs" as side, name, *key):
            return find_key(spec, chips[soc].entry, side, name, *key).locate()
        case ("socs", soc, "config", *key):
            return document.locate((*chips[soc].entry.keys, "config", *key), at_key=True)
        case ("hccl_groups" | "hccl_server_types", *_):
            return document.locate(("mc2", *where))
        case ("attrs" | "aicpu" | "hostcpu", _):
            return document.locate(where, at_key=True)
    return document.locate(where)


def locate_in_code(spec: Node, key: str, line: int, column: int) -> Location:
    return spec[key].locate_in_text(line, column)
