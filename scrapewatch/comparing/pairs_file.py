"""The text file in which a user confirms a pair, `shop: K1 = rival: 77`, or forbids it with `!=`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from scrapewatch.comparing.offers import ShopOffer
from scrapewatch.matching import ItemId, Link
from scrapewatch.model.values import from_json
from scrapewatch.sources.comparisons import CompareSettings

_LONGEST_LINE = 5000


@dataclass
class UserPairs:
    confirmed: list[Link] = field(default_factory=list)
    forbidden: list[Link] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    """About lines that name no listed item. The item may only be away, so these are no mistakes."""
    lines: dict[int, frozenset[ItemId]] = field(default_factory=dict)
    """The pair that each line is about, by its number."""


def reference(offer: ShopOffer) -> str:
    """How a line of the file names the item."""
    return f"{offer.source}: {_key_text(offer)}"


def read_pairs(text: str, settings: CompareSettings, offers: Iterable[ShopOffer]) -> UserPairs:
    side = rf"({'|'.join(map(re.escape, settings.sources))}) ?: ?(.+?)"
    form = re.compile(rf"{side} ?(!=|≠|==?) ?{side}( #.*)?", re.IGNORECASE)
    found, items = UserPairs(), _by_reference(list(offers)) if text else {}
    said: dict[frozenset[ItemId], bool] = {}

    def find(source: str, key: str) -> ItemId | None:
        return items.get((source.casefold(), key)) or items.get((source.casefold(), key.casefold()))

    for number, written in enumerate(text.splitlines(), 1):
        line, place = " ".join(written.split()), f"{settings.pairs_file}: line {number}"
        if not line or line.startswith("#"):
            continue
        parts = form.fullmatch(line) if len(line) <= _LONGEST_LINE else None
        if not parts or parts[1].casefold() == parts[4].casefold():
            one, other, *_ = settings.sources
            found.mistakes.append(f"{place}: should read `{one}: KEY = {other}: KEY`, or the same with `!=`")
            continue
        sides = [(parts[1], parts[2]), (parts[4], parts[5])]
        # What looks like a comment may be the end of a key.
        named = [find(*sides[0]), find(parts[4], parts[5] + (parts[6] or "")) or find(*sides[1])]
        if not (named[0] and named[1]):
            source, key = sides[named.index(None)]
            found.unused.append(f"{place}: `{source}` lists no item `{key}`")
            continue
        link, is_same = (named[0], named[1]), parts[3].startswith("=")
        if said.setdefault(frozenset(link), is_same) != is_same:
            found.mistakes.append(f"{place}: an earlier line says the opposite, so the pair stays apart")
        (found.confirmed if is_same else found.forbidden).append(link)
        found.lines[number] = frozenset(link)
    return found


def _by_reference(offers: Sequence[ShopOffer]) -> dict[tuple[str, str], ItemId | None]:
    """An item goes by its key, and also by its name or address where no other item shares that."""
    items: dict[tuple[str, str], ItemId | None] = {}
    for offer in offers:
        for text in {_key_text(offer).casefold(), offer.name.casefold(), (offer.url or "").casefold()}:
            name = offer.source.casefold(), text
            items[name] = None if name in items else offer.id
    return items | {(offer.source.casefold(), _key_text(offer)): offer.id for offer in offers}


def _key_text(offer: ShopOffer) -> str:
    return " ".join(" | ".join(map(str, from_json(offer.key).values())).split())
