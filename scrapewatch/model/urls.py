"""Small facts about URLs."""

import ipaddress
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

DEMO_STORE_HOST = "demo-store.localhost"

_DEFAULT_PORTS = {"http": 80, "https": 443}
_SECRET_NAME = re.compile(
    r"(.*[_-])?(token|secret|passw(or)?d|pwd|api[_-]?key|signature|credential|jwt|[cx]srf)"
    r"|(access|auth|csrf)token|(j|php|asp)?sess(ion)?[_-]?(id|key)?|oscsid|zenid",
    re.IGNORECASE,
)
# These often hold the key of the next page's first item.
_PAGING_TOKEN = re.compile(r".*(pag(e|ing|ination)|next|cursor|continuation)[_-]token", re.IGNORECASE)
# Shops also use these for ids, so only a long value counts as a secret.
_DOUBTFUL_NAMES = {"key", "sid", "sig", "auth"}
_CREDENTIALS = re.compile(r"(?<=://)[^/?#@]*@|;(?:jsessionid|phpsessid|sid)=[^/?#]*", re.IGNORECASE)
_TRACKING = re.compile(
    r"(utm|pd_rd|pf_rd|mtm|hsa)_.*|.*clk?id|[gw]braid|gad_(source|campaignid)|gclsrc|_g[al]|_hs(enc|mi)|igshid|srsltid"
    r"|mkt_tok|irclickid|irgwc|cjevent|ascsubtag|spm|_(pos|sid|ss|psq|fid)|pr_(prod_strat|rec_.*|ref_pid|seq)",
    re.IGNORECASE,
)
_URL_IN_TEXT = re.compile(r"https?://[^\s<>\"'`]*[^\s<>\"'`.,:;)]")


def is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in _DEFAULT_PORTS and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def host_of(url: str) -> str:
    """The unit of politeness: a host's name, with its port unless that is the usual one."""
    parts = urlsplit(url)
    name = parts.hostname or ""
    name = f"[{name}]" if ":" in name else name
    return name if parts.port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f"{name}:{parts.port}"


def origin_of(url: str) -> str:
    return f"{urlsplit(url).scheme}://{host_of(url)}"


def is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


def path_of(url: str) -> str:
    """Empty for a site's front page."""
    return urlsplit(url).path.rstrip("/")


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def with_query(url: str, parameters: Mapping[str, object]) -> str:
    """Set some query parameters, and leave the others as they are spelled."""
    if not parameters:
        return url
    parts = urlsplit(url)
    others = [
        pair for pair in parts.query.split("&") if pair and unquote_plus(pair.split("=")[0]) not in parameters
    ]
    return parts._replace(query="&".join([*others, urlencode(parameters)])).geturl()


def public_url(url: str) -> str:
    """The URL without credentials, session ids or tokens. These change nightly, and must not be published."""
    if "=" not in url and "@" not in url:
        return url
    address, hash_sign, fragment = _CREDENTIALS.sub("", url).partition("#")
    path, _, query = address.partition("?")
    query, fragment = _without_secrets(query), _without_secrets(fragment)
    return path + (f"?{query}" if query else "") + (hash_sign + fragment if fragment else "")


def without_tracking(url: str) -> str:
    """These parameters say how a link was reached, never where it leads, and some change at every visit."""
    if "?" not in url:
        return url
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if not _TRACKING.fullmatch(pair.partition("=")[0])]
    return parts._replace(query="&".join(kept)).geturl()


def with_public_urls(text: str) -> str:
    return _URL_IN_TEXT.sub(lambda found: public_url(found[0]), text)


def secrets_in(url: str) -> list[tuple[str, str]]:
    """The URL's query parameters that look like secrets, by name and value."""
    pairs = urlsplit(url).query.split("&") if "=" in url else []
    return parse_qsl("&".join(filter(_is_secret, pairs)))


def _without_secrets(query: str) -> str:
    return "&".join(pair for pair in query.split("&") if not _is_secret(pair))


def _is_secret(pair: str) -> bool:
    name, _, value = pair.partition("=")
    doubtful = name.lower() in _DOUBTFUL_NAMES and len(value) >= 16
    is_named_so = _SECRET_NAME.fullmatch(name) and not _PAGING_TOKEN.fullmatch(name)
    return bool(value and (doubtful or is_named_so))
