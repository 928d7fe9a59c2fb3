"""The rules about changes, words, variants, cooldowns and lasting faults, through whole nights."""

import json

import pytest
from support.mailbox import mail_server
from support.price_list import PriceList
from support.site import as_json, html

from scrapewatch.model.errors import SettingsError

FILLER = " ".join(f"word{number}" for number in range(40))
CATALOGUE = """
format = "json"
rows = "items"
key = "id"
track = ["variants.price"]

[fields]
id = "id"
name = "name"
text = "text"

[fields.variants]
select = "variants"
key = "size"
fields.size = "size"
fields.price = { select = "price", type = "price", currency = "EUR" }
fields.in_stock = { select = "stock", type = "bool" }
"""


@pytest.fixture
def shop(site, scratch):
    return PriceList(site, scratch)


class Catalogue(PriceList):
    """One shirt, with a text and sizes. A size's price is negative while it is sold out."""

    def rules(self, *rules):
        alerts = "".join(f"\n[[alerts]]\n{rule}\n" for rule in rules)
        self.scratch.source(f'url = "{self.site.url}/"{CATALOGUE}{alerts}')

    def night(self, text="", **sizes):
        variants = [{"size": size, "price": abs(price), "stock": price > 0} for size, price in sizes.items()]
        item = {"id": "a", "name": "Shirt", "text": text, "variants": variants}
        self.site.routes["/"] = as_json({"items": [item]})
        self.scratch.run()
        return self.alerts()


@pytest.fixture
def catalogue(site, scratch):
    return Catalogue(site, scratch)


def test_changed_names_every_field_in_one_alert(shop):
    shop.rules('when = "changed"')
    assert shop.night(kettle=100) == []
    assert shop.night(kettle="90 out", toaster=5) == [
        "kettle: price changed from 100 EUR to 90 EUR; in_stock changed from yes to no"
    ]


@pytest.mark.parametrize("named", ['fields = ["price"]', 'fields = "price"', 'field = "price"'])
def test_changed_can_be_limited_to_fields(shop, named):
    shop.rules(f'when = "changed"\n{named}')
    assert [shop.night(kettle=offer) for offer in (100, "100 out", 99)] == [
        [],
        [],
        ["kettle: price changed from 100 EUR to 99 EUR"],
    ]


def test_an_item_sells_out_and_is_removed(shop):
    shop.rules('when = "sold_out"', 'when = "removed"')
    shop.night(kettle=100, toaster=30)
    assert shop.night(kettle="100 out", toaster=30) == ["kettle: is sold out, at 100 EUR"]
    assert shop.night(kettle="100 out", toaster=30) == []
    assert shop.outage() == []
    assert shop.night(kettle="100 out") == ["toaster: was removed, last at 30 EUR"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ('contains = "PYTHON"', ["python-book", "python-toy"]),
        ('contains = ["toy", "cook"]', ["cook", "python-toy"]),
        ('not_contains = "python"', ["cook"]),
        ('contains = "python"\nnot_contains = "toy"', ["python-book"]),
        pytest.param('contains = "127.0.0.1"', [], id="links are not searched"),
    ],
)
def test_words_choose_among_new_items(shop, words, expected):
    shop.rules(f'when = "new_item"\n{words}')
    shop.night(kettle=1)
    alerts = shop.night(kettle=1, **dict.fromkeys(["python-book", "python-toy", "cook"], 2))
    assert [alert.partition(":")[0] for alert in alerts] == expected


@pytest.mark.parametrize(
    ("words", "before", "after", "fires"),
    [
        ('contains = "fee"', "No fee in May", "No fee in June", False),
        ('contains = "fee"', "No fee in May", "No fee in May but a Fee in June", True),
        ('contains = "fee"', "A fee applies", "Nothing applies", False),
        ('contains = "in stock"', "Now out of stock", "Now in stock", True),
        ('contains = "größe"', "Maß über alles", "Maß über alles GRÖSSE", True),
        ('not_contains = "visitors"', "Open", "Open 12 visitors", False),
        ('not_contains = "visitors"', "Open to visitors", "Closed to visitors", True),
    ],
)
def test_words_of_a_change_are_the_added_ones(catalogue, words, before, after, fires):
    catalogue.rules(f'when = "changed"\n{words}')
    catalogue.night(before, S=1)
    assert bool(catalogue.night(after, S=1)) is fires


