"""`format = "csv"`: price lists as people save them, from a text editor or as a workbook."""

import gzip
import io
import re
import tomllib
import zipfile
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter
from support.files import workbook
from support.site import Reply, html

FIELDS = 'key = "sku"\n[fields]\nsku = "SKU"\nname = "Name"\nprice = { select = "Price", type = "price" }\n'
CLEAN = "SKU,Name,Price\n007,Kännchen,9.50\nA2,Mug,1250.00\nA3,Jug,4.25\n"
GERMAN = "SKU;Name;Price\r\n007;Kännchen;9,50\r\nA2;Mug;1.250\r\nA3;Jug;4,25\r\n"
ROWS = [
    ["SKU", "Name", "Price"],
    ["007", "Kännchen", 9.5],
    ["A2", "Mug", 1250],
    ["A3", "Jug", 4.250000000000001],
]
OFFERS = [("007", "Kännchen", Decimal("9.5")), ("A2", "Mug", 1250), ("A3", "Jug", Decimal("4.25"))]
SAVED = {
    "clean": CLEAN,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Windows": GERMAN.encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.strip(),
    "separator line": f"sep=;\n{GERMAN}",
    "title": f"Price list, spring,,\nSupplier,Acme\n\n{CLEAN}",
    "other spelling": CLEAN.replace("SKU,Name,Price", " sku | NAME | price ").replace(",", " | "),
    "other order": 'Price,SKU,Name\n4.25,A3,Jug\n9.5,007,Kännchen\n"1,250",A2,Mug\n',
    "headings and sums": CLEAN.replace("A2", "Tea things,,\n,,\nSKU,Name,Price\nA2")
    + "Total,,1263.75\nWith VAT\n",
    "code kept as text": CLEAN.replace("007", '"=""007"""'),
    "units": "SKU,Name,Price,Weight\n,,EUR,kg\n007,Kännchen,9.50,0.2\nA2,Mug,1250.00,1\nA3,Jug,4.25,2\n",
    "row twice": f"{CLEAN}A3,Jug,4.25\n",
    "packed": gzip.compress(CLEAN.encode()),
    "workbook": workbook(Notes=[["Read me"]], Prices=[["Spring", None, date(2026, 3, 1)], [], *ROWS]),
}


def offers(scratch, key="sku"):
    return sorted((item[key], item["name"], item["price"]) for item in scratch.items().values())


@pytest.mark.parametrize("way", SAVED)
def test_a_list_that_is_saved_in_another_way_has_not_changed(watched, scratch, way):
    watched.define("csv", FIELDS)
    watched.night(CLEAN)
    assert watched.changes(SAVED[way]) == []
    assert (offers(scratch), set(scratch.states().values())) == (OFFERS, {"seen"})


@pytest.mark.parametrize("way", SAVED)
def test_add_knows_a_table_by_its_content(watched, scratch, way):
    outcome = watched.add(SAVED[way], label="text/html")
    assert (outcome.status, "unsure" in outcome.text) == (0, False), outcome.text
    scratch.night()
    assert offers(scratch, "id") == OFFERS


@pytest.mark.parametrize(
    ("kind", "cell", "other", "value"),
    [
        ("date", "02/01/2026", "14/03/2026", "2026-01-02"),
        ("date", "02/01/2026", "03/14/2026", "2026-02-01"),
        ("date", "2.1.2026 10:30", "14.3.2026 11:00", "2026-01-02"),
        ("date", "02/01/2026", "03/04/2026", None),
        ("int", "1.200", "3", 1200),
    ],
)
def test_other_cells_settle_an_ambiguous_one(watched, scratch, kind, cell, other, value):
    watched.define("csv", f'{FIELDS}x = {{ select = "X", type = "{kind}" }}')
    sure = "".join(f"B{n};Jug;4,25;{'2026-01-01' if kind == 'date' else 1}\n" for n in range(4))
    watched.night(f"SKU;Name;Price;X\nA1;Pot;9,50;{cell}\nA2;Mug;4,00;{other}\n{sure}")
    assert (scratch.items().get("A1", {}).get("x"), bool(scratch.problems())) == (value, value is None)


