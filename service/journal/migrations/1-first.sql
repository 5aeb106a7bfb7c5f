-- Times are milliseconds since 1970. AUTOINCREMENT keeps a deleted row's number from being given again.

CREATE TABLE sessions (
    rank INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    is_default INTEGER NOT NULL,
    -- What never changes, as JSON.
    body TEXT NOT NULL,
    started_ms INTEGER NOT NULL,
    ended_ms INTEGER,
    outcome TEXT,
    last_step_ms INTEGER,
    step_count INTEGER NOT NULL DEFAULT 0,
    failure_count INTEGER NOT NULL DEFAULT 0,
    -- Its rows go a few at a time, so that no act waits for them.
    is_deleted INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX sessions_by_owner ON sessions (owner);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    started_ms INTEGER NOT NULL,
    status TEXT NOT NULL,
    -- A batch and its failed step are one failure.
    is_in_batch INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX steps_by_session ON steps (session);
CREATE INDEX steps_not_ok ON steps (session) WHERE status != 'ok';

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    session TEXT,
    step INTEGER,
    -- JSON, unless the event is a step or a session.
    body TEXT
) STRICT;
CREATE INDEX events_with_body ON events (session) WHERE body IS NOT NULL;

-- A trigger spares each act two more trips to the database's thread.
CREATE TRIGGER step_began AFTER INSERT ON steps BEGIN
    UPDATE sessions SET step_count = step_count + 1, last_step_ms = new.started_ms WHERE id = new.session;
END;
CREATE TRIGGER step_ended AFTER UPDATE OF status ON steps BEGIN
    INSERT INTO events (kind, session, step) VALUES ('step', new.session, new.id);
    UPDATE sessions SET failure_count = failure_count + 1
        WHERE id = new.session AND new.status != 'ok' AND NOT new.is_in_batch;
END;
CREATE TRIGGER step_removed AFTER DELETE ON steps BEGIN
    UPDATE sessions SET step_count = step_count - 1,
            failure_count = failure_count - (old.status NOT IN ('ok', 'running') AND NOT old.is_in_batch)
        WHERE id = old.session;
END;
CREATE TRIGGER session_began AFTER INSERT ON sessions BEGIN
    INSERT INTO events (kind, session) VALUES ('session', new.id);
END;
CREATE TRIGGER session_ended AFTER UPDATE OF ended_ms ON sessions BEGIN
    INSERT INTO events (kind, session) VALUES ('session', new.id);
END;

-- Pictures and videos, which lie beside the database.
CREATE TABLE files (
    rank INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    session TEXT NOT NULL,
    started_ms INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    -- NULL while a video is being filmed.
    duration_ms INTEGER,
    cut_short TEXT
) STRICT;
CREATE INDEX files_by_session ON files (session, kind);
CREATE INDEX files_by_kind ON files (kind);

CREATE TABLE idempotency_keys (
    id BLOB NOT NULL UNIQUE,
    started_ms INTEGER NOT NULL,
    is_answered INTEGER NOT NULL DEFAULT 0,
    -- Encrypted. A full store drops it, and keeps the key.
    answer BLOB
) STRICT;
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (started_ms);

CREATE TABLE tokens (
    id TEXT NOT NULL UNIQUE,
    sha256 BLOB NOT NULL,
    body TEXT NOT NULL
) STRICT;
