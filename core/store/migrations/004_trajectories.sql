CREATE TABLE trajectories (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    task TEXT NOT NULL,
    model TEXT NOT NULL,
    passed INTEGER,
    corrections TEXT NOT NULL DEFAULT '{}',
    scored_by TEXT,
    summary TEXT,
    data TEXT NOT NULL
);
CREATE INDEX trajectories_by_task ON trajectories (task, scored_by);
