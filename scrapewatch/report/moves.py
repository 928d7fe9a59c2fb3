"""What moved in a run, ranked and put into words."""

from collections import Counter
from dataclasses import dataclass

from scrapewatch.charts import sparkline
from scrapewatch.history import reading, reading_items
from scrapewatch.model.records import LoggedChange, Run, TrackedValue
from scrapewatch.model.values import Row, currency_column, is_number
from scrapewatch.render.links import item_link
from scrapewatch.render.timeline import in_one_currency
from scrapewatch.render.verdict import verdict
from scrapewatch.render.wording import contrasted, item_name, shown
from scrapewatch.report.edition import Edition

_BY_DIRECTION: dict[int, reading.ChangeGroup] = {-1: "drops", 1: "rises", 0: "other"}


@dataclass(frozen=True)
class Move:
    change: LoggedChange
    name: str
    link: str
    before: str
    after: str
    price: str | None
    """What the item costs, where it has a price."""
    is_price: bool
    sparkline: str
    all_time_low: bool


@dataclass(frozen=True)
class Ranking:
    moves: list[Move]
    total: int


@dataclass(frozen=True)
class Movement:
    verdict: str
    groups: dict[reading.ChangeGroup, Ranking]

    @property
    def is_cut(self) -> bool:
        return any(len(ranking.moves) < ranking.total for ranking in self.groups.values())


def movement(edition: Edition, run: Run, limit: int) -> Movement:
    """With at most `limit` moves in each group."""
    totals, tally = Counter[reading.ChangeGroup](), Counter[str]()
    for source, kind, field, direction, count in reading.change_counts(edition.history, run.id):
        totals[_BY_DIRECTION[direction] if kind == "changed" else "lifecycle"] += count
        is_price = direction and edition.sources[source].shape.columns.get(field or "") == "price"
        tally[("price_rise" if direction > 0 else "price_drop") if is_price else kind] += count
    if pruned := sum(c.changes for c in run.checks if c.source in run.pruned and not c.baseline):
        tally["changed"] += pruned
    groups = {
        group: Ranking(moves(edition, run, None, group, limit), total) for group, total in totals.items()
    }
    keyless = frozenset(name for name, source in edition.sources.items() if not source.shape.key)
    return Movement(verdict(run.checks, tally, keyless), groups)


def moves(
    edition: Edition, run: Run, source: str | None, group: reading.ChangeGroup, limit: int
) -> list[Move]:
    return [
        _move(edition, change) for change in reading.changes(edition.history, run.id, source, group, limit)
    ]


def _move(edition: Edition, change: LoggedChange) -> Move:
    shape = edition.sources[change.source].shape
    row = reading_items.row_at(edition.history, change)
    before, after = _before_and_after(edition, change, row)
    past = _values_up_to(edition, change) if change.percent else []
    is_price = shape.columns.get(change.field or "") == "price"
    return Move(
        change=change,
        name=item_name(shape, change.key, row),
        link=item_link(change.source, change.key),
        before=before,
        after=after,
        price=_price(shape.columns, row),
        is_price=is_price,
        sparkline=_sparkline(edition, past, edition.moments[change.run]),
        all_time_low=is_price and _ends_lowest(past),
    )


def _before_and_after(edition: Edition, change: LoggedChange, row: Row) -> tuple[str, str]:
    currency = currency_column(change.field or "")
    if currency not in row:
        return contrasted(change.before, change.after)
    # Without a percentage, the currency may have changed too.
    earlier = row if change.percent else reading_items.row_before(edition.history, change)
    return shown(change.before, earlier.get(currency)), shown(change.after, row[currency])


def _price(columns: dict[str, str], row: Row) -> str | None:
    priced = (name for name, kind in columns.items() if kind == "price" and row.get(name) is not None)
    return next((shown(row[name], row.get(currency_column(name))) for name in priced), None)


def _values_up_to(edition: Edition, change: LoggedChange) -> list[TrackedValue]:
    tracked = reading_items.tracked_values(edition.history, change.item)
    return in_one_currency(
        [each for each in tracked if each.field == change.field and each.run <= change.run]
    )


def _sparkline(edition: Edition, past: list[TrackedValue], until: int) -> str:
    points = [(edition.moments[each.run], each.value) for each in past if is_number(each.value)]
    return sparkline(points, until)


def _ends_lowest(past: list[TrackedValue]) -> bool:
    numbers = [each.value for each in past if is_number(each.value)]
    return len(numbers) > 1 and numbers[-1] < min(numbers[:-1])
