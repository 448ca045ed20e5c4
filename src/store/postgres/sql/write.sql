-- The locks and the writes. Each statement in these functions takes a new snapshot, and so sees
-- everything that was committed before its lock was granted.

-- `enter`, for a transaction that writes.
CREATE FUNCTION scoped_recall.enter_to_write(timeout_ms integer) RETURNS boolean
LANGUAGE plpgsql
AS $$
BEGIN
    RETURN concat(
        scoped_recall.enter(timeout_ms),
        -- A process that freezes loses its locks.
        set_config('idle_in_transaction_session_timeout', timeout_ms::text, true),
        -- A commit must reach the disk, whatever the database's default.
        CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END
    ) IS NOT NULL;
END
$$;

-- Takes advisory locks in order, until the end of the transaction, if all of them are free.
CREATE FUNCTION scoped_recall.try_lock(shared bigint[], exclusive bigint) RETURNS boolean
LANGUAGE plpgsql
AS $$
BEGIN
    FOR n IN 1 .. cardinality(shared) LOOP
        IF NOT pg_try_advisory_xact_lock_shared(shared[n]) THEN
            RETURN false;
        END IF;
    END LOOP;
    RETURN pg_try_advisory_xact_lock(exclusive);
END
$$;

-- Like `try_lock`, but queues up to `wait_ms` for each lock. To give up is no error, so the server
-- does not log it.
CREATE FUNCTION scoped_recall.wait_for_lock(shared bigint[], exclusive bigint, wait_ms integer) RETURNS boolean
LANGUAGE plpgsql
AS $$
DECLARE
    usual text := current_setting('lock_timeout');
BEGIN
    IF scoped_recall.try_lock(shared, exclusive) THEN
        RETURN true;
    ELSIF wait_ms = 0 THEN
        RETURN false;
    END IF;
    BEGIN
        PERFORM set_config('lock_timeout', wait_ms::text, true);
        PERFORM pg_advisory_xact_lock_shared(unnest(shared));
        PERFORM pg_advisory_xact_lock(exclusive);
        PERFORM set_config('lock_timeout', usual, true);
        RETURN true;
    EXCEPTION WHEN lock_not_available THEN
        RETURN false;
    END;
END
$$;

-- Validates an optimistic write: locks the scope if it is free, and says whether its revision still
-- has the token that the writer read. NULL stands for a scope with no memories.
CREATE FUNCTION scoped_recall.claim(timeout_ms integer, shared bigint[], exclusive bigint, scope_key bytea, expected bytea)
RETURNS boolean
LANGUAGE plpgsql
AS $$
DECLARE
    present bytea;
BEGIN
    -- Under a stricter default, the snapshot would be older than the lock.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RETURN false;
    END IF;
    IF scoped_recall.enter_to_write(timeout_ms) AND scoped_recall.try_lock(shared, exclusive) THEN
        SELECT h.token INTO present FROM scoped_recall.heads h WHERE h.key = scope_key;
        RETURN present IS NOT DISTINCT FROM expected;
    END IF;
    RETURN false;
END
$$;

-- Carries out an `Update`. A list of records arrives as one array for each column.
CREATE FUNCTION scoped_recall.apply(
    -- The scope and its new head.
    scope_key bytea, scope_path bytea, ancestors bytea[],
    new_sequence bigint, new_token bytea, new_rows bigint, new_bytes bigint, new_unembedded bigint,
    -- The log.
    log_floor bigint, base_sequence bigint, base_token bytea, logged bytea[],
    -- The memories to delete.
    deleted bytea[],
    -- The episodes that change.
    episode_kinds smallint[], episode_names bytea[], episode_positions bigint[], episode_rows bigint[],
    last_orders bigint[], starts bigint[], updates bigint[], episode_expiries bigint[],
    -- The memories to insert, and the keys of their origins.
    positions bigint[], times bigint[], expiries bigint[], new_ids bytea[], names bytea[], texts bytea[],
    metadatas bytea[], models bytea[], vectors bytea[], origin_paths bytea[], origin_ids bytea[],
    kinds smallint[], ordinals bigint[], roles smallint[], tool_calls bytea[], digests bytea[], topics bytea[],
    copy_ids bytea[], copy_keys bytea[]
) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    number bigint;
    was_copy boolean;
