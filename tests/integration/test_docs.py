"""The docs say what the program does, and their examples work."""

import re
import sqlite3
import tomllib
from contextlib import closing

import click
import pytest
from support.manual import DEMO_LOGIN, PAGES, ROOT, examples

from scrapewatch.cli import scrapewatch
from scrapewatch.formats import FORMATS
from scrapewatch.project.starter import bundled_sources
from scrapewatch.sources import fields, paging, settings, source
from scrapewatch.sources.base import validated
from scrapewatch.tracker.settings import Options


def in_language(language):
    # The source that reads a tracker's drops is run in the tracker's tests.
    chosen = [each for each in examples() if each.language == language and "/v1/drops" not in each.text]
    marked = [pytest.param(each, marks=[pytest.mark.slow] * ('"browser"' in each.text)) for each in chosen]
    return pytest.mark.parametrize("example", marked, ids=[f"{each.page}: {each.heading}" for each in chosen])


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def commands(group=scrapewatch, prefix="scrapewatch"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


@in_language("toml")
def test_a_toml_example_loads_and_a_source_yields_rows(example, scratch):
    kinds = {"# scrapewatch.toml": settings.Settings, "# tracker.toml": Options}
    if kind := kinds.get(example.text.partition("\n")[0]):
        assert validated(kind, tomllib.loads(example.text), example.page).model_fields_set
        return
    assert "demo-store.localhost" in example.text
    scratch.environ = DEMO_LOGIN
    scratch.source(example.text)
    check = scratch.night()
    assert (check.failure, check.parse_errors, check.records > 0) == (None, 0, True)


@in_language("sql")
def test_a_query_yields_rows(example, scratch):
    scratch.source(bundled_sources()["scrapers/demo.toml"], "demo")
    scratch.night()
    assert scratch.sql(example.text)


@pytest.mark.parametrize(("name", "command"), list(commands()), ids=[name for name, _ in commands()])
def test_a_command_is_documented_with_its_options(name, command):
    (row,) = [line for line in page("commands.md").splitlines() if re.match(rf"\| `{name}[ `]", line)]
    options = {each.opts[-1] for each in command.params if isinstance(each, click.Option) and not each.hidden}
    assert set(re.findall(r"--[a-z-]+", row)) == options - {"--directory"}


@pytest.mark.parametrize(
    "section",
    [
        *(
            source.SourceSettings,
            source.Expect,
            source.Detail,
            source.Login,
            source.Fingerprint,
            fields.FieldSpec,
        ),
        *(
            paging.Pages,
            paging.Numbered,
            paging.Cursor,
            paging.Watermark,
            settings.Settings,
            settings.Retention,
        ),
    ],
)
def test_every_setting_is_documented(section):
    assert [
        name
        for name, field in section.model_fields.items()
        if not re.search(rf"`\[?{field.alias or name}\]?`", page("sources.md"))
    ] == []


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_documented_with_its_keys(name):
    words = [f'"{name}"', *FORMATS[name].Options.model_fields]
    assert [word for word in words if not re.search(rf"`\[?{word}\]?`", page("sources.md"))] == []


def test_the_views_have_the_documented_columns(shop, scratch):
    scratch.night()
    with closing(sqlite3.connect(scratch.open().history_file)) as db:
        for (view,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'view'").fetchall():
            if view == "versions":  # a helper of the other views
                continue
            columns = ", ".join(
                f"`{column[0]}`" for column in db.execute(f"SELECT * FROM {view}").description
            )
            assert re.search(rf"\| `{view}` \|.*\| {columns} \|", page("database.md")), view


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", file.read_text("utf-8")):
        target = file.parent / path if path else file
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_index_lists_every_page():
    assert {file.name for file in PAGES if f"({file.name})" not in page("README.md")} == {"README.md"}
