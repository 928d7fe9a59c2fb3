-- 1: it was removed, and a source of its name and address has taken up its history since.
-- One at other addresses starts afresh; the old one is then renamed, and its `removed` is 2 for good.
ALTER TABLE sources ADD COLUMN resumed INTEGER NOT NULL DEFAULT 0;
