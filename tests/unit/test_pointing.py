"""What a click makes of a sketch. `here` marks the element that is clicked."""

import pytest
from support.site import html

from scrapewatch.assist.pointing.page import NUMBER, NumberedPage
from scrapewatch.assist.sketch import Sketch
from scrapewatch.display import shown
from scrapewatch.formats.documents import HtmlDocument
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.web import Response

URL = "https://shop.example/"
LIST = f'url = "{URL}"\nrows = "li"\nkey = ["name"]\n[fields]\nname = "h3"\n'
TEXT = f'url = "{URL}"\nformat = "text"\n'


@pytest.fixture
def sketch_of(scratch):
    def sketch_of(body, text=LIST):
        page, project = Response.of_html(URL, html(body)), scratch.open()
        return Sketch(
            project, project.load(project.scrapers / "it.toml", text), text, page, NumberedPage(page)
        )

    return sketch_of


def at(sketch, nth=0):
    return int(HtmlDocument(sketch.numbered.response).root.css("[here]")[nth].attrs[NUMBER])


def rows(*insides):
    return f"<ul>{''.join(f'<li><h3>Jug {n}</h3>{inside}</li>' for n, inside in enumerate(insides))}</ul>"


def column(sketch, name):
    return [shown(reading.row[name]) for reading in sketch.sample.readings]


@pytest.mark.parametrize(
    ("insides", "selector"),
    [
        (
            ["<i>New</i><b class='club' here>£4.50</b><b>£9</b>", "<b>£9</b><b class='club'>£6.50</b>"],
            ".club",
        ),
        ([f"<p class='cost'><i>£</i><b>{n}</b><sup here>50</sup></p>" for n in (4, 6)], ".cost"),
        (
            ["<b class='cost'>£9</b><b class='cost' here>£4.50</b>", "<b class='cost'>£6.50</b>"],
            ".cost:last-child",
        ),
    ],
)
def test_one_price_is_found_in_every_row(sketch_of, insides, selector):
    sketch = sketch_of(rows(*insides))
    sketch = sketch.with_field_at(at(sketch), "price")
    assert (column(sketch, "price"), sketch.source.fields["price"].select) == (["4.50", "6.50"], selector)
    assert sketch.source.track == ("price",)


def test_the_price_that_was_clicked_is_read_whatever_its_class_says(sketch_of):
    reduced = "<p class='tag'><b class='compare-price' here>£4.50</b><b>£9</b> 45% off</p>"
    sketch = sketch_of(rows(reduced, "<p class='tag'><b>£6.50</b></p>"))
    assert column(sketch.with_field_at(at(sketch), "price"), "price") == ["4.50", "6.50"]


def test_stock_is_read_only_from_words_that_tell_it(sketch_of):
    sketch = sketch_of(rows("<i class='is' here>Sold out</i><b here>Blue</b>", "<b>Red</b>"))
    assert column(sketch.with_field_at(at(sketch), "in_stock"), "in_stock") == ["no", "yes"]
    with pytest.raises(SettingsError, match="do not say whether"):
        sketch.with_field_at(at(sketch, 1), "in_stock")


def test_a_click_into_a_row_that_was_missed_adds_to_the_field(sketch_of):
    sketch = sketch_of(
        rows("<b class='maker' here>Ash</b>", "<i class='seller' here>Elm</i>", "<b class='maker'>Oak</b>")
    )
    sketch = sketch.with_field_at(at(sketch), "by").with_field_at(at(sketch, 1), "by")
    assert column(sketch, "by") == ["Ash", "Elm", "Oak"]


def test_a_new_field_is_named_after_what_it_shows_and_a_link_is_read_as_one(sketch_of):
    sketch = sketch_of(
        rows(*(f"<a href='/{n}'><b class='product-brand' here>Make {n}</b></a>" for n in "ab"))
    )
    sketch = sketch.with_field_at(at(sketch), None).with_field_at(at(sketch), "url")
    assert (column(sketch, "brand"), column(sketch, "url")) == (["Make a", "Make b"], [f"{URL}a", f"{URL}b"])


def test_rows_of_several_siblings_can_be_pointed_into(sketch_of):
    text = LIST.replace('"li"', '"dt"\nsiblings = true').replace('"h3"', '"dt"')
    sketch = sketch_of(
        "<dl><dt>Jug</dt><dd class='size'>1 l</dd><dt>Pan</dt><dd class='size' here>24 cm</dd></dl>", text
    )
    assert column(sketch.with_field_at(at(sketch), "size"), "size") == ["1 l", "24 cm"]


def test_a_click_outside_the_rows_is_refused(sketch_of):
    sketch = sketch_of(rows("", "") + "<b here>£4.50</b>")
    with pytest.raises(SettingsError, match="in none of the rows"):
        sketch.with_field_at(at(sketch), "price")


def test_a_price_makes_a_product_of_a_text(sketch_of):
    sketch = sketch_of("<h1>Jug</h1><p>Delivery £3.95</p><p><span class='ours' here>£4.50</span></p>", TEXT)
    sketch = sketch.with_field_at(at(sketch), "price")
    assert (sketch.kind, column(sketch, "price")) == ("product", ["4.50"])


TERMS = "<main><h2>Sale</h2><p>A</p><h2 {}>Returns</h2><p {}>B</p><h3>Late</h3><p {}>C</p><h2>Data</h2><p>D</p></main>"


@pytest.mark.parametrize(("place", "lines"), [(0, "Returns\nB\nLate\nC"), (1, "B"), (2, "C")])
def test_a_part_of_a_text_stays_the_same_part_when_a_clause_comes_before_it(sketch_of, place, lines):
    body = TERMS.format(*("here" * (each == place) for each in range(3)))
    sketch = sketch_of(body, TEXT)
    longer = sketch_of(
        body.replace("<main>", "<main><h2>New</h2><p>N</p>"), sketch.with_part_at(at(sketch)).text
    )
    assert longer.sample.readings[0].row["text"] == lines


def test_a_part_without_any_name_is_left_out_by_its_place(sketch_of):
    sketch = sketch_of("<main><p>A</p><p here>B</p><p>C</p></main>", TEXT)
    assert sketch.without_part_at(at(sketch)).sample.readings[0].row["text"] == "A\nC"


@pytest.mark.parametrize(
    ("body", "selector"),
    [
        ("<button id='agree'><span here>Accept all</span></button>", "#agree"),
        ("<div><button>Reject</button><button here>Accept all</button></div>", "text:Accept all"),
        ("<select name='shop' here><option>North</select>", "select[name='shop']"),
        ("<form><input name='town'><input name='postcode' here></form>", "input[name='postcode']"),
    ],
)
def test_a_step_names_its_control(sketch_of, body, selector):
    sketch = sketch_of(body, TEXT)
    source = sketch.with_step_at(at(sketch), "click", None, may_publish=False).source
    assert (source.door, source.steps[0].click) == ("browser", selector)


def test_a_button_that_leads_to_more_rows_is_pressed_in_a_browser(sketch_of):
    sketch = sketch_of(rows("", "") + "<button class='more' here>More</button>")
    source = sketch.with_next_at(at(sketch)).source
    assert (source.door, source.pages.more) == ("browser", "button.more")


def test_a_renamed_field_stays_the_key_and_a_removed_one_does_not(sketch_of):
    sketch = (
        sketch_of(rows("<b>A</b>", "<b>B</b>"))
        .with_typed_field("code", "b")
        .with_field_renamed("name", "title")
    )
    assert sketch.source.key == ("title",)
    assert sketch.edited({("fields", "title"): None}).source.key == ()
