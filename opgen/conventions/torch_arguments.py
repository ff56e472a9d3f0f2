"""Where each input and attribute of a def comes from, when a spec has its own schema or `pass`."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from opgen.base.widths import fits_float32, float32
from opgen.base.words import folded, is_identifier, nearest, suggest, value_text
from opgen.conventions.torch_binding import Computed, Fixed, FromArgument, Source
from opgen.conventions.torch_dtypes import TORCH_DTYPES
from opgen.conventions.torch_mistakes import Mistakes
from opgen.conventions.torch_parser import ParsedSchema
from opgen.conventions.torch_schema import Parameter, Schema, SchemaType
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Attr, Value
from opgen.model.terms import AttrType, Side
from opgen.shapes import tree
from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Interface, Type
from opgen.shapes.parsing import InvalidRuleError
from opgen.shapes.passing import check_passed

# The type that an argument has in an expression. The language has no type for the others.
_VALUE_TYPES = {
    SchemaType.BOOL: Type.BOOL,
    SchemaType.BOOLS: Type.BOOLS,
    SchemaType.INT: Type.INT,
    SchemaType.INTS: Type.INTS,
    SchemaType.SYM_INT: Type.INT,
    SchemaType.SYM_INTS: Type.INTS,
    SchemaType.FLOAT: Type.FLOAT,
    SchemaType.FLOATS: Type.FLOATS,
    SchemaType.STRING: Type.STRING,
    SchemaType.DTYPE: Type.DTYPE,
}


class Slot(NamedTuple):
    """An input or an attribute of the def."""

    where: Where
    usual: Parameter  # its argument in the default schema
    part: Port | Attr

    def __str__(self) -> str:
        return f"the {'attribute' if isinstance(self.part, Attr) else 'input'} '{self.part.name}'"

    @property
    def can_be_none(self) -> bool:
        """None stands for an attribute's default, an absent input, or an empty list of tensors."""
        return self.part.optional or self.usual.type is SchemaType.TENSORS

    def accepts(self, type_: SchemaType) -> bool:
        """An int stands for a dtype as CANN's number."""
        wanted = _VALUE_TYPES.get(self.usual.type)
        if wanted is None:
            return type_ is self.usual.type
        return _VALUE_TYPES.get(type_) is wanted or (wanted is Type.DTYPE and type_ is SchemaType.INT)


def slots_of(definition: Definition, usual: Mapping[Where, FromArgument]) -> dict[str, Slot]:
    """By the name that a schema and `pass` use: the def's, unless PyTorch refuses it or another slot has it."""
    parts: dict[Where, Port | Attr] = {port.where: port for port in definition.ports_of(Side.INPUTS)}
    parts |= {("attrs", attr.name): attr for attr in definition.op.attrs}
    return {source.argument.name: Slot(where, source.argument, parts[where]) for where, source in usual.items()}


def counterpart(name: str, among: Collection[str], beside: Collection[str]) -> str | None:
    """The same name, or else the one that differs only in case and underscores, as `keyIn` and `key_in` do.

    `beside` are the names on the side of `name`. If one of them is as close, nothing is chosen.
    """
    if name in among:
        return name
    candidates = [each for each in among if folded(each) == folded(name)]
    rivals = [each for each in beside if each != name and folded(each) == folded(name)]
    return candidates[0] if len(candidates) == 1 and not rivals else None


