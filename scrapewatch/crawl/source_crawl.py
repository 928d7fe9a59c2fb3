"""One source's crawl from start to verdict. Whatever goes wrong in it stays in it."""

import shutil
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from scrapewatch.crawl.context import Context
from scrapewatch.crawl.details import Details
from scrapewatch.crawl.plans import PLANS
from scrapewatch.crawl.run import SourceRun
from scrapewatch.crawl.verdict import judge
from scrapewatch.history.findings import Findings
from scrapewatch.history.past import Past
from scrapewatch.history.stage import Stage
from scrapewatch.model.doubts import DoubtedItem
from scrapewatch.model.errors import FailureError
from scrapewatch.model.runs import Failure
from scrapewatch.model.threads import is_out_of_threads
from scrapewatch.sources.source import Source

_LONGEST_MESSAGE = 2000


@dataclass(frozen=True)
class Crawl:
    source: Source
    findings: Findings
    stage: Stage
    """The caller closes it."""
    endings: tuple[str, ...] = ()
    """Why the paging stopped, for each start URL."""
    withheld: Mapping[str, DoubtedItem] = field(default_factory=dict)
    """By key, the items whose changes are in doubt."""
    first_seen: Mapping[str, int | None] = field(default_factory=dict)
    """For each change that had to wait, the run that first showed it."""


def crawl(source: Source, context: Context, past: Past) -> Crawl:
    """Stores nothing, and never raises: a failure is part of the findings."""
    clock = context.client.clock
    started = clock.monotonic()
    run = SourceRun(source, context, past)
    if context.recordings:
        shutil.rmtree(context.recordings / source.name, ignore_errors=True)
    try:
        with run:
            _collect_and_judge(run)
    except Exception as error:  # noqa: BLE001 - one source's failure must not cost the others their night
        run.check.status, run.check.failure = "failed", _failure_of(error)
        run.findings.doubts, run.withheld = [], {}
    run.check.seconds = round(clock.monotonic() - started, 3)
    _make_safe(run)
    endings = tuple(run.credentials.safe(ending.reason) for ending in run.collected.endings)
    return Crawl(source, run.findings, run.stage, endings, run.withheld, run.first_seen)


def _collect_and_judge(run: SourceRun) -> None:
    PLANS[run.source.plan](run)
    details = Details(run, run.source.detail) if run.source.detail else None
    if details:
        details.add_to_all_rows()
    # Item pages that failed for want of time would otherwise pass as a few bad pages.
    run.visitor.session.seconds_left()
    judge(run, details)


def _failure_of(error: Exception) -> Failure:
    if isinstance(error, FailureError):
        return Failure(error.failure_class, error.cause, error.advice, error.status)
    if isinstance(error, OSError | sqlite3.OperationalError | MemoryError) or is_out_of_threads(error):
        return Failure(
            "infra", f"this machine failed us ({str(error) or 'out of memory'})", "check its disk and memory"
        )
    return Failure("defect", f"unexpected {type(error).__name__}: {error}; this is a bug in scrapewatch")


def _make_safe(run: SourceRun) -> None:
    """Every sentence that leaves a crawl passes through here."""

    def safe(text: str) -> str:
        return run.credentials.safe(text)[:_LONGEST_MESSAGE]

    check = run.check
    check.failure = check.failure and replace(
        check.failure, cause=safe(check.failure.cause), advice=safe(check.failure.advice)
    )
    check.notes = list(map(safe, check.notes))
    run.findings.doubts = [replace(each, reason=safe(each.reason)) for each in run.findings.doubts]
    run.findings.problems = [
        replace(each, page=safe(each.page), message=safe(each.message)) for each in run.collected.problems
    ]
