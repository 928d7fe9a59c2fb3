"""Whether an HTML page shows one product or a list, and the source that reads it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.chosen import Fields
from scrapewatch.assist.guess.columns import MAX_ROWS, columns_of
from scrapewatch.assist.guess.examples import fields_by_example
from scrapewatch.assist.guess.fields import guess_fields
from scrapewatch.assist.guess.json_rows import guess_rows
from scrapewatch.assist.guess.keys import SecondLoad, guess_keys
from scrapewatch.assist.guess.paging import paging_of
from scrapewatch.assist.guess.product import guess_product, shows_a_product
from scrapewatch.assist.guess.prose import is_prose
from scrapewatch.assist.guess.result import (
    Answer,
    Guess,
    Hints,
    Said,
    Unsure,
    field_doubt,
    keeping_history,
    no_such_list,
)
from scrapewatch.assist.guess.rows import Rows, likely_rows
from scrapewatch.assist.guess.selectors import most
from scrapewatch.formats.documents import HtmlDocument
from scrapewatch.formats.records import fill_spans, with_siblings
from scrapewatch.model.web import Response
from scrapewatch.model.wording import clipped, counted
from scrapewatch.reading.data import script_data
from scrapewatch.reading.elements import ancestors, attribute, shown_text
from scrapewatch.reading.next_page import PageLinks
from scrapewatch.sources.locales import check_locale

_CANDIDATES = 10
_NEARLY_TIED = 0.7
_SMALL_SHARE = 0.1
_FIRST_FIELDS = ("id", "sku", "name", "price", "in_stock")


def root_of(response: Response) -> LexborNode:
    root = HtmlDocument(response).root.root
    assert root, "the parser always supplies <html>"
    return root


def guess_source(response: Response, hints: Hints, again: Response | None = None) -> Guess | None:
    """`again` is a second load of the page, which shows what changes at every visit."""
    page = _Page(response, hints, again)
    listing = None if hints.kind == "product" else page.listing()
    if hints.kind == "listing" or hints.list_number or hints.rows:
        return listing
    product = guess_product(response, hints)
    rows = next(iter(page.lists), None) if listing else None
    is_product, doubts = shows_a_product(response, product, listing, rows, page.links, hints)
    if listing and not is_product:
        is_told = hints.examples or hints.key or hints.next_page
        if rows and not is_told and "format" not in listing.settings and is_prose(listing, rows):
            return None
        return replace(listing, unsure=[*doubts, *listing.unsure])
    if hints.examples:
        return page.single()
    return product.guess(doubts) if product else None


class _Page:
    def __init__(self, response: Response, hints: Hints, again: Response | None, spans: bool = False) -> None:
        self._response, self._hints, self._again, self._spans = response, hints, again, spans
        self._root = self._parsed(response)
        self.links = PageLinks(self._root, response.url)

    @cached_property
    def _candidates(self) -> list[Rows]:
        if told := self._hints.rows:
            nodes = list({node.mem_id: node for node in self._root.css(told)}.values())
            return [Rows(told, nodes, heads=nodes)] if nodes else []
        onward = self.links.next
        pagers = [onward.shown_link] if onward and onward.is_sure else []
        mark = next(
            filter(None, [*pagers, *(pager.box for pager in self.links.pagers if pager.current)]), None
        )
        return list(islice(likely_rows(self._root, mark), _CANDIDATES))

    @cached_property
    def lists(self) -> list[Rows]:
        """The page's different lists, the likeliest first."""
        is_told = self._hints.kind or self._hints.list_number
        lists: list[Rows] = []
        for rows in sorted(self._candidates, key=lambda rows: not rows.is_listing):
            if (rows.is_listing or is_told or _is_worth_a_doubt(rows)) and not any(map(rows.overlaps, lists)):
                lists.append(rows)
        return lists

    def listing(self) -> Guess | None:
        """Rows that are shown go before rows in a script, unless the script has more to offer."""
        shown = next(self._shown_listings(), None)
        if self._hints.rows:
            return shown
        if shown and shown.is_convincing and (self._hints.list_number or "price" in shown.settings["fields"]):
            return shown
        embedded = self._embedded_listing()
        if embedded and shown and shown.is_convincing and not _is_richer(embedded, shown, self.lists):
            return shown
        if (number := self._hints.list_number) and not (embedded or shown):
            raise no_such_list(number, len(self.lists))
        return (
            embedded
            if embedded and (not shown or embedded.rows >= shown.rows or shown.is_convincing)
            else shown
        )

    def single(self) -> Guess | None:
        examples, root = self._hints.examples, self._root
        fields = fields_by_example(columns_of([root], list(examples.values())), examples, self._locale)
        settings = {"format": "product", **self._localised(fields), "fields": fields.said}
        return Guess(settings) if len(fields.said) == len(examples) else None

    def _shown_listings(self) -> Iterator[Guess]:
        hints, number = self._hints, self._hints.list_number
        for rows in (
            self.lists[number - 1 : number] if number else self._candidates if hints.examples else self.lists
        ):
            if not self._spans and _has_spans(rows):
                yield from _Page(self._response, hints, self._again, spans=True)._shown_listings()
                return
            columns = columns_of(rows.nodes[:MAX_ROWS])
            fields = fields_by_example(columns, hints.examples, self._locale)
            if (
                len(fields.said) == len(hints.examples)
                and guess_fields(columns, fields, self._second_load(rows)).said
            ):
                yield self._guess(rows, fields)

    def _guess(self, rows: Rows, fields: Fields) -> Guess:
        key, wider_key = guess_keys(fields)
        pages, extent, doubts = paging_of(self.links, rows.heads, self._hints.next_page)
        settings = self._localised(fields) | {
            "rows": rows.selector,
            "siblings": rows.has_siblings,
            "spans": self._spans,
            "key": key,
            "fields": dict(sorted(fields.said.items(), key=lambda field: _place_in_file(*field))),
            "pages": pages,
        }
        unsure = [*self._doubts_about(rows, fields), *fields.unsure, *doubts]
        return Guess(keeping_history(settings), len(rows.nodes), unsure, (), wider_key, extent)

    def _doubts_about(self, rows: Rows, fields: Fields) -> Iterator[Unsure]:
        if self._hints.list_number or self._hints.examples or self._hints.rows:
            return
        rival = next((each for each in self.lists if each is not rows), None)
        number = self.lists.index(rows) + 1
        keep = f"`--list {number}` keeps this one"
        if rival and rival.score > _NEARLY_TIED * rows.score:
            yield Unsure(
                f"the page has a second list: {_described(rival)}",
                f"`--list {self.lists.index(rival) + 1}` takes that one, and {keep}",
                "rows",
                [Answer("Take the other list", {"list_number": self.lists.index(rival) + 1})],
            )
        elif not rows.is_listing or number > 1 or (rows.share < _SMALL_SHARE and not rows.is_paged):
            yield Unsure(
                "these rows may be a menu or a side bar",
                f"`--example name=VALUE` finds another list, and {keep}",
                "rows",
            )
        elif _lacks_names(fields):
            yield field_doubt("name", "a name was not found in every row")

    def _embedded_listing(self) -> Guess | None:
        guess = guess_rows(script_data(self._root.parser), self._hints, only_items=True)
        if not guess:
            return None
        pages, extent, doubts = paging_of(self.links, [], self._hints.next_page)
        extent = replace(extent, totals=guess.extent.totals, pagings=extent.pagings if pages else [])
        settings = guess.settings | {"format": "embedded", "pages": pages}
        return replace(guess, settings=settings, extent=extent, unsure=[*guess.unsure, *doubts])

    def _parsed(self, response: Response) -> LexborNode:
        root = root_of(response)
        if self._spans:
            fill_spans(root)
        return root

    def _second_load(self, rows: Rows) -> SecondLoad:
        found = self._parsed(self._again).css(rows.selector)[:MAX_ROWS] if self._again else []
        return SecondLoad(with_siblings(found) if rows.has_siblings else found)

    def _localised(self, fields: Fields) -> Said:
        has_numbers = any(said.get("type") in ("price", "number") for said in fields.said.values())
        return {"locale": self._locale or _locale_of_prices(fields) if has_numbers else None}

    @cached_property
    def _locale(self) -> str | None:
        """Templates say English whatever the shop's language, so that says nothing."""
        language = attribute(self._root, "lang")
        try:
            return check_locale(language) if language and not language.lower().startswith("en") else None
        except ValueError:
            return None


