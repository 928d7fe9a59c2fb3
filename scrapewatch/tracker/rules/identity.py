"""Whether two listings are the same product."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from rapidfuzz import fuzz, process, utils

SIMILAR_TITLE = 85
_LONGEST_TITLE = 300
_LONGEST_KEY = 100
_PLACEHOLDERS = {"", "na", "none", "null", "unknown", "generic", "unbranded", "doesnotapply", "default", "0"}


class Identity(NamedTuple):
    title: str | None = None
    gtin: str | None = None
    """Padded to 14 digits, so that a UPC equals its EAN."""
    model_key: str | None = None
    title_key: str | None = None
    """Titles are compared only among listings that share this: the title's first word."""

    @classmethod
    def of(cls, title: str | None, gtin: str | None, brand: str | None, model: str | None) -> Self:
        title = " ".join("".join(filter(_is_legible, title or "")).split())[:_LONGEST_TITLE]
        names = _squeezed(brand), _squeezed(model)
        model_key = " ".join(names) if _PLACEHOLDERS.isdisjoint(names) else None
        return cls(title or None, _gtin14(gtin), model_key, _squeezed(title.partition(" ")[0]) or None)

    def over(self, known: "Identity") -> "Identity":
        """A page that leaves something out tonight does not make us forget it."""
        return Identity(*(new or old for new, old in zip(self, known, strict=True)))

    def contradicts(self, other: "Identity") -> bool:
        return bool(self.gtin and other.gtin and self.gtin != other.gtin)


def product_for(identity: Identity, products: Mapping[int, Sequence[Identity]]) -> int | None:
    """By GTIN, then by brand and model, unless GTINs tell them apart."""
    for product_id, members in products.items():
        if identity.gtin and any(member.gtin == identity.gtin for member in members):
            return product_id
    for product_id, members in products.items():
        same_model = identity.model_key and any(member.model_key == identity.model_key for member in members)
        if same_model and not any(map(identity.contradicts, members)):
            return product_id
    return None


def similar_titles(identity: Identity, others: Mapping[int, Identity]) -> list[tuple[int, float]]:
    """The three closest above the threshold, with their scores. These are never joined unasked."""
    titles = {key: other.title for key, other in others.items() if not identity.contradicts(other)}
    found = process.extract(
        identity.title,
        titles,
        scorer=fuzz.token_sort_ratio,
        processor=utils.default_process,
        score_cutoff=SIMILAR_TITLE,
        limit=3,
    )
    return [(key, score) for _, score, key in found]


def _is_legible(sign: str) -> bool:
    return sign.isprintable() or sign.isspace()


def _squeezed(name: str | None) -> str:
    # "S24+" is not "S24".
    return re.sub(r"[^\w+]|_", "", unicodedata.normalize("NFKC", name or "").casefold())[:_LONGEST_KEY]


def _gtin14(gtin: str | None) -> str | None:
    digits = re.sub(r"[\s-]", "", gtin or "")
    return digits.zfill(14) if re.fullmatch(r"[0-9]{8}|[0-9]{12,14}", digits) and int(digits) else None
