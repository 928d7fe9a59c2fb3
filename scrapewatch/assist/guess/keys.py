"""What tells a row from the others tonight, and will still name it tomorrow."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.columns import Column, Fields, best
from scrapewatch.assist.guess.selectors import escaped
from scrapewatch.reading.choose import ABOUT_THE_VISIT, ID_NAME, as_name
from scrapewatch.reading.page_numbers import OFFSET_PARAMETER, PAGE_PARAMETER

_ID_ATTRIBUTE = re.compile(r"id|data-([\w-]*[-_])?(id|sku|asin|ean|gtin|isbn|key|code|pid|productid|itemid)")
_BEFORE_THE_QUERY = "^[^?#]*"
_HIGHEST_FIRST_RANK = 250


@dataclass(frozen=True)
class SecondLoad:
    """The same list, loaded again. Its rows are paired with the first load's by their names."""

    rows: Sequence[LexborNode] = ()

    def differs(self, column: Column, fields: Fields, part: Callable[[str], str] = str) -> bool:
        if not self.rows:
            return False
        name = fields.columns.get("name")
        first, again = (
            dict(zip(name.on(rows).texts if name else range(len(rows)), column.on(rows).texts, strict=True))
            for rows in (column.rows, self.rows)
        )
        both = first.keys() & again.keys()
        return sum(part(first[row]) != part(again[row]) for row in both) > len(both) / 2


def add_identifier(columns: Sequence[Column], fields: Fields, again: SecondLoad) -> None:
    def lasts(column: Column) -> bool:
        name = str(column.attribute)
        # An inner element's `id`, or a long one, is made by a template, and changes with it.
        is_a_template_s = name == "id" and (column.css or column.length >= 20 or _are_positions(column.texts))
        is_of_the_visit = ABOUT_THE_VISIT.fullmatch(name) or (
            name.endswith("key") and _are_positions(column.texts)
        )
        is_a_rank = column.counts_rows or _may_be_ranks(column.texts, columns)
        return not (is_a_rank or is_a_template_s or is_of_the_visit or again.differs(column, fields))

    ids = (c for c in columns if _ID_ATTRIBUTE.fullmatch(c.attribute or "") and c.is_unique and lasts(c))
    if column := best(ids, lambda c: (c.attribute == "id", len(c.css) > 0)):
        fields.add(as_name(str(column.attribute).removeprefix("data-").split("-")[-1]), column)


def _may_be_ranks(ids: Sequence[str], columns: Sequence[Column]) -> bool:
    """A small shop's ids do run from 1, so they give way only to plain links."""
    has_links = any(c.attribute == "href" and c.is_unique and "=" not in "".join(c.texts) for c in columns)
    firsts = (0, 1) if has_links else (0,)
    return any(list(ids) == [str(n) for n in range(first, first + len(ids))] for first in firsts)


def add_link(columns: Sequence[Column], fields: Fields, again: SecondLoad) -> None:
    links = [
        c
        for c in columns
        if c.attribute == "href" and c.coverage > 0.9 and len(set(c.filled)) > 0.6 * len(c.filled)
        if not any(text.startswith(("#", "javascript:", "mailto:")) for text in c.filled)
    ]
    name = fields.columns.get("name")
    link = best(links, lambda c: (not (name and c.nests_with(name)), not c.is_unique))
    if not link or "url" in fields.said:
        return

    def identifies(pattern: str) -> bool:
        found = [_part(pattern, text) for text in link.filled]
        is_telling = all(found) and len(set(found)) == len(set(link.filled))
        return is_telling and not again.differs(link, fields, lambda text: _part(pattern, text))

    paths = [_part(_BEFORE_THE_QUERY, text) for text in link.filled]
    shorter = _path_without_its_end(
        paths, identifies, again.differs(link, fields, lambda text: _part(_BEFORE_THE_QUERY, text))
    )
    if not shorter and identifies(_BEFORE_THE_QUERY):
        # Where the paths tell the rows apart, a query only says how the visitor came, and changes nightly.
        fields.add(
            "url", link, type="url", **({} if paths == link.filled else {"pattern": _BEFORE_THE_QUERY})
        )
    elif pattern := shorter or next(filter(identifies, _parameter_patterns(link.filled)), None):
        is_alone = not (shorter or again.differs(link, fields) or re.search("[&;#]", "".join(link.filled)))
        if not is_alone and not any(map(ID_NAME.fullmatch, fields.said)):
            fields.add("id", link, pattern=pattern)
        fields.add("url", link, type="url", **({} if is_alone else {"volatile": True}))
    else:
        moves = again.differs(link, fields) or any(map(_is_about_the_visit, _parameters(link.filled).items()))
        fields.add("url", link, type="url", **({"volatile": True} if moves else {}))


