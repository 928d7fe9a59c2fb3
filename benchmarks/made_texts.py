"""Made-up pages for fitting the main text: a text among boxes of teasers, in common kinds of markup."""

import re
from random import Random

_TEASER_TITLES = ("Most read", "Related articles", "You might also like", "Trending", "More stories")
_TEASER_NAMES = ("related-posts", "most-read", "popular", "box", "css-1x9", "")
# A policy or a manual has sections that are called like asides.
_SECTION_TITLES = (
    *("Comments", "Cookies", "Sharing your data", "Newsletter", "Recent changes", "Advertising", "Feedback"),
    *("Scope", "Payment", "Contact", "Usage", "Your rights", "Liability", "Background"),
)


def made_page(chance: Random, sentences: list[str]) -> tuple[str, str]:
    """A page, and the lines of its main text. It takes 40 sentences or more."""
    own, spare = sentences[20:][: chance.choice([4, 6, 10, 20, 100])], sentences[:20]
    text = f"<h1>{own[0][:30]}</h1>{_sections(chance, own[1:])}"
    boxes = [_teasers(chance, spare[6 * place :]) for place in range(chance.randint(1, 3))]
    above = boxes.pop() if chance.random() < 0.2 else ""
    frame = chance.choice(
        [
            "<main>{}<article>{}</article>{}</main>",
            "<main>{}{}{}</main>",
            "<main>{}<article>{}{}</article></main>",
            "<div>{}<div class=content>{}</div>{}</div>",
        ]
    )
    lines = re.sub("<[^>]+>", "\n", re.sub("</?(a|td)\\b[^>]*>", " ", text))
    return frame.format(above, text, "".join(boxes)), lines


def _sections(chance: Random, sentences: list[str]) -> str:
    step = chance.randint(1, 3)
    blocks = [_block(chance, sentences[start : start + step]) for start in range(0, len(sentences), step)]
    section = chance.choice(
        ["<h2>{1}</h2>{2}", "<section>{3}</section>", "<div class=section id={0}>{3}</div>"]
    )
    parts = []
    for start in range(0, len(blocks), 2):
        title, body = chance.choice(_SECTION_TITLES), "".join(blocks[start : start + 2])
        parts.append(section.format(title.lower().replace(" ", "-"), title, body, f"<h2>{title}</h2>{body}"))
    return "".join(parts)


def _block(chance: Random, sentences: list[str]) -> str:
    first = sentences[0]
    links = "".join(f"<li><a href=/f>{first[start : start + 25]}</a></li>" for start in (0, 5, 10))
    rows = "".join(
        f"<tr><td><a href=/f>{first[start : start + 12]}</a><td>{start}.50" for start in (0, 5, 10)
    )
    paragraph = f"<p>{' '.join(sentences)}</p>"
    others = [f"<p><a href=/x>{first[:20]}</a>{first[20:]}</p>", f"{paragraph}<ul>{links}</ul>"]
    return chance.choice([*[paragraph] * 6, *others, f"{paragraph}<table>{rows}</table>"])


def _teasers(chance: Random, sentences: list[str]) -> str:
    one = chance.choice(
        ["<li><a href=/a>{0:.60}</a></li>", "<li><h3><a href=/a>{0:.40}</a></h3><p>{0}</p></li>"]
    )
    tag, name = chance.choice(["div", "section", "aside"]), chance.choice(_TEASER_NAMES)
    title = "Elsewhere" if tag == "aside" else chance.choice(_TEASER_TITLES)
    items = "".join(map(one.format, sentences[: chance.randint(3, 6)]))
    return f"<{tag} class='{name}'><h2>{title}</h2><ul>{items}</ul></{tag}>"
