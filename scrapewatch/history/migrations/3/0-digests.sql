-- A digest of what the item's row was last read from.
ALTER TABLE items ADD COLUMN digest INTEGER;
