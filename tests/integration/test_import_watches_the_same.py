"""An imported job reads what it read in the other tool, from each kind of reply."""

import json

import pytest
from support.imports import Importing
from support.site import Reply

PAGE = """<!doctype html><html><head><meta name="version" content="7">
<script type="application/ld+json">{"offers": {"price": 9.5}}</script></head><body><nav>Menu</nav>
<main><h1>Hours</h1><table id="t"><tr><td>Monday</td><td>9 to 5</td></tr><tr><td><b>Friday</b></td><td>9 to 1</td></tr>
</table><p>Seen 12 times</p><a href="/get-2.zip">Get</a></main><footer>Version 2.4</footer><script>
latest: 1.5
</script></body></html>"""
WHOLE = "Menu\nHours\nMonday | 9 to 5\nFriday | 9 to 1\nSeen 12 times\nGet\nVersion 2.4"
XML = """<?xml version="1.0"?><Rates xmlns="urn:a" xmlns:g="urn:g"><Rate><Code>USD</Code><g:Mid>1.09</g:Mid>
<link><![CDATA[a<b]]></link></Rate><Cube rate="0.85"/></Rates>"""
JSON = '{"at": 5, "next": null, "apps": {"b": {"version": "2"}, "a": {"version": "1"}}, "note": "<p>Hi</p>"}'
REPLIES = {
    "page": (PAGE, "text/html"),
    "xml": (XML, "application/xml"),
    "json": (JSON, "application/json"),
    "folded": ("<div><h2>Fees?</h2><p style='display: none'>None</p></div>", "text/html"),
    "status": ('{"error": null, "status": "not found"}', "application/json"),
    "plain": ("one\ntwo", "text/plain"),
}


@pytest.fixture
def importing(scratch, capsys):
    return Importing(scratch, capsys)


@pytest.fixture
def text_of(site, scratch, importing):
    def read(reply, job, file):
        body, kind = REPLIES[reply]
        site.routes["/"] = Reply(body, headers={"Content-Type": kind})
        importing.file(job, file)
        assert "not carried" not in importing.text
        assert scratch.night().failure is None
        return next(iter(scratch.items("job").values()))["text"]

    return read


def backup(watch, **application):
    return json.dumps({"watching": {"1": {"title": "Job"} | watch}, "settings": {"application": application}})


@pytest.mark.parametrize(
    ("reply", "filters", "text"),
    [
        ("page", "[]", WHOLE),
        ("page", "[html2text]", WHOLE),
        ("page", "[grep: latest]", "latest: 1.5"),
        ("page", "[grep: get-, html2text]", "Seen 12 times Get Version 2.4"),
        ("page", "[css: main a, grep: href]", '<a href="/get-2.zip">Get</a>'),
        ("page", "[css: 'meta[name=version]']", '<meta name="version" content="7">'),
        ("page", "[css: 'table > tr > td:last-child', html2text]", "9 to 5\n9 to 1"),
        ("page", "[css: 'td:contains(\"Friday\") + td', html2text]", "9 to 1"),
        ("page", "[css: {selector: tr, exclude: 'tr:contains(Monday)'}, html2text]", "Friday | 9 to 1"),
        ("page", "[xpath: '//*[@id=\"t\"]/tr[2]/td[2] | //h1', html2text]", "Hours\n9 to 1"),
        ("page", "[xpath: 'count(//table/tr)']", "2"),
        ("page", "[css: main p, html2text, re.sub: '\\d+ ']", "Seen times"),
        ("page", "[html2text, re.findall: '(Mon|Fri)day', sort]", "Friday\nMonday"),
        ("page", "[html2text, re.findall: {pattern: 'Version (\\S+)', repl: '\\1'}]", "2.4"),
        ("page", "[html2text, grep: Monday 9]", "Monday | 9 to 5"),
        ("xml", "[xpath: {path: '//x:Rate/y:Mid/text()', method: xml, namespaces: {x: a, y: g}}]", "1.09"),
        ("xml", "[css: {selector: Rate > link, method: xml}, html2text]", "a<b"),
        ("json", "[jq: '.apps[].version']", '[\n"2",\n"1"\n]'),
        ("json", "[jq: .next]", "null"),
        ("json", "[format-json, grep: '\"at\"']", '"at": 5,'),
        ("folded", "[css: div, html2text]", "Fees?\nNone"),
        ("status", "[format-json]", '{\n"error": null,\n"status": "not found"\n}'),
        ("plain", "[]", "one\ntwo"),
    ],
)
def test_urlwatch(site, text_of, reply, filters, text):
    assert text_of(reply, f"name: Job\nurl: {site.url}\nfilter: {filters}", "urls.yaml") == text


