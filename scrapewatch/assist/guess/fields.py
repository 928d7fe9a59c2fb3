"""Which columns of a listing are worth a field, and what to call them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.columns import FORMER_PRICE, Column, Fields, best
from scrapewatch.assist.guess.keys import SecondLoad, add_identifier, add_link
from scrapewatch.assist.guess.prices import add_price
from scrapewatch.assist.guess.result import Said
from scrapewatch.assist.guess.selectors import most
from scrapewatch.assist.guess.stock import add_stock, says_stock, speaks_of_stock, stock_settings
from scrapewatch.reading import choose
from scrapewatch.reading.choose import ID_NAME, MOST_FIELDS, as_name
from scrapewatch.reading.elements import ancestors, attribute
from scrapewatch.reading.page import is_hidden
from scrapewatch.values.prices import looks_like_money

_MOVES_WITH_THE_CLOCK = re.compile(
    r"\b(ago|today|yesterday|tomorrow|get it by|arrives|ends in"
    r"|heute|gestern|vor \d+|il y a|hace|geleden|temu|назад)\b",
    re.IGNORECASE,
)
_NUMBER_WORDS = ("Zero", "One", "Two", "Three", "Four", "Five")
_TITLE = re.compile(r"tit(le|el|re|ul|olo)|name|headline|heading|subject|nombre", re.IGNORECASE)
_OPENS_A_PRICE = r"\W*(?:\b(?:now|from|only|was|price)\W*)?(?:[$£€]\s?\d|\d[\d.,]*\s?[$£€])"
_PRICE_OR_RATING = re.compile(rf"{_OPENS_A_PRICE}|\d (out of|of|von|sur|de|/) 5\b|\d stars\b", re.IGNORECASE)
# By what a selector or a heading says, the name that a person would give. The first that fits is taken.
_USUAL_NAMES = {
    "comments": r"comment",
    "replies": r"repl(y|ies)|answers",
    "reviews": r"reviews|(review|rating)_?count",
    "views": r"views|view_?count|hits",
    "last_post": r"last_?(post|reply|user)|latest|freshness|most_recent",
    "author": r"author|byline|user_?name|poster|start(er|ed_by)",
    "brand": r"brand|manufacturer|vendor|maker",
    "category": r"categor(y|ies)(_(name|title|link|label))?$|(^|_)cats?(_links?)?$",
    "tag": r"(^|_)tags?(_|$)",
    "date": r"(^|_)(date|time|published|posted|updated)|date$",
    "sku": r"sku|(product|item|article|part)_?(code|number|no)",
    "description": r"desc|summary|excerpt|snippet|teaser|intro|content$|body$",
    "subtitle": r"sub_?(title|text|heading)",
    "location": r"location|address|venue|city",
    "rating": r"rating",
    "colour": r"(product|item|card|swatch)_colou?r(_name|_value)?$|^colou?r(_name)?$",
    "badge": r"badge|ribbon|sticker",
}
_COUNTERS = ("comments", "replies", "views", "reviews", "last_post")
_NOT_A_TITLE = {
    *_COUNTERS,
    "author",
    "brand",
    "category",
    "tag",
    "date",
    "sku",
    "rating",
    "badge",
    "subtitle",
}
# A class that is one plain word is a name too, unless it tells of the layout.
_SAYS_NOTHING = re.compile(
    r"\w*(wrap|hidden|button|caption|heading|title|name|price)\w*|inner|box|block|container|meta|header|footer|info"
    r"|links?|item|truncate|clear\w*|left|right|bottom|top|icon|font|figure|contents|regular|actions?|select|main"
)
_PLURALS = {"category": "categories", "swatch": "swatches"}


def guess_fields(
    columns: Sequence[Column], fields: Fields | None = None, again: SecondLoad | None = None
) -> Fields:
    """Adds to `fields`, which holds those that the user gave examples of."""
    fields, again = fields or Fields(), again or SecondLoad()
    given = set(fields.said)
    single = _without_members_of_lists(columns)

    def free() -> list[Column]:
        return [column for column in single if not fields.overlaps(column)]

    if _add_cells(columns, fields):
        add_link(single, fields, again)
    else:
        _name(free(), fields)
        add_identifier(single, fields, again)
        add_price(single, fields)
        add_stock(free(), fields)
        _rating(free(), fields)
        _date(free(), fields)
        add_link(single, fields, again)
        _lists(free(), fields)
        _others(free(), fields)
    for name, said in fields.said.items():
        is_an_extra = name not in {*given, "price", "in_stock", "url"} and "pattern" not in said
        if is_an_extra and again.differs(fields.columns[name], fields):
            said["volatile"] = True
    return fields


def _add_cells(columns: Sequence[Column], fields: Fields) -> bool:
    """Reads a table that has a head, and one value in each cell, as a CSV file is read. False for other rows."""
    texts = [c for c in columns if not c.attribute and c.rows[0].tag == "tr" and c.css]
    cells: dict[str, Column] = {}
    for column in sorted(texts, key=lambda column: column.weakness):
        if all(node.tag in ("td", "th") for node in column.nodes) and not column.repeats:
            cells.setdefault(column.heading.strip(), column)
    if len(cells) < 2 or "" in cells or not all(column.is_one_text for column in cells.values()):
        return False
    in_order = sorted(cells.items(), key=lambda pair: texts.index(pair[1]))
    offered = {
        choose.Column(heading, column.select, column.texts): column
        for heading, column in in_order
        if not column.counts_rows or choose.is_usual(heading, "id")
    }
    choice = choose.choose(list(offered), {name: column.filled[0] for name, column in fields.columns.items()})
    if not choice:
        return False
    for name, said in choice.fields.items():
        column = offered[choice.columns[name]]
        if name == "in_stock" and says_stock(column):
            said = stock_settings(column)
        fields.add(name, column, **said | _if_it_moves(_usual_name(column) or name, column))
    fields.key = choice.key
    return True


def _without_members_of_lists(columns: Sequence[Column]) -> list[Column]:
    """The second tag of each row is no field, nor is the first tag's link."""
    lists = [
        c
        for c in columns
        if c.is_list and not c.attribute and not c.is_money and c.varies and not c.is_heading
    ]
    members = {node.mem_id for column in lists for found in column.matches for node in found}
    return [
        c
        for c in columns
        if any(c is each for each in lists) or not most(c.nodes, lambda n: n.mem_id in members)
    ]


