-- The tables of the present format.
--
-- Every string is bytea: text cannot hold NUL, and depends on the database's encoding and collation.
-- Times are microseconds since 1970. Every table has a primary key, which logical replication needs.
--
-- The planner's statistics know nothing of a new scope, so it might answer a look-up from any index
-- that starts with the scope, by reading the whole scope. Some indexes therefore have a condition
-- that every row meets, and only the queries that are meant to use the index repeat it.

CREATE TABLE scoped_recall.store_format (version integer PRIMARY KEY);

-- One row for each scope that has memories.
CREATE TABLE scoped_recall.heads (
    scope      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key        bytea NOT NULL UNIQUE,
    sequence   bigint NOT NULL,
    token      bytea NOT NULL,
    rows       bigint NOT NULL,
    path       bytea NOT NULL,
    bytes      bigint NOT NULL,
    unembedded bigint NOT NULL
) WITH (fillfactor = 70);

-- Each scope under each of its ancestors and under itself, so that a subtree is one index range.
CREATE TABLE scoped_recall.lineage (
    ancestor bytea NOT NULL,
    key      bytea NOT NULL,
    scope    bigint NOT NULL,
    PRIMARY KEY (ancestor, key)
);
CREATE INDEX lineage_by_scope ON scoped_recall.lineage (scope);

CREATE TABLE scoped_recall.memories (
    scope       bigint NOT NULL,
    position    bigint NOT NULL,
    recorded_at bigint NOT NULL,
    expires_at  bigint,
    id          bytea NOT NULL,
    episode     bytea,
    text        bytea NOT NULL,
    metadata    bytea,
    model       bytea,
    vector      bytea,
    origin_path bytea,
    origin_id   bytea,
    kind        smallint NOT NULL, -- 0 for a fact, 1 for a message, 2 for a part of a document
    ordinal     bigint,            -- the order within the episode
    role        smallint,          -- 0 for the user, 1 for the assistant, 2 for a tool
    tools       bytea,
    digest      bytea,
    topic       bytea,
    PRIMARY KEY (scope, id)
);
CREATE INDEX memories_by_position ON scoped_recall.memories (scope, position) WHERE position > 0;
CREATE INDEX memories_by_kind ON scoped_recall.memories (scope, kind, position) WHERE kind >= 0;
CREATE INDEX memories_by_episode ON scoped_recall.memories (scope, kind, episode, ordinal) WHERE episode IS NOT NULL;
CREATE INDEX memories_by_digest ON scoped_recall.memories (scope, digest, position) WHERE digest IS NOT NULL;
CREATE INDEX memories_by_topic ON scoped_recall.memories (scope, topic, position) WHERE topic IS NOT NULL;
CREATE INDEX memories_by_expiry ON scoped_recall.memories (expires_at) WHERE expires_at IS NOT NULL;

-- One row for each conversation or document.
CREATE TABLE scoped_recall.episodes (
    scope      bigint NOT NULL,
    kind       smallint NOT NULL,
    name       bytea NOT NULL,
    position   bigint NOT NULL,
    rows       bigint NOT NULL,
    last_order bigint NOT NULL,
    started_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    expires_at bigint,
    PRIMARY KEY (scope, kind, name)
);
CREATE INDEX episodes_by_time ON scoped_recall.episodes (scope, kind, updated_at, position) WHERE position > 0;

-- Each promoted copy under each key of its origin.
CREATE TABLE scoped_recall.origins (
    scope bigint NOT NULL,
    id    bytea NOT NULL,
    key   bytea NOT NULL,
    PRIMARY KEY (scope, id, key)
);
CREATE INDEX origins_by_key ON scoped_recall.origins (key);

-- One row for each write: the revision that it started from, and the ids that it changed.
CREATE TABLE scoped_recall.log (
    scope    bigint NOT NULL,
    sequence bigint NOT NULL,
    token    bytea NOT NULL,
    ids      bytea[] NOT NULL,
    PRIMARY KEY (scope, sequence)
);

-- ANALYZE would copy samples of these into pg_statistic, where no erase or purge reaches.
ALTER TABLE scoped_recall.heads ALTER path SET STATISTICS 0;
ALTER TABLE scoped_recall.episodes ALTER name SET STATISTICS 0;
ALTER TABLE scoped_recall.origins ALTER id SET STATISTICS 0;
ALTER TABLE scoped_recall.log ALTER ids SET STATISTICS 0;
ALTER TABLE scoped_recall.memories
    ALTER id SET STATISTICS 0, ALTER episode SET STATISTICS 0, ALTER text SET STATISTICS 0,
    ALTER metadata SET STATISTICS 0, ALTER vector SET STATISTICS 0,
    ALTER origin_path SET STATISTICS 0, ALTER origin_id SET STATISTICS 0,
    ALTER tools SET STATISTICS 0, ALTER digest SET STATISTICS 0, ALTER topic SET STATISTICS 0;
