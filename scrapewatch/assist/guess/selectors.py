"""CSS selectors for given elements, the most readable and lasting first."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import Any

from selectolax.lexbor import LexborNode

from scrapewatch.reading.elements import (
    MAX_DEPTH,
    PLAIN_NAME,
    ancestors,
    attribute,
    children,
    descendants,
    ids_of,
    own_text,
)

_LAYOUT = re.compile(
    r"(col|offset|span|order|grid|gap|space|flex|items|justify|align|float|pull|rounded|shadow|border|bg|font"
    r"|leading|overflow|[dwh]|[mp][trblxyse]?|text|is|has|icon|fa|btn)-.*"
    r"|span\d+|row-fluid|col|row|flex|grid|block|relative|absolute|clearfix|left|right|small|bold|border|rounded|shadow|btn"
)
# These come and go with an item's place or condition, so a selector that names one loses rows later.
_STATE = re.compile(
    r"(.*[_-])?(active|selected|first|last|odd|even|hidden|visible|loaded|disabled|featured|on-?sale"
    r"|alt|(non)?sticky|(un)?read|in[_-]?stock|out[_-]?of[_-]?stock|sold[_-]?out|(un)?available|purchasable|taxable)"
    r"|product[_-](type|cat|tag)-.*",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"(css|sc|jsx|svelte)-.*|.*-sc-.*|.*\d{3}.*|.*\d[A-Za-z]+\d.*|.*[_-]\d+")
# CSS modules and styled components end a name with a hash, which changes with each build of the site.
_HASHED = re.compile(
    r"([A-Za-z][\w-]*?(?:__+|-sc-))((?=.*(\d|[A-Z].*[A-Z]))[\w-]{5,6}|\w{6,8}-\d+)", re.ASCII
)
_NAMING_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-qa", "data-field", "data-label")
_TELLING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6", "time", "article", "main", "tbody", "del", "ins", "s"}
_NEAR_ANCESTORS = 5
_FAR_ANCESTORS = 12
_SCOPES_NARROWED = 3
_MOST_CONDITIONS = 3
_LONGEST_QUOTE = 40


def escaped(text: str) -> str:
    """`re.escape` would also escape spaces and dashes, in a pattern that people have to read."""
    return re.sub(r"([.^$*+?{}\[\]\\|()])", r"\\\1", text)


def classes(node: LexborNode) -> tuple[str, ...]:
    """Those that say what the element is, rather than how it looks or which build made it."""
    return _telling(attribute(node, "class"))


@lru_cache(maxsize=8192)
def _telling(classes: str) -> tuple[str, ...]:
    # Beside a styled component's name stands a class of random letters.
    own = re.sub(r"(?<!\S)[a-zA-Z]{5,7}(?!\S)", "", classes) if re.search(r"\bsc-", classes) else classes
    lasting = filter(_is_lasting, own.split())
    return tuple(name for name in lasting if not _LAYOUT.fullmatch(name) and not _STATE.fullmatch(name))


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
    if label := label_before(node):
        yield 3, f"{'dt' if node.tag == 'dd' else 'th'}:lexbor-contains('{label}') + {node.tag}"
    yield 4, _positioned(node)
    # Where a sale puts the former price first, what is paid is the last.
    if any(elder.tag == node.tag for elder in _elder_siblings(node)):
        yield 5, f"{node.tag}:last-of-type"
    if between:
        yield 5, f"{_positioned(between[-1])} {node.tag}"
        yield 6, " > ".join(map(_positioned, [*reversed(between[:_NEAR_ANCESTORS]), node]))


def selector_for(page: LexborNode, nodes: Sequence[LexborNode]) -> str | None:
    """A selector that finds exactly these elements in the page. One by position is the last resort."""
    wanted = ids_of(nodes)
    for scopes in (_named_scopes(nodes[0]), _scopes_by_position(nodes)):
        wider = []
        for selector in dict.fromkeys(scopes):
            found = page.css(selector)
            if (found_ids := ids_of(found)) == wanted:
                return selector
            if found_ids > wanted:
                wider.append((selector, [node for node in found if node.mem_id not in wanted]))
        for selector, others in sorted(wider, key=lambda scope: len(scope[1]))[:_SCOPES_NARROWED]:
            if narrowed := _narrowed(page, selector, nodes, others):
                return narrowed
    return None


def most(things: Sequence[Any], test: Callable[[Any], object]) -> bool:
    return sum(bool(test(thing)) for thing in things) >= 0.8 * len(things)


def having_text(node: LexborNode) -> str | None:
    """The pseudo-class that finds an element by its own words."""
    words = max(re.split(r"[\s\xa0]{2,}|[\n\t\xa0'\\@,\d]", node.text(deep=False)), key=len).strip()
    return f":lexbor-contains('{words}')" if words and len(words) <= _LONGEST_QUOTE else None


def _named_scopes(node: LexborNode) -> Iterator[str]:
    tag, parent = str(node.tag), node.parent
    named = [name if name[0] == "#" else tag + name for name in names(node) if name != tag]
    marked = [f"{tag}[{name}]" for name in node.attributes if re.fullmatch(r"data-[a-z-]+|itemscope", name)]
    yield from named + marked
    yield from (f"{name} > {tag}" for name in (names(parent) if parent else []))
    places = [name for ancestor in islice(ancestors(node), _NEAR_ANCESTORS) for name in names(ancestor)]
    yield from (f"{place} {own}" for place in places for own in [*named, *marked, tag])
    yield from (f"{tag}.{name}" for name in attribute(node, "class").split() if _is_dull(name, node))
    yield from (tag, f"{parent and parent.tag} > {tag}")
    path = tag
    for ancestor in islice(ancestors(node), _FAR_ANCESTORS):
        yield from (f"{name} > {path}" for name in names(ancestor)[:2])
        path = f"{ancestor.tag} > {path}"


def _scopes_by_position(nodes: Sequence[LexborNode]) -> Iterator[str]:
    node, path = nodes[0], str(nodes[0].tag)
    shared = ids_of(ancestors(nodes[-1]))
    for ancestor in islice(ancestors(node), MAX_DEPTH):
        if ancestor.tag == "body":
            break
        yield from (f"{name} > {path}" for name in names(ancestor)[:1])
        path = f"{_positioned(ancestor) if ancestor.mem_id in shared else ancestor.tag} > {path}"
    yield f"body > {path}"


def _narrowed(
    page: LexborNode, scope: str, nodes: Sequence[LexborNode], others: Sequence[LexborNode]
) -> str | None:
    """The scope with the few conditions that shut the other elements out."""
    wanted, left = ids_of(nodes), ids_of(others)
    shut_out = {}
    for condition in dict.fromkeys(_conditions(nodes[0], others)):
        if (found := ids_of(page.css(scope + condition))) == wanted:
            return scope + condition
        if found > wanted:
            shut_out[condition] = left - found
    for _ in range(_MOST_CONDITIONS if shut_out else 0):
        condition = max(shut_out, key=lambda each: len(shut_out[each] & left))
        scope, left = scope + condition, left - shut_out[condition]
        if not left:
            return scope
    return None


def _conditions(node: LexborNode, others: Sequence[LexborNode]) -> Iterator[str]:
    """A row is known by its heading or link before its price, which it loses when it sells out."""
    inner = list(islice(descendants(node), 1, 40))
    for each in sorted(inner, key=lambda each: (not re.fullmatch(r"h\d", each.tag or ""), each.tag != "a")):
        for step in [*names(each)[:1], *_link_stem(each), str(each.tag)]:
            if "price" not in step.lower():
                yield f":has({step})"
    yield from (f":not({name})" for other in others[:6] for name in names(other)[:3] if name != other.tag)
    yield from (":not(:has(> th))", ":not(:has(> [colspan]))", ":not(:has(table))", ":not(:first-child)")
    if node.tag == "tr":
        yield from (f":has(> td:nth-child({place}))" for place in (2, len(children(node))))
    yield from (f":nth-child(n+{sum(1 for _ in _elder_siblings(node)) + 1})", ":not(:last-child)")


def _link_stem(node: LexborNode) -> list[str]:
    """The part of a link that says what kind of page it leads to, such as `thread.php?` or `/product/`."""
    address = re.sub(r"^\w*:?//[^/]*", "", attribute(node, "href"))
    found = re.search(r"[?&][a-z_]+=(?=\d)|[a-z_-]{3,}(\.\w+\?|/)", address, re.IGNORECASE)
    return [f"a[href*='{found[0]}']"] if found and node.tag == "a" else []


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


def label_before(node: LexborNode) -> str:
    """The words of the <th> or <dt> that names a cell or a definition."""
    label = next(_elder_siblings(node), None) if node.tag in ("td", "dd") else None
    text = own_text(label) if label and label.tag in ("th", "dt") else ""
    return text if re.fullmatch(r"[\w .:()/-]{1,40}", text) else ""


def _positioned(node: LexborNode) -> str:
    return f"{node.tag}:nth-of-type({1 + sum(elder.tag == node.tag for elder in _elder_siblings(node))})"
