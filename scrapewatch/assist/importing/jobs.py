"""Another tool's job in our terms, with a list of what did not fit."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from pydantic import TypeAdapter

from scrapewatch.formats.text_parts import check_part
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.wording import quoted
from scrapewatch.sources.types import Pattern

MAX_JOBS = 10_000
_PATTERN = TypeAdapter[str](Pattern)
_FORMAT_BY_PATH = {
    "pdf": r"\.pdf",
    "feed": r"\.(rss|atom)|/(feed|rss|atom)(\.xml|/)?",
    "binary": r"\.(zip|gz|xz|7z|exe|msi|dmg|apk|iso|png|jpe?g|gif|webp|mp[34]|docx?|xlsx?|od[st])",
}
_FORMAT_BY_TYPE = {
    "pdf": "/pdf",
    "feed": r"/(rss|atom)\+",
    "text": "html|json|text/plain",
    "binary": "image/(?!svg)|zip",
}
# Indentation, runs of spaces, and Markdown's marks for a heading, a list's entry, stress and a link.
_COUNTS_ON_LAYOUT = re.compile(r"(?<!\[)\^(\\s| )(?![*?])|  |\\t|\^(\\s\*)?(\\?#|\\\*)|\\\*\\\*|\\\]\\\(")


class UnfitJobError(ValueError):
    """No source would watch what the job does. The message holds none of its values, which may be secret."""


@dataclass
class ForeignJob:
    title: str
    url: str = ""
    format: str = "text"
    select: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    replace: dict[str, str] = field(default_factory=dict)
    extract: list[str] = field(default_factory=list)
    sort: bool = False
    markup: bool = False
    hidden: bool = False
    headers: dict[str, str] = field(default_factory=dict)
    steps: list[dict[str, Any]] = field(default_factory=list)
    has_proxy: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    """Further keys of the source, which hold no secret."""
    alerts: list[dict[str, Any]] = field(default_factory=lambda: [{"when": "changed"}])
    is_paused: bool = False
    lost: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    refusal: str = ""
    """Why it gets no source."""

    def lose(self, what: str, why: str = "") -> None:
        self.lost.append(f"{what}: {why}" if why else what)

    def usable_selectors(self, selectors: Iterable[str]) -> list[str]:
        return self._usable(selectors, _check_selector, "it is neither CSS nor XPath 1.0 that we can use")

    def usable_patterns(self, patterns: Iterable[str], must_match: bool = False) -> list[str]:
        """One that `must_match` and was written for other lines might keep none of ours, and so hide every edit."""
        usable = self._usable(patterns, _PATTERN.validate_python, "it is too long, or no regular expression")
        return (
            self._usable(usable, _check_layout, "it counts on the layout of lines") if must_match else usable
        )

    def _usable(self, texts: Iterable[str], check: Callable[[str], object], why: str) -> list[str]:
        usable = []
        for text in dict.fromkeys(texts):
            try:
                check(text)
                usable.append(text)
            except ValueError:
                self.lose(quoted(text), why)
        return usable


def _check_selector(selector: str) -> None:
    if "comment()" in check_part(selector):
        raise ValueError


def _check_layout(pattern: str) -> None:
    if _COUNTS_ON_LAYOUT.search(pattern):
        raise ValueError


@dataclass(frozen=True)
class JobFile:
    jobs: list[ForeignJob]
    lost: list[str]
    """What was set for all jobs, and did not fit."""


def check_count(jobs: int, file: str) -> None:
    if jobs > MAX_JOBS:
        raise SettingsError(f"{file}: more than the limit of {MAX_JOBS:,} jobs")


def likely_format(url: str, content_type: str = "") -> str:
    """By what the site last answered with, if the other tool noted that, and else by the address."""
    path = urlsplit(url).path.lower()
    by_type = (name for name, sign in _FORMAT_BY_TYPE.items() if re.search(sign, content_type.lower()))
    by_path = (name for name, end in _FORMAT_BY_PATH.items() if re.search(f"(?:{end})$", path))
    if (name := next(by_type, None) or next(by_path, "text")) == "binary":
        raise UnfitJobError("its address is that of a file that is no text; for a workbook, use `add`")
    return name


def literally(text: str) -> str:
    """A pattern for these words. Our lines have single spaces."""
    return " ".join(map(re.escape, text.split()))


def as_seconds(text: str) -> float | None:
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", text):
        return None
    return int(text) if text.isdecimal() else float(text)
