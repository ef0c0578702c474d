-- Version 1. docs/database.md describes it. A released migration is never edited: add the next.
--
-- Every row is keyed by its run, whose id is random, and no row is ever deleted. So two databases
-- merge by taking the union of their rows.

-- One tuning of one problem on one device.
CREATE TABLE runs (
    id               INTEGER PRIMARY KEY,
    device           TEXT NOT NULL,
    capability       INTEGER NOT NULL,
    sm_count         INTEGER NOT NULL,
    memory_bytes     INTEGER NOT NULL,
    l2_bytes         INTEGER NOT NULL,
    clock_hz         REAL,
    bytes_per_second REAL,
    problem          TEXT NOT NULL,
    kin              TEXT NOT NULL,
    op               TEXT NOT NULL,
    dtype            TEXT NOT NULL,
    math             TEXT NOT NULL,
    m                INTEGER,
    n                INTEGER,
    d                INTEGER,
    k                INTEGER,
    data             TEXT NOT NULL,
    driver           TEXT,
    nvrtc            TEXT,
    cublas           TEXT,
    strategy         TEXT,
    started_at       TEXT NOT NULL,
    finished_at      TEXT
) STRICT;

CREATE INDEX runs_by_problem ON runs (device, capability, sm_count, problem);
CREATE INDEX runs_by_age ON runs (device, capability, sm_count, started_at);

-- One try of one variant or baseline.
CREATE TABLE attempts (
    run          INTEGER NOT NULL REFERENCES runs,
    position     INTEGER NOT NULL,
    revision     INTEGER NOT NULL, -- how often the row was rewritten
    family       TEXT NOT NULL,
    config       TEXT NOT NULL,
    method       TEXT NOT NULL,
    hash         TEXT NOT NULL,
    phase        TEXT NOT NULL CHECK (phase IN ('search', 'final', 'baseline', 'cpu')),
    status       TEXT NOT NULL CHECK (status IN ('ok', 'started', 'compile-failed', 'launch-failed',
                                                 'faulted', 'hung', 'wrong', 'implausible')),
    detail       TEXT,
    time_us      REAL,
    spread       REAL,
    error        REAL,
    registers    INTEGER NOT NULL,
    shared_bytes INTEGER NOT NULL,
    spill_bytes  INTEGER NOT NULL,
    measured_at  TEXT NOT NULL,
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

-- The code of a run's pick, kept apart so that listing winners does not read it.
CREATE TABLE programs (
    run    INTEGER PRIMARY KEY REFERENCES runs,
    source TEXT NOT NULL,
    plan   TEXT NOT NULL
) STRICT;

-- The variant that a run found best.
CREATE TABLE picks (
    run         INTEGER PRIMARY KEY REFERENCES programs,
    superseded  INTEGER NOT NULL CHECK (superseded IN (0, 1)), -- by a run that had it to beat
    family      TEXT NOT NULL,
    config      TEXT NOT NULL,
    method      TEXT NOT NULL,
    hash        TEXT NOT NULL,
    fingerprint TEXT, -- of built-in scripts and templates that are known to generate this code
    time_us     REAL NOT NULL CHECK (time_us > 0),
    spread      REAL,
    error       REAL,
    floor_us    REAL,
    baseline    TEXT,
    baseline_us REAL,
    cpu_us      REAL,
    measured_at TEXT NOT NULL
) STRICT;

-- Of a problem's picks, the one that stands; after a merge there may be several, and the fastest.
CREATE VIEW best_picks AS
SELECT device, problem, op, dtype, math, m, n, d, k, data, family, method, config,
       time_us, spread, error, floor_us, baseline, baseline_us, baseline_us / time_us AS speedup,
       cpu_us, substr(measured_at, 1, 19) || 'Z' AS measured_at, driver, nvrtc, cublas,
       capability, sm_count, hash, fingerprint, run
FROM picks JOIN runs AS own ON own.id = picks.run
WHERE run = (SELECT run FROM runs JOIN picks ON run = id
             WHERE (device, capability, sm_count, problem)
                 = (own.device, own.capability, own.sm_count, own.problem)
             ORDER BY superseded, time_us, run LIMIT 1);

CREATE VIEW described_attempts AS
SELECT device, problem, op, dtype, math, m, n, d, k, data, family, method, config,
       time_us, spread, error, status, phase, detail, registers, shared_bytes, spill_bytes,
       measured_at, driver, nvrtc, cublas, capability, sm_count, hash, strategy, run, position
FROM runs JOIN attempts ON run = id;

-- The stable views. The program lays views of the same names over them, which add what the file
-- cannot know: the shipped results, and whether the templates have changed.

CREATE VIEW winners AS
SELECT *, 'local' AS origin,
       (SELECT CASE WHEN driver <> w.driver THEN 'the driver is now ' || driver
                    WHEN nvrtc <> w.nvrtc THEN 'NVRTC is now ' || nvrtc
                    WHEN cublas <> w.cublas THEN 'cuBLAS is now ' || cublas END
        FROM runs WHERE (device, capability, sm_count) = (w.device, w.capability, w.sm_count)
        ORDER BY started_at DESC, id DESC LIMIT 1) AS stale
FROM best_picks AS w;

CREATE VIEW measurements AS
SELECT *, 'local' AS origin FROM described_attempts;

CREATE VIEW kernels AS
SELECT winners.*, source, plan FROM winners JOIN programs USING (run);
