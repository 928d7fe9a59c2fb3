"""The source that reads an HTML page: as a text, a product or a list."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.columns import MAX_ROWS, Fields, columns_of
from scrapewatch.assist.guess.examples import fields_by_example
from scrapewatch.assist.guess.fields import guess_fields
from scrapewatch.assist.guess.json_rows import guess_rows
from scrapewatch.assist.guess.keys import SecondLoad, guess_keys
from scrapewatch.assist.guess.kinds import (
    KINDS,
    Kind,
    Signs,
    chances_of,
    product_signs,
    signs_of,
)
from scrapewatch.assist.guess.paging import paging_of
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
from scrapewatch.assist.guess.rows import Rows, ranked_rows, rows_at
from scrapewatch.assist.guess.selectors import most
from scrapewatch.formats.documents import HtmlDocument
from scrapewatch.formats.product import Product, extract_product, price_doubts
from scrapewatch.formats.records import fill_spans, with_siblings
from scrapewatch.model.web import Response
from scrapewatch.model.wording import clipped, counted
from scrapewatch.reading.data import script_data
from scrapewatch.reading.elements import ancestors, attribute, shown_text
from scrapewatch.reading.next_page import PageLinks
from scrapewatch.reading.weights import chances
from scrapewatch.sources.locales import check_locale

_MOST_LISTS = 10
_SURE_OF_A_KIND = 0.8
_CERTAIN = 0.98
_MUCH_PROSE = 0.8
"""As a sign, which is about 2,000 characters."""
_SURE_OF_A_LIST = 0.75
_CALLED: dict[Kind, str] = {"text": "a text", "listing": "a list", "product": "one product"}
_FIRST_FIELDS = ("id", "sku", "name", "price", "in_stock")


def root_of(response: Response) -> LexborNode:
    root = HtmlDocument(response).root.root
    assert root, "the parser always supplies <html>"
    return root


def guess_source(response: Response, hints: Hints, again: Response | None = None) -> Guess | None:
    """None if the page does not fit the hints. `again` is a second load, which shows what changes at every visit."""
    page = Page(response, hints, again)
    if hints.kind == "product":
        return page.as_product()
    if hints.kind == "listing" or hints.list_number or hints.rows or hints.key or hints.next_page:
        return page.as_listing()
    signs = page.signs()
    may_get_rows = "no rows" not in signs or page.data or page.root.css_first("script")
    likelihood = chances_of(signs, KINDS if may_get_rows else ("text", "product"))
    if likelihood["text"] > _CERTAIN and signs["prose"] > _MUCH_PROSE and not hints.examples:
        return Guess({"format": "text"}, is_a_long_read=True)
    guesses = {"text": page.as_text, "listing": page.as_listing, "product": page.as_product}
    ranked = sorted(likelihood, key=lambda kind: -likelihood[kind])
    for kind in ranked:
        if guess := guesses[kind]():
            if likelihood[kind] >= _SURE_OF_A_KIND or hints.examples:
                return guess
            rival = next(other for other in ranked if other != kind)
            return replace(guess, unsure=[_doubt_about_kind(kind, rival), *guess.unsure])
    return None


def _doubt_about_kind(kind: Kind, rival: Kind) -> Unsure:
    return Unsure(
        f"the page is taken for {_CALLED[kind]}, and may be {_CALLED[rival]}",
        f"say `--as {kind}` or `--as {rival}`",
        "format",
        [Answer(f"Watch it as {_CALLED[rival]}", {"kind": rival})],
    )


class Page:
    """An HTML page, and each way to read it."""

    def __init__(
        self, response: Response, hints: Hints, again: Response | None = None, spans: bool = False
    ) -> None:
        self._response, self._hints, self._again, self._spans = response, hints, again, spans
        self.root = self._parsed(response)
        self.links = PageLinks(self.root, response.url)

    @cached_property
    def pager(self) -> LexborNode | None:
        onward = self.links.next
        if onward and onward.is_sure and onward.shown_link:
            return onward.shown_link
        return next((pager.box for pager in self.links.pagers if pager.current), None)

    @cached_property
    def _candidates(self) -> list[Rows]:
        if self._hints.rows:
            return list(filter(None, [rows_at(self.root, self._hints.rows)]))
        return ranked_rows(self.root, self.pager)

    def _lists(self, may_overlap: bool = False) -> Iterator[Rows]:
        """The page's lists, the likeliest first. Those in its menus and footer count only if the user asks."""
        hints = self._hints
        is_asked = hints.kind or hints.list_number or hints.examples or hints.rows
        given: list[Rows] = []
        for candidate in self._candidates:
            is_in_the_frame = any(
                box.tag in ("nav", "header", "footer") for box in ancestors(candidate.heads[0])
            )
            if is_in_the_frame and candidate.is_at_edge and not is_asked:
                continue
            is_new = may_overlap or not any(map(candidate.overlaps, given))
            if is_new and len(given) < _MOST_LISTS and (rows := candidate.selected):
                given.append(rows)
                yield rows

    def signs(self) -> Signs:
        rows = next(self._lists(), None)
        product = rest = self._product
        if product and rows and rows.are_priced and sum(bool(row.css_first("h1")) for row in rows.nodes) != 1:
            tree = HtmlDocument(self._response).root
            for node in reversed(tree.css(rows.selector)):
                node.decompose()
            rest = self._product_in(tree.html or "")
        has_priced_data = bool(self.data and "price" in self.data.settings["fields"])
        return signs_of(self.links, rows, has_priced_data) | product_signs(product, rest)

    def as_text(self) -> Guess | None:
        return None if self._hints.examples else Guess({"format": "text"})

    def as_product(self) -> Guess | None:
        if examples := self._hints.examples:
            fields = fields_by_example(
                columns_of([self.root], list(examples.values())), examples, self._locale
            )
            settings = {"format": "product", **self._localised(fields), "fields": fields.said}
            return Guess(settings) if len(fields.said) == len(examples) else None
        if not self._product:
            return None
        doubts = price_doubts(self._response.text, self._response.url, shops=self._hints.shops)
        return Guess({"format": "product"}, unsure=[Unsure(*each) for each in doubts])

    def as_listing(self) -> Guess | None:
        """Rows that are shown go before rows in a script, unless only the script is clear about prices."""
        shown, hints = next(self._shown_listings(), None), self._hints
        if hints.rows or (shown and hints.list_number):
            return shown
        data = self.data
        if hints.list_number and not data:
            raise no_such_list(hints.list_number, len(list(self._lists())))
        if not data or (shown and not self._is_outdone(shown, data)):
            return shown
        pages, extent, doubts = paging_of(self.links, [], hints.next_page)
        extent = replace(extent, totals=data.extent.totals, pagings=extent.pagings if pages else [])
        settings = data.settings | {"format": "embedded", "pages": pages}
        return replace(data, settings=settings, extent=extent, unsure=[*data.unsure, *doubts])

    def _is_outdone(self, shown: Guess, data: Guess) -> bool:
        """Priced cards give way only to data about the same cards, and never to a widget's."""
        has_prices = "price" in data.settings["fields"]
        if "price" in shown.settings["fields"]:
            is_in_doubt = any(doubt.about == "fields.price" for doubt in shown.unsure)
            return is_in_doubt and has_prices and data.rows == shown.rows
        return not (shown.is_convincing and next(self._lists()).is_listing) or (
            has_prices and data.rows >= shown.rows
        )

    @cached_property
    def data(self) -> Guess | None:
        return guess_rows(script_data(self.root.parser), self._hints, only_items=True)

    @cached_property
    def _product(self) -> Product | None:
        return self._product_in(self._response.text)

    def _product_in(self, html: str) -> Product | None:
        product = extract_product(html, self._response.url, shops=self._hints.shops)
        is_sold_out = product.in_stock is False and (product.sku or self._hints.kind == "product")
        return product if product.price is not None or is_sold_out else None

    def _shown_listings(self) -> Iterator[Guess]:
        hints, number = self._hints, self._hints.list_number
        for rows in (
            islice(self._lists(), number - 1, number) if number else self._lists(bool(hints.examples))
        ):
            if not self._spans and _has_spans(rows):
                yield from Page(self._response, hints, self._again, spans=True)._shown_listings()
                return
            fields = self._fields(rows)
            if not hints.rows and (named := _selector_of_named(rows, fields)):
                rows = replace(rows, selector=named, heads=self.root.css(named))
                fields = self._fields(rows)
            if fields.said:
                yield self._guess(rows, fields)

    def _fields(self, rows: Rows) -> Fields:
        """Empty if the rows do not show all the user's examples."""
        columns = columns_of(rows.nodes[:MAX_ROWS])
        fields = fields_by_example(columns, self._hints.examples, self._locale)
        if len(fields.said) < len(self._hints.examples):
            return Fields()
        return guess_fields(columns, fields, self._second_load(rows))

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
        lists = enumerate(self._lists(), 1)
        keep = f"`--list {next(number for number, each in lists if each.overlaps(rows))}` keeps this one"
        number, rival = next(lists, (0, None))
        if rival and chances([rows.score, rival.score])[0] < _SURE_OF_A_LIST:
            yield Unsure(
                f"the page has a second list: {_described(rival)}",
                f"`--list {number}` takes that one, and {keep}",
                "rows",
                [Answer("Take the other list", {"list_number": number})],
            )
        elif not rows.is_listing:
            remedy = f"`--example name=VALUE` finds another list, and {keep}"
            yield Unsure("these rows may be a menu or a side bar", remedy, "rows")
        elif _lacks_names(fields):
            yield field_doubt("name", "a name was not found in every row")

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
        language = attribute(self.root, "lang")
        try:
            return check_locale(language) if language and not language.lower().startswith("en") else None
        except ValueError:
            return None


def _locale_of_prices(fields: Fields) -> str | None:
    """Dollars have no third decimal, so a list of prices such as $48.900 is in pesos."""
    prices = fields.columns["price"].filled if "price" in fields.columns else []
    return "es" if prices and most(prices, re.compile(r"\$ ?\d+\.\d\d0\b").search) else None


def _selector_of_named(rows: Rows, fields: Fields) -> str | None:
    """One that leaves out the tiles that have neither a name nor a price, as those that advertise, if there are any."""
    name, price = fields.columns.get("name"), fields.columns.get("price")
    if not (name and price and name.css and price.css) or rows.has_siblings:
        return None
    nameless = [row for row in rows.heads if not row.css_first(name.css)]
    are_promotions = nameless and not any(row.css_first(price.css) for row in nameless)
    return f"{rows.selector}:has({name.css})" if are_promotions else None


def _lacks_names(fields: Fields) -> bool:
    if name := fields.columns.get("name"):
        return name.coverage < 0.9
    return "text" not in fields.said and "url" in fields.said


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