def test_an_email_shows_every_edit_word_by_word(catalogue, scratch):
    scratch.write("scrapewatch.toml", '[channels.me]\nemail = "me@example.test"')
    catalogue.rules('when = "changed"')
    with mail_server() as mailbox:
        scratch.environ["SCRAPEWATCH_SMTP_URL"] = mailbox.url
        catalogue.night(f"From May {FILLER} data is private", S=1)
        assert catalogue.night(f"From June {FILLER} data is resold", S=1) == [
            "Shirt: text was edited in 2 places"
        ]
    text = mailbox.messages[0].get_content()
    assert "From [-May-] {+June+} word0" in text
    assert "data is [-private-] {+resold+}" in text
    assert "word20" not in text


def test_a_cooldown_is_for_each_item_and_rule(shop):
    shop.rules('when = "changed"\ncooldown = "3d"', 'when = "up"\nby = 1')
    shop.night(kettle=100, toaster=50)
    nights = [(99, 50), (98, 49), (99, 48), (97, 47)]
    assert [
        [" ".join(alert.split()[:2]) for alert in shop.night(kettle=a, toaster=b)] for a, b in nights
    ] == [
        ["kettle: price"],
        ["toaster: price"],
        ["kettle: 99"],
        ["kettle: price"],
    ]


def test_a_fall_during_a_cooldown_is_told_after_it(shop):
    shop.rules('when = "down"\nby = 5\ncooldown = "2d"')
    assert [shop.night(kettle=price) for price in (100, 90, 80, 80, 80)][2:] == [
        [],
        ["kettle: 80 EUR is down 10 (11.1%) from 90 EUR; the rule asks for 5 EUR"],
        [],
    ]


def test_a_cooldown_quietens_a_source_that_keeps_breaking(shop):
    shop.rules('when = "broken"\ncooldown = "3d"')
    assert [len(shop.night(kettle=1) + shop.outage()) for _ in range(3)] == [1, 0, 1]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ('when = "at_or_below"\nfield = "variants.price"\ntarget = 15', [(1, "S"), (3, "M")]),
        ('when = "down"\nfield = "variants.price"\nby = 5', [(1, "S"), (3, "M")]),
        ('when = "down"\nfield = "variants.price"\nby = 5\nonly.variants.size = "m"', [(3, "M")]),
        ('when = "lowest"\nfield = "variants.price"\ndays = 1', [(1, "S"), (3, "M")]),
        ('when = "sold_out"\nstock_field = "variants.in_stock"', [(2, "M")]),
        ('when = "back_in_stock"\nstock_field = "variants.in_stock"', [(3, "M")]),
        ('when = "changed"\nfields = "variants.price"', [(1, "S"), (2, "M")]),
    ],
)
def test_each_variant_is_watched_on_its_own(catalogue, rule, expected):
    catalogue.rules(rule)
    nights = [(20, 30), (15, 30), (15, -12), (15, 12), (15, 12)]
    fired = [(night, alert) for night, (s, m) in enumerate(nights) for alert in catalogue.night(S=s, M=m)]
    assert [(night, alert.partition(":")[0]) for night, alert in fired] == [
        (night, f"Shirt ({size})") for night, size in expected
    ]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('when = "down"\nby = 1\nfield = "variants.prize"', "did you mean `variants.price`"),
        ('when = "down"\nby = 1\nfield = "variants.size"', "must have the type"),
        ('when = "changed"\nfields = ["txet"]', "did you mean `text`"),
        ('when = "removed"\nfields = ["text"]', "`fields` has no meaning"),
        ('when = "broken"\ncontains = "x"', "`contains` has no meaning"),
        ('when = "changed"\ncooldown = 24', "should be a length of time"),
        ('when = "changed"\ncontains = " "', "at least 1 character"),
    ],
)
def test_a_wrong_rule_is_named(catalogue, scratch, rule, message):
    catalogue.rules(rule)
    with pytest.raises(SettingsError, match=message):
        scratch.open().sources()


@pytest.mark.parametrize(("option", "nights"), [("", [0, 7]), ('remind = "3d"', [0, 3, 6])])
def test_broken_reminds(shop, option, nights):
    shop.rules(f'when = "broken"\n{option}')
    shop.night(kettle=1)
    alerts = [shop.outage() for _ in range(8)]
    assert [night for night, fired in enumerate(alerts) if fired] == nights
    assert f"has failed for {nights[-1] + 1} runs, since 2 Mar 2026 (infra)" in alerts[nights[-1]][0]


def test_an_email_sets_advice_apart(site, scratch):
    scratch.write("scrapewatch.toml", '[channels.me]\nemail = "me@example.test"')
    urls = [f"{site.url}/p/{number}" for number in range(6)]
    scratch.source(f'format = "product"\nurls = {json.dumps(urls)}\n[[alerts]]\nwhen = "broken"')
    site.routes |= {f"/p/{number}": html('<h1>Jug</h1><p class="price">£20.00</p>') for number in range(5)}
    with mail_server() as mailbox:
        scratch.environ["SCRAPEWATCH_SMTP_URL"] = mailbox.url
        for _ in range(3):
            scratch.night()
    assert "\n  What to do: correct the address in scrapers/shop.toml" in mailbox.messages[0].get_content()


