"""A stand-in for `OpDef` and its engines, which turns the calls that a def makes into an `Op`."""

import re
from dataclasses import replace

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.cann.attributes import ATTR_TYPES, Attribute
from opgen.cpp.cann.config import Config
from opgen.cpp.cann.stand_in import StandIn
from opgen.cpp.cann.tensors import SIDE_BY_METHOD, Param, Params, Scalar
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import library
from opgen.cpp.evaluation.conversion import convert_to_vector
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.scope import Function
from opgen.cpp.evaluation.values import STRING, Braces, Enumerator, Type, Unknown, Value, Vector, mismatch
from opgen.model import vocabulary as cann
from opgen.model.definition import Where
from opgen.model.op import Op
from opgen.model.terms import CpuEngine, Side

_OP_CALLBACKS = {setter: kind for kind, setter in cann.OP_CALLBACKS.items()}
_AICORE_CALLBACKS = {setter: kind for kind, setter in cann.AICORE_CALLBACKS.items()}
_CPUS = {accessor: engine for engine, accessor in cann.CPU_ACCESSORS.items()}
_NUMBER_TYPES = {name: name for name in ("bool", "float", "double")} | {
    f"{kind}{bits}": f"{kind}{bits}_t" for kind in ("int", "uint") for bits in (8, 16, 32, 64)
}
_SECTIONS = {cpp.lower(): name for name, cpp in cann.COMMENT_SECTIONS.items()}


class OpDef(StandIn, name="OpDef", argument_counts=(1,)):
    methods = frozenset({
        "Input", "Output", "Attr", "AICore", "MC2", "Comment", "FormatMatchMode", "EnableFallBack", *_CPUS,
        *_OP_CALLBACKS,
    })  # fmt: skip

    def __init__(self, interpreter: Interpreter, site: Node, name: Value) -> None:
        super().__init__(interpreter, site)
        # A def can keep references to tensors and attributes, so they join the op only in `finish`.
        self.op = Op(self.text(name))
        self.params = Params()
        self.attrs: dict[str, Attribute] = {}
        self.callbacks: dict[str, str] = {}  # the function's name, which is empty if a spec cannot state it

    def copy(self) -> "OpDef":
        raise UnsupportedError("opgen cannot copy an OpDef")

    def finish(self) -> Op:
        return replace(
            self.op,
            inputs=self.params.tensors(Side.INPUTS),
            outputs=self.params.tensors(Side.OUTPUTS),
            attrs=tuple(attribute.attr for attribute in self.attrs.values()),
            callbacks=frozenset(self.callbacks),
        )

    def all_sites(self) -> dict[Where, Node]:
        sites = self.sites | self.params.sites()
        for name, attribute in self.attrs.items():
            sites |= {("attrs", name, *key): site for key, site in attribute.sites.items()}
        return sites

    def update(self, op: Op, site: Node, *where: str) -> None:
        self.op = op
        self.sites[where] = site

    def call(self, method: str, args: list[Value], site: Node) -> Value:
        match method, args:
            case "Input" | "Output", [name]:
                param = self.params.declare(self.interpreter, SIDE_BY_METHOD[method], name, site)
                if ("dtype",) in param.sites:
                    self._check_redeclaration(param.name, site)
                return param
            case "Attr", [name]:
                attribute = Attribute(self.interpreter, site, name)
                attribute = self.attrs.setdefault(attribute.name, attribute)
                if ("type",) in attribute.sites:
                    self._check_redeclaration(attribute.name, site)
                return attribute
            case "AICore", []:
                return AICore(self.interpreter, site, self)
            case "MC2", []:
                return MC2(self.interpreter, site, self)
            case _, [] if method in _CPUS:
                engine = _CPUS[method]
                self.update(replace(self.op, cpus={engine: {}, **self.op.cpus}), site, engine)
                return Cpu(self.interpreter, site, self, engine)
            case _, [function] if method in _OP_CALLBACKS:
                self.set_callback(_OP_CALLBACKS[method], function, site)
            case "FormatMatchMode", [option]:
                mode = self.word(option, library.FORMAT_CHECK_OPTION)
                self.update(replace(self.op, format_match_mode=mode), site, "format_match_mode")
            case "EnableFallBack", []:
                self.update(replace(self.op, enable_fall_back=True), site, "enable_fall_back")
            case "Comment", [section, text]:
                self._add_comment(_SECTIONS[self.word(section, library.COMMENT_SECTION)], self.text(text), site)
            case _:
                return super().call(method, args, site)
        return self

    def _add_comment(self, section: str, text: str, site: Node) -> None:
        comments = list(self.op.comments)
        if section == "category":  # an op has one category, but any number of comments in the other sections
            comments = [comment for comment in comments if comment[0] != section]
        comments.append((section, text))
        order = list(cann.COMMENT_SECTIONS)
        comments.sort(key=lambda comment: order.index(comment[0]))
        self.update(replace(self.op, comments=tuple(comments)), site, "comment", section)

    def _check_redeclaration(self, name: str, site: Node) -> None:
        """Using a name again is normal. Setting its type again in the same chain of calls is probably a mistake."""
        if _chain_sets_type(site):
            hint = "the second declaration only edits the first; remove one, or rename it"
            self.report("repeated-declaration", site, f"'{name}' is declared twice", hint)

    def set_callback(self, kind: str, function: Value, site: Node) -> None:
        self.sites["callbacks", kind] = site
        if function is None:
            self.callbacks.pop(kind, None)
        elif isinstance(function, Function) and function.template_args:
            self.callbacks[kind] = _template_name(function, site)
        elif isinstance(function, Function | Unknown):
            self.callbacks[kind] = function.name
        else:
            raise mismatch(function, "a function")


