-- A message in `digests` is a batch of alerts, unless it has these two: then one of the settings' [[digests]] made it.
ALTER TABLE digests ADD COLUMN days INTEGER;  -- its `every`
ALTER TABLE digests ADD COLUMN content TEXT;  -- JSON

-- Where each of the [[digests]] left off.
CREATE TABLE sent_digests (
    channel TEXT NOT NULL,
    days INTEGER NOT NULL,
    bookmark TEXT NOT NULL,  -- JSON
    PRIMARY KEY (channel, days)
) WITHOUT ROWID;
