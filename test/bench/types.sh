#!/usr/bin/env bash
# Each family of types, small and large, beside its binary send and receive functions and DuckDB.
# TYPES is a pattern that picks some of them.
source test/bench/lib.bash

program kinds_bench
# Otherwise malloc returns large blocks to the system after every row, and page faults hide the rest.
export MALLOC_TRIM_THRESHOLD_=1000000000 MALLOC_MMAP_THRESHOLD_=30000000
bench_database types
sql -c 'CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION isn; CREATE EXTENSION ltree' \
  -c "CREATE TYPE mood AS ENUM ('calm', 'glad', 'low', 'sad', 'tense', 'tired'); CREATE TYPE pair AS (n int, label text)" \
  -c 'CREATE FUNCTION text_form(number ean13) RETURNS text RETURN number::text' \
  -c "CREATE FUNCTION word(seed bigint) RETURNS text RETURN left(md5(seed::text), 3 + (hashint8(seed) & 7))"

# measure NAME ROWS EXPRESSION: loads values, one in twenty NULL, and sets the five times.
measure() {
  local type send
  sql -c "DROP TABLE IF EXISTS t, holder; SELECT setseed(0.2)" >/dev/null \
    -c "CREATE UNLOGGED TABLE t WITH (toast_tuple_target = 8160) AS SELECT CASE WHEN random() > 0.05 OR $2 <= 3000 THEN $3 END AS v FROM generate_series(1, $2::bigint) AS i"
  IFS='|' read -r type send < <(sql -c "SELECT format_type(atttypid, -1), typsend FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
                                         WHERE attrelid = 't'::regclass AND attname = 'v'")
  # isn has no binary form, so its text form stands in.
  [[ $send != - ]] || send=text_form
  sql -c "CREATE TABLE holder (v $type); DROP TABLE IF EXISTS forms" \
    -c "CREATE UNLOGGED TABLE forms (key bytea, sent bytea) WITH (toast_tuple_target = 8160); ALTER TABLE forms ALTER key SET STORAGE EXTERNAL, ALTER sent SET STORAGE EXTERNAL" \
    -c "INSERT INTO forms SELECT schottky_key(v), $([[ $send == text_form ]] && echo NULL || echo "$send(v)") FROM t" -c 'VACUUM FREEZE t, forms'
  read -r encode sending < <(cost t v 'schottky_key(v)' "$send(v)")
  decode='' receiving=''
  [[ $1 == tsquery || $1 == isn ]] || read -r decode receiving < <(cost forms sent \
    'schottky_populate_record(NULL::holder, key)' 'receive_row(NULL::holder, sent)')
}

# report LABEL KIND DUCKDB_TYPE
report() {
  local peer=$sending peer_name=send encoding decoding targets=(1 1)
  # Send and receive only copy these types, where a key must escape or lower-case them.
  case $1 in
    'bytea, large') targets=(0.4 1) ;;
    'varbit, large') targets=(0.6 0.8) ;;
    'citext, large') targets=(0.8 1) ;;
  esac
  versus "$1: schottky_key, against send" "$sending" "$encode" at-least "${targets[0]}"
  [[ -z $decode ]] || versus "$1: decoding, against receive" "$receiving" "$decode" at-least "${targets[1]}"
  if [[ -n $3 ]]; then
    sql -c "\\copy (SELECT to_jsonb(t) FROM t) TO '$SCRATCH/t.json' (FORMAT csv, QUOTE E'\\001', DELIMITER E'\\002')"
    peer_name=DuckDB
    peer=$(duckdb_cost "CREATE TABLE t AS FROM read_json('$SCRATCH/t.json', columns = {v: '$3'})" 'count(v)' \
      "create_sort_key(v, 'ASC NULLS LAST')")
    versus "$1: schottky_key, against DuckDB" "$peer" "$encode"
  fi
  if [[ -n $2 ]]; then
    read -r encoding decoding < <(sql -c "SELECT encode(key, 'hex') FROM forms" | "$PROGRAMS/kinds_bench" "$2")
    versus "$1: C++ encoding, against $peer_name" "$peer" "$encoding" at-least 1
    versus "$1: C++ decoding, against receive" "$receiving" "$decoding" at-least 1
  fi
}

