"""What a run shows in the terminal. Scraped text is never taken for markup or control codes."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from scrapewatch.crawl.context import Progress as OnProgress
from scrapewatch.model.clock import Clock
from scrapewatch.model.runs import Check, Problem
from scrapewatch.model.values import to_json
from scrapewatch.nightly import Night

_SECONDS_BETWEEN_LOG_LINES = 10
_PROBLEMS_SHOWN = 10
_STATUS_STYLES = {"ok": "green", "held": "yellow", "failed": "red"}
_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if is_terminal else 200
    )


def plain(text: object, style: str = "") -> Text:
    return Text(_CONTROL_CODES.sub("?", str(text)), style)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rows = list(rows)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for column, heading in enumerate(headings):
        is_numeric = all(isinstance(row[column], int | float) for row in rows)
        table.add_column(heading, justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console().print(table)


def print_json_list(entries: Iterable[object]) -> None:
    """An entry a line, as they come."""
    opening = "["
    for entry in entries:
        click.echo(f"{opening}{to_json(entry)}".encode(), nl=False)
        opening = ",\n "
    click.echo("[]" if opening == "[" else "]")


def _cell(value: object) -> Text:
    if isinstance(value, int | float):
        return Text(f"{value:,.1f}" if isinstance(value, float) else f"{value:,}")
    return value if isinstance(value, Text) else plain(value)


def print_night(night: Night) -> None:
    headings = ["source", "door", "status", "records", "pages", "requests", "seconds", "changes"]
    print_table(headings, map(_summary, night.checks))
    for findings in night.findings:
        check = findings.check
        for line in _remarks(check, findings.problems):
            console(stderr=bool(check.failure)).print(plain(f"{check.source}: {line}"), soft_wrap=True)
    for line in night.sent:
        console().print(plain(line))
    for warning in night.warnings:
        console(stderr=True).print(plain(f"warning: {warning}"), soft_wrap=True)


def _summary(check: Check) -> list[object]:
    status = plain(
        "baseline" if check.baseline and not check.failure else check.status, _STATUS_STYLES[check.status]
    )
    counts = [check.records, check.pages, check.traffic.requests, float(check.seconds), check.changes]
    return [check.source, check.door, status, *counts]


def _remarks(check: Check, problems: Sequence[Problem]) -> Iterator[str]:
    if check.failure:
        yield f"{check.status} ({check.failure.failure_class}): {check.failure.message}"
    yield from check.notes
    for problem in problems[:_PROBLEMS_SHOWN]:
        place = f"`{problem.field}` on {problem.page}: " if problem.field else ""
        yield f"parse error in {problem.key}: {place}{problem.message}"
    if len(problems) > _PROBLEMS_SHOWN:
        yield f"{check.parse_errors:,} rows have parse errors; the report names them"


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    """A live line for each source in a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        yield _LogLines(Clock())
        return
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=console(stderr=True), transient=True) as display:
        tasks = {}

        def show(source: str, pages: int, rows: int) -> None:
            if source not in tasks:
                tasks[source] = display.add_task(source, total=None)
            display.update(tasks[source], description=_progress_line(source, pages, rows))

        yield show


class _LogLines:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last: dict[str, float] = {}

    def __call__(self, source: str, pages: int, rows: int) -> None:
        now = self._clock.monotonic()
        if now - self._last.setdefault(source, now) >= _SECONDS_BETWEEN_LOG_LINES:
            self._last[source] = now
            print(_progress_line(source, pages, rows), file=sys.stderr, flush=True)


def _progress_line(source: str, pages: int, rows: int) -> str:
    return f"{source}: {pages:,} pages, {rows:,} rows"