class ArgumentMatcher:
    def __init__(
        self, definition: Definition, slots: Mapping[str, Slot], parsed: ParsedSchema, mistakes: Mistakes
    ) -> None:
        self.slots = slots
        self.definition = definition
        self.parsed = parsed
        self.mistakes = mistakes
        self.passed = mistakes.custom.passed
        self.arguments = {argument.name: argument for argument in parsed.schema.arguments}
        self.interface = _interface(definition, parsed.schema)
        self.used: set[str] = set()
        self.missing: dict[str, Slot] = {}

    def argument_for(self, name: str) -> Parameter | None:
        """The argument that has the name of a slot or an output."""
        def_names = {*self.slots, *(port.name for port in self.definition.ports_of(Side.OUTPUTS))}
        found = counterpart(name, self.arguments, def_names)
        return self.arguments[found] if found else None

    def sources(self) -> dict[Where, Source]:
        """A slot that has a mistake is left out."""
        sources: dict[Where, Source] = {}
        for name, slot in self.slots.items():
            source: Source | None = None
            # `lambda_` is also known by the def's name, unless another slot has that.
            names = [name] if slot.part.name in self.slots else [name, slot.part.name]
            if key := next((each for each in names if each in self.passed), None):
                source = self._from_pass(slot, key)
            elif argument := self.argument_for(name):
                source = self._from_argument(slot, argument)
            else:
                self.missing[name] = slot
            if source:
                sources[slot.where] = source
        return sources

    def report_unmatched(self) -> None:
        """A missing slot and an unused argument of a similar name are one mistake."""
        unused = [name for name in self.arguments if name not in self.used]
        for name, slot in self.missing.items():
            message = f"the schema has no argument for {slot}"
            if similar := nearest(name, [each for each in unused if slot.accepts(self.arguments[each].type)], 0.6):
                unused.remove(similar)
                self._report(self.arguments[similar], message, f"if this is it, add '{name}: {similar}' to 'pass'")
            else:
                hint = f"add '{slot.usual}' to the schema, or '{name}: {self._example(slot)}' to 'pass'"
                self.mistakes.in_schema(0, message, hint)
        for name in unused:
            hint = "remove it, or use it in 'pass'"
            if name in self.passed:
                hint = f"remove it from the schema or from 'pass', which gives the def's '{name}' another value"
            self._report(self.arguments[name], f"nothing uses the argument '{name}'", hint)

    def _example(self, slot: Slot) -> str:
        if slot.usual.alias or not slot.part.optional:
            return "..."
        if isinstance(slot.part, Port):
            return "None"
        default = self.definition.default_of(slot.part.name)
        return f'"{default!r}"' if isinstance(default, str) else value_text(default)

    def _report(self, argument: Parameter, message: str, hint: str, rule: str = "invalid-binding") -> None:
        self.mistakes.in_schema(self.parsed.argument_offsets.get(argument.name, 0), message, hint, rule)

    def _from_argument(self, slot: Slot, argument: Parameter) -> Source | None:
        self.used.add(argument.name)
        if not slot.accepts(argument.type):
            message = f"'{argument.name}' has the type {argument.type}, but {slot} needs {slot.usual.type}"
            self._report(argument, message, _type_hint(slot, argument))
            return None
        if slot.usual.alias and not argument.alias:
            taken = {each.alias for each in self.arguments.values()}
            alias = next((letter for letter in "abcdefghijklmnopqrstuvwxyz" if letter not in taken), argument.name)
            hint = f"write '{replace(argument, alias=alias)}'; otherwise torch.compile can drop the write"
            self._report(argument, f"the op writes to '{argument.name}', but the schema does not say so", hint)
        if argument.optional and not slot.can_be_none:
            hint = "remove the '?'"
            if isinstance(slot.part, Attr):
                hint += f", or add '{slot.usual.name}: ... if {argument.name} is None else {argument.name}' to 'pass'"
            self._report(argument, f"'{argument.name}' can be None, but {slot} is not optional", hint)
            return None
        if isinstance(slot.part, Port):
            return FromArgument(argument)
        self._compare_defaults(slot.part, argument)
        return FromArgument(argument, self.definition.default_of(slot.part.name) if argument.optional else None)

    def _compare_defaults(self, attr: Attr, argument: Parameter) -> None:
        is_stated = attr.default is not None or attr.name in self.definition.implied_defaults
        if argument.name not in self.parsed.defaults or not (attr.optional and is_stated):
            return
        ours = self.definition.default_of(attr.name)
        if argument.type is SchemaType.DTYPE:
            number = TORCH_DTYPES[str(ours)].number if ours in TORCH_DTYPES else None
            agree = self.parsed.defaults[argument.name] == number
        else:
            agree = _as_stored(self.parsed.defaults[argument.name], attr) == _as_stored(attr.registered(ours), attr)
        if not agree:
            message = f"the default of '{argument.name}' is {argument.default}, but the def's is {value_text(ours)}"
            hint = "make them equal, or add 'binding-default' to 'allow' if callers rely on the difference"
            self._report(argument, message, hint, "binding-default")

    def _from_pass(self, slot: Slot, key: str) -> Source | None:
        text = self.passed[key]
        wanted = _VALUE_TYPES.get(slot.usual.type)
        argument = self.arguments.get(text)
        if argument and (wanted is None or slot.accepts(argument.type) or argument.type.is_tensor):
            return self._from_argument(slot, argument)
        if text == "None" and not slot.usual.alias:
            if slot.can_be_none:
                return Fixed(self.definition.default_of(slot.part.name) if isinstance(slot.part, Attr) else None)
            self.mistakes.at_value(("pass", key), f"{slot} is not optional, so it cannot be None", "give it a value")
            return None
        if wanted is None:
            self._excuse_arguments_in(text)
            fitting = [name for name, each in self.arguments.items() if slot.accepts(each.type)]
            hint = suggest(text, fitting) if fitting else f"add '{slot.usual}' to the schema"
            self.mistakes.at_value(("pass", key), f"{slot} needs the name of a {slot.usual.type} argument", hint)
            return None
        return self._from_expression(key, wanted)

    def _from_expression(self, key: str, wanted: Type) -> Source | None:
        computed = self.computed(key, wanted)
        value = _constant(computed.expression) if computed else None
        return computed if value is None else Fixed(value)

    def computed(self, key: str, wanted: Type) -> Computed | None:
        """The expression under this key of `pass`, or None if it has a mistake."""
        text = self.passed[key]
        try:
            expression = check_passed(text, self.interface, wanted)
        except InvalidRuleError as error:
            mistake = error.mistakes[0]
            if wanted in (Type.STRING, Type.DTYPE) and is_identifier(text) and text not in self.arguments:
                mistake = mistake._replace(hint=f"""for the text itself, write "'{text}'" with both kinds of quotes""")
            self.mistakes.in_expression(key, mistake)
            self._excuse_arguments_in(text)
            return None
        self.used |= {node.name for node in tree.walk(expression) if isinstance(node, DeclaredTensor | Attribute)}
        return Computed(expression, text)

    def _excuse_arguments_in(self, text: str) -> None:
        """An argument that a wrong expression may use is not reported as unused too."""
        for word in re.findall(r"\w+", text):
            self.used.add(nearest(word, self.arguments) or word)


