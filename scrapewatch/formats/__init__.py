"""Formats: each turns a reply's bytes into rows, and into what the page says of itself."""

from scrapewatch.formats.base import BaseFormat, Format
from scrapewatch.formats.embedded import EmbeddedFormat
from scrapewatch.formats.feed import FeedFormat
from scrapewatch.formats.html import HtmlFormat, ProductFormat
from scrapewatch.formats.json import JsonFormat
from scrapewatch.formats.pdf import PdfFormat
from scrapewatch.formats.tables import CsvFormat
from scrapewatch.formats.text import TextFormat
from scrapewatch.formats.xml import XmlFormat
from scrapewatch.model.errors import SettingsError
from scrapewatch.sources.source import Source

FORMATS: dict[str, BaseFormat] = {
    "html": HtmlFormat(),
    "json": JsonFormat(),
    "embedded": EmbeddedFormat(),
    "product": ProductFormat(),
    "text": TextFormat(),
    "pdf": PdfFormat(),
    "csv": CsvFormat(),
    "xml": XmlFormat(),
    "feed": FeedFormat(),
}
"""`add` asks them from the last to the first whether a file is theirs."""


def format_of(source: Source) -> BaseFormat:
    return FORMATS[source.format]


def format_with_fields(source: Source) -> Format:
    """For those who apply the source's selectors themselves."""
    chosen = format_of(source)
    if not isinstance(chosen, Format):
        raise SettingsError(f"`{source.name}` is a text, so it has no fields to select")
    return chosen
