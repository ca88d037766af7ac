\echo Use "CREATE EXTENSION schottky" to load this file. \quit

-- Types

CREATE TYPE schottky_field;
CREATE FUNCTION schottky_field_in(cstring) RETURNS schottky_field
  AS 'byteain' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION schottky_field_out(schottky_field) RETURNS cstring
  AS 'byteaout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION schottky_field_recv(internal) RETURNS schottky_field
  AS 'bytearecv' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION schottky_field_send(schottky_field) RETURNS bytea
  AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
-- A domain would not do: ||, CASE and COALESCE would turn it into bytea, to be encoded again.
CREATE TYPE schottky_field (
  INPUT = schottky_field_in, OUTPUT = schottky_field_out,
  RECEIVE = schottky_field_recv, SEND = schottky_field_send, LIKE = bytea);
COMMENT ON TYPE schottky_field IS 'encoded fields, which schottky_key copies as they are';

CREATE CAST (schottky_field AS bytea) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (bytea AS schottky_field) WITHOUT FUNCTION;

CREATE FUNCTION schottky_field_cat(schottky_field, schottky_field) RETURNS schottky_field
  AS 'byteacat' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE OPERATOR || (
  LEFTARG = schottky_field, RIGHTARG = schottky_field, FUNCTION = schottky_field_cat);
COMMENT ON OPERATOR || (schottky_field, schottky_field) IS 'the fields of both, in that order';

CREATE TYPE schottky_ordering;
CREATE FUNCTION schottky_ordering_in(cstring) RETURNS schottky_ordering
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION schottky_ordering_out(schottky_ordering) RETURNS cstring
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION schottky_ordering_recv(internal) RETURNS schottky_ordering
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION schottky_ordering_send(schottky_ordering) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
-- Not collatable, as text is: that would keep postgres_fdw from pushing calls down.
CREATE TYPE schottky_ordering (
  INPUT = schottky_ordering_in, OUTPUT = schottky_ordering_out,
  RECEIVE = schottky_ordering_recv, SEND = schottky_ordering_send, LIKE = bytea);
COMMENT ON TYPE schottky_ordering IS 'the orders of fields, such as "asc, desc nulls last"';

CREATE TYPE schottky_layout;
CREATE FUNCTION schottky_layout_in(cstring) RETURNS schottky_layout
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION schottky_layout_out(schottky_layout) RETURNS cstring
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE TYPE schottky_layout (
  INPUT = schottky_layout_in, OUTPUT = schottky_layout_out, LIKE = bytea);
COMMENT ON TYPE schottky_layout IS 'internal: the fields of a planned call to schottky_key';

CREATE DOMAIN schottky_int1_t AS bigint CHECK (VALUE BETWEEN -128 AND 127);
CREATE DOMAIN schottky_uint1_t AS bigint CHECK (VALUE BETWEEN 0 AND 255);
CREATE DOMAIN schottky_uint2_t AS bigint CHECK (VALUE BETWEEN 0 AND 65535);
CREATE DOMAIN schottky_uint4_t AS bigint CHECK (VALUE BETWEEN 0 AND 4294967295);
CREATE DOMAIN schottky_uint8_t AS numeric
  CHECK (VALUE BETWEEN 0 AND 18446744073709551615 AND VALUE = trunc(VALUE));
CREATE DOMAIN schottky_int16_t AS numeric
  CHECK (VALUE BETWEEN -170141183460469231731687303715884105728
                   AND 170141183460469231731687303715884105727 AND VALUE = trunc(VALUE));

-- Encoding. Nothing here is STRICT, since a NULL has a key too.