@pytest.mark.parametrize(
    ("reply", "watch", "text"),
    [
        ("page", {}, WHOLE),
        ("page", {"include_filters": ["tr:-soup-contains('Mon')"]}, "Monday | 9 to 5"),
        ("page", {"include_filters": ["//td[ends-with(lower-case(.), 'friday')]"]}, "Friday"),
        ("page", {"include_filters": ["json:$.offers.price"]}, "9.5"),
        ("page", {"extract_text": [r"/monday\s+(\d+) to (\d+)/", "version"]}, "9 5\nVersion"),
        ("page", {"url": "source:", "extract_lines_containing": ["LATEST"]}, "latest: 1.5"),
        ("xml", {"include_filters": ["//Rate[Code='USD']/g:Mid"]}, "1.09"),
        ("xml", {"include_filters": ["//Cube"]}, '<Cube rate="0.85"/>'),
        ("xml", {"extract_lines_containing": ["code"]}, "<Code>USD</Code>"),
        ("json", {"extract_lines_containing": ["version"]}, '"version": "1"\n"version": "2"'),
    ],
)
def test_changedetection(site, text_of, reply, watch, text):
    assert text_of(reply, backup(watch | {"url": watch.get("url", "") + site.url}), "watches.json") == text


@pytest.mark.parametrize(
    ("job", "edit"),
    [
        ("filter: [grep: latest]", ("1.5", "1.6")),
        ("filter: [xpath: '//meta/@content']", ('"7"', '"8"')),
        ("", ("2.4", "2.5")),
    ],
)
def test_an_edit_outside_the_main_text_alerts(site, scratch, text_of, job, edit):
    text_of("page", f"name: Job\nurl: {site.url}\n{job}", "urls.yaml")
    site.routes["/"] = PAGE.replace(*edit)
    scratch.night()
    assert scratch.sql("SELECT rule FROM alert_log") == [("changed",)]


def test_one_selector_that_does_not_fit_widens_the_watch(importing):
    watch = {"url": "https://shop.example/", "include_filters": ["h1", "//p/string()"]}
    assert importing.file(backup(watch), "watches.json")["job"]["select"] == "body"


@pytest.mark.parametrize(
    ("setting", "lines"),
    [
        ("additions_only: true", "added"),
        ("deletions_only: true", "removed"),
        ("diff_filter: [grep: '^[@+]']", "added"),
        ("diff_filter: [grepi: '^\\+']", "removed"),
    ],
)
def test_one_side_of_a_diff(importing, setting, lines):
    found = importing.file(f"name: Job\nurl: https://shop.example/\n{setting}")
    assert found["job"]["alerts"] == [{"when": "changed", "lines": lines}]


def test_the_rule_and_the_settings_of_the_whole_application(importing):
    steps = [
        {"operation": "Click element containing text if exists", "optional_value": "Accept"},
        {
            "operation": "Enter text in field",
            "selector": 'INPUT[name="zip"] >> nth=1',
            "optional_value": "E1",
        },
        {"operation": "Click element", "selector": "/html/body/button"},
    ]
    watch = {"url": "https://shop.example/", "browser_steps": steps, "trigger_text": ["sale", "/\\d+%/"]}
    common = {"fetch_backend": "html_webdriver", "webdriver_delay": 10, "all_paused": True, "all_muted": True}
    source = importing.file(backup(watch | {"text_should_not_be_present": ["Sold out"]}, **common), "a.json")[
        "_job"
    ]
    assert source["steps"] == [
        {"click": "text:Accept", "optional": True},
        {"fill": '(//input[@name="zip"])[2]', "value": "E1"},
        {"click": "/html/body/button"},
        {"wait": 10},
    ]
    rule = {"while_text": ["sale", "/(?i)\\d+%/"], "unless_text": ["Sold out"], "channels": []}
    assert source["alerts"] == [{"when": "changed"} | rule]


def test_patterns_that_keep_nothing_are_told(site, scratch, importing):
    site.routes["/"] = PAGE
    importing.file(f"name: Job\nurl: {site.url}\nfilter: [html2text, grep: latest]")
    assert "passes the source's patterns" in scratch.night().notes[0]
