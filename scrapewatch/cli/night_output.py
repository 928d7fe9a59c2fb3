"""What a night shows in the terminal."""

from collections.abc import Iterator, Sequence

import click

from scrapewatch.cli.output import say, warn
from scrapewatch.cli.streams import print_error
from scrapewatch.display import day_and_time, key_in_words
from scrapewatch.history.findings import Findings
from scrapewatch.model.runs import Check, Problem
from scrapewatch.model.wording import counted
from scrapewatch.nightly import Night

_PROBLEMS_SHOWN = 10
_HEADINGS = ("source", "door", "status", "records", "pages", "requests", "seconds", "changes")
_COLOURS = {"ok": "green", "held": "yellow", "failed": "red"}


def print_night(night: Night) -> None:
    if night.checks:
        _print_checks(night.checks)
    for name, due in night.not_due.items():
        say(f"{name}: not due until {day_and_time(due)}")
    for findings in night.findings:
        check = findings.check
        for line in (*_remarks(check, findings.problems), *_doubts(findings)):
            say(f"{check.source}: {line}", stderr=bool(check.failure))
    for line in night.sent:
        say(line)
    for warning in night.warnings:
        warn(warning)
    for mistake in night.mistakes:
        print_error(mistake)


def _print_checks(checks: Sequence[Check]) -> None:
    """Its cells are short and plain, so it needs none of the layout that other tables get."""
    rows = list(map(_summary, checks))
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True)]
    click.secho("  ".join(_padded(_HEADINGS, widths)), bold=True)
    for check, row in zip(checks, rows, strict=True):
        source, door, status, *counts = _padded(row, widths)
        click.echo("  ".join([source, door, click.style(status, _COLOURS[check.status]), *counts]))


def _padded(cells: Sequence[str], widths: Sequence[int]) -> list[str]:
    words = map(str.ljust, cells[:3], widths)
    return [*words, *map(str.rjust, cells[3:], widths[3:])]


def _summary(check: Check) -> list[str]:
    status = "baseline" if check.baseline and not check.failure else check.status
    changes = 0 if check.baseline else check.changes
    counts = [f"{count:,}" for count in (check.records, check.pages, check.traffic.requests)]
    return [check.source, check.door, status, *counts, f"{check.seconds:,.1f}", f"{changes:,}"]


def _doubts(findings: Findings) -> Iterator[str]:
    for doubt in findings.doubts:
        yield f"doubt ({doubt.outcome}): {doubt.reason}; {doubt.settlement}"
    if findings.check.status == "ok" and any(doubt.is_open for doubt in findings.doubts):
        yield f"those items keep their last values; `scrapewatch accept {findings.check.source}` takes the new ones"


def _remarks(check: Check, problems: Sequence[Problem]) -> Iterator[str]:
    if check.failure:
        yield f"{check.status} ({check.failure.failure_class}): {check.failure.cause}"
        if check.failure.advice:
            yield f"advice: {check.failure.advice}"
        # The failure of a source's only page is its one problem too.
        if len(problems) == 1 and problems[0].message == check.failure.message:
            problems = []
    yield from check.notes
    for problem in problems[:_PROBLEMS_SHOWN]:
        place = f"`{problem.field}` on {problem.page}: " if problem.field else ""
        yield f"parse error in {key_in_words(problem.key) or 'a row'}: {place}{problem.message}"
    if len(problems) > _PROBLEMS_SHOWN:
        yield f"{counted(check.parse_errors, 'row')} with a parse error; the report names them"
