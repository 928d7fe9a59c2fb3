"""Whatever in a job may be a secret becomes an environment variable, which the user then sets."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from typing import Any
from urllib.parse import unquote_plus

from scrapewatch.model.urls import is_secret_parameter, public_url

# Any other header may carry a key, whatever its name.
_OPEN_HEADERS = re.compile(
    r"accept(-language|-charset)?|content-type|cache-control|pragma|dnt|x-requested-with|origin"
    r"|connection|priority|upgrade-insecure-requests|sec-(fetch|ch|gpc).*"
)
_SECRET_NAME = re.compile(
    r"(.*[_.-])?(pass|passw(or)?d|pwd?|auth|sig|signature|hash|jwt|app_?id)|.*(token|secret|key)",
    re.IGNORECASE,
)
_OPEN_INPUT = re.compile(
    r"zip|post_?-?code|postal|plz|search|query|city|location|quantity|qty", re.IGNORECASE
)
_SHORTEST_KEY = 8


class UniqueNames:
    """Hands out each name once: `hours`, then `hours-2`."""

    def __init__(self, taken: Iterable[str], separator: str) -> None:
        self._taken, self._separator = set(taken), separator
        self._spellings: dict[str, Iterator[str]] = {}

    def next_for(self, wanted: str) -> str:
        numbered = (f"{wanted}{self._separator}{number}" for number in count(2))
        spellings = self._spellings.setdefault(wanted, chain([wanted], numbered))
        self._taken.add(name := next(name for name in spellings if name not in self._taken))
        return name


class Variables:
    """One source's. Their names are new ones, so that no secret goes to a site that it was not meant for."""

    def __init__(self, source: str, names: UniqueNames) -> None:
        self._source, self._names = source, names
        self.meanings: dict[str, str] = {}
        """What to set each one to, by its name."""

    def new(self, purpose: str, meaning: str) -> str:
        name = self._names.next_for(re.sub(r"[^A-Z0-9]+", "_", f"JOB_{self._source}_{purpose}".upper()))
        self.meanings[name] = meaning
        return f"${{{name}}}"

    def in_url(self, url: str) -> str:
        # Or a `${NAME}` in the file would send a variable of ours to the site.
        url = url.replace("{", "%7B").replace("}", "%7D")
        url = re.sub(r"(?<=://)([^/?#]*)@", self._in_login, url, count=1)
        return re.sub(r"(?<=[?&#;])([^=&#;?]+)=([^&#;?]*)", self._in_parameter, url)

    def in_headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {
            name: value if _is_open(name.lower(), value) else self.new(name, f"the header {name}")
            for name, value in headers.items()
        }

    def in_step(self, step: dict[str, Any]) -> dict[str, Any]:
        """What is typed counts as a secret, unless its box is plainly for a postcode, a search or the like."""
        if ("fill" in step and not _OPEN_INPUT.search(step["fill"])) or "${" in step.get("value", ""):
            target = step.get("fill") or step.get("select")
            return step | {"value": self.new("input", f"what goes into {target}")}
        return step

    def _in_login(self, found: re.Match[str]) -> str:
        user = self.new("user", "the user name in its address")
        password = f":{self.new('password', 'the password in its address')}" if ":" in found[1] else ""
        return f"{user}{password}@"

    def _in_parameter(self, found: re.Match[str]) -> str:
        name, value = unquote_plus(found[1]), found[2]
        is_password = "pass" in name.lower() or "pw" in name.lower()
        is_named_so = _SECRET_NAME.fullmatch(name) and len(value) >= (1 if is_password else _SHORTEST_KEY)
        if is_named_so or is_secret_parameter(found[0]):
            return f"{found[1]}={self.new(name, f'the value of {name} in its address')}"
        return found[0]


def _is_open(name: str, value: str) -> bool:
    is_plain_address = name == "referer" and "?" not in value and public_url(value) == value
    return "${" not in value and bool(is_plain_address or _OPEN_HEADERS.fullmatch(name))
