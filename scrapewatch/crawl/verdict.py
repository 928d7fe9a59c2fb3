"""Putting a finished crawl before the gate, and fetching the evidence that it asks for."""

import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial

from scrapewatch.crawl.details import Details
from scrapewatch.crawl.differences import differences_of, keep_stored_spellings, places_having
from scrapewatch.crawl.item_evidence import ItemPageAsker
from scrapewatch.crawl.recheck import confirm_steep_falls
from scrapewatch.crawl.run import SourceRun
from scrapewatch.diff.edits import assess_edit
from scrapewatch.diff.streams import merge
from scrapewatch.gate import examine
from scrapewatch.gate.coverage import Coverage
from scrapewatch.gate.evidence import Doubt, Evidence
from scrapewatch.gate.objections import remarks
from scrapewatch.gate.settling import cases_of, covered, holds_the_run, settle
from scrapewatch.history.spool import Spool
from scrapewatch.model.doubts import DoubtedItem
from scrapewatch.model.runs import Failure
from scrapewatch.sources.shape import shape_of


def judge(run: SourceRun, details: Details | None = None) -> None:
    evidence = _gather_evidence(run, details)
    objections, doubts = examine(evidence)
    run.check.notes += [*run.findings.edit.notes, *remarks(evidence)]
    if objections:
        first = next((problem for problem in run.collected.problems if problem.field), None)
        example = f" (first: `{first.field}` {first.message})" if first else ""
        _hold(run, "; and ".join(each.reason for each in objections) + example)
    elif reasons := _settle(run, evidence, doubts):
        run.check.is_held_in_part = True
        _hold(run, "; and ".join(reasons))


def _hold(run: SourceRun, cause: str) -> None:
    advice = f"if the result is right, run `scrapewatch accept {run.source.name}`"
    run.check.status, run.check.failure = "held", Failure("drift", cause, advice)


def _gather_evidence(run: SourceRun, details: Details | None) -> Evidence:
    source, past, findings, check = run.source, run.past, run.findings, run.check
    if source.unsure and check.complete and run.collected.shortfall != 0:
        check.complete = False
        check.notes.append("No item is removed while the source says `unsure = true`.")
    keep_stored_spellings(run)
    confirm_steep_falls(run, details)
    findings.coverage = coverage = _coverage(run)
    findings.shape = shape_of(source, coverage.filled)
    findings.edit = edit = assess_edit(
        past.shape, findings.shape, lambda: merge(past.items(), run.stage.in_key_order()), check.complete
    )
    findings.watermark = run.collected.watermark
    check.records, check.baseline = coverage.rows - coverage.unreadable, edit.baseline
    is_compared = run.has_same_keys and not edit.baseline
    differences = run.enter_context(closing(Spool(differences_of(run) if is_compared else ())))
    has_news = any(differences)
    before = None if edit.baseline else past.coverage
    return Evidence(
        source,
        coverage,
        before if run.has_same_scope or not before else replace(before, endings=(), shortfall=None),
        check.complete,
        is_compared and not edit.rescoped,
        differences,
        run.collected.places(run.reader.last_visit) if has_news and run.collected.pages else {},
        {visit.position or 0: visit.rows for visit in past.walk()} if has_news and run.has_same_scope else {},
        tuple(run.collected.endings),
        tuple(run.collected.gaps),
        partial(places_having, run),
    )


def _coverage(run: SourceRun) -> Coverage:
    ways = {re.sub(r"\S+://\S+|\d+", "", ending.reason) for ending in run.collected.endings}
    coverage = run.stage.coverage(run.source.all_fields)
    return replace(coverage, shortfall=run.collected.shortfall, endings=tuple(sorted(ways)))


def _settle(run: SourceRun, evidence: Evidence, doubts: Iterable[Doubt]) -> list[str]:
    """Records the doubts and the items that they withhold, and returns the reasons to hold the run."""
    asker, still_open, reasons = ItemPageAsker(run), [], []
    for case in cases_of(doubts, evidence.differences, seed=run.context.now.isoformat()):
        for difference in case.sample:
            asker.ask(difference)
        if record := settle(case, asker.answers):
            run.findings.doubts.append(record)
            still_open += [case] if record.is_open else []
            reasons += [record.reason] if holds_the_run(case, record) else []
    earlier = run.past.withheld
    for difference, cases in covered(still_open, evidence.differences):
        since = earlier[difference.key].since_run if difference.stood else None
        run.withheld[difference.key] = DoubtedItem(
            cases[0].subject, difference.digest, difference.stood + 1, since
        )
    if earlier:
        stood = (difference.key for difference in evidence.differences if difference.stood)
        run.first_seen = {key: earlier[key].since_run for key in stood}
    return reasons
