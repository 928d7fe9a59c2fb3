"""The other tools' selectors and paths, as ours."""

import json
import re

from scrapewatch.sources.types import xpath_in

_JSON_STEP = re.compile(
    r"""\s*(?:\.?\[(?P<index>-?\d+|\*|)\]
            |\.?\[(?P<quote>["'])(?P<quoted>[^"'\\]*)(?P=quote)\]
            |\."(?P<dotted>[^"\\]*)"
            |\.(?P<name>[^\W\d][\w-]*))(?:\s*\|(?=\s*\.))?""",
    re.VERBOSE,
)
_PREFIXED_NAME = re.compile(r"""('[^']*'|"[^"]*")|(?:\b\w[\w-]*|\*):([^\W\d][\w.-]*+)(?!\()""")
_ROW_OF_A_TABLE = re.compile(r"(?<!tbody)(?<!tbody )>\s*tr\b")
_NTH_NAMED = re.compile(r"""(\w+)\[(\w+)=("[^"]*")\] >> nth=(\d+)""")


def from_json_path(path: str) -> str | None:
    """None for anything but names, indexes and wildcards: `.items[].name`, `$.items[0]['unit price']`."""
    rest, steps = path.strip().removeprefix("$"), ["@"]
    while rest not in ("", "."):
        if not (step := _JSON_STEP.match(rest)):
            return None
        name, rest = step["name"] or step["dotted"] or step["quoted"] or "", rest[step.end() :]
        if step["index"] is None:
            steps.append(f".{name if name.isascii() and name.isidentifier() else json.dumps(name)}")
        elif step["index"] not in ("", "*"):
            steps.append(f"[{step['index']}]")
        elif rest:
            steps.append(".not_null([*], *)[*]")  # Their wildcard goes through an object's values too.
    return "json:" + "".join(steps).removeprefix("@.")


def from_xpath(expression: str) -> str:
    """A prefix stood for a namespace that the job declared, so the name alone must do."""
    plain = _PREFIXED_NAME.sub(lambda found: found[1] or f"*[local-name()='{found[2]}']", expression)
    return plain if xpath_in(plain) else f"xpath:{plain}"


def from_css(selector: str) -> str:
    """Their parsers put no `tbody` around a table's rows."""
    css = selector.replace(":-soup-contains(", ":contains(")
    with_tbody = _ROW_OF_A_TABLE.sub("> tbody > tr", css)
    return css if with_tbody == css else f"{css}, {with_tbody}"


def from_playwright(selector: str) -> str:
    """For a step."""
    if nth := _NTH_NAMED.fullmatch(selector):
        return f"(//{nth[1].lower()}[@{nth[2]}={nth[3]}])[{int(nth[4]) + 1}]"
    engine, _, rest = selector.partition("=")
    if engine == "text":
        return "text:" + rest.strip("'\"")
    if engine == "xpath":
        return from_xpath(rest)
    css = selector.removeprefix("css=").removesuffix(" >> nth=0")
    return re.sub(r":has-text\((.*?)\)", r":lexbor-contains(\1 i)", css)
