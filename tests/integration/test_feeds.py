"""`format = "feed"`: new and edited entries are news, and entries that slide off the end are not."""

import json
import re

import pytest
from support.site import html


def rss(numbers, text="Fired at dawn", ids="n"):
    items = "".join(
        f"<item><guid isPermaLink='false'>{ids}{n}</guid><title>Note {n} &amp; more</title>"
        f"<link>https://kiln.example/{n}?utm_source=rss</link><pubDate>Mon, {n:02} Jun 2026 10:00:00 +0100</pubDate>"
        f"<description><![CDATA[<p>{text if n == 3 else 'Fired at dawn'}</p>]]></description></item>"
        for n in numbers
    )
    return channel(items)


def channel(items):
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Kiln</title>{items}</channel></rss>'


def atom(numbers, text="Fired at dawn", ids="n"):
    entries = "".join(
        f"<entry><id>{ids}{n}</id><title>Note {n} &amp; more</title><link href='https://kiln.example/{n}'/>"
        f"<updated>2026-06-{n:02}T09:00:00Z</updated>"
        f"<content type='html'>&lt;b>{text if n == 3 else 'Fired at dawn'}&lt;/b></content></entry>"
        for n in numbers
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Kiln</title>{entries}</feed>'


def json_feed(numbers, text="Fired at dawn", ids="n"):
    items = [
        {
            "id": f"{ids}{n}",
            "title": f"Note {n} & more",
            "url": f"https://kiln.example/{n}",
            "date_published": f"2026-06-{n:02}T11:00:00+02:00",
            "content_html": f"<p>{text if n == 3 else 'Fired at dawn'}</p>",
        }
        for n in numbers
    ]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "Kiln", "items": items})


each_dialect = pytest.mark.parametrize("feed", [rss, atom, json_feed])


@each_dialect
def test_add_knows_a_feed_by_its_content_and_all_dialects_read_alike(watched, scratch, feed):
    assert watched.add(feed([2, 1]), label="text/html").status == 0
    assert watched.source.split() == ["url", "=", f'"{watched.url}"', "format", "=", '"feed"']
    scratch.night()
    assert scratch.items()["n2"] == {
        "id": "n2",
        "title": "Note 2 & more",
        "url": "https://kiln.example/2",
        "published": "2026-06-02 09:00",
        "text": "Fired at dawn",
    }


@each_dialect
def test_only_new_and_edited_entries_are_changes(watched, site, feed):
    watched.define("feed")
    watched.night(feed([3, 2, 1]))
    site.asked.clear()
    assert watched.changes(feed([4, 3, 2], "Fired at noon")) == [
        ("n3", "changed", "text", "Fired at dawn", "Fired at noon"),
        ("n4", "added"),
    ]
    assert site.targets.count("/file") == 1
    assert watched.changes(feed([3, 2, 1], "Fired at noon")) == []


def test_a_busy_feed_may_turn_over_whole_and_a_quiet_one_may_empty(watched):
    watched.define("feed")
    watched.night(rss(range(1, 15)))
    assert [kind for _, kind in watched.changes(rss(range(15, 29)))] == ["added"] * 14
    assert watched.changes(rss([])) == []
    assert watched.changes(rss(range(15, 29))) == []


@each_dialect
def test_new_ids_for_old_entries_are_no_news(watched, feed):
    watched.define("feed")
    watched.night(feed([2, 1]))
    assert watched.changes(feed([3, 2, 1], ids="moved-")) == [("moved-3", "added")]


@each_dialect
def test_a_cut_feed_is_a_fault(watched, feed):
    watched.define("feed")
    watched.night(feed([3, 2, 1]))
    assert re.match("infra: .* cut short", watched.failure(feed([4, 3, 2])[:-60]))


@pytest.mark.parametrize(
    ("items", "entries"),
    [
        ("<item><title>A</title><link>/a</link></item><item><title>B</title><link>/b</link></item>", 2),
        ("<item><title>A</title><link>/</link></item><item><title>B</title><link>/</link></item>", 2),
        ("<item><title>A</title></item><item><description>B</description></item>", 2),
        ("<item><guid>1</guid><link>/a</link></item><item><guid>1</guid><link>/b</link></item>", 2),
        (
            "<item><guid>1</guid><link>/a</link><title>B</title></item><item><guid>1</guid><link>/a</link></item>",
            1,
        ),
        ("<item><guid>1</guid><title>Salt & pepper&nbsp;mills</title></item>", 1),
        ("<item><title>A & B</title><guid /><description><![CDATA[<title>]]></description></item>", 1),
    ],
)
def test_entries_with_missing_or_shared_ids_and_sloppy_xml(watched, items, entries):
    watched.define("feed")
    assert watched.night(channel(items)).records == entries
    assert watched.changes(channel(items)) == []


