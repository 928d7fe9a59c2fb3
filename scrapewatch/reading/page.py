"""What of a page is not its content: what is hidden, a menu, an advertisement, or a notice in its place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, takewhile
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from scrapewatch.reading.elements import ancestors, attribute, common_box, ids_of, shown_text
from scrapewatch.values.words import any_of

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = ("hidden", "hide", "d-none", "is-hidden", "u-hidden", "ng-hide", "invisible")
# As in `hidden md:block`, which a wide screen shows, or `hidden group-open:block`, which a click does.
_SHOWN_AT_TIMES = re.compile(r"(\bd-(sm|md|lg|xx?l)-|:!?)(block|flex|grid|inline|table|contents|visible)")
_MAY_BE_HIDDEN = ", ".join(["[hidden]", "[style]", *(f".{name}" for name in _HIDING_CLASSES)])
_DISABLED = re.compile(r"(?<![a-z:])disabled\b(?!:)", re.IGNORECASE)

_MENU_NAME = re.compile(
    r"(?<![a-z])(nav|navbar|navigation|(mega|sub|main|top)?menu|breadcrumbs?|dropdown|pager|pagination)(?![a-z])"
)
_EDGE_TAGS = ("nav", "header", "footer", "aside")
_EDGE_NAME = re.compile(
    rf"{_MENU_NAME.pattern}|(?<![a-z])(footer|side[_-]*bar|facets?|filters?|cookies?|consent|modal|dialog"
    r"|related|recommend\w*|carousel|slider|slideshow|ticker|upsell|recently|popular"
    r"|complementary|contentinfo|calendar)(?![a-z])"
)
MAIN = "main, [role=main]"
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Such a name describes what lies around the element, or a post's subject, as in `has-sidebar` and `tag-menu`.
_NAMES_ANOTHER = re.compile(r"(.*[_-])?(has|with|without|no|not|non|tag|category)[_-].*", re.IGNORECASE)

_PAID = any_of("""
    sponsored promoted advert(isement|orial)? anzeige gesponsert werbung sponsorisée? publicité patrocinad[oa]
    publicidade? sponsorizzat[oa] gesponsord advertentie sponsrad annons sponsorowan[ey] reklama? реклама
    広告 スポンサー 广告 광고
