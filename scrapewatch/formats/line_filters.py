"""The keys that choose and rewrite the lines of a text."""

import regex
from pydantic import Field

from scrapewatch.formats.fields import search, too_slow
from scrapewatch.model.errors import DefectError
from scrapewatch.reading.main_text import Line
from scrapewatch.sources.base import Section
from scrapewatch.sources.types import OneOrMore, Pattern

_SECONDS_FOR_A_TEXT = 10


def without_bars(text: str) -> str:
    """We part a row's cells by bars, which a reader of the page does not see and may not allow for."""
    return text.replace(" | ", " ")


def finds(pattern: str, text: str) -> bool:
    return bool(search(pattern, text) or search(pattern, without_bars(text)))


class LineFilters(Section):
    """They apply in this order."""

    ignore: OneOrMore[Pattern] = ()
    """A line that matches one of these is left out."""
    only: OneOrMore[Pattern] = ()
    """If there are any, a line must match one."""
    replace: dict[Pattern, str] = Field(default_factory=dict)
    extract: OneOrMore[Pattern] = ()
    """If there are any, each match is a line, and nothing else. With groups, only these count."""
    sort: bool = False

    def wants(self, line: str) -> bool:
        if any(search(pattern, line) for pattern in self.ignore):
            return False
        return not self.only or any(finds(pattern, line) for pattern in self.only)

    @property
    def rewrites(self) -> bool:
        return bool(self.replace or self.extract or self.sort)

    def rewritten(self, given: list[Line]) -> list[Line]:
        text, extracted = "\n".join(line.text for line in given if line.aside is None), []
        try:
            for pattern, replacement in self.replace.items():
                text = regex.sub(pattern, replacement, text, timeout=_SECONDS_FOR_A_TEXT)
            for pattern in self.extract:
                searched = text if r"\|" in pattern else without_bars(text)
                matches = regex.finditer(pattern, searched, timeout=_SECONDS_FOR_A_TEXT)
                extracted += [" ".join(match.groups("") or [match[0]]) for match in matches]
        except TimeoutError:
            raise too_slow(pattern, _SECONDS_FOR_A_TEXT) from None
        except (regex.error, IndexError) as error:
            raise DefectError(
                f"what replaces {pattern!r} has a mistake ({error})", "mend `replace`"
            ) from None
        text = "\n".join(extracted) if self.extract else text
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        return list(map(Line, sorted(lines) if self.sort else lines))
