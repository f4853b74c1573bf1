CREATE TABLE inbox (
    id INTEGER PRIMARY KEY,
    repository TEXT NOT NULL,
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    number TEXT NOT NULL,
    title TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    run TEXT REFERENCES runs ON DELETE SET NULL,
    files TEXT,
    duplicates TEXT NOT NULL DEFAULT '[]',
    problem TEXT NOT NULL DEFAULT '',
    issue TEXT NOT NULL,
    UNIQUE (repository, key)
);
CREATE INDEX inbox_unranked ON inbox (repository) WHERE files IS NULL;
