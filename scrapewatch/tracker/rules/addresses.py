"""Canonical forms of what users type: product URLs and email addresses."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from w3lib.url import canonicalize_url

from scrapewatch.model.urls import host_of, is_web_url, origin_of, public_url, without_tracking
from scrapewatch.model.wording import quoted
from scrapewatch.tracker.errors import RefusedError

LONGEST_URL = 2000
# A source's links keep these, since a shop may mean something by them. People's pasted links are full of them.
_REFERRAL = re.compile(
    r"(mc|pk|ga|aff|affiliate)_.*|awc|aff(id|iliate)?|ref(_|errer|_src)?|tag|linkcode|linkid|cmpid|campaign(id)?",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r".*\.(php|aspx?|jsp|cfm|cgi)", re.IGNORECASE)
_VARIANT = re.compile(r"variant(_?id)?|variation(_?id)?|size|colou?r|option.*|attribute_.*", re.IGNORECASE)
_VARIANT_ID = re.compile(r"(variant|variation|sku)(_?id)?", re.IGNORECASE)
_HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}(:\d+)?|\[[0-9a-f:.]+\](:\d+)?")
_ADDRESS_IN_TEXT = re.compile(
    r"https?://[^\s<>\"“”«»]+|(?<![\w@.-])[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?::\d+)?/[^\s<>\"“”«»]*",
    re.IGNORECASE,
)
_EMAIL = re.compile(r"[a-z0-9!#$%&'*+/^_`{|}~=-]+(\.[a-z0-9!#$%&'*+/^_`{|}~=-]+)*@[a-z0-9-]+(\.[a-z0-9-]+)*")


class ListingAddress(NamedTuple):
    url: str
    """What we fetch and show."""
    store: str
    key: str
    """The same for all URLs of one listing."""


class PageAddress(NamedTuple):
    """The page that an address led to. Addresses that differ by a redirect or a last slash share it."""

    page_key: str | None = None
    variant: str | None = None
    """The store's id of the variant that the address names."""


def place_of(address: ListingAddress) -> PageAddress:
    path, _, query = address.key.partition("?")
    pairs = [pair for pair in query.split("&") if pair]
    variant = [pair for pair in pairs if _VARIANT_ID.fullmatch(_name(pair))]
    rest = [pair for pair in pairs if pair not in variant]
    return PageAddress(_with_query(path.rstrip("/"), rest), "&".join(variant) or None)


def names_a_variant(url: str) -> bool:
    names = map(_name, urlsplit(url).query.split("&"))
    return any(_VARIANT.fullmatch(name) or _VARIANT_ID.fullmatch(name) for name in names)


def store_of(url: str) -> str:
    return host_of(url).removeprefix("www.")


def address_in(pasted: str) -> str:
    """A phone's Share button puts words around the link. Text with no address is returned as it is."""
    text = pasted.strip()
    if len(text) > 2 * LONGEST_URL or _ADDRESS_IN_TEXT.fullmatch(text):
        return text
    found = list(dict.fromkeys(map(_without_punctuation, _ADDRESS_IN_TEXT.findall(text))))
    if len(found) > 1:
        raise RefusedError(f"this text holds {len(found)} addresses", "paste one at a time")
    return found[0] if found else text


def listing_address(typed: str, product_id_in: Callable[[str], str | None]) -> ListingAddress:
    """`product_id_in` finds a store's own id in a URL. Where it does, only the id and the variant count."""
    url = without_tracking(_normalised(typed))
    store, parts = store_of(url), urlsplit(url)
    kept = _without_referrals(parts.path, parts.query)
    page = _with_query(parts.path, kept)
    if product_id := product_id_in(url):
        variant = [pair for pair in kept if _VARIANT.fullmatch(_name(pair))]
        needed = [pair for pair in kept if pair in variant or product_id in pair]
        page = _with_query(re.sub(r"/ref=[^/]*$", "", parts.path), needed)
        return ListingAddress(origin_of(url) + page, store, _with_query(f"{store} {product_id}", variant))
    return ListingAddress(origin_of(url) + page, store, store + page)


def email_address(typed: str) -> str:
    address = typed.strip().lower()
    if len(address) > 254 or not _EMAIL.fullmatch(address) or "=?" in address:
        raise RefusedError(f"{quoted(typed)} is not an email address such as ada@example.org")
    return address


def _without_punctuation(address: str) -> str:
    """A closing bracket is the sentence's unless the address opened it."""
    unopened = {closing: address.count(closing) - address.count(opening) for opening, closing in ("()", "[]")}
    while address[-1] in ".,;:!?'’*…。" or unopened.get(address[-1], 0) > 0:
        if address[-1] in unopened:
            unopened[address[-1]] -= 1
        address = address[:-1]
    return address


def _normalised(typed: str) -> str:
    text = typed.strip()
    if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?/", text):
        text = f"https://{text}"
    url = ""
    if is_web_url(text) and text.isprintable():
        with suppress(ValueError):
            url = canonicalize_url(public_url(text))
    if max(len(url), len(text)) > LONGEST_URL:
        raise RefusedError(f"the URL is longer than {LONGEST_URL} characters")
    if not is_web_url(url) or not _HOST.fullmatch(host_of(url)):
        raise RefusedError(f"{quoted(typed)} is not a web address such as https://shop.example/kettle")
    return url


def _without_referrals(path: str, query: str) -> list[str]:
    """In `product.php?ref=K12` nothing else names the product, so there `ref` is its reference."""
    pairs = [pair for pair in query.split("&") if pair]
    kept = [pair for pair in pairs if not _REFERRAL.fullmatch(_name(pair))]
    if _SCRIPT.fullmatch(path) and all(_VARIANT.fullmatch(_name(pair)) for pair in kept):
        return [pair for pair in pairs if pair in kept or _name(pair).lower() == "ref"]
    return kept


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _with_query(path: str, pairs: list[str]) -> str:
    return f"{path}?{'&'.join(pairs)}" if pairs else path
