"""From an empty folder to a report, by clicks alone."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from scrapewatch.demo_store.pages import pounds
from scrapewatch.demo_store.routes import answer
from support.axe import violations
from support.editor import User, serving_editor
from support.mailbox import mail_server
from support.projects import FIRST_NIGHT
from support.rivals import Rivals
from support.site import Reply, html

from scrapewatch.demo_store import serving, terms


@pytest.fixture
def user(page, scratch):
    with serving_editor(scratch) as editor:
        user = User(page, editor, scratch)
        yield user
    assert user.errors == []


@pytest.fixture
def store():
    with serving(FIRST_NIGHT.date()) as store:
        yield store


def rewriting(old, new):
    def noise(store, request):
        reply = answer(store, request)
        return replace(reply, body=reply.body.replace(old, new))

    return noise


def for_members(store, request):
    """Each product shows a members' price too, without a login."""
    store.sessions.add("anyone")
    return answer(store, replace(request, headers={"cookie": "session=anyone"}))


def open_report(user):
    with user.page.expect_popup() as opened:
        user.page.get_by_role("link", name="Open the report").click()
    return opened.value


def test_a_list_with_a_corrected_field_reaches_the_report(user, store, scratch):
    store.noise, products = for_members, store.products()
    user.add(f"{store.url}/members")
    assert user.column("price") == [pounds(each.price) for each in products[:12]]
    expect(user.site.locator("li[scrapewatch-row]")).to_have_count(12)
    asked = len(store.requests)

    user.point(".member-price", "price", nth=2)
    assert user.column("price") == [pounds(each.member_price) for each in products[:12]]
    expect(user.site.locator(".member-price[scrapewatch-hue]")).to_have_count(12)
    assert len(store.requests) == asked

    user.save("members")
    assert user.settings_of("members")["fields"]["price"] == {"select": ".member-price", "type": "price"}
    fixture = json.loads((scratch.root / "fixtures/members/2026-03-01/rows.json").read_text())
    assert fixture["pages"][0]["rows"][0]["price"] == float(products[0].member_price)
    user.run("Save and run")
    assert {key: row["price"] for key, row in scratch.items("members").items()} == {
        each.sku: each.member_price for each in products
    }
    report = open_report(user)
    report.get_by_role("link", name="members", exact=True).first.click()
    expect(report.get_by_role("row", name=products[0].name)).to_contain_text(pounds(products[0].member_price))


def test_the_terms_page_is_watched_in_part(user, scratch):
    user.press("terms of sale")
    user.press("Point at a part to leave out")
    user.point("main h1")
    expect(user.page.locator("#result")).not_to_contain_text("Terms of sale")
    user.press("Undo")
    expect(user.page.locator("#result")).to_contain_text("Terms of sale")

    user.point("h2:text('Returns')", "Watch only this")
    lines = ["Returns", terms(FIRST_NIGHT.date())["Returns"]]
    assert user.page.locator("#result p").all_inner_texts() == lines
    user.save("terms")
    user.run("Save and run")
    assert [row["text"] for row in scratch.items("terms").values()] == ["\n".join(lines)]


def test_steps_through_the_postcode_gate_are_recorded(user, scratch):
    user.press("postcode gate")
    user.point("#postcode")
    user.page.get_by_label("What to fill in").fill("E1 6AN")
    user.press("Fill it in")
    expect(user.site.locator("#postcode")).to_have_value("E1 6AN")
    user.point("#check", "Click it before reading")
    expect(user.site.locator("#district")).to_have_text("E1")
    assert len(user.column("price")) == 12

    user.save("local")
    assert user.settings_of("local")["steps"] == [
        {"fill": "#postcode", "value": "E1 6AN"},
        {"click": "#check"},
    ]
    user.run("Save and run")
    assert len(scratch.items("local")) == 40


