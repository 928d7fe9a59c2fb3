"""From what the report is written from to a digest."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from scrapewatch.diff.words import Passage
from scrapewatch.digests.content import (
    Bookmark,
    Digest,
    MoveGroup,
    MoveRow,
    QueuedDigest,
    SourceTrouble,
    Standing,
)
from scrapewatch.display import day, kind_in_words
from scrapewatch.model.periods import DAY_LENGTH, Period, latest_period
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.wording import counted, listed
from scrapewatch.report.gather import ReportData, SourceState
from scrapewatch.report.pages.moves import Move, Room, movement
from scrapewatch.report.pages.net import net_changes_in
from scrapewatch.report.pages.troubles import trouble_of
from scrapewatch.report.ranking import Heading

_ROOM = Room(moves=10, characters=6000, doubts=5)
_TITLES: dict[Heading, str] = {
    "drops": "Biggest price drops",
    "rises": "Biggest price rises",
    "numbers": "Other numbers that moved",
    "lifecycle": "Came and went",
    "texts": "Edited texts",
    "other": "Other changes",
}


def gather_digest(
    report: ReportData, days: int, last: Bookmark | None, now: datetime, period_ends: datetime
) -> QueuedDigest:
    """Covers the runs since the last digest or, for the first, those of one period."""
    if last:
        period = Period([run for run in report.runs if run.id > last.run])
    else:
        period = latest_period(report.runs, timedelta(days - 1) + DAY_LENGTH)
    earlier = report.runs[: len(report.runs) - len(period.runs)]
    comparisons, undercuts = list[Standing](), frozenset[str]()
    if report.comparisons:
        from scrapewatch.digests.undercuts import standings  # noqa: PLC0415 - most projects compare nothing

        comparisons, undercuts = standings(report.comparisons, last.undercuts if last else None)
    digest = Digest(
        days=days,
        at=now,
        since=max((run.started for run in earlier), default=None),
        troubles=list(_troubles(report)),
        comparisons=comparisons,
        changes=_changes(report, period) if period.runs else [],
        notes=list(_notes(report, period)),
    )
    return QueuedDigest(digest, Bookmark(period_ends, report.runs[-1].id, undercuts))


def _troubles(report: ReportData) -> Iterator[SourceTrouble]:
    for source in report.sources.values():
        if not source.retired:
            yield from _troubles_of(source)
    for name in report.never_run:
        yield SourceTrouble(name, "has never run", advice=f"`scrapewatch try {name}` shows why.")


def _troubles_of(source: SourceState) -> Iterator[SourceTrouble]:
    checked = (
        f"was last checked on {day(source.last_good.started)}"
        if source.last_good
        else "has never been checked"
    )
    if source.is_in_trouble:
        trouble, state = trouble_of(source, source.run), "is held" if source.status == "held" else "failed"
        if source.is_behind:
            state += f", and {checked}"
        yield SourceTrouble(source.name, state, trouble.cause, trouble.advice)
    elif source.is_behind:
        yield SourceTrouble(source.name, f"did not run, and {checked}")
    elif source.check.parse_errors:
        yield SourceTrouble(
            source.name, f"has {counted(source.check.parse_errors, 'row')} that could not be read"
        )
    if doubts := source.open_doubts:
        items = counted(sum(doubt.items for doubt in doubts), "item")
        reasons = "; ".join(doubt.reason for doubt in doubts[: _ROOM.doubts])
        yield SourceTrouble(
            source.name, f"has {items} in doubt", reasons, "Until that is settled, the last values stand."
        )


def _changes(report: ReportData, period: Period) -> list[MoveGroup]:
    groups = movement(report, net_changes_in(report, period), _ROOM).groups
    return [
        MoveGroup(title, [_move_row(report, move) for move in groups[heading].moves], groups[heading].total)
        for heading, title in _TITLES.items()
        if heading in groups
    ]


def _move_row(report: ReportData, move: Move) -> MoveRow:
    change, passages = move.change, list[Passage]()
    if change.kind != "changed":
        what = kind_in_words(change.kind) + (f", {move.price}" if move.price else "")
    elif move.edits:
        passages, left_out = move.edits
        what = f"{move.field} was edited" + (
            f", with {counted(left_out, 'more edit')} than these" if left_out else ""
        )
    else:
        what = f"{move.before} → {move.after}"
        if move.field != "price":
            what = f"{move.field}: {what}"
    links = [name for name, kind in report.shapes[change.source].columns.items() if kind == "url"]
    url = next(filter(is_web_url, (str(change.row.get(name)) for name in links)), None)
    percent = change.percent if change.kind == "changed" else None
    return MoveRow(change.source, move.name, url, what, percent, passages)


def _notes(report: ReportData, period: Period) -> Iterator[str]:
    if not period.runs:
        yield "No source has run since the last digest."
    if first := sorted(
        {f"`{check.source}`" for check in period.all_checks if check.baseline and check.stored}
    ):
        yield f"A first run has nothing to be compared with, so it shows no changes: {listed(first)}."
    if pruned := sorted({f"`{name}`" for run in period.runs for name in run.pruned}):
        yield f"For {listed(pruned)}, only tracked values such as the price reach back over the whole time."
