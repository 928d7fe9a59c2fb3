"""Whether two addresses are one, and what tells them apart."""

from collections.abc import Collection, Container
from enum import Enum, auto
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from scrapewatch.model.urls import host_of, public_url, without_fragment, without_tracking

_FRAGMENT = "#"


class Same(Enum):
    """How strictly two addresses are compared, from the strictest."""

    REQUEST = auto()
    """The site is asked for the same thing: only the place within the page, after `#`, may differ."""
    PAGE = auto()
    """Spelling may differ: the scheme, `www.`, a last slash, escapes, the order of the parameters, and those
    parameters that only track a visitor or hold a session."""
    PATH = auto()
    """All parameters may differ too."""


def address_key(url: str, strictness: Same) -> tuple[str, str]:
    """What all addresses share that are the same as this one: a place and a query."""
    if strictness is Same.REQUEST:
        return without_fragment(url), ""
    if strictness is Same.PATH or "?" not in url:
        return page_of(url), ""
    return page_of(url), urlencode(sorted(parse_qsl(own_query(url))))


def own_query(url: str) -> str:
    """The query as it is spelled, less the parameters that only track a visitor or hold a session."""
    try:
        return urlsplit(without_tracking(public_url(url))).query
    except ValueError:
        return url.partition("?")[2]


def is_same_address(one: str, other: str, strictness: Same) -> bool:
    return address_key(one, strictness) == address_key(other, strictness)


def site_of(url: str) -> str:
    """The host, with or without `www.`."""
    return host_of(url).removeprefix("www.")


def page_of(url: str) -> str:
    """The address without its parameters, and without what is only spelling."""
    try:
        return site_of(url) + unquote(urlsplit(url).path).rstrip("/")
    except ValueError:
        return url


def parameters_of(url: str) -> dict[str, list[str]]:
    """The part after `#` counts as one more."""
    address, _, fragment = url.partition("#")
    found: dict[str, list[str]] = {_FRAGMENT: [fragment]} if fragment else {}
    for name, value in parse_qsl(address.partition("?")[2], keep_blank_values=True):
        found.setdefault(name, []).append(value)
    return found


def differing_parameters(one: str, other: str) -> set[str]:
    ones, others = parameters_of(one), parameters_of(other)
    return {name for name in ones | others if ones.get(name) != others.get(name)}


def is_same_link(one: str, other: str, varying: Container[str] = ()) -> bool:
    """Whether a row's link still leads where it led. This lies between `Same.PAGE` and `Same.PATH`.

    A parameter that only one of them has says how the page was reached, as do those in `varying`.
    """
    shared = parameters_of(one).keys() & parameters_of(other).keys()
    changed = differing_parameters(one, other) & shared
    return page_of(one) == page_of(other) and all(name in varying for name in changed)


def without_parameters(url: str, names: Collection[str]) -> str:
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if unquote(pair.partition("=")[0]) not in names]
    fragment = "" if _FRAGMENT in names else parts.fragment
    return urlunsplit(parts._replace(query="&".join(kept), fragment=fragment))
