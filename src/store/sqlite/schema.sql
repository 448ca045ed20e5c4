-- Format 2. The tables marked IF NOT EXISTS are the same in format 1, and an upgrade keeps them.

-- One row for each scope that has memories. Format 1 called it `scopes`, and began every read and
-- write there, so the new name stops any process of that release which is still running.
CREATE TABLE heads (
    scope      INTEGER PRIMARY KEY,
    key        BLOB NOT NULL UNIQUE,
    sequence   INTEGER NOT NULL,
    token      BLOB NOT NULL,
    rows       INTEGER NOT NULL,
    bytes      INTEGER NOT NULL,
    unembedded INTEGER NOT NULL,
    path       TEXT NOT NULL
) STRICT;

-- Each scope under each of its ancestors and under itself, so that a subtree is one index range.
CREATE TABLE IF NOT EXISTS lineage (
    ancestor BLOB NOT NULL,
    key      BLOB NOT NULL,
    PRIMARY KEY (ancestor, key)
) STRICT, WITHOUT ROWID;

-- SQLite reads a row from its start, so the long columns are last.
CREATE TABLE memories (
    scope       INTEGER NOT NULL,
    id          TEXT NOT NULL,
    position    INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL, -- Microseconds since 1970, like every time here.
    expires_at  INTEGER,
    kind        INTEGER NOT NULL, -- 0 is a fact, 1 a message and 2 a part of a document.
    episode     TEXT,
    ordinal     INTEGER,          -- Its order in the episode.
    role        INTEGER,          -- 0 is the user, 1 the assistant and 2 a tool.
    digest      BLOB,
    topic       TEXT,
    origin_path TEXT,
    origin_id   TEXT,
    tools       TEXT,
    text        TEXT NOT NULL,
    metadata    TEXT,
    model       TEXT,
    vector      BLOB,             -- Little-endian 32-bit floats.
    PRIMARY KEY (scope, id)
) STRICT;
-- A scan of all kinds merges three ranges of this index, which saves each write a second index.
CREATE INDEX memories_by_position ON memories (scope, kind, position);
CREATE INDEX memories_by_episode ON memories (scope, kind, episode, ordinal) WHERE episode IS NOT NULL;
CREATE INDEX memories_by_digest ON memories (scope, digest) WHERE digest IS NOT NULL;
CREATE INDEX memories_by_topic ON memories (scope, topic) WHERE topic IS NOT NULL;
CREATE INDEX memories_by_expiry ON memories (expires_at) WHERE expires_at IS NOT NULL;

-- One row for each conversation and each document.
CREATE TABLE episodes (
    scope        INTEGER NOT NULL,
    kind         INTEGER NOT NULL,
    name         TEXT NOT NULL,
    position     INTEGER NOT NULL,
    rows         INTEGER NOT NULL,
    last_ordinal INTEGER NOT NULL,
    started_at   INTEGER NOT NULL,
    updated_at   INTEGER NOT NULL,
    expires_at   INTEGER,
    PRIMARY KEY (scope, kind, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX episodes_by_time ON episodes (scope, kind, updated_at, position);

-- Each promoted copy under each key of its origin.
CREATE TABLE IF NOT EXISTS origins (
    scope INTEGER NOT NULL,
    id    TEXT NOT NULL,
    key   BLOB NOT NULL,
    PRIMARY KEY (scope, id, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS origins_by_key ON origins (key);

-- One row for each write: the revision that it started from, and a JSON array of the ids it changed.
CREATE TABLE IF NOT EXISTS log (
    scope    INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    token    BLOB NOT NULL,
    ids      TEXT NOT NULL,
    PRIMARY KEY (scope, sequence)
) STRICT, WITHOUT ROWID;
