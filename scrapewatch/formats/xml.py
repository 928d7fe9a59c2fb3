"""XML, read by XPath."""

from pydantic import Field

from scrapewatch.formats.base import Format
from scrapewatch.formats.documents import Document
from scrapewatch.formats.markup import head_of, require_closed, root_name
from scrapewatch.formats.saved import unpacked
from scrapewatch.formats.text import is_html
from scrapewatch.model.web import Response
from scrapewatch.reading.choose import Records
from scrapewatch.sources.base import Section
from scrapewatch.sources.source import Source
from scrapewatch.values.text import BLOCKS


class XmlOptions(Section):
    namespaces: dict[str, str] = Field(default_factory=dict)
    """By prefix. A prefix that is not here means what it means in the file."""


class XmlFormat(Format):
    suffix = "xml"
    Options = XmlOptions
    keeps_bytes = True

    def recognises(self, response: Response) -> bool:
        root, head = root_name(response.body).lower(), head_of(response.body)
        if not root or root == "html":
            return False
        is_a_page = root in BLOCKS or (is_html(response) and "xmlns" not in head)
        return head.lstrip().startswith("<?xml") or not is_a_page

    def lists(self, response: Response, is_asked_for: bool) -> list[Records]:
        from scrapewatch.formats.xml_documents import xml_lists  # noqa: PLC0415 - few sources need lxml

        return xml_lists(response)

    def document(self, source: Source, response: Response) -> Document:
        from scrapewatch.formats.xml_documents import xml_document  # noqa: PLC0415 - few sources need lxml

        return xml_document(source, unpacked(response, source.max_megabytes))

    def check_selector(self, selector: str) -> object:
        from scrapewatch.formats.xml_documents import xml_path  # noqa: PLC0415 - few sources need lxml

        return xml_path(selector, {})

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        if self.recognises(response) or not root_name(response.body):
            require_closed(response.body, response.url, "XML")
