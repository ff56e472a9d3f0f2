"""Compare a spec's `binding` with its def: the schema, and what becomes of each output."""

from dataclasses import dataclass, field, replace

from opgen.base.findings import Finding
from opgen.base.words import count, listing, suggest
from opgen.conventions.torch_arguments import ArgumentMatcher, Slot, counterpart, slots_of
from opgen.conventions.torch_binding import Computed, Source
from opgen.conventions.torch_default import RESERVED_OP_NAMES, default_name, default_schema, tensor_type
from opgen.conventions.torch_mistakes import Mistakes
from opgen.conventions.torch_parser import ParsedSchema, SchemaError, parse_schema
from opgen.conventions.torch_schema import Parameter, Schema, SchemaType
from opgen.model.definition import Definition, Port, Where
from opgen.model.terms import Side
from opgen.shapes.interface import Type


@dataclass(frozen=True)
class Match:
    """It can be used only if there is no error among the findings."""

    findings: list[Finding]
    schema: Schema
    sources: dict[Where, Source] = field(default_factory=dict)
    returns: tuple[str, ...] = ()
    zeros: tuple[str, ...] = ()
    written: dict[str, Parameter] = field(default_factory=dict)  # the outputs that the caller gives, except in place
    shapes: dict[str, Computed] = field(default_factory=dict)  # of the allocated outputs that `pass` names


def match_binding(definition: Definition, prefix: str = "") -> Match:
    custom = definition.binding
    assert custom
    usual_schema, usual_sources = default_schema(definition, custom.name or default_name(definition, prefix))
    mistakes = Mistakes(custom)
    try:
        parsed = ParsedSchema(usual_schema, {}, {}, [], 0) if custom.schema is None else parse_schema(custom.schema)
    except SchemaError as error:
        mistakes.in_schema(error.offset, error.message, error.hint)
        return Match(mistakes.findings, usual_schema)
    return _Matcher(definition, slots_of(definition, usual_sources), parsed, mistakes).match()


