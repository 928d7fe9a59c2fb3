"""Taking over the watches in changedetection.io's backup."""

import io
import json
import zipfile

import pytest
from support.imports import Importing
from support.site import html

URL = "https://shop.example/kettle"
SETTINGS = {"requests": {"time_between_check": {"weeks": None, "hours": 3}}, "application": {}}
UNTOUCHED = {
    "title": "Kettle",
    "url": URL,
    "fetch_backend": "system",
    "time_between_check": {"hours": None},
    "time_between_check_use_default": True,
    "browser_steps": [],
    "conditions": [{"field": "None"}],
    "proxy": None,
    "webdriver_delay": None,
    "time_schedule_limit": {"enabled": False},
    "filter_text_added": True,
}
RESTOCKED = {"when": "back_in_stock"}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return data.getvalue()


@pytest.fixture
def importing(scratch, capsys):
    return Importing(scratch, capsys)


@pytest.fixture
def one(importing):
    """The source of a watch with these settings, in a backup with these further files."""

    def source(watch, files=()):
        usual = {"changedetection.json": {"settings": SETTINGS}, "1/watch.json": UNTOUCHED | watch}
        found = importing.file(zipped(usual | dict(files)), "backup.zip")
        return found.get("kettle") or found.get("_kettle")

    return source


def test_a_plain_watch_gets_the_default_interval_and_no_remark(one, importing):
    source = {"url": URL, "format": "text", "about": "Kettle", "every": "3h", "alerts": [{"when": "changed"}]}
    assert one({"conditions": {}, "headers": []}) == source | {"select": "body"}
    assert "not carried" not in importing.text


def test_filters_of_the_watch_its_groups_and_all_watches_work_together(site, scratch, one):
    watch = {
        "url": site.url,
        "tags": ["g"],
        "include_filters": ["xpath1://main", ""],
        "ignore_text": ["VISITS"],
    }
    application = {"global_ignore_text": [r"/^\d+ MS$/"], "global_subtractive_selectors": [".ad"]}
    files = {
        "changedetection.json": {"settings": {"application": application}},
        "g/tag.json": {"subtractive_selectors": ["//time"]},
        "h/tag.json": {"url_match_pattern": "*127.0.0.1*", "trigger_text": ["closed"]},
        "other/tag.json": {"ignore_text": ["until"]},
    }
    one(watch, files)
    for night, words in enumerate(
        ["Open until 17:00", "Open until 17:00", "Open until 18:00", "Closed until May"]
    ):
        site.routes["/"] = html(
            f'<main><p>{words}</p><p>{night} visits</p><p>{night} ms</p><p class="ad">{night}</p>'
            f"<time>{night}</time></main><p>{night}</p>"
        )
        assert scratch.night().changes == (night != 1)
    assert [item["text"] for item in scratch.items("kettle").values()] == ["Closed until May"]
    assert scratch.sql("SELECT run FROM alert_log") == [(4,)]


@pytest.mark.parametrize(
    ("interval", "every"),
    [
        ({"weeks": 1, "days": None}, "7d"),
        ({"days": 1, "minutes": 30}, "1470m"),
        ({"seconds": 20}, "1m"),
        ({}, "3h"),
    ],
)
def test_its_own_interval(one, interval, every):
    assert one({"time_between_check": interval, "time_between_check_use_default": False})["every"] == every


def test_the_browser_keeps_its_steps_but_not_what_they_type(one, importing):
    steps = [
        {"operation": "Goto site"},
        {"operation": "Click element if exists", "selector": "#agree", "optional_value": ""},
        {"operation": "Enter text in field", "selector": "#pw", "optional_value": "hunter2"},
        {"operation": "Execute JS", "optional_value": "login('hunter2')"},
        {"operation": "Choose one", "selector": None},
    ]
    source = one({"fetch_backend": "html_webdriver", "browser_steps": steps, "webdriver_delay": 3})
    assert (source["door"], source["steps"]) == (
        "browser",
        [{"click": "#agree", "optional": True}, {"fill": "#pw", "value": "${JOB_KETTLE_INPUT}"}, {"wait": 3}],
    )
    assert "not carried over: the browser step 'Execute JS'" in importing.text
    assert "hunter2" not in importing.text + str(importing.written)


