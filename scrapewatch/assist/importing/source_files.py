"""From a job to the text of its source's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scrapewatch.assist.importing.jobs import ForeignJob
from scrapewatch.assist.importing.variables import Variables
from scrapewatch.assist.source_text import written
from scrapewatch.formats import FORMATS
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.urls import with_public_urls
from scrapewatch.model.wording import clipped, listed, quoted
from scrapewatch.project.loading import build_source
from scrapewatch.sources.base import parse_toml, validated
from scrapewatch.sources.privacy import secret_needed
from scrapewatch.sources.source import SourceSettings
from scrapewatch.sources.steps import Step

_READ_AS = {"pdf": "a PDF", "feed": "a feed", "product": "a product's price and stock"}
_CONSENT = "it needs a secret, and what a source reads is published; to agree, add `publish_private = true`"


@dataclass(frozen=True)
class SourceFile:
    text: str
    is_paused: bool
    remarks: list[str]


def source_file(job: ForeignJob, name: str, variables: Variables) -> SourceFile:
    """Raises SettingsError if the source would not load."""
    settings = {"url": variables.in_url(job.url)} | _reading(job) | job.settings
    settings["about"] = clipped(" ".join(with_public_urls(settings.get("about") or "").split()), 300)
    if FORMATS[job.format].works_in_browser:
        settings["steps"] = [variables.in_step(step) for step in job.steps if _is_usable(job, step)]
    elif settings.pop("door", None) and job.steps:
        job.lose("its browser steps", f"{_READ_AS[job.format]} is fetched without a browser")
    headers = {name: value for name, value in job.headers.items() if _can_be_sent(job, name)}
    settings["headers"] = variables.in_headers(headers)
    settings["proxy"] = job.has_proxy and variables.new("proxy", "the address of its proxy")
    file = f"scrapers/{name}.toml"
    source = build_source(parse_toml(_text(settings), file) | {"publish_private": True}, name=name, file=file)
    pause = _CONSENT if secret_needed(source) else "the job was switched off" if job.is_paused else ""
    remarks = [
        *(f"not carried over: {what}" for what in dict.fromkeys(job.lost)),
        *(job.notes if job.format == "text" else []),
        *(f"set the variable {variable} to {meaning}" for variable, meaning in variables.meanings.items()),
        *([f"paused: {pause}. To start it, take the _ off the file's name."] if pause else []),
    ]
    return SourceFile(_text(settings, remarks), bool(pause), remarks)


def _text(settings: dict[str, Any], remarks: Sequence[str] = ()) -> str:
    """JSON can hold half an emoji, which no file can."""
    return written(settings, remarks).encode(errors="replace").decode()


def _reading(job: ForeignJob) -> dict[str, Any]:
    """A feed is read by its entries, unless the job chooses within it."""
    if job.format == "feed" and (
        job.select or job.only or job.extract or job.alerts[0].get("lines") == "removed"
    ):
        job.format = "text"
    if job.format == "text" and not job.select and not job.markup:
        job.select = ["body"]
    settings: dict[str, Any] = {"format": job.format, "alerts": job.alerts}
    for key in ("select", "exclude", "markup", "hidden", "ignore", "only", "replace", "extract", "sort"):
        given = getattr(job, key)
        if key in FORMATS[job.format].Options.model_fields:
            settings[key] = given[0] if isinstance(given, list) and len(given) == 1 else given
        elif given and given is not True:
            job.lose(listed([quoted(each) for each in given]), f"the source reads {_READ_AS[job.format]}")
    if job.format == "feed":
        rule = {key: value for key, value in job.alerts[0].items() if key != "lines"}
        settings["alerts"] = [rule | {"when": "new_item"}, rule]
    return settings


def _is_usable(job: ForeignJob, step: dict[str, Any]) -> bool:
    try:
        validated(Step, step, "")
    except SettingsError:
        action, target = next(iter(step.items()))
        job.lose(f"the browser step to {action} {quoted(str(target))}", "we cannot use its selector or time")
        return False
    return True


def _can_be_sent(job: ForeignJob, header: str) -> bool:
    try:
        validated(SourceSettings, {"headers": {header: ""}}, "")
    except SettingsError:
        job.lose(f"the header {quoted(header)}", "a source cannot set it")
        return False
    return True