def _name(columns: Sequence[Column], fields: Fields) -> None:
    shown = [c for c in columns if c.coverage > 0.75 and c.varies and not c.is_list and not _is_an_amount(c)]
    merits = [
        (merit, c) for c in shown if c.attribute in (None, "title", "alt") and (merit := _merit_as_name(c))
    ]
    if merits:
        _, name = max(merits, key=lambda pair: (round(pair[0], 1), -pair[1].weakness))
        whole = best((c for c in columns if _completes(c, name)), lambda c: c.attribute != "title")
        # Otherwise each new price would rename the item.
        is_priced = most(name.filled, re.compile(f"(?i).{_OPENS_A_PRICE}").search)
        fields.add("name", whole or name, **({"pattern": f"(?i)^(.+?){_OPENS_A_PRICE}"} if is_priced else {}))


def _is_an_amount(column: Column) -> bool:
    return most(column.filled, lambda text: len(re.sub(r"[\W\d]", "", text)) < (6 if column.is_money else 1))


def _merit_as_name(column: Column) -> float:
    """A row's name is its heading, or the words of the link to its own page. Zero if it is nothing like one."""
    links = [_link_around(column, row) for row in range(len(column.rows))]
    own_links = len(set(filter(None, links))) / len(links)
    label = _usual_name(column)
    is_titled = (
        _TITLE.search(f"{column.css.rpartition(' ')[2]} {column.heading}")
        or "title" in column.css.lower()
        or as_name(column.heading) in ("model", "product", "item")
    )
    is_heading = column.is_heading and not column.attribute
    if not (is_heading or is_titled or own_links > 0.6):
        return 0
    if not (column.attribute or column.is_one_text or (is_heading and column.length < 150)):
        return 0
    digits = sum(map(str.isdigit, "".join(column.filled))) / len("".join(column.filled))
    signs = [
        (is_heading, 2.5),
        (is_titled and label not in _NOT_A_TITLE, 2),
        (most([*zip(links, column.rows, strict=True)], _is_linked_again), 1),
        (column.length >= 12, 1),
        (column.length > 200, -3),
        (label in _NOT_A_TITLE, -3.5),
        (digits > 0.3, -2),
        (column.weakness > 3, -0.7),
        (most(column.filled, _PRICE_OR_RATING.search), -6),
        (column.attribute, -2.5),
        (not column.attribute and not column.is_one_text, -1.5),
        (most(column.nodes, is_hidden), -3),
        (_share_their_words(column.filled), -1.5),
    ]
    variety = len(set(column.filled)) / len(column.texts)
    return max(
        0.1,
        2 * own_links + 4 * variety + 4 * column.coverage + sum(weight for is_so, weight in signs if is_so),
    )


