"""Putting a finished crawl before the gate, and fetching the evidence that it asks for."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from functools import partial

from scrapewatch.crawl.details import Details
from scrapewatch.crawl.differences import differences_of, keep_stored_spellings, places_having
from scrapewatch.crawl.item_evidence import ItemPageAsker, read_as_text
from scrapewatch.crawl.run import SourceRun
from scrapewatch.crawl.second_reads import read_moves_again
from scrapewatch.diff.coverage import Coverage
from scrapewatch.diff.edits import assess_edit
from scrapewatch.diff.streams import merge
from scrapewatch.gate import examine
from scrapewatch.gate.evidence import Doubt, Evidence, Place
from scrapewatch.gate.objections import SURELY_A_CAP, suspected_caps
from scrapewatch.gate.settling import settle
from scrapewatch.history.spool import Spool
from scrapewatch.model.endings import Way
from scrapewatch.model.runs import Failure
from scrapewatch.model.wording import counted
from scrapewatch.sources.policy import CELLS
from scrapewatch.sources.shape import shape_of

LIFE_OF_A_HABIT = timedelta(days=120)


def judge(run: SourceRun, details: Details | None = None) -> None:
    evidence = _gather_evidence(run, details)
    objections, doubts = examine(evidence)
    run.check.notes += [*run.findings.edit.notes, *_remarks(evidence)]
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
    findings.coverage = coverage = _coverage(run)
    if coverage.filled.keys() - findings.shape.columns.keys():
        findings.shape = shape_of(source, coverage.filled)
    findings.edit = edit = assess_edit(
        past.shape, findings.shape, lambda: merge(past.items(), run.stage.in_key_order()), check.complete
    )
    findings.watermark = run.collected.watermark
    check.records, check.baseline = coverage.rows - coverage.unreadable, edit.baseline
    is_compared = run.known.has_same_keys and not edit.baseline
    differences = run.enter_context(closing(Spool(differences_of(run) if is_compared else ())))
    has_empty_start = any(
        not ending.page_sizes for ending in run.collected.endings if ending.way is Way.EMPTY_PAGE
    )
    has_news = any(differences) or (is_compared and has_empty_start)
    before = None if edit.baseline else past.coverage
    return Evidence(
        source,
        coverage,
        before if run.known.has_same_scope or not before else replace(before, ways=(), shortfall=None),
        check.complete,
        is_compared and not edit.rescoped,
        differences,
        run.collected.places(run.reader.last_visit) if has_news and run.collected.pages else {},
        {visit.position or 0: visit.rows for visit in past.walk()}
        if has_news and run.known.has_same_scope
        else {},
        tuple(run.collected.endings),
        tuple(run.collected.gaps),
        partial(read_as_text, run),
        partial(places_having, run),
        partial(_own_place, run),
        read_moves_again(run, differences, details),
        {} if edit.baseline else past.habits(run.context.now - LIFE_OF_A_HABIT),
    )


def _coverage(run: SourceRun) -> Coverage:
    ways = tuple(sorted({ending.way for ending in run.collected.endings}))
    coverage = run.stage.coverage(run.source.all_fields)
    return replace(coverage, shortfall=run.collected.shortfall, ways=ways)


def _own_place(run: SourceRun, key: str) -> Place:
    staged = run.stage.get(key)
    assert staged
    page = run.collected.pages[staged.page]
    return Place(page.request.url, page.rows, page.visit, run.reader.last_visit(page.request))


def _settle(run: SourceRun, evidence: Evidence, doubts: list[Doubt]) -> list[str]:
    """Records the doubts and the items that they withhold, and returns the reasons to hold the run."""
    verdict = settle(doubts, evidence, ItemPageAsker(run).ask, seed=run.context.now.isoformat())
    run.findings.doubts, run.findings.usual, run.withheld = verdict.records, verdict.usual, verdict.withheld
    for difference in evidence.differences if run.past.withheld else ():
        if difference.earlier and difference.earlier.digest == difference.digest:
            run.first_seen[difference.key] = difference.earlier.since_run
    return verdict.reasons_to_hold


def _remarks(evidence: Evidence) -> Iterator[str]:
    """Worth a note, but no reason to hold or to doubt."""
    source, now = evidence.source, evidence.coverage
    yield from (f"T{text[1:]}." for rows, text in suspected_caps(evidence) if rows < SURELY_A_CAP)
    if now.shortfall and now.shortfall > 0:
        yield f"The site states {counted(now.shortfall, 'row')} more than it lists."
    if not evidence.before and now.rows and source.policy is not CELLS:
        for name, spec in source.fields.items():
            if not spec.optional and not now.filled.get(name):
                yield f"`{name}` has no value in any row; check its selector."
