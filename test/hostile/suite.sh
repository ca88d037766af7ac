#!/usr/bin/env bash
# Damaged keys, forged keys and values past the limits, on a server whose memory is capped.
# For a longer run, set HOSTILE_SCALE and HOSTILE_SEED.
source test/lib.sh
source test/differential/samples.sh

scale=${HOSTILE_SCALE:-1}
seed=${HOSTILE_SEED:-1}

cluster_create capped
(
  # AddressSanitizer reserves terabytes of address space.
  [[ ${EXTRA_CXXFLAGS:-} == *sanitize=address* ]] || ulimit -v $((800 * 1024))
  cluster_start capped "-c shared_buffers=32MB -c statement_timeout=$((60 * scale))s"
)
export PGHOST=$SCRATCH/capped

# mutation_database NAME [CREATE DATABASE OPTIONS]
mutation_database() {
  sample_database "$@"
  sql -f test/differential/compare.sql -f test/hostile/mutate.sql
}

# Both outcomes must be common, or the mutations show little.
mutate() {
  sql -c 'TRUNCATE verdicts'
  seeded "$seed" "CALL $1"
  same t "$(sql -c 'SELECT sum(decoded) / sum(tried) BETWEEN 0.05 AND 0.95 FROM verdicts')"
  sql -c 'SELECT sum(tried) FROM verdicts' >>"$SCRATCH/mutants"
}

forgeries_are_refused() {
  sql -f test/hostile/forge.sql
  same "" "$(sql -c "SELECT type, fault, of_valid, of_forged
    FROM forgeries, outcome(valid, type) of_valid, outcome(forged, type) of_forged
    WHERE of_valid <> '00000' OR of_forged <> state")"
}

# refused SQLSTATE MESSAGE [PSQL ARGUMENT...]
refused() { fails_with "ERROR:  $1: [^:]*$2" sql -v VERBOSITY=verbose "${@:3}"; }

# nested_rows DEPTH: an expression whose type has that many levels, the innermost included.
nested_rows() { sql -c "SELECT repeat('ROW(', $1 - 1) || 1 || repeat(')', $1 - 1)"; }

types_nest_64_deep() {
  sql -c 'CREATE DOMAIN level1 AS int'
  sql <<<"SELECT format('CREATE TYPE level%s AS (a level%s)', n + 1, n) FROM generate_series(1, 64) n \\gexec"
  same "$(sql -c "SELECT schottky_key($(nested_rows 64))")" "$(sql -c "SELECT schottky_key(a)
    FROM schottky_decode(schottky_key($(nested_rows 64))) AS (a level64)")"
  refused 54000 'too complex' -c 'SELECT schottky_key(NULL::level65)'
  refused 54000 'too complex' -c "SELECT * FROM schottky_decode('\\x01') AS (a level65)"
  refused 54000 'too complex' -c "SELECT schottky_key($(nested_rows 65))"
}

# wide_type NAME COLUMNS TYPE
wide_type() { sql -c "CREATE TYPE $1 AS ($(seq -s , -f "c%g $3" "$2"))"; }

types_have_100000_parts() {
  wide_type wide 368 int
  wide_type widest 271 wide # 1 + 271 * 369 parts
  same '\x01' "$(sql -c 'SELECT schottky_key(NULL::widest)')"
  refused 54000 'too complex' -c 'SELECT schottky_key(NULL::widest[])'
}

documents_nest_as_the_stack_allows() {
  # A tsquery cannot be toasted, so only an array can hold a large one.
  sql -c "CREATE TABLE deep AS SELECT (repeat('[', 4000) || repeat(']', 4000))::jsonb AS document,
                                      ARRAY[(repeat('a & ', 8000) || 'a')::tsquery] AS query"
  same 't|t' "$(sql -c "SELECT document = decoded, length(schottky_key(query)) > 1000
    FROM CAST(repeat('[', 1000) || repeat(']', 1000) AS jsonb) document,
         CAST(repeat('a & ', 1000) || 'a' AS tsquery) query,
         schottky_decode(schottky_key(document)) AS (decoded jsonb)")"
  local column
  for column in document query; do
    refused 54001 'stack depth' -c "SET max_stack_depth = '100kB'" -c "SELECT schottky_key($column) FROM deep"
  done
  refused 54001 'stack depth' -c "SELECT * FROM schottky_decode(
    schottky_key(decode(repeat('0702', 1000000) || '02', 'hex'))) AS (a jsonb)"
}

