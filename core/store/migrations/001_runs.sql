CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    project TEXT NOT NULL,
    settings TEXT NOT NULL,
    created REAL NOT NULL,
    setup TEXT NOT NULL
);
CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    data TEXT NOT NULL
);
CREATE INDEX proposals_by_run ON proposals (run);
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    parent INTEGER,
    stage TEXT NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    author_name TEXT NOT NULL,
    time REAL NOT NULL,
    note TEXT NOT NULL,
    proposal INTEGER NOT NULL
);
CREATE INDEX revisions_by_run ON revisions (run, id);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    task TEXT NOT NULL,
    state TEXT NOT NULL,
    holder INTEGER,
    lease REAL NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '',
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    so_far TEXT,
    awaited TEXT,
    log TEXT NOT NULL DEFAULT ''
);
CREATE INDEX jobs_by_run ON jobs (run, id);
CREATE INDEX jobs_by_state ON jobs (state);
CREATE TABLE requests (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    key TEXT NOT NULL,
    stage TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run, key)
);
CREATE TABLE answers (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    request TEXT NOT NULL,
    sample INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run, request, sample)
);
CREATE TABLE reports (
    key TEXT PRIMARY KEY,
    only_for TEXT REFERENCES runs ON DELETE CASCADE,
    time REAL NOT NULL,
    data TEXT NOT NULL
);
