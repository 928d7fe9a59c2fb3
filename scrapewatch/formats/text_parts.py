"""The parts that a text's `select` chooses in HTML, XML or JSON, as lines."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator
from selectolax.lexbor import LexborNode

from scrapewatch.formats.documents import HtmlDocument, JsonDocument, check_html_selector
from scrapewatch.formats.line_filters import LineFilters
from scrapewatch.formats.markup import head_of, require_closed, root_name
from scrapewatch.model.errors import DriftError
from scrapewatch.model.web import Response
from scrapewatch.reading.main_text import Line, page_lines
from scrapewatch.reading.outline import lines_of, put_away
from scrapewatch.sources.types import OneOrMore, check_json_path, xpath_in

_JSON = "json:"
_CONTAINS = re.compile(r""":contains\(\s*(?:"([^"]*)"|'([^']*)'|([^"'()]*?))\s*\)""")
_PLAIN_CSS = re.compile(r"\w[\w-]*(\s*[\s>]\s*\w[\w-]*)*")


def check_part(selector: str) -> str:
    if not selector.startswith(_JSON):
        return check_element(selector)
    check_json_path(selector.removeprefix(_JSON))
    return selector


def check_element(selector: str) -> str:
    check_html_selector(selector if xpath_in(selector) else _CONTAINS.sub("[a]", selector))
    return selector


class TextOptions(LineFilters):
    select: OneOrMore[Annotated[str, AfterValidator(check_part)]] = ()
    """Default: the page's main text."""
    exclude: OneOrMore[Annotated[str, AfterValidator(check_element)]] = ()
    markup: bool = False
    """Whether the source is compared, in place of the text that it shows."""
    hidden: bool = False
    """Whether the chosen parts are read with what they hide."""

    @property
    def chooses_parts(self) -> bool:
        """`body` stands for all of a reply, of whatever kind."""
        return self.select not in ((), ("body",))

    @property
    def reads_shown_text(self) -> bool:
        return not self.markup and not any(each.startswith(_JSON) for each in self.select)


def data_lines(response: Response, options: TextOptions) -> list[str] | None:
    """None unless `select` is set and finds its parts in JSON or XML."""
    if paths := [each.removeprefix(_JSON) for each in options.select if each.startswith(_JSON)]:
        if not (lines := _json_lines(response, paths)):
            raise DriftError(f"`select` finds nothing in the JSON of {response.url}", "check it, and `url`")
        return lines
    head = head_of(response.body).lstrip() if options.select else ""
    if head.startswith(("{", "[")) and not options.chooses_parts:
        with suppress(DriftError):
            return _json_lines(response, ["@"])
    is_xml = head.startswith("<?xml") or (head and "xml" in response.headers.get("content-type", ""))
    if is_xml and root_name(response.body).lower() not in ("", "html"):
        require_closed(response.body, response.url, "XML")
        # What is not well-formed is read as HTML, whose parser takes anything.
        with suppress(DriftError):
            return _xml_lines(response, options) or None
    return None


def _json_lines(response: Response, paths: list[str]) -> list[str]:
    """Of a page, the JSON in its scripts is searched."""
    replies = [response]
    if head_of(response.body).lstrip().startswith("<"):
        scripts = HtmlDocument(response).root.css("script[type$=json i]")
        replies = [Response.of_html(response.url, script.text()) for script in scripts]
    lines = []
    for reply in replies:
        try:
            document = JsonDocument(reply)
        except DriftError:
            if reply is response:
                raise
            continue
        for path in paths:
            found = document.values(document.root, path, "text", False)
            # A null that is written out is a value; a member that is missing is not.
            found = found or document.values(_with_spelled_nulls(reply), path, "text", False)
            lines += [line for each in found for line in _spelled(each.value).splitlines()]
    return lines


def _with_spelled_nulls(reply: Response) -> Any:
    return json.loads(
        reply.text, object_pairs_hook=lambda pairs: {name: "null" if it is None else it for name, it in pairs}
    )


