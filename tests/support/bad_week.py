"""A week that ends badly, through the real pipeline: its report shows all that the demo's does not."""

from support.junit import case, report
from support.site import Reply, as_json

from scrapewatch.ci.results import keep_results
from scrapewatch.history import History, lineage
from scrapewatch.report import publish

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> &amp; {{ 7 * 7 }}"
SCRIPT_URL = "javascript:document.title='run'"

SETTINGS = """
title = "Kettle prices"
channels.team.webhook = "{url}/hook"
channels.phone.webhook = "{url}/hook-that-is-down"
"""
SOURCE = """
url = "{url}/{name}"
format = "json"
rows = "items"
key = ["sku"]
keep = true
track = ["price", "in_stock"]
alerts = [{{ when = "down", by = "10%" }}, {{ when = "back_in_stock" }}, {{ when = "broken" }}]

[fields]
sku = "sku"
name = "name"
link = "link"
price = {{ select = "price", type = "price" }}
in_stock = {{ select = "in_stock", type = "bool" }}
"""
DRIFT = "scrapewatch.model.errors.DriftError: `price` is in no row"
RESULTS = report(
    *(case(f"test_{n}") for n in range(12)),
    case("test_total", "AssertionError: assert 39 == 40"),
    case("test_scroll", "httpx.ReadTimeout: timed out", module="tests.browser.test_door"),
    case("test_fixture", module="tests.integration.test_saved", fixture="mugs"),
    case("test_kettles", module="tests.live.test_sources", live="kettles", rows="20"),
    case("test_mugs", DRIFT, module="tests.live.test_sources", live="mugs", fields="price"),
)


def _goods(name, count=20):
    usual = {"link": "https://shop.example/", "price": "£40.00", "in_stock": True}
    return [{"sku": f"K{n}", "name": f"{name} no. {n}"} | usual for n in range(count)]


def _kettles(night):
    """The source cannot be reached on the fourth night."""
    kettles = _goods("Kettle")
    kettles[0] |= {"name": "Crème kettle", "price": f"£{[50, 50, 56, 56, 48, 48, 39][night]}.00"}
    kettles[0]["in_stock"] = night != 1
    kettles[1] |= {"name": HOSTILE, "link": SCRIPT_URL, "price": f"£{90 - 9 * night}.00"}
    if night == 6:
        kettles[2]["price"], kettles[3]["price"], kettles[4]["in_stock"] = "£44.00", "<b>ask us</b>", False
        kettles[5]["name"] = "Kettle no. 5, now with a whistle"
        kettles.pop()
    return 503 if night == 3 else as_json({"items": kettles})


def _unchanging(asked):
    if "if-none-match" in asked.headers:
        return Reply(status=304)
    reply = as_json({"items": _goods("Tray")})
    reply.headers["ETag"] = '"same"'
    return reply


def publish_bad_week(scratch, site):
    """Returns the folder of the report."""
    scratch.write("scrapewatch.toml", SETTINGS.format(url=site.url))
    for name in ("kettles", "mugs", "pans", "trays"):
        least = "expect.min_rows = 10" if name == "pans" else ""
        scratch.source(least + SOURCE.format(url=site.url, name=name), name)
    site.routes = {"/hook": 204, "/hook-that-is-down": 500, "/trays": _unchanging}
    for night in range(7):
        is_last = night == 6
        site.routes["/kettles"] = _kettles(night)
        site.routes["/mugs"] = as_json({"products" if is_last else "items": _goods("Mug")})
        site.routes["/pans"] = as_json({"items": _goods("Pan", 8 if is_last else 20)})
        if is_last:
            with History.for_writing(scratch.open().history_file) as history:
                lineage.replace_notes(history, [lineage.Note("older", "An older copy was restored.")])
        scratch.run()
    (scratch.root / "junit.xml").write_bytes(RESULTS)
    keep_results(scratch.open(), [scratch.root / "junit.xml"])
    return publish(scratch.open()).parent
