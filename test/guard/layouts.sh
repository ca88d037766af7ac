# shellcheck shell=bash disable=SC2154
# Anyone can write a schottky_layout, and call what is marked internal.

# Each pair of a declared type and a value must give a key or an error. The suite's runner looks
# for crashes as well.
any_layout_any_value() {
  sql <<'SQL'
DO $$
DECLARE
  declared text;
  value text;
BEGIN
  FOREACH declared IN ARRAY ARRAY['pg_am', 'pg_am[]', 'record', 'anyelement', 'anyarray', 'anyenum', '"any"',
    'internal', 'void', 'unknown', 'cstring', 'text', 'int', 'int[]', 'int2vector', 'public.mood',
    'public.days', 'public.schottky_field', 'public.schottky_layout', 'public.schottky_uint8_t'] LOOP
    FOREACH value IN ARRAY ARRAY['s', 'ROW(s)', 'ARRAY[s]', 'd', 'ARRAY[d]', 'mood', 'n', 'NULL', '''1''', '''{}''::int[]'] LOOP
      BEGIN
        EXECUTE format('SELECT schottky_key(%L::schottky_layout, %s) FROM days AS d, (SELECT 1 AS n OFFSET 0) AS s',
                       declared, value);
      EXCEPTION WHEN internal_error THEN
        RAISE '% as %: %', value, declared, SQLERRM;
      WHEN OTHERS THEN
      END;
    END LOOP;
  END LOOP;
END $$;
SQL
  refused_with 42804 "SELECT schottky_key('pg_am'::schottky_layout, s) FROM (SELECT 1 OFFSET 0) AS s"
}
guard_check "no layout and value crash the planner" any_layout_any_value

layout_outlives_its_type() {
  sql -c "CREATE TYPE doomed AS ENUM ('a')" \
    -c "CREATE VIEW written AS SELECT schottky_key('public.doomed'::schottky_layout, NULL)" -c 'DROP TYPE doomed'
  restores
  refused_with 42704 'TABLE written'
}
guard_check "a layout whose type is dropped can be dumped and restored" layout_outlives_its_type

internal_calls() {
  local call
  for call in 'schottky_ddl_start()' 'schottky_ddl_end()' 'schottky_key_support(NULL::int)' \
    "schottky_decode_defined(1, '', 'asc', 0)" "schottky_bounds_defined('', 1, 'a'::text, 'asc', '[)')" \
    "schottky_key(''::schottky_layout)" "schottky_key('int; SELECT 1'::schottky_layout, 1)"; do
    refused_with 'ERROR:  [0-9]' 'SET ROLE stranger' "SELECT $call"
  done
}
guard_check "internal functions refuse what they are not for" internal_calls
