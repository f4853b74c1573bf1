-- An issue is no longer recognised by one key. With AUTOINCREMENT, no job can mistake a new entry for a deleted one.
ALTER TABLE inbox RENAME TO keyed_inbox;
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    repository TEXT NOT NULL,
    project TEXT NOT NULL,
    number TEXT NOT NULL,
    title TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    run TEXT REFERENCES runs ON DELETE SET NULL,
    files TEXT,
    duplicates TEXT NOT NULL DEFAULT '[]',
    problem TEXT NOT NULL DEFAULT '',
    issue TEXT NOT NULL
);
INSERT INTO inbox
SELECT id, repository, project, number, title, state, run, files, duplicates, problem, issue FROM keyed_inbox;
DROP TABLE keyed_inbox;

-- `summary` is what the list shows. `outcome` has the script and its output, and `bisection` the search for the fix.
CREATE TABLE inbox_results (
    entry INTEGER PRIMARY KEY REFERENCES inbox ON DELETE CASCADE,
    summary TEXT NOT NULL,
    outcome TEXT NOT NULL,
    bisection TEXT
);