BEGIN
    UPDATE scoped_recall.heads
    SET sequence = new_sequence, token = new_token, rows = new_rows, bytes = new_bytes, unembedded = new_unembedded
    WHERE key = scope_key RETURNING scope INTO number;
    IF NOT FOUND THEN
        INSERT INTO scoped_recall.heads (key, sequence, token, rows, path, bytes, unembedded)
        VALUES (scope_key, new_sequence, new_token, new_rows, scope_path, new_bytes, new_unembedded)
        RETURNING scope INTO number;
        INSERT INTO scoped_recall.lineage SELECT unnest(ancestors), scope_key, number;
    END IF;

    IF log_floor > 0 THEN
        DELETE FROM scoped_recall.log WHERE scope = number AND sequence < log_floor;
    END IF;
    IF logged IS NOT NULL THEN
        INSERT INTO scoped_recall.log VALUES (number, base_sequence, base_token, logged);
    END IF;

    FOR n IN 1 .. cardinality(deleted) LOOP
        DELETE FROM scoped_recall.memories WHERE scope = number AND id = deleted[n]
        RETURNING origin_id IS NOT NULL INTO was_copy;
        IF was_copy THEN
            DELETE FROM scoped_recall.origins WHERE scope = number AND id = deleted[n];
        END IF;
    END LOOP;

    FOR n IN 1 .. cardinality(episode_names) LOOP
        DELETE FROM scoped_recall.episodes WHERE scope = number AND kind = episode_kinds[n] AND name = episode_names[n];
        IF episode_rows[n] > 0 THEN
            INSERT INTO scoped_recall.episodes
            VALUES (number, episode_kinds[n], episode_names[n], episode_positions[n], episode_rows[n],
                    last_orders[n], starts[n], updates[n], episode_expiries[n]);
        END IF;
    END LOOP;

    INSERT INTO scoped_recall.memories
    SELECT number, unnest(positions), unnest(times), unnest(expiries), unnest(new_ids), unnest(names), unnest(texts),
           unnest(metadatas), unnest(models), unnest(vectors), unnest(origin_paths), unnest(origin_ids),
           unnest(kinds), unnest(ordinals), unnest(roles), unnest(tool_calls), unnest(digests), unnest(topics);
    IF cardinality(copy_ids) > 0 THEN
        INSERT INTO scoped_recall.origins SELECT number, unnest(copy_ids), unnest(copy_keys);
    END IF;
END
$$;

-- Deletes a scope, with or without its descendants, and counts their memories.
CREATE FUNCTION scoped_recall.erase(scope_key bytea, descendants boolean) RETURNS bigint
LANGUAGE plpgsql
AS $$
DECLARE
    numbers bigint[];
    erased bigint;
BEGIN
    IF descendants THEN
        numbers := ARRAY(SELECT scope FROM scoped_recall.lineage WHERE ancestor = scope_key);
    ELSE
        numbers := ARRAY(SELECT scope FROM scoped_recall.heads WHERE key = scope_key);
    END IF;
    DELETE FROM scoped_recall.heads WHERE scope = ANY (numbers);
    DELETE FROM scoped_recall.lineage WHERE scope = ANY (numbers);
    DELETE FROM scoped_recall.episodes WHERE scope = ANY (numbers);
    DELETE FROM scoped_recall.origins WHERE scope = ANY (numbers);
    DELETE FROM scoped_recall.log WHERE scope = ANY (numbers);
    DELETE FROM scoped_recall.memories WHERE scope = ANY (numbers);
    GET DIAGNOSTICS erased = ROW_COUNT;
    RETURN erased;
END
$$;

-- The other tables know a scope by its number, which stays.
CREATE FUNCTION scoped_recall.rename(old_key bytea, new_key bytea, new_path bytea, ancestors bytea[], new_token bytea)
RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    number bigint;
BEGIN
    UPDATE scoped_recall.heads SET key = new_key, path = new_path, token = new_token
    WHERE key = old_key RETURNING scope INTO STRICT number;
    DELETE FROM scoped_recall.log WHERE scope = number;
    DELETE FROM scoped_recall.lineage WHERE scope = number;
    INSERT INTO scoped_recall.lineage SELECT unnest(ancestors), new_key, number;
END
$$;
