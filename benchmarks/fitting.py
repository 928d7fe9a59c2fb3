"""Fits the weights of a choice among candidates, as a conditional logit."""

import json
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from scrapewatch.reading import weights
from scrapewatch.reading.weights import Features

Weights = dict[str, float]


class Choice(NamedTuple):
    """One labelled example. A question of yes or no is a choice between its features and `{}`."""

    site: str
    candidates: Sequence[Features]
    right: Collection[int]
    """The places of the right candidates. There must be one, and any of them will do."""
    importance: float = 1


def fit(choices: Sequence[Choice], prior: Mapping[str, float] | None = None, strength: float = 1) -> Weights:
    """The weights under which the right candidates are likeliest. `strength` pulls each to its prior, or to 0."""
    prior = prior or {}
    candidates = [features for choice in choices for features in choice.candidates]
    names = sorted({name for features in candidates for name in features} | set(prior))
    matrix = _matrix(candidates, names)
    sizes = np.array([len(choice.candidates) for choice in choices])
    starts = np.cumsum(sizes) - sizes
    is_right = np.array([place in each.right for each in choices for place in range(len(each.candidates))])
    importance = np.array([choice.importance for choice in choices])
    centre = np.array([prior.get(name, 0.0) for name in names])

    def softmax(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each choice the logarithm of the sum of its odds, and for each candidate its share of that sum."""
        totals = np.logaddexp.reduceat(scores, starts)
        return totals, np.exp(scores - np.repeat(totals, sizes))

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ values
        of_all, shares = softmax(scores)
        of_right, right_shares = softmax(np.where(is_right, scores, -np.inf))
        away = values - centre
        slope = matrix.T @ (np.repeat(importance, sizes) * (shares - right_shares))
        return importance @ (of_all - of_right) + strength * away @ away / 2, slope + strength * away

    fitted = minimize(loss, centre, jac=True, method="L-BFGS-B").x
    return {name: round(float(value), 2) for name, value in zip(names, fitted, strict=True)}


def _matrix(candidates: Sequence[Features], names: Sequence[str]) -> csr_array:
    places = {name: place for place, name in enumerate(names)}
    values = [float(value) for features in candidates for value in features.values()]
    columns = [places[name] for features in candidates for name in features]
    ends = np.cumsum([0, *map(len, candidates)])
    return csr_array((values, columns, ends), shape=(len(candidates), len(names)))


def fold_of(site: str, folds: int = 10) -> int:
    return zlib.crc32(site.encode()) % folds


def fits_by_fold(
    choices: Sequence[Choice], prior: Mapping[str, float] | None = None, strength: float = 1, folds: int = 10
) -> list[Weights]:
    """For each fold of sites, the weights that were fitted without it."""
    return [
        fit([each for each in choices if fold_of(each.site, folds) != fold], prior, strength)
        for fold in range(folds)
    ]


def left_out(
    choices: Sequence[Choice], prior: Mapping[str, float] | None = None, strength: float = 1, folds: int = 10
) -> Iterator[tuple[Choice, list[float]]]:
    """Each choice with its candidates' chances, by weights that have not seen its site."""
    fits = fits_by_fold(choices, prior, strength, folds)
    for choice in choices:
        fitted = fits[fold_of(choice.site, folds)]
        yield choice, weights.chances([weights.score(fitted, each) for each in choice.candidates])


def save(name: str, fitted: Weights) -> None:
    file = Path(weights.__file__).with_name(f"{name}.json")
    kept = {feature: weight for feature, weight in fitted.items() if weight}
    file.write_text(json.dumps(kept, indent=0, ensure_ascii=False) + "\n", "utf-8")
