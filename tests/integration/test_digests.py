import io
import json
import re
from datetime import timedelta

import openpyxl
import pytest
from selectolax.lexbor import LexborHTMLParser
from support.linked_shop import LinkedShop
from support.mailbox import mail_server
from support.projects import FIRST_NIGHT
from support.report_pages import Shops, clauses, good, goods
from support.rivals import KETTLE, Rivals

from scrapewatch.digests import sending
from scrapewatch.digests.schedule import next_period_end
from scrapewatch.model.errors import SettingsError

TEAM = '[channels.team]\nemail = "team@example.org"\n[[digests]]\nchannel = "team"\nevery = "{}"\n'


@pytest.fixture
def mailbox(scratch):
    with mail_server() as mailbox:
        scratch.environ["SCRAPEWATCH_SMTP_URL"] = mailbox.url
        yield mailbox


def undercut_shops(site, scratch, every="1d"):
    shops = Rivals(site, scratch, settings=TEAM.format(every))
    shops.put("rival", "k", price="£38")
    return shops


def text(message):
    return message.get_body(["plain"]).get_content()


def html(message, selector):
    document = LexborHTMLParser(message.get_body(["html"]).get_content())
    return [" ".join(node.text(separator=" ").split()) for node in document.css(selector)]


def test_undercuts_come_each_day_with_the_largest_gap_first_and_the_new_ones_marked(site, scratch, mailbox):
    shops = undercut_shops(site, scratch)
    for shop in ("shop", "rival"):
        shops.put(shop, "j", name="Enamel <b>Jug</b>")
    assert shops.night().sent == ["Sent a digest to `team`."]
    shops.put("rival", "j", price="£30")
    shops.night()
    shops.night()
    _, second, third = mailbox.messages
    assert (
        second["Subject"]
        == "[scrapewatch] Daily digest, 2 Mar 2026: undercut on 2 products (1 new), 1 change"
    )
    assert html(second, "table:first-of-type tr")[1:3] == [
        "Enamel <b>Jug</b> NEW rival , since 2 Mar 2026 £40.00 £30.00 −25% £10.00",
        f"{KETTLE} rival , since 1 Mar 2026 or earlier £40.00 £38.00 −5.0% £2.00",
    ]
    assert "Enamel <b>Jug</b> (new)             £40.00  £30.00   −25%  rival" in text(second)
    assert "Enamel <b>Jug</b>, at rival: £40.00 → £30.00 (−25%)" in text(second)
    assert KETTLE in text(third)
    assert "(new)" not in text(third)
    assert not (scratch.root / "public").exists()


def test_the_workbook_is_attached_unless_it_is_too_large(site, scratch, mailbox, monkeypatch):
    shops = undercut_shops(site, scratch)
    shops.night()
    monkeypatch.setattr(sending, "MAX_WORKBOOK_BYTES", 1000)
    shops.night()
    (attachment,), none = (list(message.iter_attachments()) for message in mailbox.messages)
    assert "compare kitchen" in openpyxl.load_workbook(io.BytesIO(attachment.get_content())).sheetnames
    assert none == []
    assert "the limit is 1.0 KB" in text(mailbox.messages[1])


def test_a_week_covers_the_moves_and_edits_since_the_last_and_names_what_is_broken(site, scratch, mailbox):
    scratch.write("scrapewatch.toml", TEAM.format("7d"))
    shops = Shops(scratch, site)
    shops.define(fields='terms = "terms"')
    shops.run(1, shop=[good("a", terms=clauses()), *goods(9)], other=goods(3))
    edited = [good("a", "£30", terms=clauses(c3="never")), *goods(9)]
    for day in (2, 7, 8):
        shops.run(day, shop=edited, other=404)
    _, _alert, weekly = mailbox.messages
    assert "other failed, and was last checked on 1 Mar 2026" in text(weekly)
    assert "Jug a, at shop: £40.00 → £30.00" in text(weekly)
    assert "[-always-] {+never+}" in text(weekly)
    assert (html(weekly, "del"), html(weekly, "ins")) == (["always"], ["never"])


def test_a_source_in_doubt_is_named(site, scratch, mailbox):
    scratch.write("scrapewatch.toml", TEAM.format("1d"))
    shop = LinkedShop(site, scratch, has_links=False)
    scratch.night()
    shop.distort(lambda page: re.sub(r"£[\d.]+", "£0.00", page), [2])
    scratch.night()
    assert "shop has 10 items in doubt" in text(mailbox.messages[-1])
    assert "Biggest price drops" not in text(mailbox.messages[-1])


def test_a_digest_that_fails_waits_in_the_outbox_and_the_next_misses_nothing(site, scratch, mailbox):
    shops = undercut_shops(site, scratch)
    mailbox.refusal = "451 try later"
    assert "could not send a digest to `team`" in shops.night().warnings[0]
    shops.put("rival", "k", price="£35")
    shops.night()
    mailbox.refusal = None
    shops.night()
    late, present = mailbox.messages
    assert ("1 Mar 2026" in late["Subject"], "3 Mar 2026" in present["Subject"]) == (True, True)
    assert "£38.00 → £35.00" in text(present)


def test_a_webhook_gets_the_digest_as_data_under_one_id(site, scratch):
    settings = f'[channels.hook]\nwebhook = "{site.url}/hook"\n[[digests]]\nchannel = "hook"\nevery = "7d"'
    shops = Rivals(site, scratch, settings=settings)
    shops.put("rival", "k", price="£38")
    for status in (503, 200, 200):
        site.routes["/hook"] = status
        shops.night()
    bodies = {request.body for request in site.asked if request.target == "/hook"}
    (payload,) = map(json.loads, bodies)
    (undercut,) = payload["comparisons"][0]["undercuts"]
    assert (payload["type"], undercut["rival"]["amount"], undercut["percent"]) == ("digest", 38, -5)


@pytest.mark.parametrize(
    ("days", "hours", "sent"),
    [
        (1, [0, 1, 12, 24], [0, 24]),
        (1, [3, 24, 51, 72], [3, 24, 51, 72]),
        (1, range(100), [0, 20, 44, 68, 92]),
        (7, range(0, 360, 24), [0, 168, 336]),
        (1, [0, 9000, 24, 25, 48], [0, 9000, 24, 48]),
    ],
)
def test_one_goes_for_each_period_however_runs_are_timed(days, hours, sent):
    last, found = None, []
    for hour in hours:
        if end := next_period_end(last, timedelta(days), FIRST_NIGHT + timedelta(hours=hour)):
            last = end
            found.append(hour)
    assert found == sent


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (TEAM.format("12h"), "whole days"),
        (TEAM.format("1d").replace('"team"', '"tema"'), "did you mean `team`"),
        (TEAM.format("1d") + '[[digests]]\nchannel = "team"', "the same `channel` and `every`"),
    ],
)
def test_wrong_settings_are_refused(scratch, settings, message):
    scratch.write("scrapewatch.toml", settings)
    with pytest.raises(SettingsError, match=message):
        scratch.open()
