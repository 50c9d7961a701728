-- Version 1 of a crawl's file. The tables of its passages are in gatepost-index.

-- One row.
CREATE TABLE crawl (
    url      TEXT NOT NULL,   -- as the user gave it
    root     TEXT NOT NULL,   -- the directory that is crawled, after redirects
    settings TEXT NOT NULL,   -- what the queue was made under
    pass     INTEGER NOT NULL,
    state    TEXT NOT NULL,   -- begun, seeded or finished
    notes    TEXT NOT NULL    -- a JSON array
);

CREATE TABLE pages (
    id              INTEGER PRIMARY KEY,
    url             TEXT NOT NULL UNIQUE,
    identity        TEXT NOT NULL,   -- shared by the spellings of a page's URL, and by its twin
    file            TEXT NOT NULL UNIQUE COLLATE NOCASE, -- its name in an output folder
    read_in_pass    INTEGER NOT NULL, -- the last pass that read it, or found it unchanged
    gone_in_pass    INTEGER,         -- if set, only the URL and the title are left
    reason          TEXT,            -- why it is gone, or why this pass could not read it
    is_missing      INTEGER NOT NULL DEFAULT FALSE, -- gone, unless the pass turns out to be an outage
    sha256          TEXT,            -- of the content
    previous_sha256 TEXT,            -- as the last finished pass left it
    title           TEXT,
    lang            TEXT,
    source          TEXT NOT NULL,
    usage           TEXT NOT NULL,   -- JSON
    notes           TEXT NOT NULL,   -- a JSON array
    anchors         TEXT NOT NULL,   -- a JSON array of [name, is_term, first byte, end]
    content         TEXT NOT NULL
);
CREATE INDEX pages_by_identity ON pages (identity);
CREATE INDEX pages_by_sha256 ON pages (sha256);

-- Every URL of the site that the current pass has met.
CREATE TABLE queue (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    url        TEXT NOT NULL UNIQUE,
    identity   TEXT NOT NULL,
    round      INTEGER NOT NULL,     -- URLs are visited by round, and then by id
    outcome    TEXT,                 -- NULL while it waits; then page, or why it gave none
    detail     TEXT,
    is_listed  INTEGER NOT NULL DEFAULT FALSE, -- whether llms.txt lists it
    is_retried INTEGER NOT NULL DEFAULT FALSE
);
CREATE INDEX queue_waiting ON queue (round, id) WHERE outcome IS NULL;
CREATE INDEX queue_by_identity ON queue (identity);

-- What a URL last gave: its validators and its links, as JSON.
CREATE TABLE snapshots (url TEXT PRIMARY KEY, snapshot TEXT NOT NULL);

-- The current pass's counts of similar pages, by which it tells a trap.
CREATE TABLE budgets (name TEXT PRIMARY KEY, used INTEGER NOT NULL) WITHOUT ROWID;
