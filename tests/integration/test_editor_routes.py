"""The editor's guard, and what its forms write."""

import re
import socket
import subprocess
import sys
import tomllib
from typing import get_args

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser
from support.editor import serving_editor
from support.terminal import run_command

from scrapewatch.editor.shown_page import Decoration
from scrapewatch.model.web import Response
from scrapewatch.sources.alerts import When

RULES = """# For the buyer
[[alerts]]
when = "down"
by = "5%"  # agreed in May
currency = "GBP"

# For me
[[alerts]]
when = "broken"
"""


@pytest.fixture
def editor(scratch):
    with serving_editor(scratch) as editor:
        yield editor


@pytest.fixture
def web(editor):
    with httpx.Client(
        base_url=editor.address.url, follow_redirects=True, trust_env=False, timeout=60
    ) as client:
        yield client


def form_on(response, selector="form.settings"):
    """What a browser would send, untouched."""
    sent = {}
    for node in (
        LexborHTMLParser(response.text).css_first(selector).css("input, select:has(option), textarea")
    ):
        said = node.attributes
        if node.tag == "select":
            value = (node.css_first("[selected]") or node.css_first("option")).attributes["value"]
        else:
            value = node.text() if node.tag == "textarea" else said.get("value")
        if "name" in said and (said.get("type") != "checkbox" or "checked" in said):
            sent.setdefault(said["name"], []).append(value or "")
    return sent


def mistakes(response):
    return {node.id: node.text(strip=True) for node in LexborHTMLParser(response.text).css(".mistake[id]")}


def read(scratch, file="scrapers/shop.toml"):
    return (scratch.root / file).read_text("utf-8")


def test_only_its_owner_is_answered(editor, web, shop, scratch):
    own, outside = editor.address, editor.outside
    removal = f"{own.url}sources/shop/remove"
    refused = [
        web.get(own.origin),
        web.get(f"{own.origin}/{outside.token}/"),
        web.get(f"{outside.origin}/report/"),
        web.get(own.url, headers={"Host": f"shop.example:{own.port}"}),
        web.post(removal, headers={"Origin": outside.origin}),
        web.post(removal, headers={"Origin": "null"}),
        web.get(removal),
    ]
    assert [each.status_code for each in refused] == [403, 403, 403, 421, 403, 403, 405]
    assert list(scratch.open().source_files()) == ["shop"]
    assert web.post(removal, headers={"Origin": own.origin}).status_code == 200
    assert not scratch.open().source_files()


