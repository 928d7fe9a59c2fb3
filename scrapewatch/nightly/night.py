"""One night, from top to bottom."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from scrapewatch.crawl import Context, Crawl, crawl
from scrapewatch.crawl.context import Progress, open_client
from scrapewatch.history import History
from scrapewatch.history.catalogue import source_records
from scrapewatch.history.findings import Findings
from scrapewatch.history.held import recall
from scrapewatch.history.past import Past
from scrapewatch.history.runs import latest_start
from scrapewatch.history.safeguards import check_date, protect_published_copy
from scrapewatch.history.stage import Stage
from scrapewatch.history.waits import save_waits
from scrapewatch.model.clock import Clock, timestamp
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.runs import Check
from scrapewatch.model.threads import map_in_threads
from scrapewatch.model.web import Traffic
from scrapewatch.nightly.commit import commit
from scrapewatch.nightly.delivery import deliver
from scrapewatch.nightly.managing import follow_former_sources
from scrapewatch.nightly.schedule import waits_until
from scrapewatch.project import Project
from scrapewatch.sources.shape import shape_of
from scrapewatch.sources.source import Source

_SOURCES_AT_ONCE = 100


@dataclass(frozen=True)
class Night:
    findings: list[Findings]
    sent: list[str]
    """A sentence for each message that a channel took."""
    warnings: list[str]
    not_due: dict[str, datetime] = field(default_factory=dict)
    """The sources that were passed over, each with the time at which it is due."""
    mistakes: list[str] = field(default_factory=list)
    """In the project's files, where they did not stop the run."""

    @property
    def checks(self) -> list[Check]:
        return [each.check for each in self.findings]

    @property
    def exit_status(self) -> int:
        if self.mistakes:
            return SettingsError.exit_status
        return 0 if all(check.status == "ok" for check in self.checks) else 1


def scrape(
    project: Project,
    sources: Sequence[Source],
    now: datetime,
    progress: Progress = lambda *_: None,
    clock: Clock | None = None,
    even_if_not_due: bool = False,
    local_ports: Mapping[str, int] | None = None,
) -> Night:
    """If no source is due, no run is recorded. Messages that are waiting are sent all the same."""
    protect_published_copy(project.history_file, project.public)
    with (
        History.for_writing(project.history_file) as history,
        open_client(project, sources, now, clock, local_ports) as client,
    ):
        check_date(history, now, project.settings.max_gap_days)
        follow_former_sources(project, history)
        records = {} if even_if_not_due else source_records(history)
        not_due = {
            each.name: at for each in sources if (at := waits_until(each, records.get(each.name), now))
        }
        due = [source for source in sources if source.name not in not_due]
        started = client.clock.monotonic()
        context = Context(project, client, now, progress, project.recordings)
        crawls = _crawl_side_by_side(due, context, history)
        save_waits(history, client.waits(), now + timedelta(seconds=client.clock.monotonic() - started))
        backdated = _backdated(now, latest_start(history))
        mistakes, unranked = commit(history, project, now, crawls) if crawls else ([], [])
        sent, unsent = deliver(history, project, client.post, now)
        warnings = [*sorted(context.warnings), *backdated, *unranked, *unsent]
        return Night([each.findings for each in crawls], sent, warnings, not_due, mistakes)


def accept(project: Project, source: Source) -> Night:
    """Takes the source's held run as true, in a run of its own that is dated like the held one."""
    protect_published_copy(project.history_file, project.public)
    with (
        History.for_writing(project.history_file, may_start=False) as history,
        closing(Stage(Past(history, source.name), not source.key_fields)) as stage,
    ):
        if not (held := recall(history, source.name, stage)):
            raise SettingsError(f"`{source.name}` has no held run and no doubt to accept")
        findings, started = held
        if not shape_of(source).reads_like(findings.shape):
            raise SettingsError(
                f"{source.file} was edited after the held run", advice="run `scrapewatch build` again"
            )
        notes = [*findings.check.notes, "This is a held run that was accepted."]
        findings.check = replace(
            findings.check, status="ok", failure=None, notes=notes, traffic=Traffic(), seconds=0
        )
        findings.doubts = [
            replace(doubt, outcome="accepted", settlement="someone accepted it")
            for doubt in findings.doubts
            if doubt.is_open
        ]
        first_seen = {key: item.since_run for key, item in Past(history, source.name).withheld.items()}
        crawl = Crawl(source, findings, stage, first_seen=first_seen if findings.doubts else {})
        commit(history, project, started, [crawl])
        with open_client(project, [], started) as client:
            return Night([findings], *deliver(history, project, client.post))


def _backdated(now: datetime, latest: str) -> list[str]:
    warning = f"this run is dated before the last one, {latest}, but was compared with it; check `--now`"
    return [warning] if timestamp(now) < latest else []


def _crawl_side_by_side(sources: Sequence[Source], context: Context, history: History) -> list[Crawl]:
    """A thread for each source. The client makes those that share a host take turns."""
    return map_in_threads(
        lambda each: crawl(each, context, Past(history, each.name)), sources, _SOURCES_AT_ONCE
    )
