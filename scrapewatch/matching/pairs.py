"""Whether two descriptions are of one product: by GTIN, then by brand and model code, then by name."""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Literal, NamedTuple

from scrapewatch.matching.attributes import disagreement
from scrapewatch.matching.codes import digits_of, twins
from scrapewatch.matching.doubts import (
    are_unrelated,
    doubt_of_code,
    doubt_of_condition,
    doubt_of_multipack,
    doubt_of_names,
)
from scrapewatch.matching.features import Description, Features, common_spellings, features_of

SAME_GTIN = "the same GTIN"
_LIKELY_NAME = 0.5

Basis = Literal["gtin", "model", "name"]
Weight = Callable[[str], float]
"""How much a word says about which product is meant."""


class Likeness(IntEnum):
    DIFFERENT = 0
    UNKNOWN = 1
    LIKELY = 2
    """Worth showing to a person, and never to be joined unasked."""
    SAME = 3


class PairVerdict(NamedTuple):
    likeness: Likeness
    by: Basis
    reason: str
    """A short phrase for people."""
    score: float
    """How alike the names are, from 0 to 1."""
    code: str = ""
    """The model code that both give."""
    is_bare: bool = False
    """A GTIN is all that they have in common."""


def compare(one: Description, other: Description) -> PairVerdict:
    return judge(features_of(one), features_of(other), lambda _: 1.0)


def judge(one: Features, other: Features, weight: Weight) -> PairVerdict:
    shared = one.words & other.words
    common = math.fsum(map(weight, shared))
    score = common and common / math.sqrt(
        math.fsum(map(weight, one.words)) * math.fsum(map(weight, other.words))
    )
    if one.gtin and other.gtin and one.gtin != other.gtin:
        return PairVerdict(Likeness.DIFFERENT, "gtin", "the GTINs differ", score)
    if differing := disagreement(one.attributes, other.attributes):
        return PairVerdict(Likeness.DIFFERENT, "name", differing, score)
    by: Basis
    code = ""
    if one.gtin and other.gtin:
        if are_unrelated(one, other) and not doubt_of_condition(one, other):
            reason = f"{SAME_GTIN}, but the names have nothing in common"
            return PairVerdict(Likeness.LIKELY, "gtin", reason, score, is_bare=True)
        by, reason, doubt = "gtin", SAME_GTIN, doubt_of_multipack(one, other)
    elif code := _shared_code(one, other):
        by, reason = "model", f"the same model code, {code.upper()}"
        doubt = doubt_of_code(one, other, code, score)
    elif _may_be_alike(one, other, score):
        doubt = doubt_of_names(one, other)
        by, reason = "name", "similar names" if doubt else "the same name"
    else:
        return PairVerdict(Likeness.UNKNOWN, "name", "too little in common", score)
    if doubt := doubt_of_condition(one, other) or doubt:
        return PairVerdict(Likeness.LIKELY, by, f"{reason}, but {doubt}", score, code)
    return PairVerdict(Likeness.SAME, by, reason, score, code)


def _may_be_alike(one: Features, other: Features, score: float) -> bool:
    """Codes with other digits name other models. Codes with other letters may name one model's markets."""
    if near := twins(one.codes, other.codes):
        numbers = (sorted(map(digits_of, codes), key=len) for codes in near)
        return any(longer.startswith(shorter) for shorter, longer in numbers)
    return score >= _LIKELY_NAME


def _shared_code(one: Features, other: Features) -> str:
    found = [*common_spellings(one.codes, one, other), *common_spellings(other.codes, other, one)]
    return max(found, key=lambda code: (len(code), code), default="")