# Each level of ranges adds three bytes for each zero, so a few megabytes ask for over a gigabyte.
keys_are_under_a_gigabyte() {
  refused 54000 'longer than the limit' -c "DO \$\$
    DECLARE
      nest record;
      subtype text = 'bytea';
    BEGIN
      SELECT decode(repeat('00', 9000000), 'hex') AS value INTO nest;
      FOR level IN 1..40 LOOP
        EXECUTE format('CREATE TYPE span%s AS RANGE (subtype = %s)', level, subtype);
        EXECUTE format('SELECT span%s(value, NULL) AS value FROM unnest(ARRAY[\$1]) AS (value %s)',
                       level, subtype) INTO nest USING nest;
        subtype = 'span' || level;
      END LOOP;
      PERFORM schottky_key(nest.value);
    END \$\$"
}

# collated_text_has_a_limit COLLATION OPTIONS
collated_text_has_a_limit() {
  sql -c "CREATE COLLATION $1 ($2)"
  local key="SELECT length(schottky_key(repeat('a', \$1) COLLATE $1)) > \$1"
  same t "$(sql -c "PREPARE key(int) AS $key" -c 'EXECUTE key(1 << 24)')"
  refused 54000 'longer than the limit' -c "PREPARE key(int) AS $key" -c 'EXECUTE key((1 << 24) + 1)'
}

# cancelled MESSAGE QUERY: a call that fails with the message at its very end must not get so far
# under a timeout. The first run leaves its large argument in the plan, so only the call is timed.
cancelled() {
  fails_with "$1.*statement timeout" sql -v ON_ERROR_STOP=0 -c "PREPARE call AS $2" -c 'EXECUTE call' \
    -c 'SET statement_timeout = 3' -c 'EXECUTE call'
}

# answers_timeout TYPE VALUE
answers_timeout() {
  sql -c 'DROP FUNCTION IF EXISTS large' -c "CREATE FUNCTION large() RETURNS $1 IMMUTABLE RETURN $2" \
    -c 'DROP TABLE IF EXISTS one_field' -c "CREATE TABLE one_field(value $1)"
  cancelled 'NULL schottky_field' 'SELECT schottky_key(large(), (SELECT NULL::schottky_field))'
  cancelled 'left over' "SELECT schottky_populate_record(NULL::one_field, schottky_key(large()) || '\\x00')"
}

mutation_database hostile
check "damaged keys of scalars" mutate "mutate_scalars($((1500 * scale)), false)"
check "damaged keys of containers" mutate "mutate_containers($((1500 * scale)))"
check "damaged keys of random types" mutate "mutate_nested($((80 * scale)), 300, false)"
check "forged keys" forgeries_are_refused

check "types nest 64 deep" types_nest_64_deep
check "types have 100,000 parts" types_have_100000_parts
check "documents nest as deep as the stack allows" documents_nest_as_the_stack_allows
check "keys are under a gigabyte" keys_are_under_a_gigabyte
check "a long array answers a timeout" answers_timeout 'numeric[]' "array_fill(1.5, '{2000000}')"
check "a long jsonb answers a timeout" answers_timeout jsonb "('[' || repeat('1,', 1500000) || '1]')::jsonb"
check "a long multirange answers a timeout" answers_timeout int8multirange \
  "(SELECT range_agg(int8range(n, n + 1)) FROM generate_series(1, 400000, 2) n)"

if need_locales en_US.UTF-8; then
  check "glibc text has a limit" collated_text_has_a_limit glibc "locale = 'en_US.UTF-8'"
else
  skip "glibc text has a limit" "no locale sources"
fi

if server_has_icu; then
  check "ICU text has a limit" collated_text_has_a_limit icu "provider = icu, locale = 'und'"
  mutation_database collated "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"
  check "damaged keys of collated text" mutate "mutate_scalars($((1500 * scale)), true)"
  check "damaged keys of collated random types" mutate "mutate_nested($((30 * scale)), 300, true)"
else
  skip "damaged keys with collation weights" "the server has no ICU"
fi

echo "    $(awk '{ sum += $1 } END { print sum }' "$SCRATCH/mutants") damaged keys, with seed $seed"
cluster_stop capped