def test_add_types_the_columns_of_a_german_list(watched):
    watched.add(
        "Pos;Art.-Nr.;Bezeichnung;Preis (EUR);Lieferbar;Gewicht;EAN\n"
        "1;A1;Kanne;9,50;ja;0,5;4006381333931\n2;A2;Tasse;4,00;nein;0,25;4006381333948\n"
    )
    source = tomllib.loads(watched.source)
    assert (source["key"], source["track"]) == (["id"], ["price", "in_stock"])
    assert source["fields"] == {
        "id": "Art.-Nr.",
        "name": "Bezeichnung",
        "price": {"select": "Preis (EUR)", "type": "price", "currency": "EUR"},
        "in_stock": {"select": "Lieferbar", "type": "bool", "map": {"ja": True, "nein": False}},
        "gewicht": {"select": "Gewicht", "type": "number"},
        "ean": "EAN",
    }


def test_a_count_tells_the_stock_however_it_is_written(watched, scratch):
    watched.add("SKU,Price,Stock\nA1,5,3.0\nA2,6,0.0\nA3,7,-2\n")
    scratch.night()
    assert [item["in_stock"] for item in scratch.items().values()] == [True, False, False]


def test_add_widens_a_key_that_repeats(watched):
    watched.add("SKU,Size,Price\nA1,S,5\nA1,M,6\nA2,S,7\n")
    assert tomllib.loads(watched.source)["key"] == ["id", "size"]


def test_add_names_a_second_sheet_and_can_take_it(watched, scratch):
    book = workbook(Retail=ROWS, Trade=[ROWS[0], ["T1", "Crate", 80]])
    assert "unsure: the workbook has another table, 'Trade'" in watched.add(book).text
    watched.add(book, "--replace", "--list", "2")
    scratch.night()
    assert offers(scratch, "id") == [("T1", "Crate", 80)]


def test_sentences_with_commas_are_a_text(watched):
    watched.add("Dear customer, thank you.\n" + "We ship on Mondays, unless it snows.\n" * 9)
    assert 'format = "text"' in watched.source


@pytest.mark.parametrize(
    ("prices", "expected"),
    [
        (("1,250", "4,25"), "1.25"),
        (("1.250", "4,25"), "1250"),
        (("€1.250", "€4.25"), "1.25"),
        (("1.25E+3", "4"), "1250"),
    ],
)
def test_the_column_tells_what_a_mark_means(watched, scratch, prices, expected):
    watched.define("csv", FIELDS)
    watched.night("SKU;Name;Price\nA1;Mug;{}\nA2;Jug;{}\n".format(*prices))
    assert scratch.items()["A1"]["price"] == Decimal(expected)


@pytest.mark.parametrize(
    ("price", "message"),
    [
        ("#REF!", "formula's error"),
        ("09-May", "turned into a date"),
        ("09. Mai", "turned into a date"),
        ("1O", "letter among its digits"),
        ("1,250", "set `locale`"),
    ],
)
def test_a_damaged_price_costs_only_its_row(watched, scratch, price, message):
    table = "SKU;Name;Price\nA1;Mug;{}\nA2;Jug;4\nA3;Pot;5\n"
    watched.define("csv", FIELDS)
    watched.night(table.format(9))
    watched.night(table.format(price))
    ((key, field, said),) = scratch.problems()
    assert (key, field, message in said, scratch.changes()) == ("A1", "price", True, [])


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in members.items():
            with archive.open(f"xl/{name}.xml", "w") as member:
                member.writelines(pieces)
    return file.getvalue()


