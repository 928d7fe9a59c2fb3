"""What an HTTP status means to us: whose failure it is, and whether and when to ask again."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from scrapewatch.model.errors import DefectError, DriftError, FailureError, InfraError, TimedOutError
from scrapewatch.model.web import Response

REDIRECTS = {301, 302, 303, 307, 308}
GONE = {404, 410}
PAST_THE_END = {400, 416, 422, *GONE}
"""What APIs answer to a page number that is too high."""
NO_SUCH_PAGE = {400, 414, *GONE}
"""The only failures that say what is at an address: nothing."""
NO_ROBOTS_FILE = {401, 403, 405, 406, 415, 422, 451, *NO_SUCH_PAGE}
WHOLE_PAGE = {200, 203, 204}
"""With another 2xx, such as a firewall's 202, the body may not be what was asked for."""
NOT_MODIFIED = 304
_RATE_LIMITS = {420, 429, 430}
"""430 is Shopify's, and 420 that of older APIs."""
_WRONG_REQUESTS = {400, 404, 405, 406, *range(409, 418), 422, 428, 431}

_MEANINGS: dict[int, tuple[type[FailureError], str, str]] = {
    401: (InfraError, "the site wants a login", "check `[login]` or `[headers]`"),
    403: (InfraError, "the site refuses us", "ask its owner, or raise `delay`"),
    404: (DriftError, "the page is gone", "check the address"),
    408: (TimedOutError, "the site gave up waiting", "try again later"),
    410: (DriftError, "the page is gone", "check the address"),
    **dict.fromkeys(_RATE_LIMITS, (InfraError, "the site wants fewer requests", "raise `delay`")),
    451: (InfraError, "the site does not serve this region", "run from another"),
    500: (DefectError, "the site has a fault of its own", "try again later, or tell its owner"),
    504: (TimedOutError, "the site's gateway timed out", "try again later"),
}


def is_transient(status: int) -> bool:
    return status == 408 or status in _RATE_LIMITS or status >= 500


def is_unknown(status: int) -> bool:
    """Firewalls and platforms make up statuses of their own. These say nothing of the page."""
    return status >= 600 or (
        400 <= status < 500 and status not in _MEANINGS and status not in _WRONG_REQUESTS
    )


def is_refusal(status: int) -> bool:
    return status in (401, 403, 451, 503) or status in _RATE_LIMITS or is_unknown(status)


def may_pass(status: int) -> bool:
    """Whether the site stumbled or put us off, as opposed to saying that it has no such page for us."""
    return is_transient(status) or is_unknown(status)


def _meaning_of(status: int) -> tuple[type[FailureError], str, str]:
    if status in _MEANINGS:
        return _MEANINGS[status]
    if is_unknown(status):
        return InfraError, "the site may be refusing us", "try again later, with a longer `delay`"
    if status >= 500:
        return InfraError, "the site is unavailable", "try again later"
    return DriftError, "the site does not take this request", "check the address and its parameters"


def failure_for(response: Response, now: datetime) -> FailureError:
    kind, meaning, advice = _meaning_of(response.status)
    message = f"{response.url} answered {response.status}: {meaning}"
    return kind(message, advice, status=response.status, retry_after=retry_after(response, now))


def http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def retry_after(response: Response, now: datetime) -> float:
    """The seconds that the site asks us to stay away."""
    if not (is_refusal(response.status) or is_transient(response.status)):
        return 0
    header = response.headers.get("retry-after", "").strip()
    if header.isascii() and header.isdigit():
        return float(header)
    moment = http_date(header)
    return max((moment - now).total_seconds(), 0) if moment else 0