def test_an_alert_goes_out_through_a_channel_that_was_tested(user, store, scratch):
    with mail_server() as mailbox:
        scratch.environ["SCRAPEWATCH_SMTP_URL"] = f"smtp://127.0.0.1:{mailbox.port}"
        user.go("project")
        user.press("Email")
        user.page.get_by_label("Name", exact=True).fill("me")
        user.page.get_by_label("To", exact=True).fill("me@example.org")
        user.press("Save and send a test")
        expect(user.page.get_by_text("Sent a test message to me")).to_be_visible()

        user.add(f"{store.url}/products/copper-kettle")
        expect(user.site.locator(".price[scrapewatch-hue]")).to_have_count(1)
        user.save("kettle")
        user.press("Add an alert")
        user.page.get_by_label("Target").fill("80")
        user.page.get_by_label("When", exact=True).select_option(label="the price falls by at least")
        user.page.get_by_label("By", exact=True).fill("a tenth")
        user.press("Save")
        by = user.page.get_by_label("By", exact=True)
        expect(by).to_have_value("a tenth")
        expect(by).to_have_accessible_description(
            'Should be an amount, such as 5, or a percentage, such as "10%".'
        )
        by.fill("10%")
        user.run("Save and run")
        assert user.settings_of("kettle")["alerts"] == [{"when": "down", "by": "10%"}]
        store.set_price("LL-1001", "40")
        user.run()

    assert len(mailbox.messages) == 2
    assert "Copper Kettle" in mailbox.messages[1]["Subject"]


def test_a_redesign_is_repaired_after_its_edit_was_shown(user, store, scratch):
    user.add(store.url)
    user.save("goods")
    user.run("Save and run")
    before, store.noise = user.text_of("goods"), rewriting('class="product"', 'class="tile"')
    user.run()
    user.press("Repair: goods")
    expect(user.page.locator("ins")).to_contain_text("li.tile")
    assert (user.text_of("goods"), violations(user.page)) == (before, [])
    user.press("Apply the edit")
    user.run("Save and run")
    expect(user.page.locator("#run")).to_contain_text("No change")
    assert user.text_of("goods") == before.replace("li.product", "li.tile")


def test_a_run_in_doubt_is_accepted(user, shop, scratch):
    scratch.night()
    shop.remove(*range(3, 51))
    user.go()
    user.run()
    assert user.page.locator("main .badge").all_inner_texts() == ["In doubt", "In doubt"]
    assert violations(user.page) == []
    user.press("Accept as true: shop")
    assert list(scratch.states().values()).count("seen") == 2


def cards(kind, count, text):
    return "".join(
        f'<li class="{kind}"><h3><a href="/{kind}/{n}">{text} number {n}</a></h3><b class="cost">£{n}.50</b></li>'
        for n in range(11, 11 + count)
    )


def test_a_doubt_is_a_question_and_a_list_and_its_next_link_can_be_pointed_at(user, site):
    lists = f"<p>Showing 90 results</p><ul>{cards('jug', 9, 'Jug')}</ul><ul>{cards('pan', 6, 'Pan')}</ul>"
    site.routes = {
        "/": html(f'{lists}<a class="go" href="/rest">Wander</a>'),
        "/rest": html(cards("pan", 8, "Pan")),
    }
    user.add(site.url)
    expect(user.page.locator(".question").first).to_be_visible()
    user.point(".pan .cost", "Watch the list that it is in")
    assert user.column("name") == [f"Pan number {n}" for n in range(11, 17)]
    user.point(".go", "It leads to more rows")
    expect(user.page.locator("#paging")).to_contain_text(f"{site.url}/rest")

    user.page.get_by_label("Name", exact=True).fill("pans")
    user.press("Save")
    expect(user.page.locator(".question")).to_contain_text("states 90 results and the walk found 8")
    expect(user.page.locator("#file")).to_contain_text("unsure = true")
    user.press("It is right as it is")
    user.save("pans")
    assert "unsure" not in user.text_of("pans")


def test_a_watched_page_runs_no_script_and_asks_no_site_itself(user, site):
    attack = "top.document.title='taken'"
    head = f'<link rel="stylesheet" href="/look.css"><script>{attack}</script>'
    head += '<meta http-equiv="refresh" content="9;/x">'
    body = f"""<ul>{cards("jug", 8, "&lt;img src=x onerror=alert(1)&gt;")}</ul><img src="/jug.svg" onload="{attack}">
        <img src="/private/jug.svg"><iframe src="/frame"></iframe><a id="out" href="javascript:{attack}">Out</a>
        <svg><image href="{site.url}/direct.png"/></svg><form action="/send"><button id="send">Send</button></form>"""
    site.routes = {
        "/": html(body, head),
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", headers={"Content-Type": "text/plain"}),
        "/look.css": Reply("@import 'more.css';", headers={"Content-Type": "text/css"}),
        "/more.css": Reply(".cost { color: rgb(1, 2, 3) }", headers={"Content-Type": "text/css"}),
        "/jug.svg": Reply(
            '<svg xmlns="http://www.w3.org/2000/svg"/>', headers={"Content-Type": "image/svg+xml"}
        ),
    }
    user.add(site.url)
    for selector in ("#out", "#send"):
        user.point(selector, "Close")
    expect(user.site.locator(".cost").first).to_have_css("color", "rgb(1, 2, 3)")
    user.page.wait_for_load_state("load")
    assert user.column("name")[0] == "<img src=x onerror=alert(1)> number 11"
    assert user.page.title() == "Add a source · scrapewatch editor"
    assert set(site.targets) == {"/", "/robots.txt", "/look.css", "/more.css", "/jug.svg"}
    assert all(asked.headers["user-agent"].startswith("scrapewatch/") for asked in site.asked)


