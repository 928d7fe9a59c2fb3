"""Reviewing a comparison's pairs: looking at them, searching for an offer, and writing a decision down."""

from datetime import datetime
from typing import Literal

from scrapewatch.comparing.comparison import Comparison, compare_shops, pairs_text
from scrapewatch.comparing.offers import ShopOffer
from scrapewatch.comparing.pairs_file import read_pairs, reference
from scrapewatch.history import History
from scrapewatch.matching import ItemId
from scrapewatch.model.errors import SettingsError
from scrapewatch.project import Project
from scrapewatch.project.files import replace_files
from scrapewatch.sources.base import nearest

_SIGNS = {"same": "=", "different": "!="}


def open_comparison(project: Project, name: str, now: datetime) -> Comparison:
    """The comparison as it stands, by the history and the file of pairs."""
    known = {each.name: each for each in project.settings.compare}
    if name not in known:
        raise SettingsError(f"there is no comparison `{name}`{nearest(name, list(known))}")
    with History.for_reading(project.history_file) as history:
        return compare_shops(project, history, known[name], now)


def search_offers(comparison: Comparison, words: str, shop: str | None = None) -> list[ShopOffer]:
    """Those whose shop, key, name and address have all the words, the shortest name first."""
    wanted, found = words.casefold().split(), []
    for offer in comparison.offers.values():
        text = f"{reference(offer)} {offer.name} {offer.url or ''}".casefold()
        if shop in (None, offer.source) and all(word in text for word in wanted):
            found.append(offer)
    return sorted(found, key=lambda offer: len(offer.name))


def decide(
    project: Project,
    comparison: Comparison,
    one: ItemId,
    other: ItemId,
    verdict: Literal["same", "different"] | None,
) -> None:
    """Writes the verdict to the file of pairs, in place of any earlier one. None only takes that back."""
    settings, offers = comparison.settings, comparison.offers
    if one not in offers or other not in offers:
        raise SettingsError("one of the two offers is no longer listed")
    if one[0] == other[0]:
        raise SettingsError("a pair needs offers of two shops")
    text, pair = pairs_text(project, settings), frozenset((one, other))
    about = read_pairs(text, settings, offers.values()).lines
    lines = [line for number, line in enumerate(text.splitlines(), 1) if about.get(number) != pair]
    if verdict:
        lines.append(f"{reference(offers[one])} {_SIGNS[verdict]} {reference(offers[other])}")
        if read_pairs(lines[-1], settings, offers.values()).lines != {1: pair}:
            raise SettingsError(
                f"{settings.pairs_file}: the keys of these offers cannot be written as a line"
            )
    ending = "\r\n" if "\r\n" in text else "\n"
    replace_files({project.root / settings.pairs_file: "".join(line + ending for line in lines)})
