"""Whether a page is something to read, such as terms or an article, although parts of it repeat."""

import re

from scrapewatch.assist.guess.result import Guess
from scrapewatch.assist.guess.rows import Rows
from scrapewatch.reading.main_text import Body

_SENTENCE = re.compile(r".{40,}[.!?:;][\"'”’»)\]\d]{0,5}|.{15,}[。！？]|.{200,}")
_OF_RECORDS = {"id", "sku", "url", "date", "author", "rating", "in_stock", "location"}
_MOSTLY = 0.7


def is_prose(listing: Guess, rows: Rows) -> bool:
    """The sentences of rows that are records, such as reviews or teasers, do not count."""
    fields, page = listing.settings["fields"], rows.heads[0].parser
    if "price" in fields or not listing.is_one_page or listing.extent.sign_of_more:
        return False
    records = {
        node.mem_id for node in rows.heads if _OF_RECORDS & fields.keys() and not _is_a_section(listing)
    }
    if records and rows.has_siblings:
        return False

    in_sentences = sum(len(line) for line in Body(page, records).texts if _SENTENCE.fullmatch(line))
    return in_sentences > _MOSTLY * sum(map(len, Body(page).texts))


def _is_a_section(listing: Guess) -> bool:
    """A section has an id only so that a table of contents can lead to it."""
    fields = listing.settings["fields"]
    return _OF_RECORDS & fields.keys() == {"id"} and str(fields["id"]["select"]).endswith("@id")
