# shellcheck shell=bash
# RocksDB beside its owner, its readers and older versions of it.

owner() { "$PROGRAMS/rocksdb_owner" "$PLACE" "$@"; }
checksums() { (cd "$PLACE" && find . -type f -name "${1:-*}" -exec sha256sum {} + | sort); }

owners_merge_operator() {
  local before
  numbers 'id < 9' --prefix p
  same 1000 "$(owner merging write)"
  before=$(checksums)
  fails_with 'cannot be reproduced.*OwnersMerge' numbers true --prefix p --replace
  same 8 "$(run --prefix p --scan | wc -l)"
  numbers 'id < 9' --prefix p --check
  same "$before" "$(checksums)"

  # Even if the saved options do not tell of it.
  sed -i 's/merge_operator=.*/merge_operator=nullptr/' "$PLACE"/OPTIONS-*
  fails_with merge_operator numbers true --prefix p --replace
  same 1000 "$(owner merging)"
}
check_each rocksdb -- "an owner's merge operator is never done without" owners_merge_operator

owners_files() {
  local before
  same 1000 "$(owner plain write)"
  before=$(checksums)
  fails_with 'does not exist' run --source nowhere --order-by id --prefix p
  fails_with 'same key' run --source numbers --order-by 'id / 2' --prefix p
  fails_with 'did not write' numbers true --prefix q
  same "$before" "$(checksums)"

  before=$(checksums 'OPTIONS*')
  numbers true --prefix p
  numbers 'id < 9' --prefix p --replace
  same "$before" "$(checksums 'OPTIONS*')"
  same 1000 "$(owner plain)"
}
check_each rocksdb -- 'a refusal changes no file, and an export keeps the options' owners_files

damaged_log() {
  local before
  same 1000 "$(owner plain write)"
  printf damage | dd of="$(find "$PLACE" -name '*.log' -size +1k)" bs=1 seek=200 conv=notrunc
  before=$(checksums '*.log')
  fails_with Corruption numbers true --prefix p
  same "$before" "$(checksums '*.log')"
}
check_each rocksdb -- 'a damaged log is not cut short' damaged_log

readers_during_replace() {
  local writer round
  numbers 'id <= 200'
  for round in {1..25}; do numbers "id BETWEEN $round AND $round + 199" --replace; done &
  writer=$!
  while kill -0 "$writer"; do same 200 "$(run --scan | wc -l)"; done
  wait "$writer"
}
check_each rocksdb -- 'a scan during a replace sees one whole export' readers_during_replace

# reads_each_export COMMAND...: it must print the rows as `native rows` does.
reads_each_export() {
  numbers true
  same_lines "$(expected_numbers true)" "$("$@")"
  numbers 'id % 2 = 0' --replace
  same_lines "$(expected_numbers 'id % 2 = 0')" "$("$@")"
}

ldb_rows() { ldb --db="$PLACE" --hex scan | sed -E 's/0x//g; s/ (:|==>) /\t/' | tr A-F a-f; }

shared_with_ldb() {
  ldb --db="$PLACE" --create_if_missing put mine 1
  ldb --db="$PLACE" create_column_family schottky
  numbers true --prefix p
  numbers 'id < 9' --prefix p --replace
  ldb --db="$PLACE" put mine 2
  same_lines $'6d696e65\t32\n'"$(expected_numbers 'id < 9' p)" "$(ldb_rows)"
}
if need_debian_program ldb rocksdb-tools; then
  check_each rocksdb -- "Debian's ldb reads an export" reads_each_export ldb_rows
  check_each rocksdb -- 'and keeps a database that it shares with one' shared_with_ldb
else
  skip "export: Debian's ldb" 'no rocksdb-tools'
fi

node_rows() {
  node - "$PLACE" <<'JS'
const db = require('rocksdb')(process.argv[2]);
db.open({ readOnly: true }, async (error) => {
  if (error) throw error;
  for await (const row of db.iterator()) console.log(row.map((b) => b.toString('hex')).join('\t'));
});
JS
}
# The package has no binary for other processors.
if [[ $(uname -m) == x86_64 ]] && need_node_module rocksdb 5.2.1; then
  check_each rocksdb -- "npm's rocksdb reads an export" reads_each_export node_rows
else
  skip "export: npm's rocksdb" 'no npm, or no binary'
fi