def guess_keys(fields: Fields) -> tuple[list[str], list[str]]:
    """An id or a link if there is one, else the fewest texts that are unique; and, if more, all that could be.

    Never a price or a count. A row that stands twice, the same in all its fields, is one item.
    """
    compared = [fields.columns[name].texts for name, said in fields.said.items() if not said.get("volatile")]
    items = len(set(zip(*compared, strict=True)))
    steady = {
        name: fields.columns[name]
        for name, said in fields.said.items()
        if said.get("type", "text") in ("text", "url", "date")
        and said.keys().isdisjoint({"many", "volatile"})
        if fields.columns[name].coverage == 1 and (name in fields.key or not fields.columns[name].counts_rows)
        if items > 0.8 * len(fields.columns[name].texts)
    }
    order = sorted(
        steady,
        key=lambda name: (not ID_NAME.fullmatch(name), name != "url", name != "name", -steady[name].length),
    )
    if fields.key and steady.keys() >= set(fields.key) and ("url" not in order or "id" in fields.key):
        return fields.key, order if len(order) > len(fields.key) else []
    for chosen in (*combinations(order, 1), *combinations(order, 2), *combinations(order, 3)):
        if len(set(zip(*(steady[name].texts for name in chosen), strict=True))) >= items:
            return list(chosen), order if len(order) > len(chosen) else []
    return [], []


def _part(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[found.re.groups] if found else ""


def _path_without_its_end(paths: Sequence[str], identifies: Callable[[str], bool], moves: bool) -> str | None:
    """A pattern for the paths up to the step that holds the row's rank or a mark of the visit, if one does."""
    steps = [path.rstrip("/").split("/") for path in paths]
    for dropped in (1, 2, 3):
        ends = [each[-dropped] if len(each) > dropped else "" for each in steps]
        is_a_mark = all(
            re.match(r"[\w-]+=", end) and ABOUT_THE_VISIT.fullmatch(end.split("=")[0]) for end in ends
        )
        if moves or is_a_mark or _are_positions(ends):
            pattern = rf"^([^?#]*?){'/[^/?#]+' * dropped}/?(?:[?#]|$)"
            if identifies(pattern):
                return pattern
    return None


def _parameters(links: Sequence[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for link in links:
        for name, value in re.findall(r"[?&;]([\w.-]+)=([^&;#]*)", link):
            values.setdefault(name, []).append(value)
    return values


def _parameter_patterns(links: Sequence[str]) -> Iterator[str]:
    """For each parameter that may name the item, the likeliest first."""
    values = {
        name: found
        for name, found in _parameters(links).items()
        if not ABOUT_THE_VISIT.fullmatch(name) or len(_parameters(links)) == 1
    }
    for name in sorted(
        values, key=lambda name: (_are_positions(values[name]), not name.lower().endswith("id"))
    ):
        yield rf"[?&;]{escaped(name)}=([^&;#]+)"


def _is_about_the_visit(parameter: tuple[str, list[str]]) -> bool:
    name, values = parameter
    is_named_so = any(kind.fullmatch(name) for kind in (ABOUT_THE_VISIT, OFFSET_PARAMETER, PAGE_PARAMETER))
    return is_named_so or _are_positions(values)


def _are_positions(texts: Sequence[str]) -> bool:
    """Whether a small number in them counts up with the rows."""
    numbers = [[int(digits) for digits in re.findall(r"\d{1,9}", text)] for text in texts]
    if len(numbers) < 3 or not all(numbers):
        return False
    for place in range(-min(map(len, numbers)), 0):
        steps = Counter(later[place] - earlier[place] for earlier, later in pairwise(numbers))
        if numbers[0][place] <= _HIGHEST_FIRST_RANK and steps[1] >= 0.7 * steps.total() and min(steps) > 0:
            return True
    return False
