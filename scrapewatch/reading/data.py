"""The data that a page carries for programs: JSON-LD, and the state in its scripts. No script is run."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from html import unescape
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=Decimal, strict=False)
_ASSIGNMENT = re.compile(
    r"""(?:(?<![\w$])([A-Za-z_$][\w$]{0,80})|\[["']([\w$]{1,80})["']\])\s{0,9}=\s{0,9}"""
    r"""(?=[\[{]|JSON\.parse\(|\(function ?\()"""
)
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_TOKEN = re.compile(
    rf"{_STRING}|void 0|![01]|-?[\d.][\w.+-]*|[A-Za-z_$][\w$]*+(?!\s*:)|[\w$]+|[\[\]{{}}]", re.DOTALL
)
_CALLED_FUNCTION = re.compile(r"\(function ?\(([\w$,]*)\) ?\{.*?return ?(?=\{)", re.DOTALL)
_CONSTANTS = {"void 0": "null", "undefined": "null", "!0": "true", "!1": "false"}
_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef")
_MOST_TRIES = 40
"""To read a value in one script."""

_LD_START = re.compile(r'(?<!CDATA)\[\s*\{|\{\s*(?:"|&quot;)')
_TRAILING_COMMA = re.compile(r",\s*(?=[]}])")
_COMMENT_LINE = re.compile(r"^[ \t]*//.*", re.MULTILINE)
_BARE_PRICE = re.compile(r'(rice"\s*:\s*)(\d(?:[\d.,]*\d)?)')
_MAX_REPAIRED_LENGTH = 50_000

_VALUE_START = re.compile(
    r"""[=(:,]\s?(?=\[?\{\s{0,40}"[^"]{1,60}"\s?:|JSON\.parse\()|__NUXT__ ?= ?(?=\(function)"""
    r"""|(?:[=(]|return)\s?(?=\[?\{\s{0,40}'?\w{1,60}'?\s?:)"""
)
_STREAMED = re.compile(r"""\s*self\.__next_f\.push\(\[\d+,\s?(?=")""")
_JSON_ATTRIBUTE = re.compile(r"""=(?:"(\[?\{\s*&(?:quot|#0?34|#x22);[^"]*)"|'(\[?\{\s*"[^']*)')""")
_FLAT_OBJECT = re.compile(r"\{[^{}]{12,1500}\}")
_PLAIN_PAIR = re.compile(r"""(?<!\w)(\w+)["']?\s*:\s*(?:"([^"]*)"|'((?:[^'\\]|\\.)*)'|([\d.]+)\s*[,}])""")


def json_ld(page: LexborHTMLParser) -> list[Any]:
    """The value of each JSON-LD script, or None for one that is past repair."""
    return [_lenient_json(script.text()) for script in page.css('script[type*="ld+json" i]')]


def things_by_type(page: LexborHTMLParser) -> dict[str, list[dict[str, Any]]]:
    """What the page's JSON-LD describes, in a list for each `@type`."""
    things: dict[str, list[dict[str, Any]]] = {}
    with suppress(RecursionError):
        for thing in _things(json_ld(page)):
            things.setdefault(_type_of(thing), []).append(thing)
    return things


def script_data(page: LexborHTMLParser) -> dict[str, Any]:
    """JSON by its script's id, a variable's value by its name, and JSON-LD in a list for each `@type`."""
    data = dict(_in_attributes(page))
    unnamed = []
    for script in _scripts(page):
        kind, code = (script.attrs.get("type") or "").lower(), script.text()
        with suppress(ValueError, RecursionError):
            if "json" in kind and script.id:
                data[script.id] = _json_of(script)
            elif "json" in kind:
                unnamed.append(_json_of(script))
            elif not kind or "javascript" in kind or kind == "module":
                # A variable is often made empty first, and filled by a later script.
                data |= {variable: value for variable, value in _variables(code) if value}
    if unnamed:
        data["json"] = unnamed
    return data | things_by_type(page)


def state_mentioning(word: str, page: LexborHTMLParser, html: str) -> Iterator[Any]:
    """The values, named or not, in those of the page's attributes and scripts that hold `word`."""
    for found in _JSON_ATTRIBUTE.finditer(html):
        if word in found[0]:
            yield from _values(unescape(found[1] or found[2]), word)
    stream = []
    for script in _scripts(page):
        code = script.text()
        with suppress(ValueError, RecursionError):
            if piece := _STREAMED.match(code):
                # Next.js sends its data as one text, cut at any place.
                stream.append(_DECODER.raw_decode(code, piece.end())[0])
            elif word in code and script.id == "__NUXT_DATA__":
                yield _json_of(script)
            elif word in code:
                yield from _values(code, word)
    yield from _values("".join(stream), word)


def objects_in(value: Any, but: Collection[str] = ()) -> Iterator[dict[str, Any]]:
    """Every object within a value once, in the order written, but for those under the keys in `but`."""
    pending, seen = [value], set()
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict):
                yield value
                value = [inner for key, inner in value.items() if key not in but]
            pending += reversed(value)


def _lenient_json(text: str) -> Any:
    """Shops build JSON-LD by hand: it comes in comments, with raw line breaks, stray commas and bare quotes."""
    if not (start := _LD_START.search(text)):
        return None
    text = text[start.start() :]
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text)[0]
    if '"' not in text:
        text = text.replace("&quot;", '"')
    tidied = _TRAILING_COMMA.sub("", _COMMENT_LINE.sub("", text)).replace("\\'", "'")
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(tidied)[0]
    # A text that was cut short is not repaired: its `"price": 12` may have been 129.
    if len(text) <= _MAX_REPAIRED_LENGTH and text.rstrip("; \t\r\n").endswith(("}", "]")):
        from json_repair import repair_json  # noqa: PLC0415 - few pages need it

        with suppress(ValueError, RecursionError):
            return _DECODER.decode(repair_json(_BARE_PRICE.sub(r'\1"\2"', text)))
    return None


