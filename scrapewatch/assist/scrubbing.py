"""Masks the tokens that a site writes into its own pages. The crawl has masked those that it knows of."""

import re

from scrapewatch.model.secrets import MASK
from scrapewatch.model.urls import secrets_in

_SECRET_NAME = re.compile(
    r"token|[cx]srf|nonce|secret|passw|api[_-]?key|sess(ion)?[_-]?(id|key)|jwt", re.IGNORECASE
)
_IN_URL = re.compile(r"(?<=[?&;])(?P<name>[\w.-]{1,60})=(?P<value>[^&\"'\s<>#\\]+)")
# An attribute, a member of a JSON object, or a variable in a script.
_NAMED = re.compile(r"(?<![\w-])(?P<name>[\w-]{1,60})\\?[\"']? ?[:=] ?\\?[\"'](?P<value>[^\"'\s<>\\]{6,})")
_CARRIER = re.compile(r"<(?:input|meta)\b[^<>]*>", re.IGNORECASE)
_ITS_NAME = re.compile(r"\b(?:name|id)=[\"']?([^\"'\s>]+)", re.IGNORECASE)
_ITS_VALUE = re.compile(r"(\b(?:value|content)=[\"']?)[^\"'\s>]+", re.IGNORECASE)


def scrubbed(text: str) -> str:
    return _CARRIER.sub(_carrier, _NAMED.sub(_named, _IN_URL.sub(_parameter, text)))


def _parameter(found: re.Match[str]) -> str:
    return f"{found['name']}={MASK}" if secrets_in(f"?{found[0]}") else _named(found)


def _named(found: re.Match[str]) -> str:
    return found[0].removesuffix(found["value"]) + MASK if _SECRET_NAME.search(found["name"]) else found[0]


def _carrier(tag: re.Match[str]) -> str:
    is_secret = any(map(_SECRET_NAME.search, _ITS_NAME.findall(tag[0])))
    return _ITS_VALUE.sub(rf"\g<1>{MASK}", tag[0]) if is_secret else tag[0]
