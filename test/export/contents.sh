# shellcheck shell=bash
# What an export holds, and what it may replace, in every store.

order_and_scans() {
  local start stop
  [[ $(events 2>&1) =~ ^'exported 3000 rows to '"$TARGET"' in '[0-9.]+' s'$ ]]
  same_lines "$(expected_events)" "$(native rows)"
  no_leftovers

  start=$(hex 'schottky_key(-2::bigint)')
  stop=$(hex 'schottky_prefix_end(schottky_key(-2::bigint))')
  same_lines "$(expected_events 'account = -2')" "$(native rows "$start" "$stop")"

  start=$(hex "schottky_key(4::bigint, schottky_desc('2030-02-01'::timestamptz, 'nulls last'))")
  stop=$(hex "schottky_key(4::bigint, schottky_desc('2030-01-10'::timestamptz, 'nulls last'))")
  same_lines "$(expected_events "account = 4 AND at > '2030-01-10' AND at <= '2030-02-01'")" \
    "$(native rows "$start" "$stop")"

  same t "$(
    sql -v manifest="$(native manifests)" -v order="$ORDER" <<SQL
SELECT m -> 'version' = '1' AND m -> 'rows' = '3000' AND m ->> 'values' = 'bytea'
   AND m -> 'descriptor' = schottky_describe('events', :'order')
   AND now() - (m ->> 'exported_at')::timestamptz BETWEEN '0' AND '5 min'
   AND m ->> 'sha256' = (
     SELECT encode(sha256(string_agg(int4send(length($KEY)) || $KEY ||
       int4send(length(payload)) || payload, '' ORDER BY $ORDER)), 'hex') FROM events)
FROM (SELECT :'manifest'::jsonb) AS manifest (m)
SQL
  )"
}
check_all 'its own scans match ORDER BY and WHERE, and the manifest is true' order_and_scans

replacing() {
  numbers 'id % 2 = 0'
  refused 'already holds an export.*--replace' numbers 'id < 9'
  numbers 'id % 3 = 0 AND id BETWEEN 100 AND 200' --replace
  same_lines "$(expected_numbers 'id % 3 = 0 AND id BETWEEN 100 AND 200')" "$(native rows)"
  numbers false --replace
  same '' "$(native rows)"
  run --source numbers --order-by 'id DESC' --replace
  same 3000 "$(native rows | grep -c $'^01.*\t$')"
}
check_all 'only --replace replaces, with no old row left' replacing

appending() {
  numbers 'id % 3 = 0' --append
  numbers 'id % 3 = 1' --append
  same_lines "$(expected_numbers 'id % 3 < 2')" "$(native rows)"
  refused 'already has a row.*\(2997\)' numbers 'id IN (2, 2997)' --append
  refused 'another fingerprint' run --source numbers --order-by 'id::bigint' --value id --append
  refused 'has text values.*no values' run --source numbers --order-by id --append
}
check_all '--append adds only new keys of the same fingerprint' appending

prefixes() {
  numbers 'id < 900' --prefix b/
  numbers 'id < 5' --prefix '\xFFff'
  numbers 'id < 700' --prefix a/
  numbers 'id > 600' --prefix b/ --replace
  numbers 'id = 2' --prefix '\xffff' --replace
  same_lines "$(expected_numbers 'id < 700' a/ && expected_numbers 'id > 600' b/ &&
    expected_numbers 'id = 2' '\xffff')" "$(native rows)"
  same 3 "$(native manifests | wc -l)"
  numbers 'id < 700' --prefix a/ --check
  refused 'overlaps.*"a/"' numbers true --prefix a/x --replace
  refused 'overlaps' numbers true --replace
}
check_all 'prefixes share a store and cannot overlap' prefixes

strangers() {
  numbers 'id < 9' --prefix a/
  native put 622f78 aa
  refused 'did not write.*622f78' numbers true --prefix b/ --replace
  numbers 'id < 3' --prefix a/ --replace
  same $'622f78\taa' "$(native rows 62)"

  native put "$(hex "'a/' || schottky_key(2)")" bb
  refused 'edited by another program' numbers true --prefix a/ --replace
  native delete "$(hex "'a/' || schottky_key(1)")"
  native delete "$(hex "'a/' || schottky_key(2)")"
  numbers true --prefix a/ --replace

  new_target
  [[ $STORE != lmdb ]] || mkdir "$PLACE"
  native create 0001 aa
  fails_with 'holds no export|unnamed database|did not write|other than an export' \
    numbers true --prefix a/ --replace
}
check_all "other programs' data is never replaced" strangers

bad_rows() {
  local twice='SELECT id, 1.0 AS n FROM numbers UNION ALL SELECT 2990, 1.00'
  refused 'same key.*\(2990, 1.00?\).*unique column' run --source "$twice" --order-by 'id, n'
  [[ $STORE == valkey || ! -e $PLACE ]]
  numbers 'id < 9'
  refused 'value is NULL.*\(2990\).*coalesce' \
    run --source numbers --order-by id --value 'nullif(id, 2990)' --replace
  refused 'division by zero' run --source numbers --order-by id --value '1 / (id - 2990)' --replace
}
check_all 'a duplicate key, a NULL value or a failing query loses nothing' bad_rows

