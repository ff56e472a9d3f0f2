"""Random valid specs, each with the tables that it means, worked out here and not by opgen."""

import itertools
import json
import random
from typing import NamedTuple

from opgen.model.vocabulary import FLAGS, SOCS

DTYPES = ["float16", "float32", "bfloat16", "int8", "int32", "int64", "bool", "hifloat8", "float8_e4m3fn"]
FORMATS = ["ND", "NCHW", "NHWC", "FRACTAL_NZ"]
DEFAULTS = {
    "bool": [True, False],
    "int": [0, -1, 2**40, 2**63 - 1, -(2**63)],
    "float": [0.5, -2.0, 1e-5, 3e38],
    "string": ["", "NO", "1.10", 'a "b" \\ c', "均值", "OP_ADD(X)", "??/", "a\nb"],
    "list_bool": [[], [True], [True, False]],
    "list_int": [[], [0], [3, -1]],
    "list_float": [[], [0.25], [1.0, 2.0]],
    "list_list_int": [[], [[]], [[1]], [[1, 2]], [[1], [2, 3]]],
}


class Case(NamedTuple):
    op: str
    text: str
    tables: dict  # for each chip, each tensor's dtypes and formats
    attrs: list


def random_spec(rng, number):
    pools = {f"{kind}{number}_{i}": words for kind, words in (("T", DTYPES), ("F", FORMATS)) for i in range(2)}
    names = rng.sample(sorted(pools), rng.randint(1, 4))
    cuts = sorted({0, len(names), rng.randint(1, len(names))})
    axes = [_axis(rng, names[start:end], pools) for start, end in itertools.pairwise(cuts)]
    inputs = {f"x{i}": _tensor(rng, name, pools[name]) for i, name in enumerate(names)}
    if rng.random() < 0.3:
        inputs["crossed"] = {"dtype_list": rng.sample(DTYPES, 2), "format_list": rng.sample(FORMATS, 2)}
    if rng.random() < 0.3:
        inputs["alpha"] = {"scalar": True, "to": rng.choice(["x0", "float32"])}
    outputs = {"y": rng.choice([{"follow": "x0"}, {"dtype": rng.choice(DTYPES), "init_value": 0}])}
    attrs = {
        f"a{i}": {"type": t, "default": rng.choice(DEFAULTS[t])} for i, t in enumerate(rng.sample(sorted(DEFAULTS), 3))
    }

    entries, tables = [], {}
    socs = rng.sample(SOCS, 4)
    for group in (socs[:2], socs[2:3], socs[3:])[: rng.randint(1, 3)]:
        entry = {
            "socs": group,
            "config": {flag: rng.choice([True, False, None]) for flag in rng.sample(sorted(FLAGS), 2)},
        }
        its_axes, its_inputs = list(axes), dict(inputs)
        if rng.random() < 0.5:
            index = rng.randrange(len(axes))
            its_axes[index] = _axis(rng, axes[index][0], pools)
            entry["signatures"] = _written([its_axes[index]])
        if rng.random() < 0.5:
            name = f"x{rng.randrange(len(names))}"
            fixed = {"format": rng.choice(FORMATS)} if inputs[name]["dtype"] in pools else {"dtype": rng.choice(DTYPES)}
            entry["inputs"] = {name: fixed | {"auto_contiguous": rng.random() < 0.5}}
            its_inputs[name] = inputs[name] | fixed
        entries.append(entry)
        tables |= dict.fromkeys(group, _table(its_axes, its_inputs | outputs))

    spec = {"op": f"Op{number}", "signatures": _written(axes), "inputs": inputs, "outputs": outputs, "attrs": attrs}
    spec |= {"aicore": entries, "cpp": {"tables": rng.choice(["inline", "static", "anonymous"])}}
    registered = [{"name": name, "optional": True, **attr} for name, attr in attrs.items()]
    return Case(spec["op"], json.dumps(spec, ensure_ascii=False, indent=1), tables, registered)


def _axis(rng, names, pools):
    return names, [[rng.sample(pools[name], rng.randint(1, 2)) for name in names] for _ in range(rng.randint(1, 2))]


def _written(axes):
    return {", ".join(names): rows if len(names) > 1 else [w for [cell] in rows for w in cell] for names, rows in axes}


def _tensor(rng, variable, pool):
    keys = {"dtype": variable} if pool is DTYPES else {"dtype": rng.choice(DTYPES), "format": variable}
    return keys | {"param_type": rng.choice(["required", "optional", "dynamic"]), "auto_contiguous": rng.random() < 0.5}


def _first_fastest(lists):
    return [choice[::-1] for choice in itertools.product(*lists[::-1])]


def _table(axes, tensors):
    bindings = [
        [dict(zip(names, words, strict=True)) for row in rows for words in _first_fastest(row)] for names, rows in axes
    ]
    crossed = tensors.get("crossed", {"dtype_list": [None], "format_list": [None]})
    table = {name: [] for name in tensors}
    for parts, *pair in itertools.product(_first_fastest(bindings), crossed["dtype_list"], crossed["format_list"]):
        bound = {name: word for part in parts for name, word in part.items()}
        for name, keys in tensors.items():
            if "follow" in keys:
                cell = table["x0"][-1]
            elif "to" in keys:
                cell = (table["x0"][-1][0] if keys["to"] == "x0" else keys["to"], "ND")
            elif "dtype_list" in keys:
                cell = tuple(pair)
            else:
                cell = tuple(bound.get(word, word) for word in (keys["dtype"], keys.get("format", "ND")))
            table[name].append(cell)
    return table


def write_random_specs(ws, seed, count):
    """Write specs into a workspace, and return each case under the stem of its file."""
    rng = random.Random(seed)
    cases = {f"op{number}": random_spec(rng, number) for number in range(count)}
    for name, case in cases.items():
        ws.write(f"specs/{name}.yaml", case.text)
    return cases
