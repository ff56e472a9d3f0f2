"""A stand-in for `OpDef` and its engines, which turns the calls that a def makes into an `Op`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.cann.parts import Attribute, Config, Param, Params, Recording, Remark, Scalar, StandIn
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import library
from opgen.cpp.evaluation.scope import Function
from opgen.cpp.evaluation.values import BOOL, STRING, Braces, Type, Unknown, Vector, mismatch
from opgen.model import vocabulary as cann
from opgen.model.definition import Where
from opgen.model.op import Op
from opgen.model.terms import CpuEngine, Side

_OP_CALLBACKS = {setter: kind for kind, setter in cann.OP_CALLBACKS.items()}
_AICORE_CALLBACKS = {setter: kind for kind, setter in cann.AICORE_CALLBACKS.items()}
_CPUS = {accessor: engine for engine, accessor in cann.CPU_ACCESSORS.items()}
_SECTIONS = {cpp.lower(): name for name, cpp in cann.COMMENT_SECTIONS.items()}


class OpDef(StandIn, name="OpDef", takes=(1,)):
    methods = frozenset({
        "Input", "Output", "Attr", "AICore", "MC2", "Comment", "FormatMatchMode", "EnableFallBack", *_CPUS,
        *_OP_CALLBACKS,
    })  # fmt: skip

    def __init__(self, recording: Recording, site: Node, name: Any) -> None:
        super().__init__(recording, site)
        self.so_far = Op(recording.text(name))  # all but the parts that a def can hold references to
        self.params = Params()
        self.attrs: dict[str, Attribute] = {}
        self.callbacks: dict[str, str] = {}  # the function's name, or nothing for a lambda

    def copy(self) -> "OpDef":
        raise UnsupportedError("opgen cannot copy an OpDef")

    def op(self) -> Op:
        inputs, outputs = self.params.tensors(Side.INPUTS), self.params.tensors(Side.OUTPUTS)
        attrs = tuple(attribute.attr for attribute in self.attrs.values())
        return replace(self.so_far, inputs=inputs, outputs=outputs, attrs=attrs, callbacks=frozenset(self.callbacks))

    def all_sites(self) -> dict[Where, Node]:
        attrs = {("attrs", name, *key): site for name, attr in self.attrs.items() for key, site in attr.sites.items()}
        return self.sites | dict(self.params.sites()) | attrs

    def set(self, key: str, value: Any, site: Node, *where: str) -> None:
        self.so_far = replace(self.so_far, **{key: value})
        self.sites[where or (key,)] = site

    def call(self, method: str, args: list[Any], site: Node) -> Any:
        recording = self.recording
        match method, args:
            case "Input" | "Output", [name]:
                return self._declared(self.params.get(recording, method, name, site), ("dtype",), site)
            case "Attr", [name]:
                attribute = Attribute(recording, site, name)
                return self._declared(self.attrs.setdefault(attribute.attr.name, attribute), ("type",), site)
            case "AICore" | "MC2", []:
                return (AICore if method == "AICore" else MC2)(recording, site, self)
            case _, [] if method in _CPUS:
                self.set("cpus", {_CPUS[method]: {}, **self.so_far.cpus}, site, _CPUS[method])
                return Cpu(recording, site, self, _CPUS[method])
            case _, [function] if method in _OP_CALLBACKS:
                self.attach(_OP_CALLBACKS[method], function, site)
            case "FormatMatchMode", [option]:
                self.set("format_match_mode", recording.word(option, library.FORMAT_CHECK_OPTION), site)
            case "EnableFallBack", []:
                self.set("enable_fall_back", True, site)
            case "Comment", [which, text]:
                section = _SECTIONS[recording.word(which, library.COMMENT_SECTION)]
                kept = [comment for comment in self.so_far.comments if not comment[0] == section == "category"]
                order = list(cann.COMMENT_SECTIONS)
                comments = sorted([*kept, (section, recording.text(text))], key=lambda item: order.index(item[0]))
                self.set("comments", tuple(comments), site, "comment", section)
            case _:
                raise self.refuse(method, args)
        return self

    def _declared(self, part: Param | Attribute, telling: Where, site: Node) -> StandIn:
        """A name that is asked for again, at the head of a chain that states its type again, is a slip."""
        if telling in part.sites and _chain_states_type(site):
            name = part.name if isinstance(part, Param) else part.attr.name
            hint = "the second declaration only edits the first; remove one, or rename it"
            self.remark("repeated-declaration", site, f"'{name}' is declared twice", hint)
        return part

    def attach(self, kind: str, function: Any, site: Node) -> None:
        self.sites["callbacks", kind] = site
        if function is None:
            self.callbacks.pop(kind, None)
        elif isinstance(function, Function | Unknown):
            self.callbacks[kind] = "" if getattr(function, "template_args", ()) else function.name
        else:
            raise mismatch(function, "a function")


def _chain_states_type(site: Node) -> bool:
    node = site.parent
    while node and node.type in ("field_expression", "call_expression"):
        setter = node.child_by_field_name("field")
        if setter and syntax.text(setter) in ("DataType", *cann.ATTR_SETTERS.values()):
            return True
        node = node.parent
    return False


class _Engine(StandIn, name="engine"):
    def __init__(self, recording: Recording, site: Node, owner: OpDef, engine: CpuEngine = "aicpu") -> None:
        super().__init__(recording, site)
        self.owner, self.engine = owner, engine

    def copy(self) -> "_Engine":
        raise UnsupportedError(f"opgen cannot copy an {self.type}; take a reference")


class AICore(_Engine, name="OpAICoreDef"):
    def call(self, method: str, args: list[Any], site: Node) -> "AICore":
        match method, args:
            case "AddConfig", [soc]:
                self.add(self.recording.text(soc), Config(self.recording, site, soc), site)
            case "AddConfig", [soc, config]:
                self.add(self.recording.text(soc), config, site)
            case "LaunchWithZeroEleOutputTensors", [flag]:
                self.owner.set("launch_with_zero_ele_output_tensors", self.recording.convert(flag, BOOL), site)
            case _, [function] if method in _AICORE_CALLBACKS:
                self.owner.attach(_AICORE_CALLBACKS[method], function, site)
            case _:
                raise self.refuse(method, args)
        return self

    def add(self, soc: str, config: Any, site: Node) -> None:
        if not isinstance(config, Config):
            raise mismatch(config, Config.type)
        owner = self.owner
        if soc in owner.so_far.socs:
            self.remark("repeated-soc", site, f"{soc} is added again, which replaces its config", "keep one of the two")
        self.recording.budget.spend(len(owner.so_far.socs) + len(config.sites))
        owner.set("socs", {**owner.so_far.socs, soc: config.chip()}, site, "socs", soc)
        sites = config.sites | dict(config.params.sites())
        owner.sites |= {("socs", soc, *(where or ("config",))): node for where, node in sites.items()}


class Cpu(_Engine, name="OpAICPUDef"):
    def call(self, method: str, args: list[Any], site: Node) -> "Cpu":
        text = self.recording.text
        setting = next((its for its in cann.CPU_SETTINGS[self.engine].values() if its.setter == method), None)
        if method == "ExtendCfgInfo" and len(args) == 2:
            key, value = text(args[0]), text(args[1])
        elif setting and len(args) == 1:
            is_flag = isinstance(setting.default, bool)
            key, value = setting.key, str(self.recording.convert(args[0], BOOL)) if is_flag else text(args[0])
        else:
            raise self.refuse(method, args)
        cpus = self.owner.so_far.cpus
        self.owner.set("cpus", {**cpus, self.engine: {**cpus[self.engine], key: value}}, site, self.engine, key)
        return self


class MC2(_Engine, name="OpMC2Def"):
    def call(self, method: str, args: list[Any], site: Node) -> "MC2":
        recording, op = self.recording, self.owner.so_far
        match method, args:
            case "HcclGroup", [given]:
                names = (
                    recording.convert(given, Type("vector", (STRING,)))
                    if isinstance(given, Braces | Vector)
                    else [given]
                )
                self.owner.set(
                    "hccl_groups", tuple(dict.fromkeys([*op.hccl_groups, *map(recording.text, names)])), site
                )
            case "HcclServerType", [server, *rest] if len(rest) < 2:
                soc = recording.text(rest[0]) if rest and rest[0] is not None else ""
                types = {**op.hccl_server_types, soc: recording.word(server, library.HCCL_SERVER_TYPE)}
                self.owner.set("hccl_server_types", types, site, "hccl_server_types", soc)
            case _:
                raise self.refuse(method, args)
        return self


CLASSES = tuple(cls.type for cls in (OpDef, Param, Attribute, Config, Scalar, AICore, Cpu, MC2))


def lost_configs(recording: Recording) -> Iterator[Remark]:
    for config in recording.configs:
        if config.pending and config.passed_on:
            hint = "AddConfig copies the config, so move this before it, or add the config again"
            yield Remark("ignored-setting", config.pending, "this change comes after the config was last added", hint)
        elif config.pending:
            hint = "pass it to AddConfig(soc, config), or remove it"
            yield Remark("unused-config", config.pending, "this config is built and never added", hint)
