\echo Use "ALTER EXTENSION schottky UPDATE" to load this file. \quit

-- For schottky-export --follow

CREATE FUNCTION schottky_trace(query text, OUT relation regclass, OUT leaves oid[],
                               OUT identity text[], OUT traced text, OUT match text, OUT shape bigint)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_trace IS 'internal: the table row that each row of a query comes from';

CREATE FUNCTION schottky_shape(query text) RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_shape IS 'internal: the shape that schottky_trace gives';

CREATE FUNCTION schottky_flush_wal(OUT flushed pg_lsn, OUT next_record pg_lsn)
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION schottky_flush_wal IS 'internal: lets a replication stream reach the present';

-- Describing an expression that is a key already

CREATE FUNCTION schottky_describe_key(source text, key text) RETURNS jsonb
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_describe_key
  IS 'the descriptor of an expression that is visibly a key, or NULL';

CREATE FUNCTION schottky_key_query(source text, key text, value text DEFAULT NULL) RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_key_query IS 'as schottky_query, for an expression that is a key';

-- The guard against stale keys

-- Unlike a table, a materialized view is not published, and scripts that empty tables pass it by.
CREATE FUNCTION schottky_list_premises(OUT subject text, OUT state text) RETURNS SETOF record
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_list_premises IS 'internal: the rows of schottky_premises';
LOCK TABLE schottky_premises;
CREATE MATERIALIZED VIEW schottky_premises_new AS SELECT * FROM schottky_list_premises();
DROP TABLE schottky_premises;
ALTER MATERIALIZED VIEW schottky_premises_new RENAME TO schottky_premises;
COMMENT ON MATERIALIZED VIEW schottky_premises
  IS 'internal: the collations and types that stored keys rest on, as they then were';

CREATE FUNCTION schottky_record_dependents() RETURNS void AS 'MODULE_PATHNAME' LANGUAGE c;
SELECT schottky_record_dependents();
DROP FUNCTION schottky_record_dependents(), schottky_keep_row();

CREATE FUNCTION schottky_release(type regtype) RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT;
COMMENT ON FUNCTION schottky_release
  IS 'lets the owner change a type whose keys may be stored where the catalogs do not show them';

CREATE PROCEDURE schottky_refresh_by_table() AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON PROCEDURE schottky_refresh_by_table IS 'as schottky_refresh, with a commit for each table';

-- GRANT ON ALL fails on an object that its role has no privilege for. The refresh checks its caller.
GRANT SELECT ON schottky_premises TO PUBLIC;
GRANT EXECUTE ON FUNCTION schottky_refresh() TO PUBLIC;

-- This keeps them from being sent to a shard that may collate otherwise.
ALTER FUNCTION schottky_text(text, schottky_ordering) SUPPORT schottky_cast_support;
ALTER FUNCTION schottky_bpchar(bpchar, schottky_ordering) SUPPORT schottky_cast_support;
ALTER FUNCTION schottky_jsonb(jsonb, schottky_ordering) SUPPORT schottky_cast_support;

-- A bounds function of 1.0.0 has an unnamed parameter if a field is named low, high or bounds, and
-- its dump does not restore. No DDL can rename a parameter.
DO $$
DECLARE
  called CONSTANT oid :=
    'schottky_bounds_defined(bytea, "any", "any", schottky_ordering, text)'::regprocedure;
  function oid;
  names text[];
  name text;
BEGIN
  FOR function, names IN
    SELECT oid, proargnames FROM pg_catalog.pg_proc
    WHERE oid IN (SELECT objid FROM pg_catalog.pg_depend
                  WHERE classid = 'pg_catalog.pg_proc'::regclass::oid AND refclassid = classid
                    AND refobjid = called)
      AND ''::text = ANY (proargnames) AND pronargs >= 3 AND proargmodes IS NULL
  LOOP
    FOR i IN pg_catalog.cardinality(names) - 2 .. pg_catalog.cardinality(names) LOOP
      CONTINUE WHEN names[i] <> ''::text;
      name := (ARRAY['bounds', 'high', 'low'])[pg_catalog.cardinality(names) - i + 1];
      WHILE name = ANY (names) LOOP name := name || '_'::text; END LOOP;
      names[i] := name;
    END LOOP;
    UPDATE pg_catalog.pg_proc SET proargnames = names WHERE oid = function;
  END LOOP;
END
$$;

-- Definitions, cursors and text prefixes

