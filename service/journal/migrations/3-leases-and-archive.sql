-- For a session of a lease, the id of the token that took the lease.
ALTER TABLE sessions ADD COLUMN leased_by TEXT;
CREATE INDEX sessions_by_maker ON sessions (leased_by) WHERE leased_by IS NOT NULL;
ALTER TABLE sessions ADD COLUMN infrastructure_failure TEXT;

CREATE TRIGGER session_lost_its_desktop AFTER UPDATE OF infrastructure_failure ON sessions BEGIN
    INSERT INTO events (kind, session) VALUES ('session', new.id);
END;

-- Changes when the archive's copy goes out of date. That of an open session only says that the session exists.
ALTER TABLE sessions ADD COLUMN version TEXT AS (CASE
    WHEN ended_ms IS NOT NULL THEN ended_ms || ' ' || quote(score) || ' ' || quote(outcome) || ' ' || step_count
    WHEN leased_by IS NOT NULL AND NOT is_default THEN 'open'
END);
ALTER TABLE sessions ADD COLUMN archived_version TEXT;
CREATE INDEX sessions_to_archive ON sessions (rank) WHERE version != coalesce(archived_version, '');
