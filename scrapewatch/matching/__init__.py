"""Which offers are the same product. Pure: it needs no training, no network and no files."""

from scrapewatch.matching.catalogues import Link, Match, Matching, Pair, match_catalogues
from scrapewatch.matching.features import Description, ItemId, gtin14
from scrapewatch.matching.pairs import Likeness, PairVerdict, compare

__all__ = [
    "Description",
    "ItemId",
    "Likeness",
    "Link",
    "Match",
    "Matching",
    "Pair",
    "PairVerdict",
    "compare",
    "gtin14",
    "match_catalogues",
]