-- Three functions gain optional parameters, which no DDL can add. Each takes the signature of a
-- model, and so keeps its privileges and the views that call it.
CREATE FUNCTION schottky_define_model(
    name text, fields text DEFAULT NULL, source text DEFAULT NULL, order_by text DEFAULT NULL,
    if_not_exists boolean DEFAULT false, replace boolean DEFAULT false)
  RETURNS void AS 'MODULE_PATHNAME', 'schottky_define' LANGUAGE c;
CREATE FUNCTION schottky_drop_model(
    name text, if_exists boolean DEFAULT false, cascade boolean DEFAULT false)
  RETURNS void AS 'MODULE_PATHNAME', 'schottky_drop' LANGUAGE c;
CREATE FUNCTION schottky_verify_model(
    source text, order_by text DEFAULT NULL, key text DEFAULT NULL, definition text DEFAULT NULL,
    OUT ok boolean, OUT rows bigint, OUT misordered bigint, OUT wrong_ties bigint,
    OUT wrong_decodes bigint, OUT duplicates bigint, OUT longest_key integer, OUT first_fault jsonb)
  AS 'MODULE_PATHNAME', 'schottky_verify' LANGUAGE c;

UPDATE pg_catalog.pg_proc AS old
SET pronargs = model.pronargs, pronargdefaults = model.pronargdefaults,
    proargtypes = model.proargtypes, proallargtypes = model.proallargtypes,
    proargmodes = model.proargmodes, proargnames = model.proargnames,
    proargdefaults = model.proargdefaults, proisstrict = model.proisstrict
FROM pg_catalog.pg_proc AS model, (VALUES
  ('schottky_define(text, text)'::regprocedure::oid,
   'schottky_define_model(text, text, text, text, boolean, boolean)'::regprocedure::oid),
  ('schottky_drop(text)'::regprocedure::oid,
   'schottky_drop_model(text, boolean, boolean)'::regprocedure::oid),
  ('schottky_verify(text, text, text)'::regprocedure::oid,
   'schottky_verify_model(text, text, text, text)'::regprocedure::oid)) AS pair (old_oid, model_oid)
WHERE old.oid = pair.old_oid AND model.oid = pair.model_oid;
DROP FUNCTION schottky_define_model(text, text, text, text, boolean, boolean),
  schottky_drop_model(text, boolean, boolean), schottky_verify_model(text, text, text, text);

CREATE FUNCTION schottky_prefix_bounds(
    prefix bytea, beginning "any", ordering schottky_ordering DEFAULT 'asc')
  RETURNS schottky_span AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION schottky_prefix_bounds(bytea, "any", schottky_ordering)
  IS 'the range [start, stop) of keys with this prefix whose next field has this beginning';

CREATE FUNCTION schottky_prefix_defined(bytea, text, schottky_ordering) RETURNS schottky_span
  AS 'MODULE_PATHNAME', 'schottky_prefix_bounds' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION schottky_prefix_defined(bytea, text, schottky_ordering)
  IS 'internal: the body of a defined prefix function';
CREATE FUNCTION schottky_prefix_defined(bytea, bytea, schottky_ordering) RETURNS schottky_span
  AS 'MODULE_PATHNAME', 'schottky_prefix_bounds' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION schottky_prefix_defined(bytea, bytea, schottky_ordering)
  IS 'internal: the body of a defined prefix function';

CREATE FUNCTION schottky_decode_prefix_defined(anyelement, bytea, schottky_ordering, regprocedure)
  RETURNS anyelement AS 'MODULE_PATHNAME', 'schottky_decode_prefix' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION schottky_decode_prefix_defined(anyelement, bytea, schottky_ordering, regprocedure)
  IS 'internal: the body of a defined decode_prefix function';

CREATE FUNCTION schottky_cursor_defined(bytea, regprocedure) RETURNS text
  AS 'MODULE_PATHNAME', 'schottky_cursor' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION schottky_cursor_defined(bytea, regprocedure)
  IS 'internal: the body of a defined cursor function';
CREATE FUNCTION schottky_from_cursor_defined(text, regprocedure) RETURNS bytea
  AS 'MODULE_PATHNAME', 'schottky_from_cursor' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION schottky_from_cursor_defined(text, regprocedure)
  IS 'internal: the body of a defined from_cursor function';

CREATE FUNCTION schottky_complete_definitions() RETURNS void AS 'MODULE_PATHNAME' LANGUAGE c;
SELECT schottky_complete_definitions();
DROP FUNCTION schottky_complete_definitions();
