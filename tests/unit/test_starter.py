import json
import sys

import pytest
from support.runner import git

from scrapewatch.model.errors import SettingsError
from scrapewatch.project import Project
from scrapewatch.project.starter import (
    gitignore_advice,
    package_at,
    starter_files,
    workflow_advice,
    write_new_files,
)
from scrapewatch.project.workflow import WORKFLOW

URL = "https://git.example/me/scrapewatch.git"


@pytest.mark.parametrize(
    ("typed", "package"),
    [
        (URL, f"git+{URL}"),
        (f" git+{URL}@v1.2 ", f"git+{URL}@v1.2"),
        ("git@git.example:me/scrapewatch.git", f"git+{URL}"),
        ("git+ssh://git@git.example:2222/me/scrapewatch.git@v1", f"git+{URL}@v1"),
        ("file:///srv/scrapewatch", ""),
    ],
)
def test_a_git_url_is_taken_as_people_copy_it(typed, package):
    assert package_at(typed) == package


@pytest.mark.parametrize(
    "typed",
    ["", "scrapewatch", "https://me:hunter2@git.example/x", f'{URL}"\nx: y', URL + "${{ secrets.X }}"],
)
def test_nothing_else_gets_into_the_workflow(typed):
    with pytest.raises(SettingsError, match="--git-url: should look like") as refusal:
        package_at(typed)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("origin", "package"),
    [
        ({"url": URL, "vcs_info": {"vcs": "git", "commit_id": "0a1b2c"}}, f"git+{URL}@0a1b2c"),
        (
            {"url": "ssh://git@git.example/me/scrapewatch.git", "vcs_info": {"commit_id": "0a"}},
            f"git+{URL}@0a",
        ),
        ({"url": "file:///srv/scrapewatch", "vcs_info": {"commit_id": "0a"}}, ""),
        ({"url": "file:///srv/scrapewatch", "dir_info": {"editable": True}}, ""),
    ],
)
def test_the_default_is_the_commit_that_pip_installed(tmp_path, monkeypatch, origin, package):
    write_new_files(tmp_path, {"scrapewatch-1.dist-info/direct_url.json": json.dumps(origin)})
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    assert package_at(None) == package


def test_a_second_init_keeps_every_file_and_says_what_is_left_to_do(tmp_path):
    write_new_files(tmp_path, starter_files())
    assert [source.name for source in Project.open(tmp_path, {}).sources()] == [
        "books",
        "demo",
        "demo-scroll",
        "quotes",
    ]
    assert "For GitHub Actions, set SCRAPEWATCH_PACKAGE" in workflow_advice(tmp_path, "")
    assert write_new_files(tmp_path, starter_files(f"git+{URL}")) == []
    assert f'set SCRAPEWATCH_PACKAGE to "git+{URL}"' in workflow_advice(tmp_path, f"git+{URL}")


def test_with_a_git_url_nothing_is_left_to_do(tmp_path):
    write_new_files(tmp_path, starter_files(f"git+{URL}"))
    assert workflow_advice(tmp_path, f"git+{URL}") is None


@pytest.mark.parametrize(
    ("ours", "missing"),
    [("*.pyc\n# data\n", "/data/ and /public/"), ("public\r\n", "/data/"), ("data/*\n", "/public/")],
)
def test_a_gitignore_that_was_kept_gets_advice(tmp_path, ours, missing):
    write_new_files(tmp_path, starter_files() | {".gitignore": ours})
    assert gitignore_advice(tmp_path).startswith(f"Add {missing} to .gitignore")


def test_our_gitignore_needs_no_advice(tmp_path):
    write_new_files(tmp_path, starter_files())
    assert gitignore_advice(tmp_path) is None


def test_init_adds_no_examples_to_sources_and_ends_with_the_steps_that_are_left(scratch):
    scratch.source('url = "https://shop.example/?key=${SHOP_KEY}"')
    scratch.write("scrapewatch.toml", 'channels.me.email = "me@example.org"')
    git(scratch.root, "init")
    git(scratch.root, "remote", "add", "origin", "https://me:hunter2@github.com/larkspur/prices.git")
    said = scratch.cli("init", "--git-url", URL).stdout
    assert [file.name for file in (scratch.root / "scrapers").iterdir()] == ["shop.toml"]
    steps = said.partition("To run every night on GitHub:\n")[2].splitlines()
    assert [step.partition(" https://github.com/larkspur/prices")[2] for step in steps] == [
        "",
        "/settings/secrets/actions",
        "/settings/pages",
        "/actions/workflows/nightly.yml",
    ]
    assert ("SCRAPEWATCH_SMTP_URL and SHOP_KEY" in steps[1], "hunter2" in said) == (True, False)


def test_a_workflow_of_an_earlier_release_gets_advice(tmp_path):
    write_new_files(tmp_path, starter_files() | {WORKFLOW: "run: echo ${{ inputs.accept }}"})
    assert "is from an earlier release" in workflow_advice(tmp_path, "")
