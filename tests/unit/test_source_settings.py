import pytest

from scrapewatch.model.errors import SettingsError
from scrapewatch.project.loading import parse_source

BASE = 'url = "https://shop.example/"\nrows = "li"\nfields.sku = ".sku"\n'


def mistakes(text, name="shop"):
    with pytest.raises(SettingsError) as caught:
        parse_source(name, text)
    return list(caught.value.args)


def test_all_mistakes_are_reported_at_once_with_the_nearest_spelling():
    text = (
        BASE + 'dealy = 1\ntimeout = -1\nkey = "skuu"\nfields.price = { selct = ".price" }\npages.nxet = "a"'
    )
    assert sorted(mistakes(text)) == [
        "scrapers/shop.toml: dealy: unknown key; did you mean `delay`?",
        "scrapers/shop.toml: fields.price.selct: unknown key; did you mean `select`?",
        "scrapers/shop.toml: key: `skuu` is not a field; did you mean `sku`?",
        "scrapers/shop.toml: pages.nxet: unknown key; did you mean `next`?",
        "scrapers/shop.toml: timeout: should be greater than 0",
    ]


def test_a_misspelt_key_is_not_also_reported_as_missing():
    assert len(mistakes(BASE.replace("rows", "Rows"))) == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("keep = true", "keep: needs `key`"),
        ('track = ["sku"]', "track: needs `key`"),
        ('door = "chrome"', "door: should be 'http' or 'browser'"),
        ("pages.scroll = true", 'needs `door = "browser"`'),
        ('pages = { next = "a", number = "p" }', "choose one of next and number"),
        ('fields.a = "p:contains(x)"', "`:lexbor-contains`"),
        ('fields.a = { pattern = "(" }', "fields.a.pattern: not a regular expression"),
        (f'fields.a = {{ pattern = "{"a" * 1001}" }}', "at most 1000 characters"),
        ('fields.a = { select = "p", noise = 1 }', "`noise` needs one number"),
        ('fields._gone = "p"', "may not start with `_`"),
        ('locale = "klingon"', "locale:"),
        ('headers.User-Agent = "Mozilla"', "is ours to set"),
        ('headers.x = "a\\r\\nb: c"', "not a header that HTTP allows"),
        ('headers.Authorization = "Bearer abc"\npublish_private = true', "secrets come from the environment"),
        ('login = { url = "https://shop.example/in", form.p = "${P}" }', "`publish_private = true`"),
        (
            'door = "browser"\nrecord = true\nheaders.x = "${KEY}"\npublish_private = true',
            "a trace would publish",
        ),
        ("cells = { a.days = 1000, b.days = 11 }", "the limit is 10,000"),
        ("[pages]\nkeep = true", "move it above the first [table]"),
        ("fields.keep = true", "move it above the first [table]"),
        ("delay = ", "not valid TOML"),
        (f"body.a = {'[' * 5000}", "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_names_its_file_and_cause(line, words):
    (mistake,) = mistakes(BASE + line)
    assert mistake.startswith("scrapers/shop.toml: ")
    assert words in mistake


@pytest.mark.parametrize("url", ["shop.example", "ftp://shop.example", "https://me:hunter2@shop.example/"])
def test_an_address_is_whole_and_holds_no_password(url):
    (mistake,) = mistakes(BASE.replace("https://shop.example/", url))
    assert ("url: " in mistake, "hunter2" in mistake) == (True, False)


@pytest.mark.parametrize("name", ["changes", "run", "Run", "a b", "-x"])
def test_some_names_cannot_name_a_source(name):
    assert "rename the file" in mistakes(BASE, name)[0]