def _scripts(page: LexborHTMLParser) -> list[LexborNode]:
    return page.css('script:not([src], [type*="ld+json" i])')


def _json_of(script: LexborNode) -> Any:
    value = _DECODER.decode(script.text())
    return _unflattened(value) if script.id == "__NUXT_DATA__" else value


def _values(code: str, word: str) -> Iterator[Any]:
    """The objects and lists that are written out in a script."""
    code = f"={code.lstrip()}"
    done = position = tries = 0
    while tries < _MOST_TRIES and (start := _VALUE_START.search(code, position)):
        position = start.end()
        try:
            value, end = _DECODER.raw_decode(code, position)
        except (ValueError, RecursionError):
            tries += 1
            try:
                value, end = _value_at(code, position)
            except (ValueError, RecursionError):
                continue
            yield from _flat_objects(code[position:end], word)
        yield from _flat_objects(code[done:position], word)
        if code.find(word, position, end) >= 0:
            yield value
        done = position = end
    yield from _flat_objects(code[done:], word)


def _flat_objects(code: str, word: str) -> Iterator[dict[str, str]]:
    """Calls for analytics mix in expressions, at which a parser of literals stops. Their plain values are read."""
    for literal in _FLAT_OBJECT.findall(code) if word in code else ():
        if word in literal:
            yield {key: "".join(value) for key, *value in _PLAIN_PAIR.findall(literal)}


def _in_attributes(page: LexborHTMLParser) -> Iterator[tuple[str, Any]]:
    """Some frameworks hand the state to their script in an attribute of the element that it fills."""
    for name in ("data-page", "data-props", "data-react-props"):
        with suppress(ValueError, RecursionError):
            if texts := [node.attrs[name] or "" for node in page.css(f"[{name}^='{{']")]:
                yield name.replace("-", "_"), _DECODER.decode(max(texts, key=len))


def _things(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        yield from (thing for each in value for thing in _things(each))
    elif isinstance(value, dict):
        if "@type" in value:
            yield value
        yield from _things([value.get("@graph"), value.get("mainEntity")])


def _type_of(thing: dict[str, Any]) -> str:
    kind = thing["@type"]
    return str(kind[0] if isinstance(kind, list) and kind else kind).rpartition("/")[2]


def _variables(code: str) -> Iterator[tuple[str, Any]]:
    done = 0
    for found in islice(_ASSIGNMENT.finditer(code), _MOST_TRIES):
        if found.start() >= done:
            with suppress(ValueError, RecursionError):
                value, done = _value_at(code, found.end())
                yield found[1] or found[2], value


def _value_at(code: str, start: int) -> tuple[Any, int]:
    """With the place where it ends."""
    if code.startswith("JSON.parse(", start):
        if not (text := _TOKEN.match(code, start + len("JSON.parse("))) or text[0][0] not in "'\"":
            raise ValueError("the JSON is not written out")
        return _DECODER.decode(_literal(f"[{text[0]}]", 0, {})[0][0]), text.end()
    if code[start] == "(":
        return _returned(code, start)
    try:
        return _DECODER.raw_decode(code, start)
    except ValueError:
        return _literal(code, start, {})


def _returned(code: str, start: int) -> tuple[Any, int]:
    """Nuxt 2 writes each repeated value once, as an argument of a function that returns the data."""
    if not (function := _CALLED_FUNCTION.match(code, start)):
        raise ValueError("the function returns no object")
    _, end = _spelled_out(code, function.end(), {})
    given = code[code.index("(", end) + 1 :].rstrip(" );\r\n")
    arguments, _ = _literal(f"[{given}]", 0, {})
    spelled = (json.dumps(each, default=float) for each in arguments)
    variables = dict(zip(function[1].split(","), spelled, strict=False))
    return _literal(code, function.end(), variables)[0], len(code)


def _literal(code: str, start: int, variables: dict[str, str]) -> tuple[Any, int]:
    import chompjs  # noqa: PLC0415  (Most pages hold plain JSON, and most sources read no scripts.)

    text, end = _spelled_out(code, start, variables)
    return chompjs.parse_js_object(text, loader=_DECODER.decode), end


def _spelled_out(code: str, start: int, variables: dict[str, str]) -> tuple[str, int]:
    """The object or list that opens at `start`, with values in place of `!0`, `undefined` and the variables."""
    values, pieces, depth, done = _CONSTANTS | variables, [], 0, start
    for token in _TOKEN.finditer(code, start):
        pieces += [code[done : token.start()], values.get(token[0], token[0])]
        done, depth = token.end(), depth + (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if not depth:
            return "".join(pieces), done
    raise ValueError("the value is not closed")


def _unflattened(values: Any) -> Any:
    """Nuxt 3 writes one flat list, in which objects and lists hold the positions of their members."""
    built: dict[int, Any] = {}

    def at(position: Any) -> Any:
        if type(position) is not int or not 0 <= position < len(values):
            return None
        if position not in built:
            built[position] = None  # Where the data holds itself.
            built[position] = build(values[position])
        return built[position]

    def build(value: Any) -> Any:
        match value:
            case dict():
                return {name: at(member) for name, member in value.items()}
            case [str(kind), inner] if kind in _WRAPPERS:
                return at(inner)
            case ["Date", str(moment)]:
                return moment
            case [str(), *members] | [*members]:
                return list(map(at, members))
        return value

    return at(0) if isinstance(values, list) else values
