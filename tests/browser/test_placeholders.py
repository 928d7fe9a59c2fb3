"""A price that a script puts right soon after the page has loaded."""

import pytest
from support.site import as_json, html

SLEEP = "await new Promise(resume => setTimeout(resume, 900));"
SCRIPTS = {
    "a timer": ("setTimeout(show, 2500, '£25.00')", 25),
    "a timer of text": ("""setTimeout("show('£25.00')", 1500)""", 25),
    "a chain": (f"(async () => {{ {SLEEP * 3} show('£25.00') }})()", 25),
    "an interval": ("let n = 0; setInterval(() => ++n == 4 && show('£25.00'), 500)", 25),
    "a late request that may be given up": (
        """const stop = new AbortController();
        setTimeout(async () => show(await (await fetch('/price', {signal: stop.signal})).json()), 1200);
        setTimeout(() => stop.abort(), 2400)""",
        25,
    ),
    "a timer that was called off": ("clearTimeout(setTimeout(show, 1000, '£25.00'))", 99),
    "a timer for much later": ("setTimeout(show, 600000, '£25.00')", 99),
    "a timer that throws": ("setTimeout(() => nothing(), 900); setTimeout(show, 2000, '£25.00')", 25),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_price_is_the_one_that_stays(site, scratch, name):
    script, price = SCRIPTS[name]
    site.routes["/price"] = as_json("£25.00")
    site.routes["/"] = html(
        f"<li id=a><b id=b>£99.00</b></li><script>function show(text) {{ b.innerText = text }} {script}</script>"
    )
    scratch.source(
        f'url = "{site.url}/"\ndoor = "browser"\nrows = "li"\nkey = "id"\n'
        'fields.id = "@id"\nfields.price = { select = "b", type = "price" }'
    )
    scratch.night()
    assert scratch.items()["a"]["price"] == price
