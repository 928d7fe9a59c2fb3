"""Reading a page again before one of its prices sends an alert."""

from collections.abc import Iterable, Mapping
from heapq import nlargest

from scrapewatch.alerts.confirming import Move, moves_to_confirm, numbers_in
from scrapewatch.crawl.details import Details
from scrapewatch.crawl.run import SourceRun
from scrapewatch.gate.evidence import SecondRead
from scrapewatch.gate.groups import Difference
from scrapewatch.model.errors import FailureError
from scrapewatch.model.values import Row
from scrapewatch.model.wording import counted
from scrapewatch.sources.source import Source

MOST_SECOND_READS = 20
"""Pages, for one source in one run."""
Moves = Mapping[str, list[Move]]
"""By the item's key."""


def read_moves_again(
    run: SourceRun, differences: Iterable[Difference], details: Details | None
) -> dict[str, SecondRead]:
    """By key, the items whose moves a second read did not bear out. The largest moves are read first."""
    by_page: dict[int, dict[str, list[Move]]] = {}
    for each in differences:
        moves = moves_to_confirm(run.source, each.before, each.after) if each.before and each.after else []
        if moves and (staged := run.stage.get(each.key)):
            by_page.setdefault(staged.page, {})[each.key] = moves
    rows = _rows_again(run, by_page, details)
    if unread := sum(map(len, by_page.values())) - len(rows):
        run.check.notes.append(f"The new price or stock of {counted(unread, 'item')} was read only once.")
    results = {}
    for moves_by_key in by_page.values():
        for key, moves in moves_by_key.items():
            if result := _weigh(run.source, moves, rows.get(key, {})):
                results[key] = result
    return results


def _rows_again(run: SourceRun, by_page: Mapping[int, Moves], details: Details | None) -> dict[str, Row]:
    sizes = {
        key: max(move.size for move in moves) for page in by_page.values() for key, moves in page.items()
    }
    rows, left = {}, MOST_SECOND_READS
    for position in sorted(by_page, key=lambda position: -max(map(sizes.__getitem__, by_page[position]))):
        keys = set(by_page[position])
        if details:
            # Each item's own page counts too.
            keys = set(nlargest(left - 1, keys, sizes.__getitem__))
            left -= len(keys)
        if not (keys and left):
            break
        left -= 1
        try:
            for reading in run.collected.second_reading(run.collected.fetch_again(position), keys):
                if reading.key in keys and not reading.errors and reading.key not in rows:
                    rows[reading.key] = details.reread(reading.row) if details else reading.row
        except FailureError:
            # A site that refuses or stumbles is left in peace.
            break
    return rows


def _weigh(source: Source, moves: list[Move], second: Row) -> SecondRead | None:
    """A live price moves on between two reads. It is borne out if it stays nearer to the new value."""
    again, result = numbers_in(source, second, [move.series[0] for move in moves]), None
    for move in moves:
        value = again.get(move.series)
        if value == move.old:
            return SecondRead.DENIED
        if move.is_steep if value is None else abs(value - move.new) > abs(value - move.old):
            result = SecondRead.UNSURE
    return result
