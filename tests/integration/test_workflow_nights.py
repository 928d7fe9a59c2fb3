"""The workflow that `init` writes, played night after night. The history continues or the run stops."""

import json
from pathlib import Path

import pytest
from support.owner import SCRAPE, SOURCE, TESTS, owner_of_a_repository

from scrapewatch.project.workflow import WORKFLOW

RELEASES = Path(__file__).parents[1] / "releases"


@pytest.fixture
def owner(tmp_path, site):
    with owner_of_a_repository(tmp_path, site) as owner:
        yield owner


@pytest.fixture
def github(owner):
    return owner.github


def test_a_first_night_a_normal_one_a_red_one_and_the_one_after(owner, github):
    first = owner.play()
    lineage = owner.published().lineage
    assert (first.failed, owner.saved().generation, owner.published().generation) == ([], 1, 2)
    assert owner.saved("scrapewatch-history-tested").generation == 2
    assert "History starts here" in first.summary
    assert "History starts here" in owner.page("index.html")
    for name, page in github.unpacked("fixtures").items():
        owner.repository.write(f"fixtures/{name}", page.decode())

    owner.shop(kettle=30)
    normal = owner.play()
    assert (normal.failed, owner.published().generation) == ([], 4)
    assert "`shop` `kettle`: `price` `40` → `30` (−25%)" in normal.summary
    assert "live check of `shop`: passed (rows: 20)" in normal.summary
    # The front page covers the whole day, and these nights are seconds apart.
    assert "History starts here" not in normal.summary + owner.page("runs/2.html")

    owner.shop(kettle=30, price_class="cost")
    red = owner.play()
    assert (red.failed, owner.published().generation) == ([SCRAPE, TESTS], 6)
    assert "live check of `shop`: **drift** in `price`" in red.summary
    assert "the fixture passes and the live page does not" in owner.page("tests.html")
    assert json.loads(owner.page("data/changes.json")) == []

    owner.shop(kettle=20)
    assert owner.play_until_saved().failed == []
    assert (owner.saved().lineage, owner.saved().generation) == (lineage, 7)
    assert [alert["price"] for digest in owner.told("chat") for alert in digest["alerts"]] == [30, 20]
    assert len(github.releases) == 1


def test_after_a_reset_no_night_returns_to_the_longer_history(owner, github):
    old = owner.had_nights(40, 41, 42, 43, 44)
    reset = owner.play(reset=True)
    new = owner.published()
    assert (reset.failed, new.supersedes, new.generation) == ([], (old,), 2)
    assert "was reset on purpose" in reset.summary
    assert "was reset on purpose" in owner.page("index.html")
    assert new.lineage in github.releases[0]["body"]

    assert owner.play_until_saved(reset=True, attempt=2).failed == []
    again = owner.saved("scrapewatch-history-2")
    assert (again.lineage, again.generation) == (new.lineage, 3)


def test_a_re_run_keeps_the_first_attempts_copy_and_the_next_night_continues_its_own(owner, github):
    github.has_pages = False
    assert [owner.play().failed, owner.play(attempt=2).failed] == [[], []]
    saved = [owner.saved(f"scrapewatch-history-tested{attempt}").generation for attempt in ("", "-2")]
    assert saved == [2, 4]
    assert "Restored generation 4" in owner.play(killed_before=SCRAPE).log
    assert owner.play(attempt=6).failed == ["Refuse a sixth attempt"]


def test_without_pages_the_report_is_an_artifact_and_a_long_pause_loses_no_run(owner, github):
    github.has_pages, github.repository["private"] = False, True
    owner.play()
    night = owner.play()
    assert (night.failed, "index.html" in github.unpacked("report")) == ([], True)
    assert ("artifact `report`" in night.summary, "is public" in night.summary) == (True, False)
    github.pass_days(100)
    log = owner.play(killed_before=SCRAPE).log
    assert ("Restored generation 4 from the release" in log, "older copy" in log) == (True, False)


def test_pages_that_need_a_sign_in_are_deployed_and_never_asked_for_a_copy(owner, github):
    github.pages_need_sign_in = github.repository["private"] = True
    night = owner.play()
    assert (night.failed, owner.published().generation, "is public" in night.summary) == ([], 2, False)
    assert not [request for request in github.requests if request.startswith("pages")]