CREATE FUNCTION schottky_key_support(internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT;
CREATE FUNCTION schottky_cast_support(internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT;

CREATE FUNCTION schottky_key(VARIADIC "any") RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT schottky_key_support;
COMMENT ON FUNCTION schottky_key IS 'bytes that sort as the arguments do in ORDER BY';

CREATE FUNCTION schottky_asc(value "any") RETURNS schottky_field
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT schottky_cast_support;
COMMENT ON FUNCTION schottky_asc("any") IS 'a field in ASC NULLS LAST order';
CREATE FUNCTION schottky_asc(value "any", nulls schottky_ordering) RETURNS schottky_field
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT schottky_cast_support;
COMMENT ON FUNCTION schottky_asc("any", schottky_ordering) IS 'an ascending field';

CREATE FUNCTION schottky_desc(value "any") RETURNS schottky_field
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT schottky_cast_support;
COMMENT ON FUNCTION schottky_desc("any") IS 'a field in DESC NULLS FIRST order';
CREATE FUNCTION schottky_desc(value "any", nulls schottky_ordering) RETURNS schottky_field
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT schottky_cast_support;
COMMENT ON FUNCTION schottky_desc("any", schottky_ordering) IS 'a descending field';

-- The typed encoders: schottky_int8(value bigint, ordering schottky_ordering DEFAULT 'asc') and
-- its like, then the same for each width domain.
DO $$
DECLARE
  create_encoder CONSTANT text := $create$
    CREATE FUNCTION %1$I(value %2$s, ordering schottky_ordering DEFAULT 'asc')
      RETURNS schottky_field AS 'MODULE_PATHNAME', %3$L LANGUAGE c IMMUTABLE PARALLEL SAFE;
    COMMENT ON FUNCTION %1$I(%2$s, schottky_ordering) IS %4$L $create$;
  name text;
  base text;
  meaning text;
BEGIN
  FOREACH name IN ARRAY ARRAY[
    'bool', 'int2', 'int4', 'int8', 'float4', 'float8', 'numeric', 'money', 'text', 'bpchar',
    'bytea', 'uuid', 'date', 'time', 'timetz', 'timestamp', 'timestamptz', 'interval', 'inet',
    'cidr', 'macaddr', 'macaddr8', 'pg_lsn', 'varbit', 'jsonb']
  LOOP
    EXECUTE pg_catalog.format(create_encoder, 'schottky_' || name, 'pg_catalog.' || name,
                              'schottky_typed_field'::text, 'a field of type ' || name);
  END LOOP;

  FOR name, base, meaning IN VALUES
    ('schottky_int1', 'bigint', 'a signed integer of 1 byte'),
    ('schottky_int16', 'numeric', 'a signed integer of 16 bytes'),
    ('schottky_uint1', 'bigint', 'an unsigned integer of 1 byte'),
    ('schottky_uint2', 'bigint', 'an unsigned integer of 2 bytes'),
    ('schottky_uint4', 'bigint', 'an unsigned integer of 4 bytes'),
    ('schottky_uint8', 'numeric', 'an unsigned integer of 8 bytes')
  LOOP
    EXECUTE pg_catalog.format(create_encoder, name, base, 'schottky_sized_field'::text,
                              'a field that is ' || meaning);
    EXECUTE pg_catalog.format('COMMENT ON DOMAIN %I IS %L', name || '_t', meaning || ', in a key');
  END LOOP;
END
$$;

-- Decoding. It is STABLE because it checks domains and looks up enum labels.

CREATE FUNCTION schottky_decode(key bytea) RETURNS record
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION schottky_decode(bytea) IS 'the values of a key whose fields all ascend';
CREATE FUNCTION schottky_decode(key bytea, ordering schottky_ordering) RETURNS record
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION schottky_decode(bytea, schottky_ordering) IS 'the values of a key';

CREATE FUNCTION schottky_populate_record(base anyelement, key bytea) RETURNS anyelement
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION schottky_populate_record(anyelement, bytea)
  IS 'the values of a key whose fields all ascend, as a row of the type of base';
CREATE FUNCTION schottky_populate_record(base anyelement, key bytea, ordering schottky_ordering)
  RETURNS anyelement AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION schottky_populate_record(anyelement, bytea, schottky_ordering)
  IS 'the values of a key, as a row of the type of base';

-- Scanning

CREATE FUNCTION schottky_prefix_end(prefix bytea) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION schottky_prefix_end
  IS 'the least bytes above all that begin with prefix, or NULL if there are none';

CREATE FUNCTION schottky_index_end(prefix bytea) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION schottky_index_end IS 'internal: where an index scan for a prefix stops';
CREATE FUNCTION schottky_starts_with_support(internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT;
CREATE FUNCTION schottky_starts_with(key bytea, prefix bytea) RETURNS boolean
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
  SUPPORT schottky_starts_with_support;
COMMENT ON FUNCTION schottky_starts_with IS 'whether key begins with prefix; it can use an index';

CREATE FUNCTION schottky_bounds(
    prefix bytea, low "any", high "any", ordering schottky_ordering DEFAULT 'asc',
    bounds text DEFAULT '[)', OUT start bytea, OUT stop bytea)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT schottky_cast_support;
COMMENT ON FUNCTION schottky_bounds
  IS 'the range [start, stop) of keys with this prefix whose next field is between low and high';

-- Checking and describing. source is a relation's name or a SELECT.

CREATE FUNCTION schottky_expression(source text, order_by text) RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_expression IS 'the call to schottky_key that sorts as order_by does';

CREATE FUNCTION schottky_query(source text, order_by text, value text DEFAULT NULL) RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_query
  IS 'a SELECT of each row''s key, value and fields, safe to embed in other SQL';

CREATE FUNCTION schottky_describe(source text, order_by text) RETURNS jsonb
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_describe
  IS 'what must be equal for two keys to be comparable, and its fingerprint';

CREATE FUNCTION schottky_verify(
    source text, order_by text, key text DEFAULT NULL,
    OUT ok boolean, OUT rows bigint, OUT misordered bigint, OUT wrong_ties bigint,
    OUT wrong_decodes bigint, OUT duplicates bigint, OUT longest_key integer, OUT first_fault jsonb)
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION schottky_verify IS 'checks keys against the native ORDER BY';

-- Definitions

CREATE FUNCTION schottky_define(name text, fields text) RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT;
COMMENT ON FUNCTION schottky_define
  IS 'makes typed functions that encode, decode and bound keys with these fields';

CREATE FUNCTION schottky_drop(name text) RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT;
COMMENT ON FUNCTION schottky_drop IS 'drops what schottky_define made';

-- The planner does not inline a function that returns an anonymous record.
CREATE TYPE schottky_span AS (start bytea, stop bytea);
COMMENT ON TYPE schottky_span IS 'the keys from start up to, but not including, stop';
CREATE FUNCTION schottky_bounds_defined(bytea, "any", "any", schottky_ordering, text)
  RETURNS schottky_span AS 'MODULE_PATHNAME', 'schottky_bounds'
  LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT schottky_cast_support;
COMMENT ON FUNCTION schottky_bounds_defined IS 'internal: the body of a defined bounds function';

CREATE FUNCTION schottky_decode_defined(anyelement, bytea, schottky_ordering, regprocedure)
  RETURNS anyelement AS 'MODULE_PATHNAME', 'schottky_populate_record'
  LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION schottky_decode_defined IS 'internal: the body of a defined decode function';

CREATE FUNCTION schottky_list_definitions(
    OUT name text, OUT schema regnamespace, OUT owner regrole, OUT fields text,
    OUT fingerprint text, OUT stale boolean, OUT reason text)
  RETURNS SETOF record AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
CREATE VIEW schottky_definitions AS SELECT * FROM schottky_list_definitions();
COMMENT ON VIEW schottky_definitions IS 'what schottky_define has made, and whether it is stale';
GRANT SELECT ON schottky_definitions TO PUBLIC;

-- The guard against stale keys

CREATE TABLE schottky_premises (subject text NOT NULL, state text NOT NULL);
COMMENT ON TABLE schottky_premises
  IS 'internal: the collations and types that stored keys rest on, as they then were';

CREATE FUNCTION schottky_ddl_start() RETURNS event_trigger AS 'MODULE_PATHNAME' LANGUAGE c;
CREATE FUNCTION schottky_ddl_end() RETURNS event_trigger AS 'MODULE_PATHNAME' LANGUAGE c;
CREATE EVENT TRIGGER schottky_ddl_start ON ddl_command_start EXECUTE FUNCTION schottky_ddl_start();
CREATE EVENT TRIGGER schottky_ddl_end ON ddl_command_end EXECUTE FUNCTION schottky_ddl_end();
-- Also under session_replication_role = replica, which restores and migration tools set.
ALTER EVENT TRIGGER schottky_ddl_start ENABLE ALWAYS;
ALTER EVENT TRIGGER schottky_ddl_end ENABLE ALWAYS;

CREATE FUNCTION schottky_keep_row() RETURNS trigger AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION schottky_keep_row IS 'internal: makes an UPDATE recompute generated columns';
CREATE FUNCTION schottky_refresh(OUT rebuilt text) RETURNS SETOF text
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION schottky_refresh IS 'rebuilds stored keys after ICU or glibc has changed';
REVOKE ALL ON FUNCTION schottky_refresh FROM PUBLIC;
