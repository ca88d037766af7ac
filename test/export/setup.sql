-- The rows that the exporter's tests use.
SELECT setseed(0.5);

CREATE TABLE events AS
SELECT nullif((random() * 20)::bigint - 5, 7) AS account,
       timestamptz '2030-01-01' + nullif((random() * 50)::int, 3) * interval '1 day 1 microsecond' AS at,
       (ARRAY['', 'Ada', 'ada', 'é', E'tab\t', E'line\n\\', '[1,5]', NULL])[1 + (random() * 7)::int]
         COLLATE "C" AS name,
       id,
       decode(substr(md5(id::text), 1, id % 17 * 2), 'hex') AS payload
FROM generate_series(1, 3000) AS id;

CREATE TABLE numbers AS SELECT id FROM generate_series(1, 3000) AS id;
ALTER TABLE numbers ADD PRIMARY KEY (id);
ANALYZE;

-- A value that, well into the stream, waits for whoever holds advisory lock 1.
CREATE FUNCTION gated(id int) RETURNS text STABLE LANGUAGE plpgsql AS $$
BEGIN
  IF id = 2900 THEN PERFORM pg_advisory_xact_lock_shared(1); END IF;
  RETURN repeat(md5(id::text), 16);
END $$;
