\echo Use "ALTER EXTENSION schottky UPDATE" to load this file. \quit

-- Describing an expression that is a key already

CREATE FUNCTION schottky_describe_key(source text, key text) RETURNS jsonb
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_describe_key
  IS 'the descriptor of an expression that is visibly a key, or NULL';

CREATE FUNCTION schottky_key_query(source text, key text, value text DEFAULT NULL) RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION schottky_key_query IS 'as schottky_query, for an expression that is a key';