FAULTS = {
    "no column 'Price'; line 1 names 'SKU', 'Name' and 'Cost'": lambda: CLEAN.replace("Price", "Cost"),
    "several columns called 'Price'": lambda: CLEAN.replace("Price", "Price,Price"),
    "is a header that names 'SKU'": lambda: CLEAN.partition("\n")[2],
    "line 3 has 4 cells, and the header has 3": lambda: CLEAN.replace("A2", "Tea, large"),
    "line 3: .*stray quote": lambda: CLEAN.replace("Mug", '"Mug'),
    "infra: .*cut short in line 4": lambda: CLEAN[:-7],
    "infra: .*seems cut short": lambda: CLEAN[: CLEAN.index("50.00")],
    "is empty": lambda: "",
    "is a web page": lambda: html("<p>Our list has moved.</p>"),
    "infra: .*login page": lambda: html("<input type=password>"),
    "infra: the workbook .*cut short": lambda: workbook(Prices=ROWS)[:-100],
    "old Office file": lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
    "is damaged": lambda: zipped(workbook=[b"<a/>"]),
    "declares XML entities": lambda: zipped(workbook=[b'<!DOCTYPE a [<!ENTITY b "c">]><a/>']),
    "unpacks to 201 MB; the limit is 200 MB": lambda: zipped(workbook=[bytes(10**6)] * 201),
    "unpacks to more than 20 MB": lambda: gzip.compress(bytes(21 * 10**6), 1),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_and_is_no_change(watched, message):
    watched.define("csv", FIELDS)
    watched.night(CLEAN)
    assert re.search(message, watched.failure(FAULTS[message]()))


def test_a_header_without_rows_removes_nothing_at_first(watched):
    watched.define("csv", FIELDS)
    watched.night(CLEAN)
    assert watched.changes("SKU,Name,Price\n") == []


def test_cells_of_several_lines_keep_the_later_lines_their_numbers(watched, scratch):
    rows = "".join(f'A{n},"Mug\n\nblue",4\n' for n in range(700))
    watched.define("csv", FIELDS)
    assert watched.night(f"SKU,Name,Price\n{rows}A700,Mug,4,50\n").records == 700
    assert {message[:15] for _, _, message in scratch.problems()} == {"line 2102 has 4"}


def test_a_cell_may_hold_lines_and_separators(watched, scratch):
    watched.define("csv", FIELDS)
    watched.night(CLEAN.replace("Mug", '"Mug, 12""\nblue, red, green"'))
    assert scratch.items()["A2"]["name"] == 'Mug, 12" blue, red, green'


def test_a_missing_sheet_is_named(watched):
    watched.define("csv", f'sheet = "Trade"\n{FIELDS}')
    assert "has no sheet 'Trade', only 'Retail'" in watched.failure(workbook(Retail=ROWS))


STOCK = "Name,SKU,Price,Qty,Note\n" + "".join(f"Hinge {n},A{n},4{n}.50,{n},\n" for n in range(9))


@pytest.mark.parametrize(
    "line", ["Hinge, 12,A2,42.50,2,", "Hinge 2,A2,42,50,2,", "Hinge 2,A2,12,", "A2,42.50,2,"]
)
def test_a_row_with_a_cell_too_many_or_too_few_is_unreadable(watched, scratch, line):
    watched.define("csv", FIELDS)
    watched.night(STOCK)
    check = watched.night(STOCK.replace("Hinge 2,A2,42.50,2,", line).replace("45.50", "44.00"))
    assert (check.parse_errors, scratch.changes()) == (1, [("A5", "changed", "price", Decimal("45.5"), 44)])
    assert {(key, message[:10]) for key, _, message in scratch.problems()} == {("A2", "line 4 has")}


@pytest.mark.parametrize(
    "saved",
    [
        STOCK.replace(",\n", "\n"),
        STOCK.replace(",\n", "\n").replace("43.50,3", "43.50,3,new"),
        STOCK.replace(",\n", ",,\n"),
        STOCK.replace("Note", "Note,,"),
        f"{STOCK}Source: our store, 2026",
    ],
)
def test_lines_of_another_length_that_shift_nothing_are_read(watched, scratch, saved):
    watched.define("csv", FIELDS)
    watched.night(STOCK)
    assert (watched.changes(saved), len(scratch.items())) == ([], 9)


def test_two_rows_that_lose_their_price_do_not_take_the_next_cell_for_it(watched):
    full = STOCK.replace(",\n", "\n").replace(",Note", "")
    watched.define("csv", FIELDS)
    watched.night(full)
    assert watched.night(full.replace("42.50,", "").replace("43.50,", "")).parse_errors == 2


def test_a_stray_comma_does_not_pass_for_a_last_cell_that_others_leave_out(watched):
    trimmed = STOCK.replace(",\n", "\n")
    watched.define("csv", FIELDS)
    watched.night(trimmed)
    assert watched.night(trimmed.replace("42.50", "42,50")).parse_errors == 1


TOWNS = ["Ely", "Bath", "Wells", "Ripon", "Truro"]
HEADS = {
    "empty corner": (",mpg,cyl", "{town},2{n}.5,{n}"),
    "years": ("Town,2019,2020,2021", "{town},1{n},2{n},3{n}"),
    "years under an empty corner": (",2019,2020", "{town},1{n},2{n}"),
    "dates": ("Town,1/22/20,1/23/20", "{town},1{n},2{n}"),
    "questions": (
        "Where do you live for most of the year?,How old were you on your last birthday?",
        "{town},3{n}",
    ),
    "a name twice": ("Town,Total,Total", "{town},1{n},2{n}"),
    "nameless columns": ("Town,,Men,Women", "{town},x{n},1{n},2{n}"),
    "groups above": ("Census\n,People,\nTown,Men,Women", "{town},1{n},2{n}"),
    "none": ("", "{town},1{n},2{n}.50"),
    "none, and a comma in the names": ("", "A{n}|{town}, UK|2{n}"),
    "none, and only words": ("", "{town},England,city"),
    "one column": ("Town", "{town}"),
}


@pytest.mark.parametrize("way", HEADS)
def test_add_keeps_each_row_and_column_whatever_the_header(watched, scratch, way):
    header, row = HEADS[way]
    rows = [row.format(town=town, n=n) for n, town in enumerate(TOWNS)]
    outcome = watched.add("\n".join([header, *rows, ""]), label="text/csv")
    assert (outcome.status, "unsure" in outcome.text) == (0, False), outcome.text
    scratch.night()
    read = sorted(sorted(map(str, item.values())) for item in scratch.items().values())
    assert read == sorted(sorted(row.split("|" if "|" in row else ",")) for row in rows)


def test_add_keeps_sixty_columns(watched):
    lines = [["Town", *(f"c{n}" for n in range(60))], *([town, *map(str, range(60))] for town in TOWNS)]
    watched.add("".join(",".join(line) + "\n" for line in lines))
    assert len(tomllib.loads(watched.source)["fields"]) == 61


@pytest.mark.parametrize(
    ("other", "value"), [("116.339278", "-98.518"), ("0.125", "-98.518"), ("4,5", "-98518")]
)
def test_a_cell_far_down_settles_three_decimals(watched, scratch, other, value):
    watched.define("csv", 'key = "n"\n[fields]\nn = "N"\nx = { select = "X", type = "number" }')
    watched.night("N;X\n0;-98.518\n" + "".join(f"{n};7\n" for n in range(1, 300)) + f"300;{other}\n")
    assert scratch.items()["0"]["x"] == Decimal(value)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Чайник эмалированный", "Кружка большая", "Нож кухонный"]),
        ("cp1250", ["Łyżka stołowa", "Garnek żeliwny", "Nóż kuchenny"]),
        ("cp1252", ["Jug under £5", "Mug", "Pot"]),
        ("cp1253", ["Κατσαρόλα", "Τηγάνι μεγάλο", "Πιάτο βαθύ"]),
    ],
)
def test_add_writes_the_encoding_so_that_it_cannot_flip(watched, scratch, encoding, names):
    table = "SKU;Name;Price\n" + "".join(f"A{n};{name};4\n" for n, name in enumerate(names))
    assert f"read as {encoding}" in watched.add(table.encode(encoding)).text
    assert tomllib.loads(watched.source)["encoding"] == encoding
    watched.night(table.encode(encoding), "text/csv; charset=utf-8")
    assert [item["name"] for item in scratch.items().values()] == names
    assert watched.changes(table.encode()) == []


