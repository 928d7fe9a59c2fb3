"""An XML file as a whole tree or, if it is long, as one row after another."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from lxml import etree

from scrapewatch.formats.documents import LONG_FILE_BYTES, Document, Found
from scrapewatch.formats.markup import entity_error, head_of, root_name
from scrapewatch.formats.xml_paths import name_of_separate_rows, xml_path
from scrapewatch.formats.xpath import XPath
from scrapewatch.model.errors import DriftError
from scrapewatch.model.web import Response
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.source import Source

MAX_TREE_BYTES = 20_000_000
_CHUNK_BYTES = 250_000
_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
    "collect_ids": False,
}


def xml_document(source: Source, response: Response) -> Document:
    size, expect = len(response.body), source.expect
    needs_whole = source.pages.next or expect.total or expect.empty or source.detail or source.cells
    if size > LONG_FILE_BYTES and not needs_whole:
        name = name_of_separate_rows(source.rows or "", _selectors(source.fields))
        if name:
            return _LongXml(source, response, name)
    if size > MAX_TREE_BYTES:
        raise DriftError(
            f"{response.url} is over {MAX_TREE_BYTES // 10**6} MB, and so is read one row at a time",
            "let `rows` be a plain path, such as `//item`, and let no selector look outside a row",
        )
    return _Xml(source, tree_of(response))


def _selectors(fields: Mapping[str, FieldSpec]) -> Iterator[str]:
    for spec in fields.values():
        yield from (spec.select, spec.sale or "", str(spec.minor_units or ""), *_selectors(spec.fields))


def tree_of(response: Response) -> Any:
    *_, (root, _) = _growing_tree(response)
    return root


def _growing_tree(response: Response) -> Iterator[tuple[Any, bool]]:
    """The root after each part of the file, and whether that was the last."""
    body, name = response.body, root_name(response.body)
    if not name:
        raise DriftError(f"{response.url} is not XML", "check `url` and `format`")
    parser = etree.XMLPullParser(["start"], tag=f"{{*}}{name.rpartition(':')[2]}", **_OPTIONS)
    root: Any = None
    with _well_formed(response):
        # Many generators print an empty line first, which XML forbids.
        for start in range(max(body.find(b"<?xml", 0, 1000), 0), len(body), _CHUNK_BYTES):
            parser.feed(body[start : start + _CHUNK_BYTES])
            started = [element for _, element in parser.read_events()]
            if root is None and started:
                root = started[0]
                if (types := root.getroottree().docinfo.internalDTD) is not None and types.entities():
                    raise entity_error(response.url)
            if root is not None:
                yield root, False
        yield parser.close(), True


@contextmanager
def _well_formed(response: Response) -> Iterator[None]:
    url = response.url
    try:
        yield
    except etree.XMLSyntaxError as error:
        # The parser may stumble over an entity before it has handed over the root.
        if "entity" in error.msg.lower() and "<!ENTITY" in head_of(response.body):
            raise entity_error(url) from None
        if root_name(response.body).lower() == "html":
            raise DriftError(f"{url} is a web page, not XML", "check `url` and `format`") from None
        raise DriftError(f"{url} cannot be read as XML ({error.msg})", "tell the site's owner") from None


class _Xml(Document):
    def __init__(self, source: Source, root: Any) -> None:
        self.root = root
        self._namespaces = source.options.namespaces
        self._for_machines = not source.locale
        self._paths: dict[str, XPath] = {}

    def find(self, under: Any, selector: str) -> list[Any]:
        if selector not in self._paths:
            self._paths[selector] = xml_path(selector, self._namespaces)
        return self._paths[selector].find(under)

    def nodes(self, under: Any, selector: str) -> list[Any]:
        return list(filter(etree.iselement, self.find(under, selector)))

    def values(self, under: Any, selector: str, kind: str, many: bool) -> list[Found]:
        values = map(_text, self.find(under, selector)[: None if many else 1])
        return [Found(value, self._for_machines or not isinstance(value, str)) for value in values]

    def reports_error(self) -> bool:
        return "error" in etree.QName(self.root).localname.lower()


def _text(found: Any) -> Any:
    if not etree.iselement(found):
        return found
    return " ".join(map(str, found.itertext())) if len(found) else found.text or ""


class _LongXml(_Xml):
    is_long = True

    def __init__(self, source: Source, response: Response, name: str) -> None:
        super().__init__(source, None)
        self._response, self._name = response, name

    def each_row(self, selector: str) -> Iterator[Any]:
        for rows in self.parts(selector):
            yield from rows

    def parts(self, selector: str) -> Iterator[list[Any]]:
        for root, is_whole in _growing_tree(self._response):
            unfinished = [] if is_whole else self._unfinished(root)
            open_row = {*unfinished[-1].iter()} if unfinished else set()
            yield [row for row in self.nodes(root, selector) if row not in open_row]
            for element in unfinished[:-1]:
                del element[:-1]

    def _unfinished(self, root: Any) -> list[Any]:
        """The elements that the parser may still be within, down to the first that could be a row."""
        elements = [root]
        while len(elements[-1]) and str(elements[-1].tag).rpartition("}")[2] != self._name:
            elements.append(elements[-1][-1])
        return elements
