"""A stand-in for the config of one chip."""

from collections.abc import Iterator

from tree_sitter import Node

from opgen.cpp.cann.stand_in import StandIn
from opgen.cpp.cann.tensors import SIDE_BY_METHOD, Params
from opgen.cpp.evaluation.interpreter import CallFinding, Interpreter
from opgen.cpp.evaluation.values import Value
from opgen.model import vocabulary as cann
from opgen.model.op import Chip
from opgen.model.terms import Side

_FLAG_KEYS = {flag.setter: flag.key for flag in cann.FLAGS.values()}


class Config(StandIn, name="OpAICoreConfig", argument_counts=(0, 1)):
    def __init__(self, interpreter: Interpreter, site: Node, *soc: Value) -> None:
        super().__init__(interpreter, site)
        self.items: dict[str, str] = {}
        if soc:
            self.text(soc[0])  # the name must be text, but every chip has the same defaults
            self.items.update(cann.DEFAULT_CONFIG)
        self.params = Params()
        self.was_used = False  # by `AddConfig`, or for a copy
        self.unused_change: Node | None = site  # the first change since it was last used
        interpreter.configs.append(self)

    def call(self, method: str, args: list[Value], site: Node) -> Value:
        self.unused_change = self.unused_change or site
        match method, args:
            case "Input" | "Output", [name]:
                return self.params.declare(self.interpreter, SIDE_BY_METHOD[method], name, site)
            case "ExtendCfgInfo", [key, value]:
                self._set(self.text(key), self.text(value), site)
            case _, [flag] if method in _FLAG_KEYS:
                self._set(_FLAG_KEYS[method], "true" if self.flag(flag) else "false", site)
            case _:
                return super().call(method, args, site)
        return self

    def _set(self, key: str, value: str, site: Node) -> None:
        self.items[key] = value
        self.sites["config", key] = site

    def _mark_used(self) -> None:
        self.was_used = True
        self.unused_change = None

    def copy(self) -> "Config":
        duplicate = super().copy()
        duplicate.items = dict(self.items)
        duplicate.params = Params({where: param.copy() for where, param in self.params.items()})
        self.interpreter.budget.spend(len(self.items) + len(self.params))
        self.interpreter.configs.append(duplicate)
        self._mark_used()
        return duplicate

    def to_chip(self) -> Chip:
        self._mark_used()
        return Chip(
            dict(self.items), inputs=self.params.tensors(Side.INPUTS), outputs=self.params.tensors(Side.OUTPUTS)
        )


def unused_configs(interpreter: Interpreter) -> Iterator[CallFinding]:
    """Report the configs, and the changes to them, that never reach `AddConfig`."""
    for config in interpreter.configs:
        if not isinstance(config, Config) or config.unused_change is None:
            continue
        if config.was_used:
            message = "this change comes after the last AddConfig call for this config, so it has no effect"
            hint = "AddConfig copies the config, so move this before it, or add the config again"
            yield CallFinding("ignored-setting", config.unused_change, message, hint)
        else:
            hint = "pass it to AddConfig(soc, config), or remove it"
            yield CallFinding("unused-config", config.unused_change, "this config is created but never added", hint)