def test_a_port_that_is_taken_is_named(scratch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = scratch.cli("edit", "--no-open", "--port", str(taken.getsockname()[1]))
    assert (done.returncode, "cannot listen on port" in done.stderr) == (2, True)


@pytest.mark.slow
def test_a_night_imports_none_of_it(shop, scratch):
    command = [sys.executable, "-X", "importtime", "-P", "-m", "scrapewatch", "-C", scratch.root, "build"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "scrapewatch.nightly" in imported
    assert not re.search(r"scrapewatch\.editor|fastapi|uvicorn", imported)


def test_saving_writes_what_add_writes(web, shop, site, scratch, capsys):
    run_command(scratch, capsys, "add", site.url, "--name", "typed", "--now", "2026-03-01")
    sketch = web.post("add", data={"url": site.url})
    assert (
        web.post(sketch.url, data=form_on(sketch, "#sketch") | {"do": "save", "name": "clicked"}).status_code
        == 204
    )
    for file in (
        "scrapers/{}.toml",
        "fixtures/{}/2026-03-01/rows.json",
        "fixtures/{}/2026-03-01/page-1.html",
    ):
        assert read(scratch, file.format("clicked")) == read(scratch, file.format("typed"))


@pytest.mark.parametrize("name", ["../outside", "shop", "SHOP", "", "run"])
def test_a_new_source_needs_a_free_and_plain_name(web, shop, site, scratch, name):
    before = read(scratch)
    sketch = web.post("add", data={"url": site.url})
    refused = web.post(sketch.url, data=form_on(sketch, "#sketch") | {"do": "save", "name": name})
    assert list(mistakes(refused)) == ["name-mistake"]
    assert ([file.name for file in scratch.root.parent.rglob("*.toml")], read(scratch)) == (
        ["shop.toml"],
        before,
    )


def test_an_address_that_fails_stays_in_its_box_beside_the_cause(web, site):
    refused = web.post("add", data={"url": f"{site.url}/missing"})
    assert "404" in mistakes(refused)["url-mistake"]
    assert form_on(refused, "form.paste")["url"] == [f"{site.url}/missing"]


def test_a_file_of_the_project_is_added_by_its_name(web, scratch):
    scratch.write("catalogue.csv", "sku,name,price\nA1,Jug,£4.50\nA2,Pan,£9.00\nA3,Pot,£7.00\n")
    sketch = web.post("add", data={"url": "catalogue.csv"})
    assert "£9.00" in sketch.text
    web.post(sketch.url, data=form_on(sketch, "#sketch") | {"do": "save"})
    assert tomllib.loads(read(scratch, "scrapers/catalogue.toml"))["file"] == "catalogue.csv"


@pytest.mark.parametrize(
    ("path", "shown"), [("news.rss", "10 rows"), ("api/products", "£85.99"), ("merchant.xml", "£85.99")]
)
def test_what_is_no_web_page_is_shown_as_its_table_and_saved(web, scratch, path, shown):
    sketch = web.post("add", data={"url": f"http://demo-store.localhost/{path}"})
    assert (shown in sketch.text, "<iframe" in sketch.text) == (True, False)
    assert web.post(sketch.url, data=form_on(sketch, "#sketch") | {"do": "save"}).status_code == 204
    before = read(scratch, "scrapers/demo-store.toml")
    web.post("sources/demo-store", data=form_on(web.get("sources/demo-store")))
    assert read(scratch, "scrapers/demo-store.toml") == before


def test_a_list_can_be_taken_as_the_whole_shop_or_as_one_page(web, scratch):
    sketch = web.post("add", data={"url": "http://demo-store.localhost/"})
    sketch = web.post(sketch.url, data=form_on(sketch, "#sketch") | {"do": "kind:shop"})
    assert "[sitemap]" in sketch.text
    for action in ("undo", "pages:one"):
        sketch = web.post(sketch.url, data=form_on(sketch, "#sketch") | {"do": action})
    assert web.post(sketch.url, data=form_on(sketch, "#sketch") | {"do": "save"}).status_code == 204
    assert scratch.night().records == 12


def test_a_form_changes_only_what_was_changed(web, shop, scratch):
    shop.define(settings='track = "price"  # for the chart', tables=RULES)
    before, form = read(scratch), form_on(web.get("sources/shop"))
    web.post("sources/shop", data=form)
    assert read(scratch) == before

    rule = {"alerts.new.when": "at_or_above", "alerts.new.target": "12,50", "alerts.new.only": "sku = 001"}
    web.post(
        "sources/shop", data=form | rule | {"alerts": ["0", "new"], "alerts.0.by": "7%", "keep": "false"}
    )
    saved = tomllib.loads(read(scratch))
    assert saved["keep"] is False
    assert saved["alerts"] == [
        {"when": "down", "by": "7%", "currency": "GBP"},
        {"when": "at_or_above", "target": 12.5, "only": {"sku": "001"}},
    ]
    assert re.findall("#.*", read(scratch)) == re.findall("#.*", before)


def test_a_mistake_stands_beside_its_input_also_after_a_row_has_gone(web, shop, scratch):
    shop.define(tables=RULES)
    before, form = read(scratch), form_on(web.get("sources/shop"))
    typed = {"alerts": ["1", "new"], "alerts.new.when": "lowest", "alerts.new.days": "", "every": "often"}
    refused = web.post("sources/shop", data=form | typed)
    assert list(mistakes(refused)) == ["alerts.new.days-mistake", "every-mistake"]
    assert (form_on(refused)["every"], read(scratch)) == (["often"], before)


def test_what_a_product_tracks_anyway_is_not_written_but_can_be_turned_off(web, site, scratch):
    scratch.source(before := f'url = "{site.url}"\nformat = "product"\n')
    form = form_on(web.get("sources/shop"))
    web.post("sources/shop", data=form)
    assert read(scratch) == before
    web.post("sources/shop", data=form | {"track": ""})
    assert scratch.open().sources()[0].tracked == ()


def test_every_rule_has_words(web, shop):
    shop.define(tables=RULES)
    form = form_on(web.get("sources/shop"))
    for when in get_args(When):
        refused = web.post("sources/shop", data=form | {"alerts.0.when": when, "every": "never"})
        assert " " in LexborHTMLParser(refused.text).css_first("[name='alerts.0.when'] [selected]").text()


def test_a_file_that_changed_meanwhile_is_not_overwritten(web, shop, scratch):
    form, sketch = form_on(web.get("sources/shop")), web.post("sources/shop/point")
    shop.define(settings="delay = 0")
    theirs = read(scratch)
    by_form = web.post("sources/shop", data=form | {"about": "Typed with care"})
    by_sketch = web.post(
        sketch.url, data=form_on(sketch, "#sketch") | {"fields.1.select": "span", "do": "save"}
    )
    assert all("has changed since it was read" in each.text for each in (by_form, by_sketch))
    assert (form_on(by_form)["about"], read(scratch)) == (["Typed with care"], theirs)


def test_a_corrected_source_keeps_its_comments_and_the_rest_of_its_file(web, shop, scratch):
    shop.define(settings='track = ["price", "in_stock"]', tables=RULES)
    before, sketch = read(scratch), web.post("sources/shop/point")
    sketch = web.post(sketch.url, data=form_on(sketch, "#sketch") | {"do": "remove:fields.3"})
    web.post(sketch.url, data=form_on(sketch, "#sketch") | {"fields.1.select": "span.name", "do": "save"})
    assert read(scratch) == re.sub(
        r'in_stock = .*\n|, "in_stock"', "", before.replace('".name"', '"span.name"')
    )


def test_a_source_with_a_mistake_is_mended_as_text(web, shop, scratch):
    right = read(scratch)
    scratch.source("rows = [")
    assert "not valid TOML" in web.get("").text
    form = form_on(web.get("sources/shop"), "form:has(textarea)")
    assert "did you mean" in web.post("sources/shop", data=form | {"text": f"evry = 1\n{right}"}).text
    web.post("sources/shop", data=form | {"text": right})
    assert read(scratch).strip() == right.strip()


def test_it_writes_no_python_and_nothing_outside_the_project(web, shop, scratch):
    code = 'SETTINGS = {"url": "http://127.0.0.1/"}\ndef parse(page): return []\n'
    scratch.write("scrapers/coded.py", code)
    outside, text = scratch.root.parent / "elsewhere.toml", read(scratch)
    outside.write_text(text)
    (scratch.root / "scrapers/linked.toml").symlink_to(outside)
    form = form_on(web.get("sources/linked"))
    assert "outside the project" in web.post("sources/linked", data=form | {"every": "7d"}).text
    assert "writes no Python" in web.post("sources/coded", data={"text": "print()"}).text
    assert (outside.read_text(), read(scratch, "scrapers/coded.py")) == (text, code)


def test_a_secret_is_given_by_its_name_and_never_shown_or_saved(web, scratch):
    scratch.environ["HOOK"] = "https://hooks.example/in-the-environment"
    scratch.write("scrapewatch.toml", '[channels.old]\napprise = "tgram://written-out/1"\n')
    shown = web.get("project")
    form = form_on(shown) | {"channels": ["0", "new"], "channels.new.name": "shop"}
    refused = web.post("project", data=form | {"channels.new.webhook": "https://hooks.example/pasted"})
    saved = web.post("project", data=form | {"channels.new.webhook": "HOOK"})
    assert list(mistakes(refused)) == ["channels.new.webhook-mistake"]
    assert not re.search("written-out|pasted|in-the-environment", shown.text + refused.text + saved.text)
    assert tomllib.loads(read(scratch, "scrapewatch.toml"))["channels"] == {
        "old": {"apprise": "tgram://written-out/1"},
        "shop": {"webhook": "${HOOK}"},
    }


def test_a_channel_that_a_rule_needs_stays(web, shop, scratch):
    scratch.write("scrapewatch.toml", '[channels.me]\nemail = "me@example.org"\n')
    shop.define(tables='[[alerts]]\nwhen = "broken"\nchannels = ["me"]')
    refused = web.post("project", data=form_on(web.get("project")) | {"channels": ""})
    assert "scrapers/shop.toml" in refused.text
    assert list(scratch.open().settings.channels) == ["me"]


def test_a_comparison_and_a_digest_are_written(web, shop, scratch):
    scratch.source(read(scratch), "rival.de")
    scratch.write("scrapewatch.toml", '[channels.me]\nemail = "me@example.org"\n')
    comparison = {
        "name": "kitchen",
        "sources": ["shop", "rival.de"],
        "mine": "shop",
        "rates": "EUR = 0,86, USD=0.8",
    }
    comparison["shipping.|rival.de|"] = "4.95, free from 50"
    typed = {f"compare.new.{key}": value for key, value in comparison.items()}
    typed |= {"compare": "new", "digests": "new", "digests.new.channel": "me", "digests.new.every": "7d"}
    saved = web.post("project", data=form_on(web.get("project")) | typed)
    text = read(scratch, "scrapewatch.toml")
    (written,) = tomllib.loads(text)["compare"]
    assert written["rates"] == {"EUR": 0.86, "USD": 0.8}
    assert written["shipping"] == {"rival.de": {"cost": 4.95, "free_from": 50}}
    assert tomllib.loads(text)["digests"] == [{"channel": "me", "every": "7d"}]
    web.post("project", data=form_on(saved))
    assert read(scratch, "scrapewatch.toml") == text


def test_renaming_and_removing_take_the_history_along_and_name_the_files_to_commit(web, shop, scratch):
    scratch.night()
    scratch.write(".github/workflows/nightly.yml", "")
    for command in ("init", "add scrapers", "-c user.name=a -c user.email=a@example.org commit -m Start"):
        subprocess.run(["git", *command.split()], cwd=scratch.root, capture_output=True, check=True)
    assert "to commit" not in web.get("").text
    assert list(mistakes(web.post("sources/shop/rename", data={"name": "a/b"}))) == ["name-mistake"]
    web.post("sources/shop/rename", data={"name": "jugs"})
    assert len(scratch.items("jugs")) == 50
    to_commit = LexborHTMLParser(web.get("").text).css_first("#commit pre").text().split()
    assert to_commit == ["former-sources.toml", "scrapers/jugs.toml", "scrapers/shop.toml"]
    assert "Its history is deleted" in web.post("sources/jugs/remove", data={"forget": "on"}).text


def test_an_uploaded_file_is_imported_or_refused_by_its_own_name(web, scratch):
    jobs = b"name: Terms\nurl: https://shop.example/terms\n---\nname: Disk\ncommand: df\n"
    assert "Not imported" in web.post("import", files={"file": ("../urls.yaml", jobs)}).text
    assert list(scratch.open().source_files()) == ["terms"]
    refused = web.post("import", files={"file": ("backup.zip", b"PK and no more")})
    assert mistakes(refused)["file-mistake"].startswith("backup.zip")


def test_a_page_on_the_internet_gets_no_picture_from_this_computer():
    class Session:
        """Stands in for the polite client, so that nothing is sent."""

        def __init__(self):
            self.asked = []

        def resource(self, request, retry):
            self.asked.append(request.url)
            return Response(request.url, b"", 302, {"location": "http://127.0.0.1/picture"})

    session = Session()
    decoration = Decoration(session, "https://shop.example/")
    addresses = ["http://127.0.0.1/picture", "file:///picture", "https://shop.example/moved"]
    assert [decoration.get(url) for url in addresses * 2] == [None] * 6
    assert session.asked == ["https://shop.example/moved"]
