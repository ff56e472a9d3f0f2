"""The names under which Huawei's documents list each chip."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from opgen.model.vocabulary import Vocabulary

Spelling = Mapping[str, str]  # the product of each chip, in the order of a README's product table

_ASCEND_960 = {"ascend960pr": "Ascend 960PR系列产品", "ascend960dt": "Ascend 960DT系列产品"}
ASCEND_960_CHIPS = tuple(_ASCEND_960)
ASCEND_960 = "Ascend 960PR&960DT系列产品"  # one name for both

SHORT_NAMES: Spelling = _ASCEND_960 | {
    "ascend950": "Ascend 950PR&950DT系列产品",
    "ascend910_93": "Atlas A3系列产品",
    "ascend910b": "Atlas A2系列产品",
    "ascend310b": "Atlas 200I/500 A2推理产品",
    "ascend310p": "Atlas推理系列产品",
    "ascend910": "Atlas训练系列产品",
    "kirinx90": "Kirin X90处理器系列产品",
    "kirin9030": "Kirin 9030处理器系列产品",
}
LONG_NAMES: Spelling = _ASCEND_960 | {
    "ascend950": "Ascend 950PR/Ascend 950DT",
    "ascend910_93": "Atlas A3 训练系列产品/Atlas A3 推理系列产品",
    "ascend910b": "Atlas A2 训练系列产品/Atlas A2 推理系列产品",
    "ascend310b": "Atlas 200I/500 A2 推理产品",
    "ascend310p": "Atlas 推理系列产品",
    "ascend910": "Atlas 训练系列产品",
    "kirinx90": "Kirin X90 处理器系列产品",
    "kirin9030": "Kirin 9030 处理器系列产品",
}
ALWAYS_LISTED = frozenset({"ascend950", "ascend910_93", "ascend910b", "ascend310b", "ascend310p", "ascend910"})

# Other names of single products, which READMEs join with slashes.
_OTHER_NAMES = {
    "Atlas 800I A2 推理产品": "ascend910b",
    "A200I A2 Box 异构组件": "ascend910b",
    "Atlas 310P 推理系列产品": "ascend310p",
    "Atlas Kirin X90 处理器系列产品": "kirinx90",
    "Atlas Kirin 9030 处理器系列产品": "kirin9030",
    "昇腾910_95 AI处理器": "ascend950",
}
_NOISE = re.compile(r"\s|系列|产品|\([^()]*\)")


def listed_chip(soc: str) -> str:
    """The name that a `Spelling` uses for a chip that has two."""
    return "ascend950" if soc == "ascend910_95" else soc


def spelling_of(*texts: str) -> Spelling:
    """The spelling of the first text that prefers one, or else the short names, which Huawei's newer pages use."""
    for text in texts:
        long, short = _uses(LONG_NAMES, text), _uses(SHORT_NAMES, text)
        if long != short:
            return LONG_NAMES if long > short else SHORT_NAMES
    return SHORT_NAMES


def product_names(spelling: Spelling, vocabulary: Vocabulary) -> Spelling:
    """A spelling with the project's own products. New chips come first, as they do in Huawei's tables."""
    own = {listed_chip(soc.name): soc.product for soc in vocabulary.extra_socs if soc.product}
    return {chip: name for chip, name in own.items() if chip not in spelling} | dict(spelling) | own


def chips_of(product: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """The chips of a product, or of several joined by slashes, if every one is known and they have the same chips."""
    key, known = _key(product), _chips_by_key(vocabulary)
    if key in known:
        return known[key]
    chips = {known.get(part, ()) for part in key.split("/")}
    return chips.pop() if len(chips) == 1 else ()


def without_spaces(text: str) -> str:
    return "".join(text.split())


def _uses(spelling: Spelling, text: str) -> tuple[int, int]:
    """How many of the names a text has, first with any spaces and then with exactly theirs."""
    compact, spaced = without_spaces(text), text.replace("\xa0", " ")
    names = spelling.values()
    return sum(without_spaces(name) in compact for name in names), sum(name in spaced for name in names)


def _key(product: str) -> str:
    return _NOISE.sub("", unicodedata.normalize("NFKC", product)).lower()


@lru_cache(maxsize=16)
def _chips_by_key(vocabulary: Vocabulary) -> dict[str, tuple[str, ...]]:
    names = [(soc, listed_chip(soc)) for soc in vocabulary.socs]
    names += [(ASCEND_960, chip) for chip in ASCEND_960_CHIPS]
    names += _OTHER_NAMES.items()
    for chip, product in [*LONG_NAMES.items(), *SHORT_NAMES.items(), *product_names({}, vocabulary).items()]:
        names += [(name, chip) for name in (product, *re.split(r"/(?=A)", product))]
    chips: dict[str, dict[str, None]] = {}
    for name, chip in names:
        chips.setdefault(_key(name), {})[chip] = None
    return {key: tuple(found) for key, found in chips.items()}
