"""From a project's settings, its file of pairs and its history to a comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from scrapewatch.comparing.columns import OfferColumns
from scrapewatch.comparing.costs import Pricing
from scrapewatch.comparing.offers import ComparedProduct, ShopOffer
from scrapewatch.comparing.pairs_file import UserPairs, read_pairs
from scrapewatch.comparing.products import compared_product, usual_currency
from scrapewatch.comparing.rates import Rates, rates_of_source, rates_of_table
from scrapewatch.comparing.terms import terms, warnings
from scrapewatch.display import key_in_words
from scrapewatch.history import History, matches, reading
from scrapewatch.matching import Description, ItemId, Link, Matching, match_catalogues
from scrapewatch.model.errors import SettingsError
from scrapewatch.project import Project
from scrapewatch.project.files import read_text
from scrapewatch.project.folder import SETTINGS_FILE
from scrapewatch.project.former import read_former
from scrapewatch.sources.base import nearest
from scrapewatch.sources.comparisons import CompareSettings
from scrapewatch.sources.shape import Shape
from scrapewatch.sources.source import Source


class Suggestion(NamedTuple):
    one: ShopOffer
    other: ShopOffer
    reason: str


@dataclass(frozen=True)
class Comparison:
    settings: CompareSettings
    shops: list[str]
    """The sources, with `mine` first."""
    sources: dict[str, Source]
    """Those whose files are right."""
    columns: dict[str, OfferColumns]
    """Of each shop that has been scraped."""
    offers: dict[ItemId, ShopOffer]
    pricing: Pricing
    products: list[ComparedProduct]
    suggestions: list[Suggestion]
    decided: UserPairs
    """What the file of pairs says."""
    links: list[Link]
    """What the next night builds on."""
    mistakes: list[str]
    """In the project's files. Each costs only its line or its source."""
    warnings: list[str]
    """About offers that could not be ranked, and rates that are old."""

    @property
    def terms(self) -> list[str]:
        """The rates and delivery costs that the figures rest on."""
        return list(terms(self.products, self.pricing))


def compare_shops(project: Project, history: History, settings: CompareSettings, now: datetime) -> Comparison:
    files = project.source_files()
    removed = set(read_former(project.root).removed) - set(files)
    shops = sorted(
        (name for name in settings.sources if name not in removed), key=lambda name: name != settings.mine
    )
    known = [name for name in shops if name in files]
    sources = {source.name: source for source in project.loadable_sources(known)[0]} if known else {}
    shapes = {name: shape for name, shape in reading.shapes(history).items() if name in shops}
    columns = {name: OfferColumns.of(shape) for name, shape in shapes.items() if shape.key}
    offers: dict[ItemId, ShopOffer] = {}
    descriptions: dict[ItemId, Description] = {}
    for name, its_columns in columns.items():
        every = sources[name].every if name in sources else None
        overdue = now - timedelta(hours=project.settings.stale_after_hours) - (every or timedelta())
        for offer, description in _offers(history, name, its_columns, overdue):
            offers[offer.id], descriptions[offer.id] = offer, description
    pairs = _user_pairs(project, settings, offers)
    earlier = matches.earlier_links(history, settings.name)
    matching = match_catalogues(
        descriptions,
        confirmed=pairs.confirmed,
        forbidden=pairs.forbidden,
        earlier=earlier,
        mine=settings.mine,
    )
    pricing, rate_mistakes = _pricing(history, settings, offers, list(files))

    def in_order(*items: ItemId) -> list[ShopOffer]:
        return [offers[item] for item in sorted(items, key=lambda item: shops.index(item[0]))]

    products = [
        compared_product(in_order(*each.items), each, pricing, pairs.sizes) for each in matching.matches
    ]
    unfit = [*_unfit_sources(shops, list(files), shapes), *rate_mistakes]
    return Comparison(
        settings=settings,
        shops=shops,
        sources=sources,
        columns=columns,
        offers=offers,
        pricing=pricing,
        products=products,
        suggestions=[Suggestion._make([*in_order(*pair[:2]), pair.reason]) for pair in matching.suggestions],
        decided=pairs,
        links=_links_to_keep(matching, earlier, offers),
        mistakes=[f"{SETTINGS_FILE}: compare `{settings.name}`: {each}" for each in unfit] + pairs.mistakes,
        warnings=list(warnings(products, pricing, now)),
    )


def _pricing(
    history: History, settings: CompareSettings, offers: Mapping[ItemId, ShopOffer], known: list[str]
) -> tuple[Pricing, list[str]]:
    """With what is wrong with the source of the rates."""
    currency = settings.currency or usual_currency(
        each for each in offers.values() if each.source == settings.mine
    )
    rates, mistakes = Rates(), []
    if not isinstance(settings.rates, str):
        rates = rates_of_table(settings.rates, currency)
    elif settings.rates not in known:
        mistakes.append(f"rates: there is no source `{settings.rates}`{nearest(settings.rates, known)}")
    else:
        try:
            rates = rates_of_source(history, settings.rates)
        except SettingsError as error:
            mistakes.append(f"rates: {error}")
    return Pricing(settings, rates, currency), mistakes


def _offers(
    history: History, source: str, columns: OfferColumns, overdue: datetime
) -> Iterator[tuple[ShopOffer, Description]]:
    for key, row, last_seen, is_checked in matches.listed_items(history, source):
        description = columns.description(row)
        name = description.name or key_in_words(key)
        values = columns.money(row), columns.in_stock(row), columns.link(row)
        yield (
            ShopOffer(source, key, row, name, *values, last_seen, is_checked and last_seen >= overdue),
            description,
        )


def pairs_text(project: Project, settings: CompareSettings) -> str:
    file = project.root / settings.pairs_file
    return read_text(file, settings.pairs_file) if file.exists() else ""


def _user_pairs(project: Project, settings: CompareSettings, offers: Mapping[ItemId, ShopOffer]) -> UserPairs:
    try:
        text = pairs_text(project, settings)
    except SettingsError as error:
        return UserPairs(mistakes=[str(error)])
    return read_pairs(text, settings, offers.values())


def _unfit_sources(shops: list[str], known: list[str], shapes: Mapping[str, Shape]) -> Iterator[str]:
    for name in shops:
        if name not in known:
            yield f"there is no source `{name}`{nearest(name, known)}"
        elif shape := shapes.get(name):
            columns = OfferColumns.of(shape)
            needs = {
                "a `key`": shape.key,
                "a field `price`": columns.price,
                "a field `name`, `model` or `gtin`": columns.name or columns.model or columns.gtin,
            }
            # A Python source has no columns until its first good run.
            yield from (f"`{name}` needs {need}" for need, has in needs.items() if shape.columns and not has)


def _links_to_keep(matching: Matching, earlier: list[Link], offers: Mapping[ItemId, ShopOffer]) -> list[Link]:
    """Tonight's, and those of an item that is away, for as long as no other takes its place."""
    links = [
        (pair.one, pair.other) for match in matching.matches for pair in match.pairs if pair.by != "user"
    ]
    taken = {(item, other[0]) for match in matching.matches for item in match.items for other in match.items}
    return links + [
        (one, other)
        for one, other in earlier
        if not (one in offers and other in offers) and taken.isdisjoint([(one, other[0]), (other, one[0])])
    ]
