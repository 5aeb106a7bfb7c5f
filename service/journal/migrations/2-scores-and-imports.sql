ALTER TABLE sessions ADD COLUMN score REAL;
-- An imported session is kept for as long after this as others are after their end. Until all of it is stored, its
-- is_deleted is 2.
ALTER TABLE sessions ADD COLUMN imported_ms INTEGER;

CREATE TRIGGER session_scored AFTER UPDATE OF score ON sessions WHEN new.ended_ms IS old.ended_ms BEGIN
    INSERT INTO events (kind, session) VALUES ('session', new.id);
END;
CREATE TRIGGER step_amended AFTER UPDATE OF body ON steps WHEN old.status != 'running' BEGIN
    INSERT INTO events (kind, session, step) VALUES ('logs', new.session, new.id);
END;
