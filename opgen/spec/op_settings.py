"""What a spec sets on the op as a whole: the CPU engines, `mc2`, callbacks and comments."""

from opgen.model.terms import CpuEngine
from opgen.model.vocabulary import COMMENT_SECTIONS, CPU_SETTINGS
from opgen.spec.lexicon import Lexicon
from opgen.yamldoc.node import Node


def read_cpus(spec: Node) -> dict[CpuEngine, dict[str, str]]:
    return {engine: _cpu_config(engine, spec[engine]) for engine in CPU_SETTINGS if engine in spec}


def _cpu_config(engine: CpuEngine, written: Node) -> dict[str, str]:
    settings = CPU_SETTINGS[engine]
    config = {}
    for key, node in written.entries():
        if node.value is None:
            continue
        if key in settings and isinstance(node.value, bool):
            config[settings[key].key] = str(node.value)  # CANN registers these as True and False
        else:
            config[settings[key].key if key in settings else key] = written.spelling(key)
    return config


def read_server_types(lexicon: Lexicon, written: Node) -> dict[str, str]:
    """The HCCL server type of each chip. CANN uses an empty name for all chips."""
    if written.text():
        return {"": written.text().lower()}
    server_types = {}
    for key, server in written.entries():
        for soc in lexicon.sets.get(key, (key,)):
            server_types["" if soc == "all" else soc] = server.text().lower()
    return server_types


def read_callbacks(spec: Node) -> frozenset[str]:
    callbacks = set(spec["cpp"]["callbacks"].names())
    if not spec["check_support"].is_empty:
        callbacks.add("check_support")
    return frozenset(callbacks)


def read_comments(written: Node) -> tuple[tuple[str, str], ...]:
    return tuple((section, text) for section in COMMENT_SECTIONS for text in written[section].texts())
