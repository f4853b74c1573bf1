ALTER TABLE runs ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE steps ADD COLUMN author TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_listed ON runs (kind, owner, created, id, title, project);
CREATE TABLE kept_aside (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    parent INTEGER NOT NULL,
    stage TEXT NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    author_name TEXT NOT NULL,
    time REAL NOT NULL,
    note TEXT NOT NULL,
    proposal INTEGER NOT NULL
);
CREATE INDEX kept_aside_by_run ON kept_aside (run);
CREATE TABLE guesses (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    stage TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run, stage)
);
