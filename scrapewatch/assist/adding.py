"""From an address to a source that has been tried."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, count
from urllib.parse import unquote, urlsplit

from scrapewatch.assist.drafts import Draft, settled, tried
from scrapewatch.assist.guess.result import Guess, Hints, Said, keeping_history
from scrapewatch.assist.looking import Landing, land
from scrapewatch.assist.recognisers import check_kind, recognise
from scrapewatch.assist.shops import offer_of_the_shop
from scrapewatch.crawl import Context
from scrapewatch.crawl.pages import raise_for_obstacle
from scrapewatch.model.errors import DriftError, SettingsError, UnreadableValueError
from scrapewatch.model.secrets import VARIABLE
from scrapewatch.model.urls import host_of, is_web_url, public_url
from scrapewatch.model.web import Response
from scrapewatch.model.wording import listed
from scrapewatch.project import Project
from scrapewatch.project.files import replace_files
from scrapewatch.project.loading import name_mistake
from scrapewatch.sources.policy import Plan
from scrapewatch.values.prices import read_price


@dataclass(frozen=True)
class Wish:
    url: str
    hints: Hints
    name: str | None = None
    target: str | None = None
    replaces: bool = False
    """Whether the source of that name may be written anew."""
    publish_private: bool = False


def address_of(typed: str) -> str:
    """A pasted address can hold a session id, which must not be written to a file."""
    url = typed.strip() if "://" in typed else f"https://{typed.strip()}"
    if not is_web_url(url) or " " in host_of(url):
        raise SettingsError(
            f"{public_url(typed)!r} is not a web address, such as https://shop.example/kettles"
        )
    return url if VARIABLE.search(url) else public_url(url)


def landing_for(wish: Wish, context: Context) -> Landing:
    """Opens the address, unless the wish is wrong."""
    check_kind(wish.hints.kind)
    if VARIABLE.search(wish.url) and not wish.publish_private:
        raise SettingsError(
            "the address holds a secret, and its rows would be published like all others",
            advice="to agree, add --publish-private",
        )
    if wish.name:
        is_replaced = wish.replaces and (context.project.root / f"scrapers/{wish.name}.toml").exists()
        if not is_replaced and (mistake := new_name_mistake(wish.name, context.project)):
            raise SettingsError(f"{mistake}; choose another --name")
    return land(wish.url, wish.hints, context)


def draft_source(wish: Wish, context: Context, landing: Landing | None = None) -> Draft:
    """`landing` saves a request, where the caller has opened the address already."""
    landing = landing or landing_for(wish, context)
    taken = [name.lower() for name in context.project.source_files()]
    guess = _guess(landing)
    name = wish.name or free_name(landing.url, guess.is_product, taken)
    draft = tried(name, _settings(wish, landing, guess), landing)
    if again := _differing_load(draft, guess, landing):
        guess = _guess(replace(landing, again=again))
        if (settings := _settings(wish, landing, guess)) != draft.settings:
            draft = tried(name, settings, landing)
    return settled(draft, guess, landing)


def save_source(project: Project, draft: Draft) -> None:
    replace_files({project.root / draft.trial.source.file: draft.text})


def _guess(landing: Landing) -> Guess:
    offer = offer_of_the_shop(landing)
    if guess := recognise(landing):
        return replace(guess, notes=[*guess.notes, *offer])
    page = landing.page
    raise_for_obstacle(page)
    if landing.hints.examples:
        raise DriftError(f"no part of {page.url} shows all the examples", "copy each as the page spells it")
    raise DriftError(
        f"found neither a product nor a list on {page.url}",
        "name a value that you can see there, as in `--example price=24,95`, or say `--as listing`"
        + " or `--as shop`" * bool(offer),
    )


def _settings(wish: Wish, landing: Landing, guess: Guess) -> Said:
    settings: Said = {"url" if "://" in landing.url else "file": landing.url} | guess.settings
    if wish.publish_private:
        settings = {"publish_private": True} | settings
    if key := wish.hints.key:
        fields = settings.get("fields", {})
        if guess.is_product or not fields.keys() >= set(key):
            raise SettingsError(
                f"--key: the rows' fields are {listed(list(fields))}"
                if settings.get("rows")
                else "--key: the page is no list",
                advice="make another field with `--example FIELD=VALUE`",
            )
        settings = keeping_history(settings | {"key": list(key)})
    return settings | _alert(wish.target, replace(guess, settings=settings))


def _differing_load(draft: Draft, guess: Guess, landing: Landing) -> Response | None:
    """The trial has loaded the page a second time. What differs between the two loads is no key, and no news."""
    source, samples = draft.trial.source, draft.trial.samples
    if not samples or source.door != "http" or source.plan is not Plan.WALK or "url" in guess.settings:
        return None
    return samples[0].page if draft.rows_on(samples[0].page) != draft.rows_on(landing.page) else None


def new_name_mistake(name: str, project: Project) -> str | None:
    if mistake := name_mistake(name):
        return mistake.partition(";")[0]
    is_taken = name.lower() in (each.lower() for each in project.source_files())
    return f"there is a source `{name}` already" if is_taken else None


def free_name(url: str, is_product: bool, taken: Collection[str]) -> str:
    """A listing is named after its site, and a product after its page."""
    parts = urlsplit(url)
    labels = (parts.hostname or "").removeprefix("www.").split(".")
    site = slug(
        "-".join(label for label in labels[:-1] if label not in ("co", "com") and not label.isdigit())
    )
    steps = [re.sub(r"\.\w{2,5}$", "", step) for step in unquote(parts.path).split("/")]
    page = next((slug(step) for step in reversed(steps) if slug(step) not in ("", "index")), "")
    names = [page, site] if is_product or not parts.hostname else [site, slug(f"{site}-{page}")]
    wanted = list(filter(None, names)) or ["shop"]
    numbered = (f"{wanted[0]}-{number}" for number in count(2))
    return next(name for name in chain(wanted, numbered) if name not in taken and not name_mistake(name))


def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower())[:40].strip("-")


def _alert(target: str | None, guess: Guess) -> Said:
    if target is None:
        return {}
    if not (guess.is_product or "price" in guess.settings.get("track", ())):
        raise SettingsError("--target: the rows have no price; show one, as in `--example price=24,95`")
    try:
        amount: Decimal = read_price(target, locale=guess.settings.get("locale")).amount
    except UnreadableValueError as error:
        raise SettingsError(f"--target: {error}") from None
    return {"alerts": [{"when": "at_or_below", "target": amount}]}
