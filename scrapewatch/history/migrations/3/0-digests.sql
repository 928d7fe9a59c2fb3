-- A digest of the markup or the line that the item's values were read from. Null where they depend on more.
ALTER TABLE items ADD COLUMN digest INTEGER;
-- A digest of how they were read from it: the source's fields, and the version of the reader.
ALTER TABLE items ADD COLUMN method INTEGER;
-- The version of the reader that last saw the item.
ALTER TABLE items ADD COLUMN reader INTEGER NOT NULL DEFAULT 0;
ALTER TABLE held_rows ADD COLUMN digest INTEGER;
-- JSON: like `coverage`, but of the items that are 'seen' now. It stands in for rows that are not read again.
ALTER TABLE sources ADD COLUMN seen_coverage TEXT;