@pytest.mark.parametrize(
    ("limits", "rules"),
    [
        ({}, [RESTOCKED, {"when": "changed", "fields": ["price"]}]),
        ({"price_change_min": 39.99}, [RESTOCKED, {"when": "at_or_below", "target": 39.99}]),
        ({"price_change_max": 120}, [RESTOCKED, {"when": "at_or_above", "target": 120}]),
        (
            {"in_stock_processing": "all_changes", "follow_price_changes": False},
            [RESTOCKED, {"when": "sold_out"}],
        ),
        (
            {"in_stock_processing": "off", "price_change_min": "", "price_change_threshold_percent": 10.0},
            [{"when": "down", "by": "10%"}, {"when": "up", "by": "10%"}],
        ),
    ],
)
def test_price_limits(one, limits, rules):
    source = one({"processor": "restock_diff"}, {"1/restock_diff.json": {"restock_diff": limits}})
    assert (source["format"], source["alerts"]) == ("product", rules)


def test_json_is_known_by_its_filters(one):
    source = one({"include_filters": ["json:$.price", "jq:.stock[0]"], "notification_muted": True})
    assert source["select"] == ["json:price", "json:stock[0]"]
    assert source["alerts"] == [{"when": "changed", "channels": []}]


@pytest.mark.parametrize(
    ("watch", "remark"),
    [
        ({"trigger_text": ["sale", "/(/"]}, "no regular expression"),
        ({"include_filters": ["json:$..price"]}, "it is more than a plain path"),
        ({"render_anchor_tag_content": True}, "the addresses of links"),
        ({"ignore_text": ["/a.*b/s"]}, "a pattern is tried on one line at a time"),
        ({"include_filters": ["xpath://p[matches(., 'a')]/lower-case(.)"]}, "neither CSS nor XPath 1.0"),
        ({"filter_text_replaced": False}, "added, removed or replaced lines"),
        ({"notification_urls": ["tgram://hunter2"]}, "its own notifications"),
        ({"processor": "restock_diff", "restock": {"in_stock": True}}, "a watch of stock alone"),
        ({"restock_settings": {"price_change_min": float("nan")}}, "a price limit is no number"),
        ({"paused": True}, "wrote scrapers/_kettle.toml"),
        ({"url": URL + "/{% now 'utc' %}"}, "not imported: its address is a template"),
        ({"content-type": "image/png"}, "not imported: its address is that of a file that is no text"),
        ({"method": "POST", "body": "hunter2"}, "not imported: it is no GET request"),
        ({"processor": "image_ssim_diff"}, "not imported: it uses the processor"),
        ({"ignore_text": [{"hunter2": 1}]}, "not imported: its settings are not as expected"),
    ],
)
def test_what_does_not_fit_is_named(one, importing, watch, remark):
    one(watch)
    assert (remark in importing.text, "hunter2" in importing.text + str(importing.written)) == (True, False)


@pytest.mark.parametrize("form", ["zip", "zip of a folder", "folder", "old zip", "old file"])
def test_every_form_of_backup(importing, tmp_path, form):
    old = {"settings": SETTINGS, "watching": {"1": UNTOUCHED}}
    stale = {"watching": {"2": {"url": "https://gone.example/"}}}
    files = {
        "changedetection.json": {"settings": SETTINGS},
        "1/watch.json": UNTOUCHED,
        "url-watches.json": stale,
    }
    zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(tmp_path / "unpacked")
    contents = {
        "zip": zipped(files),
        "zip of a folder": zipped({f"backup/{name}": content for name, content in files.items()}),
        "old zip": zipped({"url-watches.json": old}),
        "old file": json.dumps(old),
    }
    found = (
        importing.file(contents[form], "backup")
        if form in contents
        else importing.path(tmp_path / "unpacked")
    )
    assert {name: source["every"] for name, source in found.items()} == {"kettle": "3h"}


def test_a_damaged_watch_and_common_settings_are_named(one, importing):
    common = {"settings": {"application": {"notification_urls": ["mailto://a:hunter2@b"]}}}
    assert one({}, {"2/watch.json": '{"url": "', "1/headers.txt": "A: b", "changedetection.json": common})
    assert "2: not imported: its watch.json is damaged" in importing.text
    assert "not carried over: its headers.txt" in importing.text
    assert "For all jobs, not carried over: the notifications\n" in importing.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: zipped({"1/watch.json": UNTOUCHED})[:-30], "damaged, cut short or locked"),
        (lambda: zipped({"notes.txt": ""}), "holds no watch"),
        (lambda: '{"watching": {', "not valid JSON: Expecting property name"),
        (lambda: zipped({"1/watch.json": " " * 50_000_001}), "the limit of 50 MB"),
    ],
)
def test_a_wrong_backup_is_refused_with_its_cause(importing, content, message):
    assert importing.file(content(), "backup") == {}
    assert (importing.status, message in importing.text) == (2, True)
