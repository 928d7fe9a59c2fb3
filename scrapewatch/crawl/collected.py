"""Gathers one source's rows on the stage, with all that the gate will want to know about them."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, groupby
from typing import cast

from scrapewatch.crawl.context import Progress
from scrapewatch.diff.canonical import EVERY_PARAMETER, respelled
from scrapewatch.formats.rows import LaterRows, ParsedRow
from scrapewatch.gate.evidence import Place
from scrapewatch.history.past import Past
from scrapewatch.history.stage import Stage, Staged
from scrapewatch.model.endings import Ending
from scrapewatch.model.errors import DriftError
from scrapewatch.model.runs import Check, Problem
from scrapewatch.model.urls import host_of
from scrapewatch.model.values import Row, currency_column, from_json, to_json
from scrapewatch.model.visits import Visit
from scrapewatch.model.web import Request
from scrapewatch.model.wording import clipped
from scrapewatch.paging.base import FetchedPage
from scrapewatch.sources.source import Source

MAX_ROWS = 5_000_000
MAX_NAMED_PROBLEMS = 1000
_TAIL_ROWS = 3
# Each start URL numbers its pages in a range of its own, so that neighbours stay neighbours whichever host is faster.
_POSITIONS_A_TRAIL = 10**9


@dataclass(frozen=True)
class WalkedPage:
    """A page that the walk asked for, and how to read it once more."""

    request: Request
    reread: Callable[[], FetchedPage]
    rows: int = 0
    next: str | None = None
    visit: Visit | None = None
    """As it was first read, but without its keys, which wait on the stage so that memory stays flat."""


@dataclass
class _Cursor:
    """Where the rows that are being added come from."""

    url: str
    position: int
    trail: int
    rows: int = 0


class CollectedRows:
    """Hosts are read side by side; whoever adds to it meanwhile holds `lock`."""

    def __init__(self, source: Source, past: Past, stage: Stage, check: Check, progress: Progress) -> None:
        self._source = source
        self._past = past
        self._progress = progress
        self.stage = stage
        self.check = check
        self.lock = threading.Lock()
        self.pages: dict[int, WalkedPage] = {}
        self._trail_lengths: Counter[int] = Counter()
        self.problems: list[Problem] = []
        self.gaps: list[str] = []
        """Signs that the walk did not see every item."""
        self.endings: list[Ending] = []
        self._advertised: set[str] = set()
        self._first_of_host: dict[str, int] = {}
        self.stated_total: int | None = None
        self.counted = 0
        """Rows as the site's total counts them: once for each start URL that lists them."""
        self.watermark: Decimal | None = None

    def add(self, page: FetchedPage, reread: Callable[[], FetchedPage], trail: int = 0) -> list[ParsedRow]:
        """Returns those of `page.readings` that this start URL had not shown yet."""
        visit = page.visit.changed(tail=page.visit.tail or page.visit.keys[-_TAIL_ROWS:])
        walked = WalkedPage(
            page.request, reread, len(page.readings), page.listing.next, visit.changed(keys=())
        )
        at = _Cursor(page.url, self.add_page(walked, trail), trail)
        fresh = self._add_rows(page.readings, at)
        if later := page.listing.later:
            visit = self._add_later_rows(later, at, visit)
            # The stored items, which stand for a file that has not changed, are not in its order.
            visit = visit.changed(tail=page.visit.tail) if page.unchanged else visit
            self.pages[at.position] = replace(walked, rows=visit.rows, visit=visit.changed(keys=()))
        self._require_room()
        self.counted += len(fresh) + visit.later_rows
        self.counted += page.listing.skipped if fresh or not page.readings else 0
        self.count_page(page, visit.changed(position=at.position))
        return fresh

    def _add_rows(self, readings: Iterable[ParsedRow], at: _Cursor) -> list[ParsedRow]:
        fresh = []
        for is_stored, stretch in groupby(readings, lambda reading: bool(reading.item)):
            rows = list(stretch)
            if is_stored and self._keep([row.item or 0 for row in rows], at):
                fresh += rows
            else:
                fresh += [row for row in rows if self._add_row(row, at)]
        return fresh

    def _add_later_rows(self, later: LaterRows, at: _Cursor, visit: Visit) -> Visit:
        count, errors, last = 0, self.check.parse_errors, list[ParsedRow | int]()
        is_dated = False
        for batch in later.batches:
            for kind, stretch in groupby(batch, type):
                rows = list(stretch)
                if kind is int and self._keep(cast(list[int], rows), at):
                    count += len(rows)
                else:
                    readings = later.memory.recalled(rows)
                    count += sum(self._add_row(row, at) for row in readings)
                    is_dated = is_dated or any(row.is_dated for row in readings)
            last = (last + batch)[-_TAIL_ROWS:]
            self._require_room()
        tail = (*visit.keys, *(row.key for row in later.memory.recalled(last)))[-_TAIL_ROWS:]
        validators = visit.validators if self.check.parse_errors == errors and not is_dated else {}
        return visit.changed(later_rows=count, validators=validators, tail=tail)

    def _require_room(self) -> None:
        if self.stage.count > MAX_ROWS:
            raise DriftError(f"the source has more than {MAX_ROWS:,} rows", "split it, or narrow `rows`")

    def _keep(self, items: Sequence[int], at: _Cursor) -> bool:
        is_kept = self.stage.keep(items, at.position, at.trail)
        at.rows += len(items) if is_kept else 0
        return is_kept

    def _add_row(self, reading: ParsedRow, at: _Cursor) -> bool:
        at.rows += 1
        if earlier := self.stage.add(_staged(reading, at.position, at.trail)):
            self._add_repeat(earlier, reading, at.rows, at.url)
            return earlier.trail != at.trail
        if reading.is_advertisement:
            self._advertised.add(reading.key)
        if reading.errors:
            self.name_errors(reading, at.url)
        return True

    def add_page(self, page: WalkedPage, trail: int) -> int:
        position = trail * _POSITIONS_A_TRAIL + self._trail_lengths[trail]
        self._trail_lengths[trail] += 1
        self.pages[position] = page
        return position

    @property
    def shortfall(self) -> int | None:
        """By how many rows the site's total exceeds ours; 0 within the tolerance."""
        if (total := self.stated_total) is None or not self.check.complete:
            return None
        return (
            0
            if abs(total - self.counted) <= self._source.expect.tolerance.of(total)
            else total - self.counted
        )

    def place_of(self, position: int) -> int:
        """A listing's page is a place of its own. Pages of one item each share theirs with the rest of their host."""
        if self._source.plan.finds_items:
            return position
        return self._first_of_host.setdefault(host_of(self.pages[position].request.url), position)

    def places(self, last_visit: Callable[[Request], Visit | None]) -> dict[int, Place]:
        read = {position: page for position, page in self.pages.items() if page.visit}
        if self._source.plan.finds_items:
            return {position: self._place(page, last_visit(page.request)) for position, page in read.items()}
        sizes = Counter(map(self.place_of, read))
        return {place: Place(host_of(read[place].request.url), size) for place, size in sizes.items()}

    def _place(self, page: WalkedPage, last: Visit | None) -> Place:
        if not last:
            return Place(page.request.url, page.rows, page.visit)
        tonight = self.stage.visit(last.address)
        has_old_rows = bool(tonight and not set(tonight.keys).isdisjoint(last.keys))
        return Place(page.request.url, page.rows, page.visit, last.changed(keys=()), last.rows, has_old_rows)

    def around(self, position: int) -> set[int]:
        """The page at this position, or its start URL's last if tonight's walk was shorter, and its neighbours."""
        trail = position // _POSITIONS_A_TRAIL
        nearest = min(position, trail * _POSITIONS_A_TRAIL + self._trail_lengths[trail] - 1)
        return {each for each in (nearest - 1, nearest, nearest + 1) if each in self.pages}

    def count_page(self, page: FetchedPage, visit: Visit) -> None:
        self.stage.remember(visit)
        self.check.pages += 1
        self.check.unchanged_pages += page.unchanged
        self.check.saved_bytes += visit.size if page.unchanged else 0
        self._progress(self._source.name, self.check.pages, self.stage.count)

    def fetch_again(self, position: int) -> FetchedPage:
        """What the second reading shows may not be what we keep, so the page loses its validators."""
        page = self.pages[position].reread()
        first = self.stage.visit(page.visit.address)
        keys = tuple(dict.fromkeys([*(first.keys if first else ()), *page.visit.keys]))
        if first and first.record:
            self.stage.remember(first.changed(validators={}))
        elif self.pages[position].rows:
            later, tail = (first.later_rows, first.tail) if first else (0, ())
            self.stage.remember(
                page.visit.changed(position=position, keys=keys, later_rows=later, tail=tail, validators={})
            )
        return page

    def add_overlooked(self, page: FetchedPage, position: int) -> int:
        before = self.stage.count
        for reading in self.second_reading(page):
            if not self.stage.get(reading.key):
                self.stage.add(_staged(reading, position))
                self.name_errors(reading, page.url)
                self.counted += 1
        return self.stage.count - before

    def second_reading(self, page: FetchedPage, keys: Collection[str] = ()) -> Iterable[ParsedRow]:
        """Its rows. Of a long file's unchanged ones, only those with these keys and those that we lacked."""
        if not (later := page.listing.later):
            return page.readings
        wanted = set(self._past.ids_of(list(keys)))
        batches = (self._worth_loading(batch, wanted) for batch in later.batches)
        return chain(page.readings, chain.from_iterable(map(later.memory.recalled, batches)))

    def _worth_loading(self, batch: list[ParsedRow | int], wanted: set[int]) -> list[ParsedRow | int]:
        items = [row for row in batch if isinstance(row, int)]
        read = [row for row in batch if isinstance(row, ParsedRow)]
        return [*read, *wanted.intersection(items), *self.stage.lacking(items)]

    def name_errors(self, reading: ParsedRow, url: str) -> None:
        """A row counts once, however many of its values are unreadable."""
        self.check.parse_errors += bool(reading.errors)
        if len(self.problems) < MAX_NAMED_PROBLEMS:
            key = reading.key if self._source.key_fields else "{}"
            self.problems += [
                Problem(key, url, name or None, error) for name, error in reading.errors.items()
            ]

    def _add_repeat(self, earlier: Staged, reading: ParsedRow, number: int, url: str) -> None:
        """An advertisement's copy of a row gives way to the row itself."""
        if reading.key in self._advertised and not reading.is_advertisement:
            self._advertised.remove(reading.key)
            self.stage.replace(reading.key, to_json(reading.row), not reading.errors)
        elif not reading.is_advertisement:
            self._require_same(earlier, reading.row, number, url)
            self.check.repeats += 1

    def _require_same(self, earlier: Staged, row: Row, number: int, url: str) -> None:
        source, first = self._source, from_json(earlier.data)
        lenient = {name for name, spec in source.all_fields.items() if spec.volatile}
        lenient |= {
            *map(currency_column, lenient),
            *(source.fingerprint.fields if source.fingerprint else ()),
        }
        row = respelled(first, row, source.all_fields, varying=EVERY_PARAMETER)
        for name in row:
            if name not in lenient and first.get(name) != row[name]:
                raise DriftError(
                    f"row {number} of {url} has the key {earlier.key}, as has a row of "
                    f"{self.pages[earlier.page].request.url}, but `{name}` differs "
                    f"({clipped(to_json(row[name]))} and {clipped(to_json(first.get(name)))}); "
                    "if the item changed during the walk, run again; if these are two items, add a field to `key`; "
                    "if the field differs at every look, set `volatile = true` on it"
                )


def _staged(reading: ParsedRow, position: int, trail: int = 0) -> Staged:
    return Staged(reading.key, to_json(reading.row), not reading.errors, position, trail, reading.digest)
