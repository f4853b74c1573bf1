"""The store's schema, as numbered steps. A released step is never changed; add a new one."""

MIGRATIONS = (
    """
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
    """,
    """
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
    """,
    """
    ALTER TABLE jobs ADD COLUMN supervised INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE datasets (name TEXT PRIMARY KEY, workplace TEXT NOT NULL DEFAULT '{}');
    CREATE TABLE instances (
        dataset TEXT NOT NULL REFERENCES datasets,
        id TEXT NOT NULL,
        repo TEXT NOT NULL,
        title TEXT NOT NULL,
        digest TEXT NOT NULL,
        functions TEXT,
        gold BLOB NOT NULL,
        problem TEXT NOT NULL,
        solution TEXT NOT NULL,
        PRIMARY KEY (dataset, id)
    );
    CREATE INDEX instances_in_order ON instances (dataset);
    CREATE TABLE predictions (
        dataset TEXT NOT NULL REFERENCES datasets,
        system TEXT NOT NULL,
        instance TEXT NOT NULL,
        kind TEXT NOT NULL,
        candidate TEXT,
        data TEXT NOT NULL,
        PRIMARY KEY (dataset, system, instance)
    );
    CREATE INDEX predictions_by_instance ON predictions (dataset, instance, candidate);
    CREATE TABLE grades (key TEXT PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE batches (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        dataset TEXT NOT NULL REFERENCES datasets,
        name TEXT NOT NULL,
        settings TEXT NOT NULL,
        stopping INTEGER NOT NULL DEFAULT 0,
        message TEXT NOT NULL DEFAULT '',
        UNIQUE (dataset, name)
    );
    CREATE TABLE batch_items (
        batch INTEGER NOT NULL REFERENCES batches,
        instance TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'waiting',
        run TEXT REFERENCES runs ON DELETE SET NULL,
        message TEXT NOT NULL DEFAULT '',
        recording TEXT NOT NULL DEFAULT '{}',
        PRIMARY KEY (batch, instance)
    );
    CREATE TABLE schemes (name TEXT PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE subsets (name TEXT PRIMARY KEY COLLATE NOCASE, data TEXT NOT NULL);
    CREATE TABLE queues (
        dataset TEXT NOT NULL REFERENCES datasets,
        scheme TEXT NOT NULL,
        per_item INTEGER NOT NULL,
        PRIMARY KEY (dataset, scheme)
    );
    CREATE TABLE annotators (key TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE labels (
        scheme TEXT NOT NULL,
        item TEXT NOT NULL,
        annotator TEXT NOT NULL,
        settles INTEGER NOT NULL,
        state TEXT NOT NULL,
        time REAL NOT NULL,
        data TEXT NOT NULL,
        PRIMARY KEY (scheme, item, annotator, settles)
    );
    CREATE INDEX labels_by_state ON labels (scheme, state, item, time);
    CREATE INDEX labels_by_annotator ON labels (scheme, annotator, time, state, item);
    CREATE TABLE label_history (
        scheme TEXT NOT NULL,
        item TEXT NOT NULL,
        annotator TEXT NOT NULL,
        state TEXT NOT NULL,
        time REAL NOT NULL,
        data TEXT NOT NULL
    );
    CREATE INDEX label_history_by_item ON label_history (scheme, item);
    """,
    """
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
    """,
    """
    CREATE TABLE conversations (
        run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        rules TEXT NOT NULL,
        attended INTEGER NOT NULL
    );
    CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        parent INTEGER,
        time REAL NOT NULL,
        data TEXT NOT NULL
    );
    CREATE INDEX steps_by_run ON steps (run, id);
    """,
    """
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
    """,
)
