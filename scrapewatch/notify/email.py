"""Email over SMTP."""

import logging
import smtplib
import ssl
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, getaddresses, parseaddr
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from scrapewatch.model.errors import SettingsError
from scrapewatch.notify.errors import DeliveryError
from scrapewatch.notify.smtp import TimedSMTP, TimedSMTPOverTLS

_PORTS = {"smtp": 587, "smtps": 465}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_URL_ADVICE = (
    "write smtp://USER:PASSWORD@HOST:PORT or smtps://..., with signs such as / # ? in the "
    "password percent-encoded; its options are `from=ADDRESS` and `starttls=no`"
)
_SERVER_ADVICE = "check the host and the port in the SMTP URL, and whether the port needs smtps://"

log = logging.getLogger(__name__)


class Attachment(NamedTuple):
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Email:
    id: str
    """Becomes the Message-ID, by which a mailbox knows a resend."""
    to: str
    subject: str
    text: str
    html: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    sender: str | None = None
    attachments: Sequence[Attachment] = ()


@dataclass(frozen=True, slots=True, repr=False)
class Mailer:
    host: str
    port: int
    implicit_tls: bool = False
    starttls: bool = True
    user: str = ""
    password: str = ""
    sender: str = "scrapewatch <scrapewatch@localhost>"
    deadline_seconds: float = 45
    """For one message, from connecting to the server's last word."""

    @classmethod
    def from_url(cls, url: str) -> Self:
        try:
            parts = urlsplit(url.strip())
            port = parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise SettingsError("the SMTP URL cannot be read", advice=_URL_ADVICE) from None
        options = dict(parse_qsl(parts.query.replace("+", "%2B")))
        if parts.scheme not in _PORTS or not parts.hostname or options.keys() - {"from", "starttls"}:
            raise SettingsError("the SMTP URL cannot be read", advice=_URL_ADVICE)
        user = unquote(parts.username or "")
        return cls(
            host=parts.hostname,
            port=port,
            implicit_tls=parts.scheme == "smtps",
            starttls=options.get("starttls") != "no",
            user=user,
            password=unquote(parts.password or ""),
            sender=options.get("from") or f"scrapewatch <{user if '@' in user else 'scrapewatch@localhost'}>",
        )

    def send(self, email: Email) -> None:
        """Returns once the server has taken the message; else raises DeliveryError."""
        with self._logged_in() as smtp:
            self._send_over(smtp, email)

    @contextmanager
    def connection(self) -> Iterator[Callable[[Email], None]]:
        """Gives a `send` for many messages over one connection. A refused one does not spoil the next."""
        with self._logged_in() as smtp:

            def send(email: Email) -> None:
                smtp.restart()
                self._send_over(smtp, email)

            yield send

    @contextmanager
    def _logged_in(self) -> Iterator[TimedSMTP]:
        with _translating():
            smtp = self._connect(_domain(self.sender))
        with closing(smtp):
            with _translating():
                self._log_in(smtp)
            yield smtp
            # The messages are taken, so a rude goodbye must not cause a resend.
            with suppress(OSError):
                smtp.quit()

    def _send_over(self, smtp: smtplib.SMTP, email: Email) -> None:
        with _translating():
            refused = smtp.send_message(_compose(email, email.sender or self.sender))
        if refused:
            log.warning("the mail server refused %d of the recipients of message %s", len(refused), email.id)

    def _connect(self, own_name: str) -> TimedSMTP:
        if self.implicit_tls:
            context = ssl.create_default_context()
            return TimedSMTPOverTLS(self.host, self.port, own_name, self.deadline_seconds, context=context)
        return TimedSMTP(self.host, self.port, own_name, self.deadline_seconds)

    def _log_in(self, smtp: smtplib.SMTP) -> None:
        smtp.ehlo_or_helo_if_needed()
        if self.starttls and not self.implicit_tls:
            if smtp.has_extn("starttls"):
                smtp.starttls(context=ssl.create_default_context())
            elif self.user and self.host not in _THIS_MACHINE:
                raise DeliveryError(
                    "the mail server offers no STARTTLS, so the password was not sent",
                    "use smtps://, or add ?starttls=no to send it in the clear",
                )
        if self.user:
            smtp.login(self.user, self.password)


def _compose(email: Email, sender: str) -> EmailMessage:
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message.set_content(email.text)
    if email.html:
        message.add_alternative(email.html, subtype="html")
    for file in email.attachments:
        main_type, _, subtype = file.media_type.partition("/")
        message.add_attachment(file.content, maintype=main_type, subtype=subtype, filename=file.name)
    # Folding at the usual 78 columns would encode a long id or URL, which mailboxes then cannot read.
    message.policy = SMTP.clone(max_line_length=998)
    headers = {
        "From": _addresses(sender, "sender"),
        "To": _addresses(email.to, "recipient"),
        "Subject": email.subject,
        "Date": formatdate(usegmt=True),
        "Message-ID": f"<{email.id}@{_domain(sender)}>",
        "Auto-Submitted": "auto-generated",
        **email.headers,
    }
    for name, value in headers.items():
        message[name] = _as_header_text(value)
    return message


def _as_header_text(text: str) -> str:
    """One line, in which nothing passes for an encoded word: those are decoded, line breaks included."""
    printable = "".join(sign if sign.isprintable() else " " for sign in text)
    return " ".join(printable.split()).replace("=?", "= ?")


def _addresses(text: str, role: str) -> str:
    addresses = [address.rpartition("@") for _, address in getaddresses([text])]
    if not text.strip() or not all(user and domain for user, _, domain in addresses):
        raise DeliveryError(
            f"the {role} is not an email address", "separate several by commas", permanent=True
        )
    return text


def _domain(sender: str) -> str:
    return parseaddr(sender)[1].rpartition("@")[2]


@contextmanager
def _translating() -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        raise _translated(error) from None


def _translated(error: Exception) -> DeliveryError:
    match error:
        case smtplib.SMTPRecipientsRefused():
            code = min(code for code, _ in error.recipients.values())
            message = f"the mail server refused the recipient (SMTP {code})"
            return DeliveryError(message, status=code, permanent=code >= 500)
        case smtplib.SMTPAuthenticationError():
            message = f"the mail server refused the user name or password (SMTP {error.smtp_code})"
            return DeliveryError(message, "check the login in the SMTP URL", status=error.smtp_code)
        case smtplib.SMTPSenderRefused():
            message = f"the mail server refused the sender (SMTP {error.smtp_code})"
            return DeliveryError(
                message, "give the SMTP URL a login, or ?from=ADDRESS", status=error.smtp_code
            )
        case smtplib.SMTPResponseException():
            return DeliveryError(f"the mail server answered SMTP {error.smtp_code}", status=error.smtp_code)
        case ssl.SSLCertVerificationError():
            return DeliveryError("the mail server's certificate is not trusted, or is for another name")
        case _ if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
            return DeliveryError("the mail server did not finish in time", _SERVER_ADVICE)
        case _:
            return DeliveryError(
                f"could not talk to the mail server ({type(error).__name__})", _SERVER_ADVICE
            )
