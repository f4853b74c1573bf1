-- `digest` is that of the instance, and `candidate` is the id of the patch.
CREATE TABLE gold_comparisons (
    digest TEXT NOT NULL,
    candidate TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (digest, candidate)
);