def test_a_source_can_narrow_the_entries_and_add_fields(watched, scratch):
    watched.define("feed", """rows = "entries[?contains(tags, 'sale')]"\n[fields]\nauthor = "author"\n""")
    watched.night(
        channel(
            "<item><guid>1</guid><category>sale</category><author>Kiln</author></item><item><guid>2</guid></item>"
        )
    )
    assert {key: item["author"] for key, item in scratch.items().items()} == {"1": "Kiln"}


def test_the_declared_encoding_counts(watched, scratch):
    watched.define("feed")
    feed = channel("<item><guid>1</guid><title>Печь</title></item>").replace(
        "?>", ' encoding="windows-1251"?>'
    )
    watched.night(feed.encode("cp1251"), "text/xml")
    assert scratch.items()["1"]["title"] == "Печь"


def test_an_edit_at_the_end_of_a_very_long_entry_is_a_change(watched):
    watched.define("feed")
    watched.night(rss([3], "clay " * 21_000 + "dawn"))
    assert [change[:3] for change in watched.changes(rss([3], "clay " * 21_000 + "noon"))] == [
        ("n3", "changed", "text")
    ]


SOUND = (
    "<item><guid>https://kiln.example/?p=1&amp;v=2</guid><title>Caf&#233; R&amp;D &lt; 5 &quot;cups&quot;</title>"
    "<link>https://kiln.example/?p=1&amp;copy=2</link><description>&lt;b>Salt &amp;amp; ash&lt;/b></description></item>"
)


@pytest.mark.parametrize(
    "title", ["Salt & pepper", "AT&T; again", "Caf&eacute;&nbsp;cups", "A\x0bB", "<x:b>Bold</x:b>", "A<br>B"]
)
def test_one_sloppy_entry_changes_no_other(watched, title):
    watched.define("feed")
    watched.night(channel(SOUND))
    assert watched.changes(channel(f"<item><guid>2</guid><title>{title}</title></item>{SOUND}")) == [
        ("2", "added")
    ]


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ("<description>Story</description><media:content>{}</media:content>", "Story"),
        ("{}<description>Story</description>", "Story"),
        ("<media:content>{}</media:content>", None),
        ("<media:group>{}</media:group>", "Caption"),
    ],
)
def test_a_caption_is_the_text_only_of_a_film(watched, scratch, parts, text):
    words = '<media:title>Photo</media:title><media:description type="plain">Caption</media:description>'
    feed = channel(f"<item><guid>1</guid>{parts.format(words)}<title>Note</title></item>")
    watched.define("feed")
    watched.night(feed.replace("<rss", '<rss xmlns:media="http://search.yahoo.com/mrss/"'))
    assert (scratch.items()["1"]["title"], scratch.items()["1"]["text"]) == ("Note", text)


def test_atom_without_its_namespace_is_a_feed(watched):
    watched.add(re.sub(' xmlns="[^"]*"', "", atom([2, 1])))
    assert 'format = "feed"' in watched.source
    watched.night(re.sub(' xmlns="[^"]*"', "", atom([2, 1])))
    assert watched.changes(atom([3, 2, 1])) == [("n3", "added")]


FAULTS = {
    "not an RSS, Atom or JSON feed": html("<p>Our news has moved.</p>"),
    "is not an RSS": '{"items": []}',
    "not an RSS": "",
    "infra: .*maintenance": html("<h1>Down for maintenance</h1>"),
    "declares XML entities": rss([1]).replace("<rss", '<!DOCTYPE rss [<!ENTITY a "aaaa">]><rss'),
    "its <description> tags do not pair up": rss([2, 1]).replace("</description>", "", 1),
    "10,001 entries; the limit is 10,000": channel("<item><guid>1</guid></item>" * 10_001),
}


@pytest.mark.parametrize("message", FAULTS)
def test_what_is_no_feed_is_a_fault(watched, message):
    watched.define("feed")
    assert re.search(message, watched.failure(FAULTS[message]))
