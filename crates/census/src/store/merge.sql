-- Copies the census attached as `shard`. Ids are moved past those in use, but for the run's pass,
-- which is shared, and the list's domains, whose ids are their places in the list.

BEGIN;

INSERT OR IGNORE INTO run SELECT * FROM shard.run;
UPDATE run SET
    created_at = min(created_at, (SELECT created_at FROM shard.run)),
    list_id = coalesce(list_id, (SELECT list_id FROM shard.run));
UPDATE passes SET created_at = (SELECT created_at FROM main.run) WHERE id = 0;
INSERT INTO bad_rows SELECT * FROM shard.bad_rows WHERE NOT EXISTS (SELECT 1 FROM main.lists);
INSERT OR IGNORE INTO lists SELECT * FROM shard.lists;
INSERT OR IGNORE INTO strata SELECT * FROM shard.strata;

CREATE TEMP TABLE used AS SELECT
    max((SELECT coalesce(max(id), 0) FROM main.domains), (SELECT domains FROM main.lists WHERE control IS NULL)) AS domains,
    (SELECT max(id) FROM main.passes) AS passes,
    (SELECT coalesce(max(id), 0) FROM main.sittings) AS sittings,
    (SELECT coalesce(max(id), 0) FROM main.observations) AS observations;

CREATE TEMP TABLE domain_ids (old INTEGER PRIMARY KEY, new INTEGER);
INSERT INTO domain_ids SELECT id, id FROM shard.domains WHERE listed;
INSERT INTO domain_ids SELECT id, used.domains + row_number() OVER (ORDER BY id) FROM used, shard.domains WHERE NOT listed;

INSERT INTO domains SELECT new, name, rank, listed FROM shard.domains JOIN domain_ids ON old = id;
INSERT INTO controls SELECT new, name FROM shard.controls JOIN domain_ids ON old = domain_id;

INSERT INTO passes SELECT id + used.passes, kind, created_at, selection FROM used, shard.passes WHERE id > 0;
INSERT INTO selected SELECT pass_id + used.passes, new FROM used, shard.selected JOIN domain_ids ON old = domain_id;
INSERT INTO populations SELECT pass_id + used.passes, state, p.domains FROM used, shard.populations p;
INSERT INTO sittings
SELECT id + used.sittings, iif(pass_id, pass_id + used.passes, 0), started_at, ended_at, version, settings
FROM used, shard.sittings;
INSERT INTO notices SELECT sitting_id + used.sittings, at, kind, text FROM used, shard.notices;

INSERT OR IGNORE INTO stances SELECT NULL, sha256, json FROM shard.stances ORDER BY id;
INSERT OR IGNORE INTO bodies SELECT NULL, sha256, size, zstd FROM shard.bodies ORDER BY id;

INSERT INTO observations
SELECT id + used.observations, new, iif(pass_id, pass_id + used.passes, 0), sitting_id + used.sittings,
    taken_at, late_by, probed_at, iif(worker = 'local', (SELECT worker FROM given), worker), analyser, attempts, origin,
    (SELECT kept.id FROM shard.stances theirs JOIN main.stances kept USING (sha256) WHERE theirs.id = stances_id),
    exchanges
FROM used CROSS JOIN shard.observations CROSS JOIN domain_ids ON old = domain_id;

INSERT INTO files
SELECT observation_id + used.observations, file, is_current, state, reason, kind, status, error, final_url,
    (SELECT kept.id FROM shard.bodies theirs JOIN main.bodies kept USING (sha256) WHERE theirs.id = body_id),
    details
FROM used CROSS JOIN shard.files;

INSERT INTO revisions SELECT observation_id + used.observations, file, at, state, reason, kind FROM used, shard.revisions;

INSERT INTO suspects SELECT value + used.observations FROM used, json_each((SELECT suspects FROM given));

DROP TABLE used;
DROP TABLE domain_ids;
DROP TABLE given;

COMMIT;

DETACH shard;
