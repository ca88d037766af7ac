# shellcheck shell=bash
# The Python and Node examples, on exports, against the server's own ORDER BY.
# shellcheck source=test/export/lib.sh
source test/export/lib.sh
source test/library/languages.sh

install_exporter
need_python
need_node
with_library() { LD_LIBRARY_PATH=$SCRATCH/library/lib "$@"; }

sql <<'SQL'
CREATE TABLE events AS
SELECT i % 5::bigint AS account, timestamptz '2030-01-01Z' + i / 9 * interval '7:00:00.5' AS at, i AS id,
       'né ' || i AS note
FROM generate_series(1, 2000) AS i;
-- As doubles, many of these scores would be equal.
CREATE TABLE scores AS
SELECT (ARRAY['chess', 'go', 'chess 960'])[1 + i % 3] AS game, 9007199254740990 + i % 7 AS score,
       'Zoë "' || i AS player
FROM generate_series(1, 75) AS i;
SQL

python_reads_a_range() {
  local expected actual example=(with_library python examples/python/read_range.py "$WORK/events" 3)
  schottky-export --source events --order-by 'account, at DESC, id' --value note --to "lmdb:$WORK/events"
  expected=$(sql -F $'\t' -c "SELECT to_jsonb(at) #>> '{}', id, note FROM events
    WHERE account = 3 AND at >= '2030-01-09Z' AND at < '2030-02-01Z' ORDER BY at DESC, id")
  (($(wc -l <<<"$expected") > 100))
  # Apart, so that the rows do not push the example's own error out of the log.
  actual=$("${example[@]}" 2030-01-09 2030-02-01)
  same "$expected" "$actual"
  fails_with 'field 2 \(at\): "soon" is not a timestamp' "${example[@]}" soon later
}

python_keeps_digits() {
  local row="SELECT 0.10000000000000000000000001 AS n, jsonb '[1e-30, 1e5000, \"1\"]' AS j"
  same "$(sql -c "SELECT encode(schottky_key(n, j), 'hex') FROM ($row) AS source")" \
    "$(PYTHONPATH=examples/python with_library python -P -c '
import sys, schottky
codec = schottky.Codec(sys.argv[1].encode())
print(codec.encode(codec.decode(bytes.fromhex(sys.argv[2]))).hex())' \
      "$(sql -c "SELECT schottky_describe(\$\$$row\$\$, 'n, j')")" \
      "$(sql -c "SELECT encode(schottky_key(n, j), 'hex') FROM ($row) AS source")")"
}

python_takes_any_float() {
  same '-Infinity NaN' "$(PYTHONPATH=examples/python with_library python -P -c '
import math, sys, schottky
codec = schottky.Codec(sys.argv[1].encode())
print(*codec.decode(codec.encode([-math.inf, math.nan])).values())' \
    "$(sql -c "SELECT schottky_describe('SELECT 0::float8 AS a, 0::float4 AS b', 'a, b')")")"
}

node_reads_pages() {
  local port offset page=''
  # shellcheck disable=SC2119  # it needs no options
  port=$(start_valkey)
  schottky-export --source scores --order-by 'game, score DESC, player' --to "valkey://127.0.0.1:$port/leaderboard"
  for offset in 0 10 20 30; do
    page=$(with_library node "$NODE_EXAMPLES/leaderboard.ts" "redis://127.0.0.1:$port" chess "${page##*$'\n'}")
    same "$(sql -c "SELECT to_json(scores) FROM scores WHERE game = 'chess'
                    ORDER BY score DESC, player OFFSET $offset LIMIT 10")" "$page"
  done
}

# node_prints SCRIPT: it has `codec`, for a key of one bigint and one timestamptz.
node_prints() {
  with_library node --input-type=module -e "import { Codec } from '$NODE_EXAMPLES/schottky.ts';
    const codec = new Codec(process.argv[1]); $1" \
    "$(sql -c "SELECT schottky_describe('events', 'account, at')")"
}

node_guesses_nothing() {
  local fields
  for fields in '[undefined]' '{ account: undefined }' '[1, new Date("soon")]'; do
    fails_with 'is undefined or an invalid Date' node_prints "codec.prefixBounds($fields)"
  done
  # The nearest double is spelled with these very digits, and is 24 less.
  same 1152921504606847000 "$(node_prints "
    const { account } = codec.decode(codec.encode([1152921504606847000n, new Date(0)]));
    console.log(String(BigInt(account.rawJSON ?? account)))")"
}

scan_prints_only_json() {
  schottky-export --source 'VALUES (1), (2)' --order-by column1 --value "'é'" --to "file:$WORK/edited"
  sed -i '$s/c3a9$/e9/' "$WORK/edited"
  fails_with '"value": "é"}.*not text in UTF-8, at key .x0080000002' \
    schottky-export --to "file:$WORK/edited" --scan --json
}

check "Python reads a range from LMDB" python_reads_a_range
check "Python loses no digit" python_keeps_digits
check "Python passes infinities and NaN" python_takes_any_float
check "Node reads a Valkey leaderboard, page by page" node_reads_pages
check "Node takes no missing value for NULL, and rounds no integer" node_guesses_nothing
check "--scan --json refuses a value that JSON cannot hold" scan_prints_only_json
