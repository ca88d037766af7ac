# shellcheck shell=bash
# The command line, the session with PostgreSQL, and the example program.

command_line() {
  [[ $(schottky-export --version) == "schottky-export (schottky) $(sql -c \
    "SELECT extversion FROM pg_extension WHERE extname = 'schottky'")" ]]
  same "$(schottky-export --help)" "$(schottky-export '-?')"
  [[ $(schottky-export --help) == *--order-by*rocksdb:DIR*--dbname* ]]
  fails_with '--to is required' schottky-export --source numbers --order-by id
  fails_with '--order-by are required' run --source numbers
  fails_with 'unrecognized option --sorce' run --sorce=numbers
  fails_with 'put -- before' run --scan -2
  fails_with 'takes no =VALUE' run --scan=2
  fails_with 'only one of' numbers true --check --replace
  fails_with 'pairs of hex digits' numbers true --prefix '\xabc'
  TARGET=events.db fails_with 'names no store.*rocksdb:' numbers true
  fails_with 'lacks the extension' numbers true -d postgres
  numbers 'id = 1' --prefix= --replace
  same "$(expected_numbers 'id = 1')" "$(native rows)"
}
check_each file -- 'the command line' command_line

text_stays_text() {
  refused . run --source 'numbers; DROP TABLE numbers' --order-by id
  refused . run --source numbers --order-by 'id LIMIT 1'
  refused . run --source numbers --order-by id --value '1) q) TO STDOUT --'
  sql -c 'CREATE SEQUENCE counter'
  refused read-only run --source numbers --order-by id --value "nextval('counter')"
  run --source $'select * from NUMBERS -- all\n' --order-by ' ID desc -- last first' --value 'id -- too'
  same 3000 "$(native rows | wc -l)"
}
check_each file -- 'SQL in options is parsed, never pasted' text_stays_text

bad_manifests() {
  local manifest
  numbers 'id < 9'
  manifest=$(native manifests)
  native put-manifest '' "${manifest/\"version\":1/\"version\":3}"
  refused 'manifest has version 3' numbers true --replace
  native put-manifest '' "${manifest:0:50}"
  refused 'manifest is damaged' numbers true --replace
  native put-manifest '' "${manifest//\"integer\"/\"integer AS a, 1 / 0\"}"
  fails_with 'syntax error|invalid type name' run --scan
}
check_each lmdb -- 'a manifest is not trusted' bad_manifests

values() {
  value_of() { TARGET=- run --source 'SELECT 1 AS n' --order-by n --value "$1" | cut -f 2; }
  sql -c 'CREATE DOMAIN blob AS bytea'
  same 00ff "$(value_of "'\x00ff'::blob")"
  same "$(hex "'{\"a\": 1}'::bytea")" "$(value_of "'{\"a\":1}'::jsonb")"

  PGTZ=Asia/Tokyo run --source events --order-by id --value 'to_jsonb(events)'
  PGTZ=America/Lima run --source events --order-by id --value 'to_jsonb(events)' --check
  run --source "SELECT '[1,5]'::text AS name" --order-by name --value "E'a\tb'" --replace
  same $'[1,5]\ta\\tb' "$(run --scan '[1,5]')"

  new_database export_latin1 'ENCODING LATIN1'
  same c3a9 "$(PGCLIENTENCODING=LATIN1 value_of "'é'::text")"
}
check_each file -- 'bytea values stay bytes, and others become UTF-8 text' values

odd_fields() {
  local fields="ROW(id, 'a'::text), id::bit(12), id::text::char(6), ARRAY[id::text] COLLATE \"C\""
  run --source numbers --order-by "$fields"
  run --source numbers --order-by "$fields" --check
  same $'000000000001\t1\t{1}' "$(run --scan | sed -n 1p | cut -f 2- | tr -d ' ')"
}
check_each file -- 'fields of any type can be checked and scanned' odd_fields

changed_types() {
  local moods=(run --source "SELECT 'glad'::mood AS m" --order-by m)
  sql -c "CREATE TYPE mood AS ENUM ('sad', 'glad')"
  "${moods[@]}"
  sql -c "ALTER TYPE mood ADD VALUE 'merry'"
  same glad "$(run --scan glad)"
  sql -c "ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad'"
  fails_with 'type mood is not as it was' run --scan
  fails_with 'another fingerprint' "${moods[@]}" --check
}
check_each file -- 'keys of a type that has changed are not misread' changed_types

