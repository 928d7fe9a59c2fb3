"""The inputs `add`, `repair` and `remove`, played from GitHub's page to the published report."""

import json
import os
import shutil

import pytest
from support.owner import SCRAPE, SOURCE, owner_of_a_repository
from support.runner import git
from support.site import html

from scrapewatch.ci.committing import commit_request
from scrapewatch.ci.displaced import report_displaced
from scrapewatch.ci.requests import Inputs, carry_out
from scrapewatch.fetch import Client
from scrapewatch.history.lineage import sha256_of
from scrapewatch.model.errors import SettingsError
from scrapewatch.project import Project

REQUEST, COMMIT, RESTORE = "Carry out the request", "Check, commit and push", "Restore the history"
TENTS = ["Alpine", "Boreal", "Canyon", "Delta", "Ember", "Fjord"]


@pytest.fixture
def owner(tmp_path, site):
    with owner_of_a_repository(tmp_path, site) as owner:
        yield owner


def tents(owner, first_name="Alpine"):
    tiles = (
        f'<li class="tent"><h2><a href="/p/{number}">{name} Tent</a></h2><b class="price">£{20 + number}.99</b></li>'
        for number, name in enumerate([first_name, *TENTS[1:]])
    )
    owner.site.routes["/tents"] = html(f"<h1>Tents</h1><ul>{''.join(tiles)}</ul>")
    return f"{owner.site.url}/tents"


def last_commit(owner):
    subject, _, *files = git(owner.repository.root, "show", "--name-status", "--format=%s").splitlines()
    return subject, files


def test_an_address_is_added_committed_scraped_and_published_by_one_run(owner):
    address = tents(owner, "``` [x](http://evil.test)")
    run = owner.play(add=f" {address} —name tents --example “price=£21.99”")
    subject, files = last_commit(owner)
    assert (run.failed, subject, files[-1]) == ([], "Add the source tents", "A\tscrapers/tents.toml")
    assert {file.rpartition("/")[2] for file in files[:-1]} == {"page-1.html", "rows.json"}
    assert len(json.loads(owner.page("data/tents.json"))) == 6
    assert [each["name"] for each in json.loads(owner.page("data/run.json"))["sources"]] == ["tents"]
    assert "Boreal Tent" in run.summary
    hostile = [line for line in run.summary.splitlines() if "evil.test" in line]
    assert (bool(hostile), all(line.startswith("    ") for line in hostile)) == (True, True)


def test_a_repair_goes_by_the_history_and_a_removal_keeps_it(owner):
    owner.repository.source(SOURCE.format(url=owner.site.url), "spare")
    owner.repository.write("fixtures/spare/by hand/notes.txt", "")
    owner.had_nights(40)
    owner.shop(price_class="cost")
    run = owner.play(repair="shop", remove=" Spare")
    subject, files = last_commit(owner)
    assert (run.failed, subject) == ([], "Remove the source spare and repair the source shop")
    assert [file for file in files if "fixtures/shop/" not in file] == [
        "D\tfixtures/spare/by hand/notes.txt",
        "A\tformer-sources.toml",
        "M\tscrapers/shop.toml",
        "D\tscrapers/spare.toml",
    ]
    assert ("data/spare.json" in owner.github.site, owner.published().generation) == (False, 3)
    assert json.loads(owner.page("data/changes.json")) == []


def test_a_refused_push_is_said_and_leaves_the_files_and_the_night_goes_on_without_them(owner):
    owner.runner.is_protected = True
    run = owner.play_until_saved(add=f"{tents(owner)} --name tents")
    assert (run.failed, last_commit(owner)[0]) == ([COMMIT], "Edit the project")
    for words in ("GitHub refused the push", "Protected branch update failed", "artifact `request`"):
        assert words in run.summary
    assert "scrapers/tents.toml" in owner.github.unpacked("request")
    assert ("tents" in run.log.partition(f"== {SCRAPE}\n")[2], owner.saved().generation) == (False, 1)


@pytest.mark.parametrize("name", ["add", "repair", "remove"])
def test_an_input_is_never_run_as_a_command(owner, name):
    touch = f"touch {owner.folder}/ran"
    hostile = f"""--help "'; {touch}; '" $({touch}) `{touch}` ${{{{ github.token }}}}\n::error::x ../*"""
    run = owner.play(killed_before=RESTORE, **{name: hostile})
    assert (run.failed, (owner.folder / "ran").exists()) == ([REQUEST], False)
    assert ("The repository was not changed" in run.summary, "\n::" in run.log) == (True, False)
    assert last_commit(owner)[0] == "Edit the project"


