-- Version 1. docs/census-schema.md explains each column.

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

CREATE TABLE sittings (
    id INTEGER PRIMARY KEY,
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
    sitting_id INTEGER NOT NULL REFERENCES sittings,
    probed_at INTEGER NOT NULL,
    worker TEXT NOT NULL,
    analyser INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    origin TEXT,
    stances_id INTEGER REFERENCES stances,
    exchanges BLOB NOT NULL
) STRICT;

CREATE UNIQUE INDEX observations_by_domain ON observations (domain_id);

CREATE TABLE files (
    observation_id INTEGER NOT NULL REFERENCES observations,
    file TEXT NOT NULL,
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

CREATE TRIGGER observations_stay BEFORE UPDATE ON observations
BEGIN SELECT raise(ABORT, 'observations are only ever appended'); END;

CREATE TRIGGER observations_remain BEFORE DELETE ON observations
BEGIN SELECT raise(ABORT, 'observations are only ever appended'); END;

CREATE TRIGGER files_stay BEFORE UPDATE ON files
BEGIN SELECT raise(ABORT, 'observations are only ever appended'); END;

CREATE TRIGGER files_remain BEFORE DELETE ON files
BEGIN SELECT raise(ABORT, 'observations are only ever appended'); END;
