"""Taking out of a failure's message what must not be published: secrets, mail addresses and paths."""

import re
from collections.abc import Collection, Mapping
from urllib.parse import unquote

from scrapewatch.model.secrets import MASK, Secrets
from scrapewatch.model.urls import secrets_in, with_public_urls

_SECRET_WORD = r"token|secret|passw(?:or)?d|passphrase|api[_-]?key|credential|authorization|cookie"
_SECRET_VARIABLE = re.compile(rf"{_SECRET_WORD}|webhook|smtp|_(?:key|pass|dsn)$", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"(?<=://)[^\s/:@]*:([^\s/]+)@")
_BESIDE_ELLIPSIS = re.compile(r"(?<![\w-])[\w-]{4,}(?=\.\.\.)|(?<=\.\.\.)[\w-]{4,}")
_PATH_START = r"(?:(?<![\w/.<*…\]-])|(?<=\.\.\.))"
_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=://)[^\s/]+@", ""),
        (r"(?im)^(\W{0,20}(?:[\w-]{0,20}authorization|(?:set-)?cookie): ).+", rf"\1{MASK}"),
        (r"\b(Bearer|Basic) [\w.~+/=-]{8,}", rf"\1 {MASK}"),
        (rf"""(?i)((?:{_SECRET_WORD})(?:=|['"]: ?))(?:b?'[^']*'|b?"[^"]*"|[^\s,;&)]+)""", rf"\1{MASK}"),
        (r"\b(?:gh[pousr]_|github_pat_|xox[a-z]-|eyJ)[\w.-]{10,}", MASK),
        (r"(?<![\w.+%-])[\w.+%-]+(?:@|%40)[\w-]+(?:\.[\w-]+)+", MASK),
        (r"file://|sqlite:///", ""),
        (r"""(?<=['"])(?:/[^/'"\n]+)+/""", "…/"),
        (rf"{_PATH_START}/(?:home|Users)/[\w.-]+(?![\w./-])", "…/"),
        (rf"""{_PATH_START}(?:/[^\s/'":<>]+)+/""", "…/"),
        (r"""\b[A-Za-z]:(?:\\+[^\\'"\n:]+)+\\+""", "…/"),
    ]
]


class Redactor:
    def __init__(self, environ: Mapping[str, str], named: Collection[str] = ()) -> None:
        """`named` are the variables that the project's files use. Others count if their names look secret."""
        self._values = [
            value
            for name, value in environ.items()
            if name in named or _SECRET_VARIABLE.search(name) or _PASSWORD_IN_URL.search(value)
        ]
        self._secrets = Secrets()
        for value in self._values:
            passwords = _PASSWORD_IN_URL.findall(value)
            for secret in (value, repr(value)[1:-1], *passwords, *map(unquote, passwords), *_tokens(value)):
                self._secrets.add(secret)
        for name in named:
            self._secrets.add_given(environ.get(name, ""))

    def __call__(self, text: str) -> str:
        text = with_public_urls(_BESIDE_ELLIPSIS.sub(self._mask_fragment, self._secrets.mask_message(text)))
        for pattern, replacement in _REPLACEMENTS:
            text = pattern.sub(replacement, text)
        return text

    def _mask_fragment(self, found: re.Match[str]) -> str:
        """pytest shortens a long value to its two ends."""
        return MASK if any(found[0] in value for value in self._values) else found[0]


def _tokens(value: str) -> list[str]:
    try:
        return [secret for _, secret in secrets_in(value)]
    except ValueError:
        return []
