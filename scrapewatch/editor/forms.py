"""Between a form and a TOML file: what each input shows, which edits a sent form asks for, and where a mistake goes.

An input is named by its setting's path, such as `alerts.0.target`. A form that lacks an input leaves its setting
alone, and an empty input takes it out.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Request

from scrapewatch.assist.source_text import Setting
from scrapewatch.model.errors import ScrapewatchError, SettingsError
from scrapewatch.model.secrets import VARIABLE

_NEW_ROW = 1_000_000


class Input(NamedTuple):
    shown: Callable[[Any], list[str]]
    """From a setting's value to the input's."""
    said: Callable[[list[str]], Any]
    """And back, from values that are not empty. Raises ValueError with what is wrong."""


def _several(value: Any) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else [str(value)]


def _number(text: str) -> int | Decimal | str:
    """What is no number stays as it was typed, for the setting's own check to name."""
    if re.fullmatch(r"\d{1,15}", text):
        return int(text)
    return Decimal(text.replace(",", ".")) if re.fullmatch(r"\d{1,15}(\.\d{1,15}|,\d\d?)", text) else text


def _pairs(text: str) -> dict[str, str]:
    parts = [part.partition("=") for part in re.split(r"[,;](?=[^,;=]*=)", text)]
    if not all(name.strip() and value.strip() for name, _, value in parts):
        raise ValueError("should be a name, `=` and a value; put commas between several")
    return {name.strip(): value.strip() for name, _, value in parts}


def _shown_pairs(value: Any) -> list[str]:
    if not isinstance(value, dict):
        return [str(value)]
    return [", ".join(f"{name} = {each}" for name, each in value.items())] if value else []


def _rates(text: str) -> Any:
    return {name: _number(rate) for name, rate in _pairs(text).items()} if "=" in text else text


def _variable(typed: list[str]) -> str:
    name = typed[0].strip("${}")
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,79}", name):
        raise ValueError(
            "give the name of an environment variable in capitals, such as CHAT_URL, and not its value"
        )
    return f"${{{name}}}"


def _variable_name(value: Any) -> list[str]:
    found = VARIABLE.fullmatch(str(value))
    return [found[1]] if found else []


def _split(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]


TEXT = Input(lambda value: [str(value)], lambda typed: typed[0])
NUMBER = Input(lambda value: [str(value)], lambda typed: _number(typed[0]))
TICKS = Input(_several, list)
WORDS = Input(lambda value: [", ".join(_several(value))], lambda typed: _split(typed[0], ","))
LINES = Input(lambda value: ["\n".join(_several(value))], lambda typed: _split(typed[0], "\n"))
PAIRS = Input(_shown_pairs, lambda typed: _pairs(typed[0]))
RATES = Input(_shown_pairs, lambda typed: _rates(typed[0]))
CHOICE = Input(lambda value: [json.dumps(value)], lambda typed: json.loads(typed[0]))
"""Each option's value is JSON, so that one list can offer `true`, `false` and nothing."""
SECRET = Input(_variable_name, _variable)
"""Only a variable's name. Anything else that the file says is not shown, and stays."""


def tick(value: Any) -> Input:
    return Input(lambda said: ["on"] if said == value else [], lambda _: value)


