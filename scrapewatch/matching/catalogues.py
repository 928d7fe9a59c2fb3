"""Whole catalogues matched with each other. An item is matched only where no other fits it about as well."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import combinations, groupby, product
from typing import NamedTuple

from scrapewatch.matching.attributes import disagreement
from scrapewatch.matching.candidates import CandidateIndex
from scrapewatch.matching.context import in_context, rarity
from scrapewatch.matching.features import Description, Features, ItemId, features_of
from scrapewatch.matching.pairs import SAME_GTIN, Likeness, PairVerdict, Weight, judge

_CLEAR_LEAD = 0.1
_MOST_RIVALS = 20
_STRENGTH = {"name": 0, "model": 1, "gtin": 2}
_SUGGESTIONS_PER_ITEM = 2
_FEWEST_TO_SHOW_A_LANGUAGE = 5

Link = tuple[ItemId, ItemId]


class Pair(NamedTuple):
    one: ItemId
    other: ItemId
    by: str
    """"gtin", "model", "name", or "user" for a confirmed pair."""
    reason: str
    score: float


class Match(NamedTuple):
    """One product, and the pairs that hold it together."""

    items: list[ItemId]
    pairs: list[Pair]

    def found_alike(self, item: ItemId) -> list[ItemId]:
        """The item and those that the rules matched with it, which leaves out what only a user joined."""
        alike = [item]
        for member in alike:
            for pair in self.pairs:
                if pair.by != "user" and member in (pair.one, pair.other):
                    alike += [each for each in (pair.one, pair.other) if each not in alike]
        return alike


class Matching(NamedTuple):
    matches: list[Match]
    suggestions: list[Pair]
    """The likeliest first."""


class _Judged(NamedTuple):
    one: ItemId
    other: ItemId
    verdict: PairVerdict

    @property
    def strength(self) -> tuple[int, int]:
        """A longer code in common says more: two cameras share TZ5, and only the black ones TZ5K."""
        return _STRENGTH[self.verdict.by], len(self.verdict.code)

    @property
    def places(self) -> tuple[tuple[ItemId, str], tuple[ItemId, str]]:
        """Each item has one place for a match in the other's shop."""
        return (self.one, self.other[0]), (self.other, self.one[0])

    @property
    def shops(self) -> tuple[str, str]:
        return self.one[0], self.other[0]

    def pair(self) -> Pair:
        return Pair(self.one, self.other, self.verdict.by, self.verdict.reason, self.verdict.score)


def match_catalogues(
    items: Mapping[ItemId, Description],
    *,
    confirmed: Collection[Link] = (),
    forbidden: Collection[Link] = (),
    earlier: Collection[Link] = (),
    mine: str | None = None,
) -> Matching:
    """An `earlier` match stands for as long as it is likely, whatever else has come to fit as well.

    Where a user's decision parts a product, the other shops' items stay with that of the shop `mine`.
    """
    features, weight, likely = _studied(tuple(sorted(items.items())))
    products = _Products(features, weight, forbidden)
    for one, other in _present(confirmed, features):
        if not products.is_forbidden(one, other):
            products.join(Pair(one, other, "user", "confirmed by you", 1.0))
    judged = [found for found in likely if not products.is_forbidden(*found[:2])]
    judged.sort(key=lambda found: (found.strength, found.verdict.score), reverse=True)
    judged = list(_without_ties(_across_languages(judged), features))
    sure = [found for found in judged if found.verdict.likeness is Likeness.SAME]
    kept = [
        _Judged(*link, judge(features[link[0]], features[link[1]], weight))
        for link in _present(earlier, features)
    ]
    by_gtin = [found for found in sure if found.verdict.by == "gtin"]
    kept = [each for each in kept if each.verdict.likeness >= Likeness.LIKELY and not each.verdict.is_bare]
    decided = {item for link in (*confirmed, *forbidden) for item in link}

    def must_wait(found: _Judged) -> bool:
        return mine not in found.shops and not decided.isdisjoint((found.one, found.other))

    for found in sorted(by_gtin + kept + sure, key=must_wait):
        if products.can_join(found.one, found.other):
            products.join(found.pair())
    return Matching(products.matches(), _suggestions(judged, products, mine))


@lru_cache(maxsize=2)
def _studied(
    items: tuple[tuple[ItemId, Description], ...],
) -> tuple[Mapping[ItemId, Features], Weight, tuple[_Judged, ...]]:
    """The slow part, which no decision alters. A night's alerts, digest and report all ask for it."""
    features = in_context({item: features_of(description) for item, description in items})
    weight = rarity(features.values())
    return features, weight, tuple(_likely_pairs(features, weight))


