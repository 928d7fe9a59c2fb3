"""A source that reads a file of the project."""

import json
from functools import partial

import pytest
from support.files import workbook
from support.terminal import run_command

from scrapewatch.model.errors import SettingsError

FIELDS = 'key = "sku"\n[fields]\nsku = "sku"\nprice = { select = "price", type = "price" }\n'


def catalogue(suffix, price):
    rows = [("J1", price), ("J2", 7)]
    offers = "".join(f"<offer><sku>{sku}</sku><price>{amount}</price></offer>" for sku, amount in rows)
    return {
        "csv": f"sku,price\nJ1,{price}\nJ2,7\n".encode(),
        "xlsx": workbook(Goods=[("sku", "price"), *rows]),
        "json": json.dumps([{"sku": sku, "price": amount} for sku, amount in rows]).encode(),
        "xml": f"<offers>{offers}</offers>".encode(),
    }[suffix]


@pytest.mark.parametrize(
    ("suffix", "rows"), [("csv", ""), ("xlsx", ""), ("json", 'rows = "@"'), ("xml", 'rows = "//offer"')]
)
def test_a_file_has_a_history(scratch, suffix, rows):
    scratch.source(f'file = "my goods.{suffix}"\n{rows}\n{FIELDS}')
    for price in (20, 18):
        (scratch.root / f"my goods.{suffix}").write_bytes(catalogue(suffix, price))
        assert scratch.night().failure is None
    assert scratch.changes() == [("J1", "changed", "price", 20, 18)]


def test_a_missing_file_is_a_fault_and_removes_nothing(scratch):
    scratch.source(f'file = "goods.csv"\n{FIELDS}')
    (scratch.root / "goods.csv").write_bytes(catalogue("csv", 20))
    scratch.night()
    (scratch.root / "goods.csv").unlink()
    assert "the project has no file goods.csv" in scratch.night().failure.message
    assert scratch.states() == {"J1": "seen", "J2": "seen"}


@pytest.mark.parametrize(
    "name", ["../beside/goods.csv", "{beside}/goods.csv", "link.csv", "folder/goods.csv"]
)
def test_a_file_outside_the_project_is_never_read(scratch, name):
    beside = scratch.root.parent / "beside"
    beside.mkdir(exist_ok=True)
    (beside / "goods.csv").write_bytes(catalogue("csv", 20))
    (scratch.root / "link.csv").symlink_to(beside / "goods.csv")
    (scratch.root / "folder").symlink_to(beside)
    scratch.source(f"file = '{name.format(beside=beside)}'\n{FIELDS}")
    assert "lies outside the project" in scratch.night().failure.message
    assert scratch.items() == {}


@pytest.mark.parametrize(
    ("settings", "mistake"),
    [
        ('file = "a.csv"\nurl = "http://shop.localhost/"', "url: is for a site"),
        ('file = "a.csv"\npages.number = "p"', "pages: is for a site"),
        ('file = "notes.txt"', "file: needs a `format`"),
        ('file = "a.csv"\nencoding = "russian-ish"', "encoding: should name an encoding"),
    ],
)
def test_settings_that_do_not_go_with_a_file(scratch, settings, mistake):
    scratch.source(f"{settings}\n{FIELDS}")
    with pytest.raises(SettingsError, match=mistake):
        scratch.open().sources()


@pytest.fixture
def add(scratch, capsys):
    return partial(run_command, scratch, capsys, "add", "--name", "shop")


OWN = "SKU,Name,Cost,Price\nJ1,Jug,£6.13,£20.50\nJ2,Mug,£7.13,£21.50\n"


@pytest.mark.parametrize("typed", ["./own.csv", "own.csv", "{root}/own.csv"])
def test_add_takes_a_file_and_keeps_its_costs_to_it(add, scratch, typed):
    scratch.write("own.csv", OWN)
    outcome = add(typed.format(root=scratch.root))
    assert (outcome.status, "columns are left out: 'Cost'" in outcome.text) == (0, True), outcome.text
    scratch.night()
    assert scratch.items()["J1"]["price"] == 20.5
    files = [file for file in scratch.root.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"6.13" in file.read_bytes()] == ["own.csv"]


@pytest.mark.parametrize(
    ("typed", "said"), [("./none.csv", "no file"), ("../own.csv", "outside the project")]
)
def test_add_names_a_file_that_it_cannot_take(add, scratch, typed, said):
    (scratch.root.parent / "own.csv").write_text(OWN, "utf-8")
    outcome = add(typed)
    assert (outcome.status != 0, said in outcome.text) == (True, True), outcome.text


@pytest.mark.parametrize("suffix", ["xlsx", "json", "xml"])
def test_add_takes_a_file_of_each_format(add, scratch, suffix):
    (scratch.root / f"own.{suffix}").write_bytes(catalogue(suffix, 20))
    assert add(f"./own.{suffix}").status == 0
    scratch.night()
    assert scratch.items()["J1"]["price"] == 20
