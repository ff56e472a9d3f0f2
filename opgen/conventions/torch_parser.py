"""Read the part of PyTorch's schema language that can describe a CANN op. PyTorch accepts the result when printed."""

import ast
import re
from dataclasses import replace
from typing import NamedTuple, NoReturn

from opgen.base import limits
from opgen.base.widths import integer_range
from opgen.base.words import is_identifier, suggest, unique
from opgen.conventions.torch_default import KEYWORDS, is_schema_float
from opgen.conventions.torch_dtypes import TORCH_DTYPES
from opgen.conventions.torch_schema import Parameter, Schema, SchemaType
from opgen.model.op import Value

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_TOKEN = re.compile(rf"->|::|{_NUMBER}|{_STRING}|\w+|\S")
_PLAIN_STRING = re.compile(r"""(?:[^\\\0]|\\[\\'"nt])*""")

# PyTorch's lexer has most of Python's keywords.
_REFUSED_NAMES = KEYWORDS - {"async", "await", "except", "finally", "from", "lambda", "nonlocal", "try", "yield"}
_ITEM_TYPES = [each.value for each in SchemaType if not each.is_list]
_CPP_TYPES = {"double": "float", "int64_t": "int", "long": "int", "string": "str", "IntArrayRef": "int[]"}
_DTYPE_WORDS = {dtype.name: dtype.number for dtype in TORCH_DTYPES.values()}
_DTYPE_WORDS |= {"short": 2, "int": 3, "long": 4, "half": 5, "float": 6, "double": 7}

# The Python types of the defaults that a type, or each of its items, can have.
_DEFAULT_TYPES: dict[str, tuple[type, ...]] = {
    "Scalar": (bool, int, float),
    "bool": (bool,),
    "int": (int,),
    "SymInt": (int,),
    "float": (int, float),
    "str": (str,),
    "ScalarType": (int,),
}


class SchemaError(Exception):
    def __init__(self, offset: int, message: str, hint: str) -> None:
        super().__init__(offset, message, hint)
        self.offset, self.message, self.hint = offset, message, hint


class ParsedSchema(NamedTuple):
    """Offsets count the characters of the text."""

    schema: Schema
    defaults: dict[str, Value]  # by argument, without those that are None; a dtype is PyTorch's number
    argument_offsets: dict[str, int]
    result_offsets: list[int]
    arrow_offset: int


def parse_schema(text: str) -> ParsedSchema:
    """Raises `SchemaError` at the first mistake."""
    if len(text) > limits.SCHEMA_CHARACTERS:
        message = f"the schema exceeds the limit of {limits.SCHEMA_CHARACTERS:,} characters"
        raise SchemaError(0, message, "remove the blanks that it does not need")
    return _Parser(text).schema()


