"""Sending a message through a channel, and putting a batch of alerts into words."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import NamedTuple

from scrapewatch.model.errors import SettingsError
from scrapewatch.model.notices import Alert, AlertBatch
from scrapewatch.model.secrets import expand
from scrapewatch.model.urls import is_web_url
from scrapewatch.notify.apprise import send_apprise
from scrapewatch.notify.email import Attachment, Email, Mailer
from scrapewatch.notify.webhook import Post, send_webhook
from scrapewatch.sources.channels import Channel
from scrapewatch.sources.settings import Settings


class _Room(NamedTuple):
    """How much a message spells out."""

    alerts: int
    details: int
    """For each alert."""


_IN_AN_EMAIL = _Room(alerts=200, details=1000)
_IN_A_CHAT = _Room(alerts=20, details=5)
_LONGEST_SUBJECT = 160


@dataclass(frozen=True)
class Message:
    id: str
    type: str
    headline: str
    text: str
    data: Mapping[str, object] = field(default_factory=dict)
    """What a webhook gets beside the text."""
    html: str | None = None
    attachments: Sequence[Attachment] = ()


@dataclass(frozen=True, repr=False)
class Sender:
    """Its methods raise DeliveryError, or SettingsError where the environment lacks what a channel needs."""

    settings: Settings
    environ: Mapping[str, str]
    post: Post

    def send_alerts(self, channel: Channel, batch: AlertBatch) -> None:
        text = self._text(batch, _IN_AN_EMAIL if channel.kind == "email" else _IN_A_CHAT)
        self.send(channel, Message(batch.id, "alerts", _headline(batch), text, {"alerts": batch.alerts}))

    def send_test(self, channel: Channel) -> None:
        text = f"This is a test. Alerts from {self.settings.title} will reach you here.\n"
        self.send(channel, Message(uuid.uuid4().hex, "test", "Test message", text, {"alerts": []}))

    def send(self, channel: Channel, message: Message) -> None:
        title, text = self.settings.title, message.text
        subject = shorten(f"[{title}] {message.headline}", _LONGEST_SUBJECT, placeholder="…")
        if channel.kind == "webhook":
            payload = {"type": message.type, "id": message.id, "project": title, **message.data, "text": text}
            self.send_json(channel, payload, message.id)
        elif channel.kind == "apprise":
            send_apprise(self._expand(channel.address), subject, text)
        else:
            to, sender = self._expand(channel.address), channel.sender and self._expand(channel.sender)
            email = Email(
                message.id, to, subject, text, message.html, sender=sender, attachments=message.attachments
            )
            Mailer.from_url(self._expand(channel.smtp)).send(email)

    def send_json(self, channel: Channel, payload: object, key: str) -> None:
        url = self._expand(channel.address)
        headers = {name: self._expand(value) for name, value in channel.headers.items()}
        if not is_web_url(url):
            raise SettingsError("the webhook's address should start with http:// or https://")
        if not all(text.isascii() and text.isprintable() for text in (*headers, *headers.values())):
            raise SettingsError("one of the webhook's headers holds a sign that HTTP does not allow")
        send_webhook(self.post, url, payload, key, headers)

    def _expand(self, text: str) -> str:
        return expand(text, self.environ).strip()

    def _text(self, batch: AlertBatch, room: _Room) -> str:
        most = room.alerts
        paragraphs = [_paragraph(alert, room.details) for alert in batch.alerts[:most]]
        if len(batch.alerts) > most:
            paragraphs.append(f"And {len(batch.alerts) - most:,} more, in the report.")
        if self.settings.site_url:
            paragraphs.append(f"The report: {self.settings.site_url}")
        return "\n\n".join(paragraphs) + "\n"


def _headline(batch: AlertBatch) -> str:
    first, *others = batch.alerts
    if not others:
        return f"{first.label}: {first.reason}"
    labels = ", ".join(dict.fromkeys(alert.label for alert in batch.alerts[: _IN_A_CHAT.alerts]))
    return f"{len(batch.alerts):,} alerts: {labels}"


def _paragraph(alert: Alert, most_details: int) -> str:
    details = [f"  {line}" for line in alert.details[:most_details]]
    if len(alert.details) > most_details:
        details.append("  More edits are in the report.")
    advice = alert.advice and f"What to do: {alert.advice}"
    link = alert.url if alert.url != alert.label else None
    lines = [alert.reason, *details, advice, link, f"{alert.source}, {alert.at[:10]} {alert.at[11:16]} UTC"]
    return "\n  ".join([alert.label, *filter(None, lines)])
