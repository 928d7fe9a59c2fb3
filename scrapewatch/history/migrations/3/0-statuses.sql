-- The HTTP status that a check failed on, if it was one.
ALTER TABLE checks ADD COLUMN failure_status INTEGER;