def _type_hint(slot: Slot, argument: Parameter) -> str:
    hint = f"write '{replace(argument, type=slot.usual.type, default=None, length=None, alias=slot.usual.alias)}'"
    if isinstance(slot.part, Port):
        if argument.type.is_tensor and slot.usual.type in _VALUE_TYPES:
            return f"{hint}; the aclnn function takes the values of a 'value_depend' input, and not a tensor"
        return hint
    if argument.type is SchemaType.DTYPE and slot.part.type is AttrType.INT:
        return "give the attribute 'type: dtype'; it stays an Int in the def"
    return f"{hint}, or compute '{slot.usual.name}' from it in 'pass'"


def _interface(definition: Definition, schema: Schema) -> Interface:
    """What an expression can see: the tensors as inputs, and the other arguments as attributes."""
    inputs, attributes = [], []
    for index, argument in enumerate(schema.arguments):
        if argument.type is SchemaType.TENSOR:
            inputs.append(DeclaredTensor(argument.name, index, Arity.OPTIONAL if argument.optional else Arity.REQUIRED))
        elif argument.type is SchemaType.TENSORS and not argument.optional:
            inputs.append(DeclaredTensor(argument.name, index, Arity.DYNAMIC))
        elif type_ := _VALUE_TYPES.get(argument.type):
            is_dtype = type_ is Type.DTYPE
            attributes.append(
                Attribute(argument.name, index, Type.INT if is_dtype else type_, is_dtype, argument.optional)
            )
    dtypes = definition.vocabulary.dtype_names
    return Interface(tuple(inputs), (), tuple(attributes), definition.constants, dtypes=dtypes)


def _constant(expression: tree.Expression | tree.Spread) -> Value | None:
    """The value of a literal."""
    if isinstance(expression, tree.Constant):
        return expression.value
    if isinstance(expression, tree.ListOf):
        items = tuple(item for item in map(_constant, expression.items) if item is not None)
        return items if len(items) == len(expression.items) else None
    return None


def _as_stored(value: Value, attr: Attr) -> Value:
    """CANN keeps a float attribute in 32 bits."""
    if isinstance(value, tuple):
        return tuple(_as_stored(item, attr) for item in value)
    is_float = AttrType.FLOAT in (attr.type, attr.type.item)
    return float32(value) if is_float and not isinstance(value, str) and fits_float32(value) else value
