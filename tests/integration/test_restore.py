import zipfile

import pytest
from support.copies import Keeper
from support.github import TOKEN, github_stand_in, zipped

from scrapewatch.history import History
from scrapewatch.history.lineage import DATABASE
from scrapewatch.model.errors import HistoryError, SettingsError
from scrapewatch.restore import places, verifying


@pytest.fixture
def github():
    with github_stand_in() as github:
        yield github
    assert github.hosts_with_token <= {"api", "uploads"}


@pytest.fixture
def keeper(tmp_path, github):
    return Keeper(tmp_path, github)


def assert_stops(keeper, saying, given=None):
    with pytest.raises(HistoryError, match=saying) as refusal:
        keeper.restore(given)
    assert list(keeper.root.iterdir()) == []
    assert TOKEN not in str(refusal.value)
    assert "sig=" not in str(refusal.value)


@pytest.mark.parametrize("has_pages", [True, False])
def test_with_no_copy_anywhere_history_starts_here(keeper, github, has_pages):
    github.has_pages = has_pages
    assert [note.kind for note in keeper.restore().notes] == ["start"]
    assert list(keeper.root.iterdir()) == []


def test_the_highest_generation_wins_wherever_it_is_in_the_list(keeper, github):
    stale, best = keeper.copy(3), keeper.copy(9)
    for _ in range(120):
        github.add_artifact(b"", fork=True)
    keeper.artifact(best)
    keeper.artifact(stale)
    keeper.restore()
    assert (keeper.file.read_bytes(), keeper.notes) == (best.read_bytes(), {})


def test_forks_other_branches_and_other_names_are_never_downloaded(keeper, github):
    github.repository["default_branch"] = "trunk"
    keeper.artifact(keeper.copy(2), branch="trunk")
    planted = keeper.copy(99)
    keeper.artifact(planted, branch="trunk", fork=True)
    keeper.artifact(planted, branch="main")
    keeper.artifact(planted, branch="trunk", name="other")
    keeper.artifact(planted, workflow_run=None)
    assert keeper.restore().generation == 2
    assert sum(line.startswith("store") for line in github.requests) == 1


def test_past_the_budget_only_the_newest_artifacts_are_downloaded(keeper, github, monkeypatch):
    monkeypatch.setattr(places, "_ENOUGH_BYTES", 1)
    for generation in range(1, 7):
        keeper.artifact(keeper.copy(generation))
    assert keeper.restore().generation == 6
    assert sum(line.startswith("store") for line in github.requests) == 4


def in_zip(data):
    return zipped({DATABASE: data})


SPOILED = {
    "does not match its digest": lambda data: (in_zip(data), {"digest": "sha256:00"}),
    "has expired": lambda data: (in_zip(data), {"expired": True}),
    "is a damaged zip": lambda data: (in_zip(data)[:-50], {}),
    "holds no scrapewatch.sqlite3": lambda data: (zipped({f"../{DATABASE}": data}), {}),
    "holds no": lambda data: (zipped({DATABASE: data}, zipfile.ZIP_BZIP2), {}),
    "is not a scrapewatch": lambda data: (in_zip(b""), {"digest": None}),
    "is not a scrapewatch history": lambda data: (in_zip(data[:68] + bytes(4) + data[72:]), {}),
    "is damaged": lambda data: (in_zip(data[:-4096] + b"\xff" * 4096), {}),
    "is larger than": lambda data: (in_zip(data + bytes(2_000_000)), {}),
    "is larger than the limit": lambda data: (bytes(2_000_000), {}),
}


@pytest.mark.parametrize("reason", SPOILED)
def test_an_unusable_artifact_alone_stops_and_beside_an_older_one_is_reported(
    keeper, github, monkeypatch, reason
):
    monkeypatch.setattr(verifying, "MAX_BYTES", 1_000_000)
    blob, fields = SPOILED[reason](keeper.copy(8).read_bytes())
    github.add_artifact(blob, **fields)
    assert_stops(keeper, reason)
    keeper.artifact(keeper.copy(7), created_at="2026-01-01T00:00:00Z")
    assert keeper.restore().generation == 7
    assert reason in keeper.notes["older"]


