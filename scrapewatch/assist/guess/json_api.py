"""A source for a JSON answer, with the ways in which an API may lead to its next page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from scrapewatch.assist.guess.json_rows import guess_rows, leaves
from scrapewatch.assist.guess.paging import numbering
from scrapewatch.assist.guess.result import ONE_PAGE, Extent, Guess, Hints, Said
from scrapewatch.formats.documents import JsonDocument
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.web import Response
from scrapewatch.reading.choose import as_name
from scrapewatch.reading.page_numbers import OFFSET_PARAMETER, PAGE_PARAMETER, SIZE_PARAMETER, position_of

_NEXT = re.compile(r"(.*_)?next(_page)?(_url|_link|_href|_uri)?(_href)?")
_TOKEN = re.compile(r"(next_|end_)?(page_)?(cursor|token|after|continuation(_token)?)|next(_page|_offset)?")
_HAS_MORE = re.compile(r"has_(more|next)(_page|_results)?|more")
_PAGES = re.compile(r"(total|num|nb|last)_pages?|page_count|pages")
_TOTAL_HEADER = re.compile(r"(x-)?(wp-|pagination-)?total(-count|-results|-items|-entries)?")


def guess_api(response: Response, hints: Hints) -> Guess | None:
    data = JsonDocument(response).root
    if not (guess := guess_rows(data, hints)):
        return None
    totals = [*guess.extent.totals, *_header_totals(response)]
    pages, extent = {}, Extent(totals=[each for each in totals if each[1] == guess.rows])
    if hints.next_page != ONE_PAGE:
        pages = _linked(data, response) or _told(response.url, hints.next_page)
        others = (
            []
            if pages
            else [
                *_by_token(data, response.url),
                *_by_number(data, response.url, guess.rows),
                *_by_last_id(data, guess),
            ]
        )
        extent = Extent([{"pages": each} for each in others], totals, "" if pages else _sign_of_more(data))
    return replace(guess, settings=guess.settings | {"format": "json", "pages": pages}, extent=extent)


def _told(url: str, next_page: str | None) -> Said:
    if not next_page:
        return {}
    if not (number := numbering(url, next_page)):
        raise SettingsError("--next: the two addresses do not differ by a number in the query")
    return {"number": number}


def _linked(data: Any, response: Response) -> Said:
    for path, value in leaves(data):
        if _NEXT.fullmatch(_words(path)) and isinstance(value, str) and value.startswith(("http", "/", "?")):
            return {"next": path}
    return {"next": "header:link"} if response.header("link") else {}


def _by_token(data: Any, url: str) -> Iterator[Said]:
    """An answer names its token, but not the parameter that takes it back."""
    given = [
        name
        for name, _ in parse_qsl(urlsplit(url).query, keep_blank_values=True)
        if _TOKEN.fullmatch(as_name(name))
    ]
    flags = _flags_of_more(data)
    for path, value in leaves(data):
        if _TOKEN.fullmatch(_last(path)) and type(value) in (str, int) and value:
            own = re.sub(r"^(next|end)_?(.?)", lambda found: found[2].lower(), path.rpartition(".")[2])
            usual = ["page", "offset"] if type(value) is int else ["cursor", "after"]
            # Some APIs give a token on their last page too.
            selector = f"{flags[0]} && {path}" if flags else path
            for name in dict.fromkeys([*given, *filter(str.isidentifier, [own]), *usual]):
                yield {"next": selector, "next_param": name}
            return


def _flags_of_more(data: Any) -> list[str]:
    return [path for path, value in leaves(data) if value is True and _HAS_MORE.fullmatch(_last(path))]


def _by_last_id(data: Any, guess: Guess) -> Iterator[Said]:
    """An answer that says that there is more, and gives no token, may want the id of its last row."""
    if (flags := _flags_of_more(data)) and (field := guess.settings["fields"].get("id")):
        selector = f"{flags[0]} && ({guess.settings['rows']})[-1].{field['select']}"
        yield from (
            {"next": selector, "next_param": name} for name in ("starting_after", "after", "since_id")
        )


def _by_number(data: Any, url: str, rows: int) -> Iterator[Said]:
    """The parameter that the address has, or that the answer repeats, else the usual ones."""
    position = position_of(url)
    stated = (
        {position.parameter: position.number} if position.parameter and position.number is not None else {}
    )
    for path, value in leaves(data):
        name = path.rpartition(".")[2]
        is_a_position = PAGE_PARAMETER.fullmatch(name) or OFFSET_PARAMETER.fullmatch(name)
        if is_a_position and type(value) is int and value <= 1 and not SIZE_PARAMETER.fullmatch(name):
            stated.setdefault(name, value)
    for name, start in dict.fromkeys([*stated.items(), ("page", 1), ("page", 0), ("offset", 0)]):
        if OFFSET_PARAMETER.fullmatch(name):
            yield {"number": {"param": name, "start": start, "step": rows}}
        else:
            yield {"number": name if start == 1 else {"param": name, "start": start}}


def _header_totals(response: Response) -> Iterator[tuple[Said, int]]:
    for name, value in response.headers.items():
        if _TOTAL_HEADER.fullmatch(name) and re.fullmatch(r"[0-9]{1,12}", value):
            yield {"total": f"header:{name}"}, int(value)


def _sign_of_more(data: Any) -> str:
    for path, value in leaves(data):
        name = _last(path)
        if (
            (value is True and _HAS_MORE.fullmatch(name))
            or (type(value) is int and value > 1 and _PAGES.fullmatch(name))
            or (value and name.startswith("next") and _TOKEN.fullmatch(name))
        ):
            return f"`{path}` in its answer"
    return ""


def _last(path: str) -> str:
    return as_name(path.rpartition(".")[2])


def _words(path: str) -> str:
    return "_".join(map(as_name, path.split(".")))
