-- What a census that is imported from archives adds. docs/census-schema.md explains each column.

-- A host may have been captured many times, and a redirect is joined to the capture nearest in time.
DROP INDEX observations_by_domain;
CREATE INDEX observations_by_domain ON observations (domain_id, pass_id, probed_at);

CREATE TABLE captures (
    observation_id INTEGER PRIMARY KEY REFERENCES observations,
    archive_id INTEGER NOT NULL REFERENCES archives,
    digest TEXT
) STRICT;

CREATE TABLE staged_records (
    id INTEGER PRIMARY KEY,
    archive_id INTEGER NOT NULL REFERENCES archives,
    state TEXT NOT NULL,
    url TEXT NOT NULL,
    captured_at INTEGER NOT NULL,
    digest TEXT,
    zstd BLOB NOT NULL
) STRICT;

CREATE TABLE unmerged (
    domain_id INTEGER PRIMARY KEY REFERENCES domains
) STRICT;