def _spelled(value: Any) -> str:
    if isinstance(value, str) and value.strip():
        return value
    return json.dumps(value, indent=0, sort_keys=True, ensure_ascii=False, default=float)


def _xml_lines(response: Response, options: TextOptions) -> list[str]:
    """Names keep their case and need no namespace. Attributes are data here, so they are shown with their tags."""
    from lxml import etree  # noqa: PLC0415 - few sources need lxml

    from scrapewatch.formats.xml_documents import tree_of  # noqa: PLC0415
    from scrapewatch.formats.xpath import XPath  # noqa: PLC0415

    root = tree_of(response)
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    etree.cleanup_namespaces(root)

    def found_by(selectors: Iterable[str]) -> list[Any]:
        return [part for path in filter(None, map(_as_xpath, selectors)) for part in XPath(path).find(root)]

    parts = found_by(options.select) if options.chooses_parts else [root]
    for element in filter(etree.iselement, found_by(options.exclude)):
        element.clear(keep_tail=True)
    lines: list[str] = []
    for part in parts:
        if not etree.iselement(part):
            lines.append(str(part))
        elif options.markup or part.xpath("descendant-or-self::*/@*"):
            lines += re.split(
                r"(?<=>)\s*(?=<[^/])|\n", etree.tostring(part, encoding="unicode", with_tail=False)
            )
        else:
            lines += map(str, part.itertext())
    return lines


def _as_xpath(selector: str) -> str | None:
    """Of CSS, only names and their nesting."""
    if _PLAIN_CSS.fullmatch(selector):
        return "//" + "//".join(re.sub(r"\s*>\s*", "/", selector).split())
    return xpath_in(selector)


def html_lines(page: HtmlDocument, options: TextOptions, url: str) -> Sequence[str | Line]:
    excluded = [node for node in _found_in(page, options.exclude) if isinstance(node, LexborNode)]
    if not options.select and not options.markup:
        return page_lines(page.root, {node.mem_id for node in excluded})
    parts = _outermost(_found_in(page, options.select or ["html"]))
    if not parts:
        raise DriftError(f"`select` finds nothing on {url}", 'check it, or try `door = "browser"`')
    chosen = {part.mem_id for part in parts if isinstance(part, LexborNode)}
    hidden = () if options.hidden else put_away(page.root)
    left_out = ({node.mem_id for node in hidden} - chosen) | {node.mem_id for node in excluded}
    for node in _outermost(excluded) if options.markup else ():
        node.replace_with("")
    lines = []
    for part in parts:
        if not isinstance(part, LexborNode):
            lines.append(str(part))
        elif not options.markup:
            lines += lines_of(part, left_out)
        elif part.mem_id not in left_out:
            lines += (part.html or "").splitlines()
    return lines


def _found_in(page: HtmlDocument, selectors: Iterable[str]) -> list[Any]:
    """CSS may have `:contains("words")`. The elements that do are marked for the time of the search."""
    marks: list[tuple[LexborNode, str]] = []

    def as_mark(call: re.Match[str]) -> str:
        name = f"data-contains-{len(marks)}-{call.start()}"
        words = re.compile(r"\s+".join(map(re.escape, "".join(call.groups("")).split())), re.IGNORECASE)
        pending = [page.root.root]
        while pending:
            if (node := pending.pop()) and words.search(node.text()):
                node.attrs[name] = ""
                marks.append((node, name))
                pending += (child for child in node.iter() if child.is_element_node)
        return f"[{name}]"

    plain = [each if xpath_in(each) else _CONTAINS.sub(as_mark, each) for each in selectors]
    found = [part for selector in plain for part in page.find(page.root, selector)]
    for node, name in marks:
        del node.attrs[name]
    return found


def _outermost(parts: list[Any]) -> list[Any]:
    """Each once: a part that lies within another is read with it."""
    unique = {part.mem_id if isinstance(part, LexborNode) else -n: part for n, part in enumerate(parts)}

    def is_within(part: Any) -> bool:
        while isinstance(part, LexborNode) and (part := part.parent):
            if part.mem_id in unique:
                return True
        return False

    return [part for part in unique.values() if not is_within(part)]
