"""The first schema. Nothing leads up to it: a new database is made from `schema.py` and stamped."""

revision = "0001"
down_revision = None
