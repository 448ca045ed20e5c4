-- Turns the tables of format 1 into those of format 2, and drops its functions.

DO $$
DECLARE
    tables_owner name := (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = 'scoped_recall.memories'::regclass);
BEGIN
    IF NOT pg_has_role(tables_owner, 'USAGE') THEN
        RAISE insufficient_privilege USING MESSAGE = format('the tables belong to %I', tables_owner);
    END IF;
    -- What is created here must belong to that role too, also when a superuser runs it.
    PERFORM set_config('role', tables_owner, true);

    -- Processes that are still running take these locks in either order. After a deadlock with
    -- one of them, the block gives its locks back and starts again.
    LOOP
        BEGIN
            LOCK scoped_recall.scopes, scoped_recall.memories, scoped_recall.lineage,
                 scoped_recall.origins, scoped_recall.log, scoped_recall.store_format;
            EXIT;
        EXCEPTION WHEN deadlock_detected THEN
        END;
    END LOOP;
END
$$;

DROP FUNCTION scoped_recall.sync, scoped_recall.named, scoped_recall.list, scoped_recall.paths;

-- Every read and every write of format 1 names the table `scopes`. Without it, a process that is
-- still running fails, and can neither serve what it has cached nor write a row of the old shape.
ALTER TABLE scoped_recall.scopes RENAME TO heads;
ALTER INDEX scoped_recall.scopes_pkey RENAME TO heads_pkey;
ALTER INDEX scoped_recall.scopes_key_key RENAME TO heads_key_key;
ALTER SEQUENCE scoped_recall.scopes_scope_seq RENAME TO heads_scope_seq;

ALTER TABLE scoped_recall.store_format ADD PRIMARY KEY (version);
ALTER TABLE scoped_recall.origins ADD PRIMARY KEY (scope, id, key);
DROP INDEX scoped_recall.origins_by_copy;

-- The digest of a text, if format 1 derived the id from it. This is `Detail::of_format_1` in SQL.
CREATE FUNCTION scoped_recall.digest_of_format_1(id bytea, content bytea) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
    derived bytea := '';
BEGIN
    FOR link IN 1 .. 64 LOOP
        derived := convert_to(left(encode(sha256(derived || content), 'hex'), 32), 'UTF8');
        IF derived = id THEN
            RETURN sha256(content);
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;

ALTER TABLE scoped_recall.memories
    ADD kind smallint NOT NULL DEFAULT 0, ADD ordinal bigint, ADD role smallint,
    ADD tools bytea, ADD digest bytea, ADD topic bytea;
ALTER TABLE scoped_recall.memories
    ALTER kind DROP DEFAULT,
    ALTER tools SET STATISTICS 0, ALTER digest SET STATISTICS 0, ALTER topic SET STATISTICS 0;
UPDATE scoped_recall.memories SET kind = 2, ordinal = position WHERE episode IS NOT NULL;
UPDATE scoped_recall.memories SET digest = scoped_recall.digest_of_format_1(id, text)
WHERE episode IS NULL AND encode(id, 'escape') ~ '^[0123456789abcdef]{32}$';
DROP FUNCTION scoped_recall.digest_of_format_1;

CREATE INDEX memories_by_kind ON scoped_recall.memories (scope, kind, position) WHERE kind >= 0;
CREATE INDEX memories_by_episode ON scoped_recall.memories (scope, kind, episode, ordinal) WHERE episode IS NOT NULL;
CREATE INDEX memories_by_digest ON scoped_recall.memories (scope, digest, position) WHERE digest IS NOT NULL;
CREATE INDEX memories_by_topic ON scoped_recall.memories (scope, topic, position) WHERE topic IS NOT NULL;

ALTER TABLE scoped_recall.heads ADD bytes bigint NOT NULL DEFAULT 0, ADD unembedded bigint NOT NULL DEFAULT 0;
ALTER TABLE scoped_recall.heads ALTER bytes DROP DEFAULT, ALTER unembedded DROP DEFAULT;
UPDATE scoped_recall.heads h SET bytes = counted.bytes, unembedded = counted.unembedded
FROM (
    SELECT scope, sum(length(text) + coalesce(length(metadata), 0)) AS bytes,
           count(*) FILTER (WHERE length(text) > 0 AND vector IS NULL) AS unembedded
    FROM scoped_recall.memories GROUP BY scope
) counted
WHERE counted.scope = h.scope;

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
ALTER TABLE scoped_recall.episodes ALTER name SET STATISTICS 0;
INSERT INTO scoped_recall.episodes
SELECT scope, kind, episode, min(position), count(*), max(position), min(recorded_at), max(recorded_at),
       CASE WHEN count(expires_at) = count(*) THEN max(expires_at) END
FROM scoped_recall.memories WHERE episode IS NOT NULL GROUP BY scope, kind, episode;
CREATE INDEX episodes_by_time ON scoped_recall.episodes (scope, kind, updated_at, position) WHERE position > 0;

-- Whoever could use the memories can use their episodes.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN SELECT acl.* FROM pg_class, aclexplode(relacl) acl WHERE oid = 'scoped_recall.memories'::regclass LOOP
        EXECUTE format('GRANT %s ON scoped_recall.episodes TO %s', held.privilege_type,
                       CASE held.grantee WHEN 0 THEN 'PUBLIC' ELSE held.grantee::regrole::text END);
    END LOOP;
END
$$;
