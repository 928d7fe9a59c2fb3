"""The pages for signing in, unsubscribing and the account itself."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from scrapewatch.tracker import push
from scrapewatch.tracker.actions import accounts
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError, RefusedError
from scrapewatch.tracker.storage import accounts as account_rows
from scrapewatch.tracker.storage.accounts import User
from scrapewatch.tracker.web import auth
from scrapewatch.tracker.web.auth import Member, Submitter
from scrapewatch.tracker.web.rendering import page, redirect, sentence
from scrapewatch.tracker.web.shapes import PathId, Text
from scrapewatch.tracker.web.site import TheSite, TheTracker, address_of, admit

router = APIRouter(include_in_schema=False, dependencies=[Depends(admit)])


@router.get("/sign-in")
def sign_in_form(request: Request) -> Response:
    return page(request, "sign-in.html", email="", problem=None)


@router.post("/sign-in", dependencies=[Depends(auth.same_origin)])
def ask_for_link(request: Request, tracker: TheTracker, email: Text = "") -> Response:
    try:
        accounts.ask_for_link(tracker, email, address_of(request))
    except RefusedError as error:
        return page(request, "sign-in.html", error.http_status, email=email, problem=sentence(str(error)))
    message = f"A sign-in link is on its way to {email.strip()}. It works once, within 30 minutes."
    return page(request, "message.html", heading="Check your email", message=message)


@router.get("/sign-in/{token}")
def confirm_link(request: Request, tracker: TheTracker, token: str) -> Response:
    """Mail filters open links, so only the button spends one."""
    return page(request, "sign-in-link.html", email=accounts.owner_of_link(tracker, token))


@router.post("/sign-in/{token}", dependencies=[Depends(auth.same_origin)])
def use_link(site: TheSite, token: str) -> Response:
    response = redirect("/")
    auth.start_session(site, response, accounts.sign_in(site.tracker, token))
    return response


@router.post("/sign-out", dependencies=[Depends(auth.submitter)])
def sign_out(request: Request, tracker: TheTracker) -> Response:
    accounts.sign_out(tracker, request.cookies[auth.COOKIE])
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
def new_token(request: Request, tracker: TheTracker, user: Submitter) -> Response:
    return _account_page(request, tracker, user, accounts.issue_token(tracker, user.email))


@router.post("/account/tokens/revoke")
def revoke_tokens(tracker: TheTracker, user: Submitter) -> Response:
    accounts.revoke_tokens(tracker, user)
    return redirect("/account")


@router.post("/account/delete")
def delete_account(request: Request, tracker: TheTracker, user: Submitter, email: Text = "") -> Response:
    if email.strip().lower() != user.email:
        raise RefusedError("to delete the account, type its email address")
    accounts.delete(tracker, user)
    request.state.user = None
    message = "Your address, watches, alerts and tokens are gone."
    response = page(request, "message.html", heading="Your account is deleted", message=message)
    response.delete_cookie(auth.COOKIE)
    return response


def _account_page(request: Request, tracker: Tracker, user: User, token: str | None = None) -> Response:
    with tracker.database.read() as connection:
        tokens = account_rows.count_tokens(connection, user.id, "api")
        endpoints = [browser.endpoint for browser in account_rows.subscriptions(connection, user.id)]
    key = push.public_key(tracker)
    return page(request, "account.html", tokens=tokens, token=token, endpoints=endpoints, push_key=key)


def _require_signature(tracker: Tracker, user_id: int, signature: str) -> None:
    if not tracker.is_signed("unsubscribe", user_id, signature):
        raise NotFoundError("this unsubscribe link is not complete; copy the whole of it")
