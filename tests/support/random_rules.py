"""Seeded random shape rules that are well typed, calls for them, and calls with parts hidden."""

import math
from contextlib import suppress
from dataclasses import replace

from opgen.model.vocabulary import DTYPE_NAMES, DTYPES, FORMATS
from opgen.shapes.call import Call, TensorCase
from opgen.shapes.checker import check_rule
from opgen.shapes.evaluator import ShapeError, evaluate
from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Interface, Type

# The op of every random rule, as a spec and as the interface that the spec gives.
SPEC = {
    "signatures": {"Real": ["float32", "double"]},
    "inputs": {
        "x": "float32",
        "bias": {"dtype": "float32", "param_type": "optional"},
        "parts": {"dtype": "int64", "param_type": "dynamic"},
        "w": "float32",
        "index": "int64",
        "scales": {"dtype": "Real", "param_type": "optional"},
    },
    "outputs": {"ys": {"dtype": "float32", "param_type": "dynamic"}, "y": "float32"},
    "attrs": {
        "n": "int",
        "flag": "bool",
        "axes": "list_int",
        "mode": "string",
        "rate": "float",
        "masks": "list_bool",
        "table": "list_list_int",
        "factors": "list_float",
        "kind": "dtype",
    },
    "constants": {"BLOCK": 4, "TENTH": 0.1},
    "aicore": [{"socs": ["ascend950"]}],
}
_ATTRIBUTE_TYPES = [Type.INT, Type.BOOL, Type.INTS, Type.STRING, Type.FLOAT, Type.BOOLS, Type.SHAPES, Type.FLOATS]
INTERFACE = Interface(
    inputs=(
        DeclaredTensor("x", 0, Arity.REQUIRED),
        DeclaredTensor("bias", 1, Arity.OPTIONAL),
        DeclaredTensor("parts", 2, Arity.DYNAMIC, is_integer=True),
        DeclaredTensor("w", 3, Arity.REQUIRED),
        DeclaredTensor("index", 4, Arity.REQUIRED, is_integer=True),
        DeclaredTensor("scales", 5, Arity.OPTIONAL, dtypes=("float32", "double")),
    ),
    outputs=(DeclaredTensor("ys", 0, Arity.DYNAMIC), DeclaredTensor("y", 1, Arity.REQUIRED)),
    attributes=(
        *map(Attribute, SPEC["attrs"], range(8), _ATTRIBUTE_TYPES),
        Attribute("kind", 8, Type.INT, is_dtype=True),
    ),
    constants=SPEC["constants"],
    formats=FORMATS,
    dtypes=DTYPE_NAMES,
)

