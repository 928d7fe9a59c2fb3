"""Pages that answer 200 but stand between us and the page that we asked for."""

import re
from collections.abc import Collection

from scrapewatch.formats.documents import parse_html
from scrapewatch.model.errors import DriftError
from scrapewatch.reading.page import NOTICE_WORDS, Notice

ADVICE: dict[Notice, str] = {
    "CAPTCHA": "the site does not want robots now; raise `delay`, or ask its owner",
    "maintenance": "try again later",
    "fault": "try again later, or tell the site's owner",
    "login": "add or check the source's `[login]`",
}

_CHALLENGES = ".g-recaptcha, .h-captcha, .cf-turnstile, #challenge-form, [id*=captcha i], [src*=captcha i]"
# A shop's ordinary page can mention any of these words, or carry a login form; an obstacle has little else.
LONGEST_OBSTACLE = 1500


def obstacle_in(html: str, harmless: Collection[str] = ()) -> Notice | None:
    """Ask this only of a page that lacks what was expected of it. The site's good pages say `harmless` too."""
    try:
        tree = parse_html(html, "the page")
    except DriftError:
        return None
    tree.strip_tags(["script", "style", "template"])
    text = " ".join(tree.text(separator=" ").split(maxsplit=LONGEST_OBSTACLE)).lower()
    is_bare = len(text) <= LONGEST_OBSTACLE
    if not is_bare:
        text = " ".join(node.text() for node in tree.css("title, h1")).lower()
    for obstacle, words in NOTICE_WORDS.items():
        if any(found[0] not in harmless for found in words.finditer(text)):
            return obstacle
    if tree.css_first("input[type=password i]") and (is_bare or re.search(r"(log|sign) ?in", text)):
        return "login"
    return "CAPTCHA" if is_bare and tree.css_first(_CHALLENGES) else None
