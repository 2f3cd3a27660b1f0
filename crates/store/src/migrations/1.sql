CREATE TABLE projects (
    id    INTEGER PRIMARY KEY,
    root  TEXT NOT NULL,
    state TEXT NOT NULL
) STRICT;

CREATE TABLE tasks (
    id      INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    parent  INTEGER REFERENCES tasks,
    status  TEXT NOT NULL,
    title   TEXT NOT NULL,
    state   TEXT NOT NULL,
    -- Last, so that reading the other columns never walks its overflow pages.
    detail  TEXT NOT NULL
) STRICT;

CREATE TABLE bodies (
    task INTEGER PRIMARY KEY REFERENCES tasks,
    body TEXT NOT NULL
) STRICT;

-- Only those whose outcome is still due.
CREATE TABLE effects (
    id     INTEGER PRIMARY KEY,
    effect TEXT NOT NULL
) STRICT;

CREATE TABLE counters (effects_started INTEGER NOT NULL) STRICT;
INSERT INTO counters VALUES (0);

CREATE TABLE agent_pauses (
    agent TEXT PRIMARY KEY,
    pause TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE forges (
    project INTEGER PRIMARY KEY REFERENCES projects,
    forge   TEXT NOT NULL
) STRICT;

CREATE TABLE runs (
    id            INTEGER PRIMARY KEY,
    project       INTEGER NOT NULL REFERENCES projects,
    task          INTEGER NOT NULL REFERENCES tasks,
    kind          TEXT NOT NULL,
    model         TEXT,
    started_at    INTEGER NOT NULL,
    ended_at      INTEGER,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd      REAL,
    run           TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_task ON runs (task);

CREATE TABLE attempts (
    task    INTEGER NOT NULL REFERENCES tasks,
    number  INTEGER NOT NULL,
    attempt TEXT NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;

-- Transcripts and command output are files. This names them.
CREATE TABLE logs (
    task       INTEGER NOT NULL REFERENCES tasks,
    id         INTEGER NOT NULL,
    name       TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    PRIMARY KEY (task, id)
) STRICT, WITHOUT ROWID;

-- What each gate, review, landing and person made of a task, for statistics.
CREATE TABLE judgements (
    project  INTEGER NOT NULL REFERENCES projects,
    task     INTEGER NOT NULL REFERENCES tasks,
    -- The attempt's number, or for a person the approval's id.
    round    INTEGER NOT NULL,
    judge    TEXT NOT NULL,
    rejected INTEGER NOT NULL,
    PRIMARY KEY (project, task, round, judge)
) STRICT, WITHOUT ROWID;

CREATE TABLE approvals (
    id       INTEGER PRIMARY KEY,
    task     INTEGER NOT NULL REFERENCES tasks,
    approval TEXT NOT NULL
) STRICT;
CREATE INDEX approvals_by_task ON approvals (task);

CREATE TABLE events (
    id      INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    task    INTEGER REFERENCES tasks,
    event   TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_project ON events (project);
CREATE INDEX events_by_task ON events (task) WHERE task IS NOT NULL;

-- REPLACE fires no delete trigger, so it needs one of its own.
CREATE TRIGGER approvals_no_update BEFORE UPDATE ON approvals
BEGIN SELECT RAISE(ABORT, 'approvals are append-only'); END;
CREATE TRIGGER approvals_no_delete BEFORE DELETE ON approvals
BEGIN SELECT RAISE(ABORT, 'approvals are append-only'); END;
CREATE TRIGGER approvals_no_replace BEFORE INSERT ON approvals WHEN NEW.id IN (SELECT id FROM approvals)
BEGIN SELECT RAISE(ABORT, 'approvals are append-only'); END;
CREATE TRIGGER events_no_update BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER events_no_delete BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER events_no_replace BEFORE INSERT ON events WHEN NEW.id IN (SELECT id FROM events)
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
