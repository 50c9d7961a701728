-- What version 2 adds to schema.sql. docs/census-schema.md explains each column.

CREATE TABLE suspects (
    observation_id INTEGER PRIMARY KEY REFERENCES observations
) STRICT;

CREATE TABLE archives (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL UNIQUE,
    is_read INTEGER NOT NULL,
    counts TEXT NOT NULL
) STRICT;

CREATE TABLE archive_problems (
    archive_id INTEGER NOT NULL REFERENCES archives,
    record INTEGER NOT NULL,
    url TEXT,
    problem TEXT NOT NULL
) STRICT;
