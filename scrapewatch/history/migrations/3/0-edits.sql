-- JSON: the columns that an edit of the source changed while the item was not seen. Their next values are no news.
ALTER TABLE items ADD COLUMN outdated TEXT;