def test_a_field_is_corrected_by_keyboard_and_a_wrong_selector_is_kept_beside_its_mistake(user):
    user.press("catalogue")
    user.point("h1", "Close")
    keyboard = user.page.keyboard
    user.page.get_by_role("button", name="Point at the name").press("Enter")
    while "Oakhollow" not in user.page.locator("#hint").inner_text():
        keyboard.press("ArrowDown")
    keyboard.press("Enter")
    user.wait()
    assert user.column("name") == user.column("brand")

    selector = user.page.get_by_label("Selector of name")
    selector.fill("h2 >")
    keyboard.press("Tab")
    expect(selector).to_have_accessible_description("'h2 >' is not a CSS selector.")
    expect(selector).to_have_value("h2 >")
    expect(user.page.get_by_label("Type of name")).to_be_focused()
    selector.fill("h2")
    keyboard.press("Enter")
    user.wait()
    assert user.column("name")[0] == "Copper Kettle"


@pytest.fixture
def rivals(site, scratch):
    rivals = Rivals(site, scratch)
    for key, name in {"a": "Oakhollow Birch Toaster TS-200", "b": "Tidemark Cedar Blender BL-900"}.items():
        rivals.put("shop", key, name=name)
        rivals.put("rival", key, name=f"{name}X")
    rivals.night()
    return rivals


def test_pairs_are_decided_by_keyboard_forbidden_and_searched_for(user, rivals, scratch):
    def lines():
        user.page.wait_for_function("() => !document.querySelector('[aria-busy]')")
        return sorted((scratch.root / "compare/kitchen.txt").read_text().splitlines())

    scratch.write("compare/kitchen.txt", "# Mine\n")
    user.go()
    user.page.get_by_role("link", name="Review pairs of kitchen").click()
    expect(user.page.locator("[data-pair]").first).to_be_focused()
    first, second = ("a", "b") if "Toaster" in user.page.locator("[data-pair]").first.inner_text() else "ba"
    user.page.keyboard.type("ssud")
    decided = ["# Mine", f"shop: {first} = rival: {first}", f"shop: {second} != rival: {second}"]
    assert lines() == sorted(decided)

    user.page.get_by_role("link", name="Matched").click()
    user.press("Different", user.page.locator("[data-pair]", has_text="Kettle"))
    user.page.get_by_role("link", name="Find an offer").click()
    user.page.get_by_role("searchbox").fill("shop own-3")
    user.press("Search")
    user.page.get_by_role("link", name="Find its match").click()
    user.page.get_by_role("searchbox").fill("own-5")
    user.press("Search")
    user.press("Same")
    assert lines() == sorted([*decided, "shop: k != rival: k", "shop: own-3 = rival: own-5"])
    assert sorted(rivals.pairs()) == [[first, first], ["own-3", "own-5"]]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_screen_is_accessible_and_fits(user, rivals, scratch, width, scheme):
    def check():
        assert violations(user.page) == []
        assert user.page.evaluate("document.documentElement.scrollWidth") <= width

    user.page.set_viewport_size({"width": width, "height": 800})
    user.page.emulate_media(color_scheme=scheme)
    rows = {"project": ["Email", "Webhook"], "sources/shop": ["Add an alert"]}
    for path in ("", "project", "import", "sources/shop", "pairs/kitchen", "sources/nobody"):
        user.go(path)
        for button in rows.get(path, ()):
            user.press(button)
        check()
    user.add("http://demo-store.localhost/")
    user.point(".price")
    user.press("Wider")
    user.press("Wider")
    assert user.page.locator("#menu").evaluate("menu => menu.scrollWidth <= menu.clientWidth")
    user.page.evaluate("document.getElementById('frame').remove()")
    check()
