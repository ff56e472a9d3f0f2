"""The names under which Huawei's documents list each chip."""

import re
import unicodedata

from opgen.model.vocabulary import SOCS

# In the order of a README's product table.
PRODUCTS = {
    "ascend950": "Ascend 950PR/Ascend 950DT",
    "ascend910_93": "Atlas A3 训练系列产品/Atlas A3 推理系列产品",
    "ascend910b": "Atlas A2 训练系列产品/Atlas A2 推理系列产品",
    "ascend310b": "Atlas 200I/500 A2 推理产品",
    "ascend310p": "Atlas 推理系列产品",
    "ascend910": "Atlas 训练系列产品",
    "kirinx90": "Kirin X90 处理器系列产品",
    "kirin9030": "Kirin 9030 处理器系列产品",
}
LISTED_ONLY_IF_SUPPORTED = frozenset({"kirinx90", "kirin9030"})

# Other names of single products, which READMEs join with slashes.
_OTHER_NAMES = {
    "Atlas 800I A2 推理产品": "ascend910b",
    "A200I A2 Box 异构组件": "ascend910b",
    "Atlas A3 系列产品": "ascend910_93",
    "Atlas 310P 推理系列产品": "ascend310p",
    "Atlas Kirin X90 处理器系列产品": "kirinx90",
    "Atlas Kirin 9030 处理器系列产品": "kirin9030",
    "昇腾910_95 AI处理器": "ascend950",
}
_NOISE = re.compile(r"\s|系列|产品|\([^()]*\)")


def listed_chip(soc: str) -> str:
    """The name that `PRODUCTS` uses for a chip that has two."""
    return "ascend950" if soc == "ascend910_95" else soc


def chip_of(product: str) -> str | None:
    """The chip of a product, or of several joined by slashes, if every one is known and they share a chip."""
    key = _key(product)
    if key in _CHIPS:
        return _CHIPS[key]
    chips = {_CHIPS.get(part) for part in key.split("/")}
    return chips.pop() if len(chips) == 1 else None


def _key(product: str) -> str:
    return _NOISE.sub("", unicodedata.normalize("NFKC", product)).lower()


def _chips_by_key() -> dict[str, str]:
    chips = {soc: listed_chip(soc) for soc in SOCS}
    for chip, product in PRODUCTS.items():
        for name in (product, *re.split(r"/(?=A)", product)):
            chips[_key(name)] = chip
    return chips | {_key(name): chip for name, chip in _OTHER_NAMES.items()}


_CHIPS = _chips_by_key()
