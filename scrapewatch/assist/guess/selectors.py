"""CSS selectors for given elements, the most readable and lasting first."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_LAYOUT = re.compile(
    r"(col|offset|span|order|grid|gap|space|flex|items|justify|align|float|pull|rounded|shadow|border|bg|font"
    r"|leading|overflow|[dwh]|[mp][trblxyse]?|text|is|has|icon|fa|btn)-.*"
    r"|col|row|flex|grid|block|relative|absolute|clearfix|left|right|small|bold|border|rounded|shadow|btn"
)
# These come and go with an item's place or condition, so a selector that names one loses rows later.
_STATE = re.compile(
    r"(.*[_-])?(active|selected|first|last|odd|even|hidden|visible|loaded|disabled|featured|on-?sale"
    r"|in[_-]?stock|out[_-]?of[_-]?stock|sold[_-]?out|(un)?available)",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"(css|sc|jsx|svelte)-.*|.*\d{3}.*|.*\d[A-Za-z]+\d.*|.*[_-]\d+")
# CSS modules end a name with a hash, which changes with each build of the site.
_HASHED = re.compile(r"([A-Za-z][\w-]*?__+)(?=.*(\d|[A-Z].*[A-Z]))[\w-]{5,6}", re.ASCII)
_NAMING_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-qa", "data-field", "data-label")
_TELLING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6", "time", "article", "main", "tbody", "del", "ins", "s"}
_UNSEEN_TAGS = {"script", "style", "template", "noscript", "svg", "select", "head", "iframe"}
_NEAR_ANCESTORS = 5
MAX_DEPTH = 100


def children(node: LexborNode) -> list[LexborNode]:
    """The child elements that can show something."""
    return [
        child
        for child in node.iter()
        if child.is_element_node and child.tag not in _UNSEEN_TAGS and PLAIN_NAME.fullmatch(child.tag or "")
    ]


def descendants(node: LexborNode, depth: int = MAX_DEPTH) -> Iterator[LexborNode]:
    """The element itself and those within it, in the document's order."""
    yield node
    if depth:
        for child in children(node):
            yield from descendants(child, depth - 1)


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) and parent.is_element_node:
        yield (node := parent)


def attribute(node: LexborNode, name: str) -> str:
    return (node.attributes.get(name) or "").strip()


def own_text(node: LexborNode) -> str:
    """Without the text of the elements within."""
    return " ".join(node.text(deep=False).split())


def escaped(text: str) -> str:
    """`re.escape` would also escape spaces and dashes, in a pattern that people have to read."""
    return re.sub(r"([.^$*+?{}\[\]\\|()])", r"\\\1", text)


def classes(node: LexborNode) -> list[str]:
    """Those that say what the element is, rather than how it looks or which build made it."""
    return [
        name
        for name in attribute(node, "class").split()
        if _is_lasting(name) and not _LAYOUT.fullmatch(name) and not _STATE.fullmatch(name)
    ]


def names(node: LexborNode) -> list[str]:
    """Simple selectors that name the element by what it is."""
    found = [f".{name}" for name in classes(node)]
    found += [
        f"[class*={hashed[1]}]"
        for hashed in map(_HASHED.fullmatch, attribute(node, "class").split())
        if hashed
    ]
    found += [
        f"[{name}={attribute(node, name)}]"
        for name in _NAMING_ATTRIBUTES
        if _is_lasting(attribute(node, name))
    ]
    if _is_lasting(attribute(node, "id")):
        found.insert(0, f"#{attribute(node, 'id')}")
    return [*found, node.tag] if node.tag in _TELLING_TAGS else found


def selectors_within(row: LexborNode, node: LexborNode) -> Iterator[tuple[int, str]]:
    """Ways to reach `node` from `row`, each after its rank: the lower, the better."""
    if node.mem_id == row.mem_id:
        yield 0, ""
        return
    between = list(takewhile(lambda ancestor: ancestor.mem_id != row.mem_id, ancestors(node)))
    own = names(node)
    yield from ((0, name) for name in own)
    for ancestor in between[:_NEAR_ANCESTORS]:
        for outer in names(ancestor)[:2]:
            yield from ((1, f"{outer} {inner}") for inner in [*own[:2], node.tag])
    yield 2, str(node.tag)
    yield from ((3, f".{name}") for name in attribute(node, "class").split() if _is_dull(name, node))
    if label := _label_before(node):
        yield 3, f"{label} + {node.tag}"
    yield 4, _positioned(node)
    if between:
        yield 5, f"{_positioned(between[-1])} {node.tag}"
        yield 6, " > ".join(map(_positioned, [*reversed(between[:_NEAR_ANCESTORS]), node]))


def selector_for(page: LexborNode, nodes: Sequence[LexborNode]) -> str | None:
    """A selector that finds exactly these elements in the page."""
    wanted = {node.mem_id for node in nodes}
    for selector in _selectors_of(nodes[0]):
        if {node.mem_id for node in page.css(selector)} == wanted:
            return selector
    return None


def _selectors_of(node: LexborNode) -> Iterator[str]:
    tag = str(node.tag)
    named = [name if name[0] == "#" else tag + name for name in names(node) if name != tag]
    marked = [f"{tag}[{name}]" for name in node.attributes if re.fullmatch(r"data-[a-z-]+|itemscope", name)]
    yield from named + marked
    places = [name for ancestor in islice(ancestors(node), _NEAR_ANCESTORS) for name in names(ancestor)]
    parent = node.parent
    placed = [f"{name} > {tag}" for name in (names(parent) if parent else [])]
    placed += [f"{place} {own}" for place in places for own in [*named, *marked, tag]]
    placed += [f"{tag}.{name}" for name in attribute(node, "class").split() if _is_dull(name, node)]
    path = [
        _positioned(each) for each in islice(ancestors(node), MAX_DEPTH) if each.tag not in ("html", "body")
    ]
    placed += [tag, f"{parent and parent.tag} > {tag}"]
    yield from placed
    inner = [step for each in islice(descendants(node), 1, 12) for step in [*names(each)[:1], str(each.tag)]]
    yield from (
        f"{outer}:has({step})" for step in dict.fromkeys(inner) for outer in [*named, *placed[:4], tag]
    )
    if tag == "tr":
        yield from (f"{outer}:not(:first-child)" for outer in placed)
    yield " > ".join(["body", *reversed(path), tag])


def _is_lasting(name: str) -> bool:
    return bool(PLAIN_NAME.fullmatch(name)) and not (_GENERATED.fullmatch(name) or _HASHED.fullmatch(name))


def _is_dull(name: str, node: LexborNode) -> bool:
    """A class that means nothing, but will do when there is no other."""
    return bool(PLAIN_NAME.fullmatch(name)) and not _STATE.fullmatch(name) and name not in classes(node)


def _elder_siblings(node: LexborNode) -> Iterator[LexborNode]:
    elder = node.prev
    while elder:
        if elder.is_element_node:
            yield elder
        elder = elder.prev


def _label_before(node: LexborNode) -> str | None:
    label = next(_elder_siblings(node), None) if node.tag in ("td", "dd") else None
    if label and label.tag in ("th", "dt") and re.fullmatch(r"[\w .:()/-]{1,40}", text := own_text(label)):
        return f"{label.tag}:lexbor-contains('{text}')"
    return None


def _positioned(node: LexborNode) -> str:
    return f"{node.tag}:nth-of-type({1 + sum(elder.tag == node.tag for elder in _elder_siblings(node))})"
