-- The memories as a person can read them. The store itself never uses this view.

-- Stored bytes as text. A NUL, which text cannot hold, becomes U+FFFD.
CREATE FUNCTION scoped_recall.as_text(stored bytea) RETURNS text
LANGUAGE sql STABLE
AS $$
    SELECT convert_from(CASE position(decode('00', 'hex') IN stored)
        WHEN 0 THEN stored
        -- A space after each byte keeps the search from matching halves of two bytes.
        ELSE decode(replace(regexp_replace(encode(stored, 'hex'), '..', E'\\& ', 'g'), '00 ', 'efbfbd'), 'hex')
    END, 'UTF8')
$$;

-- Whole seconds are converted apart from the rest, because a float cannot hold every microsecond.
CREATE FUNCTION scoped_recall.as_time(micros bigint) RETURNS timestamptz
LANGUAGE sql STABLE
AS $$ SELECT to_timestamp(micros / 1000000) + micros % 1000000 * interval '1 microsecond' $$;

CREATE VIEW scoped_recall.readable_memories AS
SELECT scoped_recall.as_text(h.path) AS scope,
       scoped_recall.as_text(m.id) AS id,
       m.position,
       (ARRAY['fact', 'message', 'part'])[m.kind + 1] AS kind,
       scoped_recall.as_text(m.episode) AS episode,
       m.ordinal,
       (ARRAY['user', 'assistant', 'tool'])[m.role + 1] AS role,
       scoped_recall.as_text(m.text) AS text,
       scoped_recall.as_text(m.tools)::json AS tools,
       scoped_recall.as_text(m.topic) AS topic,
       scoped_recall.as_time(m.recorded_at) AS recorded_at,
       scoped_recall.as_time(m.expires_at) AS expires_at,
       scoped_recall.as_text(m.metadata)::json AS metadata,
       scoped_recall.as_text(m.model) AS vector_model,
       scoped_recall.as_text(m.origin_path) AS origin_scope,
       scoped_recall.as_text(m.origin_id) AS origin_id
FROM scoped_recall.memories m JOIN scoped_recall.heads h USING (scope);
