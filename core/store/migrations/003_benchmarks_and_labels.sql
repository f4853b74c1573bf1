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
