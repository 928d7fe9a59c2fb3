"""Whether two listings are the same product."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from scrapewatch.matching import Description, Likeness, PairVerdict, compare, gtin14

_LONGEST_TITLE = 300
_LONGEST_KEY = 100
_MOST_SUGGESTED = 3
_PLACEHOLDERS = {"", "na", "none", "null", "unknown", "generic", "unbranded", "doesnotapply", "default", "0"}


class Identity(NamedTuple):
    title: str | None = None
    gtin: str | None = None
    """Padded to 14 digits, so that a UPC equals its EAN."""
    model_key: str | None = None
    title_key: str | None = None
    """Titles are compared only among listings that share this: the title's first word."""
    brand: str | None = None
    model: str | None = None
    sku: str | None = None

    @classmethod
    def of(
        cls, title: str | None, gtin: str | None, brand: str | None, model: str | None, sku: str | None = None
    ) -> Self:
        title, names = _legible(title), (_squeezed(brand), _squeezed(model))
        model_key = " ".join(names) if _PLACEHOLDERS.isdisjoint(names) else None
        title_key = _squeezed((title or "").partition(" ")[0]) or None
        given = (None if _squeezed(name) in _PLACEHOLDERS else _legible(name) for name in (brand, model, sku))
        return cls(title, gtin14(gtin) or None, model_key, title_key, *given)

    def over(self, known: "Identity") -> "Identity":
        """A page that leaves something out tonight does not make us forget it."""
        return Identity(*(new or old for new, old in zip(self, known, strict=True)))

    def compared_with(self, other: "Identity") -> PairVerdict:
        return compare(
            *(Description(each.title or "", each.brand, each.model, each.gtin) for each in (self, other))
        )

    def shares_a_code(self, other: "Identity") -> bool:
        """For two pages of one store."""
        return any(
            ours and ours == theirs for ours, theirs in ((self.gtin, other.gtin), (self.sku, other.sku))
        )


def is_another(found: Identity, known: Identity, *, is_variant: bool, redirected: bool = False) -> bool:
    """Whether a listing's address now shows another product.

    Shops reword titles, so a new title alone must contradict the old one or have nothing in common with it.
    They also redirect a dropped product to its successor, so with a redirect or a new SKU the titles must agree.
    Variants share a title, and the address of a dropped one shows the default, so there the SKU decides.
    """
    if found.gtin and known.gtin:
        return found.gtin != known.gtin
    if is_variant and found.sku and known.sku:
        return found.sku != known.sku
    if not known.title or found.title == known.title or found.shares_a_code(known):
        return False
    verdict = found.compared_with(known)
    if redirected or (found.sku and known.sku):
        return verdict.likeness is not Likeness.SAME
    return bool(found.title) and (verdict.likeness is Likeness.DIFFERENT or not verdict.score)


def product_for(identity: Identity, products: Mapping[int, Sequence[Identity]]) -> int | None:
    """By GTIN, then by brand and model, unless anything tells the listing from one of the product's."""
    verdicts = {member: identity.compared_with(member) for members in products.values() for member in members}
    for key in ("gtin", "model_key"):
        value = getattr(identity, key)
        for product_id, members in products.items():
            named = [verdicts[member] for member in members if value and getattr(member, key) == value]
            is_told_apart = any(verdicts[member].likeness is Likeness.DIFFERENT for member in members)
            # Titles in other words, or in another language, raise no doubt about a code that both pages give.
            if not is_told_apart and any(
                each.likeness is not Likeness.LIKELY or each.by == "name" or each.is_bare for each in named
            ):
                return product_id
    return None


def likely_matches(identity: Identity, others: Mapping[int, Identity]) -> list[tuple[int, float]]:
    """The closest few, each with how alike the titles are in percent. These are never joined unasked."""
    verdicts = {key: identity.compared_with(other) for key, other in others.items()}
    likely = [(key, 100 * each.score) for key, each in verdicts.items() if each.likeness >= Likeness.LIKELY]
    return sorted(likely, key=lambda pair: -pair[1])[:_MOST_SUGGESTED]


def _legible(text: str | None) -> str | None:
    printable = "".join(sign for sign in text or "" if sign.isprintable() or sign.isspace())
    return " ".join(printable.split())[:_LONGEST_TITLE] or None


def _squeezed(name: str | None) -> str:
    # "S24+" is not "S24".
    return re.sub(r"[^\w+]|_", "", unicodedata.normalize("NFKC", name or "").casefold())[:_LONGEST_KEY]
