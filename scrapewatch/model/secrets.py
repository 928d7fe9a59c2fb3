"""Secrets come from the environment, and are taken out of whatever we keep or print."""

import html
import json
import re
import threading
from collections.abc import Mapping
from itertools import chain
from urllib.parse import quote, quote_plus

from scrapewatch.model.errors import SettingsError
from scrapewatch.model.values import Value

VARIABLE = re.compile(r"\$\{(\w+)\}")
MASK = "***"
# Masking anything shorter would cut ordinary words and numbers out of the data.
SHORTEST_SECRET = 6
_LONGEST_WORD = 11
_VALUES_OF_A_NAME = 5


def expand(text: str, environ: Mapping[str, str]) -> str:
    """Put the environment's value in place of each `${NAME}`."""
    if unset := [name for name in VARIABLE.findall(text) if not environ.get(name)]:
        raise SettingsError(*(f"the environment variable {name} is not set" for name in unset))
    return VARIABLE.sub(lambda found: environ[found[1]], text)


def is_plain_word(text: str) -> bool:
    return text.isalpha() and len(text) <= _LONGEST_WORD


def _spellings_of(secret: str) -> list[str]:
    in_urls = [quote(secret, safe=""), quote_plus(secret)]
    return [secret, *in_urls, html.escape(secret), html.escape(secret, quote=False), json.dumps(secret)[1:-1]]


class Secrets:
    """The passwords, tokens and session cookies that one source has met so far."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[str]] = {}
        self._spellings: tuple[str, ...] = ()
        self._lock = threading.Lock()

    def add(self, secret: str, name: str = "") -> None:
        """Of the secrets that share a name, only the latest few are remembered."""
        if len(secret) < SHORTEST_SECRET or secret in self._spellings:
            return
        with self._lock:
            # A cookie that is renewed with every page would make masking ever slower.
            name = name or secret
            self._by_name[name] = [*self._by_name.get(name, []), secret][-_VALUES_OF_A_NAME:]
            known = chain.from_iterable(map(_spellings_of, chain.from_iterable(self._by_name.values())))
            self._spellings = tuple(sorted(set(known), key=len, reverse=True))

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def mask(self, text: str) -> str:
        for spelling in self._spellings:
            if spelling in text:
                # The user name "member" is not in "Remember".
                pattern = (
                    rf"(?<![a-zA-Z]){spelling}(?![a-zA-Z])"
                    if is_plain_word(spelling)
                    else re.escape(spelling)
                )
                text = re.sub(pattern, MASK, text)
        return text

    def mask_value(self, value: Value) -> Value:
        if isinstance(value, list):
            return [self.mask_value(each) for each in value]
        if isinstance(value, dict):
            return {name: self.mask_value(each) for name, each in value.items()}
        return self.mask(value) if isinstance(value, str) else value
