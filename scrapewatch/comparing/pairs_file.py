"""The text file in which a user confirms a pair, `shop: K1 = rival: 77`, or forbids it with `!=`.

A line such as `rival: 77 = 40 pieces` says what a pack holds.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from scrapewatch.comparing.offers import ShopOffer
from scrapewatch.matching import ItemId, Link
from scrapewatch.matching.sizes import Size, size_in
from scrapewatch.sources.comparisons import CompareSettings

_LONGEST_LINE = 5000


@dataclass
class UserPairs:
    confirmed: list[Link] = field(default_factory=list)
    forbidden: list[Link] = field(default_factory=list)
    sizes: dict[ItemId, Size] = field(default_factory=dict)
    mistakes: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    """About lines that name no listed item. The item may only be away, so these are no mistakes."""
    lines: dict[int, frozenset[ItemId]] = field(default_factory=dict)
    """The pair that each line is about, by its number."""


def reference(offer: ShopOffer) -> str:
    """How a line of the file names the item."""
    return f"{offer.source}: {offer.key_text}"


def read_pairs(text: str, settings: CompareSettings, offers: Iterable[ShopOffer]) -> UserPairs:
    reader = _Reader(settings, _by_reference(list(offers)) if text else {})
    for number, written in enumerate(text.splitlines(), 1):
        line = " ".join(written.split())
        if line and not line.startswith("#"):
            reader.read(number, line)
    return reader.found


class _Reader:
    def __init__(self, settings: CompareSettings, items: dict[tuple[str, str], ItemId | None]) -> None:
        self.found = UserPairs()
        self._settings, self._items = settings, items
        self._said: dict[frozenset[ItemId], bool] = {}
        side = rf"({'|'.join(map(re.escape, settings.sources))}) ?: ?(.+?)"
        self._pair = re.compile(rf"{side} ?(!=|≠|==?) ?{side}( #.*)?", re.IGNORECASE)
        self._size = re.compile(rf"{side} ?(?<!!)= ?(\d[^=:#]*)(?: #.*)?", re.IGNORECASE)

    def read(self, number: int, line: str) -> None:
        place = f"{self._settings.pairs_file}: line {number}"
        if len(line) > _LONGEST_LINE:
            self.found.mistakes.append(f"{place}: is longer than {_LONGEST_LINE:,} characters")
        elif (parts := self._pair.fullmatch(line)) and parts[1].casefold() != parts[4].casefold():
            self._read_pair(number, place, parts)
        elif (parts := self._size.fullmatch(line)) and size_in(parts[3]).is_stated:
            if item := self._listed(place, parts[1], parts[2]):
                self.found.sizes[item] = size_in(parts[3])
        else:
            one, other, *_ = self._settings.sources
            self.found.mistakes.append(
                f"{place}: should read `{one}: KEY = {other}: KEY`, the same with `!=`, or `{other}: KEY = 500 g`"
            )

    def _read_pair(self, number: int, place: str, parts: re.Match[str]) -> None:
        one = self._listed(place, parts[1], parts[2])
        # What looks like a comment may be the end of the key.
        other = self._find(parts[4], parts[5] + (parts[6] or "")) or self._listed(place, parts[4], parts[5])
        if not (one and other):
            return
        pair, is_same = frozenset((one, other)), parts[3].startswith("=")
        if self._said.setdefault(pair, is_same) != is_same:
            self.found.mistakes.append(f"{place}: an earlier line says the opposite, so the pair stays apart")
        (self.found.confirmed if is_same else self.found.forbidden).append((one, other))
        self.found.lines[number] = pair

    def _listed(self, place: str, source: str, key: str) -> ItemId | None:
        if not (item := self._find(source, key)):
            self.found.unused.append(f"{place}: `{source}` lists no item `{key}`")
        return item

    def _find(self, source: str, key: str) -> ItemId | None:
        shop = source.casefold()
        return self._items.get((shop, key)) or self._items.get((shop, key.casefold()))


def _by_reference(offers: Sequence[ShopOffer]) -> dict[tuple[str, str], ItemId | None]:
    """An item goes by its key, and also by its name or address where no other item shares that."""
    items: dict[tuple[str, str], ItemId | None] = {}
    for offer in offers:
        for text in {offer.key_text.casefold(), offer.name.casefold(), (offer.url or "").casefold()}:
            name = offer.source.casefold(), text
            items[name] = None if name in items else offer.id
    return items | {(offer.source.casefold(), offer.key_text): offer.id for offer in offers}
