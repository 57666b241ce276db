-- The repository's path. It is null in rows from format 1 until their transcripts are seen, and empty if those cannot tell.
ALTER TABLE past_sessions ADD COLUMN repository TEXT;
-- `repository` and `folder` are real paths: of the main worktree, and of the top of the worktree that a handoff waits in.
CREATE TABLE project_pins (repository TEXT NOT NULL, id TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (repository, id)) STRICT;
-- The forks that have been given their parents' pins.
CREATE TABLE forks (session TEXT PRIMARY KEY) STRICT;
-- A handoff of the transcript at `path`. It waits for a session while `taker` is null. `text` outlives the transcript.
CREATE TABLE handoffs (folder TEXT NOT NULL, taker TEXT, path TEXT NOT NULL, text TEXT NOT NULL, at INTEGER NOT NULL) STRICT;