def test_a_sale_price_counts_where_there_is_one(watched):
    table = "SKU,Name,Sale price,Regular price\nA1,Jug,{},9.00\nA2,Mug,,4.00\n"
    watched.add(table.format(""))
    watched.night(table.format(""))
    assert watched.changes(table.format("0.00")) == []
    assert watched.changes(table.format("8.00")) == [("A1", "changed", "price", 9, 8)]


def test_a_sale_far_down_a_long_file_starts_on_its_day(watched, site, scratch):
    header = "SKU,Notes,Date sale price starts,Date sale price ends,Sale price,Regular price\n"
    table = (
        header
        + "".join(f"A{n},{'fine ' * 200},,,,9\n" for n in range(1100))
        + "B1,new,2026-03-02 00:00:00,,8,9\n"
    )
    watched.add(table)
    whole = Reply(table, headers={"ETag": '"1"'})
    site.routes["/file"] = lambda asked: 304 if "if-none-match" in asked.headers else whole
    assert [scratch.night() and scratch.items()["B1"]["price"] for _ in range(2)] == [9, 8]


def with_formula(value):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
        sheet.write_formula("C2", "=19/2", None, value)
    return file.getvalue()


def rewritten(book, *pairs):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            xml = old.read(name)
            for before, after in pairs:
                xml = xml.replace(before, after)
            new.writestr(name, xml)
    return file.getvalue()


