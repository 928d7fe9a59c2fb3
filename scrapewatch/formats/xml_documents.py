"""An XML file: the lists of records in it, and their rows, from a whole tree or one after another."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from lxml import etree

from scrapewatch.formats.documents import LONG_FILE_BYTES, Document, Found
from scrapewatch.formats.markup import entity_error, head_of, root_name
from scrapewatch.formats.xpath import XPath
from scrapewatch.model.errors import DriftError
from scrapewatch.model.web import Response
from scrapewatch.reading.choose import MOST_COLUMNS, MOST_RECORDS, Column, Records, is_usual
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import xpath_in

MAX_TREE_BYTES = 20_000_000
_CHUNK_BYTES = 250_000
_DEEPEST_RECORD, _DEEPEST_VALUE = 8, 3
_MOST_PATHS = 200
_LITERAL = r"'[^']*'|\"[^\"]*\""
_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(rf"{_LITERAL}|{_NAME}(?::(?:{_NAME}|\*))?|[\d.]+|::|\s+|.", re.DOTALL)
_OPERATORS = ("and", "or", "div", "mod", "*")
_PLAIN_ROWS = re.compile(rf"(?:\.?//?(?:{_NAME}:)?({_NAME}))+(\[.*\])?", re.DOTALL)
_LOOKS_OUTSIDE = re.compile(
    r"\.\.|(ancestor|parent|preceding|following)[\w-]*\s*::|(^|[\[(,|=<>+]|\s(and|or|div|mod|-))\s*/|\b(id|lang)\("
)
_COUNTS_ROWS = re.compile(r"\[[\s\d]+\]|\b(position|last)\s*\(")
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
        selectors = [each for spec in source.fields.values() for each in spec.selectors]
        if name := name_of_separate_rows(source.rows or "", selectors):
            return _LongXml(source, response, name)
    if size > MAX_TREE_BYTES:
        raise DriftError(
            f"{response.url} is over {MAX_TREE_BYTES // 10**6} MB, and so is read one row at a time",
            "let `rows` be a plain path, such as `//item`, and let no selector look outside a row",
        )
    return _Xml(source, tree_of(response))


def tree_of(response: Response) -> Any:
    *_, (root, _) = _growing_tree(response)
    return root


def _growing_tree(response: Response) -> Iterator[tuple[Any, bool]]:
    """The root after each part of the file, and whether that was the last."""
    body, name = response.body, root_name(response.body)
    if not name:
        raise DriftError(f"{response.url} is not XML", "check `url` and `format`")
    encoding = None if "encoding=" in head_of(body).partition(">")[0] else response.assumed_encoding
    parser = etree.XMLPullParser(
        ["start"], tag=f"{{*}}{name.rpartition(':')[2]}", encoding=encoding, **_OPTIONS
    )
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

    def text_of(self, row: Any) -> bytes:
        return etree.tostring(row, with_tail=False)

    def reads_only(self, rows: Sequence[Any], selectors: tuple[str, ...]) -> bool:
        return not any(_LOOKS_OUTSIDE.search(_bare(each)) for each in selectors)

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


def xml_path(selector: str, namespaces: Mapping[str, str]) -> XPath:
    """To XPath 1.0, `//loc` finds nothing in a file with a default namespace, and `g:id` is an error."""
    expression = xpath_in(selector) or selector.strip() or "."
    tokens, ends_operand = _TOKEN.findall(expression), False
    for place, token in enumerate(tokens):
        if token.isspace():
            continue
        is_operator = ends_operand and token in _OPERATORS
        is_name = not is_operator and bool(re.match(_NAME, token))
        following = next((each for each in tokens[place + 1 :] if not each.isspace()), "")
        if is_name and following not in ("(", "::") and token.rpartition(":")[0] not in namespaces:
            is_any = token.endswith(":*")
            tokens[place] = f"*[starts-with(name(), '{token[:-1]}')]" if is_any else f"*[name()='{token}']"
        ends_operand = not is_operator and (is_name or token[-1] in ")]'\".*" or token[-1].isdigit())
    return XPath("".join(tokens), namespaces, spelled=expression)


def name_of_separate_rows(rows: str, fields: Iterable[str]) -> str | None:
    """The rows' element, if each can be found and read while the rest of the file is forgotten."""
    bare = [*map(_bare, (rows, *fields))]
    found = _PLAIN_ROWS.fullmatch(bare[0])
    condition = (found[2] or "") if found else ""
    has_later_step = bool(
        re.sub(r"\[[^\[\]]*\]", "", re.sub(r"(?<=.)\[[^\[\]]*\](?=[^\[]*\])", "", condition))
    )
    if not found or has_later_step or _COUNTS_ROWS.search(condition):
        return None
    return None if any(map(_LOOKS_OUTSIDE.search, [condition, *bare[1:]])) else found[1]


