"""A project's digests on their way through the outbox."""

from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from scrapewatch.digests.content import Bookmark, Digest, QueuedDigest
from scrapewatch.digests.gathering import gather_digest
from scrapewatch.digests.schedule import next_period_end
from scrapewatch.digests.writing import as_html, as_text, summary_of, title_of
from scrapewatch.display import day, size
from scrapewatch.history import History, lineage
from scrapewatch.history.outbox import Outbox, WaitingDigest
from scrapewatch.model.values import digest as hash_of
from scrapewatch.notify.email import Attachment
from scrapewatch.notify.sender import Message, Sender
from scrapewatch.project import Project
from scrapewatch.report.downloads import write_downloads
from scrapewatch.report.gather import ReportData, gather
from scrapewatch.report.reuse import Reuse
from scrapewatch.sources.channels import DigestSettings

MAX_WORKBOOK_BYTES = 5_000_000
# More would hardly fit, and it takes long to find that out.
_MOST_WORKBOOK_ROWS = 200_000
# The attachment may be what a mail server refuses.
_ATTEMPTS_WITH_WORKBOOK = 3
_ROWS_IN_A_CHAT = 10
_LEFT_OUT = "The workbook is left out, since this message failed before."
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Digests:
    def __init__(self, project: Project, history: History, now: datetime) -> None:
        self._project, self._history, self._now = project, history, now
        self._outbox = Outbox(history)

    def is_due(self, settings: DigestSettings) -> bool:
        return bool(self._waiting(settings) or (self._period_end(settings) and self._report))

    def send(self, settings: DigestSettings, sender: Sender) -> None:
        """Sends the digest that the channel has yet to take, or else a new one."""
        if waiting := self._waiting(settings) or self._queue(settings):
            queued = msgspec.json.decode(waiting.content, type=QueuedDigest)
            sender.send(sender.settings.channels[settings.channel], self._message(waiting, queued.digest))
            self._outbox.finish_digest(waiting, msgspec.json.encode(queued.bookmark).decode())

    def record_failure(self, settings: DigestSettings, error: str) -> None:
        if waiting := self._waiting(settings):
            self._outbox.record_attempt(waiting.id, error)

    def _waiting(self, settings: DigestSettings) -> WaitingDigest | None:
        return self._outbox.waiting_digest(settings.channel, settings.every.days)

    def _bookmark(self, settings: DigestSettings) -> Bookmark | None:
        stored = self._outbox.bookmark(settings.channel, settings.every.days)
        return msgspec.json.decode(stored, type=Bookmark) if stored else None

    def _period_end(self, settings: DigestSettings) -> datetime | None:
        last = self._bookmark(settings)
        return next_period_end(last.period_ends if last else None, settings.every, self._now)

    def _queue(self, settings: DigestSettings) -> WaitingDigest | None:
        channel, days = settings.channel, settings.every.days
        if self._report and (period_ends := self._period_end(settings)):
            queued = gather_digest(self._report, days, self._bookmark(settings), self._now, period_ends)
            # By content and day, so that a run which is lost and repeated sends the same id.
            digest_id = hash_of(channel, as_text(queued.digest, None))
            self._outbox.queue_digest(digest_id, channel, days, msgspec.json.encode(queued).decode())
        return self._waiting(settings)

    def _message(self, waiting: WaitingDigest, digest: Digest) -> Message:
        settings = self._project.settings
        headline, kind = f"{title_of(digest)}: {summary_of(digest)}", settings.channels[waiting.channel].kind
        if kind != "email":
            text = as_text(digest, settings.site_url, most_rows=_ROWS_IN_A_CHAT)
            return Message(waiting.id, "digest", headline, text, msgspec.structs.asdict(digest))
        note, attachments = self._workbook if waiting.attempts < _ATTEMPTS_WITH_WORKBOOK else (_LEFT_OUT, ())
        text, html = (
            as_text(digest, settings.site_url, note),
            as_html(digest, settings.title, settings.site_url, note),
        )
        return Message(waiting.id, "digest", headline, text, html=html, attachments=attachments)

    @cached_property
    def _report(self) -> ReportData | None:
        return gather(self._project, self._history) if lineage.latest_run(self._history) else None

    @cached_property
    def _workbook(self) -> tuple[str, tuple[Attachment, ...]]:
        """The report's own, with a sentence about it."""
        too_large = (
            f"The workbook is not attached, since it is too large: the limit is {size(MAX_WORKBOOK_BYTES)}."
        )
        if not (report := self._report):
            return "", ()
        if sum(source.check.records for source in report.sources.values()) > _MOST_WORKBOOK_ROWS:
            return too_large, ()
        with TemporaryDirectory() as scratch:
            data = Path(scratch) / "data"
            data.mkdir()
            write_downloads(report, data.parent, Reuse(report.project))
            content = (data / "scrapewatch.xlsx").read_bytes()
        if len(content) > MAX_WORKBOOK_BYTES:
            return too_large, ()
        started = report.latest.started
        attachment = Attachment(f"scrapewatch-{started:%Y-%m-%d}.xlsx", _XLSX, content)
        return f"The attached workbook has every item and comparison as of {day(started)}.", (attachment,)
