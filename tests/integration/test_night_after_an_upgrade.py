"""A history that an older reader filled: what we now read otherwise is no news, and what the shop did still is."""

import sqlite3
from contextlib import closing, contextmanager

import pytest
from support.linked_shop import LinkedShop

from scrapewatch.diff.edits import MAY_BE_THE_UPGRADE
from scrapewatch.formats import fields
from scrapewatch.model.values import Money
from scrapewatch.sources import shape


@pytest.fixture
def shop(site, scratch):
    return LinkedShop(site, scratch, has_links=False)


@pytest.fixture
def old_reader(monkeypatch):
    @contextmanager
    def in_use(**readers):
        with monkeypatch.context() as patch:
            patch.setattr(shape, "READER_VERSION", shape.READER_VERSION - 1)
            patch.setattr(fields, "_READERS", fields._READERS | readers)
            yield

    return in_use


def test_another_reading_of_the_same_row_is_stored_quietly(shop, scratch, old_reader):
    shop.define(tables='[[alerts]]\nwhen = "down"\nby = "10%"')
    with old_reader(price=lambda *_: Money(999, "GBP")):
        scratch.night()
    check = scratch.night()
    assert (check.status, scratch.changes(), scratch.items()["002"]["price"]) == ("ok", [], 12)
    assert check.notes == ["Fields that are now read differently where the page is as it was: `price`."]
    shop.items["002"]["price"] = "£9.00"
    assert (scratch.night().notes, scratch.changes()) == ([], [("002", "changed", "price", 12, 9)])
    assert scratch.sql("SELECT run, key FROM alert_log") == [(3, '{"sku":"002"}')]


def test_another_reading_of_a_key_is_no_removal(shop, scratch, old_reader):
    with old_reader(text=lambda text, *_: text.removeprefix("00") if text == "001" else text):
        scratch.night()
    assert (scratch.night().changes, scratch.states()["001"], scratch.states()["1"]) == (0, "seen", "gone")


@pytest.mark.parametrize(("field", "new"), [("price", "£1,100.00"), ("name", "Item001")])
def test_what_the_shop_did_that_night_is_reported_with_a_note(shop, scratch, old_reader, field, new):
    with old_reader():
        scratch.night()
    shop.items["001"][field] = new
    assert MAY_BE_THE_UPGRADE in scratch.night().notes
    assert [change[:3] for change in scratch.changes()] == [("001", "changed", field)]


def test_rows_that_were_stored_without_a_digest_lose_no_change(shop, scratch, old_reader):
    with old_reader():
        scratch.night()
    with closing(sqlite3.connect(scratch.open().history_file)) as db, db:
        db.execute("UPDATE items SET digest = NULL, method = NULL, reader = 0")
    for sku, item in shop.items.items():
        item["price"] = f"£{int(sku) + 11}.00"
    check = scratch.night()
    assert (check.changes, MAY_BE_THE_UPGRADE in check.notes) == (50, True)
    assert scratch.sql("SELECT count(*) FROM items WHERE digest IS NULL") == [(0,)]


def test_a_quiet_night_after_an_upgrade_has_no_note(shop, scratch, old_reader):
    with old_reader():
        scratch.night()
    assert scratch.night().notes == []


def test_an_alert_of_that_night_carries_the_note(shop, scratch, site, old_reader):
    scratch.write("scrapewatch.toml", f'channels.me.webhook = "{site.url}/hook"')
    shop.define(tables='[[alerts]]\nwhen = "changed"')
    sent = []
    site.routes["/hook"] = lambda asked: sent.append(asked.body) or 200
    with old_reader():
        scratch.night()
    shop.items["001"]["price"] = "£10.50"
    scratch.night()
    assert [MAY_BE_THE_UPGRADE.encode() in body for body in sent] == [True]
