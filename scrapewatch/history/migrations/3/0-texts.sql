-- A long text is edited in many places. If `base` is set and `head` is not, `data` is a JSON list of pieces:
-- a text stands for itself, and [start, length] for characters of the base.
DROP VIEW versions;
CREATE VIEW versions AS
SELECT id, item, since_run, until_run,
       CASE WHEN base IS NULL THEN data
       WHEN head IS NULL THEN (
           SELECT group_concat(
               CASE piece.type WHEN 'text' THEN piece.value
               ELSE substr(whole.data, json_extract(piece.value, '$[0]'), json_extract(piece.value, '$[1]')) END,
               ''
           )
           FROM stored_versions AS whole CROSS JOIN json_each(edit.data) AS piece WHERE whole.id = edit.base
       ) ELSE (
           SELECT substr(whole.data, 1, edit.head) || edit.data || substr(whole.data, -edit.tail, edit.tail)
           FROM stored_versions AS whole WHERE whole.id = edit.base
       ) END AS data
FROM stored_versions AS edit;

-- 1: `before` and `after` are long texts, which are left to the item's versions.
ALTER TABLE changes ADD COLUMN in_versions INTEGER NOT NULL DEFAULT 0;

DROP VIEW change_log;
CREATE VIEW change_log AS
SELECT source, run, started, baseline, item, key, kind, field,
       CASE WHEN in_versions THEN (
           SELECT json_quote(json_extract(versions.data, '$.' || field)) FROM versions
           WHERE versions.item = change.item AND until_run = change.run
       ) ELSE before END AS before,
       CASE WHEN in_versions THEN json_quote(json_extract(data, '$.' || field)) ELSE after END AS after,
       percent, data
FROM (
    SELECT sources.name AS source, changes.run, runs.started, checks.baseline, items.id AS item, items.key,
           changes.kind, nullif(changes.field, '') AS field, changes.before, changes.after, changes.percent,
           changes.in_versions,
           coalesce(
               (SELECT data FROM versions WHERE id = items.version AND since_run <= changes.run),
               (SELECT data FROM versions
                WHERE item = items.id AND until_run > changes.run AND since_run <= changes.run
                ORDER BY until_run LIMIT 1),
               (SELECT data FROM versions WHERE item = items.id AND until_run = changes.run)
           ) AS data
    FROM changes
    JOIN items ON items.id = changes.item
    JOIN sources ON sources.id = items.source
    JOIN checks ON checks.source = items.source AND checks.run = changes.run
    JOIN runs ON runs.id = changes.run
) AS change;
