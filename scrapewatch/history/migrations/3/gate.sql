-- JSON: for each trouble that keeps the item in doubt, in how many runs in a row it has.
ALTER TABLE withheld ADD COLUMN troubles TEXT NOT NULL DEFAULT '{}';

-- What was doubted and then stood or was accepted, and so is usual for its source.
CREATE TABLE habits (
    source INTEGER NOT NULL REFERENCES sources,
    sign TEXT NOT NULL,      -- a digest
    items INTEGER NOT NULL,  -- the most that it was believed of
    run INTEGER NOT NULL REFERENCES runs,  -- the last that showed it
    PRIMARY KEY (source, sign)
) WITHOUT ROWID;
