"""The tables. Times are Unix seconds, money is in minor units, and tokens are stored as hashes."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    false,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "pk": "%(table_name)s_pkey",
    }
)
# SQLite numbers rows only in a column that is spelled INTEGER.
Id = BigInteger().with_variant(Integer, "sqlite")
LARGEST_ID = 2**53 - 1
WATCHED = text("watched")
"""SQLite uses a partial index only for a query that spells its condition alike."""


def _numbered(name: str, *parts: Any) -> Table:
    """A table whose ids are never used twice."""
    return Table(name, metadata, Column("id", Id, primary_key=True), *parts, sqlite_autoincrement=True)


def _owner(name: str, table: str, **options: Any) -> Column[int]:
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def _counter(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, server_default="0")


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=false())


def _sparse(table: str, column: str) -> Index:
    present = text(f"{column} IS NOT NULL")
    return Index(f"{table}_by_{column}", column, sqlite_where=present, postgresql_where=present)


# Accounts

users = _numbered(
    "users",
    Column("email", Text, nullable=False, unique=True),
    _flag("unsubscribed"),
    Column("created_at", Double, nullable=False),
)
tokens = Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    _owner("user_id", "users", nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("ending", Text),
    _sparse("tokens", "expires_at"),
)
sign_in_links = Table(
    "sign_in_links",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("email", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("next_path", Text),
    Column("used_by", Text),
)
push_subscriptions = _numbered(
    "push_subscriptions",
    _owner("user_id", "users", nullable=False, index=True),
    Column("endpoint", Text, nullable=False, unique=True),
    Column("p256dh", Text, nullable=False),
    Column("auth", Text, nullable=False),
)
installs = _numbered(
    "installs",
    _owner("user_id", "users", nullable=False, index=True),
    Column("public_key", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
    _counter("trust"),
    Column("trust_rose_at", Double),
)

# The catalogue

stores = Table(
    "stores",
    metadata,
    Column("name", Text, primary_key=True),
    _counter("failures"),
    Column("problem", Text),
    Column("queued_until", Double, nullable=False, server_default="0"),
    Column("failing_since", Double),
    _counter("refusals"),
    _flag("watched_last"),
)
products = _numbered("products", Column("merged_into", Id), _sparse("products", "merged_into"))
listings = _numbered(
    "listings",
    Column("key", Text, nullable=False, unique=True),
    Column("url", Text, nullable=False),
    Column("store", Text, ForeignKey("stores.name"), nullable=False),
    Column("product_id", Id, ForeignKey("products.id"), nullable=False, index=True),
    _flag("pinned"),
    Column("created_at", Double, nullable=False),
    Column("same_as", Id),
    Column("split_from", Id),
    # rules.addresses.PageAddress
    Column("page_key", Text),
    Column("variant", Text),
    # rules.identity.Identity
    Column("title", Text),
    Column("gtin", Text),
    Column("model_key", Text),
    Column("title_key", Text),
    Column("brand", Text),
    Column("model", Text),
    Column("sku", Text),
    # rules.prices.Price
    Column("currency", Text),
    Column("price_cents", BigInteger),
    Column("in_stock", Boolean),
    Column("changed_at", Double),
    Column("checked_at", Double),
    Column("held_cents", BigInteger),
    Column("held_at", Double),
    Column("unconfirmed_since", Double),
    Column("settled_cents", BigInteger),
    Column("settled_at", Double),
    _flag("settled_in_stock"),
    Column("confirmed_by", Text),
    Column("market", Text),
    Column("restocked_at", Double),
    # rules.schedule.CrawlPlan
    Column("next_check_at", Double, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("tier", Text, nullable=False, server_default="cold"),
    Column("match_after", Double),
    Column("fetched_at", Double),
    _counter("failures"),
    Column("problem", Text),
    _flag("rejected"),
    Column("hinted_at", Double),
    Column("failed_at", Double),
    Column("awaited_since", Double),
    _flag("watched"),
    Index("listings_due", "store", "priority", "next_check_at"),
    Index("listings_watched", "store", "next_check_at", sqlite_where=WATCHED, postgresql_where=WATCHED),
    *(_sparse("listings", name) for name in ("same_as", "page_key", "match_after")),
    *(
        _sparse("listings", name)
        for name in ("gtin", "model_key", "title_key", "unconfirmed_since", "settled_at")
    ),
)
suggestions = Table(
    "suggestions",
    metadata,
    _owner("listing_id", "listings", primary_key=True),
    _owner("other_id", "listings", primary_key=True, index=True),
    Column("score", Double, nullable=False),
    _flag("dismissed"),
)
views = Table(
    "views",
    metadata,
    _owner("listing_id", "listings", primary_key=True),
    Column("day", Integer, primary_key=True),
    _counter("count"),
)
reports = Table(
    "reports",
    metadata,
    _owner("listing_id", "listings", primary_key=True),
    _owner("install_id", "installs", primary_key=True, index=True),
    Column("is_change", Boolean, primary_key=True),
    Column("price_cents", BigInteger, nullable=False),
    Column("available", Boolean, nullable=False),
    Column("observed_at", Double, nullable=False),
    _flag("pending"),
)

# History

points = Table(
    "points",
    metadata,
    Column("listing_id", Id, primary_key=True),
    Column("at", Double, primary_key=True),
    Column("price_cents", BigInteger, nullable=False),
    Column("source", Text, nullable=False),
    postgresql_partition_by="RANGE (at)",
    sqlite_with_rowid=False,
)
# The points that an operator found wrong. They stay in `points`, as a record of what was seen.
voids = Table(
    "voids",
    metadata,
    Column("listing_id", Id, primary_key=True),
    Column("at", Double, primary_key=True),
    sqlite_with_rowid=False,
)
days = Table(
    "days",
    metadata,
    Column("listing_id", Id, primary_key=True),
    Column("day", Integer, primary_key=True),
    *(
        Column(f"{edge}_{part}", kind, nullable=False)
        for edge in ("open", "min", "max", "close")
        for part, kind in (("at", Double), ("cents", BigInteger))
    ),
    sqlite_with_rowid=False,
)

# Watches and alerts

watches = _numbered(
    "watches",
    _owner("user_id", "users", nullable=False, index=True),
    Column("listing_id", Id, ForeignKey("listings.id")),
    Column("product_id", Id, ForeignKey("products.id")),
    Column("target_cents", BigInteger, nullable=False),
    Column("currency", Text),
    _flag("email"),
    _flag("push"),
    _flag("paused"),
    Column("created_at", Double, nullable=False),
    Column("set_at", Double, nullable=False),
    Column("made_on", Id),
    _flag("in_hundredths"),
    _counter("alert_count"),
    _counter("started_after"),
    _counter("rearmed_after"),
    _sparse("watches", "listing_id"),
    _sparse("watches", "product_id"),
)
# A row for each listing that an active watch covers. Its key is the range that a change reads.
targets = Table(
    "targets",
    metadata,
    Column("listing_id", Id, primary_key=True),
    Column("target_cents", BigInteger, primary_key=True),
    _owner("watch_id", "watches", primary_key=True, index=True),
    sqlite_with_rowid=False,
)
alerts = Table(
    "alerts",
    metadata,
    _owner("watch_id", "watches", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("listing_id", Id, nullable=False),
    Column("changed_at", Double, nullable=False),
    Column("price_cents", BigInteger, nullable=False),
    Column("target_cents", BigInteger, nullable=False),
    Column("previous_cents", BigInteger),
    Column("cause", Text, nullable=False),
    Column("confirmed_by", Text, nullable=False),
    Column("fired_at", Double, nullable=False),
    _flag("sent"),
    Column("withdrawn", Text),
    Column("id", Text),
    sqlite_with_rowid=False,
)
# An alert's last word at one destination. Until there is one, it is sent again.
receipts = Table(
    "receipts",
    metadata,
    _owner("watch_id", "watches", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("destination", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("failure", Text),
    sqlite_with_rowid=False,
)

# What the processes share

facts = Table(
    "facts", metadata, Column("name", Text, primary_key=True), Column("value", Text, nullable=False)
)
slots = Table(
    "slots", metadata, Column("key", Text, primary_key=True), Column("free_at", Double, nullable=False)
)
workers = Table(
    "workers", metadata, Column("id", Text, primary_key=True), Column("seen_at", Double, nullable=False)
)
touches = _numbered(
    "touches", Column("at", Double, nullable=False), Column("listing_ids", Text, nullable=False)
)
allowances = Table(
    "allowances",
    metadata,
    Column("key", Text, primary_key=True),
    Column("until", Double, primary_key=True),
    _counter("used"),
)
checks = Table(
    "checks",
    metadata,
    Column("since", Double, primary_key=True),
    Column("store", Text, primary_key=True),
    Column("tier", Text, primary_key=True),
    _counter("succeeded"),
    _counter("failed"),
    _counter("unparsed"),
)
incidents = Table(
    "incidents",
    metadata,
    Column("key", Text, primary_key=True),
    Column("summary", Text, nullable=False),
    Column("since", Double, nullable=False),
)
