ALTER TABLE handoffs RENAME TO format_2_handoffs;
-- A handoff of the transcript at `path`. `text` is its page and `words` the user's side, which outlive the transcript.
-- It waits in the worktree `folder` while `ending` is null, and then is 'delivered', 'cancelled' or 'replaced'.
CREATE TABLE handoffs (
  id INTEGER PRIMARY KEY, folder TEXT NOT NULL, path TEXT NOT NULL, headline TEXT NOT NULL, text TEXT NOT NULL,
  words TEXT NOT NULL, at INTEGER NOT NULL, ending TEXT
) STRICT;
-- The sessions that a handoff was offered to, each with the path of its transcript.
CREATE TABLE handoff_takers (
  handoff INTEGER NOT NULL, session TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (handoff, session)
) STRICT;
-- A page of format 2 has its headline on its first line, and ends with the user's messages.
INSERT INTO handoffs
  SELECT rowid, folder, path, substr(text, 3, instr(text, char(10)) - 3), text,
    substr(text, instr(text, char(10, 10) || '[1] ') + 2), at, iif(taker ISNULL, NULL, 'delivered')
  FROM format_2_handoffs;
INSERT INTO handoff_takers SELECT rowid, taker, '' FROM format_2_handoffs WHERE taker NOTNULL;
DROP TABLE format_2_handoffs;
-- The sessions whose dismissals may name items by the ids of format 1. Each leaves once those are rewritten.
CREATE TABLE format_1_dismissals (session TEXT PRIMARY KEY) STRICT;
INSERT INTO format_1_dismissals SELECT DISTINCT session FROM dismissals;
-- What a repository at `path` is known by after a move. `moved_to` is its present path, once it has been seen there.
CREATE TABLE repositories (path TEXT PRIMARY KEY, folder_mark TEXT, log_mark TEXT, moved_to TEXT) STRICT;
-- The repository that each session ran in, noted while its folder still existed.
CREATE TABLE session_repositories (session TEXT PRIMARY KEY, repository TEXT NOT NULL) STRICT;
-- The sessions that were read for lessons. `basis` changes with the transcript, and `digest` with what was found in it.
CREATE TABLE lesson_sessions (session TEXT PRIMARY KEY, repository TEXT NOT NULL, basis TEXT NOT NULL, digest TEXT NOT NULL) STRICT;
-- A session's meeting with the error or instruction of the lesson `id`.
CREATE TABLE sightings (
  id TEXT NOT NULL, session TEXT NOT NULL, at INTEGER NOT NULL, sighting TEXT NOT NULL, PRIMARY KEY (id, session)
) STRICT;
CREATE INDEX sightings_by_session ON sightings (session);
-- The lessons that the user has dealt with. `choice` is 'kept' or 'dismissed'.
CREATE TABLE lesson_choices (repository TEXT NOT NULL, id TEXT NOT NULL, choice TEXT NOT NULL, PRIMARY KEY (repository, id)) STRICT;