@pytest.mark.parametrize("ever_worked", [True, False])
def test_an_address_that_stays_dead_is_broken(shop, site, scratch, ever_worked):
    urls = [f"{site.url}/p/{number}" for number in range(6)]
    rules = '[[alerts]]\nwhen = "broken"\nremind = "4d"\n[[alerts]]\nwhen = "recovered"'
    scratch.source(f'format = "product"\nurls = {json.dumps(urls)}\n{rules}')
    page = html('<h1>Jug</h1><p class="price">£20.00</p>')
    site.routes |= {f"/p/{number}": page for number in range(6)}

    def night(is_alive):
        site.routes["/p/5"] = page if is_alive else 404
        assert scratch.night().status == "ok"
        return [alert.removeprefix(f"{urls[5]}: ")[:28] for alert in shop.alerts()]

    if ever_worked:
        assert [night(is_alive) for is_alive in (True, False, False, True)] == [[]] * 4
    assert [night(is_alive) for is_alive in (*[False] * 5, True, True)] == [
        [],
        [],
        ["could not be read for 3 runs"],
        [],
        ["could not be read for 5 runs"],
        ["can be read again"],
        [],
    ]


def test_a_document_goes_by_its_key(shop, site, scratch):
    fields = '[fields]\nid = "@id"\ntext = "p"\n[[alerts]]\nwhen = "changed"'
    scratch.source(f'url = "{site.url}/"\nrows = "main"\nkey = "id"\n{fields}')
    for month in ("May", "June"):
        site.routes["/"] = html(f'<main id="terms"><p>{FILLER * 3} {month}</p></main>')
        scratch.night()
    assert shop.alerts() == ["terms: text was edited in 1 place"]


def test_at_or_above_fires_on_crossing_and_on_a_further_rise(shop):
    shop.rules('when = "at_or_above"\ntarget = 120')
    prices = [100, 120, 123, 126, 110, "130 out", "$140", 121]
    met = "EUR is at or above the target of 120 EUR"
    assert [(price, *alerts) for price in prices if (alerts := shop.night(kettle=price))] == [
        (120, f"kettle: 120 {met}"),
        (126, f"kettle: 126 {met}, and 5% above the last alert's 120 EUR"),
        (121, f"kettle: 121 {met}"),
    ]


@pytest.mark.parametrize(
    ("option", "fired"),
    [
        ('while_text = "ON  sale"', [False, True, True, False]),
        ("while_text = ['never', '/^on sale, \\d+/']", [False, True, True, False]),
        ('unless_text = "sold out"', [False, True, True, False]),
        ('unless_text = ["/2\\\\d$/", "sold out"]', [False, True, False, False]),
    ],
)
def test_a_rule_can_wait_on_a_text(catalogue, option, fired):
    catalogue.rules(f'when = "changed"\n{option}')
    catalogue.night("Sold out until May")
    texts = ["Sold out until June", "On sale, 40", "On sale, 25", "Sold out"]
    assert [bool(catalogue.night(text)) for text in texts] == fired


@pytest.mark.parametrize(
    ("option", "told"),
    [
        ('lines = "added"', [["Welder"], [], ["Night cook"]]),
        ('lines = "removed"', [[], ["Baker"], ["Cook"]]),
        ('lines = "added"\ncontains = "cook"', [[], [], ["Night cook"]]),
    ],
)
def test_changed_can_tell_of_added_or_removed_lines_alone(site, scratch, option, told):
    scratch.source(f'url = "{site.url}/"\nformat = "text"\n[[alerts]]\nwhen = "changed"\n{option}')
    for jobs in ("Cook,Baker", "Cook,Baker,Welder", "Cook,Welder", "Night cook,Welder"):
        site.routes["/"] = html(
            "<h1>Our vacancies</h1>" + "".join(f"<p>{job}</p>" for job in jobs.split(","))
        )
        scratch.run()
    details = dict(scratch.sql("SELECT run, details FROM alerts"))
    assert [json.loads(details.get(run, "[]")) for run in (2, 3, 4)] == told


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ('when = "at_or_above"', "needs `target`"),
        ('when = "new_item"\nlines = "added"', "`lines` has no meaning"),
        ('when = "broken"\nunless_text = "x"', "`unless_text` has no meaning"),
        ('when = "changed"\nwhile_text = "/(/"', "while_text.*not a regular expression"),
    ],
)
def test_a_misplaced_option_is_named(shop, rule, words):
    shop.rules(rule)
    with pytest.raises(SettingsError, match=words):
        shop.night(kettle=1)