def test_only_the_expected_file_is_unpacked(keeper, github):
    github.add_artifact(
        zipped({"../planted": b"x", "scrapers/x.py": b"x", DATABASE: keeper.copy(1).read_bytes()})
    )
    keeper.restore()
    assert {file.name for file in keeper.root.rglob("*")} <= {"data", DATABASE, f"{DATABASE}.lock"}


@pytest.mark.parametrize(
    ("where", "fault"),
    [
        ("api .*/artifacts$", 500),
        ("api .*/artifacts$", 404),
        ("api .*/artifacts$", 200),
        ("api .*/artifacts$", "cut"),
        ("api", 403),
        ("api .*/2/zip", 502),
        ("store GET /2", 403),
        ("store GET /2", "cut"),
    ],
)
def test_a_fault_that_may_pass_stops_and_does_not_fall_back(keeper, github, where, fault):
    keeper.artifact(keeper.copy(1))
    keeper.artifact(keeper.copy(2))
    keeper.publish(keeper.copy(1))
    github.faults[where] = fault
    assert_stops(keeper, "could not tell")


@pytest.mark.parametrize("where", ["pages GET", "api .*/pages", "api .*/releases"])
def test_a_silent_backup_stops_a_first_night_and_only_casts_doubt_on_a_later_one(keeper, github, where):
    github.faults[where] = 503
    assert_stops(keeper, "try again later")
    keeper.artifact(keeper.copy(4))
    assert keeper.restore().generation == 4
    assert list(keeper.notes) == ["doubt"]


def test_a_copy_from_a_newer_version_is_not_passed_over(keeper):
    keeper.artifact(keeper.copy(1))
    keeper.artifact(keeper.copy(2, sql="PRAGMA user_version = 999"))
    assert_stops(keeper, "upgrade scrapewatch")


def test_the_site_is_downloaded_only_when_its_manifest_is_ahead(keeper, github):
    keeper.artifact(keeper.copy(4))
    keeper.publish(keeper.copy(4))
    keeper.restore()
    assert f"pages GET /watch/data/{DATABASE}" not in github.requests
    keeper.publish(keeper.copy(6))
    assert keeper.restore().generation == 6


def test_a_site_whose_database_is_not_the_one_in_its_manifest_is_not_believed(keeper, github):
    keeper.publish(keeper.copy(6))
    github.site[f"data/{DATABASE}"] = keeper.copy(5).read_bytes()
    assert_stops(keeper, "does not match its digest")
    del github.site[f"data/{DATABASE}"]
    assert_stops(keeper, "is not there")


def test_site_url_stands_in_for_pages_except_in_a_fork(keeper, github):
    (keeper.root / "scrapewatch.toml").write_text(f'site_url = "{github.site_url}"')
    keeper.publish(keeper.copy(6))
    github.has_pages, github.repository["fork"] = False, True
    assert keeper.restore().generation == 0
    github.repository["fork"] = False
    assert keeper.restore().generation == 6


def test_the_release_outlasts_the_artifacts_and_the_site(keeper):
    keeper.release(keeper.copy(2), day=1)
    keeper.release(keeper.copy(16), day=8)
    keeper.artifact(keeper.copy(20), expired=True)
    assert keeper.restore().generation == 16
    assert "older copy, the release history-2026-03-08" in keeper.notes["older"]


def test_a_reset_records_what_it_supersedes_and_restore_never_returns_to_that(keeper, github):
    old = keeper.copy(50, "old", supersedes="oldest")
    keeper.artifact(old)
    keeper.publish(old)
    keeper.restore(reset=True)
    new = keeper.identity
    assert (new.generation, new.supersedes, "reset" in keeper.notes) == (0, ("old", "oldest"), True)

    saved = keeper.artifact(keeper.file)
    keeper.release(keeper.file)
    keeper.artifact(keeper.copy(51, "old"))
    keeper.file.unlink()
    keeper.restore()
    assert keeper.identity == new

    github.artifacts.remove(saved)
    github.faults[r"api .*/releases/assets"] = 404
    keeper.file.unlink()
    with pytest.raises(HistoryError, match="ended by a reset"):
        keeper.restore()


def test_a_reset_also_ends_a_history_that_it_could_not_read(keeper, github):
    keeper.publish(keeper.copy(50, "old"))
    github.faults["pages GET"] = 503
    keeper.restore(reset=True)
    new = keeper.identity
    keeper.artifact(keeper.file)
    keeper.file.unlink()
    github.faults.clear()
    keeper.restore()
    assert keeper.identity == new