@pytest.mark.parametrize(
    ("book", "message"),
    [
        (lambda: with_formula(0), "never calculated"),
        (lambda: workbook(Prices=[ROWS[0], ["007", "Kännchen", "=19/2"], *ROWS[2:]]), "never calculated"),
        (lambda: with_formula("#DIV/0!"), "formula's error"),
    ],
)
def test_a_formula_without_a_value_is_no_price(watched, scratch, book, message):
    watched.define("csv", FIELDS)
    watched.night(with_formula(9.5))
    watched.night(book())
    ((key, _, said),) = scratch.problems()
    assert (key, message in said, scratch.changes(), offers(scratch)) == ("007", True, [], OFFERS)


def test_a_formula_that_was_calculated_may_give_zero(watched, scratch):
    watched.define("csv", FIELDS)
    watched.night(rewritten(with_formula(0), (b' fullCalcOnLoad="1"', b"")))
    assert scratch.items()["007"]["price"] == 0


def test_a_strict_workbook_is_read(watched, scratch):
    old, strict = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
    parts = [
        (b"spreadsheetml/2006/main", b"spreadsheetml/main"),
        (b"officeDocument/2006/rel", b"officeDocument/rel"),
    ]
    watched.define("csv", FIELDS)
    watched.night(
        rewritten(workbook(Prices=ROWS), *((old + before, strict + after) for before, after in parts))
    )
    assert offers(scratch) == OFFERS


@pytest.mark.parametrize("cell", [46023, 46023.5, date(2026, 1, 1)])
def test_a_date_may_be_a_serial_number(watched, scratch, cell):
    watched.define("csv", 'key = "n"\n[fields]\nn = "N"\nday = { select = "Day", type = "date" }')
    watched.night(workbook(Days=[["N", "Day"], ["a", cell]]))
    assert scratch.items()["a"]["day"] == "2026-01-01"
