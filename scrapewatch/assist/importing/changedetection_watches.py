"""One watch of changedetection.io, in our terms."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct, field

from scrapewatch.assist.importing.jobs import ForeignJob, UnfitJobError, as_seconds, likely_format, literally
from scrapewatch.assist.importing.selectors import from_css, from_json_path, from_playwright, from_xpath
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.wording import quoted
from scrapewatch.sources.types import xpath_in

_SECONDS = {"weeks": 604_800, "days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
_IN_SLASHES = re.compile(r"/(.+)/([a-z]*)")
_NO_STEP = ("", "Choose one", "Goto site")
_STOCK_RULES = {"in_stock_only": ["back_in_stock"], "all_changes": ["back_in_stock", "sold_out"]}
# What scrapewatch has no counterpart for, as the other tool's forms name it.
_WITHOUT_COUNTERPART = {
    "render_anchor_tag_content": "the addresses of links in the text",
    "empty_pages_are_a_change": "Treat empty pages as a change",
    "check_unique_lines": "Only trigger when unique lines appear",
    "remove_duplicate_lines": "Remove duplicate lines",
    "webdriver_js_execute_code": "Execute JavaScript",
    "ignore_status_codes": "Ignore status codes",
    "notification_urls": "its own notifications",
    "llm_intent": "its question to a language model",
}


class BrowserStep(Struct):
    operation: str | None = None
    selector: str | None = None
    optional_value: str | None = None


class RestockSettings(Struct):
    in_stock_processing: str = "in_stock_only"
    follow_price_changes: bool = True
    price_change_min: Decimal | None = None
    price_change_max: Decimal | None = None
    price_change_threshold_percent: Decimal | None = None

    def __post_init__(self) -> None:
        limits = (self.price_change_min, self.price_change_max, self.price_change_threshold_percent)
        if not all(limit.is_finite() for limit in filter(None, limits)):
            raise ValueError("a price limit is no number")


class SavedWatch(Struct):
    url: str = ""
    method: str = "GET"
    paused: bool = False
    processor: str = "text_json_diff"
    content_type: str = field(default="", name="content-type")
    fetch_backend: str = ""
    proxy: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    time_between_check: dict[str, int | None] = field(default_factory=dict)
    webdriver_delay: float = 0
    browser_steps: list[BrowserStep] = field(default_factory=list)
    include_filters: list[str] = field(default_factory=list)
    subtractive_selectors: list[str] = field(default_factory=list)
    ignore_text: list[str] = field(default_factory=list)
    extract_lines_containing: list[str] = field(default_factory=list)
    extract_text: list[str] = field(default_factory=list)
    sort_text_alphabetically: bool = False
    trigger_text: list[str] = field(default_factory=list)
    text_should_not_be_present: list[str] = field(default_factory=list)
    filter_text_added: bool = True
    filter_text_removed: bool = True
    filter_text_replaced: bool = True
    restock: dict[str, Any] = field(default_factory=dict)
    track_ldjson_price_data: str | bool = ""
    restock_settings: RestockSettings = field(default_factory=RestockSettings)
    notification_muted: bool = False
    conditions: list[dict[str, Any]] = field(default_factory=list)
    time_schedule_limit: dict[str, Any] = field(default_factory=dict)


def take_watch(job: ForeignJob, given: Mapping[str, Any]) -> None:
    try:
        watch = msgspec.convert(given, SavedWatch, strict=False)
    except msgspec.ValidationError as error:
        raise UnfitJobError(f"its settings are not as expected ({error})") from None
    _take_request(job, watch)
    _take_filters(job, watch)
    if watch.processor == "restock_diff" or watch.track_ldjson_price_data == "accepted":
        job.format, job.alerts = "product", _price_rules(job, watch.restock_settings)
    else:
        job.alerts = [_text_rule(job, watch)]
    if watch.notification_muted:
        job.alerts = [rule | {"channels": []} for rule in job.alerts]
    job.is_paused = watch.paused
    job.settings |= {"about": job.title, "every": _every(watch.time_between_check)}
    lacking = {words: given.get(key) for key, words in _WITHOUT_COUNTERPART.items()} | {
        "its conditions": any(each.get("field") not in (None, "", "None") for each in watch.conditions),
        "the hours at which to check": watch.time_schedule_limit.get("enabled"),
        "a watch of stock alone: a product's page must show a price": (
            job.format == "product"
            and watch.restock.get("in_stock") is not None
            and not watch.restock.get("price")
        ),
    }
    job.lost += [words for words, is_set in lacking.items() if is_set]


def _take_request(job: ForeignJob, watch: SavedWatch) -> None:
    url = watch.url.strip()
    if "{{" in url or "{%" in url:
        raise UnfitJobError("its address is a template")
    if not is_web_url(url.removeprefix("source:")):
        raise UnfitJobError("it has no address that starts with http:// or https://")
    job.url = url.removeprefix("source:")
    job.markup = url != job.url
    if watch.method.upper() != "GET":
        raise UnfitJobError("it is no GET request; for a POST of JSON, write a source with `body`")
    if watch.processor not in ("text_json_diff", "restock_diff"):
        raise UnfitJobError(f"it uses the processor {quoted(watch.processor)}")
    job.format, job.headers = likely_format(job.url, watch.content_type), watch.headers
    job.has_proxy = watch.proxy not in ("", "no-proxy")
    if watch.fetch_backend not in ("", "html_requests"):
        job.settings["door"] = "browser"
        job.steps = _steps(job, watch.browser_steps)
        job.steps += [{"wait": as_seconds(f"{watch.webdriver_delay:g}")}] if watch.webdriver_delay else []


def _steps(job: ForeignJob, given: list[BrowserStep]) -> list[dict[str, Any]]:
    steps = []
    for step in given:
        selector, value = from_playwright((step.selector or "").strip()), step.optional_value or ""
        known: dict[str, dict[str, Any]] = {
            "Click element": {"click": selector},
            "Click element containing text": {"click": f"text:{value}"},
            "Enter text in field": {"fill": selector, "value": value},
            "Select by label": {"select": selector, "value": value},
            "<select> by option text": {"select": selector, "value": value},
            "Press Enter": {"press": "Enter"},
            "Press Page Down": {"press": "PageDown"},
            "Scroll down": {"press": "PageDown"},
            "Wait for seconds": {"wait": as_seconds(value.strip()) or 1},
            "Wait for text": {"wait": f"text:{value}"},
        }
        operation, is_optional, _ = (step.operation or "").partition(" if exists")
        if operation in known:
            steps.append(known[operation] | ({"optional": True} if is_optional else {}))
        elif operation not in _NO_STEP:
            job.lose(f"the browser step {quoted(operation)}")
    return steps


def _take_filters(job: ForeignJob, watch: SavedWatch) -> None:
    """Where one of a list does not fit, the others alone would miss what it finds."""
    selectors = {text: _selector(text) for text in _filled(watch.include_filters)}
    for text in (text for text, ours in selectors.items() if not ours):
        job.lose(quoted(text), "it is more than a plain path, so all is watched")
    job.select = _all_or_none(job.usable_selectors, selectors.values()) if all(selectors.values()) else []
    job.exclude = job.usable_selectors(map(_selector, _filled(watch.subtractive_selectors)))
    job.ignore = job.usable_patterns(map(_pattern, _filled(watch.ignore_text)))
    for pattern in job.ignore:
        if re.match(r"\(\?[a-z]*s", pattern) or r"\n" in pattern:
            job.lose(f"{quoted(pattern)} across lines", "a pattern is tried on one line at a time")
    needed = partial(job.usable_patterns, must_match=True)
    job.only = _all_or_none(
        needed, (f"(?i){literally(text)}" for text in _filled(watch.extract_lines_containing))
    )
    job.extract = _all_or_none(needed, map(_pattern, _filled(watch.extract_text)))
    job.sort = watch.sort_text_alphabetically


def _all_or_none(usable: Callable[[list[str]], list[str]], given: Iterable[str]) -> list[str]:
    wanted = list(dict.fromkeys(given))
    return wanted if usable(wanted) == wanted else []


def _text_rule(job: ForeignJob, watch: SavedWatch) -> dict[str, Any]:
    rule: dict[str, Any] = {"when": "changed"}
    if watch.filter_text_added != watch.filter_text_removed:
        rule["lines"] = "added" if watch.filter_text_added else "removed"
    elif watch.filter_text_added != watch.filter_text_replaced:
        job.lose("the choice of added, removed or replaced lines")
    triggers, blockers = _filled(watch.trigger_text), _filled(watch.text_should_not_be_present)
    if _all_or_none(partial(job.usable_patterns, must_match=True), map(_pattern, triggers)):
        rule["while_text"] = list(map(_phrase, triggers))
    if blockers and "lines" in rule:
        job.lose("Block change-detection while text matches", "it searched the added or removed lines alone")
    elif _all_or_none(job.usable_patterns, map(_pattern, blockers)):
        rule["unless_text"] = list(map(_phrase, blockers))
    return rule


def _price_rules(job: ForeignJob, wanted: RestockSettings) -> list[dict[str, Any]]:
    rules: list[dict[str, Any]] = [
        {"when": when} for when in _STOCK_RULES.get(wanted.in_stock_processing, [])
    ]
    if not wanted.follow_price_changes:
        return rules
    limits = {"at_or_below": wanted.price_change_min, "at_or_above": wanted.price_change_max}
    share = wanted.price_change_threshold_percent
    if any(limits.values()):
        if share:
            job.lose("the threshold in %", "the price limits count alone")
        return [*rules, *({"when": when, "target": limit} for when, limit in limits.items() if limit)]
    if share:
        return [*rules, *({"when": when, "by": f"{share.normalize():f}%"} for when in ("down", "up"))]
    return [*rules, {"when": "changed", "fields": ["price"]}]


def _every(interval: Mapping[str, int | None]) -> str | None:
    minutes = math.ceil(sum((interval.get(unit) or 0) * length for unit, length in _SECONDS.items()) / 60)
    units = {"d": 24 * 60, "h": 60, "m": 1}
    spellings = (f"{minutes // size}{unit}" for unit, size in units.items() if minutes % size == 0)
    return next(spellings) if minutes > 0 else None


def _filled(lines: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, lines))))


def _selector(text: str) -> str:
    kind, _, rest = text.partition(":")
    if kind in ("json", "jq", "jqraw"):
        return from_json_path(rest) or ""
    if kind in ("xpath", "xpath1"):
        return from_xpath(rest.strip())
    return from_xpath(text) if xpath_in(text) else from_css(text)


def _phrase(text: str) -> str:
    return f"/{_pattern(text)}/" if _IN_SLASHES.fullmatch(text) else text


def _pattern(text: str) -> str:
    found = _IN_SLASHES.fullmatch(text)
    return f"(?{found[2] or 'i'}){found[1]}" if found else f"(?i){literally(text)}"
