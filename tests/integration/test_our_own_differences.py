"""What differs only by the way that we read, digest or name things is no change, and hides none."""

import json
from decimal import Decimal

import pytest
from support.product_pages import json_ld, offer, page, product
from support.site import Reply, html

from scrapewatch.formats.digests import without_noise
from scrapewatch.nightly import managing


@pytest.mark.parametrize("link", ["/voir?annonce={}", "/voir?id_annonce={}", "/voir?Annonces-ref={}"])
def test_a_word_that_ends_like_a_token_tells_two_rows_apart(site, scratch, link):
    def show(*ids):
        rows = (f'<li><a href="{link.format(each)}">Studio</a></li>' for each in ids)
        site.routes["/"] = html("".join(rows))

    fields = '[fields]\nlink = { select = "a", type = "url" }'
    scratch.source(f'url = "{site.url}/"\nrows = "li"\nkey = "link"\n{fields}')
    show(10000001, 10000002)
    scratch.night()
    assert scratch.night().changes == 0
    show(10000001, 10000003)
    scratch.night()
    assert [(key[-1], kind) for key, kind in scratch.changes()] == [("2", "removed"), ("3", "added")]


@pytest.mark.parametrize("markup", ['<a data-nonce="{}">', '<a href="/?_wpnonce={}">', '<p nonce="{}">'])
def test_a_nonce_is_still_noise(markup):
    assert without_noise(markup.format("a1b2c3d4e5")) == without_noise(markup.format("f6a7b8c9d0"))


def read_names_from_brands(scratch):
    scratch.source((scratch.root / "scrapers/shop.toml").read_text().replace('".name"', '".brand"'))


def test_items_in_doubt_on_the_night_of_an_edit_take_it_later(shop, scratch):
    for sku, item in shop.items.items():
        item["brand"] = f"Brand {sku}"
    scratch.night()
    for item in shop.items.values():
        item["stock"] = "Sold out"
    scratch.night()
    read_names_from_brands(scratch)
    scratch.night()
    scratch.night()
    assert [change[1] for change in scratch.changes()] == ["sold_out"] * 50
    shop.items["001"]["brand"] = "Acme"
    scratch.night()
    assert scratch.changes() == [("001", "changed", "name", "Brand 001", "Acme")]


def test_an_item_that_was_away_during_an_edit_comes_back_with_the_shops_changes_alone(shop, scratch):
    shop.define("keep = true")
    for sku, item in shop.items.items():
        item["brand"] = f"Brand {sku}"
    scratch.night()
    away = shop.items.pop("050")
    scratch.night()
    read_names_from_brands(scratch)
    assert scratch.night().changes == 0
    shop.items["050"] = away | {"price": "£9.00"}
    scratch.night()
    assert scratch.changes() == [("050", "changed", "price", 10, 9), ("050", "relisted")]


def test_a_text_that_failed_on_the_night_of_an_edit_takes_it_later(site, scratch):
    urls = json.dumps([f"{site.url}/{number}" for number in range(6)])
    text = "<main><p class=hours>Open from nine to five.</p><p>Call us.</p></main>"
    site.routes |= {f"/{number}": html(text) for number in range(6)}
    scratch.source(f'urls = {urls}\nformat = "text"\nselect = "main"')
    scratch.night()
    scratch.source(f'urls = {urls}\nformat = "text"\nselect = ".hours"')
    site.routes["/0"] = 404
    scratch.night()
    site.routes["/0"] = html(f"<i>Tuesday</i>{text}")
    assert (scratch.night().changes, scratch.states()[f"{site.url}/0"]) == (0, "seen")


def test_naming_the_encoding_is_an_edit(site, scratch):
    site.routes["/"] = Reply("<html><body><li id=a><b>Чай</b></li></body></html>".encode("cp1251"))
    source = f'url = "{site.url}/"\nrows = "li"\nkey = "id"\nfields = {{ id = "@id", name = "b" }}\n'
    scratch.source(source)
    scratch.night()
    assert scratch.items()["a"]["name"] != "Чай"
    scratch.source(source + 'encoding = "cp1251"')
    assert (scratch.night().changes, scratch.items()["a"]["name"]) == (0, "Чай")


