"""Which sources need a secret to get their rows. The report publishes rows, so these need consent."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from scrapewatch.model.secrets import VARIABLE
from scrapewatch.model.urls import is_secret_parameter, secrets_in
from scrapewatch.model.values import to_json
from scrapewatch.sources.mistakes import Mistakes
from scrapewatch.sources.source import Source

_LOGIN_HEADERS = ("authorization", "cookie")
# A site gives these to every visitor, so a pasted address often has one.
_GIVEN_TO_ANYONE = re.compile(r"sess|[cx]srf|^(osc)?sid$|^zenid$", re.IGNORECASE)
_PASSWORD_BOX = re.compile(r"passw(or)?d", re.IGNORECASE)


def privacy_mistakes(source: Source) -> Mistakes:
    secret = secret_needed(source)
    if secret and not source.publish_private:
        yield (
            "publish_private",
            f"its rows need a secret ({secret}), and are published like all others; "
            "say `publish_private = true` to agree",
        )
    if source.record and (secret or source.has_secrets):
        yield "record", "a trace would publish this source's secrets"
    if source.login and not any(map(VARIABLE.search, source.login.form.values())):
        yield "login.form", "credentials come from the environment: write ${NAME}"
    for name in _LOGIN_HEADERS:
        if name in source.headers and not VARIABLE.search(source.headers[name]):
            yield f"headers.{name}", "secrets come from the environment: write ${NAME}"


def secret_needed(source: Source) -> str | None:
    """Says where the source uses a secret, without its value. A proxy's password opens no private page."""
    return next(_secrets(source), None)


def _secrets(source: Source) -> Iterator[str]:
    if source.login:
        yield "its login"
    for name, value in source.headers.items():
        if name in _LOGIN_HEADERS or VARIABLE.search(value) or _has_key({name: value}):
            yield f"the header {name}"
    for url in source.start_urls:
        if VARIABLE.search(url) or urlsplit(url).username or _has_key(dict(secrets_in(url))):
            yield "in an address"
    if source.body and (VARIABLE.search(to_json(source.body)) or _has_key(source.body)):
        yield "in its body"
    for step in source.steps:
        if VARIABLE.search(step.value or "") or _PASSWORD_BOX.search(step.fill or ""):
            yield "in its steps"


def _has_key(parameters: Mapping[str, object]) -> bool:
    """Whether a key is written out, as in `api_key=3f9a0c`."""
    return any(
        isinstance(value, str)
        and is_secret_parameter(f"{name}={value}")
        and not _GIVEN_TO_ANYONE.search(name)
        for name, value in parameters.items()
    )
