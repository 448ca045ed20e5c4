-- The reads. Each is a function so that it takes one round trip, and is STABLE so that it sees one
-- snapshot throughout.

-- What the functions return. A table's own row type would make the server lock that table while it
-- parses the call, before `enter` has set a deadline. No two of these types share a column name, so
-- one result can hold several of them side by side.
CREATE TYPE scoped_recall.head_row AS (sequence bigint, token bytea, rows bigint, bytes bigint, unembedded bigint);
CREATE TYPE scoped_recall.log_row AS (base_sequence bigint, base_token bytea, ids bytea[]);
CREATE TYPE scoped_recall.episode_row AS (
    episode_scope bigint, episode_kind smallint, name bytea, first_position bigint, episode_rows bigint,
    last_order bigint, started_at bigint, updated_at bigint, episode_expires_at bigint
);
CREATE TYPE scoped_recall.memory_row AS (
    scope bigint, position bigint, recorded_at bigint, expires_at bigint, id bytea, episode bytea,
    text bytea, metadata bytea, model bytea, vector bytea, origin_path bytea, origin_id bytea,
    kind smallint, ordinal bigint, role smallint, tools bytea, digest bytea, topic bytea
);

-- Runs first in every transaction. Its settings end with the transaction, so they reach neither the
-- application's own queries nor another client of a pooler. It is declared STABLE so that, as the
-- WHERE clause of a call, it is evaluated once and before the call.
CREATE FUNCTION scoped_recall.enter(timeout_ms integer) RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RAISE read_only_sql_transaction
        USING MESSAGE = 'the server is a read replica, where a recall could miss a write or an erase';
    END IF;
    RETURN concat(
        set_config('lock_timeout', timeout_ms::text, true),
        -- Scopes differ in size by orders of magnitude. A plan made for the average one would sort
        -- a whole large one for every page, so every query gets one fixed plan on an index.
        set_config('plan_cache_mode', 'force_generic_plan', true),
        set_config('enable_seqscan', 'off', true),
        set_config('enable_bitmapscan', 'off', true),
        set_config('enable_sort', 'off', true),
        set_config('jit', 'off', true),
        -- A function's result above this size would go through a temporary file.
        set_config('work_mem', '256MB', true)
    ) IS NOT NULL;
END
$$;

-- `Row::bytes`.
CREATE FUNCTION scoped_recall.size(content bytea, metadata bytea, tools bytea) RETURNS integer
LANGUAGE sql IMMUTABLE
AS $$ SELECT length(content) + coalesce(length(metadata), 0) + coalesce(length(tools), 0) $$;

-- The LIMIT forces one probe for each id, instead of a scan of the scope. Pass it no subquery, or
-- the planner cannot inline it and plans it again for every call.
CREATE FUNCTION scoped_recall.named(number bigint, ids bytea[]) RETURNS SETOF scoped_recall.memories
LANGUAGE sql STABLE
AS $$
    SELECT m.* FROM unnest(ids) wanted (id),
    LATERAL (SELECT * FROM scoped_recall.memories m WHERE m.scope = number AND m.id = wanted.id LIMIT 1) m
$$;

-- Fetches what `Synced::choose` may ask for. For each level that has memories, that is its head.
-- If the held revision is a little behind, it is also the log since then, and the changed memories
-- up to the one that takes them past `max_bytes`.
CREATE FUNCTION scoped_recall.sync(keys bytea[], held_sequences bigint[], max_changes bigint, max_bytes bigint)
RETURNS TABLE (level integer, head scoped_recall.head_row, entry scoped_recall.log_row, memory scoped_recall.memory_row)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    stored record;
    changed bytea[];
    total bigint;
BEGIN
    FOR n IN 1 .. cardinality(keys) LOOP
        SELECT h.scope, h.sequence, h.token, h.rows, h.bytes, h.unembedded INTO stored
        FROM scoped_recall.heads h WHERE h.key = keys[n];
        CONTINUE WHEN NOT FOUND;
        level := n - 1;
        head := (stored.sequence, stored.token, stored.rows, stored.bytes, stored.unembedded);
        RETURN NEXT;
        head := NULL;
        CONTINUE WHEN (stored.sequence - held_sequences[n] BETWEEN 1 AND max_changes) IS NOT TRUE;

        changed := '{}';
        FOR entry IN SELECT l.sequence, l.token, l.ids FROM scoped_recall.log l
                     WHERE l.scope = stored.scope AND l.sequence >= held_sequences[n] ORDER BY l.sequence LOOP
            RETURN NEXT;
            changed := changed || entry.ids;
        END LOOP;
        entry := NULL;

        changed := ARRAY(SELECT DISTINCT unnest(changed));
        total := 0;
        FOR memory IN SELECT * FROM scoped_recall.named(stored.scope, changed) LOOP
            RETURN NEXT;
            total := total + scoped_recall.size(memory.text, memory.metadata, memory.tools);
            EXIT WHEN total > max_bytes;
        END LOOP;
        memory := NULL;
    END LOOP;
