"""Weighing many weak signs. The files beside this one hold the weights, which `benchmarks/fitting.py` fits."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

Features = Mapping[str, float]
"""The signs that speak for or against one candidate, by name. A sign that is left out counts as 0."""


@cache
def load(name: str) -> dict[str, float]:
    weights: dict[str, float] = json.loads(files(__name__).joinpath(f"{name}.json").read_text("utf-8"))
    return weights


def score(weights: Mapping[str, float], features: Features) -> float:
    return sum(weights.get(name, 0) * value for name, value in features.items())


def chances(scores: Sequence[float]) -> list[float]:
    """How likely each candidate is to be the right one. They add up to 1."""
    best = max(scores, default=0)
    odds = [math.exp(each - best) for each in scores]
    total = sum(odds)
    return [each / total for each in odds]
