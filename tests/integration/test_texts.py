"""`format = "text"`: an edit is a change; another layout, another menu or an error notice is not."""

import re
import subprocess
import sys
import textwrap

import pytest
from support.site import html

CLAUSES = [
    f"Clause {n}. The shop and its customer settle question {n} as the law of the land asks."
    for n in range(12)
]
TERMS = "\n".join(["Terms", *CLAUSES])
HTML = "text/html"


def page(clauses=CLAUSES, night=1, main="main", clause="<p>{}</p>"):
    return html(
        f"<header>Sale ends in {night} days</header><div class=menu><a href=/>Home {night}</a></div>"
        f"<{main}><h1>Terms</h1>{''.join(map(clause.format, clauses))}<p hidden>{night}</p></{main}>"
        f"<div id=cookie-banner>We have {night} partners</div><footer>Served in {night} ms</footer>"
    )


@pytest.mark.parametrize("clause", ["<p>{}</p>", "<li>{}</li>", "<section class=c><div>{}</div></section>"])
@pytest.mark.parametrize("main", ["main", "div"])
def test_add_takes_a_page_of_sentences_as_text_without_its_frame(watched, scratch, main, clause):
    assert watched.add(page(main=main, clause=clause), label=HTML).status == 0
    scratch.night()
    assert watched.text == TERMS


def test_a_list_can_be_watched_as_text(watched):
    cards = "".join(f"<li><h3>Jug {n}</h3><span class=price>£{n}.50</span></li>" for n in range(6))
    watched.add(html(f"<ul>{cards}</ul>"), "--as", "text", label=HTML)
    assert 'format = "text"' in watched.source


def test_only_an_edit_is_a_change(watched):
    watched.define("text")
    watched.night(page(), HTML)
    rewrapped = [each.replace(" as ", "\n   <b>as</b><br>") for each in CLAUSES]
    assert watched.changes(page(rewrapped, night=2, main="article"), HTML) == []
    assert watched.changes(page([*CLAUSES, "Data is resold."]), HTML) == [
        (watched.url, "changed", "text", TERMS, f"{TERMS}\nData is resold.")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_plain_file_that_is_wrapped_and_saved_anew_has_not_changed(watched, scratch, encoding):
    text = f"[1.2] Größe\n{TERMS}"
    watched.add(text, label="text/plain")
    scratch.night()
    assert watched.changes("\r\n".join(textwrap.wrap(text, 50)).encode(encoding), "text/plain") == []
    assert watched.text == text


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ('select = "footer"', "Served in 1 ms"),
        ('select = ["//h1", "p:nth-of-type(2)"]', f"Terms\n{CLAUSES[1]}"),
        ('select = "main"\nexclude = "//p"', "Terms"),
        ("ignore = 'Clause \\d+'", "Terms"),
        ("only = 'question 3'", CLAUSES[3]),
    ],
)
def test_a_part_can_be_chosen(watched, settings, text):
    watched.define("text", settings)
    watched.night(page(), HTML)
    assert watched.text == text


def test_choosing_another_part_is_no_edit(watched):
    watched.define("text")
    watched.night(page(), HTML)
    watched.define("text", 'select = "h1"')
    assert watched.changes(page(), HTML) == []


FAULTS = {
    "infra: .*login page": html("<form>Your name and password <input type=password></form>"),
    "drift: .*notice": html("<main><h1>Page not found</h1></main>"),
    "was replaced, so it may be a notice": page(
        [
            "We are sorry, but an unexpected error came up while we were processing your request.",
            "Our engineers have been told. If it goes on, write to our support team and quote 8f3a-22.",
            "In the meantime you can go back to the home page, or look at our status page for news.",
            "We thank you for your patience, and we hope to see you here again before very long.",
        ]
    ),
    "shrank from": html("<main><p>Our hamsters are resting.</p></main>"),
    "has no text": html("<div id=app></div>"),
    "is empty": "",
    "is not a text": b"\x89PNG\0\0",
    "longer than 2,000,000 characters": "word " * 500_000,
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_no_edit(watched, message):
    watched.define("text")
    watched.night(page(), HTML)
    assert re.search(message, watched.failure(FAULTS[message], HTML))
    assert watched.changes(page(), HTML) == []


def test_try_shows_every_edit(watched, scratch):
    watched.define("text")
    watched.night(page(), HTML)
    watched.serve(page([each.replace("n 1 ", "n one ").replace("n 9", "n nine") for each in CLAUSES]), HTML)
    assert re.findall(r"\[-.*?\+\}", scratch.cli("try").stdout) == ["[-1-] {+one+}", "[-9-] {+nine+}"]


def test_the_failure_of_an_only_text_is_told_once(watched, scratch):
    watched.define("text")
    watched.serve(html("<div id=app></div>"), HTML)
    done = scratch.cli("scrape")
    assert (done.stdout + done.stderr).count("has no text") == 1


def test_a_selector_that_finds_nothing_is_a_fault(watched):
    watched.define("text", 'select = "#hours"')
    assert "`select` finds nothing" in watched.failure(page(), HTML)


def test_the_libraries_of_other_formats_stay_unloaded(watched, scratch):
    watched.define("text")
    watched.serve(page(), HTML)
    code = "import sys; from scrapewatch.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-P", "-c", code, "-C", scratch.root, "scrape"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "scrapewatch.formats.text" in loaded
    assert not {"lxml", "pypdf", "feedparser", "openpyxl", "bs4"} & set(loaded)
