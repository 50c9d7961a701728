-- A crawl's file holds these tables. A change to them, or to what terms.rs makes of a text, needs
-- a new version of that file, with a migration that indexes its pages again.
CREATE TABLE passages (
    id       INTEGER PRIMARY KEY, -- consecutive within a page, in reading order
    page     INTEGER NOT NULL,
    headings TEXT NOT NULL,       -- a JSON array of titles, from the top
    anchor   TEXT,
    content  TEXT NOT NULL,
    weight   REAL NOT NULL        -- a factor of its score, which is low for a list of links
);
CREATE INDEX passages_by_page ON passages (page);
