-- `subject` is that of the job. `bug_commit` is set once the commit that brought the bug has been found.
CREATE TABLE bisections (subject TEXT PRIMARY KEY, data TEXT NOT NULL, bug_commit TEXT);
