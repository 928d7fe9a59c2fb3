"""The watches of changedetection.io's backup, each with what its groups and the common settings add."""

import json
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from scrapewatch.assist.importing import backups
from scrapewatch.assist.importing.changedetection_watches import take_watch
from scrapewatch.assist.importing.jobs import ForeignJob, JobFile, UnfitJobError, check_count
from scrapewatch.model.errors import SettingsError

Table = dict[str, Any]
_LISTS = (
    "include_filters",
    "subtractive_selectors",
    "ignore_text",
    "extract_lines_containing",
    "extract_text",
    "trigger_text",
    "text_should_not_be_present",
)
_COMMON = ("webdriver_delay", "render_anchor_tag_content", "empty_pages_are_a_change", "ignore_status_codes")


def read_backup(files: backups.BackupFiles, name: str) -> JobFile:
    # The old file stays behind when the data is upgraded, and is never written again.
    wanted = (backups.SETTINGS, backups.OLD_SETTINGS)
    place = next((path for each in wanted for path in sorted(files) if path.name == each), None)
    try:
        top = json.loads(files[place]) if place else {}
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{name}: its settings are not valid JSON: {error}") from None
    settings = _table(top, "settings")
    application, requests = _table(settings, "application"), _table(settings, "requests")
    watches = _in_folders(files, backups.WATCH) or _table(top, "watching")
    if not watches:
        raise SettingsError(
            f"{name}: holds no watch of changedetection.io", advice="name the whole backup, or its folder"
        )
    check_count(len(watches), name)
    groups = _table(application, "tags") | _in_folders(files, backups.TAG)
    limits = _in_folders(files, backups.PRICE_LIMITS)
    with_headers = {path.parent.name for path in files if path.name == backups.HEADERS}
    jobs = []
    for identity, watch in watches.items():
        jobs.append(job := _job(identity, watch, limits.get(identity, {}), groups, settings))
        if identity in with_headers:
            job.lose(f"its {backups.HEADERS}")
    common = {
        "the notifications": application.get("notification_urls"),
        "the notifications of groups": any(_table(groups, key).get("notification_urls") for key in groups),
        "the reader mode for feeds": application.get("rss_reader_mode"),
        "a time-out of over 45 s": isinstance(timeout := requests.get("timeout"), int) and timeout > 45,
        "the default proxy": requests.get("proxy"),
        "the headers for all watches": settings.get("headers") or with_headers - watches.keys(),
        "the hours at which to check": _table(requests, "time_schedule_limit").get("enabled"),
    }
    return JobFile(jobs, [what for what, is_set in common.items() if is_set])


def _job(identity: str, watch: Any, limits: Table | None, groups: Table, settings: Table) -> ForeignJob:
    if not isinstance(watch, dict):
        return ForeignJob(identity, refusal=f"its {backups.WATCH} is damaged")
    titles = (watch.get(key) for key in ("title", "page_title"))
    job = ForeignJob(next((title for title in titles if title and isinstance(title, str)), ""))
    if limits is None:
        job.lose("its price limits", f"{backups.PRICE_LIMITS} is damaged")
    if own_limits := _table(limits, "restock_diff"):
        watch = watch | {"restock_settings": own_limits}
    own_groups = [
        group for key, group in groups.items() if isinstance(group, dict) and _is_in(watch, key, group)
    ]
    try:
        take_watch(job, _with_inherited(watch, own_groups, settings))
    except UnfitJobError as error:
        job.refusal = str(error)
    for group in own_groups:
        if any(
            key.endswith("_group_mode") and mode in ("fallback", "replace") for key, mode in group.items()
        ):
            job.lose("the interval, browser or proxy that its group sets")
    return job


def _is_in(watch: Table, key: str, group: Table) -> bool:
    pattern, url = str(group.get("url_match_pattern") or "").strip().lower(), str(watch.get("url")).lower()
    matches = fnmatchcase(url, pattern) if set(pattern) & set("*?[") else pattern and pattern in url
    return bool(matches) or key in _list(watch, "tags")


def _with_inherited(watch: Table, groups: list[Table], settings: Table) -> Table:
    application = _table(settings, "application")
    whole = _without_blanks(watch)
    for key in _LISTS:
        inherited = [each for group in groups for each in _list(group, key)]
        whole[key] = _list(watch, key) + inherited + _list(application, f"global_{key}")
    for key in _COMMON:
        whole.setdefault(key, application.get(key) or 0)
    whole["paused"] = whole.get("paused") or bool(application.get("all_paused"))
    if application.get("all_muted") or any(group.get("notification_muted") for group in groups):
        whole["notification_muted"] = True
    whole["include_filters"] += _list(watch, "css_filter")
    if whole.get("fetch_backend", "system") == "system":
        whole["fetch_backend"] = application.get("fetch_backend") or ""
    has_own_interval = any(_table(watch, "time_between_check").values())
    if whole.get("time_between_check_use_default") or not has_own_interval:
        whole["time_between_check"] = _table(_table(settings, "requests"), "time_between_check")
    if group := next((group for group in groups if group.get("overrides_watch")), None):
        limits = _table(group, "processor_config_restock_diff") or _table(group, "restock_settings")
        whole["restock_settings"] = limits
    return whole | {"restock_settings": _without_blanks(_table(whole, "restock_settings"))}


def _in_folders(files: Mapping[PurePosixPath, bytes], name: str) -> Table:
    """By the id that names each one's folder. A damaged file gives None."""
    return {path.parent.name: _parsed(files[path]) for path in sorted(files) if path.name == name}


def _parsed(data: bytes) -> Table | None:
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _table(table: object, key: str) -> Table:
    return found if isinstance(table, dict) and isinstance(found := table.get(key), dict) else {}


def _without_blanks(table: Table) -> Table:
    return {key: value for key, value in table.items() if value not in (None, "", {}, [])}


def _list(table: Table, key: str) -> list[Any]:
    found = table.get(key) or []
    return found if isinstance(found, list) else [found]