def _link_around(column: Column, row: int) -> str:
    found = column.matches[row]
    near = [found[0], *islice(ancestors(found[0]), 3)] if found else []
    return next((attribute(node, "href") for node in near if node.tag == "a"), "")


def _is_linked_again(pair: tuple[str, LexborNode]) -> bool:
    """The picture, the title and "read more" all lead to the item."""
    link, row = pair
    return bool(link) and sum(attribute(each, "href").startswith(link) for each in row.css("a[href]")) > 1


def _share_their_words(texts: Sequence[str]) -> bool:
    """As "3 comments" and "Permalink to …" do."""
    openings = Counter(re.sub(r"[\d\W]+", " ", text).strip()[:8] for text in texts)
    return len(texts) > 2 and max(openings.values()) > 0.8 * len(texts)


def _completes(whole: Column, shown: Column) -> bool:
    """Listings cut long names short, and keep the whole in an attribute."""
    pairs = list(zip(whole.texts, shown.texts, strict=True))
    return (
        whole.attribute in ("title", "alt", "aria-label")
        and any(short.endswith(("..", "…")) for _, short in pairs)
        and all(full.startswith(short.rstrip(".… ")) for full, short in pairs)
    )


def _rating(columns: Sequence[Column], fields: Fields) -> None:
    """Stars are drawn by a style sheet, so their number is often in a class alone."""
    words = "|".join(_NUMBER_WORDS)
    for column in columns:
        if column.attribute == "class" and re.search(r"rating|stars?(?!t)", column.css) and column.varies:
            if all(re.search(rf"\b({words})\b", text) for text in column.filled):
                numbers = {word: number for number, word in enumerate(_NUMBER_WORDS)}
                fields.add("rating", column, type="int", pattern=rf"\b({words})\b", map=numbers)
            elif all(re.search(r"[-_][0-5]\b", text) for text in column.filled):
                fields.add("rating", column, type="int", pattern=r"[-_]([0-5])\b")


def _date(columns: Sequence[Column], fields: Fields) -> None:
    dated = (c for c in columns if c.attribute == "datetime" and c.coverage > 0.5)
    in_iso_form = (c for c in dated if all(re.match(r"\d{4}-\d\d-\d\d", text) for text in c.filled))
    fields.add("date", best(in_iso_form), type="date")


def _lists(columns: Sequence[Column], fields: Fields) -> None:
    for column in sorted(columns, key=lambda column: column.rank):
        is_a_list = column.is_list and _is_plain_text(column) and column.length < 40 and not column.is_money
        if (
            is_a_list
            and (label := label_of_column(column))
            and label not in _COUNTERS
            and not fields.overlaps(column)
        ):
            fields.add(_PLURALS.get(label, label.removesuffix("s") + "s"), column, many=True)


