"""Traces, videos and screenshots, and how the browser is started."""

import pytest
from PIL import Image
from playwright.sync_api import BrowserType, Error
from playwright.sync_api._generated import Screencast, Tracing
from support.leaks import leaks
from support.site import Reply, as_json, html

from scrapewatch.fetch import browser

WITH_TOKENS = """<meta name=csrf-token content="planted-meta"><input type=hidden name=_token value="planted/input+1">
<p>planted-session</p><script>
const config = {apiKey: "planted-script"};
document.cookie = "visitor=" + "detnalp".split("").reverse().join("") + "-cookie";
fetch("/grant").then(answer => answer.json()).then(async grant => {
    await fetch("/rows?k=" + encodeURIComponent(document.querySelector("input").value), {
        method: "POST", body: config.apiKey, headers: {Authorization: "Bearer " + grant.access_token}});
    document.body.insertAdjacentHTML("beforeend", "<li>Kettle</li>");
})</script>"""


@pytest.fixture
def folder(site, scratch):
    site.routes["/"] = html("<li>Kettle</li>")
    scratch.source(f'url = "{site.url}"\ndoor = "browser"\nrecord = true\nrows = "li"\nfields.text = ""')
    return scratch.root / "data/recordings/shop"


def files(folder):
    return {file.name for file in folder.glob("*")}


def test_a_trace_keeps_no_token_that_the_page_carries(site, scratch, folder):
    site.routes |= {
        "/": Reply(html(WITH_TOKENS), headers={"Set-Cookie": "session=planted-session"}),
        "/grant": as_json({"access_token": "planted-json"}),
        "/rows": "ok",
    }
    assert scratch.night().records == 1
    assert site.asked[-1].headers["authorization"] == "Bearer planted-json"
    assert leaks(folder, ["planted-", "planted/", "planted%", "Kettle"]) == [("trace.zip", "Kettle")]


def test_a_browser_that_cannot_write_mp4_leaves_the_animation(scratch, folder, monkeypatch):
    start = Screencast.start

    def as_an_older_chrome(screencast, **options):
        if "path" in options:
            raise Error("Protocol error")
        return start(screencast, **options)

    monkeypatch.setattr(Screencast, "start", as_an_older_chrome)
    assert (scratch.night().status, files(folder)) == ("ok", {"trace.zip", "video.webp"})
    scratch.cli("render")
    assert "recordings/shop/video.webp" in (scratch.root / "public/index.html").read_text("utf-8")


@pytest.mark.parametrize("method", ["start", "stop"])
def test_a_recording_that_fails_costs_only_itself(scratch, folder, monkeypatch, method):
    def refuse(*_, **__):
        raise Error("No space left")

    for part in (Screencast, Tracing):
        monkeypatch.setattr(part, method, refuse)
    night = scratch.run()
    assert night.exit_status == 0
    assert "trace.zip of shop could not be recorded: No space left" in night.warnings


def test_a_failure_leaves_a_picture_of_what_the_site_said_until_the_next_run(site, scratch, folder):
    good, site.routes["/"] = site.routes["/"], Reply(html("<body style='background: red'>No"), status=403)
    scratch.night()
    assert Image.open(folder / "failure.png").getpixel((600, 400))[:3] == (255, 0, 0)
    scratch.cli("render")
    assert "recordings/shop/failure.png" in (scratch.root / "public/index.html").read_text("utf-8")
    assert "failure.png" in files(scratch.root / "public/recordings/shop")
    site.routes["/"] = good
    scratch.night()
    assert "failure.png" not in files(folder)


@pytest.mark.parametrize(("is_root", "attempts"), [(False, [True, False]), (True, [False])])
def test_the_sandbox_is_tried_first_and_its_absence_is_said(scratch, folder, monkeypatch, is_root, attempts):
    launch, tried = BrowserType.launch, []

    def without_namespaces(chromium, **options):
        tried.append(options["chromium_sandbox"])
        if options["chromium_sandbox"]:
            raise Error("No usable sandbox!")
        return launch(chromium, **options)

    monkeypatch.setenv("SCRAPEWATCH_SANDBOX", "optional")
    monkeypatch.setattr(BrowserType, "launch", without_namespaces)
    monkeypatch.setattr(browser, "_is_root", lambda: is_root)
    night = scratch.run()
    assert (night.exit_status, list(dict.fromkeys(tried))) == (0, attempts)
    assert "without its sandbox" in night.warnings[0]


@pytest.mark.parametrize("sandboxed", ["chrome", None])
def test_on_github_a_browser_runs_in_its_sandbox_or_not_at_all(scratch, folder, monkeypatch, sandboxed):
    launch, real, tried = BrowserType.launch, browser.installed_browsers(), []

    def only_chrome(chromium, executable_path, chromium_sandbox, **options):
        tried.append((executable_path, chromium_sandbox))
        if executable_path != sandboxed:
            raise Error("No usable sandbox!")
        return launch(chromium, executable_path=next(iter(real), None), **options)

    monkeypatch.setattr(BrowserType, "launch", only_chrome)
    monkeypatch.setattr(browser, "_is_root", lambda: False)
    monkeypatch.setattr(browser, "installed_browsers", lambda: ["chromium", "chrome"])
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    scratch.environ.pop("SCRAPEWATCH_BROWSER", None)
    failure = scratch.night().failure
    assert tried[:2] == [("chromium", True), ("chrome", True)]
    assert all(sandbox for _, sandbox in tried)
    assert not failure if sandboxed else "sandbox would not start" in failure.cause
