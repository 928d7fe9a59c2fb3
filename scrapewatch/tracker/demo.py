"""The tracker beside two demo storefronts, with a year of prices, a user, and mail that can be seen."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, Depends, Request, Response

from scrapewatch import demo_store
from scrapewatch.demo_store import CURRENCY, Store, StoreProduct
from scrapewatch.fetch import Network
from scrapewatch.model.values import Money
from scrapewatch.notify.email import Email, Mailer
from scrapewatch.tracker.actions import accounts, catalogue, reading, watching
from scrapewatch.tracker.actions.ingest import ingest
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.jobs.worker import working
from scrapewatch.tracker.rules.identity import Identity
from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.schedule import Priority
from scrapewatch.tracker.rules.spans import DAY, MINUTE
from scrapewatch.tracker.settings import Options, TrackerSettings
from scrapewatch.tracker.storage import accounts as account_rows
from scrapewatch.tracker.storage import listings
from scrapewatch.tracker.web import auth
from scrapewatch.tracker.web.app import listen, local_url, serving
from scrapewatch.tracker.web.rendering import page, redirect
from scrapewatch.tracker.web.shapes import PathId
from scrapewatch.tracker.web.site import TheSite
from scrapewatch.values.prices import to_minor_units

USER = "demo@example.org"
_DAYS = 365
_TARGETS = (Decimal("0.9"), Decimal("0.85"), Decimal("1.05"))
"""Of today's price, so the last is already met."""


@contextmanager
def running_demo(port: int = 8080) -> Iterator[str]:
    """Gives the address that signs the demo's user in. It reaches only its own shops, and keeps nothing."""
    today = datetime.now(UTC).date()
    with ExitStack() as stack:
        listener = stack.enter_context(listen("127.0.0.1", port))
        shops = [stack.enter_context(demo_store.serving(today, name)) for name in demo_store.STOREFRONTS]
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="scrapewatch-demo-")))
        outbox: deque[Email] = deque(maxlen=50)
        tracker = stack.enter_context(Tracker(_settings(folder, shops, outbox)))
        tracker.announce(local_url(listener))
        demo = _Demo(tracker, shops, outbox)
        demo.seed(today)
        stack.enter_context(working(tracker))
        site = stack.enter_context(serving(tracker, listener, None, demo.routes()))
        site.links["/demo"] = "Demo mailbox"
        yield f"{site.public_url}/demo/enter"


def _host(shop: Store) -> str:
    return f"{shop.storefront.id}.localhost"


def _url(shop: Store) -> str:
    return f"http://{_host(shop)}:{shop.port}"


def _settings(folder: Path, shops: Sequence[Store], outbox: deque[Email]) -> TrackerSettings:
    class KeepingMailer(Mailer):
        @contextmanager
        def connection(self) -> Iterator[Callable[[Email], None]]:
            yield outbox.appendleft

    return TrackerSettings(
        f"sqlite:///{folder / 'tracker.sqlite3'}",
        KeepingMailer("", 0),
        min_interval=3,
        network=Network(
            resolve=lambda _host, _port: [], local_ports={_host(shop): shop.port for shop in shops}
        ),
        options=Options(operators=(USER,), rate=10),
    )


def _cents(price: Decimal) -> int:
    return to_minor_units(Money(price, CURRENCY))


class _Demo:
    def __init__(self, tracker: Tracker, shops: Sequence[Store], outbox: deque[Email]) -> None:
        self._tracker = tracker
        self._shops = shops
        self._outbox = outbox
        self._goods: dict[int, tuple[Store, StoreProduct]] = {}
        with tracker.database.write() as connection:
            self._user = account_rows.ensure_user(connection, USER, tracker.now())

    def seed(self, today: date) -> None:
        for shop in self._shops:
            ids = {product.sku: self._add(shop, product) for product in shop.products()}
            self._replay_year(shop, ids, today)
        in_stock = [(key, product) for key, (_, product) in self._goods.items() if product.in_stock]
        for (listing_id, product), share in zip(in_stock, _TARGETS, strict=False):
            subject = reading.listing(self._tracker, listing_id).product_id
            watching.create(
                self._tracker,
                self._user,
                ("product", subject),
                watching.Target(_cents(round(product.price * share, 0))),
                ["email"],
            )

    def routes(self) -> APIRouter:
        router = APIRouter(prefix="/demo", include_in_schema=False)
        router.get("/enter")(self._enter)
        router.get("")(self._mailbox)
        router.post("/cut/{watch_id}", dependencies=[Depends(auth.submitter)])(self._cut_price)
        return router

    def _add(self, shop: Store, product: StoreProduct) -> int:
        tracker = self._tracker
        address = catalogue.address_of(tracker, _url(shop) + product.path)
        identity = Identity.of(product.name, product.gtin, product.brand, product.model)
        with tracker.database.write() as connection:
            listings.add(connection, [address], Priority.IGNORED, tracker.now())
            listing = catalogue.existing(listings.by_key(connection, address.key))
            catalogue.identify(tracker, connection, listing, identity)
        self._goods[listing.id] = shop, product
        return listing.id

    def _replay_year(self, shop: Store, ids: dict[str, int], today: date) -> None:
        latest = self._tracker.now() - MINUTE
        seen = [
            Observation(ids[each.sku], _cents(each.price), CURRENCY, each.in_stock, latest - age * DAY + gap)
            for age in range(_DAYS, -1, -1)
            for each in demo_store.catalogue(today - timedelta(days=age), shop.storefront.id)
            for gap in (0, MINUTE)
            if each.sku in ids
        ]
        with self._tracker.database.write() as connection:
            ingest(self._tracker, connection, seen)

    def _enter(self, site: TheSite) -> Response:
        link = accounts.new_link(self._tracker, USER)
        response = redirect("/demo")
        auth.start_session(site, response, accounts.sign_in(self._tracker, link.rpartition("/")[2]).session)
        return response

    def _mailbox(self, request: Request) -> Response:
        shops = {shop.storefront.name: _url(shop) for shop in self._shops}
        user = auth.visitor(request)
        watches = watching.page(self._tracker, user) if user else []
        example = next(_url(shop) + each.path for shop, each in self._goods.values() if each.variants)
        mail = list(self._outbox)
        return page(request, "demo.html", shops=shops, mail=mail, watches=watches, example=example)

    def _cut_price(self, user: auth.Member, watch_id: PathId) -> Response:
        """Only the shop is told: the tracker has to notice."""
        watched = watching.get(self._tracker, user, watch_id)
        if watched.best and watched.best.id in self._goods:
            shop, product = self._goods[watched.best.id]
            ceiling = min(watched.watch.target_cents, watched.best.price_cents or 0)
            shop.set_price(product.sku, Decimal(max(ceiling * 9 // 10, 1)).scaleb(-2))
            shop.set_stock(product.sku, 5)
        return redirect("/demo")