# Each form is a template. I, B, L, M and S stand for an int, a bool, a list of ints, of bools and of shapes.
# F is a float, G a list of floats, and D a bool that compares dtypes.
_LEAVES = {
    "I": ["0", "1", "2", "3", "-1", "n", "BLOCK", "rank(x)", "x[-1]", "len(parts)", "prod(w)"],
    "B": [
        "flag",
        "True",
        "(bias is None)",
        "(mode == 'a')",
        "(mode in ('b', ''))",
        "(rate < 0.5)",
        "(format(x) != 'NCHW')",
    ],
    "L": ["x", "x", "w", "axes", "values(index)", "[]", "([1] if bias is None else bias)"],
    "M": ["masks"],
    "S": ["parts", "table", "[values(t) for t in parts]"],
    "F": ["rate", "rate", "0.7", "-2.5", "TENTH", "(x[-1] / 2)", "[*values(scales), 1.5][0]", "[0.5, *factors][-1]"],
    "G": ["factors", "values(scales)", "values(scales)", "[rate, 0.1]"],
    "D": ["(dtype(scales) == 'double')", "(dtype(index) != kind)", "(kind in ('int32', 'float32'))"],
}
_FORMS = {
    "I": [
        *("({I} + {I})", "({I} - {I})", "({I} * {I})", "({I} // {I})", "({I} % {I})", "ceil_div({I}, {I})", "(-{I})"),
        *("abs({I})", "len({L})", "prod({L})", "sum({L})", "min({I}, {I}, {I})", "max([0, *{L}])", "min({L})"),
        *("{L}[{I}]", "({I} if {B} else {I})", "len({S})", "len({M})"),
        *("floor({F})", "ceil({F})", "int({F})", "len({G})"),
    ],
    "B": [
        *("({I} == {I})", "({I} < {I} <= {I})", "({I} >= rate)", "({L} == {L})", "({S} != {S})", "({B} == {B})"),
        *("({B} and {B})", "({B} or {B} or {B})", "(not {B})", "({I} in {L})", "({I} not in ({I}, {I}))"),
        *("({L} in {S})", "all({M})", "any({M})", "{M}[{I}]", "({B} if {B} else {B})", "({I} > {I})"),
        *("({F} == {F})", "({F} != {F})", "({F} < {F})", "({F} >= {I})", "({F} in (0.1, 2))", "{D}"),
    ],
    "L": [
        *("[{I}, {I}]", "[*{L}, {I}]", "({L} + {L})", "({L} * min({I}, 4))", "{L}[{I}:]", "{L}[:{I}]", "{L}[::-1]"),
        *("{L}[{I}:{I}:{I}]", "range(min({I}, 9))", "range({I} % 7, {I} % 7, {I})", "broadcast({L}, {L})", "{S}[{I}]"),
        *("broadcast({S})", "same({L}, {L})", "same({S})", "reduce({L}, {L}, {B})", "reduce({L}, [{I}], {B})"),
        *("replace({L}, {I}, {I})", "({L} if {B} else {L})", "[v + {I} for v in {L}]", "[v for v in {L} if v != {I}]"),
        *("[u * v for u, v in zip({L}, {L})]", "[v for t in {S} for v in t]", "values(parts[-1])"),
        *("replace({L}, {L}, {L})", "replace([*{L}, 1], [0, -1], [{I}, {I}])", "[floor(10 * f) for f in {G}]"),
    ],
    "M": ["[{B}, {B}]", "[v > {I} for v in {L}]", "({M} + {M})", "{M}[{I}:]"],
    "S": [
        "[{L}, {L}]",
        "([{L}] * min({I}, 3))",
        "[t[{I}:] for t in {S}]",
        "({S} + [{L}])",
        "zip({L}, {L})",
        "{S}[::-1]",
    ],
    "F": [
        *("({F} + {F})", "({I} - {F})", "({F} * {F})", "({I} * {F})", "({F} / {F})", "({I} / {I})", "(-{F})"),
        *("float32({F})", "float32({I})", "{G}[{I}]", "({F} if {B} else {F})", "({F} * {F} + {F})"),
    ],
    "G": [
        *("[{F}, {F}]", "({G} + {G})", "{G}[{I}:]", "({G} * min({I}, 2))", "[v * {F} for v in {L}]"),
        *("[f / g for f, g in zip({G}, {G})]", "[f for f in {G} if f > {F}]", "({G} if {B} else {G})"),
    ],
    "D": ["any(dtype(t) == kind for t in parts)", "(dtype(parts[0]) == dtype(index))", "({D} and {D})"],
}
_FLOATS = [0.1, 0.25, 0.5, 0.7, 1.0, 2.0, -1.3]
_ODD_FLOATS = [0.0, -0.0, math.nan, math.inf, -math.inf, 2.0**63, -(2.0**63), 3e38, 1e-45]


class _RuleWriter:
    def __init__(self, rng):
        self.rng = rng
        self.names = {kind: [] for kind in _LEAVES}
        self.pattern_names = {"I": [], "L": []}
        self.count = 0

    def expression(self, kind, depth=2):
        if depth == 0 or self.rng.random() < 0.2:
            return self.rng.choice(_LEAVES[kind] + self.names[kind] * 3)
        first, *pieces = self.rng.choice(_FORMS[kind]).split("{")
        return first + "".join(self.expression(piece[0], depth - 1) + piece[2:] for piece in pieces)

    def new_name(self):
        self.count += 1
        return f"a{self.count}"

    def pattern(self, names_only=False):
        items, new = [], []
        for _ in range(self.rng.randint(0, 2)):
            options = ["_", "n" if names_only else self.expression("I", 0), "new", "new", *self.pattern_names["I"]]
            items.append(self.rng.choice(options))
            if items[-1] == "new":
                items[-1] = self.new_name()
                new.append(("I", items[-1]))
        if self.rng.random() < 0.3:
            items.append("*" + self.rng.choice([*self.pattern_names["L"], "w[:1]", "w"]))
        if self.rng.random() < 0.85:
            new.append(("L", self.new_name()))
            items.insert(self.rng.randint(0, len(items)), f"*{new[-1][1]}")
        for kind, name in new:
            self.names[kind].append(name)
            self.pattern_names[kind].append(name)
        return f"[{', '.join(items)}]"

    def float_pattern(self):
        value = self.expression("G", 1)
        first, rest = self.new_name(), self.new_name()
        last = self.rng.choice(["", "", "_", "TENTH", first])
        self.names["F"].append(first)
        self.names["G"].append(rest)
        return f"[{first}, *{rest}, {last}] = {value}"

    def statement(self):
        kind = self.rng.choice("IIBLLMSFG")
        match self.rng.choice(["input", "input", "list", "floats", "assign", "assign", "assert", "if"]):
            case "input":
                return f"{self.rng.choice(['x', 'w', 'bias', 'parts'])}: {self.pattern()}"
            case "list":
                value = self.expression("L", 1)
                return f"{self.pattern(names_only=True)} = {value}"
            case "floats":
                return self.float_pattern()
            case "assert":
                return f"assert {self.expression('B')} or {self.expression('B', 0)}"
            case "if":
                name = self.new_name()
                heads = [f"if {self.expression('B', 1)}", f"elif {self.expression('B', 1)}", "else"]
                text = "\n".join(f"{head}:\n    {name} = {self.expression(kind, 1)}" for head in heads)
            case _:
                name = self.new_name()
                text = f"{name} = {self.expression(kind)}"
        self.names[kind].append(name)
        return text


