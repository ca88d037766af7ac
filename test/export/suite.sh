# shellcheck shell=bash
# schottky-export against real RocksDB, LMDB and Valkey.
# shellcheck source=test/export/lib.sh
source test/export/lib.sh
# shellcheck source=test/export/helpers.sh
source test/export/helpers.sh

if ! command -v valkey-server >/dev/null; then
  skip export 'no valkey-server: install micromamba'
  exit
fi
install_exporter
program native_store rocksdb_owner faults.so
new_database export
sql -f test/export/setup.sql >/dev/null
VALKEY_PORT=$(start_valkey)

# shellcheck source=test/export/contents.sh
source test/export/contents.sh
# shellcheck source=test/export/failures.sh
source test/export/failures.sh
# shellcheck source=test/export/stores.sh
source test/export/stores.sh
# shellcheck source=test/export/rocksdb.sh
source test/export/rocksdb.sh
# shellcheck source=test/export/lmdb.sh
source test/export/lmdb.sh
# shellcheck source=test/export/valkey.sh
source test/export/valkey.sh
# shellcheck source=test/export/keys.sh
source test/export/keys.sh
# shellcheck source=test/export/session.sh
source test/export/session.sh
# shellcheck source=test/export/edges.sh
source test/export/edges.sh
# shellcheck source=test/export/building.sh
source test/export/building.sh
# shellcheck source=test/export/client.sh
source test/export/client.sh
# shellcheck source=test/export/manual.sh
source test/export/manual.sh
