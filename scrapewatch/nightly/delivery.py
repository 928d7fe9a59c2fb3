"""After the commit: send what waits in the outbox. What is not acknowledged waits for the next run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from scrapewatch.history import ledger
from scrapewatch.history.database import History
from scrapewatch.history.outbox import Outbox
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.wording import counted
from scrapewatch.notify.errors import DeliveryError
from scrapewatch.notify.webhook import Post
from scrapewatch.project import Project
from scrapewatch.sources.base import nearest
from scrapewatch.sources.channels import DigestSettings
from scrapewatch.sources.settings import Settings

if TYPE_CHECKING:
    from scrapewatch.digests import Digests
    from scrapewatch.notify.sender import Sender

_AWAY_OR_BUSY = (None, 421, 429, 502, 503, 504)


class Attempt(NamedTuple):
    what: str
    error: DeliveryError | None


def deliver(
    history: History, project: Project, post: Post, now: datetime | None = None
) -> tuple[list[str], list[str]]:
    """Returns sentences about what was sent, and about what could not be. Without `now`, no digest is sent."""
    settings, sent, warnings = project.settings, list[str](), list[str]()
    outbox = Outbox(history)
    outbox.drop_digests_but([(each.channel, each.every.days) for each in settings.digests])
    if not settings.channels:
        return sent, warnings
    sender = _sender(project, post)
    queues = [_send_alerts(outbox, sender, name) for name in settings.channels]
    if now and settings.digests:
        from scrapewatch.digests import Digests  # noqa: PLC0415 - it loads the report's code

        digests = Digests(project, history, now)
        queues += [_send_digests(digests, sender, each) for each in settings.digests]
    if settings.usage_channel:
        queues.append(_send_usage(history, sender, settings.usage_channel))
    for queue in queues:
        for what, error in _while_within_reach(queue):
            if error:
                advice = f"\nadvice: {error.advice}" if error.advice else ""
                warnings.append(f"could not send {what}: {error.cause}. The next run tries again.{advice}")
            else:
                sent.append(f"Sent {what}.")
    return sent, warnings


def _sender(project: Project, post: Post) -> "Sender":
    from scrapewatch.notify.sender import Sender  # noqa: PLC0415 - a project without channels needs no mail code

    return Sender(project.settings, project.environ, post)


def alert_channels(settings: Settings) -> list[str]:
    """The usage channel is for a program that bills, and gets alerts only by name."""
    return [name for name in settings.channels if name != settings.usage_channel]


def send_tests(project: Project, names: Sequence[str], post: Post) -> Iterator[Attempt]:
    """Through the named channels, or all that get alerts. The history is not touched."""
    settings, known = project.settings, list(project.settings.channels)
    if unknown := [name for name in names if name not in known]:
        raise SettingsError(
            *(f"scrapewatch.toml has no channel `{name}`{nearest(name, known)}" for name in unknown)
        )
    if not (chosen := names or alert_channels(settings)):
        raise SettingsError(
            "there is no channel for alerts", advice="add a [channels.NAME] table to scrapewatch.toml"
        )
    sender = _sender(project, post)
    for name in chosen:
        error = _error_of(partial(sender.send_test, settings.channels[name]))
        yield Attempt(f"a test message to `{name}`", error)


def _send_alerts(outbox: Outbox, sender: "Sender", name: str) -> Iterator[Attempt]:
    for batch in outbox.waiting_batches(name):
        error = _error_of(partial(sender.send_alerts, sender.settings.channels[name], batch))
        outbox.record_attempt(batch.id, str(error) if error else None)
        yield Attempt(f"{counted(len(batch.alerts), 'alert')} to `{name}`", error)


def _send_digests(digests: "Digests", sender: "Sender", settings: DigestSettings) -> Iterator[Attempt]:
    """One that failed before goes first. The next is made only then, so a long outage ends in two messages."""
    error = None
    while not error and digests.is_due(settings):
        if error := _error_of(partial(digests.send, settings, sender)):
            digests.record_failure(settings, str(error))
        yield Attempt(f"a digest to `{settings.channel}`", error)


def _send_usage(history: History, sender: "Sender", name: str) -> Iterator[Attempt]:
    channel = sender.settings.channels[name]
    for entry in ledger.entries(history, unacknowledged=True):
        error = _error_of(partial(sender.send_json, channel, {"type": "usage", **asdict(entry)}, entry.id))
        if not error:
            ledger.acknowledge(history, entry)
        yield Attempt(f"the usage of `{entry.source}` at {entry.started} to `{name}`", error)


def _while_within_reach(attempts: Iterable[Attempt]) -> Iterator[Attempt]:
    """A receiver that refuses one message may take the next; one that is away or busy is left in peace."""
    for attempt in attempts:
        yield attempt
        if attempt.error and attempt.error.status in _AWAY_OR_BUSY:
            return


def _error_of(send: Callable[[], None]) -> DeliveryError | None:
    try:
        send()
    except DeliveryError as error:
        return error
    except SettingsError as error:
        return DeliveryError("; ".join(error.args), error.advice)
    except Exception as error:  # noqa: BLE001 - one channel must not stop the others, or the report
        return DeliveryError(f"unexpected {type(error).__name__}")
    return None
