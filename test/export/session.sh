# shellcheck shell=bash
# What the export reads beside other sessions and under their settings, and what it leaves to them.

is_waiting() { is_true "EXISTS (SELECT FROM pg_locks WHERE locktype = 'relation' AND NOT granted)"; }

# behind_ddl STATEMENTS COMMAND...: commits the statements once the command waits for their locks.
behind_ddl() {
  local holder
  rm -f "$WORK/locked"
  {
    echo "BEGIN; $1;"
    echo "\\! touch $WORK/locked"
    wait_until is_waiting
    echo 'COMMIT;'
  } | sql &
  holder=$!
  wait_until test -f "$WORK/locked"
  "${@:2}"
  wait "$holder"
}

rewritten_tables() {
  local reload='SELECT id FROM numbers WHERE id <= 100'
  sql -c "CREATE TABLE plain AS $reload" -c 'CREATE VIEW viewed AS TABLE plain' \
    -c "CREATE MATERIALIZED VIEW kept AS $reload" -c 'CREATE TABLE spare (id int)' \
    -c 'CREATE TABLE parted (id int) PARTITION BY RANGE (id)' \
    -c 'CREATE TABLE part PARTITION OF parted DEFAULT' -c "INSERT INTO parted $reload"
  all_rows_after() {
    behind_ddl "$2" run --source "$1" --order-by id --replace
    same "100 after $2" "$(native rows | wc -l) after $2"
  }
  all_rows_after parted "TRUNCATE part; INSERT INTO part $reload"
  all_rows_after viewed "TRUNCATE plain; INSERT INTO plain $reload"
  all_rows_after kept 'REFRESH MATERIALIZED VIEW kept'
  all_rows_after viewed "INSERT INTO spare $reload; CREATE OR REPLACE VIEW viewed AS TABLE spare"
  all_rows_after plain 'ALTER TABLE plain ALTER id TYPE bigint'
  all_rows_after plain "DROP TABLE plain; CREATE TABLE plain AS $reload"
  sql -c 'TRUNCATE spare'
  all_rows_after parted "INSERT INTO spare $reload; ALTER TABLE parted DETACH PARTITION part;
    ALTER TABLE parted ATTACH PARTITION spare DEFAULT"

  sql -c "CREATE FUNCTION hidden() RETURNS SETOF bigint STABLE LANGUAGE plpgsql
    AS 'BEGIN RETURN QUERY SELECT id::bigint FROM plain; END'"
  behind_ddl "TRUNCATE plain; INSERT INTO plain $reload" \
    refused 'plain was rewritten' run --source 'SELECT hidden() AS id' --order-by id --replace
}
check_each file -- 'an export that waits for a rewrite has all rows' rewritten_tables

ODD_SETTINGS='-c DateStyle=German -c IntervalStyle=iso_8601 -c bytea_output=escape
  -c extra_float_digits=0 -c xmlbinary=hex -c quote_all_identifiers=on'
sql -c "CREATE TABLE spelled AS SELECT id, 0.1::float8 + 0.2 AS sum, date '2030-01-02' AS day,
  timestamptz '2030-01-02Z' AS at, interval '-1 day 2 hours' AS span, '\x01ff'::bytea AS bytes
  FROM generate_series(1, 4) AS id"

pinned_settings() {
  local value="(source, xmlelement(name b, bytes), 'spelled'::regclass)::text"
  local rows="SELECT * FROM spelled WHERE sum = '0.30000000000000004'"
  PGOPTIONS=$ODD_SETTINGS run --source "$rows" --order-by 'sum, id' --value "$value"
  same_lines "$(sql -c "COPY (SELECT sum, id, $value FROM ($rows) AS source ORDER BY id) TO STDOUT")" \
    "$(PGOPTIONS=$ODD_SETTINGS run --scan)"
}
check_each file -- "the session's output settings change no value and no row" pinned_settings

recorded_settings() {
  local options=(--order-by id --value "at || ' ' || to_tsvector('cats')::text")
  PGTZ=Asia/Tokyo run --source 'SELECT * FROM spelled WHERE id < 4' "${options[@]}"
  export PGTZ=Europe/Paris PGOPTIONS='-c default_text_search_config=simple'
  run --source 'SELECT * FROM spelled WHERE id = 4' "${options[@]}" --append
  same "2030-01-02 09:00:00+09 'cat':1" "$(run --scan | cut -f 2 | uniq)"
  run --source spelled "${options[@]}" --check
}
check_each file -- "--append and --check keep the export's time zone and language" recorded_settings

# released.txt was written by 1.0.0, with these two selections.
released_exports() {
  local row=(run --source spelled --order-by 'at DESC, id' --value spelled --prefix a)
  local twice=(run --source 'SELECT schottky_key(id) AS key FROM spelled' --order-by key --prefix b)
  cp test/export/released.txt "$PLACE"
  "${row[@]}" --check
  "${twice[@]}" --check
  same 4 "$(run --prefix a --scan | wc -l)"
  "${row[@]}" --source 'SELECT now() AS at, 5 AS id' --value id --append
  "${row[@]}" --replace
  "${twice[@]}" --replace
  same "$(grep -v '^#' test/export/released.txt)" "$(grep -v '^#' "$PLACE")"
}
check_each file -- 'exports of 1.0.0 can be checked, scanned, added to and replaced' released_exports

timeouts() {
  local slow=(--source 'SELECT id FROM numbers, pg_sleep(0.7)' --order-by id --value 'gated(id)')
  export PGOPTIONS='-c statement_timeout=500 -c idle_in_transaction_session_timeout=500
    -c idle_session_timeout=500'
  (($(server_major) < 17)) || PGOPTIONS+=' -c transaction_timeout=500'
  run "${slow[@]}"
  run "${slow[@]}" --check
  same 3000 "$(run --scan | { sleep 0.7 && wc -l; })"
}
check_each file -- "the server's timeouts do not end an export" timeouts

pooled() {
  local dir=$SCRATCH/pooler settings="SELECT pg_backend_pid(), string_agg(name || setting, ',')
    FROM pg_settings WHERE name !~ '^(application_name|schottky)'" before
  as_server_user mkdir "$dir"
  echo '"postgres" ""' >"$dir/users"
  printf '%s\n' '[databases]' "* = host=$PGHOST" '[pgbouncer]' "unix_socket_dir = $dir" \
    'listen_port = 5432' 'auth_type = trust' "auth_file = $dir/users" 'pool_mode = transaction' \
    "pidfile = $dir/pid" "logfile = $dir/log" >"$dir/ini"
  as_server_user pgbouncer -d "$dir/ini"
  trap 'kill "$(<"$SCRATCH/pooler/pid")"' EXIT
  export PGHOST=$dir
  wait_until is_true true
  before=$(sql -c "$settings")
  numbers 'id < 9'
  same 8 "$(run --scan | wc -l)"
  fails_with 'connection pooler' schottky-export --follow --to "lmdb:$WORK/pooled" --source numbers --order-by id
  same "$before" "$(sql -c "$settings")"

  # This takes two connections, so look at both.
  PGTZ=Asia/Tokyo numbers 'id < 9' --replace
  numbers 'id < 9' --check
  same "${before#*|}" "$(sql -c BEGIN -c "$settings" -c "\\! psql -Atc \"${settings//$'\n'/}\"" \
    -c COMMIT | cut -d '|' -f 2- | uniq)"
}
if need_debian_program pgbouncer pgbouncer; then
  check_each file -- 'a pooled connection is left as it was' pooled
else
  skip 'export: a pooled connection' 'no pgbouncer'
fi