checking() {
  local one
  fails_with 'holds no export' numbers true --check
  [[ $STORE == valkey || ! -e $PLACE ]]
  numbers 'id BETWEEN 2 AND 2000' --prefix p
  same '' "$(numbers 'id BETWEEN 2 AND 2000' --prefix p --check)"
  native put "$(hex "'p' || schottky_key(700)")" 00
  native put 70ff 00
  one=$(contents)
  exits_with 1 numbers 'id < 2000' --prefix p --check >"$WORK/list"
  same $'missing\t1\nchanged\t700\nextra\t2000\nextra\t\\\\xff' "$(<"$WORK/list")"
  same "$one" "$(contents)"
  exits_with 2 events --prefix p --check
  fails_with 'cannot be decoded: .xff' run --prefix p --scan
}
check_all '--check lists missing, extra and changed rows' checking

scanning() {
  copied() { sql -c "COPY (SELECT * FROM events WHERE $1 ORDER BY $ORDER) TO STDOUT"; }
  events --prefix e/
  same_lines "$(copied true)" "$(run --prefix e/ --scan)"
  same_lines "$(copied 'account = -2')" "$(run --prefix e/ --scan -- -2)"
  same_lines "$(copied "account IS NULL AND at = '2030-01-06 0:0:0.000005'")" \
    "$(run --prefix e/ --scan '\N' '2030-01-06 0:0:0.000005')"
  same_lines "$(copied 'account IS NULL')" "$(run --prefix e/ --scan --hex 01)"
  same '' "$(run --prefix e/ --scan 99)"
}
check_all '--scan prints what COPY does' scanning

scanning_json() {
  # json_rows CONDITION
  json_rows() {
    sql -c "SELECT format('{\"fields\": {\"account\": %s, \"at\": %s, \"name\": %s, \"id\": %s}, \"value\": %s}',
      coalesce(to_jsonb(account), 'null'), coalesce(to_jsonb(at), 'null'),
      coalesce(to_jsonb(name), 'null'), id, to_jsonb(payload)) FROM events WHERE $1 ORDER BY $ORDER"
  }
  scan_json() { PGHOST=$WORK/no-server run --prefix e/ --scan --json "$@"; }
  events --prefix e/
  same_lines "$(json_rows true)" "$(scan_json)"
  same_lines "$(json_rows 'account = -2')" "$(scan_json -- -2)"
  same_lines "$(json_rows "account IS NULL AND at = '2030-01-06 0:0:0.000005'")" \
    "$(scan_json '\N' '2030-01-06 00:00:00.000005')"
  same 2 "$(scan_json --hex 01 --limit 2 | wc -l)"
  fails_with 'field 1 \(account\)' scan_json many
  fails_with 'only --scan takes --json' events --replace --json

  run --prefix text/ --source 'SELECT 1 AS n' --order-by n --value "E'a\"\\\\\\né'"
  same '{"fields": {"n": 1}, "value": "a\"\\\né"}' "$(run --prefix text/ --scan --json)"
  run --prefix bare/ --source 'SELECT 1 AS n' --order-by n
  same '{"fields": {"n": 1}, "value": null}' "$(run --prefix bare/ --scan --json)"
}
check_all '--scan --json prints what to_jsonb does, with no server' scanning_json

limits() {
  numbers true
  same $'1\t1\n2\t2' "$(run --scan --limit 2)"
  same $'7\t7' "$(run --scan 7 --limit 2)"
  same '' "$(run --scan --limit 0)"
  same 3000 "$(run --scan --limit 9999 | wc -l)"
  fails_with 'needs a number' run --scan --limit -1
  fails_with 'only --scan takes --limit' numbers true --replace --limit 2
}
check_all '--limit ends a scan early' limits

lost_rows() {
  numbers 'id < 3'
  native put "$(hex 'schottky_key(2)')" 33
  fails_with 'edited.*another checksum' run --scan
  native delete "$(hex 'schottky_key(2)')"
  fails_with 'edited.*2 rows and has 1' run --scan
  [[ $STORE == rocksdb ]] || fails_with 'edited.*2 rows and has 1' run --scan 2
  native delete "$(hex 'schottky_key(1)')"
  fails_with 'edited.*2 rows and has 0' run --scan
  refused 'edited.*2 rows and has 0' numbers 'id = 3' --append
}
check_all '--scan and --append notice rows that are lost' lost_rows

forcing() {
  numbers 'id < 9' --prefix a
  numbers 'id < 9' --prefix b
  native put "$(hex "'a' || schottky_key(9)")" 39
  native put 63 aa
  numbers 'id <= 9' --prefix a --check
  refused 'edited.*--replace --force' numbers 'id <= 9' --prefix a --replace
  refused 'only --replace takes --force' numbers 'id = 10' --prefix a --append --force
  refused 'division by zero' run --source numbers --order-by id --value '1 / (id - 2990)' \
    --prefix a --replace --force
  refused 'did not write' numbers true --prefix c --replace --force
  numbers 'id < 5' --prefix a --replace --force
  same_lines "$(expected_numbers 'id < 5' a && expected_numbers 'id < 9' b)"$'\n63\taa' "$(native rows)"
}
check_all '--force gives up the edits to an export, and nothing else' forcing