collated() {
  sql -c "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = off)"
  run --source events --order-by 'name COLLATE caseless DESC, id'
  same_lines "$(sql -c "SELECT id FROM events WHERE lower(name) = 'ada' ORDER BY id")" \
    "$(run --scan ADA | cut -f 2)"
  sql -c 'DROP COLLATION caseless' \
    -c "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level1', deterministic = off)"
  fails_with 'collation of field 1 is not as it was' run --scan ADA
  same 3000 "$(run --scan | wc -l)"
}
if server_has_icu; then
  check_each file -- '--scan follows the collation' collated
else
  skip 'export: --scan follows the collation' 'no ICU'
fi

uses_indexes() {
  local scanned='idx_scan = 1 FROM pg_stat_user_indexes WHERE indexrelname ='
  sql -c 'CREATE TABLE indexed AS SELECT id, -id AS minus FROM numbers' \
    -c 'CREATE INDEX by_fields ON indexed (id DESC, minus)' \
    -c 'CREATE INDEX by_key ON indexed (schottky_key(id, minus))' -c 'VACUUM ANALYZE indexed'
  export PGOPTIONS=$PREFER_INDEXES
  run --source indexed --order-by 'id DESC, minus'
  wait_until is_true "$scanned 'by_fields'"
  run --source indexed --order-by 'id, minus' --replace
  wait_until is_true "$scanned 'by_key'"
}
check_each file -- 'an index on the fields or on the key is used' uses_indexes

other_login() {
  local output url="postgresql:///export_login?host=$PGHOST&user=reader"
  sql -c 'CREATE DATABASE export_login' -c "CREATE ROLE reader LOGIN PASSWORD 's3cret'"
  sql -d export_login -c 'CREATE SCHEMA "Odd one"' -c 'CREATE EXTENSION schottky SCHEMA "Odd one"' \
    -c 'GRANT USAGE ON SCHEMA "Odd one" TO reader'
  sed -i '1i local export_login reader scram-sha-256' "$PGHOST/pg_hba.conf"
  sql -c 'SELECT pg_reload_conf()'
  local one=(run --source 'SELECT 1 AS n' --order-by n)
  wait_until fails_with 'no password supplied' run --scan -w -d "$url"
  output=$(
    exec 2>&1
    "${one[@]}" -d "$url&password=s3cret"
    PGPASSWORD=s3cret "${one[@]}" --check -U reader -h "$PGHOST" -d export_login
    echo s3cret | setsid -w schottky-export --to "$TARGET" --scan 1 -d "$url"
    for url in "$url&password=s3cret%" 'password=my s3cret' postgresql://reader:my@s3cret@/x; do
      exits_with 2 "${one[@]}" -d "$url"
    done
    cat "$PLACE"
  )
  [[ $output == exported*checked*$'1\n'*invalid*invalid*invalid* && $output != *s3cret* ]] ||
    same 'no password' "$output"
}
check_each file -- 'a plain user, a password, and the extension in another schema' other_login

example() {
  local headers
  headers=${SERVER_BIN%"$("$PG_CONFIG" --bindir)"}$("$PG_CONFIG" --includedir-server)/extension/schottky
  "$TOOLS_CXX" -std=c++20 -Wall -Wextra -Werror -I "$headers" -isystem "$TOOLS/include" \
    examples/read_events.cpp -o "$WORK/read_events" -L "$TOOLS/lib" -Wl,-rpath,"$TOOLS/lib" -llmdb
  run --source "SELECT * FROM events WHERE at IS NOT NULL" --order-by 'account, at DESC, id' \
    --value 'id * 2'
  same_lines "$(sql -F $'\t' -c "SELECT floor(extract(epoch FROM at)), id, id * 2 FROM events
    WHERE account = 4 AND at IS NOT NULL ORDER BY at DESC, id")" "$("$WORK/read_events" "$PLACE" 4)"
}
check_each lmdb -- 'the example reads an export with the installed headers alone' example
