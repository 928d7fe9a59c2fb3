"""Atom feeds of changes: one for all sources, and one for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from heapq import merge
from itertools import islice
from uuid import NAMESPACE_URL, uuid5

from scrapewatch.model.records import Run
from scrapewatch.model.values import to_json
from scrapewatch.model.wording import counted
from scrapewatch.render.links import run_link, source_link
from scrapewatch.render.site import Site
from scrapewatch.render.wording import percentage
from scrapewatch.report.edition import Edition, Standing
from scrapewatch.report.moves import Move, moves

ENTRIES_A_FEED = 200
ENTRIES_A_CHECK = 50


@dataclass(frozen=True)
class Entry:
    id: str
    run: int
    updated: datetime
    source: str
    title: str
    link: str


def write_feeds(edition: Edition, site: Site) -> None:
    by_source = {
        name: list(islice(_entries(edition, source), ENTRIES_A_FEED))
        for name, source in edition.sources.items()
    }
    for name, entries in by_source.items():
        _write(edition, site, name, source_link(name), entries)
    newest_first = merge(*by_source.values(), key=lambda entry: -entry.run)
    _write(edition, site, "changes", "index.html", list(islice(newest_first, ENTRIES_A_FEED)))


def _write(edition: Edition, site: Site, name: str, page: str, entries: list[Entry]) -> None:
    feed_id = _urn(edition.history.meta("lineage"), name)
    site.write(f"feeds/{name}.xml", "feed.xml", id=feed_id, name=name, page=page, entries=entries)


def _entries(edition: Edition, source: Standing) -> Iterator[Entry]:
    for run, check in reversed(source.checks):
        if check.changes and not check.baseline and source.name not in run.pruned:
            told = moves(edition, run, source.name, "moved", ENTRIES_A_CHECK)
            for move in told:
                what = (move.change.key, move.change.field)
                yield _entry(run, source.name, what, _title(move), move.link)
            if rest := check.changes - len(told):
                title = f"{source.name}: {counted(rest, 'more change')}"
                yield _entry(run, source.name, "the rest", title, run_link(run.id))


def _entry(run: Run, source: str, what: object, title: str, link: str) -> Entry:
    return Entry(_urn(run.id, run.moment, source, what), run.id, run.started, source, title, link)


def _title(move: Move) -> str:
    change = move.change
    if change.kind != "changed":
        return f"{move.name}: {change.kind.replace('_', ' ')}"
    percent = f" ({percentage(change.percent)})" if change.percent else ""
    return f"{move.name}: {change.field} went from {move.before} to {move.after}{percent}"


def _urn(*parts: object) -> str:
    return uuid5(NAMESPACE_URL, to_json(parts)).urn