class _Matcher:
    def __init__(
        self, definition: Definition, slots: dict[str, Slot], parsed: ParsedSchema, mistakes: Mistakes
    ) -> None:
        self.custom = mistakes.custom
        self.slots = slots
        self.parsed = parsed
        self.schema = parsed.schema
        self.mistakes = mistakes
        self.arguments = ArgumentMatcher(definition, slots, parsed, mistakes)
        self.outputs = {port.name: port for port in definition.ports_of(Side.OUTPUTS)}
        self.in_place = self.outputs.keys() & {port.name for port in definition.ports_of(Side.INPUTS)}

    def match(self) -> Match:
        self._check_name()
        self._check_passed_names()
        sources = self.arguments.sources()
        written = self._written()
        allocated = [name for name in self.outputs if name not in self.in_place and name not in written]
        shapes = self._shapes(allocated)
        zeros = self._listed("zeros", self.custom.zeros, allocated)
        if self.custom.schema is None:
            returns = tuple(allocated) if self.custom.returns is None else self._listed_returns(allocated)
            self.schema = self._default_schema_with(returns)
        else:
            self.arguments.report_unmatched()
            returns = (
                self._implied_returns(allocated) if self.custom.returns is None else self._listed_returns(allocated)
            )
        self._check_results(returns)
        return Match(self.mistakes.findings, self.schema, sources, returns or (), zeros or (), written, shapes)

    def _check_name(self) -> None:
        if self.custom.name not in (None, self.schema.name):
            message = f"the name is '{self.custom.name}', but the schema's is '{self.schema.name}'"
            self.mistakes.at_value(("name",), message, "remove 'name'; the schema is enough")
        elif self.schema.name in RESERVED_OP_NAMES:
            message = f"Python code cannot call a function named '{self.schema.name}' in torch.ops"
            self.mistakes.at_value(("name" if self.custom.name else "schema",), message, "choose another name")

    def _check_passed_names(self) -> None:
        known = [*self.slots, *(slot.part.name for slot in self.slots.values()), *self.outputs]
        for name in self.custom.passed:
            if name not in known:
                message = f"the def has no input, attribute or output '{name}'"
                self.mistakes.at_key(("pass", name), message, suggest(name, dict.fromkeys(known)))

    def _written(self) -> dict[str, Parameter]:
        """The arguments that receive an output, by its name or through `pass`."""
        written: dict[str, Parameter] = {}
        for name, port in self.outputs.items():
            if name in self.in_place or name in self.slots:
                continue
            text = self.custom.passed.get(name)
            argument = self.arguments.argument_for(name) if text is None else self.arguments.arguments.get(text)
            if argument is None or (text is not None and not argument.type.is_tensor):
                continue
            if text is not None or argument.name not in self.arguments.used:
                self.arguments.used.add(argument.name)
                self._check_written(port, argument, written)
                written[name] = argument
        return written

    def _shapes(self, allocated: list[str]) -> dict[str, Computed]:
        """The shapes that `pass` gives, for a size that only the schema has."""
        shapes = {}
        for name in allocated:
            if name not in self.custom.passed or name in self.slots:
                continue
            port = self.outputs[name]
            if port.is_dynamic or self.custom.passed[name] == "None":
                shape = "" if port.is_dynamic else "a shape, or "
                message = f"the output '{name}' can only be given {shape}the name of a '{_written_type(port)}' argument"
                self.mistakes.at_value(("pass", name), message, "to leave it out of the results, use 'returns'")
            elif computed := self.arguments.computed(name, Type.INTS):
                shapes[name] = computed
        return shapes

    def _check_written(self, port: Port, argument: Parameter, earlier: dict[str, Parameter]) -> None:
        offset = self.parsed.argument_offsets.get(argument.name, 0)
        if argument in earlier.values():
            message = f"two outputs are written to '{argument.name}'"
            self.mistakes.in_schema(offset, message, "give each output its own argument")
        elif argument.type is not tensor_type(port) or argument.optional or not argument.alias:
            message = f"the op writes its output '{port.name}' to '{argument.name}', which is {argument.type_text}"
            self.mistakes.in_schema(offset, message, f"write '{_written_type(port)} {argument.name}' in 'schema'")

    def _listed(self, key: str, names: tuple[str, ...], allocated: list[str]) -> tuple[str, ...] | None:
        """The outputs under `returns` or `zeros`, or None if one is wrong."""
        mistakes_before = len(self.mistakes.findings)
        for index, name in enumerate(names):
            if name not in self.outputs:
                self.mistakes.at_value((key, index), f"the def has no output '{name}'", suggest(name, allocated))
            elif name not in allocated:
                reason = "torch.compile cannot return an argument" if key == "returns" else "the caller fills it"
                message = f"the output '{name}' is the caller's tensor, so it cannot be in '{key}'"
                self.mistakes.at_value((key, index), message, f"remove it; {reason}")
            elif name in names[:index]:
                self.mistakes.at_value((key, index), f"'{name}' is in '{key}' twice", "remove one")
        return names if len(self.mistakes.findings) == mistakes_before else None

    def _listed_returns(self, allocated: list[str]) -> tuple[str, ...] | None:
        returns = self._listed("returns", self.custom.returns or (), allocated)
        results = self.schema.results
        if returns is not None and self.custom.schema is not None and len(returns) != len(results):
            message = (
                f"'returns' has {count(len(returns), 'output')}, but the schema has {count(len(results), 'result')}"
            )
            self.mistakes.at_value(("returns",), message, "list one output for each result")
            return None
        return returns

    def _implied_returns(self, allocated: list[str]) -> tuple[str, ...] | None:
        """Results match outputs by name if all of them can, and otherwise by position."""
        given = [result.name for result in self.schema.results]
        names = tuple(counterpart(name, allocated, given) or name for name in given)
        if names and len(set(names)) == len(names) and set(names) <= set(allocated):
            return names
        if any(result.alias for result in self.schema.results):
            return None  # `_check_results` reports it
        hint = f"list the outputs that are returned in 'returns', in order; the choices are {listing(allocated)}"
        if len(names) != len(allocated):
            results, outputs = count(len(names), "result"), count(len(allocated), "output")
            message = f"the schema has {results}, but the binding allocates {outputs}"
            if not names:
                hint = f"return {listing(allocated)}, or add 'returns: []' if callers need no output"
            elif len(names) > len(allocated):
                hint = "remove the extra results; an argument that the op writes to is not returned"
        elif misplaced := [
            name for name, own in zip(names, allocated, strict=True) if name in allocated and name != own
        ]:
            message = f"the result '{misplaced[0]}' is not at the position of the def's output of that name"
        else:
            return tuple(allocated)
        self.mistakes.in_schema(self.parsed.arrow_offset, message, hint)
        return None

    def _default_schema_with(self, returns: tuple[str, ...] | None) -> Schema:
        """Without the arguments that `pass` replaces, and with the results that `returns` lists."""
        arguments = tuple(each for each in self.schema.arguments if each.name in self.arguments.used)
        allocated = [name for name in self.outputs if name not in self.in_place]
        results = dict(zip(allocated, self.schema.results, strict=True))
        return replace(self.schema, arguments=arguments, results=tuple(results[name] for name in returns or ()))

    def _check_results(self, returns: tuple[str, ...] | None) -> None:
        writes = any(argument.alias for argument in self.schema.arguments)
        if returns == () and not writes:
            message = "the function returns nothing and writes to no argument, so a call has no effect"
            hint = "return an output" if self.outputs else "in 'schema', write 'Tensor(a!)' for what the op writes to"
            self.mistakes.in_schema(self.parsed.arrow_offset, message, hint)
        for index, offset in enumerate(self.parsed.result_offsets):
            result = self.schema.results[index]
            port = self.outputs[returns[index]] if returns else None
            if result.alias:
                message = f"torch.compile cannot handle the result {result.type_text}"
                hint = "remove the result; callers already have the tensor that the op writes to"
            elif port and result.type is not tensor_type(port):
                message = f"the result is {result.type_text}, but the output '{port.name}' needs {tensor_type(port)}"
                hint = f"write '{tensor_type(port)}'"
            elif writes and (result.type is SchemaType.TENSORS or result.optional):
                message = (
                    f"torch.compile cannot handle a function that writes to an argument and returns {result.type_text}"
                )
                hint = "take the list as a 'Tensor(a!)[]' argument" if result.type.is_list else "remove the '?'"
            else:
                continue
            self.mistakes.in_schema(offset, message, hint)


def _written_type(port: Port) -> str:
    return Parameter("", tensor_type(port), alias="a").type_text
