-- Version 1, to which version_2.sql adds. docs/census-schema.md explains each column.

CREATE TABLE run (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    created_at INTEGER NOT NULL,
    list_id TEXT,
    shard TEXT,
    sample INTEGER,
    seed TEXT,
    full INTEGER NOT NULL,
    ignore_robots INTEGER NOT NULL
) STRICT;

CREATE TABLE lists (
    id INTEGER PRIMARY KEY,
    control TEXT UNIQUE,
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    domains INTEGER NOT NULL,
    duplicates INTEGER NOT NULL,
    bad_rows INTEGER NOT NULL
) STRICT;

CREATE TABLE bad_rows (
    list_id INTEGER NOT NULL REFERENCES lists,
    line INTEGER NOT NULL,
    text TEXT NOT NULL,
    problem TEXT NOT NULL
) STRICT;

CREATE TABLE strata (
    band TEXT PRIMARY KEY,
    population INTEGER NOT NULL,
    drawn INTEGER NOT NULL
) STRICT;

CREATE TABLE domains (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    rank INTEGER,
    listed INTEGER NOT NULL
) STRICT;

CREATE TABLE controls (
    domain_id INTEGER NOT NULL REFERENCES domains,
    name TEXT NOT NULL,
    PRIMARY KEY (domain_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE passes (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    selection TEXT NOT NULL
) STRICT;

CREATE TABLE selected (
    pass_id INTEGER NOT NULL REFERENCES passes,
    domain_id INTEGER NOT NULL REFERENCES domains,
    PRIMARY KEY (pass_id, domain_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE populations (
    pass_id INTEGER NOT NULL REFERENCES passes,
    state TEXT NOT NULL,
    domains INTEGER NOT NULL,
    PRIMARY KEY (pass_id, state)
) STRICT, WITHOUT ROWID;

CREATE TABLE sittings (
    id INTEGER PRIMARY KEY,
    pass_id INTEGER NOT NULL REFERENCES passes,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    version TEXT NOT NULL,
    settings TEXT NOT NULL
) STRICT;

CREATE TABLE notices (
    sitting_id INTEGER NOT NULL REFERENCES sittings,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE stances (
    id INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE bodies (
    id INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    zstd BLOB NOT NULL
) STRICT;

CREATE TABLE observations (
    id INTEGER PRIMARY KEY,
    domain_id INTEGER NOT NULL REFERENCES domains,
    pass_id INTEGER NOT NULL REFERENCES passes,
    sitting_id INTEGER NOT NULL REFERENCES sittings,
    taken_at INTEGER NOT NULL,
    late_by INTEGER NOT NULL,
    probed_at INTEGER NOT NULL,
    worker TEXT NOT NULL,
    analyser INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    origin TEXT,
    stances_id INTEGER REFERENCES stances,
    exchanges BLOB NOT NULL
) STRICT;

CREATE UNIQUE INDEX observations_by_domain ON observations (domain_id, pass_id);

CREATE TABLE files (
    observation_id INTEGER NOT NULL REFERENCES observations,
    file TEXT NOT NULL,
    is_current INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    kind TEXT,
    status INTEGER,
    error TEXT,
    final_url TEXT,
    body_id INTEGER REFERENCES bodies,
    details TEXT,
    PRIMARY KEY (observation_id, file)
) STRICT, WITHOUT ROWID;

CREATE TABLE revisions (
    observation_id INTEGER NOT NULL REFERENCES observations,
    file TEXT NOT NULL,
    at INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    kind TEXT
) STRICT;

CREATE INDEX revisions_by_observation ON revisions (observation_id);

CREATE TABLE comparisons (
    id INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    json TEXT NOT NULL
) STRICT;

CREATE TRIGGER observations_stay
BEFORE UPDATE OF id, domain_id, pass_id, sitting_id, taken_at, late_by, probed_at, worker, attempts, origin, exchanges ON observations
BEGIN SELECT raise(ABORT, 'evidence is only ever appended'); END;

CREATE TRIGGER observations_remain BEFORE DELETE ON observations
BEGIN SELECT raise(ABORT, 'evidence is only ever appended'); END;

CREATE TRIGGER files_stay BEFORE UPDATE OF observation_id, file, status, error, final_url, body_id ON files
BEGIN SELECT raise(ABORT, 'evidence is only ever appended'); END;

CREATE TRIGGER files_remain BEFORE DELETE ON files
BEGIN SELECT raise(ABORT, 'evidence is only ever appended'); END;

CREATE TRIGGER verdicts_leave_a_trace AFTER UPDATE OF state, reason, kind ON files
WHEN (old.state, old.reason, old.kind) IS NOT (new.state, new.reason, new.kind)
BEGIN
    INSERT INTO revisions
    VALUES (old.observation_id, old.file, strftime('%s') * 1000, old.state, old.reason, old.kind);
END;
