"""Whether an element leads on by a script, where a link would have an address."""

import re
from enum import IntEnum

from selectolax.lexbor import LexborNode

from scrapewatch.reading.page import is_disabled

_DOES_NOTHING = re.compile(r"#?|(javascript:)?\s*(void\s*\(?0\)?|return false)?\s*;?", re.IGNORECASE)
_ROUTE = re.compile(r"#[/!]|#.*[\d=]")


class ScriptSign(IntEnum):
    """From the weakest to the strongest. A script can listen to any element without the page showing it."""

    NONE = 0
    NO_LINK = 1
    EMPTY_LINK = 2
    HANDLER = 3


def script_sign(node: LexborNode) -> ScriptSign:
    if is_disabled(node):
        return ScriptSign.NONE
    href = (node.attrs.get("href") or "").strip()
    has_handler = node.tag in ("button", "input") or not _DOES_NOTHING.fullmatch(
        node.attrs.get("onclick") or ""
    )
    if _DOES_NOTHING.fullmatch(href):
        without_handler = ScriptSign.EMPTY_LINK if "href" in node.attrs else ScriptSign.NO_LINK
        return ScriptSign.HANDLER if has_handler else without_handler
    is_script = href.lower().startswith("javascript:") or _ROUTE.match(href)
    return ScriptSign.HANDLER if is_script or (href.startswith("#") and has_handler) else ScriptSign.NONE
