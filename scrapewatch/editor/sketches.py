"""The page on which a source is corrected by pointing, and the watched page within it."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import HTMLResponse

from scrapewatch.assist.adding import Wish, new_name_mistake
from scrapewatch.assist.pointing.outlines import outlines_of
from scrapewatch.assist.samples import fields_among
from scrapewatch.assist.sketch import Sketch
from scrapewatch.assist.sketching import loaded_again, new_sketch, put_to_the_test, save_sketch
from scrapewatch.editor.forms import LINES, SECRET, TEXT, TICKS, Form, Layout, SentForm, tick
from scrapewatch.editor.rendering import page, path_to
from scrapewatch.editor.shown_page import policy_for, relinked_css, without_scripts
from scrapewatch.editor.state import Editor, Message, OpenSketch, TheEditor
from scrapewatch.model.errors import ScrapewatchError, SettingsError
from scrapewatch.model.values import digest

router, outside_router = APIRouter(), APIRouter()

_STEP = dict.fromkeys(("click", "fill", "select", "press", "value"), TEXT) | {"optional": tick(True)}
_LAYOUT = Layout(
    dict.fromkeys(("rows", "pages.next", "pages.more"), TEXT)
    | dict.fromkeys(("select", "exclude", "ignore"), LINES)
    | {"key": TICKS, "door": tick("browser")},
    lists={"steps": _STEP},
    tables={"fields": {"select": TEXT, "type": TEXT}},
)
_POINTINGS: dict[str, Callable[[Sketch, int], Sketch]] = {
    "list": Sketch.with_list_at,
    "next": Sketch.with_next_at,
    "part": Sketch.with_part_at,
    "leave-out": Sketch.without_part_at,
}
_HUES = 7
_WAITING_INPUTS = ("name", "new_name", "new_select", "to_fill")
"""These belong to no setting yet, so each answer repeats them."""


def _open_sketch(editor: TheEditor, key: str) -> OpenSketch:
    if key not in editor.sketches:
        raise HTTPException(404, "this page is no longer open; add it again, or open its source")
    return editor.sketches[key]


Opened = Annotated[OpenSketch, Depends(_open_sketch)]


@router.get("/sketches/{key}")
def show(editor: TheEditor, key: str, opened: Opened) -> Response:
    return _page(editor, key, opened, Form())


@router.post("/sketches/{key}")
def correct(editor: TheEditor, key: str, opened: Opened, form: SentForm) -> Response:
    """Takes what was typed, and then does what the pressed button says."""
    action, _, argument = form.one("do").partition(":")
    with opened.lock:
        try:
            if form.one("revision") != str(opened.revision):
                form.values = {}
                raise SettingsError("this page was changed in another tab, and now shows that change")
            if form.one("do") == "undo":
                opened.undo()
            elif action != "undo":
                opened.take(_with_typed(opened, form, argument if action == "remove" else ""))
            form.values = {name: each for name, each in form.values.items() if not _is_a_setting(name)}
            if action == "save" and (name := _save(editor, opened, form)):
                editor.sketches.pop(key).close()
                return Response(status_code=204, headers={"location": path_to(editor, f"sources/{name}")})
            opened.take(_after(opened, action, argument, form))
        except ScrapewatchError as error:
            _LAYOUT.place(error, form)
        return _page(editor, key, opened, form)


def _is_a_setting(name: str) -> bool:
    return name in _LAYOUT.inputs or name.partition(".")[0] in ("fields", "steps")


def _with_typed(opened: OpenSketch, form: Form, removed: str) -> Sketch:
    before = opened.sketch
    table, _, row = removed.partition(".")
    rows = {table: [each for each in form.all(table) if each != row]} if removed else {}
    sketch = before.edited(_LAYOUT.edits(before.settings, replace(form, values=form.values | rows)))
    for place, old in enumerate(before.settings.get("fields", ()) if before.saved_text is None else ()):
        if old in sketch.source.fields and (new := form.one(f"fields.{place}.name")) not in ("", old):
            sketch = sketch.with_field_renamed(old, new)
    if (sketch.source.door, sketch.source.steps) != (before.source.door, before.source.steps):
        return loaded_again(replace(sketch, is_corrected=before.is_corrected), opened.context)
    return sketch


def _after(opened: OpenSketch, action: str, argument: str, form: Form) -> Sketch:
    sketch = opened.sketch
    match action:
        case "point" if argument in _POINTINGS:
            return _POINTINGS[argument](sketch, _number(form.one("element")))
        case "field":
            name = argument or form.one("new_name") or None
            sketch = sketch.with_field_at(_number(form.one("element")), name)
            form.values["new_name"] = form.all("new_name") if argument else []
            return sketch
        case "step":
            sketch = loaded_again(_with_step(sketch, argument, form), opened.context)
            form.values["to_fill"] = []
            return sketch
        case "add-field":
            sketch = sketch.with_typed_field(form.one("new_name"), form.one("new_select"))
            form.values |= {"new_name": [], "new_select": []}
            return sketch
        case "pages":
            return sketch.with_scrolling() if argument == "scroll" else sketch.with_one_page()
        case "answer":
            return _answered(opened, *map(_number, argument.split(":")))
        case "kind":
            return _guessed_anew(opened, {"kind": argument})
        case "try":
            return put_to_the_test(sketch, opened.context)
    return sketch


def _with_step(sketch: Sketch, action: str, form: Form) -> Sketch:
    value = None if action == "click" else form.one(f"to_{action}")
    if action == "secret":
        try:
            action, value = "fill", SECRET.said([value or ""])
        except ValueError as error:
            raise SettingsError(str(error)) from None
    return sketch.with_step_at(_number(form.one("element")), action, value, bool(form.one("may_publish")))


def _answered(opened: OpenSketch, doubt_number: int, answer_number: int = 0) -> Sketch:
    """Answers count from 1. Without one, the guess is right."""
    sketch = opened.sketch
    doubt = sketch.doubts[doubt_number]
    answer = doubt.answers[answer_number - 1] if answer_number else None
    if answer and not sketch.numbered:
        return _guessed_anew(opened, dict(answer.hints))
    return sketch.answering(doubt, answer)


def _guessed_anew(opened: OpenSketch, hints: dict[str, Any]) -> Sketch:
    """A web page is at hand. A file or a whole shop takes `add` from the start."""
    sketch = opened.sketch
    if sketch.numbered and "shop" not in (hints.get("kind"), sketch.kind):
        return sketch.guessed_anew(**hints)
    if sketch.saved_text is not None:
        raise SettingsError("a saved source cannot be changed into that", advice="add its address again")
    told = replace(sketch.hints, **hints)
    wish = Wish(opened.states[0].source.start_urls[0], told, publish_private=sketch.source.publish_private)
    return new_sketch(wish, opened.context)


def _save(editor: Editor, opened: OpenSketch, form: Form) -> str | None:
    """Returns the source's name. A trial that has something to say stops the first attempt."""
    name = opened.sketch.source.name
    if opened.sketch.saved_text is None:
        name = form.one("name")
        if mistake := new_name_mistake(name, editor.project):
            form.refuse("name", mistake)
            return None
    if not opened.sketch.trial:
        known = opened.sketch.doubts
        opened.take(tested := put_to_the_test(opened.sketch, opened.context))
        if (tested.trial and tested.trial.failure) or any(doubt not in known for doubt in tested.doubts):
            form.refuse("", "nothing is saved yet; see what the trial found, and save again if you agree")
            return None
    written = list(save_sketch(opened.sketch, name, editor.project, editor.now().date()))
    editor.messages.append(Message("\n".join(written)))
    return name


