"""Ways through the elements of a parsed page, and to their texts."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
MAX_DEPTH = 100
_UNSEEN_TAGS = {"script", "style", "template", "noscript", "svg", "select", "head", "iframe"}


def children(node: LexborNode) -> list[LexborNode]:
    """The child elements that can show something."""
    return [
        child
        for child in node.iter()
        if child.is_element_node and child.tag not in _UNSEEN_TAGS and PLAIN_NAME.fullmatch(child.tag or "")
    ]


def descendants(node: LexborNode) -> Iterator[LexborNode]:
    """The element itself and those within it, in the document's order."""
    pending = [(node, 0)]
    while pending:
        node, depth = pending.pop()
        yield node
        if depth < MAX_DEPTH:
            pending += [(child, depth + 1) for child in reversed(children(node))]


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) and parent.is_element_node:
        yield (node := parent)


def attribute(node: LexborNode, name: str) -> str:
    return (node.attrs.get(name) or "").strip() if node.is_element_node else ""


def own_text(node: LexborNode) -> str:
    """Without the text of the elements within."""
    return " ".join(node.text(deep=False).split())


def shown_text(node: LexborNode) -> str:
    """Without the code of scripts and styles."""
    text = node.text()
    for code in node.css("script, style, noscript, select"):
        text = text.replace(code.text(), "", 1)
    return " ".join(text.split())


def ids_of(nodes: Iterable[LexborNode]) -> set[int]:
    return {node.mem_id for node in nodes}


def common_box(node: LexborNode, *others: LexborNode) -> LexborNode:
    """The smallest element that holds them all."""
    around = [ids_of(ancestors(other)) for other in others]
    return next((box for box in ancestors(node) if all(box.mem_id in each for each in around)), node)


def lie_within(nodes: Iterable[LexborNode], boxes: Iterable[LexborNode]) -> bool:
    outer = ids_of(boxes)
    return all(not outer.isdisjoint(ids_of(ancestors(node))) for node in nodes)
