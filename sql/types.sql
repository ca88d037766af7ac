-- Which types have keys.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_types;
SET search_path = test_types, public;

-- Every default B-tree operator class of the core has a codec.
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE FUNCTION has_key(type regtype) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT schottky_key(NULL::%s)', type);
  RETURN true;
EXCEPTION WHEN feature_not_supported THEN RETURN false;
END $$;
SELECT count(*) AS classes, string_agg(opcname, ', ') FILTER (WHERE NOT has_key(coalesce(example::oid, opcintype))) AS without_codec
FROM pg_opclass
LEFT JOIN (VALUES ('anyarray'::regtype, 'int[]'::regtype), ('anyenum', 'mood'), ('anyrange', 'int4range'),
                  ('anymultirange', 'int4multirange'), ('record', 'pg_am')) AS stand_in (polymorphic, example)
  ON opcintype = polymorphic
WHERE opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree') AND opcdefault
  AND opcnamespace = 'pg_catalog'::regnamespace;

-- So has every core type that ORDER BY accepts, and no other.
CREATE FUNCTION sorts(type regtype) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT NULL::%s ORDER BY 1', type);
  RETURN true;
EXCEPTION WHEN undefined_function THEN RETURN false;
END $$;
SELECT typname AS disagrees FROM pg_type
WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype <> 'p' AND sorts(oid) <> has_key(oid);

SELECT schottky_key('{}'::json);
SELECT schottky_key(ARRAY[point(1, 2)]);
SELECT schottky_key(ROW(1, '{}'::json));
SELECT schottky_key(ROW('a'));
CREATE EXTENSION cube;
SELECT schottky_key('(1)'::cube);
DROP EXTENSION cube;

-- A lookalike with an order of its own never passes for a known type.
CREATE TYPE version AS (major int);
CREATE FUNCTION citext_cmp(version, version) RETURNS int IMMUTABLE RETURN btint4cmp(($2).major, ($1).major);
CREATE FUNCTION newer(version, version) RETURNS boolean IMMUTABLE RETURN citext_cmp($1, $2) < 0;
CREATE OPERATOR <<< (LEFTARG = version, RIGHTARG = version, FUNCTION = newer);
CREATE OPERATOR CLASS newest_first DEFAULT FOR TYPE version USING btree
  AS OPERATOR 1 <<<, FUNCTION 1 citext_cmp(version, version);
SELECT schottky_key(ROW(1)::version);
SELECT schottky_key(ARRAY[ROW(1)::version]);

-- A range follows its own operator class.
CREATE TYPE pair AS (a numeric);
CREATE TYPE image_range AS RANGE (subtype = pair, subtype_opclass = record_image_ops);
SELECT schottky_key('empty'::image_range);
CREATE TYPE pattern_range AS RANGE (subtype = text, subtype_opclass = text_pattern_ops);
SELECT schottky_key(pattern_range('B', 'c')) < schottky_key(pattern_range('a', 'c')) AS bytewise;

-- A row of NULLs is a value, and sorts before NULL.
SELECT schottky_key(ROW(NULL)::pair) < schottky_key(NULL::pair) AS present;