class _Token(NamedTuple):
    text: str  # empty at the end
    offset: int


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [_Token(match[0], match.start()) for match in _TOKEN.finditer(text)]
        self.tokens.append(_Token("", len(text.rstrip())))
        self.position = 0
        self.aliases = {token.text for token in self.tokens}  # not free for a `Tensor!`
        self.defaults: dict[str, Value] = {}
        self.argument_offsets: dict[str, int] = {}

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> str:
        text = self.next.text
        if text:
            self.position += 1
        return text

    def accept(self, text: str) -> bool:
        return self.next.text == text and bool(self.take())

    def expect(self, text: str, hint: str) -> None:
        if not self.accept(text):
            self.unexpected(f"'{text}'", hint)

    def unexpected(self, wanted: str, hint: str) -> NoReturn:
        found = f"has '{self.next.text}'" if self.next.text else "ends"
        raise SchemaError(self.next.offset, f"the schema {found} where {wanted} is needed", hint)

    def schema(self) -> ParsedSchema:
        form = "write 'name(Tensor x, int n=1) -> Tensor'"
        name = self.name(form)
        if self.next.text == "::":
            hint = f"remove '{name}::'; the namespace comes from the project file"
            raise SchemaError(self.tokens[0].offset, "the schema has a namespace", hint)
        if self.next.text == ".":
            raise SchemaError(self.next.offset, "a binding cannot be an overload", "give it a name without a dot")
        self.expect("(", form)
        arguments = self.arguments()
        arrow_offset = self.next.offset
        self.expect("->", "end the schema with its results, such as '-> Tensor' or '-> ()'")
        results = self.results()
        if self.next.text:
            self.unexpected("its end", "put several results in parentheses, as in '-> (Tensor, Tensor)'")
        schema = Schema(name, tuple(arguments), tuple(results.values()))
        return ParsedSchema(schema, self.defaults, self.argument_offsets, list(results), arrow_offset)

    def arguments(self) -> list[Parameter]:
        arguments: list[Parameter] = []
        keyword_only = False
        if self.accept(")"):
            return arguments
        while True:
            if not keyword_only and self.accept("*"):
                keyword_only = True
            else:
                arguments.append(self.argument(arguments, keyword_only=keyword_only))
            if self.accept(")"):
                return arguments
            if not self.accept(","):
                self.unexpected("',' or ')'", "write each argument as 'type name' or 'type name=default'")

    def argument(self, earlier: list[Parameter], *, keyword_only: bool) -> Parameter:
        offset = self.next.offset
        argument = replace(self.type(), name=self.name("write the name after the type"), keyword_only=keyword_only)
        if argument.name in self.argument_offsets:
            raise SchemaError(offset, f"the schema has two arguments named '{argument.name}'", "rename one of them")
        self.argument_offsets[argument.name] = offset
        if self.accept("="):
            return replace(argument, default=self.default(argument))
        if not keyword_only and any(each.default is not None for each in earlier):
            message = f"'{argument.name}' has no default, but follows an argument that has one"
            raise SchemaError(offset, message, "give it a default, move it forward, or put '*,' before it")
        return argument

    def results(self) -> dict[int, Parameter]:
        """By their offsets."""
        results: dict[int, Parameter] = {}
        is_tuple = self.accept("(")
        if is_tuple and self.accept(")"):
            return results
        while True:
            offset = self.next.offset
            results[offset] = self.type()
            if is_identifier(self.next.text):
                results[offset] = replace(results[offset], name=self.name("rename it"))
            if not is_tuple or self.accept(")"):
                return results
            if not self.accept(","):
                self.unexpected("',' or ')'", "write the results as in '(Tensor y, Tensor scale)'")

    def name(self, hint: str) -> str:
        if self.next.text in _REFUSED_NAMES:
            message = f"PyTorch does not accept '{self.next.text}' as a name"
            raise SchemaError(self.next.offset, message, f"rename it, for example to '{self.next.text}_'")
        if not is_identifier(self.next.text):
            self.unexpected("a name", hint)
        return self.take()

    def type(self) -> Parameter:
        """A parameter that has no name yet."""
        item, offset = self.next
        if item not in _ITEM_TYPES:
            hint = f"write '{_CPP_TYPES[item]}'" if item in _CPP_TYPES else suggest(item, _ITEM_TYPES)
            if is_identifier(item):
                raise SchemaError(offset, f"a binding cannot have the type '{item}'", hint)
            self.unexpected("a type", hint)
        self.take()
        alias = self.alias() if item == "Tensor" else None
        length = None
        if self.accept("["):
            if re.fullmatch("[1-9][0-9]{0,2}", self.next.text):
                length = int(self.take())
            self.expect("]", f"write '{item}[]'")
            if f"{item}[]" not in SchemaType.words():
                raise SchemaError(offset, f"a binding cannot have the type '{item}[]'", "CANN has no such list")
            item += "[]"
        optional = self.accept("?")
        if self.next.text in ("[", "(", "!", "?"):
            hint = "write the parts of a type in this order: 'Tensor(a!)[]?'; a list cannot contain None or lists"
            raise SchemaError(offset, "a binding cannot have this type", hint)
        return Parameter("", SchemaType(item), optional, alias=alias, length=length)

    def alias(self) -> str | None:
        if self.accept("!"):
            return unique("a", self.aliases)
        if not self.accept("("):
            return None
        hint = "write 'Tensor(a!)' if the op writes to the tensor, and otherwise 'Tensor'"
        alias = self.name(hint)
        self.expect("!", hint)
        self.expect(")", hint)
        return alias

    def default(self, argument: Parameter) -> str:
        """The default's text. Its value is kept in `defaults`."""
        start = self.position
        offset = self.next.offset
        if self.accept("None"):
            if not argument.optional:
                hint = f"write '{argument.type_text}? {argument.name}=None'"
                raise SchemaError(offset, f"'{argument.name}' is not optional, so it cannot be None", hint)
            return "None"
        if (
            argument.type.is_tensor
            or argument.type is SchemaType.SCALARS
            or (argument.type.is_list and argument.optional)
        ):
            message = f"an argument of type {argument.type_text} cannot have this default"
            raise SchemaError(offset, message, "write 'None'" if argument.optional else "remove the default")
        if not argument.type.is_list:
            value: Value = self.constant(argument)
        elif argument.length and argument.type in (SchemaType.INTS, SchemaType.SYM_INTS) and self.next.text != "[":
            value = (self.constant(argument),) * argument.length
        else:
            value = self.constants(argument)
        self.defaults[argument.name] = value
        return "".join(", " if token.text == "," else token.text for token in self.tokens[start : self.position])

    def constants(self, argument: Parameter) -> tuple[Value, ...]:
        hint = "write a list, such as '[1, 2]' or '[]'"
        self.expect("[", hint)
        items: list[Value] = []
        while not self.accept("]"):
            if items:
                self.expect(",", hint)
            items.append(self.constant(argument))
        return tuple(items)

    def constant(self, argument: Parameter) -> Value:
        if argument.type is SchemaType.DTYPE and self.next.text in _DTYPE_WORDS:
            return _DTYPE_WORDS[self.take()]
        item = argument.type.value.removesuffix("[]")
        value = _literal(self.next.text)
        if value is None or type(value) not in _DEFAULT_TYPES[item]:
            hints = {
                "bool": "write True or False",
                "str": "write text in quotes; a backslash can come only before a quote, a backslash, n or t",
                "ScalarType": "write PyTorch's name for the dtype without 'torch.', such as float16",
                "float": "write a finite number",
                "Scalar": "write a finite number, True or False",
            }
            self.unexpected(f"a default of type {item}", hints.get(item, "write an integer that fits in 64 bits"))
        self.take()
        return value


def _literal(text: str) -> Value | None:
    if text in ("True", "False"):
        return text == "True"
    if re.fullmatch("-?[0-9]{1,19}", text):
        return int(text) if int(text) in integer_range("int64") else None
    if re.fullmatch(_NUMBER, text, re.ASCII) and not text.lstrip("-").isdigit():
        return float(text) if is_schema_float(float(text)) else None
    if re.fullmatch(_STRING, text) and _PLAIN_STRING.fullmatch(text) and text.isprintable():
        return str(ast.literal_eval(text))
    return None