def _template_name(function: Function, site: Node) -> str:
    """`Name<true, 2, float>`, or "" if an argument is not a bool, a count, an enumerator or a number's type."""
    arguments = []
    for argument in function.template_args:
        if isinstance(argument, bool):
            arguments.append("true" if argument else "false")
        elif isinstance(argument, int) and argument >= 0:
            arguments.append(str(int(argument)))
        elif isinstance(argument, Enumerator) and (name := _as_written(argument, site)):
            arguments.append(name)
        elif isinstance(argument, Type) and not argument.declared and argument.name in _NUMBER_TYPES:
            arguments.append(_NUMBER_TYPES[argument.name])
        else:
            return ""
    return f"{function.name}<{', '.join(arguments)}>"


def _as_written(enumerator: Enumerator, site: Node) -> str:
    """The enumerator with its scopes, from the call at `site`. The value itself does not know them."""
    call = site
    while call.type != "call_expression" and call.parent:
        call = call.parent
    arguments = syntax.text(call.child_by_field_name("arguments") or call).partition("<")[2]
    names = re.findall(r"[\w:]+", "".join(arguments.split()))
    return next((name for name in names if name.rpartition("::")[2] == enumerator.name), "")


def _chain_sets_type(site: Node) -> bool:
    node = site.parent
    while node and node.type in ("field_expression", "call_expression"):
        setter = node.child_by_field_name("field")
        if setter and syntax.text(setter) in ("DataType", *ATTR_TYPES):
            return True
        node = node.parent
    return False


class _Engine(StandIn, name="engine"):
    def __init__(self, interpreter: Interpreter, site: Node, owner: OpDef) -> None:
        super().__init__(interpreter, site)
        self.owner = owner

    def copy(self) -> "_Engine":
        raise UnsupportedError(f"opgen cannot copy an {self.type}; use a reference")


class AICore(_Engine, name="OpAICoreDef"):
    def call(self, method: str, args: list[Value], site: Node) -> Value:
        match method, args:
            case "AddConfig", [soc]:
                self.add(self.text(soc), Config(self.interpreter, site, soc), site)
            case "AddConfig", [soc, config]:
                self.add(self.text(soc), config, site)
            case "LaunchWithZeroEleOutputTensors", [flag]:
                op = replace(self.owner.op, launch_with_zero_ele_output_tensors=self.flag(flag))
                self.owner.update(op, site, "launch_with_zero_ele_output_tensors")
            case _, [function] if method in _AICORE_CALLBACKS:
                self.owner.set_callback(_AICORE_CALLBACKS[method], function, site)
            case _:
                return super().call(method, args, site)
        return self

    def add(self, soc: str, config: Value, site: Node) -> None:
        if not isinstance(config, Config):
            raise mismatch(config, Config.type)
        owner = self.owner
        if soc in owner.op.socs:
            self.report("repeated-soc", site, f"{soc} is added again, which replaces its config", "keep one of the two")
        self.interpreter.budget.spend(len(owner.op.socs) + len(config.sites))
        owner.update(replace(owner.op, socs={**owner.op.socs, soc: config.to_chip()}), site, "socs", soc)
        for where, node in (config.sites | config.params.sites()).items():
            inside_chip = where or ("config",)
            part = ("socs", soc, *inside_chip)
            owner.sites[part] = node


class Cpu(_Engine, name="OpAICPUDef"):
    def __init__(self, interpreter: Interpreter, site: Node, owner: OpDef, engine: CpuEngine) -> None:
        super().__init__(interpreter, site, owner)
        self.engine = engine

    def call(self, method: str, args: list[Value], site: Node) -> Value:
        settings = {setting.setter: setting for setting in cann.CPU_SETTINGS[self.engine].values()}
        match method, args:
            case "ExtendCfgInfo", [key, value]:
                self._set(self.text(key), self.text(value), site)
            case _, [flag] if method in settings and isinstance(settings[method].default, bool):
                self._set(settings[method].key, str(self.flag(flag)), site)
            case _, [value] if method in settings:
                self._set(settings[method].key, self.text(value), site)
            case _:
                return super().call(method, args, site)
        return self

    def _set(self, key: str, value: str, site: Node) -> None:
        op = self.owner.op
        config = {**op.cpus[self.engine], key: value}
        self.owner.update(replace(op, cpus={**op.cpus, self.engine: config}), site, self.engine, key)


class MC2(_Engine, name="OpMC2Def"):
    def call(self, method: str, args: list[Value], site: Node) -> Value:
        match method, args:
            case "HcclGroup", [Braces() | Vector() as names]:
                self._add_groups(convert_to_vector(self.interpreter, names, STRING), site)
            case "HcclGroup", [name]:
                self._add_groups([name], site)
            case "HcclServerType", [server] | [server, None]:
                self._set_server_type(server, "", site)
            case "HcclServerType", [server, soc]:
                self._set_server_type(server, self.text(soc), site)
            case _:
                return super().call(method, args, site)
        return self

    def _add_groups(self, names: list[Value], site: Node) -> None:
        op = self.owner.op
        groups = dict.fromkeys([*op.hccl_groups, *map(self.text, names)])
        self.owner.update(replace(op, hccl_groups=tuple(groups)), site, "hccl_groups")

    def _set_server_type(self, server: Value, soc: str, site: Node) -> None:
        op = self.owner.op
        types = {**op.hccl_server_types, soc: self.word(server, library.HCCL_SERVER_TYPE)}
        self.owner.update(replace(op, hccl_server_types=types), site, "hccl_server_types", soc)


CLASSES = tuple(cls.type for cls in (OpDef, Param, Attribute, Config, Scalar, AICore, Cpu, MC2))
