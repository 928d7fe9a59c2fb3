"""A run enters the history whole or not at all, together with all that follows from it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime

from scrapewatch.crawl import Crawl
from scrapewatch.diff.edits import MAY_BE_THE_UPGRADE
from scrapewatch.diff.items import Differ, Update
from scrapewatch.diff.streams import merge
from scrapewatch.history import History
from scrapewatch.history.doubts import write_doubts, write_withheld
from scrapewatch.history.findings import Findings
from scrapewatch.history.held import hold, release
from scrapewatch.history.ledger import Meter
from scrapewatch.history.past import Past
from scrapewatch.history.retention import Pruner
from scrapewatch.history.runs import RunWriter
from scrapewatch.nightly.alerting import Before, queue_alerts
from scrapewatch.nightly.managing import follow_former_sources
from scrapewatch.project import Project
from scrapewatch.sources.policy import TEXTS
from scrapewatch.sources.settings import Settings


def commit(
    history: History, project: Project, started: datetime, crawls: Sequence[Crawl]
) -> tuple[list[str], list[str]]:
    """Returns the mistakes that the project's comparisons met, and their warnings."""
    with history.transaction():
        run = RunWriter(history, started)
        pruner = Pruner(history, project.settings.retention, started)
        for crawl in crawls:
            with closing(crawl.stage):
                source = _record(run, project.settings, crawl)
            pruner.prune(source, crawl.source.policy is TEXTS)
        # A source that has just started under a removed one's name is its own from now on, however it is edited.
        follow_former_sources(project, history)
        if not project.settings.compare:
            return [], []
        # The matcher takes long to import, and most projects compare nothing.
        from scrapewatch.nightly.comparisons import update_comparisons  # noqa: PLC0415

        return update_comparisons(run, project, {crawl.source.name for crawl in crawls})


def _record(run: RunWriter, settings: Settings, crawl: Crawl) -> int:
    """Returns the source's id."""
    history, findings = run.history, crawl.findings
    past = Past(history, crawl.source.name)
    source = run.source_id(crawl.source.name, findings.shape)
    before = Before(past.shape, {})
    if findings.check.stored:
        _apply(run, settings, crawl, source, past, before)
    if findings.check.status == "held" or crawl.withheld:
        hold(history, source, run.id, findings, crawl.stage)
    run.write_check(source, findings)
    queue_alerts(run, crawl.source, findings, before, settings)
    return source


def _apply(run: RunWriter, settings: Settings, crawl: Crawl, source: int, past: Past, before: Before) -> None:
    findings, meter = crawl.findings, Meter()
    differ = Differ(crawl.source, findings.edit, findings.check.complete, crawl.withheld, findings.spot_check)
    if findings.edit.touches_every_item:
        updates = differ.updates(merge(past.items(), crawl.stage.in_key_order()))
    else:
        updates = differ.updates(crawl.stage.differing(findings.shape))
    run.write_seen_coverage(source, crawl.stage.seen_coverage(crawl.source.all_fields, crawl.withheld))
    updates = _noting_our_part(_dated(updates, crawl.first_seen), findings, before)
    run.write_items(source, findings.shape, meter.count(updates))
    if crawl.withheld:
        run.keep_memory(source, findings)
    else:
        run.write_memory(source, findings, crawl.stage)
    write_doubts(run.history, source, run.id, findings)
    write_withheld(run.history, source, run.id, crawl.withheld)
    findings.check.changes = meter.changes
    meter.write(run, source, findings.check, to_be_sent=bool(settings.usage_channel))
    release(run.history, source)


def _dated(updates: Iterator[Update], first_seen: Mapping[str, int | None]) -> Iterator[Update]:
    for update in updates:
        update.since_run = first_seen.get(update.key) if update.old else None
        yield update


def _noting_our_part(updates: Iterator[Update], findings: Findings, before: Before) -> Iterator[Update]:
    """Notes the differences that are our own doing, and those that may be."""
    may_be_ours = False
    for update in updates:
        if update.reread:
            before.reread[update.key] = update.reread
        if update.changes and (earlier := update.old or before.shape):
            may_be_ours |= earlier.reader != findings.shape.reader
        yield update
    if may_be_ours and not findings.edit.baseline:
        findings.check.notes.append(MAY_BE_THE_UPGRADE)