END
$$;

-- Fetches what `Changed::since` may ask for: the head, one page of the log, and the next entry's base.
CREATE FUNCTION scoped_recall.changed(scope_key bytea, held_sequence bigint, max_changes bigint)
RETURNS TABLE (head scoped_recall.head_row, entry scoped_recall.log_row)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    number bigint;
BEGIN
    SELECT h.scope, h.sequence, h.token, h.rows, h.bytes, h.unembedded
    INTO number, head.sequence, head.token, head.rows, head.bytes, head.unembedded
    FROM scoped_recall.heads h WHERE h.key = scope_key;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    RETURN NEXT;
    head := NULL;
    FOR entry IN SELECT l.sequence, l.token, CASE WHEN l.sequence < held_sequence + max_changes THEN l.ids ELSE '{}' END
                 FROM scoped_recall.log l WHERE l.scope = number AND l.sequence >= held_sequence ORDER BY l.sequence LOOP
        RETURN NEXT;
        EXIT WHEN entry.base_sequence >= held_sequence + max_changes;
    END LOOP;
END
$$;

-- One page of a `Scan`. If a further memory counts, a row of NULLs follows the page.
--
-- The range is `Named` if there are ids, `Latest` if there is an episode, and otherwise `Written`.
-- `bound` is the position to start after, or for `Latest` the order to start before.
CREATE FUNCTION scoped_recall.scan(
    scope_key bytea, ids bytea[], of_kind smallint, of_episode bytea, bound bigint,
    live_at bigint, vectors boolean, max_rows bigint, max_bytes bigint
) RETURNS SETOF scoped_recall.memory_row
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    number bigint := (SELECT h.scope FROM scoped_recall.heads h WHERE h.key = scope_key);
    candidates refcursor;
    memory scoped_recall.memory_row;
    taken bigint := 0;
    total bigint := 0;
BEGIN
    IF ids IS NOT NULL THEN
        OPEN candidates NO SCROLL FOR SELECT * FROM scoped_recall.named(number, ids) m
            WHERE m.position > bound ORDER BY m.position;
    ELSIF of_episode IS NOT NULL THEN
        OPEN candidates NO SCROLL FOR SELECT * FROM scoped_recall.memories m
            WHERE m.scope = number AND m.kind = of_kind AND m.episode = of_episode
              AND m.ordinal <= coalesce(bound - 1, 9223372036854775807) ORDER BY m.ordinal DESC;
    ELSIF of_kind IS NOT NULL THEN
        OPEN candidates NO SCROLL FOR SELECT * FROM scoped_recall.memories m
            WHERE m.scope = number AND m.kind >= 0 AND m.kind = of_kind AND m.position > bound ORDER BY m.position;
    ELSE
        OPEN candidates NO SCROLL FOR SELECT * FROM scoped_recall.memories m
            WHERE m.scope = number AND m.position > 0 AND m.position > bound ORDER BY m.position;
    END IF;
    LOOP
        FETCH candidates INTO memory;
        EXIT WHEN NOT FOUND;
        CONTINUE WHEN memory.expires_at <= live_at;
        IF taken > 0 AND (taken >= max_rows OR total >= max_bytes) THEN
            RETURN NEXT NULL;
            EXIT;
        END IF;
        IF NOT vectors THEN
            memory.model := NULL;
            memory.vector := NULL;
        END IF;
        RETURN NEXT memory;
        taken := taken + 1;
        total := total + scoped_recall.size(memory.text, memory.metadata, memory.tools);
    END LOOP;
    CLOSE candidates;
END
$$;

