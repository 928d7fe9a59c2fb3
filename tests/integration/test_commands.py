"""The nightly commands, as a user runs them."""

import codecs
import json
import subprocess
import sys
from datetime import date
from functools import partial

import pytest
from support.terminal import run_command

from scrapewatch import demo_store


@pytest.fixture
def command(scratch, capsys):
    return partial(run_command, scratch, capsys)


def published(scratch, name):
    return json.loads((scratch.root / "public/data" / name).read_text("utf-8"), parse_float=str)


def test_init_then_build_publishes_the_day_that_now_names(command, scratch):
    assert command("init")[0] == 0
    assert sorted(scratch.open().source_files()) == ["books", "demo", "demo-scroll", "quotes"]
    assert command("build", "demo", "--now", "2026-05-05T03:30+02:00")[0] == 0
    prices = {item["sku"]: item["price"] for item in published(scratch, "demo.json")}
    assert prices == {product.sku: str(product.price) for product in demo_store.catalogue(date(2026, 5, 5))}
    assert published(scratch, "run.json")["started"] == "2026-05-05T01:30:00Z"


def test_init_overwrites_nothing(command, scratch):
    scratch.write("scrapers/books.toml", "# mine")
    command("init")
    assert (scratch.root / "scrapers/books.toml").read_text() == "# mine"


def test_init_says_what_a_kept_gitignore_lacks(command, scratch):
    scratch.write(".gitignore", "public/\n")
    assert "Add /data/ to .gitignore" in command("init").text


def test_a_baseline_shows_no_changes_as_in_the_report(command, shop):
    source, _, status, records, *_, changes = command("scrape").text.splitlines()[1].split()
    assert (source, status, records, changes) == ("shop", "baseline", "50", "0")


def test_a_failed_source_exits_1_and_is_still_rendered(command, shop, scratch):
    command("build")
    shop.answer(3, 403)
    status, output = command("build")
    assert (status, "shop: failed (infra)" in output) == (1, True)
    assert (len(published(scratch, "shop.json")), published(scratch, "changes.json")) == (50, [])
    assert published(scratch, "run.json")["sources"][0]["failure"]["class"] == "infra"


def test_a_missing_history_does_not_replace_its_published_copy(command, shop, scratch):
    command("build")
    scratch.open().history_file.unlink()
    status, output = command("build")
    assert (status, scratch.open().history_file.exists()) == (3, False)
    assert command(*output.split("`")[1].split(maxsplit=3)[1:])[0] == 0
    assert (command("build")[0], published(scratch, "run.json")["sources"][0]["baseline"]) == (0, False)


def test_a_held_run_is_accepted_and_its_changes_listed(command, shop):
    shop.define("expect.min_rows = 40")
    command("scrape")
    shop.remove(*range(1, 21))
    assert command("scrape")[0] == 1
    assert "could not check (held, drift)" in command("changes")[1]
    assert command("accept", "shop")[0] == 0
    removed = json.loads(command("changes", "--json")[1])
    assert (len(removed), removed[0]) == (
        20,
        {
            "source": "shop",
            "key": {"sku": "001"},
            "kind": "removed",
            "field": None,
            "before": None,
            "after": None,
        },
    )
    assert command("usage")[1].splitlines()[-1].split() == ["total", "50", "20"]


def test_scraped_text_cannot_steer_the_terminal(command, shop):
    command("scrape")
    shop.items["001"]["name"] = "\x1b[2J[bold]new"
    command("scrape")
    assert "?[2J[bold]new" in command("changes")[1]


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (["build", "shpo"], 2, "did you mean `shop`?"),
        (["scrape", "--now", "yesterday"], 2, "not an ISO time"),
        (["accept", "shop"], 3, "there is no history"),
        (["changes"], 3, "there is no history"),
    ],
)
def test_wrong_usage_gets_a_sentence_and_writes_nothing(command, shop, scratch, args, status, words):
    given, output = command(*args)
    assert (given, words in output, scratch.open().history_file.exists()) == (status, True, False)


def test_a_run_dated_before_the_last_one_gets_a_warning(command, shop):
    command("scrape", "--now", "2026-05-04")
    status, output = command("scrape", "--now", "2026-05-03")
    assert (status, "2026-05-04T00:00:00Z" in output) == (0, True)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
)
def test_a_source_saved_on_windows_reads_the_same(command, shop, scratch, save):
    command("scrape")
    file = scratch.root / "scrapers/shop.toml"
    file.write_bytes(save(file.read_text()))
    assert (command("scrape")[0], scratch.changes(), len(scratch.items())) == (0, [], 50)


def test_help_imports_none_of_the_work():
    script = "import sys; from scrapewatch import cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", script], text=True).split()
    assert not {"httpx", "pydantic", "playwright", "rich", "jinja2", "sqlalchemy", "babel"} & set(loaded)