def random_rule(rng):
    """The text of a rule for `SPEC` that accepts some calls. It gives `ys` two tensors."""
    while True:
        text = any_random_rule(rng)
        rule = check_rule(text, INTERFACE)
        for _ in range(2):
            with suppress(ShapeError):
                evaluate(rule, random_call(rng))
                return text


def any_random_rule(rng):
    """Like `random_rule`, but many of these reject every call."""
    writer = _RuleWriter(rng)
    lines = [writer.statement() for _ in range(rng.randint(1, 3))]
    bound = [*writer.names["I"], *(f"*{name}" for name in writer.names["L"])]
    shown = [*bound, *(f"1 if {name} else 0" for name in writer.names["B"])]
    shown += [f"int(10 * {name})" for name in writer.names["F"]]
    shown += [f"*[ceil(10 * f) for f in {name}]" for name in writer.names["G"]]
    shown += [f"floor(10 * {writer.expression('F')})", f"1 if {writer.expression('D', 1)} else 0"]
    lines.append(f"y = [abs(v) for v in {writer.expression('L')}]")
    lines.append(f"ys = [[abs(v) for v in [{', '.join(shown)}]], [abs({writer.expression('I')})]]")
    return "\n".join(lines) + "\n"


def random_call(rng):
    """A call in which everything is known."""
    dimensions = [rng.choice([0, 1, 1, 2, 3]) for _ in range(3)]

    def shape():
        return dimensions[rng.randint(0, 3) :] if rng.random() < 0.6 else rng.choices([1, 2, 3], k=rng.randint(0, 3))

    def constant(its_shape):
        values = [rng.randint(-2, 2) for _ in range(math.prod(its_shape))]
        return TensorCase(its_shape, values, dtype=rng.choice(["int32", "int64"]))

    def floats(count):
        return rng.choices(_ODD_FLOATS if rng.random() < 0.1 else _FLOATS, k=count)

    inputs = {
        "x": TensorCase(shape(), format=rng.choice(["ND", "NCHW"])),
        "parts": [constant(shape()) for _ in range(rng.randint(0, 3))],
        "w": TensorCase(shape()),
        "index": constant([rng.randint(0, 2)]),
    }
    if rng.random() < 0.5:
        inputs["bias"] = TensorCase(shape())
    if rng.random() < 0.95:
        count = rng.randint(0, 3)
        inputs["scales"] = TensorCase([count], floats(count), dtype=rng.choice(["float32", "double"]))
    attributes = {
        "n": rng.choice([0, 1, 1, 2, 2, -1, -1, -2, 2**62, 2**63 - 1, -(2**63)]),
        "flag": rng.random() < 0.5,
        "axes": rng.choices([0, -1, 1], k=rng.randint(0, 2)),
        "mode": rng.choice(["a", "b", ""]),
        "rate": floats(1)[0],
        "masks": [rng.random() < 0.5 for _ in range(rng.randint(0, 3))],
        "table": [shape() for _ in range(rng.randint(0, 2))],
        "factors": floats(rng.randint(0, 3)),
        "kind": DTYPES[rng.choice(["int32", "int64", "float32"])],
    }
    return Call(inputs, attributes, {"ys": 2})


def hidden(rng, call):
    """The call with some of its dimensions, ranks and values unknown."""

    def hide(_, tensor):
        match rng.choice(["nothing", "nothing", "values", "dimensions", "dimensions", "rank"]):
            case "values":
                return replace(tensor, value=None)
            case "dimensions":
                return replace(tensor, shape=[rng.choice([dimension, -1]) for dimension in tensor.shape], value=None)
            case "rank":
                return replace(tensor, shape=[-2], value=None)
        return tensor

    return call.with_each_tensor(hide)
