"""A project's TOML: written short and aligned, or edited with its comments left in place."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable, Item, Table

Setting = tuple[str | int, ...]
"""Its keys from the top of the file, such as `("fields", "price", "select")` or `("alerts", 0, "when")`."""

_FIRST_KEYS = (
    "url",
    "urls",
    "file",
    "door",
    "steps",
    "format",
    "encoding",
    "locale",
    "rows",
    "skip",
    "siblings",
    "spans",
    "key",
    "keep",
    "track",
    "unsure",
)
_FIRST_TABLES = ("fields", "pages", "expect")
_LISTS_OF_TABLES = ("alerts", "compare", "digests")
# Comments by which `_tidied` finds the lines that an edit touched.
_ADDED, _EMPTIED = "# scrapewatch: added key", "# scrapewatch: emptied table"


def written(settings: Mapping[str, Any], comments: Sequence[str] = ()) -> str:
    """Empty settings are left out."""
    said = {key: settings[key] for key in (*_FIRST_KEYS, *_FIRST_TABLES, *settings) if settings.get(key)}
    alerts = said.pop("alerts", [])
    tables = {key: said.pop(key) for key in list(said) if isinstance(said[key], dict)}
    blocks = [
        [f"# {''.join(filter(str.isprintable, comment))}" for comment in comments],
        list(_lines(said)),
        *([f"[{key}]", *_lines(table)] for key, table in tables.items()),
        *(["[[alerts]]", *_lines(rule)] for rule in alerts),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def edited(text: str, edits: Mapping[Setting, Any]) -> str:
    """A value of None takes its setting out, and a place past the end of a list adds to it."""
    line_end = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n")
    for setting, value in edits.items():
        document = tomlkit.parse(text)
        if _needs_heading(document, setting, value):
            text = f"{text.rstrip()}\n\n{_with_heading(setting, value)}\n".lstrip()
        else:
            _put(document, setting, value)
            text = _tidied(tomlkit.dumps(document))
    return text.replace("\n", line_end)


def _tidied(text: str) -> str:
    """tomlkit counts the comments above a heading to the table before it. They stay with their heading."""
    lines = text.split("\n")
    for place in reversed(range(len(lines))):
        if lines[place].endswith(_ADDED):
            _move_up(lines, place)
        elif lines[place].endswith(_EMPTIED):
            has_gap_above = place > 0 and not lines[place - 1]
            del lines[place - has_gap_above : place + 1]
    return "\n".join(lines)


def _move_up(lines: list[str], place: int) -> None:
    """Puts an added key below the table's last one, and in line with it."""
    key, _, value = lines.pop(place).removesuffix(_ADDED).rstrip().partition(" = ")
    above = place
    while above and lines[above - 1].strip()[:1] in ("", "#"):
        above -= 1
    if not above:
        lines.insert(place, f"{key} = {value}")
        return
    # Before a heading, tomlkit leaves a gap of its own.
    if above < place < len(lines) - 1 and not lines[place]:
        del lines[place]
    lines.insert(above, f"{key.ljust(lines[above - 1].find(' = '))} = {value}")


def _needs_heading(document: Any, setting: Setting, value: Any) -> bool:
    """Whether the value is a new `[table]`, `[channels.NAME]` or `[[table]]`, which goes at the file's end."""
    if not isinstance(value, dict):
        return False
    match setting:
        case [key]:
            return key not in document and key in _FIRST_TABLES
        case [key, int(place)] if key in _LISTS_OF_TABLES:
            return key not in document or (isinstance(document[key], AoT) and place >= len(document[key]))
        case ["channels", name]:
            channels = document.get("channels", {})
            return name not in channels and all(isinstance(each, Table) for each in channels.values())
    return False


def _with_heading(setting: Setting, table: Mapping[str, Any]) -> str:
    name = ".".join(_key(key) for key in setting if isinstance(key, str))
    heading = f"[[{name}]]" if isinstance(setting[-1], int) else f"[{name}]"
    return "\n".join([heading, *_lines(table)])


def _put(table: Any, setting: Sequence[str | int], value: Any) -> None:
    key, *rest = setting
    is_there = key < len(table) if isinstance(key, int) else key in table
    if not is_there:
        if value is not None:
            _add(table, key, _nested(rest, value))
    elif rest and isinstance(table[key], str):
        # A selector alone is short for a table that has only `select`.
        said = {"select": str(table[key])} | {rest[0]: value}
        table[key] = _item({name: each for name, each in said.items() if each is not None})
    elif rest:
        _put(table[key], rest, value)
    elif value is None:
        _remove(table, key)
    elif isinstance(table[key], Table) and isinstance(value, dict):
        for inner in [*(name for name in table[key] if name not in value), *value]:
            _put(table[key], [inner], value.get(inner))
    else:
        table[key] = _item(value)


def _nested(keys: Sequence[str | int], value: Any) -> Any:
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _add(table: Any, key: str | int, value: Any) -> None:
    if isinstance(key, int):
        table.append(_item(value))
    elif isinstance(table, InlineTable):
        table[key] = _item(value)
    else:
        table[key] = _item(value).comment(_ADDED)


def _remove(table: Any, key: str | int) -> None:
    inner = table[key]
    if isinstance(inner, Table) and not inner.is_super_table():
        for name in list(inner):
            del inner[name]
        inner.comment(_EMPTIED)
    else:
        del table[key]


def _lines(table: Mapping[str, Any]) -> Iterator[str]:
    width = max((len(_key(key)) for key in table), default=0)
    return (f"{_key(key):{width}} = {_spelled(value)}" for key, value in table.items())


def _key(key: str) -> str:
    return tomlkit.key(key).as_string()


def _item(value: Any) -> Item:
    return tomlkit.value(_spelled(value))


def _spelled(value: Any) -> str:
    match value:
        case {"select": selector, **others} if not others:
            return _spelled(selector)
        case dict():
            return f"{{ {', '.join(f'{_key(key)} = {_spelled(each)}' for key, each in value.items())} }}"
        case str() if ("\\" in value or '"' in value) and "'" not in value and value.isprintable():
            return f"'{value}'"
        case list():
            return f"[{', '.join(map(_spelled, value))}]"
        case str() | bool():
            return tomlkit.item(value).as_string()
        case _:
            return str(value)