def test_a_history_begun_by_accident_does_not_displace_the_real_one(keeper):
    keeper.artifact(keeper.copy(400, "real"))
    keeper.artifact(keeper.copy(2, "stray"))
    keeper.restore()
    assert (keeper.identity.lineage, list(keeper.notes)) == ("real", ["doubt"])


@pytest.mark.parametrize(
    "local",
    [{"generation": 6}, {"generation": 1, "name": "new", "supersedes": "first", "reset": "2026-03-02"}],
)
def test_a_local_history_that_is_ahead_is_kept(keeper, local):
    keeper.artifact(keeper.copy(5))
    keeper.have(ours := keeper.copy(**local))
    assert keeper.restore().text.startswith("Kept")
    assert keeper.file.read_bytes() == ours.read_bytes()


@pytest.mark.parametrize("local", [{"name": "other"}, {"sql": "PRAGMA user_version = 999"}])
def test_a_local_history_that_is_not_an_earlier_state_is_never_overwritten(keeper, local):
    keeper.artifact(keeper.copy(5))
    keeper.have(ours := keeper.copy(1, **local))
    with pytest.raises(HistoryError, match=r"another history|newer scrapewatch"):
        keeper.restore()
    assert keeper.file.read_bytes() == ours.read_bytes()


@pytest.mark.parametrize(("sql", "label"), [("", "first"), ("DROP TABLE meta", "damaged")])
def test_a_local_history_that_is_replaced_stays_beside_the_new_one(keeper, sql, label):
    keeper.artifact(keeper.copy(5))
    keeper.have(ours := keeper.copy(4, sql=sql))
    assert keeper.restore().generation == 5
    assert keeper.file.with_name(f"{DATABASE}.replaced-{label}").read_bytes() == ours.read_bytes()


def test_a_history_that_a_run_holds_is_left_alone(keeper):
    keeper.artifact(keeper.copy(5))
    with History.for_writing(keeper.file), pytest.raises(HistoryError, match="another run holds"):
        keeper.restore()


@pytest.mark.parametrize("tail", ["", "/", "/index.html", f"/data/{DATABASE}", f"/data/{DATABASE}?v=2"])
def test_from_takes_a_site_or_its_database(keeper, github, tail):
    url = github.site_url.rstrip("/") + tail
    assert_stops(keeper, "is not there", url)
    keeper.publish(keeper.copy(3))
    assert keeper.restore(url).generation == 3
    assert github.hosts_with_token == set()


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("DROP TABLE items", "is damaged"),
        ("DELETE FROM meta", "is damaged"),
        ("PRAGMA user_version = 0", "is not a scrapewatch history"),
        ("PRAGMA application_id = 1", "is not a scrapewatch history"),
        ("PRAGMA user_version = 999", "newer scrapewatch"),
    ],
)
def test_from_refuses_a_file_that_could_not_be_continued(keeper, tmp_path, sql, reason):
    assert_stops(keeper, reason, keeper.copy(1, sql=sql).rename(tmp_path / "without-manifest.sqlite3"))


def test_from_refuses_what_names_no_copy(keeper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_stops(keeper, "is not there", ".")
    for given in ("", "ftp://127.0.0.1/history"):
        with pytest.raises(SettingsError, match="--from: should be a file"):
            keeper.restore(given)


def test_from_takes_a_file_a_folder_or_an_artifacts_zip(keeper, tmp_path):
    assert_stops(keeper, "is not there", tmp_path / "none.sqlite3")
    assert_stops(keeper, "does not match its digest", keeper.copy(1, sql="DELETE FROM runs"))
    (packed := tmp_path / "artifact.zip").write_bytes(in_zip(keeper.copy(4).read_bytes()))
    given = [keeper.copy(1), keeper.copy(2).parent, keeper.copy(3).parents[1], packed]
    assert [keeper.restore(each).generation for each in given] == [1, 2, 3, 4]


@pytest.mark.parametrize(("private", "hosting"), [(True, "withheld"), (False, "unknown")])
def test_a_private_report_is_withheld_when_github_does_not_say_who_can_see_the_site(
    keeper, github, private, hosting
):
    keeper.artifact(keeper.copy(2))
    github.repository["private"], github.faults["api GET .*/pages"] = private, 500
    assert keeper.restore().hosting == hosting