def _locale_of_prices(fields: Fields) -> str | None:
    """Dollars have no third decimal, so a list of prices such as $48.900 is in pesos."""
    prices = fields.columns["price"].filled if "price" in fields.columns else []
    return "es" if prices and most(prices, re.compile(r"\$ ?\d+\.\d\d0\b").search) else None


def _is_worth_a_doubt(rows: Rows) -> bool:
    """A box that is only named like a menu may hold the page's list."""
    is_in_a_menu = any(box.tag in ("nav", "footer", "header") for box in ancestors(rows.heads[0]))
    return rows.is_rich and len(rows.nodes) > 3 and not is_in_a_menu


def _lacks_names(fields: Fields) -> bool:
    if name := fields.columns.get("name"):
        return name.coverage < 0.9
    return "text" not in fields.said and "url" in fields.said


def _is_richer(embedded: Guess, shown: Guess, lists: Sequence[Rows]) -> bool:
    is_sure_of_shown = any(rows.is_listing for rows in lists)
    return not is_sure_of_shown or ("price" in embedded.settings["fields"] and embedded.rows >= shown.rows)


def _has_spans(rows: Rows) -> bool:
    """Among the rows' own cells. A row that lies within its first cell's span is a part of one record."""
    table = rows.heads[0].parent
    if rows.heads[0].tag != "tr" or rows.has_siblings or not table:
        return False
    cells = [
        cell for row in table.iter() if row.tag == "tr" for cell in row.iter() if cell.tag in ("td", "th")
    ]
    own = [cell for row in rows.heads for cell in row.iter() if cell.tag in ("td", "th")]
    widths = {len(row.css("td, th")) for row in rows.heads}
    return any(_spans(cell, "rowspan") for cell in cells) or (
        len(widths) > 1 and any(_spans(cell, "colspan") for cell in own)
    )


def _spans(cell: LexborNode, name: str) -> bool:
    return bool(re.fullmatch(r"[02-9]|\d\d+", attribute(cell, name)))


def _described(rows: Rows) -> str:
    return f'{counted(len(rows.nodes), "row")}, the first being "{clipped(shown_text(rows.nodes[0]), 50)}"'


def _place_in_file(name: str, said: Said) -> int:
    """Lists go last."""
    if name in _FIRST_FIELDS:
        return _FIRST_FIELDS.index(name)
    return len(_FIRST_FIELDS) + bool(said.get("many"))
