# shellcheck shell=bash
# --key, for expressions that are keys already, and whole rows as values.

sql -c "SELECT schottky_define('score_key', 'score bigint DESC, name text COLLATE \"C\"')" \
  -c "CREATE TABLE scores (name text, score int, key bytea GENERATED ALWAYS AS
    (schottky_key(schottky_desc(score), name COLLATE \"C\")) STORED)" \
  -c "INSERT INTO scores SELECT 'player ' || id, id % 7 FROM generate_series(1, 50) AS id" \
  -c 'CREATE VIEW ranking AS SELECT key AS rank, name FROM scores' >/dev/null

# exports_key SOURCE KEY ORDER_BY: the very bytes, described as that ORDER BY on scores would be.
exports_key() {
  local from=$1
  [[ $from != SELECT* ]] || from="($1) AS source"
  run --source "$1" --key "$2" --value name --replace
  same_lines "$(sql -F $'\t' -c "SELECT encode($2, 'hex'), encode(name::bytea, 'hex') FROM $from
    ORDER BY $2")" "$(native rows)"
  run --source "$1" --key "$2" --value name --check
  run --source scores --order-by "$3" --value name --check
  same $'3\tplayer 10\tplayer 10' "$(run --scan 3 'player 10')"
}

ready_keys() {
  local order='score DESC, name COLLATE "C"'
  exports_key scores key "$order"
  exports_key ranking rank "$order"
  exports_key 'SELECT * FROM scores' key "$order"
  exports_key scores 'schottky_key(schottky_desc(score), name COLLATE "C")' "$order"
  exports_key scores 'schottky_key(score) || schottky_key(name)' 'score, name'
  exports_key scores 'score_key(score, name)' 'score::bigint DESC, name COLLATE "C"'
}
check_each lmdb -- '--key exports the bytes of a column, a call or a definition' ready_keys

collated_keys() {
  sql -c "CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = off)" \
    -c "SELECT schottky_define('name_key', 'name text COLLATE folded')"
  run --source scores --key 'name_key(name)' --value score
  same 3 "$(run --scan 'PLAYER 10' | cut -f 2)"
  run --source 'SELECT name_key(name) AS key, score FROM scores' --key key --value score --replace
  same 3 "$(run --scan 'PLAYER 10' | cut -f 2)"
}
if server_has_icu; then
  check_each file -- "--key records its fields' collations" collated_keys
else
  skip "export: --key records its fields' collations" 'no ICU'
fi

bad_keys() {
  refused 'field 1.*encoded twice.*--key' run --source scores --order-by key
  refused 'field 2.*encoded twice' run --source ranking --order-by 'name, rank' --replace
  refused 'encoded twice' run --source scores --order-by 'score_key(score, name)'
  refused 'cannot be told' run --source events --key payload
  refused 'cannot be told' run --source scores --key "key || '\x00'"
  refused 'only one of --order-by and --key' run --source scores --key key --order-by name
  refused 'same key.*row has \(0\)' run --source scores --key 'schottky_key(score)'
  refused 'same key.*detail: The key is' run --source 'SELECT key FROM scores, numbers' --key key
  refused 'key is NULL' run --source 'SELECT key FROM numbers LEFT JOIN scores ON false' --key key
}
check_each file -- 'a key is not encoded twice, and other bytes are not taken for one' bad_keys

picked_keys() {
  local choice
  for choice in "coalesce(key, '')" "nullif(key, '')" "greatest('', key)" \
    "CASE WHEN score > 0 THEN key ELSE '' END"; do
    refused 'encoded twice' run --source scores --order-by "$choice"
    refused 'encoded twice' run --source "SELECT $choice AS k FROM scores GROUP BY 1" --order-by k
  done
  for choice in "coalesce(key, '')" 'first_value(key) OVER ()' 'lag(key) OVER (ORDER BY name)'; do
    refused 'encoded twice' run --order-by k \
      --source "WITH chosen AS (SELECT $choice AS k FROM scores) SELECT * FROM (TABLE chosen) AS c"
  done
  if (($(server_major) >= 18)); then
    sql -c 'CREATE VIEW best_keys AS SELECT min(key) AS best FROM scores'
    refused 'encoded twice' run --source best_keys --order-by best
  fi
  run --source scores --order-by "CASE WHEN key > '' THEN sha256(key) END, name"
}
check_each file -- 'a key that an expression picks is not encoded twice either' picked_keys

released_catalog() {
  sql -c 'CREATE DATABASE export_released'
  export PGDATABASE=export_released
  sql -c "CREATE EXTENSION schottky VERSION '1.0.0'"
  local one=(run --source 'SELECT 1 AS n')
  "${one[@]}" --order-by n
  "${one[@]}" --order-by n --check
  same 1 "$(run --scan 1)"
  refused 'needs version 1.1.0.*ALTER EXTENSION' "${one[@]}" --key 'schottky_key(n)' --replace
  sql -c 'ALTER EXTENSION schottky UPDATE'
  "${one[@]}" --key 'schottky_key(n)' --check
}
check_each file -- 'only --key needs the catalog of 1.1.0' released_catalog

whole_rows() {
  run --source scores --order-by name --value 'scores.*'
  same_lines "$(sql -c 'COPY (SELECT name, scores::text FROM scores ORDER BY name) TO STDOUT')" \
    "$(run --scan)"
  run --source scores --order-by name --value '(scores).*' --check
  run --source 'TABLE scores' --key 'schottky_key(name)' --value 'source.*' --check
  refused 'not one value.*whole row' run --source scores --order-by name --value '*' --replace
}
check_each file -- 'a value of t.* is the whole row' whole_rows
