"""The text of a PDF file, as one item."""

from scrapewatch.formats.rows import Memory, ParsedPage
from scrapewatch.formats.text import Texts
from scrapewatch.model.errors import DriftError, InfraError
from scrapewatch.model.web import Response
from scrapewatch.sources.source import Source

_SLACK = 1024


def is_pdf(response: Response) -> bool:
    """Readers allow some bytes before the file's start. A text that speaks of PDF has no objects."""
    body = response.body
    return body.startswith(b"%PDF-") or (b"%PDF-" in body[:_SLACK] and b"endobj" in body)


class PdfFormat(Texts):
    suffix = "pdf"

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        """A file that was saved twice has an end mark in its middle, and would be read as its first version."""
        end = response.body.rfind(b"%%EOF")
        if is_pdf(response) and (end < 0 or b" obj" in response.body[end:]):
            raise InfraError(f"the PDF at {response.url} was cut short", "try again later")

    def read(self, source: Source, response: Response, memory: Memory | None = None) -> ParsedPage:
        from scrapewatch.formats.pdf_text import pdf_lines  # noqa: PLC0415 - few sources need pypdf

        if not is_pdf(response):
            raise DriftError(f"{response.url} is not a PDF", "check `url` and `format`")
        return self.page_of(source, response, pdf_lines(response))

    def advice_on_no_text(self, source: Source) -> str:
        return "it may be a scan, whose pages are pictures; ask for a copy whose text can be selected"
