"""Rows in the scripts of an HTML page, read by JMESPath. The next link is still the page's own."""

from scrapewatch.formats.documents import Document, Found, HtmlDocument, JsonDocument, check_html_selector
from scrapewatch.formats.html import HtmlPages
from scrapewatch.model.web import Response
from scrapewatch.reading.data import script_data
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import check_json_path


class EmbeddedDocument(JsonDocument):
    def __init__(self, response: Response) -> None:
        self._url = response.url
        self._page = HtmlDocument(response)
        self.root = script_data(self._page.root)

    def link(self, selector: str) -> list[Found]:
        return self._page.link(selector)

    def base_url(self, url: str) -> str:
        return self._page.base_url(url)

    def heading(self) -> str:
        return self._page.heading()


class EmbeddedFormat(HtmlPages):
    can_be_repaired = False

    def document(self, source: Source, response: Response) -> Document:
        return EmbeddedDocument(response)

    def check_selector(self, selector: str) -> object:
        return check_json_path(selector)

    def check_link(self, selector: str) -> object:
        return check_html_selector(selector)