""")
_PAID_LABEL = re.compile(
    rf"^[^\w\n]*+({_PAID}|ad|(sponsored|promoted|gesponsert) .{{1,40}})[^\w\n]*+$",
    re.IGNORECASE | re.MULTILINE,
)
# Far quicker than _PAID_LABEL, and found in all that it finds.
_PAID_STEM = re.compile(
    r"pons|promo|ad(vert|\W*(\n|$))|an(zeige|nons)|werbung|publici|patroc|rekla|рекла|[告ス광]"
)
_PAID_CLASS = re.compile(
    r"(.*[_-])?(sponsored|promoted|advert|advertisement|advertorial|adholder)([_-].*)?|((is|native)[_-]|.*--)?ads?"
    r"|ad[_-](item|slot|tile|unit|row)",
    re.IGNORECASE,
)

Notice = Literal["CAPTCHA", "maintenance", "fault", "login"]

NOTICE_WORDS: dict[Notice, re.Pattern[str]] = {
    "CAPTCHA": re.compile(
        r"captcha|are you (a )?(human|robot)|(verify|confirm|prove) (that )?you('re| are) (a )?human|not a robot"
        r"|robot (check|or human)|just a moment|checking your browser|unusual traffic|access denied"
        r"|attention required|pardon our interruption|too many requests|security check|kein roboter|pas un robot"
    ),
    "maintenance": re.compile(
        r"maintenance|(temporarily|service) unavailable|be (right )?back|try again (later|in a)"
        r"|(?<!check )(?<!come )back (soon|shortly)"
        r"|wartungsarbeiten|mantenimiento|manutenzione|manutenção|onderhoud"
    ),
    "fault": re.compile(
        r"(fatal|server|database|application) error|error:? (5\d\d|1\d\d\d)\b|bad gateway|something went wrong"
        r"|unexpected error|error (has )?occurred|technical (difficulties|problems?)|fehler (ist )?aufgetreten"
        r"|erreur (est survenue|s['’]est produite)|(producido|ocurrido) un error|verificato un errore|ocorreu um erro"
        r"|fout opgetreden"
    ),
    "login": re.compile(
        r"(log|sign) ?in (to (continue|see|view)|required)|please (log|sign) ?in|session (has )?expired"
    ),
}
_NOT_FOUND = re.compile(
    any_of(r"""
        \b404\b not_(be_)?found (can't|couldn't)_be_found (couldn't|can't|cannot)_find no_longer_available
        no_(results|matches) nothing_(found|matches) does(n't|_not)_exist nicht_gefunden
        keine_(treffer|ergebnisse) introuvable non_trouvée? aucun_résultat no_encontrad[oa] sin_resultados
        non_trovat[oa] nessun_risultato não_encontrad[oa] niet_gevonden geen_resultaten nie_znaleziono
        nenalezena не_найден 見つかりません
    """)
)


def hiding_mark(attributes: Mapping[str, str | None]) -> str | None:
    """The selector of what hides an element that has these attributes, if anything does."""
    if "hidden" in attributes and attributes["hidden"] != "until-found":
        return "[hidden]"
    if found := _HIDING_STYLE.search(attributes.get("style") or ""):
        return f"[style*='{found[0]}']"
    return _hiding_class(attributes.get("class") or "")


@lru_cache(maxsize=8192)
def _hiding_class(classes: str) -> str | None:
    for name in classes.split():
        if name in _HIDING_CLASSES and not _SHOWN_AT_TIMES.search(classes):
            return f".{name}"
    return None


def is_hidden(node: LexborNode) -> bool:
    """By its own attributes. An element within a hidden one is not asked about."""
    return hiding_mark(node.attributes) is not None


def is_disabled(control: LexborNode) -> bool:
    """Whether a link or a button cannot be pressed, by its own attributes or by those of its box."""
    for node in (control, *islice(ancestors(control), 1)):
        is_said_so = "disabled" in node.attrs or attribute(node, "aria-disabled") == "true"
        if is_said_so or is_hidden(node) or _DISABLED.search(attribute(node, "class")):
            return True
    return False


def hidden_parts(page: LexborHTMLParser | LexborNode) -> Iterator[LexborNode]:
    """The elements that a reader cannot get to see. A tab or a folded answer is not among them: a click shows it."""
    opened = {
        name for node in page.css("[aria-controls]") for name in attribute(node, "aria-controls").split()
    }
    for node in page.css(f"body :is({_MAY_BE_HIDDEN}):not([role=tabpanel])"):
        if is_hidden(node) and node.id not in opened:
            yield node


def name_words(node: LexborNode) -> str:
    """What the element's id, role and classes call it, in lower case: `mainNav` is `main-nav`."""
    return _words_of(f"{attribute(node, 'id')} {attribute(node, 'role')} {attribute(node, 'class')}")


@lru_cache(maxsize=8192)
def _words_of(names: str) -> str:
    own = [name for name in names.split() if not _NAMES_ANOTHER.fullmatch(name) and ":" not in name]
    return _WORD_BREAK.sub("-", " ".join(own)).lower()


def is_menu(node: LexborNode) -> bool:
    """Whether the element leads to other pages and says nothing itself. A restaurant's menu is not made of links."""
    if node.tag == "nav" or attribute(node, "role") == "navigation":
        return True
    if not _MENU_NAME.search(name_words(node)):
        return False
    linked = sum(len(link.text(strip=True)) for link in node.css("a"))
    return 2 * linked > len(node.text(strip=True))


class PageLayout:
    """Where a page's elements lie, and how much of its text they hold. Answers are kept, as lists share ancestors."""

    def __init__(self, page: LexborNode) -> None:
        self.page = page
        self._main = ids_of(page.css(MAIN))
        self._lengths: dict[int, int] = {}
        self._at_edge: dict[int, bool] = {}
        self.whole_length = self.length(page.css_first("body") or page) or 1

    def length(self, node: LexborNode) -> int:
        if node.mem_id not in self._lengths:
            self._lengths[node.mem_id] = len(shown_text(node))
        return self._lengths[node.mem_id]

    def is_at_edge(self, node: LexborNode) -> bool:
        """Whether it is hidden, or lies in a menu, a side bar, a footer, a carousel or the like."""
        unknown = takewhile(lambda box: box.mem_id not in self._at_edge, chain([node], ancestors(node)))
        for box in reversed(list(unknown)):
            is_within = box.parent is not None and self._at_edge.get(box.parent.mem_id, False)
            self._at_edge[box.mem_id] = is_within or self._is_an_edge(box)
        return self._at_edge[node.mem_id]

    def is_in_main(self, node: LexborNode) -> bool:
        return not self._main.isdisjoint(ids_of(ancestors(node)))

    def share_near(self, rows: Sequence[LexborNode], mark: LexborNode) -> float:
        """The rows' share of the text of the smallest element that holds both them and the mark."""
        box = common_box(mark, *rows[:1], *rows[-1:])
        return min(1, sum(map(self.length, rows)) / (self.length(box) or 1))

    def _is_an_edge(self, node: LexborNode) -> bool:
        """A name misleads when the element holds the page's main part, or most of its plain text."""
        is_named_so = node.tag in _EDGE_TAGS or _EDGE_NAME.search(name_words(node)) or is_hidden(node)
        if not is_named_so or node.tag in ("html", "body") or node.css_first(MAIN):
            return False
        if node.tag == "footer" or (self._main and not self.is_in_main(node)):
            return True
        length, names = self.length(node), name_words(node)
        # Shops name the box around a grid after what stands beside the grid, as in `filter-results`.
        is_beside = re.search("filter|facet|pagination", names) or (
            "side" in names and length > self.whole_length / 4
        )
        if is_beside and node.tag not in _EDGE_TAGS and len(node.css("a img")) > 2 and not is_hidden(node):
            return False
        if node.css_first("h1") and node.tag not in _EDGE_TAGS and length > self.whole_length / 3:
            return False
        return length <= 0.6 * self.whole_length or sum(map(self.length, node.css("a"))) >= 0.8 * length


def is_advertisement(row: LexborNode) -> bool:
    """Whether a row says that it is paid for, by a class or by a label."""
    return bool(paid_classes(row.attrs.get("class") or "")) or has_paid_label(row.text(separator="\n"))


def has_paid_label(text: str) -> bool:
    """Whether one of the text's lines is a label such as "Sponsored"."""
    return bool(_PAID_STEM.search(text.lower()) and _PAID_LABEL.search(text))


@lru_cache(maxsize=256)
def paid_classes(classes: str) -> tuple[str, ...]:
    return tuple(
        name for name in classes.split() if _PAID_CLASS.fullmatch(name) and not _NAMES_ANOTHER.fullmatch(name)
    )


def says_not_found(text: str) -> bool:
    return bool(_NOT_FOUND.search(text.lower().replace("’", "'")))


def alarming_words(text: str) -> tuple[str, ...]:
    """Those that a notice would use. A page that is in order can use them too, so they are only a hint."""
    plain = text.lower().replace("’", "'")
    return tuple(
        found[0] for words in (*NOTICE_WORDS.values(), _NOT_FOUND) for found in words.finditer(plain)
    )
