import ast
from pathlib import Path

import pytest
from support.junit import case, report

import scrapewatch.model
from scrapewatch.model import errors
from scrapewatch.sources.base import validated
from scrapewatch.sources.settings import Settings
from scrapewatch.triage import Layer, findings_in, parse_junit, results_of
from scrapewatch.triage.redaction import Redactor
from scrapewatch.triage.results import MAX_GROUPS, MAX_NAMED_TESTS, MAX_TEXT

DRIFT = "scrapewatch.model.errors.DriftError: `price` is empty"
WAITING = """playwright._impl._errors.TimeoutError: Page.click: Timeout 5000ms exceeded.
Call log:
  - waiting for locator("a")
"""


def sort(failure, rules=(), **details):
    settings = validated(Settings, {"triage": list(rules)}, "scrapewatch.toml")
    (finding,) = findings_in(parse_junit(report(case(failure=failure, **details)), "x"), settings.triage)
    return finding


def results(*cases):
    parsed = parse_junit(report(*cases), "junit.xml")
    return results_of(parsed, findings_in(parsed))


def classes_of_our_errors():
    """By name, read from the source, so that no module is missed for not having been imported."""
    files = Path(scrapewatch.model.__file__).parents[1].rglob("*.py")
    parents = {
        node.name: ast.unparse(node.bases[0])
        for file in files
        for node in ast.parse(file.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and node.bases
    }
    classes = {kind.__name__: kind.failure_class for kind in errors.FailureError.__subclasses__()}
    while found := {n: classes[p] for n, p in parents.items() if p in classes and n not in classes}:
        classes |= found
    return classes


def test_each_of_our_errors_carries_its_class_whatever_it_says():
    classes = classes_of_our_errors()
    assert classes["BrokenConnectionError"] == "infra"
    catch_all = [{"class": "defect", "message": "."}]
    found = {name: sort(f"scrapewatch.any.{name}: timed out, no rows", catch_all) for name in classes}
    assert [name for name, finding in found.items() if finding.guessed] == [], "add these to OWN_ERRORS"
    assert {name: finding.failure_class for name, finding in found.items()} == classes


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("", "drift"),
        ("    - click action done\n    - waiting for scheduled navigations to finish", "timeout"),
        ('    - waiting for "http://x/" navigation to finish...\n    - navigated to "http://x/"', "drift"),
    ],
)
def test_an_element_is_missing_only_once_the_page_has_loaded(log, expected):
    assert sort(WAITING + log).failure_class == expected


@pytest.mark.parametrize(("found", "expected"), [(0, "drift"), (2, "defect")])
def test_a_count_of_none_is_drift_though_the_call_log_is_cut_short(found, expected):
    failure = f"AssertionError: Locator expected to have count '3'\nActual value: {found} \nCall log:"
    assert sort(failure).failure_class == expected


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        ('<error type="java.net.SocketTimeoutException" message="Read timed out"/>', "timeout"),
        ('<error type="TimeoutError" message="Page.goto: Timeout 5ms exceeded."/>', "timeout"),
        ('<error type="TimeoutError" message="Locator.click: Timeout 5ms exceeded."/>', "drift"),
        ('<error type="KeyError" message="Timeout: 5"/>', "defect"),
        ('<failure type="FAILURE" message="httpx.ConnectError: refused"/>', "infra"),
        ("<failure>ConnectionError: refused\n  at timed out</failure>", "infra"),
        (
            '<failure message="TimeoutError: Locator.click: Timeout 5ms exceeded.">&gt; click()\n'
            "E   TimeoutError: Locator.click: Timeout 5ms exceeded.\nE     - navigating to /next</failure>",
            "timeout",
        ),
        ("<failure/>", "defect"),
    ],
)
def test_the_reports_of_other_tools_are_read_as_far_as_they_name_an_exception(failure, expected):
    xml = (
        f"\n<?xml version='1.0'?><testsuite><testsuite><testcase>{failure}</testcase></testsuite></testsuite>"
    )
    assert [each.failure_class for each in findings_in(parse_junit(xml.encode(), "x"))] == [expected]


def test_a_project_rule_comes_before_the_built_in_ones_and_is_named():
    rules = [
        {"class": "infra", "exception": "ReadTimeout", "message": "proxy", "name": "our proxy is down"},
        {"class": "drift", "exception": "KeyError"},
    ]
    assert sort("httpx.ReadTimeout: at the proxy", rules).rule == "our proxy is down"
    assert sort("httpx.ReadTimeout: elsewhere", rules).failure_class == "timeout"
    assert sort("KeyError: 'sku'", rules).rule == "rule 2 of scrapewatch.toml"
    assert sort("ValueError: x", rules, name="test_KeyError", text="KeyError").failure_class == "defect"


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ({"class": "infra"}, "needs `exception`, `message` or both"),
        ({"class": "flaky", "message": "x"}, "triage.1.class: should be 'drift'"),
        ({"class": "infra", "message": "("}, "not a regular expression"),
    ],
)
def test_a_wrong_rule_is_a_settings_error(rule, complaint):
    with pytest.raises(errors.SettingsError, match=complaint):
        sort("x", [rule])


