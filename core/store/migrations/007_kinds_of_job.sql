-- All background work is a job of some kind, on a subject: a run, a conversation, a batch, a study or an inbox.
ALTER TABLE jobs RENAME TO run_jobs;
DROP INDEX jobs_by_run;
DROP INDEX jobs_by_state;
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    run TEXT REFERENCES runs ON DELETE CASCADE,
    payload TEXT NOT NULL,
    state TEXT NOT NULL,
    created REAL NOT NULL DEFAULT 0,
    lease TEXT NOT NULL DEFAULT '',
    attempts INTEGER NOT NULL DEFAULT 0,
    restarts INTEGER NOT NULL,
    supervised INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '',
    failure TEXT,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    so_far TEXT,
    awaited TEXT,
    log TEXT NOT NULL DEFAULT ''
);
CREATE INDEX jobs_by_subject ON jobs (subject, id);
CREATE INDEX jobs_by_run ON jobs (run, id);
CREATE INDEX jobs_by_state ON jobs (state);

-- A stage's options move from the top of the old task into the payload's `options`.
INSERT INTO jobs (
    id, kind, subject, run, payload, state, lease, attempts, restarts, supervised, message, failure,
    done, total, so_far, awaited, log
)
SELECT
    id,
    iif(run IN (SELECT run FROM conversations), 'conversation', 'stage'),
    run,
    run,
    iif(
        run IN (SELECT run FROM conversations),
        task,
        json_set(
            json_remove(task, '$.more', '$.test', '$.chosen', '$.about_tests', '$.fresh_since'),
            '$.options',
            json_object(
                'count', json_extract(task, '$.more'),
                'test', json_extract(task, '$.test'),
                'chosen', json_extract(task, '$.chosen'),
                'action', CASE json_extract(task, '$.about_tests')
                    WHEN 'go on' THEN 'continue'
                    WHEN 'suggest' THEN 'suggest_outdated'
                    ELSE 'start'
                END,
                'reports_since', coalesce(json_extract(task, '$.fresh_since'), 0)
            )
        )
    ),
    state,
    'version-6-' || id,
    attempts,
    1,
    supervised,
    message,
    CASE
        WHEN state != 'failed' THEN NULL
        WHEN log != '' THEN 'environment'
        WHEN message LIKE '%To run the tests without isolation, choose the local sandbox.' THEN 'no_isolation'
        WHEN message LIKE 'The next request could pass %' THEN 'budget'
        ELSE 'other'
    END,
    done, total, so_far, awaited, log
FROM run_jobs;
DROP TABLE run_jobs;

INSERT INTO jobs (kind, subject, payload, state, restarts, message, failure)
SELECT
    'batch',
    'batch-' || id,
    json_object('dataset', dataset, 'name', name),
    CASE
        WHEN message != '' THEN 'failed'
        WHEN id IN (SELECT batch FROM batch_items WHERE state IN ('waiting', 'running')) THEN 'cancelled'
        ELSE 'done'
    END,
    0,
    message,
    iif(message != '', 'halted', NULL)
FROM batches ORDER BY id;
ALTER TABLE batches DROP COLUMN stopping;
ALTER TABLE batches DROP COLUMN message;

INSERT INTO jobs (kind, subject, payload, state, restarts)
SELECT
    'inbox',
    'inbox-' || min(id),
    json_object('repository', json(repository), 'entries', json_group_array(id)),
    'queued',
    1
FROM inbox GROUP BY repository HAVING sum(files IS NULL) > 0;
DROP INDEX inbox_unranked;

-- `patchbay resume` finds here the options of the command that started the work.
CREATE TABLE commands (subject TEXT PRIMARY KEY, data TEXT NOT NULL);

-- Each git tree that a stored record names is listed, under the run or the job that holds the record.
CREATE TABLE held_trees (
    tree TEXT NOT NULL,
    run TEXT REFERENCES runs ON DELETE CASCADE,
    job INTEGER REFERENCES jobs ON DELETE CASCADE,
    UNIQUE (run, tree),
    UNIQUE (job, tree)
);
-- In the records of versions 1 to 6, every field that names a tree is called `tree`.
INSERT OR IGNORE INTO held_trees (tree, run)
SELECT field.value, record.run
FROM (
    SELECT run, data FROM proposals
    UNION ALL SELECT run, data FROM steps
    UNION ALL SELECT id, setup FROM runs
    UNION ALL SELECT run, so_far FROM jobs WHERE so_far IS NOT NULL
) AS record, json_tree(record.data) AS field
WHERE field.key = 'tree' AND field.type = 'text' AND length(field.value) = 40 AND field.value NOT GLOB '*[^0-9a-f]*';
