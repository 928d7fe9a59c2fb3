"""The pages for signing in, unsubscribing and the account itself."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Depends, Form, Path, Query, Request, Response

from scrapewatch.tracker import push
from scrapewatch.tracker.actions import accounts, catalogue
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError, RefusedError
from scrapewatch.tracker.storage import accounts as account_rows
from scrapewatch.tracker.storage.accounts import User
from scrapewatch.tracker.web import auth
from scrapewatch.tracker.web.auth import Member, Submitter
from scrapewatch.tracker.web.rendering import form_page, local_path, page, redirect
from scrapewatch.tracker.web.shapes import PathId, Text
from scrapewatch.tracker.web.site import TheSite, TheTracker, address_of, admit

router = APIRouter(include_in_schema=False, dependencies=[Depends(admit)])


@router.get("/sign-in")
def sign_in_form(request: Request, next_path: Annotated[str, Query(alias="next")] = "") -> Response:
    return form_page(request, "sign-in.html", None, email="", next_path=local_path(next_path))


@router.post("/sign-in", dependencies=[Depends(auth.same_origin)])
def ask_for_link(request: Request, tracker: TheTracker, email: Text = "", next_path: Text = "") -> Response:
    try:
        accounts.ask_for_link(tracker, email, address_of(request), local_path(next_path))
    except RefusedError as error:
        return form_page(request, "sign-in.html", error, email=email, next_path=local_path(next_path))
    message = f"A sign-in link is on its way to {email.strip()}. It works once, within 30 minutes."
    return page(request, "message.html", heading="Check your email", message=message)


@router.get("/sign-in/{token}")
def confirm_link(request: Request, tracker: TheTracker, token: str) -> Response:
    """Mail filters open links, so only the button spends one."""
    try:
        return page(request, "sign-in-link.html", email=accounts.owner_of_link(tracker, token))
    except NotFoundError as error:
        return _offer_new_link(request, error)


@router.post("/sign-in/{token}", dependencies=[Depends(auth.same_origin)])
def use_link(request: Request, site: TheSite, token: str, form_id: Text = "") -> Response:
    try:
        signed_in = accounts.sign_in(site.tracker, token, form_id)
    except NotFoundError as error:
        return _offer_new_link(request, error)
    response = redirect(_after_signing_in(site.tracker, signed_in))
    auth.start_session(site, response, signed_in.session)
    return response


@router.post("/sign-out")
def sign_out(request: Request, tracker: TheTracker, user: Submitter) -> Response:
    accounts.sign_out(tracker, user, request.cookies[auth.COOKIE])
    response = redirect("/")
    response.delete_cookie(auth.COOKIE)
    return response


@router.get("/unsubscribe/{user_id}/{signature}")
def unsubscribe_form(request: Request, tracker: TheTracker, user_id: PathId, signature: str) -> Response:
    """In a browser the form sends itself; a mail filter that only opens the link changes nothing."""
    _require_signature(tracker, user_id, signature)
    return page(request, "unsubscribe.html")


@router.post("/unsubscribe/{user_id}/{signature}")
def unsubscribe(request: Request, tracker: TheTracker, user_id: PathId, signature: str) -> Response:
    """Mail programs post here too (RFC 8058), so the signature is the only proof asked for."""
    _require_signature(tracker, user_id, signature)
    accounts.set_unsubscribed(tracker, user_id, True)
    message = (
        "We will email you no more alerts. Your watches stay, and your account page can turn email back on."
    )
    return page(request, "message.html", heading="You are unsubscribed", message=message)


@router.get("/account")
def account(request: Request, tracker: TheTracker, user: Member) -> Response:
    return _account_page(request, tracker, user)


@router.post("/account/email")
def switch_email(tracker: TheTracker, user: Submitter, on: Annotated[bool, Form()]) -> Response:
    accounts.set_unsubscribed(tracker, user.id, not on)
    return redirect("/account")


@router.post("/account/tokens")
def new_token(request: Request, tracker: TheTracker, user: Submitter, form_id: Text = "") -> Response:
    try:
        token = accounts.token_for_form(tracker, user, request.cookies[auth.COOKIE], form_id)
    except RefusedError as error:
        return _account_page(request, tracker, user, error=error)
    return _account_page(request, tracker, user, token=token)


@router.post("/account/tokens/{hashed}/revoke")
def revoke_token(
    tracker: TheTracker, user: Submitter, hashed: Annotated[str, Path(pattern=r"^\w+$")]
) -> Response:
    accounts.revoke_token(tracker, user, hashed)
    return redirect("/account")


@router.post("/account/tokens/revoke")
def revoke_tokens(tracker: TheTracker, user: Submitter) -> Response:
    accounts.revoke_tokens(tracker, user)
    return redirect("/account")


@router.post("/account/delete")
def delete_account(request: Request, tracker: TheTracker, user: Submitter, email: Text = "") -> Response:
    if email.strip().lower() != user.email:
        error = RefusedError("to delete the account, type its email address")
        return _account_page(request, tracker, user, error=error)
    accounts.delete(tracker, user)
    request.state.user = None
    message = "Your address, watches, alerts and tokens are gone."
    response = page(request, "message.html", heading="Your account is deleted", message=message)
    response.delete_cookie(auth.COOKIE)
    return response


def _offer_new_link(request: Request, error: NotFoundError) -> Response:
    return form_page(request, "sign-in.html", error, email="", next_path=None)


def _after_signing_in(tracker: Tracker, signed_in: accounts.NewSession) -> str:
    """An address that was pasted before signing in is tracked now. If it is refused, the box shows it again."""
    path, _, query = signed_in.next_path.partition("?")
    for url in parse_qs(query).get("url", []) if path == "/" else ():
        with suppress(RefusedError):
            return f"/listings/{catalogue.look_up(tracker, signed_in.user, url).id}"
    return signed_in.next_path


def _account_page(
    request: Request,
    tracker: Tracker,
    user: User,
    token: str | None = None,
    error: RefusedError | None = None,
) -> Response:
    with tracker.database.read() as connection:
        tokens = account_rows.api_tokens(connection, user.id)
        endpoints = [browser.endpoint for browser in account_rows.subscriptions(connection, user.id)]
    values = {"tokens": tokens, "token": token, "endpoints": endpoints, "push_key": push.public_key(tracker)}
    return form_page(request, "account.html", error, **values)


def _require_signature(tracker: Tracker, user_id: int, signature: str) -> None:
    if not tracker.is_signed("unsubscribe", user_id, signature):
        raise NotFoundError("this unsubscribe link is not complete", "copy the whole of it")
