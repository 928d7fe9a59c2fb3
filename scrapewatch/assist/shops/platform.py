"""What a shop platform must provide, and what their recipes share."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from scrapewatch.assist.guess.result import Guess, Said, Unsure, keeping_history
from scrapewatch.assist.looking import Landing
from scrapewatch.fetch.statuses import may_pass
from scrapewatch.formats.documents import JsonDocument
from scrapewatch.model.errors import FailureError
from scrapewatch.model.web import Response


@dataclass(frozen=True)
class Platform:
    """Software for shops that publishes the whole catalogue as JSON."""

    name: str
    sign: re.Pattern[str]
    """In the HTML of any of its pages."""
    is_catalogue: Callable[[Response], bool]
    addresses: Callable[[Response], Iterator[str]]
    """Where the catalogue may be, given any page of the shop."""
    recipe: Callable[[Landing, Response], Guess | None]
    """From one page of the catalogue. None if that cannot show all products."""

    def shows_in(self, page: Response) -> bool:
        return bool(self.sign.search(page.text))


def json_in(page: Response | None) -> Any:
    with suppress(FailureError):
        return JsonDocument(page).root if page else None
    return None


def offered(landing: Landing, url: str) -> Response | None:
    """None where the shop does not have it, or robots.txt forbids it. A shop that stumbles has not said so."""
    try:
        return landing.fetch(url)
    except FailureError as error:
        if error.status and may_pass(error.status):
            raise
        return None


def first_record(records: Any) -> dict[str, Any]:
    return records[0] if isinstance(records, list) and records and isinstance(records[0], dict) else {}


def query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


def recipe_guess(settings: Said, unsure: list[Unsure], notes: list[str]) -> Guess:
    settings = keeping_history(settings | {"format": "json", "key": ["id"]})
    return Guess(settings, rows=0, unsure=unsure, notes=notes)
