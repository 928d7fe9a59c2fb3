"""What the browser does before it reads a page."""

import zipfile
from urllib.parse import parse_qsl

import pytest
from support.leaks import leaks
from support.site import Reply, html, redirect

from scrapewatch import demo_store
from scrapewatch.model.errors import SettingsError
from scrapewatch.project.starter import bundled_sources

ROWS = "<ul><li data-id=1>Kettle</li><li data-id=2>Jug</li></ul>"
BANNER = """<div style="position: fixed; inset: 0; background: #fff">
<button id=agree onclick="document.cookie = 'agreed=1'; this.parentNode.remove()">Agree</button></div>"""
PICKER = """<select id=store><option>Leeds<option value=y>York</select><input id=q><ul id=list></ul><script>
q.onkeydown = event => event.key == "Enter" && setTimeout(
    () => list.innerHTML = `<li class=late data-id="${store.value}-${q.value}-${location.pathname.slice(1)}">`, 600)
</script>"""
PICK = """{ select = "#store", value = "York" }, { fill = "#q", value = 7 }, { press = "Enter" }, { wait = ".late" }"""


def define(site, scratch, steps, settings="", paths=("/",)):
    scratch.source(
        f'urls = {[site.url + path for path in paths]}\ndoor = "browser"\nrows = "li"\nkey = "id"\n'
        f'fields.id = "@data-id"\nfields.text = ""\nsteps = [{steps}]\n{settings}'
    )


def test_every_start_page_gets_the_steps_that_the_site_does_not_remember(site, scratch):
    def page(asked):
        return html(PICKER + BANNER * ("agreed" not in asked.headers.get("cookie", "")))

    site.routes |= {"/a": page, "/b": page}
    define(site, scratch, f'{{ click = "#agree" }}, {PICK}', "record = true", paths=("/a", "/b"))
    assert (scratch.night().failure, set(scratch.items())) == (None, {"y-7-a", "y-7-b"})
    with zipfile.ZipFile(scratch.root / "data/recordings/shop/trace.zip") as trace:
        assert b"Step 2 (select `#store`)" in trace.read("trace.trace")


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ('{ click = "#ad", optional = true }, { click = "#gone" }', "step 2 (click `#gone`) finds nothing"),
        ('{ click = "#q" }', "a banner covers it"),
        ('{ select = "#store", value = "Hull" }', "no such option"),
        ('{ fill = "#agree", value = "x" }', "step 1 (fill `#agree`) could not be used"),
    ],
)
def test_a_step_that_fails_is_drift_and_names_itself(site, scratch, steps, words):
    site.routes["/"] = html(ROWS + PICKER + BANNER)
    define(site, scratch, steps, "timeout = 3")
    failure = scratch.night().failure
    assert failure.failure_class == "drift"
    assert words in failure.cause


def test_a_login_of_two_forms_that_ends_elsewhere(site, scratch):
    def login(asked):
        sent = dict(parse_qsl(asked.body.decode()))
        if sent.get("pass") == "planted-password":
            return Reply(status=303, headers={"Location": "/account", "Set-Cookie": "me=planted-cookie"})
        return html(f"<form method=post><input name={'pass' if sent else 'user'}><button>Go</button></form>")

    site.routes |= {
        "/": lambda asked: (
            html(ROWS.replace("Jug", asked.headers["cookie"]))
            if "cookie" in asked.headers
            else redirect("/login")
        ),
        "/login": login,
        "/account": html("Welcome"),
    }
    scratch.environ["PASS"] = "planted-password"
    define(
        site,
        scratch,
        '{ fill = "[name=user]", value = "me" }, { click = "button" }, '
        '{ fill = "[name=pass]", value = "${PASS}" }, { press = "[name=pass]", value = "Enter" }',
        "timeout = 3\npublish_private = true",
    )
    assert scratch.night().records == 2
    assert leaks(scratch.root, ["planted"]) == []
    site.routes["/"] = html("Closed")
    assert scratch.night().status == "failed"
    assert not (scratch.root / "data/recordings").exists()


@pytest.mark.parametrize("recipe", ["postcode", "more"])
def test_a_bundled_recipe_reads_the_whole_demo_store(scratch, recipe):
    scratch.source(bundled_sources()[f"scrapers/_demo-{recipe}.toml"])
    check = scratch.night()
    assert (check.failure, check.complete, check.notes) == (None, True, [])
    assert set(scratch.items()) == {product.sku for product in demo_store.catalogue(scratch.today)}


@pytest.mark.parametrize(
    ("steps", "settings", "words"),
    [
        ('{ fill = "#a" }', "", "steps.1: `fill` needs a `value`"),
        ('{ click = "#a", wait = 2 }', "", "exactly one of"),
        ('{ clik = "#a" }', "", "did you mean `click`"),
        ("{ wait = -1 }", "", "steps.1.wait: should be a selector, or up to 600 seconds"),
        ('{ click = "a[" }', "", "not a CSS selector"),
        ('{ fill = "#a", value = "${A}" }', "record = true", "a trace would publish"),
    ],
)
def test_a_mistake_in_a_step_is_named(site, scratch, steps, settings, words):
    define(site, scratch, steps, settings)
    with pytest.raises(SettingsError) as raised:
        scratch.open().sources()
    assert words in str(raised.value)


@pytest.mark.parametrize(
    "target",
    ["text:accept", "text:Accept", "/html/body/div/button[2]", "xpath://button[last()]", "text:yes/ja"],
)
def test_a_step_finds_its_element_by_xpath_or_by_its_words(site, scratch, target):
    site.routes["/"] = html(
        """<div><p>Accept</p><button>Do not accept</button>
        <button aria-label="Accept" onclick="list.innerHTML = `<li data-id=${zip.value}>`">Say yes/ja now</button>
        </div><label>Post code <input id=zip></label><ul id=list></ul>"""
    )
    define(site, scratch, f'{{ fill = "text:post code", value = "E1" }}, {{ click = "{target}" }}')
    assert (scratch.night().failure, set(scratch.items())) == (None, {"E1"})


@pytest.mark.parametrize(
    ("second_page", "status"),
    [
        (Reply(html('<li id="c"><b>Cup</b></li><a href="/">Back</a>')), "ok"),
        (Reply(html('<li id="c"><b>Cup</b></li><a href="/login">Sign in</a>')), "failed"),
        (Reply(html('<li id="c"><b>Cup</b></li>'), headers={"Set-Cookie": "me=; Max-Age=0"}), "failed"),
    ],
)
def test_a_session_of_steps_that_ends_fails_the_run(site, scratch, second_page, status):
    first_page = html('<li id="a"><b>Jug</b></li><a class="next" href="/more">Next</a>')
    signed_in = Reply(status=303, headers={"Location": "/", "Set-Cookie": "me=planted-cookie"})
    site.routes |= {
        "/": lambda asked: first_page if "cookie" in asked.headers else redirect("/login"),
        "/login": lambda asked: (
            signed_in if asked.body else html("<form method=post><input name=pass></form>")
        ),
        "/more": second_page,
    }
    scratch.environ["PASS"] = "planted-password"
    scratch.source(f"""
        url = "{site.url}/"
        door = "browser"
        rows = "li"
        fields.name = "b"
        pages.next = "a.next"
        publish_private = true
        steps = [{{ fill = "input", value = "${{PASS}}" }}, {{ press = "input", value = "Enter" }}]
    """)
    assert scratch.night().status == status