def _number(text: str) -> int:
    if not text.isdecimal():
        raise SettingsError("point at something on the page first")
    return int(text)


def _page(editor: Editor, key: str, opened: OpenSketch, sent: Form) -> Response:
    sketch = opened.sketch
    form = _LAYOUT.form_of(sketch.settings)
    form.values["name"] = [sketch.source.name]
    form.values |= {
        name: each for name, each in sent.values.items() if name in _WAITING_INPUTS or _is_a_setting(name)
    }
    form.mistakes = sent.mistakes
    readings = sketch.sample.readings
    first = readings[0].row if readings else {}
    columns = fields_among(first) or list(sketch.source.all_fields)
    hues = {
        name: place % _HUES for place, name in enumerate(dict.fromkeys([*columns, *sketch.source.all_fields]))
    }
    return page(
        editor,
        "sketch.html",
        key=key,
        opened=opened,
        sketch=sketch,
        source=sketch.source,
        readings=readings,
        columns=columns,
        hues=hues,
        is_mistyped=any(map(_is_a_setting, sent.values)),
        outlines=sketch.numbered
        and asdict(outlines_of(sketch.numbered, sketch.source, first)) | {"hues": hues},
        page_version=digest([sketch.page.text, sketch.settings.get("steps")]) if sketch.numbered else "",
        form=form,
    )


@router.get("/sketches/{key}/page")
def shown_page(editor: TheEditor, key: str, opened: Opened, plain: bool = False) -> Response:
    if not (numbered := opened.sketch.numbered):
        raise HTTPException(404, "this is no web page")
    html = without_scripts(
        numbered.response, opened.sketch.source.steps, partial(_our_address, editor, key), plain
    )
    headers = {
        "content-security-policy": policy_for(editor.outside.origin),
        "referrer-policy": "no-referrer",
        "x-dns-prefetch-control": "off",
    }
    return HTMLResponse(html, headers=headers)


@outside_router.get("/sketches/{key}/decoration")
def decoration(editor: TheEditor, key: str, opened: Opened, url: str) -> Response:
    if not (found := opened.decoration.get(url)):
        return Response(status_code=404)
    headers = {
        "content-security-policy": "sandbox; default-src 'none'",
        "cache-control": "private, max-age=3600",
    }
    kind = found.headers["content-type"].partition(";")[0].strip().lower()
    if kind == "text/css":
        css = relinked_css(found.text, found.url, partial(_our_address, editor, key))
        return Response(css, headers=headers, media_type=kind)
    return Response(found.body, headers=headers, media_type=kind)


def _our_address(editor: Editor, key: str, url: str) -> str:
    return f"{editor.outside.url}sketches/{key}/decoration?url={quote(url, safe='')}"
