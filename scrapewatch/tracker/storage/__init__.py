"""All of the tracker's SQL. Each function works in its caller's transaction, on SQLite or PostgreSQL."""
