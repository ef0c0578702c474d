-- Version 2 adds what `autotune bench` measures. A row's id is random, as a run's is.

-- One contender's time at one stage of one task. The device is the GPU or CPU that it ran on.
CREATE TABLE timings (
    id            INTEGER PRIMARY KEY,
    device        TEXT NOT NULL,
    capability    INTEGER NOT NULL, -- 0 for a CPU
    sm_count      INTEGER NOT NULL, -- a CPU's cores
    experiment    TEXT NOT NULL,
    problem       TEXT NOT NULL,
    op            TEXT NOT NULL,
    dtype         TEXT NOT NULL,
    m             INTEGER,
    n             INTEGER,
    d             INTEGER,
    k             INTEGER,
    batch         INTEGER,
    contender     TEXT NOT NULL,
    method        TEXT,
    stage         TEXT,
    status        TEXT NOT NULL CHECK (status IN ('ok', 'wrong', 'out-of-memory')),
    rounds        INTEGER NOT NULL,
    time_us       REAL CHECK ((time_us IS NULL) = (status = 'out-of-memory')),
    best_us       REAL,
    gflops        REAL,
    gb_per_second REAL,
    error         REAL,
    measured_at   TEXT NOT NULL
) STRICT;

CREATE VIEW benchmarks AS
SELECT experiment, device, problem, op, dtype, m, n, d, k, batch, contender, method, stage, status,
       rounds, time_us, best_us, gflops, gb_per_second, error, measured_at, capability, sm_count
FROM timings;