# A value may have $N parts: 3 in a small one, and 100 in a large one.
while IFS='|' read -r name kind duckdb_type expression; do
  [[ $name =~ ^(${TYPES:-.*})$ ]] || continue
  expression=${expression//EACH/FROM generate_series(i, i + \$N - 1) AS j}
  measure "$name" 100000 "${expression//\$N/3}"
  report "$name" "$kind" "$duckdb_type"
  [[ $expression == *"\$N"* ]] || continue

  measure "$name" 3000 "${expression//\$N/100}"
  report "$name, large" "$kind" "$duckdb_type"

  # Both of these are toasted, as far as the type allows, so that does not pass for growth.
  parts=$([[ $name == oidvector || $name == tsquery ]] && echo 20 || echo 1500)
  measure "$name" 50 "${expression//\$N/$parts}"
  large="$encode + ${decode:-0}"
  measure "$name" 8 "${expression//\$N/${parts}0}"
  figure "$name: time at ten times the size, over ten" \
    "$(awk "BEGIN { print ($encode + ${decode:-0}) / 10 / ($large) }")" at-most 2
done <<'TYPES'
bigint|Int64|BIGINT|(random() * 1e12)::bigint
float8|Float64|DOUBLE|random() - 0.5
timestamptz|Timestamp|TIMESTAMPTZ|now() + random() * interval '1 year'
interval|Interval|INTERVAL|make_interval(days => (random() * 900)::int, secs => (random() * 3000)::int)
uuid|Uuid|UUID|md5(i::text)::uuid
inet|IpPrefix||inet '0.0.0.0' + (random() * 4e9)::bigint
enum|||(enum_range(NULL::mood))[1 + (random() * 5)::int]
isn|||('400' || lpad(i::text, 9, '0') || '?')::ean13
numeric|Decimal||(SELECT string_agg((hashint8(j) & 511)::text, '') || '.25' EACH)::numeric
text|Bytes|VARCHAR|(SELECT string_agg(word(j), ' ') EACH)
citext|||(SELECT string_agg(upper(word(j)), ' ') EACH)::citext
bytea|Bytes||(SELECT string_agg(int8send(hashint8extended(j, 0)), '') EACH)
varbit|BitString||(SELECT string_agg(hashint8(j)::bit(30)::text, '') EACH)::varbit
int array|Array<Int32>|INTEGER[]|ARRAY(SELECT hashint8(j) & 1048575 EACH)
text array|Array<String>|VARCHAR[]|ARRAY(SELECT word(j) EACH)
oidvector|||(SELECT string_agg((hashint8(j) & 65535)::text, ' ') EACH)::oidvector
record|Tuple|STRUCT(n INTEGER, label VARCHAR)|ROW(hashint8(i), (SELECT string_agg(word(j), ' ') EACH))::pair
range|Range||int4range(i::int, i::int + 1 + (random() * 100)::int)
multirange|Multirange||(SELECT range_agg(int4range(10 * j::int, 10 * j::int + 5)) EACH)
jsonb|||(SELECT jsonb_object_agg(word(j) || j, jsonb_build_array(j, word(-j), j % 2 = 0)) EACH)
tsvector|||(SELECT string_agg(word(j) || ':' || j - i + 1, ' ') EACH)::tsvector
tsquery|||(SELECT string_agg(word(j), ' & ') EACH)::tsquery
ltree|||(SELECT string_agg(word(j), '.') EACH)::ltree
hstore|||(SELECT hstore(array_agg(word(j) || j), array_agg(word(-j))) EACH)
TYPES
