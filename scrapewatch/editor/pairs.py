"""Reviewing a comparison's pairs: suggestions to decide, matches to forbid, and offers to search for."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from scrapewatch.assist.saving import require_inside
from scrapewatch.comparing.review import decide, open_comparison, search_offers
from scrapewatch.editor.forms import SentForm
from scrapewatch.editor.rendering import page, redirect
from scrapewatch.editor.state import Message, TheEditor
from scrapewatch.model.errors import SettingsError
from scrapewatch.report import publish

router = APIRouter()

_VERDICTS: dict[str, Literal["same", "different"]] = {"same": "same", "different": "different"}


@router.get("/pairs/{name}")
def show(
    editor: TheEditor, name: str, view: str = "check", words: str = "", shop: str = "", key: str = ""
) -> Response:
    """With `shop` and `key`, the search is for that offer's match."""
    project = editor.project
    if not project.history_file.exists():
        raise SettingsError("there are no offers to compare yet", advice="run the sources first")
    editor.comparisons[name] = comparison = open_comparison(project, name, editor.now())
    chosen = comparison.offers.get((shop, key))
    found = search_offers(comparison, words) if words else []
    ids = {offer.id for offer in found}
    return page(
        editor,
        "pairs.html",
        name=name,
        comparison=comparison,
        view=view,
        words=words,
        chosen=chosen,
        found=[offer for offer in found if not chosen or offer.source != chosen.source],
        products=[each for each in comparison.products if not words or any(o.id in ids for o in each.offers)],
    )


@router.post("/pairs/{name}")
def record(editor: TheEditor, name: str, form: SentForm) -> Response:
    """Matching anew takes seconds in a large catalogue, so the comparison that the page shows is used."""
    project = editor.project
    comparison = editor.comparisons.get(name) or open_comparison(project, name, editor.now())
    require_inside(project, comparison.settings.pairs_file)
    one, other = ((form.one(f"{side}_shop"), form.one(f"{side}_key")) for side in ("one", "other"))
    decide(project, comparison, one, other, _VERDICTS.get(form.one("verdict")))
    return Response(status_code=204)


@router.post("/pairs/{name}/report")
def update_report(editor: TheEditor, name: str) -> RedirectResponse:
    publish(editor.project)
    editor.messages.append(Message("The report now follows your decisions."))
    return redirect(editor, f"pairs/{name}")
