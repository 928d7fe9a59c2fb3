"""A digest of alerts, put into words or JSON and sent through a channel."""

from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import shorten

from scrapewatch.model.errors import SettingsError
from scrapewatch.model.notices import Alert, Digest
from scrapewatch.model.secrets import expand
from scrapewatch.model.urls import is_web_url
from scrapewatch.notify.apprise import send_apprise
from scrapewatch.notify.email import Email, Mailer
from scrapewatch.notify.webhook import Post, send_webhook
from scrapewatch.sources.channels import Channel
from scrapewatch.sources.settings import Settings

_MOST_IN_AN_EMAIL = 200
_MOST_IN_A_CHAT = 20
_LONGEST_SUBJECT = 160


@dataclass(frozen=True, repr=False)
class Sender:
    """Its methods raise DeliveryError, or SettingsError where the environment lacks what a channel needs."""

    settings: Settings
    environ: Mapping[str, str]
    post: Post

    def send_digest(self, channel: Channel, digest: Digest) -> None:
        if channel.kind == "webhook":
            payload = {
                "type": "alerts",
                "id": digest.id,
                "project": self.settings.title,
                "alerts": digest.alerts,
                "text": self._text(digest, _MOST_IN_A_CHAT),
            }
            self.send_json(channel, payload, digest.id)
        elif channel.kind == "apprise":
            url = self._expand(channel.address)
            send_apprise(url, self._subject(digest), self._text(digest, _MOST_IN_A_CHAT))
        else:
            to, text = self._expand(channel.address), self._text(digest, _MOST_IN_AN_EMAIL)
            sender = channel.sender and self._expand(channel.sender)
            mailer = Mailer.from_url(self._expand(channel.smtp))
            mailer.send(Email(digest.id, to, self._subject(digest), text, sender=sender))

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

    def _subject(self, digest: Digest) -> str:
        return shorten(f"[{self.settings.title}] {_headline(digest)}", _LONGEST_SUBJECT, placeholder="…")

    def _text(self, digest: Digest, most: int) -> str:
        paragraphs = [_paragraph(alert) for alert in digest.alerts[:most]]
        if len(digest.alerts) > most:
            paragraphs.append(f"And {len(digest.alerts) - most:,} more, in the report.")
        if self.settings.site_url:
            paragraphs.append(f"The report: {self.settings.site_url}")
        return "\n\n".join(paragraphs) + "\n"


def _headline(digest: Digest) -> str:
    first, *others = digest.alerts
    if not others:
        return f"{first.label}: {first.reason}"
    labels = ", ".join(dict.fromkeys(alert.label for alert in digest.alerts[:_MOST_IN_A_CHAT]))
    return f"{len(digest.alerts):,} alerts: {labels}"


def _paragraph(alert: Alert) -> str:
    lines = [alert.reason, alert.url, f"{alert.source}, {alert.at[:10]} {alert.at[11:16]} UTC"]
    return "\n  ".join([alert.label, *filter(None, lines)])