def _bare(selector: str) -> str:
    return re.sub(_LITERAL, "''", xpath_in(selector) or selector).strip()


def xml_lists(response: Response) -> list[Records]:
    """The elements that repeat as records, the likeliest first."""
    groups = _groups(tree_of(response))
    merits = {path: merit for path, records in groups.items() if (merit := _merit(records))}
    lists = []
    for path in sorted(merits, key=lambda path: (merits[path], len(path)), reverse=True)[:5]:
        records = groups[path][:MOST_RECORDS]
        is_alone = not any(other[-1] == path[-1] for other in groups if other != path)
        rows, columns = f"//{path[-1]}" if is_alone else "/" + "/".join(path), _columns(records)
        used = " ".join([rows, *(column.selector for column in columns)])
        known = {
            pair for each in records[:200] for inner in each.iter("{*}*") for pair in inner.nsmap.items()
        }
        namespaces = dict(sorted((prefix, uri) for prefix, uri in known if prefix and f"{prefix}:" in used))
        lists.append(Records({"rows": rows, "namespaces": namespaces}, columns))
    return lists


def _name(element: Any) -> str:
    local = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{local}" if element.prefix else local


def _groups(root: Any) -> dict[tuple[str, ...], list[Any]]:
    """The elements that have attributes or other elements, by their path."""
    groups: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    pending: list[tuple[tuple[str, ...], Any]] = [((_name(root),), root)]
    while pending:
        path, element = pending.pop()
        if path in groups or len(groups) < _MOST_PATHS:
            groups[path].append(element)
        inner = [child for child in element.iterchildren("{*}*") if len(child) or child.attrib]
        pending += [
            ((*path, _name(child)), child) for child in reversed(inner) if len(path) < _DEEPEST_RECORD
        ]
    return groups


def _values(element: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each after its selector. An element that repeats has no one value."""
    for name, value in element.attrib.items():
        if not name.startswith("{"):
            yield "/".join([*path, f"@{name}"]), value.strip()
    if not len(element):
        yield "/".join(path) or ".", (element.text or "").strip()
    children = list(element.iterchildren("{*}*")) if len(path) < _DEEPEST_VALUE else []
    times = Counter(child.tag for child in children)
    for child in children:
        if times[child.tag] == 1:
            yield from _values(child, (*path, _name(child)))


def _label(selector: str) -> str:
    return " ".join(step.rpartition(":")[2].lstrip("@") for step in selector.split("/")).replace(".", "value")


def _merit(records: Sequence[Any]) -> float:
    labels = {_label(selector) for record in records[:5] for selector, value in _values(record) if value}
    has_price, has_name = (any(is_usual(label, name) for label in labels) for name in ("price", "name"))
    if len(records) < 2 and not has_price:
        return 0
    return (
        math.log2(1 + len(records)) * min(len(labels), 6) * (3 if has_price else 1) * (1.5 if has_name else 1)
    )


def _columns(records: Sequence[Any]) -> list[Column]:
    rows = [dict(_values(record)) for record in records]
    selectors = list(dict.fromkeys(selector for row in rows for selector, value in row.items() if value))
    return [
        Column(_label(selector), selector, [row.get(selector, "") for row in rows], for_machines=True)
        for selector in selectors[: 2 * MOST_COLUMNS]
    ]
