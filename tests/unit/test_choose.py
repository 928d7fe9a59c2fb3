"""From columns to fields and a key."""

import pytest

from scrapewatch.reading.choose import Column, choose


def chosen(*lines, **options):
    labels, *rows = (line.split(",") for line in lines)
    columns = [Column(label, label, values) for label, *values in zip(labels, *rows, strict=True)]
    return choose(columns, options.pop("examples", {}), **options)


@pytest.mark.parametrize(
    ("labels", "price"),
    [
        ("Cost price,RRP,Selling price", "Selling price"),
        ("Purchase price,Price,Trade price", "Price"),
        ("EK-Preis,UVP,VK-Preis", "VK-Preis"),
        ("Einkaufspreis,Listenpreis,Verkaufspreis", "Verkaufspreis"),
        ("Inkoopprijs,Marge,Verkoopprijs", "Verkoopprijs"),
        ("Cost per item,Variant Compare At Price,Variant Price", "Variant Price"),
        ("Wholesale price,Retail price,Weight", "Retail price"),
        ("Cost,Sale price,Weight", "Sale price"),
        ("Weight,Cost,Height", "Cost"),
    ],
)
def test_the_price_is_what_a_customer_pays(labels, price):
    fields = chosen(f"SKU,{labels}", "A1,4.10,9.00,7.50", "A2,5.10,12.00,9.50").fields
    assert fields["price"] == {"select": price, "type": "price"}


@pytest.mark.parametrize(
    ("labels", "cells", "sale"),
    [
        ("Sale price,Regular price", ",9.00", "Sale price"),
        ("special_price,price", "0,9.00", "special_price"),
        ("title,availability,price", "Jug,in stock,9.00", "sale_price"),
        ("title,price", "Jug,9.00", None),
    ],
)
def test_a_sale_price_is_looked_for_though_nothing_is_on_sale(labels, cells, sale):
    assert chosen(f"id,{labels}", f"A1,{cells}", f"A2,{cells}").fields["price"].get("sale") == sale


@pytest.mark.parametrize(
    ("lines", "key"),
    [
        (["Country,Year,Rain", "Peru,2020,5", "Peru,2021,6", "Chad,2020,7"], ["country", "year"]),
        (["Town,Count", "Ely,1", "Ely,2"], []),
        (["Name,EAN,Price", "Jug,4006381333931,4", "Mug,4006381333948,5"], ["ean"]),
        (["Pos,Name,Price", "1,Jug,4", "2,Mug,5"], ["name"]),
    ],
)
def test_the_key_is_never_a_measure_or_a_position(lines, key):
    assert chosen(*lines).key == key


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (("98.518", "116.339278"), "number"),
        (("1e-05", "3"), "number"),
        (("1.250", "2.500"), None),
        (("1.2.3", "4.5.6"), None),
        (("555 1234", "555 9876"), None),
        (("007", "12"), None),
        (("2026-02-01", "NA"), "date"),
    ],
)
def test_what_could_be_misread_stays_text(cells, kind):
    assert chosen("SKU,X", f"A1,{cells[0]}", f"A2,{cells[1]}").fields["x"].get("type") == kind


def test_of_one_s_own_file_only_what_customers_see_is_taken():
    choice = chosen(
        "Supplier code,SKU,Name,Brand,EAN,Unit cost,Margin,Price,Qty,Notes",
        "S1,A1,Jug,Fern,4006381333931,£4.10,£3.40,£7.50,3,slow",
        "S2,A2,Mug,Fern,4006381333948,£5.10,£4.40,£9.50,0,",
        only_public=True,
    )
    assert list(choice.fields) == ["id", "name", "price", "in_stock", "brand", "ean"]
    assert choice.left_out == ["Supplier code", "Unit cost", "Margin", "Notes"]


@pytest.mark.parametrize("label", ["Cost", "Cost price", "Buy price", "Landed", "We pay"])
def test_a_cost_is_not_published_for_want_of_a_price(label):
    assert list(chosen(f"SKU,{label}", "A1,£4.10", "A2,£5.10", only_public=True).fields) == ["id"]