class _Products:
    """Items joined so far. A product holds one item of a shop, unless the user confirmed more."""

    def __init__(
        self, features: Mapping[ItemId, Features], weight: Weight, forbidden: Collection[Link]
    ) -> None:
        self._features = features
        self._weight = weight
        self._forbidden = {frozenset(link) for link in forbidden}
        self._of: dict[ItemId, Match] = {}

    def is_forbidden(self, one: ItemId, other: ItemId) -> bool:
        return frozenset((one, other)) in self._forbidden

    def can_join(self, one: ItemId, other: ItemId) -> bool:
        """A confirmed item may well differ from its partner, so it has no say in the partner's other matches."""
        ours, theirs = self._product(one), self._product(other)
        for left, right in product(ours.items, theirs.items):
            if left[0] == right[0] or self.is_forbidden(left, right):
                return False
        return all(
            judge(self._features[left], self._features[right], self._weight).likeness
            is not Likeness.DIFFERENT
            for left, right in product(ours.found_alike(one), theirs.found_alike(other))
            if (left, right) != (one, other)
        )

    def first_of(self, item: ItemId) -> ItemId:
        """The item that stands for its whole product."""
        return self._product(item).items[0]

    def join(self, pair: Pair) -> None:
        ours, theirs = self._product(pair.one), self._product(pair.other)
        if pair.other not in ours.items:
            joined = Match(sorted(ours.items + theirs.items), [*ours.pairs, *theirs.pairs, pair])
            self._of.update(dict.fromkeys(joined.items, joined))

    def matches(self) -> list[Match]:
        return [match for item, match in sorted(self._of.items()) if item == match.items[0]]

    def _product(self, item: ItemId) -> Match:
        return self._of.get(item) or Match([item], [])


def _present(links: Iterable[Link], features: Mapping[ItemId, Features]) -> list[Link]:
    return [(one, other) for one, other in sorted(links) if one in features and other in features]


def _likely_pairs(features: Mapping[ItemId, Features], weight: Weight) -> Iterator[_Judged]:
    shops: defaultdict[str, list[ItemId]] = defaultdict(list)
    for item in features:
        shops[item[0]].append(item)
    for fewer, more in combinations(sorted(shops.values(), key=len), 2):
        index = CandidateIndex([features[item] for item in more])
        for one in fewer:
            for position in index.near(features[one]):
                verdict = judge(features[one], features[more[position]], weight)
                if verdict.likeness >= Likeness.LIKELY:
                    yield _Judged(one, more[position], verdict)


def _across_languages(judged: list[_Judged]) -> list[_Judged]:
    """Two shops that name most goods of one GTIN quite differently write two languages, and the GTIN holds."""
    by_gtin = [found for found in judged if found.verdict.by == "gtin"]
    shared = Counter(found.shops for found in by_gtin)
    bare = Counter(found.shops for found in by_gtin if found.verdict.is_bare)
    foreign = {
        shops for shops, count in bare.items() if count >= max(_FEWEST_TO_SHOW_A_LANGUAGE, shared[shops] / 2)
    }
    return [
        found._replace(verdict=PairVerdict(Likeness.SAME, "gtin", SAME_GTIN, found.verdict.score))
        if found.verdict.is_bare and found.shops in foreign
        else found
        for found in judged
    ]


def _without_ties(judged: list[_Judged], features: Mapping[ItemId, Features]) -> Iterator[_Judged]:
    """Takes pairs, the strongest first. A sure one becomes likely if another claims its place as well."""
    taken: set[tuple[ItemId, str]] = set()
    for _, equals in groupby(judged, key=lambda found: found.strength):
        pairs = list(equals)
        claims: defaultdict[tuple[ItemId, str], list[_Judged]] = defaultdict(list)
        for found in pairs:
            if found.verdict.likeness is Likeness.SAME and taken.isdisjoint(found.places):
                for place in found.places:
                    claims[place].append(found)
        for found in pairs:
            rivals = (
                rival
                for place in found.places
                for rival in claims.get(place, [])[:_MOST_RIVALS]
                if rival is not found
            )
            if found.verdict.likeness is Likeness.SAME and (
                not taken.isdisjoint(found.places)
                or any(_is_tied(found, rival, features) for rival in rivals)
            ):
                reason = f"{found.verdict.reason}, but another item fits as well"
                yield found._replace(verdict=found.verdict._replace(likeness=Likeness.LIKELY, reason=reason))
            else:
                yield found
        taken.update(claims)


def _is_tied(found: _Judged, rival: _Judged, features: Mapping[ItemId, Features]) -> bool:
    ours, theirs = (features[item] for item in {found.one, found.other} ^ {rival.one, rival.other})
    if disagreement(ours.attributes, theirs.attributes):
        return True
    listed_twice = found.verdict.by != "name" and (ours.words, ours.codes) == (theirs.words, theirs.codes)
    return not listed_twice and rival.verdict.score > found.verdict.score - _CLEAR_LEAD


def _suggestions(judged: list[_Judged], products: _Products, mine: str | None) -> list[Pair]:
    """Each question is asked once, and about my item where it can be.

    Two products that are both suggested for a third are not also suggested for each other.
    """
    made: Counter[tuple[ItemId, str]] = Counter()
    partners: defaultdict[ItemId, set[ItemId]] = defaultdict(set)
    chosen = set()
    for found in sorted(judged, key=lambda found: mine not in found.shops):
        ours, theirs = products.first_of(found.one), products.first_of(found.other)
        is_asked = theirs in partners[ours] or not partners[ours].isdisjoint(partners[theirs])
        has_room = max(made[place] for place in found.places) < _SUGGESTIONS_PER_ITEM
        if has_room and not is_asked and products.can_join(found.one, found.other):
            made.update(found.places)
            partners[ours].add(theirs)
            partners[theirs].add(ours)
            chosen.add(found)
    return [found.pair() for found in judged if found in chosen]
