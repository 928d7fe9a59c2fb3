"""The job files of urlwatch and webchanges: a YAML document for each job."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from scrapewatch.assist.importing.jobs import (
    ForeignJob,
    JobFile,
    UnfitJobError,
    as_seconds,
    check_count,
    likely_format,
)
from scrapewatch.assist.importing.selectors import from_playwright
from scrapewatch.assist.importing.urlwatch_filters import apply_filters, lines_kept_by
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.urls import is_web_url, with_query
from scrapewatch.model.wording import clipped

_TARGETS = ("url", "navigate", "command")
_NO = ("", "~", "null", "false", "no", "off")
_CARRIED = {
    *_TARGETS,
    *("name", "note", "enabled", "use_browser", "filter", "filters", "params", "method", "timeout"),
    *("encoding", "headers", "cookies", "proxy", "http_proxy", "https_proxy"),
    *(
        "wait_for",
        "wait_for_selector",
        "wait_for_timeout",
        "additions_only",
        "deletions_only",
        "diff_filter",
        "diff_filters",
    ),
}
# They are about retrying, caching or laying out a message, which scrapewatch does in its own way.
_NEEDLESS = re.compile(
    r"kind|tags|max_tries|retries|wait_until|ignore_cached|no_conditional_request|http_client|browser"
    r"|contextlines|monospace|is_markdown|markdown_padded_tables|suppress_repeated_errors"
)


class _JobLoader(yaml.BaseLoader):
    """Every value stays text, so no tag builds an object, and `grep: 1.10` keeps its zero."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        targets = [key for key, _ in node.value if key.value in _TARGETS]
        if len({key.value for key in targets}) < len(targets):
            problem = "a second job starts without a line `---` before it"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=targets[1].start_mark)
        return super().construct_mapping(node, deep)


def read_jobs(text: str, file: str) -> JobFile:
    entries = [
        entry
        for document in _documents(text, file)
        for entry in (document if isinstance(document, list) else [document])
        if entry
    ]
    if not any(isinstance(entry, dict) and entry.keys() & set(_TARGETS) for entry in entries):
        raise SettingsError(
            f"{file}: holds no job with `url`, `navigate` or `command`",
            advice="name urlwatch's urls.yaml, webchanges' jobs.yaml or changedetection.io's backup",
        )
    check_count(len(entries), file)
    return JobFile([_job(entry) for entry in entries], [])


def _documents(text: str, file: str) -> list[Any]:
    try:
        return list(yaml.load_all(text, _JobLoader))
    except yaml.MarkedYAMLError as error:
        # The library's own message quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SettingsError(f"{file}: line {line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise SettingsError(f"{file}: not a text file") from None
    except RecursionError:
        raise SettingsError(f"{file}: nested too deeply") from None


def _job(entry: Any) -> ForeignJob:
    pairs = entry.items() if isinstance(entry, dict) else ()
    given = {key: value for key, value in pairs if key == "enabled" or _is_set(value)}
    job = ForeignJob(name if isinstance(name := given.get("name"), str) else "")
    try:
        _take_request(job, given)
        _take_browser(job, given)
        _take_lines(job, given)
        apply_filters(job, given.get("filters") or given.get("filter") or [])
        job.settings["about"] = _text(given, "note") or job.title
        job.is_paused = _text(given, "enabled").lower() in ("false", "no", "off")
    except UnfitJobError as error:
        job.refusal = str(error)
    for key in given:
        if key not in _CARRIED and not _NEEDLESS.fullmatch(key):
            job.lose(f"`{clipped(key, 40)}`")
    return job


def _take_request(job: ForeignJob, given: Mapping[str, Any]) -> None:
    if "command" in given:
        raise UnfitJobError("it runs a command")
    url = _text(given, "url") or _text(given, "navigate")
    if not is_web_url(url):
        raise UnfitJobError("it has no address that starts with http:// or https://")
    params = given.get("params", {})
    job.url = (
        f"{url}{'&' if '?' in url else '?'}{params}"
        if isinstance(params, str)
        else with_query(url, _table(given, "params"))
    )
    if "data" in given or _text(given, "method").upper() not in ("", "GET"):
        raise UnfitJobError("it is no GET request; for a POST of JSON, write a source with `body`")
    job.format = likely_format(url)
    job.headers = _table(given, "headers") | ({"Cookie": ""} if "cookies" in given else {})
    job.has_proxy = bool(given.keys() & {"proxy", "http_proxy", "https_proxy"})
    job.settings |= {"timeout": as_seconds(_text(given, "timeout")), "encoding": _text(given, "encoding")}
    if "timeout" in given and not job.settings["timeout"]:
        job.lose("`timeout`", "a request always has a time limit")


def _take_browser(job: ForeignJob, given: Mapping[str, Any]) -> None:
    if "navigate" not in given and "use_browser" not in given:
        return
    job.settings["door"] = "browser"
    for key in ("wait_for", "wait_for_selector", "wait_for_timeout"):
        waits = given.get(key, [])
        for wait in waits if isinstance(waits, list) else [waits]:
            options = wait if isinstance(wait, dict) else {"selector": wait}
            if _text(options, "state") in ("", "visible"):
                awaited = _text(options, "selector")
                job.steps.append({"wait": as_seconds(awaited) or from_playwright(awaited)})
            else:
                job.lose(f"`{key}`", "a step can only wait for what is visible")


def _take_lines(job: ForeignJob, given: Mapping[str, Any]) -> None:
    sides = [
        side for key, side in (("additions_only", "added"), ("deletions_only", "removed")) if key in given
    ]
    for key in given.keys() & {"diff_filter", "diff_filters"}:
        if side := lines_kept_by(given[key]):
            sides.append(side)
        else:
            job.lose(f"`{key}`")
    if len(set(sides)) == 1:
        job.alerts = [{"when": "changed", "lines": sides[0]}]


def _is_set(value: object) -> bool:
    return value.strip().lower() not in _NO if isinstance(value, str) else bool(value)


def _text(given: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := given.get(key, ""), str):
        raise UnfitJobError(f"its `{key}` should be one value")
    return value.strip()


def _table(given: Mapping[str, Any], key: str) -> dict[str, str]:
    table = given.get(key, {})
    if not isinstance(table, dict) or not all(isinstance(value, str) for value in table.values()):
        raise UnfitJobError(f"its `{key}` should be names, each with one value")
    return dict(table)