@dataclass
class Form:
    values: dict[str, list[str]] = field(default_factory=dict)
    mistakes: dict[str, list[str]] = field(default_factory=dict)
    """By input or by row; under "" those that have no place."""

    def one(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def refuse(self, name: str, mistake: str) -> None:
        self.mistakes.setdefault(name, []).append(mistake)


async def _sent(request: Request) -> Form:
    form = Form()
    for name, value in (await request.form(max_fields=20_000)).multi_items():
        texts = form.values.setdefault(name, [])
        if isinstance(value, str) and value.strip():
            texts.append(value.replace("\r\n", "\n").strip())
    return form


SentForm = Annotated[Form, Depends(_sent)]


@dataclass(frozen=True)
class Layout:
    """Which settings a form has inputs for."""

    inputs: Mapping[str, Input]
    lists: Mapping[str, Mapping[str, Input]] = field(default_factory=dict)
    """Such as `[[alerts]]`. The input of that name lists the rows: an old one by its place, a new one otherwise."""
    tables: Mapping[str, Mapping[str, Input]] = field(default_factory=dict)
    """The same for rows that have a `name`, such as `[channels.NAME]`."""
    implied: Mapping[str, list[str]] = field(default_factory=dict)
    """The lists that hold where the file is silent."""

    def form_of(self, settings: Mapping[str, Any]) -> Form:
        form = Form(dict(_shown(self.inputs, {**self.implied, **settings}, "")))
        for key, inputs in {**self.lists, **self.tables}.items():
            rows = self._rows(key, settings)
            form.values[key] = [str(place) for place in range(len(rows))]
            for place, (name, row) in enumerate(rows):
                form.values |= {f"{key}.{place}.name": [str(name)]} if key in self.tables else {}
                form.values |= dict(_shown(inputs, row, f"{key}.{place}."))
        return form

    def edits(self, settings: Mapping[str, Any], form: Form) -> dict[Setting, Any]:
        """Only what differs, so that the rest of the file stays as the user wrote it."""
        edits = dict(_edits(self.inputs, {**self.implied, **settings}, form, ""))
        edits |= {(key,): [] for key in self.implied if edits.get((key,), True) is None}
        for key, inputs in {**self.lists, **self.tables}.items():
            if key in form.values:
                edits |= self._row_edits(key, inputs, settings, form)
        if form.mistakes:
            raise SettingsError()
        return edits

    def place(self, error: ScrapewatchError, form: Form) -> None:
        """Puts each of the error's mistakes beside the input that it is about."""
        for mistake in error.args:
            text = re.sub(r"^\S+\.toml: ", "", mistake, flags=re.IGNORECASE)
            place, _, message = text.partition(": ")
            name = self._input_at(place.split("."), message, form) if message else ""
            if message.endswith(f"needs `{name.rpartition('.')[2]}`"):
                message = "fill this in"
            form.refuse(name, message if name else mistake)
        if error.advice:
            form.refuse("", error.advice)

    def _input_at(self, path: list[str], message: str, form: Form) -> str:
        rows = form.all(path[0])
        if path[1:] and path[0] in self.lists and path[1].isdigit() and int(path[1]) <= len(rows):
            path[1] = rows[int(path[1]) - 1]
        elif path[1:] and path[0] in self.tables:
            path[1] = next((row for row in rows if form.one(f"{path[0]}.{row}.name") == path[1]), path[1])
        # A rule between a row's keys names the key in its text.
        inner = re.findall(r"^(\w+):|needs `(\w+)`", message)
        names = [".".join([*path, "".join(each)]) for each in inner] + [".".join([*path, "select"])]
        names += [".".join(path[:length]) for length in range(len(path), 0, -1)]
        rows_there = {f"{path[0]}.{row}" for row in rows}
        is_of_rows = path[0] in self.lists or path[0] in self.tables
        known = (form.values.keys() - ({path[0]} if is_of_rows else set())) | rows_there
        return next((name for name in names if name in known), "")

    def _rows(self, key: str, settings: Mapping[str, Any]) -> list[tuple[str | int, Any]]:
        rows: list[tuple[str | int, Any]]
        rows = list(settings.get(key, {}).items() if key in self.tables else enumerate(settings.get(key, [])))
        return [(name, {"select": row} if isinstance(row, str) else row) for name, row in rows]

    def _row_edits(
        self, key: str, inputs: Mapping[str, Input], settings: Mapping[str, Any], form: Form
    ) -> dict[Setting, Any]:
        old = {str(place): row for place, row in enumerate(self._rows(key, settings))}
        edits: dict[Setting, Any] = {}
        for number, row in enumerate(form.all(key)):
            name, said = old.get(row, (_NEW_ROW + number, {}))
            changes = dict(_edits(inputs, said, form, f"{key}.{row}."))
            if row in old:
                edits |= {(key, name, *path): value for path, value in changes.items()}
                continue
            if key in self.tables:
                name = form.one(f"{key}.{row}.name")
                if not name or name in settings.get(key, {}) or (key, name) in edits:
                    form.refuse(f"{key}.{row}.name", "should be a name that no other has")
            edits[key, name] = _as_table(changes)
        # From the last to the first, since those behind a removed row move up.
        return edits | {
            (key, name): None for row, (name, _) in reversed(old.items()) if row not in form.all(key)
        }


def _as_table(changes: Mapping[Setting, Any]) -> dict[str | int, Any]:
    table: dict[str | int, Any] = {}
    for (*outer, last), value in changes.items():
        inner = table
        for key in outer:
            inner = inner.setdefault(key, {})
        inner[last] = value
    return table


def _path(name: str) -> list[str]:
    """A step that holds a dot is written between bars."""
    return [quoted or plain for quoted, plain in re.findall(r"\|([^|]*)\||([^.]+)", name)]


def _at(settings: Any, path: Sequence[str]) -> Any:
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _shown(inputs: Mapping[str, Input], settings: Any, prefix: str) -> Iterator[tuple[str, list[str]]]:
    for name, kind in inputs.items():
        if (value := _at(settings, _path(name))) is not None:
            yield prefix + name, [text.strip() for text in kind.shown(value) if text.strip()]


def _edits(
    inputs: Mapping[str, Input], settings: Any, form: Form, prefix: str
) -> Iterator[tuple[Setting, Any]]:
    before = dict(_shown(inputs, settings, prefix))
    for name, kind in inputs.items():
        typed = form.values.get(prefix + name)
        if typed is None or sorted(typed) == sorted(before.get(prefix + name, [])):
            continue
        try:
            yield tuple(_path(name)), kind.said(typed) if typed else None
        except ValueError as error:
            form.refuse(prefix + name, str(error))
            if kind is SECRET:
                form.values[prefix + name] = []
