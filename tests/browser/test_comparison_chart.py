import io

from PIL import Image
from playwright.sync_api import expect
from support.axe import violations
from support.reader import kept_within
from support.rivals import Rivals


def test_each_shop_has_a_painted_line_a_legend_and_a_column(page, site, scratch):
    shops = Rivals(site, scratch, names=("shop", "rival", "third"), settings="rates = { EUR = 0.5 }")
    shops.put("third", "k", price="€90")
    for offer in ({"price": "£36"}, {"in_stock": False}, {"in_stock": True, "price": "£33"}, {}):
        shops.put("rival", "k", **offer)
        shops.night()
    address = f"{shops.publish().parents[1].as_uri()}/"
    with kept_within(page, address):
        page.goto(f"{address}compare/kitchen/index.html")
        expect(page.locator(".chart-key.line")).to_have_text(["shop", "rival", "third"])
        picture = Image.open(io.BytesIO(page.locator(".chart-plot").screenshot())).convert("RGB")
        pixels = {f"rgb{colour}": count for count, colour in picture.getcolors(1 << 20)}
        strokes = page.locator(".chart-line").evaluate_all(
            "all => all.map(line => getComputedStyle(line).stroke)"
        )
        assert len({stroke for stroke in strokes if pixels.get(stroke, 0) > 100}) == 3
        page.get_by_text("Show as a table").click()
        assert [row.split("\t")[1:] for row in page.locator(".chart tr").all_inner_texts()] == [
            ["shop", "rival", "third"],
            ["£40.00", "£33.00", "£45.00"],
            ["£40.00", "–", "£45.00"],
            ["£40.00", "£36.00", "£45.00"],
        ]
        assert "shop £40.00, rival £33.00" in page.get_by_role("slider").get_attribute("aria-valuetext")
    assert violations(page) == []