def test_counts_are_by_the_folder_under_tests_with_live_checks_apart():
    found = results(
        case("a"),
        case("b", "assert 1 == 2"),
        case("c", module="tests.browser.deep.test_y.TestZ", skipped=True),
        case("d", module="tests.test_top.TestIt"),
        case("f", module="tests.test_sources", fixture="books"),
        case("e", module="tests.live.test_live", live="books", rows="20"),
    )
    assert found.layers == (
        Layer("browser", 0, 0, 1, 0.5),
        Layer("fixtures", 1, 0, 0, 0.5),
        Layer("other", 1, 0, 0, 0.5),
        Layer("unit", 1, 1, 0, 1),
    )
    assert [(each.source, each.outcome, each.rows) for each in found.live] == [("books", "passed", 20)]


def test_a_test_that_fails_twice_is_counted_once():
    found = results(case("a", "assert 0"), case("a", 'failed on teardown with "httpx.ReadTimeout"'))
    assert (found.failed, [group.failure_class for group in found.groups]) == (1, ["timeout", "defect"])


@pytest.mark.parametrize(
    ("fixture_failure", "live_failure", "expected", "guessed"),
    [
        (None, DRIFT, "drift", False),
        ("assert 1 == 2", DRIFT, "defect", True),
        (None, "scrapewatch.model.errors.TimedOutError: late", "timeout", False),
    ],
)
def test_the_fixture_tells_a_changed_site_from_a_broken_source(
    fixture_failure, live_failure, expected, guessed
):
    found = results(
        case("saved", fixture_failure, fixture="books"),
        case("other", "assert 0", fixture="quotes"),
        case("live", live_failure, live="books", fields="price\nname"),
    )
    (live,) = found.live
    (group,) = [group for group in found.groups if group.tests[0].endswith("live")]
    assert (live.failure_class, live.fields, group.guessed) == (expected, ("price", "name"), guessed)


def test_equal_failures_are_grouped_and_the_results_are_bounded():
    equal = [case(f"a{n}", f"OSError: <Db at 0x7f{n}> on 127.0.0.1:{n} " + "x" * 5000) for n in range(100)]
    found = results(*(case(f"b{n}", f"KeyError: {n}") for n in range(100)), *equal)
    largest = found.groups[0]
    assert (largest.count, len(largest.tests), len(largest.message)) == (100, MAX_NAMED_TESTS, MAX_TEXT)
    assert (len(found.groups), found.unlisted) == (MAX_GROUPS, 101 - MAX_GROUPS)


@pytest.mark.parametrize("xml", [b"", b"<testsuites><testsuite>", b"<html/>", b"\xff\xfe\0"])
def test_what_is_not_a_report_is_refused_by_name(xml):
    with pytest.raises(errors.SettingsError, match=r"results\.xml: not "):
        parse_junit(xml, "results.xml")


ENVIRON = {
    "GITHUB_TOKEN": "0123456789abcdefghijklmnopqrstuv",
    "SHOP_USER": "margaret",
    "DATABASE": "postgresql://app:p%40ssword1@db/app",
    "LANG": "en_GB.UTF-8",
}


@pytest.mark.parametrize(
    ("message", "published"),
    [
        ("bad 0123456789abcdefghijklmnopqrstuv", "bad ***"),
        ("assert '0123456789ab...jklmnopqrstuv' == ''", "assert '***...***' == ''"),
        ("margaret cannot use p@ssword1", "*** cannot use ***"),
        ("smtp://me:hunter2@mail.example:25 refused", "smtp://mail.example:25 refused"),
        ("url 'https://x.example/a/b?page=2&api_key=abc'", "url 'https://x.example/a/b?page=2'"),
        ("    - cookie: session=abc; other=1", "    - cookie: ***"),
        ("{'Authorization': 'Token abc', 'a': 1}", "{'Authorization': ***, 'a': 1}"),
        ("login(password='two words')", "login(password=***)"),
        ("sent Bearer abcdef.123456", "sent Bearer ***"),
        ("to Ann <ann.lee+x@mail.example>", "to Ann <***>"),
        ("No such file: '/home/ann/shop/data/x.db'", "No such file: '…/x.db'"),
        ("cwd /home/ann", "cwd …/"),
        ("No such file: '/Users/Ann Lee/My Shop/x.db'", "No such file: '…/x.db'"),
        ("PATH=/opt/ann/bin:/srv/ann/bin", "PATH=…/bin:…/bin"),
        ("sqlite:////var/ann/x.db, file:///srv/ann/x.html", "…/x.db, …/x.html"),
        (r"at 'C:\\Users\\Ann Lee\\x.py'", "at '…/x.py'"),
        ("<p>1/2 of a/b/c</p> h3 a@title en_GB.UTF-8", "<p>1/2 of a/b/c</p> h3 a@title en_GB.UTF-8"),
        ("http://[::1]:80/a/b and http://[::1]/a/b", "http://[::1]:80/a/b and http://[::1]/a/b"),
    ],
)
def test_what_must_not_be_published_is_taken_out(message, published):
    assert Redactor(ENVIRON, named=["SHOP_USER"])(message) == published