@pytest.mark.parametrize(
    ("release", "artifact", "page"),
    [
        (None, "report", "index.html"),
        ("9d3cef9", "report", "index.html"),
        ("d19351e", "fixtures", "report/index.html"),
    ],
)
def test_no_workflow_puts_a_private_repositorys_report_on_a_public_site(
    owner, github, release, artifact, page
):
    if release:
        owner.repository.write(WORKFLOW, (RELEASES / "workflows" / f"{release}.yml").read_text("utf-8"))
    github.repository["private"] = True
    night = owner.play()
    assert (night.failed, b"shop" in github.unpacked(artifact)[page]) == ([], True)
    assert set(github.site) <= {"index.html", ".scrapewatch"}
    assert b"shop" not in github.site.get("index.html", b"")
    for words in ("kept off Pages", "Unpublish site", "public_report = true", f"artifact `{artifact}`"):
        assert words in night.summary


def test_a_private_repository_may_choose_a_public_report(owner, github):
    github.repository["private"] = True
    owner.repository.write("scrapewatch.toml", "public_report = true")
    night = owner.play()
    assert (night.failed, owner.published().generation, "kept off" in night.summary) == ([], 2, False)


def test_a_mistake_in_one_source_file_still_saves_and_publishes_the_others(owner):
    owner.repository.source('rowz = "li"', "other")
    assert SCRAPE in owner.play().failed
    assert len(json.loads(owner.page("data/shop.json"))) == 20


def test_a_forks_planted_artifact_is_ignored(owner, github):
    lineage = owner.had_nights(40, 41, 42)
    github.artifacts[-1]["workflow_run"]["head_repository_id"] = 99
    github.site.clear()
    assert owner.play_until_saved().failed == []
    assert (owner.saved().lineage, owner.saved().generation) == (lineage, 3)


def test_a_corrupt_artifact_gives_way_to_an_older_copy_and_the_report_says_so(owner, github):
    lineage = owner.had_nights(40, 41)
    github.blobs[github.artifacts[-1]["id"]] += b"rot"
    github.site.clear()
    night = owner.play()
    assert (night.failed, owner.saved().lineage, owner.saved().generation) == ([], lineage, 2)
    assert "restored from an older copy" in night.summary
    assert "restored from an older copy" in owner.page("index.html")


def test_when_all_artifacts_have_expired_the_site_carries_on_and_without_it_the_run_stops(owner, github):
    lineage = owner.had_nights(40, 41)
    for artifact in github.artifacts:
        artifact["expired"] = True
    site, github.site = github.site, {}
    assert owner.play().failed == ["Restore the history"]
    github.site = site
    assert owner.play_until_saved().failed == []
    assert (owner.saved().lineage, owner.saved().generation) == (lineage, 3)


def test_when_the_api_answers_500_nothing_is_scraped_saved_or_published(owner, github):
    owner.had_nights(40)
    before = (list(github.artifacts), dict(github.site))
    github.faults["api"] = 500
    night = owner.play()
    assert (night.failed, owner.site.asked, github.releases) == (["Restore the history"], [], [])
    assert (github.artifacts, github.site) == before
    assert "could not be restored" in night.summary


def test_a_job_killed_before_saving_repeats_the_same_ids(owner):
    owner.had_nights(40)
    owner.shop(kettle=30)
    for _ in range(2):
        owner.play(killed_before="Copy the history")
    digest, repeated = owner.told("chat")
    entry, repeated_entry = owner.told("billing")
    assert (digest["id"], digest["alerts"][0]["id"]) == (repeated["id"], repeated["alerts"][0]["id"])
    assert (entry["id"], entry["changes"]) == (repeated_entry["id"], 1)


def test_the_inputs_accept_a_held_run_and_choose_sources_and_dead_tests_stop_no_report(owner):
    owner.had_nights(40)
    owner.shop(items=2)
    assert "keep their last values" in owner.play_until_saved(sources="shop").log
    owner.repository.source(SOURCE.format(url=owner.site.url), "copy")
    owner.repository.source(SOURCE.format(url=owner.site.url), "unwanted")
    owner.repository.write("tests/conftest.py", "import os; os._exit(1)")
    night = owner.play(accept="shop ", sources=" shop, copy")
    assert night.failed == [TESTS, "Render the report"]
    assert "`cup-19`: removed" in night.summary
    checked = json.loads(owner.page("data/run.json"))["sources"]
    assert {each["name"]: each["status"] for each in checked} == {"shop": "ok", "copy": "ok"}


def test_an_input_is_never_run_as_a_command_or_an_option(owner):
    night = owner.play(killed_before="Copy the history", sources=f"--help $(touch {owner.folder}/ran) *")
    assert (night.failed, (owner.folder / "ran").exists()) == ([SCRAPE], False)
    assert "there is no source `--help`" in night.log
    assert "there is no source `*`" in night.log


def test_another_branch_plays_no_night(owner, github):
    assert owner.play(branch="experiment").log == ""
    assert (github.artifacts, github.requests) == ([], [])
