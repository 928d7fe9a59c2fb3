"""XPath 1.0, for XML and for the tree that a browser would build of an HTML page."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

from lxml import etree
from selectolax.lexbor import LexborNode

from scrapewatch.model.errors import DriftError

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REGULAR_EXPRESSIONS = {"re": "http://exslt.org/regular-expressions"}
_BRACKET = re.compile(r"""'[^']*'|"[^"]*"|[][]""")
_AND_OR = re.compile(r"""('[^']*'|"[^"]*")|(?<=[\s)\]'"])(?:and|or)(?=[\s(])""")
_LACKS_TBODY = re.compile(r"((?<!/)/|\[|child::)tr\b")


def _text(value: Any) -> str:
    first = next(iter(value), "") if isinstance(value, list) else value
    return "".join(map(str, first.itertext())) if etree.iselement(first) else str(first)


_FROM_XPATH_2: dict[Any, Any] = {
    (None, "ends-with"): lambda _, text, end: _text(text).endswith(_text(end)),
    (None, "lower-case"): lambda _, text: _text(text).lower(),
    (None, "upper-case"): lambda _, text: _text(text).upper(),
}


class XPath:
    """Raises ValueError for an expression that cannot work."""

    def __init__(self, expression: str, namespaces: Mapping[str, str] = {}, spelled: str = "") -> None:
        """`spelled` is how the user wrote it."""
        self._expression = spelled or expression
        prefixes = {**_REGULAR_EXPRESSIONS, **namespaces}
        compile_ = partial(etree.XPath, namespaces=prefixes, extensions=_FROM_XPATH_2, smart_strings=False)
        try:
            self._compiled = compile_(expression)
            for part in (expression, *_conditions(expression)):
                compile_(f"/*[{part}]")(etree.Element("empty"))
        except (etree.XPathError, TypeError, re.error) as error:
            raise ValueError(f"{self._expression!r} is not an XPath 1.0 expression ({error})") from None

    def find(self, under: Any) -> list[Any]:
        """Elements, or texts, or the one number or truth that the expression computes."""
        try:
            found = self._compiled(under)
        except (etree.XPathError, re.error) as error:
            raise DriftError(f"`{self._expression}` cannot be evaluated ({error})", "mend it") from None
        if isinstance(found, float):
            return [Decimal(repr(found).removesuffix(".0"))] if found == found else []
        return found if isinstance(found, list) else [found]


def _amount(found: list[Any]) -> int:
    """A function that finds nothing still gives a result: an empty text, 0 or false."""
    return sum(isinstance(each, LexborNode) or bool(each) for each in found)


def _conditions(expression: str) -> Iterator[str]:
    """What stands in brackets, respelled so that all of it is evaluated. Else an unknown function there shows late."""
    starts = []
    for sign in _BRACKET.finditer(expression):
        if sign[0] == "[":
            starts.append(sign.end())
        elif sign[0] == "]":
            yield _AND_OR.sub(lambda found: found[1] or "=", expression[starts.pop() : sign.start()])


class HtmlPaths:
    """Searches a copy of the page, and answers with the page's own nodes, so that CSS and XPath can be mixed."""

    def __init__(self, has_tbody: bool = True) -> None:
        self._has_tbody = has_tbody
        self._parser = etree.HTMLParser()
        self._copies: dict[int, Any] = {}
        self._originals: dict[Any, LexborNode] = {}
        self._paths: dict[str, XPath] = {}

    def find(self, under: LexborNode, expression: str) -> list[Any]:
        if under.mem_id not in self._copies:
            top = under
            while top.parent and top.parent.is_element_node:
                top = top.parent
            self._copy_tree(top)
        if expression not in self._paths:
            self._paths[expression] = XPath(expression)
        found = self._paths[expression].find(self._copies[under.mem_id])
        found = [self._originals[each] if etree.iselement(each) else each for each in found]
        if self._has_tbody and _LACKS_TBODY.search(expression) and "tbody" not in expression + str(under.tag):
            return max(found, self._as_written.find(under, expression), key=_amount)
        return found

    @cached_property
    def _as_written(self) -> "HtmlPaths":
        """A browser puts a `tbody` around a table's rows. Who reads the source writes `table/tr`."""
        return HtmlPaths(has_tbody=False)

    def _copy_tree(self, top: LexborNode) -> None:
        pending = [(top, self._copy(top))]
        while pending:
            node, copy = pending.pop()
            last = None
            for child in self._children(node):
                if child.is_element_node:
                    copy.append(last := self._copy(child))
                    pending.append((child, last))
                elif child.is_text_node:
                    text = _NOT_IN_XML.sub(" ", child.text_content or "")
                    if last is None:
                        copy.text = (copy.text or "") + text
                    else:
                        last.tail = (last.tail or "") + text

    def _children(self, node: LexborNode) -> Iterator[LexborNode]:
        for child in node.iter(include_text=True):
            if not self._has_tbody and child.tag == "tbody" and not child.attributes:
                yield from child.iter(include_text=True)
            else:
                yield child

    def _copy(self, node: LexborNode) -> Any:
        copy = self._parser.makeelement(re.sub(r"[^\w:.-]", "_", node.tag or "_"))
        for name, value in node.attributes.items():
            # HTML allows names that no expression could ask for.
            with suppress(ValueError):
                copy.set(name, _NOT_IN_XML.sub(" ", value or ""))
        self._copies[node.mem_id], self._originals[copy] = copy, node
        return copy
