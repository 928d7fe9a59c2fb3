"""Secrets come from the environment, and are taken out of whatever we keep or print."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, pairwise

from scrapewatch.model.errors import InfraError, SettingsError
from scrapewatch.model.escapes import spans_in_any_spelling, unescaped
from scrapewatch.model.values import Value
from scrapewatch.model.wording import LONGEST_TEXT

VARIABLE = re.compile(r"\$\{(\w+)\}")
MASK = "***"
# Masking anything shorter wherever it stands would cut ordinary words and numbers out of the data.
SHORTEST_SECRET = 6
# Anything shorter is too likely to be a page's number or a status.
_SHORTEST_ON_ITS_OWN = 4
# What leads up to a place in an address, such as `pin=` or `feeds/`.
_LEAD = re.compile(r"\w*\W*\w*\Z")
_WORD_ENDS = r"(?![^\W_])"
_WRITTEN_PASSWORD = re.compile(r"://[^/:?\[]*:(?!\$\{|\d+\?\w+=)[^/@]+@")
_SHORTEST_START = 4
_CUT_ESCAPE = re.compile(
    r"(?:(?:%[89a-fA-F]\w){0,3}(?:%\w?)?|(?:\\+ud[89ab]\w\w)?\\+\w{0,4}|\\+ud\w+|&#?\w*)$"
)
_LONGEST_WORD = 11
_VALUES_OF_A_NAME = 5


def expand(text: str, environ: Mapping[str, str]) -> str:
    """Put the environment's value in place of each `${NAME}`."""
    if unset := [name for name in VARIABLE.findall(text) if not environ.get(name)]:
        raise SettingsError(*(f"the environment variable {name} is not set" for name in unset))
    return VARIABLE.sub(lambda found: environ[found[1]], text)


def variable(name: str, environ: Mapping[str, str]) -> str:
    """For a crawl, where a missing one fails only its source."""
    # A secret that was pasted into a CI system often ends in a line break.
    if not (secret := environ.get(name, "").strip("\r\n")):
        raise InfraError(
            f"the environment variable {name} is not set", "set it, or add it to the job's secrets"
        )
    return secret


def holds_password(url: str) -> bool:
    """Whether one is written out in the address. In `host:25?from=a@b`, what follows the colon is a port."""
    return bool(_WRITTEN_PASSWORD.search(url))


def is_plain_word(text: str) -> bool:
    return text.isalpha() and len(text) <= _LONGEST_WORD


def masked_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Spans that overlap share one mask."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:] if pieces else text


def _pattern_of(secret: str) -> str:
    if is_plain_word(secret):
        # The user name "member" is not in "Remember".
        return rf"(?<![a-zA-Z]){secret}(?![a-zA-Z])"
    # A form writes a space as a plus, and a page's text loses runs of spaces.
    return r"[+\s]{1,9}".join(map(re.escape, re.split(r"[+\s]{1,9}", secret)))


class Secrets:
    """The passwords, tokens and session cookies that one source has met so far."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[str]] = {}
        self._known: frozenset[str] = frozenset()
        self._short_in_addresses: frozenset[str] = frozenset()
        self._short_in_messages: frozenset[str] = frozenset()
        self._lock = threading.Lock()

    def add(self, secret: str, name: str = "") -> None:
        """Of the secrets that share a name, only the latest few are remembered."""
        if len(secret.strip()) < SHORTEST_SECRET or secret in self._known:
            return
        with self._lock:
            # A cookie that is renewed with every page would make masking ever slower.
            name = name or secret
            self._by_name[name] = [*self._by_name.get(name, []), secret][-_VALUES_OF_A_NAME:]
            self._known = frozenset(chain.from_iterable(self._by_name.values()))

    def add_all(self, secrets: Iterable[str]) -> None:
        fit = {secret: [secret] for secret in secrets if len(secret.strip()) >= SHORTEST_SECRET}
        with self._lock:
            self._by_name |= fit
            self._known = self._known.union(fit)

    def add_given(self, secret: str, before: str = "", after: str = "") -> None:
        """For the user's own secrets, which count however short they are.

        A short one is known by its place: as a parameter's value, as a word of a message, or between
        `before` and `after`, which are the rest of an address that it was put into.
        """
        self.add(secret)
        if not 0 < len(secret.strip()) < SHORTEST_SECRET:
            return
        word = re.escape(secret.strip())
        with self._lock:
            if before and (lead := _LEAD.search(before)):
                end = "" if after[:1].isalnum() else _WORD_ENDS
                self._short_in_addresses |= {f"(?<={re.escape(lead[0])}){word}{end}"}
            if len(secret.strip()) >= _SHORTEST_ON_ITS_OWN:
                self._short_in_addresses |= {rf"(?<=\w=){word}(?![\w%-]|\.\w)"}
                self._short_in_messages |= {rf"(?<![\w.-]){word}(?![\w-]|\.\w)"}

    def __bool__(self) -> bool:
        return bool(self._known or self._short_in_addresses)

    def mask(self, text: str) -> str:
        """In every spelling, and also where a quotation was clipped in the middle of one."""
        if self._known:
            spans = spans_in_any_spelling(_pattern_of_all(self._known), text)
            text = masked_spans(text, chain(spans, _clipped_spans(text, self._known)))
        return _without(self._short_in_addresses, text)

    def mask_message(self, text: str) -> str:
        """Unlike a row, a message loses little if an ordinary word is taken for a short secret."""
        return _without(self._short_in_messages, self.mask(text))

    def mask_value(self, value: Value) -> Value:
        if isinstance(value, list):
            return [self.mask_value(each) for each in value]
        if isinstance(value, dict):
            return {name: self.mask_value(each) for name, each in value.items()}
        return self.mask(value) if isinstance(value, str) else value


def _without(patterns: frozenset[str], text: str) -> str:
    for pattern in patterns:
        text = masked_spans(text, spans_in_any_spelling(re.compile(pattern), text))
    return text


@lru_cache(maxsize=256)
def _pattern_of_all(secrets: frozenset[str]) -> re.Pattern[str]:
    spellings = sorted({*secrets, *map(unescaped, secrets)}, key=len, reverse=True)
    return re.compile("|".join(map(_pattern_of, spellings)))


def _clipped_spans(text: str, secrets: frozenset[str]) -> Iterator[tuple[int, int]]:
    """The beginnings of secrets that end in an ellipsis."""
    if "…" not in text:
        return
    wholes = [_bare(secret) for secret in secrets if not is_plain_word(secret)]
    first_signs = {whole[:1] for whole in wholes} | set("%&\\")
    for previous, end in pairwise([0, *(found.start() for found in re.finditer("…", text))]):
        for start in range(max(end - LONGEST_TEXT, previous), end):
            if text[start] in first_signs:
                part = _bare(_CUT_ESCAPE.sub("", text[start:end]))
                if len(part) >= _SHORTEST_START and any(whole.startswith(part) for whole in wholes):
                    yield start, end


def _bare(text: str) -> str:
    while (plainer := unescaped(text)) != text:
        text = plainer
    return text.replace("+", " ")