def test_a_secret_is_named_in_the_source_alone_and_the_others_stay_out_of_the_job(owner):
    owner.github.secrets = {"SHOP_KEY": "k3y-of-the-shop", "DEPLOY_KEY": "not\nfor scraping"}
    consent = 'publish_private = true\nheaders.x-key = "${shop_key}"  # ${GITHUB_TOKEN}'
    owner.repository.source(consent + SOURCE.format(url=owner.site.url))
    run = owner.play(killed_before="Copy the history")
    assert (run.failed, "Passed on shop_key.\n" in run.log) == ([], True)
    assert [each.headers["x-key"] for each in owner.site.asked if each.target == "/"] == ["k3y-of-the-shop"]


def test_the_run_that_displaces_waiting_ones_names_them_and_turns_red(owner):
    owner.play(waits=True, add="https://shop.example/?api_key=k3y-pasted-in --name [x](y)")
    owner.play(waits=True, accept="shop")
    run = owner.play()
    assert run.failed == ["Look for runs that this one displaced"]
    assert "\n    Nightly · add: https://shop.example/ --name [x](y)\n" in run.summary
    assert "\n    Nightly · accept: shop\n" in run.summary


def test_no_run_is_missed_that_was_cancelled_earlier_or_was_one_scheduled_night_of_two(owner):
    github = owner.github
    github.add_run("Nightly · reset", "workflow_dispatch").update(conclusion="cancelled")
    github.add_run("Nightly", "schedule", waits=True)
    environ = github.environ | {"GITHUB_RUN_ID": str(github.add_run("Nightly", "schedule")["id"])}
    with Client(None) as client:
        assert report_displaced(Project.open(owner.folder, environ), client) == 0


def test_the_page_of_a_private_source_is_not_committed(owner):
    owner.repository.source("publish_private = true" + SOURCE.format(url=owner.site.url))
    owner.repository.run()
    owner.shop(price_class="cost")
    carry_out(Project.open(owner.repository.root, os.environ), Inputs(repair="shop"), owner.folder / "files")
    assert list(json.loads((owner.folder / "files/changes.json").read_text())) == ["scrapers/shop.toml"]


def test_a_python_source_is_not_removed(scratch):
    scratch.write("scrapers/coded.py", "")
    with pytest.raises(SettingsError, match="changes no Python"):
        carry_out(scratch.open(), Inputs(remove="coded"), scratch.root / "files")


GOOD = SOURCE.format(url="https://shop.example")
NOT_ASKED = "not a file that this request may change"


@pytest.mark.parametrize(
    ("path", "text", "refusal"),
    [
        ("scrapers/new.py", "", NOT_ASKED),
        (".github/workflows/nightly.yml", "", NOT_ASKED),
        ("scrapewatch.toml", "public_report = true", NOT_ASKED),
        ("former-sources.toml", 'removed = ["shop"]', NOT_ASKED),
        ("fixtures/new/2026-03-01/conftest.py", "", NOT_ASKED),
        ("fixtures/new/2026-03-01/page-1.py", "", NOT_ASKED),
        ("fixtures/new/../../tests/rows.json", None, NOT_ASKED),
        ("scrapers/shop.toml", GOOD, NOT_ASKED),
        ("scrapers/shop.toml", None, NOT_ASKED),
        ("scrapers/second.toml", GOOD, NOT_ASKED),
        ("scrapers/new.toml", "rowz = 1", "unknown key"),
        ("scrapers/new.toml", 'proxy = "http://a:\\u0024{KEY}@b.example"' + GOOD, "use the secret KEY"),
    ],
)
def test_the_job_that_can_write_commits_only_what_was_asked_for(scratch, path, text, refusal):
    scratch.source(GOOD)
    files = {"scrapers/new.toml": GOOD, path: text}
    for each, content in files.items():
        if content is not None:
            scratch.write(f"handed/{each}", content)
    scratch.write("handed/changes.json", json.dumps(dict.fromkeys(files)))
    with pytest.raises(SettingsError, match=refusal):
        commit_request(scratch.open(), Inputs(add="https://shop.example"), scratch.root / "handed")
    assert list(scratch.open().source_files()) == ["shop"]


def test_an_edit_that_was_pushed_meanwhile_is_not_overwritten(scratch):
    scratch.source(GOOD)
    file = scratch.root / "scrapers/shop.toml"
    scratch.write("handed/changes.json", json.dumps({"scrapers/shop.toml": sha256_of(file)}))
    shutil.copytree(file.parent, scratch.root / "handed/scrapers")
    scratch.source(GOOD + "# mine")
    with pytest.raises(SettingsError, match="was changed meanwhile"):
        commit_request(scratch.open(), Inputs(repair="shop"), scratch.root / "handed")