def table_night(site, scratch, kind, *cells):
    fields = f'[fields]\nid = "id"\nvalue = {{ select = "value", type = "{kind}" }}'
    scratch.source(f'url = "{site.url}/a.csv"\nformat = "csv"\nkey = "id"\n{fields}')
    lines = "".join(f"a{number}\t{cell}\tx\n" for number, cell in enumerate(cells))
    site.routes["/a.csv"] = Reply(f"id\tvalue\tnote\n{lines}", headers={"Content-Type": "text/csv"})
    assert scratch.night().status == "ok"
    return [(key, *values[-1:]) for key, *values in scratch.changes()]


@pytest.mark.parametrize(
    ("kind", "unclear", "clue", "new", "value"),
    [
        ("price", "1,250", "0,75", "1,300", Decimal("1.3")),
        ("price", "1.250", "0.75", "1.300", Decimal("1.3")),
        ("date", "02/01/2026", "25/01/2026", "03/02/2026", "2026-02-03"),
    ],
)
def test_a_column_that_loses_its_clue_is_read_as_before(site, scratch, kind, unclear, clue, new, value):
    table_night(site, scratch, kind, unclear, unclear, clue)
    assert table_night(site, scratch, kind, unclear, unclear, new) == [("a2", value)]
    assert table_night(site, scratch, kind, unclear, new, new) == [("a1", value)]


def test_a_first_clue_corrects_the_other_lines_quietly(site, scratch):
    table_night(site, scratch, "price", "1,250", "2,500")
    assert table_night(site, scratch, "price", "1,250", "2,500", "0,75") == [("a2", "added")]
    assert scratch.items()["a0"]["value"] == Decimal("1.25")


def test_one_files_clue_says_nothing_of_another_file(site, scratch):
    site.routes["/de.csv"] = Reply("id\tprice\na\t0,75\n", headers={"Content-Type": "text/csv"})
    site.routes["/us.csv"] = Reply("id\tprice\nb\t1,250\n", headers={"Content-Type": "text/csv"})
    fields = '[fields]\nid = "id"\nprice = { select = "price", type = "price" }'
    urls = json.dumps([f"{site.url}/de.csv", f"{site.url}/us.csv"])
    scratch.source(f'urls = {urls}\nformat = "csv"\nkey = "id"\n{fields}')
    scratch.night()
    assert (scratch.night().changes, scratch.items()["b"]["price"]) == (0, 1250)


def watch_products(site, scratch, price, *numbers):
    site.routes |= {f"/{each}": page(head=json_ld(product(offer(price)))) for each in numbers}
    scratch.source(f'format = "product"\nurls = {json.dumps([f"{site.url}/{each}" for each in numbers])}')
    scratch.night()
    return [change[1:] for change in scratch.changes()]


def test_a_removed_source_comes_back_with_its_past_although_its_first_address_is_gone(site, scratch):
    watch_products(site, scratch, 20, 1, 2)
    managing.remove(scratch.open(), "shop", forget=False)
    assert watch_products(site, scratch, 15, 2) == [("changed", "price", 20, 15)]


def test_a_source_under_a_removed_name_keeps_its_past_when_it_is_edited_next_day(site, scratch):
    watch_products(site, scratch, 20, 1)
    managing.remove(scratch.open(), "shop", forget=False)
    watch_products(site, scratch, 20, 2)
    watch_products(site, scratch, 20, 3)
    assert sorted(scratch.sql("SELECT name FROM sources")) == [("shop",), ("shop (removed 1)",)]


def test_a_recipe_for_another_shop_hides_no_change(site, scratch):
    scratch.source(f'url = "{site.url}/kettle"\nformat = "product"')
    site.routes["/kettle"] = page('<p class="price">£20.00</p><button>Add to basket</button>')
    scratch.night()
    scratch.write("scrapewatch.toml", '[[shops]]\ndomain = "other.example"\nprice = ".mine"')
    site.routes["/kettle"] = page('<p class="price">£12.00</p><button>Add to basket</button>')
    scratch.night()
    assert [change[2:] for change in scratch.changes()] == [("price", 20, 12)]
