-- What scripts/soak runs. The statements in these functions keep their plans between calls.
SET client_min_messages = warning;

-- Whoever holds it shared sees no change of types, and so knows what each key must be.
CREATE TABLE gate();
CREATE TABLE memory(pid int, second float8, kilobytes int);

CREATE FUNCTION rebuild() RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  LOCK gate;
  DROP EXTENSION IF EXISTS schottky CASCADE;
  DROP TABLE IF EXISTS events;
  DROP TYPE IF EXISTS mood, pair, event_key_fields CASCADE;
  CREATE EXTENSION schottky;
  CREATE TYPE mood AS ENUM ('low', 'high');
  CREATE TYPE pair AS (id int);
  CREATE TABLE events AS
    SELECT id, 'high'::mood AS mood, ROW(id)::pair AS pair, md5(id::text) COLLATE linguistic AS note,
           jsonb_build_object('id', id, 'tags', ARRAY['a', 'é']) AS document
    FROM generate_series(1, 50) id;
  CREATE INDEX ON events (schottky_key(schottky_desc(note), id));
  PERFORM schottky_define('event_key', 'id bigint DESC, note text COLLATE linguistic, document jsonb');
END $$;

-- Each change gives the values in `events` other keys.
CREATE FUNCTION alter_types() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  LOCK gate;
  PERFORM schottky_release('mood'), schottky_release('pair');
  IF random() < 0.5 THEN
    EXECUTE format('ALTER TYPE mood ADD VALUE %L BEFORE ''high''', gen_random_uuid());
  ELSIF EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'pair'::regclass AND attname = 'extra') THEN
    ALTER TYPE pair DROP ATTRIBUTE extra;
  ELSE
    ALTER TYPE pair ADD ATTRIBUTE extra text;
  END IF;
END $$;

CREATE FUNCTION check_keys() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  high bytea = '\x00' || int4send((SELECT count(*)::int - 1 FROM pg_enum WHERE enumtypid = to_regtype('mood')));
  extra bytea = coalesce((SELECT '\x01'::bytea FROM pg_attribute
                          WHERE attrelid = to_regclass('pair') AND attname = 'extra'), '');
BEGIN
  ASSERT schottky_key('high'::mood) = high, 'the key of an enum constant is stale';
  ASSERT (SELECT bool_and(schottky_key(mood) = high) FROM events), 'the key of an enum is stale';
  -- As text, since keys of different types cannot be compared.
  ASSERT (SELECT bool_and(schottky_key(pair)::text = schottky_key(schottky_key(id) || extra)::text) FROM events),
    'the key of a composite is stale';
  ASSERT (SELECT bool_and(m = mood AND p = pair)
          FROM events, schottky_decode(schottky_key(mood, pair)) AS (m mood, p pair)),
    'a decoder is stale';
  ASSERT (SELECT bool_and((d.id, d.note, d.document) = (e.id, e.note, e.document))
          FROM events e, event_key_decode(event_key(e.id, e.note, e.document)) d),
    'a definition does not decode its keys';
  ASSERT ARRAY(SELECT id FROM events ORDER BY schottky_key(schottky_desc(note), id))
       = ARRAY(SELECT id FROM events ORDER BY note DESC, id), 'keys are out of order';
  BEGIN
    PERFORM event_key_decode(substr(event_key(id, note, document), 1, 60)) FROM events;
    RAISE 'a key that is cut short was decoded';
  EXCEPTION WHEN invalid_binary_representation THEN
    NULL;
  END;
END $$;

CREATE FUNCTION work() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  LOCK gate IN ACCESS SHARE MODE;
  PERFORM check_keys();
  -- What the process has from malloc, so that ICU's memory counts too.
  INSERT INTO memory SELECT pg_backend_pid(), extract(epoch FROM now()),
    substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')::int;
END $$;

-- Types change in mid-statement here. Any error may come of that, but no crash.
CREATE FUNCTION race() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM check_keys();
EXCEPTION WHEN OTHERS OR assert_failure THEN
  NULL;
END $$;

CREATE FUNCTION cancel() RETURNS bigint
  RETURN (SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE application_name = 'victim');

-- The most that a backend's peak grew from the first half of its life to the second.
CREATE VIEW growth AS
  SELECT max(later - earlier) AS kilobytes FROM (
    SELECT max(kilobytes) FILTER (WHERE half = 1) AS earlier, max(kilobytes) AS later
    FROM (SELECT *, ntile(2) OVER (PARTITION BY pid ORDER BY second) AS half FROM memory) halves
    GROUP BY pid) peaks;