def _others(columns: Sequence[Column], fields: Fields) -> None:
    """A text that nothing names is left out, unless the rows have too little else."""
    usable = [
        column
        for column in sorted(columns, key=lambda column: column.rank)
        if _is_plain_text(column) and column.coverage > 0.7 and not column.repeats and not column.counts_rows
        if not speaks_of_stock(column) and not _repeats_a_field(column, fields)
    ]
    for column in usable:
        if (
            len(fields.said) < MOST_FIELDS
            and (label := label_of_column(column))
            and not fields.overlaps(column)
        ):
            fields.add(label, column, **_kind_of(label, column))
    is_known = "name" in fields.said and ("url" in fields.said or any(map(ID_NAME.fullmatch, fields.said)))
    names = ["text"] if is_known else ["text", *(f"text_{number}" for number in range(2, 6))]
    for column in usable:
        is_worth_it = not is_known or (
            column.is_unique and column.length > 25 and "description" not in fields.said
        )
        name = next((name for name in names if name not in fields.said), None)
        if name and is_worth_it and len(fields.said) < MOST_FIELDS and not fields.overlaps(column):
            fields.add(name, column, **_kind_of(name, column))


def _kind_of(label: str, column: Column) -> Said:
    if column.is_money and not column.has_unreadable_price and column.length < 20:
        return {"type": "price"}
    if all(re.fullmatch(r"[-+]?\d+[.,](\d\d?|\d{4,})", text) for text in column.filled):
        return {"type": "number"}
    return _if_it_moves(label, column)


def _if_it_moves(label: str, column: Column) -> Said:
    moves = any(map(_MOVES_WITH_THE_CLOCK.search, column.filled)) and column.length < 50
    return {"volatile": True} if moves or label in _COUNTERS else {}


def _repeats_a_field(column: Column, fields: Fields) -> bool:
    """Whether it says the name again, or holds an amount that follows from the price, such as a saving."""
    name = fields.columns.get("name")
    if name and most([*zip(name.texts, column.texts, strict=True)], lambda pair: pair[0] in pair[1]):
        return True
    if "price" not in fields.said or column.heading or not most(column.filled, looks_like_money):
        return False
    return label_of_column(column) != "former_price" or column.amounts == fields.columns["price"].amounts


def _is_plain_text(column: Column) -> bool:
    around = [column.nodes[0], *islice(ancestors(column.nodes[0]), 2)]
    is_unread = any(node.tag in ("button", "time") or is_hidden(node) for node in around)
    return not column.attribute and column.varies and column.is_one_text and not is_unread


def _own_word(column: Column) -> str:
    """The last name in the selector."""
    named = re.findall(r"[.#=]([\w-]+)", column.css) if column.rank < 3 else []
    return as_name(re.split(r"__|--", named[-1].removesuffix("-sc-").rstrip("_"))[-1][-30:]) if named else ""


def _usual_name(column: Column) -> str | None:
    said = [as_name(column.heading), _own_word(column)]
    return next(
        (name for name, pattern in _USUAL_NAMES.items() if any(re.search(pattern, word) for word in said)),
        None,
    )


def label_of_column(column: Column) -> str | None:
    """From the table's heading, else from the selector."""
    word, usual = _own_word(column), _usual_name(column)
    if heading := as_name(column.heading):
        return usual if usual in _COUNTERS else heading
    if column.is_money and FORMER_PRICE.search(column.css):
        return "former_price"
    word = re.sub(r"^((products?|item|entry|post|card|listing|job|event|result|tile)_)+", "", word)
    is_a_word = re.fullmatch(r"(?=.*[aeiouy])[^\W\d_]{3,}", word) and not _SAYS_NOTHING.fullmatch(word)
    return usual or (word if is_a_word else None)