-- The answer to a `Selection`: the head, then memories and episodes, some of which may repeat.
CREATE FUNCTION scoped_recall.selected(
    scope_key bytea, ids bytea[], digests bytea[], of_topic bytea,
    contents_kind smallint, contents_name bytea, episode_kinds smallint[], episode_names bytea[]
) RETURNS TABLE (head scoped_recall.head_row, episode_head scoped_recall.episode_row, memory scoped_recall.memory_row)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    number bigint;
BEGIN
    SELECT h.scope, h.sequence, h.token, h.rows, h.bytes, h.unembedded
    INTO number, head.sequence, head.token, head.rows, head.bytes, head.unembedded
    FROM scoped_recall.heads h WHERE h.key = scope_key;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    RETURN NEXT;
    head := NULL;

    IF cardinality(ids) > 0 THEN
        FOR memory IN SELECT * FROM scoped_recall.named(number, ids) LOOP
            RETURN NEXT;
            IF memory.episode IS NOT NULL THEN
                episode_kinds := episode_kinds || memory.kind;
                episode_names := episode_names || memory.episode;
            END IF;
        END LOOP;
        memory := NULL;
    END IF;
    -- Each ORDER BY is there to name the index.
    IF cardinality(digests) > 0 THEN
        RETURN QUERY SELECT head, episode_head, ROW(m.*)::scoped_recall.memory_row
            FROM unnest(digests) wanted (digest), LATERAL (SELECT * FROM scoped_recall.memories m
                WHERE m.scope = number AND m.digest = wanted.digest ORDER BY m.position) m;
    END IF;
    IF of_topic IS NOT NULL THEN
        RETURN QUERY SELECT head, episode_head, ROW(m.*)::scoped_recall.memory_row FROM scoped_recall.memories m
            WHERE m.scope = number AND m.topic = of_topic ORDER BY m.position;
    END IF;
    IF contents_name IS NOT NULL THEN
        RETURN QUERY SELECT head, episode_head, ROW(m.*)::scoped_recall.memory_row FROM scoped_recall.memories m
            WHERE m.scope = number AND m.kind = contents_kind AND m.episode = contents_name ORDER BY m.ordinal;
        episode_kinds := episode_kinds || contents_kind;
        episode_names := episode_names || contents_name;
    END IF;

    FOR n IN 1 .. cardinality(episode_names) LOOP
        SELECT * INTO episode_head FROM scoped_recall.episodes e
        WHERE e.scope = number AND e.kind = episode_kinds[n] AND e.name = episode_names[n];
        IF FOUND THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END
$$;

CREATE FUNCTION scoped_recall.latest_episodes(
    scope_key bytea, of_kind smallint, live_at bigint, before_time bigint, before_position bigint, max_rows bigint
) RETURNS SETOF scoped_recall.episode_row
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    RETURN QUERY SELECT * FROM scoped_recall.episodes e
        WHERE e.scope = (SELECT h.scope FROM scoped_recall.heads h WHERE h.key = scope_key)
          AND e.kind = of_kind AND e.position > 0 AND (e.updated_at, e.position) < (before_time, before_position)
          AND (e.expires_at IS NULL OR e.expires_at > live_at)
        ORDER BY e.updated_at DESC, e.position DESC LIMIT max_rows;
END
$$;

CREATE FUNCTION scoped_recall.heads_within(top bytea, after bytea, max_rows bigint)
RETURNS TABLE (path bytea, sequence bigint, token bytea, rows bigint, bytes bigint, unembedded bigint)
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    IF top IS NULL THEN
        RETURN QUERY SELECT h.path, h.sequence, h.token, h.rows, h.bytes, h.unembedded
            FROM scoped_recall.heads h WHERE h.key > after ORDER BY h.key LIMIT max_rows;
    ELSE
        RETURN QUERY SELECT h.path, h.sequence, h.token, h.rows, h.bytes, h.unembedded
            FROM scoped_recall.lineage l, LATERAL (SELECT * FROM scoped_recall.heads h WHERE h.scope = l.scope LIMIT 1) h
            WHERE l.ancestor = top AND l.key > after ORDER BY l.key LIMIT max_rows;
    END IF;
END
$$;

CREATE FUNCTION scoped_recall.copies(origin_key bytea) RETURNS TABLE (path bytea, id bytea)
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    RETURN QUERY SELECT (SELECT h.path FROM scoped_recall.heads h WHERE h.scope = o.scope), o.id
        FROM scoped_recall.origins o WHERE o.key = origin_key;
END
$$;

CREATE FUNCTION scoped_recall.expired(at_time bigint, max_rows bigint) RETURNS TABLE (path bytea, id bytea)
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    RETURN QUERY SELECT (SELECT h.path FROM scoped_recall.heads h WHERE h.scope = m.scope), m.id
        FROM scoped_recall.memories m WHERE m.expires_at <= at_time ORDER BY m.expires_at LIMIT max_rows;
END
$$;
