"""From what a source's file says to a `Source`, or to the list of all its mistakes."""

import copy
import os
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from scrapewatch.formats import FORMATS, format_of
from scrapewatch.model.errors import SettingsError
from scrapewatch.paging import paging_mistakes
from scrapewatch.sources.base import nearest, parse_toml, validated
from scrapewatch.sources.mistakes import Mistakes
from scrapewatch.sources.plan_rules import plan_mistakes
from scrapewatch.sources.source import Source, SourceSettings
from scrapewatch.sources.validation import common_mistakes

_NOT_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*\.", re.IGNORECASE)
_RESERVED_NAMES = ("changes", "run", "manifest")
_FORMAT_BY_SUFFIX = {"csv": "csv", "tsv": "csv", "xlsx": "csv", "json": "json", "xml": "xml"}


def parse_source(name: str, text: str) -> Source:
    file = f"scrapers/{name}.toml"
    return build_source(parse_toml(text, file), name=name, file=file)


def build_source(given: Mapping[str, Any], **identity: Any) -> Source:
    """`identity` is what `Source` has beyond its settings: name, file, and a Python source's code."""
    file = identity["file"]
    mistakes = [
        f"{file}: {mistake}"
        for mistake in filter(None, [name_mistake(identity["name"], for_windows=os.name == "nt")])
    ]
    if implied := _FORMAT_BY_SUFFIX.get(str(given.get("file")).rpartition(".")[2].lower()):
        given = {"format": implied, **given}
    common, options, misplaced = _split_by_format(given, file)
    mistakes += misplaced
    try:
        settings, left_out = validated(SourceSettings, common, file), set[str]()
    except SettingsError as error:
        mistakes += map(_with_hint, error.args)
        settings, left_out = _valid_remainder(common)
    identity |= {"options": options, "format_policy": FORMATS[settings.format].policy}
    source = Source.model_construct(settings.model_fields_set, **dict(settings), **identity)
    mistakes += [
        f"{file}: {key}: {message}"
        for key, message in _mistakes_between_keys(source)
        if not left_out & {*key.split(".")[-1:], *re.findall(r"`(\w+)`", message)}
    ]
    if mistakes:
        raise SettingsError(*mistakes)
    return source


def _split_by_format(given: Mapping[str, Any], file: str) -> tuple[dict[str, Any], Any, list[str]]:
    """The keys that every source has, the format's own keys as its `Options`, and what is wrong with those."""
    name = str(given.get("format", "html"))
    if name not in FORMATS:
        common, _, mistakes = _split_by_format({**given, "format": "html"}, file)
        return (
            common,
            None,
            [f"{file}: format: unknown format `{name}`{nearest(name, list(FORMATS))}", *mistakes],
        )
    chosen = FORMATS[name]
    owners = {key: other for other, each in reversed(FORMATS.items()) for key in each.Options.model_fields}
    own = {key: value for key, value in given.items() if key in chosen.Options.model_fields}
    common = chosen.with_defaults({key: value for key, value in given.items() if key not in owners})
    mistakes = [
        f'{file}: {key}: needs `format = "{owners[key]}"`'
        for key in given
        if key in owners and key not in own
    ]
    try:
        return common, validated(chosen.Options, own, file) if own else chosen.default_options(), mistakes
    except SettingsError as error:
        return common, chosen.default_options(), [*mistakes, *error.args]


def _mistakes_between_keys(source: Source) -> Mistakes:
    chosen = format_of(source)
    yield from chosen.mistakes(source)
    yield from plan_mistakes(source)
    yield from common_mistakes(source, chosen.check_selector, chosen.check_link)
    yield from paging_mistakes(source)


def name_mistake(name: str, for_windows: bool = True) -> str | None:
    """A new name must suit Windows everywhere, since the project may be checked out there."""
    if for_windows and _NOT_ON_WINDOWS.fullmatch(name):
        return f"`{name}` cannot name a file on Windows; choose another name"
    if name.lower() in _RESERVED_NAMES:
        return f"`{name}` cannot name a source, since data/{name}.json is taken; rename the file"
    if not re.fullmatch(r"[^\W_][\w.-]{0,79}", name):
        return "a source's name is up to 80 letters, digits, dots, `-` and `_`; rename the file"
    return None


def _with_hint(mistake: str) -> str:
    """In TOML, a key that is written below a [table] belongs to it."""
    found = re.search(r": [\w.]+\.(\w+): (unknown key|should be a table)", mistake)
    is_misplaced = found and found[1] in SourceSettings.model_fields
    return (
        f"{mistake}; if it is the source's own key, move it above the first [table]"
        if is_misplaced
        else mistake
    )


def _valid_remainder(given: Mapping[str, Any]) -> tuple[SourceSettings, set[str]]:
    """The settings without their wrong keys, and the names of those, so that the rest can be checked too."""
    remainder = copy.deepcopy(dict(given))
    left_out: set[str] = set()
    while True:
        try:
            return SourceSettings.model_validate(remainder), left_out
        except ValidationError as error:
            mistake = error.errors()[0]
        table, key = remainder, str(mistake["loc"][0])
        for inner in map(str, mistake["loc"][1:]):
            if not isinstance(table[key], dict) or inner not in table[key]:
                break
            table, key = table[key], inner
        del table[key]
        left_out |= {key, *re.findall(r"did you mean `(\w+)`", mistake["msg"])}
